// A sweep's ranked table, by run and by setting.
#ifndef HOST_TRAIN_SWEEP_TABLE_H
#define HOST_TRAIN_SWEEP_TABLE_H

#include "host/base/json.h"

// Puts a champion's figures in a run's entry (plan.h). Both are NaN if it has none.
stampede_status sweep_entry_score(json_t *entry, double validation_return, double success_rate,
                                  stampede_error *error);
// The same, from the best.h5 in the run's folder, if that can be read.
stampede_status sweep_entry_score_saved(json_t *entry, const char *folder, stampede_error *error);

// Ranks entries that have their figures, and gives {runs, settings}, for the caller to free. Each
// of `settings` has {settings, runs (their names, best first), scored (how many have a champion),
// validation_return and validation_success_rate (the means of those), standard_error}.
stampede_status sweep_table(json_t *entries, json_t **table, stampede_error *error);

#endif
