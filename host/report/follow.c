#include "host/report/follow.h"

#include <math.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/report/page.h"
#include "host/train/notice.h"

#define POLL_SECONDS 0.1
#define LEAST_PAUSE_SECONDS 2.0
// A pause lasts so many times as long as the page took, to leave the trainer most of the machine.
#define PAUSE_RATIO 9.0
// A trainer makes its folder once it has compiled its kernels.
#define START_SECONDS 60.0

typedef struct {
    report_options options;
    const stampede_listener *listener;
    const volatile sig_atomic_t *stop;
    const char **folders; // of the runs, which may be named by a file or a cell of theirs
    uint64_t shown;       // the runs' state_of when the page was made
    stampede_error said;  // the latest warning
} follower;

static bool is_training(const follower *self) {
    for (int i = 0; i < self->options.run_count; i++) {
        if (os_folder_is_locked(self->folders[i]))
            return true;
    }
    return false;
}

// A sum over the files in a run's folder, or in the folders of a sweep's runs. The page itself may
// lie among them.
// NOLINTNEXTLINE(misc-no-recursion): it goes one folder down.
static uint64_t state_of(const char *folder, bool goes_down, bool *has_champion) {
    uint64_t sum = 0;
    for (os_listing each = {folder}; os_list_next(&each);) {
        const os_file_facts facts = os_facts(each.path);
        const int64_t marks[] = {(int64_t)facts.size, facts.written_ns};
        *has_champion |= strcmp(each.name, "best.h5") == 0;
        if (facts.is_folder && goes_down)
            sum += state_of(each.path, false, has_champion);
        else if (path_ends_with(each.name, ".h5") || path_ends_with(each.name, ".csv"))
            sum += digest_add(0, marks, sizeof marks);
    }
    return sum;
}

static void wait_for_folders(const follower *self) {
    const double end = os_seconds() + START_SECONDS;
    for (int i = 0; i < self->options.run_count; i++) {
        const char *path = self->folders[i];
        if (path_exists(path))
            continue;
        notice(self->listener, "%s is not there yet; waiting up to %.0f s for a trainer to make it",
               path, START_SECONDS);
        while (!path_exists(path) && !*self->stop && os_seconds() < end)
            os_sleep(POLL_SECONDS);
        os_sleep(POLL_SECONDS); // it is locked just after it is made
    }
}

static void pause_for(const follower *self, double seconds) {
    const double end = os_seconds() + seconds;
    while (!*self->stop && os_seconds() < end && is_training(self))
        os_sleep(POLL_SECONDS);
}

// Once there is a page, a fault may pass: the task is being edited, or the run is being replaced.
static stampede_status refresh(follower *self, json_t **data, size_t *bytes,
                               stampede_error *error) {
    bool has_champion = false;
    uint64_t state = 0;
    for (int i = 0; i < self->options.run_count; i++)
        state += state_of(self->folders[i], true, &has_champion);
    if (!has_champion || (*data && state == self->shown)) {
        pause_for(self, *data ? LEAST_PAUSE_SECONDS : POLL_SECONDS);
        return STAMPEDE_OK;
    }
    const double start = os_seconds();
    const bool is_first = !*data;
    json_t *made;
    const stampede_status status = report_write(&self->options, &made, bytes, error);
    json_decref(status == STAMPEDE_OK ? *data : made);
    if (status == STAMPEDE_OK) {
        *data = made;
        self->shown = state;
    } else if (is_first) {
        return status;
    } else if (strcmp(error->message, self->said.message) != 0) {
        self->said = *error;
        notice(self->listener, "warning: the page stays as it was for now. %s", error->message);
    }
    if (is_first) {
        notice(self->listener, "wrote %s, which follows the training; open it in a browser",
               self->options.output);
        self->options.listener = (stampede_listener){0};
    }
    // The first page's time is mostly that of compiling.
    pause_for(self,
              fmax(LEAST_PAUSE_SECONDS, (os_seconds() - start) * (is_first ? 1.0 : PAUSE_RATIO)));
    return STAMPEDE_OK;
}

static stampede_status find_folders(follower *self, arena *pool, stampede_error *error) {
    self->folders = arena_take(pool, (size_t)self->options.run_count, sizeof *self->folders);
    for (int i = 0; self->folders && i < self->options.run_count; i++) {
        const char *path = path_without_cell(pool, self->options.runs[i]);
        if (path_ends_with(path, ".h5") && !path_is_folder(path))
            path = path_folder(pool, path);
        if (!path)
            return NO_MEMORY(error);
        self->folders[i] = path[0] ? path : ".";
    }
    return self->folders ? STAMPEDE_OK : NO_MEMORY(error);
}

static stampede_status follow(follower self, json_t **data, size_t *bytes, stampede_error *error) {
    const volatile sig_atomic_t *stop = self.stop;
    TRY(page_check_path(self.options.output, "-o", error));
    wait_for_folders(&self);
    if (!*stop && !is_training(&self))
        notice(self.listener, "note: no trainer is at work there, so there is nothing to follow");
    // A trainer that resumes may take its folder while what was to be the last page is made.
    for (bool is_last = false; !*stop && (!is_last || is_training(&self));) {
        is_last = !is_training(&self);
        self.options.follows = !is_last;
        if (is_last)
            json_decref(*data);
        TRY(is_last ? report_write(&self.options, data, bytes, error)
                    : refresh(&self, data, bytes, error));
    }
    if (!*stop)
        return STAMPEDE_OK;
    if (*data && json_object_del(*data, "followed_at") == 0)
        TRY(page_write(self.options.output, *data, bytes, error));
    return error_write(error, "stopped following. The training goes on."), STAMPEDE_INTERRUPTED;
}

stampede_status report_follow(const report_options *options, const volatile sig_atomic_t *stop,
                              json_t **data, size_t *bytes, stampede_error *error) {
    follower self = {*options, &options->listener, stop};
    arena pool = {0};
    *data = NULL;
    stampede_status status = find_folders(&self, &pool, error);
    if (status == STAMPEDE_OK)
        status = follow(self, data, bytes, error);
    arena_destroy(&pool);
    return status;
}
