// The optimisers, which step against the mean of the gradients that backprop.cl has summed.
#include "backprop.cl"

// Tiny numbers become 0 before they can become denormals, and NaN does too.
STAMPEDE_FUNCTION float flushed(float value, float least) {
    return stampede_abs(value) >= least ? value : 0.0f;
}

// A lesson may scale the learning rate of each output's weights, and of its bias.
#ifndef OUTPUT_RATE
#define OUTPUT_RATE(output, is_bias) 1.0f
#endif

// What Adam divides its two means by, since they start from 0.
typedef struct {
    float momentum, scale;
} warm_up;

#define SCALE_DECAY 0.999f

STAMPEDE_FUNCTION float share_gathered(float decay, uint32_t updates) {
    return 1.0f - stampede_exp((float)updates * stampede_log(decay));
}

// RPROP is Igel and Huesken's iRPROP-. A batch's gradient is noisy, so its steps are held within a
// hundredth to ten times the learning rate.
STAMPEDE_FUNCTION float optimiser_change(float rate, warm_up warm, float gradient, float *momentum,
                                         float *scale) {
    if (OPTIMISER == OPTIMISER_RPROP) {
        const float agreement = gradient * *momentum;
        const float factor = agreement > 0.0f ? 1.2f : agreement < 0.0f ? 0.5f : 1.0f;
        *scale =
            stampede_clamp((*scale > 0.0f ? *scale : rate) * factor, 0.01f * rate, 10.0f * rate);
        *momentum = agreement < 0.0f ? 0.0f : gradient;
        return *momentum > 0.0f ? *scale : *momentum < 0.0f ? -*scale : 0.0f;
    }
    *momentum = flushed(stampede_fma(MOMENTUM, *momentum, (1.0f - MOMENTUM) * gradient), 1.0e-20f);
    if (OPTIMISER == OPTIMISER_SGD)
        return rate * *momentum;
    *scale = flushed(stampede_fma(SCALE_DECAY, *scale, (1.0f - SCALE_DECAY) * gradient * gradient),
                     1.0e-30f);
    return rate * warm.momentum * *momentum / (stampede_sqrt(*scale * warm.scale) + 1.0e-8f);
}

typedef struct {
    warm_up warm;
    bool sets_target; // to the weights as they were before the step
} optimiser_step;

// `update` counts from the iteration's first.
STAMPEDE_FUNCTION optimiser_step step_of(const network *net, uint32_t update, bool sets_target) {
    const uint32_t updates = net->status.age + update + 1U;
    return (optimiser_step){
        {1.0f / share_gathered(MOMENTUM, updates), 1.0f / share_gathered(SCALE_DECAY, updates)},
        sets_target};
}

// The gradient of the whole batch, for the LANES weights from `at` in a part.
STAMPEDE_FUNCTION lane_float gradient_at(const network *net, int at) {
    lane_float sum = lanes_at(net->workspace + at);
    UNROLL_LOADS for (int chunk = 1; chunk < CHUNKS; chunk++) {
        sum += lanes_at(net->workspace + chunk * PART_FLOATS + at);
    }
    return sum;
}

// Changes the first `count` of those weights, and gives them all.
STAMPEDE_FUNCTION lane_row lanes_optimise(const network *net, optimiser_step step, int at,
                                          int count, const lane_row *rates) {
    const lane_row sums = {gradient_at(net, at)};
    lane_row weights = {lanes_at(net->parts + at)};
    lane_row momenta = {lanes_at(network_part(net, PART_MOMENTUM) + at)};
    lane_row scales = {lanes_at(network_part(net, PART_SCALE) + at)};
    if (step.sets_target)
        lanes_at(network_part(net, PART_TARGET) + at) = weights.all;
    FOR_LANES(lane) {
        const float mean = flushed(sums.of[lane] * (1.0f / BATCH), 1.0e-15f);
        const float weight = weights.of[lane];
        const float old_momentum = momenta.of[lane], old_scale = scales.of[lane];
        float momentum = old_momentum, scale = old_scale;
        const float change = optimiser_change(
            rates->of[lane], step.warm, stampede_clamp(mean, -1.0e9f, 1.0e9f), &momentum, &scale);
        const float changed = stampede_clamp(weight - change, -LARGEST_WEIGHT, LARGEST_WEIGHT);
        weights.of[lane] = lane < count ? changed : weight;
        momenta.of[lane] = lane < count ? momentum : old_momentum;
        scales.of[lane] = lane < count ? scale : old_scale;
    }
    lanes_at(net->parts + at) = weights.all;
    lanes_at(network_part(net, PART_MOMENTUM) + at) = momenta.all;
    lanes_at(network_part(net, PART_SCALE) + at) = scales.all;
    return weights;
}

// Takes the step for the numbers of a part from `first` to `end`, both multiples of PADDING.
STAMPEDE_FUNCTION void network_optimise(const network *net, optimiser_step step, int first,
                                        int end) {
    STAMPEDE_FOR(index, LAYERS) {
        const network_layer layer = layers[index];
        const int outputs = network_width(net, index + 1);
        const int from = first > layer.weights ? first - layer.weights : 0;
        const int to =
            least_of(end - layer.weights, (1 + network_width(net, index)) * layer.out_row);
        for (int at = from + WORKER * LANES; at < to; at += CREW_ITEMS * LANES) {
            const int input = at / layer.out_row - 1, output = at % layer.out_row;
            if (output >= outputs)
                continue;
            lane_row rates;
            FOR_LANES(lane) {
                const float share = OUTPUT_RATE(output + lane, input < 0);
                rates.of[lane] = net->status.learning_rate * (index + 1 < LAYERS ? 1.0f : share);
            }
            const lane_row weights =
                lanes_optimise(net, step, layer.weights + at, outputs - output, &rates);
            if (index == 0 || input < 0)
                continue;
            const floats turned =
                network_part(net, NETWORK_PARTS) + layer.transposed + output * layer.in_row + input;
            FOR_FIRST(lane, layer.outputs, LANES) {
                turned[lane * layer.in_row] = weights.of[lane];
            }
        }
    }
}
