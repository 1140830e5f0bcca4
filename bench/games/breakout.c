// MinAtar's Breakout (Young and Tian, 2019), by the rules of gymnax 1.1. The senses are gymnax's
// observation, cell for cell. minatar.py compares the two.
#include <stampede/task.h>

#define SIDE 10
#define LAST (SIDE - 1)
#define WALL_TOP 1
#define WALL_ROWS 3
#define WHOLE_WALL ((1U << (WALL_ROWS * SIDE)) - 1U)
#define PUBLISHED_SCORE 28

enum {
    PADDLE,
    BALL,
    TRAIL,
    BRICK,
    CHANNELS
};
enum {
    STAY,
    LEFT,
    RIGHT
};

STAMPEDE_MAX_TICKS(1000);

struct stampede_parameters {
    // The chance that the last move is repeated: 0.1 in MinAtar itself, and 0 in gymnax.
    STAMPEDE_PARAMETER(stickiness, 0, 0, 1);
};
struct stampede_senses {
    STAMPEDE_SENSE_ARRAY(grid, 400, 0, 1); // [row][column][channel], from the top left
};
struct stampede_actions {
    STAMPEDE_CHOICE(move, 0, 1, 2);
};
struct stampede_state {
    int paddle_x, move;
    int x, y, dx, dy, trail_x, trail_y; // the ball's
    uint32_t bricks;                    // a bit for each
    int score;
    bool met_brick; // in the last tick
};

// 0 for a cell outside the wall.
STAMPEDE_FUNCTION uint32_t brick_bit(int x, int y) {
    return y >= WALL_TOP && y < WALL_TOP + WALL_ROWS ? 1U << ((y - WALL_TOP) * SIDE + x) : 0U;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    const bool from_left = stampede_random(episode, 0, 0, 1) < 0.5f;
    me->paddle_x = 4;
    me->x = me->trail_x = from_left ? 0 : LAST;
    me->y = me->trail_y = 3;
    me->dx = from_left ? 1 : -1;
    me->dy = 1;
    me->bricks = WHOLE_WALL;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const int cell = (y * SIDE + x) * CHANNELS;
            senses->grid[cell + PADDLE] = (float)(x == me->paddle_x && y == LAST);
            senses->grid[cell + BALL] = (float)(x == me->x && y == me->y);
            senses->grid[cell + TRAIL] = (float)(x == me->trail_x && y == me->trail_y);
            senses->grid[cell + BRICK] = (float)((me->bricks & brick_bit(x, y)) != 0);
        }
    }
}

// Takes back the ball's rise or fall in this tick, but not its sideways move.
STAMPEDE_FUNCTION void rebound(stampede_state *me) {
    me->y = me->trail_y;
    me->dy = -me->dy;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const bool sticks = stampede_random(episode, 0, 0, 1) < episode->parameters->stickiness;
    const int move = me->move = sticks ? me->move : (int)actions->move;
    me->paddle_x += (move == RIGHT && me->paddle_x < LAST) - (move == LEFT && me->paddle_x > 0);

    me->trail_x = me->x;
    me->trail_y = me->y;
    me->x += me->dx;
    me->y += me->dy;
    if (me->x < 0 || me->x > LAST) {
        me->x = me->trail_x;
        me->dx = -me->dx;
    }
    if (me->y < 0)
        rebound(me);

    // A ball that meets bricks in tick after tick breaks the first, and passes through the others.
    const uint32_t met = me->bricks & brick_bit(me->x, me->y);
    const bool breaks = met != 0 && !me->met_brick;
    me->met_brick = met != 0;
    if (breaks) {
        me->bricks ^= met;
        me->score++;
        rebound(me);
    }

    if (me->y == LAST) {
        if (me->bricks == 0)
            me->bricks = WHOLE_WALL;
        if (me->paddle_x == me->trail_x) {
            rebound(me);
        } else if (me->paddle_x == me->x) { // the paddle's corner sends it back the way it came
            rebound(me);
            me->dx = -me->dx;
        } else {
            stampede_end(episode);
        }
    }
    return breaks ? 1.0f : 0.0f;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return me->score > PUBLISHED_SCORE;
}
