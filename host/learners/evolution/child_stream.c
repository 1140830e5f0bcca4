// First, so that under MinGW too the functions for AVX2 get the fused instruction.
#include "host/runtime/model.h"

#include "host/learners/evolution/child_stream.h"

// gcc vectorises this only with -fno-trapping-math.
STAMPEDE_FUNCTION void fill_functions(child_stream *self) {
#pragma omp simd
    for (int i = 0; i < STREAM_BLOCK; i++) {
        const float uniform = stampede_word_uniform(self->words[i]);
        self->logs[i] = stampede_log(1.0f - uniform);
        self->cosines[i] = stampede_cos(2.0f * STAMPEDE_PI * uniform);
    }
}

static void fill_plainly(child_stream *self) {
    for (size_t i = 0; i < STREAM_BLOCK; i += 4) {
        uint32_t words[4] = {(uint32_t)((self->drawn + i) / 4), 0, 0, 0};
        stampede_philox(self->key[0], self->key[1], words);
        memcpy(self->words + i, words, sizeof words);
    }
    fill_functions(self);
}

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))
#define AVX512 __attribute__((target("avx512f,avx512dq,fma")))

// Compilers do not find the multiplication that Philox needs, so it is spelt out. A vector holds
// two counters, and a round multiplies the even words of both at once.
AVX2 static void fill_words(child_stream *self) {
    enum {
        VECTORS = STREAM_BLOCK / 8
    };
    const __m256i factors = _mm256_setr_epi64x(0xD2511F53, 0xCD9E8D57, 0xD2511F53, 0xCD9E8D57);
    const __m256i steps = _mm256_setr_epi64x(0x9E3779B9, 0xBB67AE85, 0x9E3779B9, 0xBB67AE85);
    __m256i keys = _mm256_setr_epi64x(self->key[0], self->key[1], self->key[0], self->key[1]);
    __m256i words[VECTORS];
    const int first = (int)(self->drawn / 4);
#pragma GCC unroll 8
    for (int i = 0; i < VECTORS; i++)
        words[i] = _mm256_setr_epi32(first + 2 * i, 0, 0, 0, first + 2 * i + 1, 0, 0, 0);
    for (int pass = 0; pass < 10; pass++, keys = _mm256_add_epi32(keys, steps)) {
#pragma GCC unroll 8
        for (int i = 0; i < VECTORS; i++) {
            const __m256i products = _mm256_mul_epu32(words[i], factors);
            words[i] = _mm256_xor_si256(_mm256_shuffle_epi32(products, _MM_SHUFFLE(0, 1, 2, 3)),
                                        _mm256_xor_si256(_mm256_srli_epi64(words[i], 32), keys));
        }
    }
    memcpy(self->words, words, sizeof words);
}

AVX2 static void fill_functions_with_avx2(child_stream *self) {
    fill_functions(self);
}

AVX512 static void fill_functions_with_avx512(child_stream *self) {
    fill_functions(self);
}

#endif

void stream_fill(child_stream *self) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        fill_words(self);
        if (__builtin_cpu_supports("avx512dq"))
            fill_functions_with_avx512(self);
        else
            fill_functions_with_avx2(self);
        return;
    }
#endif
    fill_plainly(self);
}
