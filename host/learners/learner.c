#include "host/learners/learner.h"

#include <math.h>
#include <string.h>

#include "host/base/arena.h"
#include "kernels/base/random.h"

stampede_status learner_check_memory(const learner *self, const config_file *config,
                                     size_t population, double copies, double more_bytes,
                                     stampede_error *error) {
    const int genes = self->trainee->gene_count;
    // Each also has a score, a fitness and a rank.
    const double each = copies * genes * sizeof(float) + sizeof(rollout_score) + 24;
    return error_at(memory_check((double)population * each + more_bytes,
                                 "Make the population or the controller smaller.", error,
                                 "a population of %s with %s genes each",
                                 show_count(population).chars, show_count((uint64_t)genes).chars),
                    error, config_where(config, "learner", "population"));
}

stampede_status learner_start(learner *self, engine *device, const scenario *world,
                              stampede_error *error) {
    return self->kind->start ? self->kind->start(self, device, world, error) : STAMPEDE_OK;
}

stampede_status learner_fetch(learner *self, stampede_error *error) {
    return self->kind->fetch ? self->kind->fetch(self, error) : STAMPEDE_OK;
}

void learner_save(const learner *self, archive *store) {
    self->kind->expose(self, store, self->group);
}

void learner_save_worlds(const learner *self, archive *store) {
    if (self->kind->expose_worlds)
        self->kind->expose_worlds(self, store, self->group);
}

static stampede_status fill_arrays(const archive *own, const archive *store,
                                   stampede_error *error) {
    if (own->failed)
        return NO_MEMORY(error);
    for (int i = 0; i < own->count; i++) {
        named_array stored = own->arrays[i];
        TRY(archive_get(store, "", &stored, error));
        memcpy((void *)own->arrays[i].data, stored.data, array_bytes(&stored));
    }
    return STAMPEDE_OK;
}

stampede_status learner_load(learner *self, const archive *store, stampede_error *error) {
    if (self->kind->resize)
        TRY(self->kind->resize(self, store, self->group, error));
    archive own = {0};
    learner_save(self, &own);
    learner_save_worlds(self, &own);
    const stampede_status status = fill_arrays(&own, store, error);
    archive_destroy(&own);
    if (status == STAMPEDE_OK && !self->kind->accept(self))
        return archive_refuse(store, self->group, "*", "holds values out of range", error);
    return status;
}

void learner_destroy(learner *self) {
    if (self->detail && self->kind->stop)
        self->kind->stop(self);
    arena_destroy(&self->pool);
    *self = (learner){0};
}

rollout_request learner_request(const learner_step *step, rollout_request request) {
    request.seed = step->seed;
    request.stream = STAMPEDE_STREAM_TRAINING;
    request.iteration = step->iteration;
    request.stop = step->stop;
    request.ease = step->ease;
    return request;
}

float gene_unit(const gene_spec *spec) {
    const float range = spec->high - spec->low;
    return spec->is_integer ? 0.5f * range : spec->spread > 0.0f ? spec->spread : 0.1f * range;
}

void learner_key(const learner_step *step, uint32_t number, uint32_t key[2]) {
    stampede_derive_key((uint32_t)step->seed, (uint32_t)(step->seed >> 32), STAMPEDE_STREAM_LEARNER,
                        step->iteration, number, key);
}

learner_report learner_summarise(const rollout_score *scores, size_t individuals) {
    learner_report report = {
        .best_return = -INFINITY, .individuals = individuals, .update_rms = NAN};
    for (size_t i = 0; i < individuals; i++) {
        if (scores[i].faulty_episode == NO_EPISODE) {
            report.best_return = fmax(report.best_return, scores[i].mean_return);
            report.mean_return += scores[i].mean_return;
            report.success_rate += scores[i].success_rate;
        } else if (report.faulty_individuals++ == 0) {
            report.first_faulty = i;
            report.fault = scores[i];
        }
    }
    const double sound = fmax((double)(individuals - report.faulty_individuals), 1.0);
    report.mean_return /= sound;
    report.success_rate /= sound;
    return report;
}
