// Forward pass, backpropagation and optimiser, for a batch of samples. Its glue
// (host/learners/gradient/backprop.c) defines `layers` and the capitals used here.
//
// Each of the three matrix products makes every number with one chain of fma in a fixed order, so
// any division of the work gives the same bits. A CPU gives a network to one work-item, whose lanes
// are neighbouring columns. A GPU gives it to a work-group: a crew, which shares out the tiles.
#include "../controllers/mlp.h"
#include "network.h"

#if CREWS
#define WORKER ((int)get_local_id(0))
#define WORKERS ((int)get_local_size(0))
#define crew_of(item) ((uint32_t)get_group_id(0))
#define crew_wait() barrier(CLK_GLOBAL_MEM_FENCE)
#else
#define WORKER 0
#define WORKERS 1
#define crew_of(item) (item)
#define crew_wait()
#endif

#define FOR_SHARE(index, count) for (int index = WORKER; index < (count); index += WORKERS)

#if LANES == 1
#define lane_load(from) (*(from))
#define lane_store(value, to) (*(to) = (value))
#else
#define lane_load(from) LANES_JOIN(vload, LANES)(0, from)
#define lane_store(value, to) LANES_JOIN(vstore, LANES)(value, 0, to)
#endif

typedef STAMPEDE_GLOBAL float *floats;

typedef struct {
    floats parts, workspace;
    network_status status;
} network;

STAMPEDE_FUNCTION network network_at(uint32_t number, floats parts, floats workspaces,
                                     STAMPEDE_GLOBAL const network_status *statuses) {
    return (network){parts + (size_t)number * NETWORK_PARTS * PART_FLOATS,
                     workspaces + (size_t)number * WORKSPACE_FLOATS, statuses[number]};
}

// The units in use below layer `index`, or above the last.
STAMPEDE_FUNCTION int network_width(const network *net, int index) {
    const int all = index < LAYERS ? layers[index].inputs : layers[LAYERS - 1].outputs;
    return index > 0 && index < LAYERS && net->status.hidden < all ? net->status.hidden : all;
}

STAMPEDE_FUNCTION floats sample_inputs(const network *net, int sample) {
    return net->workspace + layers[0].in + sample * layers[0].in_row;
}

STAMPEDE_FUNCTION floats sample_outputs(const network *net, int sample) {
    return net->workspace + layers[LAYERS - 1].out + sample * layers[LAYERS - 1].out_row;
}

STAMPEDE_FUNCTION int tiles_over(int count, int size) {
    return (count + size - 1) / size;
}

// sums[row] += left[row][term] * right[term], for each term in turn.
STAMPEDE_FUNCTION void tile_multiply(floats left, size_t row_step, size_t term_step, floats right,
                                     size_t right_step, int terms, lane_float *sums) {
    for (int term = 0; term < terms; term++, left += term_step, right += right_step) {
        const lane_float factor = lane_load(right);
        STAMPEDE_FOR(row, TILE_ROWS) {
            sums[row] = lane_fma(lane_all(left[row * row_step]), factor, sums[row]);
        }
    }
}

STAMPEDE_FUNCTION lane_float activated(lane_float sum) {
    return ACTIVATION == MLP_RELU ? lane_max(sum, lane_all(0.0f)) : mlp_smooth(ACTIVATION, sum);
}

// The error of a unit's sum, from the error of its value.
STAMPEDE_FUNCTION lane_float unactivated(lane_float error, lane_float value) {
    if (ACTIVATION == MLP_RELU)
        return value > lane_all(0.0f) ? error : lane_all(0.0f);
    return error * (ACTIVATION == MLP_TANH ? lane_fma(-value, value, lane_all(1.0f))
                                           : value * (1.0f - value));
}

// Lanes beyond a row's end compute with the next row's weights. Nothing uses their results.
STAMPEDE_FUNCTION void network_forward(const network *net, int part) {
    STAMPEDE_FOR(index, LAYERS) {
        const network_layer layer = layers[index];
        const floats weights = net->parts + part * PART_FLOATS + layer.weights;
        const int across = tiles_over(network_width(net, index + 1), LANES);
        FOR_SHARE(tile, tiles_over(BATCH, TILE_ROWS) * across) {
            const int sample = tile / across * TILE_ROWS, column = tile % across * LANES;
            lane_float sums[TILE_ROWS];
            STAMPEDE_FOR(row, TILE_ROWS) {
                sums[row] = lane_load(weights + layer.inputs * layer.outputs + column);
            }
            tile_multiply(net->workspace + layer.in + sample * layer.in_row, layer.in_row, 1,
                          weights + column, layer.outputs, network_width(net, index), sums);
            const floats out = net->workspace + layer.out + sample * layer.out_row + column;
            STAMPEDE_FOR(row, TILE_ROWS) {
                lane_store(index + 1 < LAYERS ? activated(sums[row]) : sums[row],
                           out + row * layer.out_row);
            }
        }
        crew_wait();
    }
}

STAMPEDE_FUNCTION void layer_gradient(const network *net, int index) {
    const network_layer layer = layers[index];
    const floats errors = net->workspace + layer.out;
    const floats gradient = net->workspace + layer.gradient;
    const int across = tiles_over(network_width(net, index + 1), LANES);
    FOR_SHARE(tile, tiles_over(network_width(net, index), TILE_ROWS) * across) {
        const int input = tile / across * TILE_ROWS, column = tile % across * LANES;
        lane_float sums[TILE_ROWS] = {0};
        tile_multiply(net->workspace + layer.in + input, 1, layer.in_row, errors + column,
                      layer.out_row, BATCH, sums);
        STAMPEDE_FOR(row, TILE_ROWS) {
            lane_store(sums[row], gradient + (1 + input + row) * layer.out_row + column);
        }
    }
    FOR_SHARE(tile, across) {
        lane_float sum = lane_all(0.0f);
        for (int sample = 0; sample < BATCH; sample++)
            sum += lane_load(errors + sample * layer.out_row + tile * LANES);
        lane_store(sum, gradient + tile * LANES);
    }
}

// Replaces the layer's inputs with their errors.
STAMPEDE_FUNCTION void layer_pass_back(const network *net, int index) {
    const network_layer layer = layers[index];
    const int inputs = network_width(net, index), outputs = network_width(net, index + 1);
    const floats transposed = net->workspace + layer.transposed;
    FOR_SHARE(output, outputs) {
        for (int input = 0; input < inputs; input++)
            transposed[output * layer.in_row + input] =
                net->parts[layer.weights + input * layer.outputs + output];
    }
    crew_wait();
    const int across = tiles_over(inputs, LANES);
    FOR_SHARE(tile, tiles_over(BATCH, TILE_ROWS) * across) {
        const int sample = tile / across * TILE_ROWS, column = tile % across * LANES;
        lane_float sums[TILE_ROWS] = {0};
        tile_multiply(net->workspace + layer.out + sample * layer.out_row, layer.out_row, 1,
                      transposed + column, layer.in_row, outputs, sums);
        STAMPEDE_FOR(row, TILE_ROWS) {
            const floats at = net->workspace + layer.in + (sample + row) * layer.in_row + column;
            lane_store(unactivated(sums[row], lane_load(at)), at);
        }
    }
}

// Sums the gradients over the batch, once the outputs have been replaced with their errors.
STAMPEDE_FUNCTION void network_backward(const network *net) {
    STAMPEDE_FOR(from_top, LAYERS) {
        const int index = LAYERS - 1 - from_top;
        layer_gradient(net, index);
        if (index > 0)
            layer_pass_back(net, index);
        crew_wait();
    }
}

// Tiny numbers become 0 before they can become denormals, and NaN does too.
STAMPEDE_FUNCTION float flushed(float value, float least) {
    return stampede_abs(value) >= least ? value : 0.0f;
}

// What Adam divides its two means by, since they start from 0.
typedef struct {
    float momentum, scale;
} warm_up;

#define SCALE_DECAY 0.999f

STAMPEDE_FUNCTION float share_gathered(float decay, uint32_t updates) {
    return 1.0f - stampede_exp((float)updates * stampede_log(decay));
}

// RPROP is Igel and Huesken's iRPROP-. A batch's gradient is noisy, so its steps are held within a
// hundredth to ten times the learning rate.
STAMPEDE_FUNCTION float optimiser_change(float rate, warm_up warm, float gradient, float *momentum,
                                         float *scale) {
    if (OPTIMISER == OPTIMISER_RPROP) {
        const float agreement = gradient * *momentum;
        const float factor = agreement > 0.0f ? 1.2f : agreement < 0.0f ? 0.5f : 1.0f;
        *scale =
            stampede_clamp((*scale > 0.0f ? *scale : rate) * factor, 0.01f * rate, 10.0f * rate);
        *momentum = agreement < 0.0f ? 0.0f : gradient;
        return *momentum > 0.0f ? *scale : *momentum < 0.0f ? -*scale : 0.0f;
    }
    *momentum = flushed(stampede_fma(MOMENTUM, *momentum, (1.0f - MOMENTUM) * gradient), 1.0e-20f);
    if (OPTIMISER == OPTIMISER_SGD)
        return rate * *momentum;
    *scale = flushed(stampede_fma(SCALE_DECAY, *scale, (1.0f - SCALE_DECAY) * gradient * gradient),
                     1.0e-30f);
    return rate * warm.momentum * *momentum / (stampede_sqrt(*scale * warm.scale) + 1.0e-8f);
}

STAMPEDE_FUNCTION void row_optimise(float rate, warm_up warm,
                                    STAMPEDE_GLOBAL const float *restrict sums,
                                    STAMPEDE_GLOBAL float *restrict weights, int count) {
    for (int output = 0; output < count; output++) {
        const float mean = flushed(sums[output] * (1.0f / BATCH), 1.0e-15f);
        float momentum = weights[PART_MOMENTUM * PART_FLOATS + output];
        float scale = weights[PART_SCALE * PART_FLOATS + output];
        const float change =
            optimiser_change(rate, warm, stampede_clamp(mean, -1.0e9f, 1.0e9f), &momentum, &scale);
        weights[output] = stampede_clamp(weights[output] - change, -LARGEST_WEIGHT, LARGEST_WEIGHT);
        weights[PART_MOMENTUM * PART_FLOATS + output] = momentum;
        weights[PART_SCALE * PART_FLOATS + output] = scale;
    }
}

// Takes a step against the mean gradient. `update` counts from the iteration's first.
STAMPEDE_FUNCTION void network_optimise(const network *net, uint32_t update) {
    const uint32_t updates = net->status.age + update + 1U;
    const warm_up warm = {1.0f / share_gathered(MOMENTUM, updates),
                          1.0f / share_gathered(SCALE_DECAY, updates)};
    for (int index = 0; index < LAYERS; index++) {
        const network_layer layer = layers[index];
        FOR_SHARE(row, 1 + network_width(net, index)) {
            const int input = row > 0 ? row - 1 : layer.inputs;
            row_optimise(net->status.learning_rate, warm,
                         net->workspace + layer.gradient + row * layer.out_row,
                         net->parts + layer.weights + input * layer.outputs,
                         network_width(net, index + 1));
        }
    }
    crew_wait();
}
