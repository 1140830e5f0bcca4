// A table of Q-values that holds only the states that were visited. A state's number has a digit
// for each sense's bin, and a choice's number one for each action; the first is the most
// significant in both.
//
// Its numbers are the count of rows, each row's state in rising order, then values[row][choice].
// The count and the states are integers below 2^31, in a float's bits. A choice that was never
// tried is NaN.
#ifndef STAMPEDE_QTABLE_H
#define STAMPEDE_QTABLE_H

#include "ports.h"

#define QTABLE_NO_ROW 0xffffffffU

STAMPEDE_FUNCTION uint32_t qtable_rows(STAMPEDE_VALUES const float *table) {
    return stampede_float_bits(table[0]);
}

STAMPEDE_FUNCTION STAMPEDE_VALUES const float *qtable_values(STAMPEDE_VALUES const float *table,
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

// Gives each lane's row, or QTABLE_NO_ROW. The binary searches go in step, so that their reads
// overlap, and use the sign of a difference, since a compiler makes a branch of a comparison.
STAMPEDE_FUNCTION void qtable_find(STAMPEDE_VALUES const float *table, const uint32_t *states,
                                   uint32_t *rows) {
    STAMPEDE_FOR(lane, LANES) {
        rows[lane] = 0U;
    }
    for (uint32_t left = qtable_rows(table); left > 1U; left -= left / 2U) {
        STAMPEDE_VALUES const float *middle = table + 1 + left / 2U;
        STAMPEDE_FOR(lane, LANES) {
            const uint32_t beyond = (states[lane] - stampede_float_bits(middle[rows[lane]])) >> 31;
            rows[lane] += (left / 2U) & (beyond - 1U);
        }
    }
    STAMPEDE_FOR(lane, LANES) {
        if (qtable_rows(table) == 0U || stampede_float_bits(table[1U + rows[lane]]) != states[lane])
            rows[lane] = QTABLE_NO_ROW;
    }
}

// The best choice that was tried (the first, on a tie), or `fallback` if there is none.
STAMPEDE_FUNCTION int qtable_best_of(STAMPEDE_VALUES const float *values, int choices,
                                     int fallback) {
    int best = fallback;
    float most = -STAMPEDE_INFINITY;
    STAMPEDE_FOR(choice, choices) {
        best = values[choice] > most ? choice : best;
        most = stampede_max(values[choice], most);
    }
    return best;
}

// Applies the flag of one action's `digit`, of `digits`. `stride` is that digit's worth.
STAMPEDE_FUNCTION void qtable_forbid(bool *forbidden, int choices, int stride, int digits,
                                     int digit, float flag) {
    for (int first = digit * stride; first < choices; first += digits * stride) {
        for (int choice = first; choice < first + stride; choice++)
            forbidden[choice] = forbidden[choice] || flag > ACTION_FORBIDDEN;
    }
}

// As qtable_best_of, among the choices that are not forbidden. The fallback may be.
STAMPEDE_FUNCTION int qtable_best_allowed(STAMPEDE_VALUES const float *values,
                                          const bool *forbidden, int choices, int fallback) {
    int best = fallback;
    float most = -STAMPEDE_INFINITY;
    for (int choice = 0; choice < choices; choice++) {
        const float value = forbidden[choice] ? -STAMPEDE_INFINITY : values[choice];
        best = value > most ? choice : best;
        most = stampede_max(value, most);
    }
    return best;
}

STAMPEDE_FUNCTION int qtable_best(STAMPEDE_VALUES const float *table, uint32_t row, int choices,
                                  int fallback) {
    return row == QTABLE_NO_ROW
               ? fallback
               : qtable_best_of(qtable_values(table, row, choices), choices, fallback);
}

#endif
