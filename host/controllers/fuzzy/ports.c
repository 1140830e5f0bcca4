#include "host/controllers/fuzzy/ports.h"

static stampede_status add_action(controller *self, const port *action, fuzzy_action source,
                                  action_list *actions, stampede_error *error) {
    if (actions->count == MAX_PORTS)
        return BAD_INPUT(error, "there would be more than %d actions. Use fewer terms.", MAX_PORTS);
    fuzzy_action *added;
    ARENA_APPEND(&self->pool, actions->items, actions->count, added, error);
    *added = source;
    return port_add(&self->pool, &self->actions, action, error);
}

stampede_status fuzzy_make_commitments(controller *self, const rule_base *base,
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

stampede_status fuzzy_make_ports(controller *self, const rule_base *base, const task_ports *task,
                                 action_list *actions, stampede_error *error) {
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
