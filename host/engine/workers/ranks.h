// The processes that train one run together. Each holds the whole learner and takes the same steps,
// so they exchange only what each has played.
//
// They all call ranks_settle at the same points, whatever has gone wrong. Between two of those, one
// that fails goes straight on to the next; the others learn of it in their next meeting, and
// follow. So no failure leaves a rank waiting.
#ifndef HOST_ENGINE_WORKERS_RANKS_H
#define HOST_ENGINE_WORKERS_RANKS_H

#include <stampede/compute.h>

#include "host/base/text.h"

// What a rank brings to a meeting.
typedef struct {
    uint64_t value;
    int64_t status; // STAMPEDE_OK unless it has come to settle
} rank_word;

// Starts as {0}. For a process on its own, nothing here costs anything or fails.
typedef struct {
    stampede_ranks link;
    rank_word *words;        // of each rank, from the last meeting
    size_t *sizes;           // of each rank's part in ranks_gather
    stampede_status failure; // that a meeting has found, until it is settled
    stampede_error cause;
    uint64_t exchanges, exchanged_bytes;
} rank_group;

stampede_status ranks_open(rank_group *self, const stampede_ranks *link, stampede_error *error);
void ranks_close(rank_group *self);

// Waits for all, and fills self->words. Gives the failure of any rank that cannot go on.
stampede_status ranks_meet(rank_group *self, uint64_t value, stampede_error *error);
// `bytes` has a part of self->sizes for each rank in turn. Sends this rank's, and fills the others.
// Nothing that can fail may come between a meeting and this.
void ranks_gather(rank_group *self, void *bytes);
// Replaces `bytes` with those of all ranks, in turn.
stampede_status ranks_join_bytes(rank_group *self, text *bytes, stampede_error *error);

// Gives every rank the same status and message: the first failure, or else an interruption.
stampede_status ranks_settle(rank_group *self, stampede_status status, stampede_error *error);

#endif
