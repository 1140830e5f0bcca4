// A table of Q-values that holds only the states that were visited. A state's number has a digit
// for each sense's bin, and a choice's number one for each action; the first is the most
// significant in both.
//
// Its numbers are the count of rows, each row's state in rising order, then values[row][choice].
// The count and the states are integers, in a float's bits. A choice that was never tried is NaN.
#ifndef STAMPEDE_QTABLE_H
#define STAMPEDE_QTABLE_H

#include "ports.h"

#define QTABLE_NO_ROW 0xffffffffU

STAMPEDE_FUNCTION uint32_t qtable_rows(STAMPEDE_GLOBAL const float *table) {
    return stampede_float_bits(table[0]);
}

STAMPEDE_FUNCTION STAMPEDE_GLOBAL const float *qtable_values(STAMPEDE_GLOBAL const float *table,
                                                             uint32_t row, int choices) {
    return table + 1 + qtable_rows(table) + (size_t)row * (size_t)choices;
}

// Adds a sense's digit to each lane's state.
STAMPEDE_FUNCTION void qtable_add_bin(uint32_t *states, lane_float bin, int bins) {
    const lane_row row = {bin};
    FOR_LANES(lane) {
        states[lane] = states[lane] * (uint32_t)bins + (uint32_t)(int)row.of[lane];
    }
}

// A binary search, with no branch that depends on the state.
STAMPEDE_FUNCTION uint32_t qtable_find(STAMPEDE_GLOBAL const float *table, uint32_t state) {
    uint32_t row = 0U;
    for (uint32_t left = qtable_rows(table); left > 1U; left -= left / 2U)
        row += (left / 2U) & (0U - (stampede_float_bits(table[1U + row + left / 2U]) <= state));
    return qtable_rows(table) > 0U && stampede_float_bits(table[1U + row]) == state ? row
                                                                                    : QTABLE_NO_ROW;
}

// The best choice that was tried (the first, on a tie), or `fallback` if there is none.
STAMPEDE_FUNCTION int qtable_best(STAMPEDE_GLOBAL const float *table, uint32_t state, int choices,
                                  int fallback) {
    const uint32_t row = qtable_find(table, state);
    int best = fallback;
    float most = -STAMPEDE_INFINITY;
    for (int choice = 0; row != QTABLE_NO_ROW && choice < choices; choice++) {
        const float value = qtable_values(table, row, choices)[choice];
        best = value > most ? choice : best;
        most = stampede_max(value, most);
    }
    return best;
}

#endif
