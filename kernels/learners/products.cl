// Tiled matrix products: out[row][column] = start + the sum of left[row][term] *
// right[term][column].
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
// A crew makes a product. On a CPU it is one work-item, whose lanes are neighbouring columns. On a
// GPU it is a work-group of CREW_ITEMS, which shares out the tiles. There a sum runs on into the
// padding, so padding must hold zeros.
#include "../controllers/mlp.h"
#include "network.h"

typedef STAMPEDE_GLOBAL float *floats;
typedef STAMPEDE_GLOBAL const float *const_floats;

// A pack is the neighbouring columns that one instruction loads.
#if !defined(__OPENCL_VERSION__)
#define PACK 8
typedef float pack __attribute__((vector_size(4 * PACK)));
#define pack_all(value) ((value) - (pack){0.0f})
#ifdef __FMA__
#define pack_fma __builtin_ia32_vfmaddps256
#else
#define pack_fma(a, b, c) EACH_COLUMN(stampede_fma((a)[i], (b)[i], (c)[i]))
#endif
#define pack_if_positive(test, value) EACH_COLUMN((test)[i] > 0.0f ? (value)[i] : 0.0f)
#define pack_smooth(sum) EACH_COLUMN(mlp_smooth(ACTIVATION, (sum)[i]))
#define EACH_COLUMN(value) \
    ({ pack made; MLP_KEEP_LOOP for (int i = 0; i < PACK; i++) made[i] = (value); made; })
#else
#if CREW_ITEMS > 1
#define PACK 4
typedef float4 pack;
#define pack_smooth(sum) \
    (pack)(mlp_smooth(ACTIVATION, (sum).x), mlp_smooth(ACTIVATION, (sum).y), mlp_smooth(ACTIVATION, (sum).z), mlp_smooth(ACTIVATION, (sum).w))
#else
#define PACK LANES
typedef lane_float pack;
#define pack_smooth(sum) mlp_smooth(ACTIVATION, sum)
#endif
#define pack_all(value) ((pack)(value))
#define pack_fma fma
#define pack_if_positive(test, value) ((test) > pack_all(0.0f) ? (value) : pack_all(0.0f))
#endif

// A tile is the most rows and packs that a work-item sums at once: enough to hide an fma's latency,
// few enough for its registers.
#define TILE_ROWS 8
#if CREW_ITEMS > 1
#define TILE_PACKS 1
#define TILE_TERMS 4
#define WORKER ((int)get_local_id(0))
#define crew_wait() barrier(CLK_GLOBAL_MEM_FENCE)
#define UNROLL_TERMS _Pragma("unroll 2")
#define UNROLL_LOADS _Pragma("unroll 16") // to wait for many at once
#define KEEP_LOOP _Pragma("unroll 1")
#else
#define TILE_PACKS 2
#define TILE_TERMS 1
#define WORKER 0
#define crew_wait()
#define UNROLL_TERMS
#define UNROLL_LOADS
#define KEEP_LOOP
#endif

// NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is a declarator.
#define FOR_SHARE(index, count) for (int index = WORKER; index < (count); index += CREW_ITEMS)
#ifdef __OPENCL_VERSION__
#define FOR_EACH STAMPEDE_FOR
#else // The twin, too, must unroll these loops to learn a tile's shape.
#define FOR_EACH(index, count) _Pragma("GCC unroll 8") STAMPEDE_FOR(index, count)
#endif
// Unrolled even by a compiler that has not yet learnt `count`.
#define FOR_FIRST(index, count, most) FOR_EACH(index, most) if (index < (count))
#define pack_at(place) (*(STAMPEDE_GLOBAL pack *)(place))
#define lanes_at(place) (*(STAMPEDE_GLOBAL lane_float *)(place))

enum {
    PRODUCT_LINEAR,
    PRODUCT_ACTIVATED,
    PRODUCT_PASS_BACK,
    PRODUCT_GRADIENT,
};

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
    if (job->operation == PRODUCT_ACTIVATED)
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
    FOR_FIRST(r, rows, TILE_ROWS) FOR_FIRST(k, packs, TILE_PACKS) {
        sums[r][k] = sum_start(job, column + k * PACK);
    }
    const_floats left = job->left + (turned ? row : row * job->left_step);
    const_floats right = job->right + column;
    UNROLL_TERMS for (int term = 0; term < job->terms; term += TILE_TERMS) {
        float factors[TILE_ROWS][TILE_TERMS];
        tile_read(job, left, rows, factors);
        STAMPEDE_FOR(t, TILE_TERMS)
            FOR_FIRST(r, rows, TILE_ROWS) FOR_FIRST(k, packs, TILE_PACKS) {
                sums[r][k] = pack_fma(pack_all(factors[r][t]),
                                      pack_at(right + t * job->step + k * PACK), sums[r][k]);
            }
        left += TILE_TERMS * (turned ? job->left_step : 1);
        right += TILE_TERMS * job->step;
    }
    FOR_FIRST(r, rows, TILE_ROWS) FOR_FIRST(k, packs, TILE_PACKS) {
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
    if (each >= TILE_ROWS)
        return TILE_ROWS;
    return each >= 4 || job->operation == PRODUCT_GRADIENT ? 4 : 2;
}

// Each tile reads its factors from global memory.
STAMPEDE_FUNCTION void multiply_directly(const product *job) {
    const int rows = tile_rows(job), packs = tile_packs(job);
    const int down = tiles_over(job->rows, rows), across = tiles_over(job->columns, packs * PACK);
#if CREW_ITEMS > 1
    FOR_SHARE(tile, down * across) {
        tile_multiply(job, tile / across * rows, tile % across * PACK, rows, packs);
    }
#else
    // Down first, so that a strip of the right matrix stays in the nearest cache.
    for (int strip = 0; strip < across; strip++) {
        for (int tile = 0; tile < down; tile++)
            tile_multiply(job, tile * rows, strip * packs * PACK, rows, packs);
    }
#endif
}

#if STAGE_TERMS > 0

// A block of BLOCK_ROWS by BLOCK_COLUMNS has one tile for each work-item. The crew copies
// STAGE_TERMS terms of both factors into local memory, and fetches the next while it sums those.
#define STAGED_PACKS 2
#define STAGED_ACROSS (BLOCK_COLUMNS / (4 * STAGED_PACKS))
#define STAGED_DOWN (CREW_ITEMS / STAGED_ACROSS)
#define STAGED_ROWS (BLOCK_ROWS / STAGED_DOWN)
#define LEFT_FETCHES (STAGE_TERMS * BLOCK_ROWS / 4 / CREW_ITEMS)
#define RIGHT_FETCHES (STAGE_TERMS * BLOCK_COLUMNS / 4 / CREW_ITEMS)

typedef struct {
    pack left[STAGE_TERMS][BLOCK_ROWS / 4 + 1]; // the spare pack spreads a column over the banks
    pack right[STAGE_TERMS][BLOCK_COLUMNS / 4];
} stage;

typedef __local stage *stages;
#define DECLARE_STAGES(name) __local stage name[2]

// What one work-item copies. Past a matrix's edge it copies the edge again, to no effect.
typedef struct {
    const_floats left[LEFT_FETCHES], right;
    pack lefts[LEFT_FETCHES], rights[RIGHT_FETCHES];
} courier;

STAMPEDE_FUNCTION void courier_start(courier *own, const product *job, int column) {
    const int me = WORKER, down = BLOCK_ROWS / 4, across = BLOCK_COLUMNS / 4;
    const int along = STAGE_TERMS / 4;
    STAMPEDE_FOR(i, LEFT_FETCHES) {
        if (job->operation == PRODUCT_GRADIENT)
            own->left[i] = job->left + (me / down + i * (CREW_ITEMS / down)) * job->left_step +
                           min(me % down * 4, (job->rows - 1) & ~3);
        else
            own->left[i] =
                job->left + me % along * 4 +
                min(me / along + i * (CREW_ITEMS / along), job->rows - 1) * job->left_step;
    }
    own->right = job->right + me / across * job->step +
                 min(column + me % across * 4, (job->columns - 1) & ~3);
}

STAMPEDE_FUNCTION void courier_fetch(courier *own, const product *job) {
    STAMPEDE_FOR(i, LEFT_FETCHES) {
        own->lefts[i] = pack_at(own->left[i]);
        own->left[i] += STAGE_TERMS * (job->operation == PRODUCT_GRADIENT ? job->left_step : 1);
    }
    STAMPEDE_FOR(i, RIGHT_FETCHES) {
        own->rights[i] = pack_at(own->right + i * (STAGE_TERMS / RIGHT_FETCHES) * job->step);
    }
    own->right += STAGE_TERMS * job->step;
}

STAMPEDE_FUNCTION void courier_deliver(const courier *own, const product *job, stages to) {
    const int me = WORKER, down = BLOCK_ROWS / 4, across = BLOCK_COLUMNS / 4;
    const int along = STAGE_TERMS / 4;
    STAMPEDE_FOR(i, LEFT_FETCHES) {
        const pack four = own->lefts[i];
        if (job->operation == PRODUCT_GRADIENT) {
            to->left[me / down + i * (CREW_ITEMS / down)][me % down] = four;
        } else {
            const float each[4] = {four.x, four.y, four.z, four.w};
            STAMPEDE_FOR(t, 4) {
                ((__local float *)
                     to->left[me % along * 4 + t])[me / along + i * (CREW_ITEMS / along)] = each[t];
            }
        }
    }
    STAMPEDE_FOR(i, RIGHT_FETCHES) {
        to->right[me / across + i * (STAGE_TERMS / RIGHT_FETCHES)][me % across] = own->rights[i];
    }
}

STAMPEDE_FUNCTION void stage_multiply(stages from, pack sums[STAGED_ROWS][STAGED_PACKS]) {
    const int x = WORKER % STAGED_ACROSS, y = WORKER / STAGED_ACROSS;
    STAMPEDE_FOR(term, STAGE_TERMS)
        STAMPEDE_FOR(group, STAGED_ROWS / 4) {
            const pack four = from->left[term][group * STAGED_DOWN + y];
            const float each[4] = {four.x, four.y, four.z, four.w};
            STAMPEDE_FOR(r, 4)
                STAMPEDE_FOR(k, STAGED_PACKS) {
                    sums[group * 4 + r][k] =
                        fma((pack)each[r], from->right[term][k * STAGED_ACROSS + x],
                            sums[group * 4 + r][k]);
                }
        }
}

STAMPEDE_FUNCTION void block_multiply(const product *job, int column, stages both) {
    const int x = column + WORKER % STAGED_ACROSS * 4, y = WORKER / STAGED_ACROSS * 4;
    courier own;
    courier_start(&own, job, column);
    courier_fetch(&own, job);
    pack sums[STAGED_ROWS][STAGED_PACKS];
    STAMPEDE_FOR(r, STAGED_ROWS)
        STAMPEDE_FOR(k, STAGED_PACKS) {
            sums[r][k] = sum_start(job, min(x + k * STAGED_ACROSS * 4, (job->columns - 1) & ~3));
        }
    int left = tiles_over(job->terms, STAGE_TERMS);
    KEEP_LOOP do {
        courier_deliver(&own, job, both + (left & 1));
        barrier(CLK_LOCAL_MEM_FENCE);
        if (left > 1)
            courier_fetch(&own, job);
        stage_multiply(both + (left & 1), sums);
    }
    while (--left > 0)
        ;
    STAMPEDE_FOR(k, STAGED_PACKS)
        if (x + k * STAGED_ACROSS * 4 < job->columns) {
            STAMPEDE_FOR(r, STAGED_ROWS) {
                sum_finish(job, y + r / 4 * STAGED_DOWN * 4 + r % 4, x + k * STAGED_ACROSS * 4,
                           sums[r][k]);
            }
        }
    barrier(CLK_LOCAL_MEM_FENCE);
}

#else

typedef int stages;
#define DECLARE_STAGES(name) const stages name = 0

#endif

// A staged product has from 1 to BLOCK_ROWS rows, and at least one column and one term.
STAMPEDE_FUNCTION void multiply(const product *job, stages both) {
#if STAGE_TERMS > 0
    if (job->staged) {
        int column = 0;
        KEEP_LOOP do block_multiply(job, column, both);
        while ((column += BLOCK_COLUMNS) < job->columns)
            ;
        return;
    }
#endif
    multiply_directly(job);
}
