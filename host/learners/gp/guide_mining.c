#include "host/learners/gp/guide_mining.h"

// One tree being counted.
typedef struct {
    miner *owner;
    guide_set *set, *used;
    const controller *brain;
    const float *genes;
    stampede_error *error;
    struct {
        int after, ends; // the place after its subtree, and the ends of paths in that
    } nodes[TREE_MOST_NODES];
} tree_count;

// Gives the tree's size.
static int measure_subtrees(tree_count *self) {
    const tree_language *language = language_of(self->brain);
    const int size = tree_skip(language, self->genes, 0);
    for (int at = size - 1; at >= 0; at--) {
        int after = at + 1;
        int ends = self->genes[at] == END_NODE;
        for (int left = tree_degree(language, (int)self->genes[at]); left > 0; left--) {
            ends += self->nodes[after].ends;
            after = self->nodes[after].after;
        }
        self->nodes[at].after = after;
        self->nodes[at].ends = ends;
    }
    return size;
}

// An operation is known by all its steps together.
static stampede_status note_operation(tree_count *self, int node) {
    text *label = &self->owner->label;
    label->length = 0;
    for (int branch = 0; branch < tree_degree(language_of(self->brain), node); branch++)
        tree_write_step(self->brain, node, branch, label);
    TRY(text_status(label, self->error));
    int step = 0;
    return guides_follow(&self->owner->used, self->used, label->chars, &step, self->error);
}

// Counts what goes on from `step` at the node `at`, for `left` more steps. A step counts once for
// each path from the root to an end that takes it.
static stampede_status count_from(tree_count *self, int at, int step, int left) {
    const tree_language *language = language_of(self->brain);
    const int node = (int)self->genes[at];
    const int degree = tree_degree(language, node);
    text *label = &self->owner->label;
    for (int branch = 0, first = at + (degree > 0); branch == 0 || branch < degree; branch++) {
        int taken = step;
        label->length = 0;
        tree_write_step(self->brain, node, branch, label);
        TRY(text_status(label, self->error));
        TRY(guides_follow(&self->owner->paths, self->set, label->chars, &taken, self->error));
        self->set->steps[taken].count += self->nodes[first].ends;
        if (degree > 0 && left > 1)
            TRY(count_from(self, first, taken, left - 1));
        first = self->nodes[first].after;
    }
    return STAMPEDE_OK;
}

stampede_status miner_add(miner *self, const char *name, const controller *brain,
                          const float *genes, stampede_error *error) {
    tree_count tree = {self, .brain = brain, .genes = genes, .error = error};
    TRY(guides_set_for(&self->paths, name, &tree.set, error));
    TRY(guides_set_for(&self->used, name, &tree.used, error));
    for (int at = 0, end = measure_subtrees(&tree); at < end; at++) {
        if (genes[at] == END_NODE) // no path starts with one
            continue;
        TRY(note_operation(&tree, (int)genes[at]));
        TRY(count_from(&tree, at, 0, (int)self->rules->length));
    }
    return STAMPEDE_OK;
}

// What a step's count is divided by.
typedef struct {
    double previous, first, all, operations;
} divisors;

static double probability_of(double count, bool is_first, int first, int next, divisors by) {
    if (is_first)
        return first == FIRST_UNIFORM ? 1.0 / by.operations : count / by.all;
    return count / (next == NEXT_OF_PREVIOUS ? by.previous
                    : next == NEXT_OF_FIRST  ? by.first
                                             : by.all);
}

static void finish_children(const mining_rules *rules, guide_step *steps, int parent, divisors by) {
    const bool is_first = parent == 0;
    for (int *link = &steps[parent].child; *link != NO_STEP;) {
        guide_step *step = &steps[*link];
        const double weight =
            probability_of(step->count, is_first, rules->prune_first, rules->prune_next, by);
        if ((float)weight < (is_first ? rules->min_first : rules->min_next)) {
            *link = step->sibling;
            continue;
        }
        step->probability = probability_of(step->count, is_first, rules->first, rules->next, by);
        finish_children(
            rules, steps, *link,
            (divisors){step->count, is_first ? step->count : by.first, by.all, by.operations});
        link = &step->sibling;
    }
}

void miner_finish(miner *self) {
    for (int i = 0; i < self->paths.set_count; i++) {
        guide_step *steps = self->paths.sets[i].steps;
        divisors by = {.operations = self->used.sets[i].step_count - 1};
        for (int first = steps[0].child; first != NO_STEP; first = steps[first].sibling)
            by.all += steps[first].count;
        finish_children(self->rules, steps, 0, by);
    }
}

void miner_destroy(miner *self) {
    arena_destroy(&self->paths.pool);
    arena_destroy(&self->used.pool);
    text_destroy(&self->label);
}
