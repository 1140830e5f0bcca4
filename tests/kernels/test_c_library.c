// A task's C library against the real one, and doubles in integers against the processor's.
#include "tests/support.h"

#include <float.h>

#define STAMPEDE_SOFT_DOUBLES
#include "kernels/base/c_library.h"

enum {
    SAMPLES = 100000
};

static double any_size(double largest) {
    return exp(test_uniform(-20, log(largest))) * (test_uniform(0, 1) < 0.5 ? -1 : 1);
}

static void assert_close(const char *name, float x, float got, double wanted) {
    const double unit = ldexp(1.0, ilogb(fmax(fabs(wanted), 1e-37)) - 23);
    if (!(fabs(got - wanted) <= 5 * unit) && !(isnan(got) && isnan(wanted)) && got != (float)wanted)
        fail_msg("%s at %a gives %a, not %a", name, (double)x, (double)got, wanted);
}

static void functions_are_within_five_units_in_the_last_place(void **state) {
    (void)state;
#define ROW(name, largest)                                                                         \
    { #name, stampede_c_##name##f, name, largest }
    static const struct {
        const char *name;
        float (*own)(float);
        double (*reference)(double);
        double largest;
    } rows[] = {ROW(tan, 1e4),    ROW(asin, 1.1),   ROW(acos, 1.1),   ROW(atan, 1e30),
                ROW(sinh, 87),    ROW(cosh, 87),    ROW(asinh, 1e30), ROW(acosh, 1e30),
                ROW(atanh, 1.1),  ROW(exp2, 125),   ROW(expm1, 87),   ROW(log2, 1e30),
                ROW(log10, 1e30), ROW(log1p, 1e30), ROW(cbrt, 1e30)};
    for (int i = 0; i < SAMPLES; i++) {
        for (int row = 0; row < COUNT_OF(rows); row++) {
            const float x = (float)any_size(rows[row].largest);
            assert_close(rows[row].name, x, rows[row].own(x), rows[row].reference(x));
        }
        const float x = (float)any_size(1e3);
        const float y = i % 2 ? (float)test_uniform(-4, 4) : (float)(i / 2 % 9 - 4);
        assert_close("pow", x, stampede_c_powf(x, y), pow((double)x, (double)y));
        assert_close("hypot", x, stampede_c_hypotf(x, y), hypot((double)x, (double)y));
    }
}

static void round_numbers_stay_round(void **state) {
    (void)state;
    for (int n = 0, ten = 1; n <= 9; ten *= n++ < 9 ? 10 : 1) {
        assert_true(stampede_c_powf(10, (float)n) == (float)ten);
        assert_true(stampede_c_log10f((float)ten) == (float)n);
        assert_true(stampede_c_log2f((float)(1 << 3 * n)) == (float)(3 * n));
        assert_true(stampede_c_cbrtf((float)(-n * n * n)) == (float)-n);
        assert_true(stampede_c_powf((float)-n, 3) == (float)(-n * n * n));
    }
}

static uint64_t bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static void assert_same(const char *name, double x, double y, uint64_t got, double wanted) {
    if (isnan(wanted) ? !stampede_c_isnan(got) : got != bits_of(wanted))
        fail_msg("%s of %a and %a is not %a", name, x, y, wanted);
}

// Often with few digits, so that there are ties.
static double any_double(void) {
    static const double edges[] = {0,       0.5,     1,       1.5,       2.5,      0x1p52,   0x1p23,
                                   DBL_MAX, DBL_MIN, FLT_MAX, 0x1p-1074, 0x1p-150, INFINITY, NAN};
    const double sign = test_uniform(0, 1) < 0.5 ? -1 : 1;
    const double digits = test_uniform(1, 2) + 0x1p-30 * test_uniform(0, 1);
    switch ((int)test_uniform(0, 5)) {
    case 0:
        return sign * edges[(int)test_uniform(0, COUNT_OF(edges))];
    case 1:
        return sign * ldexp(digits, (int)test_uniform(-1080, 1024));
    case 2:
        return sign * ldexp(floor(digits * 8), (int)test_uniform(-60, 5));
    default:
        return sign * ldexp(digits, (int)test_uniform(-9, 30));
    }
}

#define SAME(got, wanted) assert_same(#wanted, x, y, got, wanted)
#define SAME_FLOAT(got, wanted) assert_same(#wanted, f, g, bits_of(got), wanted)

static void exact_functions_give_the_librarys_bits(void **state) {
    (void)state;
    for (int i = 0; i < SAMPLES; i++) {
        const double x = any_double(), y = any_double();
        const float f = (float)x, g = (float)y;
        SAME(stampede_c_sqrt(bits_of(x)), sqrt(x));
        SAME(stampede_c_floor(bits_of(x)), floor(x));
        SAME(stampede_c_ceil(bits_of(x)), ceil(x));
        SAME(stampede_c_trunc(bits_of(x)), trunc(x));
        SAME(stampede_c_round(bits_of(x)), round(x));
        SAME_FLOAT(stampede_c_ceilf(f), ceilf(f));
        SAME_FLOAT(stampede_c_truncf(f), truncf(f));
        SAME_FLOAT(stampede_c_roundf(f), roundf(f));
        SAME_FLOAT(stampede_c_rintf(f), rintf(f));
        if (!(fabs(x / y) >= 0x1p43) && !(fabs((double)f / g) >= 0x1p43)) {
            SAME(stampede_c_fmod(bits_of(x), bits_of(y)), fmod(x, y));
            SAME(stampede_c_remainder(bits_of(x), bits_of(y)), remainder(x, y));
            SAME_FLOAT(stampede_c_fmodf(f, g), fmodf(f, g));
            SAME_FLOAT(stampede_c_remainderf(f, g), remainderf(f, g));
        }
    }
}

static void doubles_in_integers_give_the_processors_bits(void **state) {
    (void)state;
    for (int i = 0; i < 5 * SAMPLES; i++) {
        const double x = any_double();
        const double y = i % 4 ? any_double() : x * (1 + 1e-15 * test_uniform(-9, 9));
        const uint64_t a = bits_of(x), b = bits_of(y);
        SAME(STAMPEDE_DOUBLE_ADD(a, b), x + y);
        SAME(STAMPEDE_DOUBLE_SUBTRACT(a, b), x - y);
        SAME(STAMPEDE_DOUBLE_MULTIPLY(a, b), x * y);
        SAME(STAMPEDE_DOUBLE_DIVIDE(a, b), x / y);
        SAME(bits_of(STAMPEDE_DOUBLE_TO_FLOAT(a)), (float)x);
        SAME(STAMPEDE_DOUBLE_OF_FLOAT((float)x), (float)x);
        SAME(STAMPEDE_DOUBLE_OF_SIGNED((int64_t)a), (double)(int64_t)a);
        SAME(STAMPEDE_DOUBLE_OF_UNSIGNED(a), (double)a);
        assert_true(STAMPEDE_DOUBLE_LESS(a, b) == (x < y) &&
                    STAMPEDE_DOUBLE_SAME(a, b) == (x == y));
        assert_true(STAMPEDE_DOUBLE_AT_LEAST(a, b) == (x >= y));
        assert_true(!(fabs(x) < 0x1p63) || STAMPEDE_DOUBLE_TO_SIGNED(a) == (int64_t)x);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_within_five_units_in_the_last_place),
        cmocka_unit_test(round_numbers_stay_round),
        cmocka_unit_test(exact_functions_give_the_librarys_bits),
        cmocka_unit_test(doubles_in_integers_give_the_processors_bits),
    };
    return RUN_TESTS(tests);
}
