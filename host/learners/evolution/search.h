// What `es` and `cma` share: both move a mean through the genes' space, by the ranks of samples
// around it.
#ifndef HOST_LEARNERS_EVOLUTION_SEARCH_H
#define HOST_LEARNERS_EVOLUTION_SEARCH_H

#include "host/learners/evolution/breed.h"
#include "host/learners/learner.h"
#include "kernels/learners/gene_range.h"

enum {
    MAX_SAMPLES = 1 << 24
};

// The row of `patience`, for a learner that has a `search space`.
#define PATIENCE_KEY(type)                                                                         \
    {                                                                                              \
        "patience", KEY_INTEGER,                                                                   \
            .offset = offsetof(type, space.patience), "20", 0, 1e6,                                \
            .help =                                                                                \
                "While the champion mostly fails, a search that gains nothing in so many "         \
                "iterations [starts again](../kinds/evolution.md#starting-again); 0 for never."    \
    }

// The search since its last random start. It is judged in stretches of iterations.
typedef struct {
    int64_t start, restarts; // the iteration in which it began, and how many searches came before
    float first_return;      // mean returns: of that iteration,
    float last_return;       // of the last stretch,
    float return_so_far;     // and of this one, as if its other iterations gave 0
} search_course;

typedef struct {
    int64_t patience;
    search_course course;
    const controller *trainee;
    size_t genes, population;
    float *mean; // places, which gene_fold turns into genes
    float *fitness;
    rollout_score *scores;
    ranked_individual *ranking;
    size_t fit; // as breed_rank gave it
} search;

stampede_status search_create(search *self, learner *method, size_t population,
                              stampede_error *error);

// Sets the mean to the controller's own genes, or else to random ones.
void search_start(search *self, const learner_step *step);
// Iterations since then, before this one.
uint32_t search_age(const search *self, const learner_step *step);
// Ends an iteration. Gives true if the search was stuck and has a new random mean; the learner then
// forgets the rest of its state.
bool search_restarts(search *self, const learner_step *step, learner_report *report);
gene_range search_range(const search *self, size_t gene);
// Whether its bounds are within reach of the search. A network's weights have none that are.
bool search_is_bounded(const search *self, size_t gene);
// A third of its range, as in pycma. Steps that went round the folded range would tell nothing.
double search_most_deviation(const search *self, size_t gene);
// Moves a gene's mean by so many units.
void search_move(search *self, size_t gene, double units);

// Plays the iteration's episodes with the population that `request` gives, and ranks it.
stampede_status search_score(search *self, const learner_step *step, rollout_request request,
                             learner_report *report, stampede_error *error);
// How many of the best individuals move the mean.
size_t search_movers(const search *self);
// Their weights, which add up to 1, and fall with the logarithm of the rank.
void search_weigh_ranks(const search *self, double *by_rank);
// Gives each individual the mean of `by_rank` over the ranks that it ties for. Gives whether all
// tie.
bool search_share_weights(const search *self, const double *by_rank, float *by_individual);

// The genes at the mean.
void search_nominate(const search *self, float *genes);
void search_expose(const search *self, archive *store, const char *group);
bool search_is_sound(const search *self);

extern const config_default search_league_defaults[];

#endif
