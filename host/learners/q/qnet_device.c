#include "host/learners/q/qnet_device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/engine/player_source.h"

enum {
    MANY_TRACES = 1 << 18 // enough to fill a GPU, with a work-item for each
};

size_t transition_floats(const controller *trainee) {
    return (size_t)mlp_shape_of(trainee).widths[0] + ROW_EXTRAS;
}

static stampede_status make_buffers(qnet_device *self, int device, const controller *trainee,
                                    int64_t trace_rows, stampede_error *error) {
    backend *on = engine_device(self->device, device)->on;
    const size_t networks = self->networks;
    const size_t row = transition_floats(trainee);
    const size_t traces = networks * self->games.traces;
    self->displaced_rows = (size_t)fmin((double)self->rules->capacity,
                                        (double)self->games.traces * (double)trace_rows);
    const double bytes[QNET_BUFFERS] = {
        [BUFFER_TRANSITIONS] =
            (double)networks * (double)self->rules->capacity * (double)(row * sizeof(float)),
        [BUFFER_DISPLACED] =
            (double)networks * (double)(self->displaced_rows * row * sizeof(float)),
        [BUFFER_TRACES] = (double)traces * (double)(TRACE_FLOATS(trace_rows, row) * sizeof(float)),
        [BUFFER_STARTS] = (double)traces * sizeof(uint32_t),
        [BUFFER_SAMPLES] =
            (double)networks * (double)self->rules->descent.batch * sizeof(drawn_transition),
    };
    const device_facts *facts = &on->facts;
    const double room = fmin((double)facts->buffer_bytes, (double)facts->memory_bytes / 3.0);
    if (bytes[BUFFER_TRANSITIONS] > room)
        return BAD_INPUT(
            error,
            "the transition buffers need %.3g GB, and %s offers %.3g. Make learner.replay "
            "smaller, or train fewer networks.",
            bytes[BUFFER_TRANSITIONS] / 1e9, facts->name, room / 1e9);
    // An iteration's rows are counted in 31 bits.
    if (bytes[BUFFER_TRACES] > room || (double)traces * (double)trace_rows > INT32_MAX)
        return BAD_INPUT(error,
                         "an iteration's episodes need %.3g GB, which is too much for %s. Make "
                         "learner.episodes or learner.max_decisions smaller.",
                         bytes[BUFFER_TRACES] / 1e9, facts->name);
    for (int i = 0; i < QNET_BUFFERS; i++)
        TRY(buffer_reserve(on, &self->buffers[i][device], (size_t)bytes[i], error));
    // The forms of backpropagation are timed on these.
    TRY(buffer_clear(on, &self->buffers[BUFFER_SAMPLES][device], (size_t)bytes[BUFFER_SAMPLES],
                     error));
    return buffer_clear(on, &self->buffers[BUFFER_TRANSITIONS][device],
                        (size_t)bytes[BUFFER_TRANSITIONS], error);
}

static void write_shared_glue(const controller *trainee, int64_t trace_rows, text *out) {
    text_add(out, "#define TRACE_ROWS %dU\nSTAMPEDE_TABLE int choice_counts[] = {",
             (int)trace_rows);
    for (int i = 0; i < trainee->actions.count; i++)
        text_add(out, "%d, ", trainee->actions.items[i].point_count);
    text_add(out, "};\n");
    mlp_emit_flags(trainee, out);
}

static void write_explorer_glue(const controller *trainee, const task_ports *task, text *out) {
    const mlp_shape shape = mlp_shape_of(trainee);
    text_add(out,
             "#define INPUTS %d\n#define OUTPUTS %d\n"
             "STAMPEDE_FUNCTION void network_look(STAMPEDE_GLOBAL const float *values, const "
             "tile_room *tiles, const lane_row "
             "*senses, lane_row *inputs, lane_row *outputs) {\n"
             "    const bool per_lane = VALUES_PER_LANE;\n",
             shape.widths[0], shape.widths[shape.layer_count]);
    player_emit_senses(trainee, task, out);
    mlp_emit_layers(trainee, true, out);
    text_add(out,
             "    for (int i = 0; i < INPUTS; i++) inputs[i].all = units_0[i];\n"
             "    for (int i = 0; i < OUTPUTS; i++) outputs[i].all = units_%d[i];\n}\n",
             shape.layer_count);
}

static void write_trainer_glue(const qnet_device *self, const controller *trainee, text *out) {
    const update_rules *rules = self->rules;
    text_add(out,
             "#define ACTIONS %d\n#define TRACES %zuU\n#define CAPACITY %dU\n"
             "#define RETURN_STEPS %dU\n#define TARGET_EVERY %dU\n#define DOUBLE_Q %d\n"
             "#define DISPLACED_ROWS %zuU\n",
             trainee->actions.count, self->games.traces, (int)rules->capacity,
             (int)rules->return_steps, (int)rules->target_every, rules->double_q,
             self->displaced_rows);
}

static stampede_status build(qnet_device *self, const learner *method, text glues[2],
                             stampede_error *error) {
    engine *device = self->device;
    const controller *trainee = method->trainee;
    const scenario *world = self->games.worlds[AGAINST_OPPONENTS];
    const int64_t longest = explorer_longest_episode(world, trainee);
    // The row that is added is for the last look after a time-out.
    const int64_t trace_rows =
        1 + (longest < self->rules->max_decisions ? longest : self->rules->max_decisions);
    for (int i = 0; i < device->device_count; i++)
        TRY(error_at(make_buffers(self, i, trainee, trace_rows, error), error, method->where));
    self->buffer_bytes = (size_t)self->rules->capacity * transition_floats(trainee) * sizeof(float);
    self->samples =
        calloc(self->networks * (size_t)self->rules->descent.batch, sizeof *self->samples);
    self->errors = calloc(self->networks, sizeof *self->errors);
    if (!self->samples || !self->errors)
        return NO_MEMORY(error);
    for (int i = 0; i < 2; i++)
        write_shared_glue(trainee, trace_rows, &glues[i]);
    write_explorer_glue(trainee, &world->task.ports, &glues[0]);
    write_trainer_glue(self, trainee, &glues[1]);
    for (int i = 0; i < 2; i++)
        TRY(text_status(&glues[i], error));
    for (int i = 0; i < device->device_count; i++) {
        const lesson_plan lesson = {glues[1].chars, "kernels/learners/qnet.cl",
                                    self->buffers[BUFFER_TRANSITIONS][i].buffer,
                                    self->buffers[BUFFER_SAMPLES][i].buffer};
        TRY(error_at(backprop_create(&self->trainers[i], engine_device(device, i), trainee,
                                     self->networks, &self->rules->descent, &lesson, error),
                     error, method->where));
    }
    const explorer_source kernel = {glues[0].chars, "kernels/learners/qnet_explore.cl", 0};
    return explorer_build(&self->games, device, trainee, &kernel, error);
}

stampede_status qnet_device_create(qnet_device *self, engine *device, const scenario *world,
                                   const learner *method, size_t networks,
                                   const exploration *exploring, const update_rules *rules,
                                   stampede_error *error) {
    self->rules = rules;
    self->device = device;
    self->networks = networks;
    TRY(deal_create(&self->owners, device, error));
    TRY(explorer_plan(&self->games, exploring, world, error));
    text glues[2] = {{0}};
    const stampede_status status = build(self, method, glues, error);
    text_destroy(&glues[0]);
    text_destroy(&glues[1]);
    return status;
}

void qnet_device_destroy(qnet_device *self) {
    explorer_destroy(&self->games);
    for (int device = 0; self->device && device < self->device->device_count; device++) {
        backprop_destroy(&self->trainers[device]);
        for (int i = 0; i < QNET_BUFFERS; i++)
            buffer_release(engine_device(self->device, device)->on, &self->buffers[i][device]);
    }
    deal_destroy(&self->owners);
    free(self->samples);
    free(self->errors);
    *self = (qnet_device){0};
}

stampede_status qnet_device_send_transitions(qnet_device *self, const float *transitions,
                                             stampede_error *error) {
    for (int device = 0; device < self->device->device_count; device++) {
        const deal_part own = deal_part_of(&self->owners, device);
        if (own.count > 0)
            TRY(buffer_send(engine_device(self->device, device)->on,
                            &self->buffers[BUFFER_TRANSITIONS][device],
                            (const char *)transitions + own.first * self->buffer_bytes,
                            own.count * self->buffer_bytes, error));
    }
    return STAMPEDE_OK;
}

// What the workers read and fill, for all networks.
typedef struct {
    qnet_device *self;
    const learner_step *step;
    float *const *from;
    network_status *statuses;
    float *transitions;
} qnet_work;

static stampede_status fetch_own_transitions(void *context, deal_part own, stampede_error *error) {
    const qnet_work *work = context;
    const qnet_device *self = work->self;
    backend *on = engine_device(self->device, own.device)->on;
    return buffer_fetch(on, self->buffers[BUFFER_TRANSITIONS][own.device].buffer, 0,
                        own.count * self->buffer_bytes,
                        (char *)work->transitions + own.first * self->buffer_bytes, error);
}

stampede_status qnet_device_fetch_transitions(qnet_device *self, float *transitions,
                                              stampede_error *error) {
    TRY(deal_run_untimed(&self->owners, fetch_own_transitions,
                         &(qnet_work){self, .transitions = transitions}, error));
    deal_gather(&self->owners, transitions, self->buffer_bytes);
    return STAMPEDE_OK;
}

// Moves the traces into the transition buffers.
static stampede_status remember(qnet_device *self, deal_part own, stampede_error *error) {
    const backprop *trainer = &self->trainers[own.device];
    backend *on = trainer->device->on;
    backend_buffer *const buffers[] = {trainer->statuses.buffer,
                                       self->buffers[BUFFER_TRACES][own.device].buffer,
                                       self->buffers[BUFFER_STARTS][own.device].buffer,
                                       self->buffers[BUFFER_TRANSITIONS][own.device].buffer,
                                       self->buffers[BUFFER_DISPLACED][own.device].buffer};
    const size_t traces = own.count * self->games.traces;
    const uint32_t sharers = trainer->device->wide && traces < MANY_TRACES ? GROUP_ITEMS : 1;
    const backend_launch placing = {"stampede_place", own.count, GROUP_ITEMS,
                                    NO_ARGUMENTS,     buffers,   3};
    const backend_launch copying = {"stampede_remember", traces * sharers, GROUP_ITEMS,
                                    ARGUMENTS(sharers),  buffers,          5};
    TRY(on->call->launch(on, trainer->program, &placing, error));
    return on->call->launch(on, trainer->program, &copying, error);
}

// Puts the transition buffers back as they were before `remember`.
static stampede_status forget(qnet_device *self, stampede_error *error) {
    for (int device = 0; device < self->device->device_count; device++) {
        const backprop *trainer = &self->trainers[device];
        backend *on = trainer->device->on;
        const size_t rows = deal_part_of(&self->owners, device).count * self->displaced_rows;
        const backend_launch launch = {"stampede_forget", rows, GROUP_ITEMS, NO_ARGUMENTS,
                                       BUFFERS(trainer->statuses.buffer,
                                               self->buffers[BUFFER_TRANSITIONS][device].buffer,
                                               self->buffers[BUFFER_DISPLACED][device].buffer)};
        if (rows > 0)
            TRY(on->call->launch(on, trainer->program, &launch, error));
    }
    return STAMPEDE_OK;
}

// This device's share of `all`, which is [part][network][gene].
static void own_parts(const qnet_device *self, deal_part own, float *const all[NETWORK_PARTS],
                      float *parts[NETWORK_PARTS]) {
    for (int part = 0; part < NETWORK_PARTS; part++)
        parts[part] = all[part] ? all[part] + own.first * self->trainers[own.device].genes : NULL;
}

static stampede_status learn_own(void *context, deal_part own, stampede_error *error) {
    const qnet_work *work = context;
    qnet_device *self = work->self;
    const learner_step *step = work->step;
    backprop *trainer = &self->trainers[own.device];
    backend *on = trainer->device->on;
    growing_buffer *sampled = &self->buffers[BUFFER_SAMPLES][own.device];
    const size_t batch = (size_t)self->rules->descent.batch;
    drawn_transition *samples = self->samples + own.first * batch;
    const size_t sample_bytes = own.count * batch * sizeof *samples;
    const descent_arguments arguments = {.updates = (uint32_t)self->rules->updates,
                                         .seed_low = (uint32_t)step->seed,
                                         .seed_high = (uint32_t)(step->seed >> 32),
                                         .iteration = step->iteration,
                                         .first_network = (uint32_t)own.first};
    float *parts[NETWORK_PARTS];
    own_parts(self, own, work->from, parts);
    trainer->networks = own.count;
    TRY(backprop_send(trainer, parts, work->statuses + own.first, error));
    TRY(buffer_clear(on, sampled, sample_bytes, error));
    TRY(remember(self, own, error));
    TRY(backprop_update(trainer, arguments, step->stop, error));
    TRY(on->call->read(on, sampled->buffer, 0, sample_bytes, samples, error));
    TRY(backprop_fetch(trainer, work->statuses + own.first, error));
    error_sums *errors = memset(self->errors + own.first, 0, own.count * sizeof *errors);
    for (size_t i = 0; i < own.count * batch; i++) {
        errors[i / batch].squares += samples[i].squared_errors;
        errors[i / batch].count += samples[i].errors;
    }
    return STAMPEDE_OK;
}

stampede_status qnet_device_learn(qnet_device *self, const learner_step *step,
                                  float *const from[NETWORK_PARTS],
                                  float *const parts[NETWORK_PARTS], network_status *statuses,
                                  double *error_rms, stampede_error *error) {
    const stampede_status status =
        deal_run(&self->owners, learn_own, &(qnet_work){self, step, from, statuses}, error);
    if (status == STAMPEDE_INTERRUPTED)
        TRY(forget(self, error));
    TRY(status);
    for (int device = 0; device < self->device->device_count; device++) {
        const deal_part own = deal_part_of(&self->owners, device);
        float *taken[NETWORK_PARTS];
        own_parts(self, own, parts, taken);
        if (own.count > 0)
            backprop_take(&self->trainers[device], taken);
    }
    for (int part = 0; part < NETWORK_PARTS; part++)
        deal_gather(&self->owners, parts[part], self->trainers[0].genes * sizeof(float));
    deal_gather(&self->owners, statuses, sizeof *statuses);
    deal_gather(&self->owners, self->errors, sizeof *self->errors);
    error_sums all = {0};
    for (size_t network = 0; network < self->networks; network++) {
        all.squares += self->errors[network].squares;
        all.count += self->errors[network].count;
    }
    *error_rms = sqrt(all.squares / fmax(all.count, 1.0));
    return STAMPEDE_OK;
}
