// What a run that is shared among ranks or devices checks, and says, at its start and its end.
#ifndef HOST_TRAIN_TOGETHER_H
#define HOST_TRAIN_TOGETHER_H

#include "host/train/checkpoint.h"

// Refuses ranks that have not all read the same run.
stampede_status together_begin(const experiment *plan, run_state *state, const engine *device,
                               const stampede_listener *listener, stampede_error *error);

// Gives the workers' speeds, and warns of a rank that has ended with another digest.
stampede_status together_end(const rollout *episodes, const engine *device, uint64_t digest,
                             const stampede_listener *listener, stampede_error *error);

#endif
