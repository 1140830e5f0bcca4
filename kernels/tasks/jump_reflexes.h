// What the jumper knows before it learns: how to run up, steady a push-off, and land. These
// reflexes only ask; the muscles give what they can. Their numbers were found by CMA-ES, for this
// body.
#ifndef STAMPEDE_JUMP_REFLEXES_H
#define STAMPEDE_JUMP_REFLEXES_H

#include "jump_muscles.h"

// Angles are in radians, and stiffness in newton metres for each. A leg's `lead` is how far the
// centre of mass has passed its ankle, in metres. X_PER_Y is added to X for each unit of Y.

// In a step. RUN_LAST_X is added to RUN_X in the last one, which is a low hop into the plant.
#define RUN_UP_STEPS 4
#define RUN_LEAN (-0.391f)
#define RUN_LEAN_PER_MPS 0.0792f
#define RUN_TRUNK_STIFFNESS 706.0f
#define RUN_TRUNK_DAMPING 106.0f
#define RUN_SWING_SHARE 1.09f // of the swinging hip's torque, which the other hip takes up
#define RUN_KNEE (-0.783f)
#define RUN_KNEE_PER_LEAD 0.469f
#define RUN_LAST_KNEE_PER_LEAD (-0.747f)
#define RUN_LAST_REACH_THIGH (-0.0837f)
#define RUN_LAST_KNEE (-0.24f)
#define RUN_KNEE_STIFFNESS 599.0f
#define RUN_ANKLE 0.812f
#define RUN_ANKLE_PER_LEAD (-2.2f)
#define RUN_ANKLE_STIFFNESS 360.0f
#define RUN_SWING_THIGH 0.993f
#define RUN_SWING_THIGH_PER_LEAD 1.18f
#define RUN_SWING_KNEE (-2.23f)
#define RUN_SWING_KNEE_PER_LEAD (-0.749f)
#define RUN_REACH_THIGH 0.18f
#define RUN_REACH_THIGH_PER_MPS 0.0435f
#define RUN_REACH_KNEE (-1.11f)
#define RUN_REACH_FOOT (-0.00539f)
#define RUN_STRIDE_M 0.44f
#define RUN_STRIDE_PER_MPS 0.0276f
#define RUN_LAST_STRIDE_M (-0.111f)
#define RUN_ARM_SWING 0.8f // for each radian between the thighs

// Of any leg in the air.
#define SWING_HIP_STIFFNESS 336.0f
#define SWING_HIP_DAMPING 17.3f
#define SWING_KNEE_STIFFNESS 36.8f

// In the take-off, on top of the genes. Spin is angular momentum.
#define PLANT_THIGH (-0.842f)
#define PLANT_THIGH_PER_LEAD 1.72f
#define PLANT_KNEE 0.46f
#define PLANT_KNEE_PER_LEAD (-5.18f)
#define PLANT_THIGH_PER_MPS 0.0908f
#define PUSH_SPIN (-20.6f)
#define PUSH_SPIN_PER_TILT (-42.6f)
#define PUSH_HIP_PER_SPIN 0.00867f
#define PUSH_KNEE_PER_SPIN 0.0532f
#define PUSH_ANKLE_PER_SPIN (-0.0186f)

// After it. Lift is in body weights.
#define FLIGHT_THIGH (-0.153f)
#define FLIGHT_THIGH_PER_MPS 0.142f
#define FLIGHT_SPLIT 0.632f
#define FLIGHT_KNEE (-0.443f)
#define FLIGHT_FOOT 0.157f
#define LAND_HEIGHT_M 0.908f
#define LAND_LIFT_PER_M 5.11f
#define LAND_LIFT_PER_MPS 1.0f
#define LAND_AHEAD_S 0.267f
#define LAND_AHEAD_PER_M 0.93f
#define LAND_SPLIT 0.342f
#define LAND_KNEE (-0.469f)
#define LAND_SHIFT 6.78f // of weight, to the foot that is nearer the point to press on
#define LAND_LEAN (-0.201f)
#define LAND_TRUNK_STIFFNESS 334.0f
#define LAND_SPIN_DAMPING 7.31f
#define LAND_KNEE_STIFFNESS 53.3f
#define LAND_ANKLE_STIFFNESS 111.0f

#define NEAR_GROUND_M 0.03f // a leg goes from swinging to bearing as its sole comes down so far

// Torques, unless a function says otherwise.
typedef struct {
    float hip, knee, ankle;
} leg_drives;

STAMPEDE_FUNCTION float servo(const body_state *body, int joint, float angle, float stiffness,
                              float damping) {
    return stiffness * (angle - joint_angle(body, joint)) - damping * joint_rate(body, joint);
}

// The same, for a segment's angle to the world.
STAMPEDE_FUNCTION float aim(const body_state *body, int segment, float angle, float stiffness,
                            float damping) {
    return stiffness * (angle - body->angle[segment]) - damping * body->rate[segment];
}

STAMPEDE_FUNCTION float mixed(float from, float to, float share) {
    return stampede_fma(share, to - from, from);
}

STAMPEDE_FUNCTION leg_drives legs_mixed(leg_drives from, leg_drives to, float share) {
    const leg_drives both = {mixed(from.hip, to.hip, share), mixed(from.knee, to.knee, share),
                             mixed(from.ankle, to.ankle, share)};
    return both;
}

// From 0 for a foot in the air to 1 for one that bears weight.
STAMPEDE_FUNCTION float bearing(const body_footing *ground, int side) {
    return stampede_clamp(1.0f - ground->gap_m[side] * (1.0f / NEAR_GROUND_M), 0.0f, 1.0f);
}

STAMPEDE_FUNCTION float leg_lead_m(const body_state *body, const body_pose *pose, int side) {
    return body->centre.x - pose->joint[FOOT + side * LEG_PARTS].x;
}

// Moves a leg that is in the air. The thigh's and the foot's angles are to the world.
STAMPEDE_FUNCTION leg_drives leg_swing(const body_state *body, int side, float thigh, float knee,
                                       float foot) {
    const int leg = side * LEG_PARTS;
    const leg_drives swing = {aim(body, THIGH + leg, thigh, SWING_HIP_STIFFNESS, SWING_HIP_DAMPING),
                              servo(body, SHANK + leg, knee, SWING_KNEE_STIFFNESS, 7.0f),
                              servo(body, FOOT + leg,
                                    stampede_clamp(foot - body->angle[SHANK + leg], -0.6f, 0.4f),
                                    40.0f, 1.0f)};
    return swing;
}

// In a step, one leg reaches for the ground, bears the body, holds the trunk up and pushes off.
// The other comes forward, folded.
STAMPEDE_FUNCTION void reflex_run(const body_state *body, const body_pose *pose,
                                  const body_footing *ground, int step, leg_drives legs[2]) {
    const int stepping = step & 1;
    const float last = step == RUN_UP_STEPS - 1 ? 1.0f : 0.0f;
    const float speed = body->velocity.x;
    const float lead_m = stepping ? leg_lead_m(body, pose, 1) : leg_lead_m(body, pose, 0);
    const float passed_m = stampede_max(lead_m, 0.0f);
    const float thigh = RUN_SWING_THIGH + RUN_SWING_THIGH_PER_LEAD * lead_m;
    STAMPEDE_FOR(side, 2) {
        const bool steps = side == stepping;
        legs[side] = leg_swing(
            body, side,
            steps ? RUN_REACH_THIGH + last * RUN_LAST_REACH_THIGH + RUN_REACH_THIGH_PER_MPS * speed
                  : thigh,
            steps ? RUN_REACH_KNEE : RUN_SWING_KNEE + RUN_SWING_KNEE_PER_LEAD * passed_m,
            RUN_REACH_FOOT);
    }
    // With ?: the legs would be indexed by a variable, and that does not vectorise.
    const float swinging = mixed(legs[1].hip, legs[0].hip, (float)stepping);
    const float hip = -aim(body, TRUNK, RUN_LEAN + RUN_LEAN_PER_MPS * speed, RUN_TRUNK_STIFFNESS,
                           RUN_TRUNK_DAMPING) -
                      RUN_SWING_SHARE * stampede_clamp(swinging, -150.0f, 150.0f);
    STAMPEDE_FOR(side, 2) {
        const int leg = side * LEG_PARTS;
        const leg_drives stance = {
            hip,
            servo(body, SHANK + leg,
                  RUN_KNEE + last * RUN_LAST_KNEE +
                      (RUN_KNEE_PER_LEAD + last * RUN_LAST_KNEE_PER_LEAD) * passed_m,
                  RUN_KNEE_STIFFNESS, 4.0f),
            servo(body, FOOT + leg, RUN_ANKLE + RUN_ANKLE_PER_LEAD * passed_m, RUN_ANKLE_STIFFNESS,
                  1.0f)};
        legs[side] =
            legs_mixed(legs[side], stance, side == stepping ? bearing(ground, side) : 0.0f);
    }
}

// A step ends as the body leaves its foot behind. That is a sharper moment than the toe's lifting.
STAMPEDE_FUNCTION bool reflex_has_stepped(const body_state *body, const body_pose *pose, int step) {
    const float lead_m = step & 1 ? leg_lead_m(body, pose, 1) : leg_lead_m(body, pose, 0);
    return lead_m > RUN_STRIDE_M + RUN_STRIDE_PER_MPS * body->velocity.x +
                        (step == RUN_UP_STEPS - 1 ? RUN_LAST_STRIDE_M : 0.0f);
}

// The efforts that a bearing leg adds to its push, so as to leave the ground with little spin.
STAMPEDE_FUNCTION leg_drives reflex_steady(const body_state *body, float spin) {
    const float excess = spin - PUSH_SPIN - PUSH_SPIN_PER_TILT * body->angle[TRUNK];
    const leg_drives efforts = {PUSH_HIP_PER_SPIN * excess, PUSH_KNEE_PER_SPIN * excess,
                                PUSH_ANKLE_PER_SPIN * excess};
    return efforts;
}

// What a leg adds to its angles on the way to the plant: the hip suits the lean and the speed, and
// a leg that is still behind folds to come through.
STAMPEDE_FUNCTION leg_drives reflex_plant(const body_state *body, const body_pose *pose, int side) {
    const float behind_m = stampede_max(leg_lead_m(body, pose, side), 0.0f);
    const leg_drives angles = {PLANT_THIGH + PLANT_THIGH_PER_MPS * (body->velocity.x - 3.0f) -
                                   body->angle[PELVIS] + PLANT_THIGH_PER_LEAD * behind_m,
                               PLANT_KNEE + PLANT_KNEE_PER_LEAD * behind_m, 0.0f};
    return angles;
}

// In the air the legs part, and reach ahead to suit the speed. On the ground they push toward the
// centre of mass from a point that brakes it, and along the ground to right the trunk.
STAMPEDE_FUNCTION void reflex_land(const body_state *body, const body_pose *pose,
                                   const body_footing *ground, float spin, bool has_landed,
                                   leg_drives legs[2]) {
    const float middle_m =
        0.5f * (pose->joint[FOOT].x + pose->joint[FOOT + LEG_PARTS].x + HEEL_M + TOE_M);
    const float press_m = body->centre.x + LAND_AHEAD_S * body->velocity.x +
                          LAND_AHEAD_PER_M * (body->centre.x - middle_m);
    const float lift = BODY_KG * GRAVITY_MPS2 *
                       stampede_clamp(1.0f + LAND_LIFT_PER_M * (LAND_HEIGHT_M - body->centre.y) -
                                          LAND_LIFT_PER_MPS * body->velocity.y,
                                      0.3f, 4.0f);
    const float righting =
        LAND_TRUNK_STIFFNESS * (LAND_LEAN - body->angle[TRUNK]) - LAND_SPIN_DAMPING * spin;
    const float split = has_landed ? LAND_SPLIT : FLIGHT_SPLIT;
    const float per_height = 1.0f / stampede_max(body->centre.y, 0.3f);
    STAMPEDE_FOR(side, 2) {
        const int leg = side * LEG_PARTS;
        const float ankle_m = pose->joint[FOOT + leg].x;
        const float share =
            stampede_clamp(0.5f + LAND_SHIFT * (press_m - middle_m) *
                                      (ankle_m + 0.5f * (HEEL_M + TOE_M) - middle_m),
                           0.1f, 0.9f);
        const stampede_vec2 point = {
            stampede_clamp(press_m, ankle_m + HEEL_M + 0.02f, ankle_m + TOE_M - 0.02f), 0.0f};
        const stampede_vec2 force = {
            share * per_height * (lift * (body->centre.x - point.x) + righting), share * lift};
        const leg_drives stance = {
            stampede_vec2_cross(stampede_vec2_sub(pose->joint[THIGH + leg], point), force) -
                3.0f * joint_rate(body, THIGH + leg),
            stampede_vec2_cross(stampede_vec2_sub(pose->joint[SHANK + leg], point), force) +
                servo(body, SHANK + leg, -0.8f, LAND_KNEE_STIFFNESS, 4.0f),
            stampede_vec2_cross(stampede_vec2_sub(pose->joint[FOOT + leg], point), force) +
                aim(body, FOOT + leg, 0.0f, LAND_ANKLE_STIFFNESS, 1.0f)};
        const float thigh =
            FLIGHT_THIGH + FLIGHT_THIGH_PER_MPS * body->velocity.x + (side ? -split : split);
        legs[side] = legs_mixed(
            leg_swing(body, side, thigh, has_landed ? LAND_KNEE : FLIGHT_KNEE, FLIGHT_FOOT), stance,
            has_landed ? bearing(ground, side) : 0.0f);
    }
}

#endif
