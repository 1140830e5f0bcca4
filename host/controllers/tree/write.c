// Shows strategy trees: as the text that read.c reads, and as a diagram.
#include "host/controllers/tree/tree.h"

static void write_branch(const tree_operation *test, const char *sense, int branch, text *out) {
    const float *edges = test->numbers;
    if (branch == test->count)
        text_add(out, "%s >= %s", sense, show_float(edges[branch - 1]).chars);
    else if (branch == 0)
        text_add(out, "%s < %s", sense, show_float(edges[0]).chars);
    else
        text_add(out, "%s <= %s < %s", show_float(edges[branch - 1]).chars, sense,
                 show_float(edges[branch]).chars);
}

void tree_write_step(const controller *self, int node, int branch, text *out) {
    const tree_operation *operation = operation_of(language_of(self), node);
    if (node == END_NODE)
        text_add(out, "end");
    else if (!operation)
        text_add(out, "do %s", language_of(self)->names[-1 - node]);
    else if (operation->is_test)
        write_branch(operation, self->senses.items[operation->port].name, branch, out);
    else
        text_add(out, "%s = %s", self->actions.items[operation->port].name,
                 show_float(operation->numbers[0]).chars);
}

// An end is shown only where a branch or a tree would otherwise be empty.
static bool is_shown(const tree_language *language, const float *genes, int at) {
    return genes[at] != END_NODE || at == 0 || tree_degree(language, (int)genes[at - 1]) != 1;
}

// Gives the place after the subtree.
static int write_block(const controller *self, const float *genes, int at, int indent, text *out) {
    const tree_language *own = language_of(self);
    for (int degree = 1; degree == 1; at++) {
        degree = tree_degree(own, (int)genes[at]);
        if (degree > 1)
            break;
        if (is_shown(own, genes, at)) {
            text_add(out, "%*s", indent, "");
            tree_write_step(self, (int)genes[at], 0, out);
            text_add(out, "\n");
        }
        if (degree == 0)
            return at + 1;
    }
    const tree_operation *test = operation_of(own, (int)genes[at++]);
    for (int branch = 0; branch <= test->count; branch++) {
        if (branch < test->count)
            text_add(out, "%*s%s %s < %s\n", indent, "", branch > 0 ? "elif" : "if",
                     self->senses.items[test->port].name, show_float(test->numbers[branch]).chars);
        else
            text_add(out, "%*selse\n", indent, "");
        at = write_block(self, genes, at, indent + 2, out);
    }
    return at;
}

void tree_write(const controller *self, const float *genes, text *out) {
    int starts[TREE_MOST_TREES + 1];
    const int trees = tree_split(language_of(self), genes, self->gene_count, starts);
    for (int tree = 0; tree < trees; tree++) {
        text_add(out, "%stree %s\n", tree > 0 ? "\n" : "", language_of(self)->names[tree]);
        write_block(self, genes, starts[tree], 2, out);
    }
}

typedef struct {
    const controller *controller;
    const float *genes;
    int at;
    diagram *out;
    text label;
    stampede_error *error;
} tree_drawer;

static stampede_status draw_node(tree_drawer *self, int parent, const char *edge) {
    const int node = (int)self->genes[self->at];
    const tree_operation *operation = operation_of(language_of(self->controller), node);
    const bool is_test = operation && operation->is_test;
    self->label.length = 0;
    if (is_test)
        text_add(&self->label, "%s", self->controller->senses.items[operation->port].name);
    else
        tree_write_step(self->controller, node, 0, &self->label);
    TRY(text_status(&self->label, self->error));
    const node_role role = is_test            ? NODE_INPUT
                           : operation        ? NODE_STATE
                           : node == END_NODE ? NODE_CONSTANT
                                              : NODE_OPERATOR;
    return diagram_add_node(self->out, (diagram_node){parent, role, self->label.chars, edge},
                            self->error);
}

static stampede_status draw_subtree(tree_drawer *self, int parent, const char *edge) {
    const tree_language *own = language_of(self->controller);
    int node;
    do {
        if (is_shown(own, self->genes, self->at))
            TRY(draw_node(self, parent, edge));
        node = (int)self->genes[self->at++];
        parent = self->out->node_count - 1;
        edge = NULL;
    } while (tree_degree(own, node) == 1);
    const tree_operation *test = operation_of(own, node);
    for (int branch = 0; test && branch <= test->count; branch++) {
        char label[64];
        const bool last = branch == test->count;
        format_into(label, sizeof label, "%s %s", last ? ">=" : "<",
                    show_float(test->numbers[branch - last]).chars);
        TRY(draw_subtree(self, parent, label));
    }
    return STAMPEDE_OK;
}

stampede_status tree_draw(const controller *self, const float *genes, diagram *out,
                          stampede_error *error) {
    int starts[TREE_MOST_TREES + 1];
    const int trees = tree_split(language_of(self), genes, self->gene_count, starts);
    tree_drawer drawer = {self, genes, .out = out, .error = error};
    stampede_status status = STAMPEDE_OK;
    for (int tree = 0; status == STAMPEDE_OK && tree < trees; tree++) {
        const diagram_node root = {NO_NODE, NODE_GROUP, language_of(self)->names[tree]};
        status = diagram_add_node(out, root, error);
        if (status == STAMPEDE_OK)
            status = draw_subtree(&drawer, out->node_count - 1, NULL);
    }
    text_destroy(&drawer.label);
    return status;
}

// The memory holds the successor of the last action that was taken, as tree_link placed it.
int tree_name_state(const controller *self, const float *memory, text *out) {
    const tree_language *own = language_of(self);
    int starts[TREE_MOST_TREES + 1];
    const int trees = tree_split(own, self->genes, self->gene_count, starts);
    for (int tree = 0, drawn = 0, successors = trees; tree < trees; tree++) {
        drawn++;
        for (int at = starts[tree]; at < starts[tree + 1]; at++) {
            const int node = (int)self->genes[at];
            const tree_operation *operation = operation_of(own, node);
            if (operation && !operation->is_test && (float)successors == memory[0]) {
                text_add(out, "%s: ", own->names[tree]);
                tree_write_step(self, node, 0, out);
                return drawn;
            }
            drawn += is_shown(own, self->genes, at);
            successors += tree_degree(own, node);
        }
    }
    text_add(out, "at rest");
    return NO_NODE;
}
