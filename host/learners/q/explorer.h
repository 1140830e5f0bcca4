// What the Q-learners share: episodes in which a kernel of theirs explores, some against the
// config's opponents and some against itself, at a temperature that follows a schedule.
#ifndef HOST_LEARNERS_Q_EXPLORER_H
#define HOST_LEARNERS_Q_EXPLORER_H

#include "host/learners/learner.h"

typedef struct {
    int64_t episodes;
    float self_play, discount, reward_scale;
    float temperature, final_temperature;
    int64_t cooling_iterations;
    int schedule;
    float random_share;
} exploration;

extern const char *const exploration_schedules[];

// The rows for a learner's keys, whose `type` has an `exploration rules`. The rest are defaults.
// clang-format off
#define EXPLORATION_KEYS(type, episodes_, hot, cold, cooling)                                      \
    {"episodes", KEY_INTEGER, .offset = offsetof(type, rules.episodes), episodes_, 1,              \
     MAX_EPISODES,                                                                                 \
     .help = "Episodes that are played in an iteration."},                                         \
    {"self_play", KEY_REAL, .offset = offsetof(type, rules.self_play), "0", 0, 1,                  \
     .help = "The share of episodes in which the controller in training also takes the "           \
             "opponents' seats."},                                                                 \
    {"discount", KEY_REAL, .offset = offsetof(type, rules.discount), "0.99", 0, 1,                 \
     .help = "The discount factor (gamma), applied once for each tick."},                          \
    {"reward_scale", KEY_REAL, .offset = offsetof(type, rules.reward_scale), "1", 1e-9, 1e9,       \
     .help = "Multiplies rewards before they become Q-values. The other defaults suit values of "  \
             "about 1."},                                                                          \
    {"temperature", KEY_REAL, .offset = offsetof(type, rules.temperature), hot, 1e-6, 1e6,         \
     .help = "The starting temperature of Boltzmann (softmax) exploration."},                      \
    {"final_temperature", KEY_REAL, .offset = offsetof(type, rules.final_temperature), cold,       \
     1e-6, 1e6,                                                                                    \
     .help = "The temperature once cooling has ended."},                                           \
    {"cooling_iterations", KEY_INTEGER, .offset = offsetof(type, rules.cooling_iterations),        \
     cooling, 1, 1e8,                                                                              \
     .help = "Iterations over which the temperature falls exponentially to "                       \
             "`final_temperature`."},                                                              \
    {"schedule", KEY_CHOICE, .offset = offsetof(type, rules.schedule), "cooling",                  \
     .choices = exploration_schedules,                                                             \
     .help = "`alternating` uses the two temperatures in turn, an iteration each."},               \
    {"random_share", KEY_REAL, .offset = offsetof(type, rules.random_share), "0", 0, 1,            \
     .help = "The chance of a uniformly random choice (epsilon-greedy exploration)."}
// clang-format on

// From `first` to `last` by equal factors, as `iteration` goes from 0 to rules->cooling_iterations.
float exploration_cooled(const exploration *rules, float first, float last, uint32_t iteration);
float exploration_temperature(const exploration *rules, uint32_t iteration);

enum {
    AGAINST_OPPONENTS,
    AGAINST_ITSELF,
    GAME_KINDS,
};

// Starts as {0}.
typedef struct {
    const exploration *rules;
    const scenario *worlds[GAME_KINDS];
    scenario *mirror; // the world with the learner in every seat; a shallow copy
    uint32_t episodes[GAME_KINDS];
    uint32_t most_episodes[GAME_KINDS]; // in one request
    rollout *games[GAME_KINDS];
    // An individual's seats in all of its episodes, those against opponents first.
    size_t traces;
    bool has_noted_scale;
} explorer;

// Deals the episodes. `rules` and `world` must outlive the explorer.
stampede_status explorer_plan(explorer *self, const exploration *rules, const scenario *world,
                              stampede_error *error);
// Compiles the rollouts. The glue is given TRACES, FIRST_TRACE, RANDOM_SHARE and what explore.cl
// needs.
stampede_status explorer_build(explorer *self, engine *device, const controller *trainee,
                               const explorer_source *kernel, stampede_error *error);
void explorer_destroy(explorer *self);

// Plays an iteration's episodes; `request` gives the individuals, temperature and `explored`.
// `scores` has room for GAME_KINDS x individuals. The first of them, and the report, are of the
// games against opponents if there are any, but show a fault in either.
stampede_status explorer_play(explorer *self, const learner_step *step, rollout_request request,
                              rollout_score *scores, learner_report *report, stampede_error *error);

// The most decisions that a seat can make in an episode.
int64_t explorer_longest_episode(const scenario *world, const controller *trainee);

#endif
