// Turns recordings into the examples of kernels/learners/imitate.cl.
#ifndef HOST_LEARNERS_IMITATION_EXAMPLES_H
#define HOST_LEARNERS_IMITATION_EXAMPLES_H

#include "host/engine/scenario.h"
#include "kernels/learners/segments.h"

typedef struct {
    name_list recordings;
    integer_list seats; // the learner's if it is empty
    float held_out;
} example_rules;

// Starts as {0}.
typedef struct {
    arena pool;
    float *rows; // the held-out ones, then the others; their inputs are standardised
    size_t held_out, learnt, row_floats;
    input_scale *scales; // of each input, in room that the caller gives
    int64_t digest;
} example_set;

// With a share of 0, the rows that are judged are a copy of some that are learnt from. `where`
// names the learner in the config.
stampede_status examples_make(example_set *self, const example_rules *rules, const scenario *world,
                              const controller *trainee, const char *where, stampede_error *error);

#endif
