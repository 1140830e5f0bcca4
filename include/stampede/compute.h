// Where and how episodes are computed. None of it changes a result.
#ifndef STAMPEDE_COMPUTE_H
#define STAMPEDE_COMPUTE_H

#include <stddef.h>

typedef enum {
    STAMPEDE_BACKEND_OPENCL = 0,
    STAMPEDE_BACKEND_C = 1, // the same source as plain C, compiled by $CC or cc
} stampede_backend;

#define STAMPEDE_BEST_DEVICE (-1)

// A field that is 0 is chosen automatically, but for `device`.
typedef struct {
    stampede_backend backend;
    int device;         // as `stampede devices` numbers them, or STAMPEDE_BEST_DEVICE
    int threads;        // on the CPU
    int lanes;          // episodes side by side in a work-item: 1, 2, 4, 8 or 16
    int launch_ticks;   // the most ticks in one launch
    size_t batch_bytes; // device memory for one batch of episodes
} stampede_compute;

#endif
