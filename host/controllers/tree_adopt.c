// Carries trees over from an earlier controller, for `train --from`.
#include <string.h>

#include "host/controllers/tree.h"

#define REMEDY "Export it as a .tree file, and name that as controller.tree in place of --from."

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

// The operations may not grow, or the run could not resume without --from.
static stampede_status translate(controller *self, const controller *earlier, const int *matches,
                                 int *node, stampede_error *error) {
    const tree_operation *old = operation_of(language_of(earlier), *node);
    if (!old) {
        *node = *node == END_NODE ? END_NODE : -1 - matches[-1 - *node];
        return STAMPEDE_OK;
    }
    const char *name = (old->is_test ? earlier->senses : earlier->actions).items[old->port].name;
    const int known = language_of(self)->operation_count;
    tree_operation wanted = *old;
    wanted.port = port_find(old->is_test ? &self->senses : &self->actions, name);
    if (wanted.port >= 0)
        TRY(tree_add_operation(self, wanted, node, error));
    if (wanted.port < 0 || language_of(self)->operation_count > known)
        return BAD_INPUT(error, "it uses '%s' in a way that the config's trees cannot. " REMEDY,
                         name);
    return STAMPEDE_OK;
}

stampede_status tree_adopt(controller *self, const controller *earlier, text *notes,
                           stampede_error *error) {
    const tree_language *own = language_of(self);
    int matches[TREE_MOST_TREES] = {0};
    int starts[2][TREE_MOST_TREES + 1];
    TRY(match_trees(own, language_of(earlier), matches, error));
    tree_split(own, self->genes, self->gene_count, starts[0]);
    const int old_trees =
        tree_split(language_of(earlier), earlier->genes, earlier->gene_count, starts[1]);
    float genes[TREE_MOST_NODES] = {0.0f};
    for (int tree = 0, old = 0, count = 0; tree < own->tree_count; tree++) {
        const bool carried = old < old_trees && matches[old] == tree;
        const int *range = carried ? &starts[1][old++] : &starts[0][tree];
        if (!carried)
            text_add(notes, "  the tree '%s' is new\n", own->names[tree]);
        for (int at = range[0]; at < range[1]; at++) {
            int node = (int)(carried ? earlier : self)->genes[at];
            if (carried)
                TRY(translate(self, earlier, matches, &node, error));
            if (count == self->gene_count)
                return BAD_INPUT(
                    error, "its trees need more than %d nodes. Raise controller.max_nodes.", count);
            genes[count++] = (float)node;
        }
    }
    memcpy(self->genes, genes, (size_t)self->gene_count * sizeof *genes);
    return STAMPEDE_OK;
}
