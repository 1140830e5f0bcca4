// The runtime's `mlp`.
#include "kernels/controllers/mlp.h"

#include <stdio.h>

#include "host/runtime/model.h"

enum {
    MOST_LAYERS = 33,
    MOST_UNITS = 4096,
    MOST_WEIGHTS = 1 << 24,
};

enum {
    SCALED,
    BINNED,
    ONE_HOT,
};

typedef struct {
    int activation;
    int *forms; // of each sense
    int layer_count;
    size_t weight_count;
    int widths[MOST_LAYERS + 1];
    const float *layers[MOST_LAYERS]; // each one's weights, then its bias
} network;

// Gives the word's place among three, or -1.
static int find_word(const char *word, const char *first, const char *second, const char *third) {
    if (!word)
        return -1;
    return stampede_same_name(word, first)    ? 0
           : stampede_same_name(word, second) ? 1
           : stampede_same_name(word, third)  ? 2
                                              : -1;
}

static void load_inputs(const stampede_controller *self, network *net, reader *in) {
    char *lines = stampede_reader_text(in, "inputs");
    net->forms = stampede_reader_take(in, (size_t)self->senses.count, sizeof *net->forms);
    for (int i = 0; net->forms && i < self->senses.count; i++) {
        const int edges = self->senses.ports[i].point_count;
        net->forms[i] = find_word(stampede_cut_line(&lines), "scaled", "binned", "one_hot");
        if (net->forms[i] < 0 || (net->forms[i] != SCALED && edges == 0))
            stampede_reader_refuse(
                in, "inputs",
                "needs a line for each sense: scaled or, if it has bins, binned or one_hot");
        net->widths[0] += net->forms[i] == ONE_HOT ? edges + 1 : 1;
    }
}

static void load_layer(network *net, reader *in) {
    const int layer = net->layer_count++;
    char name[32];
    snprintf(name, sizeof name, "layer_%d/bias", layer);
    named_array shape = {name, ARRAY_FLOAT32, 1, {ANY_LENGTH}, NULL};
    const float *bias = stampede_reader_array(in, &shape);
    if (shape.shape[0] < 1 || shape.shape[0] > MOST_UNITS || net->widths[layer] > MOST_UNITS)
        stampede_reader_refuse(in, name, "needs 1 to 4096 inputs and outputs");
    const size_t inputs = (size_t)net->widths[layer];
    const size_t outputs = (size_t)shape.shape[0];
    snprintf(name, sizeof name, "layer_%d/weights", layer);
    net->weight_count += (inputs + 1) * outputs;
    if (net->weight_count > MOST_WEIGHTS)
        stampede_reader_refuse(in, name, "makes more than 2^24 weights in all");
    // The weights are read apart and joined to the bias, so that copy need not last.
    runtime_pool *lasting = in->pool;
    runtime_pool brief = {lasting->allocator, NULL};
    in->pool = &brief;
    const float *weights =
        stampede_reader_array(in, &(named_array){name, ARRAY_FLOAT32, 2, {inputs, outputs}, NULL});
    in->pool = lasting;
    float *joined = stampede_reader_take(in, (inputs + 1) * outputs, sizeof *joined);
    if (joined) {
        memcpy(joined, weights, inputs * outputs * sizeof *joined);
        memcpy(joined + inputs * outputs, bias, outputs * sizeof *joined);
        net->layers[layer] = joined;
        net->widths[layer + 1] = (int)outputs;
    }
    stampede_pool_release(brief);
}

STAMPEDE_FUNCTION void make_inputs(const stampede_controller *self, const float *senses, size_t row,
                                   float *inputs) {
    const network *net = self->detail;
    for (int i = 0; i < self->senses.count; i++) {
        const stampede_port *sense = &self->senses.ports[i];
        const float value = sense_of(self, senses, row, i);
        if (net->forms[i] == SCALED) {
            *inputs++ = sense_scaled(value, sense->low, sense->high);
        } else if (net->forms[i] == BINNED) {
            *inputs++ = sense_scaled((float)bin_of(sense, value), 0.0f, (float)sense->point_count);
        } else {
            memset(inputs, 0, ((size_t)sense->point_count + 1) * sizeof *inputs);
            inputs[bin_of(sense, value)] = 1.0f;
            inputs += sense->point_count + 1;
        }
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): a decide_block may write its memory.
STAMPEDE_FUNCTION void decide(const stampede_controller *self, size_t rows, const float *senses,
                              float *memory, float *outputs) {
    (void)memory;
    const network *net = self->detail;
    float units[2][MOST_UNITS];
    for (size_t row = 0; row < rows; row++, outputs += self->output_count) {
        make_inputs(self, senses, row, units[0]);
        for (int layer = 0; layer < net->layer_count; layer++) {
            const bool last = layer + 1 == net->layer_count;
            float *out = last ? outputs : units[1 - layer % 2];
            mlp_layer(net->layers[layer], false, 0, units[layer % 2], net->widths[layer], out,
                      net->widths[layer + 1]);
            if (!last)
                mlp_activate(net->activation, out, net->widths[layer + 1]);
        }
    }
}
DEFINE_DECIDE(decide)

static void load(stampede_controller *self, reader *in) {
    network *net = self->detail = stampede_reader_take(in, 1, sizeof *net);
    if (!net)
        return;
    net->activation = find_word(stampede_reader_text(in, "activation"), "relu", "tanh", "sigmoid");
    if (net->activation < 0)
        stampede_reader_refuse(in, "activation", "is not relu, tanh or sigmoid");
    load_inputs(self, net, in);
    char next[32];
    do {
        load_layer(net, in);
        snprintf(next, sizeof next, "layer_%d/bias", net->layer_count);
    } while (net->layer_count < MOST_LAYERS && stampede_reader_has(in, next));
    for (int i = 0; i < self->actions.count; i++)
        self->output_count +=
            self->actions.ports[i].point_count > 0 ? self->actions.ports[i].point_count : 1;
    if (net->widths[net->layer_count] != self->output_count)
        stampede_reader_refuse(in, "layer_*",
                               "must end with an output for each range and each choice");
    self->decide = BEST_DECIDE(decide);
}

const runtime_kind stampede_mlp_kind = {"mlp", load, true};
