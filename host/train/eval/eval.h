// Judges a controller on episodes that no run has seen.
#ifndef HOST_TRAIN_EVAL_EVAL_H
#define HOST_TRAIN_EVAL_EVAL_H

#include <signal.h>

#include "host/base/json.h"
#include "host/train/eval/contest.h"

enum {
    // Places need a kernel of their own, which a shorter evaluation would be kept waiting for.
    LEAST_EPISODES_FOR_PLACES = 100000
};

// What the command has beyond stampede_eval. Each pointer may be null.
typedef struct {
    contest *rivalry;
    const char *each; // the table to write
    bool locates;
    const volatile sig_atomic_t *stop;
    json_t **failures; // as failures_describe gives them
} eval_extras;

stampede_status eval_with(const stampede_eval_options *options, const eval_extras *extras,
                          stampede_eval_result *result, stampede_error *error);

#endif
