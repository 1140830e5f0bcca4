// The cases that play whole episodes.
#include <stdlib.h>

#include "bench/cases/cases.h"
#include "bench/cases/reference.h"
#include "host/base/digest.h"
#include "host/base/embedded.h"
#include "host/controllers/behaviour/behaviour.h"
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"
#include "host/learners/evolution/breed.h"
#include "kernels/base/random.h"

enum {
    RACERS = 1024,
    RACES = 64,
    WIDE_RACERS = 16,
    WIDE_RACES = 256, // Lanes serve one such network at a time, and idle as its races run out.
    WARM_GENERATIONS = 30,
    JUMPERS = 256,
    FLEETS = 32,
    FLEET_EPISODES = 4,
    GPU_JOBS = 1 << 20,
};

#define WARMING "learner.population=1024", "learner.episodes=16"

typedef struct {
    reference_race race;
    controller written; // for a case that starts from a text. Its world is in `race.plan`
    float *genes;
    size_t individuals, values;
    uint32_t episodes_each;
    rollout *episodes[SIDES];
    rollout_score scores[RACERS];
} races;

static void release(void *detail) {
    races *self = detail;
    for (int side = 0; side < SIDES; side++)
        rollout_destroy(self->episodes[side]);
    free(self->genes);
    controller_destroy(&self->written);
    reference_destroy(&self->race);
}

static stampede_status run(workload *work, int side, double *units, uint64_t *digest,
                           stampede_error *error) {
    races *self = work->detail;
    // The cases are sized for a CPU. To be full, a GPU plays more episodes in its timed turns.
    size_t episodes = self->episodes_each;
    const size_t crowd = 1 + (size_t)self->race.plan.world.seats / 8;
    while (!digest && work->engines[side].on->facts.type != DEVICE_CPU &&
           self->individuals * episodes * crowd < GPU_JOBS)
        episodes *= 2;
    const rollout_request request = {self->genes, self->individuals, (uint32_t)episodes, 1,
                                     .stream = STAMPEDE_STREAM_EVALUATION};
    const uint64_t before = rollout_get_totals(self->episodes[side]).steps;
    TRY(rollout_score_all(self->episodes[side], &request, self->scores, error));
    *units = (double)(rollout_get_totals(self->episodes[side]).steps - before);
    // Each individual's values are read, and each episode's record is written and read.
    const size_t record_words = rollout_record_words(self->episodes[side]);
    const size_t words = self->individuals * (self->values + 2 * episodes * record_words);
    work->cost.bytes = (double)(words * sizeof(float)) / *units;
    if (digest)
        *digest = digest_add(0, self->scores, sizeof self->scores);
    return STAMPEDE_OK;
}

static stampede_status compile(workload *work, const controller *control, size_t individuals,
                               uint32_t episodes, stampede_error *error) {
    races *self = work->detail;
    for (int side = 0; side < SIDES; side++)
        TRY(rollout_create(&work->engines[side], &self->race.plan.world, control,
                           &self->episodes[side], error));
    work->run = run;
    work->cost.multiply_adds = weight_count(control);
    self->values = (size_t)control->value_count;
    self->individuals = individuals;
    self->episodes_each = episodes;
    self->genes = calloc(individuals, (size_t)control->gene_count * sizeof(float));
    return self->genes ? STAMPEDE_OK : NO_MEMORY(error);
}

// Random networks mostly drop out in the first seconds, so the population is first evolved a
// little: it then runs whole races, as it does for nearly all of a training run.
static stampede_status prepare_evolved(workload *work, size_t individuals, stampede_error *error) {
    races *self = work->detail;
    experiment *plan = &self->race.plan;
    TRY(compile(work, &plan->trainee, individuals, RACES, error));
    TRY(learner_start(&plan->method, &work->engines[DEVICE], &plan->world, error));
    for (uint32_t generation = 0; generation < WARM_GENERATIONS; generation++) {
        const learner_step step = {self->episodes[DEVICE], 1, generation,
                                   .threads = work->engines[DEVICE].compute.threads};
        learner_report report;
        TRY(plan->method.kind->iterate(&plan->method, &step, &report, error));
    }
    plan->method.kind->nominate(&plan->method, individuals, self->genes);
    return STAMPEDE_OK;
}

static stampede_status prepare(workload *work, const char *const *settings, size_t individuals,
                               stampede_error *error) {
    races *self = workload_start(work, sizeof *self, release);
    TRY(self ? reference_read(&self->race, settings, error) : NO_MEMORY(error));
    return prepare_evolved(work, individuals, error);
}

stampede_status prepare_runner_mlp(workload *work, stampede_error *error) {
    return prepare(work, (const char *const[]){WARMING, NULL}, RACERS, error);
}

// Without the margin reward a finisher does not wait, so nearly every step asks the network.
stampede_status prepare_runner_mlp_wide(workload *work, stampede_error *error) {
    const char *const settings[] = {"learner.population=64", "learner.episodes=16",
                                    "controller.hidden=[64,64]", "parameters.margin_reward=false",
                                    NULL};
    TRY(prepare(work, settings, WIDE_RACERS, error));
    ((races *)work->detail)->episodes_each = WIDE_RACES;
    return STAMPEDE_OK;
}

// One runner and the smallest controller there is, so that the step is nearly all of the work.
stampede_status prepare_physiology_step(workload *work, stampede_error *error) {
    const char *const settings[] = {
        WARMING, "seats=1", "opponents=", "controller.hidden=[]", "controller.senses=speed_mps",
        NULL};
    return prepare(work, settings, RACERS, error);
}

// For a case that has a world of its own, and not the reference race.
static stampede_status start_from(workload *work, const char *config, stampede_error *error) {
    races *self = workload_start(work, sizeof *self, release);
    if (!self)
        return NO_MEMORY(error);
    TRY(config_parse(&self->race.plan.config, "bench", config, error));
    return experiment_take(&self->race.plan, NULL, error);
}

static stampede_status prepare_first_generation(workload *work, const controller *control,
                                                breeding_rules rules, uint32_t episodes,
                                                stampede_error *error) {
    TRY(compile(work, control, (size_t)rules.population, episodes, error));
    breed_first(&(breeding){&rules, control, .seed = 1}, ((races *)work->detail)->genes);
    return STAMPEDE_OK;
}

// Weights and radii from all over their ranges, each for a flock of 48.
stampede_status prepare_flock_vector(workload *work, stampede_error *error) {
    TRY(start_from(work, "{task: flock, controller: vector}", error));
    const controller *control = &((races *)work->detail)->race.plan.trainee;
    return prepare_first_generation(work, control, (breeding_rules){FLEETS}, FLEET_EPISODES, error);
}

// The shipped rule base and mutations of it, each driving 40 cars.
stampede_status prepare_steering_fuzzy(workload *work, stampede_error *error) {
    TRY(start_from(work, "task: steering", error));
    races *self = work->detail;
    const char *path = "configs/steering-start.fll";
    TRY(controller_from_text(&self->written, &fuzzy_kind, path, embedded_find(path),
                             &self->race.plan.world.task.ports, error));
    TRY(fuzzy_make_trainable(&self->written, error));
    const breeding_rules rules = {FLEETS, .mutation_rate = 0.1f, .mutation_levels = 1};
    return prepare_first_generation(work, &self->written, rules, FLEET_EPISODES, error);
}

// Every individual is another tree, which the kernel interprets.
stampede_status prepare_door_tree(workload *work, stampede_error *error) {
    const char *config =
        "{task: door, controller: tree, learner: {kind: gp, population: 1024, episodes: 16}}";
    TRY(start_from(work, config, error));
    return prepare_evolved(work, RACERS, error);
}

// Random genes. Each figure runs up and jumps, and most of them fall.
stampede_status prepare_jump_vector(workload *work, stampede_error *error) {
    TRY(start_from(work, "{task: jump, controller: vector}", error));
    const controller *control = &((races *)work->detail)->race.plan.trainee;
    return prepare_first_generation(work, control, (breeding_rules){JUMPERS}, 1, error);
}

// Each runner has other numbers, and each lane is in a state of its own.
stampede_status prepare_runner_behaviour(workload *work, stampede_error *error) {
    static const char states[] =
        "go_to: {finish: distance_left_m < 20 (5..40) and adp_j > 2000 (500..4000)}\n"
        "states:\n"
        "  set off:\n"
        "    script: [{seconds: 1..2, acceleration_mps2: 2}, {seconds: 1, acceleration_mps2: 1}]\n"
        "    go_to: {cruise: done}\n"
        "  cruise:\n"
        "    go_to: {recover: energy_j < 2000..4000}\n"
        "    states:\n"
        "      hold: {do: {acceleration_mps2: 5..7 - speed_mps}, go_to: {pass: gap_m < -5..0}}\n"
        "      pass:\n"
        "        min_seconds: 0..2\n"
        "        do: {acceleration_mps2: 6..8 - speed_mps}\n"
        "        go_to: {hold: gap_m > 0..5}\n"
        "  recover:\n"
        "    do: {acceleration_mps2: 3..5 - speed_mps}\n"
        "    go_to: {cruise: energy_j > 4000..6000}\n"
        "  finish: {do: {acceleration_mps2: 7..9 - speed_mps}}\n";
    races *self = workload_start(work, sizeof *self, release);
    TRY(self ? reference_read(&self->race, NULL, error) : NO_MEMORY(error));
    controller *control = &self->written;
    TRY(controller_from_text(control, &behaviour_kind, "bench", states,
                             &self->race.plan.world.task.ports, error));
    TRY(behaviour_make_trainable(control, error));
    const breeding_rules rules = {RACERS, .mutation_rate = 1.0f, .mutation_size = 0.5f};
    return prepare_first_generation(work, control, rules, RACES, error);
}
