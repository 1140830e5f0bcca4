// The faults that show in a task's text, and that no compiler is sure to mention.
#include <string.h>

#include "host/base/suggest.h"
#include "host/check/parts.h"

static void check_fractions(checker *self) {
    for (int i = 0; i < self->code->node_count; i++) {
        const c_node *node = self->code->nodes[i];
        if (node->kind == EXPR_BINARY && token_is(node->sign, "/") && type_is_integer(node->type) &&
            node->value.is_known && node->value.bits == 0 && node->left->kind == EXPR_LITERAL &&
            token_is_number(node->first) && node->left->value.bits > 0)
            report_add(self->report, FOUND_SUSPECT, place_of(node->first), NULL,
                       "%.*s / %.*s is 0, since both are integers. Write %.*s.0f / %.*s.",
                       SPELLING(node->first), SPELLING(node->sign + 1), SPELLING(node->first),
                       SPELLING(node->sign + 1));
    }
}

// A function that the engine would call, if its name were spelt so.
static void check_names(checker *self) {
    const task_code *code = self->code;
    for (const task_function *function = code->functions;
         function < code->functions + code->function_count; function++) {
        char name[128];
        format_into(name, sizeof name, "%.*s", function->name->length, function->name->start);
        int uses = 0;
        for (const token *at = code->tokens; strncmp(name, "stampede_", 9) == 0 && at->length > 0;
             at++)
            uses += tokens_match(at, function->name);
        suggestion hint = {.wanted = name};
        for (int i = 0; i < STAMPEDE_WATCH_FUNCTIONS; i++) {
            uses += strcmp(name, watched_names[i]) == 0 ? 2 : 0;
            suggestion_offer(&hint, watched_names[i]);
        }
        if (uses == 1)
            report_add(self->report, FOUND_UNUSED, place_of(function->name), NULL,
                       "nothing calls %s. %s", name, suggestion_remedy(&hint));
    }
}

static void check_actions(checker *self) {
    const port_list *actions = &self->plan.world.task.ports.actions;
    const task_function whole = {.open = self->code->tokens,
                                 .close = self->code->tokens + self->code->count};
    for (const port *action = actions->items; action < actions->items + actions->count; action++) {
        if (!find_member_use(&whole, action->field))
            report_add(self->report, FOUND_UNUSED,
                       place_of_member(self->code, "stampede_actions", action->field), NULL,
                       "nothing reads the action '%s'. Use it in stampede_step, or remove it.",
                       action->name);
    }
}

void check_text(checker *self) {
    check_fractions(self);
    check_names(self);
    check_actions(self);
}
