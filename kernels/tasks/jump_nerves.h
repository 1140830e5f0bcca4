// Chooses each of the jumper's efforts, from -1 to 1: by its genes from the plant to the take-off,
// and by its reflexes before and after. A part of jump.c, after the declarations.
#include "jump_reflexes.h"

#define BURST_STIFFNESS 3.0f // effort for each radian that a joint is behind

// The effort of one of the learnt joints, `seconds` after the plant. It holds its constraint, and
// after its period follows an angle that speeds toward its position. `shift` is added to both.
STAMPEDE_FUNCTION float burst_effort(const stampede_state *me, const body_state *body,
                                     const stampede_actions *genes, int i, float state,
                                     float seconds, float shift) {
    const int joint = 1 + i;
    // The waist and the knees stretch as their angles rise, and the hips and ankles as theirs fall.
    const bool rises = joint == TRUNK || (joint - THIGH) % LEG_PARTS == SHANK - THIGH;
    const float bent = rises ? anatomy[joint].low : anatomy[joint].high;
    const float span = (rises ? anatomy[joint].high : anatomy[joint].low) - bent;
    const float way = (genes->position[i] - genes->constraint[i]) * span;
    const float elapsed = state * stampede_max(seconds - genes->period_s[i], 0.0f);
    const float rate =
        stampede_min(genes->acceleration_radps2[i] * elapsed, genes->velocity_radps[i]);
    const float gone = rate * (elapsed - 0.5f * rate / genes->acceleration_radps2[i]);
    const float angle =
        bent + genes->constraint[i] * span + stampede_clamp(way, -gone, gone) + shift;
    const float most =
        genes->force[i] *
        stampede_clamp((genes->energy_j[i] - me->burst_j[i]) * (1.0f / FADE_J), 0.0f, 1.0f);
    const float damping = joint == FOOT || joint == FOOT + LEG_PARTS ? 0.01f : 0.06f;
    return stampede_clamp(servo(body, joint, angle, BURST_STIFFNESS, damping), -most, most);
}

// The shoulder's angle: against the legs in a run, back for the plant, up for the jump, and ahead
// to land.
STAMPEDE_FUNCTION float arm_angle(const stampede_state *me, int side) {
    const body_state *body = &me->body;
    const float stride = body->angle[THIGH + LEG_PARTS] - body->angle[THIGH];
    if (me->phase == RUNNING)
        return (side ? -RUN_ARM_SWING : RUN_ARM_SWING) * stride;
    if (me->phase == PLANTING)
        return -0.9f;
    return me->phase == PUSHING || (me->phase == FLYING && body->velocity.y > -0.5f) ? 2.9f : 0.8f;
}

STAMPEDE_FUNCTION void choose_efforts(const stampede_parameters *parameters,
                                      const stampede_state *me, const stampede_actions *genes,
                                      const body_state *body, const body_pose *pose,
                                      const body_footing *ground, float efforts[SEGMENTS]) {
    const float seconds = ((float)me->phase_ticks + 0.5f) * parameters->tick_s;
    leg_drives running[2], landing[2];
    reflex_run(body, pose, ground, me->step, running);
    reflex_land(body, pose, ground, me->spin_nms, me->phase == LANDING, landing);
    const leg_drives steady = reflex_steady(body, me->spin_nms);
    const float states[JOINTS] = {genes->state_0, genes->state_1, genes->state_2, genes->state_3,
                                  genes->state_4, genes->state_5, genes->state_6};
    const bool learnt = me->phase == PLANTING || me->phase == PUSHING;
    const float since_plant = me->phase == PUSHING ? seconds : 0.0f;
    efforts[TRUNK] = learnt ? burst_effort(me, body, genes, 0, states[0], since_plant, 0.0f)
                            : muscle_effort(TRUNK, servo(body, TRUNK, -0.05f, 900.0f, 15.0f));
    STAMPEDE_FOR(side, 2) {
        const leg_drives leg =
            legs_mixed(landing[side], running[side], me->phase == RUNNING ? 1.0f : 0.0f);
        const float torques[LEG_PARTS] = {leg.hip, leg.knee, leg.ankle};
        const float steadying[LEG_PARTS] = {steady.hip, steady.knee, steady.ankle};
        const leg_drives plant = reflex_plant(body, pose, side);
        const float planting[LEG_PARTS] = {plant.hip, plant.knee, plant.ankle};
        STAMPEDE_FOR(part, LEG_PARTS) {
            const int joint = THIGH + side * LEG_PARTS + part;
            const float shift = me->phase == PLANTING ? planting[part] : 0.0f;
            const float burst =
                burst_effort(me, body, genes, joint - 1, states[joint - 1], since_plant, shift);
            efforts[joint] = learnt ? burst + bearing(ground, side) * steadying[part]
                                    : muscle_effort(joint, torques[part]);
        }
        const int arm = UPPER_ARM + side * ARM_PARTS;
        const float shoulder = parameters->arm_swing * arm_angle(me, side);
        efforts[arm] = muscle_effort(arm, servo(body, arm, shoulder, 50.0f, 5.0f));
        efforts[arm + 1] = muscle_effort(
            arm + 1, servo(body, arm + 1, me->phase == RUNNING ? 1.5f : 0.4f, 30.0f, 2.0f));
    }
}
