// The products of wide layers on a GPU, whose factors are staged in local memory.
#include "products.cl"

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
    // PoCL copies the code after a barrier that might be skipped, so these loops test at their
    // ends.
    int left = tiles_over(job->terms, STAGE_TERMS);
    KEEP_LOOP for (;;) {
        courier_deliver(&own, job, both + (left & 1));
        barrier(CLK_LOCAL_MEM_FENCE);
        if (left > 1)
            courier_fetch(&own, job);
        stage_multiply(both + (left & 1), sums);
        if (--left == 0)
            break;
    }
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
        KEEP_LOOP for (int column = 0;; column += BLOCK_COLUMNS) {
            block_multiply(job, column, both);
            if (column + BLOCK_COLUMNS >= job->columns)
                return;
        }
    }
#endif
    multiply_directly(job, WORKER);
}
