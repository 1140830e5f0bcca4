// The host's OpenMP threads.
#ifndef HOST_BASE_THREADS_H
#define HOST_BASE_THREADS_H

#include <omp.h>

// `wanted`, or one for each core if that is 0.
static inline int threads_count(int wanted) {
    return wanted > 0 ? wanted : omp_get_max_threads();
}

// The same, but one for work that takes it under 4 ms. A new thread that lands on its parent's core
// costs that much at every barrier, where the other spins.
static inline int threads_for_work(int wanted, double nanoseconds) {
    return nanoseconds < 4e6 ? 1 : threads_count(wanted);
}

// Call after a parallel region that a kernel follows. Idle OpenMP threads spin, which starves an
// OpenCL device on the same cores, and OMP_WAIT_POLICY cannot be set once a program has started.
static inline void threads_rest(void) {
    omp_pause_resource_all(omp_pause_soft);
}

#endif
