#include "host/task/dialect/adapt.h"

#include <string.h>

#include "host/task/dialect/pointers.h"

#define OWN_PREFIX "task__"

enum {
    MAX_ARRAY_ELEMENTS = 1 << 16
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
    {"asin", "stampede_atan2(x, stampede_sqrt(1 - x * x))"},
    {"acos", "stampede_atan2(stampede_sqrt(1 - x * x), x)"},
    {"pow", "x * x for a square, or stampede_exp(y * stampede_log(x)) if x is above 0"},
    {"exp2", "stampede_exp"},
    {"log2", "stampede_log"},
    {"log10", "stampede_log"},
    {"sinh", "stampede_exp"},
    {"cosh", "stampede_exp"},
    {"cbrt", "stampede_exp and stampede_log"},
    {"hypot", "stampede_sqrt(x * x + y * y)"},
    {"rsqrt", "stampede_sqrt"},
    {"ceil", "-stampede_floor(-x)"},
    {"round", "stampede_floor(x + 0.5f)"},
    {"fmod", "x - y * stampede_floor(x / y), which has the sign of y"},
    {"isnan", "stampede_is_nan"},
    {"isfinite", "stampede_is_finite"},
    {"rand", "stampede_random"},
};

typedef struct {
    task_outline outline;
    int *mentions;      // of each function's name, at its outline_place
    const char *copied; // how much of the source has been written
    text *out;
} adapter;

// Whether the task defines the function, and the engine does not call it by that name.
static bool is_own(const adapter *in, const token *name) {
    return outline_place(&in->outline, name) >= 0 && strncmp(name->start, "stampede_", 9) != 0;
}

static bool is_reserved(const token *word) {
    token scalar = *word; // without the 2 of float2
    while (scalar.length > 0 && strchr("123468", scalar.start[scalar.length - 1]))
        scalar.length--;
    return token_is_among(word, "half local global constant private generic kernel pipe read_only "
                                "write_only read_write vec_step event_t sampler_t") ||
           (scalar.length < word->length &&
            token_is_among(&scalar,
                           "char uchar short ushort int uint long ulong half float double"));
}

// A declared name is also in configs and in the engine's glue, so it cannot get another.
static stampede_status check_declared(const token_list *list, stampede_error *error) {
    for (const token *at = list->tokens + 1; at->length > 0; at++) {
        if (token_is(at + 1, "(") && strncmp(at->start, "STAMPEDE_", 9) == 0 &&
            token_is_among(at + 3, ", )") && !token_is(at, "STAMPEDE_FOR") && is_reserved(at + 2) &&
            token_is_among(at - 1, "{ ;") && !tokens_find(list, at + 2) &&
            strncmp(at->start, "STAMPEDE_NEAREST", 16) != 0)
            return token_refuse(at, error, "OpenCL reserves the name '%.*s'. Choose another.",
                                at[2].length, at[2].start);
    }
    return STAMPEDE_OK;
}

// A member or a local lives on a thread's stack, where a huge one would crash the device.
static stampede_status check_arrays(const token_list *list, stampede_error *error) {
    int depth = 0;
    bool is_table = false;
    for (const token *at = list->tokens; at->length > 0; at++) {
        depth += token_is(at, "{") - token_is(at, "}");
        is_table = token_is_among(at, "static STAMPEDE_TABLE") || (is_table && token_is_name(at));
        if (depth <= 0 || is_table || at->conditional || !token_declares_array(at))
            continue;
        double count = 1.0;
        for (const token *open = at + 1; token_is(open, "["); open = token_closer(open) + 1) {
            const token *size = open + 1;
            double length;
            stampede_error ignored;
            count *= tokens_evaluate(list, &size, &length, &ignored) == STAMPEDE_OK ? length : 1.0;
        }
        if (count > MAX_ARRAY_ELEMENTS)
            return token_refuse(at, error,
                                "'%.*s' has more than %d elements, the limit. Move what never "
                                "changes into a table or a grid.",
                                at->length, at->start, MAX_ARRAY_ELEMENTS);
    }
    return STAMPEDE_OK;
}

// Whether a constant's declaration starts here, and not a function's or a pointer's.
static bool starts_constant(const token *at) {
    if (!token_is_among(at, "static const float int unsigned"))
        return false;
    bool is_const = false;
    for (; token_is_name(at) || (is_const && token_is(at, "{")); at++) {
        is_const |= token_is(at, "const");
        at = token_closer(at); // a struct's members
    }
    return is_const && (token_is(at, "=") || token_is(at, "["));
}

// The `const` of `const char *names[] =` or `const char *name =`, if that starts here; or null.
static const token *starts_strings(const token *at) {
    at += token_is(at, "static");
    if (!token_is(at, "const") || !token_is(at + 1, "char") || !token_is(at + 2, "*"))
        return NULL;
    const token *name = at + 3 + token_is(at + 3, "const");
    return token_is_name(name) && token_is_among(name + 1, "= [") ? at : NULL;
}

// Whether only `static`, `inline` and a type stand before the function's name. One that nothing
// calls does not count, since gcc would not check it once it was inline.
static bool is_plain(const adapter *in, const task_function *function) {
    const token_list *list = &in->outline.list;
    for (const token *at = function->first; at < function->name; at++) {
        if (!(token_is_name(at) || token_is(at, "*")) || at->start[0] == '_' ||
            strncmp(at->start, "STAMPEDE_", 9) == 0 || token_is_among(at, "extern typedef") ||
            tokens_find(list, at) || at->conditional != function->name->conditional)
            return false;
    }
    return in->mentions[outline_place(&in->outline, function->name)] > 1 ||
           strncmp(function->name->start, "stampede_", 9) == 0;
}

// Puts `words` before the token, or in its place.
static void edit(adapter *in, const token *at, const char *words, bool replaces) {
    text_add_bytes(in->out, in->copied, (size_t)(at->start - in->copied));
    text_add(in->out, "%s", words);
    in->copied = at->start + (replaces ? at->length : 0);
}

// Mends the words that start a declaration. `function` is the first that does not lie before `at`.
static void adapt_declaration(adapter *in, const token *at, int depth,
                              const task_function *function) {
    const token_list *list = &in->outline.list;
    const bool first = at == list->tokens || token_is_among(at - 1, "; { }");
    const token *storage = token_is(at + 1, "static") ? at + 1 : at;
    if (first && depth == 0 && starts_constant(at)) {
        // In C the macro is "static const", and a second const does no harm.
        edit(in, storage, "STAMPEDE_TABLE ", token_is_among(storage, "static const"));
    } else if (first && (depth == 0 || token_is(at, "static")) && starts_strings(at)) {
        edit(in, at, depth == 0 ? "STAMPEDE_TABLE stampede_text " : "const stampede_text ", false);
        for (const token *word = at; word < starts_strings(at) + 3; word++)
            edit(in, word, "", true);
    } else if (first && token_is(storage, "static") && starts_constant(at)) {
        edit(in, storage, "", true);
    } else if (function &&
               (at == function->first ||
                (at > function->first && token_is_among(at, "static inline"))) &&
               is_plain(in, function)) {
        if (at == function->first)
            edit(in, at, "STAMPEDE_FUNCTION ", false);
        if (token_is_among(at, "static inline"))
            edit(in, at, "", true);
    }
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

static stampede_status count_mentions(adapter *in, stampede_error *error) {
    in->mentions =
        arena_take(in->outline.list.pool, (size_t)in->outline.count, sizeof *in->mentions);
    if (!in->mentions)
        return NO_MEMORY(error);
    for (const token *at = in->outline.list.all; at->length > 0; at++) {
        const int place = token_is_name(at) ? outline_place(&in->outline, at) : -1;
        if (place >= 0)
            in->mentions[place]++;
    }
    return STAMPEDE_OK;
}

stampede_status task_adapt(arena *pool, const char *joined, text *out, stampede_error *error) {
    adapter in = {.copied = joined, .out = out};
    TRY(outline_read(pool, joined, &in.outline, error));
    const token_list *list = &in.outline.list;
    TRY(check_declared(list, error));
    TRY(check_arrays(list, error));
    TRY(count_mentions(&in, error));
    const bool *into_table;
    TRY(task_find_table_pointers(&in.outline, &into_table, error));
    const token *kept = list->all;    // the end of the latest option, whose words are the config's
    const token *code = list->tokens; // the next token outside preprocessor lines
    int depth = 0;
    int function = 0;
    for (const token *at = list->all; at->length > 0; at++) {
        if (at->start == code->start) {
            while (function < in.outline.count && in.outline.functions[function].name <= code)
                function++;
            adapt_declaration(&in, code, depth,
                              function < in.outline.count ? &in.outline.functions[function] : NULL);
            if (into_table[code - list->tokens] && code->start >= in.copied)
                edit(&in, code, " STAMPEDE_IN_TABLE_ ", false);
            depth += token_is_among(code, "( {") - token_is_among(code, ") }");
            code++;
        }
        kept = token_is(at, "STAMPEDE_OPTION") ? token_closer(at + 1) : kept;
        if (!token_is_name(at) || at < kept)
            continue;
        if (is_reserved(at) || (token_is(at + 1, "(") && is_own(&in, at)))
            edit(&in, at, OWN_PREFIX, false);
        else if (token_is(at + 1, "(") && !at->conditional && !tokens_find(list, at))
            TRY(check_call(at, error));
    }
    text_add(out, "%s", in.copied);
    return text_status(out, error);
}

void task_restore_names(char *message) {
    const size_t length = strlen(OWN_PREFIX);
    for (char *at = message; (at = strstr(at, OWN_PREFIX));)
        memmove(at, at + length, strlen(at + length) + 1);
}
