// A gene as a search around a mean sees it.
#ifndef STAMPEDE_GENE_RANGE_H
#define STAMPEDE_GENE_RANGE_H

#include "../base/random.h"

typedef struct {
    float mean; // any number: see gene_fold
    float unit; // of its steps, so that one step size suits every gene
    float low, high;
    float is_integer; // 1 or 0
} gene_range;

// How far beyond each bound the search is mirrored.
STAMPEDE_FUNCTION float gene_margin(gene_range gene) {
    return gene.is_integer > 0.0f ? 0.5f : 0.05f * (gene.high - gene.low);
}

// A search runs along an endless line, which is folded into the gene's range as in pycma's
// BoxConstraintsLinQuadTransformation: mirrored just beyond each bound, and bent into a parabola
// near it. Clamping would leave flat ground, on which the search loses its way.
STAMPEDE_FUNCTION float gene_fold(gene_range gene, float place) {
    const float margin = gene_margin(gene);
    const float first = gene.low - margin, last = gene.high + margin;
    if (!(margin > 0.0f))
        return gene.low;
    if (place < first || place > last) {
        const float turns = (place - first) / (2.0f * (last - first));
        place = last - (last - first) * stampede_abs(2.0f * (turns - stampede_floor(turns)) - 1.0f);
    }
    if (gene.is_integer > 0.0f)
        return stampede_floor(place + 0.5f);
    if (place < gene.low + margin)
        return gene.low + (place - first) * ((place - first) / (4.0f * margin));
    if (place > gene.high - margin)
        return gene.high - (last - place) * ((last - place) / (4.0f * margin));
    return place;
}

// The legal value at so many units from the mean.
STAMPEDE_FUNCTION float gene_at(gene_range gene, float units) {
    return stampede_clamp(gene_fold(gene, stampede_fma(units, gene.unit, gene.mean)), gene.low,
                          gene.high);
}

// Normal, and the same wherever it is drawn again. `key` is the iteration's.
STAMPEDE_FUNCTION float gene_noise(const uint32_t *key, uint32_t sample, uint32_t gene) {
    uint32_t words[4] = {gene, sample, 0U, 0U};
    stampede_philox(key[0], key[1], words);
    return stampede_words_normal(words[0], words[1]);
}

#endif
