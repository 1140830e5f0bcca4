// Plays the trainee's seats in a rollout that explores. It follows a learner's kernel, which
// defines:
//
//   explorer_view                            what it makes of the senses, in all lanes
//   explorer_look(buffers, senses, view)
//   explorer_wants(view, trail, lane)        whether to decide anew, or to hold the last choice
//   explorer_decide(buffers, place, view, trail, random)   keeps what it needs, and gives a choice
//   explorer_conclude(buffers, place, view, trail, timed_out)   after the episode
//
// Its glue defines DISCOUNT and REWARD_SCALE, and choice_put(choice, actions, lane). It must take
// no choice that `trail->flags` forbid, and is asked anew whenever they change.

// No phase of a task has this number.
#define PHASE_EXPLORE 0x100U

STAMPEDE_FUNCTION seat_place place_of(STAMPEDE_TEAM const lane_team *team, int seat, int lane) {
    int rank = 0;
    FOR_SEATS(earlier) {
        rank += earlier < seat && seat_player(earlier) == TRAINEE ? 1 : 0;
    }
    return (seat_place){team->job[lane], lane, rank};
}

// Keeps the lane's flags if `takes`, and gives whether they have changed.
STAMPEDE_FUNCTION bool trail_take_flags(seat_trail *trail, const lane_row *senses, int lane,
                                        bool takes) {
    bool changed = false;
#if TRAINEE_FLAGS
    lane_row flags[TRAINEE_FLAGS];
    trainee_flags(senses, flags);
    STAMPEDE_FOR(flag, TRAINEE_FLAGS) {
        const float old = trail->flags[flag].of[lane];
        const float now = flags[flag].of[lane] > ACTION_FORBIDDEN ? 1.0f : 0.0f;
        changed |= now != old;
        trail->flags[flag].of[lane] = takes ? now : old;
    }
#endif
    return changed;
}

TILE_STAGE void seat_choose(STAMPEDE_TEAM lane_team *team, const team_buffers *buffers, int seat,
                            const lane_row *senses, const explorer_view *view, lane_row *actions) {
    seat_trail own = team->trails[seat];
    seat_trail *trail = &own;
    uint32_t due = 0U;
    uint32_t random[LANES];
    FOR_LANES(lane) {
        const bool decides = seat_decides(team, seat, TRAINEE, lane);
        const bool wanted = (team->tick[lane] == 0) | explorer_wants(view, trail, lane) |
                            trail_take_flags(trail, senses, lane, decides);
        due |= decides & wanted ? 1U << lane : 0U;
        uint32_t words[4] = {(uint32_t)team->tick[lane], (uint32_t)seat, 0U, PHASE_EXPLORE};
        stampede_philox(team->key[0][lane], team->key[1][lane], words);
        random[lane] = words[0];
    }
    while (due) {
        const int lane = highest_bit(due);
        due ^= 1U << lane;
        const seat_place place = place_of(team, seat, lane);
        choice_put(explorer_decide(buffers, place, view, trail, random[lane]), trail->actions,
                   lane);
        trail->reward.of[lane] = 0.0f;
        trail->discount.of[lane] = 1.0f;
    }
    STAMPEDE_FOR(action, ACTIONS) {
        actions[action] = trail->actions[action];
    }
    team->trails[seat] = own;
}

STAMPEDE_FUNCTION void seat_explore(STAMPEDE_TEAM lane_team *team, const team_buffers *buffers,
                                    int seat, const lane_row *senses, lane_row *actions) {
    explorer_view view;
    explorer_look(buffers, senses, &view);
    seat_choose(team, buffers, seat, senses, &view, actions);
}

// A discount that has all but vanished becomes 0, not a denormal.
STAMPEDE_FUNCTION void trail_reward(STAMPEDE_TEAM seat_trail *trail, lane_float reward) {
    trail->reward.all = lane_fma(trail->discount.all, reward * REWARD_SCALE, trail->reward.all);
    trail->discount.all =
        trail->discount.all > lane_all(1.0e-12f) ? trail->discount.all * DISCOUNT : lane_all(0.0f);
}

// A time-out is not a failure, so a seat that was still playing takes a last look, to learn what
// would have followed.
STAMPEDE_FUNCTION void lane_conclude(STAMPEDE_TEAM lane_team *team,
                                     const stampede_parameters *parameters,
                                     const team_buffers *shared, int lane) {
    // The rest of a work-group is not here to help with a network.
    team_buffers alone = *shared;
    alone.tiles = 0;
    const team_buffers *buffers = &alone;
    for (int seat = 0; seat < SEATS; seat++) {
        if (seat_player(seat) != TRAINEE)
            continue;
        const bool timed_out = team->status[seat][lane] == STAMPEDE_PLAYING;
        explorer_view view;
        seat_trail trail = team->trails[seat];
        if (timed_out) {
            const stampede_episode episode =
                team_view(team, parameters, lane, seat, STAMPEDE_PHASE_OBSERVE);
            stampede_state me;
            state_get(&team->seats[seat], lane, &me);
            stampede_senses seen = {0};
            stampede_observe(&episode, &me, &seen);
            lane_row senses[SENSES] = {0};
            senses_put(&seen, TRAINEE, senses, lane);
            explorer_look(buffers, senses, &view);
            trail_take_flags(&trail, senses, lane, true);
        }
        explorer_conclude(buffers, place_of(team, seat, lane), &view, &trail, timed_out);
        team->trails[seat].decisions[lane] = 0U;
    }
}
