// The `es` learner's noise, which is never stored: one kernel draws it to make the population, and
// another draws it again for the gradient. Individuals 2n and 2n + 1 step opposite ways.
// The glue (host/learners/evolution/es.c) defines GENES. An item takes LANES genes.
#include "../base/lanes.h"
#include "es.h"

#define GENE_BLOCKS ((GENES + LANES - 1) / LANES)

STAMPEDE_FUNCTION lane_row noise_of(const es_arguments *launch, uint32_t pair,
                                    uint32_t first_gene) {
    const uint32_t key[2] = {launch->key[0], launch->key[1]};
    lane_row noise;
    FOR_LANES(lane) {
        noise.of[lane] = gene_noise(key, pair, first_gene + (uint32_t)lane);
    }
    return noise;
}

STAMPEDE_FUNCTION void perturb_item(uint32_t item, const es_arguments *launch,
                                    STAMPEDE_GLOBAL const gene_range *restrict genes,
                                    STAMPEDE_GLOBAL float *restrict population) {
    const uint32_t place = item / GENE_BLOCKS, first = item % GENE_BLOCKS * LANES;
    const uint32_t individual = launch->first + place;
    const float step = individual % 2U == 0U ? launch->step_size : -launch->step_size;
    const lane_row noise = noise_of(launch, individual / 2U, first);
    for (uint32_t gene = first; gene < first + LANES && gene < GENES; gene++)
        population[(size_t)place * GENES + gene] =
            gene_at(genes[gene], step * noise.of[gene - first]);
}
KERNEL(perturb, es_arguments, 2, (item, &launch, b0, b1))

// Adds launch->count pairs, from launch->first on, to each gene's sum.
STAMPEDE_FUNCTION void weigh_item(uint32_t item, const es_arguments *launch,
                                  STAMPEDE_GLOBAL const float *restrict weights,
                                  STAMPEDE_GLOBAL lane_float *restrict sums) {
    lane_float sum = launch->first == 0U ? lane_all(0.0f) : sums[item];
    for (uint32_t pair = launch->first; pair < launch->first + launch->count; pair++)
        sum = lane_fma(noise_of(launch, pair, item * LANES).all, lane_all(weights[pair]), sum);
    sums[item] = sum;
}
KERNEL(weigh, es_arguments, 2, (item, &launch, b0, b1))
