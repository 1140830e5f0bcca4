// The `fuzzy` controller: a rule base whose variables are named after senses and actions. Its genes
// are the term that each rule concludes.
#include <math.h>
#include <string.h>

#include "host/base/file.h"
#include "host/controllers/fuzzy_program.h"
#include "host/controllers/open.h"

typedef struct {
    const char *path;
    bool grid;
    rule_base base;
    fuzzy_program program;
    const fuzzy_term **gene_terms; // the terms that each gene chooses among
} fuzzy;

static const config_key keys[] = {
    {"rule_base", KEY_PATH, KEY_FREE_ON_RESUME, offsetof(fuzzy, path),
     .help = "An FLL file. Training starts from its conclusions."},
    {"grid", KEY_SWITCH, .offset = offsetof(fuzzy, grid), "false",
     .help = "Replace its rules with one for each combination of input terms, and start from "
             "random conclusions."},
    {0},
};

// Fills rule number `index` of the grid, in which the last input varies fastest.
static stampede_status make_grid_rule(arena *pool, const rule_base *base, int index, int rule_count,
                                      fuzzy_rule *rule, stampede_error *error) {
    rule->weight = 1.0f;
    for (int i = 0; i < base->variable_count; i++) {
        const fuzzy_variable *variable = &base->variables[i];
        if (variable->is_output) {
            fuzzy_conclusion *conclusion;
            ARENA_APPEND(pool, rule->conclusions, rule->conclusion_count, conclusion, error);
            conclusion->variable = i;
        } else if (variable->term_count > 0) {
            const int before = rule->condition_count;
            fuzzy_condition *added;
            rule_count /= variable->term_count;
            ARENA_APPEND(pool, rule->conditions, rule->condition_count, added, error);
            *added = (fuzzy_condition){CONDITION_IS, .variable = i,
                                       .term = index / rule_count % variable->term_count};
            if (before == 0)
                continue;
            ARENA_APPEND(pool, rule->conditions, rule->condition_count, added, error);
            *added = (fuzzy_condition){CONDITION_AND, .left = before - 1, .right = before};
        }
    }
    return STAMPEDE_OK;
}

// Keeps the first rule block's operators.
static stampede_status make_grid(arena *pool, rule_base *base, stampede_error *error) {
    int count = 1;
    for (int i = 0; i < base->variable_count && count <= MAX_FUZZY_RULES; i++) {
        if (!base->variables[i].is_output && base->variables[i].term_count > 0)
            count *= base->variables[i].term_count;
    }
    if (count < 2 || count > MAX_FUZZY_RULES)
        return BAD_INPUT(error,
                         "a grid needs 2 to %d rules, one for each combination of input "
                         "terms. Give the inputs %s terms.",
                         MAX_FUZZY_RULES, count < 2 ? "more" : "fewer");
    fuzzy_block *block = arena_take(pool, 1, sizeof *block);
    fuzzy_rule *rules = arena_take(pool, (size_t)count, sizeof *rules);
    if (!block || !rules)
        return NO_MEMORY(error);
    *block = base->block_count > 0 ? base->blocks[0] : (fuzzy_block){.name = "grid"};
    block->rules = rules;
    block->rule_count = count;
    base->blocks = block;
    base->block_count = 1;
    for (int i = 0; i < count; i++)
        TRY(make_grid_rule(pool, base, i, count, &rules[i], error));
    return STAMPEDE_OK;
}

static stampede_status make_genes(controller *self, stampede_error *error) {
    fuzzy *own = self->detail;
    TRY(fuzzy_compile(&self->pool, &own->base, &own->program, error));
    if (own->program.value_count == 0)
        return BAD_INPUT(error,
                         "there are no rules. Add a RuleBlock, or train with controller.grid.");
    TRY(controller_make_genes(self, own->program.value_count, error));
    own->gene_terms = arena_take(&self->pool, (size_t)self->gene_count, sizeof(fuzzy_term *));
    if (!own->gene_terms)
        return NO_MEMORY(error);
    for (int block = 0, gene = 0; block < own->base.block_count; block++) {
        for (int i = 0; i < own->base.blocks[block].rule_count; i++) {
            const fuzzy_rule *rule = &own->base.blocks[block].rules[i];
            for (int k = 0; k < rule->conclusion_count; k++, gene++) {
                const fuzzy_variable *output = &own->base.variables[rule->conclusions[k].variable];
                own->gene_terms[gene] = output->terms;
                self->genes[gene] = (float)rule->conclusions[k].term;
                self->gene_specs[gene] = (gene_spec){true, .high = (float)(output->term_count - 1)};
            }
        }
    }
    self->genes_are_set = !own->grid;
    return STAMPEDE_OK;
}

// A variable's port is the task's, if there is a task; else it is the variable's own range.
static stampede_status make_port(controller *self, const fuzzy_variable *variable,
                                 const task_ports *task, stampede_error *error) {
    port_list *ports = variable->is_output ? &self->actions : &self->senses;
    if (!task) {
        const port own = {variable->name, fmaxf(variable->low, -1e30f),
                          .high = fminf(variable->high, 1e30f)};
        if (port_fault(&own))
            return BAD_INPUT(error, "'%s' %s. Mend its range.", own.name, port_fault(&own));
        return port_add(&self->pool, ports, &own, error);
    }
    const port_list *offered = variable->is_output ? &task->actions : &task->senses;
    const int found = port_find(offered, variable->name);
    if (found < 0)
        return port_refuse(offered, variable->is_output ? "action" : "sense", variable->name,
                           error);
    return port_add(&self->pool, ports, &offered->items[found], error);
}

static stampede_status read_rules(controller *self, const char *name, const char *fll,
                                  const task_ports *task, stampede_error *error) {
    fuzzy *own = self->detail;
    char *copy = arena_copy(&self->pool, fll, strlen(fll));
    TRY(copy ? fll_read(&self->pool, name, copy, &own->base, error) : NO_MEMORY(error));
    for (int i = 0; i < own->base.variable_count; i++) {
        char where[1024];
        format_into(where, sizeof where, "%s:%d", name, own->base.variables[i].line);
        TRY(error_at(make_port(self, &own->base.variables[i], task, error), error, where));
    }
    if (own->grid)
        TRY(error_at(make_grid(&self->pool, &own->base, error), error, name));
    return error_at(make_genes(self, error), error, name);
}

stampede_status controller_from_fll(controller *self, const char *name, const char *fll,
                                    const task_ports *task, stampede_error *error) {
    TRY(controller_start(self, &fuzzy_kind, name, error));
    self->tick_seconds = task ? task->tick_seconds : 0.0f;
    return read_rules(self, name, fll, task, error);
}

static stampede_status create(controller *self, const config_file *config, const task_ports *task,
                              stampede_error *error) {
    const char *path = ((fuzzy *)self->detail)->path;
    if (!path)
        return BAD_INPUT(error,
                         "%s: a fuzzy controller needs rules. Set controller.rule_base to "
                         "an FLL file.",
                         config_where(config, "controller", "kind"));
    self->name = path;
    text fll = {0};
    stampede_status status = file_read_text(path, MEBIBYTES(16), &fll, error);
    if (status == STAMPEDE_OK)
        status = read_rules(self, path, text_string(&fll), task, error);
    text_destroy(&fll);
    return status;
}

static void save(const controller *self, const float *genes, archive *store, const char *group) {
    text fll = {0};
    fll_write(&((const fuzzy *)self->detail)->base, genes, &fll);
    archive_add_built_text(store, group, "rule_base", &fll);
}

static stampede_status load(controller *self, const archive *store, const char *group,
                            stampede_error *error) {
    char *fll;
    TRY(archive_get_text(store, group, "rule_base", &self->pool, &fll, error));
    const task_ports stored = {self->senses, self->actions, self->tick_seconds};
    self->senses = self->actions = (port_list){0};
    char name[1024];
    format_into(name, sizeof name, "%s/%s/rule_base", store->name, group);
    return read_rules(self, name, fll, &stored, error);
}

static void express(const controller *self, const float *genes, float *values) {
    const fuzzy *own = self->detail;
    for (int gene = 0; gene < self->gene_count; gene++)
        values[gene] = own->gene_terms[gene][(int)genes[gene]].points[0];
}

static void emit(const controller *self, const float *known, text *out) {
    const fuzzy_program *program = &((const fuzzy *)self->detail)->program;
    int next = 0;
    for (int i = 0; i < program->input_count; i++)
        text_add(out, "    const lane_float r%d = in[%d];\n", next++, i);
    for (int i = 0; i < program->value_count; i++) {
        if (known)
            text_add(out, "    const lane_float r%d = lane_all(%s);\n", next++,
                     show_literal(known[i]).chars);
        else
            text_add(out, "#define r%d lane_value(values, per_lane, %d)\n", next++, i);
    }
    for (int i = 0; i < program->instruction_count; i++) {
        const fuzzy_instruction *step = &program->instructions[i];
        text_add(out, "    const lane_float r%d = fuzzy_execute(%d, r%d, r%d, r%d, %s, %s);\n",
                 next++, step->operation, step->a, step->b, step->c, show_literal(step->p).chars,
                 show_literal(step->q).chars);
    }
    // As macros, values are loaded where they are used, and are not all held in registers.
    for (int i = 0; !known && i < program->value_count; i++)
        text_add(out, "#undef r%d\n", program->input_count + i);
    for (int i = 0; i < self->actions.count; i++) {
        char variable[32];
        format_into(variable, sizeof variable, "out[%d]", i);
        text_add(out, "    %s = r%d;\n", variable, program->outputs[i]);
        port_emit_nearest(&self->actions.items[i], variable, out);
    }
}

static void describe(const controller *self, text *out) {
    fll_write(&((const fuzzy *)self->detail)->base, self->genes, out);
}

const controller_kind fuzzy_kind = {
    .name = "fuzzy",
    .summary = "A fuzzy rule base. The term that each rule concludes is an integer gene.",
    .keys = keys,
    .detail_size = sizeof(fuzzy),
    .header = "kernels/controllers/fuzzy.h",
    .create = create,
    .save = save,
    .load = load,
    .express = express,
    .emit = emit,
    .describe = describe,
};
