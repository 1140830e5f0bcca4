// A run folder's four files, and the rules that keep one run from harming another.
#ifndef HOST_TRAIN_RUN_FOLDER_H
#define HOST_TRAIN_RUN_FOLDER_H

#include <stampede/train.h>

#include "host/base/config.h"

// Starts as {0}.
typedef struct {
    arena pool;
    const char *path, *config, *metrics, *checkpoint, *best;
    int lock; // a descriptor, or 0
} run_folder;

// Writes nothing. Refuses a folder whose files `start` does not allow it to replace.
stampede_status run_folder_check(run_folder *self, const char *path, stampede_start start,
                                 stampede_error *error);
// Makes the folder if need be, and holds it against other trainers until run_folder_close.
stampede_status run_folder_claim(run_folder *self, stampede_start start, stampede_error *error);
// Removes the last run's files.
stampede_status run_folder_clear(const run_folder *self, stampede_error *error);
stampede_status run_folder_write_config(const run_folder *self, const config_file *config,
                                        stampede_error *error);
void run_folder_close(run_folder *self);

// Whether the file is some run's best.h5.
bool run_folder_owns_champion(const char *path);

#endif
