// A boat must come to rest at a quay before time runs out. A clumsy pilot hits the quay, and a slow
// one is late.
#include <stampede/task.h>

#define TICK_S 0.1f

STAMPEDE_TICK_SECONDS(TICK_S);
STAMPEDE_MAX_TICKS(80);

struct stampede_parameters {
    STAMPEDE_PARAMETER(spread_m, 4, 0, 4); // of the starts
};

struct stampede_senses {
    STAMPEDE_SENSE(gap_m, 0, 10);
};

struct stampede_actions {
    STAMPEDE_ACTION(speed_mps, -4, 4);
};

struct stampede_metrics {
    STAMPEDE_METRIC(crashed);
    STAMPEDE_METRIC(gap_m);
};

struct stampede_state {
    float gap_m;
    int calm_ticks;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->gap_m = 5.5f + episode->parameters->spread_m * stampede_random(episode, 0, 0, 1);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    senses->gap_m = stampede_clamp(me->gap_m, 0, 10);
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const float before_m = stampede_abs(me->gap_m - 0.5f);
    me->gap_m -= actions->speed_mps * TICK_S;
    me->calm_ticks = me->gap_m < 1 ? me->calm_ticks + 1 : 0;
    const float reward = 0.1f * (before_m - stampede_abs(me->gap_m - 0.5f));
    if (me->gap_m >= 0 && me->calm_ticks < 10)
        return reward;
    stampede_end(episode);
    return reward + (me->gap_m < 0 ? -1.0f : 1.0f);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    metrics->crashed = me->gap_m < 0 ? 1.0f : 0.0f;
    metrics->gap_m = me->gap_m;
    return me->gap_m >= 0 && me->calm_ticks >= 10;
}
