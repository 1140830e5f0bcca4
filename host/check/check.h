// `stampede check`: looks for the faults of a config's task. All that runs the task does so in a
// child process, so no fault of the task can end the caller, which must not have used OpenCL yet.
#ifndef HOST_CHECK_CHECK_H
#define HOST_CHECK_CHECK_H

#include <stampede/compute.h>

#include "host/check/report.h"
#include "host/task/dialect/outline.h"
#include "host/train/experiment.h"

enum {
    MAX_CHECK_EPISODES = 100000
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

// How far a child process has come, so that a crash or a hang can still be placed.
typedef struct {
    play_moment moment; // its function is NOT_IN_PLAY outside the task
    char file[1024];    // the last line that the task is known to have passed in this call
    int line;           // 0 if none
    uint64_t calls;     // of the task; a hang stops this

    stampede_status status;
    stampede_error error;
    bool finished;
    int comparable; // checked episodes that were played to their end
    uint32_t digests[MAX_CHECK_EPISODES];
} check_progress;

// Starts as {0}.
typedef struct {
    check_report *report;

    // For the parts of the check.
    check_progress *progress;
    check_options options;
    experiment plan;
    source_text source;   // the task as it was written
    task_outline outline; // of that
    controller player;
} checker;

// A fault of the task is a finding in self->report, and no failure of this call.
stampede_status check_task(checker *self, const check_options *options, stampede_error *error);
void checker_destroy(checker *self);

// The parts. Each adds to the report.
void check_text(checker *self);
stampede_status check_episodes(checker *self, stampede_error *error);
stampede_status check_device(checker *self, stampede_error *error);
stampede_status check_vectors(checker *self, stampede_error *error);

typedef stampede_status part_function(checker *self, stampede_error *error);
// Calls one in a child process.
stampede_status check_isolated(checker *self, check_part part, part_function *function,
                               stampede_error *error);

// Adds what a C or OpenCL compiler has said about the task. If it `failed`, that includes an error.
void check_read_log(checker *self, const char *log, bool failed);
// Passes a status on, but makes a finding of a refusal of the task, such as of its size.
stampede_status check_take_refusal(checker *self, stampede_status status,
                                   const stampede_error *error);
// Cuts "FILE:LINE: " or "FILE:LINE:COLUMN: " off a line, and gives the rest; or null if it has
// none.
char *cut_place(char *line, source_place *place);

// Makes self->player the tester of kernels/check/tester.h, unless the options name a controller.
stampede_status player_open(checker *self, stampede_error *error);
// Its genes for an episode, good until the next call.
const float *player_genes(checker *self, int episode);

// Where the task defines a function, or else its first line.
source_place place_of_function(const checker *self, const char *name);
// Where it declares a sense, an action or a metric, by the name of the member; or the struct,
// if that is null.
source_place place_of_member(const checker *self, const char *structure, const char *member);
// The first place in a function that names this member, or null.
const token *find_member_use(const task_function *function, const char *member);

#endif
