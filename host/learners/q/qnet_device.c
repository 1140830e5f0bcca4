#include "host/learners/q/qnet_device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/engine/player_source.h"

size_t replay_row_floats(const controller *brain) {
    return (size_t)mlp_shape_of(brain).widths[0] + ROW_EXTRAS;
}

static stampede_status make_buffers(qnet_device *self, int device, const controller *brain,
                                    int64_t trace_rows, stampede_error *error) {
    backend *on = engine_device(self->device, device)->on;
    const size_t networks = self->networks;
    const size_t row = replay_row_floats(brain);
    const size_t traces = networks * self->games.traces;
    const double bytes[QNET_BUFFERS] = {
        [BUFFER_REPLAYS] =
            (double)networks * (double)self->rules->replay_rows * (double)(row * sizeof(float)),
        [BUFFER_TRACES] = (double)traces * (double)(TRACE_FLOATS(trace_rows, row) * sizeof(float)),
        [BUFFER_STARTS] = (double)traces * sizeof(uint32_t),
        [BUFFER_SAMPLES] =
            (double)networks * (double)self->rules->descent.batch * sizeof(replay_sample),
    };
    const device_facts *facts = &on->facts;
    const double room = fmin((double)facts->buffer_bytes, (double)facts->memory_bytes / 3.0);
    if (bytes[BUFFER_REPLAYS] > room)
        return BAD_INPUT(error,
                         "the replays need %.3g GB, and %s offers %.3g. Make learner.replay "
                         "smaller, or train fewer networks.",
                         bytes[BUFFER_REPLAYS] / 1e9, facts->name, room / 1e9);
    // An iteration's rows are counted in 31 bits.
    if (bytes[BUFFER_TRACES] > room || (double)traces * (double)trace_rows > INT32_MAX)
        return BAD_INPUT(error,
                         "an iteration's episodes need %.3g GB, which is too much for %s. Make "
                         "learner.episodes or learner.max_decisions smaller.",
                         bytes[BUFFER_TRACES] / 1e9, facts->name);
    for (int i = 0; i < QNET_BUFFERS; i++)
        TRY(buffer_reserve(on, &self->buffers[i][device], (size_t)bytes[i], error));
    return STAMPEDE_OK;
}

static void write_shared_glue(const controller *brain, int64_t trace_rows, text *out) {
    text_add(out, "#define TRACE_ROWS %dU\nSTAMPEDE_TABLE int choice_counts[] = {",
             (int)trace_rows);
    for (int i = 0; i < brain->actions.count; i++)
        text_add(out, "%d, ", brain->actions.items[i].point_count);
    text_add(out, "};\n");
}

static void write_explorer_glue(const controller *brain, const task_ports *task, text *out) {
    const mlp_shape shape = mlp_shape_of(brain);
    text_add(
        out,
        "#define INPUTS %d\n#define OUTPUTS %d\n"
        "STAMPEDE_FUNCTION void network_look(STAMPEDE_GLOBAL const float *values, const lane_row "
        "*senses, lane_row *inputs, lane_row *outputs) {\n"
        "    const bool per_lane = VALUES_PER_LANE;\n",
        shape.widths[0], shape.widths[shape.layer_count]);
    player_emit_senses(brain, task, out);
    mlp_emit_layers(brain, out);
    text_add(out,
             "    for (int i = 0; i < INPUTS; i++) inputs[i].all = units_0[i];\n"
             "    for (int i = 0; i < OUTPUTS; i++) outputs[i].all = units_%d[i];\n}\n",
             shape.layer_count);
}

static void write_trainer_glue(const qnet_device *self, const controller *brain, text *out) {
    const replay_rules *rules = self->rules;
    text_add(out,
             "#define ACTIONS %d\n#define TRACES %zuU\n#define REPLAY_ROWS %dU\n"
             "#define RETURN_STEPS %dU\n#define TARGET_EVERY %dU\n#define DOUBLE_Q %d\n",
             brain->actions.count, self->games.traces, (int)rules->replay_rows,
             (int)rules->return_steps, (int)rules->target_every, rules->double_q);
}

static stampede_status build(qnet_device *self, const learner *method, text glues[2],
                             stampede_error *error) {
    engine *device = self->device;
    const controller *brain = method->brain;
    const scenario *world = self->games.worlds[AGAINST_OPPONENTS];
    const int64_t longest = explorer_longest_episode(world, brain);
    // The row that is added is for the last look after a time-out.
    const int64_t trace_rows =
        1 + (longest < self->rules->max_decisions ? longest : self->rules->max_decisions);
    for (int i = 0; i < device->device_count; i++)
        TRY(error_at(make_buffers(self, i, brain, trace_rows, error), error, method->where));
    self->replay_bytes =
        (size_t)self->rules->replay_rows * replay_row_floats(brain) * sizeof(float);
    self->samples =
        calloc(self->networks * (size_t)self->rules->descent.batch, sizeof *self->samples);
    self->errors = calloc(self->networks, sizeof *self->errors);
    if (!self->samples || !self->errors)
        return NO_MEMORY(error);
    for (int i = 0; i < 2; i++)
        write_shared_glue(brain, trace_rows, &glues[i]);
    write_explorer_glue(brain, &world->task.ports, &glues[0]);
    write_trainer_glue(self, brain, &glues[1]);
    for (int i = 0; i < 2; i++)
        TRY(text_status(&glues[i], error));
    for (int i = 0; i < device->device_count; i++)
        TRY(error_at(backprop_create(&self->trainers[i], engine_device(device, i), brain,
                                     self->networks, &self->rules->descent, glues[1].chars,
                                     "kernels/learners/qnet.cl", error),
                     error, method->where));
    const explorer_source kernel = {glues[0].chars, "kernels/learners/qnet_explore.cl", 0};
    return explorer_build(&self->games, device, brain, &kernel, error);
}

stampede_status qnet_device_create(qnet_device *self, engine *device, const scenario *world,
                                   const learner *method, size_t networks,
                                   const exploration *exploring, const replay_rules *rules,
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

stampede_status qnet_device_send_replays(qnet_device *self, const float *replays,
                                         stampede_error *error) {
    for (int device = 0; device < self->device->device_count; device++) {
        const deal_part own = deal_part_of(&self->owners, device);
        if (own.count > 0)
            TRY(buffer_send(engine_device(self->device, device)->on,
                            &self->buffers[BUFFER_REPLAYS][device],
                            (const char *)replays + own.first * self->replay_bytes,
                            own.count * self->replay_bytes, error));
    }
    return STAMPEDE_OK;
}

// What the workers read and fill, for all networks.
typedef struct {
    qnet_device *self;
    const learner_step *step;
    float *const *parts;
    network_status *statuses;
    float *replays;
} qnet_work;

static stampede_status fetch_own_replays(void *context, deal_part own, stampede_error *error) {
    const qnet_work *work = context;
    const qnet_device *self = work->self;
    backend *on = engine_device(self->device, own.device)->on;
    return buffer_fetch(on, self->buffers[BUFFER_REPLAYS][own.device].buffer, 0,
                        own.count * self->replay_bytes,
                        (char *)work->replays + own.first * self->replay_bytes, error);
}

stampede_status qnet_device_fetch_replays(qnet_device *self, float *replays,
                                          stampede_error *error) {
    TRY(deal_run_untimed(&self->owners, fetch_own_replays, &(qnet_work){self, .replays = replays},
                         error));
    deal_gather(&self->owners, replays, self->replay_bytes);
    return STAMPEDE_OK;
}

static stampede_status update(qnet_device *self, const learner_step *step, deal_part own,
                              stampede_error *error) {
    backprop *trainer = &self->trainers[own.device];
    backend *on = trainer->device->on;
    backend_buffer *buffers[BACKPROP_BUFFERS + QNET_BUFFERS];
    for (int i = 0; i < COUNT_OF(buffers); i++)
        buffers[i] = i < BACKPROP_BUFFERS ? trainer->buffers[i].buffer
                                          : self->buffers[i - BACKPROP_BUFFERS][own.device].buffer;
    const backend_launch place = {"stampede_place", own.count, GROUP_ITEMS,
                                  NO_ARGUMENTS,     buffers,   COUNT_OF(buffers)};
    const backend_launch remember = {
        "stampede_remember", own.count * self->games.traces, GROUP_ITEMS, NO_ARGUMENTS, buffers,
        COUNT_OF(buffers)};
    const update_arguments arguments = {(uint32_t)step->seed, (uint32_t)(step->seed >> 32),
                                        step->iteration, (uint32_t)own.first};
    TRY(on->call->launch(on, trainer->program, &place, error));
    TRY(on->call->launch(on, trainer->program, &remember, error));
    return backprop_update(trainer, "stampede_learn", arguments, buffers + BACKPROP_BUFFERS,
                           QNET_BUFFERS, (uint32_t)self->rules->updates, error);
}

static stampede_status learn_own(void *context, deal_part own, stampede_error *error) {
    const qnet_work *work = context;
    qnet_device *self = work->self;
    backprop *trainer = &self->trainers[own.device];
    backend *on = trainer->device->on;
    growing_buffer *sampled = &self->buffers[BUFFER_SAMPLES][own.device];
    const size_t batch = (size_t)self->rules->descent.batch;
    replay_sample *samples = self->samples + own.first * batch;
    const size_t sample_bytes = own.count * batch * sizeof *samples;
    float *parts[NETWORK_PARTS];
    for (int part = 0; part < NETWORK_PARTS; part++)
        parts[part] = work->parts[part] + own.first * trainer->genes;
    trainer->networks = own.count;
    TRY(backprop_send(trainer, parts, work->statuses + own.first, error));
    TRY(buffer_send(on, sampled, memset(samples, 0, sample_bytes), sample_bytes, error));
    TRY(update(self, work->step, own, error));
    TRY(buffer_fetch(on, sampled->buffer, 0, sample_bytes, samples, error));
    error_sums *errors = memset(self->errors + own.first, 0, own.count * sizeof *errors);
    for (size_t i = 0; i < own.count * batch; i++) {
        errors[i / batch].squares += samples[i].squared_errors;
        errors[i / batch].count += samples[i].errors;
    }
    return backprop_fetch(trainer, parts, work->statuses + own.first, error);
}

stampede_status qnet_device_learn(qnet_device *self, const learner_step *step,
                                  float *const parts[NETWORK_PARTS], network_status *statuses,
                                  double *error_rms, stampede_error *error) {
    TRY(deal_run(&self->owners, learn_own, &(qnet_work){self, step, parts, statuses}, error));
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
