// The `cma` learner: CMA-ES with the rates of Hansen's tutorial (2016). It samples through the
// covariance's Cholesky factor (Krause et al., 2016), which takes only exactly rounded arithmetic:
// a library's eigenvectors would differ between machines. With many genes it keeps only the
// diagonal (Ros and Hansen, 2008). Steps are in each gene's unit.
#include <string.h>

#include "host/base/threads.h"
#include "host/learners/evolution/search.h"

#define LEAST_STEP 1e-6
#define MOST_STEP 1e3

typedef struct {
    int64_t population, episodes, separable_above;
    float step_size;

    search space;
    bool separable;
    float step;        // sigma
    float *covariance; // [gene][gene], or its diagonal
    float *path, *step_path;

    double *by_rank;
    float *weights;
    double *factor;       // the lower triangle A, with A A' the covariance; or its diagonal
    double *shift;        // the weighted mean of the steps
    float *noise, *steps; // [gene][individual]: normal, and that times A
    float *genes;         // [individual][gene]
    int threads;
} cma;

static const config_key keys[] = {
    {"population", KEY_INTEGER, .offset = offsetof(cma, population), "256", 4, MAX_SAMPLES,
     .help = "Individuals in an iteration."},
    {"episodes", KEY_INTEGER, .offset = offsetof(cma, episodes), "16", 1, MAX_EPISODES,
     .help = "Episodes that each individual plays."},
    {"step_size", KEY_REAL, .offset = offsetof(cma, step_size), "0.7", LEAST_STEP, MOST_STEP,
     .help = "The samples' standard deviation at first, in each gene's "
             "[unit](../kinds/evolution.md#es-and-cma)."},
    {"separable_above", KEY_INTEGER, .offset = offsetof(cma, separable_above), "256", 0, 8192,
     .help = "With more genes than this, it learns each gene's variance but no correlations."},
    PATIENCE_KEY(cma),
    {0},
};

static size_t matrix_cells(const cma *own) {
    return own->space.genes * (own->separable ? 1 : own->space.genes);
}

static size_t diagonal(const cma *own, size_t gene) {
    return own->separable ? gene : gene * own->space.genes + gene;
}

static void forget(cma *own) {
    own->step = own->step_size;
    memset(own->covariance, 0, matrix_cells(own) * sizeof *own->covariance);
    for (size_t gene = 0; gene < own->space.genes; gene++) {
        own->covariance[diagonal(own, gene)] = 1.0f;
        own->path[gene] = own->step_path[gene] = 0.0f;
    }
}

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    cma *own = self->detail;
    const size_t count = (size_t)own->population;
    const size_t genes = (size_t)self->trainee->gene_count;
    own->separable = genes > (size_t)own->separable_above;
    const double matrices =
        (double)genes * (own->separable ? 1 : (double)genes) * (sizeof(float) + sizeof(double));
    TRY(learner_check_memory(self, config, count, 3, matrices, error));
    TRY(search_create(&own->space, self, count, error));
    own->covariance = arena_take(&self->pool, matrix_cells(own), sizeof(float));
    own->factor = arena_take(&self->pool, matrix_cells(own), sizeof(double));
    own->path = arena_take(&self->pool, genes, sizeof(float));
    own->step_path = arena_take(&self->pool, genes, sizeof(float));
    own->shift = arena_take(&self->pool, genes, sizeof(double));
    own->by_rank = arena_take(&self->pool, count, sizeof(double));
    own->weights = arena_take(&self->pool, count, sizeof(float));
    own->noise = arena_take(&self->pool, count, genes * sizeof(float));
    own->steps = arena_take(&self->pool, count, genes * sizeof(float));
    own->genes = arena_take(&self->pool, count, genes * sizeof(float));
    if (!own->covariance || !own->factor || !own->path || !own->step_path || !own->shift ||
        !own->by_rank || !own->weights || !own->noise || !own->steps || !own->genes)
        return NO_MEMORY(error);
    forget(own);
    search_weigh_ranks(&own->space, own->by_rank);
    return STAMPEDE_OK;
}

static void limit_deviations(cma *own) {
    const size_t genes = own->space.genes;
    for (size_t gene = 0; gene < genes; gene++) {
        const gene_range range = search_range(&own->space, gene);
        const double most = search_most_deviation(&own->space, gene);
        const double deviation =
            (double)range.unit * own->step * sqrt((double)own->covariance[diagonal(own, gene)]);
        if (deviation <= most)
            continue;
        const float factor = (float)(most / deviation);
        own->path[gene] *= factor;
        for (size_t other = own->separable ? gene : 0; other < (own->separable ? gene + 1 : genes);
             other++) {
            own->covariance[own->separable ? gene : gene * genes + other] *= factor;
            own->covariance[own->separable ? gene : other * genes + gene] *= factor;
        }
    }
}

// The covariance is kept in float32, so a pivot that rounding has used up is held above 0.
static void factorise(cma *own) {
    const size_t genes = own->space.genes;
    for (size_t row = 0; row < genes; row++) {
        const double variance = own->covariance[diagonal(own, row)];
        double left = variance;
        for (size_t column = 0; !own->separable && column < row; column++) {
            double sum = own->covariance[row * genes + column];
            for (size_t k = 0; k < column; k++)
                sum -= own->factor[row * genes + k] * own->factor[column * genes + k];
            const double most = sqrt(fmax(left, 0.0));
            const double entry = fmin(fmax(sum / own->factor[diagonal(own, column)], -most), most);
            own->factor[row * genes + column] = entry;
            left -= entry * entry;
        }
        own->factor[diagonal(own, row)] = sqrt(fmax(left, 1e-6 * variance));
    }
}

static void sample(cma *own, const learner_step *step) {
    const size_t genes = own->space.genes;
    const size_t count = own->space.population;
    uint32_t key[2];
    learner_key(step, 0, key);
#pragma omp parallel num_threads(own->threads)
    {
#pragma omp for
        for (size_t i = 0; i < genes * count; i++)
            own->noise[i] = gene_noise(key, (uint32_t)(i % count), (uint32_t)(i / count));
#pragma omp for schedule(static, 1)
        for (size_t gene = 0; gene < genes; gene++) {
            float *steps = memset(own->steps + gene * count, 0, count * sizeof *steps);
            for (size_t k = own->separable ? gene : 0; k <= gene; k++) {
                const float factor = (float)own->factor[diagonal(own, gene) - (gene - k)];
                for (size_t i = 0; i < count; i++)
                    steps[i] += factor * own->noise[k * count + i];
            }
            const gene_range range = search_range(&own->space, gene);
            for (size_t i = 0; i < count; i++)
                own->genes[i * genes + gene] = gene_at(range, own->step * steps[i]);
        }
    }
    threads_rest();
}

static double weighted_mean(const cma *own, const float *rows, size_t gene) {
    double sum = 0.0;
    for (size_t i = 0; i < own->space.population; i++)
        sum += (double)own->weights[i] * rows[gene * own->space.population + i];
    return sum;
}

typedef struct {
    double mass; // the number of equal weights that would be as selective
    double path, step_path, damping, rank_one, rank_mu;
} learning_rates;

static learning_rates rates_for(const cma *own) {
    const double n = (double)own->space.genes;
    double squares = 0.0;
    for (size_t i = 0; i < own->space.population; i++)
        squares += (double)own->weights[i] * own->weights[i];
    const double mass = 1.0 / squares;
    const double haste = own->separable ? (n + 2.0) / 3.0 : 1.0;
    learning_rates rates = {mass, .path = (4.0 + mass / n) / (n + 4.0 + 2.0 * mass / n),
                            .step_path = (mass + 2.0) / (n + mass + 5.0)};
    rates.damping =
        1.0 + 2.0 * fmax(sqrt(fmax(mass - 1.0, 0.0) / (n + 1.0)) - 1.0, 0.0) + rates.step_path;
    rates.rank_one = haste * 2.0 / ((n + 1.3) * (n + 1.3) + mass);
    rates.rank_mu = fmin(0.9 - rates.rank_one,
                         haste * 2.0 * (mass - 2.0 + 1.0 / mass) / ((n + 2.0) * (n + 2.0) + mass));
    return rates;
}

static void adapt_covariance(cma *own, learning_rates rates, double kept) {
    const size_t genes = own->space.genes;
    const size_t count = own->space.population;
#pragma omp parallel for num_threads(own->threads) schedule(static, 1)
    for (size_t row = 0; row < genes; row++) {
        for (size_t column = own->separable ? row : 0; column <= row; column++) {
            double spread = 0.0;
            for (size_t i = 0; i < count; i++)
                spread += (double)own->weights[i] * own->steps[row * count + i] *
                          own->steps[column * count + i];
            float *cell = &own->covariance[diagonal(own, row) - (row - column)];
            const double next = kept * *cell + rates.rank_one * own->path[row] * own->path[column] +
                                rates.rank_mu * spread;
            *cell = (float)fmin(fmax(next, column == row ? 1e-12 : -1e12), 1e12);
            if (!own->separable)
                own->covariance[column * genes + row] = *cell;
        }
    }
    threads_rest();
}

static void set_step(cma *own, double factor) {
    own->step = (float)fmin(fmax(own->step * factor, LEAST_STEP), MOST_STEP);
}

static void adapt(cma *own, uint32_t iteration) {
    const learning_rates rates = rates_for(own);
    const double n = (double)own->space.genes;
    double squares = 0.0;
    for (size_t gene = 0; gene < own->space.genes; gene++) {
        own->shift[gene] = weighted_mean(own, own->steps, gene);
        search_move(&own->space, gene, own->step * own->shift[gene]);
        own->step_path[gene] =
            (float)((1.0 - rates.step_path) * own->step_path[gene] +
                    sqrt(rates.step_path * (2.0 - rates.step_path) * rates.mass) *
                        weighted_mean(own, own->noise, gene));
        squares += (double)own->step_path[gene] * own->step_path[gene];
    }
    // The path's length, against that of a random one.
    const double length =
        sqrt(squares) / (sqrt(n) * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n)));
    const double gathered = 1.0 - stampede_exp(2.0f * (float)(iteration + 1) *
                                               stampede_log((float)(1.0 - rates.step_path)));
    // While the step size is still catching up, the covariance is not stretched as well.
    const bool steady = length < (1.4 + 2.0 / (n + 1.0)) * sqrt(gathered);
    const double renewal = rates.path * (2.0 - rates.path);
    for (size_t gene = 0; gene < own->space.genes; gene++)
        own->path[gene] = (float)((1.0 - rates.path) * own->path[gene] +
                                  (steady ? sqrt(renewal * rates.mass) * own->shift[gene] : 0.0));
    adapt_covariance(own, rates,
                     1.0 - rates.rank_one - rates.rank_mu +
                         (steady ? 0.0 : rates.rank_one * renewal));
    set_step(own, stampede_exp((float)fmin(rates.step_path / rates.damping * (length - 1.0), 1.0)));
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    cma *own = self->detail;
    const double genes = (double)own->space.genes;
    const double for_each_gene = 50.0 + (own->separable ? 0.0 : 0.5 * genes);
    own->threads =
        threads_for_work(step->threads, (double)own->space.population * genes * for_each_gene);
    if (step->iteration == 0)
        search_start(&own->space, step);
    limit_deviations(own);
    factorise(own);
    sample(own, step);
    TRY(search_score(&own->space, step,
                     (rollout_request){own->genes, .episodes = (uint32_t)own->episodes}, report,
                     error));
    if (report->faulty_individuals == report->individuals)
        return STAMPEDE_OK;
    // Where all score alike there is nothing to follow, so it looks further afield.
    if (search_share_weights(&own->space, own->by_rank, own->weights))
        set_step(own, 1.3);
    else
        adapt(own, search_age(&own->space, step));
    if (search_restarts(&own->space, step, report))
        forget(own);
    return STAMPEDE_OK;
}

// The mean, then the best of the samples that moved it.
static size_t nominate(learner *self, size_t most, float *genes) {
    const cma *own = self->detail;
    const search *space = &own->space;
    search_nominate(space, genes);
    const size_t movers = space->fit < search_movers(space) ? space->fit : search_movers(space);
    return 1 + breed_copy_best(space->ranking, movers, most - 1, own->genes, space->genes,
                               genes + space->genes);
}

static void expose(const learner *self, archive *store, const char *group) {
    const cma *own = self->detail;
    const size_t genes = own->space.genes;
    search_expose(&own->space, store, group);
    archive_add_vector(store, group, "step_size", ARRAY_FLOAT32, &own->step, 1);
    archive_add_matrix(store, group, "covariance", ARRAY_FLOAT32, own->covariance,
                       matrix_cells(own) / genes, genes);
    archive_add_vector(store, group, "path", ARRAY_FLOAT32, own->path, genes);
    archive_add_vector(store, group, "step_path", ARRAY_FLOAT32, own->step_path, genes);
}

static bool accept_state(learner *self) {
    const cma *own = self->detail;
    bool sound = own->step > 0.0f && own->step <= MOST_STEP && search_is_sound(&own->space);
    for (size_t gene = 0; gene < own->space.genes; gene++)
        sound = sound && isfinite(own->path[gene]) && isfinite(own->step_path[gene]) &&
                own->covariance[diagonal(own, gene)] > 0.0f;
    for (size_t cell = 0; cell < matrix_cells(own); cell++)
        sound = sound && isfinite(own->covariance[cell]);
    return sound;
}

const learner_kind cma_kind = {
    .name = "cma",
    .summary = "CMA-ES, which adapts its own steps. It suits up to a few thousand real genes.",
    .keys = keys,
    .detail_size = sizeof(cma),
    .create = create,
    .iterate = iterate,
    .nominate = nominate,
    .expose = expose,
    .accept = accept_state,
    .league_defaults = search_league_defaults,
};
