// A run's state to and from its two files. best.h5 holds the champion and its world; checkpoint.h5
// holds that and all else that an exact resume needs.
#ifndef HOST_TRAIN_CHECKPOINT_H
#define HOST_TRAIN_CHECKPOINT_H

#include "host/train/experiment.h"
#include "host/train/history.h"

// What a run has besides its learner. Starts as {0}.
typedef struct {
    int64_t iterations, steps;
    history past;
    float *champion;            // its genes; null before the first iteration
    int64_t champion_iteration; // 0 for the controller that the run started from
    double champion_return, champion_success_rate;
    char champion_origin[128]; // see describe_nominee; may be empty
} run_state;

// Makes a copy of `genes` the champion.
stampede_status run_state_crown(run_state *state, const controller *brain, const float *genes,
                                stampede_error *error);
void run_state_destroy(run_state *state);

stampede_status checkpoint_write(const experiment *plan, const run_state *state, const char *path,
                                 stampede_error *error);
stampede_status checkpoint_write_champion(const experiment *plan, const run_state *state,
                                          const char *path, stampede_error *error);
// Refuses a checkpoint that was made with other settings or files, and says what differs.
stampede_status checkpoint_read(experiment *plan, run_state *state, const char *path,
                                stampede_error *error);

// Of the learner's state, the champion and the counters.
stampede_status checkpoint_digest(const experiment *plan, const run_state *state, uint64_t *digest,
                                  stampede_error *error);

#endif
