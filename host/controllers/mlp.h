// What backpropagation and the ONNX export need of the `mlp` controller.
#ifndef HOST_CONTROLLERS_MLP_H
#define HOST_CONTROLLERS_MLP_H

#include "host/controllers/mlp_inputs.h"

enum {
    MAX_HIDDEN_LAYERS = 32,
    MAX_LAYER_WIDTH = 4096,
};

#define LARGEST_WEIGHT 1.0e9f

typedef struct {
    const int *widths; // the inputs, then each layer
    int layer_count;
    int activation;          // as in kernels/controllers/mlp.h
    const input_form *forms; // of each sense
} mlp_shape;

mlp_shape mlp_shape_of(const controller *self);

// Writes statements that fill `units_0[]` with the inputs, from `in[]`, and `units_N[]` with each
// layer in turn.
void mlp_emit_layers(const controller *self, text *out);

#endif
