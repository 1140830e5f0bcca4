// Joins a task, its players and the engine into the source of one fused kernel, with every size a
// constant, and builds it. Rollouts and replays share this.
#ifndef HOST_ENGINE_ROLLOUT_SOURCE_H
#define HOST_ENGINE_ROLLOUT_SOURCE_H

#include "host/engine/form.h"
#include "host/task/source.h"

// Well under the 2 s after which Windows resets a GPU, and short enough for a prompt Ctrl-C.
#define LAUNCH_SECONDS 0.05

// A learner's kernel that takes the controller's place, to explore and to keep what it sees.
// kernels/engine/explore.cl says what it defines.
typedef struct {
    const char *glue;   // source that goes before it
    const char *file;   // under kernels/
    size_t trace_words; // that each of its seats may use during an episode
} explorer_source;

typedef enum {
    KERNELS_ROLLOUT,
    KERNELS_SIZES,   // only the one that measures, which compiles at once
    KERNELS_REPLAY,  // none: the caller adds kernels/engine/replay.cl
    KERNELS_SEGMENT, // none: the caller adds one that includes kernels/engine/segment.cl
} rollout_kernels;

// Starts as {0}, but for the fields before `source`.
typedef struct {
    int lanes;
    bool values_per_lane;
    bool values_aligned;             // a work-item reads its own copy of its individual's values
    const explorer_source *explorer; // or null
    int group_individuals;           // whose values a work-group keeps in local memory; 0 for none
    rollout_form form;
    rollout_kernels kernels;
    source_text source;
    float *fixed; // the kernel's `fixed` buffer; it lives in source.pool
    size_t fixed_count;
    size_t lineup_start; // in it
} rollout_program;

stampede_status rollout_source(rollout_program *program, const scenario *world,
                               const controller *trainee, stampede_error *error);
// Compiles the source, as engine_build does, and sends the kernel's `fixed` buffer.
stampede_status rollout_program_build(const rollout_program *program, engine *device,
                                      const char *suffix, backend_program **built,
                                      growing_buffer *fixed, stampede_error *error);

// Of the record that the kernel leaves for each episode.
size_t record_words_of(const scenario *world);
// In a world that `locates`, its PLACE_ words.
const uint32_t *record_place(const scenario *world, const uint32_t *record);
// In a world that `judges_all`, a bit for each seat that succeeded.
uint64_t record_successes(const scenario *world, const uint32_t *record);
// Refuses an episode whose RECORD_RETURN says that a mask forbade every choice.
stampede_status record_check_masks(const scenario *world, uint32_t return_bits, uint32_t episode,
                                   stampede_error *error);

#endif
