// Groups the episodes that fail: by how and where they end, and by their parameters. Its memory
// does not grow with the episodes. See docs/guide/failures.md.
#ifndef HOST_TRAIN_EVAL_FAILURES_H
#define HOST_TRAIN_EVAL_FAILURES_H

#include "host/base/json.h"
#include "host/engine/scenario.h"
#include "host/train/eval/ranged.h"

typedef struct failure_survey failure_survey;

// Places are found if the world `locates`. Both arguments must outlive the survey.
stampede_status failures_create(const scenario *world, const ranged_set *ranged,
                                failure_survey **created, stampede_error *error);
void failures_destroy(failure_survey *self);

// Takes every episode, in order from 0. `values` are those of ranged_draw.
stampede_status failures_add(failure_survey *self, const uint32_t *record, const double *values,
                             stampede_error *error);
// Gives the "failures" of `eval --json`, with levels' names, and "dots" for a map. Call it
// once.
stampede_status failures_describe(failure_survey *self, json_t **out, stampede_error *error);

#endif
