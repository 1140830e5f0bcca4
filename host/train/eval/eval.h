// Judges a controller on episodes that no run has seen.
#ifndef HOST_TRAIN_EVAL_EVAL_H
#define HOST_TRAIN_EVAL_EVAL_H

#include "host/train/eval/contest.h"

// As stampede_eval. `rivalry` may be null.
stampede_status eval_contest(const stampede_eval_options *options, contest *rivalry,
                             stampede_eval_result *result, stampede_error *error);

#endif
