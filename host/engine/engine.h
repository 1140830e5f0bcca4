// A backend that is open, tested and tuned, and any others with which it shares its work (share.h).
#ifndef HOST_ENGINE_ENGINE_H
#define HOST_ENGINE_ENGINE_H

#include "host/base/os.h"
#include "host/device/backend.h"
#include "host/engine/workers/ranks.h"
#include "kernels/engine/launch.h"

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
    unsigned wrong_answers; // from self_test_run, as is the next
    bool soft_division;
    os_mutex *tuning_turn; // of all the engines on this device: the first one's `own_turn`
    os_mutex own_turn;
    // If set, the tuner times every form afresh, and tells it here; INFINITY if it does not fit.
    void (*report_form)(void *context, const char *subject, const char *form, double seconds);
    void *report_context;

    struct engine *more; // this process's other devices
    int device_count;    // with this one
    int worker_count;    // the devices of all ranks
    rank_group *ranks;   // null for a process on its own
    int *first_workers;  // of each rank, then their count
} engine;

stampede_status engine_open(engine *self, const stampede_compute *compute, stampede_error *error);
// Opens an engine of one device, the same as `first`'s, for another thread. The two run side by
// side, and compile each program once. `first` must outlive it, and any thread may call this.
stampede_status engine_open_beside(engine *self, engine *first, stampede_error *error);
void engine_close(engine *self);

// One of this process's devices; the first is the engine itself.
static inline engine *engine_device(engine *self, int number) {
    return number == 0 ? self : &self->more[number - 1];
}

// For profilers and other compilers: saves the source under the name in $STAMPEDE_KERNEL_FILE, if
// that is set, followed by `suffix`.
stampede_status engine_show_source(const text *source, const char *suffix, stampede_error *error);
// Compiles a program, after showing its source unless `suffix` is null.
stampede_status engine_build(engine *self, const text *source, const char *suffix,
                             backend_program **program, stampede_error *error);

// One line that says where episodes run.
void engine_describe(const engine *self, char *out, size_t size);
// Gives false if the self-test passed; else says what differs.
bool engine_warning(const engine *self, char *out, size_t size);

#endif
