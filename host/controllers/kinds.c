#include "host/controllers/kinds.h"

#include <string.h>

#include "host/controllers/cells.h"
#include "host/controllers/human.h"

// One row for each kind of controller, which defines NAME_kind. The first is the default.
#define KINDS(ROW) ROW(mlp) ROW(fuzzy) ROW(qtable) ROW(vector) ROW(tree) ROW(behaviour)

#define DECLARE(name) extern const controller_kind name##_kind;
#define ADDRESS(name) &name##_kind,
KINDS(DECLARE)
const controller_kind *const controller_kinds[] = {KINDS(ADDRESS) NULL};

static const controller_kind *kind_of_path(const char *path) {
    const controller_kind *const *kind = controller_kinds;
    while (*kind && !path_suits_kind(path, *kind))
        kind++;
    return *kind;
}

static stampede_status start(controller *self, const controller_kind *kind, const char *name,
                             stampede_error *error) {
    static const controller_opener opener = {controller_open, controller_load, kind_of_path};
    self->opener = &opener;
    return controller_start(self, kind, name, error);
}

// Gives the actions that the config selects, in the task's order, and lets the others rest.
static stampede_status select_actions(controller *self, const port_list *all, port_list *selected,
                                      stampede_error *error) {
    int places[MAX_PORTS], count;
    bool wanted[MAX_PORTS] = {false};
    TRY(ports_select(all, "action", &self->wanted_actions, places, &count, error));
    for (int i = 0; i < count; i++)
        wanted[places[i]] = true;
    for (int i = 0; i < all->count; i++) {
        port action = all->items[i];
        const bool rests = count > 0 && !wanted[i];
        action.mask = rests ? NULL : action.mask;
        TRY(port_add(&self->pool, rests ? &self->resting : selected, &action, error));
    }
    return STAMPEDE_OK;
}

stampede_status controller_create(controller *self, config_file *config, const task_ports *task,
                                  stampede_error *error) {
    const char *names[COUNT_OF(controller_kinds)] = {0};
    for (int i = 0; controller_kinds[i]; i++)
        names[i] = controller_kinds[i]->name;
    int chosen;
    TRY(config_take_kind(config, "controller", names, &chosen, error));
    const controller_kind *kind = controller_kinds[chosen];
    const config_key *const tables[] = {config_kind_keys, controller_keys, kind->keys, human_keys,
                                        NULL};
    TRY(config_check_keys(config, "controller", tables, error));
    TRY(start(self, kind, config->name, error));
    TRY(config_take_all(config, "controller", controller_keys, self, error));
    TRY(config_take_all(config, "controller", kind->keys, self->detail, error));
    self->tick_seconds = task->tick_seconds;
    task_ports offered = {task->senses, .tick_seconds = task->tick_seconds};
    TRY(error_at(select_actions(self, &task->actions, &offered.actions, error), error,
                 config_where(config, "controller", "actions")));
    TRY(kind->create(self, config, &offered, error));
    if (kind->take_sections)
        TRY(kind->take_sections(self, config, error));
    TRY(human_take(self, config, false, error));
    return controller_check_fit(self, task, error);
}

stampede_status controller_load(controller *self, const archive *store, const char *group,
                                stampede_error *error) {
    if (archive_find(store, "experience", "layout"))
        return BAD_INPUT(error,
                         "%s: this is an experience file, which holds attempts and no controller. "
                         "Give it as learner.experience, or read it with h5py.",
                         store->name);
    char *name;
    TRY(archive_get_text(store, group, "kind", &self->pool, &name, error));
    const controller_kind *const *kind = controller_kinds;
    while (*kind && strcmp((*kind)->name, name) != 0)
        kind++;
    if (!*kind)
        return BAD_INPUT(error, "%s: the controller kind '%.60s' is unknown. Use a newer Stampede.",
                         store->name, name);
    TRY(start(self, *kind, store->name, error));
    TRY(archive_get_integer(store, group, "decision_ticks", 1, MAX_DECISION_TICKS,
                            &self->decision_ticks, error));
    double tick_seconds;
    TRY(archive_get_real(store, group, "tick_seconds", &tick_seconds, error));
    if (!(tick_seconds >= 0.0 && tick_seconds <= 1e30))
        return archive_refuse(store, group, "tick_seconds", "is out of range", error);
    self->tick_seconds = (float)tick_seconds;
    char inner[SEAL_NAME_SIZE];
    format_into(inner, sizeof inner, "%s/senses", group);
    TRY(ports_load(&self->pool, &self->senses, "edges", store, inner, error));
    format_into(inner, sizeof inner, "%s/actions", group);
    TRY(ports_load(&self->pool, &self->actions, "choices", store, inner, error));
    if (masks_flag_count(&self->actions) > MAX_PORTS)
        return archive_refuse(store, inner, MASK_DATASET "*", "make more than 1024 flags", error);
    format_into(inner, sizeof inner, "%s/resting", group);
    if (archive_find(store, inner, "names"))
        TRY(ports_load(&self->pool, &self->resting, "choices", store, inner, error));
    self->genes_are_set = true;
    TRY(self->kind->load(self, store, group, error));
    return human_load(self, store, group, error);
}

stampede_status controller_from_text(controller *self, const controller_kind *kind,
                                     const char *name, const char *content, const task_ports *task,
                                     stampede_error *error) {
    TRY(start(self, kind, name, error));
    return kind->read_text(self, content, NULL, task, error);
}

stampede_status controller_open(controller *self, const char *path, const task_ports *task,
                                archive *store, stampede_error *error) {
    return controller_open_as(self, path, NULL, task, store, error);
}

stampede_status controller_open_as(controller *self, const char *path, const char *dialect,
                                   const task_ports *task, archive *store, stampede_error *error) {
    const controller_kind *kind = kind_of_path(path);
    if (dialect && !same_name(dialect, "auto") && !(kind && kind->dialect))
        return BAD_INPUT(error, "%s: only an FCL file is read in a dialect. Leave that option out.",
                         path);
    if (kind) {
        TRY(start(self, kind, path, error));
        return kind->read_text(self, NULL, dialect, task, error);
    }
    TRY(cells_read_stored(store, path, controller_load, error));
    return controller_load(self, store, "controller", error);
}
