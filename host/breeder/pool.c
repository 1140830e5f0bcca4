#include "host/breeder/pool.h"

#include <math.h>
#include <string.h>

// The share of its weight that a score keeps from one generation to the next.
#define FADING 0.5f

#define FIELD(name) .offset = offsetof(play_rules, name)

static const config_key keys[] = {
    {"candidates", KEY_INTEGER, FIELD(candidates), "16", 3, PLAY_MOST_CANDIDATES,
     .help = "In a generation: the elites, the shipped controller, and children."},
    {"elites", KEY_INTEGER, FIELD(elites), "2", 1, PLAY_MOST_CANDIDATES - 2,
     .help = "The best of all generations, which play again."},
    {"parents", KEY_INTEGER, FIELD(parents), "0", 0, PLAY_MOST_CANDIDATES,
     .help =
         "The best candidates, from which each child's parents are drawn; 0 for a third of them."},
    {"segments", KEY_INTEGER, FIELD(segments), "30", 1, PLAY_MOST_SEGMENTS,
     .help = "That each candidate plays before the next generation is bred."},
    {"crossover_rate", KEY_REAL, FIELD(crossover_rate), "1", 0, 1,
     .help = "The chance that a child has two parents."},
    {"mutation_rate", KEY_REAL, FIELD(mutation_rate), "0.05", 0, 1,
     .help = "The chance that each gene of a child changes."},
    {"mutation_size", KEY_REAL, FIELD(mutation_size), "0.05", 0, 1e6,
     .help = "The standard deviation of a real gene's change."},
    {"mutation_levels", KEY_INTEGER, FIELD(mutation_levels), "1", 1, 1000000,
     .help = "The most that an integer gene moves."},
    {0},
};

stampede_status play_rules_take(play_rules *rules, config_file *config, stampede_error *error) {
    TRY(config_check_keys(config, "", (const config_key *const[]){keys, NULL}, error));
    TRY(config_take_all(config, "", keys, rules, error));
    if (rules->elites + 2 > rules->candidates)
        return BAD_INPUT(
            error,
            "%s: %d candidates leave no room for a child beside %d elites and the "
            "shipped controller. Give at least %d, or fewer elites.",
            config_where(config, "", config_find(config, "", "elites") ? "elites" : "candidates"),
            (int)rules->candidates, (int)rules->elites, (int)rules->elites + 2);
    if (rules->parents >= rules->candidates)
        return BAD_INPUT(error,
                         "%s: if every candidate is a parent, none is favoured. Give at most %d.",
                         config_where(config, "", "parents"), (int)rules->candidates - 1);
    if (rules->parents == 0)
        rules->parents = (rules->candidates + 2) / 3;
    return STAMPEDE_OK;
}

static breeding_rules rules_for(const play_rules *rules, int64_t children) {
    return (breeding_rules){.population = children,
                            .selection = SELECT_TRUNCATION,
                            .parents = rules->parents,
                            .crossover = CROSS_UNIFORM,
                            .crossover_rate = rules->crossover_rate,
                            .mutation_rate = rules->mutation_rate,
                            .mutation_size = rules->mutation_size,
                            .mutation_levels = rules->mutation_levels};
}

void play_pool_start(const play_rules *rules, const controller *shipped, uint64_t seed,
                     play_pool *first) {
    *first = (play_pool){1, rules->candidates, (int)rules->candidates, .genes = first->genes};
    for (int i = 0; i < first->count; i++)
        first->tags[i] = i;
    const breeding_rules all = rules_for(rules, rules->candidates);
    breed_first(&(breeding){&all, shipped, seed, 0, 1}, first->genes);
}

// Old fitnesses are moved by what the veterans have gained or lost together, which is the world's
// doing, and then averaged with the new scores.
static void judge(const play_pool *pool, const float *scores, float *fitness) {
    double drift = 0.0;
    double weight = 0.0;
    for (int i = 0; i < pool->count; i++) {
        if (pool->evidence[i] > 0.0f && isfinite(scores[i])) {
            drift += pool->evidence[i] * ((double)scores[i] - pool->fitness[i]);
            weight += pool->evidence[i];
        }
    }
    for (int i = 0; i < pool->count; i++) {
        const double old = pool->fitness[i] + (weight > 0.0 ? drift / weight : 0.0);
        fitness[i] = (float)((scores[i] + pool->evidence[i] * old) / (1.0 + pool->evidence[i]));
    }
}

static void keep(const play_pool *last, size_t from, float fitness, size_t genes, play_pool *next) {
    const int to = next->count++;
    next->tags[to] = last->tags[from];
    memcpy(next->genes + (size_t)to * genes, last->genes + from * genes, genes * sizeof(float));
    next->fitness[to] = isfinite(fitness) ? fitness : 0.0f;
    next->evidence[to] = isfinite(fitness) ? FADING * (last->evidence[from] + 1.0f) : 0.0f;
}

int play_pool_breed(const play_rules *rules, const controller *shipped, uint64_t seed,
                    const play_pool *last, const float *scores, play_pool *next) {
    float fitness[PLAY_MOST_CANDIDATES];
    ranked_individual ranking[PLAY_MOST_CANDIDATES];
    judge(last, scores, fitness);
    const size_t fit = breed_rank(fitness, (size_t)last->count, ranking);
    if (fit == 0)
        return -1;
    const size_t genes = (size_t)shipped->gene_count;
    *next = (play_pool){last->number + 1, last->next_tag, .genes = next->genes};
    for (size_t rank = 0; rank < (size_t)last->count; rank++) {
        const size_t from = ranking[rank].individual;
        if ((rank < fit && rank < (size_t)rules->elites) || last->tags[from] == 0)
            keep(last, from, fitness[from], genes, next);
    }
    const breeding_rules rest = rules_for(rules, rules->candidates - next->count);
    breed_next(&(breeding){&rest, shipped, seed, (uint32_t)last->number, 1}, last->genes, ranking,
               fit, next->genes + (size_t)next->count * genes);
    for (; next->count < rules->candidates; next->count++)
        next->tags[next->count] = next->next_tag++;
    return (int)ranking[0].individual;
}
