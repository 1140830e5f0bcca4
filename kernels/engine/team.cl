// A team is the LANES episodes that are played side by side, by one work-item or, on a GPU, by a
// crew of them with a seat each. This file lays a team out in memory, and gives the task its view
// of one lane. It follows the task and the generated glue (host/engine/rollout_source.c), which
// defines the capitals used here.
#include "../controllers/ports.h"

#define WORDS_OF(type) ((int)((sizeof(type) + 3) / 4))

// Copying a larger struct word by word takes minutes to compile, so it stays whole, and scalar.
#define MOST_SPREAD_WORDS 96

// Defines name_lanes, which holds a struct for each lane, and the functions that copy one out and
// in. With several lanes it lies as words[word][lane], so each field of all lanes is one vector.
#if LANES == 1
#define DEFINE_LANES_OF(name, type)                                                                \
    typedef type name##_lanes;                                                                     \
    STAMPEDE_FUNCTION void name##_get(STAMPEDE_TEAM const name##_lanes *lanes, int lane,           \
                                      type *out) {                                                 \
        *out = *lanes;                                                                             \
    }                                                                                              \
    STAMPEDE_FUNCTION void name##_put(STAMPEDE_TEAM name##_lanes *lanes, int lane,                 \
                                      const type *in) {                                            \
        *lanes = *in;                                                                              \
    }
#else
#define DEFINE_LANES_OF(name, type)                                                                \
    typedef union {                                                                                \
        lane_row words[WORDS_OF(type)];                                                            \
        type wholes[LANES];                                                                        \
    } name##_lanes;                                                                                \
    typedef union {                                                                                \
        float words[WORDS_OF(type)];                                                               \
        type whole;                                                                                \
    } name##_words;                                                                                \
    STAMPEDE_FUNCTION void name##_get(const name##_lanes *lanes, int lane, type *out) {            \
        if (WORDS_OF(type) > MOST_SPREAD_WORDS) {                                                  \
            *out = lanes->wholes[lane];                                                            \
            return;                                                                                \
        }                                                                                          \
        name##_words copy;                                                                         \
        STAMPEDE_FOR(word, WORDS_OF(type)) {                                                       \
            copy.words[word] = lanes->words[word].of[lane];                                        \
        }                                                                                          \
        *out = copy.whole;                                                                         \
    }                                                                                              \
    STAMPEDE_FUNCTION void name##_put(name##_lanes *lanes, int lane, const type *in) {             \
        if (WORDS_OF(type) > MOST_SPREAD_WORDS) {                                                  \
            lanes->wholes[lane] = *in;                                                             \
            return;                                                                                \
        }                                                                                          \
        name##_words copy = {{0.0f}};                                                              \
        copy.whole = *in;                                                                          \
        STAMPEDE_FOR(word, WORDS_OF(type)) {                                                       \
            lanes->words[word].of[lane] = copy.words[word];                                        \
        }                                                                                          \
    }
#endif

DEFINE_LANES_OF(state, stampede_state)
DEFINE_LANES_OF(prop, stampede_prop)

#define NO_JOB 0xffffffffU
#define PROP_SLOTS (PROPS > 0 ? PROPS : 1)

// What a seat that explores (explore.cl) keeps from one decision to the next.
typedef struct {
    lane_row actions[ACTIONS];
#if TRAINEE_FLAGS
    lane_row flags[TRAINEE_FLAGS]; // of its masks, at its latest decision or last look
#endif
    lane_row reward;           // since the decision, discounted
    lane_row discount;         // of the next reward
    uint32_t decisions[LANES]; // that the learner's kernel holds
    uint32_t state[LANES];     // the kernel's own
} seat_trail;

typedef struct {
    uint32_t job;
    int lane;
    int rank; // among the trainee's seats
} seat_place;

// What looks at a seat have shown (place.cl).
typedef struct {
    int first, pane;
    float start[3], recent[RECENT_LOOKS][3]; // the newest comes last
    float wander, reach;
} seat_track;

typedef struct {
    state_lanes seats[SEATS];
    prop_lanes props[PROP_SLOTS];
#if HOLDS_ACTIONS
    lane_row held_actions[SEATS][ACTIONS];
#endif
#if MEMORY
    lane_row memory[SEATS][MEMORY]; // the controllers'
#endif
#if EXPLORES
    seat_trail trails[SEATS];
#endif
#if LOCATES
    seat_track tracks[SEATS][LANES];
#endif
#if MASKS
    lane_row
        closed_mask[SEATS]; // 0, or 1 more than the number of one that has forbidden everything
#endif
#if RANGED
    lane_row ranged[RANGED]; // each episode's values of the parameters that have a range
#endif
    lane_row total_reward;
    int status[SEATS][LANES];
    int tick[LANES];
    uint32_t key[2][LANES];
    uint32_t digest[LANES];
    uint32_t job[LANES];        // NO_JOB in an idle lane, whose seats have all ended
    uint32_t individual[LANES]; // whose numbers the lane holds
    uint32_t next_job;
    uint32_t live_lanes;
#if POOL
    match drawn;
#endif
} lane_team;

// What a seat did in the last tick.
typedef struct {
    int status[LANES]; // before its step
    lane_row actions[ACTIONS];
    lane_row reward; // known for the trainee's seats, and in a replay for all
} seat_move;

// What the members of a crew pass to each other during a tick.
typedef struct {
    state_lanes next[SEATS];
    prop_lanes next_props[PROP_SLOTS];
    seat_move moves[SEATS];
} crew_room;

// What a work-item's players read and write besides the team. See the kernels' buffers in launch.h.
typedef struct {
    const rollout_arguments *launch;
    STAMPEDE_VALUES const float *values; // the trainee's
    STAMPEDE_VALUES const float *opponents;
    STAMPEDE_GLOBAL uint32_t *traces; // this team's
    STAMPEDE_GLOBAL uint32_t *explored;
    STAMPEDE_TEAM crew_room *crew;
    int member;             // of that crew
    const tile_room *tiles; // null unless the whole work-group runs the trainee's network together
    uint32_t tick;          // with `tiles`: that of every episode in the group which goes on
} team_buffers;

// With few seats the loop over them is unrolled, so each seat's player is known when compiling.
// With many, or with rays through a level, it stays a loop, which keeps the time to compile short.
// So it does in a replay, whose speed hardly matters.
#define SEATS_UNROLLED (SEATS <= 4 && !RAY_FANS && !REPLAYS && !CREWS)
#if !SEATS_UNROLLED
#define FOR_SEATS(seat) for (int seat = 0; seat < SEATS; seat++)
#elif defined(__OPENCL_VERSION__)
#define FOR_SEATS(seat) STAMPEDE_FOR(seat, SEATS)
#else
#define FOR_SEATS(seat) _Pragma("GCC unroll 4") for (int seat = 0; seat < SEATS; seat++)
#endif

// A work-item that is alone does all of a team's work, in arrays of its own. A crew shares out the
// seats and the props, and its first member keeps the score. Neighbouring items have the same seat
// of different episodes, so that they mostly take the same branches.
#if CREWS
#define MEMBER (buffers->member)
#define MEMBERS SEATS
#define FOR_OWN_SEATS(seat) for (int seat = MEMBER, once = 1; once; once = 0)
#define crew_wait() barrier(STAMPEDE_TEAM_FENCE)
#define TICK_ARRAY(type, name, count) STAMPEDE_TEAM type *name = buffers->crew->name
#else
#define MEMBER 0
#define MEMBERS 1
#define FOR_OWN_SEATS FOR_SEATS
#define crew_wait()
#define TICK_ARRAY(type, name, count) type name[count]
#endif
#if CREWS
#define CREW_STAGE BETWEEN_BARRIERS
#else
#define CREW_STAGE STAMPEDE_FUNCTION
#endif
// With tiles, a tick has barriers within the trainee's network, so these stages are smaller.
#if TILES
#define TILE_STAGE BETWEEN_BARRIERS
#else
#define TILE_STAGE STAMPEDE_FUNCTION
#endif
// Without a pragma of its own, clang can give this loop that of the lane loop inside it.
#if LANES > 1
#define STAYS_A_LOOP _Pragma("nounroll")
#else
#define STAYS_A_LOOP
#endif
#define FOR_OWN_PROPS(prop) STAYS_A_LOOP for (int prop = MEMBER; prop < PROPS; prop += MEMBERS)

#if POOL
#define team_match(team, field) ((team)->drawn.field)
#else
#define team_match(team, field) 0
#endif

STAMPEDE_FUNCTION void team_take_match(STAMPEDE_TEAM lane_team *team, const team_buffers *buffers,
                                       uint32_t number) {
#if POOL
    team->drawn =
        ((STAMPEDE_VALUES const match *)(buffers->opponents + MATCHES_START))[number % MATCH_COUNT];
#endif
}

// Whether this player has the seat in the team's match. For most pairs that is a constant.
STAMPEDE_FUNCTION bool seat_has_player(STAMPEDE_TEAM const lane_team *team, int seat, int player) {
    const int own = seat_player(seat), guest = team_match(team, guest);
    return guest_replaces(player, own) ? guest == player
                                       : player == own && !guest_replaces(guest, own);
}

// Players keep their seats in the engine, and change sides by a turn of the task's numbering.
STAMPEDE_FUNCTION int seat_turned(STAMPEDE_TEAM const lane_team *team, int seat, bool to_task) {
    if (!TURNS)
        return seat;
    const int turned = seat + (to_task ? team_match(team, turn) : SEATS - team_match(team, turn));
    return turned < SEATS ? turned : turned - SEATS;
}

// An index out of range reads the nearest seat or prop, not other memory.
STAMPEDE_FUNCTION int index_within(int index, int count) {
    return index < 0 ? 0 : index < count ? index : count - 1;
}

STAMPEDE_FUNCTION stampede_state stampede_seat_at(const stampede_episode *episode, int seat) {
    // The seats come first in a team.
    STAMPEDE_TEAM const lane_team *team = (STAMPEDE_TEAM const lane_team *)episode->seat_states;
    stampede_state copy;
    state_get(&team->seats[seat_turned(team, index_within(seat, SEATS), false)], episode->lane,
              &copy);
    return copy;
}

STAMPEDE_FUNCTION stampede_prop stampede_prop_at(const stampede_episode *episode, int prop) {
    STAMPEDE_TEAM const prop_lanes *props = (STAMPEDE_TEAM const prop_lanes *)episode->prop_states;
    stampede_prop copy;
    prop_get(&props[index_within(prop, PROP_SLOTS)], episode->lane, &copy);
    return copy;
}

// Gives the lane an episode's key, from which all of its random numbers follow.
STAMPEDE_FUNCTION void lane_seed(STAMPEDE_TEAM lane_team *team, int lane, const uint32_t *key,
                                 float ease) {
    team->key[0][lane] = key[0];
    team->key[1][lane] = key[1];
#if RANGED
    ranged_choose(key, ease, team->ranged, lane);
#endif
}

STAMPEDE_FUNCTION stampede_episode episode_view(STAMPEDE_TEAM const lane_team *team,
                                                const stampede_parameters *parameters, int lane,
                                                int seat, int phase) {
    stampede_episode episode;
    episode.parameters = parameters;
    episode.seat = phase >= STAMPEDE_PHASE_RESET_PROP ? seat : seat_turned(team, seat, true);
    episode.seats = SEATS;
    episode.props = PROPS;
    episode.tick = team->tick[lane];
    episode.max_ticks = MAX_TICKS;
    episode.status = STAMPEDE_PLAYING;
    episode.phase = phase;
    episode.lane = lane;
    episode.key[0] = team->key[0][lane];
    episode.key[1] = team->key[1][lane];
    episode.seat_states = team->seats;
    episode.prop_states = team->props;
    return episode;
}

// team_view gives what the task's functions get for one seat or prop. With ranges, it points to the
// lane's own copy of the parameters, which lasts to the end of the caller's block. The compiler
// dissolves that copy, so the parameters without a range are still constants.
#if RANGED
STAMPEDE_FUNCTION const stampede_parameters *lane_parameters(STAMPEDE_TEAM const lane_team *team,
                                                             const stampede_parameters *shared,
                                                             int lane, stampede_parameters *own) {
    *own = *shared;
    ranged_get(team->ranged, lane, own);
    return own;
}
#define team_view(team, parameters, lane, seat, phase)                                             \
    episode_view(                                                                                  \
        team, lane_parameters(team, parameters, lane, &(STAMPEDE_PRIVATE stampede_parameters){0}), \
        lane, seat, phase)
#else
#define team_view episode_view
#endif

// Whether the seat's controller is asked in this lane and tick.
STAMPEDE_FUNCTION bool seat_decides(STAMPEDE_TEAM const lane_team *team, int seat, int player,
                                    int lane) {
    // In a segment the trainee is asked only when it is due, or for a last look at any tick.
    const uint32_t interval =
        SEGMENTS && player == TRAINEE ? 1U : (uint32_t)player_decision_ticks(player);
    return team->status[seat][lane] == STAMPEDE_PLAYING &&
           (uint32_t)team->tick[lane] % interval == 0U;
}

// Gives `closed`, or 1 more than the mask's number where that is 0 and the mask forbids everything.
STAMPEDE_FUNCTION lane_float mask_check(const lane_row *flags, int count, int number,
                                        lane_float closed) {
    lane_float found = lane_all((float)(number + 1));
    for (int flag = 0; flag < count; flag++)
        found = flags[flag].all > lane_all(ACTION_FORBIDDEN) ? found : lane_all(0.0f);
    return closed > lane_all(0.0f) ? closed : found;
}

// The last of the lanes that have a bit.
STAMPEDE_FUNCTION int highest_bit(uint32_t bits) {
#if LANES == 1
    return 0;
#else
    return 31 - (int)clz(bits);
#endif
}

#if !CREWS
// Between launches a team waits in global memory. A GPU's neighbouring items touch neighbouring
// words; a CPU's item keeps its words together.
typedef union {
    uint32_t words[WORDS_OF(lane_team)];
    lane_team whole;
} team_words;

STAMPEDE_FUNCTION size_t team_word_at(uint32_t item, uint32_t items, int word) {
    return LANES == 1 ? (size_t)word * items + item : (size_t)item * WORDS_OF(lane_team) + word;
}

STAMPEDE_FUNCTION void team_save(STAMPEDE_TEAM const lane_team *team, uint32_t item, uint32_t items,
                                 STAMPEDE_GLOBAL uint32_t *saved) {
    team_words copy;
    copy.whole = *team;
    for (int word = 0; word < WORDS_OF(lane_team); word++)
        saved[team_word_at(item, items, word)] = copy.words[word];
}

STAMPEDE_FUNCTION void team_restore(STAMPEDE_TEAM lane_team *team, uint32_t item, uint32_t items,
                                    STAMPEDE_GLOBAL const uint32_t *saved) {
    team_words copy;
    for (int word = 0; word < WORDS_OF(lane_team); word++)
        copy.words[word] = saved[team_word_at(item, items, word)];
    *team = copy.whole;
}
#endif
