// A stream of random numbers for each child, so that breeding does not depend on threads.
#ifndef HOST_LEARNERS_CHILD_RANDOM_H
#define HOST_LEARNERS_CHILD_RANDOM_H

#include "kernels/base/random.h"

// One child's random words, in the order it asks for them.
typedef struct {
    uint32_t key[2];
    uint32_t words[4];
    uint32_t drawn;
} child_random;

static inline child_random random_for(uint64_t seed, uint32_t iteration, size_t child) {
    child_random random = {.drawn = 0};
    stampede_derive_key((uint32_t)seed, (uint32_t)(seed >> 32), STAMPEDE_STREAM_LEARNER, iteration,
                        (uint32_t)child, random.key);
    return random;
}

static inline uint32_t next_word(child_random *random) {
    if (random->drawn % 4 == 0) {
        uint32_t words[4] = {random->drawn / 4, 0, 0, 0};
        stampede_philox(random->key[0], random->key[1], words);
        memcpy(random->words, words, sizeof words);
    }
    return random->words[random->drawn++ % 4];
}

static inline float next_uniform(child_random *random) {
    return stampede_word_uniform(next_word(random));
}

static inline size_t next_below(child_random *random, size_t count) {
    return stampede_word_below(next_word(random), (uint32_t)count);
}

static inline float next_normal(child_random *random) {
    const uint32_t first = next_word(random);
    return stampede_words_normal(first, next_word(random));
}

#endif
