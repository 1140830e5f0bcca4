// A backend that is open, tested and tuned, and any others with which it shares its work (share.h).
#ifndef HOST_ENGINE_ENGINE_H
#define HOST_ENGINE_ENGINE_H

#include "host/device/backend.h"
#include "host/engine/ranks.h"

enum {
    GROUP_ITEMS = 64 // in a work-group, where a work-item has one lane
};

// Starts as {0}.
typedef struct engine {
    backend *on;
    stampede_compute compute;
    int lanes;
    // As on a GPU: very many short work-items, in groups. Otherwise a few long ones, each alone.
    bool wide;
    unsigned wrong_answers; // from self_test_run

    struct engine *more; // this process's other devices
    int device_count;    // with this one
    int worker_count;    // the devices of all ranks
    rank_group *ranks;   // null for a process on its own
    int *first_workers;  // of each rank, then their count
} engine;

stampede_status engine_open(engine *self, const stampede_compute *compute, stampede_error *error);
void engine_close(engine *self);

// One of this process's devices; the first is the engine itself.
static inline engine *engine_device(engine *self, int number) {
    return number == 0 ? self : &self->more[number - 1];
}

// Compiles a program. For profilers and other compilers, it first saves the source under the name
// in $STAMPEDE_KERNEL_FILE, if that is set, followed by `suffix`.
stampede_status engine_build(engine *self, const text *source, const char *suffix,
                             backend_program **program, stampede_error *error);

// One line that says where episodes run.
void engine_describe(const engine *self, char *out, size_t size);
// Gives false if the self-test passed; else says what differs.
bool engine_warning(const engine *self, char *out, size_t size);

#endif
