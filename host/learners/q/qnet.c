// The `qnet` learner: deep Q-learning for a population of networks that differ in their seeds,
// sizes and learning rates. In an iteration each plays the same episodes into a transition buffer
// of its own, and then trains on that. The transition buffers leave the device only for a
// checkpoint.
#include <string.h>

#include "host/base/arena.h"
#include "host/controllers/ports.h"
#include "host/learners/evolution/breed.h"
#include "host/learners/q/qnet_device.h"
#include "kernels/base/random.h"

enum {
    MAX_NETWORKS = 1 << 16,
    MAX_CHOICES = 1 << 24, // a float counts no further
    OLD_AGE = 1 << 24,     // updates after which Adam has long been warm
};

typedef struct {
    exploration rules;
    update_rules updating;
    real_list learning_rates;
    float final_rate_share;
    integer_list sizes;
    int64_t copies, grow_every;

    size_t networks;
    float *parts[NETWORK_PARTS];
    float *fitness;
    int64_t *remembered; // rows that each has added to its transition buffer
    float *transitions;  // made when the run starts
    bool device_has_transitions, host_has_transitions;

    bool has_noted_loss;
    qnet_device on_device;
    float *fresh; // the weights with which networks start
    network_status *statuses;
    rollout_score *scores;
    ranked_individual *ranking;
} qnet;

static const config_key keys[] = {
    EXPLORATION_KEYS(qnet, "32", "0.3", "0.02", "80"),
    {"updates", KEY_INTEGER, .offset = offsetof(qnet, updating.updates), "200", 1, 1000000,
     .help = "Gradient steps that each network takes in an iteration."},
    {"batch", KEY_INTEGER, .offset = offsetof(qnet, updating.descent.batch), "64", 1, MAX_BATCH,
     .help = "Decisions that a gradient step draws from the transition buffer."},
    {"replay", KEY_INTEGER, .offset = offsetof(qnet, updating.capacity), "100000", 2, 1e9,
     .help = "The size of each network's transition buffer, in decisions."},
    {"max_decisions", KEY_INTEGER, .offset = offsetof(qnet, updating.max_decisions), "1000", 1, 1e8,
     .help = "The most decisions of one episode that enter the transition buffer. The last ones "
             "are kept."},
    {"return_steps", KEY_INTEGER, .offset = offsetof(qnet, updating.return_steps), "5", 1, 1000,
     .help = "The n of the n-step return: a target sums the rewards of n decisions, then adds the "
             "target network's value."},
    {"target_every", KEY_INTEGER, .offset = offsetof(qnet, updating.target_every), "100", 1, 1e9,
     .help = "Updates between copies into the target network; 1 gives no separate target network."},
    {"double_q", KEY_SWITCH, .offset = offsetof(qnet, updating.double_q), "true",
     .help =
         "Double Q-learning: the network picks the next choice, and the target network values it."},
    {"optimiser", KEY_CHOICE, .offset = offsetof(qnet, updating.descent.optimiser), "adam",
     .choices = optimiser_names,
     .help = "How gradients change the weights. `rprop` needs a large `batch`, and `sgd` a larger "
             "learning rate."},
    {"momentum", KEY_REAL, .offset = offsetof(qnet, updating.descent.momentum), "0.9", 0, 0.999,
     .help = "The share of the mean gradient that an update keeps, for `adam` and `sgd`."},
    {"learning_rate", KEY_REALS, .offset = offsetof(qnet, learning_rates), "0.002", 1e-9, 100,
     .help = "The optimiser's learning rate. With a list, each rate trains networks of its own."},
    {"final_rate_share", KEY_REAL, .offset = offsetof(qnet, final_rate_share), "1", 1e-6, 1,
     .help = "The share of the learning rate that is left after `cooling_iterations`."},
    {"copies", KEY_INTEGER, .offset = offsetof(qnet, copies), "1", 1, MAX_NETWORKS,
     .help = "Networks for each size and learning rate, with different first weights."},
    {"sizes", KEY_INTEGERS, .offset = offsetof(qnet, sizes), .low = 1, MAX_LAYER_WIDTH,
     .help =
         "Widths for the hidden layers, up to `controller.hidden`. Each has networks of its own."},
    {"grow_every", KEY_INTEGER, .offset = offsetof(qnet, grow_every), "0", 0, 1e8,
     .help = "If not 0, the `sizes` (by default 1, 2, 3 and so on) are tried in turn, each for "
             "this many iterations, until the critic stops the run."},
    {0},
};

static int widest_layer(const controller *trainee) {
    const mlp_shape shape = mlp_shape_of(trainee);
    int widest = 0;
    for (int layer = 1; layer < shape.layer_count; layer++)
        widest = shape.widths[layer] > widest ? shape.widths[layer] : widest;
    return widest;
}

static stampede_status check_sizes(const learner *self, const config_file *config,
                                   stampede_error *error) {
    const qnet *own = self->detail;
    const int widest = widest_layer(self->trainee);
    if (widest == 0 && (own->sizes.count > 0 || own->grow_every > 0))
        return BAD_INPUT(
            error,
            "%s: the network has no hidden layer to size. Set controller.hidden to the "
            "largest that it may have.",
            config_where(config, "learner", own->sizes.count > 0 ? "sizes" : "grow_every"));
    for (int i = 0; i < own->sizes.count; i++) {
        if (own->sizes.values[i] > widest)
            return BAD_INPUT(error,
                             "%s: the size %d is more than the widest hidden layer, %d. Raise "
                             "controller.hidden.",
                             config_where(config, "learner", "sizes"), (int)own->sizes.values[i],
                             widest);
    }
    if (own->learning_rates.count == 0)
        return BAD_INPUT(error, "%s: no learning rate is listed. Give one, such as 0.002.",
                         config_where(config, "learner", "learning_rate"));
    return STAMPEDE_OK;
}

static size_t buffer_floats(const learner *self) {
    const qnet *own = self->detail;
    return (size_t)own->updating.capacity * transition_floats(self->trainee);
}

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    qnet *own = self->detail;
    TRY(error_at(choices_check(&self->trainee->actions, "qnet", MAX_CHOICES, error), error,
                 self->where));
    if (mlp_words(self->trainee) > 0)
        return BAD_INPUT(error,
                         "%s: the learner qnet cannot train a network with memory: it learns from "
                         "single decisions, drawn out of order. Use the learner es, cma or ga, or "
                         "set controller.memory to 0.",
                         config_where(config, "controller", "memory"));
    TRY(check_sizes(self, config, error));
    own->updating.descent.narrows = own->sizes.count > 0 || own->grow_every > 0;
    const bool side_by_side = own->grow_every == 0 && own->sizes.count > 0;
    own->networks = (size_t)own->copies * (size_t)own->learning_rates.count *
                    (side_by_side ? (size_t)own->sizes.count : 1);
    if (own->networks > MAX_NETWORKS)
        return BAD_INPUT(error,
                         "%s: the copies, sizes and learning rates make %s networks; the limit is "
                         "%s. List fewer.",
                         self->where, show_count(own->networks).chars,
                         show_count(MAX_NETWORKS).chars);
    const double floats =
        (double)buffer_floats(self) + (NETWORK_PARTS + 1.0) * self->trainee->gene_count;
    return error_at(memory_check((double)own->networks * floats * sizeof(float),
                                 "Make learner.replay smaller, or train fewer or smaller networks.",
                                 error, "the networks and their transition buffers"),
                    error, self->where);
}

static stampede_status start(learner *self, engine *device, const scenario *world,
                             stampede_error *error) {
    qnet *own = self->detail;
    const size_t count = own->networks;
    if (self->trainee->genes_are_set && own->updating.descent.narrows)
        return BAD_INPUT(
            error,
            "%s: with learner.sizes or learner.grow_every, networks start afresh at "
            "each size, and not from an earlier controller. Leave those keys out, or --from.",
            self->where);
    TRY(qnet_device_create(&own->on_device, device, world, self, count, &own->rules, &own->updating,
                           error));
    const size_t gene_bytes = (size_t)self->trainee->gene_count * sizeof(float);
    bool made = true;
    for (int part = 0; part < NETWORK_PARTS; part++)
        made &= (own->parts[part] = arena_take(&self->pool, count, gene_bytes)) != NULL;
    own->fresh = arena_take(&self->pool, count, gene_bytes);
    own->fitness = arena_take(&self->pool, count, sizeof *own->fitness);
    own->remembered = arena_take(&self->pool, count, sizeof *own->remembered);
    own->transitions = arena_take(&self->pool, count, buffer_floats(self) * sizeof(float));
    own->statuses = arena_take(&self->pool, count, sizeof *own->statuses);
    own->scores = arena_take(&self->pool, GAME_KINDS * count, sizeof *own->scores);
    own->ranking = arena_take(&self->pool, count, sizeof *own->ranking);
    own->host_has_transitions = true;
    made = made && own->fresh && own->fitness && own->remembered && own->transitions &&
           own->statuses && own->scores && own->ranking;
    return made ? STAMPEDE_OK : NO_MEMORY(error);
}

static void stop(learner *self) {
    qnet_device_destroy(&((qnet *)self->detail)->on_device);
}

// Growth makes a run a series of stages. The last goes on to the end.
typedef struct {
    int number;
    uint32_t iteration; // from the stage's first
} stage;

static stage stage_at(const learner *self, uint32_t iteration) {
    const qnet *own = self->detail;
    if (own->grow_every == 0)
        return (stage){0, iteration};
    const int64_t last =
        (own->sizes.count > 0 ? own->sizes.count : widest_layer(self->trainee)) - 1;
    const int64_t number = iteration / own->grow_every < last ? iteration / own->grow_every : last;
    return (stage){(int)number, (uint32_t)(iteration - number * own->grow_every)};
}

// Networks are numbered by size, then learning rate, then copy.
static int hidden_units(const learner *self, stage now, size_t network) {
    const qnet *own = self->detail;
    if (own->sizes.count == 0)
        return own->grow_every > 0 ? now.number + 1 : MAX_LAYER_WIDTH;
    const size_t of_a_size = (size_t)own->copies * (size_t)own->learning_rates.count;
    return (int)own->sizes.values[(size_t)now.number + network / of_a_size];
}

// The last layer starts small, so that exploration starts even.
static void draw_weights(mlp_shape shape, int hidden, const uint32_t key[2], float *genes) {
    for (int layer = 0, inputs = shape.widths[0]; layer < shape.layer_count; layer++) {
        const bool last = layer + 1 == shape.layer_count;
        const int row = shape.widths[layer + 1];
        const int outputs = last || row < hidden ? row : hidden;
        const float spread = (last ? 0.1f : 1.0f) / stampede_sqrt((float)inputs);
        for (int input = 0; input <= shape.widths[layer]; input++) {
            const bool in_use = input < inputs || input == shape.widths[layer]; // or the bias
            for (int output = 0; output < row; output++) {
                uint32_t words[4] = {(uint32_t)input, (uint32_t)output, DRAW_WEIGHT,
                                     (uint32_t)layer};
                stampede_philox(key[0], key[1], words);
                *genes++ = in_use && output < outputs
                               ? spread * stampede_words_normal(words[0], words[1])
                               : 0.0f;
            }
        }
        inputs = outputs;
    }
}

static void draw_networks(learner *self, const learner_step *step, stage now) {
    qnet *own = self->detail;
    const controller *trainee = self->trainee;
    for (size_t network = 0; network < own->networks; network++) {
        uint32_t key[2];
        learner_key(step, (uint32_t)network, key);
        float *genes = own->fresh + network * (size_t)trainee->gene_count;
        if (trainee->genes_are_set)
            memcpy(genes, trainee->genes, (size_t)trainee->gene_count * sizeof *genes);
        else
            draw_weights(mlp_shape_of(trainee), hidden_units(self, now, network), key, genes);
    }
}

static float first_rate(const qnet *own, size_t network) {
    return own->learning_rates
        .values[network / (size_t)own->copies % (size_t)own->learning_rates.count];
}

static int64_t remembered_by(const qnet *own, stage now, size_t network) {
    return now.iteration == 0 ? 0 : own->remembered[network];
}

static network_status status_of(const learner *self, stage now, size_t network) {
    const qnet *own = self->detail;
    const update_rules *rules = &own->updating;
    const float rate = first_rate(own, network);
    const int64_t age = now.iteration * rules->updates;
    const int64_t rows = remembered_by(own, now, network);
    return (network_status){.learning_rate = exploration_cooled(
                                &own->rules, rate, rate * own->final_rate_share, now.iteration),
                            .hidden = hidden_units(self, now, network),
                            .age = (uint32_t)(age < OLD_AGE ? age : OLD_AGE),
                            .phase = (uint32_t)(age % rules->target_every),
                            .filled = (uint32_t)(rows < rules->capacity ? rows : rules->capacity),
                            .head = (uint32_t)(rows % rules->capacity)};
}

static stampede_status fetch(learner *self, stampede_error *error) {
    qnet *own = self->detail;
    if (own->host_has_transitions)
        return STAMPEDE_OK;
    if (!own->device_has_transitions)
        return FAILED(error, "the device failed in the middle of an update, so the last checkpoint "
                             "stands. Pass --resume to go on from it.");
    TRY(qnet_device_fetch_transitions(&own->on_device, own->transitions, error));
    own->host_has_transitions = true;
    return STAMPEDE_OK;
}

static stampede_status learn(learner *self, const learner_step *step, stage now,
                             learner_report *report, stampede_error *error) {
    qnet *own = self->detail;
    if (!own->device_has_transitions)
        TRY(qnet_device_send_transitions(&own->on_device, own->transitions, error));
    for (size_t network = 0; network < own->networks; network++)
        own->statuses[network] = status_of(self, now, network);
    float *const afresh[NETWORK_PARTS] = {[PART_WEIGHTS] = own->fresh};
    const stampede_status status =
        qnet_device_learn(&own->on_device, step, now.iteration == 0 ? afresh : own->parts,
                          own->parts, own->statuses, &report->update_rms, error);
    own->host_has_transitions = false;
    own->device_has_transitions = status == STAMPEDE_OK || status == STAMPEDE_INTERRUPTED;
    TRY(status);
    for (size_t network = 0; network < own->networks; network++) {
        own->remembered[network] = remembered_by(own, now, network) + own->statuses[network].added;
        own->fitness[network] = own->scores[network].mean_return;
    }
    return STAMPEDE_OK;
}

// Says so, once, if part of an iteration's transitions could never be learnt from.
static void note_loss(learner *self, learner_report *report) {
    qnet *own = self->detail;
    const update_rules *rules = &own->updating;
    const double decisions = (double)report->own_steps /
                             (double)((size_t)own->rules.episodes * own->networks) /
                             (double)self->trainee->decision_ticks;
    if (own->has_noted_loss || report->news[0])
        return;
    if (decisions > (double)rules->max_decisions + 1.0)
        format_into(
            report->news, sizeof report->news,
            "note: episodes last about %.0f decisions, and only the last %d of each are learnt "
            "from. Raise learner.max_decisions.",
            decisions, (int)rules->max_decisions);
    else if (own->statuses[0].added > rules->capacity)
        format_into(report->news, sizeof report->news,
                    "note: an iteration makes %s decisions, and the transition buffer keeps only "
                    "the last of "
                    "them. Raise learner.replay, or lower learner.episodes.",
                    show_count(own->statuses[0].added).chars);
    own->has_noted_loss = report->news[0] != '\0';
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    qnet *own = self->detail;
    const stage now = stage_at(self, step->iteration);
    if (now.iteration == 0)
        draw_networks(self, step, now);
    // A network can move to another worker only while the host has its transition buffer.
    if (own->host_has_transitions && deal_items(&own->on_device.owners, own->networks))
        own->device_has_transitions = false;
    const rollout_request request = {
        now.iteration == 0 ? own->fresh : own->parts[PART_WEIGHTS], own->networks,
        .temperature = exploration_temperature(&own->rules, now.iteration),
        .explored = own->on_device.buffers[BUFFER_TRACES], .owners = &own->on_device.owners};
    TRY(explorer_play(&own->on_device.games, step, request, own->scores, report, error));
    if (report->faulty_individuals == own->networks)
        return STAMPEDE_OK;
    if (own->grow_every > 0 && now.iteration == 0)
        format_into(report->news, sizeof report->news, "trying hidden layers of %d",
                    hidden_units(self, now, 0));
    TRY(learn(self, step, now, report, error));
    const int workers = own->on_device.device->worker_count;
    if (step->iteration == 0 && (size_t)workers > own->networks && !report->news[0])
        format_into(report->news, sizeof report->news,
                    "note: a network learns on one device, so %d of the %d devices only validate. "
                    "Raise learner.copies to give them networks.",
                    workers - (int)own->networks, workers);
    note_loss(self, report);
    return STAMPEDE_OK;
}

static size_t nominate(learner *self, size_t most, float *genes) {
    qnet *own = self->detail;
    const size_t fit = breed_rank(own->fitness, own->networks, own->ranking);
    return breed_copy_best(own->ranking, fit, most, own->parts[PART_WEIGHTS],
                           (size_t)self->trainee->gene_count, genes);
}

static void describe_nominee(const learner *self, size_t rank, char *out, size_t size) {
    const qnet *own = self->detail;
    const uint32_t network = own->ranking[rank].individual;
    format_into(out, size, "network %u, learning rate %s", network,
                show_float(first_rate(own, network)).chars);
}

static void expose(const learner *self, archive *store, const char *group) {
    static const char *const names[] = {[PART_WEIGHTS] = "population",
                                        [PART_TARGET] = "targets",
                                        [PART_MOMENTUM] = "momentum",
                                        [PART_SCALE] = "scale"};
    const qnet *own = self->detail;
    for (int part = 0; part < NETWORK_PARTS; part++)
        archive_add_matrix(store, group, names[part], ARRAY_FLOAT32, own->parts[part],
                           own->networks, (size_t)self->trainee->gene_count);
    archive_add_vector(store, group, "fitness", ARRAY_FLOAT32, own->fitness, own->networks);
    archive_add_vector(store, group, "remembered", ARRAY_INT64, own->remembered, own->networks);
    archive_add_matrix(store, group, "replay", ARRAY_FLOAT32, own->transitions,
                       own->networks * (size_t)own->updating.capacity,
                       transition_floats(self->trainee));
}

// The kernel makes indices of a row's choice and of how far it looks ahead.
static bool accept_state(learner *self) {
    const qnet *own = self->detail;
    const size_t row_floats = transition_floats(self->trainee);
    const float choices = (float)choices_count(&self->trainee->actions);
    for (size_t end = row_floats; end <= own->networks * buffer_floats(self); end += row_floats) {
        const float *extras = own->transitions + end - ROW_EXTRAS;
        const float choice = extras[ROW_CHOICE];
        if (!(choice == NO_CHOICE || (choice >= 0.0f && choice < choices)) ||
            !(extras[ROW_AHEAD] >= 0.0f && extras[ROW_AHEAD] <= (float)own->updating.return_steps))
            return false;
    }
    for (size_t network = 0; network < own->networks; network++) {
        if (own->remembered[network] < 0 || own->remembered[network] > INT64_MAX / 2 ||
            !controller_genes_are_legal(self->trainee,
                                        own->parts[PART_WEIGHTS] +
                                            network * (size_t)self->trainee->gene_count))
            return false;
    }
    return true;
}

// An iteration plays few episodes, so the usual validation would take nearly all the steps.
static const config_default defaults[] = {
    {"validation.episodes", {"128"}}, {"validation.share", {"0.2"}}, {0}};

const learner_kind qnet_kind = {
    .name = "qnet",
    .summary = "Deep Q-learning on an `mlp`, for actions that are choices.",
    .keys = keys,
    .detail_size = sizeof(qnet),
    .create = create,
    .iterate = iterate,
    .nominate = nominate,
    .expose = expose,
    .accept = accept_state,
    .trains = &mlp_kind,
    .defaults = defaults,
    .start = start,
    .stop = stop,
    .fetch = fetch,
    .describe_nominee = describe_nominee,
};
