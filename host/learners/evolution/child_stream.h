// The random numbers of child_random.h, worked out a block at a time in SIMD lanes. A child of the
// GA draws dozens, and their logarithms and cosines are most of the cost of breeding it.
#ifndef HOST_LEARNERS_EVOLUTION_CHILD_STREAM_H
#define HOST_LEARNERS_EVOLUTION_CHILD_STREAM_H

#include "host/learners/child_random.h"

enum {
    STREAM_BLOCK = 64 // words
};

typedef struct {
    // For each word of the block, as a uniform u: the word, log(1 - u) and cos(2 pi u).
    _Alignas(64) uint32_t words[STREAM_BLOCK];
    float logs[STREAM_BLOCK], cosines[STREAM_BLOCK];
    uint32_t key[2];
    size_t drawn;
} child_stream;

static inline void stream_start(child_stream *self, uint64_t seed, uint32_t iteration,
                                size_t child) {
    memcpy(self->key, random_for(seed, iteration, child).key, sizeof self->key);
    self->drawn = 0;
}

// Works out the block that starts with the next word.
void stream_fill(child_stream *self);

// Gives the place of the next word in the block.
static inline size_t stream_advance(child_stream *self) {
    const size_t drawn = self->drawn;
    if (drawn % STREAM_BLOCK == 0)
        stream_fill(self);
    self->drawn = drawn + 1;
    return drawn % STREAM_BLOCK;
}

static inline uint32_t stream_word(child_stream *self) {
    return self->words[stream_advance(self)];
}

static inline float stream_uniform(child_stream *self) {
    return stampede_word_uniform(stream_word(self));
}

static inline size_t stream_below(child_stream *self, size_t count) {
    return stampede_word_below(stream_word(self), (uint32_t)count);
}

// The logarithm of a uniform number in (0, 1].
static inline float stream_log(child_stream *self) {
    return self->logs[stream_advance(self)];
}

static inline float stream_normal(child_stream *self) {
    const float radius = stampede_sqrt(-2.0f * stream_log(self));
    return radius * self->cosines[stream_advance(self)];
}

#endif
