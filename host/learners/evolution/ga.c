// The `ga` learner: a generational genetic algorithm. An iteration breeds a generation and scores
// all of it on the same episodes, which are new each time, so luck is never inherited.
#include "host/learners/evolution/ga.h"

#include <string.h>

#include "host/learners/evolution/overlap.h"
#include "host/learners/experience.h"

enum {
    MAX_POPULATION = 100000000
};

typedef struct {
    breeding_rules rules;
    int64_t episodes, mutation_half_life, hall_of_fame, trial_episodes;
    float drop_below, roulette_doubling, target_fitness;
    const char *experience_path;
    int64_t experience_recalled, experience_added;

    experience memory;
    float *recalled; // for the first generation
    size_t recalled_count;

    float *population; // the last generation that was scored, then the hall of fame
    float *fitness;
    float *children;
    rollout_score *scores;
    float *survivors; // of the trial, and their scores in the other episodes
    rollout_score *survivor_scores;
    ranked_individual *ranking;
    size_t fit;
} ga;

static const char *const selections[] = {"tournament", "roulette", "truncation", NULL};
static const char *const crossovers[] = {"uniform", "one_point", "blend", NULL};

static const config_key keys[] = {
    {"population", KEY_INTEGER, .offset = offsetof(ga, rules.population), "256", 2, MAX_POPULATION,
     .help = "Individuals in a generation."},
    {"episodes", KEY_INTEGER, .offset = offsetof(ga, episodes), "32", 1, MAX_EPISODES,
     .help = "Episodes that each individual plays. Its fitness is its mean return."},
    {"elites", KEY_INTEGER, .offset = offsetof(ga, rules.elites), "1", 0, MAX_POPULATION,
     .help = "The best individuals, which pass on unchanged."},
    {"hall_of_fame", KEY_INTEGER, .offset = offsetof(ga, hall_of_fame), "0", 0, MAX_POPULATION,
     .help = "The best individuals of all earlier generations, which compete as parents with the "
             "fitness that they had, and play no more."},
    {"trial_episodes", KEY_INTEGER, .offset = offsetof(ga, trial_episodes), "0", 0, MAX_EPISODES,
     .help = "How many of the `episodes` are played first, as a trial; 0 for no trial."},
    {"drop_below", KEY_REAL, .offset = offsetof(ga, drop_below), "0", -1e30, 1e30,
     .help = "An individual whose mean return in the trial is below this plays no more, and has "
             "that as its fitness."},
    {"selection", KEY_CHOICE, .offset = offsetof(ga, rules.selection), "tournament",
     .choices = selections, .help = "How a parent is chosen."},
    {"roulette_doubling", KEY_REAL, .offset = offsetof(ga, roulette_doubling), "0", 0, 1e30,
     .help = "The gain in fitness that doubles a share of the roulette wheel. With 0, a share is "
             "the lead in fitness over the worst individual."},
    {"tournament_size", KEY_INTEGER, .offset = offsetof(ga, rules.tournament_size), "4", 1, 1024,
     .help = "Entrants in a tournament."},
    {"parents", KEY_INTEGER, .offset = offsetof(ga, rules.parents), "0", 0, MAX_POPULATION,
     .help =
         "How many of the best individuals may breed; 0 for all, or for a fifth under truncation."},
    {"random_parents", KEY_INTEGER, .offset = offsetof(ga, rules.random_parents), "0", 0,
     MAX_POPULATION,
     .help = "Individuals with random genes that join the parents. Each is a child's first parent "
             "as often as an average parent is."},
    {"crossover", KEY_CHOICE, .offset = offsetof(ga, rules.crossover), "uniform",
     .choices = crossovers,
     .help = "`blend` takes real genes from a point between the parents, and integer genes as "
             "`uniform` does."},
    {"crossover_rate", KEY_REAL, .offset = offsetof(ga, rules.crossover_rate), "0.3", 0, 1,
     .help = "The chance that a child has two parents."},
    {"mutation_rate", KEY_REAL, .offset = offsetof(ga, rules.mutation_rate), "0.1", 0, 1,
     .help = "The chance that each gene of a child changes."},
    {"mutation_size", KEY_REAL, .offset = offsetof(ga, rules.mutation_size), "0.3", 0, 1e6,
     .help = "The standard deviation of a real gene's change; for a `vector`, in halves of the "
             "action's range."},
    {"mutation_levels", KEY_INTEGER, .offset = offsetof(ga, rules.mutation_levels), "1", 1, 1000000,
     .help = "The most that an integer gene moves."},
    {"mutation_half_life", KEY_INTEGER, .offset = offsetof(ga, mutation_half_life), "0", 0, 1e9,
     .help = "Iterations after which `mutation_size` has fallen to a half (then a third, and so "
             "on); 0 keeps it."},
    {"target_fitness", KEY_REAL, KEY_FREE_ON_RESUME, offsetof(ga, target_fitness), .low = -1e30,
     1e30,
     .help = "If set, the run stops after the generation in which an individual's fitness reaches "
             "this."},
    {"experience", KEY_PATH, KEY_FREE_ON_RESUME | KEY_MAY_BE_NEW, offsetof(ga, experience_path),
     .help = "An [experience file](../kinds/evolution.md#the-experience-memory) (.h5), which seeds "
             "the first generation and gains the run's best. It is made if it is missing."},
    {"experience_recalled", KEY_INTEGER, KEY_FREE_ON_RESUME, offsetof(ga, experience_recalled), "4",
     0, MAX_ATTEMPTS,
     .help = "The most individuals that the first generation takes from the experience file."},
    {"experience_added", KEY_INTEGER, KEY_FREE_ON_RESUME, offsetof(ga, experience_added), "4", 0,
     MAX_WORLD_ATTEMPTS,
     .help = "How many of the last generation's best the experience file gains when the run ends."},
    {0},
};

const breeding_rules *ga_rules(const learner *self) {
    return &((const ga *)self->detail)->rules;
}

// The individuals that are ranked.
static size_t pool_size(const ga *own) {
    return (size_t)(own->rules.population + own->hall_of_fame);
}

static stampede_status check_counts(const learner *self, const config_file *config,
                                    stampede_error *error) {
    const ga *own = self->detail;
    const breeding_rules *rules = &own->rules;
    if (own->trial_episodes >= own->episodes)
        return BAD_INPUT(error,
                         "%s: 'learner.trial_episodes' leaves no episodes to spare. Make it less "
                         "than 'learner.episodes', %d.",
                         config_where(config, "learner", "trial_episodes"), (int)own->episodes);
    if (rules->elites >= rules->population)
        return BAD_INPUT(error,
                         "%s: 'learner.elites' leaves no room for children. Make it less "
                         "than the population, %d.",
                         config_where(config, "learner", "elites"), (int)rules->population);
    if ((size_t)rules->parents > pool_size(own))
        return BAD_INPUT(error,
                         "%s: 'learner.parents' is more than the population. Give at most %d.",
                         config_where(config, "learner", "parents"), (int)pool_size(own));
    // Two generations, and two more copies while a checkpoint is written.
    return learner_check_memory(self, config, pool_size(own), 4, 0, error);
}

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    ga *own = self->detail;
    TRY(check_counts(self, config, error));
    if (own->rules.parents == 0 && own->rules.selection == SELECT_TRUNCATION)
        own->rules.parents = (own->rules.population + 4) / 5;
    const size_t count = pool_size(own);
    const size_t tried = own->trial_episodes > 0 ? count : 1;
    const size_t bytes = (size_t)self->trainee->gene_count * sizeof(float);
    own->population = arena_take(&self->pool, count, bytes);
    own->children = arena_take(&self->pool, count, bytes);
    own->fitness = arena_take(&self->pool, count, sizeof *own->fitness);
    own->scores = arena_take(&self->pool, count, sizeof *own->scores);
    own->ranking = arena_take(&self->pool, count, sizeof *own->ranking);
    own->survivors = arena_take(&self->pool, tried, bytes);
    own->survivor_scores = arena_take(&self->pool, tried, sizeof *own->survivor_scores);
    const bool made = own->population && own->children && own->fitness && own->scores &&
                      own->ranking && own->survivors && own->survivor_scores;
    return made ? STAMPEDE_OK : NO_MEMORY(error);
}

// Only the first generation uses what is recalled, so a resume does not depend on the file.
static stampede_status start(learner *self, engine *device, const scenario *world,
                             stampede_error *error) {
    (void)device;
    ga *own = self->detail;
    if (!own->experience_path)
        return STAMPEDE_OK;
    const int64_t room = own->rules.population - (self->trainee->genes_are_set ? 1 : 0);
    const size_t most = (size_t)(own->experience_recalled < room ? own->experience_recalled : room);
    own->recalled =
        arena_take(&self->pool, most, (size_t)self->trainee->gene_count * sizeof(float));
    if (!own->recalled)
        return NO_MEMORY(error);
    TRY(experience_open(&own->memory, own->experience_path, self->trainee, world, error));
    return experience_recall(&own->memory, most, own->recalled, &own->recalled_count, error);
}

// What was recalled takes the last places, since the first may hold the controller's own genes.
static void make_first_generation(learner *self, const breeding *how) {
    ga *own = self->detail;
    const size_t genes = (size_t)self->trainee->gene_count;
    breed_first(how, own->children);
    if (own->recalled_count > 0)
        memcpy(own->children + ((size_t)own->rules.population - own->recalled_count) * genes,
               own->recalled, own->recalled_count * genes * sizeof(float));
}

static void rank_pool(ga *own, int threads) {
    own->fit = breed_rank_on(threads, own->fitness, pool_size(own), own->ranking);
    if (own->roulette_doubling > 0.0f)
        breed_scale_wheel(own->ranking, own->fit, own->roulette_doubling);
}

static bool survives(const ga *own, size_t child) {
    return own->scores[child].mean_return >= own->drop_below;
}

// The score of the trial and the other episodes together.
static rollout_score joined(const ga *own, rollout_score trial, rollout_score rest) {
    if (rest.faulty_episode != NO_EPISODE)
        return rest;
    const float share = (float)own->trial_episodes / (float)own->episodes;
    rest.mean_return = share * trial.mean_return + (1.0f - share) * rest.mean_return;
    rest.success_rate = share * trial.success_rate + (1.0f - share) * rest.success_rate;
    return rest;
}

typedef struct {
    const ga *own;
    const breeding *how;
} nursery;

static void breed_children(void *context, size_t first, size_t count) {
    const nursery *at = context;
    const ga *own = at->own;
    breed_slice(at->how, own->population, own->ranking, own->fit, own->children, first, count);
}

// It breeds them too, but for the first generation.
static stampede_status score_children(learner *self, const learner_step *step, const breeding *how,
                                      stampede_error *error) {
    ga *own = self->detail;
    const size_t count = (size_t)own->rules.population;
    const size_t genes = (size_t)self->trainee->gene_count;
    const int64_t first = own->trial_episodes > 0 ? own->trial_episodes : own->episodes;
    rollout_request request =
        learner_request(step, (rollout_request){own->children, count, (uint32_t)first});
    const slice_breeder breeder = {breed_children, &(nursery){own, how}, genes};
    TRY(step->iteration == 0
            ? rollout_score_all(step->episodes, &request, own->scores, error)
            : score_while_breeding(step->episodes, &request, &breeder, own->scores, error));
    if (own->trial_episodes == 0)
        return STAMPEDE_OK;

    request.genes = own->survivors;
    request.individuals = 0;
    request.first_episode = (uint32_t)first;
    request.episodes = (uint32_t)(own->episodes - first);
    for (size_t i = 0; i < count; i++) {
        if (survives(own, i))
            memcpy(own->survivors + request.individuals++ * genes, own->children + i * genes,
                   genes * sizeof(float));
    }
    TRY(rollout_score_all(step->episodes, &request, own->survivor_scores, error));
    for (size_t i = 0, next = 0; i < count; i++) {
        if (survives(own, i))
            own->scores[i] = joined(own, own->scores[i], own->survivor_scores[next++]);
    }
    return STAMPEDE_OK;
}

// Puts the best of the last ranking after the children. An empty place holds legal genes that
// never breed.
static void fill_hall(learner *self) {
    ga *own = self->detail;
    const size_t genes = (size_t)self->trainee->gene_count;
    for (size_t rank = 0; rank < (size_t)own->hall_of_fame; rank++) {
        const size_t place = (size_t)own->rules.population + rank;
        const bool taken = rank < own->fit;
        memcpy(own->children + place * genes,
               taken ? own->population + own->ranking[rank].individual * genes : own->children,
               genes * sizeof(float));
        own->fitness[place] = taken ? own->ranking[rank].fitness : -INFINITY;
    }
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    ga *own = self->detail;
    const size_t count = (size_t)own->rules.population;
    breeding_rules rules = own->rules;
    if (own->mutation_half_life > 0)
        rules.mutation_size /= 1.0f + (float)step->iteration / (float)own->mutation_half_life;
    const breeding how = {&rules, self->trainee, step->seed, step->iteration, step->threads};
    if (step->iteration == 0)
        make_first_generation(self, &how);
    TRY(score_children(self, step, &how, error));
    *report = learner_summarise(own->scores, count);
    if (report->faulty_individuals == count)
        return STAMPEDE_OK;

    fill_hall(self);
    float *parents = own->population;
    own->population = own->children;
    own->children = parents;
    for (size_t i = 0; i < count; i++)
        own->fitness[i] = own->scores[i].mean_return;
    rank_pool(own, step->threads);
    if (step->iteration == 0 && own->experience_path)
        format_into(report->news, sizeof report->news, "recalled %zu attempts from %s",
                    own->recalled_count, own->experience_path);
    return STAMPEDE_OK;
}

static bool has_finished(const learner *self) {
    const ga *own = self->detail;
    return own->ranking[0].fitness >= own->target_fitness;
}

static stampede_status conclude(learner *self, stampede_error *error) {
    const ga *own = self->detail;
    if (!own->experience_path || own->experience_added == 0)
        return STAMPEDE_OK;
    attempt best[MAX_WORLD_ATTEMPTS];
    size_t count = 0;
    for (; count < (size_t)own->experience_added && count < own->fit; count++) {
        const ranked_individual *ranked = &own->ranking[count];
        best[count] =
            (attempt){own->population + ranked->individual * (size_t)self->trainee->gene_count,
                      ranked->fitness, own->memory.world};
    }
    return experience_add(&own->memory, best, count, error);
}

static size_t nominate(learner *self, size_t most, float *genes) {
    const ga *own = self->detail;
    return breed_copy_best(own->ranking, own->fit, most, own->population,
                           (size_t)self->trainee->gene_count, genes);
}

static void expose(const learner *self, archive *store, const char *group) {
    const ga *own = self->detail;
    const size_t count = pool_size(own);
    archive_add_matrix(store, group, "population", ARRAY_FLOAT32, own->population, count,
                       (size_t)self->trainee->gene_count);
    archive_add_vector(store, group, "fitness", ARRAY_FLOAT32, own->fitness, count);
}

static bool accept_state(learner *self) {
    ga *own = self->detail;
    const size_t count = pool_size(own);
    for (size_t i = 0; i < count; i++) {
        if (!controller_genes_are_legal(self->trainee,
                                        own->population + i * (size_t)self->trainee->gene_count))
            return false;
    }
    rank_pool(own, 1);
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
    .league_defaults = (const config_default[]){{0}},
    .start = start,
    .has_finished = has_finished,
    .conclude = conclude,
};
