// Lets one source compile as OpenCL C 1.2, C99 and C++, with the same float32 results in each.
#ifndef STAMPEDE_DIALECT_H
#define STAMPEDE_DIALECT_H

#ifdef __OPENCL_VERSION__

#pragma OPENCL FP_CONTRACT OFF
#define int8_t char
#define int16_t short
#define int32_t int
#define int64_t long
#define uint8_t uchar
#define uint16_t ushort
#define uint32_t uint
#define uint64_t ulong
#define STAMPEDE_GLOBAL __global
#define STAMPEDE_PRIVATE __private
#define STAMPEDE_TABLE __constant
#define STAMPEDE_IN_TABLE_ __constant
#define STAMPEDE_OWN_TABLE_ __constant

#elif defined(STAMPEDE_FRONT_END_)

// The trainer's own reader of C knows STAMPEDE_GLOBAL, STAMPEDE_IN_TABLE_ and the marks of loops
// as words, and passes them on to the device.
#define STAMPEDE_PRIVATE
#define STAMPEDE_TABLE static const

#else

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Fusing a * b + c changes its rounding. gcc ignores the standard pragma, and its own one hinders
// inlining, so a build that passes -ffp-contract=off says so with STAMPEDE_CONTRACTION_IS_OFF.
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#elif defined(__GNUC__) && !defined(STAMPEDE_CONTRACTION_IS_OFF)
#pragma GCC optimize("fp-contract=off")
#endif

#define STAMPEDE_GLOBAL
#define STAMPEDE_PRIVATE
// Starts a read-only array at file scope: STAMPEDE_TABLE float gears[] = {3.5f, 2.0f, 1.4f};
#define STAMPEDE_TABLE static const
// What the engine adds to a task's pointer into such an array, and to the array.
#define STAMPEDE_IN_TABLE_
#define STAMPEDE_OWN_TABLE_

#endif

// Where a controller's numbers lie. A GPU's rollout puts them in local memory if they are few.
#ifndef STAMPEDE_VALUES
#define STAMPEDE_VALUES STAMPEDE_GLOBAL
#endif

// Where the states of an episode lie. They are a work-item's own, unless several play it together.
#ifndef STAMPEDE_TEAM
#define STAMPEDE_TEAM
#endif

// Starts every function. A call that is left in the lane loop would stop it from vectorising.
// x86-64's usual convention passes a struct of two floats as one vector, which would stop it too.
#if defined(__OPENCL_VERSION__) && defined(STAMPEDE_CLANG_BUILTINS) && defined(__x86_64__)
#define STAMPEDE_FUNCTION static inline __attribute__((always_inline, unused, regcall))
#elif defined(STAMPEDE_UNOPTIMISED_)
#define STAMPEDE_FUNCTION static inline __attribute__((unused))
#elif defined(__GNUC__) || defined(__clang__)
#define STAMPEDE_FUNCTION static inline __attribute__((always_inline, unused))
#else
#define STAMPEDE_FUNCTION static inline
#endif

// Counts `index` from 0 to a constant `count`, unrolled: an inner loop that stays a loop would stop
// the lane loop from vectorising. Given the plain pragma, clang would unroll in part before it has
// inlined the function and learnt the count, and never again.
#if defined(__OPENCL_VERSION__) && defined(__clang__)
#define STAMPEDE_UNROLL _Pragma("clang loop unroll(full)")
#elif defined(__OPENCL_VERSION__)
#define STAMPEDE_UNROLL _Pragma("unroll")
#elif !defined(STAMPEDE_FRONT_END_)
#define STAMPEDE_UNROLL
#endif
// NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is a declarator.
#define STAMPEDE_FOR(index, count) STAMPEDE_UNROLL for (int index = 0; index < (count); index++)

// The same, for a long loop such as one over all seats. With one lane there is nothing to
// vectorise, so it stays a loop: unrolled, it would use up a GPU's registers.
#if defined(__OPENCL_VERSION__) && defined(STAMPEDE_ONE_LANE)
#define STAMPEDE_UNROLL_MANY_ _Pragma("unroll 2")
#elif !defined(STAMPEDE_FRONT_END_)
#define STAMPEDE_UNROLL_MANY_ STAMPEDE_UNROLL
#endif
// NOLINTBEGIN(bugprone-macro-parentheses): `index` is a declarator.
#define STAMPEDE_FOR_MANY(index, count)                                                            \
    STAMPEDE_UNROLL_MANY_ for (int index = 0; index < (count); index++)
// NOLINTEND(bugprone-macro-parentheses)

#ifdef __OPENCL_VERSION__
#define stampede_float_bits(value) as_uint((float)(value))
#define stampede_bits_float(bits) as_float((uint)(bits))
#else
STAMPEDE_FUNCTION uint32_t stampede_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

STAMPEDE_FUNCTION float stampede_bits_float(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
#endif

// The operations that IEEE 754 defines exactly. PoCL links its library after a first round of
// optimisation, so there the compiler's own forms are used, which that round can vectorise.
#if defined(__OPENCL_VERSION__) && defined(STAMPEDE_CLANG_BUILTINS)
#define STAMPEDE_EXACT(name) __builtin_##name##f
#elif defined(__OPENCL_VERSION__)
#define STAMPEDE_EXACT(name) name
#else
#define STAMPEDE_EXACT(name) name##f
#endif

#if !defined(__OPENCL_VERSION__) && !defined(STAMPEDE_FRONT_END_)
// A double holds the product exactly. Rounding the sum to a double and then to a float goes wrong
// only if the first lands half way between two floats, so there it is moved toward the true sum.
STAMPEDE_FUNCTION float stampede_fma_by_doubles_(float a, float b, float c) {
    const double product = (double)a * (double)b;
    double sum = product + (double)c;
    uint64_t bits;
    memcpy(&bits, &sum, sizeof bits);
    if ((bits & 0xfffffffU) == 0U) {
        const double kept = sum - product;
        const double lost = (product - (sum - kept)) + ((double)c - kept);
        if (lost > 0.0 || lost < 0.0)
            bits = (lost > 0.0) == (sum > 0.0) ? bits + 1U : bits - 1U;
        memcpy(&sum, &bits, sizeof sum);
    }
    return (float)sum;
}
#endif

// Some C libraries' fmaf rounds twice, MinGW's among them, so only glibc's is called. Under
// fast-math, clang would split even that call in two.
#if defined(__OPENCL_VERSION__) || defined(STAMPEDE_FRONT_END_) ||                                 \
    (defined(__GLIBC__) && !defined(STAMPEDE_UNOPTIMISED_))
#define STAMPEDE_FMA_ STAMPEDE_EXACT(fma)
#elif (defined(__GNUC__) || defined(__clang__)) &&                                                 \
    (defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(STAMPEDE_FMAF_IS_REPLACED_))
#define STAMPEDE_FMA_ __builtin_fmaf
#else
#define STAMPEDE_FMA_ stampede_fma_by_doubles_
#endif

#endif
