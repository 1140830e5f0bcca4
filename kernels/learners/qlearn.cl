// The explorer (kernels/engine/explore.cl) of the `qlearn` learner. It keeps a seat's decisions in
// a trace, and tallies that from last to first when the episode ends or the trace is full.
// Its glue (host/learners/q/qlearn.c) defines table_look, table_forbid and the capitals used here.
#include "boltzmann.h"
#include "tally.h"

typedef struct {
    uint32_t states[LANES], rows[LANES];
} explorer_view;

STAMPEDE_FUNCTION void explorer_look(const team_buffers *buffers, const lane_row *senses,
                                     explorer_view *view) {
    table_look(buffers->values, senses, view->states, view->rows);
}

STAMPEDE_FUNCTION bool explorer_wants(const explorer_view *view, const seat_trail *trail,
                                      int lane) {
    return !HOLD || view->states[lane] != trail->state[lane];
}

STAMPEDE_FUNCTION STAMPEDE_GLOBAL tally_header *header_of(const team_buffers *buffers) {
    return (STAMPEDE_GLOBAL tally_header *)buffers->explored;
}

STAMPEDE_FUNCTION STAMPEDE_GLOBAL uint32_t *newcomers_of(const team_buffers *buffers) {
    return buffers->explored + WORDS_OF(tally_header);
}

STAMPEDE_FUNCTION STAMPEDE_GLOBAL cell_tally *tallies_of(const team_buffers *buffers) {
    return (STAMPEDE_GLOBAL cell_tally *)(newcomers_of(buffers) + header_of(buffers)->slots);
}

STAMPEDE_FUNCTION STAMPEDE_GLOBAL trace_step *trace_of(const team_buffers *buffers,
                                                       seat_place place) {
    const int trace = place.lane * LEARNER_SEATS + place.rank;
    return (STAMPEDE_GLOBAL trace_step *)(buffers->traces + (size_t)trace * TRACE_WORDS);
}

// Which slot a state gets depends on who comes first, but the host sorts them by state.
STAMPEDE_FUNCTION uint32_t newcomer_slot(const team_buffers *buffers, uint32_t state) {
    const uint32_t slots = header_of(buffers)->slots;
    const uint32_t home = stampede_word_below(state * 0x9E3779B1U, slots);
    for (uint32_t probe = 0U; probe < 32U; probe++) {
        const uint32_t slot = (home + probe) % slots;
        const uint32_t owner = shared_swap_if(newcomers_of(buffers) + slot, 0U, state + 1U);
        if (owner == 0U || owner == state + 1U)
            return slot;
    }
    shared_swap_if(&header_of(buffers)->homeless, 0U, 1U);
    return 0U;
}

// OpenCL 1.2 promises only 32-bit atomics, so whoever makes the low word wrap carries.
STAMPEDE_FUNCTION void tally_add(STAMPEDE_GLOBAL cell_tally *tally, float error) {
    const uint64_t units =
        (uint64_t)(int64_t)(stampede_clamp(error, -LARGEST_ERROR, LARGEST_ERROR) *
                            (1.0f / TALLY_UNIT));
    const uint32_t low = (uint32_t)units;
    shared_add(&tally->count, 1U);
    const uint32_t carry = shared_add(&tally->error_low, low) + low < low ? 1U : 0U;
    const uint32_t high = (uint32_t)(units >> 32) + carry;
    if (high != 0U)
        shared_add(&tally->error_high, high);
}

// Gives each decision its lambda-return. `ahead` is the value of what follows the last.
STAMPEDE_FUNCTION void trace_tally(const team_buffers *buffers,
                                   STAMPEDE_GLOBAL const trace_step *trace, uint32_t steps,
                                   float ahead) {
    STAMPEDE_GLOBAL cell_tally *tallies = tallies_of(buffers);
    ahead = stampede_is_nan(ahead) ? 0.0f : ahead;
    bool large = false;
    while (steps-- > 0U) {
        const trace_step step = trace[steps];
        const float target = stampede_fma(step.discount, ahead, step.reward);
        large |= stampede_abs(target - step.value) >= LARGE_ERROR;
        tally_add(tallies + step.cell, target - step.value);
        ahead = stampede_is_nan(step.best) ? target
                                           : stampede_fma(LAMBDA, target - step.best, step.best);
    }
    if (large)
        shared_swap_if(&header_of(buffers)->large, 0U, 1U);
}

STAMPEDE_FUNCTION void trail_forbids(const seat_trail *trail, int lane, bool *forbidden) {
#if TRAINEE_FLAGS
    table_forbid(trail->flags, lane, forbidden);
#else
    STAMPEDE_FOR(choice, CHOICES) {
        forbidden[choice] = false;
    }
#endif
}

// Copies the row's values, and gives the best of those that are allowed.
STAMPEDE_FUNCTION float row_values(STAMPEDE_GLOBAL const float *table, uint32_t row,
                                   const bool *forbidden, float *values) {
    float best = -STAMPEDE_INFINITY;
    STAMPEDE_FOR(choice, CHOICES) {
        values[choice] = STAMPEDE_NAN;
    }
    if (row != QTABLE_NO_ROW) {
        STAMPEDE_FOR(choice, CHOICES) {
            values[choice] = qtable_values(table, row, CHOICES)[choice];
            best = forbidden[choice] ? best : stampede_max(values[choice], best);
        }
    }
    return stampede_is_finite(best) ? best : STAMPEDE_NAN;
}

// A choice that was never tried counts as good as the best, so it soon is.
STAMPEDE_FUNCTION int row_choose(const team_buffers *buffers, uint32_t row, const float *values,
                                 const bool *forbidden, float best, uint32_t random) {
    const float most = stampede_is_nan(best) ? 0.0f : best;
    float weights[CHOICES];
    STAMPEDE_FOR(choice, CHOICES) {
        weights[choice] = stampede_min(values[choice], most);
    }
    float total = boltzmann_weigh(weights, CHOICES, most, buffers->launch->temperature);
    if (TRAINEE_FLAGS)
        total = weights_forbid(weights, forbidden, CHOICES);
    if (COUNT_VISITS && row != QTABLE_NO_ROW) {
        const size_t all_rows = (size_t)qtable_rows(buffers->values) + header_of(buffers)->slots;
        STAMPEDE_GLOBAL const float *stored =
            (STAMPEDE_GLOBAL const float *)(tallies_of(buffers) + all_rows * CHOICES);
        float visits[CHOICES];
        STAMPEDE_FOR(choice, CHOICES) {
            visits[choice] = stored[(size_t)row * CHOICES + choice];
        }
        total = favour_neglected(weights, visits, forbidden, CHOICES, total);
    }
    return draw_or_stray(weights, forbidden, CHOICES, total, RANDOM_SHARE,
                         stampede_word_uniform(random));
}

STAMPEDE_FUNCTION void trace_close(STAMPEDE_GLOBAL trace_step *trace, const seat_trail *trail,
                                   int lane) {
    trace[trail->decisions[lane] - 1U].reward = trail->reward.of[lane];
    trace[trail->decisions[lane] - 1U].discount = trail->discount.of[lane];
}

STAMPEDE_FUNCTION int explorer_decide(const team_buffers *buffers, seat_place place,
                                      const explorer_view *view, seat_trail *trail,
                                      uint32_t random) {
    const int lane = place.lane;
    const uint32_t state = trail->state[lane] = view->states[lane];
    uint32_t row = view->rows[lane];
    float values[CHOICES];
    bool forbidden[CHOICES];
    trail_forbids(trail, lane, forbidden);
    const float best = row_values(buffers->values, row, forbidden, values);
    const int choice = row_choose(buffers, row, values, forbidden, best, random);
    if (row == QTABLE_NO_ROW)
        row = qtable_rows(buffers->values) + newcomer_slot(buffers, state);

    STAMPEDE_GLOBAL trace_step *trace = trace_of(buffers, place);
    if (trail->decisions[lane] > 0U)
        trace_close(trace, trail, lane);
    if (trail->decisions[lane] == TRACE_STEPS) {
        trace_tally(buffers, trace, TRACE_STEPS, best);
        trail->decisions[lane] = 0U;
    }
    trace[trail->decisions[lane]++] =
        (trace_step){row * CHOICES + (uint32_t)choice,
                     stampede_is_nan(values[choice]) ? 0.0f : values[choice], best, 0.0f, 0.0f};
    return choice;
}

STAMPEDE_FUNCTION void explorer_conclude(const team_buffers *buffers, seat_place place,
                                         const explorer_view *view, const seat_trail *trail,
                                         bool timed_out) {
    float ahead = 0.0f;
    if (timed_out) {
        float values[CHOICES];
        bool forbidden[CHOICES];
        trail_forbids(trail, place.lane, forbidden);
        ahead = row_values(buffers->values, view->rows[place.lane], forbidden, values);
    }
    trace_close(trace_of(buffers, place), trail, place.lane);
    trace_tally(buffers, trace_of(buffers, place), trail->decisions[place.lane], ahead);
}
