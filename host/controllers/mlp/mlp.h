// What backpropagation, the ONNX export and adopt.c need of the `mlp` controller.
#ifndef HOST_CONTROLLERS_MLP_MLP_H
#define HOST_CONTROLLERS_MLP_MLP_H

#include "host/controllers/controller.h"

// ---- How a network's senses become its inputs.

typedef enum {
    INPUT_SCALED,  // its range as -1 to 1
    INPUT_BINNED,  // its first to its last bin as -1 to 1
    INPUT_ONE_HOT, // an input for each bin: 1 in its own, and 0 in the others
} input_form;

typedef struct {
    name_list senses, binned, one_hot; // the config's keys
    input_form forms[MAX_PORTS];       // of each of the controller's senses
} mlp_inputs;

// Chooses the controller's senses from those `offered`, and their forms. It always reads the flags
// of its actions' masks: what may be done says much about a situation.
stampede_status mlp_inputs_create(controller *self, mlp_inputs *inputs, const config_file *config,
                                  const port_list *offered, stampede_error *error);
void mlp_inputs_save(const controller *self, const mlp_inputs *inputs, archive *store,
                     const char *group);
stampede_status mlp_inputs_load(controller *self, mlp_inputs *inputs, const archive *store,
                                const char *group, stampede_error *error);

// The first input of the sense at this place; for the place after the last, how many they have.
int mlp_first_input(const controller *self, const mlp_inputs *inputs, int place);
// Writes statements that fill `units_0[]` from `in[]`.
void mlp_inputs_emit(const controller *self, const mlp_inputs *inputs, text *out);
// The same on the host, for senses in the controller's order.
void mlp_inputs_fill(const controller *self, const input_form *forms, const float *senses,
                     float *units);
void mlp_inputs_describe(const controller *self, const mlp_inputs *inputs, text *out);

// ---- The network

extern const controller_kind mlp_kind;

enum {
    MAX_HIDDEN_LAYERS = 32,
    MAX_LAYER_WIDTH = 4096,
    MAX_MLP_MEMORY = 256,
    MAX_TEMPERATURE = 1000,
};

#define LARGEST_WEIGHT 1.0e9f

// The last inputs are the words of memory. The last outputs are a value for each word, and then a
// gate for each.
typedef struct {
    const int *widths; // the inputs, then each layer
    int layer_count;
    int activation;          // as in kernels/controllers/mlp.h
    const input_form *forms; // of each sense
    float temperature;       // 0 if it takes the best choice
} mlp_shape;

// By mlp_shape.activation, and null-ended.
extern const char *const mlp_activations[];

mlp_shape mlp_shape_of(const controller *self);
// The words of its memory that the network reads and writes. Any dice come after them.
int mlp_words(const controller *self);
// The first output of the action at this place; for the place after the last, how many they have.
int mlp_first_output(const port_list *actions, int place);

// The input that is above 0 where this choice of one of its actions is forbidden; -1 with no mask.
int mlp_flag_input(const controller *self, const port *action, int choice);
// For a learner's kernel: MASKED, and flag_inputs[], which has that input for each action's output.
void mlp_emit_flags(const controller *self, text *out);

// The hook `adopt`, in adopt.c.
stampede_status mlp_adopt(controller *self, const controller *earlier, text *notes,
                          stampede_error *error);

// The hook `vary`, in vary.c.
void mlp_vary(const controller *self, const uint32_t key[2], float size, float *genes);

// Writes statements that fill `units_0[]` with the inputs, from `in[]` and `memory[]`, and
// `units_N[]` with each layer in turn. With `may_tile`, they do as the hook `emit_tiled` says.
void mlp_emit_layers(const controller *self, bool may_tile, text *out);

#endif
