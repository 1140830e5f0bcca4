// What the `qlearn` learner needs of the `qtable` controller. kernels/controllers/qtable.h gives
// the layout of its genes.
#ifndef HOST_CONTROLLERS_QTABLE_QTABLE_H
#define HOST_CONTROLLERS_QTABLE_QTABLE_H

#include "host/controllers/controller.h"

extern const controller_kind qtable_kind;

// The rows of a table, in rising order of their states.
typedef struct {
    size_t rows;
    const int64_t *states;
    const float *values; // [row][choice]
} qtable_content;

// Combinations of the senses' bins.
double qtable_states(const controller *self);
// Combinations of the actions' choices.
size_t qtable_choices(const controller *self);
size_t qtable_length(const controller *self, size_t rows);
// Fills qtable_length genes.
void qtable_pack(const controller *self, const qtable_content *content, float *genes);
// Says what is wrong with rows that came from a file, or gives null.
const char *qtable_fault(const controller *self, const qtable_content *content);

// Refuses a table that would outgrow `room` bytes if every state were visited, and names bins that
// would fit. `owner` is what has that room. Messages do not say where.
stampede_status qtable_check_size(const controller *self, double room, const char *owner,
                                  stampede_error *error);

// The hook `adopt`, in adopt.c.
stampede_status qtable_adopt(controller *self, const controller *earlier, text *notes,
                             stampede_error *error);

// Writes statements that fill `uint32_t states[LANES]` and `rows[LANES]` from `in[]` and `values`.
void qtable_emit_rows(const controller *self, text *out);
// Writes statements that fill `bool forbidden[choice]` from `flags[].of[lane]`.
void qtable_emit_forbidden(const controller *self, text *out);

#endif
