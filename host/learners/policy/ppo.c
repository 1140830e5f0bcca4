// The `ppo` learner: proximal policy optimisation. Each combination of the listed settings has an
// agent, and they race: every so often the one that validates worst drops out.
#include <math.h>
#include <string.h>

#include "host/learners/policy/agents.h"
#include "host/learners/policy/scales.h"
#include "kernels/base/random.h"

enum {
    MAX_AGENTS = 1 << 12,
    OLD_AGE = 1 << 24, // updates after which Adam has long been warm
    RACE_EPISODES = 256,
};

#define FIRST_LOG_DEVIATION (-0.5f)

typedef struct {
    ppo_rules rules;
    real_list discounts, learning_rates, entropies;
    float final_rate_share, final_noise;
    int64_t cooling_iterations, race_every;

    size_t count;
    agents team;
    const scenario *world;
    // The agents that are still `racing` come first, and the most promising first of all.
    int64_t racing;
    int64_t *numbers; // of each agent's settings
    float *returns;   // [agent][2]: the mean and the deviation of its returns
    float *fitness, *genes;
    rollout_score *scores;
} ppo;

static const config_key keys[] = {
    {"discount", KEY_REALS, .offset = offsetof(ppo, discounts), .low = 0, 1,
     .help = "For each decision. Every combination of this list and the next two races."},
    {"learning_rate", KEY_REALS, .offset = offsetof(ppo, learning_rates), "0.003", 1e-9, 100,
     .help = "Adam's first learning rate."},
    {"entropy", KEY_REALS, .offset = offsetof(ppo, entropies), "0.01", 0, 10,
     .help = "The first weight of the entropy bonus."},
    {"race_every", KEY_INTEGER, .offset = offsetof(ppo, race_every), "48", 0, 1e8,
     .help = "Iterations after which the worse half of the race drops out; 0 for never."},
    {"cooling_iterations", KEY_INTEGER, .offset = offsetof(ppo, cooling_iterations), "300", 1, 1e8,
     .help = "Iterations over which the learning rate and the entropy bonus fall linearly."},
    {"final_rate_share", KEY_REAL, .offset = offsetof(ppo, final_rate_share), "0.05", 0, 1,
     .help = "The share of both that is then left."},
    {"final_noise", KEY_REAL, .offset = offsetof(ppo, final_noise), "0.05", 0.001, 1,
     .help =
         "The most deviation that a range's noise may then have, as a share of half the range."},
    {"worlds", KEY_INTEGER, .offset = offsetof(ppo, rules.worlds), "0", 0, 1 << 22,
     .help = "Episodes that play side by side; 0 for enough to seat the learner 256 times."},
    {"horizon", KEY_INTEGER, .offset = offsetof(ppo, rules.horizon), "64", 1, 4096,
     .help = "Each world's decisions in a segment."},
    {"segments", KEY_INTEGER, .offset = offsetof(ppo, rules.segments), "4", 1, 1024,
     .help = "Segments in an iteration."},
    {"epochs", KEY_INTEGER, .offset = offsetof(ppo, rules.epochs), "2", 1, 100,
     .help = "Passes over each segment."},
    {"batch", KEY_INTEGER, .offset = offsetof(ppo, rules.batch), "1024", 1, MAX_BATCH,
     .help = "Decisions in a gradient step, rounded up."},
    {"lambda", KEY_REAL, .offset = offsetof(ppo, rules.lambda), "0.98", 0, 1,
     .help = "The λ of generalised advantage estimation."},
    {"clip", KEY_REAL, .offset = offsetof(ppo, rules.clip), "0.2", 0.001, 10,
     .help = "How far from 1 the probability ratio is rewarded."},
    {"style", KEY_REAL, .offset = offsetof(ppo, rules.style), "0", 0, 1000,
     .help = "How firmly it [stays near](../kinds/imitation.md#going-on-with-ppo) the network that "
             "`--from` names. Try 0.3."},
    {0},
};

static const config_default defaults[] = {
    {"learner.discount", {"0.997", "0.97"}}, {"controller.hidden", {"64", "64"}},
    {"controller.activation", {"tanh"}},     {"validation.episodes", {"256"}},
    {"validation.share", {"0.1"}},           {0},
};

static const config_default league_defaults[] = {
    {"learner.discount", {"0.99"}},
    {"controller.hidden", {"64", "64"}},
    {"controller.activation", {"tanh"}},
    {"controller.temperature", {"1"}},
    {0},
};

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    ppo *own = self->detail;
    const real_list *lists[] = {&own->discounts, &own->learning_rates, &own->entropies};
    double count = 1.0;
    for (int i = 0; i < COUNT_OF(lists); i++) {
        if (lists[i]->count == 0)
            return BAD_INPUT(error, "%s: learner.%s lists nothing. Give a number, or leave it out.",
                             config_where(config, "learner", keys[i].name), keys[i].name);
        count *= lists[i]->count;
    }
    if (count > MAX_AGENTS)
        return BAD_INPUT(error,
                         "%s: the discounts, learning rates and entropies make %.0f combinations; "
                         "the limit is %d. List fewer.",
                         self->where, count, MAX_AGENTS);
    if (own->rules.style > 0.0f && mlp_words(self->trainee) > 0)
        return BAD_INPUT(error,
                         "%s: a network with a memory cannot keep a style. Set learner.style or "
                         "controller.memory to 0.",
                         config_where(config, "learner", "style"));
    own->count = (size_t)count;
    // Each part is there for now, for the next iteration, and as the device lays it out.
    return error_at(memory_check(count * 3.0 * NETWORK_PARTS * AGENT_NETWORKS *
                                     self->trainee->gene_count * sizeof(float),
                                 "List fewer settings, or make the network smaller.", error,
                                 "the networks"),
                    error, self->where);
}

static stampede_status start(learner *self, engine *device, const scenario *world,
                             stampede_error *error) {
    ppo *own = self->detail;
    own->world = world;
    const ppo_plan plan = ppo_plan_of(&own->rules, self->trainee, world->learner_seat_count);
    if ((double)plan.updates * (double)plan.rules.segments > INT32_MAX)
        return BAD_INPUT(error,
                         "%s: an iteration would take over 2 billion gradient steps. Make "
                         "learner.batch larger, or learner.worlds smaller.",
                         self->where);
    if (world->turns && plan.rules.worlds <= MATCH_WORLDS)
        return BAD_INPUT(error,
                         "%s: %d worlds share a side, so with these the learner would never change "
                         "sides. Raise learner.worlds, or set league.change_sides to false.",
                         self->where, MATCH_WORLDS);
    TRY(agents_create(&own->team, device, world, &plan, own->count, self->where, error));
    own->numbers = arena_take(&self->pool, own->count, sizeof *own->numbers);
    own->returns = arena_take(&self->pool, own->count, 2 * sizeof *own->returns);
    own->fitness = arena_take(&self->pool, own->count, sizeof *own->fitness);
    own->scores = arena_take(&self->pool, own->count, sizeof *own->scores);
    own->genes =
        arena_take(&self->pool, own->count, (size_t)self->trainee->gene_count * sizeof(float));
    return own->numbers && own->returns && own->fitness && own->scores && own->genes
               ? STAMPEDE_OK
               : NO_MEMORY(error);
}

static void stop(learner *self) {
    agents_destroy(&((ppo *)self->detail)->team);
}

typedef struct {
    float discount, learning_rate, entropy;
} settings;

static settings settings_of(const ppo *own, size_t agent) {
    const int64_t number = own->numbers[agent];
    const int64_t rest = number / own->discounts.count;
    return (settings){own->discounts.values[number % own->discounts.count],
                      own->learning_rates.values[rest % own->learning_rates.count],
                      own->entropies.values[rest / own->learning_rates.count]};
}

static void describe_agent(const ppo *own, size_t agent, char *out, size_t size) {
    const settings chosen = settings_of(own, agent);
    format_into(out, size, "discount %s, learning rate %s, entropy %s",
                show_float(chosen.discount).chars, show_float(chosen.learning_rate).chars,
                show_float(chosen.entropy).chars);
}

static float *weights_of(const ppo *own, const agent_arrays *arrays, size_t agent, int network) {
    return arrays->parts[PART_WEIGHTS] +
           (agent * AGENT_NETWORKS + (size_t)network) * own->team.plan.genes;
}

// Copies between a controller's genes and a policy, whose last layer has more outputs.
static void copy_genes(const ppo_plan *plan, const float *from, float *to, bool to_policy) {
    const mlp_shape shape = mlp_shape_of(plan->trainee);
    const size_t rows = (size_t)shape.widths[shape.layer_count - 1] + 1;
    const size_t narrow = (size_t)plan->own_outputs;
    const size_t wide = narrow + (size_t)plan->descent.more_outputs;
    const size_t before = plan->genes - rows * wide;
    memcpy(to, from, before * sizeof *to);
    for (size_t row = 0; row < rows; row++)
        memcpy(to + before + row * (to_policy ? wide : narrow),
               from + before + row * (to_policy ? narrow : wide), narrow * sizeof *to);
}

// The actions' outputs start small, so that exploration starts even.
static float first_spread(const ppo_plan *plan, int layer, int output) {
    const controller *trainee = plan->trainee;
    const mlp_shape shape = mlp_shape_of(trainee);
    const float unit = 1.0f / stampede_sqrt((float)shape.widths[layer]);
    if (layer + 1 < shape.layer_count)
        return (layer == 0 ? 1.0f : 1.4f) * unit;
    if (output >= plan->own_outputs)
        return 0.0f;
    const int from_end = plan->own_outputs - output, words = mlp_words(trainee);
    const bool is_remembered = from_end > words && from_end <= 2 * words;
    return (is_remembered ? 0.2f : 0.01f) * unit;
}

static void draw_weights(const ppo_plan *plan, const uint32_t key[2], int network, float *weights) {
    const mlp_shape shape = mlp_shape_of(plan->trainee);
    for (int layer = 0; layer < shape.layer_count; layer++) {
        const bool last = layer + 1 == shape.layer_count;
        const int inputs = shape.widths[layer];
        const int outputs = shape.widths[layer + 1] + (last ? plan->descent.more_outputs : 0);
        for (int input = 0; input <= inputs; input++) {
            for (int output = 0; output < outputs; output++) {
                uint32_t words[4] = {(uint32_t)input, (uint32_t)output, (uint32_t)network,
                                     (uint32_t)layer};
                stampede_philox(key[0], key[1], words);
                const float weight =
                    first_spread(plan, layer, output) * stampede_words_normal(words[0], words[1]);
                *weights++ = input < inputs ? weight : 0.0f;
            }
        }
    }
}

static void start_policy(const ppo_plan *plan, float *policy) {
    const controller *trainee = plan->trainee;
    float *log_deviations = policy + plan->genes - plan->descent.more_outputs;
    for (int i = 0; i < plan->descent.more_outputs; i++)
        log_deviations[i] = FIRST_LOG_DEVIATION;
    // Each word's gate starts ajar, so that it forgets over 2 to 128 decisions.
    float *gates = log_deviations - mlp_words(trainee);
    for (int word = 0; word < mlp_words(trainee); word++)
        gates[word] = (1.0f + 1.0f / (float)(128 >> (2 * (word % 4)))) / 4.0f;
    if (trainee->genes_are_set)
        copy_genes(plan, trainee->genes, policy, true);
}

static void start_agents(ppo *own, const learner_step *step) {
    const ppo_plan *plan = &own->team.plan;
    own->racing = (int64_t)own->count;
    if (plan->rules.style > 0.0f)
        copy_genes(plan, plan->trainee->genes, own->team.style, true);
    for (size_t agent = 0; agent < own->count; agent++) {
        uint32_t key[2];
        learner_key(step, (uint32_t)agent, key);
        own->numbers[agent] = (int64_t)agent;
        for (int network = 0; network < AGENT_NETWORKS; network++)
            draw_weights(plan, key, network, weights_of(own, &own->team.now, agent, network));
        start_policy(plan, weights_of(own, &own->team.now, agent, NETWORK_POLICY));
    }
}

// Random weights were drawn for standardised inputs, whose scales the first iteration has now
// measured. An input that has yet to vary keeps the range that the task gave it.
static stampede_status stretch_first_weights(learner *self, stampede_error *error) {
    const ppo *own = self->detail;
    const ppo_plan *plan = &own->team.plan;
    input_scale *scales = arena_take(&self->pool, plan->inputs, sizeof *scales);
    if (!scales)
        return NO_MEMORY(error);
    for (size_t agent = 0; agent < own->count; agent++) {
        for (size_t input = 0; input < plan->inputs; input++) {
            scales[input] = own->team.next.scales[agent * plan->inputs + input];
            if (scales[input].variance == 0.0f)
                scales[input].variance = 1.0f;
        }
        for (int network = 0; network < AGENT_NETWORKS; network++) {
            if (network == NETWORK_VALUE || !plan->trainee->genes_are_set)
                scales_fold(plan, scales, weights_of(own, &own->team.next, agent, network));
        }
    }
    return STAMPEDE_OK;
}

static void brief_agents(ppo *own, uint32_t iteration) {
    const ppo_plan *plan = &own->team.plan;
    const float cooled = fminf((float)iteration / (float)own->cooling_iterations, 1.0f);
    const float share = 1.0f - cooled * (1.0f - own->final_rate_share);
    const int64_t age = iteration * plan->rules.segments * plan->updates;
    for (size_t agent = 0; agent < (size_t)own->racing; agent++) {
        const settings chosen = settings_of(own, agent);
        own->team.now.statuses[agent] =
            (agent_status){(uint32_t)own->numbers[agent], chosen.discount,
                           share * chosen.entropy,        cooled * stampede_log(own->final_noise),
                           own->returns[2 * agent],       own->returns[2 * agent + 1]};
        for (size_t network = 0; network < AGENT_NETWORKS; network++)
            own->team.networks[agent * AGENT_NETWORKS + network] =
                (network_status){share * chosen.learning_rate, MAX_LAYER_WIDTH,
                                 (uint32_t)(age < OLD_AGE ? age : OLD_AGE)};
    }
}

static stampede_status check_agent(const learner *self, const learner_step *step, size_t agent,
                                   stampede_error *error) {
    const ppo *own = self->detail;
    const world_tally *faulty = &own->team.tallies[agent].first_faulty;
    const uint32_t fault = faulty->fault ? faulty->fault : own->team.next.statuses[agent].fault;
    if (fault == FAULT_NONE)
        return STAMPEDE_OK;
    if (fault == FAULT_MASK) {
        const task_mask *mask = &own->world->task.masks[(int)faulty->faulty_value];
        return token_refuse(mask->declared, error,
                            "the mask '%s' forbade every choice of '%s', by tick %d of a training "
                            "episode. " CLOSED_MASK_REMEDY,
                            mask->name, mask->action, faulty->faulty_tick);
    }
    char cause[256];
    if (fault == FAULT_REWARD)
        format_into(cause, sizeof cause,
                    "a reward was %s, by tick %d of its episode. Look for a division by zero or a "
                    "negative square root in the task's reward",
                    isnan(faulty->faulty_value) ? "NaN" : "infinite", faulty->faulty_tick);
    else if (fault == FAULT_RETURN)
        format_into(cause, sizeof cause,
                    "the returns or their estimates grew too large to square. Make the task's "
                    "rewards smaller, or lower learner.learning_rate");
    else
        format_into(cause, sizeof cause,
                    "the policy exploded: an output passed a million. Lower learner.learning_rate");
    char kept[96] = "";
    if (step->iteration > 0)
        format_into(kept, sizeof kept, " The last good checkpoint is that of iteration %u.",
                    step->iteration);
    return BAD_INPUT(error, "%s: training stops in iteration %u, since %s.%s", self->where,
                     step->iteration + 1, cause, kept);
}

static void summarise(const ppo *own, learner_report *report) {
    agent_tally all = {0};
    *report = (learner_report){NAN, .individuals = (size_t)own->racing, .update_rms = NAN};
    for (size_t agent = 0; agent < (size_t)own->racing; agent++) {
        const agent_tally *tally = &own->team.tallies[agent];
        report->own_steps += tally->ticks;
        all.episodes += tally->episodes;
        all.successes += tally->successes;
        all.total_return += tally->total_return;
        if (tally->episodes > 0)
            report->best_return =
                fmax(report->best_return, tally->total_return / (double)tally->episodes);
    }
    const double episodes = all.episodes > 0 ? (double)all.episodes : NAN;
    report->mean_return = all.total_return / episodes;
    report->success_rate = (double)all.successes / (episodes * own->world->learner_seat_count);
}

static size_t copy_policies(const ppo *own, const agent_arrays *arrays, size_t most, float *genes) {
    const ppo_plan *plan = &own->team.plan;
    const size_t count = most < (size_t)own->racing ? most : (size_t)own->racing;
    for (size_t agent = 0; agent < count; agent++)
        copy_genes(plan, weights_of(own, arrays, agent, NETWORK_POLICY),
                   genes + agent * (size_t)plan->trainee->gene_count, false);
    return count;
}

// Gives each agent a score: on validation episodes, as it would ship; or else from its training.
static stampede_status score_agents(ppo *own, const learner_step *step, bool validates,
                                    stampede_error *error) {
    const size_t count = (size_t)own->racing;
    if (validates) {
        copy_policies(own, &own->team.next, count, own->genes);
        const rollout_request request = {own->genes,
                                         count,
                                         RACE_EPISODES,
                                         step->seed,
                                         STAMPEDE_STREAM_VALIDATION,
                                         .stop = step->stop,
                                         .ease = step->ease};
        return rollout_score_all(step->episodes, &request, own->scores, error);
    }
    for (size_t agent = 0; agent < count; agent++) {
        const agent_tally *tally = &own->team.tallies[agent];
        own->scores[agent].mean_return =
            tally->episodes > 0 ? (float)(tally->total_return / (double)tally->episodes)
                                : own->fitness[agent];
    }
    return STAMPEDE_OK;
}

// Makes the iteration's outcome the state, with the best score first. Ties keep their order.
static void keep_agents(ppo *own) {
    agents *team = &own->team;
    const size_t count = (size_t)own->racing;
    for (size_t agent = 0; agent < count; agent++) {
        const float score = own->scores[agent].mean_return;
        size_t place = 0;
        for (size_t other = 0; other < count; other++) {
            const float rival = own->scores[other].mean_return;
            place += rival > score || (!(rival < score) && other < agent);
        }
        const agent_status *status = &team->next.statuses[agent];
        agents_copy(team, &team->now, place, &team->next, agent);
        own->numbers[place] = status->number;
        own->returns[2 * place] = status->return_mean;
        own->returns[2 * place + 1] = status->return_deviation;
        own->fitness[place] = score;
    }
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    ppo *own = self->detail;
    if (step->iteration == 0 && own->rules.style > 0.0f && !self->trainee->genes_are_set)
        return BAD_INPUT(
            error,
            "%s: learner.style needs a network to stay near. Pass --from, with a run of imitate.",
            self->where);
    if (step->iteration == 0)
        start_agents(own, step);
    brief_agents(own, step->iteration);
    TRY(agents_learn(&own->team, step, (size_t)own->racing, error));
    for (size_t agent = 0; agent < (size_t)own->racing; agent++)
        TRY(check_agent(self, step, agent, error));
    if (step->iteration == 0)
        TRY(stretch_first_weights(self, error));
    const bool cuts =
        own->racing > 1 && own->race_every > 0 && (step->iteration + 1) % own->race_every == 0;
    TRY(score_agents(own, step, cuts, error));
    summarise(own, report);
    keep_agents(own);
    if (cuts) {
        char leader[128];
        describe_agent(own, 0, leader, sizeof leader);
        own->racing = (own->racing + 1) / 2;
        format_into(report->news, sizeof report->news, "%s the race: %s",
                    own->racing > 1 ? "leading" : "won", leader);
    }
    return STAMPEDE_OK;
}

static size_t nominate(learner *self, size_t most, float *genes) {
    const ppo *own = self->detail;
    return copy_policies(own, &own->team.now, most, genes);
}

static void describe_nominee(const learner *self, size_t rank, char *out, size_t size) {
    describe_agent(self->detail, rank, out, size);
}

static void expose(const learner *self, archive *store, const char *group) {
    static const char *const names[NETWORK_PARTS] = {
        [PART_WEIGHTS] = "networks", [PART_MOMENTUM] = "momentum", [PART_SCALE] = "scale"};
    const ppo *own = self->detail;
    for (int part = 0; part < NETWORK_PARTS; part++) {
        if (names[part])
            archive_add_matrix(store, group, names[part], ARRAY_FLOAT32, own->team.now.parts[part],
                               AGENT_NETWORKS * own->count, own->team.plan.genes);
    }
    if (own->rules.style > 0.0f)
        archive_add_vector(store, group, "style", ARRAY_FLOAT32, own->team.style,
                           own->team.plan.genes);
    archive_add_vector(store, group, "racing", ARRAY_INT64, &own->racing, 1);
    archive_add_vector(store, group, "settings", ARRAY_INT64, own->numbers, own->count);
    archive_add_vector(store, group, "fitness", ARRAY_FLOAT32, own->fitness, own->count);
    archive_add_matrix(store, group, "returns", ARRAY_FLOAT32, own->returns, own->count, 2);
    archive_add_matrix(store, group, "inputs", ARRAY_FLOAT32, own->team.now.scales,
                       own->count * own->team.plan.inputs, 2);
}

static void expose_worlds(const learner *self, archive *store, const char *group) {
    const ppo *own = self->detail;
    archive_add_matrix(store, group, "worlds", ARRAY_FLOAT32, own->team.now.worlds,
                       own->count * (size_t)own->team.plan.rules.worlds, own->team.world_words);
}

static bool accept_state(learner *self) {
    const ppo *own = self->detail;
    bool sound = own->racing >= 1 && own->racing <= (int64_t)own->count;
    for (size_t agent = 0; agent < own->count; agent++)
        sound = sound && own->numbers[agent] >= 0 && own->numbers[agent] < (int64_t)own->count &&
                !isnan(own->fitness[agent]) && isfinite(own->returns[2 * agent]) &&
                isfinite(own->returns[2 * agent + 1]);
    for (size_t i = 0; i < AGENT_NETWORKS * own->count * own->team.plan.genes; i++)
        sound = sound && isfinite(own->team.now.parts[PART_WEIGHTS][i]);
    for (size_t i = 0; i < own->count * own->team.plan.inputs; i++) {
        const input_scale scale = own->team.now.scales[i];
        sound = sound && isfinite(scale.mean) && isfinite(scale.variance) && scale.variance >= 0.0f;
    }
    return sound;
}

const learner_kind ppo_kind = {
    .name = "ppo",
    .summary = "[Proximal policy optimisation](../kinds/ppo.md) of an `mlp`.",
    .keys = keys,
    .detail_size = sizeof(ppo),
    .create = create,
    .iterate = iterate,
    .nominate = nominate,
    .expose = expose,
    .accept = accept_state,
    .trains = &mlp_kind,
    .defaults = defaults,
    .league_defaults = league_defaults,
    .start = start,
    .stop = stop,
    .expose_worlds = expose_worlds,
    .describe_nominee = describe_nominee,
};
