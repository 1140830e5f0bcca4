#include "host/train/subject.h"

#include <string.h>

#include "host/base/file.h"
#include "host/controllers/human.h"
#include "host/controllers/kinds.h"
#include "host/controllers/meaning.h"

static stampede_status set_path(config_file *config, const char *key, const char *path,
                                stampede_error *error) {
    text setting = {0};
    text_add(&setting, "%s=", key);
    text_add_quoted(&setting, path);
    stampede_status status = text_status(&setting, error);
    if (status == STAMPEDE_OK)
        status = config_override(config, (const char *const[]){setting.chars, NULL}, error);
    text_destroy(&setting);
    return status;
}

// Only a run's config knows where a user's task file is. All else comes from the controller file,
// since the opponents and grids that the config names may have changed since.
static stampede_status find_task(config_file *run, const char *folder, config_file *world,
                                 stampede_error *error) {
    const char *path = path_join(&run->pool, folder, "config.yaml");
    if (path && !path_exists(path))
        return BAD_INPUT(error,
                         "%s: this file is gone, and only it says where the run's task is. Pass "
                         "the task's config with --config.",
                         path);
    TRY(path ? config_read(run, path, error) : NO_MEMORY(error));
    const config_entry *entry = config_find(run, "", "task");
    const char *task =
        entry && entry->count == 1 ? path_join(&run->pool, folder, entry->values[0]) : NULL;
    if (!task || !path_exists(task))
        return BAD_INPUT(error,
                         "%s: the run's task file is not there. Mend the path, or pass the "
                         "task's config with --config.",
                         config_where(run, "", "task"));
    return set_path(world, "task", task, error);
}

stampede_status subject_take_stored_world(subject *self, const char *folder,
                                          const char *const *settings, stampede_error *error) {
    TRY(scenario_stored_config(&self->file, &self->plan.config, error));
    if (folder && !scenario_stored_is_built_in(&self->file)) {
        config_file run = {0};
        const stampede_status status = find_task(&run, folder, &self->plan.config, error);
        config_destroy(&run);
        TRY(status);
    }
    TRY(config_override(&self->plan.config, settings, error));
    return experiment_take(&self->plan, &self->file, error);
}

static stampede_status add_notice(controller *control, const char *line, stampede_error *error) {
    control->notice =
        line ? arena_format(&control->pool, "%s%s%s", control->notice ? control->notice : "",
                            control->notice ? "\n" : "", line)
             : NULL;
    return control->notice ? STAMPEDE_OK : NO_MEMORY(error);
}

static stampede_status note_missing_masks(subject *self, const char *path, stampede_error *error) {
    controller *control = &self->controller;
    const task_spec *task = &self->plan.world.task;
    for (int i = 0; i < task->mask_count; i++) {
        const int place = port_find(&control->actions, task->masks[i].action);
        if (place >= 0 && !control->actions.items[place].mask)
            return add_notice(
                control,
                arena_format(&control->pool,
                             "warning: %s was made without the mask '%s'. In the task a forbidden "
                             "choice becomes the nearest allowed one, but not in a game or an "
                             "export. Train on from it with --from.",
                             path, task->masks[i].name),
                error);
    }
    return STAMPEDE_OK;
}

static stampede_status note_other_task(subject *self, const char *path, stampede_error *error) {
    controller *control = &self->controller;
    bool same = true;
    if (archive_find(&self->file, "scenario", "task"))
        TRY(scenario_is_stored_task(&self->plan.world, &self->file, &same, error));
    if (same)
        return STAMPEDE_OK;
    return add_notice(
        control,
        arena_format(&control->pool,
                     "note: %s is not the task that %s was trained on, or has changed",
                     self->plan.world.task_name, path),
        error);
}

static bool has_values(const config_file *config, const char *key) {
    const config_entry *entry = config_find(config, "", key);
    return entry && entry->count > 0;
}

// A role's champion has its seats, and the other roles' champions, in its own file.
static stampede_status seat_as_stored(subject *self, const char *path, stampede_error *error) {
    static const char *const keys[] = {"learner_seats", "opponents"};
    config_file *config = &self->plan.config;
    // The config's own are guests, which have no seats.
    if (has_values(config, keys[1]) && !config_find(config, "", keys[1])->overrides)
        config_remove(config, keys[1]);
    if (has_values(config, keys[0]) && has_values(config, keys[1]))
        return STAMPEDE_OK;
    if (controller_read_stored(&self->seated, path, error) != STAMPEDE_OK ||
        !archive_find(&self->seated, "champion", "role") ||
        archive_find(&self->seated, "league", "origins"))
        return BAD_INPUT(error,
                         "%s: this is no role's champion, so the roles of %s do not say where it "
                         "sits. Name a run's ROLE.h5, or add --set learner_seats=[...] and --set "
                         "opponents=[...].",
                         path, config->name);
    config_file stored = {0};
    stampede_status status = scenario_stored_config(&self->seated, &stored, error);
    for (int i = 0; status == STAMPEDE_OK && i < COUNT_OF(keys); i++) {
        if (!has_values(config, keys[i]))
            status = config_copy_entry(config, &stored, keys[i], error);
    }
    config_destroy(&stored);
    return status;
}

// A league has no fixed opponents, so unless the config names some, the controller meets itself or
// the other roles.
static stampede_status read_config(subject *self, const char *path, const char *name,
                                   const char *const *settings, stampede_error *error) {
    config_file *config = &self->plan.config;
    bool in_league;
    TRY(config_read(config, name, error));
    TRY(config_override(config, settings, error));
    TRY(league_is_wanted(config, &in_league, error));
    if (config_first_within(config, "roles"))
        TRY(seat_as_stored(self, path, error));
    else if (in_league && !has_values(config, "opponents"))
        TRY(set_path(config, "opponents", path, error));
    config_remove(config, "league");
    config_remove(config, "roles");
    return experiment_take(&self->plan, self->seated.count > 0 ? &self->seated : NULL, error);
}

static stampede_status note_role(subject *self, const char *path, stampede_error *error) {
    char *name = "";
    if (path_is_folder(path) && archive_find(&self->file, "champion", "role"))
        TRY(archive_get_text(&self->file, "champion", "role", &self->controller.pool, &name,
                             error));
    if (!name[0])
        return STAMPEDE_OK;
    return add_notice(&self->controller,
                      arena_format(&self->controller.pool,
                                   "note: this is the run's first role, %s. Each role's champion "
                                   "is a file of its name, such as %s.h5.",
                                   name, name),
                      error);
}

// Text cannot hold human limits, so it has the config's. A controller that does not know how long a
// tick is has the world's, once limits need that.
static stampede_status take_limits(subject *self, stampede_error *error) {
    controller *control = &self->controller;
    const bool is_text = self->file.count == 0;
    const float own = control->tick_seconds;
    if (!(own > 0.0f))
        control->tick_seconds = self->plan.world.task.ports.tick_seconds;
    TRY(human_take(control, &self->plan.config, !is_text, error));
    if (!control->limits)
        control->tick_seconds = own;
    if (!control->limits || !is_text)
        return STAMPEDE_OK;
    text shown = {0};
    human_describe(control, &shown);
    const char *line = arena_format(&control->pool, "note: %s has the config's human limits: %s",
                                    control->name, text_string(&shown));
    text_destroy(&shown);
    return add_notice(control, line, error);
}

stampede_status subject_open(subject *self, const char *path, const char *config,
                             const char *const *settings, stampede_error *error) {
    const task_ports *ports = &self->plan.world.task.ports;
    if (config)
        TRY(read_config(self, path, config, settings, error));
    TRY(controller_open_as(&self->controller, path, self->dialect, config ? ports : NULL,
                           &self->file, error));
    if (!config && !archive_find(&self->file, "scenario", "config"))
        return BAD_INPUT(error, "%s: this controller names no task. Pass a config with --config.",
                         path);
    const char *run = path_without_cell(&self->file.pool, path);
    if (!config)
        TRY(subject_take_stored_world(self, path_is_folder(run) ? run : NULL, settings, error));
    TRY(controller_check_fit(&self->controller, ports, error));
    TRY(take_limits(self, error));
    TRY(note_missing_masks(self, path, error));
    TRY(note_role(self, path, error));
    return note_other_task(self, path, error);
}

void subject_save_world(const subject *self, archive *out) {
    scenario_save(&self->plan.world, out);
    archive_copy_group(&self->file, "champion/role", out);
}

void subject_take_source(subject *self, const char *path) {
    const controller *stored = &self->controller;
    path = path_without_cell(&self->run.pool, path);
    const char *folder = path_is_folder(path) ? path : path_folder(&self->run.pool, path);
    const char *config = folder ? path_join(&self->run.pool, folder, "config.yaml") : NULL;
    controller source = {0};
    stampede_error ignored;
    task_ports ports;
    bool has_ports = controller_own_ports(stored, &self->run.pool, &ports, &ignored) == STAMPEDE_OK;
    ports.actions = (port_list){0};
    for (int i = 0; has_ports && i < stored->actions.count + stored->resting.count; i++) {
        const int rest = i - stored->actions.count;
        const port *action = rest < 0 ? &stored->actions.items[i] : &stored->resting.items[rest];
        has_ports = port_add(&self->run.pool, &ports.actions, action, &ignored) == STAMPEDE_OK;
    }
    if (has_ports && config && archive_find(&self->file, "champion", "learner") &&
        config_read(&self->run, config, &ignored) == STAMPEDE_OK &&
        controller_create(&source, &self->run, &ports, &ignored) == STAMPEDE_OK &&
        source.kind == stored->kind && source.gene_count == stored->gene_count &&
        controller_genes_are_legal(&source, stored->genes) &&
        controller_meaning(&source, stored->genes) == controller_meaning(stored, stored->genes)) {
        memcpy(source.genes, stored->genes, (size_t)source.gene_count * sizeof *source.genes);
        self->stored = self->controller; // the source may borrow from its ports
        self->controller = source;
    } else {
        controller_destroy(&source);
    }
}

void subject_close(subject *self) {
    config_destroy(&self->run);
    controller_destroy(&self->stored);
    experiment_destroy(&self->plan);
    controller_destroy(&self->controller);
    archive_destroy(&self->file);
    archive_destroy(&self->seated);
}
