#include "host/mine/mine.h"

#include <math.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/controllers/kinds.h"
#include "host/controllers/tree/tree.h"
#include "host/export/formats.h"
#include "host/learners/evolution/breed.h"
#include "host/learners/gp/guides.h"

// The paper's four sets of trees.
enum {
    CHOOSE_FITTEST,
    CHOOSE_MOST_SUCCESSFUL,
    CHOOSE_FITNESS_ABOVE,
    CHOOSE_SUCCESS_ABOVE,
};

typedef struct {
    mining_rules rules;
    int choose;
    float threshold;
    int64_t trees_per_run;
    miner counts;
    mine_result *result;
    stampede_error *error;
} mine_job;

static const char *const choices[] = {"fittest", "most_successful", "fitness_above",
                                      "success_above", NULL};
static const char *const first_formulas[] = {"all", "uniform", NULL};
static const char *const next_formulas[] = {"previous", "first", "all", NULL};

#define FIELD(name) offsetof(mine_job, name)

static const config_key keys[] = {
    {"length", KEY_INTEGER, .offset = FIELD(rules.length), "3", 1, MAX_PATH_STEPS},
    {"first_formula", KEY_CHOICE, .offset = FIELD(rules.first), "all", .choices = first_formulas},
    {"next_formula", KEY_CHOICE, .offset = FIELD(rules.next), "previous", .choices = next_formulas},
    {"min_first", KEY_REAL, .offset = FIELD(rules.min_first), "0", 0, 1},
    {"min_next", KEY_REAL, .offset = FIELD(rules.min_next), "0", 0, 1},
    {"min_first_formula", KEY_CHOICE, .offset = FIELD(rules.prune_first), "all",
     .choices = first_formulas},
    {"min_next_formula", KEY_CHOICE, .offset = FIELD(rules.prune_next), "previous",
     .choices = next_formulas},
    {"choose", KEY_CHOICE, .offset = FIELD(choose), "fittest", .choices = choices},
    {"threshold", KEY_REAL, .offset = FIELD(threshold), "0", -1e30, 1e30},
    {"trees_per_run", KEY_INTEGER, .offset = FIELD(trees_per_run), "1", 1, 1e6},
    {0},
};

// One source, while it is read.
typedef struct {
    const char *path;
    controller controller;
    archive file;
} mine_source;

static stampede_status add_tree(mine_job *self, const mine_source *source, const char *set,
                                const float *genes, mined_tree facts) {
    mine_result *result = self->result;
    mined_tree *added;
    ARENA_APPEND(&result->pool, result->trees, result->tree_count, added, self->error);
    *added = facts;
    added->source = source->path;
    added->name = arena_format(&result->pool, "%s", facts.name);
    added->nodes = tree_skip(language_of(&source->controller), genes, 0);
    if (!added->name)
        return NO_MEMORY(self->error);
    return error_at(miner_add(&self->counts, set, &source->controller, genes, self->error),
                    self->error, source->path);
}

// A tree that stands alone guides any tree.
static stampede_status add_controller(mine_job *self, const mine_source *source) {
    const controller *control = &source->controller;
    int starts[TREE_MOST_TREES + 1];
    const int trees = tree_split(language_of(control), control->genes, control->gene_count, starts);
    for (int tree = 0; tree < trees; tree++) {
        const char *name = language_of(control)->names[tree];
        TRY(add_tree(self, source, trees > 1 ? name : NULL, control->genes + starts[tree],
                     (mined_tree){.name = name, .fitness = NAN, .success_rate = NAN}));
    }
    return STAMPEDE_OK;
}

// The last generation of one layer.
typedef struct {
    const float *genes, *fitness, *success_rates;
    size_t count, width;
} generation;

// Fills `order` with the individuals that may be chosen, best first. Ties go to the fitter.
static size_t list_eligible(const mine_job *self, const generation *from, ranked_individual *order,
                            ranked_individual *by_fitness, float *scores) {
    const bool by_success =
        self->choose == CHOOSE_MOST_SUCCESSFUL || self->choose == CHOOSE_SUCCESS_ABOVE;
    const size_t fit = breed_rank(from->fitness, from->count, by_fitness);
    for (size_t rank = 0; rank < fit; rank++) {
        scores[rank] =
            (by_success ? from->success_rates : from->fitness)[by_fitness[rank].individual];
        if (self->choose >= CHOOSE_FITNESS_ABOVE && !(scores[rank] > self->threshold))
            scores[rank] = NAN;
    }
    const size_t eligible = breed_rank(scores, fit, order);
    for (size_t rank = 0; rank < eligible; rank++)
        order[rank].individual = by_fitness[order[rank].individual].individual;
    return eligible;
}

static stampede_status add_generation(mine_job *self, mine_source *source, const generation *from) {
    const tree_language *language = language_of(&source->controller);
    ranked_individual *order = arena_take(&source->file.pool, 2 * from->count, sizeof *order);
    float *scores = arena_take(&source->file.pool, from->count, sizeof *scores);
    if (!order || !scores)
        return NO_MEMORY(self->error);
    const size_t eligible = list_eligible(self, from, order, order + from->count, scores);
    name_index taken = {0}; // by their digests
    for (size_t rank = 0; rank < eligible && taken.count < (size_t)self->trees_per_run; rank++) {
        const size_t individual = order[rank].individual;
        const float *genes = from->genes + individual * from->width;
        const number_text digest = show_digest(digest_add(0, genes, from->width * sizeof *genes));
        if (name_index_find(&taken, 0, digest.chars) >= 0)
            continue;
        const char *copy = arena_format(&source->file.pool, "%s", digest.chars);
        TRY(copy ? name_index_add(&source->file.pool, &taken, 0, copy, 0, self->error)
                 : NO_MEMORY(self->error));
        int starts[TREE_MOST_TREES + 1];
        const int tree = tree_split(language, genes, (int)from->width, starts) - 1;
        if (tree < 0)
            return archive_refuse(&source->file, "learner", "population", "holds a malformed tree",
                                  self->error);
        const char *name = language->names[tree];
        TRY(add_tree(self, source, language->tree_count > 1 ? name : NULL, genes + starts[tree],
                     (mined_tree){.name = name,
                                  .fitness = from->fitness[individual],
                                  .success_rate = from->success_rates[individual]}));
    }
    return STAMPEDE_OK;
}

// The champion may come from an early layer, and lack the later trees.
static stampede_status take_names(mine_source *source, stampede_error *error) {
    tree_language *language = source->controller.detail;
    char *rest;
    TRY(archive_get_text(&source->file, "learner", "trees", &source->controller.pool, &rest,
                         error));
    language->tree_count = 0;
    for (const char *name; (name = next_line(&rest));) {
        if (tree_name_fault(language, name))
            return archive_refuse(&source->file, "learner", "trees", "needs a name for each tree",
                                  error);
        language->names[language->tree_count++] = name;
    }
    return STAMPEDE_OK;
}

static stampede_status add_run(mine_job *self, mine_source *source) {
    const archive *file = &source->file;
    named_array fitness = {"fitness", ARRAY_FLOAT32, 2, {ANY_LENGTH, ANY_LENGTH}, NULL};
    TRY(take_names(source, self->error));
    TRY(archive_get(file, "learner", &fitness, self->error));
    const size_t layers = fitness.shape[0];
    const size_t count = fitness.shape[1];
    named_array rates = {"success_rates", ARRAY_FLOAT32, 2, {layers, count}, NULL};
    named_array genes = {"population", ARRAY_FLOAT32, 2, {layers * count, ANY_LENGTH}, NULL};
    named_array done = {"generations", ARRAY_INT64, 1, {layers}, NULL};
    TRY(archive_get(file, "learner", &rates, self->error));
    TRY(archive_get(file, "learner", &genes, self->error));
    TRY(archive_get(file, "learner", &done, self->error));
    const size_t width = genes.shape[1];
    if (width > TREE_MOST_NODES)
        return archive_refuse(file, "learner", genes.name, "has too many columns", self->error);
    for (size_t layer = 0; layer < layers && ((const int64_t *)done.data)[layer] > 0; layer++) {
        const size_t first = layer * count;
        const generation last = {(const float *)genes.data + first * width,
                                 (const float *)fitness.data + first,
                                 (const float *)rates.data + first, count, width};
        TRY(add_generation(self, source, &last));
    }
    return STAMPEDE_OK;
}

static stampede_status add_source(mine_job *self, mine_source *source) {
    const char *path = source->path;
    controller *control = &source->controller;
    // Such a file need not be a whole controller.
    if (!path_is_folder(path) && path_ends_with(path, ".tree")) {
        TRY(controller_start(control, &tree_kind, path, self->error));
        TRY(tree_read_file(control, path, NULL, 0, self->error));
        return add_controller(self, source);
    }
    const char *checkpoint = path_join(&source->file.pool, path, "checkpoint.h5");
    TRY(controller_open(control, checkpoint && path_exists(checkpoint) ? checkpoint : path, NULL,
                        &source->file, self->error));
    if (control->kind != &tree_kind)
        return BAD_INPUT(self->error,
                         "%s: this controller is of the kind %s, and has no trees. Name a run of "
                         "the learner gp, or a .tree file.",
                         path, control->kind->name);
    return archive_find(&source->file, "learner", "population") ? add_run(self, source)
                                                                : add_controller(self, source);
}

static stampede_status read_keys(mine_job *self, config_file *config, const char *const *settings) {
    TRY(config_override(config, settings, self->error));
    TRY(config_check_keys(config, "", (const config_key *const[]){keys, NULL}, self->error));
    TRY(config_take_all(config, "", keys, self, self->error));
    if (self->choose < CHOOSE_FITNESS_ABOVE && config_find(config, "", "threshold"))
        return BAD_INPUT(self->error,
                         "%s: nothing is held against it. Also set choose to fitness_above or "
                         "success_above.",
                         config_where(config, "", "threshold"));
    return STAMPEDE_OK;
}

static stampede_status write_paths(mine_job *self, const config_file *config, const char *output) {
    mine_result *result = self->result;
    text *out = &result->paths;
    text_add(out, "# Guiding paths from %d tree%s, with\n#", result->tree_count,
             result->tree_count == 1 ? "" : "s");
    for (int i = 0; i < config->setting_count; i++)
        text_add(out, "%s %s=%s", i % 4 == 3 ? "\n#" : "", config->settings[i].key,
                 config->settings[i].value);
    text_add(out, "\n");
    result->path_count = guides_write(&self->counts.paths, out);
    if (result->path_count == 0)
        return BAD_INPUT(self->error, "mine: no path is left. %s",
                         result->tree_count == 0 ? "Lower the threshold, which no tree is above."
                                                 : "Lower min_first, or name trees that do more.");
    if (output)
        text_add(out, "# %s\n", stamp_for(out).chars);
    TRY(text_status(out, self->error));
    if (out->length > MEBIBYTES(MAX_PATHS_FILE_MIB))
        return BAD_INPUT(self->error,
                         "mine: the paths take more than the %d MiB that a .paths file may have. "
                         "Lower length, or raise min_first or min_next.",
                         MAX_PATHS_FILE_MIB);
    return output ? file_replace_text(output, out, self->error) : STAMPEDE_OK;
}

static stampede_status mine(mine_job *self, config_file *config, const mine_options *options) {
    TRY(read_keys(self, config, options->settings));
    if (options->output && !path_ends_with(options->output, ".paths"))
        return BAD_INPUT(self->error, "%s: guiding paths have an ending of their own. Use .paths.",
                         options->output);
    if (options->output)
        TRY(export_may_replace(options->output, self->error));
    for (int i = 0; i < options->source_count; i++) {
        mine_source source = {options->sources[i]};
        const stampede_status status = add_source(self, &source);
        controller_destroy(&source.controller);
        archive_destroy(&source.file);
        TRY(status);
    }
    miner_finish(&self->counts);
    return write_paths(self, config, options->output);
}

stampede_status mine_paths(const mine_options *options, mine_result *result,
                           stampede_error *error) {
    mine_job job = {.counts.rules = &job.rules, .result = result, .error = error};
    config_file config = {.name = "mine"};
    const stampede_status status = mine(&job, &config, options);
    config_destroy(&config);
    miner_destroy(&job.counts);
    return status;
}

void mine_result_destroy(mine_result *result) {
    arena_destroy(&result->pool);
    text_destroy(&result->paths);
}
