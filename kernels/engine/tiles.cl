// A network's layers, worked out by a whole work-group for its GROUP_EPISODES samples. Their units
// lie in local memory, and each work-item sums a tile of samples by outputs in its registers, so
// that a load serves many multiply-adds. Each sum keeps the order of kernels/controllers/mlp.h. The
// glue (host/engine/tiles.c) chooses each layer's tile.
#include "../controllers/mlp.h"

#define TILE_MOST_ROWS 8
#define TILE_MOST_COLUMNS 8
#define TILE_LINEAR (-1) // in place of an activation

typedef struct {
    __global const float4 *weights; // as `pack` lays them out
    __local float4 *units;          // [unit][sample]
} tile_room;

// Pads a layer's rows with zeros to whole tiles, so that weights load 16 bytes at a time. An item
// takes one number of one individual.
STAMPEDE_FUNCTION void pack_item(uint32_t item, const pack_arguments *layer,
                                 __global const float *restrict population,
                                 __global float *restrict packed) {
    const uint32_t size = layer->rows * layer->packed_outputs;
    const size_t individual = item / size;
    const uint32_t row = item % size / layer->packed_outputs, output = item % layer->packed_outputs;
    __global const float *from = population + individual * layer->values + layer->start;
    packed[individual * layer->packed_values + layer->packed_start + item % size] =
        output < layer->outputs ? from[row * layer->outputs + output] : 0.0f;
}
KERNEL(pack, pack_arguments, 2, (item, &launch, b0, b1))

// The group's first items have a sample each.
STAMPEDE_FUNCTION void tile_put(const tile_room *room, const float *inputs, int count) {
    if (get_local_id(0) < GROUP_EPISODES) {
        STAMPEDE_FOR(unit, count) {
            ((__local float *)room->units)[unit * GROUP_EPISODES + get_local_id(0)] = inputs[unit];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

STAMPEDE_FUNCTION void tile_get(const tile_room *room, float *outputs, int count) {
    const bool has_sample = get_local_id(0) < GROUP_EPISODES;
    STAMPEDE_FOR(unit, count) {
        outputs[unit] =
            has_sample ? ((__local float *)room->units)[unit * GROUP_EPISODES + get_local_id(0)]
                       : 0.0f;
    }
}

STAMPEDE_FUNCTION void tile_unfold(float4 four, float *out) {
    out[0] = four.x;
    out[1] = four.y;
    out[2] = four.z;
    out[3] = four.w;
}

STAMPEDE_FUNCTION void tile_read_weights(__global const float4 *row, int columns, float *weights) {
    STAMPEDE_FOR(four, (columns + 3) / 4) {
        tile_unfold(row[four], weights + 4 * four);
    }
}

// An item's samples are one, or runs of four that lie `across` runs apart. Either way neighbouring
// items touch neighbouring words.
STAMPEDE_FUNCTION void tile_add_input(__local const float4 *unit, int place, int across, int rows,
                                      __global const float4 *row, int columns, float *sums) {
    float inputs[TILE_MOST_ROWS], weights[TILE_MOST_COLUMNS];
    if (rows == 1)
        inputs[0] = ((__local const float *)unit)[place];
    STAMPEDE_FOR(run, rows / 4) {
        tile_unfold(unit[run * across + place], inputs + 4 * run);
    }
    tile_read_weights(row, columns, weights);
    STAMPEDE_FOR(column, columns) {
        STAMPEDE_FOR(sample, rows) {
            float *sum = &sums[column * TILE_MOST_ROWS + sample];
            *sum = fma(inputs[sample], weights[column], *sum);
        }
    }
}

STAMPEDE_FUNCTION float tile_activate(int activation, float sum) {
    return activation == TILE_LINEAR ? sum
           : activation == MLP_RELU  ? lane_max(sum, 0.0f)
                                     : mlp_smooth(activation, sum);
}

STAMPEDE_FUNCTION void tile_write(__local float4 *unit, int place, int across, int rows,
                                  int activation, float *sums) {
    STAMPEDE_FOR(sample, rows) {
        sums[sample] = tile_activate(activation, sums[sample]);
    }
    if (rows == 1)
        ((__local float *)unit)[place] = sums[0];
    STAMPEDE_FOR(run, rows / 4) {
        const float *four = sums + 4 * run;
        unit[run * across + place] = (float4)(four[0], four[1], four[2], four[3]);
    }
}

// Replaces the units with one layer's outputs. Its rows of `stride` floats begin at `start`. A tile
// is `rows` samples by `columns` outputs, and the group has an item for every tile.
STAMPEDE_FUNCTION void tile_layer(const tile_room *room, int start, int inputs, int outputs,
                                  int stride, int rows, int columns, int activation) {
    const int across = GROUP_EPISODES / rows;
    const int place = (int)get_local_id(0) % across,
              first = (int)get_local_id(0) / across * columns;
    const bool works =
        across * ((outputs + columns - 1) / columns) == GROUP_SIZE || first < outputs;
    const int unit_fours = GROUP_EPISODES / 4;
    float sums[TILE_MOST_COLUMNS * TILE_MOST_ROWS];
    if (works) {
        __global const float4 *weights = room->weights + (start + first) / 4;
        float bias[TILE_MOST_COLUMNS];
        tile_read_weights(weights + inputs * (stride / 4), columns, bias);
        STAMPEDE_FOR(column, columns) {
            STAMPEDE_FOR(sample, rows) {
                sums[column * TILE_MOST_ROWS + sample] = bias[column];
            }
        }
        // A turn of the loop is long enough to hide the loads; a small layer needs no loop at all.
        const int tile = rows * columns;
        const int turn = (rows == 1 && inputs * tile <= 2048) || inputs < 16 ? inputs
                         : tile < 32                                         ? 16
                                                                             : 8;
        __local const float4 *unit = room->units;
        _Pragma("unroll 1") for (int done = 0; done + turn <= inputs; done += turn) {
            STAMPEDE_FOR(input, turn) {
                tile_add_input(unit + input * unit_fours, place, across, rows,
                               weights + input * (stride / 4), columns, sums);
            }
            unit += turn * unit_fours;
            weights += turn * (stride / 4);
        }
        STAMPEDE_FOR(input, inputs % turn) {
            tile_add_input(unit + input * unit_fours, place, across, rows,
                           weights + input * (stride / 4), columns, sums);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (works) {
        STAMPEDE_FOR(column, columns) {
            tile_write(room->units + (first + column) * unit_fours, place, across, rows, activation,
                       sums + column * TILE_MOST_ROWS);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}
