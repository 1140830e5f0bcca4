// Keeps `ppo` near a style: the network that it started from, which lies in the policy's
// PART_TARGET. The loss gains STYLE times the divergence (Kullback and Leibler's) of the policy
// from the style. For a range, both count as normal distributions with a quarter of half the range
// as deviation.
#define STYLE_RANGE_WEIGHT 16.0f

// Leaves the style's outputs where the slice's errors will be.
STAMPEDE_FUNCTION void style_look(const network *net, slice own) {
    network_forward(net, own, PART_TARGET);
    FOR_SAMPLES(sample, own) {
        for (int output = 0; output < FIRST_WORD; output++)
            sample_errors(net, sample)[output] = sample_outputs(net, sample)[output];
    }
}

// Adds to the errors of the LANES samples from `first`, after policy_weigh. `counts` is 1 for a
// decision.
STAMPEDE_FUNCTION void style_errors(const network *net, int first, const lane_row *outputs,
                                    const lane_row *chances, lane_float counts, lane_row *errors) {
    lane_row styles[OUTPUTS], style_chances[OUTPUTS];
    for (int lane = 0; lane < LANES; lane++) {
        for (int output = 0; output < FIRST_WORD; output++) {
            const int flag = MASKED ? flag_inputs[output] : -1;
            styles[output].of[lane] = flag >= 0 && sample_inputs(net, first + lane)[flag] > 0.0f
                                          ? FORBIDDEN_LOGIT
                                          : sample_errors(net, first + lane)[output];
        }
    }
    policy_weigh(styles, style_chances);
    STAMPEDE_FOR(action, HEADS) {
        const action_head head = action_heads[action];
        for (int k = head.first; k < head.first + head.choices; k++)
            errors[k].all += STYLE * counts * (chances[k].all - style_chances[k].all);
        if (head.choices == 0)
            errors[head.first].all +=
                STYLE * STYLE_RANGE_WEIGHT * counts *
                lane_clamp(outputs[head.first].all - styles[head.first].all, -1.0f, 1.0f);
    }
}
