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

// Runs `body` for each index. In lanes, a small layer is fastest unrolled, with every unit in a
// register. A large one would take long to compile, and on a GPU the weights would fill the
// registers.
// NOLINTBEGIN(bugprone-macro-parentheses): `index` is a declarator.
#define MLP_FOR(index, count, small, body)                                                         \
    if (LANES > 1 && (small)) {                                                                    \
        STAMPEDE_FOR(index, count)                                                                 \
            body;                                                                                  \
    } else {                                                                                       \
        MLP_KEEP_LOOP for (int index = 0; index < (count); index++) body;                          \
    }
// NOLINTEND(bugprone-macro-parentheses)

// gcc vectorises a short loop across units only if it has not unrolled it first.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__OPENCL_VERSION__)
#define MLP_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define MLP_KEEP_LOOP
#endif

// NOLINTBEGIN(clang-analyzer-core.CallAndMessage): each layer is as wide as the next one reads.
#ifdef __OPENCL_VERSION__

// Outputs that are summed together: enough to hide an fma's latency, few enough for registers.
#define MLP_BLOCK 8

STAMPEDE_FUNCTION void mlp_add_input(STAMPEDE_GLOBAL const float *weights, bool per_lane,
                                     lane_float input, lane_float *sums, int count) {
    STAMPEDE_FOR(k, count) {
        sums[k] = lane_fma(input, lane_value(weights, per_lane, k), sums[k]);
    }
}

// Sums `count` neighbouring outputs, whose first weight is at `weights`.
STAMPEDE_FUNCTION void mlp_block(STAMPEDE_GLOBAL const float *weights, bool per_lane,
                                 const lane_float *in, int inputs, lane_float *out, int outputs,
                                 int count, bool small) {
    const size_t row = (size_t)outputs * (per_lane ? LANES : 1);
    lane_float sums[MLP_BLOCK];
    STAMPEDE_FOR(k, count) {
        sums[k] = lane_value(weights, per_lane, inputs * outputs + k);
    }
    MLP_FOR(input, inputs, small,
            mlp_add_input(weights + input * row, per_lane, in[input], sums, count))
    STAMPEDE_FOR(k, count) {
        out[k] = sums[k];
    }
}

// One layer, whose numbers begin at values[start].
STAMPEDE_FUNCTION void mlp_layer(STAMPEDE_GLOBAL const float *values, bool per_lane, int start,
                                 const lane_float *in, int inputs, lane_float *out, int outputs) {
    const size_t stride = per_lane ? LANES : 1;
    const bool small = inputs * outputs <= 256;
    const int blocks = outputs / MLP_BLOCK;
    const int whole = blocks * MLP_BLOCK;
    MLP_FOR(block, blocks, small,
            mlp_block(values + (start + block * MLP_BLOCK) * stride, per_lane, in, inputs,
                      out + block * MLP_BLOCK, outputs, MLP_BLOCK, small))
    if (whole < outputs)
        mlp_block(values + (start + whole) * stride, per_lane, in, inputs, out + whole, outputs,
                  outputs - whole, small);
}

#else

// The same sums in the form that a C compiler vectorises: across outputs.
STAMPEDE_FUNCTION void mlp_layer(const float *values, bool per_lane, int start, const float *in,
                                 int inputs, float *out, int outputs) {
    (void)per_lane;
    const float *weights = values + start;
    const float *bias = weights + (size_t)inputs * (size_t)outputs;
    for (int output = 0; output < outputs; output++)
        out[output] = bias[output];
    for (int input = 0; input < inputs; input++, weights += outputs) {
        MLP_KEEP_LOOP
        for (int output = 0; output < outputs; output++)
            out[output] = stampede_fma(in[input], weights[output], out[output]);
    }
}

#endif

STAMPEDE_FUNCTION lane_float mlp_smooth(int activation, lane_float sum) {
    lane_row row = {sum};
    FOR_LANES(lane) {
        row.of[lane] =
            activation == MLP_TANH ? stampede_tanh(row.of[lane]) : stampede_sigmoid(row.of[lane]);
    }
    return row.all;
}

STAMPEDE_FUNCTION void mlp_activate(int activation, lane_float *units, int count) {
    if (activation == MLP_RELU) {
        MLP_FOR(unit, count, count <= 32, units[unit] = lane_max(units[unit], lane_all(0.0f)))
    } else {
        MLP_FOR(unit, count, false, units[unit] = mlp_smooth(activation, units[unit]))
    }
}
// NOLINTEND(clang-analyzer-core.CallAndMessage)

// A word of memory as an input. A game's saved words may be anything.
STAMPEDE_FUNCTION lane_float mlp_recall(lane_float word) {
    return lane_clamp(word, -1.0f, 1.0f);
}

// A gate's output opens it from 1/4 to 1/2. So most gates of a network with small random weights
// are shut, and what one lets in is loud enough for a learner to notice.
#define MLP_GATE_GAIN 4.0f
#define MLP_VALUE_GAIN 8.0f

// Moves a word toward `value`, as far as its gate is open. A shut gate keeps it exactly, for any
// number of decisions. A word that has all but vanished becomes 0, not a denormal.
STAMPEDE_FUNCTION lane_float mlp_remember(lane_float word, lane_float value, lane_float gate) {
    const lane_float old = mlp_recall(word);
    const lane_float share = lane_clamp(gate * MLP_GATE_GAIN - 1.0f, 0.0f, 1.0f);
    const lane_float next = lane_fma(share, mlp_recall(value * MLP_VALUE_GAIN) - old, old);
    return lane_max(next, -next) > lane_all(1.0e-12f) ? next : lane_all(0.0f);
}

#endif
