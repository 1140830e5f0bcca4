// The `qnet` learner's side on the devices: its explorer, its replays, and its updates. A network
// plays and learns on one worker, which keeps its replay.
#ifndef HOST_LEARNERS_Q_QNET_DEVICE_H
#define HOST_LEARNERS_Q_QNET_DEVICE_H

#include "host/learners/gradient/backprop.h"
#include "host/learners/q/explorer.h"
#include "kernels/learners/replay.h"

typedef struct {
    descent_rules descent;
    int64_t updates, target_every, return_steps;
    int64_t replay_rows, max_decisions;
    bool double_q;
} replay_rules;

// The kernels' buffers after backprop's.
enum {
    BUFFER_REPLAYS,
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
    const replay_rules *rules;
    engine *device;
    size_t networks;
    deal owners;
    explorer games;
    // Each device has room for every network, and numbers its own from 0.
    backprop trainers[STAMPEDE_MAX_DEVICES];
    growing_buffer buffers[QNET_BUFFERS][STAMPEDE_MAX_DEVICES];
    size_t replay_bytes; // of one network
    replay_sample *samples;
    error_sums *errors;
} qnet_device;

// The floats in a row of the replay.
size_t replay_row_floats(const controller *brain);

// Both sets of rules must outlive it. A refusal starts with method->where.
stampede_status qnet_device_create(qnet_device *self, engine *device, const scenario *world,
                                   const learner *method, size_t networks,
                                   const exploration *exploring, const replay_rules *rules,
                                   stampede_error *error);
void qnet_device_destroy(qnet_device *self);

// `replays` is [network][row][float]. They must be sent again once self->owners has changed.
stampede_status qnet_device_send_replays(qnet_device *self, const float *replays,
                                         stampede_error *error);
stampede_status qnet_device_fetch_replays(qnet_device *self, float *replays, stampede_error *error);

// Adds the episodes that self->games last played to the replays, and makes an iteration's updates.
// Gives the RMS of their errors.
stampede_status qnet_device_learn(qnet_device *self, const learner_step *step,
                                  float *const parts[NETWORK_PARTS], network_status *statuses,
                                  double *error_rms, stampede_error *error);

#endif
