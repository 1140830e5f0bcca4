// The kernels that update networks, after a learner's lesson (lesson.cl). Each crew takes one task.
// An update has three steps: the slices' errors, the blocks' gradients, and the optimiser's
// stretches. Either one crew takes them all for a network, or each is a launch across the device.

STAMPEDE_FUNCTION network network_at(uint32_t number, floats parts, floats workspaces,
                                     STAMPEDE_GLOBAL const network_status *statuses,
                                     stages staging) {
    return (network){number, parts + (size_t)number * NETWORK_FLOATS,
                     workspaces + (size_t)number * WORKSPACE_FLOATS, statuses[number], staging};
}

STAMPEDE_FUNCTION void slice_learn(const network *net, int number, const lesson *now) {
    lesson_errors(net, slice_at(number), now);
    network_pass_back(net, slice_at(number));
}

STAMPEDE_FUNCTION void stretch_learn(const network *net, int first, int end, const lesson *now) {
    network_optimise(net, step_of(net, now->update, lesson_sets_target(net, now)), first, end);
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

#if SPREAD

STAMPEDE_FUNCTION void errors_task(const network *net, int task, lesson now) {
    slice_learn(net, task, &now);
}
DESCENT_KERNEL(errors, SLICES)

// A chunk's blocks read the same numbers, so they are neighbours.
STAMPEDE_FUNCTION void gradients_task(const network *net, int task, lesson now) {
    network_gradient(net, task / BLOCKS, task % BLOCKS);
}
DESCENT_KERNEL(gradients, CHUNKS *BLOCKS)

STAMPEDE_FUNCTION void optimise_task(const network *net, int task, lesson now) {
    stretch_learn(net, task * STRETCH, (task + 1) * STRETCH, &now);
}
DESCENT_KERNEL(optimise, (PART_FLOATS + STRETCH - 1) / STRETCH)

#else

STAMPEDE_FUNCTION void learn_task(const network *net, int task, lesson now) {
    for (uint32_t done = 0U; done < now.arguments.updates; done++, now.update++) {
        KEEP_LOOP for (int number = 0; number < SLICES; number++) {
            slice_learn(net, number, &now);
        }
        KEEP_LOOP for (int block = 0; block < CHUNKS * BLOCKS; block++) {
            network_gradient(net, block / BLOCKS, block % BLOCKS);
        }
        crew_wait();
        stretch_learn(net, 0, PART_FLOATS, &now);
        crew_wait();
    }
}
DESCENT_KERNEL(learn, 1)

#endif
