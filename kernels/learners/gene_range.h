// A gene as a search around a mean sees it.
#ifndef STAMPEDE_GENE_RANGE_H
#define STAMPEDE_GENE_RANGE_H

#include "../base/random.h"

typedef struct {
    float mean;
    float unit; // of its steps, so that one step size suits every gene
    float low, high;
    float is_integer; // 1 or 0
} gene_range;

// The legal value nearest to so many units from the mean.
STAMPEDE_FUNCTION float gene_at(gene_range gene, float units) {
    const float value = stampede_fma(units, gene.unit, gene.mean);
    return stampede_clamp(gene.is_integer > 0.0f ? stampede_floor(value + 0.5f) : value, gene.low,
                          gene.high);
}

// Normal, and the same wherever it is drawn again. `key` is the iteration's.
STAMPEDE_FUNCTION float gene_noise(const uint32_t *key, uint32_t sample, uint32_t gene) {
    uint32_t words[4] = {gene, sample, 0U, 0U};
    stampede_philox(key[0], key[1], words);
    return stampede_words_normal(words[0], words[1]);
}

#endif
