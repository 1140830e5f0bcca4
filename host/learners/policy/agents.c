#include "host/learners/policy/agents.h"

#include <math.h>
#include <string.h>

#include "host/learners/policy/scales.h"

enum {
    LAUNCH_TICKS = 128,         // the most that a world plays in one launch, or else one decision
    GROUP_WORLD_BYTES = 1 << 18 // a CPU device keeps a whole work-group's worlds on one stack
};

static size_t network_bytes(const agents *self) {
    return AGENT_NETWORKS * self->plan.genes * sizeof(float);
}

static size_t world_bytes(const agents *self) {
    return (size_t)self->plan.rules.worlds * self->world_words * sizeof(uint32_t);
}

static size_t scale_bytes(const agents *self) {
    return self->plan.inputs * sizeof(input_scale);
}

static stampede_status build_collector(agents *self, int number, const scenario *world,
                                       stampede_error *error) {
    engine *device = engine_device(self->device, number);
    agent_device *own = &self->each[number];
    rollout_program program = {device->lanes, .form = {FORM_EPISODE, 1},
                               .kernels = KERNELS_SEGMENT};
    stampede_status status = rollout_source(&program, world, self->plan.trainee, error);
    if (status == STAMPEDE_OK) {
        source_mark_generated(&program.source);
        glue_for_collecting(&self->plan, &world->task.ports, &program.source.joined);
        status = source_add_built_in(&program.source, "kernels/learners/collect.cl", error);
    }
    if (status == STAMPEDE_OK)
        status = rollout_program_build(&program, device, ".collect", &own->collector,
                                       &own->buffers[BUFFER_FIXED], error);
    own->sent.start = program.lineup_start;
    source_destroy(&program.source);
    TRY(status);
    uint32_t words;
    growing_buffer *answer = &own->buffers[BUFFER_RECORDS];
    TRY(buffer_reserve(device->on, answer, sizeof words, error));
    const backend_launch launch = {"stampede_measure_world", 1, 1, NO_ARGUMENTS,
                                   BUFFERS(answer->buffer)};
    TRY(device->on->call->launch(device->on, own->collector, &launch, error));
    TRY(buffer_fetch(device->on, answer->buffer, 0, sizeof words, &words, error));
    if (number > 0 && words != self->world_words)
        return FAILED(error, "%s lays the task's state out differently from %s. Use one of them.",
                      device->on->facts.name, self->device->on->facts.name);
    self->world_words = words;
    return STAMPEDE_OK;
}

static stampede_status make_buffers(agents *self, int number, const scenario *world, size_t count,
                                    stampede_error *error) {
    backend *on = engine_device(self->device, number)->on;
    const ppo_plan *plan = &self->plan;
    const double worlds = (double)plan->rules.worlds;
    const double rows = (double)(plan->rules.horizon + 1) * (double)plan->columns;
    const double bytes[AGENT_BUFFERS] = {
        [BUFFER_POLICIES] = (double)plan->policy_floats * sizeof(float),
        [BUFFER_WORLDS] = (double)world_bytes(self),
        [BUFFER_SEGMENTS] =
            rows * (double)plan->row_floats * sizeof(float) + (double)scale_bytes(self),
        [BUFFER_TALLIES] = worlds * sizeof(world_tally),
        [BUFFER_RECORDS] = worlds * (double)record_words_of(world) * sizeof(uint32_t),
        [BUFFER_STATUSES] = sizeof(agent_status),
        [BUFFER_SUMS] = (double)plan->columns * sizeof(column_sums),
        [BUFFER_SCALES] = (double)scale_bytes(self),
        [BUFFER_MEASURED] = (double)scale_bytes(self),
    };
    double all = 0.0;
    for (int i = 0; i < AGENT_BUFFERS; i++)
        all += (double)count * bytes[i];
    const double room = fmin((double)on->facts.buffer_bytes, (double)on->facts.memory_bytes / 2.0);
    // Rows are counted in 30 bits.
    if (all > room || (double)count * rows > 0x1p30)
        return BAD_INPUT(error,
                         "the worlds and their segments need %.3g GB, which is too much for %s. "
                         "Make learner.worlds or learner.horizon smaller, or list fewer settings.",
                         all / 1e9, on->facts.name);
    // The forms of backpropagation are timed on these zeros.
    for (int i = 0; i < AGENT_BUFFERS; i++) {
        if (i != BUFFER_FIXED)
            TRY(buffer_clear(on, &self->each[number].buffers[i], count * (size_t)bytes[i], error));
    }
    return STAMPEDE_OK;
}

static stampede_status build_trainer(agents *self, int number, size_t count,
                                     stampede_error *error) {
    agent_device *own = &self->each[number];
    text glue = {0};
    glue_for_learning(&self->plan, &glue);
    stampede_status status = text_status(&glue, error);
    const lesson_plan lesson = {glue.chars, "kernels/learners/ppo.cl",
                                own->buffers[BUFFER_SEGMENTS].buffer,
                                own->buffers[BUFFER_STATUSES].buffer};
    if (status == STAMPEDE_OK)
        status =
            backprop_create(&own->trainer, engine_device(self->device, number), self->plan.trainee,
                            AGENT_NETWORKS * count, &self->plan.descent, &lesson, error);
    text_destroy(&glue);
    return status;
}

static bool make_arrays(agents *self, agent_arrays *arrays, size_t count) {
    bool made = true;
    for (int part = 0; part < NETWORK_PARTS; part++)
        made &= (arrays->parts[part] = arena_take(&self->pool, count, network_bytes(self))) != NULL;
    arrays->statuses = arena_take(&self->pool, count, sizeof *arrays->statuses);
    arrays->worlds = arena_take(&self->pool, count, world_bytes(self));
    arrays->scales = arena_take(&self->pool, count, scale_bytes(self));
    for (size_t i = 0; arrays->scales && i < count * self->plan.inputs; i++)
        arrays->scales[i] = UNSCALED;
    return made && arrays->statuses && arrays->worlds && arrays->scales;
}

stampede_status agents_create(agents *self, engine *device, const scenario *world,
                              const ppo_plan *plan, size_t count, const char *where,
                              stampede_error *error) {
    self->device = device;
    self->drawn = world->drawn;
    self->plan = *plan;
    TRY(deal_create(&self->owners, device, error));
    for (int i = 0; i < device->device_count; i++) {
        TRY(build_collector(self, i, world, error));
        TRY(error_at(make_buffers(self, i, world, count, error), error, where));
        TRY(error_at(build_trainer(self, i, count, error), error, where));
    }
    self->networks = arena_take(&self->pool, AGENT_NETWORKS * count, sizeof *self->networks);
    self->tallies = arena_take(&self->pool, count, sizeof *self->tallies);
    self->world_tallies =
        arena_take(&self->pool, count * (size_t)plan->rules.worlds, sizeof *self->world_tallies);
    self->style = arena_take(&self->pool, plan->genes, sizeof *self->style);
    const bool made = self->style && make_arrays(self, &self->now, count) &&
                      make_arrays(self, &self->next, count);
    return made && self->networks && self->tallies && self->world_tallies ? STAMPEDE_OK
                                                                          : NO_MEMORY(error);
}

void agents_destroy(agents *self) {
    for (int number = 0; self->device && number < self->device->device_count; number++) {
        backend *on = engine_device(self->device, number)->on;
        agent_device *own = &self->each[number];
        backprop_destroy(&own->trainer);
        if (own->collector)
            on->call->release_program(own->collector);
        for (int i = 0; i < AGENT_BUFFERS; i++)
            buffer_release(on, &own->buffers[i]);
    }
    deal_destroy(&self->owners);
    arena_destroy(&self->pool);
    *self = (agents){0};
}

// The arrays from that agent on.
static agent_arrays arrays_from(const agents *self, const agent_arrays *all, size_t agent) {
    agent_arrays rest = {.statuses = all->statuses + agent,
                         all->worlds + agent * world_bytes(self) / sizeof(uint32_t),
                         all->scales + agent * self->plan.inputs};
    for (int part = 0; part < NETWORK_PARTS; part++)
        rest.parts[part] = all->parts[part] + agent * AGENT_NETWORKS * self->plan.genes;
    return rest;
}

void agents_copy(const agents *self, agent_arrays *to, size_t to_agent, const agent_arrays *from,
                 size_t from_agent) {
    const agent_arrays target = arrays_from(self, to, to_agent);
    const agent_arrays source = arrays_from(self, from, from_agent);
    for (int part = 0; part < NETWORK_PARTS; part++)
        memmove(target.parts[part], source.parts[part], network_bytes(self));
    *target.statuses = *source.statuses;
    memmove(target.worlds, source.worlds, world_bytes(self));
    memmove(target.scales, source.scales, scale_bytes(self));
}

// One worker's iteration.
typedef struct {
    agents *self;
    const learner_step *step;
    deal_part part;
    agent_device *own;
    backend_buffer *buffers[AGENT_BUFFERS];
} shift;

static stampede_status collect(const shift *work, uint32_t segment, stampede_error *error) {
    const ppo_plan *plan = &work->self->plan;
    const backprop *trainer = &work->own->trainer;
    const engine *device = trainer->device;
    backend *on = device->on;
    const backend_launch publishing = {
        "stampede_publish", work->part.count * plan->policy_floats, GROUP_ITEMS, NO_ARGUMENTS,
        BUFFERS(trainer->parts.buffer, work->buffers[BUFFER_STATUSES], work->buffers[BUFFER_SCALES],
                work->buffers[BUFFER_POLICIES])};
    TRY(on->call->launch(on, trainer->program, &publishing, error));

    const size_t teams = (size_t)(plan->rules.worlds + device->lanes - 1) / (size_t)device->lanes;
    size_t group = device->wide ? GROUP_ITEMS / 2 : 1;
    while (group > 1 && group * work->self->world_words * sizeof(uint32_t) > GROUP_WORLD_BYTES)
        group /= 2;
    const int64_t ticks =
        device->compute.launch_ticks > 0 ? device->compute.launch_ticks : LAUNCH_TICKS;
    const int64_t decisions = ticks / plan->trainee->decision_ticks;
    const uint32_t rows = decisions > 0 ? (uint32_t)decisions : 1;
    const uint32_t end = (uint32_t)plan->rules.horizon + 1;
    const uint64_t seed = work->step->seed;
    for (uint32_t row = 0; row < end; row += rows) {
        const collect_arguments arguments = {(uint32_t)seed,
                                             (uint32_t)(seed >> 32),
                                             segment,
                                             row,
                                             end - row > rows ? row + rows : end,
                                             work->step->ease};
        const backend_launch launch = {
            "stampede_collect", work->part.count * teams, group, ARGUMENTS(arguments),
            work->buffers,      BUFFER_STATUSES};
        TRY(on->call->launch(on, work->own->collector, &launch, error));
    }
    return STAMPEDE_OK;
}

// The inputs are measured in an iteration's last segment, for the iterations after it.
static stampede_status standardise(const shift *work, bool is_last, stampede_error *error) {
    const ppo_plan *plan = &work->self->plan;
    const backprop *trainer = &work->own->trainer;
    backend *on = trainer->device->on;
    backend_buffer *const *buffers = work->buffers;
    const size_t rows = (size_t)(plan->rules.horizon + 1) * (size_t)plan->columns;
    const backend_launch gauging = {"stampede_gauge", work->part.count * plan->inputs, 1,
                                    NO_ARGUMENTS,
                                    BUFFERS(buffers[BUFFER_SEGMENTS], buffers[BUFFER_MEASURED])};
    const backend_launch scaling = {"stampede_standardise", work->part.count * rows, GROUP_ITEMS,
                                    NO_ARGUMENTS,
                                    BUFFERS(buffers[BUFFER_SEGMENTS], buffers[BUFFER_SCALES])};
    if (is_last)
        TRY(on->call->launch(on, trainer->program, &gauging, error));
    return on->call->launch(on, trainer->program, &scaling, error);
}

static stampede_status estimate(const shift *work, stampede_error *error) {
    const ppo_plan *plan = &work->self->plan;
    backprop *trainer = &work->own->trainer;
    backend *on = trainer->device->on;
    backend_buffer *const *buffers = work->buffers;
    // A forward pass is a third of an update, and each of the two networks takes half of the rows.
    const double batches =
        (double)(plan->rules.horizon + 1) * (double)plan->columns / (double)plan->descent.batch;
    TRY(backprop_launch(trainer, "stampede_values", batches / (3.0 * AGENT_NETWORKS),
                        work->step->stop, error));
    const backend_launch advantages = {
        "stampede_advantages", work->part.count * (size_t)plan->columns, GROUP_ITEMS, NO_ARGUMENTS,
        BUFFERS(buffers[BUFFER_SEGMENTS], buffers[BUFFER_STATUSES], buffers[BUFFER_SUMS])};
    const backend_launch scales = {"stampede_scales", work->part.count, 1, NO_ARGUMENTS,
                                   BUFFERS(buffers[BUFFER_STATUSES], buffers[BUFFER_SUMS])};
    TRY(on->call->launch(on, trainer->program, &advantages, error));
    return on->call->launch(on, trainer->program, &scales, error);
}

// Gives the style for each agent's scales, in the room of `next`.
static float *unfold_style(const agents *self, deal_part part) {
    for (size_t agent = part.first; agent < part.first + part.count; agent++) {
        float *policy = arrays_from(self, &self->next, agent).parts[PART_TARGET];
        memcpy(policy, self->style, self->plan.genes * sizeof *policy);
        scales_unfold(&self->plan, arrays_from(self, &self->now, agent).scales, policy);
    }
    return arrays_from(self, &self->next, part.first).parts[PART_TARGET];
}

static stampede_status send_agents(shift *work, stampede_error *error) {
    agents *self = work->self;
    agent_device *own = work->own;
    backend *on = own->trainer.device->on;
    const size_t count = work->part.count;
    const agent_arrays now = arrays_from(self, &self->now, work->part.first);
    own->trainer.networks = AGENT_NETWORKS * count;
    for (int i = 0; i < AGENT_BUFFERS; i++)
        work->buffers[i] = own->buffers[i].buffer;
    TRY(lineup_send(self->drawn, on, work->buffers[BUFFER_FIXED], &own->sent, error));
    // `next` serves as room for the weights that are sent.
    float *parts[NETWORK_PARTS];
    memcpy(parts, now.parts, sizeof parts);
    parts[PART_WEIGHTS] =
        memcpy(arrays_from(self, &self->next, work->part.first).parts[PART_WEIGHTS],
               now.parts[PART_WEIGHTS], count * network_bytes(self));
    for (size_t i = 0; i < AGENT_NETWORKS * count; i++)
        scales_unfold(&self->plan, now.scales + i / AGENT_NETWORKS * self->plan.inputs,
                      parts[PART_WEIGHTS] + i * self->plan.genes);
    if (self->plan.rules.style > 0.0f)
        parts[PART_TARGET] = unfold_style(self, work->part);
    TRY(buffer_send(on, &own->buffers[BUFFER_SCALES], now.scales, count * scale_bytes(self),
                    error));
    TRY(backprop_send(&own->trainer, parts, self->networks + AGENT_NETWORKS * work->part.first,
                      error));
    TRY(buffer_send(on, &own->buffers[BUFFER_STATUSES], now.statuses, count * sizeof *now.statuses,
                    error));
    TRY(buffer_send(on, &own->buffers[BUFFER_WORLDS], now.worlds, count * world_bytes(self),
                    error));
    return buffer_clear(on, &own->buffers[BUFFER_TALLIES],
                        count * (size_t)self->plan.rules.worlds * sizeof(world_tally), error);
}

static stampede_status fetch_agents(const shift *work, stampede_error *error) {
    agents *self = work->self;
    backprop *trainer = &work->own->trainer;
    backend *on = trainer->device->on;
    const size_t first = work->part.first, count = work->part.count;
    const size_t worlds = (size_t)self->plan.rules.worlds;
    const agent_arrays next = arrays_from(self, &self->next, first);
    world_tally *tallies = self->world_tallies + first * worlds;
    TRY(on->call->read(on, work->buffers[BUFFER_STATUSES], 0, count * sizeof *next.statuses,
                       next.statuses, error));
    TRY(on->call->read(on, work->buffers[BUFFER_WORLDS], 0, count * world_bytes(self), next.worlds,
                       error));
    TRY(on->call->read(on, work->buffers[BUFFER_TALLIES], 0, count * worlds * sizeof *tallies,
                       tallies, error));
    TRY(on->call->read(on, work->buffers[BUFFER_MEASURED], 0, count * scale_bytes(self),
                       next.scales, error));
    TRY(backprop_fetch(trainer, self->networks + AGENT_NETWORKS * first, error));
    backprop_take(trainer, next.parts);
    for (size_t agent = first; agent < first + count; agent++) {
        const input_scale *old = arrays_from(self, &self->now, agent).scales;
        const agent_arrays own = arrays_from(self, &self->next, agent);
        for (size_t network = 0; network < AGENT_NETWORKS; network++)
            scales_fold(&self->plan, old, own.parts[PART_WEIGHTS] + network * self->plan.genes);
        scales_merge(&self->plan, old, work->step->iteration, own.scales);
    }
    agent_tally *sums = memset(self->tallies + first, 0, count * sizeof *sums);
    for (size_t i = 0; i < count * worlds; i++) {
        agent_tally *sum = &sums[i / worlds];
        sum->ticks += tallies[i].ticks;
        sum->episodes += tallies[i].episodes;
        sum->successes += tallies[i].successes;
        sum->total_return += tallies[i].total_return;
        // A fault that is listed earlier is the likelier cause of any other.
        if (tallies[i].fault != FAULT_NONE &&
            (sum->first_faulty.fault == FAULT_NONE || tallies[i].fault < sum->first_faulty.fault))
            sum->first_faulty = tallies[i];
    }
    return STAMPEDE_OK;
}

static stampede_status learn_own(void *context, deal_part part, stampede_error *error) {
    shift work = *(const shift *)context;
    const ppo_plan *plan = &work.self->plan;
    const learner_step *step = work.step;
    work.part = part;
    work.own = &work.self->each[part.device];
    TRY(send_agents(&work, error));
    const uint32_t segments = (uint32_t)plan->rules.segments, updates = (uint32_t)plan->updates;
    for (uint32_t segment = 0; segment < segments; segment++) {
        TRY(collect(&work, step->iteration * segments + segment, error));
        TRY(standardise(&work, segment + 1 == segments, error));
        TRY(estimate(&work, error));
        const descent_arguments arguments = {.update = segment * updates,
                                             updates,
                                             (uint32_t)step->seed,
                                             (uint32_t)(step->seed >> 32),
                                             step->iteration};
        TRY(backprop_update(&work.own->trainer, arguments, step->stop, error));
    }
    return fetch_agents(&work, error);
}

stampede_status agents_learn(agents *self, const learner_step *step, size_t count,
                             stampede_error *error) {
    deal_items(&self->owners, count);
    TRY(deal_run(&self->owners, learn_own, &(shift){self, step}, error));
    for (int part = 0; part < NETWORK_PARTS; part++)
        deal_gather(&self->owners, self->next.parts[part], network_bytes(self));
    deal_gather(&self->owners, self->next.statuses, sizeof *self->next.statuses);
    deal_gather(&self->owners, self->next.worlds, world_bytes(self));
    deal_gather(&self->owners, self->next.scales, scale_bytes(self));
    deal_gather(&self->owners, self->tallies, sizeof *self->tallies);
    return STAMPEDE_OK;
}
