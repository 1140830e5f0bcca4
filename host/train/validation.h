// An iteration's best individuals, and their scores on the validation episodes. They can play on a
// queue of their own, while the learner goes on with the next iteration.
#ifndef HOST_TRAIN_VALIDATION_H
#define HOST_TRAIN_VALIDATION_H

#include "host/base/os.h"
#include "host/train/experiment.h"

enum {
    ORIGIN_SIZE = 128
};

// Starts as {0}.
typedef struct {
    arena pool;
    rollout_request request;
    float *genes;
    char (*origins)[ORIGIN_SIZE]; // see describe_nominee
    // These five are known once the candidates have played.
    rollout_score *scores;
    size_t best;
    uint64_t steps;
    double ended_at, seconds;

    engine queue;
    rollout *episodes; // on that queue
    os_thread *thread;
    stampede_status status;
    stampede_error error;
} validation;

stampede_status validation_create(validation *self, const experiment *plan, stampede_error *error);
void validation_destroy(validation *self);

// Copies the learner's best. After that, nothing here depends on the learner.
stampede_status validation_nominate(validation *self, experiment *plan, stampede_error *error);
// Makes `genes` the only candidate, without a copy.
void validation_nominate_one(validation *self, const float *genes);

stampede_status validation_play(validation *self, rollout *episodes, stampede_error *error);
// The same, on another thread and another queue of the device. It returns at once.
stampede_status validation_begin(validation *self, engine *device, const experiment *plan,
                                 stampede_error *error);
// Waits for that, if it has begun, and gives its status.
stampede_status validation_wait(validation *self, stampede_error *error);

#endif
