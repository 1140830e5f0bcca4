// What acts at each of the jumper's joints: a pair of opposing muscles, limited in force, speed and
// energy; the ligaments that end its range; and a little damping.
#ifndef STAMPEDE_JUMP_MUSCLES_H
#define STAMPEDE_JUMP_MUSCLES_H

#include "jump_body.h"

#define ACTIVATION_S 0.015f // the lag of a muscle behind its nerve
#define HILL_BEND 3.0f      // of the curve on which force falls with speed
#define STRETCH_GAIN 0.5f   // the most that a muscle gains by being stretched
#define FADE_J 10.0f        // force fades over the last of the energy; far more than a tick's work
#define LIGAMENT_NM_PER_RAD 2000.0f
#define LIGAMENT_S_PER_RAD 0.3f

typedef struct {
    float low, high;          // its range of angles
    float lower_nm, raise_nm; // the strength of the muscle that lowers the angle, and of the other
    float top_rate;           // at which a shortening muscle has no force left
    float energy_j;           // that the pair can give in an episode
    float damping;
} joint_anatomy;

static const joint_anatomy anatomy[SEGMENTS] = {
    {0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f, 0.0f},          // the pelvis hangs from no joint
    {-0.7f, 0.35f, 220.0f, 320.0f, 12.0f, 400.0f, 8.0f}, // waist
    {-0.5f, 2.1f, 280.0f, 190.0f, 22.0f, 1100.0f, 1.0f}, // left hip
    {-2.4f, 0.0f, 140.0f, 280.0f, 28.0f, 800.0f, 0.5f},  // knee
    {-0.9f, 0.6f, 220.0f, 50.0f, 28.0f, 500.0f, 0.5f},   // ankle
    {-0.5f, 2.1f, 280.0f, 190.0f, 22.0f, 1100.0f, 1.0f}, // right hip
    {-2.4f, 0.0f, 140.0f, 280.0f, 28.0f, 800.0f, 0.5f},  // knee
    {-0.9f, 0.6f, 220.0f, 50.0f, 28.0f, 500.0f, 0.5f},   // ankle
    {-1.2f, 3.0f, 80.0f, 80.0f, 28.0f, 300.0f, 0.3f},    // left shoulder
    {0.0f, 2.5f, 50.0f, 60.0f, 28.0f, 150.0f, 0.3f},     // elbow
    {-1.2f, 3.0f, 80.0f, 80.0f, 28.0f, 300.0f, 0.3f},    // right shoulder
    {0.0f, 2.5f, 50.0f, 60.0f, 28.0f, 150.0f, 0.3f},     // elbow
};

typedef struct {
    // Above 0 for the muscle that raises the angle, below for the other: one rests as the other
    // pulls.
    float activation;
    float work_j; // so far. Being stretched gives none back.
} muscle_pair;

// The activation that would give this torque in a joint at rest.
STAMPEDE_FUNCTION float muscle_effort(int joint, float torque) {
    return torque *
           (torque > 0.0f ? 1.0f / anatomy[joint].raise_nm : 1.0f / anatomy[joint].lower_nm);
}

// Follows the nerve's `effort` for a tick, and gives the pair's torque on Hill's curve.
STAMPEDE_FUNCTION body_hinge muscle_pull(muscle_pair *pair, int joint, float effort, float rate,
                                         float strength, float energy, float tick_s) {
    const float change = (stampede_clamp(effort, -1.0f, 1.0f) - pair->activation) *
                         (tick_s / (ACTIVATION_S + 0.5f * tick_s));
    const float activation = pair->activation + 0.5f * change;
    pair->activation += change;

    const joint_anatomy limits = anatomy[joint];
    const float left_j = energy * limits.energy_j - pair->work_j;
    const float at_rest = strength * activation * stampede_min(left_j * (1.0f / FADE_J), 1.0f) *
                          (activation > 0.0f ? limits.raise_nm : limits.lower_nm);
    const float slowness = 1.0f / limits.top_rate;
    const float shortening = (activation > 0.0f ? rate : -rate) * slowness;
    const float slope = 1.0f + HILL_BEND; // at rest
    const float easing =
        1.0f /
        stampede_fma(shortening, shortening > 0.0f ? HILL_BEND : -slope / STRETCH_GAIN, 1.0f);
    const float able = shortening < 1.0f ? at_rest : 0.0f;
    const body_hinge pull = {able * (1.0f - slope * shortening * easing),
                             stampede_abs(able) * (slope * slowness) * easing * easing};
    return pull;
}

// After body_kick, charges the pair for the work of the very torque that the kick applied.
STAMPEDE_FUNCTION float muscle_charge(muscle_pair *pair, body_hinge pull, float rate_before,
                                      float rate_after, float tick_s) {
    const float gained = 0.5f * (rate_after - rate_before);
    const float power = (pull.torque - pull.damping * gained) * (rate_before + gained);
    const float work_j = stampede_max(power, 0.0f) * tick_s;
    pair->work_j += work_j;
    return work_j;
}

// Adds the joint's passive torques to its muscles'. A ligament only ever pushes back into range.
STAMPEDE_FUNCTION body_hinge joint_resist(body_hinge pull, int joint, float angle, float rate,
                                          float damping) {
    const float spring = LIGAMENT_NM_PER_RAD *
                         (stampede_clamp(angle, anatomy[joint].low, anatomy[joint].high) - angle);
    const float drag = damping * LIGAMENT_S_PER_RAD * stampede_abs(spring);
    const float ligament = spring - drag * rate;
    const bool taut = ligament * spring > 0.0f;
    const float viscosity = damping * anatomy[joint].damping;
    const body_hinge whole = {pull.torque + (taut ? ligament : 0.0f) - viscosity * rate,
                              pull.damping + (taut ? drag : 0.0f) + viscosity};
    return whole;
}

#endif
