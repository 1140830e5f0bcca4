// Points and directions in space, for tasks. The axes are right-handed, and a replay shows z as up.
#ifndef STAMPEDE_VEC3_H
#define STAMPEDE_VEC3_H

#include "vec2.h"

typedef struct {
    float x, y, z;
} stampede_vec3;

STAMPEDE_FUNCTION stampede_vec3 stampede_vec3_of(float x, float y, float z) {
    const stampede_vec3 made = {x, y, z};
    return made;
}

// As seen from above.
STAMPEDE_FUNCTION stampede_vec2 stampede_vec3_xy(stampede_vec3 a) {
    return stampede_vec2_of(a.x, a.y);
}

STAMPEDE_FUNCTION stampede_vec3 stampede_vec3_add(stampede_vec3 a, stampede_vec3 b) {
    return stampede_vec3_of(a.x + b.x, a.y + b.y, a.z + b.z);
}

STAMPEDE_FUNCTION stampede_vec3 stampede_vec3_sub(stampede_vec3 a, stampede_vec3 b) {
    return stampede_vec3_of(a.x - b.x, a.y - b.y, a.z - b.z);
}

STAMPEDE_FUNCTION stampede_vec3 stampede_vec3_scale(stampede_vec3 a, float factor) {
    return stampede_vec3_of(a.x * factor, a.y * factor, a.z * factor);
}

// a + b * factor.
STAMPEDE_FUNCTION stampede_vec3 stampede_vec3_add_scaled(stampede_vec3 a, stampede_vec3 b,
                                                         float factor) {
    return stampede_vec3_of(stampede_fma(b.x, factor, a.x), stampede_fma(b.y, factor, a.y),
                            stampede_fma(b.z, factor, a.z));
}

STAMPEDE_FUNCTION float stampede_vec3_dot(stampede_vec3 a, stampede_vec3 b) {
    return stampede_fma(a.x, b.x, stampede_fma(a.y, b.y, a.z * b.z));
}

// The cross product of x and y is z. That of a vector and itself is exactly 0.
STAMPEDE_FUNCTION stampede_vec3 stampede_vec3_cross(stampede_vec3 a, stampede_vec3 b) {
    return stampede_vec3_of(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

STAMPEDE_FUNCTION float stampede_vec3_length(stampede_vec3 a) {
    return stampede_sqrt(stampede_vec3_dot(a, a));
}

STAMPEDE_FUNCTION float stampede_vec3_distance(stampede_vec3 a, stampede_vec3 b) {
    return stampede_vec3_length(stampede_vec3_sub(a, b));
}

// Of length 1, or (0, 0, 0) if `a` is shorter than 1e-15.
STAMPEDE_FUNCTION stampede_vec3 stampede_vec3_unit(stampede_vec3 a) {
    const float length = stampede_vec3_length(a);
    return stampede_vec3_scale(a, length < 1.0e-15f ? 0.0f : 1.0f / length);
}

// About `axis`, which has length 1. About z, a positive angle turns x toward y.
STAMPEDE_FUNCTION stampede_vec3 stampede_vec3_rotate(stampede_vec3 a, stampede_vec3 axis,
                                                     float angle) {
    const stampede_vec3 along = stampede_vec3_scale(axis, stampede_vec3_dot(a, axis));
    const stampede_vec3 shortened =
        stampede_vec3_add_scaled(along, stampede_vec3_sub(a, along), stampede_cos(angle));
    return stampede_vec3_add_scaled(shortened, stampede_vec3_cross(axis, a), stampede_sin(angle));
}

// Between two directions of any length, in [0, pi]. It is 0 if either is zero.
STAMPEDE_FUNCTION float stampede_vec3_angle(stampede_vec3 from, stampede_vec3 to) {
    // Adding 0 turns a dot product of -0, whose angle would be pi, into 0.
    return stampede_atan2(stampede_vec3_length(stampede_vec3_cross(from, to)),
                          stampede_vec3_dot(from, to) + 0.0f);
}

// The point of the box from `low` to `high` that is nearest to `a`.
STAMPEDE_FUNCTION stampede_vec3 stampede_vec3_clamp(stampede_vec3 a, stampede_vec3 low,
                                                    stampede_vec3 high) {
    return stampede_vec3_of(stampede_clamp(a.x, low.x, high.x), stampede_clamp(a.y, low.y, high.y),
                            stampede_clamp(a.z, low.z, high.z));
}

#endif
