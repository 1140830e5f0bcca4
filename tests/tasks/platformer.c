// Run and jump along a row of tiles. Written as a newcomer would: whole numbers, choices, a level
// in the state, a switch and counted loops.
#include <stampede/task.h>

enum {
    TILES = 40,
    TILE = 16, // pixels
    LOOK = 4,
};

typedef enum {
    FLOOR,
    PIT,
    SPIKES,
    COIN,
} tile;

typedef enum {
    GROUNDED,
    RISING,
    FALLING,
    DEAD,
} pose;

STAMPEDE_MAX_TICKS(300);

struct stampede_senses {
    STAMPEDE_SENSE_ARRAY(danger, LOOK, 0, 1);
    STAMPEDE_SENSE(within_tile, 0, TILE);
    STAMPEDE_SENSE(height, 0, 32);
    STAMPEDE_SENSE(grounded, 0, 1);
};

struct stampede_actions {
    STAMPEDE_CHOICE(move, -1, 0, 1);
    STAMPEDE_CHOICE(jump, 0, 1);
};

struct stampede_metrics {
    STAMPEDE_METRIC(coins);
    STAMPEDE_METRIC(tiles);
};

struct stampede_state {
    int x, y, vy;
    pose pose;
    int coins;
    uint8_t level[TILES];
};

STAMPEDE_FUNCTION int tile_at(const stampede_state *me, int column) {
    if (column < 0 || column >= TILES)
        return FLOOR;
    return me->level[column];
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    int column = 3;
    while (column < TILES - 2) {
        me->level[column] = (uint8_t)(1 + (int)stampede_random(episode, 2 * column, 0, 2.99f));
        column += 4 + (int)stampede_random(episode, 2 * column + 1, 0, 3);
    }
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    for (int i = 0; i < LOOK; i++) {
        const int ahead = tile_at(me, me->x / TILE + i);
        senses->danger[i] = (float)(ahead == PIT || ahead == SPIKES);
    }
    senses->within_tile = (float)(me->x % TILE);
    senses->height = (float)me->y;
    senses->grounded = (float)(me->pose == GROUNDED);
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    static const int speeds[] = {4, 3, 3, 0};
    const int old_x = me->x;
    me->x += (int)actions->move * speeds[me->pose];
    if (me->x < 0)
        me->x = 0;
    switch (me->pose) {
    case GROUNDED:
        if (actions->jump > 0) {
            me->vy = 6;
            me->pose = RISING;
        }
        break;
    case RISING:
        me->y += me->vy;
        if (--me->vy == 0)
            me->pose = FALLING;
        break;
    case FALLING:
        me->y += --me->vy;
        if (me->y <= 0) {
            me->y = 0;
            me->pose = GROUNDED;
        }
        break;
    default:
        break;
    }

    float reward = (float)(me->x - old_x) / TILE;
    const int column = me->x / TILE;
    const int under = tile_at(me, column);
    if (under == COIN && me->y < 8) {
        me->level[column] = FLOOR;
        me->coins++;
        reward += 1;
    } else if ((under == PIT && me->y == 0) || (under == SPIKES && me->y < 6)) {
        me->pose = DEAD;
    }
    if (me->pose == DEAD || column >= TILES - 1)
        stampede_end(episode);
    return reward;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    const int column = me->x / TILE;
    metrics->coins = (float)me->coins;
    metrics->tiles = (float)column;
    return column >= TILES - 1;
}
