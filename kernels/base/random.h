// Counter-based random numbers: a draw is a pure function of what it is for, so it cannot depend on
// lanes, threads or the order of evaluation. The generator is Philox4x32-10 (Salmon et al., 2011),
// written out here because a task must compile into a game with no other library.
#ifndef STAMPEDE_RANDOM_H
#define STAMPEDE_RANDOM_H

#include "exact_math.h"

// The independent uses of a run's seed.
enum {
    STAMPEDE_STREAM_TRAINING = 0,
    STAMPEDE_STREAM_VALIDATION = 1,
    STAMPEDE_STREAM_EVALUATION = 2,
    STAMPEDE_STREAM_LEARNER = 3,
    STAMPEDE_STREAM_CRITIC = 4,
    STAMPEDE_STREAM_CURRICULUM = 5,
    STAMPEDE_STREAM_LEAGUE = 16,
};

// Turns the counter in `words` into four random words.
STAMPEDE_FUNCTION void stampede_philox(uint32_t key_low, uint32_t key_high, uint32_t *words) {
    STAMPEDE_FOR(pass, 10) {
        const uint64_t first = (uint64_t)0xD2511F53U * words[0];
        const uint64_t second = (uint64_t)0xCD9E8D57U * words[2];
        words[0] = (uint32_t)(second >> 32) ^ words[1] ^ key_low;
        words[1] = (uint32_t)second;
        words[2] = (uint32_t)(first >> 32) ^ words[3] ^ key_high;
        words[3] = (uint32_t)first;
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
}

// Gives the two-word key of one episode, or of one individual in the learner's stream.
STAMPEDE_FUNCTION void stampede_derive_key(uint32_t seed_low, uint32_t seed_high, uint32_t stream,
                                           uint32_t iteration, uint32_t number, uint32_t *key) {
    uint32_t words[4] = {number, iteration, stream, 0U};
    stampede_philox(seed_low, seed_high, words);
    key[0] = words[0];
    key[1] = words[1];
}

// Uniform in [0, 1).
STAMPEDE_FUNCTION float stampede_word_uniform(uint32_t word) {
    return (float)(int)(word >> 8) * 0x1p-24f;
}

// Uniform in 0 to count - 1.
STAMPEDE_FUNCTION uint32_t stampede_word_below(uint32_t word, uint32_t count) {
    return (uint32_t)(((uint64_t)word * count) >> 32);
}

// Normal, with mean 0 and deviation 1 (Box-Muller).
STAMPEDE_FUNCTION float stampede_words_normal(uint32_t first, uint32_t second) {
    const float radius = stampede_sqrt(-2.0f * stampede_log(1.0f - stampede_word_uniform(first)));
    return radius * stampede_cos(2.0f * STAMPEDE_PI * stampede_word_uniform(second));
}

#endif
