#include "host/engine/infer.h"

#include <stdlib.h>

#include "host/engine/player_source.h"

static stampede_status build(inference *self, source_text *source, stampede_error *error) {
    const controller *control = self->controller;
    backend *on = self->device->on;
    float *values = arena_take(&source->pool, (size_t)control->value_count, sizeof *values);
    if (!values)
        return NO_MEMORY(error);
    controller_express(control, control->genes, values);
    TRY(buffer_send(on, &self->values, values, (size_t)control->value_count * sizeof *values,
                    error));

    const size_t memory_bytes = (size_t)controller_memory(control) * sizeof(float);
    const float *fresh = arena_take(&source->pool, 1, memory_bytes);
    TRY(fresh ? buffer_send(on, &self->memory, fresh, memory_bytes, error) : NO_MEMORY(error));

    task_ports own;
    TRY(controller_own_ports(control, &source->pool, &own, error));
    self->sense_count = (size_t)own.senses.count;
    text_add(&source->joined,
             "#define LANES %d\n#define SENSES %d\n#define ACTIONS %d\n#define MEMORY %d\n",
             self->lanes, own.senses.count, control->actions.count, controller_memory(control));
    text_add(&source->joined, "#define TABLE_ROOM %d\n", player_table_room(&control, 1));
    TRY(source_add_built_in(source, "kernels/engine/kernel.h", error));
    TRY(player_source(source, &(kernel_player){.controller = control}, &own, error));
    TRY(source_add_built_in(source, "kernels/engine/infer.cl", error));
    return engine_build(self->device, &source->joined, ".infer", &self->program, error);
}

stampede_status inference_create(inference *self, engine *device, const controller *control,
                                 stampede_error *error) {
    *self = (inference){.device = device, .controller = control};
    self->lanes = controller_memory(control) > 0 ? 1 : device->lanes;
    source_text source = {0};
    const stampede_status status = build(self, &source, error);
    source_destroy(&source);
    return status;
}

static size_t block_count(const inference *self, size_t rows) {
    return (rows + (size_t)self->lanes - 1) / (size_t)self->lanes;
}

// The bytes of whole blocks that hold `rows` rows of `columns`.
static size_t block_bytes(const inference *self, size_t rows, size_t columns) {
    return block_count(self, rows) * (size_t)self->lanes * columns * sizeof(float);
}

static size_t block_index(const inference *self, size_t row, size_t column, size_t columns) {
    const size_t lanes = (size_t)self->lanes;
    return (row / lanes * columns + column) * lanes + row % lanes;
}

stampede_status inference_send(inference *self, const float *senses, size_t rows,
                               stampede_error *error) {
    const size_t columns = self->sense_count;
    const size_t size = block_bytes(self, rows, columns);
    float *blocks = calloc(1, size);
    if (!blocks)
        return NO_MEMORY(error);
    for (size_t i = 0; i < rows * columns; i++)
        blocks[block_index(self, i / columns, i % columns, columns)] = senses[i];
    const stampede_status status =
        buffer_send(self->device->on, &self->senses, blocks, size, error);
    free(blocks);
    self->rows = rows;
    return status;
}

stampede_status inference_run(inference *self, float *actions, size_t rows, stampede_error *error) {
    backend *on = self->device->on;
    const size_t columns = (size_t)self->controller->actions.count;
    TRY(buffer_reserve(on, &self->actions, block_bytes(self, self->rows, columns), error));
    const uint32_t blocks = (uint32_t)block_count(self, self->rows);
    const uint32_t item_blocks = controller_memory(self->controller) > 0 ? blocks
                                 : self->device->wide                    ? 1
                                                                         : 256;
    const uint32_t arguments[] = {blocks, item_blocks};
    const backend_launch launch = {"stampede_infer", (blocks + item_blocks - 1) / item_blocks,
                                   self->device->wide ? GROUP_ITEMS : 1, ARGUMENTS(arguments),
                                   BUFFERS(self->values.buffer, self->senses.buffer,
                                           self->actions.buffer, self->memory.buffer)};
    TRY(on->call->launch(on, self->program, &launch, error));

    const size_t size = block_bytes(self, rows, columns);
    float *read = malloc(size);
    if (!read)
        return NO_MEMORY(error);
    const stampede_status status = buffer_fetch(on, self->actions.buffer, 0, size, read, error);
    for (size_t i = 0; status == STAMPEDE_OK && i < rows * columns; i++)
        actions[i] = read[block_index(self, i / columns, i % columns, columns)];
    free(read);
    return status;
}

void inference_destroy(inference *self) {
    if (!self->device)
        return;
    backend *on = self->device->on;
    buffer_release(on, &self->values);
    buffer_release(on, &self->senses);
    buffer_release(on, &self->actions);
    buffer_release(on, &self->memory);
    if (self->program)
        on->call->release_program(self->program);
    *self = (inference){0};
}
