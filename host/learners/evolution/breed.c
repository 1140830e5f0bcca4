#include "host/learners/evolution/breed.h"

#include <stdlib.h>

#include "host/base/threads.h"
#include "host/learners/child_random.h"

static int best_first(const void *first, const void *second) {
    const ranked_individual *a = first;
    const ranked_individual *b = second;
    if (a->fitness != b->fitness)
        return a->fitness > b->fitness ? -1 : 1;
    return (a->individual > b->individual) - (a->individual < b->individual);
}

size_t breed_rank(const float *fitness, size_t population, ranked_individual *ranking) {
    size_t fit = 0;
    for (size_t i = 0; i < population; i++) {
        const bool finite = stampede_is_finite(fitness[i]);
        ranking[i] = (ranked_individual){finite ? fitness[i] : -INFINITY, (uint32_t)i, 0.0};
        fit += finite ? 1 : 0;
    }
    qsort(ranking, population, sizeof *ranking, best_first);
    // Returns may be negative, so a share of the wheel is the lead over the worst.
    double wheel = 0.0;
    for (size_t rank = 0; rank < fit; rank++) {
        wheel += (double)ranking[rank].fitness - (double)ranking[fit - 1].fitness;
        ranking[rank].wheel = wheel;
    }
    return fit;
}

size_t breed_copy_best(const ranked_individual *ranking, size_t fit, size_t most,
                       const float *population, size_t gene_count, float *genes) {
    size_t rank = 0;
    for (; rank < most && rank < fit; rank++)
        memcpy(genes + rank * gene_count, population + ranking[rank].individual * gene_count,
               gene_count * sizeof *genes);
    return rank;
}

void breed_scale_wheel(ranked_individual *ranking, size_t fit, float doubling) {
    double wheel = 0.0;
    for (size_t rank = 0; rank < fit; rank++) {
        const double behind =
            ((double)ranking[0].fitness - (double)ranking[rank].fitness) / doubling;
        wheel += stampede_exp(-0.693147182f * (float)fmin(behind, 1000.0));
        ranking[rank].wheel = wheel;
    }
}

static size_t spin_wheel(const ranked_individual *ranking, size_t fit, child_random *random) {
    const double total = ranking[fit - 1].wheel;
    if (total == 0.0)
        return next_below(random, fit);
    const double mark = total * ((double)next_word(random) * 0x1p-32);
    size_t low = 0;
    for (size_t high = fit - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (ranking[middle].wheel > mark)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static size_t select_rank(const breeding_rules *rules, const ranked_individual *ranking, size_t fit,
                          child_random *random) {
    if (rules->selection == SELECT_ROULETTE)
        return spin_wheel(ranking, fit, random);
    if (rules->selection == SELECT_TRUNCATION)
        return next_below(random, fit);
    size_t best = fit;
    for (int64_t entrant = 0; entrant < rules->tournament_size; entrant++) {
        const size_t rank = next_below(random, fit);
        best = rank < best ? rank : best;
    }
    return best;
}

// Truncation may leave as few as two parents, so there a mate is never the first parent again.
static size_t select_mate(const breeding_rules *rules, const ranked_individual *ranking, size_t fit,
                          size_t first, child_random *random) {
    if (rules->selection != SELECT_TRUNCATION || fit < 2)
        return select_rank(rules, ranking, fit, random);
    return (first + 1 + next_below(random, fit - 1)) % fit;
}

// `child` starts as a copy of the other parent.
static void cross(const breeding *how, const float *mate, float *child, child_random *random) {
    const size_t count = (size_t)how->brain->gene_count;
    if (how->rules->crossover == CROSS_ONE_POINT) {
        const size_t cut = 1 + next_below(random, count - 1);
        memcpy(child + cut, mate + cut, (count - cut) * sizeof *child);
        return;
    }
    const float *const sources[2] = {child, mate}; // an index, as a branch here cannot be predicted
    const bool blend = how->rules->crossover == CROSS_BLEND;
    const float share = next_uniform(random);
    uint32_t coins = 0;
    for (size_t gene = 0; gene < count; gene++, coins >>= 1) {
        const gene_spec *spec = &how->brain->gene_specs[gene];
        if (gene % 32 == 0)
            coins = next_word(random);
        if (blend && !spec->is_integer)
            child[gene] = stampede_clamp(child[gene] + share * (mate[gene] - child[gene]),
                                         spec->low, spec->high);
        else
            child[gene] = sources[coins & 1U][gene];
    }
}

static float mutated(const breeding_rules *rules, const gene_spec *spec, float gene,
                     child_random *random) {
    const float size = rules->mutation_size * (spec->fills_range ? spec->spread : 1.0f);
    if (!spec->is_integer)
        return stampede_clamp(gene + size * next_normal(random), spec->low, spec->high);
    // Any other level within reach, so that a gene at the end of its range does not stick there.
    const float low = stampede_max(gene - (float)rules->mutation_levels, spec->low);
    const float high = stampede_min(gene + (float)rules->mutation_levels, spec->high);
    const float other = low + (float)next_below(random, (size_t)(high - low));
    return low == high ? gene : other < gene ? other : other + 1.0f;
}

// Draws the gaps between mutated genes, so the cost follows their number and not the genes'.
static void mutate(const breeding *how, float *child, child_random *random) {
    const float rate = how->rules->mutation_rate;
    if (rate <= 0.0f)
        return;
    // 1 - rate loses a small rate's digits; there the logarithm is nearly -rate.
    const float log_spared = rate < 1e-3f ? -rate : stampede_log(1.0f - rate);
    const size_t count = (size_t)how->brain->gene_count;
    for (size_t gene = 0;; gene++) {
        const float gap =
            rate < 1.0f ? stampede_log(1.0f - next_uniform(random)) / log_spared : 0.0f;
        if (gap >= (float)(count - gene))
            return;
        gene += (size_t)stampede_max(gap, 0.0f);
        child[gene] = mutated(how->rules, &how->brain->gene_specs[gene], child[gene], random);
    }
}

static float random_gene(const gene_spec *spec, child_random *random) {
    const float range = spec->high - spec->low;
    if (spec->is_integer)
        return spec->low + (float)next_below(random, (size_t)range + 1);
    return stampede_clamp(spec->fills_range ? spec->low + range * next_uniform(random)
                                            : spec->spread * next_normal(random),
                          spec->low, spec->high);
}

static void make_random(const controller *brain, float *child, child_random *random) {
    for (int gene = 0; gene < brain->gene_count; gene++)
        child[gene] = random_gene(&brain->gene_specs[gene], random);
}

static void make_first(const breeding *how, size_t number, float *child) {
    const controller *brain = how->brain;
    child_random random = random_for(how->seed, how->iteration, number);
    if (brain->genes_are_set) {
        memcpy(child, brain->genes, (size_t)brain->gene_count * sizeof *child);
        if (number > 0)
            mutate(how, child, &random);
        return;
    }
    make_random(brain, child, &random);
}

// Starting threads costs more than breeding a small population.
static int threads_for(const breeding *how) {
    const double genes = (double)how->rules->population * how->brain->gene_count;
    return threads_for_work(how->threads, 15.0 * genes);
}

void breed_first(const breeding *how, float *children) {
    const size_t count = (size_t)how->brain->gene_count;
#pragma omp parallel for num_threads(threads_for(how))
    for (size_t child = 0; child < (size_t)how->rules->population; child++)
        make_first(how, child, children + child * count);
    threads_rest();
}

static void make_child(const breeding *how, const float *parents, const ranked_individual *ranking,
                       size_t fit, size_t number, float *child) {
    const breeding_rules *rules = how->rules;
    const size_t count = (size_t)how->brain->gene_count;
    child_random random = random_for(how->seed, how->iteration, number);
    const bool elite = number < (size_t)rules->elites && number < fit;
    fit = rules->parents > 0 && (size_t)rules->parents < fit ? (size_t)rules->parents : fit;
    const size_t rank = elite ? number : select_rank(rules, ranking, fit, &random);
    memcpy(child, parents + ranking[rank].individual * count, count * sizeof *child);
    if (elite)
        return;
    // A random parent is made in the child's place. Nothing is known of it, so it is chosen as
    // often as the average of the others.
    const size_t strangers = (size_t)rules->random_parents;
    if (strangers > 0 && next_below(&random, fit + strangers) < strangers)
        make_random(how->brain, child, &random);
    if (next_uniform(&random) < rules->crossover_rate) {
        const size_t mate = select_mate(rules, ranking, fit, rank, &random);
        cross(how, parents + ranking[mate].individual * count, child, &random);
    }
    mutate(how, child, &random);
}

void breed_slice(const breeding *how, const float *parents, const ranked_individual *ranking,
                 size_t fit, float *children, size_t first, size_t count) {
    const size_t genes = (size_t)how->brain->gene_count;
#pragma omp parallel for num_threads(threads_for(how))
    for (size_t child = first; child < first + count; child++)
        make_child(how, parents, ranking, fit, child, children + child * genes);
    threads_rest();
}

void breed_next(const breeding *how, const float *parents, const ranked_individual *ranking,
                size_t fit, float *children) {
    breed_slice(how, parents, ranking, fit, children, 0, (size_t)how->rules->population);
}
