// A platform game's movement, as a game might have it: it knows nothing of Stampede. climber.c
// makes a task of it. NOLINTBEGIN: everyday C is the point.
#ifndef CLIMBER_MOVEMENT_H
#define CLIMBER_MOVEMENT_H

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define FPS 30
#define SECONDS(time) ((int)((time)*FPS + 0.5))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define BIT(n) (1u << (n))

#if FPS >= 30 && !defined(LOW_GRAVITY)
#define GRAVITY 38.0
#else
#define GRAVITY 12.0
#endif

#ifdef DEBUG_MOVEMENT
#include <stdio.h>
#define TRACE(...) printf(__VA_ARGS__)
#else
#define TRACE(...) ((void)0)
#endif

// name, top speed, acceleration
#define MOVES(X) X(STANDING, 7, 60) X(RISING, 7, 35) X(FALLING, 7, 30) X(DASHING, 16, 200)

#define AS_NAME(name, speed, acceleration) MOVE_##name,
typedef enum {
    MOVES(AS_NAME) MOVE_COUNT
} move_t;

#define AS_ROW(name, speed, acceleration) {speed, acceleration},
static const struct tuning { float speed, acceleration; } tunings[MOVE_COUNT] = {MOVES(AS_ROW)};

enum {
    KEY_LEFT = BIT(0),
    KEY_RIGHT = BIT(1),
    KEY_JUMP = BIT(2),
    KEY_DASH = BIT(3),
};

static const float dt = 1.0f / FPS;
static const int LEVEL_WIDTH = 32;
static const char *const level[] = {
    "################################", "#                              #",
    "#                              #", "#                              #",
    "#                   ##         #", "#       #     ##    ##         #",
    "############  ##########  ######",
};
#define LEVEL_HEIGHT (int)(sizeof level / sizeof *level)

typedef struct {
    union {
        struct {
            float x, y;
        };
        float at[2];
    };
    float velocity[2];
    move_t move;
    signed char facing;
    unsigned char held, coyote, buffered, dash_left;
    unsigned long long noise;
    double clock;
} player_t;

static const float half[2] = {0.35f, 0.45f};

static bool is_solid(int column, int row);

static int cell_of(float position) {
    return (int)floor(position);
}

static bool overlaps_wall(const float at[2]) {
    for (int corner = 0; corner < 4; corner++) {
        int column = cell_of(at[0] + (corner & 1 ? half[0] : -half[0]));
        int row = cell_of(at[1] + (corner & 2 ? half[1] : -half[1]));
        if (is_solid(column, row))
            return true;
    }
    return false;
}

static bool is_solid(int column, int row) {
    if (row >= LEVEL_HEIGHT)
        return false;
    return row < 0 || column < 0 || column >= LEVEL_WIDTH || level[row][column] == '#';
}

static float next_noise(unsigned long long *state) {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return (*state * 0x2545F4914F6CDD1DULL >> 40) / (float)(1 << 24);
}

static float clamp(float x, float low, float high) {
    return fmin(fmax(x, low), high);
}

// Gives whether it hit a wall.
static bool step(player_t *p, int axis) {
    float wanted[2];
    memcpy(wanted, p->at, sizeof wanted);
    wanted[axis] += p->velocity[axis] * dt;
    if (!overlaps_wall(wanted)) {
        p->at[axis] = wanted[axis];
        return false;
    }
    const float edge =
        p->velocity[axis] > 0 ? ceilf(p->at[axis] + half[axis]) : floorf(p->at[axis] - half[axis]);
    p->at[axis] = edge - copysignf(half[axis] + 1e-3, p->velocity[axis]);
    p->velocity[axis] = 0;
    return true;
}

static void count_down(unsigned char *timer) {
    *timer = MAX(*timer - 1, 0);
}

void player_spawn(player_t *p, float x, uint32_t seed) {
    *p = (player_t){.x = x, .y = 5.5, .facing = 1, .noise = seed | 1ULL << 40};
}

void player_update(player_t *p, unsigned keys) {
    const unsigned pressed = keys & ~p->held;
    const int push = !!(keys & KEY_RIGHT) - !!(keys & KEY_LEFT);
    p->held = keys;
    p->clock += dt;
    if (abs(push) == 1)
        p->facing = push;
    if (pressed & KEY_JUMP)
        p->buffered = SECONDS(0.1);

    switch (p->move) {
    case MOVE_STANDING:
        p->coyote = SECONDS(0.12);
        break;
    case MOVE_RISING:
        if (!(keys & KEY_JUMP))
            p->velocity[1] *= 0.6;
        if (p->velocity[1] < 0)
            break;
        p->move = MOVE_FALLING;
        // fall through
    case MOVE_FALLING:
        if (pressed & KEY_DASH) {
            p->move = MOVE_DASHING;
            p->dash_left = SECONDS(0.15);
        }
        break;
    default:
        if (--p->dash_left == 0)
            p->move = MOVE_FALLING;
    }

    if (p->buffered && p->coyote) {
        p->velocity[1] = -sqrt(2 * GRAVITY * 2.6);
        p->move = MOVE_RISING;
        p->buffered = p->coyote = 0;
        TRACE("jump at %.2f\n", p->clock);
    }
    count_down(&p->buffered);
    count_down(&p->coyote);

    const struct tuning *tuning = &tunings[p->move];
    const float wind = 2 * sin(p->clock * 0.7) + (next_noise(&p->noise) - 0.5f);
    const float target = tuning->speed * (p->move == MOVE_DASHING ? p->facing : push);
    const float most = tuning->acceleration * dt;
    p->velocity[0] += clamp(target - p->velocity[0], -most, most) + wind * dt;
    p->velocity[1] = p->move == MOVE_DASHING ? 0 : fminf(p->velocity[1] + GRAVITY * dt, 20);

    step(p, 0);
    const bool was_falling = p->velocity[1] > 0;
    if (step(p, 1) && was_falling)
        p->move = MOVE_STANDING;
    else if (p->move == MOVE_STANDING)
        p->move = MOVE_FALLING;
}

#endif
// NOLINTEND
