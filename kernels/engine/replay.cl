// Plays one episode with the rollout's own functions, in one lane, and keeps a frame of every
// `stride` ticks. It follows the rollout's source, and DRAWS_* say which functions the task has.
#include "replay.h"

#define ROW_WORDS (REPLAY_SENSES + SENSES + ACTIONS + MEMORY)

// Speed hardly matters for one episode, and a loop compiles much faster than its copies.
#if defined(__clang__)
#define FOR_EACH(index, count)                                                                     \
    _Pragma("clang loop unroll(disable)") for (int index = 0; index < (count); index++)
#else
#define FOR_EACH(index, count) for (int index = 0; index < (count); index++)
#endif

typedef struct {
    replay_progress progress;
    STAMPEDE_GLOBAL float *rows;           // [frame][seat][ROW_WORDS]
    STAMPEDE_GLOBAL int32_t *frame_starts; // of each frame's shapes; the scene's come before all
    STAMPEDE_GLOBAL stampede_shape *shapes;
} recorder;

STAMPEDE_FUNCTION int player_colour(int player) {
    const int turn = (player - 1) % 4;
    return player == TRAINEE ? STAMPEDE_BLUE
           : turn == 0       ? STAMPEDE_ORANGE
           : turn == 1       ? STAMPEDE_GREEN
           : turn == 2       ? STAMPEDE_PURPLE
                             : STAMPEDE_RED;
}

// The buffer has room beyond most_shapes for one more frame.
STAMPEDE_FUNCTION void keep_shapes(recorder *out, const stampede_canvas *canvas) {
    const int lost = canvas->count - canvas->capacity;
    out->progress.shapes += lost > 0 ? canvas->capacity : canvas->count;
    out->progress.lost_shapes = lost > out->progress.lost_shapes ? lost : out->progress.lost_shapes;
}

// Drawing has the random numbers of stampede_observe, so it can show a noisy sense as it was.
STAMPEDE_FUNCTION void draw_scene(const lane_team *team, const stampede_parameters *parameters,
                                  recorder *out) {
#if DRAWS_SCENE
    stampede_canvas canvas = stampede_canvas_of(out->shapes, MAX_SCENE_SHAPES);
    const stampede_episode episode =
        team_view(team, parameters, 0, out->progress.watched, STAMPEDE_PHASE_OBSERVE);
    canvas.owner = -1;
    stampede_draw_scene(&episode, &canvas);
    keep_shapes(out, &canvas);
#endif
}

STAMPEDE_FUNCTION void draw_frame(const lane_team *team, const stampede_parameters *parameters,
                                  recorder *out) {
    stampede_canvas canvas =
        stampede_canvas_of(out->shapes + out->progress.shapes, MAX_FRAME_SHAPES);
#if DRAWS_PROPS && PROPS > 0
    FOR_EACH(prop, PROPS) {
        const stampede_episode episode =
            team_view(team, parameters, 0, prop, STAMPEDE_PHASE_STEP_PROP);
        const stampede_prop me = stampede_prop_at(&episode, prop);
        canvas.colour = STAMPEDE_GREY;
        canvas.watched = false;
        canvas.pane = 0;
        canvas.owner = SEATS + prop;
        stampede_draw_prop(&episode, &me, &canvas);
    }
#endif
#if DRAWS_SEATS
    // The watched seat comes last, and so on top.
    FOR_EACH(turn, SEATS) {
        const int seat = (out->progress.watched + 1 + turn) % SEATS;
        const stampede_episode episode =
            team_view(team, parameters, 0, seat, STAMPEDE_PHASE_OBSERVE);
        const stampede_state me = stampede_seat_at(&episode, seat);
        canvas.colour = player_colour(seat_player(seat));
        canvas.watched = seat == out->progress.watched;
        canvas.pane = 0;
        canvas.owner = seat;
        stampede_draw(&episode, &me, &canvas);
    }
#endif
    keep_shapes(out, &canvas);
}

// Starts a frame with the shapes, and with every sense, whether or not a controller takes it.
STAMPEDE_FUNCTION void open_frame(const lane_team *team, const stampede_parameters *parameters,
                                  recorder *out) {
    replay_progress *progress = &out->progress;
    out->frame_starts[progress->frames] = progress->shapes;
    draw_frame(team, parameters, out);
    FOR_EACH(seat, SEATS) {
        STAMPEDE_GLOBAL float *row = out->rows + (progress->frames * SEATS + seat) * ROW_WORDS;
        const bool plays = team->status[seat][0] == STAMPEDE_PLAYING && !progress->is_over;
        FOR_EACH(word, ROW_WORDS) {
            row[word] = STAMPEDE_NAN;
        }
        row[REPLAY_STATUS] = (float)team->status[seat][0];
        row[REPLAY_DECIDES] = (float)(plays && seat_decides(team, seat, seat_player(seat), 0));
        row[REPLAY_REWARD] = 0.0f;
        if (!plays)
            continue;
        const stampede_episode episode =
            team_view(team, parameters, 0, seat, STAMPEDE_PHASE_OBSERVE);
        const stampede_state me = stampede_seat_at(&episode, seat);
        union {
            float of[SENSES];
            stampede_senses whole;
        } seen = {{0.0f}};
        stampede_observe(&episode, &me, &seen.whole);
        FOR_EACH(sense, SENSES) {
            row[REPLAY_SENSES + sense] = seen.of[sense];
        }
    }
    progress->frames++;
}

// Plays a tick. It adds the rewards to the latest frame, and the actions too if `opened` for it.
STAMPEDE_FUNCTION void record_tick(lane_team *team, const stampede_parameters *parameters,
                                   const team_buffers *buffers, bool opened, recorder *out) {
    seat_move moves[SEATS];
    out->progress.is_over = team_tick(team, parameters, buffers, moves) != 0U;
    out->progress.ticks = team->tick[0];
    FOR_EACH(seat, SEATS) {
        STAMPEDE_GLOBAL float *row =
            out->rows + ((out->progress.frames - 1) * SEATS + seat) * ROW_WORDS;
        row[REPLAY_REWARD] += moves[seat].reward.all;
        if (!opened || moves[seat].status[0] != STAMPEDE_PLAYING)
            continue;
        STAMPEDE_GLOBAL float *chosen = row + REPLAY_SENSES + SENSES;
        FOR_EACH(action, ACTIONS) {
            chosen[action] = moves[seat].actions[action].all;
        }
#if MEMORY
        FOR_EACH(word, MEMORY) {
            chosen[ACTIONS + word] = team->memory[seat][word].all;
        }
#endif
    }
}

STAMPEDE_FUNCTION int first_failed_seat(const lane_team *team,
                                        const stampede_parameters *parameters, int otherwise) {
    FOR_EACH(seat, LEARNER_SEATS > 1 ? SEATS : 0) {
        const stampede_episode episode = team_view(team, parameters, 0, seat, STAMPEDE_PHASE_JUDGE);
        const stampede_state me = stampede_seat_at(&episode, seat);
        stampede_metrics metrics;
        metrics_unset(&metrics);
        if (seat_player(seat) == TRAINEE && !stampede_judge(&episode, &me, &metrics))
            return seat;
    }
    return otherwise;
}

KERNEL_BODY void replay_item(const rollout_arguments *launch, STAMPEDE_GLOBAL const float *values,
                             STAMPEDE_GLOBAL const float *fixed, STAMPEDE_GLOBAL uint32_t *record,
                             STAMPEDE_GLOBAL uint32_t *saved, STAMPEDE_GLOBAL replay_progress *kept,
                             STAMPEDE_GLOBAL float *rows, STAMPEDE_GLOBAL int32_t *frame_starts,
                             STAMPEDE_GLOBAL stampede_shape *shapes) {
    const team_buffers buffers = {
        .launch = launch, .values = values, .opponents = fixed + OPPONENTS_START};
    recorder out = {*kept, rows, frame_starts, shapes};
    replay_progress *progress = &out.progress;
    stampede_parameters parameters;
    parameters_get(fixed, &parameters);
    lane_team team = {0};
    if (launch->played > 0U) {
        team_restore(&team, 0U, 1U, saved);
    } else {
        lane_begin(&team, &parameters, &buffers, 0, 0U);
        draw_scene(&team, &parameters, &out);
        progress->most_shapes += progress->shapes;
    }
    for (uint32_t played = 0U; progress->is_over || played < launch->ticks; played++) {
        const bool due = progress->is_over || progress->ticks % progress->stride == 0;
        // Two frames always fit: the first and the last.
        progress->is_full |=
            due && progress->frames >= 2 &&
            (progress->frames == progress->most_frames || progress->shapes > progress->most_shapes);
        const bool opened = due && !progress->is_full;
        if (opened)
            open_frame(&team, &parameters, &out);
        if (progress->is_over)
            break;
        record_tick(&team, &parameters, &buffers, opened, &out);
    }
    if (progress->is_over) {
        lane_record(&team, &parameters, 0, 1U, record);
        progress->failed_seat = first_failed_seat(&team, &parameters, progress->watched);
    } else {
        team_save(&team, 0U, 1U, saved);
    }
    *kept = *progress;
}
KERNEL(replay, rollout_arguments, 8, (&launch, b0, b1, b2, b3, b4, b5, b6, b7))

STAMPEDE_FUNCTION void measure_replay_item(STAMPEDE_GLOBAL replay_sizes *sizes) {
    sizes->team_words = WORDS_OF(lane_team);
    sizes->row_words = ROW_WORDS;
}
KERNEL(measure_replay, no_arguments, 1, (b0))
