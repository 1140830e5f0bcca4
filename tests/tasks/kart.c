// One lap, with a game's own movement code.
#include <stampede/task.h>

#include "kart_movement.h"

struct stampede_senses {
    STAMPEDE_SENSE_ARRAY(bearing, 2, -M_PI, M_PI);
    STAMPEDE_SENSE(speed, 0, 25);
};
struct stampede_actions {
    STAMPEDE_ACTION(throttle, -1, 1);
    STAMPEDE_ACTION(wheel, -1, 1);
};
struct stampede_metrics {
    STAMPEDE_METRIC(x);
};
struct stampede_state {
    Kart kart;
};
STAMPEDE_MAX_TICKS(30 / DT);

// NOLINTBEGIN(clang-diagnostic-unused-function): the trainer calls these.
static void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    kart_spawn(&me->kart, stampede_random(episode, 0, -3, 3), stampede_random(episode, 1, -1, 1));
}

static void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                             stampede_senses *senses) {
    (void)episode;
    senses->bearing[0] = bearing_to_gate(&me->kart, 0);
    senses->bearing[1] = bearing_to_gate(&me->kart, 1);
    senses->speed = length(me->kart.vel);
}

static float stampede_step(stampede_episode *episode, stampede_state *me,
                           const stampede_actions *actions) {
    const int passed = me->kart.gates_passed;
    const float before = distance_to_gate(&me->kart);
    kart_update(&me->kart, actions->throttle, actions->wheel);
    if (me->kart.gates_passed == GATES)
        stampede_end(episode);
    return me->kart.gates_passed > passed ? 10 : before - distance_to_gate(&me->kart);
}

static bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                           stampede_metrics *metrics) {
    (void)episode;
    metrics->x = me->kart.pos.x;
    return me->kart.gates_passed == GATES;
}
// NOLINTEND(clang-diagnostic-unused-function)
