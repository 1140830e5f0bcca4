// One device's side of a rollout: it plays its part in batches that fit, and launches that stay
// short.
#ifndef HOST_ENGINE_ROLLOUT_DEVICE_H
#define HOST_ENGINE_ROLLOUT_DEVICE_H

#include "host/engine/rollout.h"

typedef struct device_rollout device_rollout;

// Some of a request's individuals, or some of its episodes.
typedef struct {
    rollout_request request; // narrowed to those
    int device;              // as engine_device numbers it
    size_t first_individual; // of the whole request, for its maker
    // One of these is filled: a summary for each individual, or the first `words` of each record,
    // as [episode][individual][word].
    individual_summary *summaries;
    uint32_t *records;
    size_t words;
} rollout_part;

// `explorer` may be null.
stampede_status device_rollout_create(engine *device, const scenario *world,
                                      const controller *trainee, const explorer_source *explorer,
                                      device_rollout **created, stampede_error *error);
void device_rollout_destroy(device_rollout *self);

stampede_status device_rollout_play(device_rollout *self, const rollout_part *part,
                                    stampede_error *error);

// How many of the individuals it plays at a time.
size_t device_rollout_batch(const device_rollout *self, size_t individuals, size_t episodes);
// How many of one individual's episodes fit a batch.
uint32_t device_rollout_batch_episodes(const device_rollout *self);
// Its steps are not counted here.
rollout_totals device_rollout_totals(const device_rollout *self);

#endif
