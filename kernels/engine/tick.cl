// One tick of a team: every seat observes, acts and steps, in all lanes at once.
//
// The lane loops that call the task read the team and write only to separate arrays. That is what
// lets every seat see the same last tick, and lets the vectoriser prove that lanes are independent.
// Who plays a seat is a constant in each of them, since a branch on it can split the loop in two.

STAMPEDE_FUNCTION void seat_observe(const lane_team *team, const stampede_parameters *parameters,
                                    int seat, int player, lane_row *senses) {
    FOR_LANES(lane) {
        const stampede_episode episode =
            team_view(team, parameters, lane, seat, STAMPEDE_PHASE_OBSERVE);
        stampede_state me;
        state_get(&team->seats[seat], lane, &me);
        stampede_senses seen = {0};
        if (seat_decides(team, seat, player, lane))
            stampede_observe(&episode, &me, &seen);
        senses_put(&seen, player, senses, lane);
    }
}

// Runs the seat's controller, whose memory changes only in the lanes where it decides.
STAMPEDE_FUNCTION void seat_ask(lane_team *team, const team_buffers *buffers, int seat, int player,
                                const lane_row *senses, lane_row *actions) {
#if MEMORY
    lane_row memory[MEMORY];
    for (int word = 0; word < MEMORY; word++) {
        FOR_LANES(lane) {
            memory[word].of[lane] =
                team->tick[lane] == 0 ? 0.0f : team->memory[seat][word].of[lane];
        }
    }
    player_act(player, buffers->values, buffers->opponents, senses, memory, actions);
    for (int word = 0; word < MEMORY; word++) {
        lane_row kept;
        FOR_LANES(lane) {
            const float old = team->memory[seat][word].of[lane];
            kept.of[lane] = seat_decides(team, seat, player, lane) ? memory[word].of[lane] : old;
        }
        team->memory[seat][word] = kept;
    }
#else
    player_act(player, buffers->values, buffers->opponents, senses, 0, actions);
#endif
}

// Gives the seat's actions, which count only where it is playing.
STAMPEDE_FUNCTION void seat_act(lane_team *team, const stampede_parameters *parameters, int seat,
                                int player, const team_buffers *buffers, lane_row *actions) {
    STAMPEDE_FOR(action, ACTIONS) {
        actions[action].all = lane_all(0.0f);
    }
    if (LANES > 1 || seat_decides(team, seat, player, 0)) {
        lane_row senses[SENSES];
        seat_observe(team, parameters, seat, player, senses);
#if EXPLORES
        if (player == LEARNER)
            seat_explore(team, buffers, seat, senses, actions);
        else
#endif
            seat_ask(team, buffers, seat, player, senses, actions);
    }
#if HOLDS_ACTIONS
    for (int action = 0; action < ACTIONS; action++) {
        lane_row held;
        FOR_LANES(lane) {
            const float fresh = actions[action].of[lane];
            const float old = team->held_actions[seat][action].of[lane];
            held.of[lane] = seat_decides(team, seat, player, lane) ? fresh : old;
        }
        team->held_actions[seat][action] = held;
        actions[action] = held;
    }
#endif
}

// Steps the seat into `next`, and keeps the learner's score.
STAMPEDE_FUNCTION void seat_step(lane_team *team, const stampede_parameters *parameters, int seat,
                                 bool scored, const lane_row *actions, state_lanes *next) {
    int statuses[LANES];
    uint32_t digests[LANES];
    lane_row rewards;
    FOR_LANES(lane) {
        stampede_episode episode = team_view(team, parameters, lane, seat, STAMPEDE_PHASE_STEP);
        episode.status = team->status[seat][lane];
        stampede_state me;
        state_get(&team->seats[seat], lane, &me);
        float chosen[ACTIONS];
        uint32_t digest = team->digest[lane];
        STAMPEDE_FOR(action, ACTIONS) {
            const float wanted = actions[action].of[lane];
            chosen[action] = episode.status == STAMPEDE_PLAYING ? wanted : 0.0f;
        }
        float reward = 0.0f;
        if (episode.status != STAMPEDE_ENDED) {
            stampede_actions taken;
            actions_get(chosen, &taken);
            reward = stampede_step(&episode, &me, &taken);
            STAMPEDE_FOR(action, ACTIONS) {
                digest = digest_float(digest, chosen[action]);
            }
            digest = digest_float(digest, reward);
        }
        state_put(next, lane, &me);
        statuses[lane] = episode.status;
        if (scored) {
            digests[lane] = digest;
            rewards.of[lane] = reward;
        }
    }
    FOR_LANES(lane) {
        team->status[seat][lane] = statuses[lane];
    }
    if (scored) {
        team->total_reward.all += rewards.all;
#if EXPLORES
        trail_reward(&team->trails[seat], rewards.all);
#endif
        FOR_LANES(lane) {
            team->digest[lane] = digests[lane];
        }
    }
}

#if PROPS_MOVE
STAMPEDE_FUNCTION void props_step(lane_team *team, const stampede_parameters *parameters) {
    prop_lanes next[PROPS];
    for (int prop = 0; prop < PROPS; prop++) {
        FOR_LANES(lane) {
            const stampede_episode episode =
                team_view(team, parameters, lane, prop, STAMPEDE_PHASE_STEP_PROP);
            stampede_prop me;
            prop_get(&team->props[prop], lane, &me);
            if (team->job[lane] != NO_JOB)
                stampede_step_prop(&episode, &me);
            prop_put(&next[prop], lane, &me);
        }
    }
    for (int prop = 0; prop < PROPS; prop++)
        team->props[prop] = next[prop];
}
#endif

// Plays one tick, and gives a bit for each lane whose episode it ended.
STAMPEDE_FUNCTION uint32_t team_tick(lane_team *team, const stampede_parameters *parameters,
                                     const team_buffers *buffers) {
    state_lanes next[SEATS];
    lane_row actions[SEATS][ACTIONS];
    FOR_SEATS(seat) {
        STAMPEDE_FOR(player, PLAYERS) {
            if (seat_player(seat) == player)
                seat_act(team, parameters, seat, player, buffers, actions[seat]);
        }
    }
    FOR_SEATS(seat) {
        if (seat_player(seat) == LEARNER)
            seat_step(team, parameters, seat, true, actions[seat], &next[seat]);
        else
            seat_step(team, parameters, seat, false, actions[seat], &next[seat]);
    }
#if PROPS_MOVE
    props_step(team, parameters);
#endif
    FOR_SEATS(seat) {
        team->seats[seat] = next[seat];
    }

    uint32_t over = 0U;
    FOR_LANES(lane) {
        const bool live = team->job[lane] != NO_JOB;
        bool ended = true;
        STAMPEDE_FOR(seat, SEATS) {
            ended &= seat_player(seat) != LEARNER || team->status[seat][lane] == STAMPEDE_ENDED;
        }
        team->tick[lane] += (int)live;
        over |= live & (ended | (team->tick[lane] >= MAX_TICKS)) ? 1U << lane : 0U;
    }
    return over;
}
