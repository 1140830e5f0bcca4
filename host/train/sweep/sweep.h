// Trains many seeds and settings at once. Each run has a thread, a queue on a device that it
// shares, and an ordinary run folder. Ranks take the runs in turn.
#ifndef HOST_TRAIN_SWEEP_SWEEP_H
#define HOST_TRAIN_SWEEP_SWEEP_H

#include <stampede/train.h>

#include "host/base/json.h"

// Of this process's runs.
typedef struct {
    int runs, ended;
    double share_done; // of their iterations
    double best_return;
} sweep_progress;

typedef struct {
    // For every run, but `out` is the sweep's folder, and the listener hears only notices. Runs
    // resume unless `start` is STAMPEDE_START_OVERWRITE.
    stampede_train_options train;
    const char *const *varied; // null-ended "key=a,b,..." list, or null
    int seeds;                 // for each setting, from the config's own seed up; 0 if not given
    int at_once;               // runs on each device; 0 to choose
    // May be null. It gets the listener's context, and is never called from two threads at once.
    void (*progress)(const sweep_progress *progress, void *context);
} sweep_options;

// Once runs have begun it gives their table (table.h), even if it fails. There a run also has
// {out, state, digest, iterations, steps, error}. The caller frees it.
stampede_status sweep_train(const sweep_options *options, json_t **table, stampede_error *error);

#endif
