// A turret with angular inertia must hit a circling drone three times with eight rounds.
// Shots are hitscan. After a hit, a new drone appears somewhere else.
#include <stampede/task.h>

#define DT 0.05f
#define PI 3.14159265f
#define HITS 3
#define ROUNDS 8
#define RELOAD_TICKS 10
#define DRONE_M 1.0f

struct stampede_senses {
    STAMPEDE_SENSE(error_rad, -PI, PI);
    STAMPEDE_SENSE(spin_radps, -3, 3);
    STAMPEDE_SENSE(target_radps, -0.6f, 0.6f);
    STAMPEDE_SENSE(range_m, 10, 20);
    STAMPEDE_SENSE(ammo, 0, ROUNDS);
    STAMPEDE_SENSE(ready, 0, 1);
};
struct stampede_actions {
    STAMPEDE_ACTION(torque, -1, 1);
    STAMPEDE_CHOICE(fire, 0, 1);
};
struct stampede_metrics {
    STAMPEDE_METRIC(hits);
    STAMPEDE_METRIC(shots);
};
struct stampede_state {
    float aim_rad, spin_radps, target_rad, target_mps, range_m;
    int ammo, reload, hits;
};
STAMPEDE_MAX_TICKS(400);
STAMPEDE_TICK_SECONDS(DT);

STAMPEDE_FUNCTION float aim_error(const stampede_state *me) {
    const float rad = me->target_rad - me->aim_rad;
    return rad - 2 * PI * stampede_floor((rad + PI) / (2 * PI));
}

STAMPEDE_FUNCTION void spawn(const stampede_episode *episode, stampede_state *me) {
    me->target_rad = stampede_random(episode, 0, -PI, PI);
    me->range_m = stampede_random(episode, 1, 10, 20);
    me->target_mps =
        stampede_random(episode, 2, 2, 6) * (stampede_random(episode, 3, -1, 1) < 0 ? -1.0f : 1.0f);
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->ammo = ROUNDS;
    spawn(episode, me);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    senses->error_rad = aim_error(me);
    senses->spin_radps = me->spin_radps;
    senses->target_radps = me->target_mps / me->range_m;
    senses->range_m = me->range_m;
    senses->ammo = (float)me->ammo;
    senses->ready = me->reload == 0 ? 1.0f : 0.0f;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    float reward = 0;
    if (me->reload > 0) {
        me->reload--;
    } else if (actions->fire > 0.5f) {
        me->ammo--;
        me->reload = RELOAD_TICKS;
        if (stampede_abs(aim_error(me)) < stampede_atan2(DRONE_M, me->range_m)) {
            me->hits++;
            reward += me->hits == HITS ? 7.0f : 2.0f;
            spawn(episode, me);
        } else {
            reward -= 0.2f;
        }
    }

    const float before_rad = stampede_abs(aim_error(me));
    me->spin_radps =
        stampede_clamp(me->spin_radps + DT * (4 * actions->torque - 0.3f * me->spin_radps), -3, 3);
    me->aim_rad += DT * me->spin_radps;
    me->target_mps =
        stampede_clamp(me->target_mps + stampede_random(episode, 4, -0.2f, 0.2f), -6, 6);
    me->target_rad += DT * me->target_mps / me->range_m;
    reward += 0.3f * (before_rad - stampede_abs(aim_error(me))); // for turning toward it

    if (me->hits == HITS || me->ammo == 0)
        stampede_end(episode);
    return reward;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    metrics->hits = (float)me->hits;
    metrics->shots = (float)(ROUNDS - me->ammo);
    return me->hits == HITS;
}
