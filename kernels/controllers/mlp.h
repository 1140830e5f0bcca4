// A multilayer perceptron's layers. A layer's numbers are weights[input][output], then
// bias[output]. Each sum starts from its bias and adds the inputs in order, one fma each: that
// order is part of the file format, since any other rounds differently.
#ifndef STAMPEDE_MLP_H
#define STAMPEDE_MLP_H

#include "ports.h"

enum {
    MLP_RELU,
    MLP_TANH,
    MLP_SIGMOID,
};

// Outputs that are summed together: enough to hide an fma's latency, few enough for registers.
#ifndef MLP_BLOCK
#define MLP_BLOCK 8
#endif

// Sums outputs `first` to `first + count - 1`, where count is at most MLP_BLOCK.
STAMPEDE_FUNCTION void mlp_block(STAMPEDE_GLOBAL const float *values, bool per_lane, int start,
                                 const lane_float *in, int inputs, lane_float *out, int outputs,
                                 int first, int count) {
    lane_float sums[MLP_BLOCK];
    STAMPEDE_FOR(k, count) {
        sums[k] = lane_value(values, per_lane, start + inputs * outputs + first + k);
    }
    for (int input = 0; input < inputs; input++) {
        STAMPEDE_FOR(k, count) {
            const int weight = start + input * outputs + first + k;
            sums[k] = lane_fma(in[input], lane_value(values, per_lane, weight), sums[k]);
        }
    }
    STAMPEDE_FOR(k, count) {
        out[first + k] = sums[k];
    }
}

// One layer, whose numbers begin at values[start].
STAMPEDE_FUNCTION void mlp_layer(STAMPEDE_GLOBAL const float *values, bool per_lane, int start,
                                 const lane_float *in, int inputs, lane_float *out, int outputs) {
    const int rest = outputs % MLP_BLOCK;
    for (int first = 0; first < outputs - rest; first += MLP_BLOCK)
        mlp_block(values, per_lane, start, in, inputs, out, outputs, first, MLP_BLOCK);
    mlp_block(values, per_lane, start, in, inputs, out, outputs, outputs - rest, rest);
}

STAMPEDE_FUNCTION void mlp_activate(int activation, lane_float *units, int count) {
    for (int unit = 0; unit < count; unit++) {
        if (activation == MLP_RELU) {
            units[unit] = lane_max(units[unit], lane_all(0.0f));
            continue;
        }
        lane_row row = {units[unit]};
        FOR_LANES(lane) {
            row.of[lane] = activation == MLP_TANH ? stampede_tanh(row.of[lane])
                                                  : stampede_sigmoid(row.of[lane]);
        }
        units[unit] = row.all;
    }
}

#endif
