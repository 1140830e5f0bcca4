// The jumper's skeleton: 12 rigid segments in a plane, 11 hinges, and feet that meet the ground.
// It knows nothing of muscles. x is forward, y is up, and angles turn x toward y.
//
// The coordinates are the centre of mass and each segment's angle to the world, so no joint can
// come apart, and only gravity and the ground can move the centre. A tick is a leapfrog step:
// body_drift for half of it, body_kick with the forces in that pose, and body_drift again.
#ifndef STAMPEDE_JUMP_BODY_H
#define STAMPEDE_JUMP_BODY_H

#include <stampede/task.h>

// A joint has the number of the segment that hangs from it. The pelvis is the root, at the hips.
enum {
    PELVIS,
    TRUNK,
    THIGH, // the left one. A right segment is LEG_PARTS or ARM_PARTS after its left one.
    SHANK,
    FOOT,
    LEG_PARTS = 3,
    UPPER_ARM = THIGH + 2 * LEG_PARTS,
    FOREARM,
    ARM_PARTS = 2,
    SEGMENTS = UPPER_ARM + 2 * ARM_PARTS,
    CONTACTS = 4, // each foot's heel, then its toe
};

#define GRAVITY_MPS2 9.81f
#define BODY_KG 75.0f
#define ANKLE_M 0.08f // above the sole
#define HEEL_M (-0.06f)
#define TOE_M 0.16f
#define HAND_M 0.4f           // below the elbow
#define SOLE_N_PER_M 60000.0f // of each contact
#define SOLE_NS_PER_M 250.0f
#define SOLE_SOFT_M 0.004f // over which the damping sets in, so that no force jumps

// Places are those of the upright figure, in which every angle is 0.
typedef struct {
    int parent;
    float joint_y; // from the parent's joint
    float mass_kg, inertia_kgm2;
    float centre_x, centre_y; // from its own joint
} body_segment;

// A man of 1.8 m, in shoes. The trunk carries the head, and a forearm its hand.
static const body_segment segments[SEGMENTS] = {
    {PELVIS, 0.0f, 11.0f, 0.12f, 0.0f, 0.07f},
    {PELVIS, 0.15f, 26.6f, 0.95f, 0.0f, 0.27f},
    {PELVIS, 0.0f, 10.0f, 0.19f, 0.0f, -0.18f},
    {THIGH, -0.43f, 3.4f, 0.045f, 0.0f, -0.19f},
    {SHANK, -0.43f, 1.5f, 0.012f, 0.05f, -0.04f},
    {PELVIS, 0.0f, 10.0f, 0.19f, 0.0f, -0.18f},
    {THIGH + LEG_PARTS, -0.43f, 3.4f, 0.045f, 0.0f, -0.19f},
    {SHANK + LEG_PARTS, -0.43f, 1.5f, 0.012f, 0.05f, -0.04f},
    {TRUNK, 0.38f, 2.1f, 0.016f, 0.0f, -0.14f},
    {UPPER_ARM, -0.3f, 1.7f, 0.027f, 0.0f, -0.18f},
    {TRUNK, 0.38f, 2.1f, 0.016f, 0.0f, -0.14f},
    {UPPER_ARM + ARM_PARTS, -0.3f, 1.7f, 0.027f, 0.0f, -0.18f},
};

typedef struct {
    stampede_vec2 centre, velocity; // of the whole mass
    float angle[SEGMENTS], rate[SEGMENTS];
    stampede_vec2 centre_acceleration; // these two in the last tick
    float acceleration[SEGMENTS];
    float shear_m[CONTACTS]; // of the sole, while it grips
} body_state;

// What follows from a state.
typedef struct {
    stampede_vec2 axis[SEGMENTS];  // (cosine, sine) of the angle
    stampede_vec2 link[SEGMENTS];  // from the parent's joint to this one
    stampede_vec2 arm[SEGMENTS];   // from the joint to the segment's centre
    stampede_vec2 joint[SEGMENTS]; // in the world
    stampede_vec2 joint_velocity[SEGMENTS];
} body_pose;

// What the ground does to each foot.
typedef struct {
    stampede_vec2 force[2];
    float torque[2]; // about the ankle
    float gap_m[2];  // under the lower of heel and toe; below 0 in contact
} body_footing;

// A joint's torque on its segment, and how fast that falls as the joint speeds up.
typedef struct {
    float torque, damping;
} body_hinge;

STAMPEDE_FUNCTION stampede_vec2 quarter_turn(stampede_vec2 a) {
    return stampede_vec2_of(-a.y, a.x);
}

// From a segment's own frame to the world's.
STAMPEDE_FUNCTION stampede_vec2 turned(stampede_vec2 axis, float x, float y) {
    return stampede_vec2_add_scaled(stampede_vec2_scale(axis, x), quarter_turn(axis), y);
}

STAMPEDE_FUNCTION float joint_angle(const body_state *body, int joint) {
    return body->angle[joint] - body->angle[segments[joint].parent];
}

STAMPEDE_FUNCTION float joint_rate(const body_state *body, int joint) {
    return body->rate[joint] - body->rate[segments[joint].parent];
}

// The body with the velocities that it will have in so many seconds, if it goes on as it has.
STAMPEDE_FUNCTION void body_foresee(const body_state *body, float seconds, body_state *ahead) {
    *ahead = *body;
    ahead->velocity = stampede_vec2_add_scaled(body->velocity, body->centre_acceleration, seconds);
    STAMPEDE_FOR(i, SEGMENTS) {
        ahead->rate[i] = stampede_fma(seconds, body->acceleration[i], body->rate[i]);
    }
}

STAMPEDE_FUNCTION void body_place(const body_state *body, body_pose *pose) {
    const stampede_vec2 zero = {0.0f, 0.0f};
    stampede_vec2 hips = body->centre;
    stampede_vec2 hips_velocity = body->velocity;
    pose->link[PELVIS] = pose->joint[PELVIS] = pose->joint_velocity[PELVIS] = zero;
    STAMPEDE_FOR(i, SEGMENTS) {
        const int parent = segments[i].parent;
        const float share = segments[i].mass_kg / BODY_KG;
        pose->axis[i] =
            stampede_vec2_of(stampede_cos(body->angle[i]), stampede_sin(body->angle[i]));
        pose->arm[i] = turned(pose->axis[i], segments[i].centre_x, segments[i].centre_y);
        pose->link[i] = stampede_vec2_scale(quarter_turn(pose->axis[parent]), segments[i].joint_y);
        pose->joint[i] = stampede_vec2_add(pose->joint[parent], pose->link[i]);
        pose->joint_velocity[i] = stampede_vec2_add_scaled(
            pose->joint_velocity[parent], quarter_turn(pose->link[i]), body->rate[parent]);
        hips =
            stampede_vec2_add_scaled(hips, stampede_vec2_add(pose->joint[i], pose->arm[i]), -share);
        hips_velocity = stampede_vec2_add_scaled(
            hips_velocity,
            stampede_vec2_add_scaled(pose->joint_velocity[i], quarter_turn(pose->arm[i]),
                                     body->rate[i]),
            -share);
    }
    STAMPEDE_FOR(i, SEGMENTS) {
        pose->joint[i] = stampede_vec2_add(pose->joint[i], hips);
        pose->joint_velocity[i] = stampede_vec2_add(pose->joint_velocity[i], hips_velocity);
    }
}

// The height of the centre of mass when the figure stands straight on flat feet, with its arms
// down and its soles not pressed in.
STAMPEDE_FUNCTION float body_standing_m(void) {
    float joint_y[SEGMENTS] = {0.0f};
    float centre_y = 0.0f;
    STAMPEDE_FOR(i, SEGMENTS) {
        joint_y[i] = joint_y[segments[i].parent] + segments[i].joint_y;
        centre_y += (joint_y[i] + segments[i].centre_y) * segments[i].mass_kg / BODY_KG;
    }
    return centre_y - joint_y[FOOT] + ANKLE_M;
}

// From the ankle to a heel or a toe.
STAMPEDE_FUNCTION stampede_vec2 contact_arm(const body_pose *pose, int contact) {
    return turned(pose->axis[FOOT + contact / 2 * LEG_PARTS], contact % 2 ? TOE_M : HEEL_M,
                  -ANKLE_M);
}

STAMPEDE_FUNCTION stampede_vec2 body_hand(const body_pose *pose, int side) {
    const int forearm = FOREARM + side * ARM_PARTS;
    return stampede_vec2_add_scaled(pose->joint[forearm], quarter_turn(pose->axis[forearm]),
                                    -HAND_M);
}

// A sole is a damped spring in both directions. It never pulls, and slips at Coulomb's limit.
STAMPEDE_FUNCTION void body_touch(body_state *body, const body_pose *pose, float friction,
                                  float damping, float tick_s, body_footing *ground) {
    STAMPEDE_FOR(side, 2) {
        const int foot = FOOT + side * LEG_PARTS;
        ground->force[side] = stampede_vec2_of(0.0f, 0.0f);
        ground->torque[side] = 0.0f;
        ground->gap_m[side] = STAMPEDE_INFINITY;
        STAMPEDE_FOR(end, 2) {
            const int contact = 2 * side + end;
            const stampede_vec2 arm = contact_arm(pose, contact);
            const stampede_vec2 velocity = stampede_vec2_add_scaled(
                pose->joint_velocity[foot], quarter_turn(arm), body->rate[foot]);
            const float gap_m = pose->joint[foot].y + arm.y;
            const float drag =
                damping * SOLE_NS_PER_M * stampede_clamp(gap_m * (-1.0f / SOLE_SOFT_M), 0.0f, 1.0f);
            const float lift = stampede_max(-SOLE_N_PER_M * gap_m - drag * velocity.y, 0.0f);
            const float grip = friction * lift;
            const float most_m = grip * (1.0f / SOLE_N_PER_M);
            const float shear_m =
                stampede_clamp(body->shear_m[contact] + velocity.x * tick_s, -most_m, most_m);
            const float spring = -0.5f * SOLE_N_PER_M * (body->shear_m[contact] + shear_m);
            const stampede_vec2 force = {stampede_clamp(spring - drag * velocity.x, -grip, grip),
                                         lift};
            body->shear_m[contact] = shear_m;
            ground->force[side] = stampede_vec2_add(ground->force[side], force);
            ground->torque[side] += stampede_vec2_cross(arm, force);
            ground->gap_m[side] = stampede_min(ground->gap_m[side], gap_m);
        }
    }
}

// A segment and all that hangs from it, as its joint feels them. With the joint's acceleration a
// and the segment's angular acceleration b, it obeys
//     mass a + lever b = force + the joint's own force
//     lever . a + inertia b = torque
typedef struct {
    float mass_xx, mass_xy, mass_yy;
    stampede_vec2 lever, force;
    float inertia, torque;
} body_branch;

STAMPEDE_FUNCTION stampede_vec2 branch_mass_times(const body_branch *branch, stampede_vec2 a) {
    return stampede_vec2_of(stampede_fma(branch->mass_xx, a.x, branch->mass_xy * a.y),
                            stampede_fma(branch->mass_xy, a.x, branch->mass_yy * a.y));
}

// Eliminates the branch's angular acceleration, and adds what is left to its parent. `coupling` is
// the inertia that the joint's damping amounts to, and `give` is 1 / (inertia + coupling).
STAMPEDE_FUNCTION void branch_fold(const body_branch *branch, float coupling, float give,
                                   stampede_vec2 link, float parent_rate_squared,
                                   body_branch *parent) {
    const stampede_vec2 eased = stampede_vec2_scale(branch->lever, give);
    const body_branch rest = {stampede_fma(-eased.x, branch->lever.x, branch->mass_xx),
                              stampede_fma(-eased.x, branch->lever.y, branch->mass_xy),
                              stampede_fma(-eased.y, branch->lever.y, branch->mass_yy),
                              stampede_vec2_scale(eased, coupling),
                              stampede_vec2_add_scaled(branch->force, eased, -branch->torque),
                              branch->inertia * give * coupling,
                              branch->torque * give * coupling};
    const stampede_vec2 across = quarter_turn(link);
    const stampede_vec2 outward = stampede_vec2_scale(link, parent_rate_squared);
    const stampede_vec2 lever = stampede_vec2_add(branch_mass_times(&rest, across), rest.lever);
    const stampede_vec2 force = stampede_vec2_add(branch_mass_times(&rest, outward), rest.force);
    parent->mass_xx += rest.mass_xx;
    parent->mass_xy += rest.mass_xy;
    parent->mass_yy += rest.mass_yy;
    parent->lever = stampede_vec2_add(parent->lever, lever);
    parent->force = stampede_vec2_add(parent->force, force);
    parent->inertia +=
        rest.inertia + stampede_vec2_dot(across, stampede_vec2_add(lever, rest.lever));
    parent->torque +=
        rest.torque + stampede_vec2_dot(across, force) + stampede_vec2_dot(rest.lever, outward);
}

// Gives the root's angular acceleration, and sets its joint's acceleration.
STAMPEDE_FUNCTION float branch_solve(const body_branch *root, stampede_vec2 *acceleration) {
    const float scale = 1.0f / (root->mass_xx * root->mass_yy - root->mass_xy * root->mass_xy);
    body_branch inverse = *root;
    inverse.mass_xx = scale * root->mass_yy;
    inverse.mass_xy = -scale * root->mass_xy;
    inverse.mass_yy = scale * root->mass_xx;
    const stampede_vec2 pushed = branch_mass_times(&inverse, root->force);
    const stampede_vec2 swung = branch_mass_times(&inverse, root->lever);
    const float angular = (root->torque - stampede_vec2_dot(root->lever, pushed)) /
                          (root->inertia - stampede_vec2_dot(root->lever, swung));
    *acceleration = stampede_vec2_add_scaled(pushed, swung, -angular);
    return angular;
}

// Changes the velocities by a whole tick, by the articulated-body recursion in a frame that falls
// freely. The joints' damping is implicit, since a muscle is far too stiff for a light foot. Forces
// that depend on speed are those of the middle of the tick, so the error is of the second order.
STAMPEDE_FUNCTION void body_kick(body_state *body, const body_pose *pose,
                                 const body_footing *ground, const body_hinge *hinges,
                                 float tick_s) {
    body_branch branches[SEGMENTS];
    float rate_squared[SEGMENTS];
    STAMPEDE_FOR(i, SEGMENTS) {
        const float rate = stampede_fma(0.5f * tick_s, body->acceleration[i], body->rate[i]);
        const float mass = segments[i].mass_kg;
        const stampede_vec2 moment = stampede_vec2_scale(pose->arm[i], mass);
        const float offset_squared = segments[i].centre_x * segments[i].centre_x +
                                     segments[i].centre_y * segments[i].centre_y;
        rate_squared[i] = rate * rate;
        const body_branch alone = {mass,
                                   0.0f,
                                   mass,
                                   quarter_turn(moment),
                                   stampede_vec2_scale(moment, rate_squared[i]),
                                   segments[i].inertia_kgm2 + mass * offset_squared,
                                   0.0f};
        branches[i] = alone;
    }
    stampede_vec2 push = {0.0f, -BODY_KG * GRAVITY_MPS2};
    STAMPEDE_FOR(side, 2) {
        body_branch *foot = &branches[FOOT + side * LEG_PARTS];
        foot->force = stampede_vec2_add(foot->force, ground->force[side]);
        foot->torque = ground->torque[side];
        push = stampede_vec2_add(push, ground->force[side]);
    }
    body->centre_acceleration = stampede_vec2_scale(push, 1.0f / BODY_KG);
    body->velocity = stampede_vec2_add_scaled(body->velocity, body->centre_acceleration, tick_s);

    float coupling[SEGMENTS], give[SEGMENTS];
    STAMPEDE_FOR(count, SEGMENTS - 1) {
        const int i = SEGMENTS - 1 - count;
        const int parent = segments[i].parent;
        branches[i].torque += hinges[i].torque;
        branches[parent].torque -= hinges[i].torque;
        coupling[i] = 0.5f * tick_s * hinges[i].damping;
        give[i] = 1.0f / (branches[i].inertia + coupling[i]);
        branch_fold(&branches[i], coupling[i], give[i], pose->link[i], rate_squared[parent],
                    &branches[parent]);
    }

    stampede_vec2 joint_acceleration[SEGMENTS];
    body->acceleration[PELVIS] = branch_solve(&branches[PELVIS], &joint_acceleration[PELVIS]);
    STAMPEDE_FOR(count, SEGMENTS - 1) {
        const int i = 1 + count;
        const int parent = segments[i].parent;
        const float above = body->acceleration[parent];
        joint_acceleration[i] =
            stampede_vec2_add_scaled(stampede_vec2_add_scaled(joint_acceleration[parent],
                                                              quarter_turn(pose->link[i]), above),
                                     pose->link[i], -rate_squared[parent]);
        body->acceleration[i] =
            give[i] * (stampede_fma(coupling[i], above, branches[i].torque) -
                       stampede_vec2_dot(branches[i].lever, joint_acceleration[i]));
    }
    STAMPEDE_FOR(i, SEGMENTS) {
        body->rate[i] = stampede_fma(tick_s, body->acceleration[i], body->rate[i]);
    }
}

STAMPEDE_FUNCTION void body_drift(body_state *body, float seconds) {
    body->centre = stampede_vec2_add_scaled(body->centre, body->velocity, seconds);
    STAMPEDE_FOR(i, SEGMENTS) {
        body->angle[i] = stampede_fma(seconds, body->rate[i], body->angle[i]);
    }
}

#endif
