// A population of networks on the device, and the program that trains them by their gradients
// (kernels/learners/backprop.cl).
#ifndef HOST_LEARNERS_GRADIENT_BACKPROP_H
#define HOST_LEARNERS_GRADIENT_BACKPROP_H

#include "host/controllers/mlp/mlp.h"
#include "host/engine/engine.h"
#include "kernels/learners/network.h"

enum {
    MAX_BATCH = 1 << 16
};

// In the order of kernels/learners/network.h.
extern const char *const optimiser_names[];

typedef struct {
    int64_t batch;
    int optimiser;
    float momentum;
} descent_rules;

// A training kernel's first buffers.
enum {
    BUFFER_PARTS,
    BUFFER_WORKSPACES,
    BUFFER_STATUSES,
    BACKPROP_BUFFERS,
};

// Starts as {0}.
typedef struct {
    engine *device;
    backend_program *program;
    size_t networks; // in use; any number up to that with which it was created
    size_t genes, part_floats;
    double update_fmas; // of one pass forward and one back
    growing_buffer buffers[BACKPROP_BUFFERS];
    float *staged; // the parts, as the device lays them out
} backprop;

// Compiles `glue` and then the kernel `file` after backprop.cl. `brain` is an mlp. Messages do not
// say where.
stampede_status backprop_create(backprop *self, engine *device, const controller *brain,
                                size_t networks, const descent_rules *rules, const char *glue,
                                const char *file, stampede_error *error);
void backprop_destroy(backprop *self);

// Each of `parts` is [network][gene].
stampede_status backprop_send(backprop *self, float *const parts[NETWORK_PARTS],
                              const network_status *statuses, stampede_error *error);
stampede_status backprop_fetch(backprop *self, float *const parts[NETWORK_PARTS],
                               network_status *statuses, stampede_error *error);

// Makes so many updates of every network, in launches that stay short. The kernel takes the first
// buffers and then `more`. Of the arguments, the seed, the iteration and the first network count.
stampede_status backprop_update(backprop *self, const char *kernel, update_arguments arguments,
                                backend_buffer *const *more, size_t more_count, uint32_t updates,
                                stampede_error *error);

#endif
