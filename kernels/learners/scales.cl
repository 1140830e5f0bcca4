// Between the policy that plays, which is an ordinary mlp, and the one that learns, whose inputs
// are standardised (host/learners/policy/scales.h).

#define MEASURED_ROWS 4096U

// Measures one input over decisions from all over the segment. Sums are taken from the first of
// them, so that an input that never changes has no variance at all.
STAMPEDE_FUNCTION void gauge_item(uint32_t item, const_floats segments,
                                  STAMPEDE_GLOBAL input_scale *measured) {
    const const_floats segment = segments + item / INPUTS * SEGMENT_FLOATS;
    float count = 0.0f, first = 0.0f, sum = 0.0f, squares = 0.0f;
    UNROLL_LOADS for (uint32_t i = 0U; i < MEASURED_ROWS; i++) {
        const const_floats row = segment + (size_t)(i * 0x9E3779B1U % SEGMENT_ROWS) * ROW_FLOATS;
        const float input = row[ROW_INPUTS + item % INPUTS];
        const bool decided = row[ROW_KIND] == (float)KIND_DECISION;
        first = count > 0.0f ? first : input;
        const float above = decided ? flushed(input - first, 1.0e-12f) : 0.0f;
        count += decided ? 1.0f : 0.0f;
        sum += above;
        squares += above * above;
    }
    const float mean = flushed(sum / stampede_max(count, 1.0f), 1.0e-15f);
    measured[item] =
        count > 0.0f ? (input_scale){first + mean, variance_of(squares, mean, count)} : UNSCALED;
}
KERNEL(gauge, no_arguments, 2, (item, b0, b1))

STAMPEDE_FUNCTION void standardise_item(uint32_t item, floats segments,
                                        STAMPEDE_GLOBAL const input_scale *restrict scales) {
    const floats segment = segments + item / SEGMENT_ROWS * SEGMENT_FLOATS;
    const floats inputs = segment + (size_t)(item % SEGMENT_ROWS) * ROW_FLOATS + ROW_INPUTS;
    scales += (size_t)(item / SEGMENT_ROWS) * INPUTS;
    for (int input = 0; input < INPUTS; input++)
        inputs[input] = (inputs[input] - scales[input].mean) * input_gain(scales[input]);
    for (int input = 0; item % SEGMENT_ROWS == 0U && input < INPUTS; input++)
        ((STAMPEDE_GLOBAL input_scale *)(segment + SEGMENT_SCALES))[input] = scales[input];
}
KERNEL(standardise, no_arguments, 2, (item, b0, b1))

// An ordinary mlp's weight. The input after the last stands for the bias.
STAMPEDE_FUNCTION float folded_weight(const_floats weights, int index, int input, int output,
                                      STAMPEDE_GLOBAL const input_scale *scales) {
    const network_layer layer = layers[index];
    const const_floats column = weights + layer.weights + output;
    if (input < layer.inputs)
        return column[(1 + input) * layer.out_row] *
               (index == 0 ? input_gain(scales[input]) : 1.0f);
    float bias = column[0];
    for (int each = 0; index == 0 && each < INPUTS; each++)
        bias -= column[(1 + each) * layer.out_row] * input_gain(scales[each]) * scales[each].mean;
    return bias;
}

// Copies one number of a policy into an mlp's order, in which collect.cl reads it.
STAMPEDE_FUNCTION void publish_item(uint32_t item, const_floats parts,
                                    STAMPEDE_GLOBAL const agent_status *agents,
                                    STAMPEDE_GLOBAL const input_scale *scales, floats policies) {
    const size_t agent = item / POLICY_FLOATS;
    const const_floats weights = parts + (agent * AGENT_NETWORKS + NETWORK_POLICY) * NETWORK_FLOATS;
    int at = (int)(item % POLICY_FLOATS);
    FOR_EACH(index, LAYERS) {
        const int outputs = index + 1 < LAYERS ? layers[index].outputs : OWN_OUTPUTS;
        const int size = (layers[index].inputs + 1) * outputs;
        if (at >= 0 && at < size)
            policies[item] =
                folded_weight(weights, index, at / outputs, at % outputs, scales + agent * INPUTS);
        at -= size;
    }
    if (at >= 0) // the log deviations come last
        policies[item] =
            log_deviation_within(weights[layers[LAYERS - 1].weights + OWN_OUTPUTS + at],
                                 agents[agent].most_log_deviation);
}
KERNEL(publish, no_arguments, 4, (item, b0, b1, b2, b3))
