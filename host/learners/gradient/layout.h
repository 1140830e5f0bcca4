// Where a network's numbers lie on a device, and how its updates are cut into tasks there
// (kernels/learners/network.h).
#ifndef HOST_LEARNERS_GRADIENT_LAYOUT_H
#define HOST_LEARNERS_GRADIENT_LAYOUT_H

#include "host/controllers/mlp/mlp.h"
#include "kernels/learners/network.h"

// One way to divide an update. All give the same bits.
typedef struct {
    const char *name;
    bool spread;    // over the whole device, in three launches; else a network has one crew
    int crew_items; // in a work-group
    int block_rows, block_columns; // of a product, that a crew takes at once
    int stage_terms;               // that wide layers copy to local memory at once; 0 for none
} descent_form;

typedef struct {
    network_layer layers[MAX_HIDDEN_LAYERS + 1];
    int layer_count, activation;
    int widest; // of the layers' inputs and outputs
    int batch, chunk, chunks;
    int depth; // the steps of each sequence in a batch; layout_plan makes it 1
    int64_t part_floats, network_floats, workspace_floats;
} network_layout;

// The layers' places are right only if the three sizes are at most INT32_MAX.
void layout_plan(network_layout *self, mlp_shape shape, int batch);

// `genes` are in an mlp's order. Padding is left as it is.
void layout_put(const network_layout *self, const float *genes, int part, float *network);
void layout_get(const network_layout *self, const float *network, int part, float *genes);

// The steps of an update, in order.
enum {
    STEP_ERRORS,
    STEP_GRADIENTS,
    STEP_OPTIMISE,
    STEPS,
};

// Writes the glue of kernels/learners/backprop.cl, and gives a network's tasks in each step.
void layout_write(const network_layout *self, const descent_form *form, text *out,
                  size_t tasks[STEPS]);
// Whether some layer is wide enough to gain from local memory.
bool layout_can_stage(const network_layout *self);

#endif
