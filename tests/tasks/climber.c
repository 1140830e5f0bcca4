// Over the walls and the pits, with a game's own movement code.
#include <stampede/task.h>

#include "climber_movement.h"

struct stampede_senses {
    STAMPEDE_SENSE_ARRAY(ahead, 4, 0, 1);
    STAMPEDE_SENSE(is_standing, 0, 1);
};
struct stampede_actions {
    STAMPEDE_CHOICE(keys, 0, KEY_RIGHT, KEY_RIGHT | KEY_JUMP, KEY_RIGHT | KEY_DASH);
};
struct stampede_metrics {
    STAMPEDE_METRIC(x);
};
struct stampede_state {
    player_t player;
};
STAMPEDE_MAX_TICKS(SECONDS(10));

// NOLINTBEGIN(clang-diagnostic-unused-function): the trainer calls these.
static void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    player_spawn(&me->player, stampede_random(episode, 0, 2, 5),
                 (uint32_t)stampede_random(episode, 1, 0, 1e6f));
}

static void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                             stampede_senses *senses) {
    (void)episode;
    for (int i = 0; i < 4; i++)
        senses->ahead[i] =
            is_solid(cell_of(me->player.x) + 1 + i / 2, cell_of(me->player.y) + i % 2);
    senses->is_standing = (float)(me->player.move == MOVE_STANDING);
}

static float stampede_step(stampede_episode *episode, stampede_state *me,
                           const stampede_actions *actions) {
    const float before = me->player.x;
    player_update(&me->player, (unsigned)actions->keys);
    if (me->player.x > 29 || me->player.y > 8)
        stampede_end(episode);
    return me->player.x - before;
}

static bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                           stampede_metrics *metrics) {
    (void)episode;
    metrics->x = me->player.x;
    return me->player.x > 29;
}
// NOLINTEND(clang-diagnostic-unused-function)
