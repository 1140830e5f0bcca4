// Gymnasium's Acrobot-v1 ("book" dynamics): swing the tip one link's length above the pivot.
// It differs in having Euler sub-steps for RK4, and 400 ticks for 500.
#include <stampede/task.h>

#define DT 0.2f
#define SUBSTEPS 10
#define PI 3.14159265f
#define G 9.8f

struct stampede_senses {
    STAMPEDE_SENSE(cos1, -1, 1);
    STAMPEDE_SENSE(sin1, -1, 1);
    STAMPEDE_SENSE(cos2, -1, 1);
    STAMPEDE_SENSE(sin2, -1, 1);
    STAMPEDE_SENSE(spin1_radps, -4 * PI, 4 * PI);
    STAMPEDE_SENSE(spin2_radps, -9 * PI, 9 * PI);
};
struct stampede_actions {
    STAMPEDE_CHOICE(torque, -1, 0, 1);
};
struct stampede_metrics {
    STAMPEDE_METRIC(ticks);
};
struct stampede_state {
    float angle1, angle2, spin1, spin2;
};
STAMPEDE_MAX_TICKS(400);
STAMPEDE_TICK_SECONDS(DT);

STAMPEDE_FUNCTION float wrap(float rad) {
    return rad - 2 * PI * stampede_floor((rad + PI) / (2 * PI));
}

STAMPEDE_FUNCTION bool is_up(const stampede_state *me) {
    return -stampede_cos(me->angle1) - stampede_cos(me->angle1 + me->angle2) > 1;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->angle1 = stampede_random(episode, 0, -0.1f, 0.1f);
    me->angle2 = stampede_random(episode, 1, -0.1f, 0.1f);
    me->spin1 = stampede_random(episode, 2, -0.1f, 0.1f);
    me->spin2 = stampede_random(episode, 3, -0.1f, 0.1f);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    senses->cos1 = stampede_cos(me->angle1);
    senses->sin1 = stampede_sin(me->angle1);
    senses->cos2 = stampede_cos(me->angle2);
    senses->sin2 = stampede_sin(me->angle2);
    senses->spin1_radps = me->spin1;
    senses->spin2_radps = me->spin2;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const float h = DT / SUBSTEPS;
    STAMPEDE_FOR(i, SUBSTEPS) {
        // Masses, lengths and moments of inertia are 1, and each centre of mass is at 0.5.
        const float c2 = stampede_cos(me->angle2), s2 = stampede_sin(me->angle2);
        const float d1 = 3.5f + c2, d2 = 1.25f + 0.5f * c2;
        const float phi2 = 0.5f * G * stampede_sin(me->angle1 + me->angle2);
        const float phi1 = -0.5f * me->spin2 * me->spin2 * s2 - me->spin2 * me->spin1 * s2 +
                           1.5f * G * stampede_sin(me->angle1) + phi2;
        const float accel2 =
            (actions->torque + d2 / d1 * phi1 - 0.5f * me->spin1 * me->spin1 * s2 - phi2) /
            (1.25f - d2 * d2 / d1);
        const float accel1 = -(d2 * accel2 + phi1) / d1;
        me->spin1 = stampede_clamp(me->spin1 + h * accel1, -4 * PI, 4 * PI);
        me->spin2 = stampede_clamp(me->spin2 + h * accel2, -9 * PI, 9 * PI);
        me->angle1 += h * me->spin1;
        me->angle2 += h * me->spin2;
    }
    me->angle1 = wrap(me->angle1);
    me->angle2 = wrap(me->angle2);
    if (is_up(me)) {
        stampede_end(episode);
        return 0;
    }
    return -1;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    metrics->ticks = (float)episode->tick;
    return is_up(me);
}
