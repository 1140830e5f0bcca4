// The `tree` controller's language: its operations, and trees made of them.
//
// The genes are one tree after another, and then zeros. The last tree is the main one, and each may
// call those before it. A tree is its nodes as whole numbers, each followed by its successors'
// trees.
#ifndef HOST_CONTROLLERS_TREE_TREE_H
#define HOST_CONTROLLERS_TREE_TREE_H

#include "host/controllers/controller.h"
#include "kernels/controllers/tree.h"

extern const controller_kind tree_kind;

// A node is END_NODE, FIRST_OPERATION + an operation's number, or -1 - a called tree's number.
enum {
    END_NODE = 1,
    FIRST_OPERATION = 2,
};

enum {
    MAX_TREE_DEPTH = 256, // of tests within tests
    MAX_TREE_NAME = 64,
};

typedef struct {
    bool is_test;
    int port;
    const float *numbers; // a test's rising edges, or an action's one value
    int count;
    int place; // a test's among the tests, from 0; an action's among its port's values, from 1
} tree_operation;

// The controller's `detail`.
typedef struct {
    const char *path; // the config's keys
    name_list senses;
    int64_t bins, levels, max_nodes;

    tree_operation *operations;
    int operation_count, test_count;
    const char *names[TREE_MOST_TREES];
    int tree_count; // genes may hold fewer, while an early layer is learnt
} tree_language;

static inline const tree_language *language_of(const controller *self) {
    return self->detail;
}

// Null for an end or a call.
static inline const tree_operation *operation_of(const tree_language *language, int node) {
    return node >= FIRST_OPERATION ? &language->operations[node - FIRST_OPERATION] : NULL;
}

// How many successors it has.
static inline int tree_degree(const tree_language *language, int node) {
    const tree_operation *operation = operation_of(language, node);
    return operation && operation->is_test ? operation->count + 1 : node != END_NODE;
}

// ---- genes.c

// Gives the node of an operation, which is added if it is new. Messages do not say where.
stampede_status tree_add_operation(controller *self, tree_operation wanted, int *node,
                                   stampede_error *error);
// The branch of a test that starts at this edge, or -1. The first starts at minus infinity, and
// infinity gives their count.
int tree_branch_from(const tree_operation *test, float edge);
// Gives the tree's number, or -1.
int tree_find(const tree_language *language, const char *name);
// Says what is wrong with a name for one more tree, or gives null.
const char *tree_name_fault(const tree_language *language, const char *name);
// Puts a tree that only ends in front of the main one. Messages do not say where.
stampede_status tree_insert(controller *self, const char *name, stampede_error *error);

// The place after the subtree that starts at `first`.
int tree_skip(const tree_language *language, const float *genes, int first);
// Gives the number of trees in `count` genes that may be a stranger's, or 0 if they are malformed.
// Tree n lies from starts[n] up to starts[n + 1].
int tree_split(const tree_language *language, const float *genes, int count,
               int starts[TREE_MOST_TREES + 1]);
// Writes the words of kernels/controllers/tree.h, one for each gene.
void tree_link(const controller *self, const float *genes, float *code);

// ---- adopt.c

// The `adopt` of a controller_kind: each tree becomes the earlier controller's of its name.
stampede_status tree_adopt(controller *self, const controller *earlier, text *notes,
                           stampede_error *error);

// ---- read.c

// Adds a text's trees, their operations and the ports that those use, and makes the genes: at
// least `room` of them. Without a task, the ports are worked out from the text.
stampede_status tree_read(controller *self, const char *file, const char *content,
                          const task_ports *task, int room, stampede_error *error);
// Reads a .tree file, with tree_read.
stampede_status tree_read_file(controller *self, const char *path, const task_ports *task, int room,
                               stampede_error *error);

// ---- write.c

void tree_write(const controller *self, const float *genes, text *out);
// A node and the branch that is taken: "end", "do reach", "turn = 1", or "-1 <= gap_m < 2".
void tree_write_step(const controller *self, int node, int branch, text *out);
stampede_status tree_draw(const controller *self, const float *genes, diagram *out,
                          stampede_error *error);
int tree_name_state(const controller *self, const float *memory, text *out);

// ---- tree.c

#endif
