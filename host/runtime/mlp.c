// The runtime's `mlp`.
#include "host/runtime/model.h"

#include <stdio.h>

#include "kernels/controllers/mlp.h"

enum {
    MOST_LAYERS = 33,
    MOST_UNITS = 4096,
    MOST_WORDS = 256, // of memory
    MOST_WEIGHTS = 1 << 24,
};

enum {
    SCALED,
    BINNED,
    ONE_HOT,
};

typedef struct {
    int activation;
    int words; // of memory, without the dice that a temperature adds
    float temperature;
    int *forms; // of each sense
    int layer_count, widest;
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

static void load_inputs(stampede_controller *self, network *net, reader *in) {
    if (stampede_reader_has(in, "memory"))
        net->words = stampede_reader_integer(in, "memory", 0, MOST_WORDS);
    self->memory_count = net->widths[0] = net->words;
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

static void load_temperature(stampede_controller *self, network *net, reader *in) {
    const float *stored = stampede_reader_array(
        in, &(named_array){TEMPERATURE_DATASET, ARRAY_FLOAT32, 1, {1, 1}, NULL});
    if (stored && *stored > 0.0f && *stored <= 1000.0f)
        net->temperature = *stored;
    else
        stampede_reader_refuse(in, TEMPERATURE_DATASET, "must be above 0, and at most 1000");
    self->memory_count++;
}

static void load_layer(network *net, reader *in) {
    const int layer = net->layer_count++;
    char name[32];
    snprintf(name, sizeof name, "layer_%d/bias", layer);
    named_array shape = {name, ARRAY_FLOAT32, 1, {ANY_LENGTH}, NULL};
    const void *bias = stampede_reader_view(in, &shape);
    if (shape.shape[0] < 1 || shape.shape[0] > MOST_UNITS || net->widths[layer] > MOST_UNITS)
        stampede_reader_refuse(in, name, "needs 1 to 4096 inputs and outputs");
    const size_t inputs = (size_t)net->widths[layer];
    const size_t outputs = (size_t)shape.shape[0];
    snprintf(name, sizeof name, "layer_%d/weights", layer);
    net->weight_count += (inputs + 1) * outputs;
    if (net->weight_count > MOST_WEIGHTS)
        stampede_reader_refuse(in, name, "makes more than 2^24 weights in all");
    const void *weights =
        stampede_reader_view(in, &(named_array){name, ARRAY_FLOAT32, 2, {inputs, outputs}, NULL});
    float *joined = stampede_reader_take(in, (inputs + 1) * outputs, sizeof *joined);
    if (joined) {
        memcpy(joined, weights, inputs * outputs * sizeof *joined);
        memcpy(joined + inputs * outputs, bias, outputs * sizeof *joined);
        net->layers[layer] = joined;
        net->widths[layer + 1] = (int)outputs;
    }
}

// Inputs lie as [input][lanes].
STAMPEDE_FUNCTION void make_inputs(const stampede_controller *self, const float *senses,
                                   const float *memory, float *inputs, size_t lanes) {
    const network *net = self->detail;
    for (int i = 0; i < self->senses.count; i++) {
        const stampede_port *sense = &self->senses.ports[i];
        const bool scaled = net->forms[i] == SCALED;
        float values[BLOCK_ROWS];
        for (size_t lane = 0; lane < lanes; lane++)
            values[lane] = sense_of(self, senses, lane, i);
        for (size_t lane = 0; !scaled && lane < lanes; lane++)
            values[lane] = (float)bin_of(sense, values[lane]);
        if (net->forms[i] == ONE_HOT) {
            for (int bin = 0; bin <= sense->point_count; bin++, inputs += lanes) {
                KEEP_LOOP for (size_t lane = 0; lane < lanes; lane++) inputs[lane] =
                    values[lane] == (float)bin ? 1.0f : 0.0f;
            }
            continue;
        }
        const float low = scaled ? sense->low : 0.0f;
        const float high = scaled ? sense->high : (float)sense->point_count;
        KEEP_LOOP for (size_t lane = 0; lane < lanes; lane++) inputs[lane] =
            sense_scaled(values[lane], low, high);
        inputs += lanes;
    }
    for (size_t word = 0; word < (size_t)net->words; word++) {
        for (size_t lane = 0; lane < lanes; lane++)
            *inputs++ =
                memory ? mlp_recall(memory[lane * (size_t)self->memory_count + word]) : 0.0f;
    }
}

// Rolls each character's dice, which are the last word of its memory.
STAMPEDE_FUNCTION void roll(const stampede_controller *self, const float *inputs, size_t lanes,
                            float *memory, float *dice) {
    const int count = ((const network *)self->detail)->widths[0];
    for (size_t lane = 0; lane < lanes; lane++) {
        float *kept = memory ? &memory[(lane + 1) * (size_t)self->memory_count - 1] : NULL;
        dice[lane] = mlp_roll(kept ? *kept : 0.0f, inputs + lane, count, (int)lanes);
        if (kept)
            *kept = dice[lane];
    }
}

// `outputs` lie as [output][lanes].
STAMPEDE_FUNCTION void shake(const stampede_controller *self, const float *dice, size_t lanes,
                             float *outputs) {
    const float temperature = ((const network *)self->detail)->temperature;
    for (int i = 0, output = 0; i < self->actions.count; i++) {
        const int choices = self->actions.ports[i].point_count;
        for (int k = 0; k == 0 || k < choices; k++, output++, outputs += lanes) {
            if (choices == 0)
                continue;
            KEEP_LOOP for (size_t lane = 0; lane < lanes; lane++) outputs[lane] =
                // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the last layer has set them.
                mlp_shake(outputs[lane], dice[lane], output, temperature);
        }
    }
}

// Adds `count` inputs to each output, which stays in a register meanwhile.
STAMPEDE_FUNCTION void block_add(const float *weights, const block *__restrict in, size_t count,
                                 block *__restrict out, size_t outputs) {
    for (size_t output = 0; output < outputs; output++) {
        FOR_BLOCK(lane) {
            float sum = out[output].of[lane];
            for (size_t input = 0; input < count; input++)
                sum = stampede_fma(in[input].of[lane], weights[input * outputs + output], sum);
            out[output].of[lane] = sum;
        }
    }
}

// The sums of mlp_layer in the same order, for a block of characters.
STAMPEDE_FUNCTION void block_layer(const float *weights, const block *__restrict in, size_t inputs,
                                   block *__restrict out, size_t outputs) {
    for (size_t output = 0; output < outputs; output++)
        FOR_BLOCK(lane)
            out[output].of[lane] = weights[inputs * outputs + output];
    size_t done = 0;
    for (; done + 4 <= inputs; done += 4)
        block_add(weights + done * outputs, in + done, 4, out, outputs);
    for (; done < inputs; done++)
        block_add(weights + done * outputs, in + done, 1, out, outputs);
}

typedef union {
    float floats[MOST_UNITS];
    block blocks[MOST_UNITS / BLOCK_ROWS];
} layer_units;

// NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): loading has matched the layers' widths.
// For one character, or for a block if `lanes` is BLOCK_ROWS.
STAMPEDE_FUNCTION void forward(const stampede_controller *self, const float *senses, size_t lanes,
                               layer_units *units, float *memory, float *outputs) {
    const network *net = self->detail;
    make_inputs(self, senses, memory, units[0].floats, lanes);
    float dice[BLOCK_ROWS] = {0.0f};
    if (net->temperature > 0.0f)
        roll(self, units[0].floats, lanes, memory, dice);
    for (int layer = 0; layer < net->layer_count; layer++) {
        const layer_units *in = &units[layer % 2];
        layer_units *out = &units[1 - layer % 2];
        const int *widths = net->widths + layer;
        if (lanes == 1)
            mlp_layer(net->layers[layer], false, 0, in->floats, widths[0], out->floats, widths[1],
                      false);
        else
            block_layer(net->layers[layer], in->blocks, (size_t)widths[0], out->blocks,
                        (size_t)widths[1]);
        if (layer + 1 < net->layer_count)
            mlp_activate(net->activation, out->floats, widths[1] * (int)lanes);
    }
    const size_t count = (size_t)self->output_count;
    const size_t words = (size_t)net->words;
    float *last = units[net->layer_count % 2].floats;
    if (net->temperature > 0.0f)
        shake(self, dice, lanes, last);
    for (size_t output = 0; output < count; output++) {
        for (size_t lane = 0; lane < lanes; lane++)
            outputs[lane * count + output] = *last++;
    }
    for (size_t word = 0; memory && word < words; word++) {
        for (size_t lane = 0; lane < lanes; lane++, last++) {
            float *kept = &memory[lane * (size_t)self->memory_count + word];
            *kept = mlp_remember(*kept, last[0], last[words * lanes]);
        }
    }
}

// NOLINTEND(clang-analyzer-core.uninitialized.Assign)

STAMPEDE_FUNCTION void decide(const stampede_controller *self, size_t rows, const float *senses,
                              float *memory, float *outputs) {
    const bool narrow = ((const network *)self->detail)->widest <= MOST_UNITS / BLOCK_ROWS;
    layer_units units[2];
    for (size_t row = 0, lanes; row < rows; row += lanes) {
        const float *own = senses + row * (size_t)self->senses.row_count;
        float *kept = memory ? memory + row * (size_t)self->memory_count : NULL;
        lanes = narrow && rows - row >= BLOCK_ROWS ? BLOCK_ROWS : 1;
        if (lanes == 1)
            forward(self, own, 1, units, kept, outputs + row * (size_t)self->output_count);
        else
            forward(self, own, BLOCK_ROWS, units, kept, outputs + row * (size_t)self->output_count);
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
    if (stampede_reader_has(in, TEMPERATURE_DATASET))
        load_temperature(self, net, in);
    char next[32];
    do {
        load_layer(net, in);
        snprintf(next, sizeof next, "layer_%d/bias", net->layer_count);
    } while (net->layer_count < MOST_LAYERS && stampede_reader_has(in, next));
    for (int layer = 0; layer <= net->layer_count; layer++)
        net->widest = net->widths[layer] > net->widest ? net->widths[layer] : net->widest;
    for (int i = 0; i < self->actions.count; i++)
        self->output_count +=
            self->actions.ports[i].point_count > 0 ? self->actions.ports[i].point_count : 1;
    if (net->widths[net->layer_count] != self->output_count + 2 * net->words)
        stampede_reader_refuse(in, "layer_*",
                               "must end with an output for each range and each choice, and two "
                               "for each word of memory");
    self->decide = BEST_DECIDE(decide);
}

const runtime_kind stampede_mlp_kind = {"mlp", load, true};
