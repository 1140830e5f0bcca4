// The rollout in which a work-item is alone. It plays its share of a batch's jobs, and gives a lane
// the next job as soon as its episode ends. launch.h describes the buffers.

// The job at this place of the shares. Where lanes can serve different individuals, a pool's jobs
// are taken match by match, so that a share is long and yet has one match.
STAMPEDE_FUNCTION uint32_t job_at(const rollout_arguments *launch, uint32_t place) {
    if (!(POOL && VALUES_PER_LANE))
        return place;
    const uint32_t run = launch->match_episodes, within = place % launch->span_jobs;
    return within / run * launch->episodes + place / launch->span_jobs * run + within % run;
}

// With GROUP_INDIVIDUALS, `population` is a copy of the item's own individual.
KERNEL_BODY void
rollout_item(uint32_t item, const rollout_arguments *launch,
             STAMPEDE_VALUES const float *restrict population,
             STAMPEDE_VALUES const float *opponents, STAMPEDE_GLOBAL const float *fixed,
             STAMPEDE_GLOBAL uint32_t *restrict records, STAMPEDE_GLOBAL uint32_t *restrict saved,
             STAMPEDE_GLOBAL float *restrict lane_values,
             STAMPEDE_GLOBAL uint32_t *restrict progress, STAMPEDE_GLOBAL uint32_t *restrict traces,
             STAMPEDE_GLOBAL uint32_t *restrict explored) {
    if (launch->played > 0U && progress[1U + item])
        return;
    uint32_t end_job;
    const uint32_t first_job = share_of_jobs(launch, item, &end_job);
#if VALUES_PER_LANE
    STAMPEDE_GLOBAL float *values = lane_values + (size_t)item * VALUES * LANES;
#elif VALUES_ALIGNED
    // A vector of weights that straddles two cache lines takes two loads.
    STAMPEDE_GLOBAL float *values = lane_values + item * aligned_values(VALUES);
    for (int value = 0; value < VALUES && launch->played == 0U; value++)
        values[value] = population[(size_t)(first_job / launch->episodes) * VALUES + value];
#elif GROUP_INDIVIDUALS
    STAMPEDE_VALUES const float *values = population;
#else
    STAMPEDE_GLOBAL const float *values =
        population + (size_t)(first_job / launch->episodes) * VALUES;
#endif
    const team_buffers buffers = {launch, values, opponents,
                                  traces + (size_t)item * LANES * LEARNER_SEATS * TRACE_WORDS,
                                  explored};
    stampede_parameters parameters;
    parameters_get(fixed, &parameters);

    lane_team team = {0};
    uint32_t vacant = 0U; // a bit for each lane that wants a job
    if (launch->played > 0U) {
        team_restore(&team, item, launch->shares, saved);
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
                lane_finish(&team, &parameters, &buffers, lane, records);
                team.live_lanes--;
            }
            const bool more = team.next_job < end_job;
#if VALUES_PER_LANE
            // An idle lane computes too, so it must hold real numbers: stray denormals are slow.
            const uint32_t individual =
                job_at(launch, more ? team.next_job : end_job - 1U) / launch->episodes;
            if (team.individual[lane] != individual && (more || team.individual[lane] == NO_JOB)) {
                team.individual[lane] = individual;
                for (int value = 0; value < VALUES; value++)
                    values[value * LANES + lane] = population[(size_t)individual * VALUES + value];
            }
#endif
            if (more) {
                lane_begin(&team, &parameters, &buffers, lane, job_at(launch, team.next_job++));
                team.live_lanes++;
            } else {
                lane_idle(&team, lane);
            }
        }
        if (team.live_lanes == 0U || played == launch->ticks)
            break;
        seat_move moves[SEATS];
        vacant = team_tick(&team, &parameters, &buffers, moves);
        team_look(&team, &parameters, vacant);
    }

    progress[1U + item] = team.live_lanes == 0U ? 1U : 0U;
    if (team.live_lanes > 0U) {
        team_save(&team, item, launch->shares, saved);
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
    const uint32_t last = (min(item - member + members, items) - 1U) / launch.episodes;
    for (uint32_t i = member; i < (last - first + 1U) * VALUES; i += members)
        learners[i / VALUES][i % VALUES] = population[(size_t)first * VALUES + i];
    for (uint32_t i = member; i < OPPONENT_VALUES; i += members)
        opponents[i] = fixed[OPPONENTS_START + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < items)
        rollout_item(item, &launch, learners[item / launch.episodes - first], opponents, fixed, b2,
                     b3, b4, b5, b6, b7);
}

#else

KERNEL(rollout, rollout_arguments, 8,
       (item, &launch, b0, (STAMPEDE_GLOBAL const float *)b1 + OPPONENTS_START, b1, b2, b3, b4, b5,
        b6, b7))

#endif
