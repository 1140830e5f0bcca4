#include "host/controllers/controller.h"

#include <math.h>
#include <string.h>

#include "host/base/file.h"
#include "host/controllers/human.h"
#include "host/store/store.h"

const config_key controller_keys[] = {
    {"decision_ticks", KEY_INTEGER, .offset = offsetof(controller, decision_ticks), "1", 1,
     MAX_DECISION_TICKS, .help = "Ticks for which each action is held."},
    {"actions", KEY_NAMES, .offset = offsetof(controller, wanted_actions),
     .help = "The [actions](../kinds/controllers.md#choosing-senses-and-actions) that it sets; all "
             "of the task's if none are listed. The others keep the value nearest to 0."},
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
    const name_list all = {(const char *[]){"*"}, 1};
    int places[MAX_PORTS], count;
    TRY(ports_select(offered, "sense", wanted->count > 0 ? wanted : &all, places, &count, error));
    for (int i = 0; i < count; i++)
        TRY(port_add(&self->pool, &self->senses, &offered->items[places[i]], error));
    return STAMPEDE_OK;
}

stampede_status controller_take_actions(controller *self, const port_list *offered,
                                        stampede_error *error) {
    for (int i = 0; i < offered->count; i++)
        TRY(port_add(&self->pool, &self->actions, &offered->items[i], error));
    return STAMPEDE_OK;
}

void controller_save(const controller *self, const float *genes, archive *store,
                     const char *group) {
    archive_add_text(store, group, "kind", self->kind->name);
    archive_add_integer(store, group, "decision_ticks", self->decision_ticks);
    archive_add_real(store, group, "tick_seconds", self->tick_seconds);
    ports_save(&self->senses, "edges", store, archive_group(store, "%s/senses", group));
    ports_save(&self->actions, "choices", store, archive_group(store, "%s/actions", group));
    if (self->resting.count > 0)
        ports_save(&self->resting, "choices", store, archive_group(store, "%s/resting", group));
    human_save(self, store, group);
    self->kind->save(self, genes, store, group);
}

void controller_save_copy(const controller *self, const float *genes, archive *store,
                          const char *group) {
    const int first = store->count;
    controller_save(self, genes, store, group);
    for (named_array *array = store->arrays + first; array < store->arrays + store->count;
         array++) {
        array->data = arena_copy(&store->pool, array->data ? array->data : "", array_bytes(array));
        store->failed |= !array->data;
    }
}

stampede_status controller_own_ports(const controller *self, arena *pool, task_ports *ports,
                                     stampede_error *error) {
    *ports = (task_ports){.actions = self->actions, self->tick_seconds};
    for (int i = 0; i < self->senses.count; i++)
        TRY(port_add(pool, &ports->senses, &self->senses.items[i], error));
    return error_at(masks_add_flags(pool, &self->actions, &ports->senses, error), error,
                    self->name);
}

void controller_emit(const controller *self, const float *known, bool tiled, int shown, text *out) {
    human_emit_senses(self, out);
    if (tiled)
        self->kind->emit_tiled(self, out);
    else
        self->kind->emit(self, known, out);
    char outputs[32] = "out";
    if (self->kind->layers)
        format_into(outputs, sizeof outputs, "units_%d", self->kind->layers(self).count);
    if (shown > 0)
        text_add(out, "    for (int i = 0; i < %d; i++)\n        outputs[i] = %s[i];\n", shown,
                 outputs);
    for (int i = 0; i < self->actions.count; i++) {
        char variable[32];
        format_into(variable, sizeof variable, "out[%d]", i);
        if (self->kind->gives_any_number && !self->raw)
            port_emit_nearest(&self->actions.items[i], variable, out);
        if (self->actions.items[i].mask && !self->kind->heeds_masks)
            mask_emit_nearest(&self->actions.items[i], variable, "in",
                              self->senses.count + masks_first_flag(&self->actions, i), "", out);
    }
    human_emit_actions(self, out);
}

void controller_describe(const controller *self, text *out) {
    if (self->limits) {
        text_add(out, "human limits: ");
        human_describe(self, out);
        text_add(out, "\n");
    }
    self->kind->describe(self, out);
}

bool path_suits_kind(const char *path, const controller_kind *kind) {
    for (const char *const *ending = kind->endings; ending && *ending; ending++) {
        if (path_ends_with(path, *ending))
            return !path_is_folder(path);
    }
    return false;
}

stampede_status controller_read_stored(archive *store, const char *path, stampede_error *error) {
    if (!path_is_folder(path))
        return store_read(store, path, error);
    const char *champion = path_join(&store->pool, path, "best.h5");
    if (!champion)
        return NO_MEMORY(error);
    if (!path_exists(champion))
        return BAD_INPUT(error,
                         "%s: this folder holds no best.h5. Name a run folder, an .h5 "
                         "controller or an .fll or .fcl rule base.",
                         path);
    return store_read(store, champion, error);
}

bool controller_uses_file(const controller *self, const char *path) {
    return path_same_file(self->name, path) ||
           (self->kind->reads_file && self->kind->reads_file(self, path));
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
        const port *own = &self->actions.items[i];
        const int place = port_find(&task->actions, own->name);
        if (place < 0)
            return port_refuse(&task->actions, "action", own->name, error);
        const port *offered = &task->actions.items[place];
        if (own->mask && !(offered->mask && same_name(own->mask, offered->mask) &&
                           ports_allow_the_same(own, offered)))
            return BAD_INPUT(error,
                             "the controller's action '%s' has the mask '%s', and the task has "
                             "none of that name for the same choices. Restore it, or train a "
                             "controller for this task, with --from if you like.",
                             own->name, own->mask);
    }
    for (int i = 0; i < task->actions.count; i++) {
        if (port_find(&self->actions, task->actions.items[i].name) < 0 &&
            port_find(&self->resting, task->actions.items[i].name) < 0)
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
