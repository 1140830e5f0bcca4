#include "host/cast/coach.h"

#include <string.h>

#include "host/controllers/mlp/mlp.h"
#include "host/learners/kinds.h"
#include "kernels/base/random.h"

enum {
    SMALL_GENES = 1500,
    VALIDATE_EVERY = 8, // iterations
    VALIDATION_EPISODES = 512,
};

// A small network learns much sooner by evolution, and a large one by gradients. Both start from
// skill, and cool within the spell.
#define SMALL_LESSON                                                                               \
    "learner: {kind: es, episodes: 8, step_size: 0.25, learning_rate: 0.1, patience: 0, "          \
    "half_life: %d}"
#define LARGE_LESSON "learner: {kind: ppo, discount: 0.99, cooling_iterations: %d}"

typedef struct {
    stage *boards;
    controller trainee;
    config_file config;
    learner method;
    rollout *episodes; // unless the learner plays in worlds of its own
    float *best, *latest;
} lesson;

bool coach_can_train(const controller *original) {
    return original->kind == &mlp_kind;
}

static stampede_status begin(lesson *self, const actor *pupil, int iterations,
                             stampede_error *error) {
    const bool is_small = self->boards->original->gene_count <= SMALL_GENES;
    char yaml[256];
    if (is_small)
        format_into(yaml, sizeof yaml, SMALL_LESSON, (iterations + 2) / 3);
    else
        format_into(yaml, sizeof yaml, LARGE_LESSON, iterations);
    TRY(stage_dress(self->boards, pupil, &self->trainee, error));
    TRY(config_parse(&self->config, self->trainee.name, yaml, error));
    self->config.defaults = learner_defaults(&self->config, false);
    TRY(learner_create(&self->method, &self->config, &self->trainee, error));
    if (is_small)
        TRY(rollout_create(self->boards->device, self->boards->world, &self->trainee,
                           &self->episodes, error));
    return learner_start(&self->method, self->boards->device, self->boards->world, error);
}

static stampede_status train(lesson *self, actor pupil, int iterations, uint32_t round,
                             stampede_error *error) {
    const size_t bytes = (size_t)self->trainee.gene_count * sizeof *self->best;
    const learner_kind *kind = self->method.kind;
    // The seeds of runs have fewer digits than this.
    learner_step step = {self->episodes, .seed = self->boards->seed + ((uint64_t)(round + 1) << 52),
                         .threads = self->boards->device->compute.threads};
    double highest = 0.0;
    for (int done = 0; done <= iterations; step.iteration = (uint32_t)done++) {
        learner_report report;
        if (done > 0)
            TRY(kind->iterate(&self->method, &step, &report, error));
        if ((iterations - done) % VALIDATE_EVERY != 0 && done > 0)
            continue;
        if (done > 0) {
            kind->nominate(&self->method, 1, self->latest);
            pupil.genes = self->latest;
        }
        showing shown = {0};
        TRY(stage_play(self->boards, &pupil, STAMPEDE_STREAM_VALIDATION, VALIDATION_EPISODES,
                       &shown, error));
        if (done == 0 || tally_mean(&shown.reward) > highest) {
            highest = tally_mean(&shown.reward);
            memcpy(self->best, pupil.genes, bytes);
        }
    }
    return STAMPEDE_OK;
}

stampede_status coach_train(stage *boards, actor *pupil, int iterations, uint32_t round,
                            arena *pool, stampede_error *error) {
    const size_t count = (size_t)boards->original->gene_count;
    lesson self = {boards, .best = arena_take(pool, count, sizeof(float)),
                   arena_take(pool, count, sizeof(float))};
    stampede_status status =
        self.best && self.latest ? begin(&self, pupil, iterations, error) : NO_MEMORY(error);
    if (status == STAMPEDE_OK)
        status = train(&self, *pupil, iterations, round, error);
    pupil->genes = self.best;
    learner_destroy(&self.method);
    rollout_destroy(self.episodes);
    config_destroy(&self.config);
    arena_destroy(&self.trainee.pool);
    return status;
}
