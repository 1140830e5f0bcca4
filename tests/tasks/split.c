// Splits a double into floats. With five seats, gcc 12's vectoriser would make the small ones 0.
#include <stampede/task.h>
STAMPEDE_MAX_TICKS(20);
STAMPEDE_SEATS(5, 5, 5);
struct stampede_senses {
    STAMPEDE_SENSE(none, 0, 1);
};

struct stampede_actions {
    STAMPEDE_ACTION(push, 0, 1);
};

struct stampede_state {
    float rest[2];
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    (void)episode;
    (void)me;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    (void)me;
    (void)senses;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    (void)episode;
    const float lost = me->rest[0] + me->rest[1];
    const double x = actions->push * 0.1;
    const float near = (float)x;
    me->rest[0] = (float)(x - near);
    me->rest[1] = (float)(x - near - me->rest[0]);
    return lost * 1e8f;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)me;
    (void)metrics;
    return true;
}
