// The cases that play whole races.
#include <stdlib.h>

#include "bench/cases.h"
#include "bench/reference.h"
#include "host/base/digest.h"
#include "kernels/base/random.h"

enum {
    RACERS = 1024,
    RACES = 64,
    WARM_GENERATIONS = 30,
};

#define WARMING "learner.population=1024", "learner.episodes=16"

typedef struct {
    reference_race race;
    float *genes;
    rollout *episodes[SIDES];
    rollout_score scores[RACERS];
} races;

static void release(void *detail) {
    races *self = detail;
    for (int side = 0; side < SIDES; side++)
        rollout_destroy(self->episodes[side]);
    free(self->genes);
    reference_destroy(&self->race);
}

static stampede_status run(workload *work, int side, double *units, uint64_t *digest,
                           stampede_error *error) {
    races *self = work->detail;
    const rollout_request request = {self->genes, RACERS, RACES, 1,
                                     .stream = STAMPEDE_STREAM_EVALUATION};
    const uint64_t before = rollout_get_totals(self->episodes[side]).steps;
    TRY(rollout_score_all(self->episodes[side], &request, self->scores, error));
    *units = (double)(rollout_get_totals(self->episodes[side]).steps - before);
    if (digest)
        *digest = digest_add(0, self->scores, sizeof self->scores);
    return STAMPEDE_OK;
}

// Random networks mostly drop out in the first seconds, so the population is first evolved a
// little: it then runs whole races, as it does for nearly all of a training run.
static stampede_status prepare(workload *work, const char *const *settings, stampede_error *error) {
    races *self = workload_start(work, sizeof *self, release);
    TRY(self ? reference_read(&self->race, settings, error) : NO_MEMORY(error));
    experiment *plan = &self->race.plan;
    for (int side = 0; side < SIDES; side++)
        TRY(rollout_create(&work->engines[side], &plan->world, &plan->brain, &self->episodes[side],
                           error));
    for (uint32_t generation = 0; generation < WARM_GENERATIONS; generation++) {
        const learner_step step = {self->episodes[DEVICE], 1, generation,
                                   .threads = work->engines[DEVICE].compute.threads};
        learner_report report;
        TRY(plan->method.kind->iterate(&plan->method, &step, &report, error));
    }
    self->genes = calloc(RACERS, (size_t)plan->brain.gene_count * sizeof(float));
    if (!self->genes)
        return NO_MEMORY(error);
    plan->method.kind->nominate(&plan->method, RACERS, self->genes);
    work->run = run;
    return STAMPEDE_OK;
}

stampede_status prepare_runner_mlp(workload *work, stampede_error *error) {
    return prepare(work, (const char *const[]){WARMING, NULL}, error);
}

// One runner and the smallest controller there is, so that the step is nearly all of the work.
stampede_status prepare_physiology_step(workload *work, stampede_error *error) {
    const char *const settings[] = {
        WARMING, "seats=1", "opponents=", "controller.hidden=[]", "controller.senses=speed_mps",
        NULL};
    return prepare(work, settings, error);
}
