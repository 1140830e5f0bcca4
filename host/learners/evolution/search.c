#include "host/learners/evolution/search.h"

#include <inttypes.h>

// A stretch that adds less than this share to a search's whole gain has gained nothing.
#define LEAST_GAIN 0.03

enum {
    LEAST_MOVERS = 16,
    NEVER_RESTARTS = -1,
};

stampede_status search_create(search *self, learner *method, size_t population,
                              stampede_error *error) {
    *self = (search){self->patience, .trainee = method->trainee,
                     (size_t)method->trainee->gene_count, population};
    self->mean = arena_take(&method->pool, self->genes, sizeof *self->mean);
    self->fitness = arena_take(&method->pool, population, sizeof *self->fitness);
    self->scores = arena_take(&method->pool, population, sizeof *self->scores);
    self->ranking = arena_take(&method->pool, population, sizeof *self->ranking);
    return self->mean && self->fitness && self->scores && self->ranking ? STAMPEDE_OK
                                                                        : NO_MEMORY(error);
}

gene_range search_range(const search *self, size_t gene) {
    const gene_spec *spec = &self->trainee->gene_specs[gene];
    return (gene_range){self->mean[gene], gene_unit(spec), spec->low, spec->high, spec->is_integer};
}

bool search_is_bounded(const search *self, size_t gene) {
    const gene_range range = search_range(self, gene);
    return range.high - range.low < 1000.0f * range.unit;
}

double search_most_deviation(const search *self, size_t gene) {
    const gene_range range = search_range(self, gene);
    return ((double)range.high - range.low + range.is_integer) / 3.0;
}

void search_move(search *self, size_t gene, double units) {
    const gene_range range = search_range(self, gene);
    self->mean[gene] = (float)(range.mean + units * range.unit);
}

// The inverse of gene_fold. It stops short of a mirror, where both of a pair would score alike.
static float place_of(gene_range range, float value) {
    const double margin = gene_margin(range);
    const double gap = fmin((double)value - range.low, (double)range.high - value);
    if (range.is_integer > 0.0f || gap >= margin)
        return value;
    const double inward = fmax(2.0 * sqrt(margin * gap), 0.02 * margin) - margin;
    return (float)(value - range.low < range.high - value ? range.low + inward
                                                          : range.high - inward);
}

static void choose_mean(search *self, const learner_step *step) {
    uint32_t key[2];
    learner_key(step, 0, key);
    for (size_t gene = 0; gene < self->genes; gene++) {
        const gene_spec *spec = &self->trainee->gene_specs[gene];
        self->mean[gene] =
            spec->is_integer || spec->fills_range ? 0.5f * (spec->low + spec->high) : 0.0f;
        if (spec->is_integer || spec->spread > 0.0f)
            search_move(self, gene, 0.5 * gene_noise(key, UINT32_MAX, (uint32_t)gene));
    }
}

void search_start(search *self, const learner_step *step) {
    // A resumed run is not given its start again, so the state has to remember that it had one.
    self->course.restarts = self->trainee->genes_are_set ? NEVER_RESTARTS : 0;
    for (size_t gene = 0; self->trainee->genes_are_set && gene < self->genes; gene++)
        self->mean[gene] = place_of(search_range(self, gene), self->trainee->genes[gene]);
    if (!self->trainee->genes_are_set)
        choose_mean(self, step);
}

uint32_t search_age(const search *self, const learner_step *step) {
    return step->iteration - (uint32_t)self->course.start;
}

// Each search has longer stretches than the last, so one that needs long does get its time.
bool search_restarts(search *self, const learner_step *step, learner_report *report) {
    search_course *course = &self->course;
    // Returns fall as a curriculum hardens, and new genes would miss its easy stages.
    if (self->patience == 0 || course->restarts == NEVER_RESTARTS || step->stages_passed > 0)
        return false;
    const int64_t stretch = self->patience * (1 + course->restarts);
    const int64_t played = (int64_t)search_age(self, step) + 1;
    if (played == 1)
        course->first_return = course->last_return = (float)report->mean_return;
    course->return_so_far += (float)(report->mean_return / (double)stretch);
    if (played % stretch != 0)
        return false;
    const double now = course->return_so_far;
    // One that is closing in gains little, yet more than its best sample leads the others by.
    const double lead = report->best_return - report->mean_return;
    const bool gains =
        now - course->last_return > fmin(LEAST_GAIN * fabs(now - course->first_return), lead);
    course->last_return = course->return_so_far;
    course->return_so_far = 0.0f;
    if (gains || played == stretch || step->champion_success_rate(step->trainer) >= 0.5)
        return false;
    format_into(report->news, sizeof report->news,
                "the search has gained nothing in %" PRId64
                " iterations, so it starts again from random genes. The champion is kept.",
                stretch);
    *course = (search_course){step->iteration + 1, course->restarts + 1};
    choose_mean(self, step);
    return true;
}

stampede_status search_score(search *self, const learner_step *step, rollout_request request,
                             learner_report *report, stampede_error *error) {
    request = learner_request(step, request);
    request.individuals = self->population;
    TRY(rollout_score_all(step->episodes, &request, self->scores, error));
    *report = learner_summarise(self->scores, self->population);
    for (size_t i = 0; i < self->population; i++)
        self->fitness[i] = self->scores[i].mean_return;
    self->fit = breed_rank(self->fitness, self->population, self->ranking);
    return STAMPEDE_OK;
}

// An eighth, but of a small population up to a half. With more, the many that merely avoid a risk
// outweigh the few that have found the way.
size_t search_movers(const search *self) {
    const size_t half = self->population / 2, eighth = self->population / 8;
    return half < LEAST_MOVERS ? half : eighth < LEAST_MOVERS ? LEAST_MOVERS : eighth;
}

void search_weigh_ranks(const search *self, double *by_rank) {
    const size_t movers = search_movers(self);
    double sum = 0.0;
    for (size_t rank = 0; rank < movers; rank++)
        sum += by_rank[rank] = stampede_log(((float)movers + 0.5f) / (float)(rank + 1));
    for (size_t rank = 0; rank < self->population; rank++)
        by_rank[rank] = rank < movers ? by_rank[rank] / sum : 0.0;
}

bool search_share_weights(const search *self, const double *by_rank, float *by_individual) {
    const ranked_individual *ranking = self->ranking;
    for (size_t first = 0, end = 0; first < self->population; first = end) {
        double sum = 0.0;
        for (; end < self->population && ranking[end].fitness == ranking[first].fitness; end++)
            sum += by_rank[end];
        for (size_t rank = first; rank < end; rank++)
            by_individual[ranking[rank].individual] = (float)(sum / (double)(end - first));
    }
    return ranking[0].fitness == ranking[self->population - 1].fitness;
}

void search_nominate(const search *self, float *genes) {
    for (size_t gene = 0; gene < self->genes; gene++)
        genes[gene] = gene_at(search_range(self, gene), 0.0f);
}

void search_expose(const search *self, archive *store, const char *group) {
    const search_course *course = &self->course;
    archive_add_vector(store, group, "mean", ARRAY_FLOAT32, self->mean, self->genes);
    archive_add_vector(store, group, "start", ARRAY_INT64, &course->start, 1);
    archive_add_vector(store, group, "restarts", ARRAY_INT64, &course->restarts, 1);
    archive_add_vector(store, group, "first_return", ARRAY_FLOAT32, &course->first_return, 1);
    archive_add_vector(store, group, "last_return", ARRAY_FLOAT32, &course->last_return, 1);
    archive_add_vector(store, group, "return_so_far", ARRAY_FLOAT32, &course->return_so_far, 1);
}

bool search_is_sound(const search *self) {
    const search_course *course = &self->course;
    if (course->start < 0 || course->restarts < NEVER_RESTARTS ||
        course->restarts > course->start || course->start > UINT32_MAX)
        return false;
    for (size_t gene = 0; gene < self->genes; gene++) {
        if (!isfinite(self->mean[gene]))
            return false;
    }
    return true;
}
