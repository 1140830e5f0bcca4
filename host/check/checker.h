// What the parts of `stampede check` share: the task, the report so far, and how far they have
// come.
#ifndef HOST_CHECK_CHECKER_H
#define HOST_CHECK_CHECKER_H

#include <stampede/compute.h>

#include "host/check/report.h"
#include "host/train/experiment.h"

enum {
    MAX_CHECK_EPISODES = 100000,
    FEWEST_EPISODES = 4, // unless the options say how many
};

typedef struct {
    const char *config;
    const char *const *settings; // null-ended, or null
    const char *controller;      // null for random actions
    stampede_compute compute;    // with the C backend, no device is tried
    uint64_t seed;               // as eval's
    int first_episode;
    int episodes; // 0 for as many as take a moment
    bool traces;  // the first episode that has an error, or else the first
} check_options;

// So that a crash or a hang can be placed.
typedef struct {
    check_part part;
    play_moment moment;      // its function is NOT_IN_PLAY outside the task
    source_place passed;     // the last line that the task is known to have passed in this call
    volatile uint64_t calls; // of the task; a hang stops this
} check_progress;

// Starts as {0}, but for `report` and `options`.
typedef struct {
    check_report *report;
    check_options options;
    check_progress progress;
    experiment plan;
    arena pool;
    const task_code *code; // the plan's; null until that has been read
    controller player;
    int comparable; // checked episodes that were played to their end
    uint32_t digests[MAX_CHECK_EPISODES];
} checker;

#endif
