// Tiled matrix products, which a crew makes:
//
//   out[row][column] = start + the sum over the terms of left[row][term] * right[term][column]
//
//   operation           left             right               start   then
//   PRODUCT_LINEAR      [sample][input]  weights             bias
//   PRODUCT_ACTIVATED   [sample][input]  weights             bias    the activation
//   PRODUCT_PASS_BACK   output errors    transposed weights  0       times the activation's slope
//   PRODUCT_GRADIENT    [input][sample]  output errors       0
//
// Each number is one chain of fma over its terms in order, so any division of the work gives the
// same bits. tests/learners/gradient/test_products.c has each operation as a plain loop.
//
// On a GPU a sum runs on into the padding, so padding must hold zeros.
#include "crew.cl"

enum {
    PRODUCT_LINEAR,
    PRODUCT_ACTIVATED,
    PRODUCT_PASS_BACK,
    PRODUCT_GRADIENT,
};

// Whether tanh waits until all of a product's sums are made, for rows_tanh.
#define TANH_APART (CREW_ITEMS == 1 && LANES > 1 && ACTIVATION == MLP_TANH)
#define TANH_ROWS 4
#define TANH_VECTORS 8

// The fields before `left` must be constants, since they choose the code.
typedef struct {
    int operation;
    bool staged;
    bool whole_rows; // whether no tile or block can reach past the last
    int most_rows, most_columns;
    int left_step; // from row to row; in a gradient, from term to term
    int step;      // from row to row of the other matrices
    const_floats left, right;
    const_floats beside; // the biases; or, to pass back, the values whose errors are wanted
    floats out;
    int rows, columns, terms;
} product;

STAMPEDE_FUNCTION int tiles_over(int count, int size) {
    return (count + size - 1) / size;
}

STAMPEDE_FUNCTION int least_of(int a, int b) {
    return a < b ? a : b;
}

STAMPEDE_FUNCTION pack activated(pack sum) {
    return ACTIVATION == MLP_RELU ? pack_if_positive(sum, sum) : pack_smooth(sum);
}

// The error of a unit's sum, from the error of its value.
STAMPEDE_FUNCTION pack unactivated(pack error, pack value) {
    if (ACTIVATION == MLP_RELU)
        return pack_if_positive(value, error);
    return error * (ACTIVATION == MLP_TANH ? pack_fma(-value, value, pack_all(1.0f))
                                           : value * (1.0f - value));
}

STAMPEDE_FUNCTION pack sum_start(const product *job, int column) {
    return job->operation <= PRODUCT_ACTIVATED ? pack_at(job->beside + column) : pack_all(0.0f);
}

STAMPEDE_FUNCTION void sum_finish(const product *job, int row, int column, pack sum) {
    if (!job->whole_rows && row >= job->rows)
        return;
    const int at = row * job->step + column;
    if (job->operation == PRODUCT_ACTIVATED && !TANH_APART)
        sum = activated(sum);
    if (job->operation == PRODUCT_PASS_BACK)
        sum = unactivated(sum, pack_at(job->beside + at));
#if CREW_ITEMS > 1
    if (job->operation != PRODUCT_GRADIENT && job->columns % 4 != 0)
        sum = (int4)(0, 1, 2, 3) < job->columns - column ? sum : pack_all(0.0f);
#endif
    pack_at(job->out + at) = sum;
}

// Reads left[row][term] for a tile's rows and its next terms.
STAMPEDE_FUNCTION void tile_read(const product *job, const_floats left, int rows,
                                 float factors[TILE_ROWS][TILE_TERMS]) {
    const bool turned = job->operation == PRODUCT_GRADIENT;
    FOR_FIRST(i, rows, TILE_ROWS) {
#if CREW_ITEMS > 1
        const pack four =
            pack_at(left + (turned ? i % 4 * job->left_step + i / 4 * 4 : i * job->left_step));
        const float each[4] = {four.x, four.y, four.z, four.w};
        STAMPEDE_FOR(j, 4) {
            if (turned)
                factors[i / 4 * 4 + j][i % 4] = each[j];
            else
                factors[i][j] = each[j];
        }
#else
        factors[i][0] = left[turned ? i : i * job->left_step];
#endif
    }
}

STAMPEDE_FUNCTION void tile_multiply(const product *job, int row, int column, int rows, int packs) {
    const bool turned = job->operation == PRODUCT_GRADIENT;
    pack sums[TILE_ROWS][TILE_PACKS];
    FOR_FIRST(r, rows, TILE_ROWS)
        FOR_FIRST(k, packs, TILE_PACKS) {
            sums[r][k] = sum_start(job, column + k * PACK);
        }
    const_floats left = job->left + (turned ? row : row * job->left_step);
    const_floats right = job->right + column;
    UNROLL_TERMS for (int term = 0; term < job->terms; term += TILE_TERMS) {
        float factors[TILE_ROWS][TILE_TERMS];
        tile_read(job, left, rows, factors);
        STAMPEDE_FOR(t, TILE_TERMS)
            FOR_FIRST(r, rows, TILE_ROWS)
                FOR_FIRST(k, packs, TILE_PACKS) {
                    sums[r][k] = pack_fma(pack_all(factors[r][t]),
                                          pack_at(right + t * job->step + k * PACK), sums[r][k]);
                }
        left += TILE_TERMS * (turned ? job->left_step : 1);
        right += TILE_TERMS * job->step;
    }
    FOR_FIRST(r, rows, TILE_ROWS)
        FOR_FIRST(k, packs, TILE_PACKS) {
            sum_finish(job, row + r, column + k * PACK, sums[r][k]);
        }
}

// A tile must end within the padding.
STAMPEDE_FUNCTION int tile_packs(const product *job) {
    const int all = tiles_over(job->most_columns, PACK);
    if (TILE_PACKS * PACK <= PADDING)
        return least_of(all, TILE_PACKS);
    return all % TILE_PACKS == 0 ? TILE_PACKS : 1;
}

// AVX-512 has 32 registers, and AVX2 16. A GPU's small product has small tiles, so that the whole
// crew has work.
STAMPEDE_FUNCTION int tile_rows(const product *job) {
    if (CREW_ITEMS == 1)
        return PACK == 16 || tile_packs(job) == 1 ? TILE_ROWS : TILE_ROWS / 2;
    const int each = job->most_rows * tiles_over(job->most_columns, PACK) / CREW_ITEMS;
    return each >= TILE_ROWS ? TILE_ROWS : TILE_ROWS / 2;
}

// Tanh is one long chain of dependent instructions, of which a CPU can overlap few. As two short
// loops over several rows it takes about 12 cycles a vector, against 20 at the end of a tile.
STAMPEDE_FUNCTION void rows_tanh(const product *job, int first, int column) {
    const int vectors = least_of(tiles_over(job->columns - column, LANES), TANH_VECTORS);
    const floats corner = job->out + first * job->step + column;
    lane_row grown[TANH_ROWS][TANH_VECTORS];
    for (int row = 0; row < TANH_ROWS; row++) {
        for (int k = 0; k < vectors; k++) {
            const lane_row sums = {lanes_at(corner + row * job->step + k * LANES)};
            FOR_LANES(lane) {
                grown[row][k].of[lane] = stampede_tanh_grown_(sums.of[lane]);
            }
        }
    }
    for (int row = 0; row < TANH_ROWS && (job->whole_rows || first + row < job->rows); row++) {
        for (int k = 0; k < vectors; k++) {
            lane_row units = {lanes_at(corner + row * job->step + k * LANES)};
            FOR_LANES(lane) {
                units.of[lane] = stampede_tanh_from_(units.of[lane], grown[row][k].of[lane]);
            }
            lanes_at(corner + row * job->step + k * LANES) = units.all;
        }
    }
}

// Each tile reads its factors from global memory.
CREW_STAGE void multiply_directly(const product *job, int worker) {
    const int rows = tile_rows(job), packs = tile_packs(job);
    const int down = tiles_over(job->rows, rows), across = tiles_over(job->columns, packs * PACK);
#if CREW_ITEMS > 1
    FOR_SHARE(tile, worker, down * across) {
        tile_multiply(job, tile / across * rows, tile % across * PACK, rows, packs);
    }
#else
    // Down first, so that a strip of the right matrix stays in the nearest cache.
    for (int strip = 0; strip < across; strip++) {
        for (int tile = 0; tile < down; tile++)
            tile_multiply(job, tile * rows, strip * packs * PACK, rows, packs);
    }
    if (job->operation != PRODUCT_ACTIVATED || !TANH_APART)
        return;
    for (int row = 0; row < job->rows; row += TANH_ROWS) {
        for (int column = 0; column < job->columns; column += TANH_VECTORS * LANES)
            rows_tanh(job, row, column);
    }
#endif
}
