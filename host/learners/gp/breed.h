// Genetic programming's five operators, each plain or guided by Guide-Paths. Each child has a
// random stream of its own, so the result does not depend on the number of threads.
#ifndef HOST_LEARNERS_GP_BREED_H
#define HOST_LEARNERS_GP_BREED_H

#include "host/learners/evolution/breed.h"
#include "host/learners/gp/guides.h"

enum {
    GP_START,
    GP_CROSSOVER,
    GP_STANDARD,
    GP_SWAP,
    GP_SHRINK,
    GP_OPERATORS,
};

typedef struct {
    int64_t population, elites, tournament_size;
    int64_t start_depth, max_depth;
    float rates[GP_OPERATORS]; // for a child; the start has none
    float trust[GP_OPERATORS];
    float removal_below;
} gp_rules;

// An individual is a whole controller: the trees that are settled, and then the one that evolves.
typedef struct {
    const gp_rules *rules;
    const controller *trainee;
    const guide_set *guides; // or null
    int tree;                // the number of the one that evolves
    const float *settled;    // the trees before it
    int first, most_nodes;   // its place in the genes, and its limit
    uint64_t seed;
    uint32_t iteration;
    int threads; // 0 for one on each core
} gp_breeding;

// Random trees; or, if `start` does more than end, that tree and mutations of it.
void gp_breed_first(const gp_breeding *how, const float *start, float *children);

// `ranking` has `fit` parents, at least 1. `keeper` passes on unchanged, after the elites.
void gp_breed_next(const gp_breeding *how, const float *parents, const ranked_individual *ranking,
                   size_t fit, size_t keeper, float *children);

#endif
