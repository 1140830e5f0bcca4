#include "host/engine/task_tokens.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NESTING = 64,     // of #if, and of brackets and macros in an expression
    MAX_EXPANDED = 10000, // tokens, and macros, in one expression
    MAX_CONSTANTS = 16384,
};

bool token_is(const token *at, const char *word) {
    return (size_t)at->length == strlen(word) && strncmp(at->start, word, strlen(word)) == 0;
}

static bool starts_name(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

bool token_is_name(const token *at) {
    return at->length > 0 && starts_name(at->start[0]);
}

bool token_is_among(const token *at, const char *words) {
    for (size_t length; *words; words += length + (words[length] != '\0')) {
        length = strcspn(words, " ");
        if ((size_t)at->length == length && strncmp(at->start, words, length) == 0)
            return true;
    }
    return false;
}

bool token_spells(const token *at, const char *characters) {
    return at->length == 1 && strncmp(at->start, characters, strlen(characters)) == 0;
}

bool tokens_match(const token *a, const token *b) {
    return a->length == b->length && strncmp(a->start, b->start, (size_t)a->length) == 0;
}

const token *token_closer(const token *at) {
    for (int depth = 0; at->length > 0; at++) {
        depth += token_is_among(at, "( [ {") - token_is_among(at, ") ] }");
        if (depth <= 0)
            break;
    }
    return at;
}

bool token_is_member(const token *at) {
    return token_is(at - 1, ".") || (token_is(at - 1, ">") && at[-1].start[-1] == '-');
}

bool token_declares_array(const token *at) {
    return token_is_name(at) && token_is(at + 1, "[") && token_is_name(at - 1) &&
           !token_is_among(at - 1, "return else do sizeof case");
}

stampede_status token_refuse(const token *at, stampede_error *error, const char *format, ...) {
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    format_list(message, sizeof message, format, arguments);
    va_end(arguments);
    return BAD_INPUT(error, "%s:%d: %s", at->file, at->line, message);
}

task_constant *tokens_find(const token_list *list, const token *name) {
    for (int i = 0; i < list->constant_count; i++) {
        if (token_is(name, list->constants[i].name))
            return &list->constants[i];
    }
    return NULL;
}

stampede_status tokens_define(token_list *list, task_constant constant, stampede_error *error) {
    if (!constant.name)
        return NO_MEMORY(error);
    task_constant *added =
        tokens_find(list, &(token){.start = constant.name, .length = (int)strlen(constant.name)});
    if (added) {
        added->ambiguous = true;
        added->is_macro |= constant.is_macro;
    } else if (list->constant_count < MAX_CONSTANTS) {
        ARENA_APPEND(list->pool, list->constants, list->constant_count, added, error);
        *added = constant;
    }
    return STAMPEDE_OK;
}

typedef struct {
    token_list *list;
    token place;      // where the next token is looked for
    uint64_t counted; // a bit for each open #if, set unless it is an include guard
    int open_ifs;
    token guard; // the name in the #ifndef on the line before
    stampede_error *error;
} lexer;

// Skips blanks and comments; in a directive, not past the end of the line.
static void skip_space(token *place, bool in_directive) {
    for (const char *at = place->start;; place->start = at) {
        if (strncmp(at, "//", 2) == 0) {
            at += strcspn(at, "\n");
        } else if (strncmp(at, "/*", 2) == 0) {
            for (at += 2; *at && strncmp(at, "*/", 2) != 0; at++)
                place->line += *at == '\n';
            at += *at ? 2 : 0;
        } else if (strncmp(at, "\\\n", 2) == 0 || (*at == '\n' && !in_directive)) {
            at += *at == '\n' ? 1 : 2;
            place->line++;
        } else if (*at && strchr(" \t\f\v", *at)) {
            at++;
        } else {
            return;
        }
    }
}

static int token_length(const char *start) {
    const char *at = start + 1;
    if (*start == '"' || *start == '\'') {
        for (; *at && *at != *start && *at != '\n'; at++)
            at += at[0] == '\\' && at[1] && at[1] != '\n';
        return (int)(at - start) + (*at == *start);
    }
    const bool number = isdigit((unsigned char)start[*start == '.']);
    while ((number || starts_name(*start)) &&
           (starts_name(*at) || isdigit((unsigned char)*at) ||
            (number && (*at == '.' || ((*at == '+' || *at == '-') && strchr("eEpP", at[-1]))))))
        at++;
    return (int)(at - start);
}

static token next_token(lexer *in, bool in_directive) {
    skip_space(&in->place, in_directive);
    token found = in->place;
    found.length = *found.start == '\0' || *found.start == '\n' ? 0 : token_length(found.start);
    found.conditional = in->counted != 0;
    in->place.start += found.length;
    return found;
}

static stampede_status keep_token(lexer *in, token found) {
    token *added;
    ARENA_APPEND(in->list->pool, in->list->all, in->list->all_count, added, in->error);
    *added = found;
    return STAMPEDE_OK;
}

static stampede_status read_directive(lexer *in) {
    arena *pool = in->list->pool;
    token *words = NULL;
    int count = 0;
    token *word;
    do { // padded with end tokens, so the first three can always be looked at
        ARENA_APPEND(pool, words, count, word, in->error);
        *word = next_token(in, true);
        if (word->length > 0)
            TRY(keep_token(in, *word));
    } while (word->length > 0 || count < 3);

    const token guard = in->guard;
    in->guard = token_is(words, "ifndef") ? words[1] : (token){0};
    if (token_is(words, "line") && words[2].length >= 2) {
        in->place.line = (int)(strtol(words[1].start, NULL, 10) & 0xFFFFFFF) - 1;
        in->place.file = arena_copy(pool, words[2].start + 1, (size_t)words[2].length - 2);
        return in->place.file ? STAMPEDE_OK : NO_MEMORY(in->error);
    }
    if (token_is(words, "if") || token_is(words, "ifdef") || token_is(words, "ifndef")) {
        if (in->open_ifs == MAX_NESTING)
            return token_refuse(words, in->error, "#if nests too deep. Add the missing #endif.");
        in->counted |= 1ULL << in->open_ifs++;
    } else if (token_is(words, "endif") && in->open_ifs > 0) {
        in->counted &= ~(1ULL << --in->open_ifs);
    } else if (token_is(words, "define") && token_is_name(&words[1])) {
        const char *name = arena_copy(pool, words[1].start, (size_t)words[1].length);
        if (name && guard.length > 0 && token_is(&guard, name) && words[2].length == 0)
            in->counted &= ~(1ULL << (in->open_ifs - 1));
        return tokens_define(in->list, (task_constant){name, &words[2], .is_macro = true},
                             in->error);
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

stampede_status tokens_read(arena *pool, const char *joined, token_list *list,
                            stampede_error *error) {
    *list = (token_list){.pool = pool};
    lexer in = {.list = list, .place = {.start = joined, .file = "", .line = 1}, .error = error};
    for (int ends = 0; ends < 8;) { // end tokens, so that a reader can look ahead
        const token found = next_token(&in, false);
        if (token_is(&found, "#")) {
            TRY(read_directive(&in));
            continue;
        }
        token *added;
        ARENA_APPEND(pool, list->tokens, list->count, added, error);
        *added = found;
        TRY(keep_token(&in, found));
        ends += found.length == 0;
    }
    if (in.open_ifs > 0)
        return token_refuse(&in.place, error, "the file ends inside an #if. Add its #endif.");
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
    token *expanded; // the expression with its macros replaced, as the preprocessor would
    int count, macros;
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
        return not_constant(in, at);
    if (macro && macro->body && !macro->ambiguous) {
        in->macros++;
        for (const token *part = macro->body; part->length > 0; part++)
            TRY(expand(in, part, depth + 1));
        return STAMPEDE_OK;
    }
    token *added;
    ARENA_APPEND(in->list->pool, in->expanded, in->count, added, in->error);
    *added = *at;
    return STAMPEDE_OK;
}

stampede_status tokens_evaluate(const token_list *list, const token **at, double *value,
                                stampede_error *error) {
    evaluator in = {.list = list, .error = error};
    const token *end = *at;
    for (int open = 0; end->length > 0 && !strchr(open > 0 ? ";}" : ";}),", end->start[0]); end++) {
        open += token_is(end, "(") - token_is(end, ")");
        TRY(expand(&in, end, 0));
    }
    TRY(expand(&in, &(token){"", 0, end->file, end->line}, 0));
    in.at = in.expanded;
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
    return at->start[0] == '\'' || isdigit((unsigned char)at->start[0]) ||
           tokens_evaluate(list, &reading, &value, &ignored) == STAMPEDE_OK;
}
