// What backpropagation, the ONNX export and adopt.c need of the `mlp` controller.
#ifndef HOST_CONTROLLERS_MLP_MLP_H
#define HOST_CONTROLLERS_MLP_MLP_H

#include "host/controllers/mlp/inputs.h"

extern const controller_kind mlp_kind;

enum {
    MAX_HIDDEN_LAYERS = 32,
    MAX_LAYER_WIDTH = 4096,
    MAX_MLP_MEMORY = 256,
};

#define LARGEST_WEIGHT 1.0e9f

// The last inputs are the words of memory. The last outputs are a value for each word, and then a
// gate for each.
typedef struct {
    const int *widths; // the inputs, then each layer
    int layer_count;
    int activation;          // as in kernels/controllers/mlp.h
    const input_form *forms; // of each sense
} mlp_shape;

// By mlp_shape.activation, and null-ended.
extern const char *const mlp_activations[];

mlp_shape mlp_shape_of(const controller *self);
// The first output of the action at this place; for the place after the last, how many they have.
int mlp_first_output(const port_list *actions, int place);

// The hook `adopt`, in adopt.c.
stampede_status mlp_adopt(controller *self, const controller *earlier, text *notes,
                          stampede_error *error);

// Writes statements that fill `units_0[]` with the inputs, from `in[]` and `memory[]`, and
// `units_N[]` with each layer in turn. With `may_tile`, they do as the hook `emit_tiled` says.
void mlp_emit_layers(const controller *self, bool may_tile, text *out);

#endif
