// What a run's results rest on: its settings, its task's code, its opponents, its grids and its
// controller's own files. A checkpoint records them, and a resume refuses any change, by name.
#ifndef HOST_TRAIN_RUN_INPUTS_H
#define HOST_TRAIN_RUN_INPUTS_H

#include "host/train/experiment.h"

// Starts as {0}.
typedef struct {
    archive record; // for each checkpoint, whose champion and scenario hold the rest
} run_inputs;

// Call as soon as `plan` is read, since the files may be edited while it trains.
stampede_status run_inputs_take(run_inputs *self, const experiment *plan, stampede_error *error);
void run_inputs_destroy(run_inputs *self);

// `same_controller` is whether the stored champion's genes still make that champion.
stampede_status run_inputs_compare(const run_inputs *self, const experiment *plan,
                                   const archive *checkpoint, bool same_controller,
                                   stampede_error *error);
stampede_status refuse_change(const archive *checkpoint, const char *change, stampede_error *error);

// Gives the recorded keys both as entries, which may name no files, and as settings.
stampede_status run_inputs_read_settings(const archive *checkpoint, config_file *settings,
                                         stampede_error *error);
// Gives null if the config has not resolved this key.
const config_setting *setting_find(const config_file *config, const char *key);

#endif
