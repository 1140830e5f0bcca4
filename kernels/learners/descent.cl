// The kernels that update networks, after a learner's lesson (lesson.cl). Each crew takes one task.
// An update has three steps: the slices' errors, the blocks' gradients, and the optimiser's
// stretches. Either one crew takes them all for a network, or each is a launch across the device.

STAMPEDE_FUNCTION void slice_learn(const network *net, int number, const lesson *now) {
    lesson_errors(net, slice_at(number), now);
    if (DEPTH == 1)
        network_pass_back(net, slice_at(number));
}

STAMPEDE_FUNCTION void stretch_learn(const network *net, int first, int end, const lesson *now) {
    network_optimise(net, step_of(net, now->update, lesson_sets_target(net, now)), first, end);
}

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
