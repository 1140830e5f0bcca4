// The case that learns a Q-table: one whole iteration, from exploring to the updated table.
#include "bench/cases/cases.h"
#include "bench/cases/reference.h"

enum {
    WARM_ITERATIONS = 20,
    WARM = SIDES, // the learner whose table every run starts from
};

typedef struct {
    reference_race races[SIDES + 1];
    archive warm;
} tables;

static void release(void *detail) {
    tables *self = detail;
    archive_destroy(&self->warm);
    for (int i = 0; i <= WARM; i++)
        reference_destroy(&self->races[i]);
}

static double visits_in(const archive *state) {
    const named_array *visits = archive_find(state, "learner", "visits");
    int64_t total = 0;
    for (size_t cell = 0; visits && cell < visits->shape[0] * visits->shape[1]; cell++)
        total += ((const int64_t *)visits->data)[cell];
    return (double)total;
}

static stampede_status iterate(learner *method, uint32_t iteration, stampede_error *error) {
    learner_report report;
    return method->kind->iterate(method, &(learner_step){.seed = 1, .iteration = iteration},
                                 &report, error);
}

static stampede_status run(workload *work, int side, double *units, uint64_t *digest,
                           stampede_error *error) {
    tables *self = work->detail;
    learner *method = &self->races[side].plan.method;
    TRY(learner_load(method, &self->warm, error));
    TRY(iterate(method, WARM_ITERATIONS, error));
    archive state = {0};
    learner_save(method, &state);
    *units = visits_in(&state) - visits_in(&self->warm);
    if (digest)
        *digest = archive_digest(&state);
    archive_destroy(&state);
    return STAMPEDE_OK;
}

stampede_status prepare_qtable_update(workload *work, stampede_error *error) {
    const char *const settings[] = {"controller.kind=qtable",        "learner.kind=qlearn",
                                    "learner.episodes=16384",        "learner.discount=0.999",
                                    "learner.cooling_iterations=20", NULL};
    tables *self = workload_start(work, sizeof *self, release);
    if (!self)
        return NO_MEMORY(error);
    for (int i = 0; i <= WARM; i++) {
        experiment *plan = &self->races[i].plan;
        TRY(reference_read(&self->races[i], settings, error));
        TRY(learner_start(&plan->method, &work->engines[i == WARM ? DEVICE : i], &plan->world,
                          error));
    }
    for (uint32_t iteration = 0; iteration < WARM_ITERATIONS; iteration++)
        TRY(iterate(&self->races[WARM].plan.method, iteration, error));
    learner_save(&self->races[WARM].plan.method, &self->warm);
    work->run = run;
    return STAMPEDE_OK;
}
