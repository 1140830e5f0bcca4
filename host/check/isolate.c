// Runs a part of the check in a child process, so that a crash or a hang becomes a finding.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "host/base/clock.h"
#include "host/base/threads.h"
#include "host/check/watch.h"

enum {
    STUCK_IN_TASK_SECONDS = 10, // of CPU time, in one call
    STUCK_SECONDS = 300,        // by the clock, anywhere
};

static void run_child(checker *self, part_function *part) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (int i = 0; i < COUNT_OF(faults); i++)
        signal(faults[i], SIG_DFL);
    dup2(STDERR_FILENO, STDOUT_FILENO); // a task's printf must not spoil the result
    self->progress->status = part(self, &self->progress->error);
    self->progress->finished = true;
    _exit(0);
}

static double cpu_seconds(pid_t child) {
    clockid_t clock;
    struct timespec now;
    if (clock_getcpuclockid(child, &clock) != 0 || clock_gettime(clock, &now) != 0)
        return clock_seconds();
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Gives false if the child had to be killed.
static bool await_child(const volatile check_progress *progress, pid_t child, int *result) {
    uint64_t calls = 0;
    double since = clock_seconds();
    double cpu_since = cpu_seconds(child);
    for (pid_t ended; (ended = waitpid(child, result, WNOHANG)) != child;) {
        if (ended < 0 && errno != EINTR)
            break;
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
        if (progress->calls != calls)
            since = clock_seconds();
        if (progress->calls != calls || progress->moment.function == NOT_IN_PLAY)
            cpu_since = cpu_seconds(child);
        calls = progress->calls;
        if (clock_seconds() - since > STUCK_SECONDS ||
            cpu_seconds(child) - cpu_since > STUCK_IN_TASK_SECONDS) {
            kill(child, SIGKILL);
            waitpid(child, result, 0);
            return false;
        }
    }
    return true;
}

static void explain_death(checker *self, check_part part, bool hung, int result) {
    check_progress *progress = self->progress;
    const int function = progress->moment.function;
    const bool placed = function >= 0 && function < STAMPEDE_WATCH_FUNCTIONS;
    char how[128];
    format_into(how, sizeof how, hung ? "hung" : "crashed (%s)",
                WIFSIGNALED(result) ? strsignal(WTERMSIG(result)) : "it ended the process");
    progress->file[sizeof progress->file - 1] = '\0';
    const bool passed = placed && progress->line > 0;
    report_add(self->report, hung ? FOUND_ENDLESS_LOOP : FOUND_CRASH,
               passed ? (source_place){progress->file, progress->line}
                      : place_of_function(self, placed ? watched_names[function] : ""),
               placed ? &progress->moment : NULL, "the task %s %s. %s", how,
               passed                ? "some time after this line"
               : placed              ? "in this function, or in one that it calls"
               : part == PART_DEVICE ? "on the device, or while it was compiled for it"
                                     : "after it had overwritten the engine's memory",
               hung ? "Look for a loop or a recursion that does not end."
                    : "Look for a pointer that leaves its array, a recursion, or a very large "
                      "local array.");
    report_part(self->report, part, true, "stopped when the task %s", hung ? "hung" : "crashed");
}

stampede_status check_isolated(checker *self, check_part part, part_function *function,
                               stampede_error *error) {
    check_progress *progress = self->progress;
    progress->finished = false;
    progress->moment.function = NOT_IN_PLAY;
    threads_rest(); // a child has none of the parent's threads, and would wait for them
    fflush(NULL);
    const pid_t child = fork();
    if (child < 0)
        return FAILED(error, "cannot start a process for the task (%s). Close other programs.",
                      strerror(errno));
    if (child == 0)
        run_child(self, function);
    int result = 0;
    const bool ended = await_child(progress, child, &result);
    if (!progress->finished) {
        explain_death(self, part, !ended, result);
        return STAMPEDE_OK;
    }
    *error = progress->error;
    return progress->status;
}
