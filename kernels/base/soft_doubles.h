// IEEE 754's doubles in 64-bit integers, rounded to the nearest. doubles.h includes this for a
// device that has none.
#ifndef STAMPEDE_SOFT_DOUBLES_H
#define STAMPEDE_SOFT_DOUBLES_H
#ifdef STAMPEDE_SOFT_DOUBLES

typedef uint64_t stampede_double;

#define STAMPEDE_DOUBLE(number, bits) ((uint64_t)(bits))
#define STAMPEDE_DOUBLE_ADD stampede_soft_add_
#define STAMPEDE_DOUBLE_MULTIPLY stampede_soft_multiply_
#define STAMPEDE_DOUBLE_DIVIDE stampede_soft_divide_
#define STAMPEDE_DOUBLE_NEGATE(a) ((a) ^ STAMPEDE_SIGN_BIT_)
#define STAMPEDE_DOUBLE_LESS(a, b) (stampede_soft_order_(a, b) < 0)
#define STAMPEDE_DOUBLE_AT_MOST(a, b) (stampede_soft_order_(a, b) <= 0)
#define STAMPEDE_DOUBLE_SAME(a, b) (stampede_soft_order_(a, b) == 0)
#define STAMPEDE_DOUBLE_OF_FLOAT stampede_soft_of_float_
#define STAMPEDE_DOUBLE_OF_SIGNED stampede_soft_of_signed_
#define STAMPEDE_DOUBLE_OF_UNSIGNED(a) stampede_soft_round_(a, 0, 53, 1023)
#define STAMPEDE_DOUBLE_TO_FLOAT stampede_soft_to_float_
#define STAMPEDE_DOUBLE_TO_SIGNED(a) ((int64_t)stampede_soft_to_whole_(a))
#define STAMPEDE_DOUBLE_TO_UNSIGNED stampede_soft_to_whole_
#define stampede_double_bits_(value) (value)
#define stampede_bits_double_(bits) ((uint64_t)(bits))

#ifdef __OPENCL_VERSION__
#define STAMPEDE_LEADING_ZEROS_(word) ((int)clz(word))
#else
#define STAMPEDE_LEADING_ZEROS_ __builtin_clzll
#endif

// These stay calls, so that a task with many doubles still compiles quickly.
#define STAMPEDE_SOFT_ static __attribute__((noinline, unused))
#define STAMPEDE_SIZE_(x) ((x) & ~STAMPEDE_SIGN_BIT_)

// The bits of digits * 2^power in a format with this precision and bias. If the number is not
// exact, `digits` has two more than the precision, and its lowest is set.
STAMPEDE_SOFT_ uint64_t stampede_soft_round_(uint64_t digits, int power, int precision, int bias) {
    if (digits == 0)
        return 0;
    const int zeros = STAMPEDE_LEADING_ZEROS_(digits);
    const int exponent = power + 63 - zeros + bias;
    if (exponent > 2 * bias)
        return (uint64_t)(2 * bias + 1) << (precision - 1);
    const int dropped = 64 - precision + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 64)
        return 0;
    const uint64_t kept = digits << zeros >> (dropped - 1) >> 1;
    const uint64_t rest = digits << zeros << (64 - dropped);
    return ((uint64_t)(exponent < 1 ? 0 : exponent - 1) << (precision - 1)) + kept +
           (rest > STAMPEDE_SIGN_BIT_ - (kept & 1));
}

// Gives a finite number as digits * 2^power. Unless it is 0, the highest digit is bit 52.
STAMPEDE_FUNCTION uint64_t stampede_soft_digits_(uint64_t x, int *power) {
    const int exponent = (int)(x >> 52 & 0x7ff);
    const uint64_t digits = (x << 12 >> 12) | (uint64_t)(exponent > 0) << 52;
    const int shift = digits ? STAMPEDE_LEADING_ZEROS_(digits) - 11 : 0;
    *power = (exponent > 0 ? exponent : 1) - 1075 - shift;
    return digits << shift;
}

// -1, 0 or 1; and 2 if either is NaN.
STAMPEDE_FUNCTION int stampede_soft_order_(uint64_t a, uint64_t b) {
    const int64_t x = a >> 63 ? -(int64_t)STAMPEDE_SIZE_(a) : (int64_t)a;
    const int64_t y = b >> 63 ? -(int64_t)STAMPEDE_SIZE_(b) : (int64_t)b;
    if (STAMPEDE_SIZE_(a) > STAMPEDE_INFINITE_BITS_ || STAMPEDE_SIZE_(b) > STAMPEDE_INFINITE_BITS_)
        return 2;
    return (x > y) - (x < y);
}

STAMPEDE_SOFT_ uint64_t stampede_soft_add_(uint64_t a, uint64_t b) {
    const bool swaps = STAMPEDE_SIZE_(a) < STAMPEDE_SIZE_(b);
    const uint64_t large = swaps ? b : a;
    const uint64_t small = swaps ? a : b;
    if ((a ^ b) == STAMPEDE_SIGN_BIT_)
        return STAMPEDE_SIZE_(a) < STAMPEDE_INFINITE_BITS_ ? 0 : STAMPEDE_NAN_BITS_;
    if (STAMPEDE_SIZE_(large) >= STAMPEDE_INFINITE_BITS_ || STAMPEDE_SIZE_(small) == 0)
        return large;
    int power, small_power;
    const uint64_t x = stampede_soft_digits_(large, &power) << 10;
    uint64_t y = stampede_soft_digits_(small, &small_power) << 10;
    const int apart = power - small_power < 63 ? power - small_power : 63;
    y = y >> apart | (y >> apart << apart != y);
    return (large & STAMPEDE_SIGN_BIT_) |
           stampede_soft_round_((a ^ b) >> 63 ? x - y : x + y, power - 10, 53, 1023);
}

STAMPEDE_SOFT_ uint64_t stampede_soft_multiply_(uint64_t a, uint64_t b) {
    const uint64_t sign = (a ^ b) & STAMPEDE_SIGN_BIT_;
    const uint64_t large = STAMPEDE_SIZE_(STAMPEDE_SIZE_(a) < STAMPEDE_SIZE_(b) ? b : a);
    if (large >= STAMPEDE_INFINITE_BITS_)
        return STAMPEDE_SIZE_(a) && STAMPEDE_SIZE_(b) ? sign | large : STAMPEDE_NAN_BITS_;
    int a_power, b_power;
    const uint64_t x = stampede_soft_digits_(a, &a_power);
    const uint64_t y = stampede_soft_digits_(b, &b_power);
    const uint64_t low = (x & 0xffffffffU) * (y & 0xffffffffU);
    const uint64_t middle =
        (x >> 32) * (y & 0xffffffffU) + (x & 0xffffffffU) * (y >> 32) + (low >> 32);
    const uint64_t high = ((x >> 32) * (y >> 32) << 20) + (middle >> 12);
    return sign | stampede_soft_round_(high | ((middle << 52 | low << 32) != 0),
                                       a_power + b_power + 44, 53, 1023);
}

STAMPEDE_SOFT_ uint64_t stampede_soft_divide_(uint64_t a, uint64_t b) {
    const uint64_t sign = (a ^ b) & STAMPEDE_SIGN_BIT_;
    const bool is_endless = STAMPEDE_SIZE_(a) == STAMPEDE_INFINITE_BITS_ || STAMPEDE_SIZE_(b) == 0;
    const bool vanishes = STAMPEDE_SIZE_(b) == STAMPEDE_INFINITE_BITS_ || STAMPEDE_SIZE_(a) == 0;
    if (stampede_soft_order_(a, b) == 2 || (is_endless && vanishes))
        return STAMPEDE_NAN_BITS_;
    if (is_endless || vanishes)
        return sign | (vanishes ? 0 : STAMPEDE_INFINITE_BITS_);
    int a_power, b_power;
    uint64_t rest = stampede_soft_digits_(a, &a_power);
    const uint64_t y = stampede_soft_digits_(b, &b_power);
    uint64_t quotient = 0;
    for (int digit = 0; digit < 57; digit++) {
        quotient = quotient << 1 | (rest >= y);
        rest = (rest >= y ? rest - y : rest) << 1;
    }
    return sign | stampede_soft_round_(quotient | (rest != 0), a_power - b_power - 56, 53, 1023);
}

STAMPEDE_SOFT_ uint64_t stampede_double_sqrt_(uint64_t x) {
    if (STAMPEDE_SIZE_(x) == 0 || x >= STAMPEDE_INFINITE_BITS_)
        return STAMPEDE_SIZE_(x) == 0 || x == STAMPEDE_INFINITE_BITS_ ? x : STAMPEDE_NAN_BITS_;
    int power;
    uint64_t digits = stampede_soft_digits_(x, &power);
    digits <<= 10 + (power & 1);
    uint64_t root = 0, rest = 0;
    for (int digit = 0; digit < 56; digit++, digits <<= 2) {
        rest = rest << 2 | digits >> 62;
        const bool fits = rest > root << 2;
        rest -= fits ? root << 2 | 1 : 0;
        root = root << 1 | fits;
    }
    return stampede_soft_round_(root | (rest != 0), (power - (power & 1) - 58) / 2, 53, 1023);
}

STAMPEDE_SOFT_ uint64_t stampede_double_rest_(uint64_t x, uint64_t y) {
    if (x < y || y == 0)
        return x;
    int power, y_power;
    uint64_t rest = stampede_soft_digits_(x, &power);
    const uint64_t step = stampede_soft_digits_(y, &y_power);
    for (; power > y_power; power--)
        rest = (rest >= step ? rest - step : rest) << 1;
    return stampede_soft_round_(rest >= step ? rest - step : rest, power, 53, 1023);
}

STAMPEDE_FUNCTION uint64_t stampede_soft_of_signed_(int64_t whole) {
    const uint64_t bits = (uint64_t)whole;
    return (bits & STAMPEDE_SIGN_BIT_) | STAMPEDE_DOUBLE_OF_UNSIGNED(whole < 0 ? 0 - bits : bits);
}

STAMPEDE_FUNCTION uint64_t stampede_soft_of_float_(float x) {
    const uint64_t bits = stampede_float_bits(x);
    const int exponent = (int)(bits >> 23 & 0xff);
    const uint64_t fraction = bits & 0x7fffff;
    return bits >> 31 << 63 |
           (exponent == 0      ? stampede_soft_round_(fraction, -149, 53, 1023)
            : exponent == 0xff ? STAMPEDE_INFINITE_BITS_ | fraction << 29
                               : (uint64_t)(exponent + 896) << 52 | fraction << 29);
}

STAMPEDE_SOFT_ float stampede_soft_to_float_(uint64_t x) {
    int power;
    const uint64_t digits = stampede_soft_digits_(x, &power);
    const uint64_t size = STAMPEDE_SIZE_(x) > STAMPEDE_INFINITE_BITS_
                              ? 0x7fc00000U
                              : stampede_soft_round_(digits, power, 24, 127);
    return stampede_bits_float((uint32_t)(x >> 63 << 31 | size));
}

STAMPEDE_FUNCTION uint64_t stampede_soft_to_whole_(uint64_t x) {
    int power;
    const uint64_t digits = stampede_soft_digits_(x, &power);
    const uint64_t size = power < -52 || power > 11 ? 0 : digits << 11 >> (11 - power);
    return x >> 63 ? 0 - size : size;
}

#endif
#endif
