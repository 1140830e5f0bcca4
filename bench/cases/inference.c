// The cases that run a controller alone, on rows of random senses.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/cases/cases.h"
#include "bench/cases/peer.h"
#include "bench/cases/reference.h"
#include "host/base/digest.h"
#include "host/base/embedded.h"
#include "host/engine/infer.h"

enum {
    ROWS = 1 << 20
};

typedef struct {
    reference_race race;
    inference inferences[SIDES];
    float *floats;
    peer fuzzylite;
    float *their_actions;
} decisions;

static void release(void *detail) {
    decisions *self = detail;
    for (int side = 0; side < SIDES; side++)
        inference_destroy(&self->inferences[side]);
    peer_stop(&self->fuzzylite);
    free(self->their_actions);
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

static stampede_status prepare(workload *work, const controller *control, stampede_error *error) {
    decisions *self = work->detail;
    const size_t columns = (size_t)control->senses.count;
    self->floats = calloc(ROWS, columns * sizeof(float));
    if (!self->floats)
        return NO_MEMORY(error);
    draw_senses(control, ROWS, self->floats);
    for (int side = 0; side < SIDES; side++) {
        TRY(inference_create(&self->inferences[side], &work->engines[side], control, error));
        TRY(inference_send(&self->inferences[side], self->floats, ROWS, error));
    }
    work->run = run;
    work->cost = (unit_cost){weight_count(control),
                             (double)((columns + (size_t)control->actions.count) * sizeof(float))};
    return STAMPEDE_OK;
}

// fuzzylite works in float64, so a row on the very edge of a rule may go the other way.
static stampede_status run_fuzzylite(workload *work, int side, double *units, uint64_t *digest,
                                     stampede_error *error) {
    decisions *self = work->detail;
    if (side == DEVICE)
        return run(work, side, units, digest, error);
    const uint64_t wanted = digest ? ROWS : 1;
    TRY(peer_send(&self->fuzzylite, &wanted, sizeof wanted, error));
    TRY(peer_receive(&self->fuzzylite, self->their_actions, wanted * sizeof(float), error));
    *units = ROWS;
    if (!digest)
        return STAMPEDE_OK;
    TRY(run(work, DEVICE, units, digest, error));
    int differing = 0;
    for (int row = 0; row < ROWS; row++)
        differing += fabsf(self->their_actions[row] - self->floats[row]) <= 1e-5f ? 0 : 1;
    if (differing > ROWS / 100000)
        return FAILED(error,
                      "libfuzzylite gave another action in %d of %d rows, so its rate cannot be "
                      "compared. Please report this.",
                      differing, ROWS);
    return STAMPEDE_OK;
}

stampede_status prepare_fuzzy_inference(workload *work, stampede_error *error) {
    decisions *self = workload_start(work, sizeof *self, release);
    TRY(self ? reference_read(&self->race, NULL, error) : NO_MEMORY(error));
    const controller *control = &self->race.pacesetter;
    TRY(prepare(work, control, error));
    if (!peer_start(&self->fuzzylite, "stampede-fuzzylite"))
        return STAMPEDE_OK;
    work->baseline = "libfuzzylite";
    work->run = run_fuzzylite;
    self->their_actions = calloc(ROWS, sizeof(float));
    if (!self->their_actions)
        return NO_MEMORY(error);
    const char *fll = embedded_find(control->name);
    const uint64_t sizes[] = {(uint64_t)work->engines[BASELINE].on->facts.compute_units, ROWS,
                              strlen(fll)};
    TRY(peer_send(&self->fuzzylite, sizes, sizeof sizes, error));
    TRY(peer_send(&self->fuzzylite, fll, strlen(fll), error));
    return peer_send(&self->fuzzylite, self->floats,
                     ROWS * (size_t)control->senses.count * sizeof(float), error);
}

stampede_status prepare_mlp_forward(workload *work, stampede_error *error) {
    decisions *self = workload_start(work, sizeof *self, release);
    TRY(self ? reference_read(&self->race, NULL, error) : NO_MEMORY(error));
    controller *control = &self->race.plan.trainee;
    draw_weights(control);
    return prepare(work, control, error);
}
