// Plays one controller under any human limits, with a kernel that is compiled once.
#ifndef HOST_CAST_STAGE_H
#define HOST_CAST_STAGE_H

#include "host/engine/rollout.h"
#include "kernels/controllers/human.h"

// A controller's genes, under some limits.
typedef struct {
    const float *genes;
    float limits[HUMAN_REACH + MAX_PORTS];
} actor;

// Of some numbers. Starts as {0}.
typedef struct {
    double count, sum, squares;
} tally;

// NaN if it is empty.
double tally_mean(const tally *self);
// The standard error of that.
double tally_error(const tally *self);

// How an actor did in the first so many episodes of a stream. Starts as {0}.
typedef struct {
    uint32_t episodes;
    tally success, reward, metrics[MAX_METRICS];
} showing;

// Starts as {0}, with the first four fields set. What they point to must outlive it.
typedef struct {
    engine *device;
    const scenario *world;
    const controller *original;
    uint64_t seed;
    float longest_delay; // that an actor may have, in decisions
    // A copy of the original, whose genes are what the kernel reads: its values, and the limits.
    controller stand_in;
    controller_kind kind;
    rollout *episodes;
    uint32_t *records;
    uint32_t batch;
} stage;

stampede_status stage_open(stage *self, stampede_error *error);
void stage_close(stage *self);

// Plays on, until `shown` has so many episodes of the stream.
stampede_status stage_play(stage *self, const actor *player, uint32_t stream, uint32_t episodes,
                           showing *shown, stampede_error *error);

// Makes `made` the controller that the actor stands for. It borrows from both, so destroy only its
// pool.
stampede_status stage_dress(const stage *self, const actor *player, controller *made,
                            stampede_error *error);

#endif
