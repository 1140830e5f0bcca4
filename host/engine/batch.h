// A rollout's program in one form, and how it plays one batch of jobs in launches that stay short.
#ifndef HOST_ENGINE_BATCH_H
#define HOST_ENGINE_BATCH_H

#include "host/engine/rollout.h"

enum {
    ROLLOUT_SUMMARIES = ROLLOUT_BUFFERS, // not the rollout kernel's
    BATCH_BUFFERS,
};

typedef struct built_form {
    struct built_form *next;
    rollout_program written; // its source is kept until the form is chosen
    backend_program *program;
    double share_tick_seconds; // what one tick of one share costs, at most; 0 until measured
} built_form;

// What the forms of a rollout on one device have in common. Starts as {0}, but for the first four.
typedef struct {
    engine *device;
    const scenario *world;
    const controller *trainee;
    const explorer_source *explorer; // or null
    task_sizes sizes;
    size_t value_count;      // of an individual in the latest request
    uint32_t match_episodes; // likewise, or 0
    lineup_copy sent;
    growing_buffer buffers[BATCH_BUFFERS];
    built_form *built; // a list
    uint64_t launches;
} batch_player;

// How one batch is dealt out, and the memory that it needs.
typedef struct {
    rollout_form form;
    rollout_arguments arguments;
    size_t sizes[BATCH_BUFFERS];
    size_t bytes; // in all
} batch_plan;

// Compiles enough to fill `sizes`, and sends what never changes.
stampede_status batch_player_start(batch_player *self, stampede_error *error);
void batch_player_destroy(batch_player *self);

// Work-items that the device runs at once, roughly.
size_t batch_concurrent_items(const batch_player *self);
batch_plan batch_plan_of(const batch_player *self, rollout_form form, size_t individuals,
                         size_t episodes);
// Compiles the form, unless that has been done.
stampede_status batch_build(batch_player *self, rollout_form form, built_form **built,
                            stampede_error *error);

typedef struct {
    const volatile sig_atomic_t *stop;
    backend_buffer *explored;      // see ROLLOUT_EXPLORED
    individual_summary *summaries; // null, or filled for each individual
    // For a trial, which may end early: the most ticks and seconds. Otherwise 0.
    uint32_t trial_ticks;
    double trial_seconds;
} batch_orders;

// The plan's buffers are reserved, and the population is in its own. Waits once for each launch.
stampede_status batch_play(batch_player *self, const batch_plan *plan, const batch_orders *orders,
                           stampede_error *error);

#endif
