// The `es` learner: an evolution strategy after Salimans et al. (2017). Pairs of individuals step
// opposite ways from a mean, the ranks of the best give a gradient, and Adam follows it. The noise
// is drawn on the device, so only the mean and a weight for each pair are sent there.
#include "kernels/learners/es.h"
#include "host/learners/evolution/search.h"
#include "host/task/source.h"

#define SPREAD_RATE 0.05
#define LEAST_SPREAD 0.02f

enum {
    DRAWS_IN_A_LAUNCH = 1 << 22, // for each compute unit
    SPREAD_SAMPLES = 1024,       // of the movers, from which the spreads are learnt
};

enum {
    GENES, // of a controller that the host must express
    WEIGHTS,
    SUMS,
    BUFFER_COUNT,
};

typedef struct {
    int64_t population, episodes, half_life;
    float step_size, learning_rate;

    search space;
    float *momentum, *scale; // Adam's two means
    float *spreads;          // the share of its unit that each gene's steps take
    bool has_spreads;        // in its checkpoint; if not, all are 1

    engine *device;
    backend_program *programs[STAMPEDE_MAX_DEVICES];
    growing_buffer sent_ranges[STAMPEDE_MAX_DEVICES];
    growing_buffer buffers[BUFFER_COUNT]; // on the first device
    es_arguments noise;
    gene_range *ranges;
    double *by_rank;
    float *weights, *sums, *genes;
} es;

static const config_key keys[] = {
    {"population", KEY_INTEGER, .offset = offsetof(es, population), "256", 2, MAX_SAMPLES,
     .help = "Individuals in an iteration: an even number, since they come in pairs."},
    {"episodes", KEY_INTEGER, .offset = offsetof(es, episodes), "16", 1, MAX_EPISODES,
     .help = "Episodes that each individual plays."},
    {"step_size", KEY_REAL, .offset = offsetof(es, step_size), "0.6", 1e-6, 1e3,
     .help = "The noise's standard deviation, in each gene's "
             "[unit](../kinds/evolution.md#es-and-cma)."},
    {"learning_rate", KEY_REAL, .offset = offsetof(es, learning_rate), "0.3", 1e-9, 1e3,
     .help = "The most that the mean moves in an iteration, roughly, in the same units."},
    {"half_life", KEY_INTEGER, .offset = offsetof(es, half_life), "100", 0, 1e9,
     .help = "Iterations after which `step_size` and `learning_rate` have fallen to a half (then a "
             "third, and so on); 0 keeps them constant."},
    PATIENCE_KEY(es),
    {0},
};

static size_t gene_blocks(const es *own, const engine *device) {
    return (own->space.genes + (size_t)device->lanes - 1) / (size_t)device->lanes;
}

static void forget(es *own) {
    for (size_t gene = 0; gene < own->space.genes; gene++) {
        own->momentum[gene] = own->scale[gene] = 0.0f;
        own->spreads[gene] = 1.0f;
    }
}

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    es *own = self->detail;
    const size_t count = (size_t)own->population;
    if (count % 2 != 0)
        return BAD_INPUT(error, "%s: individuals come in pairs, and %zu is odd. Give %zu.",
                         config_where(config, "learner", "population"), count, count + 1);
    const double vectors =
        (double)self->trainee->gene_count * (5 * sizeof(float) + sizeof(gene_range));
    TRY(learner_check_memory(self, config, count, self->trainee->kind->express ? 1 : 0, vectors,
                             error));
    TRY(search_create(&own->space, self, count, error));
    const size_t genes = own->space.genes;
    own->momentum = arena_take(&self->pool, genes, sizeof(float));
    own->scale = arena_take(&self->pool, genes, sizeof(float));
    own->spreads = arena_take(&self->pool, genes, sizeof(float));
    own->sums = arena_take(&self->pool, genes, sizeof(float));
    own->ranges = arena_take(&self->pool, genes, sizeof *own->ranges);
    own->by_rank = arena_take(&self->pool, count, sizeof *own->by_rank);
    own->weights = arena_take(&self->pool, count, sizeof *own->weights);
    own->genes =
        arena_take(&self->pool, self->trainee->kind->express ? count : 0, genes * sizeof(float));
    if (!own->momentum || !own->scale || !own->spreads || !own->sums || !own->ranges ||
        !own->by_rank || !own->weights || !own->genes)
        return NO_MEMORY(error);
    forget(own);
    search_weigh_ranks(&own->space, own->by_rank);
    return STAMPEDE_OK;
}

static stampede_status build(const es *own, engine *device, backend_program **program,
                             stampede_error *error) {
    source_text source = {0};
    text_add(&source.joined, "#define LANES %d\n#define GENES %zuU\n", device->lanes,
             own->space.genes);
    stampede_status status = source_add_built_in(&source, "kernels/engine/kernel.h", error);
    if (status == STAMPEDE_OK)
        status = source_add_built_in(&source, "kernels/learners/es.cl", error);
    if (status == STAMPEDE_OK)
        status = engine_build(device, &source.joined, ".train", program, error);
    source_destroy(&source);
    return status;
}

static stampede_status start(learner *self, engine *device, const scenario *world,
                             stampede_error *error) {
    (void)world;
    es *own = self->detail;
    own->device = device;
    for (int i = 0; i < device->device_count; i++)
        TRY(build(own, engine_device(device, i), &own->programs[i], error));
    return STAMPEDE_OK;
}

static void stop(learner *self) {
    es *own = self->detail;
    for (int i = 0; own->device && i < BUFFER_COUNT; i++)
        buffer_release(own->device->on, &own->buffers[i]);
    for (int i = 0; own->device && i < own->device->device_count; i++) {
        backend *on = engine_device(own->device, i)->on;
        buffer_release(on, &own->sent_ranges[i]);
        if (own->programs[i])
            on->call->release_program(own->programs[i]);
    }
}

static stampede_status perturb(void *context, int number, size_t first, size_t count,
                               backend_buffer *population, stampede_error *error) {
    const es *own = context;
    const engine *device = engine_device(own->device, number);
    es_arguments arguments = own->noise;
    arguments.first = (uint32_t)first;
    const backend_launch launch = {"stampede_perturb", count * gene_blocks(own, device),
                                   GROUP_ITEMS, ARGUMENTS(arguments),
                                   BUFFERS(own->sent_ranges[number].buffer, population)};
    return device->on->call->launch(device->on, own->programs[number], &launch, error);
}

static stampede_status score(es *own, const learner_step *step, learner_report *report,
                             stampede_error *error) {
    backend *on = own->device->on;
    search *space = &own->space;
    for (size_t gene = 0; gene < space->genes; gene++) {
        own->ranges[gene] = search_range(space, gene);
        const float most = (float)(search_most_deviation(space, gene) / own->step_size);
        own->ranges[gene].unit = fminf(own->ranges[gene].unit, most) * own->spreads[gene];
    }
    for (int i = 0; i < own->device->device_count; i++)
        TRY(buffer_send(engine_device(own->device, i)->on, &own->sent_ranges[i], own->ranges,
                        space->genes * sizeof *own->ranges, error));
    rollout_request request = {own->genes, .episodes = (uint32_t)own->episodes};
    if (space->trainee->kind->express) {
        const size_t bytes = space->population * space->genes * sizeof(float);
        TRY(buffer_reserve(on, &own->buffers[GENES], bytes, error));
        TRY(perturb(own, 0, 0, space->population, own->buffers[GENES].buffer, error));
        TRY(buffer_fetch(on, own->buffers[GENES].buffer, 0, bytes, own->genes, error));
    } else {
        request.maker = (population_maker){perturb, own};
    }
    return search_score(space, step, request, report, error);
}

// Fills own->sums with each gene's noise, summed over the pairs by their weights.
static stampede_status weigh(es *own, stampede_error *error) {
    backend *on = own->device->on;
    const size_t pairs = own->space.population / 2;
    search_share_weights(&own->space, own->by_rank, own->weights);
    for (size_t pair = 0; pair < pairs; pair++)
        own->weights[pair] = own->weights[2 * pair] - own->weights[2 * pair + 1];
    TRY(buffer_send(on, &own->buffers[WEIGHTS], own->weights, pairs * sizeof(float), error));
    TRY(buffer_reserve(on, &own->buffers[SUMS],
                       gene_blocks(own, own->device) * (size_t)own->device->lanes * sizeof(float),
                       error));
    es_arguments arguments = own->noise;
    const backend_launch launch = {
        "stampede_weigh", gene_blocks(own, own->device), own->device->wide ? GROUP_ITEMS : 1,
        ARGUMENTS(arguments), BUFFERS(own->buffers[WEIGHTS].buffer, own->buffers[SUMS].buffer)};
    const size_t most =
        1 + DRAWS_IN_A_LAUNCH / (GROUP_ITEMS + own->space.genes / (size_t)on->facts.compute_units);
    for (size_t first = 0; first < pairs; first += most) {
        arguments.first = (uint32_t)first;
        arguments.count = (uint32_t)(pairs - first < most ? pairs - first : most);
        TRY(on->call->launch(on, own->programs[0], &launch, error));
    }
    return buffer_fetch(on, own->buffers[SUMS].buffer, 0, own->space.genes * sizeof(float),
                        own->sums, error);
}

// Adam, whose two means keep 0.8 and 0.99. They start from 0, which the two shares make up for.
static void climb(es *own, float rate, uint32_t iteration) {
    const double momentum_share = 1.0 - stampede_exp((float)(iteration + 1) * stampede_log(0.8f));
    const double scale_share = 1.0 - stampede_exp((float)(iteration + 1) * stampede_log(0.99f));
    for (size_t gene = 0; gene < own->space.genes; gene++) {
        const double gradient = own->sums[gene];
        own->momentum[gene] = (float)(0.8 * own->momentum[gene] + 0.2 * gradient);
        own->scale[gene] = (float)(0.99 * own->scale[gene] + 0.01 * gradient * gradient);
        search_move(&own->space, gene,
                    rate * own->spreads[gene] * own->momentum[gene] / momentum_share /
                        (sqrt(own->scale[gene] / scale_share) + 1e-8));
    }
}

// Wide steps cannot tell a best value near a bound from its mirror image. So a bounded gene's steps
// narrow while the best samples lie nearer to the mean than the rest, as in separable NES (Schaul
// et al., 2011).
static void adapt_spreads(es *own) {
    const search *space = &own->space;
    const size_t movers = search_movers(space);
    const size_t stride = 1 + movers / SPREAD_SAMPLES;
    // Among equals, the ranking's order says nothing.
    if (space->ranking[0].fitness == space->ranking[space->population - 1].fitness)
        return;
    for (size_t gene = 0; gene < space->genes; gene++) {
        if (own->ranges[gene].is_integer > 0.0f || !search_is_bounded(space, gene))
            continue;
        double squares = 0.0, weight = 0.0;
        for (size_t rank = 0; rank < movers; rank += stride) {
            const uint32_t pair = (uint32_t)(space->ranking[rank].individual / 2);
            const double noise = gene_noise(own->noise.key, pair, (uint32_t)gene);
            squares += own->by_rank[rank] * noise * noise;
            weight += own->by_rank[rank];
        }
        const float factor = stampede_exp((float)(SPREAD_RATE * (squares / weight - 1.0)));
        own->spreads[gene] = stampede_clamp(own->spreads[gene] * factor, LEAST_SPREAD, 1.0f);
        own->has_spreads = true;
    }
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    es *own = self->detail;
    if (step->iteration == 0)
        search_start(&own->space, step);
    const uint32_t age = search_age(&own->space, step);
    const float slowing = own->half_life > 0 ? 1.0f + (float)age / (float)own->half_life : 1.0f;
    uint32_t key[2];
    learner_key(step, 0, key);
    own->noise = (es_arguments){{key[0], key[1]}, own->step_size / slowing};
    TRY(score(own, step, report, error));
    if (report->faulty_individuals == report->individuals)
        return STAMPEDE_OK;
    TRY(weigh(own, error));
    climb(own, own->learning_rate / slowing, age);
    adapt_spreads(own);
    if (search_restarts(&own->space, step, report))
        forget(own);
    return STAMPEDE_OK;
}

static size_t nominate(learner *self, size_t most, float *genes) {
    (void)most;
    search_nominate(&((const es *)self->detail)->space, genes);
    return 1;
}

static void expose(const learner *self, archive *store, const char *group) {
    const es *own = self->detail;
    search_expose(&own->space, store, group);
    archive_add_vector(store, group, "momentum", ARRAY_FLOAT32, own->momentum, own->space.genes);
    archive_add_vector(store, group, "scale", ARRAY_FLOAT32, own->scale, own->space.genes);
    if (own->has_spreads)
        archive_add_vector(store, group, "spreads", ARRAY_FLOAT32, own->spreads, own->space.genes);
}

static stampede_status find_spreads(learner *self, const archive *store, const char *group,
                                    stampede_error *error) {
    (void)error;
    ((es *)self->detail)->has_spreads = archive_find(store, group, "spreads") != NULL;
    return STAMPEDE_OK;
}

static bool accept_state(learner *self) {
    const es *own = self->detail;
    for (size_t gene = 0; gene < own->space.genes; gene++) {
        if (!isfinite(own->momentum[gene]) || !isfinite(own->scale[gene]) ||
            own->scale[gene] < 0.0f ||
            !(own->spreads[gene] >= LEAST_SPREAD && own->spreads[gene] <= 1.0f))
            return false;
    }
    return search_is_sound(&own->space);
}

const learner_kind es_kind = {
    .name = "es",
    .summary = "An evolution strategy, for many real genes.",
    .keys = keys,
    .detail_size = sizeof(es),
    .create = create,
    .iterate = iterate,
    .nominate = nominate,
    .expose = expose,
    .accept = accept_state,
    .league_defaults = search_league_defaults,
    .start = start,
    .stop = stop,
    .resize = find_spreads,
};
