// The `mlp` controller: a multilayer perceptron whose genes are its weights. It has an output for
// each continuous action, and one for each choice of the others. A word of memory adds an input,
// and two outputs that write it. With a temperature, one more word holds its random state.
#include "host/controllers/mlp/mlp.h"

#include <math.h>
#include <string.h>

#include "host/runtime/seal.h"
#include "kernels/base/random.h"
#include "kernels/controllers/mlp.h"

// In the order of kernels/controllers/mlp.h.
const char *const mlp_activations[] = {"relu", "tanh", "sigmoid", NULL};

typedef struct {
    integer_list hidden;
    int activation;
    int64_t memory;
    float temperature;
    mlp_inputs inputs;
    int widths[MAX_HIDDEN_LAYERS + 2]; // the inputs, then each layer
    int layer_count;
} mlp;

static const config_key keys[] = {
    {"hidden", KEY_INTEGERS, .offset = offsetof(mlp, hidden), "16", 1, MAX_LAYER_WIDTH,
     .help = "The size of each hidden layer, for up to 32 layers. `[]` gives a perceptron."},
    {"activation", KEY_CHOICE, .offset = offsetof(mlp, activation), "relu",
     .choices = mlp_activations, .help = "The activation function of the hidden layers."},
    {"memory", KEY_INTEGER, .offset = offsetof(mlp, memory), "0", 0, MAX_MLP_MEMORY,
     .help = "Numbers that each character [keeps](../kinds/controllers.md#memory) from one "
             "decision to the next."},
    {"temperature", KEY_REAL, .offset = offsetof(mlp, temperature), "0", 0, MAX_TEMPERATURE,
     .help = "Above 0, it [draws its choices](../kinds/controllers.md#random-choices) at random, "
             "from the softmax of its outputs at this temperature."},
    {"senses", KEY_NAMES, .offset = offsetof(mlp, inputs.senses),
     .help = "The [senses](../kinds/controllers.md#choosing-senses-and-actions) that it reads; all "
             "of the task's if none are listed."},
    {"binned", KEY_NAMES, .offset = offsetof(mlp, inputs.binned),
     .help = "Senses that it reads as the number of their bin."},
    {"one_hot", KEY_NAMES, .offset = offsetof(mlp, inputs.one_hot),
     .help = "Senses that it reads one-hot, with an input for each bin."},
    {0},
};

int mlp_first_output(const port_list *actions, int place) {
    int first = 0;
    for (int i = 0; i < place; i++)
        first += actions->items[i].point_count > 0 ? actions->items[i].point_count : 1;
    return first;
}

int mlp_words(const controller *self) {
    return (int)((const mlp *)self->detail)->memory;
}

static int output_count(const controller *self) {
    return mlp_first_output(&self->actions, self->actions.count) + 2 * mlp_words(self);
}

static int layer_size(const mlp *net, int layer) {
    return (net->widths[layer] + 1) * net->widths[layer + 1];
}

// Lays the genes out, once the ports and net->hidden are known.
static stampede_status make_layers(controller *self, stampede_error *error) {
    mlp *net = self->detail;
    self->memory_count = mlp_words(self) + (net->temperature > 0.0f);
    net->widths[0] = mlp_first_input(self, &net->inputs, self->senses.count) + mlp_words(self);
    if (net->hidden.count > MAX_HIDDEN_LAYERS || output_count(self) > MAX_LAYER_WIDTH ||
        net->widths[0] > MAX_LAYER_WIDTH)
        return BAD_INPUT(
            error, "a network has at most %d hidden layers, and %d inputs or outputs. Use fewer.",
            MAX_HIDDEN_LAYERS, MAX_LAYER_WIDTH);
    net->layer_count = net->hidden.count + 1;
    int64_t count = 0;
    for (int layer = 0; layer < net->layer_count; layer++) {
        net->widths[layer + 1] =
            layer < net->hidden.count ? (int)net->hidden.values[layer] : output_count(self);
        count += layer_size(net, layer);
    }
    TRY(controller_make_genes(self, count, error));
    gene_spec *spec = self->gene_specs;
    for (int layer = 0; layer < net->layer_count; layer++) {
        // A unit's sum then starts with about the spread of one input.
        const float spread = 1.0f / sqrtf((float)net->widths[layer]);
        for (int i = 0; i < layer_size(net, layer); i++)
            *spec++ = (gene_spec){.low = -LARGEST_WEIGHT, LARGEST_WEIGHT, spread};
    }
    return STAMPEDE_OK;
}

static stampede_status create(controller *self, const config_file *config, const task_ports *task,
                              stampede_error *error) {
    TRY(controller_take_actions(self, &task->actions, error));
    if (mlp_first_output(&self->actions, self->actions.count) == self->actions.count)
        ((mlp *)self->detail)->temperature = 0.0f; // there is nothing to choose
    TRY(mlp_inputs_create(self, &((mlp *)self->detail)->inputs, config, &task->senses, error));
    return error_at(make_layers(self, error), error, config_where(config, "controller", "hidden"));
}

// A hidden layer's width, without the last units that no weight leaves. Those add only zeros, and
// are how a learner holds a smaller network in a larger one's genes.
static size_t width_in_use(const mlp *net, int next_layer, const float *next_weights) {
    const size_t outputs = (size_t)net->widths[next_layer + 1];
    size_t end = (size_t)net->widths[next_layer] * outputs;
    while (end > 1 && next_weights[end - 1] == 0.0f)
        end--;
    return (end + outputs - 1) / outputs;
}

static void save(const controller *self, const float *genes, archive *store, const char *group) {
    const mlp *net = self->detail;
    archive_add_text(store, group, "activation", mlp_activations[net->activation]);
    mlp_inputs_save(self, &net->inputs, store, group);
    if (net->memory > 0)
        archive_add_integer(store, group, "memory", net->memory);
    if (net->temperature > 0.0f)
        archive_add_vector(store, group, TEMPERATURE_DATASET, ARRAY_FLOAT32, &net->temperature, 1);
    size_t inputs = (size_t)net->widths[0];
    for (int layer = 0; layer < net->layer_count; genes += layer_size(net, layer++)) {
        const char *inner = archive_group(store, "%s/layer_%d", group, layer);
        const size_t row = (size_t)net->widths[layer + 1];
        const size_t outputs = layer + 1 < net->layer_count
                                   ? width_in_use(net, layer + 1, genes + layer_size(net, layer))
                                   : row;
        float *weights = arena_take(&store->pool, inputs * outputs, sizeof *weights);
        for (size_t input = 0; weights && input < inputs; input++)
            memcpy(weights + input * outputs, genes + input * row, outputs * sizeof *weights);
        archive_add_matrix(store, inner, "weights", ARRAY_FLOAT32, weights, inputs, outputs);
        archive_add_vector(store, inner, "bias", ARRAY_FLOAT32,
                           genes + (size_t)net->widths[layer] * row, outputs);
        inputs = outputs;
    }
}

// The hidden layers are those that another layer follows.
static stampede_status load_hidden(controller *self, const archive *store, const char *group,
                                   stampede_error *error) {
    integer_list *hidden = &((mlp *)self->detail)->hidden;
    for (;;) {
        char name[32];
        format_into(name, sizeof name, "layer_%d/bias", hidden->count + 1);
        if (!archive_find(store, group, name) || hidden->count > MAX_HIDDEN_LAYERS)
            return STAMPEDE_OK;
        format_into(name, sizeof name, "layer_%d/bias", hidden->count);
        named_array bias = {name, ARRAY_FLOAT32, 1, {ANY_LENGTH}, NULL};
        TRY(archive_get(store, group, &bias, error));
        if (bias.shape[0] < 1 || bias.shape[0] > MAX_LAYER_WIDTH)
            return archive_refuse(store, group, name, "needs 1 to 4096 values", error);
        ARENA_ADD(&self->pool, hidden->values, hidden->count, error, (int64_t)bias.shape[0]);
    }
}

static stampede_status load_temperature(mlp *net, const archive *store, const char *group,
                                        stampede_error *error) {
    named_array stored = {TEMPERATURE_DATASET, ARRAY_FLOAT32, 1, {1}, NULL};
    TRY(archive_get(store, group, &stored, error));
    memcpy(&net->temperature, stored.data, sizeof net->temperature);
    return net->temperature > 0.0f && net->temperature <= MAX_TEMPERATURE
               ? STAMPEDE_OK
               : archive_refuse(store, group, stored.name, "must be above 0, and at most 1000",
                                error);
}

static stampede_status load(controller *self, const archive *store, const char *group,
                            stampede_error *error) {
    mlp *net = self->detail;
    char *activation;
    TRY(archive_get_text(store, group, "activation", &self->pool, &activation, error));
    while (mlp_activations[net->activation] &&
           !same_name(mlp_activations[net->activation], activation))
        net->activation++;
    if (!mlp_activations[net->activation])
        return archive_refuse(store, group, "activation", "is not relu, tanh or sigmoid", error);
    TRY(mlp_inputs_load(self, &net->inputs, store, group, error));
    if (archive_find(store, group, "memory"))
        TRY(archive_get_integer(store, group, "memory", 0, MAX_MLP_MEMORY, &net->memory, error));
    if (archive_find(store, group, TEMPERATURE_DATASET))
        TRY(load_temperature(net, store, group, error));
    TRY(load_hidden(self, store, group, error));
    TRY(error_at(make_layers(self, error), error, store->name));

    float *genes = self->genes;
    for (int layer = 0; layer < net->layer_count; genes += layer_size(net, layer++)) {
        char inner[SEAL_NAME_SIZE];
        format_into(inner, sizeof inner, "%s/layer_%d", group, layer);
        const size_t inputs = (size_t)net->widths[layer];
        const size_t outputs = (size_t)net->widths[layer + 1];
        named_array weights = {"weights", ARRAY_FLOAT32, 2, {inputs, outputs}, NULL};
        named_array bias = {"bias", ARRAY_FLOAT32, 1, {outputs}, NULL};
        TRY(archive_get(store, inner, &weights, error));
        TRY(archive_get(store, inner, &bias, error));
        memcpy(genes, weights.data, array_bytes(&weights));
        memcpy(genes + inputs * outputs, bias.data, array_bytes(&bias));
    }
    if (!controller_genes_are_legal(self, self->genes))
        return archive_refuse(store, group, "layer_*", "holds NaN, or a number beyond 1e9", error);
    return STAMPEDE_OK;
}

static void emit_allowed(const controller *self, int place, text *out) {
    const port *action = &self->actions.items[place];
    const int unit = mlp_first_output(&self->actions, place);
    const int flag = self->senses.count + masks_first_flag(&self->actions, place);
    text_add(out, "    action_search search_%d = action_search_start(lane_all(%s));\n", place,
             show_literal(action->points[0]).chars);
    for (int choice = 0; choice < action->point_count; choice++)
        text_add(out, "    action_search_offer(&search_%d, %s, units_%d[%d], in[%d]);\n", place,
                 show_literal(action->points[choice]).chars,
                 ((const mlp *)self->detail)->layer_count, unit + choice, flag + choice);
    text_add(out, "    out[%d] = search_%d.choice;\n", place, place);
}

static void emit_noise(const controller *self, text *out) {
    const mlp *net = self->detail;
    const int dice = mlp_words(self), last = net->layer_count;
    text_add(out, "    memory[%d].all = mlp_roll(memory[%d].all, units_0, %d, 1);\n", dice, dice,
             net->widths[0]);
    for (int i = 0; i < self->actions.count; i++) {
        const int first = mlp_first_output(&self->actions, i);
        if (self->actions.items[i].point_count > 0)
            text_add(out,
                     "    for (int k = %d; k < %d; k++)\n"
                     "        units_%d[k] = mlp_shake(units_%d[k], memory[%d].all, k, %s);\n",
                     first, first + self->actions.items[i].point_count, last, last, dice,
                     show_literal(net->temperature).chars);
    }
}

static void emit_actions(const controller *self, text *out) {
    const int last = ((const mlp *)self->detail)->layer_count;
    if (((const mlp *)self->detail)->temperature > 0.0f)
        emit_noise(self, out);
    for (int i = 0, unit = 0; i < self->actions.count; i++) {
        const port *action = &self->actions.items[i];
        if (action->point_count == 0) {
            text_add(out, "    out[%d] = action_scaled(units_%d[%d], %s, %s);\n", i, last, unit++,
                     show_literal(action->low).chars, show_literal(action->high).chars);
            continue;
        }
        if (action->mask) {
            emit_allowed(self, i, out);
            unit += action->point_count;
            continue;
        }
        text_add(out, "    out[%d] = lane_all(%s);\n    lane_float best_%d = units_%d[%d];\n", i,
                 show_literal(action->points[0]).chars, i, last, unit++);
        for (int choice = 1; choice < action->point_count; choice++)
            text_add(out, "    action_offer(&out[%d], &best_%d, %s, units_%d[%d]);\n", i, i,
                     show_literal(action->points[choice]).chars, last, unit++);
    }
}

mlp_shape mlp_shape_of(const controller *self) {
    const mlp *net = self->detail;
    return (mlp_shape){net->widths, net->layer_count, net->activation, net->inputs.forms,
                       net->temperature};
}

int mlp_flag_input(const controller *self, const port *action, int choice) {
    const int sense =
        action->mask ? port_find(&self->senses, mask_flag_name(action, choice).chars) : -1;
    return sense < 0 ? -1 : mlp_first_input(self, &((const mlp *)self->detail)->inputs, sense);
}

void mlp_emit_flags(const controller *self, text *out) {
    const port_list *actions = &self->actions;
    text_add(out, "#define MASKED %d\nSTAMPEDE_TABLE int flag_inputs[] = {",
             masks_flag_count(actions) > 0);
    for (const port *action = actions->items; action < actions->items + actions->count; action++) {
        for (int k = 0; k == 0 || k < action->point_count; k++) // a range has one output
            text_add(out, "%d, ", mlp_flag_input(self, action, k));
    }
    text_add(out, "};\n");
}

void mlp_emit_layers(const controller *self, bool may_tile, text *out) {
    const mlp *net = self->detail;
    for (int layer = 0; layer <= net->layer_count; layer++)
        text_add(out, "    lane_float units_%d[%d];\n", layer, net->widths[layer]);
    mlp_inputs_emit(self, &net->inputs, out);
    for (int word = 0; word < mlp_words(self); word++)
        text_add(out, "    units_0[%d] = mlp_recall(memory[%d].all);\n",
                 net->widths[0] - mlp_words(self) + word, word);
    if (may_tile)
        text_add(out,
                 "#if TILES\n    if (tiles) network_tiled(tiles, units_0, units_%d); "
                 "else\n#endif\n    {\n",
                 net->layer_count);
    for (int layer = 0, start = 0; layer < net->layer_count; start += layer_size(net, layer++)) {
        const bool hidden = layer + 1 < net->layer_count;
        const bool rectify = hidden && net->activation == MLP_RELU;
        text_add(out, "    mlp_layer(values, per_lane, %d, units_%d, %d, units_%d, %d, %d);\n",
                 start, layer, net->widths[layer], layer + 1, net->widths[layer + 1], rectify);
        if (hidden && !rectify)
            text_add(out, "    mlp_activate(%d, units_%d, %d);\n", net->activation, layer + 1,
                     net->widths[layer + 1]);
    }
    text_add(out, "%s", may_tile ? "    }\n" : "");
}

static void emit_memory(const controller *self, text *out) {
    const int last = ((const mlp *)self->detail)->layer_count;
    const int words = mlp_words(self);
    for (int word = 0, unit = output_count(self) - 2 * words; word < words; word++, unit++)
        text_add(out,
                 "    memory[%d].all = mlp_remember(memory[%d].all, units_%d[%d], units_%d[%d]);\n",
                 word, word, last, unit, last, unit + words);
}

static void emit(const controller *self, const float *known, text *out) {
    (void)known; // as constants they would only crowd the registers
    mlp_emit_layers(self, false, out);
    emit_actions(self, out);
    emit_memory(self, out);
}

static network_layers layers(const controller *self) {
    const mlp *net = self->detail;
    return (network_layers){net->widths, net->layer_count, net->activation};
}

static void emit_tiled(const controller *self, text *out) {
    mlp_emit_layers(self, true, out);
    emit_actions(self, out);
    emit_memory(self, out);
}

static void describe(const controller *self, text *out) {
    const mlp *net = self->detail;
    text_add(out, "layers ");
    for (int layer = 0; layer <= net->layer_count; layer++)
        text_add(out, "%s%d", layer > 0 ? "-" : "", net->widths[layer]);
    text_add(out, ", %s\n", mlp_activations[net->activation]);
    const int words = mlp_words(self);
    if (words > 0)
        text_add(out, "a memory of %d: its last %d inputs, and its last %d outputs\n", words, words,
                 2 * words);
    if (net->temperature > 0.0f)
        text_add(out, "draws its choices at temperature %s\n", show_float(net->temperature).chars);
    mlp_inputs_describe(self, &net->inputs, out);
}

// Shifts each action's output by a normal draw, in the unit of the weights that lead to them.
static void lean(const controller *self, const uint32_t key[2], float size, float *genes) {
    const mlp *net = self->detail;
    const int last = net->layer_count - 1, row = net->widths[last + 1];
    const int outputs = mlp_first_output(&self->actions, self->actions.count);
    const float *weights = genes + self->gene_count - layer_size(net, last);
    float *biases = genes + self->gene_count - row;
    double squares = 0.0;
    for (int i = 0; i < net->widths[last] * outputs; i++)
        squares += (double)weights[i / outputs * row + i % outputs] *
                   weights[i / outputs * row + i % outputs];
    for (int output = 0; output < outputs; output++) {
        uint32_t words[4] = {(uint32_t)output};
        stampede_philox(key[0], key[1], words);
        biases[output] +=
            size * (float)sqrt(squares / outputs) * stampede_words_normal(words[0], words[1]);
    }
}

const controller_kind mlp_kind = {
    .name = "mlp",
    .summary = "A neural network. Its weights are real genes.",
    .keys = keys,
    .detail_size = sizeof(mlp),
    .header = "kernels/controllers/mlp.h",
    .heeds_masks = true,
    .create = create,
    .save = save,
    .load = load,
    .emit = emit,
    .layers = layers,
    .emit_tiled = emit_tiled,
    .describe = describe,
    .adopt = mlp_adopt,
    .lean = lean,
};
