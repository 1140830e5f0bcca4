// Selection, crossover and mutation, on OpenMP threads. Each child has a random stream of its own,
// so the result does not depend on the number of threads.
#ifndef HOST_LEARNERS_EVOLUTION_BREED_H
#define HOST_LEARNERS_EVOLUTION_BREED_H

#include "host/controllers/controller.h"

enum {
    SELECT_TOURNAMENT,
    SELECT_ROULETTE,
    SELECT_TRUNCATION,
};

enum {
    CROSS_UNIFORM,
    CROSS_ONE_POINT,
    CROSS_BLEND,
};

typedef struct {
    int64_t population, elites;
    int selection;
    int64_t tournament_size;
    int64_t parents; // the best individuals, of which alone parents are chosen; 0 for all
    int crossover;
    float crossover_rate, mutation_rate, mutation_size;
    int64_t mutation_levels;
    int64_t random_parents;
} breeding_rules;

typedef struct {
    float fitness;
    uint32_t individual;
    double wheel; // its share of the roulette wheel, and that of all above it
} ranked_individual;

// Best first, ties in their own order. Gives how many have a finite fitness: only those breed.
size_t breed_rank(const float *fitness, size_t population, ranked_individual *ranking);
// The same, on so many threads; 0 for one on each core.
size_t breed_rank_on(int threads, const float *fitness, size_t population,
                     ranked_individual *ranking);
// Copies the genes of the best `most` of the `fit`, or of them all, and gives how many that is.
size_t breed_copy_best(const ranked_individual *ranking, size_t fit, size_t most,
                       const float *population, size_t gene_count, float *genes);
// Gives the ranked individuals shares of the wheel that go as 2^(fitness / doubling).
void breed_scale_wheel(ranked_individual *ranking, size_t fit, float doubling);

typedef struct {
    const breeding_rules *rules;
    const controller *trainee;
    uint64_t seed;
    uint32_t iteration;
    int threads; // 0 for one on each core
} breeding;

// The first generation: random, or the controller's own genes and mutations of them.
void breed_first(const breeding *how, float *children);

// `fit` is what breed_rank gave, and is at least 1.
void breed_next(const breeding *how, const float *parents, const ranked_individual *ranking,
                size_t fit, float *children);
// The same, but it makes only `count` of the children, from `first` on.
void breed_slice(const breeding *how, const float *parents, const ranked_individual *ranking,
                 size_t fit, float *children, size_t first, size_t count);

#endif
