// Somewhere that kernels run: an OpenCL device (opencl.h), or the plain-C twin (engine/twin.h).
// The engine sees only this, so it has one path for both.
#ifndef HOST_DEVICE_BACKEND_H
#define HOST_DEVICE_BACKEND_H

#include <stdbool.h>
#include <stddef.h>

#include "host/base/error.h"
#include "kernels/engine/launch.h"

typedef enum {
    DEVICE_CPU,
    DEVICE_GPU,
    DEVICE_OTHER,
} device_type;

typedef struct {
    char name[256], platform[256], driver[128];
    device_type type;
    int compute_units, clock_mhz;
    int vector_width;                    // floats in one native vector
    bool shares_memory;                  // with the host, as a CPU or a built-in GPU does
    bool exact_division;                 // and square roots
    uint64_t memory_bytes, buffer_bytes; // in all, and in one buffer
} device_facts;

typedef struct backend backend;
typedef struct backend_program backend_program;
typedef struct backend_buffer backend_buffer;

typedef struct {
    const char *kernel;
    launch_arguments arguments;
    backend_buffer *buffers[KERNEL_BUFFERS];
    size_t group_items; // the work-group's size, or less if the device cannot run so many
} backend_launch;

// Calls take effect in order. `read` waits for all before it; `launch` need not wait.
typedef struct {
    // Gives STAMPEDE_BAD_INPUT, with the file and line, if the source does not compile.
    stampede_status (*build)(backend *self, const char *source, backend_program **program,
                             stampede_error *error);
    void (*release_program)(backend_program *program);
    stampede_status (*allocate)(backend *self, size_t size, backend_buffer **buffer,
                                stampede_error *error);
    void (*release_buffer)(backend_buffer *buffer);
    stampede_status (*write)(backend *self, backend_buffer *buffer, size_t offset, size_t size,
                             const void *bytes, stampede_error *error);
    stampede_status (*read)(backend *self, backend_buffer *buffer, size_t offset, size_t size,
                            void *bytes, stampede_error *error);
    stampede_status (*launch)(backend *self, backend_program *program, const backend_launch *launch,
                              stampede_error *error);
    void (*destroy)(backend *self);
} backend_functions;

struct backend {
    const backend_functions *call;
    device_facts facts;
    double kernel_seconds, transfer_seconds; // that the host has waited for each
};

// A buffer that is made larger when it has to be, losing its content. Starts as {0}.
typedef struct {
    backend_buffer *buffer;
    size_t size;
} growing_buffer;

stampede_status buffer_reserve(backend *on, growing_buffer *grown, size_t size,
                               stampede_error *error);
// Reserves, then writes from the start.
stampede_status buffer_fill(backend *on, growing_buffer *grown, const void *bytes, size_t size,
                            stampede_error *error);
void buffer_release(backend *on, growing_buffer *grown);

// Turns a compiler's log into one message: its first errors, as "file:line:column: what".
stampede_status backend_explain_log(const char *log, stampede_error *error);

#endif
