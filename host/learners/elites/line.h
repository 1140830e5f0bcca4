// Line variation (Vassiliades and Mouret's Iso+LineDD), on OpenMP threads. A child is one holder,
// moved along the line to another, plus noise on every gene. Its random numbers depend on its
// number alone, so the result does not depend on the threads.
#ifndef HOST_LEARNERS_ELITES_LINE_H
#define HOST_LEARNERS_ELITES_LINE_H

#include "host/learners/elites/holders.h"
#include "host/learners/learner.h"

typedef struct {
    float mutation_size, line_size;

    size_t gene_count;
    float *deviations, *lows, *highs; // of each gene
    uint32_t *integers;               // which genes are
    size_t integer_count;
    float *noise;
} line_breeder;

// The two sizes must be set.
stampede_status line_create(line_breeder *self, arena *pool, const controller *trainee,
                            stampede_error *error);

// The parents are drawn evenly from the held cells. With none, children are random, or else the
// trainee's own genes and mutations of them.
void line_breed(const line_breeder *self, const controller *trainee, const holders *parents,
                const learner_step *step, size_t count, float *children);

#endif
