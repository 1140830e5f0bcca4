// The exact maths against the C library's float64, and Philox against its authors' library.
#include "tests/support.h"

#include <Random123/philox.h>

#include "kernels/base/random.h"

enum {
    SAMPLES = 200000
};

static double last_place(double value) {
    return ldexp(1.0, ilogb(fmax(fabs(value), 1e-37)) - 23);
}

#define ASSERT_ACCURATE(function, reference, argument)                                             \
    for (int sample = 0; sample < SAMPLES; sample++) {                                             \
        const float x = (float)(argument);                                                         \
        assert_near(function(x), reference((double)x), 4 * last_place(reference((double)x)));      \
    }

static double logistic(double x) {
    return 1.0 / (1.0 + exp(-x));
}

static double any_size(double largest) {
    return exp(test_uniform(-20, log(largest))) * (test_uniform(0, 1) < 0.5 ? -1 : 1);
}

static void functions_are_within_four_units_in_the_last_place(void **state) {
    (void)state;
    ASSERT_ACCURATE(stampede_exp, exp, test_uniform(-87, 88))
    ASSERT_ACCURATE(stampede_log, log, exp(test_uniform(-87, 88)))
    ASSERT_ACCURATE(stampede_log, log, test_uniform(0.5, 2))
    ASSERT_ACCURATE(stampede_tanh, tanh, any_size(50))
    ASSERT_ACCURATE(stampede_sigmoid, logistic, any_size(79))
    ASSERT_ACCURATE(stampede_sin, sin, any_size(1e5))
    ASSERT_ACCURATE(stampede_cos, cos, any_size(1e5))
    for (int sample = 0; sample < SAMPLES; sample++) {
        const float y = (float)test_uniform(-9, 9);
        const float x = (float)any_size(100);
        const double angle = atan2((double)y, (double)x);
        assert_near(stampede_atan2(y, x), angle, 4 * last_place(angle));
    }
}

static void edges_have_defined_values(void **state) {
    (void)state;
    assert_true(stampede_exp(-1000) == 0 && stampede_exp(1000) == INFINITY && stampede_exp(0) == 1);
    assert_true(stampede_log(0) == -INFINITY && stampede_log(INFINITY) == INFINITY);
    assert_true(stampede_log(1) == 0 && stampede_atan2(0, 0) == 0);
    assert_true(stampede_tanh(INFINITY) == 1 && stampede_sigmoid(INFINITY) == 1);
    assert_true(isnormal(stampede_sigmoid(-INFINITY)));
    assert_true(stampede_clamp(NAN, -1, 1) == -1);
    const float must_be_nan[] = {
        stampede_exp(NAN),      stampede_log(NAN),      stampede_log(-1),
        stampede_tanh(NAN),     stampede_sigmoid(NAN),  stampede_sin(NAN),
        stampede_cos(INFINITY), stampede_atan2(NAN, 1), stampede_atan2(1, NAN)};
    for (int i = 0; i < COUNT_OF(must_be_nan); i++)
        assert_true(isnan(must_be_nan[i]));
}

static uint32_t any_word(void) {
    return (uint32_t)test_uniform(0, 0x1p32);
}

static void philox_matches_random123(void **state) {
    (void)state;
    for (int sample = 0; sample < 1000; sample++) {
        philox4x32_ctr_t counter = {{any_word(), any_word(), any_word(), any_word()}};
        const philox4x32_key_t key = {{any_word(), any_word()}};
        const philox4x32_ctr_t wanted = philox4x32_R(10, counter, key);
        stampede_philox(key.v[0], key.v[1], counter.v);
        assert_memory_equal(counter.v, wanted.v, sizeof wanted.v);
    }
}

static void draws_have_their_distributions(void **state) {
    (void)state;
    assert_true(stampede_word_uniform(0) == 0 && stampede_word_uniform(UINT32_MAX) < 1);
    assert_int_equal(stampede_word_below(UINT32_MAX, 7), 6);
    assert_true(isfinite(stampede_words_normal(UINT32_MAX, 0)) &&
                isfinite(stampede_words_normal(0, 0)));
    double moments[3] = {0};
    for (int sample = 0; sample < SAMPLES; sample++) {
        const double value = stampede_words_normal(any_word(), any_word());
        moments[0] += value / SAMPLES;
        moments[1] += pow(value, 2) / SAMPLES;
        moments[2] += pow(value, 4) / SAMPLES;
    }
    assert_near(moments[0], 0, 0.01);
    assert_near(moments[1], 1, 0.015);
    assert_near(moments[2], 3, 0.1);
}

// Half of the sums lie a hair from half way between two floats, where rounding twice goes wrong.
static void fma_in_software_rounds_once(void **state) {
    (void)state;
    int rounded_twice = 0;
    for (int sample = 0; sample < 5 * SAMPLES; sample++) {
        float a = stampede_bits_float(any_word()), b = stampede_bits_float(any_word());
        const float c = stampede_bits_float(any_word() & (sample % 8 == 1 ? 0x80ffffffU : ~0U));
        if (sample % 2 == 1 && isfinite(c)) {
            const float hair = ldexpf((float)(any_word() % 64), -23);
            a = ldexpf(1.0f + hair, (int)fmax(ilogbf(c), -126) - 24 + 30);
            b = ldexpf(sample % 4 == 1 ? 1.0f - hair : hair - 1.0f, -30);
        }
        const float wanted = fmaf(a, b, c), got = stampede_fma_by_doubles_(a, b, c);
        assert_true(isnan(wanted) ? isnan(got)
                                  : stampede_float_bits(got) == stampede_float_bits(wanted));
        rounded_twice += !isnan(wanted) && (float)((double)a * b + c) != wanted;
    }
    assert_true(rounded_twice > SAMPLES / 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_within_four_units_in_the_last_place),
        cmocka_unit_test(edges_have_defined_values),
        cmocka_unit_test(fma_in_software_rounds_once),
        cmocka_unit_test(philox_matches_random123),
        cmocka_unit_test(draws_have_their_distributions),
    };
    return RUN_TESTS(tests);
}
