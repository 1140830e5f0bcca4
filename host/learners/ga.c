// The `ga` learner: a generational genetic algorithm. An iteration breeds a generation and scores
// all of it on the same episodes, which are new each time, so luck is never inherited.
#include "host/learners/ga.h"

#include <string.h>
#include <unistd.h>

#include "kernels/base/random.h"

enum {
    MAX_POPULATION = 100000000
};

typedef struct {
    breeding_rules rules;
    int64_t episodes, mutation_half_life;

    float *population; // the last generation that was scored
    float *fitness;
    float *children;
    rollout_score *scores;
    ranked_individual *ranking;
    size_t fit;
} ga;

static const char *const selections[] = {"tournament", "roulette", "truncation", NULL};
static const char *const crossovers[] = {"uniform", "one_point", "blend", NULL};

static const config_key keys[] = {
    {"population", KEY_INTEGER, .offset = offsetof(ga, rules.population), "256", 2, MAX_POPULATION,
     .help = "Individuals in a generation."},
    {"episodes", KEY_INTEGER, .offset = offsetof(ga, episodes), "32", 1, MAX_EPISODES,
     .help = "That each individual plays. Its fitness is its mean return."},
    {"elites", KEY_INTEGER, .offset = offsetof(ga, rules.elites), "1", 0, MAX_POPULATION,
     .help = "The best individuals, which pass on unchanged."},
    {"selection", KEY_CHOICE, .offset = offsetof(ga, rules.selection), "tournament",
     .choices = selections,
     .help = "How a parent is chosen. On the roulette wheel, a share is the lead in fitness over "
             "the worst individual."},
    {"tournament_size", KEY_INTEGER, .offset = offsetof(ga, rules.tournament_size), "4", 1, 1024,
     .help = "Entrants in a tournament."},
    {"parents", KEY_INTEGER, .offset = offsetof(ga, rules.parents), "0", 0, MAX_POPULATION,
     .help = "The best individuals, from which truncation draws; 0 for a fifth of them."},
    {"crossover", KEY_CHOICE, .offset = offsetof(ga, rules.crossover), "uniform",
     .choices = crossovers,
     .help = "`blend` takes real genes from a point between the parents, and integer genes as "
             "`uniform` does."},
    {"crossover_rate", KEY_REAL, .offset = offsetof(ga, rules.crossover_rate), "0.3", 0, 1,
     .help = "The chance that a child has two parents."},
    {"mutation_rate", KEY_REAL, .offset = offsetof(ga, rules.mutation_rate), "0.1", 0, 1,
     .help = "The chance that each gene of a child changes."},
    {"mutation_size", KEY_REAL, .offset = offsetof(ga, rules.mutation_size), "0.1", 0, 1e6,
     .help = "The standard deviation of a real gene's change."},
    {"mutation_levels", KEY_INTEGER, .offset = offsetof(ga, rules.mutation_levels), "1", 1, 1000000,
     .help = "The most that an integer gene moves."},
    {"mutation_half_life", KEY_INTEGER, .offset = offsetof(ga, mutation_half_life), "0", 0, 1e9,
     .help = "Iterations after which `mutation_size` has fallen to a half (then a third, and so "
             "on); 0 keeps it."},
    {0},
};

const breeding_rules *ga_rules(const learner *self) {
    return &((const ga *)self->detail)->rules;
}

static stampede_status check_counts(const learner *self, const config_file *config,
                                    stampede_error *error) {
    const breeding_rules *rules = ga_rules(self);
    if (rules->elites >= rules->population)
        return BAD_INPUT(error,
                         "%s: 'learner.elites' leaves no room for children. Make it less "
                         "than the population, %d.",
                         config_where(config, "learner", "elites"), (int)rules->population);
    if (rules->parents > rules->population)
        return BAD_INPUT(error,
                         "%s: 'learner.parents' is more than the population. Give at most %d.",
                         config_where(config, "learner", "parents"), (int)rules->population);
    // Two generations, and two more copies while a checkpoint is written.
    const double needed = 4.0 * (double)rules->population * self->brain->gene_count * sizeof(float);
    const double present = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > present)
        return BAD_INPUT(
            error,
            "%s: a population of %s with %s genes each needs %.1f GB, and this machine "
            "has %.1f GB. Make the population or the controller smaller.",
            config_where(config, "learner", "population"),
            show_count((uint64_t)rules->population).chars,
            show_count((uint64_t)self->brain->gene_count).chars, needed / 1e9, present / 1e9);
    return STAMPEDE_OK;
}

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    ga *own = self->detail;
    TRY(check_counts(self, config, error));
    if (own->rules.parents == 0)
        own->rules.parents = (own->rules.population + 4) / 5;
    const size_t count = (size_t)own->rules.population;
    const size_t bytes = (size_t)self->brain->gene_count * sizeof(float);
    own->population = arena_take(&self->pool, count, bytes);
    own->children = arena_take(&self->pool, count, bytes);
    own->fitness = arena_take(&self->pool, count, sizeof *own->fitness);
    own->scores = arena_take(&self->pool, count, sizeof *own->scores);
    own->ranking = arena_take(&self->pool, count, sizeof *own->ranking);
    const bool made =
        own->population && own->children && own->fitness && own->scores && own->ranking;
    return made ? STAMPEDE_OK : NO_MEMORY(error);
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    ga *own = self->detail;
    const size_t count = (size_t)own->rules.population;
    breeding_rules rules = own->rules;
    if (own->mutation_half_life > 0)
        rules.mutation_size /= 1.0f + (float)step->iteration / (float)own->mutation_half_life;
    const breeding how = {&rules, self->brain, step->seed, step->iteration, step->threads};
    if (step->iteration == 0)
        breed_first(&how, own->children);
    else
        breed_next(&how, own->population, own->ranking, own->fit, own->children);

    const rollout_request request = {own->children,
                                     count,
                                     (uint32_t)own->episodes,
                                     step->seed,
                                     STAMPEDE_STREAM_TRAINING,
                                     step->iteration,
                                     .stop = step->stop};
    TRY(rollout_score_all(step->episodes, &request, own->scores, error));
    *report = learner_summarise(own->scores, count);
    if (report->faulty_individuals == count)
        return STAMPEDE_OK;

    float *parents = own->population;
    own->population = own->children;
    own->children = parents;
    for (size_t i = 0; i < count; i++)
        own->fitness[i] = own->scores[i].mean_return;
    own->fit = breed_rank(own->fitness, count, own->ranking);
    return STAMPEDE_OK;
}

static size_t nominate(learner *self, size_t most, float *genes) {
    const ga *own = self->detail;
    const size_t count = (size_t)self->brain->gene_count;
    size_t rank = 0;
    for (; rank < most && rank < own->fit; rank++)
        memcpy(genes + rank * count, own->population + own->ranking[rank].individual * count,
               count * sizeof *genes);
    return rank;
}

static void expose(const learner *self, archive *store, const char *group) {
    const ga *own = self->detail;
    const size_t count = (size_t)own->rules.population;
    archive_add_matrix(store, group, "population", ARRAY_FLOAT32, own->population, count,
                       (size_t)self->brain->gene_count);
    archive_add_vector(store, group, "fitness", ARRAY_FLOAT32, own->fitness, count);
}

static bool accept_state(learner *self) {
    ga *own = self->detail;
    const size_t count = (size_t)own->rules.population;
    for (size_t i = 0; i < count; i++) {
        if (!controller_genes_are_legal(self->brain,
                                        own->population + i * (size_t)self->brain->gene_count))
            return false;
    }
    own->fit = breed_rank(own->fitness, count, own->ranking);
    return own->fit > 0;
}

const learner_kind ga_kind = {
    .name = "ga",
    .summary = "A genetic algorithm, for real and integer genes.",
    .keys = keys,
    .detail_size = sizeof(ga),
    .create = create,
    .iterate = iterate,
    .nominate = nominate,
    .expose = expose,
    .accept = accept_state,
};
