// The case that ranks and breeds a large population, on all threads and on one.
#include <stdlib.h>

#include "bench/cases/cases.h"
#include "bench/cases/reference.h"
#include "host/base/digest.h"
#include "host/learners/evolution/ga.h"

enum {
    POPULATION = 100000
};

typedef struct {
    reference_race race;
    float *genes; // the parents', then the children's
    ranked_individual *ranking;
} generations;

static void release(void *detail) {
    generations *self = detail;
    free(self->genes);
    free(self->ranking);
    reference_destroy(&self->race);
}

static stampede_status run(workload *work, int side, double *units, uint64_t *digest,
                           stampede_error *error) {
    (void)error;
    generations *self = work->detail;
    const experiment *plan = &self->race.plan;
    const size_t genes = POPULATION * (size_t)plan->trainee.gene_count;
    const breeding how = {ga_rules(&plan->method), &plan->trainee, 1, 1,
                          side == DEVICE ? work->engines[DEVICE].compute.threads : 1};
    // The first genes serve as random fitnesses.
    const size_t fit = breed_rank_on(how.threads, self->genes, POPULATION, self->ranking);
    breed_next(&how, self->genes, self->ranking, fit, self->genes + genes);
    *units = POPULATION;
    if (digest)
        *digest = digest_add(0, self->genes + genes, genes * sizeof(float));
    return STAMPEDE_OK;
}

stampede_status prepare_ga_breeding(workload *work, stampede_error *error) {
    char population[64];
    format_into(population, sizeof population, "learner.population=%d", POPULATION);
    generations *self = workload_start(work, sizeof *self, release);
    TRY(self ? reference_read(&self->race, (const char *const[]){population, NULL}, error)
             : NO_MEMORY(error));
    const experiment *plan = &self->race.plan;
    self->genes = calloc(POPULATION, 2 * (size_t)plan->trainee.gene_count * sizeof(float));
    self->ranking = calloc(POPULATION, sizeof *self->ranking);
    if (!self->genes || !self->ranking)
        return NO_MEMORY(error);
    breed_first(&(breeding){ga_rules(&plan->method), &plan->trainee, .seed = 1}, self->genes);
    work->run = run;
    work->baseline = "one thread";
    return STAMPEDE_OK;
}
