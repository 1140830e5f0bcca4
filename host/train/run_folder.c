#include "host/train/run_folder.h"

#include <errno.h>
#include <string.h>

#include "host/base/file.h"
#include "host/store/store.h"

// A run's config.yaml starts with this, which tells a run from other files.
#define RUN_MARK "# A Stampede run's settings, with every value resolved.\n"

static bool holds_run(const run_folder *self) {
    text config = {0};
    stampede_error ignored;
    const bool marked =
        file_read_text(self->config, MEBIBYTES(1), &config, &ignored) == STAMPEDE_OK &&
        strncmp(text_string(&config), RUN_MARK, strlen(RUN_MARK)) == 0;
    text_destroy(&config);
    return marked || (!path_exists(self->config) && path_exists(self->checkpoint));
}

// Whether it is a role's champion, under that role's name.
static bool holds_role(const char *path) {
    archive file = {0};
    stampede_error ignored;
    char *role;
    const char *name = NULL;
    if (store_read(&file, path, &ignored) == STAMPEDE_OK &&
        archive_get_text(&file, "champion", "role", &file.pool, &role, &ignored) == STAMPEDE_OK)
        name = arena_format(&file.pool, "%s.h5", role);
    const bool holds = name && same_name(name, path_name(path));
    archive_destroy(&file);
    return holds;
}

stampede_status run_folder_add_role(run_folder *self, const char *name, stampede_error *error) {
    const char *file = arena_format(&self->pool, "%s.h5", name);
    const char *path = file ? path_join(&self->pool, self->path, file) : NULL;
    if (!path)
        return NO_MEMORY(error);
    ARENA_ADD(&self->pool, self->role_files, self->role_count, error, path);
    return STAMPEDE_OK;
}

stampede_status run_folder_check(const run_folder *self, stampede_start start,
                                 stampede_error *error) {
    if (path_exists(self->path) && !path_is_folder(self->path))
        return BAD_INPUT(error, "%s: this is not a folder. Choose another with --out.", self->path);
    const char *const files[] = {self->config, self->metrics, self->checkpoint, self->best};
    const bool is_run = holds_run(self);
    for (int i = 0; i < COUNT_OF(files) + self->role_count; i++) {
        const bool is_role = i >= COUNT_OF(files);
        const char *file = is_role ? self->role_files[i - COUNT_OF(files)] : files[i];
        const bool resumes = start == STAMPEDE_START_RESUME && path_exists(self->checkpoint);
        if (path_exists(file) && (!is_run || (is_role && !resumes && !holds_role(file))))
            return BAD_INPUT(error,
                             "%s: training would replace this file, which is not part of a "
                             "run. Move it, or choose another folder with --out.",
                             file);
    }
    if (is_run && start == STAMPEDE_START_NEW)
        return BAD_INPUT(error,
                         "%s: this folder already holds a run. Pass --resume to continue it, "
                         "--overwrite to replace it, or --out for another folder.",
                         self->path);
    if (start == STAMPEDE_START_RESUME && !path_exists(self->checkpoint) && path_exists(self->best))
        return BAD_INPUT(error,
                         "%s: there is no checkpoint to resume, and starting again would "
                         "replace best.h5. Restore the file, or pass --overwrite.",
                         self->checkpoint);
    return STAMPEDE_OK;
}

static stampede_status name_files(run_folder *self, const char *path, stampede_error *error) {
    self->path = path;
    self->config = path_join(&self->pool, path, "config.yaml");
    self->metrics = path_join(&self->pool, path, "metrics.csv");
    self->checkpoint = path_join(&self->pool, path, "checkpoint.h5");
    self->best = path_join(&self->pool, path, "best.h5");
    if (!self->config || !self->metrics || !self->checkpoint || !self->best)
        return NO_MEMORY(error);
    return STAMPEDE_OK;
}

static stampede_status hold(run_folder *self, stampede_error *error) {
    if (!self->lock.is_held && !os_lock_folder(&self->lock, self->path) && errno == EBUSY)
        return BAD_INPUT(error,
                         "%s: another trainer is using this folder. Stop it, or choose "
                         "another with --out.",
                         self->path);
    return STAMPEDE_OK;
}

stampede_status run_folder_open(run_folder *self, const char *path, bool writes,
                                stampede_error *error) {
    TRY(name_files(self, path, error));
    if (writes)
        TRY(hold(self, error));
    self->had_checkpoint = path_exists(self->checkpoint);
    return STAMPEDE_OK;
}

stampede_status run_folder_claim(run_folder *self, stampede_start start, stampede_error *error) {
    TRY(folder_make(self->path, error));
    if (!os_may(self->path, OS_READ | OS_WRITE | OS_RUN))
        return FAILED(error,
                      "%s: cannot write in this folder (%s). Change its permissions, or name "
                      "another with --out: a copy of it, to resume.",
                      self->path, strerror(errno));
    TRY(hold(self, error));
    // Another trainer may have come and gone since the folder was opened.
    const bool overtaken =
        start == STAMPEDE_START_RESUME && !self->had_checkpoint && path_exists(self->checkpoint);
    TRY(run_folder_check(self, overtaken ? STAMPEDE_START_NEW : start, error));
    file_remove_partial(self->checkpoint); // the others' go when they are first written
    return STAMPEDE_OK;
}

static stampede_status write_config(const run_folder *self, const config_file *config,
                                    stampede_error *error) {
    text yaml = {0};
    text_add(&yaml, RUN_MARK);
    config_write_settings(config, self->path, &yaml);
    const stampede_status status = file_replace_text(self->config, &yaml, error);
    text_destroy(&yaml);
    return status;
}

static stampede_status write_metrics(run_folder *self, const history *past, int first_row,
                                     stampede_error *error) {
    text csv = {0};
    history_write_csv(past, first_row, &csv);
    const stampede_status status =
        (first_row == 0 ? file_replace_text : file_append_text)(self->metrics, &csv, error);
    text_destroy(&csv);
    self->rows_written = status == STAMPEDE_OK ? past->rows : self->rows_written;
    return status;
}

// Ask before a write, so as not to wait for the file, and after a failure, which it may explain.
static bool puts_off(run_folder *self, const char *path) {
    const bool is_held = os_is_held(path, path != self->metrics);
    self->is_behind |= is_held;
    return is_held;
}

stampede_status run_folder_save_champion(run_folder *self, const archive *champion,
                                         const char *path, bool can_wait, stampede_error *error) {
    if (can_wait && puts_off(self, path))
        return STAMPEDE_OK;
    const stampede_status status = store_write(champion, path, error);
    return status != STAMPEDE_OK && can_wait && puts_off(self, path) ? STAMPEDE_OK : status;
}

stampede_status run_folder_save(run_folder *self, const archive *checkpoint,
                                const archive *champion, const config_file *config,
                                const history *past, stampede_error *error) {
    if (checkpoint)
        TRY(store_write(checkpoint, self->checkpoint, error));
    self->is_resumable = true;
    const bool can_wait = checkpoint && self->is_in_step;
    if (!self->is_in_step) {
        // An older run's champion must not pass for this one's.
        if (checkpoint)
            os_remove_file(self->best);
        for (int i = 0; checkpoint && i < self->role_count; i++)
            os_remove_file(self->role_files[i]);
        if (config)
            TRY(write_config(self, config, error));
        TRY(write_metrics(self, past, 0, error));
        self->is_in_step = true;
    } else if (!checkpoint && self->rows_written < past->rows) {
        TRY(write_metrics(self, past, self->rows_written, error));
    }
    return run_folder_save_champion(self, champion, self->best, can_wait, error);
}

stampede_status run_folder_add_row(run_folder *self, const history *past, stampede_error *error) {
    if (!self->is_in_step || puts_off(self, self->metrics))
        return STAMPEDE_OK;
    const stampede_status status = write_metrics(self, past, self->rows_written, error);
    return status != STAMPEDE_OK && puts_off(self, self->metrics) ? STAMPEDE_OK : status;
}

void run_folder_close(run_folder *self) {
    os_unlock(&self->lock);
    arena_destroy(&self->pool);
    *self = (run_folder){0};
}

bool run_folder_owns_champion(const char *path) {
    run_folder around = {0};
    stampede_error ignored;
    const char *folder = path_folder(&around.pool, path);
    const bool owned = folder && name_files(&around, folder, &ignored) == STAMPEDE_OK &&
                       holds_run(&around) &&
                       (path_same_file(path, around.best) || holds_role(path));
    run_folder_close(&around);
    return owned;
}
