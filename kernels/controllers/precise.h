// Keeps a controller's arithmetic exact in a game that is built with fast-math. It must come before
// that arithmetic, and holds for the rest of the file, or until an exported header ends it.
#ifndef STAMPEDE_PRECISE_H
#define STAMPEDE_PRECISE_H
#ifndef __OPENCL_VERSION__

#include <stdint.h>

// clang knows this pragma only on some targets.
#if defined(__clang__) ? defined(__x86_64__) || (defined(__aarch64__) && __clang_major__ >= 16)    \
                       : defined(_MSC_VER)
#define STAMPEDE_FLOAT_CONTROL_
#pragma float_control(precise, on, push)
#endif

#if defined(__clang__)
#pragma clang fp contract(off)
// Whatever the pragmas say, clang's optimiser goes on fusing products, and assuming that what `?:`
// chooses is no NaN. So it must not run, which is exact but slow.
#if __FINITE_MATH_ONLY__ || defined(_M_FP_FAST)
#define STAMPEDE_UNOPTIMISED_
#pragma clang optimize off
#endif
#elif defined(__GNUC__) && __GCC_IEC_559 == 0
#pragma GCC optimize("no-fast-math", "no-unsafe-math-optimizations", "no-finite-math-only")
#pragma GCC optimize("no-associative-math", "no-reciprocal-math", "signed-zeros", "fp-contract=off")
#ifdef __x86_64__
#define STAMPEDE_HEEDS_NAN __attribute__((target("ieee-fp")))
#endif
#endif

// Starts a function that is not inlined and may compare a NaN. After fast-math, gcc on x86 gets
// `<` wrong without it, and forgets the like pragma after one function.
#ifndef STAMPEDE_HEEDS_NAN
#define STAMPEDE_HEEDS_NAN
#endif

// Fast-math, and many engines, also make the CPU treat the tiniest floats as 0.
#if defined(__x86_64__) && (defined(__GNUC__) || defined(__clang__))
#define STAMPEDE_FLUSHING 0x8040U
#define STAMPEDE_GET_MODE(mode) __asm__ volatile("stmxcsr %0" : "=m"(mode))
#define STAMPEDE_SET_MODE(mode) __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory")
typedef uint32_t stampede_float_mode;
#elif defined(__aarch64__) && (defined(__GNUC__) || defined(__clang__))
#define STAMPEDE_FLUSHING 0x1000000U
#define STAMPEDE_GET_MODE(mode) __asm__ volatile("mrs %0, fpcr" : "=r"(mode))
#define STAMPEDE_SET_MODE(mode) __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory")
typedef uint64_t stampede_float_mode;
#elif defined(_M_X64) && !defined(_M_ARM64EC)
#include <xmmintrin.h>
#define STAMPEDE_FLUSHING 0x8040U
#define STAMPEDE_GET_MODE(mode) ((mode) = _mm_getcsr())
#define STAMPEDE_SET_MODE(mode) _mm_setcsr(mode)
typedef uint32_t stampede_float_mode;
#else
#define STAMPEDE_FLUSHING 0U
#define STAMPEDE_GET_MODE(mode) ((mode) = 0U)
#define STAMPEDE_SET_MODE(mode) ((void)(mode))
typedef uint32_t stampede_float_mode;
#endif

// Gives the thread's mode, for stampede_resume_flushing. The arithmetic between them must be behind
// a call that is not inlined, or a compiler may move it out.
static inline stampede_float_mode stampede_pause_flushing(void) {
    stampede_float_mode mode;
    STAMPEDE_GET_MODE(mode);
    const stampede_float_mode exact = mode & ~(stampede_float_mode)STAMPEDE_FLUSHING;
    if (exact != mode)
        STAMPEDE_SET_MODE(exact);
    return mode;
}

static inline void stampede_resume_flushing(stampede_float_mode mode) {
    if (mode & STAMPEDE_FLUSHING)
        STAMPEDE_SET_MODE(mode);
}

#if defined(__GNUC__) || defined(__clang__)
#define STAMPEDE_APART STAMPEDE_HEEDS_NAN __attribute__((noinline, unused))
#elif defined(_MSC_VER)
#define STAMPEDE_APART inline __declspec(noinline)
#else
#define STAMPEDE_APART inline
#endif

#endif
#endif
