// The runtime: loads a trained controller, and gives the trainer's actions bit for bit. It is C99,
// and needs only libc and libm. See docs/guide/runtime.md.
//
// A loaded controller never changes, so any number of threads may act with it at once. Acting never
// allocates, and its time has a bound that is fixed when the controller loads.
#ifndef STAMPEDE_RUNTIME_H
#define STAMPEDE_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "status.h"
#include "version.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct stampede_controller stampede_controller;

// Both functions, or neither for malloc and free. Memory must be aligned as malloc's is.
typedef struct {
    void *(*allocate)(size_t size, void *context); // gives null if there is none
    void (*release)(void *memory, void *context);
    void *context;
} stampede_allocator;

// Start from stampede_default_load_options, so that your code survives new fields.
typedef struct {
    stampede_allocator allocator;
    // Null-ended names that give the order of a row of senses or actions in your game; or null for
    // the file's order. Senses that the controller does not read may be listed too, so one order
    // serves every controller of a task. So may actions that `controller.actions` left out.
    const char *const *senses;
    const char *const *actions;
    uint64_t reserved_[8];
} stampede_load_options;

STAMPEDE_API stampede_load_options stampede_default_load_options(void);

// Load a run's best.h5, or an exported .h5 file. `options` and `error` may be null. *loaded is left
// alone on failure, so a reload that fails can keep the controller that it has.
STAMPEDE_API stampede_status stampede_load(const char *path, const stampede_load_options *options,
                                           stampede_controller **loaded, stampede_error *error);
// The bytes need no alignment, and are not used once this returns.
STAMPEDE_API stampede_status stampede_load_memory(const void *bytes, size_t size,
                                                  const stampede_load_options *options,
                                                  stampede_controller **loaded,
                                                  stampede_error *error);
// Takes null too.
STAMPEDE_API void stampede_unload(stampede_controller *controller);

// A sense or an action. It lasts as long as the controller, which owns it, so a later release may
// add fields at its end.
typedef struct {
    const char *name;
    float low, high;     // both 0 for a sense that you listed and the controller does not read
    const float *points; // rising: a sense's bin edges, or an action's choices
    int point_count;
    // Null, or the name of an action's mask: the senses NAME_0, NAME_1 and so on, one for each
    // choice. A choice is forbidden while its sense is 1.
    const char *mask;
} stampede_port;

// The floats in a row of senses, of actions, and of one character's memory.
STAMPEDE_API int stampede_sense_count(const stampede_controller *controller);
STAMPEDE_API int stampede_action_count(const stampede_controller *controller);
STAMPEDE_API int stampede_memory_count(const stampede_controller *controller);
// Give null for a place that is not in the row.
STAMPEDE_API const stampede_port *stampede_sense_at(const stampede_controller *controller,
                                                    int place);
STAMPEDE_API const stampede_port *stampede_action_at(const stampede_controller *controller,
                                                     int place);
// Give the place in the row, or -1. Letter case is ignored.
STAMPEDE_API int stampede_find_sense(const stampede_controller *controller, const char *name);
STAMPEDE_API int stampede_find_action(const stampede_controller *controller, const char *name);

// "mlp", "fuzzy" and so on.
STAMPEDE_API const char *stampede_kind(const stampede_controller *controller);
// The file's checksum. Save it with a character's memory, which suits only the same file.
STAMPEDE_API uint32_t stampede_checksum(const stampede_controller *controller);
// In training, an action was held for so many ticks of so many seconds (0 if the task did not say).
STAMPEDE_API int stampede_decision_ticks(const stampede_controller *controller);
STAMPEDE_API float stampede_tick_seconds(const stampede_controller *controller);

// Decides for one character. Whatever the senses, NaN included, every action is a legal one,
// and one that its mask allows, unless that forbids them all.
// `memory` is the character's own: plain floats that start as zeros, and may go into a saved game.
// Null stands for zeros that are not kept.
STAMPEDE_API void stampede_act(const stampede_controller *controller, const float *senses,
                               float *memory, float *actions);
// The same for `count` characters, whose rows follow one another. It is faster.
STAMPEDE_API void stampede_act_batch(const stampede_controller *controller, size_t count,
                                     const float *senses, float *memory, float *actions);

// What a character with a behaviour is doing, such as "duty/patrol", for choosing its animation.
// Gives "" before its first decision, and for other kinds. The text lasts as long as the
// controller.
STAMPEDE_API const char *stampede_state_name(const stampede_controller *controller,
                                             const float *memory);

// Keeps the trained decision interval at any frame rate. Call it once a frame, and act if it gives
// true; otherwise hold the last actions. *clock starts at 0, and may go into a saved game. If the
// task did not say how long a tick is, a frame counts as one.
STAMPEDE_API bool stampede_decision_due(const stampede_controller *controller, double *clock,
                                        double frame_seconds);

#ifdef __cplusplus
}
#endif

#endif
