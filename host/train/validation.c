#include "host/train/validation.h"

#include <stdlib.h>

#include "kernels/base/random.h"

stampede_status validation_create(validation *self, const experiment *plan, stampede_error *error) {
    const size_t most = (size_t)plan->validation_candidates;
    self->request = (rollout_request){.episodes = (uint32_t)plan->validation_episodes,
                                      .seed = (uint64_t)plan->seed,
                                      .stream = STAMPEDE_STREAM_VALIDATION};
    self->scores = arena_take(&self->pool, most, sizeof *self->scores);
    self->origins = arena_take(&self->pool, most, sizeof *self->origins);
    return self->scores && self->origins ? STAMPEDE_OK : NO_MEMORY(error);
}

void validation_destroy(validation *self) {
    stampede_error ignored;
    validation_wait(self, &ignored);
    rollout_destroy(self->episodes);
    engine_close(&self->queue);
    free(self->genes);
    arena_destroy(&self->pool);
}

stampede_status validation_nominate(validation *self, experiment *plan, stampede_error *error) {
    learner *method = &plan->method;
    const size_t most = (size_t)plan->validation_candidates;
    const size_t genes = method->kind->nominee_length ? method->kind->nominee_length(method)
                                                      : most * (size_t)plan->trainee.gene_count;
    float *room = realloc(self->genes, (genes + 1) * sizeof *room);
    if (!room)
        return NO_MEMORY(error);
    self->request.genes = self->genes = room;
    self->request.individuals = method->kind->nominate(method, most, room);
    for (size_t i = 0; method->kind->describe_nominee && i < self->request.individuals; i++)
        method->kind->describe_nominee(method, i, self->origins[i], ORIGIN_SIZE);
    return STAMPEDE_OK;
}

void validation_nominate_one(validation *self, const float *genes) {
    self->request.genes = genes;
    self->request.individuals = 1;
}

stampede_status validation_play(validation *self, rollout *episodes, stampede_error *error) {
    const uint64_t steps_before = rollout_get_totals(episodes).steps;
    const double began = os_seconds();
    TRY(rollout_score_all(episodes, &self->request, self->scores, error));
    self->steps = rollout_get_totals(episodes).steps - steps_before;
    self->ended_at = os_seconds();
    self->seconds = self->ended_at - began;
    self->best = 0;
    for (size_t i = 1; i < self->request.individuals; i++) {
        if (self->scores[i].mean_return > self->scores[self->best].mean_return)
            self->best = i;
    }
    return STAMPEDE_OK;
}

static void play_beside(void *context) {
    validation *self = context;
    self->status = validation_play(self, self->episodes, &self->error);
}

stampede_status validation_begin(validation *self, engine *device, const experiment *plan,
                                 stampede_error *error) {
    if (!self->episodes) {
        TRY(engine_open_beside(&self->queue, device, error));
        TRY(rollout_create(&self->queue, &plan->world, &plan->trainee, &self->episodes, error));
    }
    self->thread = os_thread_start(play_beside, self, 0);
    if (!self->thread)
        play_beside(self);
    return STAMPEDE_OK;
}

stampede_status validation_wait(validation *self, stampede_error *error) {
    if (self->thread)
        os_thread_join(self->thread);
    self->thread = NULL;
    if (self->status != STAMPEDE_OK)
        *error = self->error;
    return self->status;
}
