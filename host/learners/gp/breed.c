#include "host/learners/gp/breed.h"

#include <string.h>

#include "host/base/threads.h"
#include "host/learners/child_random.h"

enum {
    TRIES = 16, // at a change that keeps to the limits, after which the child stays as it was
    MUTATION_DEPTH = 4,
};

#define END_SHARE 0.25f // of the random nodes in a tree that is not full

// One child in the making.
typedef struct {
    const gp_breeding *how;
    const tree_language *language;
    child_random random;
    const guide_set *guides; // null unless the operator at work trusts them
    float *genes;            // of the tree that evolves
    int count;
} workshop;

// The nodes that a place may take.
typedef struct {
    int fewest, most; // successors
    int other_than;   // a node, or 0
} node_filter;

static bool allows(const workshop *self, node_filter filter, int node) {
    const int degree = tree_degree(self->language, node);
    return node >= -self->how->tree && node != filter.other_than && degree >= filter.fewest &&
           degree <= filter.most;
}

// A sense's tests share the chance of one operation, or fine bins would crowd out the actions.
static bool wins_its_share(workshop *self, int node) {
    const tree_language *language = self->language;
    const tree_operation *drawn = operation_of(language, node);
    size_t rivals = 0;
    for (int i = 0; drawn && drawn->is_test && i < language->operation_count; i++)
        rivals += language->operations[i].is_test && language->operations[i].port == drawn->port;
    return rivals < 2 || next_below(&self->random, rivals) == 0;
}

// Any operation or call that the filter allows, or 0.
static int any_operation(workshop *self, node_filter filter) {
    const int operations = self->language->operation_count;
    const int count = operations + self->how->tree;
    for (int tries = 0; count > 0 && filter.most > 0 && tries < 8 * TRIES; tries++) {
        const int drawn = (int)next_below(&self->random, (size_t)count);
        const int node = drawn < operations ? FIRST_OPERATION + drawn : operations - 1 - drawn;
        if (allows(self, filter, node) && wins_its_share(self, node))
            return node;
    }
    return 0;
}

// A node with the probability that the paths give it here. Gives 0, for a random one, with what
// they leave over.
static int guided_node(workshop *self, const lineage *before, node_filter filter) {
    if (!self->guides)
        return 0;
    const guide_step *steps = self->guides->steps;
    const int first = guides_next(self->guides, before);
    double all = 0.0;
    double allowed = 0.0;
    for (int step = first; step != NO_STEP; step = steps[step].sibling) {
        all += steps[step].probability;
        allowed += allows(self, filter, steps[step].node) ? steps[step].probability : 0.0;
    }
    double mark = next_uniform(&self->random) * (allowed + (all < 1.0 ? 1.0 - all : 0.0));
    for (int step = first; step != NO_STEP; step = steps[step].sibling) {
        if (allows(self, filter, steps[step].node) && (mark -= steps[step].probability) < 0.0)
            return steps[step].node;
    }
    return 0;
}

static lineage lineage_of(const workshop *self, int wanted) {
    lineage before = {0};
    for (int at = 0; at < wanted;) {
        const int node = (int)self->genes[at++];
        const int last = tree_degree(self->language, node) - 1;
        int branch = 0;
        for (int end; branch < last && (end = tree_skip(self->language, self->genes, at)) <= wanted;
             branch++)
            at = end;
        lineage_add(&before, node, branch);
    }
    return before;
}

// Operations on the longest path of a subtree.
static int depth_of(const tree_language *language, const float *genes, int *at) {
    const int degree = tree_degree(language, (int)genes[(*at)++]);
    int deepest = -1;
    for (int branch = 0; branch < degree; branch++) {
        const int depth = depth_of(language, genes, at);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + 1;
}

// A new subtree.
typedef struct {
    float *genes;
    int count;
    int room; // for successors that are not yet promised
    bool full;
} sapling;

static void grow(workshop *self, sapling *out, const lineage *before, int levels) {
    const node_filter filter = {0, levels > 0 ? out->room : 0};
    int node = guided_node(self, before, filter);
    if (node == 0 && (out->full || out->count == 0 || next_uniform(&self->random) >= END_SHARE))
        node = any_operation(self, filter);
    node = node != 0 ? node : END_NODE;
    out->genes[out->count++] = (float)node;
    const int degree = tree_degree(self->language, node);
    out->room -= degree;
    for (int branch = 0; branch < degree; branch++) {
        lineage after = *before;
        lineage_add(&after, node, branch);
        grow(self, out, &after, levels - 1);
    }
}

// Puts a subtree, which may lie within the old one, in the place of that at `at`; unless it is
// deeper than `levels`, or makes the tree grow beyond its limit.
static bool graft(workshop *self, int at, int64_t levels, const float *subtree) {
    int count = 0;
    const int depth = depth_of(self->language, subtree, &count);
    const int end = tree_skip(self->language, self->genes, at);
    const int total = self->count - (end - at) + count;
    if (depth > levels || (total > self->count && total > self->how->most_nodes))
        return false;
    float *const genes = self->genes;
    const size_t rest = (size_t)(self->count - end) * sizeof *genes;
    if (total > self->count)
        memmove(genes + at + count, genes + end, rest);
    memmove(genes + at, subtree, (size_t)count * sizeof *genes);
    if (total < self->count) {
        memmove(genes + at + count, genes + end, rest);
        memset(genes + total, 0, (size_t)(self->count - total) * sizeof *genes);
    }
    self->count = total;
    return true;
}

static bool regrow(workshop *self, int at, int levels, bool full) {
    float genes[TREE_MOST_NODES];
    const lineage before = lineage_of(self, at);
    const int freed = tree_skip(self->language, self->genes, at) - at;
    const int room = self->how->most_nodes - self->count + freed - 1;
    const int levels_left = (int)self->how->rules->max_depth - before.depth;
    sapling fresh = {genes, .room = room > 0 ? room : 0, .full = full};
    grow(self, &fresh, &before, levels < levels_left ? levels : levels_left);
    return graft(self, at, levels_left, genes);
}

static int any_place(workshop *self) {
    return (int)next_below(&self->random, (size_t)self->count);
}

// A subtree of the mate's takes the place of one of the child's. Guided, it starts with the node
// that the paths draw, if the mate has one.
static bool cross(workshop *self, const float *mate) {
    const int at = any_place(self);
    const lineage before = lineage_of(self, at);
    const int count = tree_skip(self->language, mate, 0);
    const float wanted = (float)guided_node(self, &before, (node_filter){0, TREE_MOST_NODES});
    int matches = 0;
    for (int i = 0; self->guides && i < count; i++)
        matches += mate[i] == wanted;
    int given = (int)next_below(&self->random, (size_t)(matches > 0 ? matches : count));
    for (int i = 0, passed = 0; matches > 0; i++) {
        if (mate[i] == wanted && passed++ == given) {
            given = i;
            break;
        }
    }
    return graft(self, at, self->how->rules->max_depth - before.depth, mate + given);
}

// A new subtree takes the place of one.
static bool mutate_standard(workshop *self) {
    const int at = any_place(self);
    return regrow(self, at, 1 + (int)next_below(&self->random, MUTATION_DEPTH), false);
}

// An operation becomes another with as many successors.
static bool mutate_swap(workshop *self) {
    const int at = any_place(self);
    const int old = (int)self->genes[at];
    const int degree = tree_degree(self->language, old);
    if (degree == 0)
        return false;
    const node_filter filter = {degree, degree, old};
    const lineage before = lineage_of(self, at);
    int node = guided_node(self, &before, filter);
    node = node != 0 ? node : any_operation(self, filter);
    self->genes[at] = (float)(node != 0 ? node : old);
    return node != 0;
}

static bool is_removable(const workshop *self, const lineage *before, int node) {
    const guide_step *steps = self->guides->steps;
    for (int step = guides_next(self->guides, before); step != NO_STEP;
         step = steps[step].sibling) {
        if (steps[step].node == node && steps[step].probability >= self->how->rules->removal_below)
            return false;
    }
    return true;
}

// An operation gives way to one of its successors. Guided, only an unlikely one does.
static bool mutate_shrink(workshop *self) {
    const int at = any_place(self);
    const int node = (int)self->genes[at];
    const int degree = tree_degree(self->language, node);
    const lineage before = lineage_of(self, at);
    if (degree == 0 || (self->guides && !is_removable(self, &before, node)))
        return false;
    int kept = at + 1;
    for (size_t branch = next_below(&self->random, (size_t)degree); branch > 0; branch--)
        kept = tree_skip(self->language, self->genes, kept);
    return graft(self, at, TREE_MOST_NODES, self->genes + kept);
}

// With no paths this draws all the same, so that a trust of 0 gives the plain run.
static void trust(workshop *self, int kind) {
    const bool trusted = next_uniform(&self->random) < self->how->rules->trust[kind];
    self->guides = trusted ? self->how->guides : NULL;
}

static void apply(workshop *self, int kind, const float *mate) {
    trust(self, kind);
    bool done = false;
    for (int tries = 0; !done && tries < TRIES; tries++)
        done = kind == GP_CROSSOVER  ? cross(self, mate)
               : kind == GP_STANDARD ? mutate_standard(self)
               : kind == GP_SWAP     ? mutate_swap(self)
                                     : mutate_shrink(self);
}

static workshop workshop_for(const gp_breeding *how, size_t number, float *children) {
    float *child = children + number * (size_t)how->trainee->gene_count;
    memcpy(child, how->settled, (size_t)how->first * sizeof *child);
    return (workshop){how, language_of(how->trainee), random_for(how->seed, how->iteration, number),
                      .genes = child + how->first};
}

static void copy_tree(workshop *self, const float *tree) {
    const int room = self->how->trainee->gene_count - self->how->first;
    self->count = tree_skip(self->language, tree, 0);
    memcpy(self->genes, tree, (size_t)self->count * sizeof *tree);
    memset(self->genes + self->count, 0, (size_t)(room - self->count) * sizeof *tree);
}

// Random trees are ramped: of every depth from 2 up, and half of them full.
static void make_first(const gp_breeding *how, const float *start, size_t number, float *children) {
    workshop child = workshop_for(how, number, children);
    copy_tree(&child, start);
    if (child.count == 1) {
        trust(&child, GP_START);
        regrow(&child, 0, 2 + (int)(number / 2 % (size_t)(how->rules->start_depth - 1)),
               number % 2);
    } else if (number > 0) {
        apply(&child, GP_STANDARD + (int)(number % (GP_OPERATORS - GP_STANDARD)), NULL);
    }
}

// Starting threads costs more than breeding a small population.
static int threads_for(const gp_breeding *how) {
    return threads_for_work(how->threads, 2000.0 * (double)how->rules->population);
}

void gp_breed_first(const gp_breeding *how, const float *start, float *children) {
#pragma omp parallel for num_threads(threads_for(how))
    for (size_t child = 0; child < (size_t)how->rules->population; child++)
        make_first(how, start, child, children);
    threads_rest();
}

typedef struct {
    const float *trees; // the first individual's
    const ranked_individual *ranking;
    size_t fit, keeper;
} parentage;

static const float *tree_of(const gp_breeding *how, const parentage *from, size_t individual) {
    return from->trees + individual * (size_t)how->trainee->gene_count;
}

static const float *select_parent(workshop *self, const parentage *from) {
    const ranked_individual *winner = from->ranking + from->fit - 1;
    for (int64_t left = self->how->rules->tournament_size; left > 0; left--) {
        const ranked_individual *entrant = from->ranking + next_below(&self->random, from->fit);
        winner = entrant < winner ? entrant : winner;
    }
    return tree_of(self->how, from, winner->individual);
}

static void make_child(const gp_breeding *how, const parentage *from, size_t number,
                       float *children) {
    workshop child = workshop_for(how, number, children);
    const size_t elites = (size_t)how->rules->elites;
    if (elites > 0 && number <= elites) {
        const bool ranked = number < elites && number < from->fit;
        copy_tree(&child,
                  tree_of(how, from, ranked ? from->ranking[number].individual : from->keeper));
        return;
    }
    copy_tree(&child, select_parent(&child, from));
    for (int kind = GP_CROSSOVER; kind < GP_OPERATORS; kind++) {
        if (next_uniform(&child.random) < how->rules->rates[kind])
            apply(&child, kind, kind == GP_CROSSOVER ? select_parent(&child, from) : NULL);
    }
}

void gp_breed_next(const gp_breeding *how, const float *parents, const ranked_individual *ranking,
                   size_t fit, size_t keeper, float *children) {
    const parentage from = {parents + how->first, ranking, fit, keeper};
#pragma omp parallel for num_threads(threads_for(how))
    for (size_t child = 0; child < (size_t)how->rules->population; child++)
        make_child(how, &from, child, children);
    threads_rest();
}
