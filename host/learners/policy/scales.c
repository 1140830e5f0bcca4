#include "host/learners/policy/scales.h"

#include "host/controllers/mlp/mlp.h"

// A layer lies as weights[input][unit], and then its biases.
static size_t first_units(const ppo_plan *plan) {
    const mlp_shape shape = mlp_shape_of(plan->trainee);
    return (size_t)shape.widths[1] +
           (size_t)(shape.layer_count == 1 ? plan->descent.more_outputs : 0);
}

void scales_unfold(const ppo_plan *plan, const input_scale *scales, float *weights) {
    const size_t units = first_units(plan);
    float *biases = weights + plan->inputs * units;
    for (size_t input = 0; input < plan->inputs; input++, weights += units) {
        const float gain = input_gain(scales[input]);
        for (size_t unit = 0; unit < units; unit++) {
            biases[unit] += weights[unit] * scales[input].mean;
            weights[unit] /= gain;
        }
    }
}

void scales_fold(const ppo_plan *plan, const input_scale *scales, float *weights) {
    const size_t units = first_units(plan);
    float *biases = weights + plan->inputs * units;
    for (size_t input = 0; input < plan->inputs; input++, weights += units) {
        const float gain = input_gain(scales[input]);
        for (size_t unit = 0; unit < units; unit++) {
            weights[unit] *= gain;
            biases[unit] -= weights[unit] * scales[input].mean;
        }
    }
}

void scales_merge(const ppo_plan *plan, const input_scale *old, uint32_t earlier,
                  input_scale *measured) {
    const float share = 1.0f / ((float)earlier + 1.0f);
    for (size_t input = 0; input < plan->inputs; input++) {
        const float shift = measured[input].mean - old[input].mean;
        measured[input] =
            (input_scale){old[input].mean + share * shift,
                          (1.0f - share) * (old[input].variance + share * shift * shift) +
                              share * measured[input].variance};
    }
    scales_spare_flags(plan->trainee, measured);
}

void scales_spare_flags(const controller *trainee, input_scale *scales) {
    const port_list *actions = &trainee->actions;
    for (const port *action = actions->items; action < actions->items + actions->count; action++) {
        for (int k = 0; k < action->point_count; k++) {
            const int flag = mlp_flag_input(trainee, action, k);
            if (flag >= 0)
                scales[flag] = UNSCALED;
        }
    }
}
