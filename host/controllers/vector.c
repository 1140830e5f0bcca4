// The `vector` controller: its genes are the task's actions themselves, the same in every tick. It
// tunes the numbers that a task's own behaviour rests on. A choice's gene is the choice's place.
#include <math.h>

#include "host/controllers/controller.h"
#include "host/controllers/ports.h"

#define START "controller.start"
#define RANGES "controller.ranges"

typedef struct {
    name_list locked;
} vector;

static const config_key keys[] = {
    {"start", KEY_SECTION,
     .help = "`action: value`. If a value that is not locked is given, learning starts from "
             "these, with the other actions in the middle of their ranges; else at random."},
    {"ranges", KEY_SECTION,
     .help = "`action: [low, high]`, within the task's range, to narrow the search."},
    {"lock_actions", KEY_NAMES, .offset = offsetof(vector, locked),
     .help = "Actions that keep their `start`."},
    {0},
};

static float value_of(const port *action, float gene) {
    return action->point_count > 0 ? action->points[(int)gene] : gene;
}

// Gives false unless the action may have this value.
static bool gene_of(const port *action, float value, float *gene) {
    *gene = value;
    for (int i = 0; i < action->point_count; i++) {
        *gene = (float)i;
        if (action->points[i] == value)
            return true;
    }
    return action->point_count == 0 && value >= action->low && value <= action->high;
}

// For the action's values from `low` to `high`. Its own low is above its high if there are none.
static gene_spec spec_within(const port *action, float low, float high) {
    if (action->point_count == 0)
        return (gene_spec){.low = low, high, 0.5f * (high - low), .fills_range = true};
    gene_spec spec = {true, .low = 0.0f, -1.0f};
    for (int i = 0; i < action->point_count; i++) {
        spec.low += action->points[i] < low ? 1.0f : 0.0f;
        spec.high += action->points[i] <= high ? 1.0f : 0.0f;
    }
    return spec;
}

// Every controller has a sense, so this one lists the task's first, and ignores it.
static stampede_status create(controller *self, const config_file *config, const task_ports *task,
                              stampede_error *error) {
    (void)config;
    TRY(port_add(&self->pool, &self->senses, &task->senses.items[0], error));
    TRY(controller_take_actions(self, &task->actions, error));
    self->genes_are_values = true;
    for (int i = 0; i < self->actions.count; i++)
        self->genes_are_values &= self->actions.items[i].point_count == 0;
    return controller_make_genes(self, self->actions.count, error);
}

static stampede_status check_names(const controller *self, const config_file *config,
                                   const char *section, stampede_error *error) {
    for (int i = 0; i < config->entry_count; i++) {
        const char *name = config_key_within(config->entries[i].key, section);
        if (name && port_find(&self->actions, name) < 0)
            return error_at(port_refuse(&self->actions, "action", name, error), error,
                            config->entries[i].where);
    }
    return STAMPEDE_OK;
}

static stampede_status take_range(const port *action, config_file *config, gene_spec *spec,
                                  stampede_error *error) {
    *spec = spec_within(action, action->low, action->high);
    if (!config_find(config, RANGES, action->name))
        return STAMPEDE_OK;
    real_list ends;
    const config_key key = {action->name, KEY_REALS, .low = action->low, .high = action->high};
    TRY(config_take(config, RANGES, &key, &ends, error));
    if (ends.count == 2)
        *spec = spec_within(action, ends.values[0], ends.values[1]);
    if (ends.count != 2 || spec->low > spec->high)
        return BAD_INPUT(error,
                         "%s: '" RANGES ".%s' is not a range that holds a value of the action. "
                         "Write [low, high].",
                         config_where(config, RANGES, action->name), action->name);
    return STAMPEDE_OK;
}

static stampede_status take_start(const port *action, config_file *config, const gene_spec *spec,
                                  float *gene, stampede_error *error) {
    const float middle = spec->low + 0.5f * (spec->high - spec->low);
    *gene = spec->is_integer ? floorf(middle) : middle;
    if (!config_find(config, START, action->name))
        return STAMPEDE_OK;
    float value;
    const config_key key = {action->name, KEY_REAL, .low = value_of(action, spec->low),
                            .high = value_of(action, spec->high)};
    TRY(config_take(config, START, &key, &value, error));
    if (gene_of(action, value, gene))
        return STAMPEDE_OK;
    text choices = {0};
    port_describe(action, "choices", &choices);
    error_write(error, "%s: '" START ".%s' is %s, which is not a choice. Give one of %.900s.",
                config_where(config, START, action->name), action->name, show_float(value).chars,
                text_string(&choices));
    text_destroy(&choices);
    return STAMPEDE_BAD_INPUT;
}

// Messages do not say where.
static stampede_status lock(controller *self, const config_file *config, const char *name,
                            stampede_error *error) {
    const int i = port_find(&self->actions, name);
    if (i < 0)
        return port_refuse(&self->actions, "action", name, error);
    if (!config_find(config, START, name))
        return BAD_INPUT(error, "'%s' is locked, and has no value. Give it one under " START ".",
                         name);
    const float value = value_of(&self->actions.items[i], self->genes[i]);
    self->gene_specs[i] = spec_within(&self->actions.items[i], value, value);
    return STAMPEDE_OK;
}

static stampede_status take_sections(controller *self, config_file *config, stampede_error *error) {
    TRY(check_names(self, config, START, error));
    TRY(check_names(self, config, RANGES, error));
    for (int i = 0; i < self->actions.count; i++) {
        const port *action = &self->actions.items[i];
        TRY(take_range(action, config, &self->gene_specs[i], error));
        TRY(take_start(action, config, &self->gene_specs[i], &self->genes[i], error));
    }
    const name_list *locked = &((const vector *)self->detail)->locked;
    for (int i = 0; i < locked->count; i++)
        TRY(error_at(lock(self, config, locked->values[i], error), error,
                     config_where(config, "controller", "lock_actions")));
    for (int i = 0; i < self->actions.count; i++)
        self->genes_are_set |= self->gene_specs[i].low < self->gene_specs[i].high &&
                               config_find(config, START, self->actions.items[i].name) != NULL;
    return STAMPEDE_OK;
}

static void express(const controller *self, const float *genes, float *values) {
    for (int i = 0; i < self->actions.count; i++)
        values[i] = value_of(&self->actions.items[i], genes[i]);
}

static void save(const controller *self, const float *genes, archive *store, const char *group) {
    const size_t count = (size_t)self->actions.count;
    float *values = arena_take(&store->pool, count, sizeof *values);
    float *ranges = arena_take(&store->pool, 2 * count, sizeof *ranges);
    for (size_t i = 0; values && ranges && i < count; i++) {
        const port *action = &self->actions.items[i];
        values[i] = value_of(action, genes[i]);
        ranges[2 * i] = value_of(action, self->gene_specs[i].low);
        ranges[2 * i + 1] = value_of(action, self->gene_specs[i].high);
    }
    archive_add_vector(store, group, "values", ARRAY_FLOAT32, values, count);
    archive_add_matrix(store, group, "ranges", ARRAY_FLOAT32, ranges, count, 2);
}

static stampede_status load(controller *self, const archive *store, const char *group,
                            stampede_error *error) {
    const size_t count = (size_t)self->actions.count;
    named_array values = {"values", ARRAY_FLOAT32, 1, {count}, NULL};
    named_array ranges = {"ranges", ARRAY_FLOAT32, 2, {count, 2}, NULL};
    TRY(archive_get(store, group, &values, error));
    TRY(archive_get(store, group, &ranges, error));
    TRY(controller_make_genes(self, self->actions.count, error));
    for (size_t i = 0; i < count; i++) {
        const port *action = &self->actions.items[i];
        const float value = ((const float *)values.data)[i];
        const float *range = (const float *)ranges.data + 2 * i;
        if (!gene_of(action, value, &self->genes[i]))
            return archive_refuse(store, group, "values", "needs a legal value of each action",
                                  error);
        if (!(action->low <= range[0] && range[0] <= range[1] && range[1] <= action->high))
            return archive_refuse(store, group, "ranges", "needs a part of each action's range",
                                  error);
        // A value that was edited may have left the range in which it was learnt.
        self->gene_specs[i] = spec_within(action, fminf(range[0], value), fmaxf(range[1], value));
    }
    return STAMPEDE_OK;
}

// Each action takes the value nearest to the one that it had, within its range or lock.
static stampede_status adopt(controller *self, const controller *earlier, text *notes,
                             stampede_error *error) {
    (void)error;
    for (int i = 0; i < self->actions.count; i++) {
        const port *action = &self->actions.items[i];
        const gene_spec *spec = &self->gene_specs[i];
        const int before = port_find(&earlier->actions, action->name);
        if (before < 0)
            continue;
        const float wanted = value_of(&earlier->actions.items[before], earlier->genes[before]);
        const float nearest = spec->is_integer ? (float)nearest_choice(action, wanted) : wanted;
        const float gene = fminf(fmaxf(nearest, spec->low), spec->high);
        self->genes[i] = gene;
        if (value_of(action, gene) != wanted)
            text_add(notes, "  '%s' was %s and starts as %s\n", action->name,
                     show_float(wanted).chars, show_float(value_of(action, gene)).chars);
    }
    return STAMPEDE_OK;
}

static void emit(const controller *self, const float *known, text *out) {
    (void)known;
    for (int i = 0; i < self->actions.count; i++)
        text_add(out, "    out[%d] = lane_value(values, per_lane, %d);\n", i, i);
}

static void describe(const controller *self, text *out) {
    text_add(out, "the same in every tick, whatever the senses\n");
    for (int i = 0; i < self->actions.count; i++) {
        const port *action = &self->actions.items[i];
        const float low = value_of(action, self->gene_specs[i].low);
        const float high = value_of(action, self->gene_specs[i].high);
        text_add(out, "  %s: %s", action->name, show_float(value_of(action, self->genes[i])).chars);
        if (low == high)
            text_add(out, "  # locked");
        else if (low > action->low || high < action->high)
            text_add(out, "  # of %s to %s", show_float(low).chars, show_float(high).chars);
        text_add(out, "\n");
    }
}

const controller_kind vector_kind = {
    .name = "vector",
    .summary = "One constant value for each action. Use it to tune the constants of a behaviour "
               "that is written in the task.",
    .keys = keys,
    .detail_size = sizeof(vector),
    .header = "kernels/controllers/ports.h",
    .ignores_senses = true,
    .create = create,
    .save = save,
    .load = load,
    .express = express,
    .emit = emit,
    .describe = describe,
    .adopt = adopt,
    .take_sections = take_sections,
};
