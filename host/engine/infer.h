// Runs a controller on rows of senses, with no task (kernels/engine/infer.cl).
#ifndef HOST_ENGINE_INFER_H
#define HOST_ENGINE_INFER_H

#include "host/controllers/controller.h"
#include "host/engine/engine.h"

// Starts as {0}. Rows stay on the device between calls, so that the kernel can be timed alone.
typedef struct {
    engine *device;
    const controller *controller;
    backend_program *program;
    growing_buffer values, senses, actions, memory;
    size_t sense_count; // in a row, as controller_own_ports gives it
    int lanes;          // 1 for a controller with memory, whose rows are decisions in turn
    size_t rows;
} inference;

// `device` and `control` must outlive it.
stampede_status inference_create(inference *self, engine *device, const controller *control,
                                 stampede_error *error);
// senses[row][sense], in the controller's order.
stampede_status inference_send(inference *self, const float *senses, size_t rows,
                               stampede_error *error);
// Runs the rows that were sent, and gives the first `rows` of actions[row][action]. Memory
// carries over from run to run.
stampede_status inference_run(inference *self, float *actions, size_t rows, stampede_error *error);
void inference_destroy(inference *self);

#endif
