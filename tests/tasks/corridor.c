// A test task whose Q-values can be worked out by hand: walk to the end of a corridor, and call out
// the right number in each cell on the way.
#include <stampede/task.h>

#define CELLS 6

struct stampede_parameters {
    STAMPEDE_PARAMETER(prize, 1, -1e6f, 1e6f);
    STAMPEDE_INTEGER(first_cell, 0, 0, CELLS - 1); // that an episode may start in
    STAMPEDE_INTEGER(wall, 0, 0, CELLS - 1);       // the lowest that can be reached
    STAMPEDE_INTEGER(stride_ticks, 1, 1, 1000);
    STAMPEDE_INTEGER(nan_cell, -1, -1, CELLS - 1);
};

STAMPEDE_SEATS(1, 1, 6);
STAMPEDE_MAX_TICKS(40);

struct stampede_senses {
    STAMPEDE_BINNED_SENSE(cell, 0, CELLS - 1, 1, 2, 3, 4, 5);
    STAMPEDE_SENSE(seat, 0, 5);
};

struct stampede_actions {
    STAMPEDE_CHOICE(stride, -1, 1);
    STAMPEDE_CHOICE(call, 0, 1, 2);
};

struct stampede_metrics {
    STAMPEDE_METRIC(last_cell);
};

struct stampede_state {
    int cell;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->cell =
        (int)stampede_random(episode, 0, (float)episode->parameters->first_cell, CELLS - 0.001f);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->cell = (float)me->cell;
    senses->seat = (float)episode->seat;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    if ((episode->tick + 1) % p->stride_ticks != 0)
        return 0.0f;
    if (me->cell == p->nan_cell)
        return STAMPEDE_NAN;
    const float slip = (int)actions->call == me->cell % 3 ? 0.0f : -0.1f;
    me->cell += me->cell == p->wall && actions->stride < 0.0f ? 0 : (int)actions->stride;
    if (me->cell == CELLS)
        stampede_end(episode);
    return p->prize * (slip + (me->cell == CELLS ? 1.0f : 0.0f));
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    metrics->last_cell = (float)me->cell;
    return me->cell == CELLS;
}
