// MinAtar's Space Invaders (Young and Tian, 2019), by the rules of gymnax 1.1, in which nothing is
// random. The senses are gymnax's observation, cell for cell. minatar.py compares the two.
#include <stampede/task.h>

#define SIDE 10
#define LAST (SIDE - 1)
#define WAVE_ROWS 4
#define WAVE_COLUMNS 0xFCU // 2 to 7
#define RELOAD_TICKS 5
#define BOMB_TICKS 10
#define FIRST_MARCH_TICKS 12
#define LEAST_MARCH_TICKS 6
#define PUBLISHED_SCORE 131

enum {
    CANNON,
    ALIEN,
    ALIEN_GOING_LEFT,
    ALIEN_GOING_RIGHT,
    SHOT,
    BOMB,
    CHANNELS
};
enum {
    STAY,
    LEFT,
    RIGHT,
    FIRE
};

STAMPEDE_MAX_TICKS(1000);

struct stampede_senses {
    STAMPEDE_SENSE_ARRAY(grid, 600, 0, 1); // [row][column][channel], from the top left
};
struct stampede_actions {
    STAMPEDE_CHOICE(move, 0, 1, 2, 3);
};
struct stampede_state {
    uint32_t aliens[SIDE], shots[SIDE], bombs[SIDE]; // [row], with a bit for each column
    int cannon_x;
    int alien_count, march_ticks;
    int reload_in, march_in, bomb_in; // ticks
    int score;
    bool going_right;
};

STAMPEDE_FUNCTION bool has(uint32_t row, int x) {
    return (row >> x & 1U) != 0;
}

STAMPEDE_FUNCTION void send_wave(stampede_state *me) {
    for (int y = 0; y < WAVE_ROWS; y++)
        me->aliens[y] = WAVE_COLUMNS;
    me->alien_count = 6 * WAVE_ROWS;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    (void)episode;
    me->cannon_x = 5;
    me->march_in = me->march_ticks = FIRST_MARCH_TICKS;
    me->bomb_in = BOMB_TICKS;
    send_wave(me);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const int cell = (y * SIDE + x) * CHANNELS;
            const float alien = (float)has(me->aliens[y], x);
            senses->grid[cell + CANNON] = (float)(x == me->cannon_x && y == LAST);
            senses->grid[cell + ALIEN] = alien;
            senses->grid[cell + ALIEN_GOING_LEFT] = me->going_right ? 0.0f : alien;
            senses->grid[cell + ALIEN_GOING_RIGHT] = me->going_right ? alien : 0.0f;
            senses->grid[cell + SHOT] = (float)has(me->shots[y], x);
            senses->grid[cell + BOMB] = (float)has(me->bombs[y], x);
        }
    }
}

STAMPEDE_FUNCTION void work_cannon(stampede_state *me, int move) {
    if (move == FIRE && me->reload_in == 0) {
        me->shots[LAST] = 1U << me->cannon_x;
        me->reload_in = RELOAD_TICKS;
    }
    me->reload_in -= me->reload_in > 0;
    me->cannon_x += (move == RIGHT && me->cannon_x < LAST) - (move == LEFT && me->cannon_x > 0);
}

STAMPEDE_FUNCTION void move_missiles(stampede_state *me) {
    for (int y = 0; y < LAST; y++) {
        me->shots[y] = me->shots[y + 1];
        me->bombs[LAST - y] = me->bombs[LAST - y - 1];
    }
    me->shots[LAST] = me->bombs[0] = 0;
}

STAMPEDE_FUNCTION uint32_t held_columns(const stampede_state *me) {
    uint32_t columns = 0;
    for (int y = 0; y < SIDE; y++)
        columns |= me->aliens[y];
    return columns;
}

// Moves the aliens sideways, or at an edge down. Returns whether any left the bottom row that way.
STAMPEDE_FUNCTION bool march(stampede_state *me) {
    me->march_in = me->alien_count < me->march_ticks ? me->alien_count : me->march_ticks;
    if (!has(held_columns(me), me->going_right ? LAST : 0)) {
        for (int y = 0; y < SIDE; y++)
            me->aliens[y] = me->going_right ? me->aliens[y] << 1 : me->aliens[y] >> 1;
        return false;
    }
    const uint32_t landed = me->aliens[LAST];
    for (int y = 0; y < LAST; y++)
        me->aliens[LAST - y] = me->aliens[LAST - y - 1];
    me->aliens[0] = landed; // where a shot can still score, in this last tick
    me->going_right = !me->going_right;
    return landed != 0;
}

// The bomber is the lowest alien of the column nearest the cannon, or of the left one of two.
STAMPEDE_FUNCTION void drop_bomb(stampede_state *me) {
    const uint32_t columns = held_columns(me), cannon = 1U << me->cannon_x;
    uint32_t column = 0;
    for (int gap = 0; gap < SIDE; gap++) {
        const uint32_t left = columns & cannon >> gap, right = columns & cannon << gap;
        if (column == 0)
            column = left != 0 ? left : right;
    }
    for (int up = 0; up < SIDE; up++) {
        const uint32_t bomber = me->aliens[LAST - up] & column;
        me->bombs[LAST - up] |= bomber;
        column ^= bomber;
    }
    me->bomb_in = BOMB_TICKS;
}

STAMPEDE_FUNCTION int remove_hits(stampede_state *me) {
    int hits = 0;
    for (int y = 0; y < SIDE; y++) {
        const uint32_t hit = me->aliens[y] & me->shots[y]; // a row never holds two shots
        me->aliens[y] ^= hit;
        me->shots[y] ^= hit;
        hits += hit != 0;
    }
    me->alien_count -= hits;
    return hits;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    work_cannon(me, (int)actions->move);
    move_missiles(me);
    const bool is_struck = has(me->bombs[LAST] | me->aliens[LAST], me->cannon_x);
    const bool is_invaded = me->march_in == 0 && march(me);
    if (is_struck || is_invaded || has(me->aliens[LAST], me->cannon_x))
        stampede_end(episode);
    if (me->bomb_in == 0)
        drop_bomb(me);
    me->march_in--;
    me->bomb_in--;

    const int hits = remove_hits(me);
    me->score += hits;
    if (me->alien_count == 0) {
        me->march_ticks -= me->march_ticks > LEAST_MARCH_TICKS;
        send_wave(me);
    }
    return (float)hits;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return me->score > PUBLISHED_SCORE;
}
