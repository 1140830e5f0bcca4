// Somewhere that kernels run: an OpenCL device (opencl.h), or the plain-C twin (twin.h). The engine
// sees only this, so it has one path for both.
#ifndef HOST_DEVICE_BACKEND_H
#define HOST_DEVICE_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "host/base/error.h"

typedef enum {
    DEVICE_CPU,
    DEVICE_GPU,
    DEVICE_OTHER,
} device_type;

typedef struct {
    char name[256], platform[256], driver[128];
    device_type type;
    int compute_units, clock_mhz;
    int vector_width;                     // floats in one native vector
    bool shares_memory;                   // with the host, as a CPU or a built-in GPU does
    bool exact_division;                  // and square roots
    uint64_t memory_bytes, buffer_bytes;  // in all, and in one buffer
    uint64_t local_bytes, constant_bytes; // of a work-group, and of a program
    size_t group_items;                   // the most in a work-group
    // Of the device, its driver, that driver's compiler and their settings. What is remembered of
    // a device is kept under this. The twin has 0.
    uint64_t identity;
} device_facts;

typedef struct backend backend;
typedef struct backend_program backend_program;
typedef struct backend_buffer backend_buffer;
typedef struct backend_fence backend_fence;

// Of a kernel that kernels/engine/kernel.h defines.
typedef struct {
    const char *kernel;
    size_t items;          // with work; a launch is padded to whole work-groups
    size_t group_items;    // a work-group's size, or less if the kernel cannot run so many
    const void *arguments; // the kernel's own struct, or null; copied by the launch
    size_t argument_bytes;
    backend_buffer *const *buffers; // null where unused
    size_t buffer_count;
    bool needs_whole_group; // a smaller group is then an error, and not a way out
} backend_launch;

// These fill two fields each: {"stampede_scale", count, 64, ARGUMENTS(factor), BUFFERS(in, out)}
#define ARGUMENTS(value) &(value), sizeof(value)
#define NO_ARGUMENTS NULL, 0
#define BUFFERS(...)                                                                               \
    (backend_buffer *const[]){__VA_ARGS__},                                                        \
        sizeof(backend_buffer *const[]){__VA_ARGS__} / sizeof(backend_buffer *)

// A backend is one queue, for one thread at a time. Commands take effect in order, and only `wait`
// waits for them. A call that fails has first let the queue run dry, so the memory that it was lent
// may then be freed.
typedef struct {
    // Gives STAMPEDE_BAD_INPUT if the source does not compile, or passes one of the device's
    // limits.
    stampede_status (*build)(backend *self, const char *source, backend_program **program,
                             stampede_error *error);
    void (*release_program)(backend_program *program);
    stampede_status (*allocate)(backend *self, size_t size, backend_buffer **buffer,
                                stampede_error *error);
    // Commands in the queue may still use it.
    void (*release_buffer)(backend_buffer *buffer);

    // Bytes that are `lent` must stay as they are until a wait for this command; others are copied.
    stampede_status (*write)(backend *self, backend_buffer *buffer, size_t offset, size_t size,
                             const void *bytes, bool lent, stampede_error *error);
    // The bytes are there after a wait for this command.
    stampede_status (*read)(backend *self, backend_buffer *buffer, size_t offset, size_t size,
                            void *bytes, stampede_error *error);
    stampede_status (*copy)(backend *self, backend_buffer *to, size_t to_offset,
                            backend_buffer *from, size_t from_offset, size_t size,
                            stampede_error *error);
    // `offset` and `size` are multiples of the word's four bytes.
    stampede_status (*fill)(backend *self, backend_buffer *buffer, size_t offset, size_t size,
                            uint32_t word, stampede_error *error);
    stampede_status (*launch)(backend *self, backend_program *program, const backend_launch *launch,
                              stampede_error *error);

    // Marks the queue's present end, and sets the device going. A fence that nobody waits for is
    // given to `release_fence`.
    stampede_status (*fence)(backend *self, backend_fence **fence, stampede_error *error);
    void (*release_fence)(backend_fence *fence);
    // Waits for the commands before the fence, and releases it; with null, for all commands.
    stampede_status (*wait)(backend *self, backend_fence *fence, stampede_error *error);

    // Opens another queue on the same device, for another thread. The two share what is compiled.
    stampede_status (*open_beside)(backend *self, backend **opened, stampede_error *error);
    void (*destroy)(backend *self);
} backend_functions;

struct backend {
    const backend_functions *call;
    device_facts facts;
    double kernel_seconds, transfer_seconds; // that the host has waited for each
};

// Reads, and waits for that.
stampede_status buffer_fetch(backend *on, backend_buffer *buffer, size_t offset, size_t size,
                             void *bytes, stampede_error *error);

// A buffer that is made larger when it has to be, losing its content. Starts as {0}.
typedef struct {
    backend_buffer *buffer;
    size_t size;
} growing_buffer;

stampede_status buffer_reserve(backend *on, growing_buffer *grown, size_t size,
                               stampede_error *error);
// Reserves, then writes a copy of the bytes from the start.
stampede_status buffer_send(backend *on, growing_buffer *grown, const void *bytes, size_t size,
                            stampede_error *error);
// Reserves, then fills with zeros.
stampede_status buffer_clear(backend *on, growing_buffer *grown, size_t size,
                             stampede_error *error);
void buffer_release(backend *on, growing_buffer *grown);

// Turns a compiler's log into one message: its first errors, as "file:line:column: what".
stampede_status backend_explain_log(const char *log, stampede_error *error);

#endif
