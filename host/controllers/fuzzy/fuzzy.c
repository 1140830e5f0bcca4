// The `fuzzy` controller: a rule base whose variables are named after senses and actions. While it
// trains, its genes are data. Once it comes from a file they are compiled in, with the same bits.
#include "host/controllers/fuzzy/fuzzy.h"

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/controllers/controller.h"
#include "host/controllers/fuzzy/genes.h"
#include "host/controllers/fuzzy/program.h"
#include "host/rules/syntax.h"

// ---- How a rule base's variables meet senses and actions.

// One for each of the controller's actions.
typedef struct {
    fuzzy_action *items;
    int count;
} action_list;

static stampede_status add_action(controller *self, const port *action, fuzzy_action source,
                                  action_list *actions, stampede_error *error) {
    if (actions->count == MAX_PORTS)
        return BAD_INPUT(error, "there would be more than %d actions. Use fewer terms.", MAX_PORTS);
    ARENA_ADD(&self->pool, actions->items, actions->count, error, source);
    return port_add(&self->pool, &self->actions, action, error);
}

// Adds the commitments that are not actions yet: those that `offered` names or, if null, all.
static stampede_status fuzzy_make_commitments(controller *self, const rule_base *base,
                                              const port_list *offered, action_list *actions,
                                              stampede_error *error) {
    for (int i = 0; i < base->variable_count; i++) {
        const fuzzy_variable *output = &base->variables[i];
        for (int term = 0; output->is_output && term < output->term_count; term++) {
            char name[2 * MAX_FUZZY_NAME + 2];
            format_into(name, sizeof name, "%s_%s", output->name, output->terms[term].name);
            const int found = offered ? port_find(offered, name) : -1;
            if (port_find(&self->actions, name) < 0 && (!offered || found >= 0))
                TRY(add_action(self, offered ? &offered->items[found] : &(port){name, 0.0f, 1.0f},
                               (fuzzy_action){i, term}, actions, error));
        }
    }
    return STAMPEDE_OK;
}

static stampede_status make_port(controller *self, const rule_base *base, int index,
                                 const task_ports *task, action_list *actions,
                                 stampede_error *error) {
    const fuzzy_variable *variable = &base->variables[index];
    port made = {variable->name, fmaxf((float)variable->low, -1e30f),
                 .high = fminf((float)variable->high, 1e30f)};
    if (task) {
        const port_list *offered = variable->is_output ? &task->actions : &task->senses;
        const int found = port_find(offered, variable->name);
        if (found < 0)
            return variable->is_output ? STAMPEDE_OK
                                       : port_refuse(offered, "sense", variable->name, error);
        made = offered->items[found];
    }
    if (port_fault(&made))
        return BAD_INPUT(error, "'%s' %s. Mend its range.", made.name, port_fault(&made));
    return variable->is_output
               ? add_action(self, &made, (fuzzy_action){index, ANY_TERM}, actions, error)
               : port_add(&self->pool, &self->senses, &made, error);
}

// Whether an action, a rule or a formula uses the output.
static bool is_used(const rule_base *base, const action_list *actions, int output) {
    bool used = base->variables[output].disabled;
    for (int i = 0; i < actions->count; i++)
        used |= actions->items[i].variable == output;
    for (int i = 0; i < base->block_count; i++) {
        for (int rule = 0; rule < base->blocks[i].rule_count; rule++) {
            const fuzzy_rule *each = &base->blocks[i].rules[rule];
            for (int k = 0; k < each->condition_count; k++)
                used |= each->conditions[k].kind == CONDITION_IS &&
                        each->conditions[k].clause.variable == output;
        }
    }
    for (int i = 0; i < base->variable_count; i++) {
        for (int term = 0; term < base->variables[i].term_count; term++) {
            const fuzzy_term *each = &base->variables[i].terms[term];
            for (int k = 0; k < each->part_count; k++)
                used |=
                    each->parts[k].kind == FORMULA_VARIABLE && each->parts[k].variable == output;
        }
    }
    return used;
}

// The ports are the task's, if there is a task; else they are the variables' own ranges.
static stampede_status fuzzy_make_ports(controller *self, const rule_base *base,
                                        const task_ports *task, action_list *actions,
                                        stampede_error *error) {
    for (int i = 0; i < base->variable_count; i++)
        TRY(rule_base_at(make_port(self, base, i, task, actions, error), error, base,
                         base->variables[i].place.line));
    if (!task)
        return STAMPEDE_OK;
    TRY(error_at(fuzzy_make_commitments(self, base, &task->actions, actions, error), error,
                 base->file));
    for (int i = 0; i < base->variable_count; i++) {
        const fuzzy_variable *variable = &base->variables[i];
        if (variable->is_output && !is_used(base, actions, i))
            return rule_base_at(port_refuse(&task->actions, "action", variable->name, error), error,
                                base, variable->place.line);
    }
    return STAMPEDE_OK;
}

// ---- The controller

typedef struct {
    const char *path;
    int dialect;
    tuning_choices choices;
    const char *content; // of the file that it started from
    rule_base start;
    fuzzy_genes genes;
    bool trains, was_tuned;
    action_list actions;
    machine_program program;
    // Null, or the genes of a file whose program is not what its rules compile to today.
    const void *stored_genes;
} fuzzy;

#define CHOICE(name) (offsetof(fuzzy, choices) + offsetof(tuning_choices, name))

static const config_key keys[] = {
    {"file", KEY_PATH, KEY_FREE_ON_RESUME, offsetof(fuzzy, path),
     .help = "An FLL or FCL file, from which training starts."},
    {"dialect", KEY_CHOICE, .offset = offsetof(fuzzy, dialect), "auto", .choices = dialect_names,
     .help = "The library whose rules decide what an FCL file means."},
    {"tune", KEY_NAMES, .offset = CHOICE(tune), "conclusions",
     .help = "What training may change: any of `conclusions`, `sets` (of the inputs), `outputs` "
             "(their constants or sets) and `weights`."},
    {"lock_rules", KEY_NAMES, .offset = CHOICE(lock_rules),
     .help = "Rules that stay as they are: `NUMBER`, `BLOCK.NUMBER` or a whole `BLOCK`."},
    {"lock_sets", KEY_NAMES, .offset = CHOICE(lock_sets),
     .help = "Sets that stay as they are: `VARIABLE.TERM` or a whole `VARIABLE`."},
    {"grid", KEY_SWITCH, .offset = CHOICE(grid), "false",
     .help = "Replace its rules with one for each combination of input terms, and start from "
             "random conclusions."},
    {"combs", KEY_SWITCH, .offset = CHOICE(combs), "false",
     .help = "Like `grid`, but with one rule for each input term (Combs' method)."},
    {0},
};

static const struct {
    const char *name;
    size_t offset;
} stored_lists[] = {
    {"tune", CHOICE(tune)}, {"lock_rules", CHOICE(lock_rules)}, {"lock_sets", CHOICE(lock_sets)}};

static const char *dialect_of(const controller *self) {
    const fuzzy *own = self->detail;
    return own->start.is_fcl ? dialect_names[own->start.dialect] : NULL;
}

bool fuzzy_runs_stored_program(const controller *self) {
    return ((const fuzzy *)self->detail)->stored_genes != NULL;
}

const rule_base *fuzzy_start(const controller *self) {
    return &((const fuzzy *)self->detail)->start;
}

stampede_status fuzzy_rule_base(const controller *self, arena *pool, rule_base *base,
                                stampede_error *error) {
    const fuzzy *own = self->detail;
    TRY(fuzzy_apply(pool, &own->start, &own->genes, self->genes, base, error));
    base->decision_ticks = (int)self->decision_ticks;
    return STAMPEDE_OK;
}

static stampede_status compile(controller *self, stampede_error *error) {
    fuzzy *own = self->detail;
    rule_base base = own->start;
    own->stored_genes = NULL;
    if (!own->trains)
        TRY(fuzzy_rule_base(self, &self->pool, &base, error));
    TRY(error_at(fuzzy_compile(&self->pool, &base, own->trains ? self->gene_count : 0,
                               own->actions.items, own->actions.count, &own->program, error),
                 error, base.file));
    self->value_count = own->program.setup.result_count;
    self->memory_count = own->program.memory_count;
    return STAMPEDE_OK;
}

stampede_status fuzzy_make_trainable(controller *self, stampede_error *error) {
    ((fuzzy *)self->detail)->trains = true;
    return compile(self, error);
}

stampede_status fuzzy_add_commitments(controller *self, stampede_error *error) {
    if (self->kind != &fuzzy_kind)
        return BAD_INPUT(error, "%s: only a rule base has commitments. Leave out --commitments.",
                         self->name);
    if (self->limits)
        return BAD_INPUT(error,
                         "%s: with human limits, its actions are not those of its commitments. "
                         "Export its rules as .fll, and ask that file.",
                         self->name);
    fuzzy *own = self->detail;
    TRY(error_at(fuzzy_make_commitments(self, &own->start, NULL, &own->actions, error), error,
                 self->name));
    return compile(self, error);
}

// Reads the rule base, and finds its genes. `config` is null unless the choices come from one.
static stampede_status read_rules(controller *self, const char *name, const config_file *config,
                                  stampede_error *error) {
    fuzzy *own = self->detail;
    rule_base *base = &own->start;
    if (!name || !own->content)
        return NO_MEMORY(error);
    TRY(rule_base_read(&self->pool, name, own->content, (fuzzy_dialect)own->dialect, base, error));
    TRY(error_at(fuzzy_make_rules(&self->pool, &own->choices, base, error), error, name));
    int rules = 0;
    for (int i = 0; i < base->block_count; i++)
        rules += base->blocks[i].rule_count;
    if (rules == 0)
        return BAD_INPUT(error, "%s: there are no rules. Add some, or train with controller.grid.",
                         name);
    const char *key;
    stampede_status status =
        fuzzy_genes_find(&self->pool, &own->choices, base, &own->genes, &key, error);
    if (status == STAMPEDE_OK && config && own->genes.count == 0)
        status = BAD_INPUT(error, "nothing is left to tune in %s. Lock less, or tune more.", name);
    TRY(error_at(status, error, config ? config_where(config, "controller", key) : name));
    TRY(controller_make_genes(self, own->genes.count, error));
    for (int i = 0; i < self->gene_count; i++) {
        self->gene_specs[i] = own->genes.specs[i];
        self->genes[i] = own->genes.specs[i].is_integer ? own->genes.starts[i] : 0.0f;
    }
    return STAMPEDE_OK;
}

// Says which dialect was taken. An output that fuzzylite leaves as NaN is no use to a task.
static stampede_status write_notice(controller *self, bool for_task, stampede_error *error) {
    const fuzzy *own = self->detail;
    const rule_base *base = &own->start;
    text words = {0};
    for (int i = 0; i < base->variable_count && !words.chars; i++) {
        const fuzzy_variable *output = &base->variables[i];
        if (!output->is_output || output->defuzzifier < DEFUZZIFY_CENTROID ||
            isfinite(output->high - output->low))
            continue;
        error_write(error,
                    "%s:%d: '%s' has no range, which to fuzzylite makes it NaN. Give it one.",
                    base->file, output->place.line, output->name);
        if (for_task)
            return STAMPEDE_BAD_INPUT;
        text_add(&words, "warning: %s%s", error->message, base->is_fcl ? "\n" : "");
    }
    if (base->is_fcl)
        text_add(&words, "%s is read in the dialect %s%s", base->file, dialect_names[base->dialect],
                 own->dialect != DIALECT_DETECT || base->names_dialect
                     ? ""
                     : " (detected; --dialect overrides it)");
    self->notice = words.length > 0 ? arena_copy(&self->pool, words.chars, words.length) : NULL;
    const bool lost = words.failed || (words.length > 0 && !self->notice);
    text_destroy(&words);
    return lost ? NO_MEMORY(error) : STAMPEDE_OK;
}

static stampede_status start_from_text(controller *self, const char *content,
                                       const config_file *config, const task_ports *task,
                                       stampede_error *error) {
    fuzzy *own = self->detail;
    own->content = arena_format(&self->pool, "%s", content);
    TRY(read_rules(self, self->name, config, error));
    if (self->decision_ticks == 1 && own->start.decision_ticks > 0)
        self->decision_ticks = own->start.decision_ticks;
    TRY(write_notice(self, task != NULL, error));
    TRY(fuzzy_make_ports(self, &own->start, task, &own->actions, error));
    self->genes_are_set = !own->choices.grid && !own->choices.combs;
    return compile(self, error);
}

static tuning_choices conclusions_only(void) {
    static const char *conclusions[] = {"conclusions"};
    return (tuning_choices){.tune = {conclusions, 1}};
}

static stampede_status start_from_file(controller *self, const config_file *config,
                                       const task_ports *task, stampede_error *error) {
    text content = {0};
    stampede_status status =
        file_read_text(self->name, MEBIBYTES(MAX_RULE_FILE_MIB), &content, error);
    if (status == STAMPEDE_OK)
        status = start_from_text(self, text_string(&content), config, task, error);
    text_destroy(&content);
    return status;
}

static stampede_status read_text(controller *self, const char *content, const char *dialect,
                                 const task_ports *task, stampede_error *error) {
    fuzzy_dialect chosen;
    TRY(dialect_find(dialect, &chosen, error));
    *(fuzzy *)self->detail = (fuzzy){.dialect = (int)chosen, .choices = conclusions_only()};
    self->tick_seconds = task ? task->tick_seconds : 0.0f;
    return content ? start_from_text(self, content, NULL, task, error)
                   : start_from_file(self, NULL, task, error);
}

static stampede_status create(controller *self, const config_file *config, const task_ports *task,
                              stampede_error *error) {
    fuzzy *own = self->detail;
    if (!own->path)
        return BAD_INPUT(error,
                         "%s: a fuzzy controller needs rules. Set controller.file to "
                         "an FLL or FCL file.",
                         config_where(config, "controller", "kind"));
    self->name = own->path;
    own->trains = own->was_tuned = true;
    return start_from_file(self, config, task, error);
}

typedef enum {
    NO_COMMENTS,
    OWN_COMMENTS,
    COMMENTS_AND_CHANGES,
} wording;

static void write_tuned(const fuzzy *own, const float *genes, wording words, text *out) {
    arena pool = {0};
    rule_base tuned;
    stampede_error ignored;
    if (fuzzy_apply(&pool, &own->start, &own->genes, genes, &tuned, &ignored) == STAMPEDE_OK) {
        if (words == NO_COMMENTS)
            fuzzy_drop_comments(&tuned);
        rule_base_write(&tuned, out);
        if (words == COMMENTS_AND_CHANGES)
            fuzzy_describe_changes(&own->start, &tuned, own->choices.grid || own->choices.combs,
                                   out);
    } else {
        out->failed = true;
    }
    arena_destroy(&pool);
}

// `rule_base` is all that acting needs. `tuning` adds where it came from.
static void save(const controller *self, const float *genes, archive *store, const char *group) {
    const fuzzy *own = self->detail;
    text words = {0};
    write_tuned(own, genes, NO_COMMENTS, &words);
    archive_add_built_text(store, group, "rule_base", &words);
    if (own->start.is_fcl)
        archive_add_text(store, group, "dialect", dialect_names[own->start.dialect]);
    if (own->stored_genes &&
        memcmp(genes, own->stored_genes, (size_t)self->gene_count * sizeof *genes) == 0)
        machine_save(&own->program, store, archive_group(store, "%s/program", group));
    if (!own->was_tuned)
        return;
    group = archive_group(store, "%s/tuning", group);
    words = (text){0};
    fuzzy_write_uncommented(&own->start, own->content, &words);
    archive_add_built_text(store, group, "start", &words);
    archive_add_text(store, group, "rules",
                     own->choices.grid    ? "grid"
                     : own->choices.combs ? "combs"
                                          : "written");
    for (int i = 0; i < COUNT_OF(stored_lists); i++) {
        const name_list *list = (const name_list *)((const char *)own + stored_lists[i].offset);
        words = (text){0};
        for (int k = 0; k < list->count; k++)
            text_add(&words, "%s%s", k > 0 ? "\n" : "", list->values[k]);
        if (list->count > 0)
            archive_add_built_text(store, group, stored_lists[i].name, &words);
    }
    archive_add_vector(store, group, "genes", ARRAY_FLOAT32, genes, (size_t)self->gene_count);
}

static stampede_status load_list(arena *pool, const archive *store, const char *group,
                                 const char *name, name_list *list, stampede_error *error) {
    char *rest = NULL;
    if (archive_find(store, group, name))
        TRY(archive_get_text(store, group, name, pool, &rest, error));
    for (const char *line; rest && (line = next_line(&rest));) {
        ARENA_ADD(pool, list->values, list->count, error, line);
    }
    return STAMPEDE_OK;
}

// Fails unless the start and the genes give `tuned`.
static stampede_status load_tuning(controller *self, const archive *store, const char *group,
                                   const char *name, const char *tuned, stampede_error *error) {
    fuzzy *own = self->detail;
    char *words;
    TRY(archive_get_text(store, group, "rules", &self->pool, &words, error));
    own->choices = (tuning_choices){same_name(words, "grid"), same_name(words, "combs")};
    for (int i = 0; i < COUNT_OF(stored_lists); i++)
        TRY(load_list(&self->pool, store, group, stored_lists[i].name,
                      (name_list *)((char *)own + stored_lists[i].offset), error));
    TRY(archive_get_text(store, group, "start", &self->pool, &words, error));
    own->content = words;
    TRY(read_rules(self, name, NULL, error));
    named_array genes = {"genes", ARRAY_FLOAT32, 1, {(uint64_t)self->gene_count}, NULL};
    TRY(archive_get(store, group, &genes, error));
    if (!controller_genes_are_legal(self, genes.data))
        return archive_refuse(store, group, "genes", "is out of range", error);
    memcpy(self->genes, genes.data, (size_t)self->gene_count * sizeof(float));
    text again = {0};
    write_tuned(own, self->genes, OWN_COMMENTS, &again);
    own->was_tuned = !again.failed && strcmp(text_string(&again), tuned) == 0;
    text_destroy(&again);
    return own->was_tuned ? STAMPEDE_OK : archive_refuse(store, group, "genes", "is stale", error);
}

static stampede_status keep_stored_program(controller *self, const archive *store,
                                           const char *group, stampede_error *error) {
    fuzzy *own = self->detail;
    bool differs;
    TRY(fuzzy_restore(&self->pool, store, group, own->actions.items, &own->program, &differs,
                      error));
    if (!differs)
        return STAMPEDE_OK;
    own->stored_genes = arena_copy(&self->pool, (const char *)self->genes,
                                   (size_t)self->gene_count * sizeof(float));
    return own->stored_genes ? STAMPEDE_OK : NO_MEMORY(error);
}

static stampede_status load(controller *self, const archive *store, const char *group,
                            stampede_error *error) {
    fuzzy *own = self->detail;
    char *words;
    if (archive_find(store, group, "dialect")) {
        fuzzy_dialect dialect;
        TRY(archive_get_text(store, group, "dialect", &self->pool, &words, error));
        TRY(error_at(dialect_find(words, &dialect, error), error, store->name));
        own->dialect = (int)dialect;
    }
    TRY(archive_get_text(store, group, "rule_base", &self->pool, &words, error));
    const char *name = arena_format(&self->pool, "%s/%s/rule_base", store->name, group);
    char tuning[SEAL_NAME_SIZE];
    format_into(tuning, sizeof tuning, "%s/tuning", group);
    // A rule base that has been edited in the file no longer follows from its start, and stands
    // alone.
    if (load_tuning(self, store, tuning, name, words, error) != STAMPEDE_OK) {
        own->choices = conclusions_only();
        own->content = words;
        TRY(read_rules(self, name, NULL, error));
    }
    const task_ports stored = {self->senses, self->actions, self->tick_seconds};
    self->senses = self->actions = (port_list){0};
    TRY(fuzzy_make_ports(self, &own->start, &stored, &own->actions, error));
    TRY(compile(self, error));
    return keep_stored_program(self, store, group, error);
}

static void save_program(const controller *self, archive *store, const char *group) {
    machine_save(&((const fuzzy *)self->detail)->program, store, group);
}

static void express(const controller *self, const float *genes, float *values) {
    const fuzzy *own = self->detail;
    const machine_table *setup = &own->program.setup;
    float registers[MAX_MACHINE_REGISTERS];
    if (own->trains)
        fuzzy_settle(&own->genes, genes, registers + setup->constant_count);
    machine_table_run(setup, registers, values);
}

static void emit_tables(const controller *self, int number, text *out) {
    machine_emit_tables(&((const fuzzy *)self->detail)->program, number, out);
}

static void emit(const controller *self, const float *known, text *out) {
    (void)known; // a controller whose values never change has them compiled in already
    machine_emit(&((const fuzzy *)self->detail)->program, self->raw, out);
}

static void describe(const controller *self, text *out) {
    const fuzzy *own = self->detail;
    write_tuned(own, self->genes,
                own->was_tuned && !own->trains ? COMMENTS_AND_CHANGES : OWN_COMMENTS, out);
}

static stampede_status adopt(controller *self, const controller *earlier, text *notes,
                             stampede_error *error) {
    const fuzzy *own = self->detail;
    rule_base before;
    TRY(fuzzy_rule_base(earlier, &self->pool, &before, error));
    return fuzzy_adopt_genes(&self->pool, &own->start, &own->genes, &before, self->genes, notes,
                             error);
}

stampede_status fuzzy_stored_start(arena *pool, const archive *store, starting_rules *start,
                                   stampede_error *error) {
    const char *group = "controller/tuning";
    *start = (starting_rules){0};
    if (!archive_find(store, group, "start"))
        return STAMPEDE_OK;
    char *rules;
    TRY(archive_get_text(store, group, "rules", pool, &rules, error));
    start->has_rules = strcmp(rules, "written") == 0;
    return archive_get_text(store, group, "start", pool, &start->content, error);
}

static stampede_status load_start(const controller *self, const archive *store,
                                  const task_ports *task, controller *start,
                                  stampede_error *error) {
    starting_rules stored;
    TRY(fuzzy_stored_start(&start->pool, store, &stored, error));
    if (!stored.has_rules)
        return STAMPEDE_OK;
    TRY(controller_start(start, &fuzzy_kind, self->name, error));
    return read_text(start, stored.content, dialect_of(self), task, error);
}

static bool digest_text(arena *pool, const char *dataset, char *content, uint64_t *digest) {
    stampede_error ignored;
    if ((strcmp(dataset, "rule_base") != 0 && strcmp(dataset, "start") != 0) ||
        comments_cut(pool, content, &(rule_base){.file = dataset}, &(comment_list){0}, &ignored) !=
            STAMPEDE_OK)
        return false;
    *digest = digest_add_words(0, content);
    return true;
}

const controller_kind fuzzy_kind = {
    .name = "fuzzy",
    .summary = "A fuzzy rule base; see [fuzzy.md](../kinds/fuzzy.md).",
    .keys = keys,
    .detail_size = sizeof(fuzzy),
    .header = "kernels/controllers/machine.h",
    .create = create,
    .save = save,
    .load = load,
    .express = express,
    .emit_tables = emit_tables,
    .gives_any_number = true,
    .emit = emit,
    .describe = describe,
    .save_program = save_program,
    .adopt = adopt,
    .load_start = load_start,
    .endings = (const char *const[]){".fll", ".fcl", ".txt", NULL},
    .dialect = dialect_of,
    .read_text = read_text,
    .digest_text = digest_text,
};
