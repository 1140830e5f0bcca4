// Hill climbing: the best of a few mutations of one individual takes its place. It is a whole
// learner: copy it into host/learners/ and add ROW(climb) to kinds.c, and `learner: climb` works.
#include <math.h>
#include <string.h>

#include "host/learners/child_random.h"
#include "host/learners/learner.h"

typedef struct {
    int64_t population, episodes;
    size_t genes;
    float *best, *tries;
    rollout_score *scores;
} climb;

static const config_key keys[] = {
    {"population", KEY_INTEGER, 0, offsetof(climb, population), "64", 2, 65536,
     .help = "Individuals in an iteration."},
    {"episodes", KEY_INTEGER, 0, offsetof(climb, episodes), "32", 1, MAX_EPISODES,
     .help = "Episodes that each individual plays."},
    {0},
};

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    climb *own = self->detail;
    TRY(learner_check_memory(self, config, (size_t)own->population, 1, 0, error));
    own->genes = (size_t)self->trainee->gene_count;
    own->best = arena_take(&self->pool, own->genes, sizeof(float));
    own->tries = arena_take(&self->pool, own->genes * (size_t)own->population, sizeof(float));
    own->scores = arena_take(&self->pool, (size_t)own->population, sizeof(rollout_score));
    return own->best && own->tries && own->scores ? STAMPEDE_OK : NO_MEMORY(error);
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    climb *own = self->detail;
    const size_t population = (size_t)own->population;
    const float *parent = step->iteration == 0 ? self->trainee->genes : own->best;
    for (size_t i = 0; i < population; i++) {
        child_random random = random_for(step->seed, step->iteration, i);
        for (size_t gene = 0; gene < own->genes; gene++) {
            const gene_spec *spec = &self->trainee->gene_specs[gene];
            const float moved = parent[gene] + (i == 0 ? 0.0f : 0.2f * next_normal(&random));
            own->tries[i * own->genes + gene] =
                stampede_clamp(spec->is_integer ? rintf(moved) : moved, spec->low, spec->high);
        }
    }

    const rollout_request request = learner_request(
        step, (rollout_request){own->tries, population, .episodes = (uint32_t)own->episodes});
    TRY(rollout_score_all(step->episodes, &request, own->scores, error));
    *report = learner_summarise(own->scores, population);

    size_t winner = 0;
    for (size_t i = 1; i < population; i++)
        winner = own->scores[i].mean_return > own->scores[winner].mean_return ? i : winner;
    memcpy(own->best, own->tries + winner * own->genes, own->genes * sizeof(float));
    return STAMPEDE_OK;
}

static size_t nominate(learner *self, size_t most, float *genes) {
    (void)most;
    const climb *own = self->detail;
    memcpy(genes, own->best, own->genes * sizeof(float));
    return 1;
}

static void expose(const learner *self, archive *store, const char *group) {
    const climb *own = self->detail;
    archive_add_vector(store, group, "best", ARRAY_FLOAT32, own->best, own->genes);
}

static bool accept(learner *self) {
    return controller_genes_are_legal(self->trainee, ((const climb *)self->detail)->best);
}

const learner_kind climb_kind = {
    .name = "climb",
    .summary = "Hill climbing.",
    .keys = keys,
    .detail_size = sizeof(climb),
    .create = create,
    .iterate = iterate,
    .nominate = nominate,
    .expose = expose,
    .accept = accept,
};
