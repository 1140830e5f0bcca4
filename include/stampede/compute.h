// Where and how episodes are computed. None of it changes a result.
#ifndef STAMPEDE_COMPUTE_H
#define STAMPEDE_COMPUTE_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
    STAMPEDE_BACKEND_OPENCL = 0,
    STAMPEDE_BACKEND_C = 1, // the same source as plain C, compiled by $CC or cc
} stampede_backend;

#define STAMPEDE_BEST_DEVICE (-1)
#define STAMPEDE_MAX_DEVICES 16

// A field that is 0 is chosen automatically, but for `device`.
typedef struct {
    stampede_backend backend;
    int device;         // as `stampede devices` numbers them, or STAMPEDE_BEST_DEVICE
    int threads;        // on the CPU
    int lanes;          // episodes side by side in a work-item: 1, 2, 4, 8 or 16
    int launch_ticks;   // the most ticks in one launch
    size_t batch_bytes; // device memory for one batch of episodes
    // Devices besides `device`, with which it shares the episodes by their measured speed.
    int more_devices[STAMPEDE_MAX_DEVICES - 1];
    int more_device_count;
    // Null, or the only forms of kernel to choose among, as "seat" or "tile-64x8x8,episode".
    const char *form;
    int allow_inexact; // whether to use a device that fails the self-test
    uint64_t reserved_[6];
} stampede_compute;

// Processes that train one run together, as under MPI. Each calls stampede_train with the same
// options, and reads the same files; rank 0 alone writes and reports. A count of 0 or 1 is one
// alone.
typedef struct {
    int rank, count;
    // All call this together, with the same `sizes`. `bytes` has a part of sizes[r] for each rank r
    // in turn. It sends this rank's part to all, and fills in theirs, like MPI_Allgatherv in place.
    void (*gather)(void *bytes, const size_t *sizes, void *context);
    void *context;
} stampede_ranks;

#endif
