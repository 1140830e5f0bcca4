// How a network's senses become its inputs.
#ifndef HOST_CONTROLLERS_MLP_INPUTS_H
#define HOST_CONTROLLERS_MLP_INPUTS_H

#include "host/controllers/controller.h"

typedef enum {
    INPUT_SCALED,  // its range as -1 to 1
    INPUT_BINNED,  // its first to its last bin as -1 to 1
    INPUT_ONE_HOT, // an input for each bin: 1 in its own, and 0 in the others
} input_form;

typedef struct {
    name_list senses, binned, one_hot; // the config's keys
    input_form forms[MAX_PORTS];       // of each of the controller's senses
} mlp_inputs;

// Chooses the controller's senses from those `offered`, and their forms.
stampede_status mlp_inputs_create(controller *self, mlp_inputs *inputs, const config_file *config,
                                  const port_list *offered, stampede_error *error);
void mlp_inputs_save(const controller *self, const mlp_inputs *inputs, archive *store,
                     const char *group);
stampede_status mlp_inputs_load(controller *self, mlp_inputs *inputs, const archive *store,
                                const char *group, stampede_error *error);

int mlp_inputs_count(const controller *self, const mlp_inputs *inputs);
// Writes statements that fill `units_0[]` from `in[]`.
void mlp_inputs_emit(const controller *self, const mlp_inputs *inputs, text *out);
void mlp_inputs_describe(const controller *self, const mlp_inputs *inputs, text *out);

#endif
