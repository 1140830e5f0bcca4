// Breeds a generation while the device scores it: the host makes each slice of the children during
// the episodes of the one before.
#ifndef HOST_LEARNERS_EVOLUTION_OVERLAP_H
#define HOST_LEARNERS_EVOLUTION_OVERLAP_H

#include "host/engine/rollout.h"

typedef struct {
    // Fills the request's genes for `count` individuals from `first` on. It may run on any thread.
    void (*breed)(void *context, size_t first, size_t count);
    void *context;
    size_t gene_count;
} slice_breeder;

stampede_status score_while_breeding(rollout *episodes, const rollout_request *request,
                                     const slice_breeder *breeder, rollout_score *scores,
                                     stampede_error *error);

#endif
