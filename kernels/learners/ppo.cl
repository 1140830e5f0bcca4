// The lesson of proximal policy optimisation (Schulman et al., 2017). Its examples are the agents'
// segments, and its notes their agent_status (segments.h). For a decision with the normalised
// advantage A, and the ratio r of its chance now to its chance when it was drawn, the losses are
//
//   policy: -min(r * A, clamp(r, 1 - CLIP, 1 + CLIP) * A) - entropy * the policy's entropy
//   value:  (output - the normalised return)^2 / 2
//
// With WORDS of memory, a batch is whole columns, and the policy's errors go back through time.

// A log deviation is a bias alone. Memory's outputs have high gains, so they take smaller steps,
// and gates the smallest: one that drifts open forgets what it was to learn from.
#define OUTPUT_RATE(output, is_bias)                                                               \
    ((output) >= OWN_OUTPUTS          ? ((is_bias) ? 1.0f : 0.0f)                                  \
     : (output) >= FIRST_WORD + WORDS ? 0.02f                                                      \
     : (output) >= FIRST_WORD         ? 0.125f                                                     \
                                      : 1.0f)

#include "../base/random.h"
#include "lesson.cl"
#include "policy.cl"
#include "segments.h"
#ifdef STYLE
#include "style.cl"
#endif

// What is shuffled: decisions, or columns. An epoch's last batch wraps round to its first.
#define PIECES ((uint32_t)(HORIZON / DEPTH) * COLUMNS)
#define EPOCH_UPDATES ((PIECES + SEQUENCES - 1U) / SEQUENCES)

// One network's batch in one update.
typedef struct {
    bool is_policy;
    agent_status status;
    const_floats segment;
    uint32_t first;   // place in the epoch's order
    uint32_t keys[4]; // of that order
} minibatch;

STAMPEDE_FUNCTION minibatch minibatch_of(const network *net, const lesson *now) {
    const uint32_t agent = net->number / AGENT_NETWORKS;
    minibatch batch = {
        net->number % AGENT_NETWORKS == NETWORK_POLICY,
        ((STAMPEDE_GLOBAL const agent_status *)now->notes)[agent],
        now->examples + agent * SEGMENT_FLOATS,
        now->update % EPOCH_UPDATES * SEQUENCES,
        {0U, now->arguments.iteration, STAMPEDE_STREAM_LEARNER, 1U + now->update / EPOCH_UPDATES}};
    batch.keys[0] = batch.status.number;
    stampede_philox(now->arguments.seed_low, now->arguments.seed_high, batch.keys);
    return batch;
}

// Each step is one to one on PIECE_BITS bits, and a result that is too large goes round again.
STAMPEDE_FUNCTION uint32_t shuffled(uint32_t place, const uint32_t *keys) {
    do {
        STAMPEDE_FOR(pass, 3) {
            place = (place * 0x9E3779B1U + keys[pass]) & ((1U << PIECE_BITS) - 1U);
            place ^= place >> (PIECE_BITS / 2 + 1);
        }
    } while (place >= PIECES);
    return place;
}

STAMPEDE_FUNCTION const_floats sample_row(const minibatch *batch, int sample) {
    const uint32_t piece =
        shuffled((batch->first + (uint32_t)(sample % SEQUENCES)) % PIECES, batch->keys);
    return batch->segment + ((size_t)(sample / SEQUENCES) * COLUMNS + piece) * ROW_FLOATS;
}

STAMPEDE_FUNCTION void inputs_take(const network *net, int sample, const_floats restrict row) {
    const floats inputs = sample_inputs(net, sample);
    for (int input = 0; input < INPUTS; input++)
        inputs[input] = row[ROW_INPUTS + input];
}

STAMPEDE_FUNCTION void value_errors(const network *net, slice own, const minibatch *batch) {
    const float factor = 1.0f / stampede_max(batch->status.return_deviation, 1.0e-30f);
    FOR_SAMPLES(sample, own) {
        const const_floats row = sample_row(batch, sample);
        const float target = (row[ROW_RETURN] - batch->status.return_mean) * factor;
        sample_errors(net, sample)[0] =
            row[ROW_KIND] == (float)KIND_DECISION ? sample_outputs(net, sample)[0] - target : 0.0f;
    }
}

// `slope` is that of the loss against the log of the draws' chance, and `bonus` the entropy's
// weight.
STAMPEDE_FUNCTION void action_errors(action_head head, const lane_row *outputs,
                                     const lane_row *chances, lane_float draw, lane_float slope,
                                     lane_float bonus, lane_row *errors) {
    if (head.choices == 0) {
        const lane_float noise = range_noise(outputs, head, draw);
        errors[head.first].all = slope * noise * lane_exp(-outputs[head.deviation].all);
        errors[head.deviation].all = slope * lane_fma(noise, noise, lane_all(-1.0f)) - bonus;
        return;
    }
    lane_float entropy = lane_all(0.0f);
    for (int k = head.first; k < head.first + head.choices; k++)
        entropy -= chances[k].all * outputs[k].all;
    for (int k = 0; k < head.choices; k++) {
        const lane_float chance = chances[head.first + k].all;
        const lane_float drawn = draw == lane_all((float)k) ? lane_all(1.0f) : lane_all(0.0f);
        errors[head.first + k].all =
            slope * (drawn - chance) + bonus * chance * (outputs[head.first + k].all + entropy);
    }
}

// Fills the errors of all but memory's outputs, for the LANES samples from `first`.
STAMPEDE_FUNCTION void lanes_errors(const network *net, int first, const minibatch *batch) {
    lane_row outputs[OUTPUTS], chances[OUTPUTS], errors[OUTPUTS], draws[HEADS];
    lane_row advantage, old_log_chance, counts;
    for (int lane = 0; lane < LANES; lane++) {
        const const_floats row = sample_row(batch, first + lane);
        const bool decided = row[ROW_KIND] == (float)KIND_DECISION;
        counts.of[lane] = decided ? 1.0f : 0.0f;
        advantage.of[lane] =
            decided ? row[ROW_RETURN] - row[ROW_VALUE] - batch->status.advantage_mean : 0.0f;
        old_log_chance.of[lane] = row[ROW_LOG_CHANCE];
        for (int action = 0; action < HEADS; action++)
            draws[action].of[lane] = row[ROW_DRAWS + action];
        for (int output = 0; output < OUTPUTS; output++)
            outputs[output].of[lane] = sample_outputs(net, first + lane)[output];
        for (int output = OWN_OUTPUTS; output < OUTPUTS; output++)
            outputs[output].of[lane] =
                log_deviation_within(outputs[output].of[lane], batch->status.most_log_deviation);
        for (int output = 0; MASKED && output < FIRST_WORD; output++) {
            if (flag_inputs[output] >= 0 && row[ROW_INPUTS + flag_inputs[output]] > 0.0f)
                outputs[output].of[lane] = FORBIDDEN_LOGIT;
        }
    }
    policy_weigh(outputs, chances);
    const lane_float ratio =
        lane_exp(lane_clamp(policy_log_chance(outputs, draws) - old_log_chance.all, -20.0f, 5.0f));
    const lane_float passed =
        advantage.all > lane_all(0.0f) ? ratio - (1.0f + CLIP) : (1.0f - CLIP) - ratio;
    const lane_float slope = passed > lane_all(0.0f)
                                 ? lane_all(0.0f)
                                 : advantage.all * -batch->status.advantage_factor * ratio;
    STAMPEDE_FOR(action, HEADS) {
        action_errors(action_heads[action], outputs, chances, draws[action].all, slope,
                      counts.all * batch->status.entropy, errors);
    }
#ifdef STYLE
    style_errors(net, first, outputs, chances, counts.all, errors);
#endif
    for (int lane = 0; lane < LANES; lane++) {
        const floats own = sample_errors(net, first + lane);
        for (int output = 0; output < FIRST_WORD; output++)
            own[output] = errors[output].of[lane];
        // A log deviation that has passed a limit is drawn back to it.
        for (int output = OWN_OUTPUTS; output < OUTPUTS; output++)
            own[output] = errors[output].of[lane] +
                          (sample_outputs(net, first + lane)[output] - outputs[output].of[lane]);
    }
}

// A slice is a multiple of 16 samples, and a crew of many has one lane.
STAMPEDE_FUNCTION void slice_errors(const network *net, slice own, const minibatch *batch) {
    if (!batch->is_policy) {
        value_errors(net, own, batch);
        return;
    }
    for (int first = own.first + WORKER * LANES; first < own.first + own.count;
         first += CREW_ITEMS * LANES)
        lanes_errors(net, first, batch);
}

#if WORDS
#include "recurrent.cl"
#else
STAMPEDE_FUNCTION void lesson_errors(const network *net, slice own, const lesson *now) {
    const minibatch batch = minibatch_of(net, now);
    FOR_SAMPLES(sample, own) {
        inputs_take(net, sample, sample_row(&batch, sample));
    }
#ifdef STYLE
    if (batch.is_policy)
        style_look(net, own);
#endif
    network_forward(net, own, PART_WEIGHTS);
    slice_errors(net, own, &batch);
}
#endif

STAMPEDE_FUNCTION bool lesson_sets_target(const network *net, const lesson *now) {
    return false;
}

#include "advantages.cl"
#include "scales.cl"
