#include "bench/cases/cases.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/os.h"
#include "host/base/threads.h"

const bench_case bench_cases[] = {
    {"runner-mlp", "steps/s", prepare_runner_mlp},
    {"wide-network", "steps/s", prepare_runner_mlp_wide},
    {"physiology-step", "steps/s", prepare_physiology_step},
    {"steering-fuzzy", "steps/s", prepare_steering_fuzzy},
    {"flock-vector", "steps/s", prepare_flock_vector},
    {"runner-behaviour", "steps/s", prepare_runner_behaviour},
    {"door-tree", "steps/s", prepare_door_tree},
    {"jump-vector", "steps/s", prepare_jump_vector},
    {"fuzzy-inference", "decisions/s", prepare_fuzzy_inference},
    {"mlp-forward", "decisions/s", prepare_mlp_forward},
    {"mlp-backprop", "samples/s", prepare_mlp_backprop},
    {"mlp-backprop-wide", "samples/s", prepare_mlp_backprop_wide},
    {"mlp-backprop-large", "samples/s", prepare_mlp_backprop_large},
    {"ppo", "steps/s", prepare_ppo},
    {"qtable-update", "updates/s", prepare_qtable_update},
    {"ga-breeding", "children/s", prepare_ga_breeding},
    {"runtime", "decisions/s", prepare_runtime},
    {"runtime-fuzzy", "decisions/s", prepare_runtime_fuzzy},
    {"runtime-race", "runner steps/s", prepare_runtime_race},
    {0},
};

enum {
    ROUNDS = 7
};

#define ROUND_SECONDS 0.15

static const char *twin_name(const engine engines[SIDES]) {
    return engines[BASELINE].compute.backend == STAMPEDE_BACKEND_C ? "the plain-C twin"
                                                                   : "the device itself";
}

void *workload_start(workload *work, size_t detail_size, void (*release)(void *detail)) {
    work->release = release;
    return work->detail = calloc(1, detail_size);
}

static stampede_status time_round(workload *self, int side, double *rate, stampede_error *error) {
    const double start = os_seconds();
    double total = 0.0;
    do {
        double units;
        TRY(self->run(self, side, &units, NULL, error));
        total += units;
    } while (os_seconds() - start < ROUND_SECONDS);
    *rate = total / (os_seconds() - start);
    threads_rest(); // or the twin's idle threads would spin through the device's turn
    return STAMPEDE_OK;
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Keeps the forms of the last subject: earlier ones belong to the case's preparation.
static void note_form(void *context, const char *subject, const char *form, double seconds) {
    bench_result *result = context;
    if (strcmp(subject, result->subject) != 0)
        result->form_count = 0;
    format_into(result->subject, sizeof result->subject, "%s", subject);
    if (result->form_count == MAX_FORMS)
        return;
    format_into(result->forms[result->form_count].name, FORM_NAME_SIZE, "%s", form);
    result->forms[result->form_count++].seconds = seconds;
}

// The sides take turns, so that a noisy machine slows both. Each gives its median.
static stampede_status measure(workload *self, bench_result *result, stampede_error *error) {
    uint64_t digests[SIDES];
    double measured[SIDES][ROUNDS];
    for (int side = 0; side < SIDES; side++)
        TRY(self->run(self, side, &measured[side][0], &digests[side], error));
    threads_rest();
    if (digests[DEVICE] != digests[BASELINE] && self->engines[DEVICE].wrong_answers == 0)
        return FAILED(error,
                      "%s and its baseline gave different results, so their rates cannot be "
                      "compared. Please report this, with the output of 'stampede devices'.",
                      self->engines[DEVICE].on->facts.name);
    // A first turn of the size that is timed, in which the tuner may still be at work.
    TRY(self->run(self, DEVICE, &measured[DEVICE][0], NULL, error));
    for (int round = 0; round < ROUNDS; round++) {
        for (int side = 0; side < SIDES; side++)
            TRY(time_round(self, side, &measured[side][round], error));
    }
    for (int side = 0; side < SIDES; side++)
        qsort(measured[side], ROUNDS, sizeof(double), rising);
    result->rate = measured[DEVICE][ROUNDS / 2];
    result->baseline_rate = measured[BASELINE][ROUNDS / 2];
    result->baseline = self->baseline;
    result->cost = self->cost;
    return STAMPEDE_OK;
}

stampede_status bench_run(const bench_case *chosen, engine engines[SIDES], bench_result *result,
                          stampede_error *error) {
    workload work = {engines, .baseline = twin_name(engines)};
    *result = (bench_result){0};
    engines[DEVICE].report_form = engines[DEVICE].on->facts.type != DEVICE_CPU ? note_form : NULL;
    engines[DEVICE].report_context = result;
    stampede_status status = chosen->prepare(&work, error);
    if (status == STAMPEDE_OK)
        status = measure(&work, result, error);
    engines[DEVICE].report_form = NULL;
    if (work.detail)
        work.release(work.detail);
    free(work.detail);
    return status;
}
