// The `behaviour` controller: states, scripts and plans from a YAML file, whose genes are the
// numbers that it gives as ranges. While it trains they are data. Once it comes from a file they
// are compiled in, with the same bits.
#include <stdlib.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/controllers/behaviour/reader.h"

static const config_key keys[] = {
    {"file", KEY_PATH, KEY_FREE_ON_RESUME, offsetof(behaviour, path),
     .help = "The YAML file that holds its states. Training tunes the ranges in it."},
    {0},
};

// It has the senses that it reads, in the task's order, and at least one. Random ties read all,
// since only what is sensed makes one episode's draws differ from another's. A stored one
// keeps those that its file lists.
static stampede_status make_ports(behaviour_reader *in) {
    controller *self = in->self;
    behaviour *own = in->own;
    int places[MAX_PORTS];
    if (in->senses.count == 0)
        TRY(reader_sense(in, UNLIMITED_PORT("tick"), places));
    bool any = false;
    for (int i = 0; i < in->senses.count; i++)
        any |= in->sense_used[i];
    for (int i = 0; i < in->senses.count; i++) {
        places[i] = self->senses.count;
        if (in->sense_used[i] || own->draw_count > 0 || in->origins[0].store || (!any && i == 0))
            TRY(port_add(&self->pool, &self->senses, &in->senses.items[i], in->error));
    }
    for (int i = 0; i < own->part_count; i++) {
        if (own->parts[i].operation == PART_SENSE)
            own->parts[i].operands[0] = places[own->parts[i].operands[0]];
    }
    if (in->actions.count == 0)
        return REFUSE(in, 1, "no state sets an action. Give one a 'do', a 'script' or a 'use'.");
    return controller_take_actions(self, &in->actions, in->error);
}

static stampede_status make_genes(controller *self, stampede_error *error) {
    const behaviour *own = self->detail;
    TRY(controller_make_genes(self, own->range_count, error));
    for (int i = 0; i < own->range_count; i++) {
        const number_range *range = &own->ranges[i];
        self->genes[i] = range->start;
        self->gene_specs[i] = (gene_spec){
            .low = range->low, range->high, 0.5f * (range->high - range->low), .fills_range = true};
    }
    self->genes_are_set = true;
    return STAMPEDE_OK;
}

// Its values are the program's, and then each part's.
static stampede_status compile(controller *self, stampede_error *error) {
    behaviour *own = self->detail;
    TRY(behaviour_compile(self, error));
    self->value_count = own->program.setup.result_count;
    for (int i = 0; i < self->part_count; i++) {
        const controller *part = &self->parts[i];
        part_place *place = &own->places[i];
        if (part->value_count > MAX_GENES - self->value_count)
            return BAD_INPUT(error,
                             "%s:1: the controllers that it uses have more than %s numbers. "
                             "Use smaller ones.",
                             self->name, show_count(MAX_GENES).chars);
        place->value = self->value_count;
        place->values = arena_take(&self->pool, (size_t)part->value_count, sizeof(float));
        if (!place->values)
            return NO_MEMORY(error);
        controller_express(part, part->genes, place->values);
        self->value_count += part->value_count;
    }
    return STAMPEDE_OK;
}

static stampede_status read_all(behaviour_reader *in, file_origin origin, const char *content) {
    controller *self = in->self;
    TRY(files_start(in, origin, content));
    TRY(behaviour_read(in));
    TRY(make_ports(in));
    in->own->reads_time = in->reads_time;
    if (in->reads_time && self->tick_seconds == 0.0f)
        text_add(&in->notice,
                 "%snote: %s: %s, so a tick counts as a second. To change that, add "
                 "'tick_seconds' to the file.",
                 in->notice.length > 0 ? "\n" : "", self->name,
                 in->has_task ? "the task does not say how long a tick is" : "no task is named");
    if (in->notice.length > 0 && !origin.store &&
        !(self->notice = arena_copy(&self->pool, in->notice.chars, in->notice.length)))
        return NO_MEMORY(in->error);
    TRY(make_genes(self, in->error));
    return compile(self, in->error);
}

// If self->decision_ticks is 0, the file sets it.
static stampede_status start(controller *self, file_origin origin, const char *content,
                             const task_ports *task, stampede_error *error) {
    behaviour_reader *in = calloc(1, sizeof *in);
    if (!in)
        return NO_MEMORY(error);
    in->self = self;
    in->own = self->detail;
    in->error = error;
    in->has_task = task != NULL;
    if (task) {
        in->senses = task->senses;
        in->actions = task->actions;
    }
    const stampede_status status = read_all(in, origin, content);
    for (int i = 0; i < in->store_count; i++)
        archive_destroy(&in->stores[i]);
    text_destroy(&in->notice);
    free(in);
    return status;
}

// With no task, each name that the file does not define is a sense, and actions have no limits.
static stampede_status read_text(controller *self, const char *content, const char *dialect,
                                 const task_ports *task, stampede_error *error) {
    (void)dialect;
    self->tick_seconds = task ? task->tick_seconds : 0.0f;
    self->decision_ticks = 0;
    return start(self, (file_origin){self->name}, content, task, error);
}

stampede_status behaviour_make_trainable(controller *self, stampede_error *error) {
    ((behaviour *)self->detail)->trains = true;
    return compile(self, error);
}

static stampede_status create(controller *self, const config_file *config, const task_ports *task,
                              stampede_error *error) {
    behaviour *own = self->detail;
    if (!own->path)
        return BAD_INPUT(error,
                         "%s: a behaviour needs its states. Set controller.file to the YAML file "
                         "that holds them.",
                         config_where(config, "controller", "kind"));
    self->name = own->path;
    own->trains = true;
    // A resolved config always has the key, so its default does not override the file.
    self->decision_ticks = self->decision_ticks > 1 ? self->decision_ticks : 0;
    TRY(start(self, (file_origin){own->path}, NULL, task, error));
    if (self->gene_count == 0)
        return BAD_INPUT(error,
                         "%s: there is nothing to tune in %s. Give a number there a range, as in "
                         "0.3 (0.1..0.9).",
                         config_where(config, "controller", "file"), own->path);
    return STAMPEDE_OK;
}

static stampede_status load(controller *self, const archive *store, const char *group,
                            stampede_error *error) {
    const task_ports stored = {self->senses, self->actions, self->tick_seconds};
    self->senses = self->actions = (port_list){0};
    return start(self, (file_origin){NULL, store, group}, NULL, &stored, error);
}

static bool same_place(const number_range *a, const number_range *b) {
    return same_name(a->state, b->state) && same_name(a->key, b->key);
}

// A range takes the value of the one that stood in its place.
static stampede_status adopt(controller *self, const controller *earlier, text *notes,
                             stampede_error *error) {
    const behaviour *own = self->detail;
    const behaviour *old = earlier->detail;
    int adopted = 0;
    for (int i = 0; i < own->range_count; i++) {
        const number_range *range = &own->ranges[i];
        int rank = 0;
        for (int before = 0; before < i; before++)
            rank += same_place(&own->ranges[before], range);
        int from = 0;
        for (int passed = 0; from < old->range_count; from++) {
            passed += same_place(&old->ranges[from], range);
            if (passed > rank)
                break;
        }
        if (from == old->range_count) {
            text_add(notes, "  a range that is new: '%s'%s%s\n", range->key,
                     range->state[0] ? " in " : "", range->state);
            continue;
        }
        self->genes[i] = stampede_clamp(earlier->genes[from], range->low, range->high);
        adopted++;
    }
    return adopted > 0
               ? STAMPEDE_OK
               : BAD_INPUT(error,
                           "none of its ranges stands under the same state and key as one of "
                           "the new behaviour's. Restore the names, or leave out --from.");
}

static void save_program(const controller *self, archive *store, const char *group) {
    const behaviour *own = self->detail;
    machine_save(&own->program, store, group);
    archive_add_integer(store, group, "draws", own->draw_count);
    text names = {0};
    for (int i = 0; i < own->state_count; i++)
        text_add(&names, "%s\n", own->states[i].path);
    archive_add_built_text(store, group, "states", &names);
    int64_t *roles = arena_take(&store->pool, (size_t)self->part_count, sizeof *roles);
    for (int i = 0; roles && i < self->part_count; i++)
        roles[i] = own->places[i].is_rules     ? BEHAVIOUR_COMMITS
                   : own->places[i].period > 1 ? BEHAVIOUR_HOLDS
                                               : BEHAVIOUR_ACTS;
    archive_add_vector(store, group, "roles", ARRAY_INT64, roles, (size_t)self->part_count);
}

static void express(const controller *self, const float *genes, float *values) {
    const behaviour *own = self->detail;
    const machine_table *setup = &own->program.setup;
    float registers[MAX_MACHINE_REGISTERS];
    float *given = registers + setup->constant_count;
    for (int i = 0; own->trains && i < own->range_count; i++)
        given[i] = range_value(&own->ranges[i], genes[i]);
    for (int i = 0; own->trains && i < own->state_count; i++) {
        const behaviour_plan *plan = own->states[i].plan;
        if (plan && plan->table >= 0)
            behaviour_plan_table(own, i, genes, given + own->range_count + plan->table);
    }
    machine_table_run(setup, registers, values);
    for (int i = 0; i < self->part_count; i++)
        memcpy(values + own->places[i].value, own->places[i].values,
               (size_t)self->parts[i].value_count * sizeof *values);
}

// A gene is a number under a state's key, whatever else is written around it.
static void describe_genes(const controller *self, text *out) {
    const behaviour *own = self->detail;
    for (int i = 0; i < own->range_count; i++) {
        const number_range *range = &own->ranges[i];
        text_add(out, "gene %d: %s%s%s\n", i + 1, range->key, range->state[0] ? " in " : "",
                 range->state);
    }
}

static bool reads_file(const controller *self, const char *path) {
    const behaviour *own = self->detail;
    bool found = false;
    for (int i = 0; i < own->file_count; i++)
        found |= path_same_file(own->files[i].on_disk, path);
    return found;
}

static uint64_t add_yaml(uint64_t digest, const yaml_item *item) {
    const int shape[] = {(int)item->type, item->count};
    digest = digest_add(digest, shape, sizeof shape);
    if (item->type == ITEM_SCALAR)
        return digest_add(digest, item->value, strlen(item->value));
    for (int i = 0; i < item->count; i++) {
        if (item->entries[i].key)
            digest = add_yaml(digest, item->entries[i].key);
        digest = add_yaml(digest, item->entries[i].value);
    }
    return digest;
}

static bool digest_text(arena *pool, const char *dataset, char *content, uint64_t *digest) {
    stampede_error ignored;
    const yaml_item *root;
    if (strstr(dataset, "source_") != dataset ||
        yaml_read_tree(pool, dataset, content, &root, &ignored) != STAMPEDE_OK)
        return false;
    *digest = add_yaml(0, root);
    return true;
}

const controller_kind behaviour_kind = {
    .name = "behaviour",
    .summary =
        "States, scripts and plans, written in YAML; see [behaviour.md](../kinds/behaviour.md).",
    .keys = keys,
    .detail_size = sizeof(behaviour),
    .header = "kernels/controllers/behaviour.h",
    .create = create,
    .save = behaviour_save,
    .load = load,
    .express = express,
    .emit_tables = behaviour_emit_tables,
    .gives_any_number = true,
    .emit = behaviour_emit,
    .describe = behaviour_describe,
    .save_program = save_program,
    .adopt = adopt,
    .describe_genes = describe_genes,
    .endings = (const char *const[]){".yaml", ".yml", NULL},
    .read_text = read_text,
    .reads_file = reads_file,
    .digest_text = digest_text,
    .draw = behaviour_draw,
    .name_state = behaviour_name_state,
    .state_path = behaviour_state_path,
    .state_word = BEHAVIOUR_STATE,
};
