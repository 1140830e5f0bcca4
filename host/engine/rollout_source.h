// Joins a task, its players and the engine into the source of one fused kernel, with every size a
// constant.
#ifndef HOST_ENGINE_ROLLOUT_SOURCE_H
#define HOST_ENGINE_ROLLOUT_SOURCE_H

#include "host/engine/scenario.h"
#include "host/engine/source.h"

// A learner's kernel that takes the controller's place, to explore and to keep what it sees.
// kernels/engine/explore.cl says what it defines.
typedef struct {
    const char *glue;   // source that goes before it
    const char *file;   // under kernels/
    size_t trace_words; // that each of its seats may use during an episode
} explorer_source;

// Starts as {0}, but for the first four fields.
typedef struct {
    int lanes;
    bool values_per_lane;
    const explorer_source *explorer; // or null
    int group_individuals;           // whose values a work-group keeps in local memory; 0 for none
    source_text source;
    float *fixed; // the kernel's `fixed` buffer; it lives in source.pool
    size_t fixed_count;
} rollout_program;

stampede_status rollout_source(rollout_program *program, const scenario *world,
                               const controller *learner, stampede_error *error);

#endif
