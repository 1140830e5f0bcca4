#include "host/engine/rollout_device.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/clock.h"
#include "host/base/file.h"

enum {
    // Each lane gets its own copy of an individual's values if all the copies fit a CPU's first
    // cache. Lanes can then serve different individuals, and so stay full to the end of a batch.
    LANE_VALUES_BYTES = 24 << 10,
    // Of a work-group's local memory: what it takes for choice, which leaves a unit room for many
    // groups; and the most, if it needs that for enough individuals to be full at 16 episodes.
    GROUP_VALUES_BYTES = 8 << 10,
    MOST_GROUP_VALUES_BYTES = 16 << 10,
    LEAST_GROUP_INDIVIDUALS = GROUP_ITEMS / 16 + 1,
    // A team and its next tick live on the stack, which on a CPU device is a thread's.
    MAX_TEAM_BYTES = 1 << 20,
    MAX_BATCH_JOBS = 1 << 26,
};

// The rollout kernel's buffers in its order, then the summaries.
enum {
    POPULATION,
    FIXED,
    RECORDS,
    SAVED,
    LANE_VALUES,
    PROGRESS,
    TRACES,
    EXPERIENCE, // the request's own
    SUMMARIES,
    BUFFER_COUNT,
};

struct device_rollout {
    engine *device;
    backend *on;
    const scenario *world;
    const controller *learner;
    backend_program *program;
    bool values_per_lane;
    size_t group_individuals;       // see rollout_program
    size_t team_bytes, trace_bytes; // of an item, and of a lane
    size_t value_count;             // of an individual in the latest request
    growing_buffer buffers[BUFFER_COUNT];
    double item_tick_seconds; // what one tick of one work-item costs, at most; 0 until measured
    rollout_totals totals;
};

// How one batch is dealt to work-items, and the memory that it needs.
typedef struct {
    rollout_arguments arguments;
    size_t sizes[BUFFER_COUNT];
} batch_plan;

static size_t ceiling(size_t count, size_t unit) {
    return (count + unit - 1) / unit;
}

static size_t within(size_t value, size_t low, size_t high) {
    return value < low ? low : value > high ? high : value;
}

// Work-items that the device runs at once, roughly.
static size_t concurrent_items(const device_rollout *self) {
    return (size_t)self->on->facts.compute_units * (self->on->facts.type == DEVICE_CPU ? 1 : 256);
}

static batch_plan plan_batch(const device_rollout *self, size_t individuals, size_t episodes) {
    const size_t jobs = individuals * episodes;
    const size_t lanes = (size_t)self->device->lanes;
    const size_t span = self->values_per_lane ? jobs : episodes;
    // Lanes idle only at the end of an item's jobs, so items are long; a few for each core even out
    // the cores' loads.
    const size_t cores = concurrent_items(self);
    const size_t long_items = cores * within(jobs / (cores * lanes * 64), 1, 8);
    const size_t item_jobs = self->device->wide ? 1 : within(ceiling(jobs, long_items), 1, span);
    const size_t items = jobs / span * ceiling(span, item_jobs);
    const size_t value_bytes = self->value_count * sizeof(float);
    return (batch_plan){
        {.items = (uint32_t)items,
         .episodes = (uint32_t)episodes,
         .jobs = (uint32_t)jobs,
         .span_jobs = (uint32_t)span,
         .item_jobs = (uint32_t)item_jobs},
        {[POPULATION] = individuals * value_bytes,
         [RECORDS] = jobs * record_words_of(self->world) * sizeof(uint32_t),
         [SAVED] = items * self->team_bytes,
         [LANE_VALUES] = self->values_per_lane ? items * lanes * value_bytes : 0,
         [PROGRESS] = (1 + items) * sizeof(uint32_t),
         [TRACES] = items * lanes * self->trace_bytes,
         [SUMMARIES] = individuals * sizeof(individual_summary)},
    };
}

static size_t plan_bytes(const batch_plan *plan) {
    size_t total = 0;
    for (int i = 0; i < BUFFER_COUNT; i++)
        total += plan->sizes[i];
    return total;
}

static size_t device_limit(const device_rollout *self) {
    return within(self->on->facts.memory_bytes / 2, 0, self->on->facts.buffer_bytes);
}

static bool batch_fits(const device_rollout *self, size_t individuals, size_t episodes) {
    size_t budget = self->device->compute.batch_bytes;
    if (budget == 0)
        budget = MEBIBYTES(self->on->facts.shares_memory ? 64 : 1024);
    if (individuals * episodes > MAX_BATCH_JOBS)
        return false;
    // No launch is shorter than one tick of every item, so their number is bounded too.
    const batch_plan plan = plan_batch(self, individuals, episodes);
    // One individual has to be there, however small the batch.
    budget += self->value_count * sizeof(float);
    return plan_bytes(&plan) <= within(budget, 0, device_limit(self)) &&
           plan.arguments.items <= 16384 * concurrent_items(self);
}

size_t device_rollout_batch(const device_rollout *self, size_t individuals, size_t episodes) {
    while (individuals > 1 && !batch_fits(self, individuals, episodes))
        individuals = ceiling(individuals, 2);
    return individuals;
}

uint32_t device_rollout_batch_episodes(const device_rollout *self) {
    uint32_t episodes = MAX_EPISODES;
    while (episodes > 1 && !batch_fits(self, 1, episodes))
        episodes /= 2;
    return episodes;
}

static uint32_t choose_ticks(const device_rollout *self, size_t live_items) {
    if (self->device->compute.launch_ticks > 0)
        return (uint32_t)self->device->compute.launch_ticks;
    if (self->item_tick_seconds == 0.0)
        return 2;
    const double busy = fmax((double)live_items, (double)concurrent_items(self));
    return (uint32_t)fmin(fmax(LAUNCH_SECONDS / (self->item_tick_seconds * busy), 1.0), 1e8);
}

// Only the items that are still live surely played every tick, so this errs toward short launches.
// When most items finished it errs too far, and can only lower the estimate.
static void learn_pace(device_rollout *self, double seconds, uint32_t ticks, size_t before,
                       size_t after) {
    const double busy = fmax((double)after, (double)concurrent_items(self));
    const double measured = fmax(seconds / (ticks * busy), 1e-15);
    const bool reliable = 2 * after >= before || self->item_tick_seconds == 0.0;
    if (after > 0)
        self->item_tick_seconds = reliable ? measured : fmin(measured, self->item_tick_seconds);
}

// A driver may shorten a group, so any run of this many items must be within group_individuals.
static size_t group_items(const device_rollout *self, size_t episodes) {
    if (!self->device->wide)
        return 1;
    size_t items = GROUP_ITEMS;
    while (items > 1 && (items * self->team_bytes > MAX_TEAM_BYTES ||
                         (self->group_individuals > 0 &&
                          ceiling(items - 1, episodes) + 1 > self->group_individuals)))
        items /= 2;
    return items;
}

static stampede_status play(device_rollout *self, rollout_arguments arguments,
                            const rollout_part *part, stampede_error *error) {
    const rollout_request *request = &part->request;
    backend *on = self->on;
    backend_buffer *buffers[SUMMARIES];
    const backend_launch launch = {
        "stampede_rollout",   arguments.items, group_items(self, arguments.episodes),
        ARGUMENTS(arguments), buffers,         SUMMARIES};
    for (int i = 0; i < SUMMARIES; i++)
        buffers[i] = self->buffers[i].buffer;
    if (request->experience)
        buffers[EXPERIENCE] = request->experience[part->device].buffer;
    for (uint32_t live = arguments.items; live > 0; arguments.resume = 1) {
        if (request->stop && *request->stop)
            return error_write(error, "interrupted."), STAMPEDE_INTERRUPTED;
        const uint32_t before = live;
        arguments.ticks = choose_ticks(self, live);
        TRY(on->call->fill(on, buffers[PROGRESS], 0, sizeof live, 0, error));
        const double start = clock_seconds();
        TRY(on->call->launch(on, self->program, &launch, error));
        TRY(buffer_fetch(on, launch.buffers[PROGRESS], 0, sizeof live, &live, error));
        learn_pace(self, clock_seconds() - start, arguments.ticks, before, live);
        self->totals.launches++;
    }
    return STAMPEDE_OK;
}

static stampede_status send_population(device_rollout *self, const float *genes, size_t individuals,
                                       stampede_error *error) {
    const size_t count = (size_t)self->learner->gene_count;
    const size_t size = individuals * self->value_count * sizeof(float);
    if (!self->learner->kind->express)
        return buffer_send(self->on, &self->buffers[POPULATION], genes, size, error);
    float *values = malloc(size);
    if (!values)
        return NO_MEMORY(error);
    for (size_t i = 0; i < individuals; i++)
        controller_express(self->learner, genes + i * count, values + i * self->value_count);
    const stampede_status status =
        buffer_send(self->on, &self->buffers[POPULATION], values, size, error);
    free(values);
    return status;
}

static stampede_status read_summaries(device_rollout *self, rollout_arguments arguments,
                                      individual_summary *summaries, stampede_error *error) {
    arguments.items = arguments.jobs / arguments.episodes;
    const backend_launch summarise = {
        "stampede_summarise", arguments.items, GROUP_ITEMS, ARGUMENTS(arguments),
        BUFFERS(self->buffers[RECORDS].buffer, self->buffers[SUMMARIES].buffer)};
    TRY(self->on->call->launch(self->on, self->program, &summarise, error));
    return buffer_fetch(self->on, self->buffers[SUMMARIES].buffer, 0,
                        arguments.items * sizeof *summaries, summaries, error);
}

// The batch's first individual is the part's `first`.
static stampede_status read_records(device_rollout *self, const rollout_part *part, size_t first,
                                    size_t jobs, stampede_error *error) {
    const size_t episodes = part->request.episodes;
    uint32_t *records = malloc(jobs * part->words * sizeof *records);
    if (!records)
        return NO_MEMORY(error);
    const stampede_status status =
        buffer_fetch(self->on, self->buffers[RECORDS].buffer, 0,
                     jobs * part->words * sizeof *records, records, error);
    for (size_t job = 0; status == STAMPEDE_OK && job < jobs; job++) {
        const size_t place = job % episodes * part->request.individuals + first + job / episodes;
        for (size_t word = 0; word < part->words; word++)
            part->records[place * part->words + word] = records[word * jobs + job];
    }
    free(records);
    return status;
}

// Plays `individuals` from `first` on, and reads their results.
static stampede_status play_batch(device_rollout *self, const rollout_part *part, size_t first,
                                  size_t individuals, stampede_error *error) {
    const rollout_request *request = &part->request;
    batch_plan plan = plan_batch(self, individuals, request->episodes);
    if (plan_bytes(&plan) > device_limit(self))
        return BAD_INPUT(error,
                         "%s: %u episodes of one individual need %zu MiB, and the device offers "
                         "%zu. Use fewer episodes or a smaller controller.",
                         self->on->facts.name, request->episodes, plan_bytes(&plan) >> 20,
                         device_limit(self) >> 20);
    for (int i = 0; i < BUFFER_COUNT; i++)
        TRY(buffer_reserve(self->on, &self->buffers[i], plan.sizes[i], error));
    if (request->maker.make)
        TRY(request->maker.make(request->maker.context, part->device,
                                part->first_individual + first, individuals,
                                self->buffers[POPULATION].buffer, error));
    else
        TRY(send_population(self, request->genes + first * (size_t)self->learner->gene_count,
                            individuals, error));
    rollout_arguments *arguments = &plan.arguments;
    arguments->seed_low = (uint32_t)request->seed;
    arguments->seed_high = (uint32_t)(request->seed >> 32);
    arguments->stream = request->stream;
    arguments->iteration = request->iteration;
    arguments->first_episode = request->first_episode;
    arguments->first_individual = (uint32_t)first;
    arguments->temperature = request->temperature;
    TRY(play(self, *arguments, part, error));
    self->totals.batches++;
    return part->summaries ? read_summaries(self, *arguments, part->summaries + first, error)
                           : read_records(self, part, first, arguments->jobs, error);
}

stampede_status device_rollout_play(device_rollout *self, const rollout_part *part,
                                    stampede_error *error) {
    const rollout_request *request = &part->request;
    if (self->learner->kind->length)
        self->value_count = controller_length(self->learner, request->genes);
    const size_t batch = device_rollout_batch(self, request->individuals, request->episodes);
    for (size_t first = 0; first < request->individuals; first += batch)
        TRY(play_batch(self, part, first, within(request->individuals - first, 1, batch), error));
    return STAMPEDE_OK;
}

static stampede_status measure_team(device_rollout *self, stampede_error *error) {
    backend *on = self->on;
    task_sizes sizes;
    TRY(buffer_reserve(on, &self->buffers[SUMMARIES], sizeof sizes, error));
    const backend_launch launch = {"stampede_measure", 1, 1, NO_ARGUMENTS,
                                   BUFFERS(self->buffers[SUMMARIES].buffer)};
    TRY(on->call->launch(on, self->program, &launch, error));
    TRY(buffer_fetch(on, launch.buffers[0], 0, sizeof sizes, &sizes, error));
    self->team_bytes = sizes.team_words * sizeof(uint32_t);
    // The limit is for the widest team, so that a task which runs on one device runs on all.
    const size_t world_bytes = ((size_t)self->world->seats * sizes.state_words +
                                (size_t)self->world->task.props * sizes.prop_words) *
                               sizeof(uint32_t);
    if (world_bytes > MAX_TEAM_BYTES / 16)
        return BAD_INPUT(error,
                         "%s: the seats' and props' states take %zu bytes; the limit is %d. Move "
                         "what never changes into a table or a grid.",
                         self->world->task_name, world_bytes, MAX_TEAM_BYTES / 16);
    return STAMPEDE_OK;
}

static stampede_status build(device_rollout *self, rollout_program *program,
                             stampede_error *error) {
    TRY(rollout_source(program, self->world, self->learner, error));
    TRY(rollout_program_build(program, self->device, program->explorer ? ".explore" : "",
                              &self->program, &self->buffers[FIXED], error));
    return measure_team(self, error);
}

// Gives 0 if the values are too many, and must be read from global memory.
static size_t choose_group_individuals(const device_rollout *self) {
    const size_t each = (self->value_count + 7) * sizeof(float); // with its padding
    size_t opponents = sizeof(float);
    for (int i = 0; i < self->world->seated_opponents; i++)
        opponents += (size_t)self->world->opponents[i].value_count * sizeof(float);
    const size_t count = within(GROUP_VALUES_BYTES / each, LEAST_GROUP_INDIVIDUALS, GROUP_ITEMS);
    const bool fixed_length = self->value_count > 0 && !self->learner->kind->length;
    return fixed_length && count * each + opponents <= MOST_GROUP_VALUES_BYTES ? count : 0;
}

stampede_status device_rollout_create(engine *device, const scenario *world,
                                      const controller *learner, const explorer_source *explorer,
                                      device_rollout **created, stampede_error *error) {
    device_rollout *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    *self =
        (device_rollout){.device = device, .on = device->on, .world = world, .learner = learner};
    self->value_count = (size_t)learner->value_count;
    if (explorer)
        self->trace_bytes =
            (size_t)world->learner_seat_count * explorer->trace_words * sizeof(uint32_t);
    self->values_per_lane =
        device->lanes > 1 && controller_suits_lanes(learner) &&
        self->value_count * (size_t)device->lanes * sizeof(float) <= LANE_VALUES_BYTES;
    if (device->wide && !explorer)
        self->group_individuals = choose_group_individuals(self);
    rollout_program program = {device->lanes, self->values_per_lane, explorer,
                               .group_individuals = (int)self->group_individuals};
    const stampede_status status = build(self, &program, error);
    source_destroy(&program.source);
    if (status == STAMPEDE_OK)
        *created = self;
    else
        device_rollout_destroy(self);
    return status;
}

void device_rollout_destroy(device_rollout *self) {
    if (!self)
        return;
    for (int i = 0; i < BUFFER_COUNT; i++)
        buffer_release(self->on, &self->buffers[i]);
    if (self->program)
        self->on->call->release_program(self->program);
    free(self);
}

rollout_totals device_rollout_totals(const device_rollout *self) {
    return self->totals;
}
