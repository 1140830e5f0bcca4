// Correctly rounded division and square roots, for a device whose own are only within a few units
// in the last place. Its answer is the first guess, and exact integer arithmetic mends that.
#ifndef STAMPEDE_DIVIDE_H
#define STAMPEDE_DIVIDE_H

#include "dialect.h"

#ifndef STAMPEDE_ROUGH_QUOTIENT
#define STAMPEDE_ROUGH_QUOTIENT(a, b) ((a) / (b))
#define STAMPEDE_ROUGH_ROOT(x) STAMPEDE_EXACT(sqrt)(x)
#endif

// Whether it is neither 0, infinite nor NaN. Devices get those cases right.
STAMPEDE_FUNCTION bool stampede_is_ordinary_(float x) {
    return (stampede_float_bits(x) & 0x7fffffffU) - 1U < 0x7f7fffffU;
}

// Gives the 24 bits m and the biased exponent e for which |x| is m * 2^(e - 150). Turning a
// denormal's bits into a float moves its first 1 into place.
STAMPEDE_FUNCTION uint32_t stampede_mantissa_(float x, int *exponent) {
    const uint32_t size = stampede_float_bits(x) & 0x7fffffffU;
    const bool is_denormal = size < 0x800000U;
    const uint32_t bits = is_denormal ? stampede_float_bits((float)size) : size;
    *exponent = (int)(bits >> 23) - (is_denormal ? 149 : 0);
    return (bits & 0x7fffffU) | 0x800000U;
}

// Rounds to the nearest float, and to even on a tie. `digits` has 25 bits, of which the last lies
// below a normal result's, and `is_more` says that the true value is above it.
STAMPEDE_FUNCTION uint32_t stampede_rounded_(uint32_t digits, bool is_more, int exponent) {
    const int dropped = exponent >= 1 ? 1 : exponent < -24 ? 26 : 2 - exponent;
    const uint32_t kept = digits >> dropped, rest = digits - (kept << dropped);
    const uint32_t tie = 1U << (dropped - 1);
    const uint32_t up = rest > tie || (rest == tie && (is_more || (kept & 1U))) ? 1U : 0U;
    return exponent > 254 ? 0x7f800000U
                          : ((uint32_t)(exponent >= 1 ? exponent - 1 : 0) << 23) + kept + up;
}

STAMPEDE_FUNCTION float stampede_soft_quotient(float a, float b) {
    int a_exponent, b_exponent;
    const uint32_t top = stampede_mantissa_(a, &a_exponent);
    const uint32_t bottom = stampede_mantissa_(b, &b_exponent);
    const int shift = top < bottom ? 25 : 24;
    uint32_t digits =
        (uint32_t)(STAMPEDE_ROUGH_QUOTIENT((float)top, (float)bottom) * (float)(1 << shift));
    // The guess is within 64 of the truth, so the remainder survives the wrapping.
    int32_t rest = (int32_t)((top << shift) - digits * bottom);
    const int32_t correction = (rest - (rest < 0 ? (int32_t)bottom - 1 : 0)) / (int32_t)bottom;
    digits += (uint32_t)correction;
    rest -= correction * (int32_t)bottom;
    const uint32_t sign = (stampede_float_bits(a) ^ stampede_float_bits(b)) & 0x80000000U;
    const uint32_t size =
        stampede_rounded_(digits, rest != 0, a_exponent - b_exponent + 151 - shift);
    return stampede_is_ordinary_(a) && stampede_is_ordinary_(b) ? stampede_bits_float(sign | size)
                                                                : a / b;
}

STAMPEDE_FUNCTION float stampede_soft_root(float x) {
    int exponent;
    const uint32_t mantissa = stampede_mantissa_(x, &exponent);
    // It is scaled into [2^48, 2^50) by an even power of 2, so that its root has 25 bits.
    const int shift = exponent & 1 ? 25 : 26;
    const int64_t square = (int64_t)mantissa << shift;
    int64_t digits = (int32_t)STAMPEDE_ROUGH_ROOT((float)mantissa * (float)(1 << shift));
    // A step of Newton's ends within 1 of the truth.
    digits += (int32_t)((square - digits * digits) >> 8) / (int32_t)(digits >> 7);
    digits += (digits + 1) * (digits + 1) <= square ? 1 : 0;
    digits -= digits * digits > square ? 1 : 0;
    digits -= digits * digits > square ? 1 : 0;
    const uint32_t root = stampede_rounded_((uint32_t)digits, digits * digits != square,
                                            (exponent - 150 - shift) / 2 + 151);
    const bool is_positive = stampede_float_bits(x) >> 31 == 0U;
    return stampede_is_ordinary_(x) && is_positive ? stampede_bits_float(root)
                                                   : STAMPEDE_EXACT(sqrt)(x);
}

// What host/task/dialect/divide.h puts in the place of each / in a source.
#ifdef __OPENCL_VERSION__
STAMPEDE_FUNCTION __attribute__((overloadable)) float stampede_divide(float a, float b) {
    return stampede_soft_quotient(a, b);
}

#define STAMPEDE_DEFINE_DIVIDE_(type)                                                              \
    STAMPEDE_FUNCTION __attribute__((overloadable)) type stampede_divide(type a, type b) {         \
        return (type)(stampede_divide(a.lo, b.lo), stampede_divide(a.hi, b.hi));                   \
    }
STAMPEDE_DEFINE_DIVIDE_(float2)
STAMPEDE_DEFINE_DIVIDE_(float4)
STAMPEDE_DEFINE_DIVIDE_(float8)
STAMPEDE_DEFINE_DIVIDE_(float16)
#endif

#endif
