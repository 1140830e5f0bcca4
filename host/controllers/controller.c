#include "host/controllers/controller.h"

#include <math.h>
#include <string.h>

const controller_kind *const controller_kinds[] = {
    &mlp_kind, &fuzzy_kind, &qtable_kind, &vector_kind, &tree_kind, &behaviour_kind, NULL};

const config_key controller_keys[] = {
    {"decision_ticks", KEY_INTEGER, .offset = offsetof(controller, decision_ticks), "1", 1,
     MAX_DECISION_TICKS, .help = "Ticks for which each action is held."},
    {0},
};

stampede_status controller_start(controller *self, const controller_kind *kind, const char *name,
                                 stampede_error *error) {
    self->kind = kind;
    self->name = arena_format(&self->pool, "%s", name);
    self->detail = arena_take(&self->pool, 1, kind->detail_size);
    self->decision_ticks = 1;
    return self->name && self->detail ? STAMPEDE_OK : NO_MEMORY(error);
}

stampede_status controller_make_genes(controller *self, int64_t count, stampede_error *error) {
    if (count > MAX_GENES)
        return BAD_INPUT(error,
                         "the controller would have %s genes; the limit is %s. Make it smaller.",
                         show_count((uint64_t)count).chars, show_count(MAX_GENES).chars);
    self->gene_count = self->value_count = (int)count;
    self->genes = arena_take(&self->pool, (size_t)count, sizeof *self->genes);
    self->gene_specs = arena_take(&self->pool, (size_t)count, sizeof *self->gene_specs);
    return self->genes && self->gene_specs ? STAMPEDE_OK : NO_MEMORY(error);
}

stampede_status controller_choose_senses(controller *self, const name_list *wanted,
                                         const port_list *offered, stampede_error *error) {
    for (int i = 0; i < (wanted->count > 0 ? wanted->count : offered->count); i++) {
        const int sense = wanted->count > 0 ? port_find(offered, wanted->values[i]) : i;
        if (sense < 0)
            return port_refuse(offered, "sense", wanted->values[i], error);
        if (port_find(&self->senses, offered->items[sense].name) >= 0)
            return BAD_INPUT(error, "the sense '%s' is listed twice. Keep one.",
                             offered->items[sense].name);
        TRY(port_add(&self->pool, &self->senses, &offered->items[sense], error));
    }
    return STAMPEDE_OK;
}

stampede_status controller_take_actions(controller *self, const port_list *offered,
                                        stampede_error *error) {
    for (int i = 0; i < offered->count; i++)
        TRY(port_add(&self->pool, &self->actions, &offered->items[i], error));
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
    const config_key *const tables[] = {config_kind_keys, controller_keys, kind->keys, NULL};
    TRY(config_check_keys(config, "controller", tables, error));
    TRY(controller_start(self, kind, config->name, error));
    TRY(config_take_all(config, "controller", controller_keys, self, error));
    TRY(config_take_all(config, "controller", kind->keys, self->detail, error));
    self->tick_seconds = task->tick_seconds;
    TRY(kind->create(self, config, task, error));
    if (kind->take_sections)
        TRY(kind->take_sections(self, config, error));
    return controller_check_fit(self, task, error);
}

void controller_save(const controller *self, const float *genes, archive *store,
                     const char *group) {
    archive_add_text(store, group, "kind", self->kind->name);
    archive_add_integer(store, group, "decision_ticks", self->decision_ticks);
    archive_add_real(store, group, "tick_seconds", self->tick_seconds);
    ports_save(&self->senses, "edges", store, archive_group(store, "%s/senses", group));
    ports_save(&self->actions, "choices", store, archive_group(store, "%s/actions", group));
    self->kind->save(self, genes, store, group);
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
    TRY(controller_start(self, *kind, store->name, error));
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
    self->genes_are_set = true;
    return self->kind->load(self, store, group, error);
}

void controller_destroy(controller *self) {
    for (int i = 0; i < self->part_count; i++)
        controller_destroy(&self->parts[i]);
    arena_destroy(&self->pool);
    *self = (controller){0};
}

static stampede_status check_fit(const controller *self, const task_ports *task,
                                 stampede_error *error) {
    for (int i = 0; i < self->senses.count; i++) {
        if (port_find(&task->senses, self->senses.items[i].name) < 0)
            return port_refuse(&task->senses, "sense", self->senses.items[i].name, error);
    }
    for (int i = 0; i < self->actions.count; i++) {
        if (port_find(&task->actions, self->actions.items[i].name) < 0)
            return port_refuse(&task->actions, "action", self->actions.items[i].name, error);
    }
    for (int i = 0; i < task->actions.count; i++) {
        if (port_find(&self->actions, task->actions.items[i].name) < 0)
            return BAD_INPUT(error,
                             "the controller does not set the task's action '%s'. Add that output, "
                             "or use a controller made for this task.",
                             task->actions.items[i].name);
    }
    return STAMPEDE_OK;
}

stampede_status controller_check_fit(const controller *self, const task_ports *task,
                                     stampede_error *error) {
    return error_at(check_fit(self, task, error), error, self->name);
}

void controller_drop_derived(archive *store) {
    int kept = 0;
    for (int i = 0; i < store->count; i++) {
        const char *name = store->arrays[i].name;
        if (strstr(name, "controller/") != name ||
            !(strstr(name, "/program/") || strstr(name, "/answers/")))
            store->arrays[kept++] = store->arrays[i];
    }
    store->count = kept;
}

uint64_t controller_digest(const controller *self, const float *genes) {
    archive store = {0};
    controller_save(self, genes, &store, "controller");
    controller_drop_derived(&store);
    const uint64_t digest = archive_digest(&store);
    archive_destroy(&store);
    return digest;
}

bool controller_suits_lanes(const controller *self) {
    bool suits = !self->kind->length;
    for (int i = 0; i < self->part_count; i++)
        suits = suits && controller_suits_lanes(&self->parts[i]);
    return suits;
}

size_t controller_length(const controller *self, const float *genes) {
    return self->kind->length ? self->kind->length(self, genes) : (size_t)self->gene_count;
}

bool controller_genes_are_legal(const controller *self, const float *genes) {
    for (int i = 0; self->gene_specs && i < self->gene_count; i++) {
        const gene_spec *spec = &self->gene_specs[i];
        if (!(genes[i] >= spec->low && genes[i] <= spec->high) ||
            (spec->is_integer && genes[i] != floorf(genes[i])))
            return false;
    }
    return true;
}

void controller_express(const controller *self, const float *genes, float *values) {
    if (self->kind->express)
        self->kind->express(self, genes, values);
    else
        memcpy(values, genes, (size_t)self->gene_count * sizeof *genes);
}
