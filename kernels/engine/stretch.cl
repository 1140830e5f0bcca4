// Plays recorded actions through the task, with the rollout's own tick, for many candidates: values
// of some parameters. It follows the engine's source, in which the trainee has the recorded seats,
// and the glue of host/fit/playback.c, which defines KNOBS, knobs_put and state_restore.
#include "stretch.h"

#define STRETCH_WORDS (STRETCH_SENSES + SENSES + ACTIONS)

typedef union {
    float of[SENSES];
    stampede_senses whole;
} sense_words;

typedef struct {
    lane_team team;
    stampede_parameters parameters;
    STAMPEDE_GLOBAL const float *rows; // of the first recorded seat, in the present tick
    int ticks;                         // of the passage, and so from one seat's rows to the next's
} passage_play;

STAMPEDE_FUNCTION STAMPEDE_GLOBAL const float *passage_row(const passage_play *play, int rank) {
    return play->rows + (size_t)rank * (size_t)play->ticks * STRETCH_WORDS;
}

// Whether the task has ended a seat that the recording goes on with.
STAMPEDE_FUNCTION bool passage_is_lost(const passage_play *play) {
    bool lost = false;
    for (int seat = 0, rank = 0; seat < SEATS; seat++) {
        if (seat_player(seat) == TRAINEE)
            lost |= passage_row(play, rank++)[STRETCH_PRESENT] != 0.0f &&
                    play->team.status[seat][0] != STAMPEDE_PLAYING;
    }
    return lost;
}

// Seats take their turns, so each sees those before it as they are now.
STAMPEDE_FUNCTION void passage_restore(passage_play *play) {
    for (int seat = 0, rank = 0; seat < SEATS; seat++) {
        if (seat_player(seat) != TRAINEE)
            continue;
        STAMPEDE_GLOBAL const float *row = passage_row(play, rank++);
        if (row[STRETCH_PRESENT] == 0.0f)
            continue;
        sense_words seen;
        for (int sense = 0; sense < SENSES; sense++)
            seen.of[sense] = row[STRETCH_SENSES + sense];
        const stampede_episode episode =
            team_view(&play->team, &play->parameters, 0, seat, STAMPEDE_PHASE_OBSERVE);
        stampede_state me = stampede_seat_at(&episode, seat);
        state_restore(&episode, &me, &seen.whole);
        state_put(&play->team.seats[seat], 0, &me);
    }
}

// Gives the cost of what the seat senses. In `trace`, NaN is a seat that has ended, and infinity a
// sense that is not finite.
STAMPEDE_FUNCTION float passage_look(const passage_play *play, int seat,
                                     STAMPEDE_GLOBAL const float *row,
                                     STAMPEDE_GLOBAL const float *weights, bool traces,
                                     STAMPEDE_GLOBAL float *trace) {
    const bool plays = play->team.status[seat][0] == STAMPEDE_PLAYING;
    sense_words seen = {{0.0f}};
    if (plays) {
        const stampede_episode episode =
            team_view(&play->team, &play->parameters, 0, seat, STAMPEDE_PHASE_OBSERVE);
        const stampede_state me = stampede_seat_at(&episode, seat);
        stampede_observe(&episode, &me, &seen.whole);
    }
    float cost = 0.0f;
    for (int sense = 0; sense < SENSES; sense++) {
        const float value = seen.of[sense];
        const float off = stampede_abs(value - row[STRETCH_SENSES + sense]) * weights[sense];
        const float own = plays && off < STRETCH_MOST_COST ? off : STRETCH_MOST_COST;
        cost += weights[sense] > 0.0f ? own : 0.0f;
    }
    for (int sense = 0; traces && sense < SENSES; sense++)
        trace[sense] = !plays                               ? STAMPEDE_NAN
                       : stampede_is_finite(seen.of[sense]) ? seen.of[sense]
                                                            : STAMPEDE_INFINITY;
    return cost;
}

// costs[job], and traces[candidate][row][sense].
KERNEL_BODY void stretch_item(uint32_t item, const stretch_arguments *launch,
                              STAMPEDE_GLOBAL const float *candidates,
                              STAMPEDE_GLOBAL const float *fixed,
                              STAMPEDE_GLOBAL const stretch_passage *passages,
                              STAMPEDE_GLOBAL const float *rows,
                              STAMPEDE_GLOBAL const float *weights, STAMPEDE_GLOBAL float *costs,
                              STAMPEDE_GLOBAL float *traces) {
    const uint32_t job = launch->first_job + item, candidate = job % launch->candidates;
    const stretch_passage passage = passages[job / launch->candidates];
    const rollout_arguments episodes = {
        launch->seed_low, launch->seed_high, STAMPEDE_STREAM_EVALUATION, 0U, passage.episode, 1U};
    const team_buffers buffers = {&episodes, fixed, fixed + OPPONENTS_START};
    passage_play play = {.ticks = passage.ticks};
    uint32_t key[2];
    stampede_derive_key(episodes.seed_low, episodes.seed_high, episodes.stream, 0U, passage.episode,
                        key);
    parameters_get(fixed, &play.parameters);
    knobs_put(candidates + (size_t)candidate * KNOBS, key, &play.parameters);

    float cost = 0.0f;
    for (int age = 0; age < passage.ticks && age < launch->most_rows; age++) {
        const size_t first_row = (size_t)passage.first_row + (size_t)age;
        play.rows = rows + first_row * STRETCH_WORDS;
        const bool restores = launch->stretch_rows > 0 && age % launch->stretch_rows == 0;
        if (age == 0 || (restores && passage_is_lost(&play)))
            lane_begin(&play.team, &play.parameters, &buffers, 0, 0U);
        play.team.tick[0] = passage.first_tick + age;
        if (restores)
            passage_restore(&play);
        seat_move moves[SEATS];
        for (int seat = 0, rank = 0; seat < SEATS; seat++) {
            if (seat_player(seat) != TRAINEE)
                continue;
            const size_t traced = (size_t)candidate * launch->trace_rows + first_row +
                                  (size_t)rank * (size_t)passage.ticks;
            STAMPEDE_GLOBAL const float *row = passage_row(&play, rank++);
            const bool traces_it = launch->trace_rows > 0U;
            if (row[STRETCH_PRESENT] != 0.0f)
                cost += passage_look(&play, seat, row, weights, traces_it,
                                     traces + (traces_it ? traced * SENSES : 0U));
            for (int action = 0; action < ACTIONS; action++)
                moves[seat].actions[action].all = row[STRETCH_SENSES + SENSES + action];
        }
        team_tick(&play.team, &play.parameters, &buffers, moves);
    }
    costs[job] = cost;
}
KERNEL(stretch, stretch_arguments, 7, (item, &launch, b0, b1, b2, b3, b4, b5, b6))

STAMPEDE_FUNCTION void measure_stretch_item(STAMPEDE_GLOBAL uint32_t *words) {
    *words = WORDS_OF(lane_team);
}
KERNEL(measure_stretch, no_arguments, 1, (b0))
