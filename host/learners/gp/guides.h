// Guiding paths (Lach, 2007): how likely each step of a strategy tree is, after the steps before
// it. They are kept by name, so that they outlive the run that they came from.
#ifndef HOST_LEARNERS_GP_GUIDES_H
#define HOST_LEARNERS_GP_GUIDES_H

#include "host/base/name_index.h"
#include "host/controllers/tree/tree.h"

enum {
    MAX_PATH_STEPS = 16,
    MAX_GUIDE_STEPS = 1 << 18, // of all trees
    MAX_PATHS_FILE_MIB = 8,
    NO_STEP = 0, // the step with this number is never another's child
};

// Paths that start alike share their first steps.
typedef struct {
    const char *label; // as tree_write_step writes it
    int child, last_child, sibling;
    double probability;      // given the steps before it
    double count;            // the paper's l, where it was mined
    int line;                // where it was read
    int node;                // once it is read for a controller
    int branch, last_branch; // a written test may have coarser bins than the controller's
} guide_step;

// The paths of one tree. Step 0 is empty, and the paths' first steps are its children.
typedef struct {
    const char *tree; // null for any that has none of its own
    guide_step *steps;
    int step_count;
    name_index children; // by their parent and label
    int length;          // of the longest path
    int line;            // of its heading, where it was read
} guide_set;

// Starts as {0}.
typedef struct {
    arena pool;
    guide_set sets[TREE_MOST_TREES + 1];
    int set_count, step_count;
} guide_paths;

// Gives the set for this tree, or for any if that is null. It is added if it is new.
stampede_status guides_set_for(guide_paths *self, const char *tree, guide_set **set,
                               stampede_error *error);
// Moves *step to its child with this label, which is added if it is new.
stampede_status guides_follow(guide_paths *self, guide_set *set, const char *label, int *step,
                              stampede_error *error);

// The set that guides a tree, or null.
const guide_set *guides_of(const guide_paths *self, const char *tree);

// The steps from a tree's root to one place in it, of which only the last few are kept.
typedef struct {
    int depth;
    int nodes[MAX_PATH_STEPS], branches[MAX_PATH_STEPS]; // step n is at n % MAX_PATH_STEPS
} lineage;

static inline void lineage_add(lineage *self, int node, int branch) {
    self->nodes[self->depth % MAX_PATH_STEPS] = node;
    self->branches[self->depth++ % MAX_PATH_STEPS] = branch;
}

// Gives the first of the steps that may come next, after the longest end of the lineage that the
// paths go on from. The others are its siblings.
int guides_next(const guide_set *set, const lineage *before);

// Reads a .paths file, and refuses a step that is not one of the controller's.
stampede_status guides_read(guide_paths *self, const char *path, const controller *trainee,
                            stampede_error *error);
// Gives how many paths it wrote.
int guides_write(const guide_paths *self, text *out);

// ---- Extracts guiding paths from strategy trees, by section 3.1 of Lach (2007).

// How a path's first step gets its probability.
enum {
    FIRST_OF_ALL,  // equation 3.3: its count, over that of all first steps
    FIRST_UNIFORM, // 3.4: one over the number of operations that the trees use
};

// And a later step: its count, over that of...
enum {
    NEXT_OF_PREVIOUS, // 3.1: the step before it
    NEXT_OF_FIRST,    // 3.2: the path's first step
    NEXT_OF_ALL,      // 3.3: all first steps
};

typedef struct {
    int64_t length;
    int first, next;             // the formulas of what is written
    int prune_first, prune_next; // and of what is held against the two thresholds
    float min_first, min_next;
} mining_rules;

// Starts as {&rules}; miner_destroy frees it.
typedef struct {
    const mining_rules *rules;
    guide_paths paths;
    guide_paths used; // each set's first steps stand for the operations that its trees have
    text label;
} miner;

// Counts the paths of the tree that starts at `genes`, for the set of this name, which may be null.
stampede_status miner_add(miner *self, const char *name, const controller *trainee,
                          const float *genes, stampede_error *error);
// Prunes, and turns the counts in self->paths into probabilities.
void miner_finish(miner *self);
void miner_destroy(miner *self);

#endif
