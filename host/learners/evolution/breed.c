#include "host/learners/evolution/breed.h"

#include "host/base/threads.h"
#include "host/learners/evolution/child_stream.h"

enum {
    // Children whose parents are chosen together, so that the reads from memory overlap.
    LITTER = 8,
    CACHE_LINE_GENES = 16,
    MOST_PREFETCHED_GENES = 256, // the processor reads further ahead by itself
};

static size_t spin_wheel(const ranked_individual *ranking, size_t fit, child_stream *random) {
    const double total = ranking[fit - 1].wheel;
    if (total == 0.0)
        return stream_below(random, fit);
    const double mark = total * ((double)stream_word(random) * 0x1p-32);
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
                          child_stream *random) {
    if (rules->selection == SELECT_ROULETTE)
        return spin_wheel(ranking, fit, random);
    if (rules->selection == SELECT_TRUNCATION)
        return stream_below(random, fit);
    size_t best = fit;
    for (int64_t entrant = 0; entrant < rules->tournament_size; entrant++) {
        const size_t rank = stream_below(random, fit);
        best = rank < best ? rank : best;
    }
    return best;
}

// Truncation may leave as few as two parents, so there a mate is never the first parent again.
static size_t select_mate(const breeding_rules *rules, const ranked_individual *ranking, size_t fit,
                          size_t first, child_stream *random) {
    if (rules->selection != SELECT_TRUNCATION || fit < 2)
        return select_rank(rules, ranking, fit, random);
    return (first + 1 + stream_below(random, fit - 1)) % fit;
}

// `child` starts as a copy of the other parent.
static void cross(const breeding *how, const float *mate, float *child, child_stream *random) {
    const size_t count = (size_t)how->trainee->gene_count;
    if (how->rules->crossover == CROSS_ONE_POINT) {
        const size_t cut = 1 + stream_below(random, count - 1);
        memcpy(child + cut, mate + cut, (count - cut) * sizeof *child);
        return;
    }
    const bool blend = how->rules->crossover == CROSS_BLEND;
    const float share = stream_uniform(random);
    for (size_t first = 0; first < count; first += 32) {
        const size_t run = count - first < 32 ? count - first : 32;
        uint32_t coins = stream_word(random) & (UINT32_MAX >> (32 - run));
        for (size_t gene = first; blend && gene < first + run; gene++) {
            const gene_spec *spec = &how->trainee->gene_specs[gene];
            if (spec->is_integer)
                continue;
            child[gene] = stampede_clamp(child[gene] + share * (mate[gene] - child[gene]),
                                         spec->low, spec->high);
            coins &= ~(1U << (gene - first));
        }
        for (; coins; coins &= coins - 1) {
            const size_t gene = first + (size_t)__builtin_ctz(coins);
            child[gene] = mate[gene];
        }
    }
}

static float mutated(const breeding_rules *rules, const gene_spec *spec, float gene,
                     child_stream *random) {
    const float size = rules->mutation_size * (spec->fills_range ? spec->spread : 1.0f);
    if (!spec->is_integer)
        return stampede_clamp(gene + size * stream_normal(random), spec->low, spec->high);
    // Any other level within reach, so that a gene at the end of its range does not stick there.
    const float low = stampede_max(gene - (float)rules->mutation_levels, spec->low);
    const float high = stampede_min(gene + (float)rules->mutation_levels, spec->high);
    const float other = low + (float)stream_below(random, (size_t)(high - low));
    return low == high ? gene : other < gene ? other : other + 1.0f;
}

// Draws the gaps between mutated genes, so the cost follows their number and not the genes'.
static void mutate(const breeding *how, float *child, child_stream *random) {
    const float rate = how->rules->mutation_rate;
    if (rate <= 0.0f)
        return;
    // 1 - rate loses a small rate's digits; there the logarithm is nearly -rate.
    const float log_spared = rate < 1e-3f ? -rate : stampede_log(1.0f - rate);
    const size_t count = (size_t)how->trainee->gene_count;
    for (size_t gene = 0;; gene++) {
        const float gap = rate < 1.0f ? stream_log(random) / log_spared : 0.0f;
        if (gap >= (float)(count - gene))
            return;
        gene += (size_t)stampede_max(gap, 0.0f);
        child[gene] = mutated(how->rules, &how->trainee->gene_specs[gene], child[gene], random);
    }
}

static float random_gene(const gene_spec *spec, child_stream *random) {
    const float range = spec->high - spec->low;
    if (spec->is_integer)
        return spec->low + (float)stream_below(random, (size_t)range + 1);
    return stampede_clamp(spec->fills_range ? spec->low + range * stream_uniform(random)
                                            : spec->spread * stream_normal(random),
                          spec->low, spec->high);
}

static void make_random(const controller *trainee, float *child, child_stream *random) {
    for (int gene = 0; gene < trainee->gene_count; gene++)
        child[gene] = random_gene(&trainee->gene_specs[gene], random);
}

static void make_first(const breeding *how, size_t number, float *child) {
    const controller *trainee = how->trainee;
    child_stream random;
    stream_start(&random, how->seed, how->iteration, number);
    if (trainee->genes_are_set) {
        memcpy(child, trainee->genes, (size_t)trainee->gene_count * sizeof *child);
        if (number > 0)
            mutate(how, child, &random);
        return;
    }
    make_random(trainee, child, &random);
}

// Starting threads costs more than breeding a small population.
static int threads_for(const breeding *how) {
    const double genes = (double)how->rules->population * how->trainee->gene_count;
    return threads_for_work(how->threads, 4.0 * genes);
}

void breed_first(const breeding *how, float *children) {
    const size_t count = (size_t)how->trainee->gene_count;
#pragma omp parallel for num_threads(threads_for(how))
    for (size_t child = 0; child < (size_t)how->rules->population; child++)
        make_first(how, child, children + child * count);
    threads_rest();
}

// Those that breed.
typedef struct {
    const float *genes;
    const ranked_individual *ranking;
    size_t fit, elites;
} parent_pool;

static const float *parent_at(const breeding *how, const parent_pool *pool, size_t rank) {
    return pool->genes + pool->ranking[rank].individual * (size_t)how->trainee->gene_count;
}

// `child` starts as a copy of the parent of this rank.
static void vary(const breeding *how, const parent_pool *pool, size_t rank, float *child,
                 child_stream *random) {
    const breeding_rules *rules = how->rules;
    // A random parent is made in the child's place. Nothing is known of it, so it is chosen as
    // often as the average of the others.
    const size_t strangers = (size_t)rules->random_parents;
    if (strangers > 0 && stream_below(random, pool->fit + strangers) < strangers)
        make_random(how->trainee, child, random);
    if (stream_uniform(random) < rules->crossover_rate) {
        const size_t mate = select_mate(rules, pool->ranking, pool->fit, rank, random);
        cross(how, parent_at(how, pool, mate), child, random);
    }
    mutate(how, child, random);
}

static void make_litter(const breeding *how, const parent_pool *pool, size_t first, size_t count,
                        float *children) {
    const size_t genes = (size_t)how->trainee->gene_count;
    child_stream streams[LITTER];
    size_t ranks[LITTER];
    for (size_t i = 0; i < count; i++) {
        stream_start(&streams[i], how->seed, how->iteration, first + i);
        ranks[i] = first + i < pool->elites
                       ? first + i
                       : select_rank(how->rules, pool->ranking, pool->fit, &streams[i]);
        __builtin_prefetch(&pool->ranking[ranks[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        const float *parent = parent_at(how, pool, ranks[i]);
        for (size_t gene = 0; gene < genes && gene < MOST_PREFETCHED_GENES;
             gene += CACHE_LINE_GENES)
            __builtin_prefetch(parent + gene);
    }
    for (size_t i = 0; i < count; i++) {
        float *child = children + (first + i) * genes;
        memcpy(child, parent_at(how, pool, ranks[i]), genes * sizeof *child);
        if (first + i >= pool->elites)
            vary(how, pool, ranks[i], child, &streams[i]);
    }
}

void breed_slice(const breeding *how, const float *parents, const ranked_individual *ranking,
                 size_t fit, float *children, size_t first, size_t count) {
    const size_t most = (size_t)how->rules->parents;
    const size_t elites = (size_t)how->rules->elites;
    const parent_pool pool = {parents, ranking, most > 0 && most < fit ? most : fit,
                              elites < fit ? elites : fit};
    const size_t end = first + count;
#pragma omp parallel for num_threads(threads_for(how)) schedule(guided)
    for (size_t child = first; child < end; child += LITTER)
        make_litter(how, &pool, child, end - child < LITTER ? end - child : LITTER, children);
    threads_rest();
}

void breed_next(const breeding *how, const float *parents, const ranked_individual *ranking,
                size_t fit, float *children) {
    breed_slice(how, parents, ranking, fit, children, 0, (size_t)how->rules->population);
}
