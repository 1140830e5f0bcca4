// A run's state to and from its two files. best.h5 holds the champion and its world; checkpoint.h5
// holds that and all else that an exact resume needs.
#ifndef HOST_TRAIN_CHECKPOINT_H
#define HOST_TRAIN_CHECKPOINT_H

#include "host/train/history.h"
#include "host/train/league/league.h"
#include "host/train/run_inputs.h"

// What a run has besides its learner. Starts as {0}.
typedef struct {
    int64_t iterations, steps;
    int64_t validation_steps; // of those
    int64_t stages_passed;    // of a curriculum
    history past;
    float *champion;            // its genes; null before the first iteration
    int64_t champion_iteration; // 0 for the controller that the run started from
    double champion_return, champion_success_rate;
    char champion_origin[128]; // see describe_nominee; may be empty
    char inexact_device[256];  // one that has trained the run and failed the self-test, or empty
    league *rivals;            // null unless it is a league
} run_state;

// Makes a copy of `genes` the champion.
stampede_status run_state_crown(run_state *state, const controller *trainee, const float *genes,
                                stampede_error *error);
// Makes a role's champion in a league the champion.
stampede_status run_state_crown_role(run_state *state, const ladder *table, int part,
                                     stampede_error *error);
void run_state_destroy(run_state *state);

// Fills the archive of a champion's file. `part` is 0, or the number of a league's role.
stampede_status checkpoint_build_champion(const experiment *plan, const run_state *state, int part,
                                          archive *champion, stampede_error *error);
// Fills the checkpoint's, which borrows from the first champion's.
stampede_status checkpoint_build(const experiment *plan, const run_inputs *inputs,
                                 const run_state *state, const archive *champion,
                                 archive *checkpoint, stampede_error *error);

// Refuses a checkpoint that was made with other inputs, and says what differs. It needs no device.
stampede_status checkpoint_load_champion(const experiment *plan, const run_inputs *inputs,
                                         run_state *state, const archive *store,
                                         stampede_error *error);
// The rest, once the learner has started.
stampede_status checkpoint_load_progress(experiment *plan, run_state *state, const archive *store,
                                         stampede_error *error);

// Of the learner's state, the champion and the counters.
stampede_status checkpoint_digest(const experiment *plan, const run_state *state, uint64_t *digest,
                                  stampede_error *error);

#endif
