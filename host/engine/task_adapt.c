#include "host/engine/task_adapt.h"

#include <string.h>

#define OWN_PREFIX "task__"

enum {
    MAX_FUNCTIONS = 4096
};

// What a programmer reaches for, in C or in OpenCL, and what to write in its place.
static const struct {
    const char *name, *remedy;
} library_calls[] = {
    {"sqrt", "stampede_sqrt"},
    {"abs", "stampede_abs"},
    {"fabs", "stampede_abs"},
    {"floor", "stampede_floor"},
    {"min", "stampede_min"},
    {"fmin", "stampede_min"},
    {"max", "stampede_max"},
    {"fmax", "stampede_max"},
    {"clamp", "stampede_clamp"},
    {"fma", "stampede_fma"},
    {"mad", "stampede_fma"},
    {"exp", "stampede_exp"},
    {"log", "stampede_log"},
    {"tanh", "stampede_tanh"},
    {"sin", "stampede_sin"},
    {"cos", "stampede_cos"},
    {"atan2", "stampede_atan2"},
    {"atan", "stampede_atan2(x, 1)"},
    {"tan", "stampede_sin(x) / stampede_cos(x)"},
    {"asin", "stampede_atan2"},
    {"acos", "stampede_atan2"},
    {"pow", "stampede_exp(y * stampede_log(x))"},
    {"exp2", "stampede_exp"},
    {"log2", "stampede_log"},
    {"log10", "stampede_log"},
    {"sinh", "stampede_exp"},
    {"cosh", "stampede_exp"},
    {"cbrt", "stampede_exp and stampede_log"},
    {"hypot", "stampede_sqrt"},
    {"rsqrt", "stampede_sqrt"},
    {"ceil", "-stampede_floor(-x)"},
    {"round", "stampede_floor(x + 0.5f)"},
    {"fmod", "stampede_floor"},
    {"isnan", "stampede_is_nan"},
    {"isfinite", "stampede_is_finite"},
    {"rand", "stampede_random"},
};

typedef struct {
    token *functions; // the names that the task defines
    int function_count;
    token *constants; // the first token of each constant's definition
    int constant_count;
} task_names;

static bool same_token(const token *a, const token *b) {
    return a->length == b->length && strncmp(a->start, b->start, (size_t)a->length) == 0;
}

static bool is_own(const task_names *names, const token *name) {
    for (int i = 0; i < names->function_count; i++) {
        if (same_token(&names->functions[i], name))
            return true;
    }
    return false;
}

// Whether "static const" or "const" starts a variable here, and not a function or a pointer.
static bool starts_constant(const token *at) {
    at += token_is(at, "static") ? 1 : 0;
    if (!token_is(at, "const"))
        return false;
    while (token_is_name(at))
        at++;
    return token_is(at, "=") || token_is(at, "[");
}

static stampede_status find_names(const token_list *list, task_names *names,
                                  stampede_error *error) {
    token *added;
    int depth = 0;
    for (const token *at = list->tokens; at->length > 0; at++) {
        depth += token_is(at, "{") + token_is(at, "(") - token_is(at, "}") - token_is(at, ")");
        const bool first = at == list->tokens || token_is(at - 1, ";") || token_is(at - 1, "}");
        if (depth == 0 && first && starts_constant(at)) {
            ARENA_APPEND(list->pool, names->constants, names->constant_count, added, error);
            *added = *at;
        }
        if (depth != 0 || first || !token_is_name(at) || !token_is(at + 1, "(") ||
            !(token_is_name(at - 1) || token_is(at - 1, "*")) || at->start[0] == '_' ||
            token_is(at, "sizeof") || strncmp(at->start, "stampede_", 9) == 0 ||
            strncmp(at->start, "STAMPEDE_", 9) == 0 || tokens_find(list, at))
            continue;
        if (names->function_count == MAX_FUNCTIONS)
            return token_refuse(at, error, "a task has at most %d functions. Merge some.",
                                MAX_FUNCTIONS);
        ARENA_APPEND(list->pool, names->functions, names->function_count, added, error);
        *added = *at;
    }
    return STAMPEDE_OK;
}

static stampede_status check_call(const token *name, stampede_error *error) {
    token bare = *name; // without the f of sinf
    bare.length -= bare.start[bare.length - 1] == 'f' ? 1 : 0;
    for (int i = 0; i < COUNT_OF(library_calls); i++) {
        if (token_is(&bare, library_calls[i].name))
            return token_refuse(name, error,
                                "a task cannot call %.*s, since libraries differ between devices. "
                                "Use %s.",
                                name->length, name->start, library_calls[i].remedy);
    }
    return STAMPEDE_OK;
}

stampede_status task_adapt(arena *pool, const char *joined, text *out, stampede_error *error) {
    token_list list;
    task_names names = {0};
    TRY(tokens_read(pool, joined, &list, error));
    TRY(find_names(&list, &names, error));
    int constant = 0;
    for (const token *at = list.all; at->length > 0; at++) {
        const bool is_call = token_is_name(at) && token_is(at + 1, "(");
        if (constant < names.constant_count && at->start == names.constants[constant].start) {
            text_add_bytes(out, joined, (size_t)(at->start - joined));
            // In C the macro is "static const", and a second const does no harm.
            text_add(out, "STAMPEDE_TABLE ");
            joined = at->start + at->length;
            constant++;
        } else if (is_call && is_own(&names, at)) {
            text_add_bytes(out, joined, (size_t)(at->start - joined));
            text_add(out, OWN_PREFIX);
            joined = at->start;
        } else if (is_call && !at->conditional && !tokens_find(&list, at)) {
            TRY(check_call(at, error));
        }
    }
    text_add(out, "%s", joined);
    return text_status(out, error);
}

void task_restore_names(char *message) {
    const size_t length = strlen(OWN_PREFIX);
    for (char *at = message; (at = strstr(at, OWN_PREFIX));)
        memmove(at, at + length, strlen(at + length) + 1);
}
