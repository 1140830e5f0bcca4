// The interface for task authors. A task is one scalar C file that describes a world; the trainer
// runs it inside an OpenCL kernel, and a game can compile the same file. See docs/guide/tasks.md.
//
// A task defines these, with STAMPEDE_FUNCTION in front of each function:
//
//   struct stampede_senses, stampede_actions     filled with the declarations below
//   struct stampede_parameters, stampede_metrics likewise, and optional
//   struct stampede_state                        one seat's state: any plain data, no pointers
//
//   void  stampede_reset(const stampede_episode *, stampede_state *me)       `me` starts zeroed
//   void  stampede_observe(const stampede_episode *, const stampede_state *me, stampede_senses *)
//   float stampede_step(stampede_episode *, stampede_state *me, const stampede_actions *)
//   bool  stampede_judge(const stampede_episode *, const stampede_state *me, stampede_metrics *)
//
// stampede_step gives the tick's reward. stampede_judge runs once, after the last tick, and says
// whether the seat succeeded. One more is optional, for `stampede compare` and `stampede fit`. It
// sets what the senses tell of a state, and leaves the rest as play has made it:
//
//   void  stampede_restore(const stampede_episode *, stampede_state *me, const stampede_senses *)
//
// A name that ends in '_' is internal, and so is one from kernels/ that the manual does not give.
#ifndef STAMPEDE_TASK_H
#define STAMPEDE_TASK_H

#include "draw.h"
#include "kernels/base/c_library.h"
#include "kernels/base/level.h"
#include "kernels/base/neighbours.h"
#include "kernels/base/random.h"
#include "kernels/base/ray.h"

typedef struct stampede_parameters stampede_parameters;
typedef struct stampede_senses stampede_senses;
typedef struct stampede_actions stampede_actions;
typedef struct stampede_metrics stampede_metrics;
typedef struct stampede_state stampede_state;
typedef struct stampede_prop stampede_prop;

// Declarations. The trainer reads them itself, so their arguments are arithmetic on constants and
// on parameters declared earlier.
#if !defined(STAMPEDE_FRONT_END_) && !defined(__OPENCL_VERSION__)
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator.

// In struct stampede_parameters: what a config may set. It may give a number a range, and the
// others a list, from which each episode takes a value of its own.
#define STAMPEDE_PARAMETER(name, initial, low, high) float name
#define STAMPEDE_INTEGER(name, initial, low, high) int name
#define STAMPEDE_SWITCH(name, initial) bool name
// The place of the word that the config chose, from 0. The first word is the default.
#define STAMPEDE_OPTION(name, ...) int name
#define STAMPEDE_GRID(name) stampede_grid name
// Worked out from a grid in which 0 is open ground, for stampede_nearest_wall and
// stampede_waypoint_at. Lengths are in cells.
#define STAMPEDE_WALLS(name, grid) stampede_grid name
#define STAMPEDE_ROUTE(name, grid, clearance, trip_length) stampede_grid name

// In struct stampede_senses. The edges of a binned sense rise; a value on an edge is in the bin
// above it. An array's elements are known outside the task as name_0, name_1 and so on.
#define STAMPEDE_SENSE(name, low, high) float name
#define STAMPEDE_BINNED_SENSE(name, low, high, ...) float name
#define STAMPEDE_SENSE_ARRAY(name, count, low, high) STAMPEDE_ARRAY_(SENSE, name, count)
// An action mask: a flag for each of the `count` values of a STAMPEDE_CHOICE, in their order. No
// controller takes a choice whose flag stampede_observe has set to 1.
#define STAMPEDE_FORBIDDEN(name, choice, count) STAMPEDE_ARRAY_(SENSE, name, count)

// In struct stampede_actions: a number in a range, or one of the listed numbers.
#define STAMPEDE_ACTION(name, low, high) float name
#define STAMPEDE_ACTION_ARRAY(name, count, low, high) STAMPEDE_ARRAY_(ACTION, name, count)
#define STAMPEDE_CHOICE(name, ...) float name

// In struct stampede_metrics. A mean counts only the seats whose stampede_judge set the metric.
#define STAMPEDE_METRIC(name) float name

// At file scope, each optional.
#define STAMPEDE_SEATS(initial, fewest, most) struct stampede_episode
#define STAMPEDE_MAX_TICKS(initial) struct stampede_episode
#define STAMPEDE_TICK_SECONDS(seconds) struct stampede_episode
// Props are the world's shared objects, such as obstacles: seats with no controller. They need
//   struct stampede_prop
//   void stampede_reset_prop(const stampede_episode *, stampede_prop *me)   runs before the seats'
//   void stampede_step_prop(const stampede_episode *, stampede_prop *me)    only if they change
#define STAMPEDE_PROPS(count) struct stampede_episode

// In the trainer a count may be a parameter, so the trainer gives it.
#ifdef STAMPEDE_ENGINE
#define STAMPEDE_ARRAY_(what, name, count) float name[STAMPEDE_##what##_LENGTH_##name]
#else
#define STAMPEDE_ARRAY_(what, name, count) float name[count]
#endif

// NOLINTEND(bugprone-macro-parentheses)
#endif

// A seat's status.
enum {
    STAMPEDE_PLAYING = 0,
    STAMPEDE_WAITING = 1, // makes no more decisions, but still steps, with all actions 0
    STAMPEDE_ENDED = 2,   // its state is frozen
};

// Which of the task's functions is running. Each has its own random numbers.
enum {
    STAMPEDE_PHASE_RESET = 0,
    STAMPEDE_PHASE_OBSERVE = 1,
    STAMPEDE_PHASE_STEP = 2,
    STAMPEDE_PHASE_JUDGE = 3,
    STAMPEDE_PHASE_RESET_PROP = 4,
    STAMPEDE_PHASE_STEP_PROP = 5,
};

// One seat's view of its episode. The engine fills it; a game that shares the task does the same.
typedef struct stampede_episode {
    const stampede_parameters *parameters;
    int seat; // the seat being handled or, in a prop's functions, the prop
    int seats, props;
    int tick; // ticks completed
    int max_ticks;

    // For the functions below, not for tasks.
    int status, phase, lane;
    uint32_t key[2];
    STAMPEDE_TEAM const void *seat_states; // an array of stampede_state, as the last tick left them
    STAMPEDE_TEAM const void *prop_states; // likewise, of stampede_prop
} stampede_episode;

// A copy of any seat's or prop's state as the last tick left it, so the order in which seats are
// handled never matters. In stampede_reset, props are ready and other seats are still zero.
#ifdef STAMPEDE_ENGINE
STAMPEDE_FUNCTION stampede_state stampede_seat_at(const stampede_episode *episode, int seat);
STAMPEDE_FUNCTION stampede_prop stampede_prop_at(const stampede_episode *episode, int prop);
#else
#define stampede_seat_at(episode, seat) (((const stampede_state *)(episode)->seat_states)[seat])
#define stampede_prop_at(episode, prop) (((const stampede_prop *)(episode)->prop_states)[prop])
#endif

#ifdef STAMPEDE_ENGINE
// With these, a slip that would give different results on different devices does not compile.
STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *, stampede_state *);
STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *, const stampede_state *,
                                        stampede_senses *);
STAMPEDE_FUNCTION float stampede_step(stampede_episode *, stampede_state *,
                                      const stampede_actions *);
STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *, const stampede_state *,
                                      stampede_metrics *);
#pragma GCC diagnostic error "-Wreturn-type"
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#ifdef __clang__
#pragma GCC diagnostic error "-Wuninitialized"
#else
#pragma GCC diagnostic error "-Wdiscarded-qualifiers"
#endif
#endif

STAMPEDE_FUNCTION bool stampede_is_prop_(const stampede_episode *episode) {
    return episode->phase == STAMPEDE_PHASE_RESET_PROP ||
           episode->phase == STAMPEDE_PHASE_STEP_PROP;
}

// Fills `found`, an array of `count` stampede_neighbour, with the other seats or props that are
// nearest to the point `from` and less than `reach` from it. `member` names the stampede_vec2 in
// their struct that says where they are. Of two equally near, the lower number comes first.
#define STAMPEDE_NEAREST_SEATS(found, count, episode, member, from, reach)                         \
    STAMPEDE_NEAREST_(found, count, episode, member, from, reach, seats, stampede_seat_at, false)
#define STAMPEDE_NEAREST_PROPS(found, count, episode, member, from, reach)                         \
    STAMPEDE_NEAREST_(found, count, episode, member, from, reach, props, stampede_prop_at, true)

// NOLINTBEGIN(bugprone-macro-parentheses): `member` and `all` name members.
#define STAMPEDE_NEAREST_(found, count, episode, member, from, reach, all, one_at, are_props)      \
    do {                                                                                           \
        const stampede_vec2 from_ = (from);                                                        \
        const int own_ = stampede_is_prop_(episode) == (are_props) ? (episode)->seat : -1;         \
        stampede_neighbours_clear(found, count, reach);                                            \
        STAMPEDE_FOR_MANY(index_, (episode)->all) {                                                \
            stampede_neighbours_offer(found, count, index_ == own_ ? -1 : index_,                  \
                                      stampede_vec2_sub(one_at(episode, index_).member, from_));   \
        }                                                                                          \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)

// In stampede_step: this is the seat's last tick. The episode is over when the learner's seats are.
STAMPEDE_FUNCTION void stampede_end(stampede_episode *episode) {
    episode->status = STAMPEDE_ENDED;
}

// In stampede_step: the seat has nothing left to decide, but its reward depends on the others.
STAMPEDE_FUNCTION void stampede_wait(stampede_episode *episode) {
    episode->status = STAMPEDE_WAITING;
}

STAMPEDE_FUNCTION uint32_t stampede_word_(const uint32_t *key, int tick, int owner, int phase,
                                          int index) {
    uint32_t words[4] = {(uint32_t)tick, (uint32_t)owner, (uint32_t)index >> 2, (uint32_t)phase};
    stampede_philox(key[0], key[1], words);
    return (index & 2) ? ((index & 1) ? words[3] : words[2]) : ((index & 1) ? words[1] : words[0]);
}

STAMPEDE_FUNCTION float stampede_uniform_(const uint32_t *key, int tick, int owner, int phase,
                                          int index, float low, float high) {
    const uint32_t word = stampede_word_(key, tick, owner, phase, index);
    return stampede_fma(stampede_word_uniform(word), high - low, low);
}

// What an episode makes of a parameter that a config gives as a range. `place` counts the task's
// parameters, so a range for one does not change the values of another.
STAMPEDE_FUNCTION float stampede_ranged_(const uint32_t *key, int place, float low, float high) {
    return stampede_uniform_(key, 0, -2, STAMPEDE_PHASE_RESET, place, low, high);
}

// The same for a whole number, or a place in a list. Both ends are possible.
STAMPEDE_FUNCTION int stampede_ranged_integer_(const uint32_t *key, int place, int low, int high) {
    const uint32_t word = stampede_word_(key, 0, -2, STAMPEDE_PHASE_RESET, place);
    return (int)((uint32_t)low + stampede_word_below(word, (uint32_t)high - (uint32_t)low + 1U));
}

// Uniform from low to high. Each draw in a function names its own index; the same index gives the
// same number again. Seats and ticks draw independently.
STAMPEDE_FUNCTION float stampede_random(const stampede_episode *episode, int index, float low,
                                        float high) {
    return stampede_uniform_(episode->key, episode->tick, episode->seat, episode->phase, index, low,
                             high);
}

// Like stampede_random, but every seat draws the same number.
STAMPEDE_FUNCTION float stampede_shared_random(const stampede_episode *episode, int index,
                                               float low, float high) {
    return stampede_uniform_(episode->key, episode->tick, -1, episode->phase, index, low, high);
}

// Like stampede_random, but `seed` stands in for the episode, so every episode draws the same.
STAMPEDE_FUNCTION float stampede_fixed_random(const stampede_episode *episode, int seed, int index,
                                              float low, float high) {
    const uint32_t key[2] = {(uint32_t)seed, 0U};
    return stampede_uniform_(key, episode->tick, episode->seat, episode->phase, index, low, high);
}

#endif

// The rest is read at every #include. If the file being compiled is not the task, but has included
// it, that file's own calls stay the C library's.
#include "kernels/base/c_names.h"
#undef STAMPEDE_AT_LEVEL_0
#if defined(__INCLUDE_LEVEL__) && __INCLUDE_LEVEL__ > 1
#define STAMPEDE_AT_LEVEL_0(name) ~, name
#endif
