#include "bench/cases.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/clock.h"
#include "host/base/digest.h"
#include "host/base/embedded.h"
#include "host/base/threads.h"
#include "host/engine/infer.h"
#include "host/learners/ga.h"
#include "host/train/experiment.h"
#include "kernels/base/random.h"

enum {
    DEVICE,
    BASELINE,
    SIDES,
};

enum {
    ROUNDS = 7,
    RACERS = 1024,
    RACES = 64,
    WARM_GENERATIONS = 30,
    INFERENCE_ROWS = 1 << 20,
    BRED_POPULATION = 100000,
};

#define ROUND_SECONDS 0.15

// One case's work, on both sides. Starts as {0}.
typedef struct workload {
    bench_engines *engines;
    archive stored; // the pace-setter, for the config to name
    controller pacesetter;
    experiment plan;
    const float *genes;
    rollout *episodes[SIDES];
    rollout_score scores[RACERS];
    inference inferences[SIDES];
    float *floats;
    ranked_individual *ranking;
    // Does the work once, and gives how much that was. With `digest`, it also hashes the result.
    stampede_status (*run)(struct workload *self, int side, double *units, uint64_t *digest,
                           stampede_error *error);
} workload;

static engine *engine_of(workload *self, int side) {
    return side == DEVICE ? &self->engines->device : &self->engines->twin;
}

// The reference race and a 6-16-5 network, changed by `settings`.
static stampede_status read_plan(workload *self, const char *const *settings,
                                 stampede_error *error) {
    static const char config[] =
        "task: runner\n"
        "parameters: {margin_reward: true}\n"
        "opponents: '" STORED_PREFIX "pacesetter'\n"
        "controller:\n"
        "  senses: [distance_left_m, speed_mps, gap_m, adp_j, glycogen_j, efficiency]\n"
        "  hidden: [16]\n"
        "learner: {population: 1024, episodes: 16}\n";
    const char *path = "configs/pacesetter.fll";
    TRY(controller_from_fll(&self->pacesetter, path, embedded_find(path), NULL, error));
    self->stored.name = path;
    controller_save(&self->pacesetter, self->pacesetter.genes, &self->stored,
                    "scenario/pacesetter");
    TRY(config_parse(&self->plan.config, "bench", config, error));
    TRY(config_override(&self->plan.config, settings, error));
    return experiment_take(&self->plan, &self->stored, error);
}

static stampede_status run_races(workload *self, int side, double *units, uint64_t *digest,
                                 stampede_error *error) {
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
static stampede_status prepare_races(workload *self, const char *const *settings,
                                     stampede_error *error) {
    experiment *plan = &self->plan;
    TRY(read_plan(self, settings, error));
    for (int side = 0; side < SIDES; side++)
        TRY(rollout_create(engine_of(self, side), &plan->world, &plan->brain, &self->episodes[side],
                           error));
    for (uint32_t generation = 0; generation < WARM_GENERATIONS; generation++) {
        const learner_step step = {self->episodes[DEVICE], 1, generation,
                                   .threads = self->engines->device.compute.threads};
        learner_report report;
        TRY(plan->method.kind->iterate(&plan->method, &step, &report, error));
    }
    self->floats = calloc(RACERS, (size_t)plan->brain.gene_count * sizeof(float));
    if (!self->floats)
        return NO_MEMORY(error);
    plan->method.kind->nominate(&plan->method, RACERS, self->floats);
    self->genes = self->floats;
    self->run = run_races;
    return STAMPEDE_OK;
}

static stampede_status prepare_runner_mlp(workload *self, stampede_error *error) {
    return prepare_races(self, NULL, error);
}

// One runner and the smallest controller there is, so that the step is nearly all of the work.
static stampede_status prepare_physiology(workload *self, stampede_error *error) {
    const char *const settings[] = {"seats=1", "opponents=", "controller.hidden=[]",
                                    "controller.senses=speed_mps", NULL};
    return prepare_races(self, settings, error);
}

static stampede_status run_inference(workload *self, int side, double *units, uint64_t *digest,
                                     stampede_error *error) {
    // Timed runs fetch one row, so they time the kernel and not the transfer.
    TRY(inference_run(&self->inferences[side], self->floats, digest ? INFERENCE_ROWS : 1, error));
    *units = INFERENCE_ROWS;
    if (digest)
        *digest = digest_add(0, self->floats, INFERENCE_ROWS * sizeof(float));
    return STAMPEDE_OK;
}

static float uniform_at(size_t index) {
    uint32_t words[4] = {(uint32_t)index, 0, 0, 0};
    stampede_philox(1, 0, words);
    return stampede_word_uniform(words[0]);
}

static stampede_status prepare_inference(workload *self, const controller *brain,
                                         stampede_error *error) {
    const size_t columns = (size_t)brain->senses.count;
    self->floats = calloc(INFERENCE_ROWS, columns * sizeof(float));
    if (!self->floats)
        return NO_MEMORY(error);
    for (size_t i = 0; i < INFERENCE_ROWS * columns; i++) {
        const port *sense = &brain->senses.items[i % columns];
        self->floats[i] = sense->low + uniform_at(i) * (sense->high - sense->low);
    }
    for (int side = 0; side < SIDES; side++) {
        TRY(inference_create(&self->inferences[side], engine_of(self, side), brain, error));
        TRY(inference_send(&self->inferences[side], self->floats, INFERENCE_ROWS, error));
    }
    self->run = run_inference;
    return STAMPEDE_OK;
}

static stampede_status prepare_fuzzy(workload *self, stampede_error *error) {
    TRY(read_plan(self, NULL, error));
    return prepare_inference(self, &self->pacesetter, error);
}

static stampede_status prepare_forward(workload *self, stampede_error *error) {
    TRY(read_plan(self, NULL, error));
    for (int gene = 0; gene < self->plan.brain.gene_count; gene++)
        self->plan.brain.genes[gene] = uniform_at((size_t)gene) - 0.5f;
    return prepare_inference(self, &self->plan.brain, error);
}

static stampede_status run_breeding(workload *self, int side, double *units, uint64_t *digest,
                                    stampede_error *error) {
    (void)error;
    const size_t genes = BRED_POPULATION * (size_t)self->plan.brain.gene_count;
    const breeding how = {ga_rules(&self->plan.method), &self->plan.brain, 1, 1,
                          side == DEVICE ? self->engines->device.compute.threads : 1};
    // The first genes serve as random fitnesses.
    const size_t fit = breed_rank(self->floats, BRED_POPULATION, self->ranking);
    breed_next(&how, self->floats, self->ranking, fit, self->floats + genes);
    *units = BRED_POPULATION;
    if (digest)
        *digest = digest_add(0, self->floats + genes, genes * sizeof(float));
    return STAMPEDE_OK;
}

static stampede_status prepare_breeding(workload *self, stampede_error *error) {
    char population[64];
    format_into(population, sizeof population, "learner.population=%d", BRED_POPULATION);
    TRY(read_plan(self, (const char *const[]){population, NULL}, error));
    self->floats = calloc(BRED_POPULATION, 2 * (size_t)self->plan.brain.gene_count * sizeof(float));
    self->ranking = calloc(BRED_POPULATION, sizeof *self->ranking);
    if (!self->floats || !self->ranking)
        return NO_MEMORY(error);
    breed_first(&(breeding){ga_rules(&self->plan.method), &self->plan.brain, .seed = 1},
                self->floats);
    self->run = run_breeding;
    return STAMPEDE_OK;
}

static stampede_status time_round(workload *self, int side, double *rate, stampede_error *error) {
    const double start = clock_seconds();
    double total = 0.0;
    do {
        double units;
        TRY(self->run(self, side, &units, NULL, error));
        total += units;
    } while (clock_seconds() - start < ROUND_SECONDS);
    *rate = total / (clock_seconds() - start);
    threads_rest(); // or the twin's idle threads would spin through the device's turn
    return STAMPEDE_OK;
}

static int rising(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// The sides take turns, so that a noisy machine slows both. Each gives its median.
static stampede_status measure(workload *self, bench_rates *rates, stampede_error *error) {
    uint64_t digests[SIDES];
    double measured[SIDES][ROUNDS];
    for (int side = 0; side < SIDES; side++)
        TRY(self->run(self, side, &measured[side][0], &digests[side], error));
    threads_rest();
    if (digests[DEVICE] != digests[BASELINE] && self->engines->device.wrong_answers == 0)
        return FAILED(error,
                      "%s and its baseline gave different results, so their rates cannot be "
                      "compared. Please report this, with the output of 'stampede devices'.",
                      self->engines->device.on->facts.name);
    for (int round = 0; round < ROUNDS; round++) {
        for (int side = 0; side < SIDES; side++)
            TRY(time_round(self, side, &measured[side][round], error));
    }
    for (int side = 0; side < SIDES; side++)
        qsort(measured[side], ROUNDS, sizeof(double), rising);
    *rates = (bench_rates){measured[DEVICE][ROUNDS / 2], measured[BASELINE][ROUNDS / 2]};
    return STAMPEDE_OK;
}

stampede_status bench_run(const bench_case *chosen, bench_engines *engines, bench_rates *rates,
                          stampede_error *error) {
    workload *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    self->engines = engines;
    stampede_status status = chosen->prepare(self, error);
    if (status == STAMPEDE_OK)
        status = measure(self, rates, error);
    for (int side = 0; side < SIDES; side++) {
        rollout_destroy(self->episodes[side]);
        inference_destroy(&self->inferences[side]);
    }
    free(self->floats);
    free(self->ranking);
    experiment_destroy(&self->plan);
    archive_destroy(&self->stored);
    controller_destroy(&self->pacesetter);
    free(self);
    return status;
}

const bench_case bench_cases[] = {
    {"runner-mlp", "steps/s", "the plain-C twin", prepare_runner_mlp},
    {"physiology-step", "steps/s", "the plain-C twin", prepare_physiology},
    {"fuzzy-inference", "decisions/s", "the plain-C twin", prepare_fuzzy},
    {"mlp-forward", "decisions/s", "the plain-C twin", prepare_forward},
    {"ga-breeding", "children/s", "one thread", prepare_breeding},
    {0},
};
