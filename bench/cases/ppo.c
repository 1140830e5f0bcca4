// The case that trains by PPO: whole iterations of the reference race, from collecting to the last
// update, with 64-64 networks.
#include "bench/cases/cases.h"
#include "bench/cases/reference.h"
#include "host/controllers/mlp/mlp.h"

enum {
    EPOCHS = 2
};

typedef struct {
    reference_race races[SIDES];
    uint32_t iterations[SIDES];
} trainings;

static void release(void *detail) {
    for (int side = 0; side < SIDES; side++)
        reference_destroy(&((trainings *)detail)->races[side]);
}

static stampede_status run(workload *work, int side, double *units, uint64_t *digest,
                           stampede_error *error) {
    trainings *self = work->detail;
    learner *method = &self->races[side].plan.method;
    learner_report report;
    const learner_step step = {.seed = 1, .iteration = self->iterations[side]++};
    TRY(method->kind->iterate(method, &step, &report, error));
    *units = (double)report.own_steps;
    if (digest) {
        archive state = {0};
        learner_save(method, &state);
        *digest = archive_digest(&state);
        archive_destroy(&state);
    }
    return STAMPEDE_OK;
}

// A step passes forward through both networks. In each epoch it does so again, then to the weights'
// gradients, and back to all but the inputs.
static double step_cost(const controller *trainee) {
    const mlp_shape shape = mlp_shape_of(trainee);
    const double unused_by_value =
        (double)shape.widths[shape.layer_count - 1] * (shape.widths[shape.layer_count] - 1);
    const double both = 2.0 * weight_count(trainee) - unused_by_value;
    return both + EPOCHS * (3.0 * both - 2.0 * shape.widths[0] * shape.widths[1]);
}

stampede_status prepare_ppo(workload *work, stampede_error *error) {
    // A GPU needs many worlds, and large batches.
    const bool on_cpu = work->engines[DEVICE].on->facts.type == DEVICE_CPU;
    const char *const settings[] = {"learner={kind: ppo, discount: 0.99, segments: 1, epochs: 2}",
                                    on_cpu ? "learner.worlds=256" : "learner.worlds=32768",
                                    on_cpu ? "learner.batch=1024" : "learner.batch=65536",
                                    "controller.hidden=[64, 64]", NULL};
    trainings *self = workload_start(work, sizeof *self, release);
    if (!self)
        return NO_MEMORY(error);
    for (int side = 0; side < SIDES; side++) {
        experiment *plan = &self->races[side].plan;
        TRY(reference_read(&self->races[side], settings, error));
        TRY(learner_start(&plan->method, &work->engines[side], &plan->world, error));
    }
    work->run = run;
    work->cost.multiply_adds = step_cost(&self->races[DEVICE].plan.trainee);
    return STAMPEDE_OK;
}
