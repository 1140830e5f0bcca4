// Plays a task in a game, tick for tick as the trainer does. The header that `stampede export
// --world` writes includes this one, after your task's source. See docs/guide/runtime.md.
#ifndef STAMPEDE_WORLD_H
#define STAMPEDE_WORLD_H

#include "task.h"
#include "task_end.h"

#ifndef STAMPEDE_WORLD_SEATS
#error "Include the header that 'stampede export --world' writes, and not this one."
#endif

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#error "Fast maths changes how a task plays. Build this file without it."
#endif

// Plain data with no pointers, so it can be copied or saved as it is, for the same task and export.
typedef struct {
    int tick; // ticks completed
    uint32_t key[2];
    int statuses[STAMPEDE_WORLD_SEATS]; // STAMPEDE_PLAYING, STAMPEDE_WAITING or STAMPEDE_ENDED
    stampede_state seats[STAMPEDE_WORLD_SEATS];
    stampede_prop props[STAMPEDE_WORLD_PROPS + 1];
} stampede_world;

// What the task's functions are given for one seat or prop.
STAMPEDE_FUNCTION stampede_episode stampede_world_view(const stampede_world *world,
                                                       const stampede_parameters *parameters,
                                                       int seat, int phase) {
    stampede_episode episode;
    episode.parameters = parameters;
    episode.seat = seat;
    episode.seats = STAMPEDE_WORLD_SEATS;
    episode.props = STAMPEDE_WORLD_PROPS;
    episode.tick = world->tick;
    episode.max_ticks = STAMPEDE_WORLD_MAX_TICKS;
    episode.status = STAMPEDE_PLAYING;
    episode.phase = phase;
    episode.lane = 0;
    episode.key[0] = world->key[0];
    episode.key[1] = world->key[1];
    episode.seat_states = world->seats;
    episode.prop_states = world->props;
    return episode;
}

STAMPEDE_FUNCTION void stampede_world_key_(uint64_t seed, uint32_t number, uint32_t *key) {
    stampede_derive_key((uint32_t)seed, (uint32_t)(seed >> 32), STAMPEDE_STREAM_EVALUATION, 0U,
                        number, key);
}

// Starts the episode with this number of `stampede eval --seed SEED`. Where parameters have ranges,
// eval plays it with stampede_episode_parameters(seed, number).
STAMPEDE_FUNCTION void stampede_world_reset(stampede_world *world,
                                            const stampede_parameters *parameters, uint64_t seed,
                                            uint32_t number) {
    memset(world, 0, sizeof *world);
    stampede_world_key_(seed, number, world->key);
    stampede_world next = *world;
#if STAMPEDE_WORLD_PROPS > 0
    for (int prop = 0; prop < STAMPEDE_WORLD_PROPS; prop++) {
        const stampede_episode episode =
            stampede_world_view(world, parameters, prop, STAMPEDE_PHASE_RESET_PROP);
        stampede_reset_prop(&episode, &next.props[prop]);
    }
    *world = next;
#endif
    for (int seat = 0; seat < STAMPEDE_WORLD_SEATS; seat++) {
        const stampede_episode episode =
            stampede_world_view(world, parameters, seat, STAMPEDE_PHASE_RESET);
        stampede_reset(&episode, &next.seats[seat]);
    }
    *world = next;
}

// Fills the seat's row of senses, in the order of stampede_world_senses.
STAMPEDE_FUNCTION void stampede_world_observe(const stampede_world *world,
                                              const stampede_parameters *parameters, int seat,
                                              float *senses) {
    const stampede_episode episode =
        stampede_world_view(world, parameters, seat, STAMPEDE_PHASE_OBSERVE);
    stampede_senses seen;
    memset(&seen, 0, sizeof seen);
    stampede_observe(&episode, &world->seats[seat], &seen);
    stampede_senses_to_row(&seen, senses);
}

// Plays one tick. `actions` has a row for each seat, in the order of stampede_world_actions; only
// those of seats that are playing count. `rewards`, unless null, gets one for each seat.
STAMPEDE_FUNCTION void stampede_world_step(stampede_world *world,
                                           const stampede_parameters *parameters,
                                           const float *actions, float *rewards) {
    stampede_world next = *world;
    for (int seat = 0; seat < STAMPEDE_WORLD_SEATS; seat++, actions += STAMPEDE_WORLD_ACTIONS) {
        stampede_episode episode =
            stampede_world_view(world, parameters, seat, STAMPEDE_PHASE_STEP);
        episode.status = world->statuses[seat];
        stampede_actions taken;
        memset(&taken, 0, sizeof taken);
        if (episode.status == STAMPEDE_PLAYING)
            stampede_actions_from_row(actions, &taken);
        const float reward = episode.status == STAMPEDE_ENDED
                                 ? 0.0f
                                 : stampede_step(&episode, &next.seats[seat], &taken);
        next.statuses[seat] = episode.status;
        if (rewards)
            rewards[seat] = reward;
    }
#if STAMPEDE_WORLD_PROPS_MOVE
    for (int prop = 0; prop < STAMPEDE_WORLD_PROPS; prop++) {
        const stampede_episode episode =
            stampede_world_view(world, parameters, prop, STAMPEDE_PHASE_STEP_PROP);
        stampede_step_prop(&episode, &next.props[prop]);
    }
#endif
    next.tick++;
    *world = next;
}

// Whether the time is up, or all seats have ended.
STAMPEDE_FUNCTION bool stampede_world_is_over(const stampede_world *world) {
    bool ended = true;
    for (int seat = 0; seat < STAMPEDE_WORLD_SEATS; seat++)
        ended = ended && world->statuses[seat] == STAMPEDE_ENDED;
    return ended || world->tick >= STAMPEDE_WORLD_MAX_TICKS;
}

// Sets the metrics that the task sets, and says whether the seat has succeeded.
STAMPEDE_FUNCTION bool stampede_world_judge(const stampede_world *world,
                                            const stampede_parameters *parameters, int seat,
                                            stampede_metrics *metrics) {
    const stampede_episode episode =
        stampede_world_view(world, parameters, seat, STAMPEDE_PHASE_JUDGE);
    return stampede_judge(&episode, &world->seats[seat], metrics);
}

#endif
