// A run folder's files, and the rules that keep one run from harming another.
#ifndef HOST_TRAIN_RUN_FOLDER_H
#define HOST_TRAIN_RUN_FOLDER_H

#include <stampede/train.h>

#include "host/base/os.h"
#include "host/config/config.h"
#include "host/train/history.h"

// Starts as {0}.
typedef struct {
    arena pool;
    const char *path, *config, *metrics, *checkpoint, *best;
    const char **role_files; // each named role's champion
    int role_count;
    os_lock lock;
    bool had_checkpoint; // when it was opened
    bool is_resumable;   // whether its checkpoint is this run's
    bool is_in_step;     // whether config.yaml and metrics.csv are those of the checkpoint's run
    bool is_behind;      // whether a write has been put off, since another program held the file
    int rows_written;    // to metrics.csv
} run_folder;

// Writes nothing. If it `writes` later, a folder that exists is held against other trainers from
// now until run_folder_close.
stampede_status run_folder_open(run_folder *self, const char *path, bool writes,
                                stampede_error *error);
stampede_status run_folder_add_role(run_folder *self, const char *name, stampede_error *error);
// Refuses a folder whose files `start` does not allow it to replace.
stampede_status run_folder_check(const run_folder *self, stampede_start start,
                                 stampede_error *error);
// Makes the folder if need be, and holds it.
stampede_status run_folder_claim(run_folder *self, stampede_start start, stampede_error *error);

// Replacing the checkpoint is what saves a run, or replaces an older one. All else follows from it,
// so a resume mends whatever a crash leaves. `checkpoint` and `config` are null if the folder has
// them already. A save with no checkpoint makes up for all that has been put off, or fails.
stampede_status run_folder_save(run_folder *self, const archive *checkpoint,
                                const archive *champion, const config_file *config,
                                const history *past, stampede_error *error);
// For a role's file, after that. It is put off if it `can_wait`, and another program holds it.
stampede_status run_folder_save_champion(run_folder *self, const archive *champion,
                                         const char *path, bool can_wait, stampede_error *error);
// Adds the new rows to metrics.csv, once the run has been saved.
stampede_status run_folder_add_row(run_folder *self, const history *past, stampede_error *error);
void run_folder_close(run_folder *self);

// Whether the file is some run's best.h5, or a role's champion there.
bool run_folder_owns_champion(const char *path);

#endif
