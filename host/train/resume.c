#include "host/train/resume.h"

#include <string.h>

#include "host/base/file.h"
#include "host/config/paths.h"
#include "host/store/store.h"
#include "host/train/run_inputs.h"

// How the config, read on its own, falls short of the run.
typedef struct {
    arena pool;
    text notes;
    config_setting *added; // keys that it sets and the run has never had
    int added_count;
} gaps;

static bool sets_key(const config_file *config, const char *key) {
    char section[64];
    format_into(section, sizeof section, "%.*s", (int)strcspn(key, "."), key);
    return config_find(config, "", key) ||
           (path_ends_with(key, ".kind") && config_find(config, "", section));
}

static stampede_status put_entry(config_file *config, const config_entry *entry,
                                 stampede_error *error) {
    config_remove(config, entry->key);
    ARENA_ADD(&config->pool, config->entries, config->entry_count, error, *entry);
    return STAMPEDE_OK;
}

// Leaves among the run's entries those that the config lacks. One that has its default stays too,
// since the default may be another kind's.
static void find_unset(earlier_run *earlier, const config_file *config, gaps *found) {
    config_file *run = &earlier->settings;
    for (int i = 0; i < run->setting_count; i++) {
        const config_setting *before = &run->settings[i];
        const config_setting *now = setting_find(config, before->key);
        if (sets_key(config, before->key) || (now && now->free_on_resume))
            config_remove(run, before->key);
        else if (!now || strcmp(now->value, before->value) != 0)
            text_add(&found->notes, "note: the config does not set %s, so it stays %s\n",
                     before->key, before->value);
    }
}

static stampede_status find_added(const config_file *run, const config_file *config, gaps *found,
                                  stampede_error *error) {
    for (int i = 0; i < config->setting_count; i++) {
        const config_setting *now = &config->settings[i];
        if (now->free_on_resume || setting_find(run, now->key) ||
            !config_find(config, "", now->key))
            continue;
        config_setting *added;
        ARENA_APPEND(&found->pool, found->added, found->added_count, added, error);
        *added = (config_setting){arena_format(&found->pool, "%s", now->key),
                                  arena_format(&found->pool, "%s", now->value)};
        if (!added->key || !added->value)
            return NO_MEMORY(error);
    }
    return STAMPEDE_OK;
}

// Whether the run has its own copy of the files under this key, and the config's are not all there.
static bool needs_copy(config_file *config, const config_entry *copy) {
    if (copy->count == 0 || strstr(copy->values[0], STORED_PREFIX) != copy->values[0] ||
        same_name(copy->key, "task"))
        return false;
    const config_entry *named = config_find(config, "", copy->key);
    for (int i = 0; named && i < named->count; i++) {
        const char *path = config_path_locate(&config->pool, named, named->values[i]);
        if (path && !path_exists(path_without_cell(&config->pool, path)))
            return true;
    }
    return !named;
}

static bool lacks_files(const earlier_run *earlier, config_file *config) {
    for (int i = 0; i < earlier->world.entry_count; i++) {
        if (needs_copy(config, &earlier->world.entries[i]))
            return true;
    }
    return false;
}

// Whether the learner has a default of its own for a key that is newer than the run.
static bool has_new_default(const config_file *run, const config_file *config) {
    for (const config_default *each = config->defaults; each && each->key; each++) {
        if (!setting_find(run, each->key))
            return true;
    }
    return false;
}

static void forget(experiment *plan) {
    experiment_destroy(plan);
    memset(plan, 0, sizeof *plan);
}

static stampede_status read_filled(earlier_run *earlier, experiment *plan,
                                   const stampede_train_options *options, gaps *found,
                                   stampede_error *error) {
    config_file *config = &plan->config;
    forget(plan);
    TRY(config_read(config, options->config, error));
    TRY(config_override(config, options->settings, error));
    for (int i = 0; i < found->added_count; i++)
        config_remove(config, found->added[i].key);
    for (int i = 0; i < earlier->settings.entry_count; i++) {
        if (!sets_key(config, earlier->settings.entries[i].key))
            TRY(put_entry(config, &earlier->settings.entries[i], error));
    }
    for (int i = 0; i < earlier->world.entry_count; i++) {
        const config_entry *copy = &earlier->world.entries[i];
        if (!needs_copy(config, copy))
            continue;
        TRY(put_entry(config, copy, error));
        earlier->lends_files = true;
        text_add(&found->notes,
                 "note: the files for %s are not there, so the checkpoint's copy is used\n",
                 copy->key);
    }
    config->ignores_defaults = true; // the run has said what it took from them
    return experiment_take(plan, &earlier->checkpoint, error);
}

// A key that is newer than the run has the default that does what the run did.
static stampede_status check_added(const earlier_run *earlier, const config_file *config,
                                   const gaps *found, stampede_error *error) {
    for (int i = 0; i < found->added_count; i++) {
        const config_setting *wanted = &found->added[i];
        const config_setting *unset = setting_find(config, wanted->key);
        if (unset && strcmp(unset->value, wanted->value) == 0)
            continue;
        char change[512];
        format_into(change, sizeof change, "%s was not set and is now %s", wanted->key,
                    wanted->value);
        return refuse_change(&earlier->checkpoint, change, error);
    }
    return STAMPEDE_OK;
}

static stampede_status read_plan(earlier_run *earlier, experiment *plan,
                                 const stampede_train_options *options, gaps *found,
                                 stampede_error *error) {
    config_file *config = &plan->config;
    if (experiment_read(plan, options->config, options->settings, error) == STAMPEDE_OK) {
        find_unset(earlier, config, found);
        TRY(find_added(&earlier->settings, config, found, error));
        if (found->notes.length == 0 && found->added_count == 0 && !lacks_files(earlier, config) &&
            !has_new_default(&earlier->settings, config))
            return STAMPEDE_OK;
    } else if (read_filled(earlier, plan, options, found, error) == STAMPEDE_OK) {
        // It cannot be read on its own, so only now do its keys show.
        TRY(find_added(&earlier->settings, config, found, error));
        text_destroy(&found->notes);
        if (!earlier->lends_files)
            text_add(&found->notes,
                     "note: the keys that the config does not set stay as they were\n");
    }
    if (read_filled(earlier, plan, options, found, error) != STAMPEDE_OK) {
        // The config is of another run. On its own, it shows best what is wrong.
        forget(plan);
        return experiment_read(plan, options->config, options->settings, error);
    }
    TRY(check_added(earlier, config, found, error));
    TRY(text_status(&found->notes, error));
    config->notes = arena_format(&config->pool, "%s%s", config->notes ? config->notes : "",
                                 text_string(&found->notes));
    return config->notes ? STAMPEDE_OK : NO_MEMORY(error);
}

stampede_status resume_read(earlier_run *earlier, const char *checkpoint, experiment *plan,
                            const stampede_train_options *options, stampede_error *error) {
    TRY(store_read(&earlier->checkpoint, checkpoint, error));
    TRY(run_inputs_read_settings(&earlier->checkpoint, &earlier->settings, error));
    TRY(scenario_stored_config(&earlier->checkpoint, &earlier->world, error));
    gaps found = {0};
    const stampede_status status = read_plan(earlier, plan, options, &found, error);
    text_destroy(&found.notes);
    arena_destroy(&found.pool);
    return status;
}

void earlier_run_destroy(earlier_run *earlier) {
    archive_destroy(&earlier->checkpoint);
    config_destroy(&earlier->settings);
    config_destroy(&earlier->world);
}
