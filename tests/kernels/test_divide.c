// Software division and square roots give IEEE 754's bits, from guesses as bad as OpenCL allows.
#include <float.h>

#include "kernels/base/random.h"
#include "tests/support.h"

static int guess_error; // in units in the last place

static float spoilt(float exact) {
    return stampede_bits_float(stampede_float_bits(exact) + (uint32_t)guess_error);
}

#define STAMPEDE_ROUGH_QUOTIENT(a, b) spoilt((a) / (b))
#define STAMPEDE_ROUGH_ROOT(x) spoilt(sqrtf(x))
#include "kernels/base/divide.h"

static void check_pair(float a, float b) {
    const float got[] = {stampede_soft_quotient(a, b), stampede_soft_root(a)};
    const float wanted[] = {a / b, sqrtf(a)};
    for (int i = 0; i < 2; i++) {
        if (isnan(wanted[i]) ? !isnan(got[i])
                             : stampede_float_bits(got[i]) != stampede_float_bits(wanted[i]))
            fail_msg("%a and %a give %a, not %a, from a guess that is off by %d", (double)a,
                     (double)b, (double)got[i], (double)wanted[i], guess_error);
    }
}

static void every_kind_of_float_is_right(void **state) {
    (void)state;
    static const float edges[] = {0.0f,          -0.0f,     1.0f,      -1.0f,
                                  2.0f,          3.0f,      4.0f,      0x1.fffffep0f,
                                  0x1.fffffep1f, 0x1p-149f, 0x3p-149f, 0x1.fffffcp-127f,
                                  FLT_MIN,       FLT_MAX,   INFINITY,  NAN};
    for (guess_error = -4; guess_error <= 4; guess_error++) {
        for (int i = 0; i < COUNT_OF(edges) * COUNT_OF(edges); i++)
            check_pair(edges[i / COUNT_OF(edges)], edges[i % COUNT_OF(edges)]);
        for (uint32_t i = 0; i < 300000; i++) {
            uint32_t words[4] = {i, (uint32_t)guess_error, 0, 0};
            stampede_philox(1, 2, words);
            check_pair(stampede_bits_float(words[0]), stampede_bits_float(words[1]));
            // Short mantissas make exact results, and ties among the denormals.
            const float few = (float)(words[2] % 4096);
            check_pair(few * few, few);
            check_pair(stampede_bits_float(words[3] >> 12), (float)(1 << words[2] % 24));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_of_float_is_right)};
    return RUN_TESTS(tests);
}
