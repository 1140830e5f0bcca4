// A task's doubles. The trainer spells each operation on one as a macro of this file. On a device
// that has no doubles, they are worked out in 64-bit integers, with the same bits.
#ifndef STAMPEDE_DOUBLES_H
#define STAMPEDE_DOUBLES_H

#include "exact_math.h"

#if defined(__OPENCL_VERSION__) && !defined(cl_khr_fp64) && !defined(STAMPEDE_SOFT_DOUBLES)
#define STAMPEDE_SOFT_DOUBLES
#endif

#define STAMPEDE_SIGN_BIT_ ((uint64_t)1 << 63)
#define STAMPEDE_INFINITE_BITS_ ((uint64_t)0x7ff << 52)
#define STAMPEDE_NAN_BITS_ ((uint64_t)0xfff << 51)

#ifdef STAMPEDE_SOFT_DOUBLES

#include "soft_doubles.h"

#else

#ifdef __OPENCL_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef double stampede_double;

#define STAMPEDE_DOUBLE(number, bits) (number)
#define STAMPEDE_DOUBLE_ADD(a, b) ((a) + (b))
#define STAMPEDE_DOUBLE_MULTIPLY(a, b) ((a) * (b))
#define STAMPEDE_DOUBLE_DIVIDE(a, b) ((a) / (b))
#define STAMPEDE_DOUBLE_NEGATE(a) (-(a))
#define STAMPEDE_DOUBLE_LESS(a, b) ((a) < (b))
#define STAMPEDE_DOUBLE_AT_MOST(a, b) ((a) <= (b))
#define STAMPEDE_DOUBLE_SAME(a, b) ((a) == (b))
#define STAMPEDE_DOUBLE_OF_FLOAT(a) ((double)(a))
#define STAMPEDE_DOUBLE_OF_SIGNED(a) ((double)(a))
#define STAMPEDE_DOUBLE_OF_UNSIGNED(a) ((double)(a))
#define STAMPEDE_DOUBLE_TO_FLOAT(a) ((float)(a))
#define STAMPEDE_DOUBLE_TO_SIGNED(a) (a)
#define STAMPEDE_DOUBLE_TO_UNSIGNED(a) (a)

#ifdef __OPENCL_VERSION__
#define stampede_double_bits_ as_ulong
#define stampede_bits_double_(bits) as_double((ulong)(bits))
#else
STAMPEDE_FUNCTION uint64_t stampede_double_bits_(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

STAMPEDE_FUNCTION double stampede_bits_double_(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
#endif

#if defined(__OPENCL_VERSION__) && defined(STAMPEDE_CLANG_BUILTINS)
#define STAMPEDE_EXACT_DOUBLE_(name) __builtin_##name
#else
#define STAMPEDE_EXACT_DOUBLE_(name) name
#endif

STAMPEDE_FUNCTION double stampede_double_sqrt_(double x) {
    return STAMPEDE_EXACT_DOUBLE_(sqrt)(x);
}

// What is left of x after whole multiples of y. Both are positive, and x / y is below 2^50.
STAMPEDE_FUNCTION double stampede_double_rest_(double x, double y) {
    const double rest = STAMPEDE_EXACT_DOUBLE_(fma)(-STAMPEDE_EXACT_DOUBLE_(floor)(x / y), y, x);
    return x < y ? x : rest < 0.0 ? rest + y : rest;
}

#endif

#define STAMPEDE_DOUBLE_SUBTRACT(a, b) STAMPEDE_DOUBLE_ADD(a, STAMPEDE_DOUBLE_NEGATE(b))
#define STAMPEDE_DOUBLE_MORE(a, b) STAMPEDE_DOUBLE_LESS(b, a)
#define STAMPEDE_DOUBLE_AT_LEAST(a, b) STAMPEDE_DOUBLE_AT_MOST(b, a)
#define STAMPEDE_DOUBLE_DIFFERENT(a, b) (!STAMPEDE_DOUBLE_SAME(a, b))
#define STAMPEDE_DOUBLE_TO_BOOL(a) STAMPEDE_DOUBLE_DIFFERENT(a, STAMPEDE_DOUBLE(0.0, 0))

// ++ and --.
STAMPEDE_FUNCTION stampede_double stampede_double_step_(stampede_double *x, int by,
                                                        bool gives_old) {
    const stampede_double old = *x;
    *x = STAMPEDE_DOUBLE_ADD(old, STAMPEDE_DOUBLE_OF_SIGNED(by));
    return gives_old ? old : *x;
}

#endif
