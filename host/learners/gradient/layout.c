#include "host/learners/gradient/layout.h"

#include <string.h>

enum {
    // Part of every result: a gradient is summed over so many samples at a time, or a multiple.
    LEAST_CHUNK = 256,
    LEAST_STAGED_WIDTH = 32,
    CPU_STRETCH = 8192, // numbers that the optimiser gives a core at once
};

static int count_over(int64_t count, int size) {
    return (int)((count + size - 1) / size);
}

static int padded(int count, int size) {
    return count_over(count, size) * size;
}

// A gradient reads down the columns, and rows of a large power of two would share few cache sets.
static int row_floats(int width) {
    return padded(width, PADDING) + (padded(width, PADDING) % 64 == 0 ? PADDING : 0);
}

static int take(int64_t *end, int rows, int row) {
    const int64_t start = *end;
    *end += (int64_t)padded(rows, PADDING) * row;
    return (int)start;
}

void layout_plan(network_layout *self, mlp_shape shape, int batch) {
    *self = (network_layout){.layer_count = shape.layer_count,
                             .activation = shape.activation,
                             .widest = shape.widths[0],
                             .batch = batch,
                             .depth = 1};
    network_layer *const end = self->layers + shape.layer_count;
    int64_t transposed = 0;
    for (network_layer *layer = self->layers; layer < end; layer++) {
        const int *widths = shape.widths + (layer - self->layers);
        *layer =
            (network_layer){widths[0], widths[1], row_floats(widths[0]), row_floats(widths[1])};
        layer->weights = take(&self->part_floats, layer->inputs, layer->out_row);
        self->part_floats += layer->out_row;
        if (layer > self->layers)
            layer->transposed = take(&transposed, layer->outputs, layer->in_row);
        self->widest = widths[1] > self->widest ? widths[1] : self->widest;
    }
    self->network_floats = NETWORK_PARTS * self->part_floats + transposed;
    // So the chunks' gradients never take much more room than the batch's units.
    self->chunk = padded(self->widest, LEAST_CHUNK);
    self->chunks = count_over(batch, self->chunk);
    int64_t *used = &self->workspace_floats;
    *used = self->chunks * self->part_floats;
    for (network_layer *layer = self->layers; layer < end; layer++) {
        layer->in = layer > self->layers ? layer[-1].out : take(used, batch, layer->in_row);
        layer->in_errors = layer > self->layers ? layer[-1].out_errors : 0;
        layer->out = take(used, batch, layer->out_row);
        layer->out_errors = take(used, batch, layer->out_row);
    }
}

// An mlp has a layer's biases after its weights, and a part has them before.
static int64_t row_place(const network_layout *self, const network_layer *layer, int part,
                         int input) {
    return part * self->part_floats + layer->weights +
           (int64_t)(input < layer->inputs ? 1 + input : 0) * layer->out_row;
}

void layout_put(const network_layout *self, const float *genes, int part, float *network) {
    for (int index = 0; index < self->layer_count; index++) {
        const network_layer *layer = &self->layers[index];
        float *transposed = network + NETWORK_PARTS * self->part_floats + layer->transposed;
        const bool turns = part == PART_WEIGHTS && index > 0;
        for (int input = 0; input <= layer->inputs; input++, genes += layer->outputs) {
            memcpy(network + row_place(self, layer, part, input), genes,
                   (size_t)layer->outputs * sizeof *genes);
            for (int output = 0; turns && input < layer->inputs && output < layer->outputs;
                 output++)
                transposed[output * layer->in_row + input] = genes[output];
        }
    }
}

void layout_get(const network_layout *self, const float *network, int part, float *genes) {
    for (int index = 0; index < self->layer_count; index++) {
        const network_layer *layer = &self->layers[index];
        for (int input = 0; input <= layer->inputs; input++, genes += layer->outputs)
            memcpy(genes, network + row_place(self, layer, part, input),
                   (size_t)layer->outputs * sizeof *genes);
    }
}

static bool is_wide(const network_layer *layer) {
    return layer->inputs >= LEAST_STAGED_WIDTH && layer->outputs >= LEAST_STAGED_WIDTH;
}

bool layout_can_stage(const network_layout *self) {
    for (int index = 0; index < self->layer_count; index++) {
        if (is_wide(&self->layers[index]))
            return true;
    }
    return false;
}

// A thin layer's blocks are longer, so that each work-item still has a tile of 4 by 4.
static void cut_gradient(network_layer *layer, const descent_form *form, int first_block) {
    const int area = 16 * form->crew_items;
    const int rows = padded(area / padded(layer->outputs, 4), PADDING);
    const int columns = padded(area / padded(layer->inputs, 4), 2 * PADDING);
    layer->staged = form->stage_terms > 0 && is_wide(layer);
    layer->block_rows = !layer->staged && rows > form->block_rows ? rows : form->block_rows;
    layer->block_columns =
        !layer->staged && columns > form->block_columns ? columns : form->block_columns;
    layer->first_block = first_block;
    layer->blocks = count_over(layer->inputs, layer->block_rows) *
                    count_over(layer->outputs, layer->block_columns);
}

void layout_write(const network_layout *self, const descent_form *form, text *out,
                  size_t tasks[STEPS]) {
    int blocks = 0;
    text_add(out, "STAMPEDE_TABLE network_layer layers[] = {\n");
    for (int index = 0; index < self->layer_count; index++) {
        network_layer layer = self->layers[index];
        cut_gradient(&layer, form, blocks);
        blocks += layer.blocks;
        text_add(out, "    {%d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d, %d},\n",
                 layer.inputs, layer.outputs, layer.in_row, layer.out_row, layer.weights,
                 layer.transposed, layer.in, layer.in_errors, layer.out, layer.out_errors,
                 layer.staged, layer.block_rows, layer.block_columns, layer.first_block,
                 layer.blocks);
    }
    const int stretch = form->crew_items > 1 ? form->crew_items : CPU_STRETCH;
    tasks[STEP_ERRORS] = (size_t)count_over(self->batch / self->depth, form->block_rows);
    tasks[STEP_GRADIENTS] = (size_t)self->chunks * (size_t)blocks;
    tasks[STEP_OPTIMISE] = (size_t)count_over(self->part_floats, stretch);
    text_add(out,
             "};\n#define LAYERS %d\n#define INPUTS %d\n#define OUTPUTS %d\n#define ACTIVATION %d\n"
             "#define BATCH %d\n#define DEPTH %d\n#define CHUNK %d\n",
             self->layer_count, self->layers[0].inputs, self->layers[self->layer_count - 1].outputs,
             self->activation, self->batch, self->depth, self->chunk);
    text_add(out,
             "#define PART_FLOATS %d\n#define NETWORK_FLOATS %d\n#define WORKSPACE_FLOATS %d\n",
             (int)self->part_floats, (int)self->network_floats, (int)self->workspace_floats);
    text_add(out,
             "#define SPREAD %d\n#define CREW_ITEMS %d\n#define BLOCK_ROWS %d\n"
             "#define BLOCK_COLUMNS %d\n#define STAGE_TERMS %d\n#define BLOCKS %d\n"
             "#define STRETCH %d\n",
             form->spread, form->crew_items, form->block_rows, form->block_columns,
             form->stage_terms, blocks, stretch);
}
