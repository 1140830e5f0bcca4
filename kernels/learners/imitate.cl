// The lesson of imitation (behavioural cloning). An example is a network's inputs, and then a
// target for each action: a choice's place, or the output that gives a range's value. The loss is a
// choice's cross-entropy, and RANGE_WEIGHT / 2 times a range's squared error.
//
// The first `head` examples of the network_status are held out, and the next `filled` are learnt
// from. The kernel `judge_examples` leaves the loss and the agreement of each held-out one in the
// notes.
#include "../base/random.h"
#include "lesson.cl"
#include "policy.cl"

#define EXAMPLE_FLOATS (INPUTS + HEADS)
#define RANGE_WEIGHT 16.0f
#define RANGE_AGREES 0.2f // a tenth of the range, as an output

// `first` is that of the held-out batch, or -1 for a batch that is drawn to learn from.
STAMPEDE_FUNCTION const_floats example_of(const network *net, const lesson *now, int first,
                                          int sample) {
    uint32_t words[4] = {(uint32_t)sample, now->arguments.iteration, STAMPEDE_STREAM_LEARNER,
                         1U + now->update};
    stampede_philox(now->arguments.seed_low, now->arguments.seed_high, words);
    const uint32_t number =
        first < 0 ? net->status.head + stampede_word_below(words[0], net->status.filled)
                  : (uint32_t)least_of(first + sample, (int)net->status.head - 1);
    return now->examples + (size_t)number * EXAMPLE_FLOATS;
}

typedef struct {
    lane_row errors[OUTPUTS];
    lane_row loss, agrees;
} lanes_verdict;

// An output beyond -1 or 1 is clamped, so it is right if its target is that end.
STAMPEDE_FUNCTION void range_verdict(int output, lane_float value, lane_float target,
                                     lanes_verdict *out) {
    const lane_float off = value - target;
    const lane_float at_end = target * target >= lane_all(1.0f) ? off * target : lane_all(0.0f);
    const lane_float miss = at_end > lane_all(0.0f) ? lane_all(0.0f) : off;
    out->errors[output].all = RANGE_WEIGHT * miss;
    out->loss.all += 0.5f * RANGE_WEIGHT * miss * miss;
    out->agrees.all =
        lane_max(miss, -miss) <= lane_all(RANGE_AGREES) ? out->agrees.all : lane_all(0.0f);
}

// After policy_weigh.
STAMPEDE_FUNCTION void choice_verdict(action_head head, const lane_row *outputs,
                                      const lane_row *chances, lane_float target,
                                      lanes_verdict *out) {
    lane_float own = lane_all(0.0f), best = lane_all(LEAST_LOGIT);
    for (int k = 0; k < head.choices; k++) {
        const int output = head.first + k;
        const lane_float taken = target == lane_all((float)k) ? lane_all(1.0f) : lane_all(0.0f);
        out->errors[output].all = chances[output].all - taken;
        own += taken * outputs[output].all;
        best = lane_max(outputs[output].all, best);
    }
    out->loss.all -= own;
    out->agrees.all = own >= best ? out->agrees.all : lane_all(0.0f);
}

// For the LANES samples from `sample`. A mask that forbids the recorded choice gives way to it,
// since an action may be held for longer than it is allowed.
STAMPEDE_FUNCTION void lanes_judge(const network *net, const lesson *now, int first, int sample,
                                   lanes_verdict *out) {
    lane_row outputs[OUTPUTS], chances[OUTPUTS], targets[HEADS];
    for (int lane = 0; lane < LANES; lane++) {
        const const_floats example = example_of(net, now, first, sample + lane);
        for (int output = 0; output < OUTPUTS; output++)
            outputs[output].of[lane] = sample_outputs(net, sample + lane)[output];
        for (int action = 0; action < HEADS; action++) {
            const action_head head = action_heads[action];
            targets[action].of[lane] = example[INPUTS + action];
            for (int k = 0; MASKED && k < head.choices; k++) {
                const int flag = flag_inputs[head.first + k];
                if (flag >= 0 && example[flag] > 0.0f && example[INPUTS + action] != (float)k)
                    outputs[head.first + k].of[lane] = FORBIDDEN_LOGIT;
            }
        }
    }
    policy_weigh(outputs, chances);
    out->loss.all = lane_all(0.0f);
    out->agrees.all = lane_all(1.0f);
    STAMPEDE_FOR(action, HEADS) {
        const action_head head = action_heads[action];
        if (head.choices == 0)
            range_verdict(head.first, outputs[head.first].all, targets[action].all, out);
        else
            choice_verdict(head, outputs, chances, targets[action].all, out);
    }
}

// A slice is a multiple of 16 samples, and a crew of many has one lane.
STAMPEDE_FUNCTION void slice_judge(const network *net, slice own, const lesson *now, int first) {
    FOR_SAMPLES(sample, own) {
        const const_floats example = example_of(net, now, first, sample);
        for (int input = 0; input < INPUTS; input++)
            sample_inputs(net, sample)[input] = example[input];
    }
    network_forward(net, own, PART_WEIGHTS);
    for (int sample = own.first + WORKER * LANES; sample < own.first + own.count;
         sample += CREW_ITEMS * LANES) {
        lanes_verdict verdict;
        lanes_judge(net, now, first, sample, &verdict);
        for (int lane = 0; lane < LANES; lane++) {
            const int number = first + sample + lane;
            for (int output = 0; first < 0 && output < OUTPUTS; output++)
                sample_errors(net, sample + lane)[output] = verdict.errors[output].of[lane];
            if (first >= 0 && number < (int)net->status.head) {
                ((floats)now->notes)[2 * number] = verdict.loss.of[lane];
                ((floats)now->notes)[2 * number + 1] = verdict.agrees.of[lane];
            }
        }
    }
}

STAMPEDE_FUNCTION void lesson_errors(const network *net, slice own, const lesson *now) {
    slice_judge(net, own, now, -1);
}

STAMPEDE_FUNCTION bool lesson_sets_target(const network *net, const lesson *now) {
    return false;
}

STAMPEDE_FUNCTION void judge_examples_task(const network *net, int task, lesson now) {
    const slice own = slice_at(task);
    KEEP_LOOP for (int first = 0; first + own.first < (int)net->status.head; first += BATCH) {
        slice_judge(net, own, &now, first);
    }
}
DESCENT_KERNEL(judge_examples, SLICES)
