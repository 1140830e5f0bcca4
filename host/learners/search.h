// What `es` and `cma` share: both move a mean through the genes' space, by the ranks of samples
// around it.
#ifndef HOST_LEARNERS_SEARCH_H
#define HOST_LEARNERS_SEARCH_H

#include "host/learners/breed.h"
#include "host/learners/learner.h"
#include "kernels/learners/gene_range.h"

enum {
    MAX_SAMPLES = 1 << 24
};

typedef struct {
    const controller *brain;
    size_t genes, population;
    float *mean; // an integer gene's too is any number in its range
    float *fitness;
    rollout_score *scores;
    ranked_individual *ranking;
    size_t fit; // as breed_rank gave it
} search;

stampede_status search_create(search *self, learner *method, size_t population,
                              stampede_error *error);

// Sets the mean to the controller's own genes, or else to random ones.
void search_start(search *self, const learner_step *step);
gene_range search_range(const search *self, size_t gene);
// Moves a gene's mean by so many units, within its range.
void search_move(search *self, size_t gene, double units);

// Plays the iteration's episodes with the population that `request` gives, and ranks it.
stampede_status search_score(search *self, const learner_step *step, rollout_request request,
                             learner_report *report, stampede_error *error);
// Gives each individual the mean of `by_rank` over the ranks that it ties for. Gives whether all
// tie.
bool search_share_weights(const search *self, const double *by_rank, float *by_individual);

// The mean's nearest legal genes.
void search_nominate(const search *self, float *genes);
bool search_mean_is_sound(const search *self);

#endif
