// A row of figures for each iteration: `history/` in a checkpoint, and metrics.csv.
#ifndef HOST_TRAIN_HISTORY_H
#define HOST_TRAIN_HISTORY_H

#include "host/learners/learner.h"

enum {
    HISTORY_ITERATION,
    HISTORY_STEPS,
    HISTORY_SECONDS,
    HISTORY_BEST_RETURN,
    HISTORY_MEAN_RETURN,
    HISTORY_SUCCESS_RATE,
    HISTORY_VALIDATION_RETURN,
    HISTORY_VALIDATION_SUCCESS_RATE,
    HISTORY_CHAMPION_RETURN,
    HISTORY_CHAMPION_SUCCESS_RATE,
    HISTORY_CRITIC_SUCCESS_RATE, // NaN in an iteration with no try
    HISTORY_UPDATE_RMS,          // NaN unless the learner has Q-values
    HISTORY_LEARNERS_OWN,        // the first of any
    HISTORY_COLUMNS = HISTORY_LEARNERS_OWN + MAX_LEARNER_COLUMNS,
};

// Starts as {0}.
typedef struct {
    arena pool;
    const learner_kind *method; // null, or whose own columns it has
    double *columns[HISTORY_COLUMNS];
    int rows;
} history;

// Gives null past the last column.
const char *history_column_name(const history *self, int column);
stampede_status history_add(history *self, const double row[HISTORY_COLUMNS],
                            stampede_error *error);
// Writes the rows from `first` on, and the header too if that is 0.
void history_write_csv(const history *self, int first, text *out);
void history_save(const history *self, archive *store);
stampede_status history_load(history *self, const archive *store, int rows, stampede_error *error);
void history_destroy(history *self);

#endif
