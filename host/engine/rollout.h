// Plays episodes for a population, on all of the engine's workers. Every rank makes the same
// requests, and gets all of the results.
#ifndef HOST_ENGINE_ROLLOUT_H
#define HOST_ENGINE_ROLLOUT_H

#include <signal.h>

#include "host/engine/rollout_source.h"
#include "host/engine/workers/share.h"

enum {
    MAX_EPISODES = 1 << 20 // for one individual in one request
};

typedef struct rollout rollout;

// Writes the values of `count` individuals from `first` on, as [individual][value]. It is called
// for several devices at once; engine_device numbers them.
typedef struct {
    stampede_status (*make)(void *context, int device, size_t first, size_t count,
                            backend_buffer *values, stampede_error *error);
    void *context;
} population_maker;

// Every individual plays the same episodes, which the four fields from `seed` on choose.
typedef struct {
    const float *genes; // [individual][gene]; only one, if the kind's genes vary in number
    size_t individuals;
    uint32_t episodes;
    uint64_t seed;
    uint32_t stream, iteration, first_episode;
    const volatile sig_atomic_t *stop; // may be null; once set, gives STAMPEDE_INTERRUPTED
    float temperature;                 // these two are for a rollout that explores
    const growing_buffer *explored;    // one for each of this process's devices
    population_maker maker;            // if it has a function, that takes the place of `genes`
    // Null, or who must play which individuals. To its kernel, a worker's first is number 0.
    deal *owners;
    float ease; // of a curriculum: 1 for the world that it starts with, and 0 for the final one
    // In a world with a lineup, so many episodes in a row share a match. It divides `episodes` and
    // `first_episode`; 0 leaves it to lineup_match_episodes.
    uint32_t match_episodes;
    uint32_t first_match; // of episode 0; it too is left to the rollout then
} rollout_request;

typedef struct {
    float mean_return; // minus infinity if any return is not finite
    float success_rate;
    uint32_t faulty_episode; // the first such, or NO_EPISODE
    float faulty_return;
} rollout_score;

// What has been done since the rollout was created.
typedef struct {
    uint64_t steps;             // ticks of live episodes
    uint64_t batches, launches; // in this process
} rollout_totals;

// Compiles the fused kernel. `device`, `world` and `trainee` must outlive the rollout.
stampede_status rollout_create(engine *device, const scenario *world, const controller *trainee,
                               rollout **created, stampede_error *error);
// The same, but `explorer` plays the trainee's seats.
stampede_status rollout_create_exploring(engine *device, const scenario *world,
                                         const controller *trainee, const explorer_source *explorer,
                                         rollout **created, stampede_error *error);
void rollout_destroy(rollout *self);

// Gives a score for each individual.
stampede_status rollout_score_all(rollout *self, const rollout_request *request,
                                  rollout_score *scores, stampede_error *error);

// Gives records[episode][individual][word], with rollout_record_words words
// (kernels/engine/launch.h).
stampede_status rollout_record(rollout *self, const rollout_request *request, uint32_t *records,
                               stampede_error *error);
size_t rollout_record_words(const rollout *self);
// How many of the individuals to score at a time while the host breeds the next: all of them,
// unless the devices leave the host's cores free and a part keeps them full.
size_t rollout_slice(const rollout *self, size_t individuals, uint32_t episodes);
// How many of one individual's episodes fit a batch.
uint32_t rollout_batch_episodes(const rollout *self);

rollout_totals rollout_get_totals(const rollout *self);
// How it deals individuals or, if it has dealt none, episodes.
const deal *rollout_deal(const rollout *self);

#endif
