// A network as an ONNX model, from senses in the task's own units to legal actions. C leaves the
// order of a call's arguments open, so each step that adds to the graph is a statement of its own.
#include <math.h>

#include "host/controllers/mlp/mlp.h"
#include "host/export/formats.h"
#include "host/export/onnx_graph.h"
#include "kernels/controllers/mlp.h"

typedef struct {
    const controller *controller;
    mlp_shape shape;
    task_ports row;
    onnx_graph graph;
    arena pool;
} network_writer;

// type(value, constants), for each row.
static onnx_value with_floats(network_writer *self, const char *type, onnx_value value,
                              const float *constants, int count) {
    const onnx_value inputs[] = {value, onnx_floats(&self->graph, constants, 0, (size_t)count)};
    return onnx_node(&self->graph, type, inputs, 2, NULL, 0);
}

static onnx_value columns_of(network_writer *self, onnx_value value, const int64_t *columns,
                             int count) {
    const onnx_value inputs[] = {value, onnx_integers(&self->graph, columns, (size_t)count)};
    return onnx_node(&self->graph, "Gather", inputs, 2, "axis", 1);
}

static onnx_value clamped(network_writer *self, onnx_value value, float low, float high) {
    value = with_floats(self, "Max", value, &low, 1);
    return with_floats(self, "Min", value, &high, 1);
}

static onnx_value column_run(network_writer *self, onnx_value value, int first, int count) {
    int64_t columns[MAX_LAYER_WIDTH];
    for (int i = 0; i < count; i++)
        columns[i] = first + i;
    return columns_of(self, value, columns, count);
}

// `numbers` are weights[input][output], then the bias.
static onnx_value affine(network_writer *self, onnx_value value, const float *numbers, int inputs,
                         int outputs) {
    onnx_value operands[3] = {value,
                              onnx_floats(&self->graph, numbers, (size_t)inputs, (size_t)outputs)};
    operands[2] =
        onnx_floats(&self->graph, numbers + (size_t)inputs * (size_t)outputs, 0, (size_t)outputs);
    return onnx_node(&self->graph, "Gemm", operands, 3, NULL, 0);
}

// A NaN counts as below everything.
static onnx_value without_nan(network_writer *self, onnx_value senses) {
    onnx_value operands[3] = {onnx_node(&self->graph, "IsNaN", &senses, 1, NULL, 0), [2] = senses};
    operands[1] = onnx_floats(&self->graph, &(float){-INFINITY}, 0, 1);
    return onnx_node(&self->graph, "Where", operands, 3, NULL, 0);
}

static onnx_value scaled_senses(network_writer *self, onnx_value value) {
    const port_list *senses = &self->controller->senses;
    float lows[MAX_PORTS], highs[MAX_PORTS], scales[MAX_PORTS];
    for (int i = 0; i < senses->count; i++) {
        lows[i] = senses->items[i].low;
        highs[i] = senses->items[i].high;
        scales[i] = 2.0f / (highs[i] - lows[i]);
    }
    value = with_floats(self, "Max", value, lows, senses->count);
    value = with_floats(self, "Min", value, highs, senses->count);
    value = with_floats(self, "Sub", value, lows, senses->count);
    value = with_floats(self, "Mul", value, scales, senses->count);
    return with_floats(self, "Sub", value, &(float){1.0f}, 1);
}

// Every input is a weighted sum of the scaled senses and of whether each edge has been reached.
static stampede_status add_bins(network_writer *self, onnx_value senses, onnx_value *inputs,
                                stampede_error *error) {
    const port_list *ports = &self->controller->senses;
    int edge_count = 0;
    for (int i = 0; i < ports->count; i++)
        edge_count += self->shape.forms[i] == INPUT_SCALED ? 0 : ports->items[i].point_count;
    if (edge_count == 0)
        return STAMPEDE_OK;
    const size_t width = (size_t)(self->shape.widths[0] - mlp_words(self->controller));
    const size_t features = (size_t)ports->count + (size_t)edge_count;
    if (features * width > MAX_GENES)
        return BAD_INPUT(error, "%s: it has too many bins for ONNX. Export it as .h5 or .h.",
                         self->controller->name);
    float *weights = arena_take(&self->pool, (features + 1) * width, sizeof *weights);
    float *edges = arena_take(&self->pool, (size_t)edge_count, sizeof *edges);
    int64_t *owners = arena_take(&self->pool, (size_t)edge_count, sizeof *owners);
    if (!weights || !edges || !owners)
        return NO_MEMORY(error);
    for (size_t i = 0, input = 0, edge = 0; i < (size_t)ports->count; i++, input++) {
        const port *sense = &ports->items[i];
        const input_form form = self->shape.forms[i];
        weights[(form == INPUT_SCALED ? i : features) * width + input] =
            form == INPUT_BINNED ? -1.0f : 1.0f;
        for (int point = 0; form != INPUT_SCALED && point < sense->point_count; point++, edge++) {
            float *row = weights + ((size_t)ports->count + edge) * width;
            owners[edge] = (int64_t)i;
            edges[edge] = sense->points[point];
            row[input] = form == INPUT_BINNED ? 2.0f / (float)sense->point_count : -1.0f;
            if (form == INPUT_ONE_HOT)
                row[++input] = 1.0f;
        }
    }
    onnx_value reached = columns_of(self, senses, owners, edge_count);
    reached = with_floats(self, "GreaterOrEqual", reached, edges, edge_count);
    const onnx_value both[] = {*inputs, onnx_node(&self->graph, "Cast", &reached, 1, "to", 1)};
    *inputs = affine(self, onnx_node(&self->graph, "Concat", both, 2, "axis", 1), weights,
                     (int)features, (int)width);
    return STAMPEDE_OK;
}

static onnx_value add_layers(network_writer *self, onnx_value value) {
    static const char *const activations[] = {"Relu", "Tanh", "Sigmoid"};
    const int *widths = self->shape.widths;
    const float *genes = self->controller->genes;
    for (int layer = 0; layer < self->shape.layer_count; layer++) {
        if (layer > 0)
            value =
                onnx_node(&self->graph, activations[self->shape.activation], &value, 1, NULL, 0);
        value = affine(self, value, genes, widths[layer], widths[layer + 1]);
        genes += (ptrdiff_t)(widths[layer] + 1) * widths[layer + 1];
    }
    return value;
}

// A forbidden choice scores below everything.
static onnx_value masked(network_writer *self, onnx_value scores, onnx_value row,
                         const port *action) {
    int64_t columns[MAX_POINTS];
    for (int i = 0; i < action->point_count; i++)
        columns[i] = port_find(&self->row.senses, mask_flag_name(action, i).chars);
    onnx_value operands[3] = {columns_of(self, row, columns, action->point_count), [2] = scores};
    operands[0] = with_floats(self, "Greater", operands[0], &(float){ACTION_FORBIDDEN}, 1);
    operands[1] = onnx_floats(&self->graph, &(float){-INFINITY}, 0, 1);
    return onnx_node(&self->graph, "Where", operands, 3, NULL, 0);
}

// As mlp_shake, but with the random numbers of whatever runs the model.
static onnx_value shaken(network_writer *self, onnx_value scores) {
    static const char *const steps[] = {"RandomUniformLike", "Log", "Neg", "Log"};
    onnx_value pair[] = {scores, scores};
    for (int i = 0; i < COUNT_OF(steps); i++)
        pair[1] = onnx_node(&self->graph, steps[i], &pair[1], 1, NULL, 0);
    pair[1] =
        with_floats(self, "Mul", clamped(self, pair[1], -20.0f, 3.0f), &self->shape.temperature, 1);
    return onnx_node(&self->graph, "Sub", pair, 2, NULL, 0);
}

static onnx_value add_action(network_writer *self, onnx_value row, onnx_value outputs, int place) {
    const port_list *actions = &self->controller->actions;
    const port *action = &actions->items[place];
    const int first = mlp_first_output(actions, place);
    const int count = mlp_first_output(actions, place + 1) - first;
    onnx_value value = column_run(self, outputs, first, count);
    if (action->point_count > 0 && self->shape.temperature > 0.0f)
        value = shaken(self, value);
    if (action->mask)
        value = masked(self, value, row, action);
    if (action->point_count > 0) {
        onnx_value operands[2] = {onnx_floats(&self->graph, action->points, 0, (size_t)count)};
        operands[1] = onnx_node(&self->graph, "ArgMax", &value, 1, "axis", 1);
        return onnx_node(&self->graph, "Gather", operands, 2, NULL, 0);
    }
    value = with_floats(self, "Add", value, &(float){1.0f}, 1);
    value = with_floats(self, "Mul", value, &(float){0.5f * (action->high - action->low)}, 1);
    value = with_floats(self, "Add", value, &action->low, 1);
    return clamped(self, value, action->low, action->high);
}

// As mlp_remember. `first` is the first output after the actions'.
static onnx_value next_memory(network_writer *self, onnx_value memory, onnx_value outputs,
                              int first) {
    const int words = mlp_words(self->controller);
    onnx_value value = column_run(self, outputs, first, words);
    value = with_floats(self, "Mul", value, &(float){MLP_VALUE_GAIN}, 1);
    onnx_value gate = column_run(self, outputs, first + words, words);
    gate = with_floats(self, "Mul", gate, &(float){MLP_GATE_GAIN}, 1);
    gate = with_floats(self, "Sub", gate, &(float){1.0f}, 1);
    onnx_value pair[] = {clamped(self, value, -1.0f, 1.0f), memory};
    pair[0] = onnx_node(&self->graph, "Sub", pair, 2, NULL, 0);
    pair[1] = clamped(self, gate, 0.0f, 1.0f);
    pair[0] = onnx_node(&self->graph, "Mul", pair, 2, NULL, 0);
    pair[1] = memory;
    return onnx_node(&self->graph, "Add", pair, 2, NULL, 0);
}

static stampede_status add_network(network_writer *self, stampede_error *error) {
    const port_list *ports = &self->controller->actions;
    onnx_value *actions = arena_take(&self->pool, (size_t)ports->count, sizeof *actions);
    if (!actions)
        return NO_MEMORY(error);
    TRY(controller_own_ports(self->controller, &self->pool, &self->row, error));
    const int read = self->controller->senses.count;
    const onnx_value row =
        without_nan(self, onnx_input(&self->graph, "senses", self->row.senses.count));
    const onnx_value senses = read < self->row.senses.count ? column_run(self, row, 0, read) : row;
    onnx_value inputs = scaled_senses(self, senses);
    TRY(add_bins(self, senses, &inputs, error));
    const int words = mlp_words(self->controller);
    onnx_value memory = {""};
    if (words > 0) {
        memory = without_nan(self, onnx_input(&self->graph, "memory", words));
        memory = clamped(self, memory, -1.0f, 1.0f);
        inputs = onnx_node(&self->graph, "Concat", (onnx_value[]){inputs, memory}, 2, "axis", 1);
    }
    const onnx_value outputs = add_layers(self, inputs);
    const int output_count = mlp_first_output(ports, ports->count);
    for (int i = 0; i < ports->count; i++)
        actions[i] = add_action(self, row, outputs, i);
    onnx_output(&self->graph, "actions",
                onnx_node(&self->graph, "Concat", actions, ports->count, "axis", 1), ports->count);
    onnx_output(&self->graph, "outputs",
                words > 0 ? column_run(self, outputs, 0, output_count) : outputs, output_count);
    if (words > 0)
        onnx_output(&self->graph, "next_memory", next_memory(self, memory, outputs, output_count),
                    words);
    return STAMPEDE_OK;
}

static stampede_status write_onnx(const subject *source, const char *path, text *out,
                                  stampede_error *error) {
    const controller *control = &source->controller;
    if (control->limits)
        return BAD_INPUT(error,
                         "%s: ONNX cannot hold this controller's human limits, and would play "
                         "better than it. Use .h5, .h or .cs.",
                         path);
    network_writer self = {control, mlp_shape_of(control)};
    const stampede_status status = add_network(&self, error);
    text senses = {0}, actions = {0};
    ports_list_names(&self.row.senses, &senses);
    ports_list_names(&control->actions, &actions);
    const number_text ticks = show_double((double)control->decision_ticks);
    const number_text seconds = show_float(control->tick_seconds);
    const char *const metadata[] = {"senses",
                                    text_string(&senses),
                                    "actions",
                                    text_string(&actions),
                                    "decision_ticks",
                                    ticks.chars,
                                    "tick_seconds",
                                    seconds.chars,
                                    NULL};
    onnx_finish(&self.graph, metadata, out);
    out->failed |= senses.failed || actions.failed;
    text_destroy(&senses);
    text_destroy(&actions);
    arena_destroy(&self.pool);
    return status;
}

const export_format onnx_format = {&mlp_kind, "network for ONNX", ONNX_MARK, write_onnx};
