// The sizes of the `ppo` learner's work, and the generated source that tells its kernels of them.
#ifndef HOST_LEARNERS_POLICY_GLUE_H
#define HOST_LEARNERS_POLICY_GLUE_H

#include "host/engine/scenario.h"
#include "host/learners/gradient/backprop.h"
#include "kernels/learners/segments.h"

// The learner's keys that all agents share.
typedef struct {
    int64_t worlds, horizon, segments, epochs, batch;
    float lambda, clip, style;
} ppo_rules;

// What follows from those, the task and the network.
typedef struct {
    ppo_rules rules; // with the number of worlds filled in
    const controller *trainee;
    int64_t columns; // of a segment
    size_t inputs, row_floats;
    int own_outputs;      // the controller's; a log deviation for each range follows them
    size_t genes;         // of a network that has those too
    size_t policy_floats; // the controller's genes, and the log deviations
    descent_rules descent;
    int64_t pieces;  // that an epoch shuffles: decisions or, with memory, columns
    int64_t updates; // for each segment
    // An open gate's gradient leans toward shut by this share of its size. Noise then shuts a gate,
    // which keeps its word, and only a steady gain holds it open.
    float gate_closing;
} ppo_plan;

ppo_plan ppo_plan_of(const ppo_rules *rules, const controller *trainee, int learner_seats);

// For kernels/learners/policy.cl. The next two include it.
void glue_for_heads(const controller *trainee, text *out);
// For kernels/learners/collect.cl.
void glue_for_collecting(const ppo_plan *plan, const task_ports *task, text *out);
// For kernels/learners/ppo.cl.
void glue_for_learning(const ppo_plan *plan, text *out);

#endif
