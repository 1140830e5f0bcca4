// The `imitate` learner: trains a network to act as recordings do. Its champion is the network with
// the least loss on the held-out episodes, whatever that scores in the task.
#include <math.h>
#include <string.h>

#include "host/learners/imitation/examples.h"
#include "host/learners/learner.h"
#include "host/learners/policy/scales.h"
#include "kernels/base/random.h"

enum {
    OLD_AGE = 1 << 24,       // updates after which Adam has long been warm
    HALVING_ITERATIONS = 20, // after which the learning rate is a half, then a third, and so on
};

enum {
    LOSS,
    AGREEMENT,
    FIGURES,
};

typedef struct {
    example_rules rules;
    int64_t batch, updates, patience;
    float learning_rate;

    example_set examples;
    backprop trainer;
    growing_buffer sent, verdicts;
    float *fetched;              // [held-out example][FIGURES]
    float *parts[NETWORK_PARTS]; // for standardised inputs
    float *best;                 // as an ordinary mlp's genes
    float best_figures[FIGURES];
    int64_t stale; // iterations since the best
    int64_t digest;
} imitation;

static const config_key keys[] = {
    {"recordings", KEY_PATHS, KEY_FREE_ON_RESUME, offsetof(imitation, rules.recordings),
     .help = "The CSV files to learn from. Required."},
    {"seats", KEY_INTEGERS, .offset = offsetof(imitation, rules.seats), .low = 0, MAX_SEATS - 1,
     .help = "The recorded seats to imitate; the learner's own if none are listed."},
    {"held_out", KEY_REAL, .offset = offsetof(imitation, rules.held_out), "0.2", 0, 0.9,
     .help = "The share of the episodes that only judge the network. At 0.2 they are the last, and "
             "every fifth before it."},
    {"patience", KEY_INTEGER, .offset = offsetof(imitation, patience), "30", 1, 1e8,
     .help = "The run ends after so many iterations with no lower loss on those."},
    {"learning_rate", KEY_REAL, .offset = offsetof(imitation, learning_rate), "0.003", 1e-9, 100,
     .help = "Adam's first learning rate. It is a half after 20 iterations, and a third after 40."},
    {"batch", KEY_INTEGER, .offset = offsetof(imitation, batch), "256", 1, MAX_BATCH,
     .help = "Ticks in a gradient step, rounded up."},
    {"updates", KEY_INTEGER, .offset = offsetof(imitation, updates), "64", 1, 1e6,
     .help = "Gradient steps in an iteration."},
    {0},
};

// As ppo's, which can then go on from it.
static const config_default defaults[] = {
    {"controller.hidden", {"64", "64"}},
    {"controller.activation", {"tanh"}},
    {"validation.episodes", {"64"}},
    {"iterations", {"1000"}},
    {0},
};

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    imitation *own = self->detail;
    if (own->rules.recordings.count == 0)
        return BAD_INPUT(error,
                         "%s: imitate needs play to learn from. Set learner.recordings to a list "
                         "of CSV files; docs/guide/recordings.md says how to make them.",
                         self->where);
    if (mlp_words(self->trainee) > 0)
        return BAD_INPUT(error,
                         "%s: imitate learns from single ticks, so it cannot train a memory. Set "
                         "controller.memory to 0; ppo can add one afterwards, with --from.",
                         config_where(config, "controller", "memory"));
    const size_t genes = (size_t)self->trainee->gene_count;
    bool made = (own->best = arena_take(&self->pool, genes, sizeof(float))) != NULL;
    for (int part = 0; part < NETWORK_PARTS; part++)
        made &= (own->parts[part] = arena_take(&self->pool, genes, sizeof(float))) != NULL;
    own->examples.scales =
        arena_take(&self->pool, (size_t)mlp_shape_of(self->trainee).widths[0], sizeof(input_scale));
    return made && own->examples.scales ? STAMPEDE_OK : NO_MEMORY(error);
}

static stampede_status send_examples(learner *self, backend *on, stampede_error *error) {
    imitation *own = self->detail;
    example_set *examples = &own->examples;
    const size_t rows = examples->held_out + examples->learnt;
    const size_t size = rows * examples->row_floats * sizeof(float);
    if (size > on->facts.buffer_bytes || rows > INT32_MAX)
        return BAD_INPUT(error,
                         "%s: the recordings make %.3g GB of examples, which is too much for %s. "
                         "List fewer, or fewer controller.senses.",
                         self->where, (double)size / 1e9, on->facts.name);
    TRY(buffer_send(on, &own->sent, examples->rows, size, error));
    arena_destroy(&examples->pool);
    own->fetched = arena_take(&self->pool, examples->held_out, FIGURES * sizeof(float));
    if (!own->fetched)
        return NO_MEMORY(error);
    return buffer_clear(on, &own->verdicts, examples->held_out * FIGURES * sizeof(float), error);
}

static stampede_status start(learner *self, engine *device, const scenario *world,
                             stampede_error *error) {
    imitation *own = self->detail;
    own->trainer.device = device;
    TRY(examples_make(&own->examples, &own->rules, world, self->trainee, self->where, error));
    own->digest = own->examples.digest;
    TRY(send_examples(self, device->on, error));
    text glue = {0};
    glue_for_heads(self->trainee, &glue);
    stampede_status status = text_status(&glue, error);
    // Lanes take PADDING samples at a time.
    const descent_rules descent = {(own->batch + PADDING - 1) / PADDING * PADDING, OPTIMISER_ADAM,
                                   0.9f};
    const lesson_plan lesson = {glue.chars, "kernels/learners/imitate.cl", own->sent.buffer,
                                own->verdicts.buffer};
    if (status == STAMPEDE_OK)
        status = backprop_create(&own->trainer, device, self->trainee, 1, &descent, &lesson, error);
    text_destroy(&glue);
    return error_at(status, error, self->where);
}

static void stop(learner *self) {
    imitation *own = self->detail;
    if (own->trainer.device) {
        buffer_release(own->trainer.device->on, &own->sent);
        buffer_release(own->trainer.device->on, &own->verdicts);
    }
    backprop_destroy(&own->trainer);
    arena_destroy(&own->examples.pool);
}

// All that scales_fold needs to know.
static ppo_plan plan_of(const learner *self) {
    return (ppo_plan){.trainee = self->trainee,
                      .inputs = (size_t)mlp_shape_of(self->trainee).widths[0]};
}

static void start_weights(learner *self, const learner_step *step) {
    imitation *own = self->detail;
    const controller *trainee = self->trainee;
    float *weights = own->parts[PART_WEIGHTS];
    uint32_t key[2];
    learner_key(step, 0, key);
    for (int i = 0; i < trainee->gene_count; i++) {
        uint32_t words[4] = {(uint32_t)i};
        stampede_philox(key[0], key[1], words);
        weights[i] = trainee->genes_are_set ? trainee->genes[i]
                                            : 0.5f * trainee->gene_specs[i].spread *
                                                  stampede_words_normal(words[0], words[1]);
    }
    const ppo_plan plan = plan_of(self);
    if (trainee->genes_are_set)
        scales_unfold(&plan, own->examples.scales, weights);
}

static stampede_status learn(imitation *own, const learner_step *step, float figures[FIGURES],
                             stampede_error *error) {
    backprop *trainer = &own->trainer;
    const size_t held_out = own->examples.held_out;
    const int64_t age = step->iteration * own->updates;
    const float rate = own->learning_rate / (1.0f + (float)step->iteration / HALVING_ITERATIONS);
    network_status status = {rate, MAX_LAYER_WIDTH, (uint32_t)(age < OLD_AGE ? age : OLD_AGE)};
    status.filled = (uint32_t)own->examples.learnt;
    status.head = (uint32_t)held_out;
    TRY(backprop_send(trainer, own->parts, &status, error));
    const descent_arguments arguments = {.updates = (uint32_t)own->updates,
                                         (uint32_t)step->seed,
                                         (uint32_t)(step->seed >> 32),
                                         step->iteration};
    TRY(backprop_update(trainer, arguments, step->stop, error));
    // A forward pass is a third of an update.
    TRY(backprop_launch(trainer, "stampede_judge_examples",
                        (double)held_out / (3.0 * trainer->layout.batch), step->stop, error));
    TRY(backprop_fetch(trainer, &status, error));
    TRY(buffer_fetch(trainer->device->on, own->verdicts.buffer, 0,
                     held_out * FIGURES * sizeof(float), own->fetched, error));
    for (size_t figure = 0; figure < FIGURES; figure++) {
        double sum = 0.0;
        for (size_t row = 0; row < held_out; row++)
            sum += own->fetched[row * FIGURES + figure];
        figures[figure] = (float)(sum / (double)held_out);
    }
    return STAMPEDE_OK;
}

static void describe_nominee(const learner *self, size_t rank, char *out, size_t size) {
    const imitation *own = self->detail;
    (void)rank;
    format_into(out, size, "agrees in %.4f of the %s ticks, with loss %.4g",
                own->best_figures[AGREEMENT], own->rules.held_out > 0.0f ? "held-out" : "learnt",
                own->best_figures[LOSS]);
}

static bool has_finished(const learner *self) {
    const imitation *own = self->detail;
    return own->stale >= own->patience;
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    imitation *own = self->detail;
    if (step->iteration == 0)
        start_weights(self, step);
    float figures[FIGURES];
    TRY(learn(own, step, figures, error));
    if (!isfinite(figures[LOSS]))
        return BAD_INPUT(error, "%s: the loss grew without bound. Lower learner.learning_rate.",
                         self->where);
    backprop_take(&own->trainer, own->parts);
    own->stale++;
    if (step->iteration == 0 || figures[LOSS] < own->best_figures[LOSS]) {
        const ppo_plan plan = plan_of(self);
        memcpy(own->best, own->parts[PART_WEIGHTS], own->trainer.genes * sizeof(float));
        scales_fold(&plan, own->examples.scales, own->best);
        memcpy(own->best_figures, figures, sizeof figures);
        own->stale = 0;
    }
    *report = (learner_report){NAN, NAN, NAN, .individuals = 1, .update_rms = NAN};
    if ((step->iteration & (step->iteration + 1)) == 0 || has_finished(self)) {
        char words[128];
        describe_nominee(self, 0, words, sizeof words);
        format_into(report->news, sizeof report->news, "after iteration %u the champion %s",
                    step->iteration + 1, words);
    }
    return STAMPEDE_OK;
}

static size_t nominate(learner *self, size_t most, float *genes) {
    (void)most;
    memcpy(genes, ((const imitation *)self->detail)->best,
           (size_t)self->trainee->gene_count * sizeof *genes);
    return 1;
}

static void expose(const learner *self, archive *store, const char *group) {
    static const char *const names[NETWORK_PARTS] = {
        [PART_WEIGHTS] = "network", [PART_MOMENTUM] = "momentum", [PART_SCALE] = "scale"};
    const imitation *own = self->detail;
    const size_t genes = (size_t)self->trainee->gene_count;
    for (int part = 0; part < NETWORK_PARTS; part++) {
        if (names[part])
            archive_add_vector(store, group, names[part], ARRAY_FLOAT32, own->parts[part], genes);
    }
    archive_add_vector(store, group, "best", ARRAY_FLOAT32, own->best, genes);
    archive_add_vector(store, group, "best_figures", ARRAY_FLOAT32, own->best_figures, FIGURES);
    archive_add_vector(store, group, "stale", ARRAY_INT64, &own->stale, 1);
    archive_add_vector(store, group, "recordings", ARRAY_INT64, &own->digest, 1);
}

// No array changes its length, but this is where a checkpoint can be refused in words.
static stampede_status check_recordings(learner *self, const archive *store, const char *group,
                                        stampede_error *error) {
    const imitation *own = self->detail;
    named_array stored = {"recordings", ARRAY_INT64, 1, {1}, NULL};
    TRY(archive_get(store, group, &stored, error));
    if (memcmp(stored.data, &own->examples.digest, sizeof own->digest) == 0)
        return STAMPEDE_OK;
    return BAD_INPUT(error,
                     "%s: this run cannot resume, because its recordings have changed. Undo that, "
                     "or start another run from its champion, with --from and --out.",
                     store->name);
}

static bool accept_state(learner *self) {
    const imitation *own = self->detail;
    return own->stale >= 0 && own->stale <= own->patience && isfinite(own->best_figures[LOSS]) &&
           controller_genes_are_legal(self->trainee, own->parts[PART_WEIGHTS]) &&
           controller_genes_are_legal(self->trainee, own->best);
}

const learner_kind imitate_kind = {
    .name = "imitate",
    .summary = "[Imitation](../kinds/imitation.md) of recorded play by an `mlp`.",
    .keys = keys,
    .detail_size = sizeof(imitation),
    .create = create,
    .iterate = iterate,
    .nominate = nominate,
    .expose = expose,
    .accept = accept_state,
    .trains = &mlp_kind,
    .defaults = defaults,
    .names_champion = true,
    .start = start,
    .stop = stop,
    .resize = check_recordings,
    .has_finished = has_finished,
    .describe_nominee = describe_nominee,
};
