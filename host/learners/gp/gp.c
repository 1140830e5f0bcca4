// The `gp` learner: layered genetic programming of strategy trees. An iteration is one generation
// of one layer. When a layer ends, its best tree is settled, and later layers may call it.
#include <string.h>

#include "host/base/digest.h"
#include "host/learners/gp/breed.h"
#include "host/learners/gp/layers.h"
#include "host/learners/learner.h"

typedef struct {
    gp_rules rules;
    int64_t episodes;
    float node_cost;
    bool fixed_episodes, until_solved;
    const char *guides_path;
    gp_layers layers;
    guide_paths guides;
    int64_t sources; // a digest of the files that it reads

    // The last generation that was scored in each layer, as [layer][individual].
    float *populations, *fitness, *success_rates;
    int64_t generations[TREE_MOST_TREES]; // of each layer so far
    int64_t stored_sources;
    float *first_trees; // that the layers start from. A run that resumes does not read --from.

    int layer; // the last that has begun; the rest is of its generation
    ranked_individual *ranking;
    size_t fit, most_successful;
    float *children, *settled;
    rollout_score *scores;
} gp;

#define RULE(name) offsetof(gp, rules.name)

static const config_key keys[] = {
    {"population", KEY_INTEGER, .offset = RULE(population), "500", 2, 1e7,
     .help = "Trees in a generation."},
    {"episodes", KEY_INTEGER, .offset = offsetof(gp, episodes), "16", 1, MAX_EPISODES,
     .help = "Episodes that each tree plays. Its fitness is its mean return, less the cost of its "
             "nodes."},
    {"fixed_episodes", KEY_SWITCH, .offset = offsetof(gp, fixed_episodes), "false",
     .help = "Play the same episodes in every generation, as fitness cases."},
    {"until_solved", KEY_SWITCH, .offset = offsetof(gp, until_solved), "false",
     .help = "End a layer, and with the last one the run, once a tree succeeds in all of a "
             "generation's episodes."},
    {"node_cost", KEY_REAL, .offset = offsetof(gp, node_cost), "0", 0, 1e30,
     .help = "The fitness that each node costs, which keeps trees small."},
    {"elites", KEY_INTEGER, .offset = RULE(elites), "1", 0, 1e7,
     .help = "The fittest trees, which pass on unchanged. Unless this is 0, so does the one that "
             "succeeds most often."},
    {"tournament_size", KEY_INTEGER, .offset = RULE(tournament_size), "5", 1, 1024,
     .help = "Entrants in the tournament that chooses a parent."},
    {"start_depth", KEY_INTEGER, .offset = RULE(start_depth), "6", 2, MAX_TREE_DEPTH,
     .help = "The most operations on a path of a random first tree."},
    {"max_depth", KEY_INTEGER, .offset = RULE(max_depth), "17", 1, MAX_TREE_DEPTH,
     .help = "The most operations on any path of a tree."},
    {"crossover_rate", KEY_REAL, .offset = RULE(rates[GP_CROSSOVER]), "0.7", 0, 1,
     .help = "The chance that a child takes a subtree from a second parent."},
    {"standard_rate", KEY_REAL, .offset = RULE(rates[GP_STANDARD]), "0.2", 0, 1,
     .help = "The chance of a standard mutation, which grows one of a child's subtrees anew."},
    {"swap_rate", KEY_REAL, .offset = RULE(rates[GP_SWAP]), "0.2", 0, 1,
     .help = "The chance of a swap mutation, which replaces an operation by one with as many "
             "successors."},
    {"shrink_rate", KEY_REAL, .offset = RULE(rates[GP_SHRINK]), "0.2", 0, 1,
     .help =
         "The chance of a shrink mutation, which replaces an operation by one of its successors."},
    {"guide_paths", KEY_PATH, KEY_FREE_ON_RESUME, offsetof(gp, guides_path),
     .help = "A .paths file, such as `stampede mine` writes."},
    {"start_trust", KEY_REAL, .offset = RULE(trust[GP_START]), "0.9", 0, 1,
     .help = "The chance that the guiding paths grow a first tree."},
    {"crossover_trust", KEY_REAL, .offset = RULE(trust[GP_CROSSOVER]), "0.9", 0, 1,
     .help = "The chance that the guiding paths choose what a crossover brings in."},
    {"standard_trust", KEY_REAL, .offset = RULE(trust[GP_STANDARD]), "0.9", 0, 1,
     .help = "The chance that the guiding paths grow a standard mutation's subtree."},
    {"swap_trust", KEY_REAL, .offset = RULE(trust[GP_SWAP]), "0.9", 0, 1,
     .help = "The chance that the guiding paths choose a swap mutation's operation."},
    {"shrink_trust", KEY_REAL, .offset = RULE(trust[GP_SHRINK]), "0.9", 0, 1,
     .help = "The chance that a shrink mutation removes only an operation that the guiding paths "
             "find unlikely."},
    {"removal_below", KEY_REAL, .offset = RULE(removal_below), "0.1", 0, 1,
     .help = "An operation is unlikely where each of its branches has a probability below this."},
    {"layers", KEY_SECTION,
     .help = "Trees that are learnt before the main one, in order and by name. Each takes "
             "`iterations` (100), `max_nodes` (0 for an equal share), and top-level keys such as "
             "`parameters` that make its world differ."},
    {0},
};

static size_t population_of(const gp *own) {
    return (size_t)own->rules.population;
}

// Of the layer that has last begun.
static const float *individual_at(const learner *self, size_t individual) {
    const gp *own = self->detail;
    return own->populations + ((size_t)own->layer * population_of(own) + individual) *
                                  (size_t)self->trainee->gene_count;
}

static stampede_status take_sections(learner *self, config_file *config, controller *trainee,
                                     stampede_error *error) {
    gp *own = self->detail;
    TRY(layers_read(&own->layers, config, trainee, error));
    uint64_t digest = digest_add(0, trainee->genes, (size_t)trainee->gene_count * sizeof(float));
    digest = layers_digest_files(&own->layers, digest);
    if (own->guides_path) {
        text paths = {0};
        TRY(guides_read(&own->guides, own->guides_path, trainee, error));
        guides_write(&own->guides, &paths);
        digest = digest_add(digest, text_string(&paths), paths.length);
        text_destroy(&paths);
    }
    own->sources = own->stored_sources = (int64_t)(digest >> 1);
    return STAMPEDE_OK;
}

static stampede_status create(learner *self, const config_file *config, stampede_error *error) {
    gp *own = self->detail;
    const size_t count = population_of(own);
    const size_t all = count * (size_t)own->layers.count;
    const size_t bytes = (size_t)self->trainee->gene_count * sizeof(float);
    if (own->rules.elites > 0 && own->rules.elites + 1 >= own->rules.population)
        return BAD_INPUT(error,
                         "%s: 'learner.elites' leaves no room for children. Make it less than the "
                         "population less 1, or 0.",
                         config_where(config, "learner", "elites"));
    // There are two more copies while a checkpoint is written.
    TRY(learner_check_memory(self, config, count, 3 * own->layers.count + 1, 0, error));
    own->populations = arena_take(&self->pool, all, bytes);
    own->fitness = arena_take(&self->pool, all, sizeof *own->fitness);
    own->success_rates = arena_take(&self->pool, all, sizeof *own->success_rates);
    own->children = arena_take(&self->pool, count, bytes);
    own->settled = arena_take(&self->pool, 1, bytes);
    own->first_trees = arena_take(&self->pool, 1, bytes);
    own->scores = arena_take(&self->pool, count, sizeof *own->scores);
    own->ranking = arena_take(&self->pool, count, sizeof *own->ranking);
    const bool made = own->populations && own->fitness && own->success_rates && own->children &&
                      own->settled && own->first_trees && own->scores && own->ranking;
    return made ? STAMPEDE_OK : NO_MEMORY(error);
}

static stampede_status start(learner *self, engine *device, const scenario *world,
                             stampede_error *error) {
    (void)world;
    gp *own = self->detail;
    memcpy(own->first_trees, self->trainee->genes,
           (size_t)self->trainee->gene_count * sizeof(float));
    return layers_start(&own->layers, device, self->trainee, error);
}

static void stop(learner *self) {
    gp *own = self->detail;
    layers_destroy(&own->layers);
    arena_destroy(&own->guides.pool);
}

static void rank(gp *own) {
    const size_t first = (size_t)own->layer * population_of(own);
    const float *rates = own->success_rates + first;
    own->fit = breed_rank(own->fitness + first, population_of(own), own->ranking);
    own->most_successful = own->ranking[0].individual;
    for (size_t place = 1; place < own->fit; place++) {
        if (rates[own->ranking[place].individual] > rates[own->most_successful])
            own->most_successful = own->ranking[place].individual;
    }
}

static bool is_solved(const gp *own) {
    return own->until_solved &&
           own->success_rates[(size_t)own->layer * population_of(own) + own->most_successful] >= 1;
}

static bool has_finished(const learner *self) {
    const gp *own = self->detail;
    return own->layer == own->layers.count - 1 && is_solved(own);
}

static size_t best_of(const gp *own) {
    return is_solved(own) ? own->most_successful : own->ranking[0].individual;
}

// Fills own->settled: the trees of the last layer's best, and any that the controller came with
// between those and this layer's. Gives the tree that the layer starts from.
static const float *settle(const learner *self, int layer, gp_breeding *how) {
    const gp *own = self->detail;
    const controller *trainee = self->trainee;
    int starts[TREE_MOST_TREES + 1];
    int trees = 0;
    if (own->generations[0] > 0) {
        const float *best = individual_at(self, best_of(own));
        trees = tree_split(language_of(trainee), best, trainee->gene_count, starts);
        trees = trees < how->tree ? trees : how->tree;
        how->first = starts[trees];
        memcpy(own->settled, best, (size_t)how->first * sizeof *best);
    }
    const int all = tree_split(language_of(trainee), own->first_trees, trainee->gene_count, starts);
    const int between = starts[how->tree] - starts[trees];
    memcpy(own->settled + how->first, own->first_trees + starts[trees],
           (size_t)between * sizeof(float));
    how->first += between;

    // Later trees keep the room that they start with, and later layers get a share of the rest.
    const int spare = trainee->gene_count - how->first - (starts[all] - starts[how->tree]);
    const int size = starts[how->tree + 1] - starts[how->tree];
    const int wanted = (int)own->layers.layers[layer].max_nodes;
    const int share = wanted > 0 ? wanted - size : spare / (own->layers.count - layer);
    how->most_nodes = size + (share < spare ? share : spare);
    return own->first_trees + starts[how->tree];
}

static stampede_status score_children(const learner *self, const gp_layer *layer,
                                      const learner_step *step, learner_report *report,
                                      stampede_error *error) {
    const gp *own = self->detail;
    rollout_request request = learner_request(
        step, (rollout_request){own->children, population_of(own), (uint32_t)own->episodes});
    if (own->fixed_episodes)
        request.iteration = 0;
    rollout *episodes = layer->episodes ? layer->episodes : step->episodes;
    const uint64_t before = rollout_get_totals(episodes).steps;
    TRY(rollout_score_all(episodes, &request, own->scores, error));
    *report = learner_summarise(own->scores, population_of(own));
    report->own_steps = layer->episodes ? rollout_get_totals(episodes).steps - before : 0;
    return STAMPEDE_OK;
}

static void keep_children(learner *self, int layer, const gp_breeding *how) {
    gp *own = self->detail;
    const size_t genes = (size_t)self->trainee->gene_count;
    const size_t first = (size_t)layer * population_of(own);
    memcpy(own->populations + first * genes, own->children,
           population_of(own) * genes * sizeof(float));
    for (size_t i = 0; i < population_of(own); i++) {
        const int nodes =
            tree_skip(language_of(self->trainee), own->children + i * genes + how->first, 0);
        own->fitness[first + i] = own->scores[i].mean_return - own->node_cost * (float)nodes;
        own->success_rates[first + i] = own->scores[i].success_rate;
    }
    own->layer = layer;
    own->generations[layer]++;
    rank(own);
}

static void announce(const gp *own, int layer, const char *name, const learner_step *step,
                     learner_report *report) {
    int64_t main_begins = 1;
    for (int i = 0; i + 1 < own->layers.count; i++)
        main_begins += own->layers.layers[i].iterations;
    const int length = format_into(
        report->news, sizeof report->news, "iteration %s begins layer %d of %d, the tree '%s'",
        show_count(step->iteration + 1ULL).chars, layer + 1, own->layers.count, name);
    if (layer == 0)
        format_into(report->news + length, sizeof report->news - (size_t)length,
                    "; the main tree begins %s iteration %s", own->until_solved ? "by" : "in",
                    show_count((uint64_t)main_begins).chars);
}

static stampede_status iterate(learner *self, const learner_step *step, learner_report *report,
                               stampede_error *error) {
    gp *own = self->detail;
    const int64_t done = own->generations[own->layer];
    const bool moves_on = own->layer + 1 < own->layers.count && done > 0 &&
                          (done >= own->layers.layers[own->layer].iterations || is_solved(own));
    const int number = own->layer + moves_on;
    const gp_layer *layer = &own->layers.layers[number];
    const char *name = language_of(self->trainee)->names[layer->tree];
    gp_breeding how = {
        &own->rules,  self->trainee,      guides_of(&own->guides, name), layer->tree,
        own->settled, .seed = step->seed, .iteration = step->iteration,  .threads = step->threads};
    const float *start_tree = settle(self, number, &how);
    const bool begins = own->generations[number] == 0;
    if (begins)
        gp_breed_first(&how, start_tree, own->children);
    else
        gp_breed_next(&how, individual_at(self, 0), own->ranking, own->fit, own->most_successful,
                      own->children);

    TRY(score_children(self, layer, step, report, error));
    if (report->faulty_individuals == population_of(own))
        return STAMPEDE_OK;
    if (begins && own->layers.count > 1)
        announce(own, number, name, step, report);
    keep_children(self, number, &how);
    return STAMPEDE_OK;
}

static size_t nominate(learner *self, size_t most, float *genes) {
    const gp *own = self->detail;
    const size_t count = (size_t)self->trainee->gene_count;
    size_t place = 0;
    for (; place < most && (place == 0 || place < own->fit); place++)
        memcpy(genes + place * count,
               individual_at(self, place == 0 ? best_of(own) : own->ranking[place].individual),
               count * sizeof *genes);
    return place;
}

static void expose(const learner *self, archive *store, const char *group) {
    const gp *own = self->detail;
    const size_t layers = (size_t)own->layers.count;
    const size_t count = population_of(own);
    const tree_language *language = language_of(self->trainee);
    text names = {0};
    for (int i = 0; i < language->tree_count; i++)
        text_add(&names, "%s%s", i > 0 ? "\n" : "", language->names[i]);
    archive_add_built_text(store, group, "trees", &names);
    archive_add_matrix(store, group, "population", ARRAY_FLOAT32, own->populations, layers * count,
                       (size_t)self->trainee->gene_count);
    archive_add_matrix(store, group, "fitness", ARRAY_FLOAT32, own->fitness, layers, count);
    archive_add_matrix(store, group, "success_rates", ARRAY_FLOAT32, own->success_rates, layers,
                       count);
    archive_add_vector(store, group, "generations", ARRAY_INT64, own->generations, layers);
    archive_add_vector(store, group, "start", ARRAY_FLOAT32, own->first_trees,
                       (size_t)self->trainee->gene_count);
    archive_add_vector(store, group, "sources", ARRAY_INT64, &own->stored_sources, 1);
}

// Nothing changes size, but here a changed file can be named.
static stampede_status check_sources(learner *self, const archive *store, const char *group,
                                     stampede_error *error) {
    named_array stored = {"sources", ARRAY_INT64, 1, {1}, NULL};
    TRY(archive_get(store, group, &stored, error));
    if (memcmp(stored.data, &((const gp *)self->detail)->sources, sizeof(int64_t)) == 0)
        return STAMPEDE_OK;
    return BAD_INPUT(error,
                     "%s: this run cannot resume, because its guiding paths, its layers, their "
                     "opponents or grids, or the trees that it started from have changed. Undo "
                     "that, or start another run with --out.",
                     store->name);
}

// Breeding relies on whole trees that leave room for those to come, after the same settled ones.
static bool accept_state(learner *self) {
    gp *own = self->detail;
    const controller *trainee = self->trainee;
    own->layer = 0;
    for (int layer = 0; layer < own->layers.count; layer++) {
        const int64_t done = own->generations[layer];
        if (done < (layer == 0) || done > INT32_MAX || (done > 0 && layer > own->layer + 1))
            return false;
        own->layer = done > 0 ? layer : own->layer;
    }
    const int tree = own->layers.layers[own->layer].tree;
    int starts[TREE_MOST_TREES + 1];
    const int all = tree_split(language_of(trainee), own->first_trees, trainee->gene_count, starts);
    if (all != language_of(trainee)->tree_count)
        return false;
    const int room = trainee->gene_count - (starts[all] - starts[tree + 1]);
    for (size_t i = 0; i < population_of(own); i++) {
        const float *genes = individual_at(self, i);
        if (tree_split(language_of(trainee), genes, trainee->gene_count, starts) != tree + 1 ||
            starts[tree + 1] > room ||
            memcmp(genes, individual_at(self, 0), (size_t)starts[tree] * sizeof *genes) != 0)
            return false;
    }
    rank(own);
    return own->fit > 0;
}

const learner_kind gp_kind = {
    .name = "gp",
    .summary = "Layered genetic programming of a `tree`, with Guide-Paths; see "
               "[trees.md](../kinds/trees.md).",
    .keys = keys,
    .detail_size = sizeof(gp),
    .create = create,
    .iterate = iterate,
    .nominate = nominate,
    .expose = expose,
    .accept = accept_state,
    .trains = &tree_kind,
    .take_sections = take_sections,
    .start = start,
    .stop = stop,
    .resize = check_sources,
    .has_finished = has_finished,
};
