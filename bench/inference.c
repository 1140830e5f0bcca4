// The cases that run a controller alone, on rows of random senses.
#include <stdlib.h>

#include "bench/cases.h"
#include "bench/reference.h"
#include "host/base/digest.h"
#include "host/engine/infer.h"

enum {
    ROWS = 1 << 20
};

typedef struct {
    reference_race race;
    inference inferences[SIDES];
    float *floats;
} decisions;

static void release(void *detail) {
    decisions *self = detail;
    for (int side = 0; side < SIDES; side++)
        inference_destroy(&self->inferences[side]);
    free(self->floats);
    reference_destroy(&self->race);
}

static stampede_status run(workload *work, int side, double *units, uint64_t *digest,
                           stampede_error *error) {
    decisions *self = work->detail;
    // Timed runs fetch one row, so they time the kernel and not the transfer.
    TRY(inference_run(&self->inferences[side], self->floats, digest ? ROWS : 1, error));
    *units = ROWS;
    if (digest)
        *digest = digest_add(0, self->floats, ROWS * sizeof(float));
    return STAMPEDE_OK;
}

static stampede_status prepare(workload *work, const controller *brain, stampede_error *error) {
    decisions *self = work->detail;
    const size_t columns = (size_t)brain->senses.count;
    self->floats = calloc(ROWS, columns * sizeof(float));
    if (!self->floats)
        return NO_MEMORY(error);
    for (size_t i = 0; i < ROWS * columns; i++) {
        const port *sense = &brain->senses.items[i % columns];
        self->floats[i] = sense->low + uniform_at(i) * (sense->high - sense->low);
    }
    for (int side = 0; side < SIDES; side++) {
        TRY(inference_create(&self->inferences[side], &work->engines[side], brain, error));
        TRY(inference_send(&self->inferences[side], self->floats, ROWS, error));
    }
    work->run = run;
    return STAMPEDE_OK;
}

stampede_status prepare_fuzzy_inference(workload *work, stampede_error *error) {
    decisions *self = workload_start(work, sizeof *self, release);
    TRY(self ? reference_read(&self->race, NULL, error) : NO_MEMORY(error));
    return prepare(work, &self->race.pacesetter, error);
}

stampede_status prepare_mlp_forward(workload *work, stampede_error *error) {
    decisions *self = workload_start(work, sizeof *self, release);
    TRY(self ? reference_read(&self->race, NULL, error) : NO_MEMORY(error));
    controller *brain = &self->race.plan.brain;
    for (int gene = 0; gene < brain->gene_count; gene++)
        brain->genes[gene] = uniform_at((size_t)gene) - 0.5f;
    return prepare(work, brain, error);
}
