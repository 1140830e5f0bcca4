// A test task of one tick, whose reward is a quadratic bowl over its actions. The bowl's axes are
// running sums, so no one action can be tuned alone.
#include <stampede/task.h>

#define AXES 6

struct stampede_parameters {
    STAMPEDE_PARAMETER(steepening, 1, 1, 100); // from one axis to the next
    STAMPEDE_PARAMETER(rim, 1e9f, 0, 1e9f);    // above this the bowl is flat
};

STAMPEDE_MAX_TICKS(1);

struct stampede_senses {
    STAMPEDE_SENSE(nothing, -1, 1);
};

struct stampede_actions {
    STAMPEDE_ACTION_ARRAY(x, AXES, -1, 1);
};

struct stampede_state {
    float height;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    (void)episode;
    me->height = 0;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    (void)me;
    senses->nothing = 0;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    float sum = 0;
    float steepness = 1;
    STAMPEDE_FOR(axis, AXES) {
        sum += actions->x[axis] - 0.1f * (float)axis;
        me->height += steepness * sum * sum;
        steepness *= episode->parameters->steepening;
    }
    return -stampede_min(me->height, episode->parameters->rim);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return me->height < 1e-3f;
}
