// The fused rollout: each work-item plays its share of a batch's jobs, giving a lane the next job
// as soon as its episode ends. A job's result depends on nothing but the job, so any division of
// the work among lanes, items and launches gives the same bits.

// Starts `job` in one lane.
STAMPEDE_FUNCTION void lane_begin(lane_team *team, const stampede_parameters *parameters,
                                  const rollout_arguments *launch, int lane, uint32_t job) {
    uint32_t key[2];
    stampede_derive_key(launch->seed_low, launch->seed_high, launch->stream, launch->iteration,
                        launch->first_episode + job % launch->episodes, key);
    team->job[lane] = job;
    lane_seed(team, lane, key);
    team->tick[lane] = 0;
    team->digest[lane] = DIGEST_START;
    team->total_reward.of[lane] = 0.0f;

    // Nothing of the lane's last episode may show through, and no reset may see another's result.
    const stampede_state no_state = {0};
    stampede_state seats[SEATS];
    FOR_SEATS(seat) {
        state_put(&team->seats[seat], lane, &no_state);
    }
#if PROPS > 0
    const stampede_prop no_prop = {0};
    stampede_prop props[PROPS];
    for (int prop = 0; prop < PROPS; prop++)
        prop_put(&team->props[prop], lane, &no_prop);
    for (int prop = 0; prop < PROPS; prop++) {
        const stampede_episode episode =
            team_view(team, parameters, lane, prop, STAMPEDE_PHASE_RESET_PROP);
        props[prop] = no_prop;
        stampede_reset_prop(&episode, &props[prop]);
    }
    for (int prop = 0; prop < PROPS; prop++)
        prop_put(&team->props[prop], lane, &props[prop]);
#endif
    FOR_SEATS(seat) {
        const stampede_episode episode =
            team_view(team, parameters, lane, seat, STAMPEDE_PHASE_RESET);
        seats[seat] = no_state;
        stampede_reset(&episode, &seats[seat]);
    }
    FOR_SEATS(seat) {
        state_put(&team->seats[seat], lane, &seats[seat]);
        team->status[seat][lane] = STAMPEDE_PLAYING;
    }
}

// Judges the lane's finished episode, and writes its record.
STAMPEDE_FUNCTION void lane_record(const lane_team *team, const stampede_parameters *parameters,
                                   int lane, uint32_t jobs, STAMPEDE_GLOBAL uint32_t *records) {
    uint32_t successes = 0U;
    float sums[METRICS + 1] = {0.0f};
    uint32_t counts[METRICS + 1] = {0U};
    FOR_SEATS(seat) {
        if (seat_player(seat) != LEARNER)
            continue;
        const stampede_episode episode =
            team_view(team, parameters, lane, seat, STAMPEDE_PHASE_JUDGE);
        stampede_state me;
        state_get(&team->seats[seat], lane, &me);
        stampede_metrics metrics;
        float values[METRICS + 1];
        metrics_unset(&metrics);
        successes += stampede_judge(&episode, &me, &metrics) ? 1U : 0U;
        metrics_get(&metrics, values);
        STAMPEDE_FOR(metric, METRICS) {
            const bool set = stampede_float_bits(values[metric]) != UNSET_METRIC;
            sums[metric] += set ? values[metric] : 0.0f;
            counts[metric] += set ? 1U : 0U;
        }
    }
    STAMPEDE_GLOBAL uint32_t *record = records + team->job[lane];
    const size_t stride = jobs;
    record[RECORD_RETURN * stride] =
        stampede_float_bits(team->total_reward.of[lane] / (float)LEARNER_SEATS);
    record[RECORD_TICKS * stride] = (uint32_t)team->tick[lane];
    record[RECORD_SUCCESSES * stride] = successes;
    record[RECORD_DIGEST * stride] = team->digest[lane];
    STAMPEDE_FOR(metric, METRICS) {
        record[(RECORD_METRICS + 2 * metric) * stride] = stampede_float_bits(sums[metric]);
        record[(RECORD_METRICS + 2 * metric + 1) * stride] = counts[metric];
    }
}

STAMPEDE_FUNCTION void lane_idle(lane_team *team, int lane) {
    team->job[lane] = NO_JOB;
    FOR_SEATS(seat) {
        team->status[seat][lane] = STAMPEDE_ENDED;
    }
}

#ifndef STAMPEDE_REPLAY
// population  [individual][VALUES]: the numbers that the learner's controller reads; with
//             GROUP_INDIVIDUALS, a copy of the item's own individual
// fixed       the task's grids, then the opponents' numbers, which `opponents` points to or copies
// saved       each item's team, between launches
// lane_values [item][VALUES][LANES], if VALUES_PER_LANE: a copy of each lane's individual
// progress    a count of unfinished items, then a flag for each item that has finished
// traces      [item][lane][learner's seat][TRACE_WORDS], for a learner that explores
// experience  where that learner's kernel leaves what it has seen
KERNEL_BODY void
rollout_item(uint32_t item, const rollout_arguments *launch,
             STAMPEDE_VALUES const float *restrict population,
             STAMPEDE_VALUES const float *opponents, STAMPEDE_GLOBAL const float *fixed,
             STAMPEDE_GLOBAL uint32_t *restrict records, STAMPEDE_GLOBAL uint32_t *restrict saved,
             STAMPEDE_GLOBAL float *restrict lane_values,
             STAMPEDE_GLOBAL uint32_t *restrict progress, STAMPEDE_GLOBAL uint32_t *restrict traces,
             STAMPEDE_GLOBAL uint32_t *restrict experience) {
    if (launch->resume && progress[1U + item])
        return;
    const uint32_t span_items = (launch->span_jobs + launch->item_jobs - 1U) / launch->item_jobs;
    const uint32_t offset = item % span_items * launch->item_jobs;
    const uint32_t first_job = item / span_items * launch->span_jobs + offset;
    const uint32_t rest = launch->span_jobs - offset;
    const uint32_t end_job = first_job + (rest < launch->item_jobs ? rest : launch->item_jobs);
#if VALUES_PER_LANE
    STAMPEDE_GLOBAL float *values = lane_values + (size_t)item * VALUES * LANES;
#elif GROUP_INDIVIDUALS
    STAMPEDE_VALUES const float *values = population;
#else
    STAMPEDE_GLOBAL const float *values =
        population + (size_t)(first_job / launch->episodes) * VALUES;
#endif
    const team_buffers buffers = {launch, values, opponents,
                                  traces + (size_t)item * LANES * LEARNER_SEATS * TRACE_WORDS,
                                  experience};
    stampede_parameters parameters;
    parameters_get(fixed, &parameters);

    lane_team team = {0};
    uint32_t vacant = 0U; // a bit for each lane that wants a job
    if (launch->resume) {
        team_restore(&team, item, launch->items, saved);
    } else {
        team.next_job = first_job;
        vacant = (1U << LANES) - 1U;
        for (int lane = 0; lane < LANES; lane++) {
            team.job[lane] = NO_JOB;
            team.individual[lane] = NO_JOB;
        }
    }

    for (uint32_t played = 0U;; played++) {
        while (vacant) {
            const int lane = highest_bit(vacant);
            vacant ^= 1U << lane;
            if (team.job[lane] != NO_JOB) {
                lane_record(&team, &parameters, lane, launch->jobs, records);
#if EXPLORES
                lane_conclude(&team, &parameters, &buffers, lane);
#endif
                team.live_lanes--;
            }
            const bool more = team.next_job < end_job;
#if VALUES_PER_LANE
            // An idle lane computes too, so it must hold real numbers: stray denormals are slow.
            const uint32_t individual = (more ? team.next_job : end_job - 1U) / launch->episodes;
            if (team.individual[lane] != individual && (more || team.individual[lane] == NO_JOB)) {
                team.individual[lane] = individual;
                for (int value = 0; value < VALUES; value++)
                    values[value * LANES + lane] = population[(size_t)individual * VALUES + value];
            }
#endif
            if (more) {
                lane_begin(&team, &parameters, launch, lane, team.next_job++);
                team.live_lanes++;
            } else {
                lane_idle(&team, lane);
            }
        }
        if (team.live_lanes == 0U || played == launch->ticks)
            break;
        vacant = team_tick(&team, &parameters, &buffers);
    }

    progress[1U + item] = team.live_lanes == 0U ? 1U : 0U;
    if (team.live_lanes > 0U) {
        team_save(&team, item, launch->items, saved);
        shared_add(progress, 1U);
    }
}

#if GROUP_INDIVIDUALS

// An item plays one job, and the host keeps a work-group within GROUP_INDIVIDUALS individuals. The
// group copies their numbers to local memory, in coalesced reads. Each copy starts on a 16-byte
// boundary, so that four numbers load at once, and in another bank than its neighbour.
#define GROUP_STRIDE (4 * ((VALUES + 3) / 4 | 1))

KERNEL_HEAD(rollout, rollout_arguments, 8) {
    __global const float *population = b0, *fixed = b1;
    __local float learners[GROUP_INDIVIDUALS][GROUP_STRIDE] __attribute__((aligned(16)));
    __local float opponents[OPPONENT_VALUES + 1] __attribute__((aligned(16)));
    const uint32_t item = (uint32_t)get_global_id(0);
    const uint32_t member = (uint32_t)get_local_id(0);
    const uint32_t members = (uint32_t)get_local_size(0);
    const uint32_t first = (item - member) / launch.episodes;
    const uint32_t last = (min(item - member + members, launch.items) - 1U) / launch.episodes;
    for (uint32_t i = member; i < (last - first + 1U) * VALUES; i += members)
        learners[i / VALUES][i % VALUES] = population[(size_t)first * VALUES + i];
    for (uint32_t i = member; i < OPPONENT_VALUES; i += members)
        opponents[i] = fixed[OPPONENTS_START + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < launch.items)
        rollout_item(item, &launch, learners[item / launch.episodes - first], opponents, fixed, b2,
                     b3, b4, b5, b6, b7);
}

#else

KERNEL(rollout, rollout_arguments, 8,
       (item, &launch, b0, (STAMPEDE_GLOBAL const float *)b1 + OPPONENTS_START, b1, b2, b3, b4, b5,
        b6, b7))

#endif

// Sums one individual's records, so that little has to leave the device.
STAMPEDE_FUNCTION void summarise_item(uint32_t individual, const rollout_arguments *launch,
                                      STAMPEDE_GLOBAL const uint32_t *records,
                                      STAMPEDE_GLOBAL individual_summary *summaries) {
    summaries[individual] =
        summarise_records(records + (size_t)individual * launch->episodes, launch->jobs, 1U,
                          launch->first_episode, launch->episodes);
}
KERNEL(summarise, rollout_arguments, 2, (item, &launch, b0, b1))

STAMPEDE_FUNCTION void measure_item(STAMPEDE_GLOBAL task_sizes *sizes) {
    sizes->state_words = WORDS_OF(stampede_state);
    sizes->prop_words = WORDS_OF(stampede_prop);
    sizes->team_words = WORDS_OF(lane_team);
}
KERNEL(measure, no_arguments, 1, (b0))
#endif
