// The `qnet` learner's side on the devices: its explorer, its transition buffers, and its updates.
// A network plays and learns on one worker, which keeps its transition buffer.
#ifndef HOST_LEARNERS_Q_QNET_DEVICE_H
#define HOST_LEARNERS_Q_QNET_DEVICE_H

#include "host/learners/gradient/backprop.h"
#include "host/learners/q/explorer.h"
#include "kernels/learners/transitions.h"

typedef struct {
    descent_rules descent;
    int64_t updates, target_every, return_steps;
    int64_t capacity, max_decisions;
    bool double_q;
} update_rules;

enum {
    BUFFER_TRANSITIONS,
    BUFFER_DISPLACED, // the transitions that an iteration has overwritten
    BUFFER_TRACES,
    BUFFER_STARTS,
    BUFFER_SAMPLES,
    QNET_BUFFERS,
};

// Of one network's errors in an iteration.
typedef struct {
    double squares, count;
} error_sums;

// Starts as {0}.
typedef struct {
    const update_rules *rules;
    engine *device;
    size_t networks;
    deal owners;
    explorer games;
    // Each device has room for every network, and numbers its own from 0.
    backprop trainers[STAMPEDE_MAX_DEVICES];
    growing_buffer buffers[QNET_BUFFERS][STAMPEDE_MAX_DEVICES];
    size_t buffer_bytes;   // of one network
    size_t displaced_rows; // likewise
    drawn_transition *samples;
    error_sums *errors;
} qnet_device;

// The floats in a row of the transition buffer.
size_t transition_floats(const controller *trainee);

// Both sets of rules must outlive it. A refusal starts with method->where.
stampede_status qnet_device_create(qnet_device *self, engine *device, const scenario *world,
                                   const learner *method, size_t networks,
                                   const exploration *exploring, const update_rules *rules,
                                   stampede_error *error);
void qnet_device_destroy(qnet_device *self);

// `transitions` is [network][row][float]. They must be sent again once self->owners has changed.
stampede_status qnet_device_send_transitions(qnet_device *self, const float *transitions,
                                             stampede_error *error);
stampede_status qnet_device_fetch_transitions(qnet_device *self, float *transitions,
                                              stampede_error *error);

// Adds the episodes that self->games last played to the transition buffers, and makes an
// iteration's updates. These start `from` what backprop_send takes, and only on success change
// `parts`. Gives the RMS of their errors.
stampede_status qnet_device_learn(qnet_device *self, const learner_step *step,
                                  float *const from[NETWORK_PARTS],
                                  float *const parts[NETWORK_PARTS], network_status *statuses,
                                  double *error_rms, stampede_error *error);

#endif
