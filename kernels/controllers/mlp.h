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

STAMPEDE_FUNCTION void mlp_add_input(STAMPEDE_VALUES const float *weights, bool per_lane,
                                     lane_float input, lane_float *sums, int count) {
    STAMPEDE_FOR(k, count) {
        sums[k] = lane_fma(input, lane_value(weights, per_lane, k), sums[k]);
    }
}

STAMPEDE_FUNCTION lane_float mlp_finish(lane_float sum, bool rectify) {
    return rectify ? lane_max(sum, lane_all(0.0f)) : sum;
}

// Sums `count` neighbouring outputs, whose first weight is at `weights`.
STAMPEDE_FUNCTION void mlp_block(STAMPEDE_VALUES const float *weights, bool per_lane,
                                 const lane_float *in, int inputs, lane_float *out, int outputs,
                                 int count, bool small, bool rectify) {
    const size_t row = (size_t)outputs * (per_lane ? LANES : 1);
    lane_float sums[MLP_BLOCK];
    STAMPEDE_FOR(k, count) {
        sums[k] = lane_value(weights, per_lane, inputs * outputs + k);
    }
    MLP_FOR(input, inputs, small,
            mlp_add_input(weights + input * row, per_lane, in[input], sums, count))
    STAMPEDE_FOR(k, count) {
        out[k] = mlp_finish(sums[k], rectify);
    }
}

#if LANES >= 4

// In a large layer whose weights the lanes share, the sums above would spend a load on each fma. So
// there a vector holds neighbouring outputs of one lane, and a tile of such sums fills the
// registers.
#define MLP_TILE_LANES 4
#define MLP_TILE_VECTORS (LANES == 16 ? 4 : 3) // AVX-512 has 32 registers, and AVX2 16
#define mlp_load(weights) (((STAMPEDE_VALUES const mlp_unaligned *)(weights))->all)

typedef struct __attribute__((packed, aligned(4))) {
    lane_float all;
} mlp_unaligned;

// Sums `vectors` vectors of outputs for a few lanes, into turned[vector][lane].
STAMPEDE_FUNCTION void mlp_tile(STAMPEDE_VALUES const float *weights, const float *in, int inputs,
                                lane_float *turned, int outputs, int vectors, bool rectify) {
    lane_float sums[MLP_TILE_VECTORS * MLP_TILE_LANES];
    STAMPEDE_FOR(k, vectors * MLP_TILE_LANES) {
        sums[k] = mlp_load(weights + inputs * outputs + k / MLP_TILE_LANES * LANES);
    }
    _Pragma("clang loop unroll_count(2)") for (int input = 0; input < inputs; input++) {
        STAMPEDE_FOR(lane, MLP_TILE_LANES) {
            STAMPEDE_FOR(vector, vectors) {
                lane_float *sum = &sums[vector * MLP_TILE_LANES + lane];
                *sum = lane_fma(lane_all(in[lane]), mlp_load(weights + vector * LANES), *sum);
            }
        }
        in += LANES;
        weights += outputs;
    }
    STAMPEDE_FOR(k, vectors * MLP_TILE_LANES) {
        turned[k / MLP_TILE_LANES * LANES + k % MLP_TILE_LANES] = mlp_finish(sums[k], rectify);
    }
}

// Every other element of two vectors. Told it in one piece, clang makes it one AVX-512 instruction.
#if LANES == 16 && defined(STAMPEDE_CLANG_BUILTINS)
#define mlp_evens(a, b)                                                                            \
    __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30)
#define mlp_odds(a, b)                                                                             \
    __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31)
#else
#define mlp_evens(a, b) ((lane_float)((a).even, (b).even))
#define mlp_odds(a, b) ((lane_float)((a).odd, (b).odd))
#endif

// Transposes LANES vectors.
STAMPEDE_FUNCTION void mlp_turn(lane_float *square) {
    lane_float rows[LANES], next[LANES];
    STAMPEDE_FOR(row, LANES) {
        rows[row] = square[row];
    }
    STAMPEDE_FOR(stage, LANES == 16 ? 4 : LANES == 8 ? 3 : 2) {
        STAMPEDE_FOR(pair, LANES / 2) {
            next[pair] = mlp_evens(rows[2 * pair], rows[2 * pair + 1]);
            next[LANES / 2 + pair] = mlp_odds(rows[2 * pair], rows[2 * pair + 1]);
        }
        STAMPEDE_FOR(row, LANES) {
            rows[row] = next[row];
        }
    }
    STAMPEDE_FOR(row, LANES) {
        square[row] = rows[row];
    }
}

// Sums the first `vectors` * LANES outputs.
STAMPEDE_FUNCTION void mlp_tiles(STAMPEDE_VALUES const float *weights, const lane_float *in,
                                 int inputs, lane_float *out, int outputs, int vectors,
                                 bool rectify) {
    const int whole = vectors / MLP_TILE_VECTORS * MLP_TILE_VECTORS * LANES;
    _Pragma("nounroll") for (int lane = 0; lane < LANES; lane += MLP_TILE_LANES) {
        const float *own = (const float *)in + lane;
        _Pragma("nounroll") for (int first = 0; first < whole; first += MLP_TILE_VECTORS * LANES)
            mlp_tile(weights + first, own, inputs, out + first + lane, outputs, MLP_TILE_VECTORS,
                     rectify);
        if (vectors % MLP_TILE_VECTORS > 0)
            mlp_tile(weights + whole, own, inputs, out + whole + lane, outputs,
                     vectors % MLP_TILE_VECTORS, rectify);
    }
    _Pragma("nounroll") for (int vector = 0; vector < vectors; vector++)
        mlp_turn(out + vector * LANES);
}

#endif

// One layer, whose numbers begin at values[start]. With `rectify` it applies ReLU, while the sums
// are still in registers.
STAMPEDE_FUNCTION void mlp_layer(STAMPEDE_VALUES const float *values, bool per_lane, int start,
                                 const lane_float *in, int inputs, lane_float *out, int outputs,
                                 bool rectify) {
    const size_t stride = per_lane ? LANES : 1;
    const bool small = inputs * outputs <= 256;
    int done = 0;
#if LANES >= 4
    // Turning the tiles' outputs round costs as much as a few inputs.
    if (!per_lane && inputs >= 24 && outputs >= 2 * LANES) {
        mlp_tiles(values + start, in, inputs, out, outputs, outputs / LANES, rectify);
        done = outputs / LANES * LANES;
    }
#endif
    const int blocks = (outputs - done) / MLP_BLOCK;
    const int whole = done + blocks * MLP_BLOCK;
    MLP_FOR(block, blocks, small,
            mlp_block(values + (start + done + block * MLP_BLOCK) * stride, per_lane, in, inputs,
                      out + done + block * MLP_BLOCK, outputs, MLP_BLOCK, small || inputs <= 8,
                      rectify))
    if (whole < outputs)
        mlp_block(values + (start + whole) * stride, per_lane, in, inputs, out + whole, outputs,
                  outputs - whole, small, rectify);
}

#else

// The same sums in the form that a C compiler vectorises: across outputs.
STAMPEDE_FUNCTION void mlp_layer(const float *values, bool per_lane, int start, const float *in,
                                 int inputs, float *out, int outputs, bool rectify) {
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
    if (rectify) {
        MLP_FOR(output, outputs, false, out[output] = lane_max(out[output], 0.0f))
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
        MLP_FOR(unit, count, false, units[unit] = lane_max(units[unit], lane_all(0.0f)))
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

// A network with a temperature has one more word of memory, its dice: a whole number below 2^24.
#define MLP_DICE_MASK 0xffffffU

STAMPEDE_FUNCTION uint32_t mlp_mix(uint32_t bits) {
    bits *= 0x9E3779B1U;
    return bits ^ (bits >> 15);
}

// Gives the dice of this decision. The inputs, `stride` apart, go into them, so characters that
// all start at 0 soon draw differently. While the inputs stay the same, the period is 2^24.
STAMPEDE_FUNCTION lane_float mlp_roll(lane_float dice, const lane_float *inputs, int count,
                                      int stride) {
    uint32_t mixed[LANES] = {0U};
    for (int input = 0; input < count * stride; input += stride) {
        const lane_row row = {inputs[input]};
        FOR_LANES(lane) {
            mixed[lane] = mlp_mix(mixed[lane] ^ stampede_float_bits(row.of[lane]));
        }
    }
    lane_row next = {lane_clamp(dice, 0.0f, (float)MLP_DICE_MASK)};
    FOR_LANES(lane) {
        const uint32_t old = (uint32_t)(int)next.of[lane];
        next.of[lane] = (float)(int)((old * 0x43FD45U + (mixed[lane] | 1U)) & MLP_DICE_MASK);
    }
    return next.all;
}

// Adds Gumbel noise to the score of a choice, which is the network's output number `output`. The
// highest of an action's scores is then a draw from their softmax.
STAMPEDE_FUNCTION lane_float mlp_shake(lane_float score, lane_float dice, int output,
                                       float temperature) {
    lane_row noise = {dice};
    FOR_LANES(lane) {
        const uint32_t own = mlp_mix((uint32_t)(int)noise.of[lane] + 1U) + (uint32_t)output;
        const float share = ((float)(int)(mlp_mix(mlp_mix(own)) >> 9) + 0.5f) * (1.0f / 8388608.0f);
        noise.of[lane] = stampede_log(-stampede_log(share));
    }
    return lane_fma(noise.all, lane_all(-temperature), score);
}

#endif
