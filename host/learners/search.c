#include "host/learners/search.h"

stampede_status search_create(search *self, learner *method, size_t population,
                              stampede_error *error) {
    *self = (search){method->brain, (size_t)method->brain->gene_count, .population = population};
    self->mean = arena_take(&method->pool, self->genes, sizeof *self->mean);
    self->fitness = arena_take(&method->pool, population, sizeof *self->fitness);
    self->scores = arena_take(&method->pool, population, sizeof *self->scores);
    self->ranking = arena_take(&method->pool, population, sizeof *self->ranking);
    return self->mean && self->fitness && self->scores && self->ranking ? STAMPEDE_OK
                                                                        : NO_MEMORY(error);
}

gene_range search_range(const search *self, size_t gene) {
    const gene_spec *spec = &self->brain->gene_specs[gene];
    const float range = spec->high - spec->low;
    const float unit = spec->is_integer      ? 0.5f * range
                       : spec->spread > 0.0f ? spec->spread
                                             : 0.1f * range;
    return (gene_range){self->mean[gene], unit, spec->low, spec->high, spec->is_integer};
}

void search_move(search *self, size_t gene, double units) {
    const gene_range range = search_range(self, gene);
    self->mean[gene] =
        stampede_clamp((float)(range.mean + units * range.unit), range.low, range.high);
}

void search_start(search *self, const learner_step *step) {
    uint32_t key[2];
    learner_key(step, 0, key);
    for (size_t gene = 0; gene < self->genes; gene++) {
        const gene_spec *spec = &self->brain->gene_specs[gene];
        if (self->brain->genes_are_set) {
            self->mean[gene] = self->brain->genes[gene];
            continue;
        }
        self->mean[gene] =
            spec->is_integer || spec->fills_range ? 0.5f * (spec->low + spec->high) : 0.0f;
        if (spec->is_integer || spec->spread > 0.0f)
            search_move(self, gene, 0.5 * gene_noise(key, UINT32_MAX, (uint32_t)gene));
    }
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

bool search_mean_is_sound(const search *self) {
    for (size_t gene = 0; gene < self->genes; gene++) {
        const gene_range range = search_range(self, gene);
        if (!(range.mean >= range.low && range.mean <= range.high))
            return false;
    }
    return true;
}
