// Fuzzy inference, as a straight-line program over numbered registers. The host turns a rule base
// into such a program (host/controllers/fuzzy_program.c). A kernel calls fuzzy_execute once for
// each instruction, with constant arguments, so the compiler keeps only the arithmetic; the same
// instructions can be run from a table. A NaN input belongs to no set.
#ifndef STAMPEDE_FUZZY_H
#define STAMPEDE_FUZZY_H

#include "ports.h"

// a, b and c are registers; p and q are the instruction's constants.
enum {
    FUZZY_CONSTANT,   // p
    FUZZY_CLAMP,      // a, held within p to q
    FUZZY_SLOPE,      // the line through (p, 0) with slope q, at a
    FUZZY_AT_LEAST,   // 1 if a >= p, else 0
    FUZZY_AT_MOST,    // 1 if a <= p, else 0
    FUZZY_NOT,        // 1 - a
    FUZZY_MINIMUM,    // of a and b
    FUZZY_MAXIMUM,    // of a and b
    FUZZY_PRODUCT,    // a b
    FUZZY_EITHER,     // a + b - a b
    FUZZY_SUM,        // a + b
    FUZZY_ADD_SCALED, // a b + c
    FUZZY_IF_FIRST,   // the degree a, if it is at least p and c is below q; else 0
    FUZZY_COUNT,      // b + 1 if the degree a is at least p, else b
    FUZZY_AVERAGE,    // a / b, or p if b is 0
};

// Degrees below this count as 0, as in fuzzylite. It also keeps denormals out of the division.
#define FUZZY_LEAST_DEGREE 1.0e-6f

STAMPEDE_FUNCTION lane_float fuzzy_execute(int operation, lane_float a, lane_float b, lane_float c,
                                           float p, float q) {
    const lane_float zero = lane_all(0.0f);
    const lane_float one = lane_all(1.0f);
    switch (operation) {
    case FUZZY_CLAMP:
        return lane_clamp(a, p, q);
    case FUZZY_SLOPE:
        return (a - p) * q;
    case FUZZY_AT_LEAST:
        return a >= lane_all(p) ? one : zero;
    case FUZZY_AT_MOST:
        return a <= lane_all(p) ? one : zero;
    case FUZZY_NOT:
        return one - a;
    case FUZZY_MINIMUM:
        return lane_min(a, b);
    case FUZZY_MAXIMUM:
        return lane_max(a, b);
    case FUZZY_PRODUCT:
        return a * b;
    case FUZZY_EITHER:
        return a + b - a * b;
    case FUZZY_SUM:
        return a + b;
    case FUZZY_ADD_SCALED:
        return lane_fma(a, b, c);
    case FUZZY_IF_FIRST:
        return ((a >= lane_all(p)) & (c < lane_all(q))) ? a : zero;
    case FUZZY_COUNT:
        return a >= lane_all(p) ? b + one : b;
    case FUZZY_AVERAGE:
        return b >= lane_all(FUZZY_LEAST_DEGREE) ? a / b : lane_all(p);
    default:
        return lane_all(p);
    }
}

#endif
