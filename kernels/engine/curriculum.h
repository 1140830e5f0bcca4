// An end of a parameter's range, during a curriculum. `ease` falls from 1, at which the end is
// `start`, to 0, at which it is exactly `last`.
#ifndef STAMPEDE_CURRICULUM_H
#define STAMPEDE_CURRICULUM_H

#include "../base/exact_math.h"

STAMPEDE_FUNCTION float eased_real(float ease, float start, float last) {
    return stampede_clamp(stampede_fma(ease, start - last, last), stampede_min(start, last),
                          stampede_max(start, last));
}

// To the nearest. A float could not hold every int.
STAMPEDE_FUNCTION int eased_integer(float ease, int start, int last) {
    const int64_t share = (int)(ease * 65536.0f);
    return (int)(last + ((((int64_t)start - last) * share + 32768) >> 16));
}

#endif
