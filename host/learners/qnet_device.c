#include "host/learners/qnet_device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/engine/player_source.h"

size_t replay_row_floats(const controller *brain) {
    return (size_t)mlp_shape_of(brain).widths[0] + ROW_EXTRAS;
}

static stampede_status make_buffers(qnet_device *self, const controller *brain, size_t networks,
                                    int64_t trace_rows, stampede_error *error) {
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
    const device_facts *facts = &self->on->facts;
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
                         "learner.episodes or learner.longest_episode smaller.",
                         bytes[BUFFER_TRACES] / 1e9, facts->name);
    for (int i = 0; i < QNET_BUFFERS; i++)
        TRY(buffer_reserve(self->on, &self->buffers[i], (size_t)bytes[i], error));
    self->replay_bytes = (size_t)bytes[BUFFER_REPLAYS];
    self->samples = malloc((size_t)bytes[BUFFER_SAMPLES]);
    return self->samples ? STAMPEDE_OK : NO_MEMORY(error);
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

static stampede_status build(qnet_device *self, engine *device, const learner *method,
                             size_t networks, text glues[2], stampede_error *error) {
    const controller *brain = method->brain;
    const scenario *world = self->games.worlds[AGAINST_OPPONENTS];
    const int64_t longest = explorer_longest_episode(world, brain);
    // The row that is added is for the last look after a time-out.
    const int64_t trace_rows =
        1 + (longest < self->rules->longest_episode ? longest : self->rules->longest_episode);
    TRY(error_at(make_buffers(self, brain, networks, trace_rows, error), error, method->where));
    for (int i = 0; i < 2; i++)
        write_shared_glue(brain, trace_rows, &glues[i]);
    write_explorer_glue(brain, &world->task.ports, &glues[0]);
    write_trainer_glue(self, brain, &glues[1]);
    for (int i = 0; i < 2; i++)
        TRY(text_status(&glues[i], error));
    TRY(error_at(backprop_create(&self->trainer, device, brain, networks, &self->rules->descent,
                                 glues[1].chars, "kernels/learners/qnet.cl", error),
                 error, method->where));
    const explorer_source kernel = {glues[0].chars, "kernels/learners/qnet_explore.cl", 0};
    return explorer_build(&self->games, device, brain, &kernel, error);
}

stampede_status qnet_device_create(qnet_device *self, engine *device, const scenario *world,
                                   const learner *method, size_t networks,
                                   const exploration *exploring, const replay_rules *rules,
                                   stampede_error *error) {
    self->rules = rules;
    self->on = device->on;
    TRY(explorer_plan(&self->games, exploring, world, error));
    text glues[2] = {{0}};
    const stampede_status status = build(self, device, method, networks, glues, error);
    text_destroy(&glues[0]);
    text_destroy(&glues[1]);
    return status;
}

void qnet_device_destroy(qnet_device *self) {
    explorer_destroy(&self->games);
    backprop_destroy(&self->trainer);
    for (int i = 0; i < QNET_BUFFERS; i++)
        buffer_release(self->on, &self->buffers[i]);
    free(self->samples);
    *self = (qnet_device){0};
}

stampede_status qnet_device_send_replays(qnet_device *self, const float *replays,
                                         stampede_error *error) {
    return buffer_fill(self->on, &self->buffers[BUFFER_REPLAYS], replays, self->replay_bytes,
                       error);
}

stampede_status qnet_device_fetch_replays(qnet_device *self, float *replays,
                                          stampede_error *error) {
    return self->on->call->read(self->on, self->buffers[BUFFER_REPLAYS].buffer, 0,
                                self->replay_bytes, replays, error);
}

static backend_launch launch_of(const qnet_device *self, const char *kernel, size_t items) {
    backend_launch launch = backprop_launch(&self->trainer, kernel);
    launch.arguments.items = (uint32_t)items;
    launch.group_items = GROUP_ITEMS;
    for (int i = 0; i < QNET_BUFFERS; i++)
        launch.buffers[BACKPROP_BUFFERS + i] = self->buffers[i].buffer;
    return launch;
}

stampede_status qnet_device_learn(qnet_device *self, const learner_step *step,
                                  float *const parts[NETWORK_PARTS], network_status *statuses,
                                  double *error_rms, stampede_error *error) {
    backend *on = self->on;
    const size_t networks = self->trainer.networks;
    const size_t samples = networks * (size_t)self->rules->descent.batch;
    const size_t sample_bytes = samples * sizeof *self->samples;
    TRY(backprop_send(&self->trainer, parts, statuses, error));
    TRY(buffer_fill(on, &self->buffers[BUFFER_SAMPLES], memset(self->samples, 0, sample_bytes),
                    sample_bytes, error));
    const backend_launch place = launch_of(self, "stampede_place", networks);
    const backend_launch remember =
        launch_of(self, "stampede_remember", networks * self->games.traces);
    backend_launch learn = launch_of(self, "stampede_learn", 0);
    learn.arguments = (launch_arguments){.seed_low = (uint32_t)step->seed,
                                         .seed_high = (uint32_t)(step->seed >> 32),
                                         .iteration = step->iteration};
    TRY(on->call->launch(on, self->trainer.program, &place, error));
    TRY(on->call->launch(on, self->trainer.program, &remember, error));
    TRY(backprop_update(&self->trainer, learn, (uint32_t)self->rules->updates, error));
    TRY(on->call->read(on, self->buffers[BUFFER_SAMPLES].buffer, 0, sample_bytes, self->samples,
                       error));
    double squares = 0.0;
    double errors = 0.0;
    for (size_t i = 0; i < samples; i++) {
        squares += self->samples[i].squared_errors;
        errors += self->samples[i].errors;
    }
    *error_rms = sqrt(squares / fmax(errors, 1.0));
    return backprop_fetch(&self->trainer, parts, statuses, error);
}
