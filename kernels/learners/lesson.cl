// What a learner's kernel file includes. It then defines the two functions below, and descent.cl
// makes updates of them. It may make kernels of its own with DESCENT_KERNEL.
#include "../engine/kernel.h"
#include "optimiser.cl"

typedef struct {
    descent_arguments arguments;
    uint32_t update;             // counted from the iteration's first
    const_floats examples;       // the learner's own two buffers
    STAMPEDE_GLOBAL void *notes; // which it may change
} lesson;

// Fills the slice's sample_inputs, calls network_forward, and fills its sample_errors. With a
// DEPTH above 1 it does so for every step of the slice's sequences, and calls network_pass_back
// too.
STAMPEDE_FUNCTION void lesson_errors(const network *net, slice own, const lesson *now);
// Whether the update first copies the weights into PART_TARGET. The copy is made late, so
// lesson_errors must then read PART_WEIGHTS in its place.
STAMPEDE_FUNCTION bool lesson_sets_target(const network *net, const lesson *now);

STAMPEDE_FUNCTION network network_at(uint32_t number, floats parts, floats workspaces,
                                     STAMPEDE_GLOBAL const network_status *statuses,
                                     stages staging) {
    return (network){number, parts + (size_t)number * NETWORK_FLOATS,
                     workspaces + (size_t)number * WORKSPACE_FLOATS, statuses[number], staging};
}

// The kernel stampede_NAME calls NAME_task for each of a network's `tasks`.
#define TAKE_TASK(name, tasks, crew)                                                               \
    DECLARE_STAGES(staging);                                                                       \
    const uint32_t task = launch.first_task + (crew);                                              \
    const network net = network_at(task / (tasks), b0, b1, b2, staging);                           \
    name##_task(&net, (int)(task % (tasks)), (lesson){launch, launch.update, b3, b4})
#if CREW_ITEMS > 1
#define DESCENT_KERNEL(name, tasks)                                                                \
    __attribute__((reqd_work_group_size(CREW_ITEMS, 1, 1)))                                        \
    KERNEL_HEAD(name, descent_arguments, 5) {                                                      \
        TAKE_TASK(name, tasks, (uint32_t)get_group_id(0));                                         \
    }
#else
#define DESCENT_KERNEL(name, tasks)                                                                \
    KERNEL_BODY void name##_item(uint32_t item, descent_arguments launch, floats b0, floats b1,    \
                                 STAMPEDE_GLOBAL const network_status *b2, const_floats b3,        \
                                 STAMPEDE_GLOBAL void *b4) {                                       \
        TAKE_TASK(name, tasks, item);                                                              \
    }                                                                                              \
    KERNEL(name, descent_arguments, 5, (item, launch, b0, b1, b2, b3, b4))
#endif
