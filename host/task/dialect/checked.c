// Adds hooks for a checked run. SITE is the place of a token in the task's code.
//   a[STAMPEDE_CHECK_INDEX(SITE, (i), LENGTH)]   one more under &, and below 0 if it is not known
//   a / STAMPEDE_CHECK_DIVISOR(SITE, (b))        of integers
//   while (STAMPEDE_CHECK_LOOP(SITE, !!(c)))     and in `for`
//   STAMPEDE_CHECK_ASSERT(SITE, !!(c))
//   STAMPEDE_CHECK_ENTER(episode)                starts the body of each function that the engine
//   calls STAMPEDE_CHECK_PARAMETER, STAMPEDE_CHECK_ARGUMENT   come first in the others, and in
//   their calls
// Those others are also told, for each pointer, the length of the array that it starts.
#include "host/task/dialect/write.h"

static ptrdiff_t site_of(const task_writer *self, const token *at) {
    return at - self->code->tokens;
}

static bool is_helper(const c_symbol *function) {
    return !function->in_library && !is_entry_point(function->name);
}

static const char *length_of(task_writer *self, const c_node *node) {
    while (node->kind == EXPR_GROUP)
        node = node->left;
    if (node->type->kind == TYPE_ARRAY && node->type->length > 0)
        return edit_format(self, "%d", (int)node->type->length);
    if (node->kind == EXPR_NAME && node->symbol->parameter > 0 && !node->symbol->changes &&
        node->type->kind == TYPE_POINTER)
        return edit_format(self, "stampede_length_%d_", node->symbol->parameter);
    return NULL;
}

static void edit_call(task_writer *self, const c_node *call) {
    const char *lengths = "";
    const c_node *argument = call->left;
    for (const c_member *each = call->symbol->type->members; each && argument;
         each = each->next, argument = argument->next_argument) {
        if (each->type->kind != TYPE_POINTER)
            continue;
        const char *length = length_of(self, argument);
        const bool fits = length && argument->type->of->size == each->type->of->size;
        lengths = edit_format(self, "%s, %s", lengths, fits ? length : "-1");
    }
    edit_respell(self, call->sign,
                 edit_format(self, "(STAMPEDE_CHECK_ARGUMENT%s%s", lengths, call->left ? "," : ""));
}

void edit_checked_node(task_writer *self, const c_node *node) {
    if (node->is_unevaluated || !node->in_function || node->value.is_known) {
        if (node->kind == EXPR_CALL && is_helper(node->symbol))
            edit_call(self, node);
        return;
    }
    const ptrdiff_t site = site_of(self, node->sign ? node->sign : node->first);
    const char *length = node->kind == EXPR_INDEX ? length_of(self, node->left) : NULL;
    if (length && type_is_integer(node->right->type)) {
        const c_node *user = node_user(node);
        if (user && user->kind == EXPR_UNARY && token_is(user->sign, "&"))
            length = edit_format(self, "(%s < 0 ? -1 : %s + 1)", length, length);
        edit_wrap(self, RANGE(node->right), edit_format(self, "STAMPEDE_CHECK_INDEX(%td, (", site),
                  edit_format(self, "), %s)", length));
    } else if (node->working && type_is_integer(node->working) &&
               token_is_among(node->sign, "/ % /= %=") &&
               !(node->right->value.is_known && node->right->value.bits != 0)) {
        edit_wrap(self, RANGE(node->right),
                  edit_format(self, "STAMPEDE_CHECK_DIVISOR(%td, (", site), "))");
    } else if (node->kind == EXPR_CALL && token_is(node->first, "STAMPEDE_ASSERT")) {
        edit_respell(self, node->first, "STAMPEDE_CHECK_ASSERT");
        edit_respell(self, node->sign, edit_format(self, "(%td, !!(", site));
        edit_respell(self, node->last, "))");
    } else if (node->kind == EXPR_CALL && is_helper(node->symbol)) {
        edit_call(self, node);
    }
}

static void edit_parameters(task_writer *self, const token *open, const c_type *function) {
    const char *lengths = "";
    int place = 1;
    for (const c_member *each = function->members; each; each = each->next, place++) {
        if (each->type->kind == TYPE_POINTER)
            lengths = edit_format(self, "%s, int stampede_length_%d_", lengths, place);
    }
    if (!function->members && token_is(open + 1, "void"))
        edit_respell(self, open + 1, "");
    edit_respell(
        self, open,
        edit_format(self, "(STAMPEDE_CHECK_PARAMETER%s%s", lengths, function->members ? "," : ""));
}

static const token *next_semicolon(const token *at) {
    while (!token_is(at, ";"))
        at = token_closer(at) + 1;
    return at;
}

static void edit_loop(task_writer *self, const token *word) {
    const bool is_for = token_is(word, "for");
    const token *before = is_for ? next_semicolon(word + 2) : word + 1;
    const token *after = is_for ? next_semicolon(before + 1) : token_closer(before);
    edit_respell(self, before,
                 edit_format(self, "%.1s STAMPEDE_CHECK_LOOP(%td, !!(%s", before->start,
                             site_of(self, word), after == before + 1 ? "1" : ""));
    edit_respell(self, after, is_for ? "));" : ")))");
}

void edit_checked_statements(task_writer *self) {
    const task_code *code = self->code;
    for (const token *at = code->tokens; at->length > 0; at++) {
        if (facts_of(code, at)->opens_parameters && is_helper(facts_of(code, at - 1)->symbol))
            edit_parameters(self, at, facts_of(code, at - 1)->symbol->type);
        else if (token_is_among(at, "for while") && token_is(at + 1, "("))
            edit_loop(self, at);
    }
    for (const task_function *each = code->functions; each < code->functions + code->function_count;
         each++) {
        const c_member *episode = each->symbol->type->members;
        if (!is_helper(each->symbol) && episode && episode->name)
            edit_wrap(self, each->open, each->open, "",
                      edit_format(self, " STAMPEDE_CHECK_ENTER(" OWN_PREFIX "%.*s)",
                                  SPELLING(episode->name)));
    }
}
