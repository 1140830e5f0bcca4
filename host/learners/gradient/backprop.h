// A population of networks on the device, and the program that trains them by their gradients. A
// learner supplies only its lesson: the kernel file that turns samples into errors
// (kernels/learners/lesson.cl).
#ifndef HOST_LEARNERS_GRADIENT_BACKPROP_H
#define HOST_LEARNERS_GRADIENT_BACKPROP_H

#include <signal.h>

#include "host/engine/engine.h"
#include "host/learners/gradient/layout.h"

enum {
    MAX_BATCH = 1 << 16
};

// In the order of kernels/learners/network.h.
extern const char *const optimiser_names[];

typedef struct {
    int64_t batch;
    int optimiser;
    float momentum;
    bool narrows;     // whether a network_status may leave hidden units unused
    int more_outputs; // that the networks have after the trainee's own
    int depth;        // if above 1, a batch is sequences of so many samples
} descent_rules;

// Forms are timed on the lesson's buffers, so those must already be safe to learn from, for a
// network that has one row `filled`. That may change the notes.
typedef struct {
    const char *glue, *file;
    backend_buffer *examples, *notes;
} lesson_plan;

// Starts as {0}.
typedef struct {
    engine *device;
    size_t networks; // in use; any number up to that with which it was created
    size_t genes;    // of a network, with those of its `more_outputs`
    network_layout layout;
    growing_buffer parts, workspaces, statuses;
    backend_buffer *examples, *notes;
    float *staged; // the parts, as the device lays them out

    const descent_form *form;
    backend_program *program;
    size_t tasks[STEPS]; // of one network

    // Launches are sized by the device's pace, in multiply-adds a second.
    double update_cost, pace;
    double queued_cost, queued_since;
    int32_t paced_hidden;
} backprop;

// `trainee` is an mlp. Messages do not say where.
stampede_status backprop_create(backprop *self, engine *device, const controller *trainee,
                                size_t networks, const descent_rules *rules,
                                const lesson_plan *lesson, stampede_error *error);
void backprop_destroy(backprop *self);

// Each of `parts` is [network][gene]. One that is null is sent as zeros.
stampede_status backprop_send(backprop *self, float *const parts[NETWORK_PARTS],
                              const network_status *statuses, stampede_error *error);
// Waits for the device. backprop_take then gives the parts, and cannot fail.
stampede_status backprop_fetch(backprop *self, network_status *statuses, stampede_error *error);
void backprop_take(const backprop *self, float *const parts[NETWORK_PARTS]);

// Queues `arguments.updates` updates of every network, in launches that stay short. It waits only
// after each half second of work, so that `stop`, which may be null, is soon heard.
stampede_status backprop_update(backprop *self, descent_arguments arguments,
                                const volatile sig_atomic_t *stop, stampede_error *error);
// Queues a DESCENT_KERNEL of the lesson's own, which has a task for each slice and costs about as
// much as so many `updates`.
stampede_status backprop_launch(backprop *self, const char *kernel, double updates,
                                const volatile sig_atomic_t *stop, stampede_error *error);

#endif
