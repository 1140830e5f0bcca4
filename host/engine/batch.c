#include "host/engine/batch.h"

#include <math.h>
#include <stdlib.h>

#include "host/engine/form.h"

enum {
    // Each lane gets its own copy of an individual's values if all the copies fit a CPU's first
    // cache. Lanes can then serve different individuals, and so stay full to the end of a batch.
    LANE_VALUES_BYTES = 24 << 10,
    // A team of 16 lanes and its next tick live on a thread's stack. The limit is the same on
    // every device, so that a task which runs on one runs on all.
    MAX_WORLD_BYTES = 1 << 16,
};

static size_t ceiling(size_t count, size_t unit) {
    return (count + unit - 1) / unit;
}

static size_t within(size_t value, size_t low, size_t high) {
    return value < low ? low : value > high ? high : value;
}

static rollout_program program_of(const batch_player *self, rollout_form form) {
    const int lanes = self->device->lanes;
    const size_t lane_bytes = (size_t)self->trainee->value_count * (size_t)lanes * sizeof(float);
    const bool keeps_values = self->device->wide && form.family == FORM_EPISODE && !self->explorer;
    const bool is_small = lane_bytes <= LANE_VALUES_BYTES ||
                          (self->world->drawn && self->trainee->value_count <= MOST_LANE_VALUES);
    const bool per_lane = lanes > 1 && controller_suits_lanes(self->trainee) && is_small;
    return (rollout_program){
        .lanes = lanes,
        .values_per_lane = per_lane,
        .values_aligned = lanes > 1 && !per_lane && self->trainee->kind->layers,
        .explorer = self->explorer,
        .group_individuals = keeps_values ? form_group_individuals(self->world, self->trainee) : 0,
        .form = form};
}

size_t batch_concurrent_items(const batch_player *self) {
    const device_facts *facts = &self->device->on->facts;
    return (size_t)facts->compute_units * (facts->type == DEVICE_CPU ? 1 : 256);
}

static size_t share_jobs_of(const batch_player *self, rollout_form form, size_t jobs, size_t span) {
    if (self->device->wide)
        return form.family == FORM_EPISODE ? 1 : (size_t)form.group_episodes;
    // Lanes idle only at the end of an item's jobs, so items are long; a few for each core even out
    // the cores' loads.
    const size_t cores = batch_concurrent_items(self);
    const size_t items = cores * within(jobs / (cores * (size_t)self->device->lanes * 64), 1, 8);
    return within(ceiling(jobs, items), 1, span);
}

batch_plan batch_plan_of(const batch_player *self, rollout_form form, size_t individuals,
                         size_t episodes) {
    const rollout_program program = program_of(self, form);
    const size_t jobs = individuals * episodes;
    const size_t lanes = (size_t)program.lanes;
    // The lanes of a team have one match.
    const size_t run = lanes > 1 && self->match_episodes > 0
                           ? within(self->match_episodes, 1, episodes)
                           : episodes;
    const size_t span =
        program.values_per_lane || form.family == FORM_SEAT ? individuals * run : run;
    const size_t share_jobs = share_jobs_of(self, form, jobs, span);
    const size_t shares = jobs / span * ceiling(span, share_jobs);
    const size_t teams = form.family == FORM_EPISODE ? shares : jobs;
    const size_t value_bytes = self->value_count * sizeof(float);
    const size_t trace_words = self->explorer ? self->explorer->trace_words : 0;
    // A driver may shorten a group, so any run of its items must be within group_individuals.
    while (program.group_individuals > 0 && form.group_items > 1 &&
           ceiling((size_t)form.group_items - 1, episodes) + 1 > (size_t)program.group_individuals)
        form.group_items /= 2;
    batch_plan plan = {
        form,
        {.episodes = (uint32_t)episodes,
         .jobs = (uint32_t)jobs,
         .shares = (uint32_t)shares,
         .span_jobs = (uint32_t)span,
         .share_jobs = (uint32_t)share_jobs,
         .match_episodes = self->match_episodes},
        {[ROLLOUT_POPULATION] = individuals * value_bytes,
         [ROLLOUT_RECORDS] = jobs * record_words_of(self->world) * sizeof(uint32_t),
         [ROLLOUT_SAVED] = form.family == FORM_SEAT
                               ? shares * share_jobs * form_crew_bytes(&self->sizes)
                               : teams * self->sizes.team_words * sizeof(uint32_t),
         [ROLLOUT_LAID_OUT] = program.values_per_lane ? shares * lanes * value_bytes : 0,
         [ROLLOUT_PROGRESS] = (1 + shares) * sizeof(uint32_t),
         [ROLLOUT_TRACES] = teams * lanes * (size_t)self->world->learner_seat_count * trace_words *
                            sizeof(uint32_t),
         [ROLLOUT_SUMMARIES] = individuals * sizeof(individual_summary)},
    };
    if (program.values_aligned)
        plan.sizes[ROLLOUT_LAID_OUT] = shares * aligned_values(self->value_count) * sizeof(float);
    if (form.family == FORM_TILE && self->trainee->kind->layers) {
        const network_layers layers = self->trainee->kind->layers(self->trainee);
        plan.sizes[ROLLOUT_LAID_OUT] =
            individuals * tiles_packing(&layers, 0).packed_values * sizeof(float);
    }
    for (int i = 0; i < BATCH_BUFFERS; i++)
        plan.bytes += plan.sizes[i];
    return plan;
}

static void destroy_built(backend *on, built_form *built) {
    if (built->program)
        on->call->release_program(built->program);
    source_destroy(&built->written.source);
    free(built);
}

static stampede_status compile(batch_player *self, rollout_program program, built_form **made,
                               stampede_error *error) {
    built_form *built = calloc(1, sizeof *built);
    if (!built)
        return NO_MEMORY(error);
    built->written = program;
    stampede_status status = rollout_source(&built->written, self->world, self->trainee, error);
    if (status == STAMPEDE_OK)
        status = rollout_program_build(&built->written, self->device, NULL, &built->program,
                                       &self->buffers[ROLLOUT_FIXED], error);
    if (status != STAMPEDE_OK) {
        destroy_built(self->device->on, built);
        return status;
    }
    self->sent.start = built->written.lineup_start;
    built->next = self->built;
    *made = self->built = built;
    return STAMPEDE_OK;
}

stampede_status batch_build(batch_player *self, rollout_form form, built_form **built,
                            stampede_error *error) {
    for (*built = self->built; *built; *built = (*built)->next) {
        if ((*built)->written.kernels == KERNELS_ROLLOUT &&
            forms_share_program(&(*built)->written.form, &form))
            return STAMPEDE_OK;
    }
    return compile(self, program_of(self, form), built, error);
}

stampede_status batch_player_start(batch_player *self, stampede_error *error) {
    backend *on = self->device->on;
    self->value_count = (size_t)self->trainee->value_count;
    // On a GPU the sizes say which forms fit, so they come first. A CPU has one form.
    rollout_program program = program_of(self, (rollout_form){FORM_EPISODE, 1});
    program.kernels = self->device->wide ? KERNELS_SIZES : KERNELS_ROLLOUT;
    built_form *built;
    TRY(compile(self, program, &built, error));
    growing_buffer *sizes = &self->buffers[ROLLOUT_SUMMARIES];
    TRY(buffer_reserve(on, sizes, sizeof self->sizes, error));
    const backend_launch launch = {"stampede_measure", 1, 1, NO_ARGUMENTS, BUFFERS(sizes->buffer)};
    TRY(on->call->launch(on, built->program, &launch, error));
    TRY(buffer_fetch(on, sizes->buffer, 0, sizeof self->sizes, &self->sizes, error));
    const size_t world_bytes = ((size_t)self->world->seats * self->sizes.state_words +
                                (size_t)self->world->task.props * self->sizes.prop_words) *
                               sizeof(uint32_t);
    if (world_bytes > MAX_WORLD_BYTES)
        return BAD_INPUT(error,
                         "%s: the seats' and props' states take %zu bytes; the limit is %d. Move "
                         "what never changes into a table or a grid.",
                         self->world->task_name, world_bytes, MAX_WORLD_BYTES);
    return STAMPEDE_OK;
}

void batch_player_destroy(batch_player *self) {
    backend *on = self->device->on;
    for (int i = 0; i < BATCH_BUFFERS; i++)
        buffer_release(on, &self->buffers[i]);
    for (built_form *each = self->built, *next; each; each = next) {
        next = each->next;
        destroy_built(on, each);
    }
}

static stampede_status pack(batch_player *self, const built_form *built, size_t individuals,
                            stampede_error *error) {
    backend *on = self->device->on;
    const network_layers layers = self->trainee->kind->layers(self->trainee);
    for (int layer = 0; layer < layers.count; layer++) {
        const pack_arguments arguments = tiles_packing(&layers, layer);
        const backend_launch launch = {"stampede_pack",
                                       individuals * arguments.rows * arguments.packed_outputs,
                                       GROUP_ITEMS, ARGUMENTS(arguments),
                                       BUFFERS(self->buffers[ROLLOUT_POPULATION].buffer,
                                               self->buffers[ROLLOUT_LAID_OUT].buffer)};
        TRY(on->call->launch(on, built->program, &launch, error));
    }
    return STAMPEDE_OK;
}

// The shares that take as long as these: a device that is not full is no quicker.
static double busy_shares(const batch_player *self, const batch_plan *plan, size_t shares) {
    const double items = plan->form.family == FORM_EPISODE ? 1.0 : plan->form.group_items;
    return fmax((double)shares, fmax((double)batch_concurrent_items(self) / items,
                                     self->device->on->facts.compute_units));
}

static uint32_t choose_ticks(const batch_player *self, const built_form *built, double busy) {
    if (self->device->compute.launch_ticks > 0)
        return (uint32_t)self->device->compute.launch_ticks;
    if (built->share_tick_seconds == 0.0)
        return 2;
    return (uint32_t)fmin(fmax(LAUNCH_SECONDS / (built->share_tick_seconds * busy), 1.0), 1e8);
}

// Only the shares that are still live surely played every tick, so this errs toward short launches.
// When most shares finished it errs too far, and can only lower the estimate.
static void learn_pace(built_form *built, double measured, size_t before, size_t after) {
    const bool reliable = 2 * after >= before || built->share_tick_seconds == 0.0;
    if (after > 0)
        built->share_tick_seconds =
            fmax(reliable ? measured : fmin(measured, built->share_tick_seconds), 1e-15);
}

// Queues a launch and all that would follow it if it were the last, so that one wait serves both.
static stampede_status launch_once(batch_player *self, const built_form *built,
                                   const batch_plan *plan, const rollout_arguments *arguments,
                                   const batch_orders *orders, uint32_t *live,
                                   stampede_error *error) {
    backend *on = self->device->on;
    backend_buffer *buffers[BATCH_BUFFERS];
    for (int i = 0; i < BATCH_BUFFERS; i++)
        buffers[i] = i == ROLLOUT_EXPLORED ? orders->explored : self->buffers[i].buffer;
    const bool together = plan->form.family != FORM_EPISODE;
    const size_t group = (size_t)plan->form.group_items;
    const backend_launch rollout_launch = {"stampede_rollout",
                                           arguments->shares * (together ? group : 1),
                                           group,
                                           ARGUMENTS(*arguments),
                                           buffers,
                                           ROLLOUT_BUFFERS,
                                           together};
    TRY(on->call->fill(on, buffers[ROLLOUT_PROGRESS], 0, sizeof *live, 0, error));
    TRY(on->call->launch(on, built->program, &rollout_launch, error));
    if (orders->summaries) {
        const size_t individuals = arguments->jobs / arguments->episodes;
        const backend_launch summarise = {
            "stampede_summarise", individuals, GROUP_ITEMS, ARGUMENTS(*arguments),
            BUFFERS(buffers[ROLLOUT_PROGRESS], buffers[ROLLOUT_RECORDS],
                    buffers[ROLLOUT_SUMMARIES])};
        TRY(on->call->launch(on, built->program, &summarise, error));
        TRY(on->call->read(on, buffers[ROLLOUT_SUMMARIES], 0,
                           individuals * sizeof *orders->summaries, orders->summaries, error));
    }
    self->launches++;
    return buffer_fetch(on, buffers[ROLLOUT_PROGRESS], 0, sizeof *live, live, error);
}

stampede_status batch_play(batch_player *self, const batch_plan *plan, const batch_orders *orders,
                           stampede_error *error) {
    backend *on = self->device->on;
    built_form *built;
    TRY(batch_build(self, plan->form, &built, error));
    rollout_arguments arguments = plan->arguments;
    if (plan->form.family == FORM_TILE)
        TRY(pack(self, built, arguments.jobs / arguments.episodes, error));
    const double began = os_seconds();
    for (uint32_t live = arguments.shares; live > 0;) {
        const uint32_t before = live;
        arguments.ticks = choose_ticks(self, built, busy_shares(self, plan, live));
        if (orders->trial_ticks > 0 && arguments.ticks > orders->trial_ticks - arguments.played)
            arguments.ticks = orders->trial_ticks - arguments.played;
        const double start = os_seconds() - on->transfer_seconds;
        TRY(launch_once(self, built, plan, &arguments, orders, &live, error));
        const double seconds = os_seconds() - on->transfer_seconds - start;
        learn_pace(built, seconds / (arguments.ticks * busy_shares(self, plan, live)), before,
                   live);
        // A CPU's share of many jobs can outlast the count, where only its being above 0 matters.
        arguments.played += arguments.played < INT32_MAX ? arguments.ticks : 0;
        if (live > 0 && orders->stop && *orders->stop)
            return error_write(error, "interrupted."), STAMPEDE_INTERRUPTED;
        if (orders->trial_ticks > 0 && (arguments.played >= orders->trial_ticks ||
                                        os_seconds() - began > orders->trial_seconds))
            break;
    }
    return STAMPEDE_OK;
}
