// The rollout in which a work-group plays GROUP_EPISODES episodes in step, for a GPU. With CREWS,
// each episode has a work-item for each seat, and its team lies where they all can read it. With
// TILES, the episodes are one individual's, and all items share the work of its network. An episode
// that has ended idles until the group's last one has. launch.h describes the buffers.

#if CREWS
typedef struct {
    lane_team team;
    crew_room room;
} crew_world;

// Neighbouring episodes start in different banks of local memory.
typedef union {
    crew_world whole;
    uint32_t words[WORDS_OF(crew_world) | 1];
} crew_words;

CREW_STAGE void crew_restore(const team_buffers *buffers, STAMPEDE_TEAM crew_words *world,
                             __global const crew_words *kept) {
    for (int word = MEMBER; word < WORDS_OF(lane_team); word += MEMBERS)
        world->words[word] = buffers->launch->played > 0U ? kept->words[word] : 0U;
}

CREW_STAGE void crew_save(const team_buffers *buffers, STAMPEDE_TEAM const crew_words *world,
                          __global crew_words *kept, bool goes_on) {
    for (int word = MEMBER; TEAM_IS_LOCAL && goes_on && word < WORDS_OF(lane_team); word += MEMBERS)
        kept->words[word] = world->words[word];
}
#endif

// Counts the team among the live ones, if it has an episode to play.
CREW_STAGE void team_enter(STAMPEDE_TEAM lane_team *team, const team_buffers *buffers, bool has_job,
                           __local uint32_t *live_episodes) {
    if (MEMBER == 0 && !has_job)
        lane_idle(team, 0);
    if (MEMBER == 0 && team->job[0] != NO_JOB)
        atomic_inc(live_episodes);
}

CREW_STAGE void team_leave_if(bool over, STAMPEDE_TEAM lane_team *team,
                              const stampede_parameters *parameters, const team_buffers *buffers,
                              __global uint32_t *records, __local uint32_t *live_episodes) {
    if (MEMBER == 0) {
        team_look(team, parameters, over ? 1U : 0U);
    }
    if (over) {
        lane_finish(team, parameters, buffers, 0, records);
        lane_idle(team, 0);
        atomic_dec(live_episodes);
    }
}

__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) KERNEL_HEAD(rollout, rollout_arguments, 8) {
    __global const float *population = b0, *fixed = b1;
    __global uint32_t *records = b2, *saved = b3, *progress = b5, *traces = b6;
    __local uint32_t live_episodes;
#if TILES
    __local float4 units[TILE_WIDTH * GROUP_EPISODES / 4];
#endif
#if CREWS && TEAM_IS_LOCAL
    __local crew_words worlds[GROUP_EPISODES];
#endif
    const uint32_t group = (uint32_t)get_group_id(0);
    if (launch.played > 0U && progress[1U + group])
        return;
    uint32_t end_job;
    const uint32_t first_job = share_of_jobs(&launch, group, &end_job);
    const uint32_t slot = (uint32_t)get_local_id(0) % (CREWS ? GROUP_EPISODES : GROUP_SIZE);
    const bool has_job = first_job + slot < end_job;
    const uint32_t job = has_job ? first_job + slot : first_job;
    const size_t individual = job / launch.episodes;
    team_buffers buffers = {&launch, population + individual * VALUES, fixed + OPPONENTS_START,
                            traces + (size_t)job * LEARNER_SEATS * TRACE_WORDS, b7};
    stampede_parameters parameters;
    parameters_get(fixed, &parameters);

#if CREWS
    // Every slot has a team, even one with no job.
    __global crew_words *kept =
        (__global crew_words *)saved + (size_t)group * GROUP_EPISODES + slot;
#if TEAM_IS_LOCAL
    __local crew_words *world = &worlds[slot];
#else
    __global crew_words *world = kept;
#endif
    STAMPEDE_TEAM lane_team *team = &world->whole.team;
    buffers.crew = &world->whole.room;
    buffers.member = (int)get_local_id(0) / GROUP_EPISODES;
    crew_restore(&buffers, world, kept);
#else
    const tile_room tiles = {(__global const float4 *)b4 + individual * (PACKED_VALUES / 4), units};
    buffers.tiles = &tiles;
    lane_team own = {0};
    lane_team *team = &own;
    if (launch.played > 0U && has_job)
        team_restore(team, job, launch.jobs, saved);
#endif
    if (get_local_id(0) == 0)
        live_episodes = 0U;
    barrier(STAMPEDE_TEAM_FENCE);
    if (launch.played == 0U)
        lane_begin(team, &parameters, &buffers, 0, job);
    team_enter(team, &buffers, has_job, &live_episodes);
    barrier(STAMPEDE_TEAM_FENCE);

    uint32_t live = 1U;
    for (uint32_t played = 0U; live > 0U && played < launch.ticks; played++) {
        buffers.tick = launch.played + played;
#if CREWS
        STAMPEDE_TEAM seat_move *moves = buffers.crew->moves;
#else
        seat_move moves[SEATS];
#endif
        const bool over = team_tick(team, &parameters, &buffers, moves) != 0U;
        barrier(STAMPEDE_TEAM_FENCE);
        team_leave_if(over, team, &parameters, &buffers, records, &live_episodes);
        barrier(STAMPEDE_TEAM_FENCE);
        live = live_episodes;
    }

    barrier(CLK_GLOBAL_MEM_FENCE); // all have read the group's flag
    if (get_local_id(0) == 0) {
        progress[1U + group] = live == 0U ? 1U : 0U;
        if (live > 0U)
            shared_add(progress, 1U);
    }
#if CREWS
    crew_save(&buffers, world, kept, live > 0U);
#else
    if (live > 0U && has_job)
        team_save(team, job, launch.jobs, saved);
#endif
}
