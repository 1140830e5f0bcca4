// The lesson of ppo.cl for a policy with memory: backpropagation through time. A batch lies as
// [decision][SEQUENCES], and a slice's task takes its columns through the whole segment. Memory
// starts as it was when the segment was played, and then follows from the present weights. The
// value network reads the memory as it was played.

#define FIRST_RECALLED (INPUTS - WORDS)
#define LARGEST_CARRY 100.0f
// How far beyond shut or open a gate is pushed, so that noise in the weights does not move it back.
#define GATE_MARGIN 1.0f

STAMPEDE_FUNCTION slice slice_after(slice first, int decisions) {
    return (slice){first.first + decisions * SEQUENCES, first.count};
}

// Whether the memory that the sample writes is read by the next decision.
STAMPEDE_FUNCTION bool hands_on(const minibatch *batch, int sample) {
    const const_floats row = sample_row(batch, sample);
    return batch->is_policy && row[ROW_KIND] == (float)KIND_DECISION && row[ROW_GOES_ON] != 0.0f;
}

STAMPEDE_FUNCTION input_scale word_scale(const minibatch *batch, int word) {
    return ((STAMPEDE_GLOBAL const input_scale *)(batch->segment +
                                                  SEGMENT_SCALES))[FIRST_RECALLED + word];
}

// The word itself, from the sample's standardised input.
STAMPEDE_FUNCTION float word_read(const network *net, int sample, int word, input_scale scale) {
    return sample_inputs(net, sample)[FIRST_RECALLED + word] / input_gain(scale) + scale.mean;
}

STAMPEDE_FUNCTION void memory_forward(const network *net, const minibatch *batch, int sample) {
    const int before = sample - SEQUENCES;
    const bool is_handed_on = hands_on(batch, before);
    const const_floats written = sample_outputs(net, before) + FIRST_WORD;
    for (int word = 0; word < WORDS; word++) {
        const input_scale scale = word_scale(batch, word);
        const lane_row next = {mlp_remember(lane_all(word_read(net, before, word, scale)),
                                            lane_all(written[word]),
                                            lane_all(written[WORDS + word]))};
        const lane_row read = {mlp_recall(next.all)};
        sample_inputs(net, sample)[FIRST_RECALLED + word] =
            ((is_handed_on ? read.of[0] : 0.0f) - scale.mean) * input_gain(scale);
    }
}

// The error of an output that is clamped to [low, high]. Beyond those it has no slope, and would
// stay there for good, so an error that leads back inside is let through.
STAMPEDE_FUNCTION float clamped_error(float error, float value, float low, float high) {
    return (value <= low && error > 0.0f) || (value >= high && error < 0.0f) ? 0.0f : error;
}

// The error of a word that the sample read: through the network, and past the gate. The second is
// left in the place of the word's own value, in the errors of the decision before.
STAMPEDE_FUNCTION float recalled_error(const network *net, int sample, int word,
                                       input_scale scale) {
    const network_layer layer = layers[0];
    const const_floats weights = network_part(net, PART_WEIGHTS) + layer.weights +
                                 (1 + FIRST_RECALLED + word) * layer.out_row;
    const const_floats errors = net->workspace + layer.out_errors + sample * layer.out_row;
    float sum = 0.0f;
    for (int unit = 0; unit < layer.outputs; unit++)
        sum = stampede_fma(weights[unit], errors[unit], sum);
    sum = stampede_fma(sum, input_gain(scale),
                       sample_errors(net, sample - SEQUENCES)[FIRST_WORD + word]);
    return flushed(stampede_clamp(sum, -LARGEST_CARRY, LARGEST_CARRY), 1.0e-12f);
}

// Fills the errors of memory's outputs, once the next decision has been passed back.
STAMPEDE_FUNCTION void memory_back(const network *net, const minibatch *batch, int sample,
                                   bool is_read) {
    const const_floats written = sample_outputs(net, sample) + FIRST_WORD;
    const floats errors = sample_errors(net, sample) + FIRST_WORD;
    for (int word = 0; word < WORDS; word++) {
        const input_scale scale = word_scale(batch, word);
        const float error = is_read ? recalled_error(net, sample + SEQUENCES, word, scale) : 0.0f;
        const float value = written[word] * MLP_VALUE_GAIN;
        const float gate = written[WORDS + word] * MLP_GATE_GAIN - 1.0f;
        const float share = stampede_clamp(gate, 0.0f, 1.0f);
        const float change =
            stampede_clamp(value, -1.0f, 1.0f) - word_read(net, sample, word, scale);
        errors[word] = clamped_error(error * share * MLP_VALUE_GAIN, value, -1.0f, 1.0f);
        const float exact = error * change * MLP_GATE_GAIN;
        const float closing = gate > 0.0f ? GATE_CLOSING * stampede_abs(exact) : 0.0f;
        errors[WORDS + word] =
            clamped_error(exact + closing, gate, -GATE_MARGIN, 1.0f + GATE_MARGIN);
        if (sample >= SEQUENCES)
            sample_errors(net, sample - SEQUENCES)[FIRST_WORD + word] = error * (1.0f - share);
    }
}

STAMPEDE_FUNCTION void lesson_errors(const network *net, slice first, const lesson *now) {
    const minibatch batch = minibatch_of(net, now);
    KEEP_LOOP for (int decision = 0; decision < DEPTH; decision++) {
        const slice own = slice_after(first, decision);
        FOR_SAMPLES(sample, own) {
            inputs_take(net, sample, sample_row(&batch, sample));
            if (batch.is_policy && decision > 0)
                memory_forward(net, &batch, sample);
        }
        network_forward(net, own, PART_WEIGHTS);
    }
    KEEP_LOOP for (int decision = DEPTH - 1; decision >= 0; decision--) {
        const slice own = slice_after(first, decision);
        slice_errors(net, own, &batch);
        FOR_SAMPLES(sample, own) {
            memory_back(net, &batch, sample, decision + 1 < DEPTH && hands_on(&batch, sample));
        }
        network_pass_back(net, own);
    }
}
