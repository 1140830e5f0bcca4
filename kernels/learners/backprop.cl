// The steps of backpropagation, which a crew (crew.cl) takes. Its glue
// (host/learners/gradient/layout.c) defines `layers` and the capitals used here.
//
// A slice is up to BLOCK_ROWS samples of a batch. It goes forward and back by itself, and how the
// batch is sliced changes no result. A chunk is CHUNK samples, over which a gradient is summed in
// order; the optimiser adds the chunks in order. CHUNK depends on the network's shape alone.
#include "staged.cl"

// A batch of sequences lies as [DEPTH][SEQUENCES], and each step is sliced alike.
#define SEQUENCES (BATCH / DEPTH)
#define SLICES ((SEQUENCES + BLOCK_ROWS - 1) / BLOCK_ROWS)
#define CHUNKS ((BATCH + CHUNK - 1) / CHUNK)

typedef struct {
    uint32_t number; // on this device
    floats parts, workspace;
    network_status status;
    stages staging;
} network;

typedef struct {
    int first, count;
} slice;

STAMPEDE_FUNCTION slice slice_at(int number) {
    const int first = number * BLOCK_ROWS;
    return (slice){first, SEQUENCES % BLOCK_ROWS == 0 ? BLOCK_ROWS
                                                      : least_of(SEQUENCES - first, BLOCK_ROWS)};
}

#define FOR_SAMPLES(sample, own)                                                                   \
    for (int sample = (own).first + WORKER; sample < (own).first + (own).count;                    \
         sample += CREW_ITEMS)

STAMPEDE_FUNCTION floats network_part(const network *net, int part) {
    return net->parts + (size_t)part * PART_FLOATS;
}

// The units in use below layer `index`, or above the last.
STAMPEDE_FUNCTION int network_width(const network *net, int index) {
    const int all = index < LAYERS ? layers[index].inputs : layers[LAYERS - 1].outputs;
    return NARROWS && index > 0 && index < LAYERS ? least_of(net->status.hidden, all) : all;
}

STAMPEDE_FUNCTION floats sample_inputs(const network *net, int sample) {
    return net->workspace + layers[0].in + sample * layers[0].in_row;
}

STAMPEDE_FUNCTION const_floats sample_outputs(const network *net, int sample) {
    return net->workspace + layers[LAYERS - 1].out + sample * layers[LAYERS - 1].out_row;
}

// The slope of the sample's loss against each output.
STAMPEDE_FUNCTION floats sample_errors(const network *net, int sample) {
    return net->workspace + layers[LAYERS - 1].out_errors + sample * layers[LAYERS - 1].out_row;
}

// From the slice's inputs to its outputs, with the weights in `part`.
STAMPEDE_FUNCTION void network_forward(const network *net, slice own, int part) {
    crew_wait();
    FOR_EACH(index, LAYERS) {
        const network_layer layer = layers[index];
        const const_floats biases = network_part(net, part) + layer.weights;
        const product job = {.operation = index + 1 < LAYERS ? PRODUCT_ACTIVATED : PRODUCT_LINEAR,
                             .staged = layer.staged,
                             .whole_rows = SEQUENCES % BLOCK_ROWS == 0,
                             .most_rows = least_of(SEQUENCES, BLOCK_ROWS),
                             .most_columns = layer.outputs,
                             .left_step = layer.in_row,
                             .step = layer.out_row,
                             .left = net->workspace + layer.in + own.first * layer.in_row,
                             .right = biases + layer.out_row,
                             .beside = biases,
                             .out = net->workspace + layer.out + own.first * layer.out_row,
                             .rows = own.count,
                             .columns = network_width(net, index + 1),
                             .terms = network_width(net, index)};
        multiply(&job, net->staging);
        crew_wait();
    }
}

// From the errors of the slice's outputs to those of its hidden units, after network_forward with
// PART_WEIGHTS.
STAMPEDE_FUNCTION void network_pass_back(const network *net, slice own) {
    crew_wait();
    FOR_EACH(from_top, LAYERS - 1) {
        const int index = LAYERS - 1 - from_top;
        const network_layer layer = layers[index];
        const product job = {.operation = PRODUCT_PASS_BACK,
                             .staged = layer.staged,
                             .whole_rows = SEQUENCES % BLOCK_ROWS == 0,
                             .most_rows = least_of(SEQUENCES, BLOCK_ROWS),
                             .most_columns = layer.inputs,
                             .left_step = layer.out_row,
                             .step = layer.in_row,
                             .left = net->workspace + layer.out_errors + own.first * layer.out_row,
                             .right = network_part(net, NETWORK_PARTS) + layer.transposed,
                             .beside = net->workspace + layer.in + own.first * layer.in_row,
                             .out = net->workspace + layer.in_errors + own.first * layer.in_row,
                             .rows = own.count,
                             .columns = network_width(net, index),
                             .terms = network_width(net, index + 1)};
        multiply(&job, net->staging);
        crew_wait();
    }
}

// A bias's gradient is the sum of its unit's errors. A CPU makes several sums at once, since each
// addition waits for the last.
CREW_STAGE void sum_columns(const product *job, floats sums, int worker) {
    const int together = CREW_ITEMS == 1 && job->most_columns % (4 * LANES) == 0 ? 4 : 1;
    FOR_SHARE(index, worker, tiles_over(job->columns, together * LANES)) {
        const int column = index * together * LANES;
        lane_float totals[4] = {0};
        UNROLL_LOADS for (int term = 0; term < job->terms; term++) {
            FOR_FIRST(k, together, 4) {
                totals[k] += lanes_at(job->right + term * job->step + column + k * LANES);
            }
        }
        FOR_FIRST(k, together, 4) {
            lanes_at(sums + column + k * LANES) = totals[k];
        }
    }
}

// Sums one block of a layer's gradient over a chunk, once all of its slices have been passed back.
STAMPEDE_FUNCTION void layer_gradient(const network *net, int index, int chunk, int block) {
    const network_layer layer = layers[index];
    const int across = tiles_over(layer.outputs, layer.block_columns);
    const int row = across == layer.blocks ? 0 : block / across * layer.block_rows;
    const int column = block % across * layer.block_columns;
    const int first = chunk * CHUNK;
    const floats biases = net->workspace + chunk * PART_FLOATS + layer.weights + column;
    const product job = {
        .operation = PRODUCT_GRADIENT,
        .staged = layer.staged,
        .most_rows = least_of(layer.inputs, layer.block_rows),
        .most_columns =
            CREW_ITEMS > 1 ? least_of(layer.outputs, layer.block_columns) : layer.outputs,
        .left_step = layer.in_row,
        .step = layer.out_row,
        .left = net->workspace + layer.in + first * layer.in_row + row,
        .right = net->workspace + layer.out_errors + first * layer.out_row + column,
        .out = biases + (1 + row) * layer.out_row,
        .rows = least_of(network_width(net, index) - row, layer.block_rows),
        .columns = least_of(network_width(net, index + 1) - column, layer.block_columns),
        .terms = BATCH % CHUNK == 0 ? CHUNK : least_of(BATCH - first, CHUNK)};
    if (job.rows <= 0 || job.columns <= 0)
        return;
    if (row == 0)
        sum_columns(&job, biases, WORKER);
    multiply(&job, net->staging);
}

// `block` is one of the BLOCKS of all layers.
STAMPEDE_FUNCTION void network_gradient(const network *net, int chunk, int block) {
    FOR_EACH(index, LAYERS) {
        const int own = block - layers[index].first_block;
        if (own >= 0 && own < layers[index].blocks)
            layer_gradient(net, index, chunk, own);
    }
}
