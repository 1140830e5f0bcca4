// The `explored` buffer of a rollout that learns a table. The table is frozen while it runs, and
// each update is only added to a tally, in integers, so their order cannot matter.
//
//   tally_header
//   uint32_t newcomers[slots]                   a state that has no row yet, plus 1; or 0
//   cell_tally tallies[rows + slots][choices]   of the table's rows, then of the newcomers
//   float visits[rows][choices]                 only for the rule that needs them
#ifndef STAMPEDE_TALLY_H
#define STAMPEDE_TALLY_H

#include "../base/dialect.h"

typedef struct {
    uint32_t slots;
    uint32_t homeless; // whether a newcomer found no slot, which voids the tallies
    uint32_t large;    // whether an error reached LARGE_ERROR
} tally_header;

typedef struct {
    uint32_t count;
    uint32_t error_low, error_high; // the sum of target - value: signed, in units of TALLY_UNIT
} cell_tally;

#define TALLY_UNIT 0x1p-24f
// A larger error counts as this. The sum has room for LARGEST_COUNT of those, or for any count of
// errors below LARGE_ERROR.
#define LARGEST_ERROR 65536.0f
#define LARGEST_COUNT 0x7fffffU
#define LARGE_ERROR 128.0f

// A decision in a seat's trace.
typedef struct {
    uint32_t cell;          // row * choices + choice
    float value;            // of that cell; 0 if it was never tried
    float best;             // of its row; NaN if nothing was tried there
    float reward, discount; // until the next decision
} trace_step;

#endif
