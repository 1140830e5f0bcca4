// Carries trees over from an earlier controller, for `train --from`.
#include <string.h>

#include "host/controllers/tree/tree.h"

#define REMEDY "In place of --from, name its .tree file (see 'stampede export') as controller.file."

// The new controller's tree for each of the earlier one's. The main trees match whatever their
// names.
static stampede_status match_trees(const tree_language *own, const tree_language *old, int *matches,
                                   stampede_error *error) {
    for (int tree = 0; tree < old->tree_count; tree++) {
        matches[tree] = tree_find(own, old->names[tree]);
        if (matches[tree] < 0 && tree == old->tree_count - 1)
            matches[tree] = own->tree_count - 1;
        if (matches[tree] <= (tree > 0 ? matches[tree - 1] : -1))
            return BAD_INPUT(error,
                             "the config has no layer for its tree '%s', in its order. " REMEDY,
                             old->names[tree]);
    }
    return STAMPEDE_OK;
}

typedef struct {
    const controller *controller, *earlier;
    int matches[TREE_MOST_TREES];
    float genes[TREE_MOST_NODES];
    int count;
    stampede_error *error;
} translator;

static stampede_status add_node(translator *self, int node) {
    if (self->count == self->controller->gene_count)
        return BAD_INPUT(self->error,
                         "its trees need more than %d nodes. Raise controller.max_nodes.",
                         self->count);
    self->genes[self->count++] = (float)node;
    return STAMPEDE_OK;
}

// The same action, or the coarsest test that has all its edges; else 0. No operation is added, or
// the run could not resume without --from.
static int find_like(const controller *control, const tree_operation *old, const char *name) {
    const tree_language *own = language_of(control);
    const int subject = port_find(old->is_test ? &control->senses : &control->actions, name);
    int best = 0;
    for (int node = FIRST_OPERATION; node < FIRST_OPERATION + own->operation_count; node++) {
        const tree_operation *offered = operation_of(own, node);
        bool fits = offered->is_test == old->is_test && offered->port == subject;
        for (int i = 0; fits && i < old->count; i++)
            fits = tree_branch_from(offered, old->numbers[i]) > 0;
        if (fits && (best == 0 || offered->count < operation_of(own, best)->count))
            best = node;
    }
    return best;
}

// A branch that covers several of the new test's is copied into each.
static stampede_status translate(translator *self, int at) {
    const controller *earlier = self->earlier;
    const int old_node = (int)earlier->genes[at++];
    const tree_operation *old = operation_of(language_of(earlier), old_node);
    if (old_node == END_NODE)
        return add_node(self, END_NODE);
    const char *name =
        old ? (old->is_test ? earlier->senses : earlier->actions).items[old->port].name : "";
    const int node =
        old ? find_like(self->controller, old, name) : -1 - self->matches[-1 - old_node];
    if (node == 0)
        return BAD_INPUT(self->error,
                         "it uses '%s' in a way that the config's trees cannot. " REMEDY, name);
    TRY(add_node(self, node));
    TRY(translate(self, at));
    const tree_operation *test = operation_of(language_of(self->controller), node);
    for (int edge = 0; old && old->is_test && edge < test->count; edge++) {
        if (tree_branch_from(old, test->numbers[edge]) > 0)
            at = tree_skip(language_of(earlier), earlier->genes, at);
        TRY(translate(self, at));
    }
    return STAMPEDE_OK;
}

stampede_status tree_adopt(controller *self, const controller *earlier, text *notes,
                           stampede_error *error) {
    const tree_language *own = language_of(self);
    translator copy = {self, earlier, .error = error};
    int starts[TREE_MOST_TREES + 1];
    int old_starts[TREE_MOST_TREES + 1];
    TRY(match_trees(own, language_of(earlier), copy.matches, error));
    const int trees = tree_split(own, self->genes, self->gene_count, starts);
    const int old_trees =
        tree_split(language_of(earlier), earlier->genes, earlier->gene_count, old_starts);
    for (int tree = 0, old = 0; tree < trees; tree++) {
        if (old < old_trees && copy.matches[old] == tree) {
            TRY(translate(&copy, old_starts[old++]));
            continue;
        }
        text_add(notes, "  the tree '%s' is new\n", own->names[tree]);
        for (int at = starts[tree]; at < starts[tree + 1]; at++)
            TRY(add_node(&copy, (int)self->genes[at]));
    }
    memcpy(self->genes, copy.genes, (size_t)self->gene_count * sizeof *copy.genes);
    return STAMPEDE_OK;
}
