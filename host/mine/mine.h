// `stampede mine`: guiding paths from the trees of earlier runs, or from written ones.
#ifndef HOST_MINE_MINE_H
#define HOST_MINE_MINE_H

#include "host/base/arena.h"
#include "host/base/text.h"

typedef struct {
    const char *const *sources; // run folders, checkpoints, .h5 and .tree files
    int source_count;
    const char *const *settings; // null, or null-ended "key=value"
    const char *output;          // a .paths file, or null to write nothing
} mine_options;

// A tree that the paths come from.
typedef struct {
    const char *source, *name;
    int nodes;
    float fitness, success_rate; // in its run's training episodes; NaN if it is from no population
} mined_tree;

// Starts as {0}.
typedef struct {
    arena pool;
    mined_tree *trees;
    int tree_count, path_count;
    text paths; // the file's content
} mine_result;

stampede_status mine_paths(const mine_options *options, mine_result *result, stampede_error *error);
void mine_result_destroy(mine_result *result);

#endif
