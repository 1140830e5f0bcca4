// The `tree` controller: strategy trees over a task's actions and binned senses. The kernel knows
// the operations, and interprets each individual's trees as data.
#include "host/controllers/tree/tree.h"

#include <math.h>
#include <string.h>

static const config_key keys[] = {
    {"file", KEY_PATH, KEY_FREE_ON_RESUME, offsetof(tree_language, path),
     .help = "A .tree file. Training starts from its last tree, and may call the others."},
    {"senses", KEY_NAMES, .offset = offsetof(tree_language, senses),
     .help = "The senses that it may test. If none are listed, those that have bins; or all, if "
             "none has."},
    {"bins", KEY_INTEGER, .offset = offsetof(tree_language, bins), "4", 2, TREE_MOST_NUMBERS + 1,
     .help = "The most branches that a test may have. A sense with more bins gets a two-way test "
             "for each edge, and one with none is cut into this many equal bins."},
    {"levels", KEY_INTEGER, .offset = offsetof(tree_language, levels), "5", 2, TREE_MOST_NUMBERS,
     .help = "Evenly spaced values for an action that is a range."},
    {"max_nodes", KEY_INTEGER, .offset = offsetof(tree_language, max_nodes), "384", 2,
     TREE_MOST_NODES,
     .help = "The most nodes in all its trees together, counting each path's end. More than 384 is "
             "slower on a CPU."},
    {0},
};

// So many steps along the port's range, out of `steps`.
static float along(const port *range, int64_t step, int64_t steps) {
    const double share = (double)step / (double)steps;
    return (float)((1.0 - share) * range->low + share * range->high);
}

// An action that is not set is 0, so that value needs no operation.
static stampede_status add_actions(controller *self, stampede_error *error) {
    const int64_t levels = language_of(self)->levels;
    for (int i = 0, node; i < self->actions.count; i++) {
        const port *action = &self->actions.items[i];
        const int count = action->point_count;
        for (int level = 0; level < (count > 0 ? count : levels); level++) {
            const float value =
                count > 0 ? action->points[level] : along(action, level, levels - 1);
            if (value != 0.0f)
                TRY(tree_add_operation(self, (tree_operation){false, i, &value, 1}, &node, error));
        }
    }
    return STAMPEDE_OK;
}

static stampede_status add_tests(controller *self, const port_list *offered,
                                 stampede_error *error) {
    const tree_language *own = language_of(self);
    for (int i = 0; own->senses.count == 0 && i < offered->count; i++) {
        if (offered->items[i].point_count > 0)
            TRY(port_add(&self->pool, &self->senses, &offered->items[i], error));
    }
    if (self->senses.count == 0)
        TRY(controller_choose_senses(self, &own->senses, offered, error));
    for (int i = 0, node; i < self->senses.count; i++) {
        const port *sense = &self->senses.items[i];
        float equal[TREE_MOST_NUMBERS];
        tree_operation test = {true, i, sense->points, sense->point_count};
        for (int edge = 1; sense->point_count == 0 && edge < own->bins; edge++) {
            equal[test.count] = along(sense, edge, own->bins);
            test.count += test.count == 0 || equal[test.count] > equal[test.count - 1];
            test.numbers = equal;
        }
        const int tests = test.count < own->bins ? 1 : test.count;
        test.count = tests > 1 ? 1 : test.count;
        for (int k = 0; k < tests; k++, test.numbers++)
            TRY(tree_add_operation(self, test, &node, error));
    }
    return STAMPEDE_OK;
}

static stampede_status create(controller *self, const config_file *config, const task_ports *task,
                              stampede_error *error) {
    const tree_language *own = language_of(self);
    TRY(controller_take_actions(self, &task->actions, error));
    TRY(error_at(add_actions(self, error), error, config_where(config, "controller", "kind")));
    TRY(error_at(add_tests(self, &task->senses, error), error,
                 config_where(config, "controller", "senses")));
    if (!own->path)
        return tree_read(self, config->name, "end", task, (int)own->max_nodes, error);
    self->name = own->path;
    TRY(tree_read_file(self, own->path, task, (int)own->max_nodes, error));
    if (self->gene_count > own->max_nodes)
        return BAD_INPUT(error, "%s: %s has %d nodes. Raise controller.max_nodes to at least that.",
                         config_where(config, "controller", "max_nodes"), own->path,
                         self->gene_count);
    return STAMPEDE_OK;
}

static stampede_status read_text(controller *self, const char *content, const char *dialect,
                                 const task_ports *task, stampede_error *error) {
    (void)dialect;
    const char *path = self->name;
    if (task) {
        self->tick_seconds = task->tick_seconds;
        TRY(controller_take_actions(self, &task->actions, error));
    }
    self->genes_are_set = true;
    TRY(content ? tree_read(self, path, content, task, 0, error)
                : tree_read_file(self, path, task, 0, error));
    if (task && self->senses.count == 0) // every controller has a sense
        TRY(port_add(&self->pool, &self->senses, &task->senses.items[0], error));
    if (self->senses.count == 0 || self->actions.count == 0)
        return BAD_INPUT(error,
                         "%s:1: these trees have no %s, so they are a controller only within a "
                         "task. Add one, or export them with --config.",
                         path, self->senses.count == 0 ? "test" : "action");
    return STAMPEDE_OK;
}

// A row is 0 for an action or 1 for a test, its port, and then its value or edges, padded with NaN.
static void save_operations(const tree_language *own, archive *store, const char *group) {
    size_t width = 3;
    for (int i = 0; i < own->operation_count; i++) {
        const size_t needed = 2 + (size_t)own->operations[i].count;
        width = needed > width ? needed : width;
    }
    float *rows = arena_take(&store->pool, (size_t)own->operation_count * width, sizeof *rows);
    for (int i = 0; rows && i < own->operation_count; i++) {
        const tree_operation *operation = &own->operations[i];
        float *row = rows + (size_t)i * width;
        row[0] = operation->is_test;
        row[1] = (float)operation->port;
        for (int k = 0; (size_t)k + 2 < width; k++)
            row[2 + k] = k < operation->count ? operation->numbers[k] : STAMPEDE_NAN;
    }
    archive_add_matrix(store, group, "operations", ARRAY_FLOAT32, rows,
                       (size_t)own->operation_count, width);
}

// `tree` is all that acting needs. `operations` gives their numbers, as a population has them.
static void save(const controller *self, const float *genes, archive *store, const char *group) {
    text words = {0};
    tree_write(self, genes, &words);
    archive_add_built_text(store, group, "tree", &words);
    save_operations(language_of(self), store, group);
}

static bool read_operation(const controller *self, const float *row, size_t width,
                           tree_operation *out) {
    *out = (tree_operation){row[0] == 1.0f, .numbers = row + 2};
    while (2 + (size_t)out->count < width && isfinite(row[2 + out->count]))
        out->count++;
    const port edges = {.high = 1.0f, .points = out->numbers, .point_count = out->count};
    const int ports = (out->is_test ? self->senses : self->actions).count;
    if (out->count == 0 || port_fault(&edges) || !(row[1] >= 0.0f && row[1] < (float)ports))
        return false;
    out->port = (int)row[1];
    return out->is_test || (row[0] == 0.0f && out->count == 1);
}

static stampede_status load(controller *self, const archive *store, const char *group,
                            stampede_error *error) {
    named_array table = {"operations", ARRAY_FLOAT32, 2, {ANY_LENGTH, ANY_LENGTH}, NULL};
    TRY(archive_get(store, group, &table, error));
    const size_t width = table.shape[1];
    for (size_t i = 0; i < table.shape[0]; i++) {
        tree_operation operation;
        int node;
        if (width < 3 || width > 2 + TREE_MOST_NUMBERS || i == TREE_MOST_OPERATIONS ||
            !read_operation(self, (const float *)table.data + i * width, width, &operation))
            return archive_refuse(store, group, table.name,
                                  "holds something other than actions and tests", error);
        TRY(error_at(tree_add_operation(self, operation, &node, error), error, store->name));
    }
    char *content;
    char file[1024];
    TRY(archive_get_text(store, group, "tree", &self->pool, &content, error));
    format_into(file, sizeof file, "%s/%s/tree", store->name, group);
    const task_ports stored = {self->senses, self->actions, self->tick_seconds};
    return tree_read(self, file, content, &stored, 0, error);
}

static void save_program(const controller *self, archive *store, const char *group) {
    float code[TREE_MOST_NODES];
    tree_link(self, self->genes, code);
    int64_t *words = arena_take(&store->pool, (size_t)self->gene_count, sizeof *words);
    for (int i = 0; words && i < self->gene_count; i++)
        words[i] = stampede_float_bits(code[i]);
    archive_add_vector(store, group, "code", ARRAY_INT64, words, (size_t)self->gene_count);
    archive_add_integer(store, group, "trees", self->memory_count);
    save_operations(language_of(self), store, group);
}

// Every test is made, and every level turned into its value, in all lanes at once.
static void emit(const controller *self, const float *known, text *out) {
    (void)known;
    const tree_language *own = language_of(self);
    const tree_operation *const end = own->operations + own->operation_count;
    text_add(out, "    tree_row branches[%d], levels[%d] = {{{0}}};\n    lane_row row;\n",
             own->test_count + 1, self->actions.count);
    if (own->test_count == 0) // a lane that is at no test reads the first outcome
        text_add(out, "    FOR_LANES(lane) branches[0].of[lane] = 0;\n");
    for (const tree_operation *test = own->operations; test < end; test++) {
        if (!test->is_test)
            continue;
        text_add(out, "    row.all = lane_all(0.0f);\n");
        for (int edge = 0; edge < test->count; edge++)
            text_add(out, "    row.all += sense_reaches(in[%d], %s);\n", test->port,
                     show_literal(test->numbers[edge]).chars);
        text_add(out, "    FOR_LANES(lane) branches[%d].of[lane] = (int)row.of[lane];\n",
                 test->place);
    }
    text_add(out, "    tree_decide(values, per_lane, %d, branches, memory, levels);\n",
             self->value_count);
    for (int i = 0; i < self->actions.count; i++) {
        char variable[32];
        format_into(variable, sizeof variable, "out[%d]", i);
        text_add(out,
                 "    FOR_LANES(lane) row.of[lane] = (float)levels[%d].of[lane];\n"
                 "    %s = lane_all(0.0f);\n",
                 i, variable);
        for (const tree_operation *action = own->operations; action < end; action++) {
            if (!action->is_test && action->port == i)
                text_add(out, "    %s = row.all == lane_all(%d.0f) ? lane_all(%s) : %s;\n",
                         variable, action->place, show_literal(action->numbers[0]).chars, variable);
        }
    }
}

static void describe(const controller *self, text *out) {
    tree_write(self, self->genes, out);
}

const controller_kind tree_kind = {
    .name = "tree",
    .summary = "Strategy trees of tests and actions, which `gp` evolves; see "
               "[trees.md](../kinds/trees.md).",
    .keys = keys,
    .detail_size = sizeof(tree_language),
    .header = "kernels/controllers/tree.h",
    .create = create,
    .save = save,
    .load = load,
    .express = tree_link,
    .gives_any_number = true,
    .emit = emit,
    .describe = describe,
    .save_program = save_program,
    .adopt = tree_adopt,
    .endings = (const char *const[]){".tree", NULL},
    .read_text = read_text,
    .draw = tree_draw,
    .name_state = tree_name_state,
};
