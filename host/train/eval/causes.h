// Finds the values of ranged parameters with which episodes fail more often than with the others.
#ifndef HOST_TRAIN_EVAL_CAUSES_H
#define HOST_TRAIN_EVAL_CAUSES_H

#include "host/train/eval/examples.h"
#include "host/train/eval/ranged.h"

// Starts as {0}.
typedef struct {
    const ranged_set *ranged;
    struct value_bin **bins; // [parameter][bin]
} cause_finder;

stampede_status causes_open(cause_finder *self, arena *pool, const ranged_set *ranged,
                            stampede_error *error);
// `values` are those of ranged_draw.
void causes_add(cause_finder *self, uint32_t episode, bool failed, const double *values);
// Adds the groups to `out`, the surest first. Call it once.
stampede_status causes_describe(cause_finder *self, arena *pool, json_t *out,
                                stampede_error *error);

#endif
