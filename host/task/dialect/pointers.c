#include "host/task/dialect/pointers.h"

enum {
    MOST_CALL_DEPTH = 32
};

typedef struct {
    const token *declaration; // of the local or parameter that this name means, or null
    // Of a declaration: the end of its block, and the one that it hides.
    const token *end, *hidden;
} binding;

typedef struct {
    const task_outline *outline;
    const task_function *function;
    name_index tables; // all that is declared with a value at file scope
    name_index latest; // each name's last declaration in a function, as its token's place
    binding *bindings; // for each token
    bool *marked;      // for each token: it declares a name that leads into a table
    bool *qualified;   // the result
    bool changed;
} finder;

// The * before a declared name, or the name if there is none.
static const token *declarator_start(const token *name) {
    const token *at = token_is(name - 1, "const") && token_is(name - 2, "*") ? name - 1 : name;
    return token_is(at - 1, "*") ? at - 1 : at;
}

// Whether the words of the type that ends here hold `const`.
static bool follows_const(const finder *in, const token *at) {
    for (; at > in->outline->list.tokens && token_is_name(at - 1); at--) {
        if (token_is(at - 1, "const"))
            return true;
    }
    return false;
}

static bool is_declared_here(const finder *in, const token *name) {
    const token *start = declarator_start(name);
    if (token_is(start - 1, ","))
        return start < name && token_is(name + 1, "=");
    return token_is_name(start - 1) && !token_is_among(start - 1, "return else do sizeof") &&
           (start == name || token_is_among(name + 1, "= ; , )") || follows_const(in, start));
}

static binding *binding_of(const finder *in, const token *name) {
    return &in->bindings[name - in->outline->list.tokens];
}

// Finds what each name up to `end` means. That is the end of the block which holds `at`.
static stampede_status bind_names(finder *in, const token *at, const token *end,
                                  stampede_error *error) {
    const token_list *list = &in->outline->list;
    for (; at < end; at++) {
        if (token_is(at, "{")) {
            TRY(bind_names(in, at + 1, token_closer(at), error));
            at = token_closer(at);
        } else if (token_is_name(at)) {
            const int place = name_index_find_exact(&in->latest, at->start, (size_t)at->length);
            const token *meant = place < 0 ? NULL : &list->tokens[place];
            while (meant && binding_of(in, meant)->end < at)
                meant = binding_of(in, meant)->hidden;
            *binding_of(in, at) = (binding){is_declared_here(in, at) ? at : meant, end, meant};
            meant = binding_of(in, at)->declaration;
            TRY(name_index_set_exact(list->pool, &in->latest, at->start, (size_t)at->length,
                                     meant ? (int)(meant - list->tokens) : -1, error));
        }
    }
    return STAMPEDE_OK;
}

static const token *find_local(const finder *in, const token *name) {
    return binding_of(in, name)->declaration;
}

// The end of the expression that starts here, or its first ?.
static const token *operand_end(const token *at) {
    while (at->length > 0 && !token_is_among(at, "? : , ; ) ] }"))
        at = token_closer(at)->length > 0 ? token_closer(at) + 1 : token_closer(at);
    return at;
}

// Whether the expression, given that it is a pointer, points into a table or a string.
static bool leads_into_table(const finder *in, const token *at) {
    for (;;) {
        const token *end = operand_end(at);
        if (token_is(end, "?"))
            at = token_is_among(end + 1, "0 NULL") && token_is(end + 2, ":") ? end + 3 : end + 1;
        else if (token_is_among(at, "& ( {"))
            at++;
        else
            break;
    }
    if (!token_is_name(at))
        return at->length > 0 && at->start[0] == '"';
    const task_function *called = outline_called(in->outline, at);
    const token *declared = called ? called->name : find_local(in, at);
    return declared ? in->marked[declared - in->outline->list.tokens]
                    : name_index_find_exact(&in->tables, at->start, (size_t)at->length) >= 0;
}

// Marks a declared name, if it is that of a pointer to const. A parameter's array is a pointer.
static void mark(finder *in, const token *name, bool is_parameter) {
    const token *first = in->outline->list.tokens;
    const token *start = declarator_start(name);
    const bool is_typed = follows_const(in, start); // and not the b of `const T *a, *b`
    if (in->marked[name - first] || !(is_typed || token_is(start - 1, ",")) ||
        (start == name && !(is_parameter && token_is(name + 1, "["))))
        return;
    in->marked[name - first] = in->changed = true;
    in->qualified[start - first] = is_typed;
}

// Marks a parameter, or with -1 the result, in a function's definition and its prototypes.
static void mark_signature(finder *in, const token *name, int parameter) {
    for (int i = 0; i < in->outline->count; i++) {
        const token *declared = in->outline->functions[i].name;
        if (!tokens_match(declared, name))
            continue;
        if (parameter < 0 && declared - in->outline->list.tokens > 2) // room for `const T *`
            mark(in, declared, false);
        int place = 0;
        for (const token *at = declared + 2, *close = token_closer(declared + 1); at <= close;
             at++) {
            const bool unnamed = token_is(at - 1, "*") && token_is_among(at, ", )");
            if (place == parameter &&
                (unnamed || (token_is_name(at) && token_is_among(at + 1, ", ) ["))))
                mark(in, at, true);
            place += token_is(at, ",");
            at = token_closer(at);
        }
    }
}

static void follow_arguments(finder *in, const token *name) {
    int place = 0;
    for (const token *at = name + 2, *close = token_closer(name + 1); at < close;
         at = token_closer(at) + 1) {
        if ((at == name + 2 || token_is(at - 1, ",")) && leads_into_table(in, at))
            mark_signature(in, name, place);
        place += token_is(at, ",");
    }
}

static void follow(finder *in) {
    for (const token *at = in->function->open; at < in->function->close; at++) {
        if (!token_is_name(at) || token_is_member(at))
            continue;
        const bool is_list = token_is(at + 1, "[") && is_declared_here(in, at);
        const token *sign = is_list ? token_closer(at + 1) : at;
        if (token_is(at, "return")) {
            if (leads_into_table(in, at + 1))
                mark_signature(in, in->function->name, -1);
        } else if (outline_called(in->outline, at)) {
            follow_arguments(in, at);
        } else if (token_is(at - 1, "*") && !is_declared_here(in, at)) {
            continue; // an assignment through the pointer
        } else if (sign->length > 0 && token_is(sign + 1, "=") && !token_spells(sign + 1, "==") &&
                   leads_into_table(in, sign + 2) && find_local(in, at)) {
            mark(in, find_local(in, at), false);
        }
    }
}

// Lists the tables. A struct's `const char *` can only be a string, since a state has no pointers.
static stampede_status read_file_scope(finder *in, stampede_error *error) {
    const token_list *list = &in->outline->list;
    for (const token *at = list->tokens; at->length > 0; at++) {
        if (token_is_name(at) && token_is_among(at + 1, "= ["))
            TRY(name_index_set_exact(list->pool, &in->tables, at->start, (size_t)at->length, 0,
                                     error));
        const token *close = token_closer(at);
        const bool is_struct = token_is(at, "{") && at > list->tokens && token_is_name(at - 1);
        for (; is_struct && at < close; at++)
            in->qualified[at - list->tokens] =
                token_is(at, "*") && token_is(at - 1, "char") && follows_const(in, at);
        at = close;
        if (at->length == 0)
            break;
    }
    return STAMPEDE_OK;
}

stampede_status task_find_table_pointers(const task_outline *outline, const bool **qualified,
                                         stampede_error *error) {
    const token_list *list = &outline->list;
    finder in = {.outline = outline, .changed = true};
    in.marked = arena_take(list->pool, (size_t)list->count + 1, sizeof(bool));
    *qualified = in.qualified = arena_take(list->pool, (size_t)list->count + 1, sizeof(bool));
    in.bindings = arena_take(list->pool, (size_t)list->count + 1, sizeof *in.bindings);
    if (!in.marked || !in.qualified || !in.bindings)
        return NO_MEMORY(error);
    TRY(read_file_scope(&in, error));
    for (int i = 0; i < outline->count; i++) {
        if (outline->functions[i].open)
            TRY(bind_names(&in, outline->functions[i].name + 2, outline->functions[i].close,
                           error));
    }
    for (int pass = 0; in.changed && pass < MOST_CALL_DEPTH; pass++) {
        in.changed = false;
        for (int i = 0; i < outline->count; i++) {
            in.function = &outline->functions[i];
            if (in.function->open)
                follow(&in);
        }
    }
    return STAMPEDE_OK;
}
