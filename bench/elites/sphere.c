// The sphere benchmark of quality diversity (Fontaine and others, 2020), as pyribs defines it. An
// episode is one evaluation. Its return is 100 where every coordinate is 2.048, and 0 where every
// one is -5.12. Each metric is the sum of half of the coordinates.
#include <stampede/task.h>

#define DIMENSIONS 100
#define EDGE 5.12f
#define OPTIMUM (0.4f * EDGE)

STAMPEDE_MAX_TICKS(1);

struct stampede_senses {
    STAMPEDE_SENSE(nothing, -1, 1);
};

// The benchmark has no bounds, so these lie far beyond any elite. Bounds at the edge would make it
// easier.
struct stampede_actions {
    STAMPEDE_ACTION_ARRAY(x, DIMENSIONS, -100, 100);
};

struct stampede_metrics {
    STAMPEDE_METRIC(first_half);
    STAMPEDE_METRIC(second_half);
};

struct stampede_state {
    float first_half, second_half;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    (void)episode;
    me->first_half = me->second_half = 0;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    (void)me;
    senses->nothing = 0;
}

// A coordinate beyond the edge counts for less, the further out it is.
STAMPEDE_FUNCTION float clipped(float x) {
    return stampede_abs(x) > EDGE ? EDGE / x : x;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    (void)episode;
    float squares = 0;
    STAMPEDE_FOR(i, DIMENSIONS / 2) {
        const float first = actions->x[i], second = actions->x[DIMENSIONS / 2 + i];
        squares += (first - OPTIMUM) * (first - OPTIMUM) + (second - OPTIMUM) * (second - OPTIMUM);
        me->first_half += clipped(first);
        me->second_half += clipped(second);
    }
    return 100 * (1 - squares / (DIMENSIONS * (EDGE + OPTIMUM) * (EDGE + OPTIMUM)));
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    metrics->first_half = me->first_half;
    metrics->second_half = me->second_half;
    return true;
}
