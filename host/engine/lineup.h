// Opponents that change without a new compilation. Their shapes are compiled in, their values lie
// in a pool on the device, and a table of matches (kernels/engine/launch.h) says whose values play
// which episodes.
#ifndef HOST_ENGINE_LINEUP_H
#define HOST_ENGINE_LINEUP_H

#include "host/device/backend.h"
#include "host/task/task.h"
#include "kernels/engine/launch.h"

enum {
    MAX_POOL_SLOTS = 384,
    MAX_POOLED = 8, // opponents of one world
    // A controller this small runs well with another individual in each lane.
    MOST_LANE_VALUES = 1024,
};

typedef struct {
    size_t slots, slot_floats;
    float *values;                   // [slot][slot_floats]
    uint64_t stamps[MAX_POOL_SLOTS]; // each rises when its slot changes
} value_pool;

// Its owner may change the pool's values and the matches between requests.
typedef struct {
    const value_pool *pool;
    // The world's first so many opponents read their values from the match's slot, at these
    // offsets. The rest are guests, which play only in matches that name them.
    int pooled;
    size_t offsets[MAX_POOLED];
    uint32_t
        replaces[MAX_SEATS]; // for each opponent, a bit for each pooled one whose seats it takes
    match matches[MATCH_COUNT];
} lineup;

// The matches and the pool are the last so many floats of a kernel's `fixed` buffer.
size_t lineup_floats(const lineup *self);
void lineup_write(const lineup *self, float *out);

// Where a `fixed` buffer has them, and which values it holds. Starts as {0}, but for `start`.
typedef struct {
    size_t start; // in floats
    uint64_t stamps[MAX_POOL_SLOTS];
} lineup_copy;

// Queues what has changed. `self` may be null.
stampede_status lineup_send(const lineup *self, backend *on, backend_buffer *fixed,
                            lineup_copy *copy, stampede_error *error);

// How many episodes in a row should share a match, for lanes to stay full. It divides both counts,
// and does not depend on the device.
uint32_t lineup_match_episodes(const controller *trainee, uint32_t first_episode,
                               uint32_t episodes);

#endif
