// Follows where the trainee's seats are, in a rollout that LOCATES. A place comes from the task's
// own stampede_draw: in such a kernel a drawing call keeps no shape, and only offers its position.
// The compiler then drops most of the drawing. docs/guide/failures.md gives the rules.
#if LOCATES

// A shape's rank is the sum of a reason to take it for the character, and its kind's rank.
enum {
    RANK_AT_STATE = 4,    // it lies at the position that the state holds
    RANK_AS_FIRST = 8,    // it is the shape that was taken at the start, in another colour
    RANK_OWN_COLOUR = 12, // to which RANK_AT_STATE is added, where both hold
    BEST_KIND_RANK = 3,
};

typedef struct {
    int first; // the identity of the shape that was taken at the start, or NO_SHAPE
    int rank, identity, pane;
    bool took_last;
    float at[3], in_state[3];
} place_finder;

#define NO_SHAPE (-1)

STAMPEDE_FUNCTION int kind_rank(int kind) {
    return kind == STAMPEDE_SHAPE_TRAIL || kind == STAMPEDE_SHAPE_POINTER ? BEST_KIND_RANK
           : kind == STAMPEDE_SHAPE_CIRCLE                                ? 2
           : kind < STAMPEDE_SHAPE_LABEL                                  ? 1
                                                                          : 0;
}

STAMPEDE_FUNCTION void stampede_canvas_add_(stampede_canvas *canvas, int kind, int colour,
                                            const float *numbers, stampede_text words) {
    place_finder *finder = (place_finder *)canvas->finder_;
    const int identity = canvas->count++ * STAMPEDE_SHAPE_KINDS + kind;
    finder->took_last = false;
    if (kind_rank(kind) == 0 || finder->rank == RANK_OWN_COLOUR + RANK_AT_STATE + BEST_KIND_RANK)
        return;
    const bool is_box = kind == STAMPEDE_SHAPE_BOX;
    const float x = is_box ? 0.5f * (numbers[0] + numbers[2]) : numbers[0];
    const float y = is_box ? 0.5f * (numbers[1] + numbers[3]) : numbers[1];
    const bool is_at_state = x == finder->in_state[0] && y == finder->in_state[1];
    const int reason = (colour & 0xffffff) == STAMPEDE_BLUE
                           ? RANK_OWN_COLOUR + (is_at_state ? RANK_AT_STATE : 0)
                       : identity == finder->first ? RANK_AS_FIRST
                       : is_at_state               ? RANK_AT_STATE
                                                   : 0;
    if (reason + kind_rank(kind) <= finder->rank || (reason == 0 && finder->first != NO_SHAPE))
        return;
    finder->rank = reason + kind_rank(kind);
    finder->identity = identity;
    finder->pane = canvas->pane;
    finder->took_last = true;
    finder->at[0] = x, finder->at[1] = y, finder->at[2] = 0.0f;
}

STAMPEDE_FUNCTION void stampede_raise_(stampede_canvas *canvas, float a_z, float b_z, float c_z) {
    place_finder *finder = (place_finder *)canvas->finder_;
    if (finder->took_last)
        finder->at[2] = finder->identity % STAMPEDE_SHAPE_KINDS == STAMPEDE_SHAPE_BOX
                            ? 0.5f * (a_z + b_z)
                            : a_z;
}

// Its pane is NO_PANE if the seat is nowhere to be seen.
STAMPEDE_FUNCTION place_finder seat_find(STAMPEDE_TEAM const lane_team *team,
                                         const stampede_parameters *shared, int lane, int seat,
                                         int first) {
    // Drawing may call functions that are not inlined, which must not see the tick's constants.
    const stampede_parameters parameters = *shared;
    const stampede_episode episode =
        team_view(team, &parameters, lane, seat, STAMPEDE_PHASE_OBSERVE);
    stampede_state me;
    state_get(&team->seats[seat], lane, &me);
    place_finder finder = {first, 0, NO_SHAPE, NO_PANE};
    state_place(&me, finder.in_state);
#if LOCATES_BY_DRAWING
    stampede_canvas canvas = stampede_canvas_of(0, 0);
    canvas.watched = SEATS == 1;
    canvas.owner = seat;
    canvas.finder_ = &finder;
    stampede_draw(&episode, &me, &canvas);
#else
    finder.pane = 0;
    STAMPEDE_FOR(axis, 3) {
        finder.at[axis] = finder.in_state[axis];
    }
#endif
    if (!stampede_is_finite(finder.at[0] + finder.at[1] + finder.at[2]))
        finder.pane = NO_PANE;
    return finder;
}

// Along the axis on which they differ most.
STAMPEDE_FUNCTION float place_distance(STAMPEDE_TEAM const float *from, const float *to) {
    float most = 0.0f;
    STAMPEDE_FOR(axis, 3) {
        most = stampede_max(most, stampede_abs(to[axis] - from[axis]));
    }
    return most;
}

// Notes where the trainee's seats are. One that has stopped playing waits for the last look.
STAMPEDE_FUNCTION void lane_look(STAMPEDE_TEAM lane_team *team,
                                 const stampede_parameters *parameters, int lane, bool is_last) {
    const bool is_first = team->tick[lane] == 0;
    STAYS_A_LOOP for (int seat = 0; seat < SEATS; seat++) {
        STAMPEDE_TEAM seat_track *track = &team->tracks[seat][lane];
        if (seat_player(seat) != TRAINEE ||
            (!is_last && team->status[seat][lane] != STAMPEDE_PLAYING))
            continue;
        if (is_first) {
            track->first = NO_SHAPE;
            track->pane = NO_PANE;
            track->reach = 0.0f;
        }
        const place_finder found = seat_find(team, parameters, lane, seat, track->first);
        track->wander = STAMPEDE_INFINITY;
        if (found.pane == NO_PANE)
            continue;
        const bool is_new = track->pane != found.pane;
        track->first = is_new ? found.identity : track->first;
        track->pane = found.pane;
        float wander = 0.0f;
        STAMPEDE_FOR(look, RECENT_LOOKS) {
            wander = stampede_max(wander, place_distance(track->recent[look], found.at));
        }
        track->wander = is_new ? STAMPEDE_INFINITY : wander;
        STAMPEDE_FOR(axis, 3) {
            track->start[axis] = is_new ? found.at[axis] : track->start[axis];
            STAMPEDE_FOR(look, RECENT_LOOKS) {
                const bool takes = is_new || look + 1 == RECENT_LOOKS;
                track->recent[look][axis] =
                    takes ? found.at[axis] : track->recent[(look + 1) % RECENT_LOOKS][axis];
            }
        }
        track->reach = stampede_max(track->reach, place_distance(track->start, found.at));
    }
}

// Call after each tick, with a bit for each lane whose episode it ended. Looks come four times in
// each doubling of the tick, so the recent ones span about the last third of an episode of any
// length.
STAMPEDE_FUNCTION void team_look(STAMPEDE_TEAM lane_team *team,
                                 const stampede_parameters *parameters, uint32_t over) {
    uint32_t due = over;
    FOR_LANES(lane) {
        const int tick = team->tick[lane];
        const bool is_round = tick / 8 < (tick & -tick); // it has three significant bits
        due |= (team->job[lane] != NO_JOB) & (tick >= FIRST_LOOK_TICK) & is_round ? 1U << lane : 0U;
    }
    while (due) {
        const int lane = highest_bit(due);
        due ^= 1U << lane;
        lane_look(team, parameters, lane, (over >> lane & 1U) != 0U);
    }
}

// `record` is the job's first PLACE_ word.
STAMPEDE_FUNCTION void lane_record_place(STAMPEDE_TEAM const lane_team *team, int lane, int seat,
                                         STAMPEDE_GLOBAL uint32_t *record, size_t stride) {
    STAMPEDE_TEAM const seat_track *track = &team->tracks[seat][lane];
    const bool is_seen = track->pane != NO_PANE;
    record[PLACE_PANE * stride] = (uint32_t)track->pane;
    STAMPEDE_FOR(axis, 3) {
        record[(PLACE_X + axis) * stride] =
            stampede_float_bits(is_seen ? track->recent[RECENT_LOOKS - 1][axis] : 0.0f);
    }
    record[PLACE_WANDER * stride] = stampede_float_bits(track->wander);
    record[PLACE_REACH * stride] = stampede_float_bits(track->reach);
}

#else
#define team_look(team, parameters, over)
#endif
