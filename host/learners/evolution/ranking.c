// Ranks a population, as breed.h declares: a radix sort, which threads share, and the wheel.
#include "host/base/threads.h"
#include "host/learners/evolution/breed.h"
#include "kernels/base/exact_math.h"

enum {
    DIGITS = 256,
    MOST_PARTS = 16,
};

typedef struct {
    float fitness;
    uint32_t individual;
} entry;

// Until the wheel is filled in, each row has room for two entries. The sort goes back and forth
// between those sides, and so needs no memory of its own.
_Static_assert(sizeof(ranked_individual) == 2 * sizeof(entry), "a row holds two entries");

static entry entry_at(const ranked_individual *row, int side) {
    entry found;
    memcpy(&found, (const char *)row + (size_t)side * sizeof found, sizeof found);
    return found;
}

// Of a key that is least for the best fitness, and the same for both zeros.
static uint32_t digit_of(float fitness, int pass) {
    const uint32_t bits = stampede_float_bits(fitness + 0.0f);
    const uint32_t key = bits ^ (((bits >> 31) - 1U) >> 1);
    return (key >> (8 * pass)) % DIGITS;
}

// Orders the entries by one digit, and keeps the order of those that share it.
static void sort_pass(ranked_individual *rows, size_t count, int pass, int parts) {
    const int from = pass % 2;
    const size_t each = (count + (size_t)parts - 1) / (size_t)parts;
    uint32_t places[MOST_PARTS][DIGITS];
#pragma omp parallel for num_threads(parts) if (parts > 1)
    for (size_t part = 0; part < (size_t)parts; part++) {
        memset(places[part], 0, sizeof places[part]);
        for (size_t i = part * each; i < (part + 1) * each && i < count; i++)
            places[part][digit_of(entry_at(&rows[i], from).fitness, pass)]++;
    }
    for (uint32_t digit = 0, next = 0; digit < DIGITS; digit++) {
        for (int part = 0; part < parts; part++) {
            next += places[part][digit];
            places[part][digit] = next - places[part][digit];
        }
    }
#pragma omp parallel for num_threads(parts) if (parts > 1)
    for (size_t part = 0; part < (size_t)parts; part++) {
        for (size_t i = part * each; i < (part + 1) * each && i < count; i++) {
            const entry moved = entry_at(&rows[i], from);
            char *row = (char *)&rows[places[part][digit_of(moved.fitness, pass)]++];
            memcpy(row + (size_t)(1 - from) * sizeof moved, &moved, sizeof moved);
        }
    }
}

size_t breed_rank_on(int threads, const float *fitness, size_t population,
                     ranked_individual *ranking) {
    const int wanted = threads_for_work(threads, 25.0 * (double)population);
    const int parts = wanted < MOST_PARTS ? wanted : MOST_PARTS;
    size_t fit = 0;
#pragma omp parallel for num_threads(parts) if (parts > 1) reduction(+ : fit)
    for (size_t i = 0; i < population; i++) {
        const bool finite = stampede_is_finite(fitness[i]);
        ranking[i] = (ranked_individual){finite ? fitness[i] : -INFINITY, (uint32_t)i, 0.0};
        fit += finite ? 1 : 0;
    }
    for (int pass = 0; pass < 4; pass++)
        sort_pass(ranking, population, pass, parts);
    if (parts > 1)
        threads_rest();
    // Returns may be negative, so a share of the wheel is the lead over the worst.
    double wheel = 0.0;
    for (size_t rank = 0; rank < population; rank++) {
        if (rank < fit)
            wheel += (double)ranking[rank].fitness - (double)ranking[fit - 1].fitness;
        ranking[rank].wheel = wheel;
    }
    return fit;
}

size_t breed_rank(const float *fitness, size_t population, ranked_individual *ranking) {
    return breed_rank_on(1, fitness, population, ranking);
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
