// Worlds that play on from one launch to the next, a decision at a time, and start a new episode
// whenever one ends. All lanes decide together, so an episode that ends between two decisions is
// followed by a pause. A learner's kernel includes this, and makes the trainee's decisions itself.

// A world between launches, laid out alike for any number of lanes. Zeros are a world that has yet
// to start.
typedef struct {
    stampede_state seats[SEATS];
    stampede_prop props[PROP_SLOTS];
#if HOLDS_ACTIONS
    float held_actions[SEATS][ACTIONS];
#endif
#if MEMORY
    float memory[SEATS][MEMORY];
#endif
#if RANGED
    float ranged[RANGED];
#endif
    int status[SEATS], timed_out[SEATS];
    int is_live, tick;
    uint32_t key[2];
    float total_reward;
} kept_world;

typedef struct {
    lane_team team;
    // Whether the seat was still playing when time ran out, and has yet to take its last look.
    int timed_out[SEATS][LANES];
} lane_worlds;

// Runs COPY(a lane's number, the kept one) for all that needs no conversion.
#define WORLD_NUMBERS(COPY)                                                                        \
    for (int seat = 0; seat < SEATS; seat++) {                                                     \
        IF_HOLDS_ACTIONS(for (int i = 0; i < ACTIONS; i++) COPY(                                   \
            team->held_actions[seat][i].of[lane], kept->held_actions[seat][i]));                   \
        IF_MEMORY(for (int i = 0; i < MEMORY; i++)                                                 \
                      COPY(team->memory[seat][i].of[lane], kept->memory[seat][i]));                \
        COPY(team->status[seat][lane], kept->status[seat]);                                        \
        COPY(worlds->timed_out[seat][lane], kept->timed_out[seat]);                                \
    }                                                                                              \
    IF_RANGED(for (int i = 0; i < RANGED; i++) COPY(team->ranged[i].of[lane], kept->ranged[i]));   \
    COPY(team->tick[lane], kept->tick);                                                            \
    COPY(team->key[0][lane], kept->key[0]);                                                        \
    COPY(team->key[1][lane], kept->key[1]);                                                        \
    COPY(team->total_reward.of[lane], kept->total_reward)
#define COPY_OUT(own, kept) ((kept) = (own))
#define COPY_IN(own, kept) ((own) = (kept))
#if HOLDS_ACTIONS
#define IF_HOLDS_ACTIONS(code) code
#else
#define IF_HOLDS_ACTIONS(code)
#endif
#if MEMORY
#define IF_MEMORY(code) code
#else
#define IF_MEMORY(code)
#endif
#if RANGED
#define IF_RANGED(code) code
#else
#define IF_RANGED(code)
#endif

STAMPEDE_FUNCTION void world_keep(const lane_worlds *worlds, int lane,
                                  STAMPEDE_GLOBAL kept_world *kept) {
    const lane_team *team = &worlds->team;
    for (int seat = 0; seat < SEATS; seat++) {
        stampede_state me;
        state_get(&team->seats[seat], lane, &me);
        kept->seats[seat] = me;
    }
    for (int prop = 0; prop < PROPS; prop++) {
        stampede_prop me;
        prop_get(&team->props[prop], lane, &me);
        kept->props[prop] = me;
    }
    WORLD_NUMBERS(COPY_OUT);
    kept->is_live = team->job[lane] != NO_JOB;
}

STAMPEDE_FUNCTION void world_restore(lane_worlds *worlds, int lane, uint32_t job,
                                     STAMPEDE_GLOBAL const kept_world *kept) {
    lane_team *team = &worlds->team;
    for (int seat = 0; seat < SEATS; seat++) {
        const stampede_state me = kept->seats[seat];
        state_put(&team->seats[seat], lane, &me);
    }
    for (int prop = 0; prop < PROPS; prop++) {
        const stampede_prop me = kept->props[prop];
        prop_put(&team->props[prop], lane, &me);
    }
    WORLD_NUMBERS(COPY_IN);
    team->job[lane] = job;
    if (!kept->is_live)
        lane_idle(team, lane);
}

// Starts an episode in the lane, unless one is going on or has a last look to take.
STAMPEDE_FUNCTION void world_renew(lane_worlds *worlds, const stampede_parameters *parameters,
                                   const team_buffers *buffers, int lane, uint32_t job) {
    if (worlds->team.job[lane] != NO_JOB)
        return;
    for (int seat = 0; seat < SEATS; seat++) {
        if (worlds->timed_out[seat][lane])
            return;
    }
    lane_begin(&worlds->team, parameters, buffers, lane, job);
}

// Writes the record of the lane's finished episode, and leaves its states for a last look. Gives
// what lane_record does.
STAMPEDE_FUNCTION float world_finish(lane_worlds *worlds, const stampede_parameters *parameters,
                                     const team_buffers *buffers, int lane,
                                     STAMPEDE_GLOBAL uint32_t *records) {
    lane_team *team = &worlds->team;
    const float cost = lane_record(team, parameters, lane, buffers->launch->jobs, records);
    for (int seat = 0; seat < SEATS; seat++)
        worlds->timed_out[seat][lane] =
            seat_player(seat) == TRAINEE && team->status[seat][lane] == STAMPEDE_PLAYING;
    lane_idle(team, lane);
    return cost;
}

// What one of the trainee's seats senses where it is playing, or takes its last look.
STAMPEDE_FUNCTION void world_observe(lane_worlds *worlds, const stampede_parameters *parameters,
                                     int seat, bool only_looks, lane_row *senses) {
    lane_team *team = &worlds->team;
    int statuses[LANES];
    FOR_LANES(lane) {
        statuses[lane] = team->status[seat][lane];
        team->status[seat][lane] =
            worlds->timed_out[seat][lane] ? STAMPEDE_PLAYING : statuses[lane];
    }
    seat_observe(team, parameters, seat, TRAINEE, senses);
    FOR_LANES(lane) {
        team->status[seat][lane] = statuses[lane];
    }
#if MASKS
    const lane_row closed = {masks_check(TRAINEE, senses, team->closed_mask[seat].all)};
    FOR_LANES(lane) {
        const float old = team->closed_mask[seat].of[lane];
        const bool decides = !only_looks & (statuses[lane] == STAMPEDE_PLAYING);
        team->closed_mask[seat].of[lane] = decides ? closed.of[lane] : old;
    }
#endif
}

STAMPEDE_FUNCTION void measure_world_item(STAMPEDE_GLOBAL uint32_t *words) {
    *words = WORDS_OF(kept_world);
}
KERNEL(measure_world, no_arguments, 1, (b0))
