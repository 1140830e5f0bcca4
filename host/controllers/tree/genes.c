// A tree controller's tables of operations and names, and the walks over its genes.
#include <string.h>

#include "host/controllers/tree/tree.h"
#include "host/formats/word_lines.h"

static bool same_operation(const tree_operation *a, const tree_operation *b) {
    bool same = a->is_test == b->is_test && a->port == b->port && a->count == b->count;
    for (int i = 0; same && i < a->count; i++)
        same = a->numbers[i] == b->numbers[i];
    return same;
}

static stampede_status check_value(const port *action, float value, stampede_error *error) {
    bool legal = action->point_count == 0 && value >= action->low && value <= action->high;
    for (int i = 0; i < action->point_count; i++)
        legal |= action->points[i] == value;
    if (legal)
        return STAMPEDE_OK;
    text known = {0};
    port_describe(action, "choices", &known);
    error_write(error, "'%s' cannot be %s. Give a value of %.600s.", action->name,
                show_float(value).chars, text_string(&known));
    text_destroy(&known);
    return STAMPEDE_BAD_INPUT;
}

stampede_status tree_add_operation(controller *self, tree_operation wanted, int *node,
                                   stampede_error *error) {
    tree_language *own = self->detail;
    const port *subject = &(wanted.is_test ? &self->senses : &self->actions)->items[wanted.port];
    wanted.place = wanted.is_test ? own->test_count : 1;
    for (*node = FIRST_OPERATION; *node < FIRST_OPERATION + own->operation_count; ++*node) {
        const tree_operation *known = operation_of(own, *node);
        if (same_operation(known, &wanted))
            return STAMPEDE_OK;
        wanted.place += !wanted.is_test && !known->is_test && known->port == wanted.port;
    }
    if (strlen(subject->name) > MAX_WORD_BYTES) // its text could not be read back
        return BAD_INPUT(error, "the name '%.60s...' is too long for a tree. Use up to %d letters.",
                         subject->name, MAX_WORD_BYTES);
    if (!wanted.is_test)
        TRY(check_value(subject, wanted.numbers[0], error));
    if ((wanted.is_test ? wanted.count : wanted.place) > TREE_MOST_NUMBERS)
        return BAD_INPUT(error, "'%s' has more than %d %s, which is a tree's limit. Use fewer.",
                         subject->name, TREE_MOST_NUMBERS, wanted.is_test ? "edges" : "values");
    if (own->operation_count == TREE_MOST_OPERATIONS)
        return BAD_INPUT(error, "there are more than %d different tests and actions. Use fewer.",
                         TREE_MOST_OPERATIONS);
    float *numbers = arena_take(&self->pool, (size_t)wanted.count, sizeof *numbers);
    if (!numbers)
        return NO_MEMORY(error);
    for (int i = 0; i < wanted.count; i++)
        numbers[i] = wanted.numbers[i] + 0.0f; // no -0
    wanted.numbers = numbers;
    ARENA_ADD(&self->pool, own->operations, own->operation_count, error, wanted);
    own->test_count += wanted.is_test;
    return STAMPEDE_OK;
}

int tree_branch_from(const tree_operation *test, float edge) {
    for (int i = 0; i < test->count; i++) {
        if (test->numbers[i] == edge)
            return i + 1;
    }
    return edge == -INFINITY ? 0 : edge == INFINITY ? test->count + 1 : -1;
}

int tree_find(const tree_language *language, const char *name) {
    for (int i = 0; i < language->tree_count; i++) {
        if (same_name(language->names[i], name))
            return i;
    }
    return -1;
}

const char *tree_name_fault(const tree_language *language, const char *name) {
    if (language->tree_count == TREE_MOST_TREES)
        return "is one tree too many: the limit is 64. Join some";
    if (tree_find(language, name) >= 0)
        return "is already a tree's name. Choose another";
    if (!name[0] || strlen(name) > MAX_TREE_NAME || strpbrk(name, " \t\n\r#<>=!(),:."))
        return "cannot name a tree. Use one word of at most 64 letters, digits and '_'";
    return NULL;
}

stampede_status tree_insert(controller *self, const char *name, stampede_error *error) {
    tree_language *own = self->detail;
    if (tree_name_fault(own, name))
        return BAD_INPUT(error, "'%.80s' %s.", name, tree_name_fault(own, name));
    int starts[TREE_MOST_TREES + 1];
    const int trees = tree_split(own, self->genes, self->gene_count, starts);
    if (trees == 0 || starts[trees] == self->gene_count)
        return BAD_INPUT(error, "there is no room for the tree '%s'. Raise controller.max_nodes.",
                         name);
    float *last = self->genes + starts[trees - 1];
    memmove(last + 1, last, (size_t)(starts[trees] - starts[trees - 1]) * sizeof *last);
    *last = END_NODE;
    own->names[trees] = own->names[trees - 1];
    own->names[trees - 1] = arena_format(&self->pool, "%s", name);
    self->memory_count = ++own->tree_count;
    return own->names[trees - 1] ? STAMPEDE_OK : NO_MEMORY(error);
}

int tree_skip(const tree_language *language, const float *genes, int first) {
    for (int wanted = 1; wanted > 0; first++)
        wanted += tree_degree(language, (int)genes[first]) - 1;
    return first;
}

int tree_split(const tree_language *language, const float *genes, int count,
               int starts[TREE_MOST_TREES + 1]) {
    const float beyond = (float)(FIRST_OPERATION + language->operation_count);
    int trees = 0;
    int at = starts[0] = 0;
    for (int wanted = 1; at < count && genes[at] != 0.0f; at++) {
        const float gene = genes[at];
        if (trees == language->tree_count || !(gene >= (float)-trees && gene < beyond) ||
            gene != (float)(int)gene)
            return 0;
        wanted += tree_degree(language, (int)gene) - 1;
        if (wanted == 0) {
            starts[++trees] = at + 1;
            wanted = 1;
        }
    }
    bool whole = starts[trees] == at;
    for (; at < count; at++)
        whole &= genes[at] == 0.0f;
    return whole ? trees : 0;
}

// `tree` is the number that the code has for the node's own tree.
static uint32_t word_of(const tree_language *language, int node, int tree, int successors) {
    const tree_operation *operation = operation_of(language, node);
    if (node == END_NODE)
        return tree_word(TREE_END, 0, (uint32_t)tree, 0);
    if (!operation)
        return tree_word(TREE_CALL, (uint32_t)successors, (uint32_t)-node, 0);
    if (operation->is_test)
        return tree_word(TREE_TEST, (uint32_t)successors, (uint32_t)operation->place, 0);
    return tree_word(TREE_ACTION, (uint32_t)successors, (uint32_t)operation->port,
                     (uint32_t)operation->place);
}

// The roots come first, and then each node's successors, in the genes' order.
void tree_link(const controller *self, const float *genes, float *code) {
    const tree_language *own = language_of(self);
    int starts[TREE_MOST_TREES + 1];
    const int trees = tree_split(own, genes, self->gene_count, starts);
    int used = trees;
    int waiting[TREE_MOST_NODES]; // the places of the nodes to come, the next one last
    for (int tree = 0; tree < trees; tree++) {
        const int number = (tree + 1) % trees;
        waiting[0] = number;
        for (int at = starts[tree], count = 1; count > 0; at++) {
            const int node = (int)genes[at];
            code[waiting[--count]] = stampede_bits_float(word_of(own, node, number, used));
            const int degree = tree_degree(own, node);
            for (int branch = degree - 1; branch >= 0; branch--)
                waiting[count++] = used + branch;
            used += degree;
        }
    }
    memset(code + used, 0, (size_t)(self->gene_count - used) * sizeof *code);
}
