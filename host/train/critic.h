// The critic ends a run early, whatever its learner: once the champion succeeds often enough, or
// after so many tries. It only watches, so it changes no result and leaves the digest alone.
#ifndef HOST_TRAIN_CRITIC_H
#define HOST_TRAIN_CRITIC_H

#include <stampede/train.h>

#include "host/engine/rollout.h"
#include "host/train/history.h"

typedef struct {
    float success_rate;
    int64_t every, tries, episodes;
} critic_rules;

extern const config_key critic_keys[];

bool critic_is_due(const critic_rules *rules, int64_t iteration);
// Gives the champion's success rate on fresh episodes, or NaN if no try is due after `iteration`.
stampede_status critic_try(const critic_rules *rules, rollout *episodes, const float *champion,
                           uint64_t seed, int64_t iteration, double *success_rate,
                           stampede_error *error);

// It follows from the history alone, so a resumed run may change the rules.
stampede_verdict critic_verdict(const critic_rules *rules, const history *past);

#endif
