// The game itself, which knows nothing of Stampede or SDL. Sheep trot from one patch of clover to
// the next, among rocks, and wolves chase them for as long as their stamina lasts.
#ifndef WORLD_H
#define WORLD_H

#include <stdbool.h>
#include <stdint.h>

#define FIELD_WIDTH_M 128
#define FIELD_HEIGHT_M 72
#define PATCH_RADIUS_M 5.0f
#define TICK_S 0.1f

enum {
    SHEEP = 500,
    WOLVES = 8,
    PATCHES = 5,
    MOST_ROCKS = 64,
    SQUARE_M = 4,
    COLUMNS = FIELD_WIDTH_M / SQUARE_M + 1,
    ROWS = FIELD_HEIGHT_M / SQUARE_M + 1,
};

typedef enum {
    SUMMER,
    WINTER, // slippery, and with more rocks
} season;

typedef struct {
    float x, y;
} vec2;

typedef struct {
    vec2 at, velocity;
    vec2 heading; // of length 1. On ice the velocity is slow to follow it.
} body;

typedef struct {
    body body;
    vec2 target;
    int patch;
    float target_side, rock_side, wolf_side; // where it saw each: 1 or -1, or 0 for nowhere
    float dazed_s;                           // left, after hitting a rock
} sheep;

typedef struct {
    body body;
    float stamina; // from 0 to 1
    bool sprints;
} wolf;

typedef struct {
    vec2 at;
    float radius_m;
} rock;

// The rocks that can be seen from a square of the field, so that a sheep need not look at all.
typedef struct {
    int count;
    uint8_t rocks[MOST_ROCKS];
} square;

typedef struct {
    season season;
    uint64_t seed, random;
    sheep sheep[SHEEP];
    wolf wolves[WOLVES];
    vec2 patches[PATCHES];
    rock rocks[MOST_ROCKS];
    int rock_count;
    square squares[ROWS][COLUMNS];
    long meals, crashes, catches;
} world;

// A sheep's senses and actions. Angles have no side: a turn is toward the target, or away from
// the danger. Turns and speeds are shares of what a sheep can do.
enum {
    TARGET_DISTANCE_M,
    TARGET_ANGLE_RAD,
    ROCK_DISTANCE_M,
    ROCK_ANGLE_RAD,
    WOLF_DISTANCE_M,
    WOLF_ANGLE_RAD,
    SENSES,
};
enum {
    SEEK_TURN,
    SEEK_SPEED,
    AVOID_TURN,
    AVOID_SPEED,
    FLEE_TURN,
    ACTIONS,
};

void world_start(world *self, uint64_t seed, season first);
// Each season has its own rocks.
void world_change_season(world *self, season next);
void world_look(const world *self, sheep *me, float *senses);
// Gives the reward: the metres gained toward the target, less a price for a crash or a capture.
float world_move_sheep(world *self, sheep *me, const float *actions);
void world_move_wolves(world *self);

#endif
