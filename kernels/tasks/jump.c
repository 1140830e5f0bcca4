// The jump (Wan and Tang): a figure of 11 joints, moved only by its muscles, runs up from rest,
// jumps for a height, and must come to a stand. The actions are the paper's genes for the 7 joints
// of the lower body, and shape the take-off; see docs/tasks/jump.md.
#include <stampede/task.h>

#include "jump_muscles.h"

#define JOINTS 7             // the waist; the left hip, knee and ankle; the right ones
#define LONGEST_PHASE_S 0.8f // of a step, the plant or the push
#define LONGEST_FLIGHT_S 3.0f
#define TAKE_OFF_MPS 0.5f // upward; leaving the ground more slowly is only a bounce
#define STANDING_MPS 0.25f

struct stampede_parameters {
    STAMPEDE_PARAMETER(target_m, 0.5f, 0.01f, 3); // of rise
    STAMPEDE_PARAMETER(fall_cost, 1, 0, 1000);
    STAMPEDE_PARAMETER(settle_s, 1, 0.1f, 5); // from landing until it must be standing
    STAMPEDE_PARAMETER(arm_swing, 1, 0, 1);
    STAMPEDE_PARAMETER(strength, 1, 0, 2); // these three scale every joint's
    STAMPEDE_PARAMETER(energy, 1, 0, 100);
    STAMPEDE_PARAMETER(damping, 1, 0, 1.5f); // and the soles'
    STAMPEDE_PARAMETER(friction, 1, 0, 2);
    STAMPEDE_PARAMETER(variation, 1, 0, 2); // of the start and the strength, between episodes
    STAMPEDE_PARAMETER(tick_s, 0.001f, 0.0001f, 0.001f);
};

STAMPEDE_TICK_SECONDS(tick_s);
STAMPEDE_MAX_TICKS(1000000); // every phase has a time limit of its own

enum {
    RUNNING,
    PLANTING, // from the last step until the left foot comes down
    PUSHING,
    FLYING,
    LANDING,
};

struct stampede_senses {
    STAMPEDE_BINNED_SENSE(phase, 0, 4, 0.5f, 1.5f, 2.5f, 3.5f);
    STAMPEDE_SENSE(phase_s, 0, 1);
    STAMPEDE_SENSE(height_m, 0, 2.5f);
    STAMPEDE_SENSE(speed_mps, -5, 5);
    STAMPEDE_SENSE(climb_mps, -5, 5);
    STAMPEDE_SENSE(lean_rad, -1.5f, 1.5f);
    STAMPEDE_SENSE(spin_nms, -50, 50);
};

// Angles are shares of a joint's range, from 0 (bent) to 1 (stretched).
struct stampede_actions {
    STAMPEDE_ACTION_ARRAY(force, JOINTS, 0.4f, 1);    // the share of its strength that it uses
    STAMPEDE_ACTION_ARRAY(position, JOINTS, 0.5f, 1); // that the burst aims for
    STAMPEDE_ACTION_ARRAY(velocity_radps, JOINTS, 1, 20);
    STAMPEDE_ACTION_ARRAY(acceleration_radps2, JOINTS, 10, 300);
    STAMPEDE_ACTION_ARRAY(energy_j, JOINTS, 20, 400);      // that the burst may spend
    STAMPEDE_ACTION_ARRAY(constraint, JOINTS, 0.1f, 0.6f); // held until the burst
    STAMPEDE_ACTION_ARRAY(period_s, JOINTS, 0, 0.3f);      // from the plant to the burst
    STAMPEDE_CHOICE(state_0, 0, 1);                        // a joint that is off only holds
    STAMPEDE_CHOICE(state_1, 0, 1);
    STAMPEDE_CHOICE(state_2, 0, 1);
    STAMPEDE_CHOICE(state_3, 0, 1);
    STAMPEDE_CHOICE(state_4, 0, 1);
    STAMPEDE_CHOICE(state_5, 0, 1);
    STAMPEDE_CHOICE(state_6, 0, 1);
};

struct stampede_metrics {
    STAMPEDE_METRIC(rise_m);
    STAMPEDE_METRIC(balanced);
    STAMPEDE_METRIC(run_up_mps);
    STAMPEDE_METRIC(flight_s);
    STAMPEDE_METRIC(work_j);
};

struct stampede_state {
    body_state body;
    muscle_pair muscles[SEGMENTS - 1]; // of the joint with the next number
    float burst_j[JOINTS];
    float strength;
    float spin_nms; // the angular momentum, as it is felt: the sum of the ground's torques
    float phase;    // as an int, its tests would become a switch, which does not vectorise
    int phase_ticks, step;
    int balanced; // these four are for the metrics
    float peak_m, run_up_mps, flight_s;
};

#include "jump_nerves.h"

// A standing start, with the left foot flat and the weight just past its toe.
static const float start_angles[SEGMENTS] = {-0.6f,  -0.7f,  0.15f, -0.55f, 0.0f, -0.25f,
                                             -0.75f, -0.35f, -0.7f, 0.7f,   0.3f, 1.7f};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    const float variation = episode->parameters->variation;
    const float lean = variation * stampede_random(episode, 0, -0.04f, 0.04f);
    const float crouch = variation * stampede_random(episode, 1, -0.04f, 0.04f);
    me->strength = episode->parameters->strength *
                   (1.0f + variation * stampede_random(episode, 2, -0.04f, 0.04f));
    STAMPEDE_FOR(i, SEGMENTS) {
        me->body.angle[i] = start_angles[i];
    }
    me->body.angle[PELVIS] += lean;
    me->body.angle[TRUNK] += lean;
    STAMPEDE_FOR(side, 2) {
        me->body.angle[THIGH + side * LEG_PARTS] += crouch;
        me->body.angle[SHANK + side * LEG_PARTS] -= crouch;
    }
    body_pose pose;
    body_place(&me->body, &pose);
    me->body.centre.y = ANKLE_M - pose.joint[FOOT].y - 0.5f * BODY_KG * GRAVITY_MPS2 / SOLE_N_PER_M;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->phase = me->phase;
    senses->phase_s = (float)me->phase_ticks * episode->parameters->tick_s;
    senses->height_m = me->body.centre.y;
    senses->speed_mps = me->body.velocity.x;
    senses->climb_mps = me->body.velocity.y;
    senses->lean_rad = me->body.angle[TRUNK];
    senses->spin_nms = me->spin_nms;
}

STAMPEDE_FUNCTION bool has_fallen(const body_state *body, const body_pose *pose) {
    float lowest = pose->joint[PELVIS].y - 0.25f;
    STAMPEDE_FOR(side, 2) {
        lowest = stampede_min(lowest, pose->joint[SHANK + side * LEG_PARTS].y - 0.05f);
        lowest = stampede_min(lowest, body_hand(pose, side).y);
    }
    return !(lowest > 0.0f && stampede_abs(body->angle[TRUNK]) < 1.3f);
}

// How far the figure is from standing, in metres; 0 if it is on its feet and nearly at rest, and
// would come to rest above them.
STAMPEDE_FUNCTION float unsteadiness_m(const body_state *body, const body_pose *pose,
                                       const body_footing *ground) {
    float back_m = STAMPEDE_INFINITY;
    float front_m = -STAMPEDE_INFINITY;
    STAMPEDE_FOR(side, 2) {
        const float ankle_m = pose->joint[FOOT + side * LEG_PARTS].x;
        back_m = stampede_min(back_m, ankle_m + HEEL_M);
        front_m = stampede_max(front_m, ankle_m + TOE_M);
    }
    const float pendulum_s = 0.3f; // sqrt(height / gravity)
    const float rest_m = body->centre.x + pendulum_s * body->velocity.x;
    return stampede_abs(rest_m - stampede_clamp(rest_m, back_m, front_m)) +
           pendulum_s * stampede_max(stampede_vec2_length(body->velocity) - STANDING_MPS, 0.0f) +
           stampede_max(stampede_max(ground->gap_m[0], ground->gap_m[1]) - 0.01f, 0.0f);
}

STAMPEDE_FUNCTION float rise_m(const stampede_state *me) {
    return stampede_max(me->peak_m - body_standing_m(), 0.0f);
}

// Follows the feet from one step or phase to the next.
STAMPEDE_FUNCTION void follow_phase(const stampede_parameters *parameters, stampede_state *me,
                                    const body_state *body, const body_pose *pose,
                                    const body_footing *ground) {
    const bool touches = stampede_min(ground->gap_m[0], ground->gap_m[1]) < 0.0f;
    const bool stepped = me->phase == RUNNING && reflex_has_stepped(body, pose, me->step);
    const bool ends = me->phase == RUNNING    ? stepped && me->step + 1 == RUN_UP_STEPS
                      : me->phase == PLANTING ? ground->gap_m[RUN_UP_STEPS & 1] < 0.0f
                      : me->phase == PUSHING
                          ? !touches && body->velocity.y > TAKE_OFF_MPS
                          : me->phase == FLYING && touches && body->velocity.y < 0.0f;
    me->run_up_mps = me->phase <= PLANTING ? body->velocity.x : me->run_up_mps;
    if (me->phase == FLYING && !touches) {
        me->peak_m = stampede_max(me->peak_m, body->centre.y);
        me->flight_s += parameters->tick_s;
    }
    me->step += stepped ? 1 : 0;
    me->phase += ends ? 1.0f : 0.0f;
    me->phase_ticks = ends || stepped ? 0 : me->phase_ticks + 1;
}

// One tick of the physics. The pose and the footing are those of its middle.
STAMPEDE_FUNCTION void move_figure(const stampede_parameters *parameters, stampede_state *me,
                                   const stampede_actions *genes, body_pose *pose,
                                   body_footing *ground) {
    body_state *body = &me->body;
    const float tick_s = parameters->tick_s;
    body_drift(body, 0.5f * tick_s);
    body_state middle;
    body_foresee(body, 0.5f * tick_s, &middle);
    body_place(&middle, pose);
    body_touch(body, pose, parameters->friction, parameters->damping, tick_s, ground);
    follow_phase(parameters, me, &middle, pose, ground);

    float efforts[SEGMENTS], rates[SEGMENTS];
    body_hinge pulls[SEGMENTS], hinges[SEGMENTS];
    choose_efforts(parameters, me, genes, &middle, pose, ground, efforts);
    STAMPEDE_FOR(i, SEGMENTS - 1) {
        const int joint = 1 + i;
        rates[joint] = joint_rate(body, joint);
        pulls[joint] = muscle_pull(&me->muscles[i], joint, efforts[joint], rates[joint],
                                   me->strength, parameters->energy, tick_s);
    }
    STAMPEDE_FOR(i, SEGMENTS - 1) {
        const int joint = 1 + i;
        hinges[joint] = joint_resist(pulls[joint], joint, joint_angle(body, joint), rates[joint],
                                     parameters->damping);
    }
    STAMPEDE_FOR(side, 2) {
        const stampede_vec2 arm =
            stampede_vec2_sub(pose->joint[FOOT + side * LEG_PARTS], body->centre);
        me->spin_nms +=
            tick_s * (ground->torque[side] + stampede_vec2_cross(arm, ground->force[side]));
    }
    body_kick(body, pose, ground, hinges, tick_s);
    STAMPEDE_FOR(i, SEGMENTS - 1) {
        const float work_j = muscle_charge(&me->muscles[i], pulls[1 + i], rates[1 + i],
                                           joint_rate(body, 1 + i), tick_s);
        if (i < JOINTS)
            me->burst_j[i] += me->phase == PUSHING ? work_j : 0.0f;
    }
    body_drift(body, 0.5f * tick_s);
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *parameters = episode->parameters;
    body_pose pose;
    body_footing ground;
    move_figure(parameters, me, actions, &pose, &ground);

    const float seconds = (float)me->phase_ticks * parameters->tick_s;
    const float limit_s = me->phase == LANDING  ? parameters->settle_s
                          : me->phase == FLYING ? LONGEST_FLIGHT_S
                                                : LONGEST_PHASE_S;
    const bool fallen = has_fallen(&me->body, &pose);
    if (!fallen && seconds < limit_s && episode->tick + 1 < episode->max_ticks)
        return 0.0f;
    stampede_end(episode);
    // Half of a fall's cost is let off for the time that it stayed up, and how nearly it stood.
    const float off_m = unsteadiness_m(&me->body, &pose, &ground);
    const float landed = me->phase == LANDING ? seconds / parameters->settle_s : 0.0f;
    me->balanced = me->phase == LANDING && seconds >= limit_s && !fallen && off_m == 0.0f;
    const float fall =
        me->balanced ? 0.0f : 1.0f - 0.25f * landed * (1.0f + 1.0f / (1.0f + 5.0f * off_m));
    return rise_m(me) / parameters->target_m - parameters->fall_cost * fall;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    metrics->rise_m = rise_m(me);
    metrics->balanced = (float)me->balanced;
    metrics->run_up_mps = me->run_up_mps;
    metrics->flight_s = me->flight_s;
    metrics->work_j = 0.0f;
    STAMPEDE_FOR(i, SEGMENTS - 1) {
        metrics->work_j += me->muscles[i].work_j;
    }
    return me->balanced && rise_m(me) >= episode->parameters->target_m;
}

#include "jump_draw.h"
