// The lesson of deep Q-learning: moves an iteration's traces into each network's transition buffer,
// and trains on samples of that. Where there are several actions, a choice's value is the sum of
// one output for each, so the controller's own rule finds the best. Its glue
// (host/learners/q/qnet_device.c) defines choice_counts, flag_inputs and the capitals used here.
#include "../base/random.h"
#include "lesson.cl"
#include "transitions.h"

STAMPEDE_FUNCTION uint32_t trace_kept(const_floats trace) {
    const uint32_t rows = stampede_float_bits(trace[0]);
    return rows < TRACE_ROWS ? rows : TRACE_ROWS;
}

// Counts from the first row that was kept.
STAMPEDE_FUNCTION const_floats trace_row(const_floats trace, uint32_t row) {
    const uint32_t dropped = stampede_float_bits(trace[0]) - trace_kept(trace);
    return trace + TRACE_FLOATS((dropped + row) % TRACE_ROWS, ROW_FLOATS);
}

// Copies a row, with its rewards summed over RETURN_STEPS decisions. One whose reward is not finite
// is kept as a row with no choice, from which nothing is learnt.
STAMPEDE_FUNCTION void row_remember(const_floats trace, uint32_t row, floats out) {
    const const_floats own = trace_row(trace, row);
    const uint32_t left = trace_kept(trace) - row;
    float reward = 0.0f, discount = 1.0f;
    uint32_t ahead = 0U;
    for (; ahead < RETURN_STEPS && ahead < left; ahead++) {
        const const_floats step = trace_row(trace, row + ahead) + INPUTS;
        if (step[ROW_CHOICE] == NO_CHOICE)
            break;
        reward = stampede_fma(discount, step[ROW_REWARD], reward);
        discount = flushed(discount * step[ROW_DISCOUNT], 1.0e-12f);
    }
    for (int input = 0; input < INPUTS; input++)
        out[input] = own[input];
    const bool sound = stampede_is_finite(reward);
    out[INPUTS + ROW_CHOICE] = sound ? own[INPUTS + ROW_CHOICE] : NO_CHOICE;
    out[INPUTS + ROW_REWARD] = sound ? reward : 0.0f;
    out[INPUTS + ROW_DISCOUNT] = ahead < left ? discount : 0.0f;
    out[INPUTS + ROW_AHEAD] = ahead < left ? (float)ahead : 0.0f;
}

// Gives each trace its place among the new rows, in the traces' order.
STAMPEDE_FUNCTION void place_item(uint32_t number, STAMPEDE_GLOBAL network_status *statuses,
                                  const_floats traces, STAMPEDE_GLOBAL uint32_t *starts) {
    uint32_t added = 0U;
    for (size_t trace = (size_t)number * TRACES; trace < (size_t)(number + 1U) * TRACES; trace++) {
        starts[trace] = added;
        added += trace_kept(traces + trace * TRACE_FLOATS(TRACE_ROWS, ROW_FLOATS));
    }
    statuses[number].added = added;
}
KERNEL(place, no_arguments, 3, (item, b0, b1, b2))

// The rows that an iteration's episodes leave in the buffer: the last so many.
STAMPEDE_FUNCTION uint32_t rows_kept(network_status status) {
    return status.added < CAPACITY ? status.added : CAPACITY;
}

// Where one of those goes. The buffer is a ring. A row looks only ahead, so what it needs outlasts
// it.
STAMPEDE_FUNCTION floats kept_row(floats transitions, uint32_t number, network_status status,
                                  uint32_t kept) {
    const uint32_t row = (status.head + status.added - rows_kept(status) + kept) % CAPACITY;
    return transitions + ((size_t)number * CAPACITY + row) * ROW_FLOATS;
}

STAMPEDE_FUNCTION void row_copy(const_floats from, floats to) {
    for (int i = 0; i < ROW_FLOATS; i++)
        to[i] = from[i];
}

// Each trace is shared among `sharers` work-items. What a row overwrites is set aside, in
// displaced[network][DISPLACED_ROWS].
STAMPEDE_FUNCTION void remember_item(uint32_t item, uint32_t sharers,
                                     STAMPEDE_GLOBAL const network_status *statuses,
                                     const_floats traces, STAMPEDE_GLOBAL const uint32_t *starts,
                                     floats transitions, floats displaced) {
    const uint32_t index = item / sharers, number = index / TRACES;
    const network_status status = statuses[number];
    const uint32_t dropped = status.added - rows_kept(status);
    const const_floats trace = traces + index * TRACE_FLOATS(TRACE_ROWS, ROW_FLOATS);
    for (uint32_t row = item % sharers; row < trace_kept(trace); row += sharers) {
        if (starts[index] + row < dropped)
            continue;
        const uint32_t kept = starts[index] + row - dropped;
        const floats out = kept_row(transitions, number, status, kept);
        row_copy(out, displaced + ((size_t)number * DISPLACED_ROWS + kept) * ROW_FLOATS);
        row_remember(trace, row, out);
    }
}
KERNEL(remember, uint32_t, 5, (item, launch, b0, b1, b2, b3, b4))

// Undoes that, when an iteration is interrupted.
STAMPEDE_FUNCTION void forget_item(uint32_t item, STAMPEDE_GLOBAL const network_status *statuses,
                                   floats transitions, const_floats displaced) {
    const uint32_t number = item / DISPLACED_ROWS, kept = item % DISPLACED_ROWS;
    if (kept < rows_kept(statuses[number]))
        row_copy(displaced + (size_t)item * ROW_FLOATS,
                 kept_row(transitions, number, statuses[number], kept));
}
KERNEL(forget, no_arguments, 3, (item, b0, b1, b2))

STAMPEDE_FUNCTION float value_if_allowed(const_floats inputs, const_floats outputs, int output) {
    const int flag = MASKED ? flag_inputs[output] : -1;
    return flag >= 0 && inputs[flag] > 0.0f ? -STAMPEDE_INFINITY : outputs[output];
}

// The best of each action's allowed outputs; the first on a tie, as in the controller.
STAMPEDE_FUNCTION int best_choice(const_floats inputs, const_floats outputs) {
    int choice = 0, first = 0;
    STAMPEDE_FOR(action, ACTIONS) {
        int best = 0;
        float most = value_if_allowed(inputs, outputs, first);
        for (int output = 1; output < choice_counts[action]; output++) {
            const float value = value_if_allowed(inputs, outputs, first + output);
            best = value > most ? output : best;
            most = stampede_max(value, most);
        }
        choice = choice * choice_counts[action] + best;
        first += choice_counts[action];
    }
    return choice;
}

// The choice's output for each action.
STAMPEDE_FUNCTION void choice_outputs(int choice, int *outputs) {
    int first = OUTPUTS;
    STAMPEDE_FOR(from_last, ACTIONS) {
        const int count = choice_counts[ACTIONS - 1 - from_last];
        first -= count;
        outputs[from_last] = first + choice % count;
        choice /= count;
    }
}

STAMPEDE_FUNCTION float choice_value(const_floats outputs, int choice) {
    int chosen[ACTIONS];
    choice_outputs(choice, chosen);
    float value = 0.0f;
    STAMPEDE_FOR(action, ACTIONS) {
        value += outputs[chosen[action]];
    }
    return value;
}

// An update's passes through a network. Double Q-learning lets the network that is being trained
// choose, and the target network say what that choice is worth.
enum {
    PASS_CHOOSE,
    PASS_VALUE,
    PASS_LEARN,
};

STAMPEDE_FUNCTION bool lesson_sets_target(const network *net, const lesson *now) {
    return (net->status.phase + now->update) % TARGET_EVERY == 0U;
}

STAMPEDE_FUNCTION void samples_draw(const network *net, slice own, const lesson *now,
                                    const_floats transitions,
                                    STAMPEDE_GLOBAL drawn_transition *samples) {
    const descent_arguments *given = &now->arguments;
    uint32_t key[2];
    stampede_derive_key(given->seed_low, given->seed_high, STAMPEDE_STREAM_LEARNER,
                        given->iteration, given->first_network + net->number, key);
    const uint32_t written = net->status.filled + net->status.added;
    const uint32_t filled = written < CAPACITY ? written : CAPACITY;
    FOR_SAMPLES(sample, own) {
        uint32_t words[4] = {(uint32_t)sample, now->update, DRAW_SAMPLE, 0U};
        stampede_philox(key[0], key[1], words);
        samples[sample].row = stampede_word_below(words[0], filled);
    }
    FOR_SAMPLES(sample, own) {
        const uint32_t row = samples[sample].row;
        const uint32_t ahead = (uint32_t)transitions[(size_t)row * ROW_FLOATS + INPUTS + ROW_AHEAD];
        samples[sample].next_row = (row + ahead) % CAPACITY;
    }
}

// Huber's loss, whose gradient is bounded.
STAMPEDE_FUNCTION void sample_blame(const_floats outputs, const_floats extras,
                                    STAMPEDE_GLOBAL drawn_transition *sample, floats errors) {
    const bool chose = extras[ROW_CHOICE] != NO_CHOICE;
    const int choice = chose ? (int)extras[ROW_CHOICE] : 0;
    const float target = stampede_fma(extras[ROW_DISCOUNT], sample->next_value, extras[ROW_REWARD]);
    const float error = chose ? flushed(choice_value(outputs, choice) - target, 1.0e-15f) : 0.0f;
    sample->squared_errors = stampede_fma(error, error, sample->squared_errors);
    sample->errors += chose ? 1U : 0U;
    for (int output = 0; output < OUTPUTS; output++)
        errors[output] = 0.0f;
    int chosen[ACTIONS];
    choice_outputs(choice, chosen);
    STAMPEDE_FOR(action, ACTIONS) {
        errors[chosen[action]] = stampede_clamp(error, -1.0f, 1.0f);
    }
}

STAMPEDE_FUNCTION void samples_pass(const network *net, slice own, int pass, int part,
                                    const_floats transitions,
                                    STAMPEDE_GLOBAL drawn_transition *samples) {
    if (pass != PASS_VALUE || !DOUBLE_Q) {
        FOR_SAMPLES(sample, own) {
            const size_t row = pass == PASS_LEARN ? samples[sample].row : samples[sample].next_row;
            for (int input = 0; input < INPUTS; input++)
                sample_inputs(net, sample)[input] = transitions[row * ROW_FLOATS + input];
        }
    }
    network_forward(net, own, part);
    FOR_SAMPLES(index, own) {
        STAMPEDE_GLOBAL drawn_transition *sample = samples + index;
        const const_floats outputs = sample_outputs(net, index);
        if (pass == (DOUBLE_Q ? PASS_CHOOSE : PASS_VALUE))
            sample->next_choice =
                best_choice(transitions + (size_t)sample->next_row * ROW_FLOATS, outputs);
        if (pass == PASS_VALUE)
            sample->next_value = choice_value(outputs, sample->next_choice);
        if (pass == PASS_LEARN)
            sample_blame(outputs, transitions + (size_t)sample->row * ROW_FLOATS + INPUTS, sample,
                         sample_errors(net, index));
    }
}

STAMPEDE_FUNCTION void lesson_errors(const network *net, slice own, const lesson *now) {
    const const_floats transitions = now->examples + (size_t)net->number * CAPACITY * ROW_FLOATS;
    STAMPEDE_GLOBAL drawn_transition *samples =
        (STAMPEDE_GLOBAL drawn_transition *)now->notes + (size_t)net->number * BATCH;
    const int target = lesson_sets_target(net, now) ? PART_WEIGHTS : PART_TARGET;
    samples_draw(net, own, now, transitions, samples);
    KEEP_LOOP for (int pass = DOUBLE_Q ? PASS_CHOOSE : PASS_VALUE; pass <= PASS_LEARN; pass++) {
        samples_pass(net, own, pass, pass == PASS_VALUE ? target : PART_WEIGHTS, transitions,
                     samples);
    }
}
