// A trial is a short run of a task with checks compiled in: of indices, integer divisors,
// assertions, loops and senses. It is an ordinary rollout of a task that is wrapped round the
// user's (kernels/check/trial_after.h), so it runs on any device, and needs no compiler on the
// host.
#ifndef HOST_TRIAL_TRIAL_H
#define HOST_TRIAL_TRIAL_H

#include "host/engine/rollout.h"
#include "host/trial/places.h"
#include "host/trial/senses.h"
#include "kernels/check/trial_layout.h"

enum {
    TRIAL_EPISODES = 4096 // as many as are worth asking for
};

typedef struct trial trial;

// The first thing that went wrong.
typedef struct {
    int kind; // a STAMPEDE_FAULT_*
    source_place place;
    char message[512];
    int tick, phase;
    int owner;      // a seat or, in a prop's phases, a prop
    bool is_random; // whether random actions led there, and not the controller's
} trial_fault;

typedef struct {
    int episodes;
    uint64_t ticks;
    trial_fault fault;
    // For each of the task's senses: in all episodes, and in those that the controller played.
    sense_tally senses[MAX_PORTS], controlled[MAX_PORTS];
    int sights[MAX_SEATS]; // the best STAMPEDE_SIGHT_ of any episode
    // Of the learner's seats: the sizes of all rewards, and of each episode's total.
    double stakes, net_rewards;
} trial_result;

// Compiles a kernel. `device`, `world` and `player` must outlive the trial.
stampede_status trial_create(engine *device, const scenario *world, const controller *player,
                             trial **created, stampede_error *error);
void trial_destroy(trial *self);

// Plays the request's episodes for one individual, but stops at a fault, or once it has taken a
// moment. In about half of them, random actions take the place of every controller.
stampede_status trial_play(trial *self, const rollout_request *request, trial_result *result,
                           stampede_error *error);

// Where the task declares a sense.
source_place trial_place_of_sense(const trial *self, const port *sense);

#endif
