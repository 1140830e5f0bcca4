// All that a training run holds, and how it gets there from a config and a folder. train.c has the
// loop.
#ifndef HOST_TRAIN_TRAINER_H
#define HOST_TRAIN_TRAINER_H

#include "host/train/checkpoint.h"
#include "host/train/checks.h"
#include "host/train/resume.h"
#include "host/train/run_folder.h"
#include "host/train/validation.h"

// Starts as {0}, with the first five fields set.
typedef struct {
    const stampede_train_options *options;
    engine *shared_device; // null, or the one beside which it opens its own
    stampede_listener listener;
    rank_group ranks;
    bool writes;
    earlier_run earlier; // if it resumes
    experiment plan;
    run_inputs inputs;
    run_folder folder;
    engine device;
    rollout *episodes;
    task_checks checks; // on the rank that writes
    run_state state;
    text carried_over; // from an earlier controller
    // Of the latest iteration. While it `is_validating`, `state` is that of the one before.
    learner_report report; // with all of its training steps as own_steps
    validation judged;
    double started;            // on the clock, as if the run had never stopped
    double save_at;            // likewise, when a checkpoint is next due
    int64_t saved;             // iterations in the last checkpoint
    double validation_seconds; // of the last iteration that has ended
    double save_seconds;       // that it took
    stampede_time_split time_split;
    bool is_validating, learner_has_finished, has_unsaved, warned_of_fault;
    bool is_savable; // after a failure: whether all is as the last whole iteration left it
} trainer;

// Reads the input, opens the devices, claims the folder and, if the run resumes, loads it.
stampede_status trainer_start(trainer *self, stampede_error *error);
// Writes the folder's files: the checkpoint only if it `is_new`, and `config` unless that is null.
stampede_status trainer_write(trainer *self, bool is_new, const config_file *config,
                              stampede_error *error);
void trainer_close(trainer *self);

// As stampede_train. Any number of these may share a device, each on a thread of its own.
stampede_status train_beside(const stampede_train_options *options, engine *shared_device,
                             stampede_train_result *result, stampede_error *error);

typedef stampede_status trainer_visit(const trainer *self, void *context, stampede_error *error);

// Refuses what trainer_start would, and writes nothing. Only with a device does it compile the
// kernels. `visit` may be null.
stampede_status trainer_rehearse(const stampede_train_options *options, engine *shared_device,
                                 trainer_visit *visit, void *context, stampede_error *error);

#endif
