// What a task may call in the C library: each NAME for which this file or c_math.h defines
// stampede_c_NAME. A double's function is exact where IEEE 754 defines it; else it is the float's.
#ifndef STAMPEDE_C_LIBRARY_H
#define STAMPEDE_C_LIBRARY_H

#include "c_math.h"
#include "doubles.h"

#ifndef __OPENCL_VERSION__
#include <stddef.h>
#endif

#if !defined(STAMPEDE_ASSERT) && !defined(STAMPEDE_FRONT_END_)
#define STAMPEDE_ASSERT(condition) ((void)(condition))
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): types and declarators.
// Each pastes `name` at once, since a device's own headers may make it a macro.
#define STAMPEDE_UNARY_(type, function, from, result)                                              \
    STAMPEDE_FUNCTION type function(from x) {                                                      \
        return result;                                                                             \
    }
#define STAMPEDE_BINARY_(function, result)                                                         \
    STAMPEDE_FUNCTION stampede_double function(stampede_double x, stampede_double y) {             \
        return result;                                                                             \
    }
#define STAMPEDE_C_UNARY_(type, name, from, result)                                                \
    STAMPEDE_UNARY_(type, stampede_c_##name, from, result)
#define STAMPEDE_C_DOUBLE_(name, result)                                                           \
    STAMPEDE_UNARY_(stampede_double, stampede_c_##name, stampede_double, result)
#define STAMPEDE_C_DOUBLES_(name, result) STAMPEDE_BINARY_(stampede_c_##name, result)
#define STAMPEDE_AS_FLOAT_(name)                                                                   \
    STAMPEDE_UNARY_(stampede_double, stampede_c_##name, stampede_double,                           \
                    STAMPEDE_DOUBLE_OF_FLOAT(stampede_c_##name##f(STAMPEDE_DOUBLE_TO_FLOAT(x))))
#define STAMPEDE_AS_FLOATS_(name)                                                                  \
    STAMPEDE_BINARY_(stampede_c_##name,                                                            \
                     STAMPEDE_DOUBLE_OF_FLOAT(stampede_c_##name##f(STAMPEDE_DOUBLE_TO_FLOAT(x),    \
                                                                   STAMPEDE_DOUBLE_TO_FLOAT(y))))

// Only a compiler's own forms keep a struct in registers.
#if defined(__OPENCL_VERSION__) && !defined(STAMPEDE_CLANG_BUILTINS)
#define STAMPEDE_SET_BYTES_(to, value, size)                                                       \
    for (size_t i = 0; i < size; i++)                                                              \
    ((uchar *)to)[i] = (uchar)value
#define STAMPEDE_MOVE_BYTES_(space, to, from, size)                                                \
    const bool rises = (size_t)to < (size_t)from;                                                  \
    for (size_t i = 0; i < size; i++)                                                              \
    ((uchar *)to)[rises ? i : size - 1 - i] = ((space const uchar *)from)[rises ? i : size - 1 - i]
#elif defined(__OPENCL_VERSION__)
#define STAMPEDE_SET_BYTES_ __builtin_memset
#define STAMPEDE_MOVE_BYTES_(space, to, from, size) __builtin_memmove(to, from, size)
#else
#define STAMPEDE_SET_BYTES_ memset
#define STAMPEDE_MOVE_BYTES_(space, to, from, size) memmove(to, from, size)
#endif
#define STAMPEDE_C_COPY_(name, space)                                                              \
    STAMPEDE_FUNCTION void *name(void *to, space const void *from, size_t size) {                  \
        STAMPEDE_MOVE_BYTES_(space, to, from, size);                                               \
        return to;                                                                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

STAMPEDE_FUNCTION void *stampede_c_memset(void *to, int value, size_t size) {
    STAMPEDE_SET_BYTES_(to, value, size);
    return to;
}

#define STAMPEDE_SIZE_BITS_(x) (stampede_double_bits_(x) & ~STAMPEDE_SIGN_BIT_)
#define STAMPEDE_WHOLE_(number) STAMPEDE_DOUBLE_OF_SIGNED(number)

// clang-format off
STAMPEDE_C_COPY_(stampede_c_memcpy, STAMPEDE_PRIVATE)
STAMPEDE_C_COPY_(stampede_c_memmove, STAMPEDE_PRIVATE)
STAMPEDE_C_COPY_(stampede_copy_table_, STAMPEDE_IN_TABLE_)
STAMPEDE_C_COPY_(stampede_copy_global_, STAMPEDE_GLOBAL)

STAMPEDE_C_UNARY_(int, abs, int, x < 0 ? -x : x)
STAMPEDE_C_UNARY_(int64_t, labs, int64_t, x < 0 ? -x : x)
STAMPEDE_C_UNARY_(int64_t, llabs, int64_t, x < 0 ? -x : x)
STAMPEDE_C_UNARY_(int, isnan, stampede_double, STAMPEDE_SIZE_BITS_(x) > STAMPEDE_INFINITE_BITS_)
STAMPEDE_C_UNARY_(int, isinf, stampede_double, STAMPEDE_SIZE_BITS_(x) == STAMPEDE_INFINITE_BITS_)
STAMPEDE_C_UNARY_(int, isfinite, stampede_double, STAMPEDE_SIZE_BITS_(x) < STAMPEDE_INFINITE_BITS_)
STAMPEDE_C_UNARY_(int, signbit, stampede_double, (int)(stampede_double_bits_(x) >> 63))

STAMPEDE_C_DOUBLE_(sqrt, stampede_double_sqrt_(x))
STAMPEDE_C_DOUBLE_(fabs, stampede_bits_double_(STAMPEDE_SIZE_BITS_(x)))
STAMPEDE_C_DOUBLES_(copysign, stampede_bits_double_(STAMPEDE_SIZE_BITS_(x) |
                                                    (stampede_double_bits_(y) & STAMPEDE_SIGN_BIT_)))
STAMPEDE_C_DOUBLES_(fmin, STAMPEDE_DOUBLE_LESS(x, y) || stampede_c_isnan(y) ? x : y)
STAMPEDE_C_DOUBLES_(fmax, STAMPEDE_DOUBLE_MORE(x, y) || stampede_c_isnan(y) ? x : y)
STAMPEDE_C_DOUBLES_(fdim, STAMPEDE_DOUBLE_AT_MOST(x, y) ? STAMPEDE_WHOLE_(0)
                                                        : STAMPEDE_DOUBLE_SUBTRACT(x, y))

STAMPEDE_AS_FLOAT_(sin) STAMPEDE_AS_FLOAT_(cos) STAMPEDE_AS_FLOAT_(tan)
STAMPEDE_AS_FLOAT_(asin) STAMPEDE_AS_FLOAT_(acos) STAMPEDE_AS_FLOAT_(atan)
STAMPEDE_AS_FLOAT_(sinh) STAMPEDE_AS_FLOAT_(cosh) STAMPEDE_AS_FLOAT_(tanh)
STAMPEDE_AS_FLOAT_(asinh) STAMPEDE_AS_FLOAT_(acosh) STAMPEDE_AS_FLOAT_(atanh)
STAMPEDE_AS_FLOAT_(exp) STAMPEDE_AS_FLOAT_(exp2) STAMPEDE_AS_FLOAT_(expm1)
STAMPEDE_AS_FLOAT_(log) STAMPEDE_AS_FLOAT_(log2) STAMPEDE_AS_FLOAT_(log10)
STAMPEDE_AS_FLOAT_(log1p) STAMPEDE_AS_FLOAT_(cbrt)
STAMPEDE_AS_FLOATS_(atan2) STAMPEDE_AS_FLOATS_(pow) STAMPEDE_AS_FLOATS_(hypot)

STAMPEDE_FUNCTION stampede_double stampede_c_rint(stampede_double x) {
    // clang-format on
    const stampede_double large = STAMPEDE_DOUBLE(0x1p52, (uint64_t)0x433 << 52);
    const stampede_double size = stampede_c_fabs(x);
    const stampede_double whole = STAMPEDE_DOUBLE_SUBTRACT(STAMPEDE_DOUBLE_ADD(size, large), large);
    return STAMPEDE_DOUBLE_LESS(size, large) ? stampede_c_copysign(whole, x) : x;
}

STAMPEDE_FUNCTION stampede_double stampede_c_floor(stampede_double x) {
    const stampede_double whole = stampede_c_rint(x);
    return STAMPEDE_DOUBLE_MORE(whole, x) ? STAMPEDE_DOUBLE_ADD(whole, STAMPEDE_WHOLE_(-1)) : whole;
}

STAMPEDE_FUNCTION stampede_double stampede_c_round(stampede_double x) {
    const stampede_double under_half = STAMPEDE_DOUBLE(0x1.fffffffffffffp-2, 0x3fdfffffffffffff);
    return stampede_c_copysign(
        stampede_c_floor(STAMPEDE_DOUBLE_ADD(stampede_c_fabs(x), under_half)), x);
}

// Gives NaN if x / y is 2^50 or more.
STAMPEDE_FUNCTION stampede_double stampede_c_fmod(stampede_double x, stampede_double y) {
    const stampede_double size = stampede_c_fabs(x);
    const stampede_double step = stampede_c_fabs(y);
    const stampede_double most = STAMPEDE_DOUBLE(0x1p50, (uint64_t)0x431 << 52);
    return STAMPEDE_DOUBLE_LESS(size, STAMPEDE_DOUBLE_MULTIPLY(step, most))
               ? stampede_c_copysign(stampede_double_rest_(size, step), x)
               : stampede_bits_double_(STAMPEDE_NAN_BITS_);
}

STAMPEDE_FUNCTION stampede_double stampede_c_remainder(stampede_double x, stampede_double y) {
    const stampede_double step = stampede_c_fabs(y);
    stampede_double rest = stampede_c_fabs(stampede_c_fmod(x, STAMPEDE_DOUBLE_ADD(step, step)));
    if (STAMPEDE_DOUBLE_MORE(STAMPEDE_DOUBLE_ADD(rest, rest), step)) {
        rest = STAMPEDE_DOUBLE_SUBTRACT(rest, step);
        if (STAMPEDE_DOUBLE_AT_LEAST(STAMPEDE_DOUBLE_ADD(rest, rest), step))
            rest = STAMPEDE_DOUBLE_SUBTRACT(rest, step);
    }
    return stampede_c_signbit(x) ? STAMPEDE_DOUBLE_NEGATE(rest) : rest;
}

// clang-format off
STAMPEDE_C_DOUBLE_(nearbyint, stampede_c_rint(x))
STAMPEDE_C_DOUBLE_(ceil, STAMPEDE_DOUBLE_NEGATE(stampede_c_floor(STAMPEDE_DOUBLE_NEGATE(x))))
STAMPEDE_C_DOUBLE_(trunc, stampede_c_copysign(stampede_c_floor(stampede_c_fabs(x)), x))
STAMPEDE_C_UNARY_(int64_t, lroundf, float, (int64_t)stampede_c_roundf(x))
STAMPEDE_C_UNARY_(int64_t, lrintf, float, (int64_t)stampede_c_rintf(x))
STAMPEDE_C_UNARY_(int64_t, lround, stampede_double,
                  (int64_t)STAMPEDE_DOUBLE_TO_SIGNED(stampede_c_round(x)))
STAMPEDE_C_UNARY_(int64_t, lrint, stampede_double,
                  (int64_t)STAMPEDE_DOUBLE_TO_SIGNED(stampede_c_rint(x)))

STAMPEDE_FUNCTION stampede_double stampede_c_modf(stampede_double x, stampede_double *whole) {
    // clang-format on
    *whole = stampede_c_trunc(x);
    return stampede_c_copysign(
        STAMPEDE_DOUBLE_SAME(x, *whole) ? STAMPEDE_WHOLE_(0) : STAMPEDE_DOUBLE_SUBTRACT(x, *whole),
        x);
}

#endif
