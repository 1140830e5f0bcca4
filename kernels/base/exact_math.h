// Maths that gives the same bits on every device and compiler, which the C library's does not.
// Each function is built from exactly rounded operations and has no loop, so it vectorises.
// The transcendental ones are Taylor series on a reduced range, within 4 units in the last place.
#ifndef STAMPEDE_EXACT_MATH_H
#define STAMPEDE_EXACT_MATH_H

#include "dialect.h"
#ifdef STAMPEDE_SOFT_DIVISION
#include "divide.h"
#endif

#define STAMPEDE_PI 3.14159265f
#define STAMPEDE_INFINITY stampede_bits_float(0x7f800000U)
#define STAMPEDE_NAN stampede_bits_float(0x7fc00000U)

// a * b + c, rounded once.
STAMPEDE_FUNCTION float stampede_fma(float a, float b, float c) {
    return STAMPEDE_FMA_(a, b, c);
}

STAMPEDE_FUNCTION float stampede_sqrt(float x) {
#ifdef STAMPEDE_SOFT_DIVISION
    return stampede_soft_root(x);
#else
    return STAMPEDE_EXACT(sqrt)(x);
#endif
}

STAMPEDE_FUNCTION float stampede_floor(float x) {
    return STAMPEDE_EXACT(floor)(x);
}

STAMPEDE_FUNCTION float stampede_abs(float x) {
    return STAMPEDE_EXACT(fabs)(x);
}

// Gives b if either is NaN, as does stampede_max.
STAMPEDE_FUNCTION float stampede_min(float a, float b) {
    return a < b ? a : b;
}

STAMPEDE_FUNCTION float stampede_max(float a, float b) {
    return a > b ? a : b;
}

// Gives low for NaN.
STAMPEDE_FUNCTION float stampede_clamp(float x, float low, float high) {
    return stampede_min(stampede_max(x, low), high);
}

STAMPEDE_FUNCTION bool stampede_is_nan(float x) {
    return (stampede_float_bits(x) & 0x7fffffffU) > 0x7f800000U;
}

STAMPEDE_FUNCTION bool stampede_is_finite(float x) {
    return (stampede_float_bits(x) & 0x7fffffffU) < 0x7f800000U;
}

// Adding this rounds a float to a whole number, and leaves that number in the low bits. It takes
// the place of a cast, whose result out of range differs between devices.
#define STAMPEDE_ROUNDER_ 12582912.0f

// Splits e^x into *power * (1 + result), for x in [-87, 88].
STAMPEDE_FUNCTION float stampede_exp_parts_(float x, float *power) {
    const float rounded = stampede_fma(x, 1.44269504f, STAMPEDE_ROUNDER_);
    const float n = rounded - STAMPEDE_ROUNDER_;
    const float r = stampede_fma(n, 1.90465430e-9f, stampede_fma(n, -0.693147182f, x));
    float series = stampede_fma(r, 1.98412698e-4f, 1.38888889e-3f);
    series = stampede_fma(r, series, 8.33333333e-3f);
    series = stampede_fma(r, series, 4.16666667e-2f);
    series = stampede_fma(r, series, 0.166666667f);
    series = stampede_fma(r, series, 0.5f);
    *power = stampede_bits_float((stampede_float_bits(rounded) + 127U) << 23);
    return stampede_fma(r * r, series, r);
}

// Gives 0 below -87 and infinity above 88, so that no result is a denormal.
STAMPEDE_FUNCTION float stampede_exp(float x) {
    float power;
    const float part = stampede_exp_parts_(stampede_clamp(x, -87.0f, 88.0f), &power);
    const float inside = x < -87.0f ? 0.0f : stampede_fma(power, part, power);
    return x <= 88.0f ? inside : x + STAMPEDE_INFINITY;
}

// Gives minus infinity for 0 and for denormals, and NaN below them.
STAMPEDE_FUNCTION float stampede_log(float x) {
    const uint32_t root_half = 0x3f3504f3U;
    const uint32_t shifted = stampede_float_bits(x) + (0x3f800000U - root_half);
    const float exponent = (float)((int)(shifted >> 23) - 127);
    const float mantissa = stampede_bits_float((shifted & 0x007fffffU) + root_half);
    const float s = (mantissa - 1.0f) / (mantissa + 1.0f);
    const float square = s * s;
    float series = stampede_fma(square, 0.222222222f, 0.285714286f);
    series = stampede_fma(square, series, 0.4f);
    series = stampede_fma(square, series, 0.666666667f);
    const float result =
        stampede_fma(exponent, 0.693147182f, stampede_fma(s * square, series, 2.0f * s));
    const float smallest = 1.17549435e-38f;
    const float below = x > -smallest ? -STAMPEDE_INFINITY : STAMPEDE_NAN;
    return x >= smallest ? (stampede_is_finite(x) ? result : x) : below;
}

// The first half of tanh: e^(2|x|) - 1.
STAMPEDE_FUNCTION float stampede_tanh_grown_(float x) {
    float power;
    const float part = stampede_exp_parts_(2.0f * stampede_min(stampede_abs(x), 10.0f), &power);
    return stampede_fma(power, part, power - 1.0f);
}

STAMPEDE_FUNCTION float stampede_tanh_from_(float x, float grown) {
    const float size = grown / (grown + 2.0f);
    return stampede_is_nan(x) ? x : x < 0.0f ? -size : size;
}

STAMPEDE_FUNCTION float stampede_tanh(float x) {
    return stampede_tanh_from_(x, stampede_tanh_grown_(x));
}

STAMPEDE_FUNCTION float stampede_sigmoid(float x) {
    return stampede_is_nan(x) ? x : 1.0f / (1.0f + stampede_exp(stampede_min(-x, 80.0f)));
}

// sin(x + quarter_turns * pi / 2). Accurate for |x| up to 100,000, and NaN beyond 4,000,000.
STAMPEDE_FUNCTION float stampede_sine_(float x, uint32_t quarter_turns) {
    const float rounded = stampede_fma(x, 0.636619772f, STAMPEDE_ROUNDER_);
    const float n = rounded - STAMPEDE_ROUNDER_;
    float r = stampede_fma(n, -1.57079637f, x);
    r = stampede_fma(n, 4.37113883e-8f, r);
    r = stampede_fma(n, 1.71512451e-15f, r);
    const float square = r * r;
    float sine = stampede_fma(square, 2.75573192e-6f, -1.98412698e-4f);
    sine = stampede_fma(square, sine, 8.33333333e-3f);
    sine = stampede_fma(square, sine, -0.166666667f);
    sine = stampede_fma(square * r, sine, r);
    float cosine = stampede_fma(square, -2.75573192e-7f, 2.48015873e-5f);
    cosine = stampede_fma(square, cosine, -1.38888889e-3f);
    cosine = stampede_fma(square, cosine, 4.16666667e-2f);
    cosine = stampede_fma(square, cosine, -0.5f);
    cosine = stampede_fma(square, cosine, 1.0f);
    const uint32_t quadrant = stampede_float_bits(rounded) + quarter_turns;
    const float size = (quadrant & 1U) ? cosine : sine;
    const float result = (quadrant & 2U) ? -size : size;
    return stampede_abs(x) <= 4.0e6f ? result : STAMPEDE_NAN;
}

STAMPEDE_FUNCTION float stampede_sin(float x) {
    return stampede_sine_(x, 0U);
}

STAMPEDE_FUNCTION float stampede_cos(float x) {
    return stampede_sine_(x, 1U);
}

// The angle of (x, y) in [-pi, pi], and 0 at the origin.
STAMPEDE_FUNCTION float stampede_atan2(float y, float x) {
    const bool steep = stampede_abs(y) > stampede_abs(x);
    const float small = stampede_abs(steep ? x : y);
    const float large = stampede_abs(steep ? y : x);
    const bool turned = small > 0.414213562f * large;
    const float divisor = turned ? small + large : large;
    const float t = (turned ? small - large : small) / (divisor == 0.0f ? 1.0f : divisor);
    const float square = t * t;
    float series = stampede_fma(square, 0.0588235294f, -0.0666666667f);
    series = stampede_fma(square, series, 0.0769230769f);
    series = stampede_fma(square, series, -0.0909090909f);
    series = stampede_fma(square, series, 0.111111111f);
    series = stampede_fma(square, series, -0.142857143f);
    series = stampede_fma(square, series, 0.2f);
    series = stampede_fma(square, series, -0.333333333f);
    float angle = stampede_fma(square * t, series, t) + (turned ? 0.25f * STAMPEDE_PI : 0.0f);
    angle = steep ? 0.5f * STAMPEDE_PI - angle : angle;
    angle = x < 0.0f ? STAMPEDE_PI - angle : angle;
    return y < 0.0f ? -angle : angle;
}

#endif
