// Points and directions in a plane, for tasks. A positive angle turns x toward y.
#ifndef STAMPEDE_VEC2_H
#define STAMPEDE_VEC2_H

#include "exact_math.h"

typedef struct {
    float x, y;
} stampede_vec2;

STAMPEDE_FUNCTION stampede_vec2 stampede_vec2_of(float x, float y) {
    const stampede_vec2 made = {x, y};
    return made;
}

STAMPEDE_FUNCTION stampede_vec2 stampede_vec2_add(stampede_vec2 a, stampede_vec2 b) {
    return stampede_vec2_of(a.x + b.x, a.y + b.y);
}

STAMPEDE_FUNCTION stampede_vec2 stampede_vec2_sub(stampede_vec2 a, stampede_vec2 b) {
    return stampede_vec2_of(a.x - b.x, a.y - b.y);
}

STAMPEDE_FUNCTION stampede_vec2 stampede_vec2_scale(stampede_vec2 a, float factor) {
    return stampede_vec2_of(a.x * factor, a.y * factor);
}

// a + b * factor.
STAMPEDE_FUNCTION stampede_vec2 stampede_vec2_add_scaled(stampede_vec2 a, stampede_vec2 b,
                                                         float factor) {
    return stampede_vec2_of(stampede_fma(b.x, factor, a.x), stampede_fma(b.y, factor, a.y));
}

STAMPEDE_FUNCTION float stampede_vec2_dot(stampede_vec2 a, stampede_vec2 b) {
    return stampede_fma(a.x, b.x, a.y * b.y);
}

// Positive if the shorter turn from a to b is.
STAMPEDE_FUNCTION float stampede_vec2_cross(stampede_vec2 a, stampede_vec2 b) {
    return a.x * b.y - a.y * b.x;
}

STAMPEDE_FUNCTION float stampede_vec2_length(stampede_vec2 a) {
    return stampede_sqrt(stampede_vec2_dot(a, a));
}

STAMPEDE_FUNCTION float stampede_vec2_distance(stampede_vec2 a, stampede_vec2 b) {
    return stampede_vec2_length(stampede_vec2_sub(a, b));
}

// Of length 1, or (0, 0) if `a` is shorter than 1e-15.
STAMPEDE_FUNCTION stampede_vec2 stampede_vec2_unit(stampede_vec2 a) {
    const float length = stampede_vec2_length(a);
    return stampede_vec2_scale(a, length < 1.0e-15f ? 0.0f : 1.0f / length);
}

STAMPEDE_FUNCTION stampede_vec2 stampede_vec2_rotate(stampede_vec2 a, float angle) {
    const float cosine = stampede_cos(angle);
    const float sine = stampede_sin(angle);
    return stampede_vec2_of(a.x * cosine - a.y * sine, a.x * sine + a.y * cosine);
}

// The turn from one direction to the other, in [-pi, pi].
STAMPEDE_FUNCTION float stampede_vec2_angle(stampede_vec2 from, stampede_vec2 to) {
    return stampede_atan2(stampede_vec2_cross(from, to), stampede_vec2_dot(from, to));
}

// The point of the box from `low` to `high` that is nearest to `a`.
STAMPEDE_FUNCTION stampede_vec2 stampede_vec2_clamp(stampede_vec2 a, stampede_vec2 low,
                                                    stampede_vec2 high) {
    return stampede_vec2_of(stampede_clamp(a.x, low.x, high.x), stampede_clamp(a.y, low.y, high.y));
}

#endif
