// Extracts guiding paths from strategy trees, by section 3.1 of Lach (2007).
#ifndef HOST_LEARNERS_GP_GUIDE_MINING_H
#define HOST_LEARNERS_GP_GUIDE_MINING_H

#include "host/learners/gp/guide_paths.h"

// How a path's first step gets its probability.
enum {
    FIRST_OF_ALL,  // equation 3.3: its count, over that of all first steps
    FIRST_UNIFORM, // 3.4: one over the number of operations that the trees use
};

// And a later step: its count, over that of...
enum {
    NEXT_OF_PREVIOUS, // 3.1: the step before it
    NEXT_OF_FIRST,    // 3.2: the path's first step
    NEXT_OF_ALL,      // 3.3: all first steps
};

typedef struct {
    int64_t length;
    int first, next;             // the formulas of what is written
    int prune_first, prune_next; // and of what is held against the two thresholds
    float min_first, min_next;
} mining_rules;

// Starts as {&rules}; miner_destroy frees it.
typedef struct {
    const mining_rules *rules;
    guide_paths paths;
    guide_paths used; // each set's first steps stand for the operations that its trees have
    text label;
} miner;

// Counts the paths of the tree that starts at `genes`, for the set of this name, which may be null.
stampede_status miner_add(miner *self, const char *name, const controller *brain,
                          const float *genes, stampede_error *error);
// Prunes, and turns the counts in self->paths into probabilities.
void miner_finish(miner *self);
void miner_destroy(miner *self);

#endif
