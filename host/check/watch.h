// The host's side of a task's checked build (kernels/check/): it stands between the engine and each
// call of the task, and turns what goes wrong into findings.
#ifndef HOST_CHECK_WATCH_H
#define HOST_CHECK_WATCH_H

#include <setjmp.h>

#include "host/check/checker.h"

enum {
    MAX_WATCHED_LOOPS = 64,
    MAX_WATCHED_DRAWS = 256,
};

typedef struct {
    source_place place;
    int64_t number;
} placed_number;

// Starts as {0}, but for `check`.
typedef struct {
    checker *check;
    bool hung;      // a loop has not ended, and each episode would wait for it again
    int most_ticks; // after which an episode is ended; 0 for no limit
    bool cut_short; // that has happened

    // Of this episode.
    bool broken;
    int broken_tick;
    // The first sum that gave NaN, or else the first that gave an infinity.
    struct {
        source_place place; // no file if there was none
        const char *what;
        bool gave_nan;
    } origin;

    // Of this call.
    bool in_call;
    jmp_buf escape;
    uint64_t turns;
    placed_number loops[MAX_WATCHED_LOOPS], draws[MAX_WATCHED_DRAWS];
    int loop_count, draw_count;

    play_moment first_outside[MAX_PORTS]; // of its range, for each sense
} watcher;

void watch_connect(watcher *self, stampede_watch_hooks *hooks);
void watch_begin(watcher *self, int episode);

// For caught.c.
void watch_caught(void *context, int what, const void *facts, uintptr_t left, uintptr_t right);
// Where the task is, given a place that may be in one of Stampede's own functions.
source_place watch_place(const watcher *self, source_place place);
// Adds an error, and leaves the task's call.
void watch_fail(watcher *self, finding_kind kind, source_place place, const char *format, ...)
    PRINTF_LIKE(4, 5);
void watch_suspect(watcher *self, source_place place, const char *what, bool gave_nan);

#endif
