// What the host and the rollout's kernels agree on: a launch's arguments, the buffers' layouts, and
// how records are summed.
#ifndef STAMPEDE_LAUNCH_H
#define STAMPEDE_LAUNCH_H

#include "kernel.h"

// A rollout kernel's buffers, in its order.
enum {
    ROLLOUT_POPULATION, // [individual][value]: the numbers that the trainee reads
    ROLLOUT_FIXED,      // the task's grids, the opponents' numbers, and any matches and pool
    ROLLOUT_RECORDS,    // see below
    ROLLOUT_SAVED,      // each team, between launches
    ROLLOUT_LAID_OUT,   // the population again, as lanes or tiles read it
    ROLLOUT_PROGRESS,   // a count of unfinished shares, then a flag for each that has finished
    ROLLOUT_TRACES,     // [team][lane][trainee's seat][word], for a learner that explores
    ROLLOUT_EXPLORED,   // where that learner's kernel leaves what it has seen
    ROLLOUT_BUFFERS,
};

// A job is one episode of one individual, numbered individual * episodes + episode within a batch.
// A share is the jobs of one work-item or, where items play together, of one work-group.
typedef struct {
    uint32_t seed_low, seed_high, stream, iteration;
    uint32_t first_episode, episodes;
    uint32_t jobs, shares;
    uint32_t span_jobs;        // no share crosses a multiple of this
    uint32_t share_jobs;       // the most in one share
    uint32_t ticks;            // the most that a share plays in this launch
    uint32_t played;           // those of the batch's earlier launches
    uint32_t first_individual; // of the batch
    float temperature;         // for a learner that explores
    float ease; // of a curriculum: 1 for the world that it starts with, and 0 for the final one
    uint32_t match_episodes; // with a pool: so many in a row share a match
    uint32_t first_match;
} rollout_arguments;

// Who plays an episode, where opponents come from a pool. All lanes of a team have the same one.
typedef struct {
    uint32_t slot;   // of the pool
    int32_t guest;   // 0, or a player who takes some opponents' seats
    int32_t turn;    // the engine's seat s is the task's seat s + turn, counted round
    float draw_cost; // is taken from the trainee's rewards if no seat succeeds
} match;

// The table of matches is used round and round.
#define MATCH_COUNT 1024
#define MATCH_FLOATS (MATCH_COUNT * sizeof(match) / sizeof(float))
#define MATCH_WORLDS 16 // that share a match in a segment: the most lanes

// Gives the share's first job, and the one after its last.
STAMPEDE_FUNCTION uint32_t share_of_jobs(const rollout_arguments *launch, uint32_t share,
                                         uint32_t *end) {
    const uint32_t span_shares = (launch->span_jobs + launch->share_jobs - 1U) / launch->share_jobs;
    const uint32_t offset = share % span_shares * launch->share_jobs;
    const uint32_t first = share / span_shares * launch->span_jobs + offset;
    const uint32_t rest = launch->span_jobs - offset;
    *end = first + (rest < launch->share_jobs ? rest : launch->share_jobs);
    return first;
}

// The room for an individual's values if each copy starts a cache line.
STAMPEDE_FUNCTION size_t aligned_values(size_t values) {
    return (values + 15U) / 16U * 16U;
}

// Of one layer, as the kernel `pack` copies it into the order that tiles read.
typedef struct {
    uint32_t values, packed_values; // of an individual
    uint32_t start, packed_start;   // of the layer
    uint32_t rows;                  // its inputs, and the bias
    uint32_t outputs, packed_outputs;
} pack_arguments;

// What an episode leaves behind, as records[word][job]. All but the ticks are of the trainee's
// seats.
enum {
    RECORD_RETURN,    // float: the mean over the seats
    RECORD_TICKS,     // played
    RECORD_SUCCESSES, // seats that succeeded
    RECORD_DIGEST,    // of actions and rewards
    RECORD_METRICS,   // for each metric a float sum, then the count of seats that set it
};

// In a world that `locates`, these follow the metrics. They are of the trainee's first seat that
// failed, or else of its first.
enum {
    PLACE_PANE, // in which it was last seen, or NO_PANE
    PLACE_X,    // floats from here on
    PLACE_Y,
    PLACE_Z,
    PLACE_WANDER, // the farthest from there that the recent looks found it
    PLACE_REACH,  // the farthest from its start that any look found it
    PLACE_WORDS,
};

#define NO_PANE (-1)
#define FIRST_LOOK_TICK 8 // but for the look at the start
#define RECENT_LOOKS 3

// Where every seat is judged, a record ends with a bit for each that succeeded.
#define SEAT_WORDS 2

// An individual's episodes, summed in their order.
typedef struct {
    float total_return;
    uint32_t successes;
    uint32_t ticks_low, ticks_high;
    uint32_t faulty_episode; // the first whose return is not finite, or NO_EPISODE
    float faulty_return;
} individual_summary;

// The bits of a metric that a task has not set: the lowest float, so that a NaN still shows.
#define UNSET_METRIC 0xff7fffffU

// Plus a mask's number, the bits of the return of an episode in which that mask forbade every
// choice. They are those of a NaN that no arithmetic makes.
#define CLOSED_MASK_RETURN 0x7fe5a000U

#define NO_EPISODE 0xffffffffU

// Word w of the individual's episode e is records[w * word_stride + e * episode_stride].
STAMPEDE_FUNCTION individual_summary summarise_records(STAMPEDE_GLOBAL const uint32_t *records,
                                                       size_t word_stride, size_t episode_stride,
                                                       uint32_t first_episode, uint32_t episodes) {
    individual_summary summary = {0.0f, 0U, 0U, 0U, NO_EPISODE, 0.0f};
    float lost = 0.0f; // to rounding so far (Kahan's sum)
    uint64_t ticks = 0U;
#ifdef __OPENCL_VERSION__
#pragma unroll 16 // so that a GPU waits for many loads at once
#endif
    for (uint32_t episode = 0U; episode < episodes; episode++) {
        const size_t at = episode * episode_stride;
        const float value = stampede_bits_float(records[RECORD_RETURN * word_stride + at]);
        const float added = value - lost;
        const float total = summary.total_return + added;
        lost = (total - summary.total_return) - added;
        summary.total_return = total;
        if (!stampede_is_finite(total) && summary.faulty_episode == NO_EPISODE) {
            summary.faulty_episode = first_episode + episode;
            summary.faulty_return = stampede_is_finite(value) ? total : value;
        }
        summary.successes += records[RECORD_SUCCESSES * word_stride + at];
        ticks += records[RECORD_TICKS * word_stride + at];
    }
    summary.ticks_low = (uint32_t)ticks;
    summary.ticks_high = (uint32_t)(ticks >> 32);
    return summary;
}

// What only the compiler knows about a task.
typedef struct {
    uint32_t state_words, prop_words;
    uint32_t team_words; // that are saved between launches
    uint32_t crew_words; // that a crew needs besides
} task_sizes;

#define DIGEST_START 0x811c9dc5U

// Adds an action or a reward to an episode's digest.
STAMPEDE_FUNCTION uint32_t digest_float(uint32_t digest, float value) {
    const uint32_t mixed = (digest ^ stampede_float_bits(value)) * 0x9E3779B1U;
    return mixed ^ (mixed >> 15);
}

#endif
