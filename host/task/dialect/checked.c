// Adds hooks for a checked run. SITE is the place of a token in the task's code.
// - a[STAMPEDE_CHECK_INDEX(SITE, (i), LENGTH)]; in &a[i] and a + i, STAMPEDE_CHECK_OFFSET
// - (p + STAMPEDE_CHECK_TARGET(SITE, LENGTH))->x, and likewise for *p
// - memset(p, 0, STAMPEDE_CHECK_BYTES(SITE, (size), LENGTH, ELEMENT_SIZE)), and memcpy and memmove
// - a / STAMPEDE_CHECK_DIVISOR(SITE, (b)), of integers
// - while (STAMPEDE_CHECK_LOOP(SITE, !!(c))), and in `for`
// - STAMPEDE_CHECK_ASSERT(SITE, !!(c))
// - STAMPEDE_CHECK_ENTER(episode) starts the body of each function that the engine calls.
// - STAMPEDE_CHECK_PARAMETER and _ARGUMENT come first in the others, and in their calls.
//
// A LENGTH is an array's, or -1 if it is not known, or STAMPEDE_CHECK_REST(LENGTH, offset) for a
// pointer into one. It follows a pointer through parameters and locals that are never changed.
#include "host/task/dialect/write.h"

enum {
    MOST_LINKS = 16 // from a pointer back to its array
};

static ptrdiff_t site_of(const task_writer *self, const token *at) {
    return at - self->code->tokens;
}

static bool is_helper(const c_symbol *function) {
    return !function->in_library && !is_entry_point(function->name);
}

static const c_node *ungrouped(const c_node *node) {
    while (node->kind == EXPR_GROUP)
        node = node->left;
    return node;
}

static bool is_unary(const c_node *node, const char *sign) {
    return node && node->kind == EXPR_UNARY && token_is(node->sign, sign);
}

// Whether it is the a + i, or the a[i] of &a[i], that makes a pointer into an array.
static bool is_offset(const c_node *node) {
    if (node->kind == EXPR_INDEX)
        return is_unary(node_user(node), "&") && type_is_integer(node->right->type);
    return node->kind == EXPR_BINARY && token_is(node->sign, "+") &&
           node->type->kind == TYPE_POINTER && type_is_integer(node->right->type);
}

// Whether it leads to the first value of a local, and so is kept in a variable for later.
static bool is_kept_offset(const c_node *node) {
    if (!is_offset(node) || node->is_unevaluated || !node->in_function)
        return false;
    while (node->parent && node == node->parent->left &&
           (node->parent->kind == EXPR_GROUP || is_unary(node->parent, "&") ||
            is_offset(node->parent)))
        node = node->parent;
    return !node->parent && !node->must_be_constant && token_is(node->first - 1, "=");
}

// Games often walk a whole table from its first row.
static bool is_first_row(const c_node *node) {
    return node->kind == EXPR_INDEX && node->right->value.is_known && node->right->value.bits == 0;
}

static const char *follow(task_writer *self, const c_node *node, int links);

static const char *length_of_offset(task_writer *self, const c_node *node, int links) {
    const char *whole = follow(self, node->left, links + 1);
    if (!whole || (node->right->has_effect && !is_kept_offset(node)))
        return NULL;
    return edit_format(self, "STAMPEDE_CHECK_REST(%s, %s)", whole,
                       is_kept_offset(node)
                           ? edit_format(self, "stampede_offset_%td_", site_of(self, node->sign))
                           : edit_read(self, RANGE(node->right)));
}

static const char *length_of_name(task_writer *self, const c_symbol *name, int links) {
    if (!name || name->kind != SYMBOL_VARIABLE || name->changes)
        return NULL;
    if (name->parameter > 0)
        return edit_format(self, "stampede_length_%d_", name->parameter);
    const c_node *start =
        token_is(name->name + 1, "=") ? facts_of(self->code, name->name + 2)->node : NULL;
    const bool fits = start && start->type->of && start->type->of->size == name->type->of->size;
    return fits ? follow(self, start, links + 1) : NULL;
}

// The LENGTH of a pointer, or of an array that turns into one; or null.
static const char *follow(task_writer *self, const c_node *node, int links) {
    node = ungrouped(node);
    if (node->type->kind == TYPE_ARRAY && node->type->length > 0 && !is_first_row(node))
        return edit_format(self, "%d", (int)node->type->length);
    if (node->type->kind != TYPE_POINTER || links > MOST_LINKS)
        return NULL;
    if (node->kind == EXPR_NAME)
        return length_of_name(self, node->symbol, links);
    node = is_unary(node, "&") ? ungrouped(node->left) : node;
    return is_offset(node) ? length_of_offset(self, node, links) : NULL;
}

static const char *length_of(task_writer *self, const c_node *node) {
    return follow(self, node, 0);
}

static void edit_index(task_writer *self, const c_node *node) {
    const c_type *base = node->left->type;
    const bool is_element = !is_offset(node);
    const char *length = is_element && base->kind == TYPE_ARRAY && base->length > 0
                             ? edit_format(self, "%d", (int)base->length)
                             : length_of(self, node->left);
    const ptrdiff_t site = site_of(self, node->sign);
    if (!length)
        return;
    edit_wrap(self, RANGE(node->right),
              edit_format(self, "STAMPEDE_CHECK_%s(%td, (", is_element ? "INDEX" : "OFFSET", site),
              edit_format(self, "), %s)", length));
    if (is_kept_offset(node))
        edit_wrap(self, RANGE(node->right), edit_format(self, "(stampede_offset_%td_ = ", site),
                  ")");
}

static void edit_target(task_writer *self, const c_node *node) {
    const char *length =
        node->left->type->kind == TYPE_POINTER ? length_of(self, node->left) : NULL;
    if (length)
        edit_wrap(self, RANGE(node->left), "(",
                  edit_format(self, " + STAMPEDE_CHECK_TARGET(%td, %s))", site_of(self, node->sign),
                              length));
}

static void edit_bytes(task_writer *self, const c_node *call) {
    const c_node *second = call->left ? call->left->next_argument : NULL;
    const c_node *size = second ? second->next_argument : NULL;
    for (const c_node *each = call->left; size && each != size; each = each->next_argument) {
        const char *length = length_of(self, each);
        if (length)
            edit_wrap(self, RANGE(size),
                      edit_format(self, "STAMPEDE_CHECK_BYTES(%td, (", site_of(self, call->sign)),
                      edit_format(self, "), %s, %d)", length, (int)each->type->of->size));
    }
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
    if (node->kind == EXPR_INDEX ? type_is_integer(node->right->type) : is_offset(node)) {
        edit_index(self, node);
    } else if (is_unary(node, "*") || (node->kind == EXPR_MEMBER && token_is(node->sign, "->"))) {
        edit_target(self, node);
    } else if (node->kind == EXPR_CALL && node->symbol->in_library &&
               token_is_among(node->first, "memset memcpy memmove")) {
        edit_bytes(self, node);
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

static void edit_body(task_writer *self, const task_function *function) {
    const c_member *parameter = function->symbol->type->members;
    const char *start = "";
    if (!is_helper(function->symbol) && parameter && parameter->name)
        start = edit_format(self, " STAMPEDE_CHECK_ENTER(" OWN_PREFIX "%.*s)",
                            SPELLING(parameter->name));
    for (int place = 1; !is_helper(function->symbol) && parameter; parameter = parameter->next)
        start = edit_format(self, "%s const int stampede_length_%d_ = -1;", start, place++);
    edit_wrap(self, function->open, function->open, "", start);
    for (int i = function->first_node; i < function->end_node; i++) {
        const c_node *node = self->code->nodes[i];
        if (is_kept_offset(node))
            edit_wrap(
                self, function->open, function->open, "",
                edit_format(self, " int stampede_offset_%td_ = 0;", site_of(self, node->sign)));
    }
}

void edit_checked_statements(task_writer *self) {
    const task_code *code = self->code;
    for (const token *at = code->tokens; at->length > 0; at++) {
        if (facts_of(code, at)->opens_parameters && is_helper(facts_of(code, at - 1)->symbol))
            edit_parameters(self, at, facts_of(code, at - 1)->symbol->type);
        else if (token_is_among(at, "for while") && token_is(at + 1, "("))
            edit_loop(self, at);
    }
    for (int i = 0; i < code->function_count; i++)
        edit_body(self, &code->functions[i]);
}
