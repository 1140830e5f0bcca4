// What the host and the kernels of the `ppo` learner agree on. An agent is a policy and its value
// network, with worlds of its own. A segment is HORIZON decisions of each of those worlds.
#ifndef STAMPEDE_SEGMENTS_H
#define STAMPEDE_SEGMENTS_H

#include "../base/exact_math.h"

// An agent's networks, which backpropagation numbers agent by agent.
enum {
    NETWORK_POLICY,
    NETWORK_VALUE,
    AGENT_NETWORKS,
};

// A segment lies as [HORIZON + 1][COLUMNS][ROW_FLOATS]. A column is one of the learner's seats in
// one world, and the last row holds only what the seat sees after the segment. A row is these, the
// networks' inputs, and each action's draw: a choice's place, or a range's output with its noise.
enum {
    ROW_KIND,
    ROW_LOG_CHANCE, // of the draws, under the policy that made them
    ROW_REWARD,     // until the next row
    ROW_GOES_ON,    // 1 if the next row is of the same episode, else 0
    ROW_VALUE,      // as the value network gave it before this segment's updates
    ROW_RETURN,     // the lambda-return
    ROW_INPUTS,
};

// In a kernel, whose glue defines the capitals.
#define ROW_DRAWS (ROW_INPUTS + INPUTS)
#define ROW_FLOATS (ROW_DRAWS + HEADS)
#define SEGMENT_ROWS ((uint32_t)(HORIZON + 1) * COLUMNS)
#define SEGMENT_SCALES ((size_t)SEGMENT_ROWS * ROW_FLOATS) // each input_scale follows the rows
#define SEGMENT_FLOATS (SEGMENT_SCALES + 2 * INPUTS)

// The values of ROW_KIND.
enum {
    KIND_ENDED,
    KIND_WAITING,  // it decides nothing, but may be rewarded for an earlier decision
    KIND_LOOK,     // its value stands for all that follows, as after a time-out
    KIND_DECISION, // the only kind that is learnt from
};

// Why training cannot go on.
enum {
    FAULT_NONE,
    FAULT_MASK,   // one has forbidden every choice; faulty_value is its number
    FAULT_REWARD, // one is not finite
    FAULT_OUTPUT, // of the policy: one is beyond LARGEST_OUTPUT
    FAULT_RETURN, // their variance is not finite
};

#define LARGEST_OUTPUT 1.0e6f

// What has happened in one world during an iteration.
typedef struct {
    uint32_t ticks, episodes, successes;
    float total_return; // of the episodes that ended
    uint32_t fault;     // the first
    int32_t faulty_tick;
    float faulty_value;
} world_tally;

typedef struct {
    // The host sets these.
    uint32_t number; // for its random numbers
    float discount, entropy, most_log_deviation;
    // A value is return_mean + return_deviation * the value network's output. Both start as 0.
    float return_mean, return_deviation;
    // Of the latest segment: a normalised advantage is (advantage - mean) * factor.
    float advantage_mean, advantage_factor;
    uint32_t fault;
} agent_status;

// Of one of the networks' inputs, over the decisions so far.
typedef struct {
    float mean, variance;
} input_scale;

#define UNSCALED ((input_scale){0.0f, 1.0f})

// An input that has hardly varied may yet do so, which limits its gain.
STAMPEDE_FUNCTION float input_gain(input_scale scale) {
    return 1.0f / stampede_max(stampede_sqrt(scale.variance), 0.125f);
}

// Over the decisions of a column. Returns are measured from the agent's return_mean.
typedef struct {
    float count, advantages, squared_advantages, returns, squared_returns;
} column_sums;

typedef struct {
    uint32_t seed_low, seed_high;
    uint32_t segment; // counted from the run's first
    uint32_t first_row, end_row;
    float ease; // as in rollout_arguments
} collect_arguments;

#endif
