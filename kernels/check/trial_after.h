// The task that a trial plays: the user's, with its faults and its senses noted. In half of the
// episodes, random actions take the controllers' place. It has one lane, so states are plain
// arrays. The host defines the TRIAL_ sizes and the trial_ tables.

#undef stampede_state
#undef stampede_prop
#undef stampede_metrics
#undef stampede_reset
#undef stampede_observe
#undef stampede_step
#undef stampede_judge
#undef stampede_reset_prop
#undef stampede_step_prop
#undef stampede_seat_at
#undef stampede_prop_at

struct stampede_state {
    stampede_own_state own;
    stampede_fault fault;
    float looks, stakes, seen[TRIAL_SENSES][3];
};

struct stampede_prop {
    stampede_own_prop own;
    stampede_fault fault;
};

struct stampede_metrics {
    float told[STAMPEDE_TOLD_SENSES + 3 * TRIAL_SENSES + TRIAL_SEATS];
};

STAMPEDE_FUNCTION stampede_own_state stampede_own_seat_at(int line, const stampede_episode *episode,
                                                          int seat) {
    stampede_guard *guard = stampede_guard_of(episode);
    seat = stampede_guard_index(guard, STAMPEDE_FAULT_SEAT, line, seat, episode->seats, 0);
    return ((const stampede_state *)guard->episode->seat_states)[seat].own;
}

STAMPEDE_FUNCTION stampede_own_prop stampede_own_prop_at(int line, const stampede_episode *episode,
                                                         int prop) {
    stampede_guard *guard = stampede_guard_of(episode);
    prop = stampede_guard_index(guard, STAMPEDE_FAULT_PROP, line, prop, episode->props, 0);
    return ((const stampede_prop *)guard->episode->prop_states)[prop].own;
}

// Starts a call of the user's task, which gets `view` as its episode.
#define STAMPEDE_GUARDED(of_episode, fault_so_far)                                                 \
    stampede_guard guard = {of_episode, fault_so_far, 0};                                          \
    stampede_episode view = *(of_episode);                                                         \
    view.seat_states = &guard

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    STAMPEDE_GUARDED(episode, me->fault);
    stampede_own_reset(&view, &me->own);
    me->fault = guard.fault;
    for (int i = 0; i < TRIAL_SENSES; i++) {
        me->seen[i][0] = STAMPEDE_INFINITY;
        me->seen[i][1] = -STAMPEDE_INFINITY;
    }
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    STAMPEDE_GUARDED(episode, me->fault);
    stampede_own_observe(&view, &me->own, senses);
}

// stampede_observe may not change the state, so each step first senses again.
STAMPEDE_FUNCTION void stampede_trial_look(const stampede_episode *episode, stampede_state *me,
                                           float *row) {
    stampede_episode observing = *episode;
    observing.phase = STAMPEDE_PHASE_OBSERVE;
    STAMPEDE_GUARDED(&observing, me->fault);
    union {
        float of[TRIAL_SENSES];
        stampede_senses whole;
    } senses = {{0.0f}};
    stampede_own_observe(&view, &me->own, &senses.whole);
    for (int i = 0; i < TRIAL_SENSES; i++) {
        const float value = row[i] = senses.of[i];
        float *seen = me->seen[i];
        stampede_guard_that(&guard, STAMPEDE_FAULT_NAN, i, !stampede_is_nan(value));
        seen[0] = value < seen[0] ? value : seen[0];
        seen[1] = value > seen[1] ? value : seen[1];
        seen[2] += value < trial_senses[i][0] || value > trial_senses[i][1] ? 1.0f : 0.0f;
    }
    me->looks += 1.0f;
    me->fault = guard.fault;
}

// Each is held for a while, and favours zero and the limits, where faults lie. Some episodes keep
// one of those throughout.
STAMPEDE_FUNCTION float stampede_trial_action(const stampede_episode *episode, int action,
                                              const float *senses) {
    const uint32_t manner = episode->key[0] >> 1;
    uint32_t words[4] = {(uint32_t)episode->tick >> (manner >> 4) % 7U, (uint32_t)episode->seat,
                         (uint32_t)action, ~0U};
    stampede_philox(episode->key[0], episode->key[1], words);
    const uint32_t way = (manner & 15U) < 3U ? manner & 15U : words[1] & 7U;
    const int first = trial_choice_starts[action];
    const int count = trial_choice_starts[action + 1] - first;
    const float low = trial_actions[action][0], high = trial_actions[action][1];
    float wanted = way == 0U   ? stampede_clamp(0.0f, low, high)
                   : way == 1U ? high
                   : way == 2U ? low
                               : low + (high - low) * stampede_word_uniform(words[0]);
    if (count > 0 && way > 2U)
        wanted = trial_choices[first + (int)stampede_word_below(words[0], (uint32_t)count)];
    float nearest = count > 0 ? trial_choices[first] : stampede_clamp(wanted, low, high);
    float least = STAMPEDE_INFINITY;
    for (int i = 0; i < count; i++) {
        const float distance = stampede_abs(trial_choices[first + i] - wanted);
        if (distance < least &&
            !(trial_masks[action] >= 0 && senses[trial_masks[action] + i] > 0.5f)) {
            nearest = trial_choices[first + i];
            least = distance;
        }
    }
    return nearest;
}

STAMPEDE_FUNCTION bool stampede_trial_is_random(const stampede_episode *episode) {
    return episode->key[0] & 1U;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    union {
        float of[TRIAL_ACTIONS];
        stampede_actions whole;
    } taken;
    taken.whole = *actions;
    if (episode->status == STAMPEDE_PLAYING) {
        float senses[TRIAL_SENSES];
        stampede_trial_look(episode, me, senses);
        for (int i = 0; stampede_trial_is_random(episode) && i < TRIAL_ACTIONS; i++)
            taken.of[i] = stampede_trial_action(episode, i, senses);
    }
    STAMPEDE_GUARDED(episode, me->fault);
    const float reward = stampede_own_step(&view, &me->own, &taken.whole);
    me->fault = guard.fault;
    me->stakes += stampede_abs(reward);
    const bool stops = guard.fault.kind != STAMPEDE_FAULT_NONE || episode->tick + 1 >= TRIAL_TICKS;
    episode->status = stops ? STAMPEDE_ENDED : view.status;
    return reward;
}

#if TRIAL_PROPS
STAMPEDE_FUNCTION void stampede_reset_prop(const stampede_episode *episode, stampede_prop *me) {
    STAMPEDE_GUARDED(episode, me->fault);
    stampede_own_reset_prop(&view, &me->own);
    me->fault = guard.fault;
}
#endif

#if TRIAL_PROPS_MOVE
STAMPEDE_FUNCTION void stampede_step_prop(const stampede_episode *episode, stampede_prop *me) {
    STAMPEDE_GUARDED(episode, me->fault);
    stampede_own_step_prop(&view, &me->own);
    me->fault = guard.fault;
}
#endif

// Props are reset before the seats, and otherwise the phases of a tick come in their order.
STAMPEDE_FUNCTION int stampede_trial_time(const stampede_fault *fault) {
    return 8 * fault->tick + (fault->phase == STAMPEDE_PHASE_RESET_PROP ? -1 : fault->phase);
}

STAMPEDE_FUNCTION void stampede_trial_keep(stampede_fault *earliest, const stampede_fault *other) {
    if (other->kind != STAMPEDE_FAULT_NONE &&
        (earliest->kind == STAMPEDE_FAULT_NONE ||
         stampede_trial_time(other) < stampede_trial_time(earliest)))
        *earliest = *other;
}

STAMPEDE_FUNCTION bool stampede_trial_shows(const stampede_state *seat, int player) {
    bool shows = false;
    for (int i = 0; i < TRIAL_SENSES; i++)
        shows |= (trial_reads[player][i / 32] >> i % 32 & 1U) &&
                 (seat->seen[i][0] < 0.0f || seat->seen[i][1] > 0.0f);
    return shows;
}

STAMPEDE_FUNCTION int stampede_trial_sight(const stampede_state *seats, int seat) {
    if (seats[seat].looks == 0.0f)
        return STAMPEDE_SIGHT_NOWHERE;
    if (stampede_trial_shows(&seats[seat], trial_players[seat]))
        return STAMPEDE_SIGHT_OWN;
    for (int other = 0; other < TRIAL_SEATS; other++) {
        if (stampede_trial_shows(&seats[other], trial_players[seat]))
            return STAMPEDE_SIGHT_ELSEWHERE;
    }
    return STAMPEDE_SIGHT_NOWHERE;
}

// The engine adds up the metrics of the learner's seats, so the first speaks for all.
STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    if (episode->seat != TRIAL_FIRST_SEAT)
        return false;
    const stampede_state *seats = (const stampede_state *)episode->seat_states;
    stampede_fault fault = me->fault;
    for (int prop = 0; prop < TRIAL_PROPS; prop++)
        stampede_trial_keep(&fault, &((const stampede_prop *)episode->prop_states)[prop].fault);
    float *told = metrics->told;
    told[STAMPEDE_TOLD_LOOKS] = told[STAMPEDE_TOLD_STAKES] = 0.0f;
    for (int i = 0; i < 3 * TRIAL_SENSES; i++)
        told[STAMPEDE_TOLD_SENSES + i] = i % 3 == 2 ? 0.0f : me->seen[i / 3][i % 3];
    for (int seat = 0; seat < episode->seats; seat++) {
        stampede_trial_keep(&fault, &seats[seat].fault);
        told[STAMPEDE_TOLD_SENSES + 3 * TRIAL_SENSES + seat] =
            (float)stampede_trial_sight(seats, seat);
        if (trial_players[seat] != 0)
            continue;
        STAMPEDE_GUARDED(episode, fault);
        stampede_own_metrics unused;
        view.seat = seat;
        if (fault.kind == STAMPEDE_FAULT_NONE && episode->tick < TRIAL_TICKS) {
            stampede_own_judge(&view, &seats[seat].own, &unused);
            fault = guard.fault;
            fault.owner = seat;
        }
        told[STAMPEDE_TOLD_LOOKS] += seats[seat].looks;
        told[STAMPEDE_TOLD_STAKES] += seats[seat].stakes;
        for (int i = 0; i < TRIAL_SENSES; i++) {
            float *all = told + STAMPEDE_TOLD_SENSES + 3 * i;
            all[0] = stampede_min(all[0], seats[seat].seen[i][0]);
            all[1] = stampede_max(all[1], seats[seat].seen[i][1]);
            all[2] += seats[seat].seen[i][2];
        }
    }
    told[STAMPEDE_TOLD_FAULT] = (float)fault.kind;
    told[STAMPEDE_TOLD_SITE] = (float)fault.site;
    told[STAMPEDE_TOLD_INDEX] = (float)fault.index;
    told[STAMPEDE_TOLD_COUNT] = (float)fault.count;
    told[STAMPEDE_TOLD_TICK] = (float)fault.tick;
    told[STAMPEDE_TOLD_PHASE] = (float)fault.phase;
    told[STAMPEDE_TOLD_OWNER] = (float)fault.owner;
    told[STAMPEDE_TOLD_IS_RANDOM] = (float)stampede_trial_is_random(episode);
    return false;
}
