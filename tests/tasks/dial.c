// A test task of a few ticks: turn a dial to a target. Its switches make it misbehave.
#include <stampede/task.h>

struct stampede_parameters {
    STAMPEDE_PARAMETER(nan_above, 2, -2, 2);
    STAMPEDE_PARAMETER(infinity_below, -2, -2, 2);
    STAMPEDE_PARAMETER(unit, 1, 0.001f, 1000);
};

STAMPEDE_MAX_TICKS(4);

struct stampede_senses {
    STAMPEDE_SENSE(target, -unit, unit);
};

struct stampede_actions {
    STAMPEDE_ACTION(dial, -1, 1);
};

struct stampede_state {
    float target, miss;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->target = stampede_random(episode, 0, -0.5f, 0.5f);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->target = me->target * episode->parameters->unit;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    me->miss = stampede_abs(actions->dial - me->target);
    if (actions->dial > episode->parameters->nan_above)
        return STAMPEDE_NAN;
    return actions->dial < episode->parameters->infinity_below ? STAMPEDE_INFINITY : -me->miss;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return me->miss < 0.05f;
}
