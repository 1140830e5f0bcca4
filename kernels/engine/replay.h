// What the host and replay.cl agree on.
#ifndef STAMPEDE_REPLAY_LAYOUT_H
#define STAMPEDE_REPLAY_LAYOUT_H

#include "../base/dialect.h"

enum {
    MAX_SCENE_SHAPES = 1 << 16,
    MAX_FRAME_SHAPES = 1 << 13,
};

// A frame has a row of floats for each seat: these, then its senses, its actions and its memory.
enum {
    REPLAY_STATUS,
    REPLAY_DECIDES,
    REPLAY_REWARD,
    REPLAY_SENSES,
};

// Passed from launch to launch. The host sets the first four, and zeroes the rest.
typedef struct {
    int32_t stride, most_frames, most_shapes;
    int32_t watched;
    int32_t ticks, frames, shapes;
    int32_t is_over;
    int32_t failed_seat; // then the first of the trainee's that failed, or else the watched one
    int32_t is_full;     // frames or shapes have run out, so the rest is played but not kept
    int32_t lost_shapes; // the most that the scene or any one frame had beyond its own limit
} replay_progress;

typedef struct {
    uint32_t team_words, row_words;
} replay_sizes;

#endif
