#include "host/learners/elites/line.h"

#include "host/base/threads.h"
#include "host/learners/evolution/breed.h"
#include "kernels/base/random.h"

// A normal number for every gene would cost several times as much as all else in an iteration of a
// quick task. So a run of genes takes the difference of two runs from a table of normal numbers,
// which fits the first cache. One random word chooses among 16 million such differences.
enum {
    NOISE_STARTS = 1 << 12,
    NOISE_RUN = 128,
    LITTER = 64,    // children whose parents are chosen together
    LOOK_AHEAD = 2, // children, whose parents are fetched from memory meanwhile
    CACHE_LINE_GENES = 16,
    MOST_PREFETCHED_GENES = 128,
};

stampede_status line_create(line_breeder *self, arena *pool, const controller *trainee,
                            stampede_error *error) {
    const size_t count = self->gene_count = (size_t)trainee->gene_count;
    self->deviations = arena_take(pool, count, sizeof *self->deviations);
    self->lows = arena_take(pool, count, sizeof *self->lows);
    self->highs = arena_take(pool, count, sizeof *self->highs);
    self->integers = arena_take(pool, count, sizeof *self->integers);
    self->noise = arena_take(pool, NOISE_STARTS + NOISE_RUN, sizeof *self->noise);
    if (!self->deviations || !self->lows || !self->highs || !self->integers || !self->noise)
        return NO_MEMORY(error);
    for (size_t gene = 0; gene < count; gene++) {
        const gene_spec *spec = &trainee->gene_specs[gene];
        self->deviations[gene] = self->mutation_size * gene_unit(spec);
        self->lows[gene] = spec->low;
        self->highs[gene] = spec->high;
        if (spec->is_integer)
            self->integers[self->integer_count++] = (uint32_t)gene;
    }
    for (uint32_t i = 0; i < NOISE_STARTS + NOISE_RUN; i++) {
        uint32_t words[4] = {i, 0, 0, 0};
        stampede_philox(0, 0, words);
        self->noise[i] = stampede_sqrt(0.5f) * stampede_words_normal(words[0], words[1]);
    }
    return STAMPEDE_OK;
}

// One child's random words. Unlike a child_random it needs no key of its own, which costs as much
// as four words.
typedef struct {
    const uint32_t *key;
    uint32_t child, drawn, words[4];
} draws;

static inline uint32_t draw(draws *self) {
    if (self->drawn % 4 == 0) {
        uint32_t words[4] = {self->drawn / 4, self->child, 0, 0};
        stampede_philox(self->key[0], self->key[1], words);
        memcpy(self->words, words, sizeof words);
    }
    return self->words[self->drawn++ % 4];
}

STAMPEDE_FUNCTION void vary(const line_breeder *self, const float *restrict parent,
                            const float *restrict mate, draws *random, float *restrict child) {
    const float *restrict deviations = self->deviations;
    const float *restrict lows = self->lows, *restrict highs = self->highs;
    const uint32_t choice = draw(random);
    const float along = self->line_size * (self->noise[choice % NOISE_STARTS] -
                                           self->noise[choice / NOISE_STARTS % NOISE_STARTS]);
    for (size_t first = 0; first < self->gene_count; first += NOISE_RUN) {
        const size_t run =
            self->gene_count - first < NOISE_RUN ? self->gene_count - first : NOISE_RUN;
        const uint32_t word = draw(random);
        const float *restrict plus = self->noise + word % NOISE_STARTS;
        const float *restrict minus = self->noise + word / NOISE_STARTS % NOISE_STARTS;
#pragma omp simd
        for (size_t i = 0; i < run; i++) {
            const size_t gene = first + i;
            const float moved = parent[gene] + along * (mate[gene] - parent[gene]) +
                                deviations[gene] * (plus[i] - minus[i]);
            const float raised = moved > lows[gene] ? moved : lows[gene];
            child[gene] = raised < highs[gene] ? raised : highs[gene];
        }
    }
    // Rounding at random keeps the mean, so a step of a tenth changes one gene in ten.
    for (size_t i = 0; i < self->integer_count; i++) {
        float *gene = &child[self->integers[i]];
        const float below = stampede_floor(*gene);
        *gene = below + (stampede_word_uniform(draw(random)) < *gene - below ? 1.0f : 0.0f);
    }
}

STAMPEDE_FUNCTION const float *choose_parent(const holders *parents, draws *random) {
    return holders_genes(
        parents, parents->held[stampede_word_below(draw(random), (uint32_t)parents->held_count)]);
}

STAMPEDE_FUNCTION void prefetch(const float *const pair[2], size_t genes) {
    for (size_t gene = 0; gene < genes && gene < MOST_PREFETCHED_GENES; gene += CACHE_LINE_GENES) {
        __builtin_prefetch(pair[0] + gene);
        __builtin_prefetch(pair[1] + gene);
    }
}

typedef struct {
    const line_breeder *breeder;
    const controller *trainee;
    const holders *parents;
    uint32_t key[2];
    size_t count;
    float *children;
} brood;

STAMPEDE_FUNCTION void make_litter(const brood *all, size_t first) {
    const size_t count = all->count - first < LITTER ? all->count - first : LITTER;
    draws random[LITTER];
    const float *pairs[LITTER][2];
    for (size_t i = 0; i < count; i++) {
        random[i] = (draws){all->key, (uint32_t)(first + i)};
        for (int side = 0; side < 2; side++)
            pairs[i][side] = all->parents->held_count > 0 ? choose_parent(all->parents, &random[i])
                                                          : all->trainee->genes;
    }
    const size_t genes = all->breeder->gene_count;
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            prefetch(pairs[i + LOOK_AHEAD], genes);
        vary(all->breeder, pairs[i][0], pairs[i][1], &random[i],
             all->children + (first + i) * genes);
    }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void make_litter_with_avx2(const brood *all, size_t first) {
    make_litter(all, first);
}
#endif

static void make_litter_quickly(const brood *all, size_t first) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        make_litter_with_avx2(all, first);
        return;
    }
#endif
    make_litter(all, first);
}

void line_breed(const line_breeder *self, const controller *trainee, const holders *parents,
                const learner_step *step, size_t count, float *children) {
    if (parents->held_count == 0 && !trainee->genes_are_set) {
        const breeding_rules rules = {.population = (int64_t)count};
        breed_first(&(breeding){&rules, trainee, step->seed, step->iteration, step->threads},
                    children);
        return;
    }
    brood all = {self, trainee, parents, .count = count, children};
    learner_key(step, 0, all.key);
    const int threads =
        threads_for_work(step->threads, (double)count * (40.0 + (double)self->gene_count));
#pragma omp parallel for num_threads(threads) schedule(static)
    for (size_t child = 0; child < count; child += LITTER)
        make_litter_quickly(&all, child);
    if (threads > 1)
        threads_rest();
    if (parents->held_count == 0)
        memcpy(children, trainee->genes, self->gene_count * sizeof *children);
}
