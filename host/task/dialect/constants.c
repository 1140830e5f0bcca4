// The names that stand for numbers in a task, and the arithmetic of its declarations.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/characters.h"
#include "host/task/dialect/tokens.h"

enum {
    MAX_NESTING = 64,     // of brackets and macros in an expression
    MAX_EXPANDED = 10000, // tokens, and macros, in one expression
};

task_constant *tokens_find(const token_list *list, const token *name) {
    const int place =
        name_index_find_exact(&list->constant_names, name->start, (size_t)name->length);
    return place < 0 ? NULL : &list->constants[place];
}

stampede_status tokens_define(token_list *list, task_constant constant, stampede_error *error) {
    if (!constant.name)
        return NO_MEMORY(error);
    task_constant *added =
        tokens_find(list, &(token){.start = constant.name, .length = (int)strlen(constant.name)});
    if (added) {
        added->ambiguous = true;
        added->is_macro |= constant.is_macro;
    } else {
        TRY(name_index_set_exact(list->pool, &list->constant_names, constant.name,
                                 strlen(constant.name), list->constant_count, error));
        ARENA_APPEND(list->pool, list->constants, list->constant_count, added, error);
        *added = constant;
    }
    return STAMPEDE_OK;
}

// Defines the members of the enum whose body starts after `at`, as far as they can be worked out.
static stampede_status define_members(token_list *list, const token *at, stampede_error *error) {
    double value = -1;
    while (token_is(at, "{") || token_is(at, ",")) {
        value++;
        const token *name = ++at;
        if (!token_is_name(name))
            break;
        stampede_error ignored;
        if (token_is(++at, "=") &&
            (at++, tokens_evaluate(list, &at, &value, &ignored)) != STAMPEDE_OK)
            break;
        const char *copy = arena_copy(list->pool, name->start, (size_t)name->length);
        TRY(tokens_define(list, (task_constant){copy, .value = value, .is_integer = true}, error));
    }
    return STAMPEDE_OK;
}

#define INTEGER_WORDS                                                                              \
    "int unsigned signed char short long size_t int8_t int16_t int32_t int64_t uint8_t uint16_t "  \
    "uint32_t uint64_t"

// Defines the names if a declaration such as "static const float A = 1, B = 2 * A;" starts here.
static stampede_status define_constants(token_list *list, const token *at, stampede_error *error) {
    bool is_const = false;
    bool is_integer = false;
    bool is_real = false;
    for (; token_is_among(at, "static const STAMPEDE_TABLE float " INTEGER_WORDS); at++) {
        is_const |= token_is_among(at, "const STAMPEDE_TABLE");
        is_integer |= token_is_among(at, INTEGER_WORDS);
        is_real |= token_is(at, "float");
    }
    for (bool more = is_const && is_integer != is_real; more; more = token_is(at++, ",")) {
        const token *value_at = at + 2;
        double value = 0.0;
        stampede_error ignored;
        if (token_is_name(at) && token_is(at + 1, "=") &&
            tokens_evaluate(list, &value_at, &value, &ignored) == STAMPEDE_OK)
            TRY(tokens_define(
                list,
                (task_constant){arena_copy(list->pool, at->start, (size_t)at->length),
                                .value = is_real ? (double)(float)value : trunc(value),
                                .is_integer = is_integer},
                error));
        // A function ends at its brace, with no semicolon.
        while (at->length > 0 && !token_is_among(at, ", ;") && !token_is(at - 1, "}"))
            at = token_closer(at) + (token_closer(at)->length > 0);
    }
    return STAMPEDE_OK;
}

stampede_status tokens_define_constants(token_list *list, stampede_error *error) {
    list->expanded = arena_take(list->pool, MAX_EXPANDED, sizeof *list->expanded);
    if (!list->expanded)
        return NO_MEMORY(error);
    int depth = 0;
    for (const token *at = list->tokens; at->length > 0; at++) {
        depth += token_is_among(at, "( {") - token_is_among(at, ") }");
        if (depth == 0 && token_is_name(at) && (at == list->tokens || !token_is_name(at - 1)))
            TRY(define_constants(list, at, error));
        if (token_is(at, "enum"))
            TRY(define_members(list, token_is_name(at + 1) ? at + 2 : at + 1, error));
    }
    return STAMPEDE_OK;
}

typedef struct {
    double value;
    bool is_integer;
} number;

typedef struct {
    const token_list *list;
    int count, macros; // in list->expanded, and replaced to give those
    const token *at;
    int depth;
    stampede_error *error;
} evaluator;

static stampede_status read_shift(evaluator *in, number *result);

static stampede_status not_constant(const evaluator *in, const token *at) {
    return token_refuse(at, in->error,
                        "'%.*s' cannot be worked out here. Use numbers, + - * /, constants that "
                        "are defined once, and parameters declared above.",
                        at->length, at->start);
}

static stampede_status read_name(evaluator *in, const token *name, number *result) {
    if (token_is(name, "true") || token_is(name, "false")) {
        *result = (number){token_is(name, "true"), true};
        return STAMPEDE_OK;
    }
    if (token_is(name, "STAMPEDE_PI")) {
        *result = (number){(float)M_PI, false};
        return STAMPEDE_OK;
    }
    const task_constant *constant = tokens_find(in->list, name);
    if (!constant || constant->ambiguous || constant->body)
        return not_constant(in, name);
    *result = (number){constant->value, constant->is_integer};
    return STAMPEDE_OK;
}

static stampede_status read_operand(evaluator *in, number *result) {
    const token *first = in->at;
    if (first->length == 0 || in->depth == MAX_NESTING)
        return not_constant(in, first);
    in->at++;
    in->depth++;
    if (token_is(first, "-") || token_is(first, "+")) {
        TRY(read_operand(in, result));
        result->value = token_is(first, "-") ? 0.0 - result->value : result->value;
    } else if (token_is(first, "(") && token_is_among(in->at, "float int") &&
               token_is(in->at + 1, ")")) {
        in->at += 2;
        TRY(read_operand(in, result));
        result->is_integer = token_is(first + 1, "int");
        result->value = result->is_integer ? trunc(result->value) : result->value;
    } else if (token_is(first, "(")) {
        TRY(read_shift(in, result));
        if (!token_is(in->at, ")"))
            return not_constant(in, in->at);
        in->at++;
    } else if (token_is_name(first)) {
        TRY(read_name(in, first, result));
    } else {
        const char *end;
        result->value = scan_real(first->start, &end);
        const size_t digits = (size_t)(end - first->start);
        if (digits == 0 || digits + strspn(end, "fFuUlL") != (size_t)first->length)
            return not_constant(in, first);
        char *whole_end;
        const double whole = (double)strtoull(first->start, &whole_end, 0); // 0x10 and 020 too
        result->is_integer = whole_end == end;
        if (result->is_integer && first->start[0] == '0')
            result->value = whole;
    }
    in->depth--;
    return STAMPEDE_OK;
}

static stampede_status read_product(evaluator *in, number *result) {
    TRY(read_operand(in, result));
    while (token_is(in->at, "*") || token_is(in->at, "/")) {
        const bool divide = token_is(in->at++, "/");
        number right = {0};
        TRY(read_operand(in, &right));
        result->value = divide ? result->value / right.value : result->value * right.value;
        result->is_integer &= right.is_integer;
        result->value = result->is_integer ? trunc(result->value) : result->value;
    }
    return STAMPEDE_OK;
}

static stampede_status read_sum(evaluator *in, number *result) {
    TRY(read_product(in, result));
    while (token_is(in->at, "+") || token_is(in->at, "-")) {
        const bool subtract = token_is(in->at++, "-");
        number right = {0};
        TRY(read_product(in, &right));
        result->value += subtract ? -right.value : right.value;
        result->is_integer &= right.is_integer;
    }
    return STAMPEDE_OK;
}

static stampede_status read_shift(evaluator *in, number *result) {
    TRY(read_sum(in, result));
    while (token_spells(in->at, "<<") || token_spells(in->at, ">>")) {
        const token *sign = in->at;
        number count = {0};
        in->at += 2;
        TRY(read_sum(in, &count));
        if (!result->is_integer || !count.is_integer || !(count.value >= 0 && count.value < 64))
            return not_constant(in, sign);
        result->value =
            floor(ldexp(result->value, (int)(token_is(sign, "<") ? count.value : -count.value)));
    }
    return STAMPEDE_OK;
}

static stampede_status expand(evaluator *in, const token *at, int depth) {
    const task_constant *macro = token_is_name(at) ? tokens_find(in->list, at) : NULL;
    if (depth == MAX_NESTING || in->count + in->macros == MAX_EXPANDED)
        return token_refuse(at, in->error,
                            "'%.*s' cannot be worked out: a number has at most %d tokens, with "
                            "macros %d deep. Simplify it.",
                            at->length, at->start, MAX_EXPANDED, MAX_NESTING);
    if (macro && macro->body && !macro->ambiguous) {
        in->macros++;
        for (const token *part = macro->body; part->length > 0; part++)
            TRY(expand(in, part, depth + 1));
        return STAMPEDE_OK;
    }
    in->list->expanded[in->count++] = *at;
    return STAMPEDE_OK;
}

stampede_status tokens_evaluate(const token_list *list, const token **at, double *value,
                                stampede_error *error) {
    evaluator in = {.list = list, .error = error};
    const token *end = *at;
    for (int open = 0; end->length > 0 && !strchr(open > 0 ? ";}]" : ";}]),", end->start[0]);
         end++) {
        open += token_is(end, "(") - token_is(end, ")");
        TRY(expand(&in, end, 0));
    }
    TRY(expand(&in, &(token){"", .file = end->file, .line = end->line}, 0));
    in.at = list->expanded;
    number result = {0};
    TRY(read_shift(&in, &result));
    if (in.at->length > 0)
        return not_constant(&in, in.at);
    if (!(fabs(result.value) <= 1e30))
        return token_refuse(*at, error, "this number is not finite, or is beyond 1e30. Mend it.");
    *at = end;
    *value = result.value;
    return STAMPEDE_OK;
}

bool token_is_constant(const token_list *list, const token *at) {
    const token single[] = {*at, {""}};
    const token *reading = single;
    double value;
    stampede_error ignored;
    return at->start[0] == '\'' || is_digit(at->start[0]) ||
           tokens_evaluate(list, &reading, &value, &ignored) == STAMPEDE_OK;
}
