// A growing Q-table on the host, and how an iteration's tallies (kernels/learners/tally.h) change
// it.
#ifndef HOST_LEARNERS_Q_ROWS_H
#define HOST_LEARNERS_Q_ROWS_H

#include "host/base/error.h"
#include "host/base/text.h"
#include "kernels/learners/tally.h"

// Starts as {.choices = N}.
typedef struct {
    size_t choices, rows;
    int64_t *states; // rising
    float *values;   // [row][choice]; NaN if never tried
    int64_t *visits; // likewise; 0 if never tried
} q_rows;

// Keeps the rows that are there, and leaves new ones unset.
stampede_status q_rows_resize(q_rows *self, size_t rows, stampede_error *error);
void q_rows_destroy(q_rows *self);

// The size of the header, the newcomers and the tallies.
size_t q_rows_tally_bytes(const q_rows *self, size_t slots);

// Moves each value toward the mean of its targets, as far as that many updates in turn would, each
// with a step of 1 / visits but at least `min_step`. Gives the RMS of the changes. The table is
// unchanged unless it succeeds.
stampede_status q_rows_update(q_rows *self, const tally_header *tallied, float min_step,
                              double *change_rms, stampede_error *error);

// ---- Adds up the tallies (kernels/learners/tally.h) that several workers have made for one table.

// Adds one worker's to `packed`: only the values that were updated.
void tallies_pack(const q_rows *table, const tally_header *tallied, text *packed);

// Replaces *sum, which is from malloc, with the tallies that one worker would have made of all the
// episodes, but for the places of the newcomers.
stampede_status tallies_sum(const q_rows *table, const text *packed, tally_header **sum,
                            stampede_error *error);

#endif
