// An episode's start and its end. A job's result depends on nothing but the job, so any division of
// the work among lanes, items and launches gives the same bits.

// Nothing of the lane's last episode may show through.
CREW_STAGE void lane_clear(STAMPEDE_TEAM lane_team *team, const team_buffers *buffers, int lane,
                           uint32_t job) {
    const rollout_arguments *launch = buffers->launch;
    if (MEMBER == 0) {
        uint32_t key[2];
        stampede_derive_key(launch->seed_low, launch->seed_high, launch->stream, launch->iteration,
                            launch->first_episode + job % launch->episodes, key);
        team->job[lane] = job;
        if (POOL && launch->match_episodes > 0U)
            team_take_match(team, buffers,
                            launch->first_match + (launch->first_episode + job % launch->episodes) /
                                                      launch->match_episodes);
        lane_seed(team, lane, key, launch->ease);
        team->tick[lane] = 0;
        team->digest[lane] = DIGEST_START;
        team->total_reward.of[lane] = 0.0f;
    }
    const stampede_state no_state = {0};
    FOR_OWN_SEATS(seat) {
        state_put(&team->seats[seat], lane, &no_state);
        team->status[seat][lane] = STAMPEDE_PLAYING;
#if MASKS
        team->closed_mask[seat].of[lane] = 0.0f;
#endif
    }
    const stampede_prop no_prop = {0};
    FOR_OWN_PROPS(prop) {
        prop_put(&team->props[prop], lane, &no_prop);
    }
}

#if PROPS > 0
CREW_STAGE void props_reset(STAMPEDE_TEAM const lane_team *team,
                            const stampede_parameters *parameters, const team_buffers *buffers,
                            int lane, STAMPEDE_TEAM stampede_prop *next) {
    FOR_OWN_PROPS(prop) {
        const stampede_episode episode =
            team_view(team, parameters, lane, prop, STAMPEDE_PHASE_RESET_PROP);
        stampede_prop me = {0};
        stampede_reset_prop(&episode, &me);
        next[prop] = me;
    }
}

CREW_STAGE void props_take(STAMPEDE_TEAM lane_team *team, const team_buffers *buffers, int lane,
                           STAMPEDE_TEAM const stampede_prop *next) {
    FOR_OWN_PROPS(prop) {
        const stampede_prop me = next[prop];
        prop_put(&team->props[prop], lane, &me);
    }
}
#endif

CREW_STAGE void seats_reset(STAMPEDE_TEAM const lane_team *team,
                            const stampede_parameters *parameters, const team_buffers *buffers,
                            int lane, STAMPEDE_TEAM stampede_state *next) {
    FOR_OWN_SEATS(seat) {
        const stampede_episode episode =
            team_view(team, parameters, lane, seat, STAMPEDE_PHASE_RESET);
        stampede_state me = {0};
        stampede_reset(&episode, &me);
        next[seat] = me;
    }
}

CREW_STAGE void seats_take(STAMPEDE_TEAM lane_team *team, const team_buffers *buffers, int lane,
                           STAMPEDE_TEAM const stampede_state *next) {
    FOR_OWN_SEATS(seat) {
        const stampede_state me = next[seat];
        state_put(&team->seats[seat], lane, &me);
    }
}

#if LOCATES
CREW_STAGE void seats_look(STAMPEDE_TEAM lane_team *team, const stampede_parameters *parameters,
                           const team_buffers *buffers, int lane) {
    if (MEMBER == 0)
        lane_look(team, parameters, lane, false);
}
#endif

// Starts `job` in one lane. The seats' resets see the props, but no reset sees the result of
// another of its kind.
STAMPEDE_FUNCTION void lane_begin(STAMPEDE_TEAM lane_team *team,
                                  const stampede_parameters *parameters,
                                  const team_buffers *buffers, int lane, uint32_t job) {
    lane_clear(team, buffers, lane, job);
    crew_wait();
#if PROPS > 0
    TICK_ARRAY(stampede_prop, next_props, PROPS);
    props_reset(team, parameters, buffers, lane, next_props);
    crew_wait();
    props_take(team, buffers, lane, next_props);
    crew_wait();
#endif
    TICK_ARRAY(stampede_state, next, SEATS);
    seats_reset(team, parameters, buffers, lane, next);
    crew_wait();
    seats_take(team, buffers, lane, next);
    crew_wait();
#if LOCATES
    seats_look(team, parameters, buffers, lane);
#endif
}

// Judges the lane's finished episode, and writes its record. Gives the cost of a draw, if it is
// one.
STAMPEDE_FUNCTION float lane_record(STAMPEDE_TEAM const lane_team *team,
                                    const stampede_parameters *parameters, int lane, uint32_t jobs,
                                    STAMPEDE_GLOBAL uint32_t *records) {
    uint32_t successes = 0U, succeeded[SEAT_WORDS] = {0U};
    float sums[METRICS + 1] = {0.0f};
    uint32_t counts[METRICS + 1] = {0U};
    int first_seat = -1, failed_seat = -1;
    FOR_SEATS(seat) {
        if (!JUDGES_ALL && seat_player(seat) != TRAINEE)
            continue;
        const stampede_episode episode =
            team_view(team, parameters, lane, seat, STAMPEDE_PHASE_JUDGE);
        stampede_state me;
        state_get(&team->seats[seat], lane, &me);
        stampede_metrics metrics;
        float values[METRICS + 1];
        metrics_unset(&metrics);
        const uint32_t success = stampede_judge(&episode, &me, &metrics) ? 1U : 0U;
        if (JUDGES_ALL)
            succeeded[seat / 32] |= success << seat % 32;
        if (seat_player(seat) != TRAINEE)
            continue;
        successes += success;
        first_seat = first_seat < 0 ? seat : first_seat;
        failed_seat = failed_seat < 0 && !success ? seat : failed_seat;
        metrics_get(&metrics, values);
        STAMPEDE_FOR(metric, METRICS) {
            const bool set = stampede_float_bits(values[metric]) != UNSET_METRIC;
            sums[metric] += set ? values[metric] : 0.0f;
            counts[metric] += set ? 1U : 0U;
        }
    }
    STAMPEDE_GLOBAL uint32_t *record = records + team->job[lane];
    const size_t stride = jobs;
    const float cost = (succeeded[0] | succeeded[1]) == 0U ? team_match(team, draw_cost) : 0.0f;
    record[RECORD_RETURN * stride] =
        stampede_float_bits(team->total_reward.of[lane] / (float)LEARNER_SEATS - cost);
#if MASKS
    for (int seat = 0; seat < SEATS; seat++) {
        const uint32_t closed = (uint32_t)team->closed_mask[seat].of[lane];
        if (closed > 0U)
            record[RECORD_RETURN * stride] = CLOSED_MASK_RETURN + closed - 1U;
    }
#endif
    record[RECORD_TICKS * stride] = (uint32_t)team->tick[lane];
    record[RECORD_SUCCESSES * stride] = successes;
    record[RECORD_DIGEST * stride] = team->digest[lane];
    STAMPEDE_FOR(metric, METRICS) {
        record[(RECORD_METRICS + 2 * metric) * stride] = stampede_float_bits(sums[metric]);
        record[(RECORD_METRICS + 2 * metric + 1) * stride] = counts[metric];
    }
    record += (RECORD_METRICS + 2 * METRICS) * stride;
#if LOCATES
    lane_record_place(team, lane, failed_seat < 0 ? first_seat : failed_seat, record, stride);
    record += PLACE_WORDS * stride;
#endif
    for (int word = 0; JUDGES_ALL && word < SEAT_WORDS; word++)
        record[word * stride] = succeeded[word];
    return cost;
}

STAMPEDE_FUNCTION void lane_idle(STAMPEDE_TEAM lane_team *team, int lane) {
    team->job[lane] = NO_JOB;
    FOR_SEATS(seat) {
        team->status[seat][lane] = STAMPEDE_ENDED;
    }
}

// Leaves all that a finished episode has to leave.
STAMPEDE_FUNCTION void lane_finish(STAMPEDE_TEAM lane_team *team,
                                   const stampede_parameters *parameters,
                                   const team_buffers *buffers, int lane,
                                   STAMPEDE_GLOBAL uint32_t *records) {
    lane_record(team, parameters, lane, buffers->launch->jobs, records);
#if EXPLORES
    lane_conclude(team, parameters, buffers, lane);
#endif
}
