// The explorer (kernels/engine/explore.cl) of the `qnet` learner. It draws each action from its own
// outputs, and leaves every seat's episode in `explored` as a trace (transitions.h), at
// [network][TRACES]. Its glue (host/learners/q/qnet_device.c) defines network_look, choice_counts,
// flag_inputs and the capitals used here.
#include "boltzmann.h"
#include "transitions.h"

typedef struct {
    lane_row inputs[INPUTS], outputs[OUTPUTS];
} explorer_view;

STAMPEDE_FUNCTION void explorer_look(const team_buffers *buffers, const lane_row *senses,
                                     explorer_view *view) {
    network_look(buffers->values, buffers->tiles, senses, view->inputs, view->outputs);
}

STAMPEDE_FUNCTION bool explorer_wants(const explorer_view *view, const seat_trail *trail,
                                      int lane) {
    return true;
}

STAMPEDE_FUNCTION STAMPEDE_GLOBAL float *trace_of(const team_buffers *buffers, seat_place place) {
    const rollout_arguments *launch = buffers->launch;
    const size_t network = launch->first_individual + place.job / launch->episodes;
    const size_t trace = network * TRACES + FIRST_TRACE +
                         (size_t)(place.job % launch->episodes) * LEARNER_SEATS + place.rank;
    return (STAMPEDE_GLOBAL float *)buffers->explored +
           trace * TRACE_FLOATS(TRACE_ROWS, ROW_FLOATS);
}

STAMPEDE_FUNCTION STAMPEDE_GLOBAL float *trace_row(STAMPEDE_GLOBAL float *trace, uint32_t row) {
    return trace + TRACE_FLOATS(row % TRACE_ROWS, ROW_FLOATS);
}

STAMPEDE_FUNCTION void trace_close(STAMPEDE_GLOBAL float *trace, const seat_trail *trail,
                                   int lane) {
    STAMPEDE_GLOBAL float *row = trace_row(trace, trail->decisions[lane] - 1U);
    row[INPUTS + ROW_REWARD] = trail->reward.of[lane];
    row[INPUTS + ROW_DISCOUNT] = trail->discount.of[lane];
}

STAMPEDE_FUNCTION void trace_open(STAMPEDE_GLOBAL float *row, const explorer_view *view, int lane,
                                  float choice) {
    for (int input = 0; input < INPUTS; input++)
        row[input] = view->inputs[input].of[lane];
    row[INPUTS + ROW_CHOICE] = choice;
}

STAMPEDE_FUNCTION int explorer_decide(const team_buffers *buffers, seat_place place,
                                      const explorer_view *view, seat_trail *trail,
                                      uint32_t random) {
    int choice = 0, first = 0;
    STAMPEDE_FOR(action, TRAINEE_ACTIONS) {
        const int count = choice_counts[action];
        float weights[OUTPUTS];
        bool forbidden[OUTPUTS];
        float most = -STAMPEDE_INFINITY;
        STAMPEDE_FOR(output, count) {
            const int flag = MASKED ? flag_inputs[first + output] : -1;
            forbidden[output] = flag >= 0 && view->inputs[flag].of[place.lane] > 0.0f;
            weights[output] = view->outputs[first + output].of[place.lane];
            most = forbidden[output] ? most : stampede_max(weights[output], most);
        }
        uint32_t words[4] = {random, 0U, 0U, 0U};
        if (action > 0)
            stampede_philox((uint32_t)action, 0U, words);
        float total = boltzmann_weigh(weights, count, most, buffers->launch->temperature);
        if (MASKED)
            total = weights_forbid(weights, forbidden, count);
        choice = choice * count + draw_or_stray(weights, forbidden, count, total, RANDOM_SHARE,
                                                stampede_word_uniform(words[0]));
        first += count;
    }
    STAMPEDE_GLOBAL float *trace = trace_of(buffers, place);
    if (trail->decisions[place.lane] > 0U)
        trace_close(trace, trail, place.lane);
    trace_open(trace_row(trace, trail->decisions[place.lane]++), view, place.lane, (float)choice);
    return choice;
}

STAMPEDE_FUNCTION void explorer_conclude(const team_buffers *buffers, seat_place place,
                                         const explorer_view *view, const seat_trail *trail,
                                         bool timed_out) {
    STAMPEDE_GLOBAL float *trace = trace_of(buffers, place);
    uint32_t rows = trail->decisions[place.lane];
    trace_close(trace, trail, place.lane);
    if (timed_out)
        trace_open(trace_row(trace, rows++), view, place.lane, NO_CHOICE);
    trace[0] = stampede_bits_float(rows);
}
