// The one definition of a tick: every seat observes, acts and steps, in all lanes at once.
//
// The lane loops that call the task read the team and write only to separate arrays. That is what
// lets every seat see the same last tick, and lets the vectoriser prove that lanes are independent.
// Who plays a seat is a constant in each of them, since a branch on it can split the loop in two.

TILE_STAGE void seat_observe(STAMPEDE_TEAM const lane_team *team,
                             const stampede_parameters *parameters, int seat, int player,
                             lane_row *senses) {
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

// Gives the seat's memory, which is zeros as an episode starts.
STAMPEDE_FUNCTION void seat_recall(STAMPEDE_TEAM const lane_team *team, int seat,
                                   lane_row *memory) {
#if MEMORY
    for (int word = 0; word < MEMORY; word++) {
        FOR_LANES(lane) {
            memory[word].of[lane] =
                team->tick[lane] == 0 ? 0.0f : team->memory[seat][word].of[lane];
        }
    }
#endif
}

// Memory changes only in the lanes where the seat decides.
STAMPEDE_FUNCTION void seat_keep(STAMPEDE_TEAM lane_team *team, int seat, int player,
                                 const lane_row *memory) {
#if MEMORY
    for (int word = 0; word < MEMORY; word++) {
        lane_row kept;
        FOR_LANES(lane) {
            const float old = team->memory[seat][word].of[lane];
            kept.of[lane] = seat_decides(team, seat, player, lane) ? memory[word].of[lane] : old;
        }
        team->memory[seat][word] = kept;
    }
#endif
}

// Runs the seat's controller, or the learner's explorer in its place.
STAMPEDE_FUNCTION void seat_ask(STAMPEDE_TEAM lane_team *team, const team_buffers *buffers,
                                int seat, int player, lane_row *senses, lane_row *actions) {
    lane_row memory[MEMORY + 1];
    seat_recall(team, seat, memory);
#if EXPLORES
    if (player == TRAINEE) {
        trainee_perceive(senses, memory);
        seat_explore(team, buffers, seat, senses, actions);
        trainee_move(senses, memory, actions);
    } else
#endif
        player_act(player, buffers->values, buffers->opponents, team_match(team, slot),
                   buffers->tiles, senses, memory, actions);
    seat_keep(team, seat, player, memory);
}

// Lanes cannot branch apart, and all the items of a group must meet in a network that they share.
STAMPEDE_FUNCTION bool seat_is_asked(STAMPEDE_TEAM const lane_team *team,
                                     const team_buffers *buffers, int seat, int player) {
    if (TILES && player == TRAINEE)
        return buffers->tick % (uint32_t)player_decision_ticks(player) == 0U;
    return LANES > 1 || seat_decides(team, seat, player, 0);
}

// Gives the seat's actions, which count only where it is playing.
STAMPEDE_FUNCTION void seat_act(STAMPEDE_TEAM lane_team *team,
                                const stampede_parameters *parameters, int seat, int player,
                                const team_buffers *buffers, STAMPEDE_TEAM seat_move *move) {
    if (SEGMENTS && player == TRAINEE) // its move is already filled (segment.cl)
        return;
    lane_row actions[ACTIONS];
    STAMPEDE_FOR(action, ACTIONS) {
        actions[action].all = lane_all(0.0f);
    }
    if (seat_is_asked(team, buffers, seat, player)) {
        lane_row senses[SENSES];
        seat_observe(team, parameters, seat, player, senses);
#if MASKS
        team->closed_mask[seat].all = masks_check(player, senses, team->closed_mask[seat].all);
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
    STAMPEDE_FOR(action, ACTIONS) {
        move->actions[action] = actions[action];
    }
}

STAMPEDE_FUNCTION float move_action(STAMPEDE_TEAM const seat_move *move, int action, int lane) {
    const float wanted = move->actions[action].of[lane];
    return move->status[lane] == STAMPEDE_PLAYING ? wanted : 0.0f;
}

// Steps the seat into `next`. A reward that is not kept is not computed either.
TILE_STAGE void seat_step(STAMPEDE_TEAM lane_team *team, const stampede_parameters *parameters,
                          int seat, bool keeps_reward, STAMPEDE_TEAM seat_move *move,
                          STAMPEDE_TEAM state_lanes *next) {
    int statuses[LANES];
    lane_row rewards;
    FOR_LANES(lane) {
        move->status[lane] = team->status[seat][lane];
    }
    FOR_LANES(lane) {
        stampede_episode episode = team_view(team, parameters, lane, seat, STAMPEDE_PHASE_STEP);
        episode.status = move->status[lane];
        stampede_state me;
        state_get(&team->seats[seat], lane, &me);
        float chosen[ACTIONS];
        STAMPEDE_FOR(action, ACTIONS) {
            chosen[action] = move_action(move, action, lane);
        }
        float reward = 0.0f;
        if (episode.status != STAMPEDE_ENDED) {
            stampede_actions taken;
            actions_get(chosen, &taken);
            reward = stampede_step(&episode, &me, &taken);
        }
        state_put(next, lane, &me);
        statuses[lane] = episode.status;
        if (keeps_reward)
            rewards.of[lane] = reward;
    }
    FOR_LANES(lane) {
        team->status[seat][lane] = statuses[lane];
    }
    if (keeps_reward)
        move->reward = rewards;
}

// Adds the move of one of the learner's seats to the return and the digest.
STAMPEDE_FUNCTION void seat_score(STAMPEDE_TEAM lane_team *team, int seat,
                                  STAMPEDE_TEAM const seat_move *move) {
    team->total_reward.all += move->reward.all;
#if EXPLORES
    trail_reward(&team->trails[seat], move->reward.all);
#endif
    FOR_LANES(lane) {
        const uint32_t old = team->digest[lane];
        uint32_t digest = old;
        STAMPEDE_FOR(action, ACTIONS) {
            digest = digest_float(digest, move_action(move, action, lane));
        }
        digest = digest_float(digest, move->reward.of[lane]);
        team->digest[lane] = move->status[lane] != STAMPEDE_ENDED ? digest : old;
    }
}

#if PROPS_MOVE
TILE_STAGE void prop_step(STAMPEDE_TEAM const lane_team *team,
                          const stampede_parameters *parameters, int prop,
                          STAMPEDE_TEAM prop_lanes *next) {
    FOR_LANES(lane) {
        const stampede_episode episode =
            team_view(team, parameters, lane, prop, STAMPEDE_PHASE_STEP_PROP);
        stampede_prop me;
        prop_get(&team->props[prop], lane, &me);
        if (team->job[lane] != NO_JOB)
            stampede_step_prop(&episode, &me);
        prop_put(next, lane, &me);
    }
}
#endif

// Counts the tick, and gives a bit for each lane whose episode it ended. Opponents play to their
// own end only if they are to be judged.
STAMPEDE_FUNCTION uint32_t team_advance(STAMPEDE_TEAM lane_team *team) {
    uint32_t over = 0U;
    FOR_LANES(lane) {
        const bool live = team->job[lane] != NO_JOB;
        bool ended = true;
        STAMPEDE_FOR_MANY(seat, SEATS) {
            const bool counts = (JUDGES_ALL & !SEGMENTS) || seat_player(seat) == TRAINEE;
            ended &= !counts || team->status[seat][lane] == STAMPEDE_ENDED;
        }
        team->tick[lane] += (int)live;
        over |= live & (ended | (team->tick[lane] >= MAX_TICKS)) ? 1U << lane : 0U;
    }
    return over;
}

// A tick's first half, which leaves all states as they are.
CREW_STAGE void team_move(STAMPEDE_TEAM lane_team *team, const stampede_parameters *parameters,
                          const team_buffers *buffers, STAMPEDE_TEAM seat_move *moves,
                          STAMPEDE_TEAM state_lanes *next, STAMPEDE_TEAM prop_lanes *next_props) {
    FOR_OWN_SEATS(seat) {
        STAMPEDE_FOR(player, PLAYERS) {
            if (seat_has_player(team, seat, player))
                seat_act(team, parameters, seat, player, buffers, &moves[seat]);
        }
    }
    FOR_OWN_SEATS(seat) {
        if (SEATS_UNROLLED && seat_player(seat) != TRAINEE)
            seat_step(team, parameters, seat, false, &moves[seat], &next[seat]);
        else
            seat_step(team, parameters, seat, true, &moves[seat], &next[seat]);
    }
#if PROPS_MOVE
    FOR_OWN_PROPS(prop) {
        prop_step(team, parameters, prop, &next_props[prop]);
    }
#endif
}

CREW_STAGE uint32_t team_settle(STAMPEDE_TEAM lane_team *team, const team_buffers *buffers,
                                STAMPEDE_TEAM const seat_move *moves,
                                STAMPEDE_TEAM const state_lanes *next,
                                STAMPEDE_TEAM const prop_lanes *next_props) {
#if PROPS_MOVE
    FOR_OWN_PROPS(prop) {
        team->props[prop] = next_props[prop];
    }
#endif
    FOR_OWN_SEATS(seat) {
        team->seats[seat] = next[seat];
    }
    if (MEMBER != 0)
        return 0U;
    FOR_SEATS(seat) {
        if (seat_player(seat) == TRAINEE)
            seat_score(team, seat, &moves[seat]);
    }
    return team_advance(team);
}

// Plays one tick, and fills moves[seat]. Gives what team_advance does, but 0 to all of a crew
// except its first member. A crew must wait before it looks at the team again.
STAMPEDE_FUNCTION uint32_t team_tick(STAMPEDE_TEAM lane_team *team,
                                     const stampede_parameters *parameters,
                                     const team_buffers *buffers, STAMPEDE_TEAM seat_move *moves) {
    TICK_ARRAY(state_lanes, next, SEATS);
    TICK_ARRAY(prop_lanes, next_props, PROP_SLOTS);
    team_move(team, parameters, buffers, moves, next, next_props);
    crew_wait();
    return team_settle(team, buffers, moves, next, next_props);
}
