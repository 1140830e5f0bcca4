#include "host/learners/gradient/backprop.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/base/os.h"
#include "host/learners/gradient/forms.h"
#include "host/task/source.h"

#define LAUNCH_SECONDS 0.05
#define QUEUE_SECONDS 0.5
#define FIRST_PACE 1.0e9 // any device keeps up with it
// A form is timed on this much work, but on at least one update and at most so many.
#define SAMPLE_COST 1.0e9
#define SAMPLE_UPDATES 8.0

const char *const optimiser_names[] = {"adam", "sgd", "rprop", NULL};

static size_t part_bytes(const backprop *self) {
    return self->networks * (size_t)self->layout.network_floats * sizeof(float);
}

static size_t workspace_bytes(const backprop *self) {
    return self->networks * (size_t)self->layout.workspace_floats * sizeof(float);
}

static stampede_status make_room(backprop *self, stampede_error *error) {
    const device_facts *facts = &self->device->on->facts;
    if (self->layout.workspace_floats > INT32_MAX || self->layout.network_floats > INT32_MAX ||
        part_bytes(self) > facts->buffer_bytes || workspace_bytes(self) > facts->buffer_bytes)
        return BAD_INPUT(error,
                         "the networks and their batches need %.3g GB, which is too much for %s. "
                         "Use fewer or smaller networks, or a smaller learner.batch.",
                         (double)(part_bytes(self) + workspace_bytes(self)) / 1e9, facts->name);
    self->staged = calloc(1, part_bytes(self));
    return self->staged ? STAMPEDE_OK : NO_MEMORY(error);
}

// What the forms are made from.
typedef struct {
    backprop *self;
    const descent_rules *rules;
    const lesson_plan *lesson;
    const descent_form *forms[MAX_FORMS];
} recipe;

static stampede_status write_source(const recipe *plan, const descent_form *form,
                                    source_text *source, stampede_error *error) {
    backprop *self = plan->self;
    text *out = &source->joined;
    text_add(out, "#define LANES %d\n", self->device->lanes);
    TRY(source_add_built_in(source, "kernels/learners/network.h", error));
    source_mark_generated(source);
    layout_write(&self->layout, form, out, self->tasks);
    text_add(out,
             "#define NARROWS %d\n#define OPTIMISER %d\n#define MOMENTUM %s\n"
             "#define LARGEST_WEIGHT %s\n%s",
             plan->rules->narrows, plan->rules->optimiser,
             show_literal(plan->rules->momentum).chars, show_literal(LARGEST_WEIGHT).chars,
             plan->lesson->glue);
    TRY(source_add_built_in(source, plan->lesson->file, error));
    return source_add_built_in(source, "kernels/learners/descent.cl", error);
}

static void release_program(backprop *self) {
    if (self->program)
        self->device->on->call->release_program(self->program);
    self->program = NULL;
}

static stampede_status take_form(const recipe *plan, int number, stampede_error *error) {
    backprop *self = plan->self;
    if (self->program && self->form == plan->forms[number])
        return STAMPEDE_OK;
    release_program(self);
    self->form = plan->forms[number];
    self->pace = FIRST_PACE;
    source_text source = {0};
    stampede_status status = write_source(plan, self->form, &source, error);
    if (status == STAMPEDE_OK)
        status = engine_build(self->device, &source.joined, ".train", &self->program, error);
    source_destroy(&source);
    return status;
}

static stampede_status await_queue(backprop *self, stampede_error *error) {
    backend *on = self->device->on;
    const double cost = self->queued_cost;
    self->queued_cost = 0.0;
    TRY(on->call->wait(on, NULL, error));
    if (cost > 0.0)
        self->pace = cost / (os_seconds() - self->queued_since + 1e-6);
    return STAMPEDE_OK;
}

static stampede_status send_blanks(backprop *self, stampede_error *error) {
    network_status *statuses = malloc(self->networks * sizeof *statuses);
    if (!statuses)
        return NO_MEMORY(error);
    for (size_t network = 0; network < self->networks; network++)
        statuses[network] = (network_status){.hidden = MAX_LAYER_WIDTH, .filled = 1};
    const stampede_status status =
        backprop_send(self, (float *[NETWORK_PARTS]){0}, statuses, error);
    free(statuses);
    return status == STAMPEDE_OK ? await_queue(self, error) : status;
}

static stampede_status time_form(void *context, int form, double limit, double *seconds,
                                 stampede_error *error) {
    (void)limit;
    backprop *self = ((const recipe *)context)->self;
    TRY(take_form(context, form, error));
    if (!self->parts.buffer)
        TRY(send_blanks(self, error));
    const double updates = SAMPLE_COST / (self->update_cost * (double)self->networks);
    const descent_arguments sample = {.updates = (uint32_t)fmin(ceil(updates), SAMPLE_UPDATES)};
    const double start = os_seconds();
    TRY(backprop_update(self, sample, NULL, error));
    TRY(await_queue(self, error));
    *seconds = (os_seconds() - start) / sample.updates;
    return STAMPEDE_OK;
}

static stampede_status choose_form(recipe *plan, stampede_error *error) {
    backprop *self = plan->self;
    tuning race = {"learning", .time = time_form, .context = plan};
    race.count = descent_forms(self->device, &self->layout, self->networks, plan->forms);
    if (race.count == 0)
        return FAILED(error,
                      "%s has work-groups of at most %zu items, which is too few to train this "
                      "network. Use another device, or --lanes 4.",
                      self->device->on->facts.name, self->device->on->facts.group_items);
    for (int i = 0; i < race.count; i++)
        format_into(race.names[i], sizeof race.names[i], "%s", plan->forms[i]->name);
    source_text source = {0};
    const stampede_status status = write_source(plan, plan->forms[0], &source, error);
    race.key = digest_add(self->networks, source.joined.chars, source.joined.length);
    source_destroy(&source);
    TRY(status);
    int winner;
    TRY(tuner_choose(self->device, &race, &winner, error));
    return take_form(plan, winner, error);
}

stampede_status backprop_create(backprop *self, engine *device, const controller *trainee,
                                size_t networks, const descent_rules *rules,
                                const lesson_plan *lesson, stampede_error *error) {
    mlp_shape shape = mlp_shape_of(trainee);
    int widths[MAX_HIDDEN_LAYERS + 2];
    memcpy(widths, shape.widths, (size_t)(shape.layer_count + 1) * sizeof *widths);
    widths[shape.layer_count] += rules->more_outputs;
    shape.widths = widths;
    const int more_genes = (widths[shape.layer_count - 1] + 1) * rules->more_outputs;
    *self = (backprop){device, networks, (size_t)trainee->gene_count + (size_t)more_genes,
                       .examples = lesson->examples, .notes = lesson->notes};
    layout_plan(&self->layout, shape, (int)rules->batch);
    self->layout.depth = rules->depth > 1 ? rules->depth : 1;
    self->update_cost = descent_cost(&self->layout);
    TRY(make_room(self, error));
    return choose_form(&(recipe){self, rules, lesson}, error);
}

void backprop_destroy(backprop *self) {
    if (self->device) {
        buffer_release(self->device->on, &self->parts);
        buffer_release(self->device->on, &self->workspaces);
        buffer_release(self->device->on, &self->statuses);
        release_program(self);
    }
    free(self->staged);
    *self = (backprop){0};
}

static float *staged_network(const backprop *self, size_t network) {
    return self->staged + network * (size_t)self->layout.network_floats;
}

stampede_status backprop_send(backprop *self, float *const parts[NETWORK_PARTS],
                              const network_status *statuses, stampede_error *error) {
    backend *on = self->device->on;
    memset(self->staged, 0, part_bytes(self));
    for (size_t network = 0; network < self->networks; network++) {
        for (int part = 0; part < NETWORK_PARTS; part++) {
            if (parts[part])
                layout_put(&self->layout, parts[part] + network * self->genes, part,
                           staged_network(self, network));
        }
    }
    // A network that has grown is slower than its last pace says.
    if (statuses->hidden > self->paced_hidden)
        self->pace = FIRST_PACE;
    self->paced_hidden = statuses->hidden;
    TRY(buffer_send(on, &self->parts, self->staged, part_bytes(self), error));
    // Units that have gone out of use are padding now, which must hold zeros.
    TRY(buffer_clear(on, &self->workspaces, workspace_bytes(self), error));
    return buffer_send(on, &self->statuses, statuses, self->networks * sizeof *statuses, error);
}

stampede_status backprop_fetch(backprop *self, network_status *statuses, stampede_error *error) {
    backend *on = self->device->on;
    TRY(on->call->read(on, self->statuses.buffer, 0, self->networks * sizeof *statuses, statuses,
                       error));
    TRY(on->call->read(on, self->parts.buffer, 0, part_bytes(self), self->staged, error));
    return await_queue(self, error);
}

void backprop_take(const backprop *self, float *const parts[NETWORK_PARTS]) {
    for (size_t network = 0; network < self->networks; network++) {
        for (int part = 0; part < NETWORK_PARTS; part++)
            layout_get(&self->layout, staged_network(self, network), part,
                       parts[part] + network * self->genes);
    }
}

// How many pieces of work of this cost make a launch, up to `most`.
static size_t launch_pieces(const backprop *self, double cost, size_t most) {
    const int fixed = self->device->compute.launch_ticks;
    return (size_t)fmin(fixed > 0 ? fixed : fmax(LAUNCH_SECONDS * self->pace / cost, 1.0),
                        (double)most);
}

// Launches the kernel for `tasks` of each network, which together have that cost.
static stampede_status launch_tasks(backprop *self, const char *kernel, size_t tasks, double cost,
                                    descent_arguments arguments, const volatile sig_atomic_t *stop,
                                    stampede_error *error) {
    backend *on = self->device->on;
    const size_t crew = (size_t)self->form->crew_items, all = tasks * self->networks;
    const double task_cost = cost / (double)tasks;
    // A GPU's unit runs several work-groups at once.
    const size_t round = (size_t)on->facts.compute_units * (crew > 1 ? 4 : 1);
    for (size_t done = 0, count; done < all; done += count) {
        if (self->queued_cost > QUEUE_SECONDS * self->pace)
            TRY(await_queue(self, error));
        if (stop && *stop) {
            TRY(await_queue(self, error));
            return error_write(error, "interrupted."), STAMPEDE_INTERRUPTED;
        }
        if (self->queued_cost == 0.0)
            self->queued_since = os_seconds();
        count = round * launch_pieces(self, task_cost * (double)round, INT32_MAX / crew / round);
        count = count < all - done ? count : all - done;
        arguments.first_task = (uint32_t)done;
        const backend_launch launch = {kernel,
                                       count * crew,
                                       crew,
                                       ARGUMENTS(arguments),
                                       BUFFERS(self->parts.buffer, self->workspaces.buffer,
                                               self->statuses.buffer, self->examples, self->notes),
                                       .needs_whole_group = true};
        TRY(on->call->launch(on, self->program, &launch, error));
        self->queued_cost += task_cost * (double)count;
    }
    return STAMPEDE_OK;
}

stampede_status backprop_update(backprop *self, descent_arguments arguments,
                                const volatile sig_atomic_t *stop, stampede_error *error) {
    static const struct {
        const char *kernel;
        double share; // of an update's cost
    } steps[STEPS] = {
        {"stampede_errors", 0.68}, {"stampede_gradients", 0.3}, {"stampede_optimise", 0.02}};
    const double cost = self->update_cost;
    const uint32_t end = arguments.update + arguments.updates;
    for (; arguments.update < end; arguments.update += arguments.updates) {
        if (self->form->spread) {
            arguments.updates = 1;
            for (int step = 0; step < STEPS; step++)
                TRY(launch_tasks(self, steps[step].kernel, self->tasks[step],
                                 steps[step].share * cost, arguments, stop, error));
        } else {
            arguments.updates = (uint32_t)launch_pieces(self, cost * (double)self->networks,
                                                        end - arguments.update);
            TRY(launch_tasks(self, "stampede_learn", 1, cost * arguments.updates, arguments, stop,
                             error));
        }
    }
    return STAMPEDE_OK;
}

stampede_status backprop_launch(backprop *self, const char *kernel, double updates,
                                const volatile sig_atomic_t *stop, stampede_error *error) {
    return launch_tasks(self, kernel, self->tasks[STEP_ERRORS], updates * self->update_cost,
                        (descent_arguments){0}, stop, error);
}
