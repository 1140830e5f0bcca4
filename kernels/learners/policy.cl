// The distribution that a policy's outputs stand for, in all lanes at once. A choice's outputs are
// the logits of a softmax. A range's output is the mean of a normal distribution, whose log
// deviation is one more output, after all of the controller's own. The glue
// (host/learners/policy/glue.c) defines `action_heads`, one of HEADS for each of the controller's
// actions, and `flag_inputs`: for each output, the input that is above 0 where a mask forbids it,
// or -1.
#include "../base/lanes.h"

#define LEAST_LOG_DEVIATION (-7.0f)
// A choice whose logit is further below the highest has no chance, and so makes no denormals.
#define LEAST_LOGIT (-30.0f)
#define FORBIDDEN_LOGIT (-1.0e30f)

STAMPEDE_FUNCTION lane_float lane_exp(lane_float x) {
    lane_row row = {x};
    FOR_LANES(lane) {
        row.of[lane] = stampede_exp(row.of[lane]);
    }
    return row.all;
}

STAMPEDE_FUNCTION lane_float lane_log(lane_float x) {
    lane_row row = {x};
    FOR_LANES(lane) {
        row.of[lane] = stampede_log(row.of[lane]);
    }
    return row.all;
}

// Turns a choice's logits into the logs of its chances, and fills `chances`.
STAMPEDE_FUNCTION void choice_weigh(lane_row *logits, lane_row *chances, int count) {
    lane_float most = logits[0].all;
    for (int k = 1; k < count; k++)
        most = lane_max(logits[k].all, most);
    lane_float total = lane_all(0.0f);
    for (int k = 0; k < count; k++) {
        logits[k].all = lane_max(logits[k].all - most, lane_all(LEAST_LOGIT));
        chances[k].all =
            logits[k].all > lane_all(LEAST_LOGIT) ? lane_exp(logits[k].all) : lane_all(0.0f);
        total += chances[k].all;
    }
    const lane_float log_total = lane_log(total), share = lane_all(1.0f) / total;
    for (int k = 0; k < count; k++) {
        logits[k].all -= log_total;
        chances[k].all *= share;
    }
}

// The functions below take log deviations that have been through this.
STAMPEDE_FUNCTION float log_deviation_within(float output, float most) {
    return stampede_clamp(output, LEAST_LOG_DEVIATION, most);
}

// How many deviations the draw lies above the mean.
STAMPEDE_FUNCTION lane_float range_noise(const lane_row *outputs, action_head head,
                                         lane_float draw) {
    return (draw - outputs[head.first].all) * lane_exp(-outputs[head.deviation].all);
}

// Applies choice_weigh to every choice.
STAMPEDE_FUNCTION void policy_weigh(lane_row *outputs, lane_row *chances) {
    STAMPEDE_FOR(action, HEADS) {
        const action_head head = action_heads[action];
        if (head.choices > 0)
            choice_weigh(outputs + head.first, chances + head.first, head.choices);
    }
}

// The log of the draws' chance, up to a constant, after policy_weigh.
STAMPEDE_FUNCTION lane_float policy_log_chance(const lane_row *outputs, const lane_row *draws) {
    lane_float sum = lane_all(0.0f);
    STAMPEDE_FOR(action, HEADS) {
        const action_head head = action_heads[action];
        for (int k = 0; k < head.choices; k++)
            sum += draws[action].all == lane_all((float)k) ? outputs[head.first + k].all
                                                           : lane_all(0.0f);
        if (head.choices == 0) {
            const lane_float noise = range_noise(outputs, head, draws[action].all);
            sum -= lane_fma(0.5f * noise, noise, outputs[head.deviation].all);
        }
    }
    return sum;
}
