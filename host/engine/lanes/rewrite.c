// The forms that this writes are in kernels/engine/lane_forms.h.
#include "host/engine/lanes/rewrite.h"

#include <string.h>

#include "host/engine/lanes/unroll.h"

// No operand of == reaches across one of these.
#define LOOSER_THAN_EQUALS                                                                         \
    ", ; ? : & | ^ = ) ] { } return if else for switch case do goto STAMPEDE_FOR"

enum {
    MOST_NESTING = 32,
    MOST_OPERAND_TOKENS = 256,
};

typedef struct {
    const token_list *list;
    const task_function *function;
    token *arrays; // the names of those that the task declares, outside file scope
    int array_count;
    bool hides_cases;    // a macro holds part of a switch
    bool hides_arrays;   // a typedef or a macro makes one
    const token *opened; // the innermost switch, if that is being written as tests
    int nesting;
    const char *copied; // how much of the source has been written
    text *out;
} rewriter;

// An element of an array, with any members after it: ARRAY [ INDEX ] .a.b, or with two indices.
typedef struct {
    const token *open, *last_open, *close, *end;
} element;

static void rewrite(rewriter *in, const token *from, const token *to);

// Writes all that lies before the token, and then `words`.
static void insert(rewriter *in, const token *at, const char *words) {
    text_add_bytes(in->out, in->copied, (size_t)(at->start - in->copied));
    text_add(in->out, "%s", words);
    in->copied = at->start;
}

static void replace(rewriter *in, const token *at, const char *words) {
    insert(in, at, words);
    in->copied += at->length;
}

// A macro that is no number may stand for anything.
static bool is_opaque(const rewriter *in, const token *at) {
    const task_constant *found = token_is_name(at) ? tokens_find(in->list, at) : NULL;
    return found && found->is_macro && !token_is_constant(in->list, at);
}

// Rewrites OPERAND == CONSTANT, or !=, if that starts here. Gives the token after it, or null.
static const token *rewrite_test(rewriter *in, const token *from, const token *to) {
    if (!token_is_among(from - 1, "( [ { } , ; ? : = return") && !token_spells(from - 2, "&&") &&
        !token_spells(from - 2, "||"))
        return NULL;
    if (token_is(from - 1, "}") || (token_is(from - 1, "=") && strchr("=!<>", from[-1].start[-1])))
        return NULL;
    const token *sign = from;
    while (sign < to && sign - from < MOST_OPERAND_TOKENS && !token_spells(sign, "!=") &&
           !token_is_among(sign, LOOSER_THAN_EQUALS) && !is_opaque(in, sign))
        sign = token_closer(sign) + 1;
    const bool equal = token_spells(sign, "==");
    if (sign == from || sign + 2 >= to || !(equal || token_spells(sign, "!=")) ||
        (sign == from + 1 && token_is_constant(in->list, from)))
        return NULL;
    const token *value = token_is(sign + 2, "-") ? sign + 3 : sign + 2;
    if (!token_is_constant(in->list, value) || memchr(value->start, '.', (size_t)value->length) ||
        !token_is_among(value + 1, ", ; ? : & | ) ] }"))
        return NULL;
    insert(in, from, equal ? " STAMPEDE_SAME_((" : " !STAMPEDE_SAME_((");
    rewrite(in, from, sign);
    replace(in, sign, "),");
    replace(in, sign + 1, "");
    insert(in, value + 1, ")");
    return value + 1;
}

// A member counts if any struct has such an array, and another name if this function declares it.
static bool names_array(const rewriter *in, const token *name) {
    for (const token *array = in->arrays; array < in->arrays + in->array_count; array++) {
        if (tokens_match(array, name) &&
            (token_is_member(name) ||
             (array->start > in->function->open->start && array->start < name->start)))
            return true;
    }
    return false;
}

static bool is_step(const token *at) {
    return token_spells(at, "++") || token_spells(at, "--");
}

// Follows a.b->c[1].d from its first name, up to an array with an index that varies.
static bool find_element(const rewriter *in, const token *at, element *found) {
    if (!token_is_name(at) || token_is_member(at) || token_declares_array(at) || is_opaque(in, at))
        return false;
    const token *name = at++;
    while (!token_is(at, "[") || !outline_index_varies(in->list, in->function, at)) {
        if (token_is(at, "[")) {
            // The array is written out several times, so nothing in it may have an effect.
            for (const token *close = token_closer(at); at < close; at++) {
                if (is_step(at) || token_is(at, "="))
                    return false;
            }
        } else if (token_is(at, ".") || token_spells(at, "->")) {
            name = at += token_is(at, ".") ? 1 : 2;
        } else {
            return false;
        }
        if (at++->length == 0)
            return false;
    }
    const token *last = token_is(token_closer(at) + 1, "[") ? token_closer(at) + 1 : at;
    *found = (element){at, last, token_closer(last), token_closer(last) + 1};
    while (token_is(found->end, "."))
        found->end += 2;
    // A copy of the element will do, unless what follows could point into it.
    return names_array(in, name) && !token_is(found->end, "[") && !token_spells(found->end, "->") &&
           (found->end == found->close + 1 ||
            !(in->hides_arrays || names_array(in, found->end - 1)));
}

// How many tokens the assignment's operator has, or 0 if there is none here.
static int assignment_length(const token *at) {
    if (token_is(at, "="))
        return token_spells(at, "==") ? 0 : 1;
    if (token_spells(at, "<<=") || token_spells(at, ">>="))
        return 3;
    return token_is_among(at, "+ - * / % & | ^") && at->start[1] == '=' ? 2 : 0;
}

// Rewrites a use of an element, if one starts here. Gives the token after it, or null.
static const token *rewrite_element(rewriter *in, const token *from) {
    const bool stepped = is_step(from);
    const token *array = stepped ? from + 2 : from;
    const token *before = from - 1;
    while (token_is(before, "(") &&
           (!token_is_name(before - 1) || token_is_among(before - 1, "return else")))
        before--;
    element found;
    const bool follows_value = token_spells(before - 1, "&&") || token_is(before - 1, "]") ||
                               (token_is_name(before - 1) && !token_is(before - 1, "return"));
    if (!find_element(in, array, &found) || token_is(before, "sizeof") ||
        (token_is(before, "&") && !follows_value))
        return NULL;
    const token *after = found.end;
    while (token_is(after, ")"))
        after++;
    const int assigns = assignment_length(found.end);
    const token *end = found.end + (is_step(found.end) ? 2 : assigns);
    while (assigns && end->length > 0 && !token_is_among(end, ", ; ) ] }"))
        end = token_closer(end) + 1;
    if ((assigns && (!token_is(end, ";") || token_is_among(before, "? *"))) ||
        (before < from - 1 && (is_step(before - 1) || is_step(after) || assignment_length(after) ||
                               token_is_among(after, ". ["))))
        return NULL;

    const bool changes = stepped || end > found.end;
    const bool has_rows = found.last_open != found.open;
    insert(in, from, changes ? " STAMPEDE_CHANGE_" : " STAMPEDE_PICK_");
    insert(in, from, has_rows ? "CELL_(" : "(");
    insert(in, array, changes ? "," : "");
    if (has_rows) {
        replace(in, found.open, ", (");
        rewrite(in, found.open + 1, found.last_open - 1);
        replace(in, found.last_open - 1, ")");
    }
    replace(in, found.last_open, ", (");
    rewrite(in, found.last_open + 1, found.close);
    replace(in, found.close, changes ? ")," : "))");
    if (assigns) {
        insert(in, found.end + assigns, " stampede_value_, (");
        rewrite(in, found.end + assigns, end);
    }
    insert(in, end, assigns ? "))" : changes ? ", 0)" : "");
    return end;
}

// The next label of the switch whose body holds `at`, or that body's end.
static const token *next_label(const token *at, const token *close) {
    for (; at < close && !token_is_among(at, "case default"); at++) {
        if (token_is(at, "switch"))
            at = token_closer(token_closer(at + 1) + 1);
    }
    return at < close ? at : close;
}

// The colon that ends a label, or null if the label is out of the ordinary.
static const token *label_colon(const token *at) {
    while (at->length > 0 && !token_is_among(at, ": ? . ;"))
        at++;
    return token_is(at, ":") ? at : NULL;
}

// switch (VALUE) { becomes a jump to each label, inside a switch that is there only for `break`.
static const token *rewrite_switch(rewriter *in, const token *at) {
    const token *open = token_closer(at + 1) + 1;
    const token *close = token_closer(open);
    bool plain = !in->hides_cases;
    for (const token *label = open; (label = next_label(label + 1, close)) < close;)
        plain = plain && label_colon(label);
    const token *outer = in->opened;
    in->opened = plain ? at : NULL;
    if (plain) {
        replace(in, at, "switch (0) { default: { const __auto_type stampede_switched_ = +");
        rewrite(in, at + 1, open);
        // A float is still refused, as it is on a GPU and in a game.
        replace(in, open, "; if (0) switch (stampede_switched_) { default:; }");
        const token *fallback = NULL;
        for (const token *label = open; (label = next_label(label + 1, close)) < close;) {
            if (token_is(label, "default")) {
                fallback = label;
                continue;
            }
            text_add(in->out, " if (STAMPEDE_SAME_(stampede_switched_, (");
            for (const token *part = label + 1; part < label_colon(label); part++)
                text_add(in->out, "%.*s%s", part->length, part->start,
                         part[1].start > part->start + part->length ? " " : "");
            text_add(in->out, "))) goto stampede_case_%td;", label - in->list->tokens);
        }
        if (fallback)
            text_add(in->out, " goto stampede_case_%td;", fallback - in->list->tokens);
        text_add(in->out, " break;");
    }
    rewrite(in, open + 1, close);
    insert(in, close, plain ? "}" : "");
    in->opened = outer;
    return close + 1;
}

static const token *rewrite_label(rewriter *in, const token *at) {
    const token *colon = label_colon(at);
    for (const token *part = at; in->opened && part < colon; part++)
        replace(in, part, "");
    if (in->opened)
        text_add(in->out, "stampede_case_%td", at - in->list->tokens);
    return colon;
}

static const token *rewrite_one(rewriter *in, const token *at, const token *to) {
    if (token_is(at, "switch"))
        return rewrite_switch(in, at);
    if (token_is_among(at, "case default"))
        return rewrite_label(in, at);
    if (token_is(at, "for") && !token_is(at - 1, "STAMPEDE_UNROLL"))
        insert(in, at, " STAMPEDE_UNROLL ");
    // A loop's head must stay plain for its turns to be counted.
    if ((token_is_among(at, "for STAMPEDE_FOR sizeof") || is_opaque(in, at)) &&
        token_is(at + 1, "("))
        return token_closer(at + 1) + 1;
    const token *end = rewrite_test(in, at, to);
    end = end ? end : rewrite_element(in, at);
    // What follows a ++ that was left alone must be left too.
    return end || !is_step(at) ? end : at + 2 + token_is_name(at + 2);
}

static void rewrite(rewriter *in, const token *from, const token *to) {
    in->nesting++;
    for (const token *at = from; at < to;) {
        const bool shallow =
            in->nesting < MOST_NESTING || token_is_among(at, "switch case default");
        const token *end = shallow ? rewrite_one(in, at, to) : NULL;
        at = end ? end : at + 1;
    }
    in->nesting--;
}

// With a preprocessor line inside it, its tokens may not be what the compiler sees. And a switch
// with no braces has labels that cannot be told from others.
static bool is_legible(const token_list *list, const task_function *function) {
    for (const token *at = function->open; at < function->close; at++) {
        if (token_is(at, "switch") && !token_is(token_closer(at + 1) + 1, "{"))
            return false;
    }
    ptrdiff_t inside = 0;
    for (const token *at = list->all; at->length > 0 && at->start < function->close->start; at++)
        inside += at->start >= function->open->start;
    return function->close->length > 0 && inside == function->close - function->open;
}

static stampede_status survey(rewriter *in, stampede_error *error) {
    const token_list *list = in->list;
    int cases = 0;
    int arrays = 0;
    for (const token *at = list->all; at->length > 0; at++) {
        cases += token_is_among(at, "switch case default");
        arrays += at > list->all + 1 && token_declares_array(at) && !token_is(at - 2, "define");
    }
    int depth = 0;
    bool in_typedef = false;
    for (const token *at = list->tokens; at->length > 0; at++) {
        token *added;
        cases -= token_is_among(at, "switch case default");
        arrays -= at > list->tokens && token_declares_array(at);
        depth += token_is(at, "{") - token_is(at, "}");
        in_typedef = token_is(at, "typedef") || (in_typedef && (depth > 0 || !token_is(at, ";")));
        in->hides_arrays |= in_typedef && depth == 0 && token_is(at, "[");
        const bool listed = depth > 0 && token_is(at - 1, ",") && token_is(at + 1, "[") &&
                            token_is_among(token_closer(at + 1) + 1, ", ; [");
        if (depth <= 0 || !(token_declares_array(at) || listed))
            continue;
        ARENA_APPEND(list->pool, in->arrays, in->array_count, added, error);
        *added = *at;
    }
    in->hides_cases = cases != 0;
    in->hides_arrays |= arrays != 0;
    return STAMPEDE_OK;
}

stampede_status task_add_for_lanes(source_text *source, const scenario *world, int lanes,
                                   stampede_error *error) {
    const char *original = text_string(&world->task.source);
    text *out = &source->joined;
    if (lanes > 1) {
        task_outline outline;
        const bool *straight;
        rewriter in = {&outline.list, .copied = original, .out = out};
        TRY(outline_read(&source->pool, original, &outline, error));
        TRY(task_find_straight(&outline, world, &straight, error));
        TRY(survey(&in, error));
        TRY(source_add_built_in(source, "kernels/engine/lane_forms.h", error));
        text_add(out, "#ifdef STAMPEDE_CLANG_BUILTINS\n");
        for (int i = 0; i < outline.count; i++) {
            in.function = &outline.functions[i];
            if (straight[i] && is_legible(in.list, in.function))
                rewrite(&in, in.function->open + 1, in.function->close);
        }
        text_add(out, "%s#else\n", in.copied);
    }
    text_add(out, "%s%s", original, lanes > 1 ? "#endif\n" : "");
    return text_status(out, error);
}
