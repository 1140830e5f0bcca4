// One float for each of LANES episodes. Controllers are written in this type, so that they run as
// vector instructions on a CPU device, and as ordinary scalar C (LANES is 1) on a GPU or in a game.
// `a > b ? x : y` chooses lane by lane in both.
#ifndef STAMPEDE_LANES_H
#define STAMPEDE_LANES_H

#include "exact_math.h"

#ifndef LANES
#define LANES 1
#endif

#if LANES == 1

typedef float lane_float;
#define lane_fma stampede_fma
// NOLINTNEXTLINE(bugprone-macro-parentheses): `lane` is a declarator.
#define FOR_LANES(lane) for (int lane = 0; lane < 1; lane++)

#else

#define LANES_JOIN_(name, count) name##count
#define LANES_JOIN(name, count) LANES_JOIN_(name, count)
#define LANES_PRAGMA_(text) _Pragma(#text)
#define LANES_PRAGMA(text) LANES_PRAGMA_(text)

typedef LANES_JOIN(float, LANES) lane_float;
#define lane_fma fma

// The lane loop: scalar C in, vector instructions out. Unrolling it first would hide it from the
// vectoriser.
#define FOR_LANES(lane)                                                                            \
    LANES_PRAGMA(clang loop vectorize_width(LANES) interleave_count(1) unroll(disable))            \
    for (int lane = 0; lane < LANES; lane++)

#endif

#define lane_all(value) ((lane_float)(value))

// The same floats as a vector or one by one.
typedef union {
    lane_float all;
    float of[LANES];
} lane_row;

STAMPEDE_FUNCTION lane_float lane_min(lane_float a, lane_float b) {
    return a < b ? a : b;
}

STAMPEDE_FUNCTION lane_float lane_max(lane_float a, lane_float b) {
    return a > b ? a : b;
}

// Gives low for NaN.
STAMPEDE_FUNCTION lane_float lane_clamp(lane_float x, float low, float high) {
    return lane_min(lane_max(x, lane_all(low)), lane_all(high));
}

// Reads one of a controller's numbers, which all lanes share unless `per_lane`. Then each lane
// plays for its own individual, and the numbers lie as values[index][lane].
STAMPEDE_FUNCTION lane_float lane_value(STAMPEDE_VALUES const float *values, bool per_lane,
                                        int index) {
    return per_lane ? ((STAMPEDE_VALUES const lane_float *)values)[index] : lane_all(values[index]);
}

#endif
