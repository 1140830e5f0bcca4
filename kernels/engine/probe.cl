// What a device is asked before its first use: known answers, and a timing of each lane width.

// Hashes one kind of arithmetic over random operands. host/engine/self_test.c names the kinds.
KERNEL_BODY void self_test_item(uint32_t kind, STAMPEDE_GLOBAL uint32_t *answers) {
    uint32_t digest = DIGEST_START;
    for (uint32_t trial = 0U; trial < 512U; trial++) {
        uint32_t words[4] = {trial, 0U, 0U, 0U};
        stampede_philox(2008U, 0U, words);
        const float a = stampede_fma(stampede_word_uniform(words[0]), 40.0f, -20.0f);
        const float b = stampede_fma(stampede_word_uniform(words[1]), 6.0f, -3.0f);
        const float positive = stampede_word_uniform(words[2]) + 0x1p-10f;
        float first = stampede_word_uniform(words[3]);
        float second = stampede_floor(a);
        if (kind == 1U) {
            first = a * b + positive;
            second = stampede_fma(a, b, positive);
        } else if (kind == 2U) {
            first = a / positive;
            second = stampede_sqrt(positive);
        } else if (kind == 3U) {
            first = stampede_exp(a) * stampede_log(positive);
            second = stampede_tanh(b) * stampede_sigmoid(a);
        } else if (kind == 4U) {
            first = stampede_sin(a) * stampede_cos(b);
            second = stampede_atan2(a, b);
        }
        digest = digest_float(digest_float(digest, first), second);
    }
    answers[kind] = digest;
}
KERNEL(self_test, no_arguments, 1, (item, b0))

#ifdef __OPENCL_VERSION__

// A rollout in small: a loop over ticks around a lane loop with a branch and a division.
#define PACE_PRAGMA(text) _Pragma(#text)
#define DEFINE_PACE(lanes)                                                                         \
    STAMPEDE_FUNCTION void pace_##lanes##_item(uint32_t item, uint32_t ticks,                      \
                                               STAMPEDE_GLOBAL float *results) {                   \
        float speeds[lanes];                                                                       \
        for (int lane = 0; lane < lanes; lane++)                                                   \
            speeds[lane] = (float)(item + lane);                                                   \
        for (uint32_t tick = 0U; tick < ticks; tick++) {                                           \
            PACE_PRAGMA(clang loop vectorize_width(lanes) interleave_count(1) unroll(disable))     \
            for (int lane = 0; lane < lanes; lane++) {                                             \
                const float speed = speeds[lane];                                                  \
                const float push = speed < 5.0f ? 2.0f / (speed + 1.0f) : -1.0f;                   \
                speeds[lane] = stampede_max(stampede_fma(push - 0.09f * speed, 0.22f, speed), 0);  \
            }                                                                                      \
        }                                                                                          \
        for (int lane = 0; lane < lanes; lane++)                                                   \
            results[item * lanes + lane] = speeds[lane];                                           \
    }                                                                                              \
    KERNEL(pace_##lanes, uint32_t, 1, (item, launch, b0))

DEFINE_PACE(1)
DEFINE_PACE(8)
DEFINE_PACE(16)

#endif
