// Variants of a trained network. Half of them lean toward some actions in every situation, as a
// turtle or a rusher does. The others have all of their weights blurred, and so other habits.
#include <math.h>

#include "host/controllers/mlp/mlp.h"
#include "kernels/base/random.h"

#define BLUR 0.15f // of a layer's typical weight, at size 1

static float normal_draw(const uint32_t key[2], int layer, int place) {
    uint32_t words[4] = {(uint32_t)place, (uint32_t)layer};
    stampede_philox(key[0], key[1], words);
    return stampede_words_normal(words[0], words[1]);
}

static float typical_size(const float *weights, int count) {
    double squares = 0.0;
    for (int i = 0; i < count; i++)
        squares += (double)weights[i] * weights[i];
    return (float)sqrt(squares / count);
}

void mlp_vary(const controller *self, const uint32_t key[2], float size, float *genes) {
    const mlp_shape shape = mlp_shape_of(self);
    const bool leans = key[0] & 1U;
    for (int layer = 0; layer < shape.layer_count; layer++) {
        const int inputs = shape.widths[layer], weights = inputs * shape.widths[layer + 1];
        const float unit = size * typical_size(genes, weights);
        const bool is_last = layer + 1 == shape.layer_count;
        // Beside the weights that lead to an action's output, all together.
        const int leaning = is_last ? mlp_first_output(&self->actions, self->actions.count) : 0;
        const int first = leans ? weights : 0, end = leans ? weights + leaning : weights;
        for (int i = first; i < end; i++)
            genes[i] = stampede_clamp(genes[i] + unit * (leans ? sqrtf((float)inputs) : BLUR) *
                                                     normal_draw(key, layer, i),
                                      -LARGEST_WEIGHT, LARGEST_WEIGHT);
        genes += weights + shape.widths[layer + 1];
    }
}
