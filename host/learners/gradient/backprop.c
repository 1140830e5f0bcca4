#include "host/learners/gradient/backprop.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/task/source.h"

enum {
    CREW_ITEMS = 256
};

// About 50 ms for one core or one of a GPU's units, if each update has several passes forward.
#define LAUNCH_FMAS 4.0e8

const char *const optimiser_names[] = {"adam", "sgd", "rprop", NULL};

static int64_t padded(int64_t count) {
    return (count + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
}

// A gradient reads down the columns, and rows of a large power of two would share few cache sets.
static int64_t row_floats(int width) {
    return padded(width) + (padded(width) % 64 == 0 ? ROW_ALIGNMENT : 0);
}

// Writes `layers`, and gives the size of a workspace.
static int64_t write_layers(mlp_shape shape, int64_t batch, text *out) {
    text_add(out, "STAMPEDE_TABLE network_layer layers[] = {\n");
    int64_t in = 0;
    int64_t end = padded(batch) * row_floats(shape.widths[0]);
    for (int layer = 0, weights = 0; layer < shape.layer_count; layer++) {
        const int inputs = shape.widths[layer];
        const int outputs = shape.widths[layer + 1];
        const int64_t units = end;
        const int64_t gradient = units + padded(batch) * row_floats(outputs);
        const int64_t transposed = gradient + (1 + padded(inputs)) * row_floats(outputs);
        end = transposed + outputs * row_floats(inputs);
        text_add(out, "    {%d, %d, %d, %d, %d, %d, %d, %d, %d},\n", inputs, outputs, weights,
                 (int)in, (int)row_floats(inputs), (int)units, (int)row_floats(outputs),
                 (int)gradient, (int)transposed);
        in = units;
        weights += (inputs + 1) * outputs;
    }
    text_add(out, "};\n");
    return end;
}

static stampede_status make_buffers(backprop *self, int64_t workspace_floats,
                                    stampede_error *error) {
    backend *on = self->device->on;
    const size_t part_bytes = self->networks * NETWORK_PARTS * self->part_floats * sizeof(float);
    const size_t workspace_bytes = self->networks * (size_t)workspace_floats * sizeof(float);
    const size_t largest = part_bytes > workspace_bytes ? part_bytes : workspace_bytes;
    if (workspace_floats > INT32_MAX || largest > on->facts.buffer_bytes)
        return BAD_INPUT(error,
                         "the networks and their batches need %.3g GB, which is too much for %s. "
                         "Use fewer or smaller networks, or a smaller learner.batch.",
                         (double)(part_bytes + workspace_bytes) / 1e9, on->facts.name);
    self->staged = calloc(1, largest);
    if (!self->staged)
        return NO_MEMORY(error);
    // Padding is computed with, so it must hold real numbers: stray denormals are slow.
    return buffer_send(on, &self->buffers[BUFFER_WORKSPACES], self->staged, workspace_bytes, error);
}

static stampede_status build(backprop *self, source_text *source, mlp_shape shape,
                             const descent_rules *rules, const char *glue, const char *file,
                             stampede_error *error) {
    text *out = &source->joined;
    text_add(out, "#define LANES %d\n#define CREWS %d\n", self->device->lanes, self->device->wide);
    TRY(source_add_built_in(source, "kernels/engine/launch.h", error));
    TRY(source_add_built_in(source, "kernels/learners/network.h", error));
    source_mark_generated(source);
    const int64_t workspace_floats = write_layers(shape, rules->batch, out);
    TRY(make_buffers(self, workspace_floats, error));
    text_add(out,
             "#define LAYERS %d\n#define INPUTS %d\n#define OUTPUTS %d\n#define ACTIVATION %d\n"
             "#define BATCH %d\n#define PART_FLOATS %zu\n#define WORKSPACE_FLOATS %d\n",
             shape.layer_count, shape.widths[0], shape.widths[shape.layer_count], shape.activation,
             (int)rules->batch, self->part_floats, (int)workspace_floats);
    text_add(out, "#define OPTIMISER %d\n#define MOMENTUM %s\n#define LARGEST_WEIGHT %s\n%s",
             rules->optimiser, show_literal(rules->momentum).chars,
             show_literal(LARGEST_WEIGHT).chars, glue);
    TRY(source_add_built_in(source, "kernels/learners/backprop.cl", error));
    TRY(source_add_built_in(source, file, error));
    return engine_build(self->device, out, ".train", &self->program, error);
}

stampede_status backprop_create(backprop *self, engine *device, const controller *brain,
                                size_t networks, const descent_rules *rules, const char *glue,
                                const char *file, stampede_error *error) {
    *self = (backprop){device, .networks = networks, .genes = (size_t)brain->gene_count,
                       .part_floats = (size_t)padded(brain->gene_count) + ROW_ALIGNMENT,
                       .update_fmas = 3.0 * (double)rules->batch * (brain->gene_count + 256)};
    source_text source = {0};
    const stampede_status status =
        build(self, &source, mlp_shape_of(brain), rules, glue, file, error);
    source_destroy(&source);
    return status;
}

void backprop_destroy(backprop *self) {
    for (int i = 0; self->device && i < BACKPROP_BUFFERS; i++)
        buffer_release(self->device->on, &self->buffers[i]);
    if (self->device && self->program)
        self->device->on->call->release_program(self->program);
    free(self->staged);
    *self = (backprop){0};
}

static float *staged_part(const backprop *self, size_t network, size_t part) {
    return self->staged + (network * NETWORK_PARTS + part) * self->part_floats;
}

static size_t staged_bytes(const backprop *self) {
    return self->networks * NETWORK_PARTS * self->part_floats * sizeof(float);
}

stampede_status backprop_send(backprop *self, float *const parts[NETWORK_PARTS],
                              const network_status *statuses, stampede_error *error) {
    backend *on = self->device->on;
    for (size_t network = 0; network < self->networks; network++) {
        for (size_t part = 0; part < NETWORK_PARTS; part++)
            memcpy(staged_part(self, network, part), parts[part] + network * self->genes,
                   self->genes * sizeof(float));
    }
    TRY(buffer_send(on, &self->buffers[BUFFER_PARTS], self->staged, staged_bytes(self), error));
    return buffer_send(on, &self->buffers[BUFFER_STATUSES], statuses,
                       self->networks * sizeof *statuses, error);
}

stampede_status backprop_fetch(backprop *self, float *const parts[NETWORK_PARTS],
                               network_status *statuses, stampede_error *error) {
    backend *on = self->device->on;
    TRY(buffer_fetch(on, self->buffers[BUFFER_STATUSES].buffer, 0,
                     self->networks * sizeof *statuses, statuses, error));
    TRY(buffer_fetch(on, self->buffers[BUFFER_PARTS].buffer, 0, staged_bytes(self), self->staged,
                     error));
    for (size_t network = 0; network < self->networks; network++) {
        for (size_t part = 0; part < NETWORK_PARTS; part++)
            memcpy(parts[part] + network * self->genes, staged_part(self, network, part),
                   self->genes * sizeof(float));
    }
    return STAMPEDE_OK;
}

stampede_status backprop_update(backprop *self, const char *kernel, update_arguments arguments,
                                backend_buffer *const *more, size_t more_count, uint32_t updates,
                                stampede_error *error) {
    backend *on = self->device->on;
    backend_buffer *buffers[16];
    for (size_t i = 0; i < BACKPROP_BUFFERS + more_count; i++)
        buffers[i] = i < BACKPROP_BUFFERS ? self->buffers[i].buffer : more[i - BACKPROP_BUFFERS];
    const size_t group = self->device->wide ? CREW_ITEMS : 1;
    const backend_launch launch = {kernel,  self->networks * group,
                                   group,   ARGUMENTS(arguments),
                                   buffers, BACKPROP_BUFFERS + more_count};
    arguments.networks = (uint32_t)self->networks;
    const double rounds = ceil((double)self->networks / on->facts.compute_units);
    const uint32_t most = self->device->compute.launch_ticks > 0
                              ? (uint32_t)self->device->compute.launch_ticks
                              : (uint32_t)fmax(LAUNCH_FMAS / (self->update_fmas * rounds), 1.0);
    for (uint32_t done = 0; done < updates; done += arguments.updates) {
        arguments.first_update = done;
        arguments.updates = updates - done < most ? updates - done : most;
        TRY(on->call->launch(on, self->program, &launch, error));
    }
    return STAMPEDE_OK;
}
