#include "host/check/isolate.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/os.h"

#define HELPER_VARIABLE "STAMPEDE_CHECK_HELPER"

enum {
    STUCK_IN_TASK_SECONDS = 10, // of CPU time, in one call
    STUCK_SECONDS = 300,        // by the clock, anywhere
};

// A check_report follows it, and then the cells of its trace.
typedef struct {
    bool is_last;
    stampede_status status;
    stampede_error error;
    check_part part;
    char file[1024]; // the task's; empty until that has been read
} message_head;

static void explain_death(check_report *report, check_part part, const char *how, bool hung,
                          source_place place, const char *where, const play_moment *moment) {
    report_add(report, hung ? FOUND_ENDLESS_LOOP : FOUND_CRASH, place, moment, "the task %s %s. %s",
               how, where,
               hung ? "Look for a loop or a recursion that does not end."
                    : "Look for a pointer that leaves its array, a recursion, or a very large "
                      "local array.");
    report_part(report, part, true, "stopped when the task %s", hung ? "hung" : "crashed");
}

// ---- The helper

// A signal handler has no other way to these.
static checker *watched;
static FILE *channel;

bool isolate_is_helper(void) {
    return getenv(HELPER_VARIABLE) != NULL;
}

static void send(const checker *self, message_head *head) {
    const trace_table *trace = &self->report->trace;
    head->part = self->progress.part;
    if (self->code)
        format_into(head->file, sizeof head->file, "%s", place_of_function(self->code, "").file);
    fwrite(head, sizeof *head, 1, channel);
    fwrite(self->report, sizeof *self->report, 1, channel);
    if (trace->cells)
        fwrite(trace->cells, sizeof *trace->cells, trace_cell_count(trace), channel);
    fflush(channel);
}

_Noreturn void isolate_finish(checker *self, stampede_status status, const stampede_error *error) {
    message_head head = {true, status};
    if (status != STAMPEDE_OK)
        head.error = *error;
    if (channel)
        send(self, &head);
    fflush(stdout); // a task's printf
    _Exit(0);
}

static _Noreturn void die(checker *self, const char *how, bool hung) {
    static atomic_flag dying = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&dying))
        os_sleep(1); // another thread is about to exit
    const check_progress *progress = &self->progress;
    const int function = progress->moment.function;
    const bool placed = function >= 0 && function < STAMPEDE_WATCH_FUNCTIONS;
    const bool passed = placed && progress->passed.file;
    if (!self->code)
        _Exit(STAMPEDE_FAILED); // no task is to blame
    explain_death(self->report, progress->part, how, hung,
                  passed ? progress->passed
                         : place_of_function(self->code, placed ? watched_names[function] : ""),
                  passed                          ? "some time after this line"
                  : placed                        ? "in this function, or in one that it calls"
                  : progress->part == PART_DEVICE ? "on the device, or while it was compiled for it"
                                                  : "after it had overwritten the engine's memory",
                  placed ? &progress->moment : NULL);
    isolate_finish(self, STAMPEDE_OK, NULL);
}

static void on_fault(int number) {
    die(watched,
        number == SIGFPE   ? "crashed on an integer division by zero"
        : number == SIGILL ? "crashed on an illegal instruction"
                           : "crashed on a bad memory access",
        false);
}

static void watch_for_hang(void *context) {
    checker *self = context;
    const volatile check_progress *progress = &self->progress;
    uint64_t calls = 0;
    double since = os_seconds();
    double cpu_since = os_cpu_seconds();
    for (;; calls = progress->calls) {
        os_sleep(0.1);
        if (progress->calls != calls)
            since = os_seconds();
        if (progress->calls != calls || progress->moment.function == NOT_IN_PLAY)
            cpu_since = os_cpu_seconds();
        if (os_seconds() - since > STUCK_SECONDS ||
            os_cpu_seconds() - cpu_since > STUCK_IN_TASK_SECONDS)
            die(self, "hung", true);
    }
}

// The process that started this one answers Ctrl-C, and this one ends with it.
static void on_stop(int number) {
    (void)number;
}

stampede_status isolate_watch(checker *self, stampede_error *error) {
    watched = self;
    self->progress.moment.function = NOT_IN_PLAY;
    channel = os_become_helper();
    os_on_fault(on_fault);
    os_on_stop(on_stop, false);
    return channel && os_thread_start(watch_for_hang, self, 0) ? STAMPEDE_OK : NO_MEMORY(error);
}

void isolate_begin_part(checker *self, check_part part) {
    self->progress.part = part;
    self->progress.calls++;
    send(self, &(message_head){0});
}

// ---- The process that starts it

static bool receive(const os_process *helper, void *bytes, size_t size) {
    return os_process_receive(helper, bytes, size);
}

// Leaves `head` and `report` as they are, unless a whole message comes.
static bool receive_message(const os_process *helper, message_head *head, check_report *report) {
    message_head next_head;
    check_report *next = malloc(sizeof *next);
    bool whole = next && receive(helper, &next_head, sizeof next_head) &&
                 receive(helper, next, sizeof *next);
    const size_t cells = whole ? trace_cell_count(&next->trace) : 0;
    float *trace = whole && cells <= MAX_TRACE_CELLS ? calloc(cells + 1, sizeof *trace) : NULL;
    whole = trace && receive(helper, trace, cells * sizeof *trace);
    if (whole) {
        report_destroy(report);
        *head = next_head;
        *report = *next;
        report->trace.cells = trace;
    } else {
        free(trace);
    }
    free(next);
    return whole;
}

static stampede_status start(os_process *helper, const char *const *arguments, arena *pool,
                             stampede_error *error) {
    size_t count = 0;
    while (arguments[count])
        count++;
    char program[OS_PATH_SIZE];
    const char **all = arena_take(pool, count + 2, sizeof *all);
    if (!all)
        return NO_MEMORY(error);
    all[0] = program;
    memcpy(all + 1, arguments, count * sizeof *all);
    os_set_variable(HELPER_VARIABLE, "1", true);
    if (!os_own_path(program) || !os_process_start(helper, all, true, NULL))
        return FAILED(error, "cannot start a process for the task (%s). Close other programs.",
                      strerror(errno));
    return STAMPEDE_OK;
}

stampede_status isolate_start(const char *const *arguments, check_report *report,
                              stampede_error *error) {
    arena pool = {0};
    os_process helper = {0};
    const stampede_status status = start(&helper, arguments, &pool, error);
    arena_destroy(&pool);
    TRY(status);
    message_head head = {0};
    while (!head.is_last && receive_message(&helper, &head, report))
        continue;
    os_process_wait(&helper);
    if (head.is_last) {
        *error = head.error;
        return head.status;
    }
    char how[128];
    format_into(how, sizeof how, "crashed (%s)",
                helper.crash ? helper.crash : "it ended the process");
    if (!head.file[0])
        return FAILED(error, "the check %s before it had read the task. Please report this.", how);
    explain_death(report, head.part, how, false, (source_place){head.file, 1},
                  "at a line that is not known", NULL);
    return STAMPEDE_OK;
}
