// All that a training run holds, and how it gets there from a config and a folder. train.c has the
// loop.
#ifndef HOST_TRAIN_TRAINER_H
#define HOST_TRAIN_TRAINER_H

#include "host/train/checkpoint.h"
#include "host/train/resume.h"
#include "host/train/run_folder.h"

// Starts as {0}, with the first four fields set.
typedef struct {
    const stampede_train_options *options;
    stampede_listener listener;
    rank_group ranks;
    bool writes;
    earlier_run earlier; // if it resumes
    experiment plan;
    run_inputs inputs;
    run_folder folder;
    engine device;
    rollout *episodes;
    run_state state;
    text carried_over; // from an earlier controller
    float *candidates;
    rollout_score *candidate_scores;
    double started; // on the clock, as if the run had never stopped
    double save_at; // likewise, when a checkpoint is next due
    int64_t saved;  // iterations in the last checkpoint
    stampede_time_split time_split;
    bool warned_of_fault;
    bool is_savable; // after a failure: whether all is as the last whole iteration left it
} trainer;

// Reads the input, opens the devices, claims the folder and, if the run resumes, loads it.
stampede_status trainer_start(trainer *self, stampede_error *error);
// Writes the folder's files: the checkpoint only if it `is_new`, and `config` unless that is null.
stampede_status trainer_write(trainer *self, bool is_new, const config_file *config,
                              stampede_error *error);
void trainer_close(trainer *self);

#endif
