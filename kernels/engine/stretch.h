// What the host and stretch.cl agree on. A passage is some consecutive ticks of a recorded episode,
// which the task plays again with the recorded actions. It is cut into stretches, each of which
// starts from the recorded senses; or else it is one stretch, from the task's own reset.
#ifndef STAMPEDE_STRETCH_H
#define STAMPEDE_STRETCH_H

#include "../base/dialect.h"

// A passage's rows lie as [recorded seat][tick]. A row is this flag, the senses and the actions.
enum {
    STRETCH_PRESENT, // 0 where the recording has no row; its actions are then at rest
    STRETCH_SENSES,
};

// The most that one sense adds to a cost in one tick, so that an outlier cannot outweigh the rest.
#define STRETCH_MOST_COST 0.25f

typedef struct {
    uint32_t episode; // whose random numbers it has
    int32_t first_tick, ticks;
    uint32_t first_row;
} stretch_passage;

// A job is one passage for one candidate, numbered passage * candidates + candidate.
typedef struct {
    uint32_t seed_low, seed_high;
    uint32_t first_job, candidates;
    int32_t stretch_rows; // 0 if no state is set from senses
    int32_t most_rows;    // that a passage plays
    uint32_t trace_rows;  // of all passages; 0 if only costs are wanted
} stretch_arguments;

#endif
