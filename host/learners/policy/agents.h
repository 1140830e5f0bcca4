// The `ppo` learner's agents (kernels/learners/segments.h) on the devices. Each is dealt to one
// worker for an iteration, which plays and learns all of its segments without waiting between them.
#ifndef HOST_LEARNERS_POLICY_AGENTS_H
#define HOST_LEARNERS_POLICY_AGENTS_H

#include "host/learners/learner.h"
#include "host/learners/policy/glue.h"

// All that agents keep from one iteration to the next. Each array is by agent.
typedef struct {
    float *parts[NETWORK_PARTS]; // [agent][AGENT_NETWORKS][gene]
    agent_status *statuses;
    uint32_t *worlds;    // [agent][world][world_words]
    input_scale *scales; // [agent][input]
} agent_arrays;

// An agent's iteration, over all of its worlds.
typedef struct {
    uint64_t ticks, episodes, successes;
    double total_return;
    world_tally first_faulty; // or zeros
} agent_tally;

// A device's buffers, in the order in which kernels/learners/collect.cl takes the first six.
enum {
    BUFFER_POLICIES,
    BUFFER_FIXED,
    BUFFER_WORLDS,
    BUFFER_SEGMENTS,
    BUFFER_TALLIES,
    BUFFER_RECORDS,
    BUFFER_STATUSES,
    BUFFER_SUMS,
    BUFFER_SCALES,
    BUFFER_MEASURED,
    AGENT_BUFFERS,
};

typedef struct {
    backprop trainer;
    backend_program *collector;
    growing_buffer buffers[AGENT_BUFFERS];
    lineup_copy sent;
} agent_device;

// Starts as {0}.
typedef struct {
    arena pool;
    engine *device;
    const lineup *drawn; // the world's
    ppo_plan plan;
    size_t world_words;
    deal owners;
    agent_device each[STAMPEDE_MAX_DEVICES];
    agent_arrays now, next;
    float *style; // the policy that they stay near, if the rules have one; the caller fills it
    // The caller sets each network's learning rate and age before an iteration.
    network_status *networks;
    agent_tally *tallies;
    world_tally *world_tallies;
} agents;

// Makes room for `count` agents, with zeros for weights and unscaled inputs. `where` names the
// learner in the config.
stampede_status agents_create(agents *self, engine *device, const scenario *world,
                              const ppo_plan *plan, size_t count, const char *where,
                              stampede_error *error);
void agents_destroy(agents *self);

// Takes the first `count` agents through an iteration, from `now` into `next`, and fills `tallies`.
stampede_status agents_learn(agents *self, const learner_step *step, size_t count,
                             stampede_error *error);
// Copies an agent between `now` and `next`, or within either.
void agents_copy(const agents *self, agent_arrays *to, size_t to_agent, const agent_arrays *from,
                 size_t from_agent);

#endif
