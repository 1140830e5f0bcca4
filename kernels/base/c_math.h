// <math.h>'s float functions, built from exactly rounded operations as exact_math.h's are. Those
// that IEEE 754 defines exactly give its results. The others are within 5 units in the last place.
#ifndef STAMPEDE_C_MATH_H
#define STAMPEDE_C_MATH_H

#include "vec2.h"

#define STAMPEDE_C_FLOAT_(name, result)                                                            \
    STAMPEDE_FUNCTION float stampede_c_##name(float x) {                                           \
        return result;                                                                             \
    }

STAMPEDE_FUNCTION int stampede_c_isnanf(float x) {
    return stampede_is_nan(x);
}

STAMPEDE_FUNCTION int stampede_c_isfinitef(float x) {
    return stampede_is_finite(x);
}

STAMPEDE_FUNCTION int stampede_c_isinff(float x) {
    return stampede_abs(x) == STAMPEDE_INFINITY;
}

STAMPEDE_FUNCTION int stampede_c_signbitf(float x) {
    return (int)(stampede_float_bits(x) >> 31);
}

STAMPEDE_FUNCTION float stampede_c_copysignf(float x, float sign) {
    return stampede_bits_float((stampede_float_bits(x) & 0x7fffffffU) |
                               (stampede_float_bits(sign) & 0x80000000U));
}

// Of two zeros each gives the second, where libraries differ.
STAMPEDE_FUNCTION float stampede_c_fminf(float x, float y) {
    return ((x < y) | stampede_is_nan(y)) ? x : y;
}

STAMPEDE_FUNCTION float stampede_c_fmaxf(float x, float y) {
    return ((x > y) | stampede_is_nan(y)) ? x : y;
}

STAMPEDE_FUNCTION float stampede_c_fdimf(float x, float y) {
    return x <= y ? 0.0f : x - y;
}

STAMPEDE_FUNCTION float stampede_c_fmaf(float x, float y, float z) {
    return stampede_fma(x, y, z);
}

STAMPEDE_C_FLOAT_(sqrtf, stampede_sqrt(x))
STAMPEDE_C_FLOAT_(fabsf, stampede_abs(x))
STAMPEDE_C_FLOAT_(floorf, stampede_floor(x))
STAMPEDE_C_FLOAT_(ceilf, -stampede_floor(-x))
STAMPEDE_C_FLOAT_(truncf, stampede_c_copysignf(stampede_floor(stampede_abs(x)), x))
STAMPEDE_C_FLOAT_(roundf, stampede_c_copysignf(stampede_floor(stampede_abs(x) + 0.49999997f), x))

STAMPEDE_FUNCTION float stampede_c_rintf(float x) {
    const float size = stampede_abs(x);
    return stampede_c_copysignf(size < 0x1p23f ? size + 0x1p23f - 0x1p23f : size, x);
}

STAMPEDE_C_FLOAT_(nearbyintf, stampede_c_rintf(x))

STAMPEDE_FUNCTION float stampede_c_modff(float x, float *whole) {
    *whole = stampede_c_truncf(x);
    return stampede_c_copysignf(x == *whole ? 0.0f : x - *whole, x);
}

// What is left of x after whole multiples of y. Both are positive, and x / y is below 2^23.
STAMPEDE_FUNCTION float stampede_rest_(float x, float y) {
    const float rest = stampede_fma(-stampede_floor(x / y), y, x);
    return x < y ? x : rest < 0.0f ? rest + y : rest;
}

// Gives NaN if x / y is 2^44 or more.
STAMPEDE_FUNCTION float stampede_c_fmodf(float x, float y) {
    const float step = stampede_abs(y);
    const float rest = stampede_rest_(stampede_rest_(stampede_abs(x), step * 0x1p22f), step);
    return stampede_abs(x) < step * 0x1p44f ? stampede_c_copysignf(rest, x) : STAMPEDE_NAN;
}

STAMPEDE_FUNCTION float stampede_c_remainderf(float x, float y) {
    const float step = stampede_abs(y);
    const float rest = stampede_abs(stampede_c_fmodf(x, 2.0f * step));
    const float once = 2.0f * rest > step ? rest - step : rest;
    const float nearest = ((2.0f * rest > step) & (2.0f * once >= step)) ? once - step : once;
    return stampede_c_signbitf(x) ? -nearest : nearest;
}

// For a power from -126 to 127.
STAMPEDE_FUNCTION float stampede_two_to_(int power) {
    return stampede_bits_float((uint32_t)(power + 127) << 23);
}

STAMPEDE_FUNCTION float stampede_c_ldexpf(float x, int power) {
    const int all = power < -378 ? -378 : power > 378 ? 378 : power;
    const int third = all / 3;
    return x * stampede_two_to_(third) * stampede_two_to_((all - third) / 2) *
           stampede_two_to_(all - third - (all - third) / 2);
}

// A denormal counts as 0.
STAMPEDE_FUNCTION float stampede_c_frexpf(float x, int *power) {
    const uint32_t bits = stampede_float_bits(x);
    const int exponent = (int)(bits >> 23 & 0xffU);
    const bool is_normal = (exponent > 0) & (exponent < 0xff);
    *power = is_normal ? exponent - 126 : 0;
    return is_normal ? stampede_bits_float((bits & 0x807fffffU) | 0x3f000000U) : x;
}

STAMPEDE_FUNCTION float stampede_c_hypotf(float x, float y) {
    const float larger = stampede_max(stampede_abs(x), stampede_abs(y));
    const float scale = larger > 0x1p60f ? 0x1p-70f : larger < 0x1p-60f ? 0x1p70f : 1.0f;
    const float back = larger > 0x1p60f ? 0x1p70f : larger < 0x1p-60f ? 0x1p-70f : 1.0f;
    return back * stampede_vec2_length(stampede_vec2_of(x * scale, y * scale));
}

STAMPEDE_FUNCTION float stampede_c_atan2f(float y, float x) {
    const bool both_endless = stampede_c_isinff(x) & stampede_c_isinff(y);
    const float up = both_endless ? 1.0f : stampede_abs(y);
    const bool only_signs = both_endless | ((x == 0.0f) & (y == 0.0f));
    return stampede_c_copysignf(stampede_atan2(up, only_signs ? stampede_c_copysignf(1.0f, x) : x),
                                y);
}

STAMPEDE_C_FLOAT_(sinf, x == 0.0f ? x : stampede_sin(x))
STAMPEDE_C_FLOAT_(cosf, stampede_cos(x))
STAMPEDE_C_FLOAT_(tanf, stampede_c_sinf(x) / stampede_cos(x))
STAMPEDE_C_FLOAT_(atanf, stampede_c_atan2f(x, 1.0f))
STAMPEDE_C_FLOAT_(asinf, stampede_c_atan2f(x, stampede_sqrt(stampede_fma(-x, x, 1.0f))))
STAMPEDE_C_FLOAT_(acosf, stampede_atan2(stampede_sqrt(stampede_fma(-x, x, 1.0f)), x))
STAMPEDE_C_FLOAT_(expf, stampede_exp(x))
STAMPEDE_C_FLOAT_(logf, stampede_log(x))
STAMPEDE_C_FLOAT_(tanhf, stampede_c_copysignf(stampede_tanh(x), x))
STAMPEDE_C_FLOAT_(coshf, 0.5f * (stampede_exp(x) + stampede_exp(-x)))

STAMPEDE_FUNCTION float stampede_c_expm1f(float x) {
    float power;
    const float part = stampede_exp_parts_(stampede_clamp(x, -87.0f, 88.0f), &power);
    return x == 0.0f ? x : x <= 88.0f ? stampede_fma(power, part, power - 1.0f) : stampede_exp(x);
}

STAMPEDE_FUNCTION float stampede_c_sinhf(float x) {
    return stampede_c_copysignf(0.5f * (stampede_c_expm1f(x) - stampede_c_expm1f(-x)), x);
}

STAMPEDE_FUNCTION float stampede_c_exp2f(float x) {
    const float whole = stampede_c_rintf(stampede_clamp(x, -200.0f, 200.0f));
    return stampede_c_ldexpf(stampede_exp((x - whole) * 0.693147182f), (int)whole);
}

// In the next few, a vector is one number with twice the digits: x, and a small correction y.
STAMPEDE_FUNCTION stampede_vec2 stampede_long_sum_(float large, float small) {
    const float sum = large + small;
    return stampede_vec2_of(sum, large - sum + small);
}

STAMPEDE_FUNCTION stampede_vec2 stampede_long_product_(stampede_vec2 a, stampede_vec2 b) {
    const float product = a.x * b.x;
    return stampede_long_sum_(
        product, stampede_fma(a.x, b.y, stampede_fma(a.y, b.x, stampede_fma(a.x, b.x, -product))));
}

// For a positive, finite and normal x.
STAMPEDE_FUNCTION stampede_vec2 stampede_long_log_(float x) {
    const uint32_t root_half = 0x3f3504f3U;
    const uint32_t shifted = stampede_float_bits(x) + (0x3f800000U - root_half);
    const float exponent = (float)((int)(shifted >> 23) - 127);
    const float mantissa = stampede_bits_float((shifted & 0x007fffffU) + root_half);
    const stampede_vec2 below = stampede_long_sum_(1.0f, mantissa);
    const float s = (mantissa - 1.0f) / below.x;
    const float s_rest = (stampede_fma(-s, below.x, mantissa - 1.0f) - s * below.y) / below.x;
    const float square = s * s;
    float series = stampede_fma(square, 0.181818182f, 0.222222222f);
    series = stampede_fma(square, series, 0.285714286f);
    series = stampede_fma(square, series, 0.4f);
    series = stampede_fma(square, series, 0.666666667f);
    const float tail = stampede_fma(s * square, series, stampede_fma(square, 2.0f, 2.0f) * s_rest);
    // This part of ln 2 has so few digits that the product is exact.
    const stampede_vec2 head = stampede_long_sum_(exponent * 0.693145752f, 2.0f * s);
    return stampede_long_sum_(head.x, stampede_fma(exponent, 1.42860677e-6f, tail + head.y));
}

STAMPEDE_FUNCTION bool stampede_is_plain_(float x) {
    return (x >= 0x1p-126f) & stampede_is_finite(x);
}

STAMPEDE_FUNCTION float stampede_scaled_log_(float x, float factor, float correction) {
    const stampede_vec2 scaled =
        stampede_long_product_(stampede_long_log_(x), stampede_vec2_of(factor, correction));
    return stampede_is_plain_(x) ? scaled.x : stampede_log(x);
}

STAMPEDE_C_FLOAT_(log2f, stampede_scaled_log_(x, 1.44269502f, 1.92596299e-8f))
STAMPEDE_C_FLOAT_(log10f, stampede_scaled_log_(x, 0.434294492f, -1.01030501e-8f))

STAMPEDE_FUNCTION float stampede_c_log1pf(float x) {
    const float sum = 1.0f + x;
    const stampede_vec2 near = stampede_long_log_(sum);
    const float result = near.x + (near.y + (x - (sum - 1.0f)) / sum);
    return x == 0.0f ? x : stampede_is_plain_(sum) ? result : stampede_log(sum);
}

STAMPEDE_FUNCTION float stampede_c_asinhf(float x) {
    const float size = stampede_abs(x);
    const float grown = size + x * x / (1.0f + stampede_sqrt(stampede_fma(x, x, 1.0f)));
    return stampede_c_copysignf(
        size > 0x1p20f ? stampede_log(size) + 0.693147182f : stampede_c_log1pf(grown), x);
}

STAMPEDE_FUNCTION float stampede_c_acoshf(float x) {
    const float near = stampede_c_log1pf(x - 1.0f + stampede_sqrt(stampede_fma(x, x, -1.0f)));
    return x < 1.0f ? STAMPEDE_NAN : x > 0x1p20f ? stampede_log(x) + 0.693147182f : near;
}

STAMPEDE_FUNCTION float stampede_c_atanhf(float x) {
    const float size = stampede_abs(x);
    return stampede_c_copysignf(0.5f * stampede_c_log1pf(2.0f * size / (1.0f - size)), x);
}

// A small whole power is multiplied out, so that it is exact wherever a float can hold it.
STAMPEDE_FUNCTION float stampede_c_powf(float x, float y) {
    const float size = stampede_abs(x);
    const stampede_vec2 power =
        stampede_long_product_(stampede_long_log_(size), stampede_vec2_of(y, 0.0f));
    const float rough = y * stampede_log(size);
    const bool is_plain = stampede_is_plain_(size);
    const bool is_tame = (stampede_abs(rough) < 86.0f) && is_plain;
    const float grown = stampede_exp(is_tame ? power.x : rough);
    float result = is_tame ? stampede_fma(grown, power.y, grown) : grown;

    const int times = (int)stampede_min(stampede_abs(y), 128.0f);
    stampede_vec2 product = {1.0f, 0.0f};
    STAMPEDE_FOR(bit, 7) {
        product = stampede_long_product_(stampede_long_product_(product, product),
                                         stampede_vec2_of((times & 64 >> bit) ? size : 1.0f, 0.0f));
    }
    const bool is_whole = stampede_floor(y) == y;
    // Beyond this, a device that has no denormals would lose the corrections.
    const bool is_short = is_whole & (times < 128) & (stampede_abs(rough) < 50.0f);
    result = is_short ? (y < 0.0f ? 1.0f / product.x : product.x) : result;
    result = size == 2.0f ? stampede_c_exp2f(y) : y == 0.5f ? stampede_sqrt(size) : result;
    result = ((size == 1.0f) & !stampede_is_nan(y)) ? 1.0f : result;
    const bool is_odd = is_whole & (stampede_floor(0.5f * y) != 0.5f * y);
    result = is_odd ? stampede_c_copysignf(result, x) : result;
    result = ((x < 0.0f) & stampede_is_finite(x) & !is_whole) ? STAMPEDE_NAN : result;
    return ((y == 0.0f) | (x == 1.0f)) ? 1.0f : result;
}

STAMPEDE_FUNCTION float stampede_c_cbrtf(float x) {
    const float size = stampede_abs(x);
    const float guess = stampede_exp(0.333333333f * stampede_log(size));
    const float square = guess * guess;
    const float excess = stampede_fma(stampede_fma(guess, guess, -square), guess,
                                      stampede_fma(square, guess, -size));
    const float root = guess - excess / (3.0f * square);
    return stampede_is_plain_(size) ? stampede_c_copysignf(root, x) : x;
}

#endif
