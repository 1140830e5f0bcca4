// Layered learning: the trees that `gp` evolves one after another, each in a world of its own.
#ifndef HOST_LEARNERS_GP_LAYERS_H
#define HOST_LEARNERS_GP_LAYERS_H

#include "host/controllers/tree/tree.h"
#include "host/engine/rollout.h"

typedef struct {
    int tree; // which of the controller's it evolves
    int64_t iterations, max_nodes;
    config_file config; // the run's, with the layer's own keys laid over it
    scenario *world;    // null for the run's own
    rollout *episodes;  // likewise
} gp_layer;

// Starts as {0}. The last layer evolves the main tree, in the run's world, until the run ends.
typedef struct {
    gp_layer layers[TREE_MOST_TREES];
    int count;
} gp_layers;

// Reads `learner.layers`, and gives the controller a tree for each layer that it lacks.
stampede_status layers_read(gp_layers *self, config_file *config, controller *trainee,
                            stampede_error *error);
// Adds the opponents and grids of the layers that have a world of their own.
uint64_t layers_digest_files(const gp_layers *self, uint64_t digest);
// Compiles the kernels of the layers that have a world of their own.
stampede_status layers_start(gp_layers *self, engine *device, const controller *trainee,
                             stampede_error *error);
void layers_destroy(gp_layers *self);

#endif
