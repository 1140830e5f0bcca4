#include "host/train/run_inputs.h"

#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/controllers/meaning.h"

// ---- Recording

// Comments, indentation and blank lines alter no result, unless the task reads its line numbers.
static stampede_status digest_code(const task_file *file, bool reads_lines, int64_t *digest,
                                   stampede_error *error) {
    text code = {0};
    text_add_bytes(&code, file->content, strlen(file->content));
    const stampede_status status = text_status(&code, error);
    if (code.chars && !reads_lines) {
        blank_comments(code.chars);
        *digest = (int64_t)(digest_add_words(0, code.chars) >> 1);
    } else {
        *digest = (int64_t)(digest_add(0, code.chars, code.length) >> 1);
    }
    text_destroy(&code);
    return status;
}

stampede_status run_inputs_take(run_inputs *self, const experiment *plan, stampede_error *error) {
    text settings = {0};
    for (int i = 0; i < plan->config.setting_count; i++) {
        const config_setting *setting = &plan->config.settings[i];
        if (!setting->free_on_resume)
            text_add(&settings, "%s: %s\n", setting->key, setting->value);
    }
    archive_add_built_text(&self->record, "run", "settings", &settings);
    // A built-in task is known by its name alone, so that a later release may edit its source.
    if (!plan->world.task.built_in) {
        const task_file *files = plan->world.task.code.files;
        const size_t count = (size_t)plan->world.task.code.file_count;
        bool reads_lines = false;
        for (size_t i = 0; i < count; i++)
            reads_lines |= strstr(files[i].content, "__LINE__") != NULL;
        int64_t *digests = arena_take(&self->record.pool, count, sizeof *digests);
        for (size_t i = 0; digests && i < count; i++)
            TRY(digest_code(&files[i], reads_lines, &digests[i], error));
        archive_add_vector(&self->record, "run", "task_digests", ARRAY_INT64, digests, count);
    }
    return self->record.failed ? NO_MEMORY(error) : STAMPEDE_OK;
}

void run_inputs_destroy(run_inputs *self) {
    archive_destroy(&self->record);
}

// ---- Comparing

stampede_status run_inputs_read_settings(const archive *checkpoint, config_file *settings,
                                         stampede_error *error) {
    char *lines;
    TRY(config_parse_stored(settings, checkpoint, "run", "settings", &lines, error));
    for (char *line; (line = next_line(&lines));) {
        char *colon = strstr(line, ": ");
        if (!colon)
            continue;
        *colon = '\0';
        ARENA_ADD(&settings->pool, settings->settings, settings->setting_count, error,
                  (config_setting){line, colon + 2});
    }
    return STAMPEDE_OK;
}

const config_setting *setting_find(const config_file *config, const char *key) {
    for (int i = 0; i < config->setting_count; i++) {
        if (strcmp(config->settings[i].key, key) == 0)
            return &config->settings[i];
    }
    return NULL;
}

typedef struct {
    const experiment *plan;
    const archive *checkpoint;
    config_file settings, world; // the checkpoint's
    text changes;                // each starts with "; "
} comparison;

// A file comes before those that it includes, so the first that differs is one that was edited.
static stampede_status compare_task(comparison *self, const run_inputs *now,
                                    stampede_error *error) {
    const scenario *world = &self->plan->world;
    if (world->task.built_in || scenario_stored_is_built_in(self->checkpoint)) {
        bool same;
        char *name;
        TRY(scenario_is_stored_task(world, self->checkpoint, &same, error));
        TRY(archive_get_text(self->checkpoint, "scenario", "task", &self->world.pool, &name,
                             error));
        if (!same)
            text_add(&self->changes, "; task was %s and is now %s", name, world->task_name);
        return STAMPEDE_OK;
    }
    named_array stored = {"task_digests", ARRAY_INT64, 1, {ANY_LENGTH}, NULL};
    TRY(archive_get(self->checkpoint, "run", &stored, error));
    const int64_t *digests = archive_find(&now->record, "run", "task_digests")->data;
    for (size_t i = 0; i < (size_t)world->task.code.file_count; i++) {
        if (i == stored.shape[0] || digests[i] != ((const int64_t *)stored.data)[i]) {
            text_add(&self->changes, "; the task's code in %s has changed",
                     world->task.code.files[i].path);
            break;
        }
    }
    return STAMPEDE_OK;
}

// Gives a key of the run's that the config does not have at all, or null.
static const char *compare_settings(comparison *self) {
    const char *unknown = NULL;
    for (int i = 0; i < self->settings.setting_count; i++) {
        const config_setting *before = &self->settings.settings[i];
        const config_setting *now = setting_find(&self->plan->config, before->key);
        unknown = now ? unknown : before->key;
        if (now && !now->free_on_resume && strcmp(now->value, before->value) != 0)
            text_add(&self->changes, "; %s was %s and is now %s", now->key, before->value,
                     now->value);
    }
    return unknown;
}

// Both are written afresh for the comparison, so it does not matter which release stored one.
static bool same_opponent(const controller *now, const archive *store, int index) {
    char group[64];
    format_into(group, sizeof group, "scenario/opponent_%d", index);
    controller before = {0};
    stampede_error ignored;
    const bool same =
        controller_load(&before, store, group, &ignored) == STAMPEDE_OK &&
        controller_meaning(now, now->genes) == controller_meaning(&before, before.genes);
    controller_destroy(&before);
    return same;
}

static void compare_opponents(comparison *self) {
    const scenario *world = &self->plan->world;
    const config_entry *stored = config_find(&self->world, "", "opponents");
    const int count = stored ? stored->count : 0;
    if (count != world->opponent_count)
        text_add(&self->changes, "; the number of opponents was %d and is now %d", count,
                 world->opponent_count);
    for (int i = 0; count == world->opponent_count && i < count; i++) {
        if (!same_opponent(&world->opponents[i], self->checkpoint, i))
            text_add(&self->changes, "; opponent %d has changed (%s)", i + 1,
                     world->opponent_paths.values[i]);
    }
}

static bool is_stored_grid(const number_grid *grid, const archive *checkpoint, const char *path) {
    const char *colon = strchr(path, ':');
    const named_array *before = colon ? archive_find(checkpoint, "scenario", colon + 1) : NULL;
    return before && before->type == ARRAY_FLOAT32 && before->shape[0] == (uint64_t)grid->height &&
           before->shape[1] == (uint64_t)grid->width &&
           memcmp(before->data, grid->cells, array_bytes(before)) == 0;
}

// By name, since a later release's task may have more parameters. Walls and routes follow from
// these.
static void compare_grids(comparison *self) {
    const task_spec *task = &self->plan->world.task;
    for (int i = 0; i < task->parameter_count; i++) {
        const task_parameter *now = &task->parameters[i];
        if (now->key.type != KEY_PATH || now->origin != GRID_FROM_FILE)
            continue;
        const config_entry *entry = config_find(&self->world, "parameters", now->key.name);
        // The checkpoint has `null` for no file.
        const int count =
            entry && entry->count > 0 && strchr(entry->values[0], ':') ? entry->count : 0;
        int same = 0;
        while (same < count && same < now->paths.count &&
               is_stored_grid(&now->grids[same], self->checkpoint, entry->values[same]))
            same++;
        if (same < count || same < now->paths.count)
            text_add(&self->changes, "; the grid '%s' has changed (%s)", now->key.name,
                     same < now->paths.count ? now->paths.values[same] : "no file");
    }
}

static stampede_status compare(comparison *self, const run_inputs *now, bool same_controller,
                               stampede_error *error) {
    text *changes = &self->changes;
    TRY(run_inputs_read_settings(self->checkpoint, &self->settings, error));
    TRY(scenario_stored_config(self->checkpoint, &self->world, error));
    TRY(compare_task(self, now, error));
    const char *unknown = compare_settings(self);
    compare_opponents(self);
    compare_grids(self);
    // Any change above may bring these with it.
    if (changes->length == 0 && unknown)
        return BAD_INPUT(error,
                         "%s: this run has the setting %.200s, which is unknown here. Resume it "
                         "with the Stampede that saved it, or a newer one.",
                         self->checkpoint->name, unknown);
    if (changes->length == 0 && !same_controller)
        text_add(changes, "; the controller in %s has changed", self->plan->trainee.name);
    TRY(text_status(changes, error));
    return changes->length > 0 ? refuse_change(self->checkpoint, changes->chars + 2, error)
                               : STAMPEDE_OK;
}

stampede_status run_inputs_compare(const run_inputs *self, const experiment *plan,
                                   const archive *checkpoint, bool same_controller,
                                   stampede_error *error) {
    comparison both = {plan, checkpoint};
    const stampede_status status = compare(&both, self, same_controller, error);
    text_destroy(&both.changes);
    config_destroy(&both.settings);
    config_destroy(&both.world);
    return status;
}

stampede_status refuse_change(const archive *checkpoint, const char *change,
                              stampede_error *error) {
    return BAD_INPUT(error,
                     "%s: this run cannot resume, because %.1200s. Undo that (the config.yaml "
                     "beside it has the run's own settings), or start another run from its "
                     "champion, with --from and --out.",
                     checkpoint->name, change);
}
