// The `es` learner's noise, which is never stored: one kernel draws it to make the population, and
// another draws it again for the gradient. Individuals 2n and 2n + 1 step opposite ways.
// The glue (host/learners/evolution/es.c) defines GENES. An item takes LANES genes.
#include "../base/lanes.h"
#include "gene_range.h"

#define GENE_BLOCKS ((GENES + LANES - 1) / LANES)

STAMPEDE_FUNCTION lane_row noise_of(const launch_arguments *launch, uint32_t pair,
                                    uint32_t first_gene) {
    const uint32_t key[2] = {launch->seed_low, launch->seed_high};
    lane_row noise;
    FOR_LANES(lane) {
        noise.of[lane] = gene_noise(key, pair, first_gene + (uint32_t)lane);
    }
    return noise;
}

// launch->temperature is the step size.
STAMPEDE_FUNCTION void perturb_item(uint32_t item, const launch_arguments *launch,
                                    STAMPEDE_GLOBAL const gene_range *restrict genes,
                                    STAMPEDE_GLOBAL float *restrict population) {
    const uint32_t place = item / GENE_BLOCKS, first = item % GENE_BLOCKS * LANES;
    const uint32_t individual = launch->first_individual + place;
    const float step = individual % 2U == 0U ? launch->temperature : -launch->temperature;
    const lane_row noise = noise_of(launch, individual / 2U, first);
    for (uint32_t gene = first; gene < first + LANES && gene < GENES; gene++)
        population[(size_t)place * GENES + gene] =
            gene_at(genes[gene], step * noise.of[gene - first]);
}
KERNEL(perturb, (item, &launch, b0, b1))

// Adds launch->jobs pairs, from launch->first_individual on, to each gene's sum.
STAMPEDE_FUNCTION void weigh_item(uint32_t item, const launch_arguments *launch,
                                  STAMPEDE_GLOBAL const float *restrict weights,
                                  STAMPEDE_GLOBAL lane_float *restrict sums) {
    lane_float sum = launch->first_individual == 0U ? lane_all(0.0f) : sums[item];
    for (uint32_t pair = launch->first_individual; pair < launch->first_individual + launch->jobs;
         pair++)
        sum = lane_fma(noise_of(launch, pair, item * LANES).all, lane_all(weights[pair]), sum);
    sums[item] = sum;
}
KERNEL(weigh, (item, &launch, b0, b1))
