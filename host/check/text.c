// The faults that show in a task's text, and that no compiler is sure to mention.
#include <stdlib.h>
#include <string.h>

#include "host/base/suggest.h"
#include "host/check/parts.h"

static bool is_number(const token *at) {
    const char first = at->start[at->length > 1 && at->start[0] == '.'];
    return at->length > 0 && first >= '0' && first <= '9';
}

static bool is_whole_number(const token *at) {
    return is_number(at) && strspn(at->start, "0123456789") == (size_t)at->length;
}

static bool is_double_number(const token *at) {
    const char *marks = at->length > 1 && strchr("xX", at->start[1]) ? "pP" : ".eE";
    return is_number(at) && strcspn(at->start, marks) < (size_t)at->length &&
           !strchr("fF", at->start[at->length - 1]);
}

// Whether a number is a whole value that is stored or passed, and so becomes a float at once.
static bool stands_alone(const token *at) {
    const token *before = token_is_among(at - 1, "- +") ? at - 2 : at - 1;
    if (token_is(before, "="))
        return !strchr("+-*/<>=!", before->start[-1]) && token_is_among(at + 1, ", ; }");
    if (token_is(before, "(") && !token_is_name(before - 1))
        return false;
    return token_is_among(before, "( , { return") && token_is_among(at + 1, ") , } ;");
}

static void check_double(checker *self, const token *at, bool in_directive) {
    if (token_is(at, "double"))
        report_add(self->report, FOUND_DOUBLE, place_of(at), NULL,
                   "many GPUs have no doubles, or slow ones. Use float.");
    else if (token_is(at, "M_PI") && !tokens_find(&self->outline.list, at))
        report_add(self->report, FOUND_DOUBLE, place_of(at), NULL,
                   "M_PI is a double, which many GPUs lack. Use STAMPEDE_PI.");
    else if (is_double_number(at) && (in_directive || !stands_alone(at)))
        report_add(self->report, FOUND_DOUBLE, place_of(at), NULL,
                   "%.*s is a double, so sums with it are slow, and differ on a GPU that has no "
                   "doubles. Write %.*sf.",
                   at->length, at->start, at->length, at->start);
}

static void check_fraction(checker *self, const token *at) {
    if (!is_whole_number(at) || !token_is(at + 1, "/") || token_is_among(at - 1, "* / % )"))
        return;
    const token single[] = {at[2], {""}};
    const token *reading = single;
    const task_constant *named =
        token_is_name(at + 2) ? tokens_find(&self->outline.list, at + 2) : NULL;
    double divisor;
    stampede_error ignored;
    const bool whole =
        named ? (named->body ? is_whole_number(named->body) && named->body[1].length == 0
                             : named->is_integer)
              : is_whole_number(at + 2);
    const long dividend = strtol(at->start, NULL, 10);
    if (whole &&
        tokens_evaluate(&self->outline.list, &reading, &divisor, &ignored) == STAMPEDE_OK &&
        dividend > 0 && (double)dividend < divisor)
        report_add(self->report, FOUND_SUSPECT, place_of(at), NULL,
                   "%ld / %.*s is 0, since both are integers. Write %ld.0f / %.*s.", dividend,
                   at[2].length, at[2].start, dividend, at[2].length, at[2].start);
}

static void check_numbers(checker *self) {
    const token_list *list = &self->outline.list;
    const token *code = list->tokens;  // the next token outside preprocessor lines
    const token *declared = list->all; // the end of the latest declaration, which the host reads
    for (const token *at = list->all; at->length > 0; at++) {
        const bool in_directive = at->start != code->start;
        code += !in_directive;
        if (token_is_among(at, "STAMPEDE_PARAMETER STAMPEDE_SENSE STAMPEDE_BINNED_SENSE "
                               "STAMPEDE_SENSE_ARRAY STAMPEDE_ACTION STAMPEDE_ACTION_ARRAY "
                               "STAMPEDE_CHOICE STAMPEDE_ROUTE STAMPEDE_TICK_SECONDS"))
            declared = token_closer(at + 1);
        if (at->conditional || at < list->all + 3)
            continue;
        check_fraction(self, at);
        if (at > declared)
            check_double(self, at, in_directive);
    }
}

static void check_pointers(checker *self) {
    for (const token *at = self->outline.list.tokens; at->length > 0; at++) {
        if (!token_is_among(at, "stampede_state stampede_prop") || !token_is(at + 1, "{"))
            continue;
        const token *close = token_closer(at + 1);
        for (const token *part = at + 2; part < close; part++) {
            if (token_is(part, "*"))
                report_add(
                    self->report, FOUND_COMPILE, place_of(part), NULL,
                    "a state is copied in every tick, so a pointer in it goes stale. Keep an "
                    "index.");
            part = token_is(part, "[") ? token_closer(part) : part;
        }
    }
}

// Whether `from` leads to a call of `wanted`, which is then left in *call.
static bool leads_to(const task_outline *outline, const task_function *from,
                     const task_function *wanted, bool *seen, const token **call) {
    for (const token *at = from->open; at < from->close; at++) {
        const task_function *called = at->conditional ? NULL : outline_called(outline, at);
        *call = at;
        if (called == wanted)
            return true;
        if (!called || seen[called - outline->functions])
            continue;
        seen[called - outline->functions] = true;
        if (leads_to(outline, called, wanted, seen, call))
            return true;
    }
    return false;
}

static void check_recursion(checker *self) {
    const task_outline *outline = &self->outline;
    bool *seen = arena_take(&self->source.pool, (size_t)outline->count + 1, sizeof *seen);
    for (int i = 0; seen && i < outline->count && i < 256; i++) {
        const task_function *function = &outline->functions[i];
        const token *call;
        memset(seen, 0, (size_t)outline->count * sizeof *seen);
        if (function->open && leads_to(outline, function, function, seen, &call)) {
            report_add(self->report, FOUND_COMPILE, place_of(call), NULL,
                       "%.*s calls itself here, and devices have no recursion. Use a loop.",
                       call->length, call->start);
            return;
        }
    }
}

// A function that the engine would call, if its name were spelt so.
static void check_names(checker *self) {
    const task_outline *outline = &self->outline;
    for (const task_function *function = outline->functions;
         function < outline->functions + outline->count; function++) {
        char name[128];
        format_into(name, sizeof name, "%.*s", function->name->length, function->name->start);
        int uses = 0;
        for (const token *at = outline->list.all;
             strncmp(name, "stampede_", 9) == 0 && at->length > 0; at++)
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
    const token_list *list = &self->outline.list;
    const task_function whole = {.open = list->all + 1, .close = list->all + list->all_count};
    for (const port *action = actions->items; action < actions->items + actions->count; action++) {
        if (!find_member_use(&whole, action->field))
            report_add(self->report, FOUND_UNUSED,
                       place_of_member(&self->outline, "stampede_actions", action->field), NULL,
                       "nothing reads the action '%s'. Use it in stampede_step, or remove it.",
                       action->name);
    }
}

void check_text(checker *self) {
    check_numbers(self);
    check_pointers(self);
    check_recursion(self);
    check_names(self);
    check_actions(self);
}
