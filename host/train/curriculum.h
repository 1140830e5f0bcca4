// A curriculum trains in an easier world than the config's, and makes that harder in equal steps as
// the learner's best individual masters each. Validation never leaves the final world.
#ifndef HOST_TRAIN_CURRICULUM_H
#define HOST_TRAIN_CURRICULUM_H

#include "host/engine/rollout.h"

typedef struct {
    int64_t stages; // before the final world; 0 with no curriculum
    int64_t episodes;
    float success_rate;
} curriculum_rules;

extern const config_key curriculum_keys[];

// After the task has been read, which takes the start.
stampede_status curriculum_take(curriculum_rules *self, config_file *config, const task_spec *task,
                                stampede_error *error);

// For a rollout_request, once so many stages have been passed.
static inline float curriculum_ease(const curriculum_rules *self, int64_t passed) {
    return passed < self->stages ? (float)(self->stages - passed) / (float)self->stages : 0.0f;
}

// Lets an individual play fresh episodes of the stage that is next, and counts that as passed if it
// succeeds often enough. Adds the ticks that it played to *steps.
stampede_status curriculum_try(const curriculum_rules *self, rollout *episodes, const float *genes,
                               uint64_t seed, int64_t iteration, int64_t *passed, int64_t *steps,
                               stampede_error *error);

#endif
