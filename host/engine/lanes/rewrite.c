// The forms that this writes are in kernels/engine/lane_forms.h.
#include "host/engine/lanes/rewrite.h"

#include "host/engine/lanes/unroll.h"
#include "host/task/dialect/write.h"

typedef struct {
    const task_code *code;
    const bool *straight; // for each function
    int function;         // the first that does not end before the node at hand
    // The arguments of a form for each element that is about to be changed, by its token.
    const char **changed;
} rewriter;

static bool is_word(const c_node *node) {
    return type_is_integer(node->type) && node->type->size <= 4;
}

static void rewrite_test(task_writer *out, const c_node *test) {
    if (!is_word(test->left) || !is_word(test->right) ||
        test->left->value.is_known == test->right->value.is_known)
        return;
    edit_respell(out, test->sign, "), (");
    edit_wrap(out, RANGE(test),
              token_is(test->sign, "==") ? "STAMPEDE_SAME_((" : "!STAMPEDE_SAME_((", "))");
}

// The element, with any brackets round it and members after it.
static const c_node *with_members(const c_node *node) {
    while (node->parent &&
           (node->parent->kind == EXPR_GROUP ||
            (node->parent->kind == EXPR_MEMBER && token_is(node->parent->sign, "."))))
        node = node->parent;
    return node;
}

static bool is_changed(const c_node *node) {
    return node->parent && node->parent->left == node &&
           (node->parent->kind == EXPR_ASSIGN || node->parent->kind == EXPR_STEP);
}

static void rewrite_element(rewriter *self, task_writer *out, const c_node *element) {
    const c_node *whole = with_members(element);
    const c_node *user = whole->parent;
    const int length = lanes_count_choices(element);
    // A copy of the element will do, unless a pointer could lead into it.
    if (length == 0 || whole->type->kind == TYPE_ARRAY ||
        (user && user->kind == EXPR_UNARY && token_is(user->sign, "&")))
        return;
    const c_node *row = element->left;
    const char *index = edit_read(out, RANGE(element->right));
    const char *array;
    if (length == row->type->length && !(row->kind == EXPR_INDEX && row->right->varies)) {
        array = edit_read(out, RANGE(row));
    } else { // its rows are joined into one
        array = edit_read(out, RANGE(row->left));
        array = edit_format(out, "(__typeof__(&(%s)[0][0]))(%s)", array, array);
        index = edit_format(out, "(int)(%s) * %d + (int)(%s)", edit_read(out, RANGE(row->right)),
                            (int)row->type->length, index);
    }
    const char *arguments = edit_format(out, "(%s), %d, (%s)", array, length, index);
    if (is_changed(whole))
        self->changed[user->sign - self->code->tokens] = arguments;
    edit_replace(out, RANGE(element),
                 is_changed(whole) ? "stampede_new_"
                                   : edit_format(out, "STAMPEDE_PICK_(%s)", arguments));
}

// The value is worked out before the element is read, since that may change it.
static void rewrite_value(rewriter *self, task_writer *out, const c_node *value) {
    const char **arguments = &self->changed[value->parent->sign - self->code->tokens];
    *arguments = edit_format(out, "%s, (%s)", *arguments, edit_read(out, RANGE(value)));
    edit_replace(out, RANGE(value), "stampede_value_");
}

static void rewrite_node(task_writer *out, const c_node *node, void *context) {
    rewriter *self = context;
    const task_code *code = self->code;
    while (self->function < code->function_count &&
           code->functions[self->function].close < node->first)
        self->function++;
    // A loop's head must stay plain for its turns to be counted.
    if (!node->in_function || !self->straight[self->function] || node->in_loop_head ||
        node->is_unevaluated)
        return;
    if (!self->changed)
        self->changed = reader_take(out->reader, (size_t)code->count * sizeof *self->changed);
    const bool changes = node->kind == EXPR_ASSIGN || node->kind == EXPR_STEP;
    const char *arguments = changes ? self->changed[node->sign - code->tokens] : NULL;
    if (node->kind == EXPR_BINARY && token_is_among(node->sign, "== !="))
        rewrite_test(out, node);
    else if (node->kind == EXPR_INDEX)
        rewrite_element(self, out, node);
    else if (arguments)
        edit_wrap(out, RANGE(node),
                  edit_format(out, "STAMPEDE_CHANGE_(%s, %s(", arguments,
                              node->right && node->right->has_effect ? "" : "0, "),
                  "))");
    const c_node *user = node->parent;
    if (user && user->kind == EXPR_ASSIGN && user->right == node && node->has_effect &&
        self->changed[user->sign - code->tokens])
        rewrite_value(self, out, node);
}

// The next label of the switch whose body holds `at`, or that body's end.
static const token *next_label(const token *at, const token *close) {
    for (; at < close && !token_is_among(at, "case default"); at++) {
        if (token_is(at, "switch"))
            at = token_closer(token_closer(at + 1) + 1);
    }
    return at < close ? at : close;
}

// The colon that ends a label, or whatever stands in its place in a range of cases.
static const token *label_end(const task_code *code, const token *label) {
    return token_is(label, "case") ? facts_of(code, label + 1)->node->last + 1 : label + 1;
}

// A switch with no braces has labels that cannot be told from others.
static bool is_plain(const task_code *code, const token *word) {
    const token *open = token_closer(word + 1) + 1;
    bool plain = token_is(open, "{") && is_word(facts_of(code, word + 2)->node);
    for (const token *at = open; plain && at < token_closer(open); at++)
        plain = token_is(at, "switch")
                    ? token_is(token_closer(at + 1) + 1, "{")
                    : !token_is(at, "case") || token_is(label_end(code, at), ":");
    return plain;
}

// switch (VALUE) { becomes a jump to each label, inside a switch that is there only for `break`.
static void rewrite_switch(task_writer *out, const token *word) {
    const task_code *code = out->code;
    const token *open = token_closer(word + 1) + 1;
    const token *close = token_closer(open);
    const char *fallback = "break;";
    edit_respell(out, word, "switch (0) { default: { const uint stampede_switched_ =");
    edit_respell(out, open, ";");
    for (const token *label = open; (label = next_label(label + 1, close)) < close;) {
        const token *last = label_end(code, label) - 1;
        const char *name = edit_format(out, "stampede_case_%td", label - code->tokens);
        if (token_is(label, "default"))
            fallback = edit_format(out, "goto %s;", name);
        else
            edit_wrap(out, open, open, "",
                      edit_format(out, "if (STAMPEDE_SAME_(stampede_switched_, %uU)) goto %s;",
                                  (unsigned)facts_of(code, label + 1)->node->value.bits, name));
        edit_replace(out, label, last, name);
    }
    edit_wrap(out, open, open, "", fallback);
    edit_respell(out, close, "}}");
}

static void rewrite_statements(task_writer *out, void *context) {
    const rewriter *self = context;
    for (int i = 0; i < self->code->function_count; i++) {
        const task_function *function = &self->code->functions[i];
        for (const token *at = function->open; self->straight[i] && at < function->close; at++) {
            if (token_is(at, "for") && !token_starts_with(at - 1, "STAMPEDE_UNROLL"))
                edit_respell(out, at, "STAMPEDE_UNROLL for");
            else if (token_is(at, "switch") && is_plain(self->code, at))
                rewrite_switch(out, at);
        }
    }
}

stampede_status task_add_for_lanes(source_text *source, const scenario *world, int lanes,
                                   stampede_error *error) {
    const task_code *code = &world->task.code;
    text *out = &source->joined;
    if (world->task.ready_source.length > 0) {
        text_add(out, "%s", text_string(&world->task.ready_source));
        return text_status(out, error);
    }
    text_add(out, "#if !defined(__OPENCL_VERSION__)\n");
    task_write_untouched(code, out);
    if (lanes > 1) {
        rewriter self = {code};
        TRY(task_find_straight(&source->pool, world, &self.straight, error));
        text_add(out, "#elif defined(STAMPEDE_CLANG_BUILTINS)\n");
        TRY(source_add_built_in(source, "kernels/engine/lane_forms.h", error));
        TRY(task_write(code, &(write_options){false, rewrite_node, rewrite_statements, &self}, out,
                       error));
    }
    text_add(out, "#else\n");
    TRY(task_write(code, &(write_options){0}, out, error));
    text_add(out, "#endif\n");
    return text_status(out, error);
}
