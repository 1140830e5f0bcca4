#include "host/check/check.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "host/base/clock.h"
#include "host/base/file.h"
#include "host/base/threads.h"
#include "host/check/watch.h"

enum {
    STUCK_IN_TASK_SECONDS = 10, // of CPU time, in one call
    STUCK_SECONDS = 300,        // by the clock, anywhere
};

typedef stampede_status part_function(checker *self, stampede_error *error);

source_place place_of_function(const checker *self, const char *name) {
    const task_function *found = outline_find(&self->outline, name);
    return found ? place_of(found->name) : (source_place){self->outline.list.tokens->file, 1};
}

// Whether the token is the member's name, without the [3] of an array's element.
static bool names_member(const token *at, const char *member) {
    return tokens_match(at, &(token){.start = member, .length = (int)strcspn(member, "[")});
}

source_place place_of_member(const checker *self, const char *structure, const char *member) {
    const token *at = self->outline.list.tokens;
    while (at->length > 0 && !(token_is(at, structure) && token_is(at + 1, "{")))
        at++;
    while (at->length > 0 && member && !(names_member(at, member) && token_is(at - 1, "(")))
        at++;
    return at->length > 0 ? place_of(at) : place_of_function(self, "");
}

const token *find_member_use(const task_function *function, const char *member) {
    for (const token *at = function->open; at && at < function->close; at++) {
        if (names_member(at, member) && token_is_member(at))
            return at;
    }
    return NULL;
}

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

static stampede_status isolate(checker *self, check_part part, part_function *function,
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

// A message that starts with a place in the task is a finding. One about the config is not.
static stampede_status read_config(checker *self, stampede_error *error) {
    const stampede_status status =
        experiment_read(&self->plan, self->options.config, self->options.settings, error);
    if (status != STAMPEDE_BAD_INPUT)
        return status;
    source_place place;
    stampede_error copy = *error;
    const char *message = cut_place(copy.message, &place);
    if (!message || !(path_ends_with(place.file, ".c") || path_ends_with(place.file, ".h")))
        return status;
    report_add(self->report, FOUND_COMPILE, place, NULL, "%s", message);
    return STAMPEDE_OK;
}

static stampede_status read_text(checker *self, stampede_error *error) {
    const scenario *world = &self->plan.world;
    const char *path = arena_format(
        &self->source.pool, world->task.built_in ? "kernels/tasks/%s.c" : "%s", world->task_name);
    if (!path)
        return NO_MEMORY(error);
    TRY(source_add_task(&self->source, path, world->task.built_in, error));
    return outline_read(&self->source.pool, text_string(&self->source.joined), &self->outline,
                        error);
}

// Only the pages that are written take memory.
static void *share(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

stampede_status check_task(checker *self, const check_options *options, stampede_error *error) {
    self->options = *options;
    self->report = share(sizeof *self->report);
    self->progress = share(sizeof *self->progress);
    if (!self->report || !self->progress)
        return NO_MEMORY(error);
    check_report *report = self->report;
    for (check_part part = 0; part < PART_COUNT; part++)
        report_part(report, part, false, "the errors come first");
    TRY(read_config(self, error));
    if (report->errors > 0)
        return STAMPEDE_OK;
    TRY(read_text(self, error));
    TRY(player_open(self, error));
    check_text(self);
    if (report->errors == 0)
        TRY(isolate(self, PART_EPISODES, check_episodes, error));
    if (report->errors == 0 && options->compute.backend == STAMPEDE_BACKEND_C)
        report_part(report, PART_DEVICE, false, "--backend c leaves the device out");
    else if (report->errors == 0)
        TRY(isolate(self, PART_DEVICE, check_device, error));
    return report->errors == 0 ? check_vectors(self, error) : STAMPEDE_OK;
}

void checker_destroy(checker *self) {
    if (self->report)
        munmap(self->report, sizeof *self->report);
    if (self->progress)
        munmap(self->progress, sizeof *self->progress);
    controller_destroy(&self->player);
    source_destroy(&self->source);
    experiment_destroy(&self->plan);
}
