#include "host/task/dialect/macros.h"

#include <string.h>

enum {
    MOST_STEPS = 4 * MAX_TASK_TOKENS, // tokens handled
    BYTES_PER_STEP = 8,               // of a token that # or ## makes
    MOST_PARAMETERS = 127,
    // The length of a pending token that marks the end of the macro whose place is its span.
    MACRO_END = -1,
};

// Places in `held`.
typedef struct {
    int start, end;
} run;

static int place_of_macro(const expander *self, const token *name) {
    const int place = token_is_name(name)
                          ? name_index_find_exact(&self->names, name->start, (size_t)name->length)
                          : -1;
    return place;
}

bool macro_is_defined(const expander *self, const token *name) {
    return place_of_macro(self, name) >= 0;
}

void macro_undefine(expander *self, const token *name) {
    reader_try(self->reader, name_index_set_exact(self->reader->pool, &self->names, name->start,
                                                  (size_t)name->length, -1, self->reader->error));
}

void macro_define(expander *self, const token *words) {
    reader *in = self->reader;
    if (!token_is_name(words))
        reader_stop(in, words, "this #define has no name. Write #define NAME VALUE.");
    macro *made = reader_take(in, sizeof *made);
    *made = (macro){*words, words + 2, words + 1, -1};
    if (token_is(words + 1, "(") && !words[1].spaced) {
        const token *at = words + 2;
        for (made->parameter_count = 0; !token_is(at, ")"); made->parameter_count++) {
            const bool is_open =
                made->is_variadic || (made->parameter_count > 0 && !token_is(at++, ","));
            if (is_open || made->parameter_count == MOST_PARAMETERS ||
                !(token_is_name(at) || token_is(at, "...")))
                reader_stop(in, words,
                            "the parameters of '%.*s' are not well formed. Write "
                            "#define NAME(a, b), with at most %d.",
                            SPELLING(words), MOST_PARAMETERS);
            at += token_is_name(at) && token_is(at + 1, "...");
            made->is_variadic = token_is(at++, "...");
        }
        made->body = at + 1;
    }
    reader_try(in, name_index_set_exact(in->pool, &self->names, words->start, (size_t)words->length,
                                        self->count, in->error));
    *READER_APPEND(in, self->macros, self->count) = made;
}

static void spend(expander *self, const token *at, long steps) {
    self->steps += steps;
    if (self->steps > MOST_STEPS || self->depth > MAX_TASK_NESTING)
        reader_stop(self->reader, at,
                    "by here, macros expand to more than %d tokens, or nest more than %d deep. Use "
                    "functions and loops in their place.",
                    MAX_TASK_TOKENS, MAX_TASK_NESTING);
}

static void hold(expander *self, token held) {
    spend(self, &held, 1);
    reader_push(self->reader, &self->held, held);
}

// A macro's name that is met during its own expansion stays as it is for good.
static token next_unexpanded(expander *self) {
    while (self->pending.count > 0) {
        token next = self->pending.items[--self->pending.count];
        if (next.length != MACRO_END) {
            const int place = place_of_macro(self, &next);
            next.is_final |= place >= 0 && self->macros[place]->is_expanding;
            return next;
        }
        self->macros[next.span]->is_expanding = false;
        self->depth--;
    }
    return self->next_in_file(self->context);
}

static void make_pending(expander *self, run tokens) {
    for (int i = tokens.end - 1; i >= tokens.start; i--)
        reader_push(self->reader, &self->pending, self->held.items[i]);
}

static void read_arguments(expander *self, const macro *used, const token *name, run *arguments) {
    int count = 0;
    arguments[0].start = self->held.count;
    for (int open = 0;;) {
        const token next = next_unexpanded(self);
        if (next.length == 0)
            reader_stop(self->reader, name, "the arguments of '%.*s' have no end. Add the ')'.",
                        SPELLING(name));
        open += token_is(&next, "(") - token_is(&next, ")");
        const bool takes_rest = used->is_variadic && count == used->parameter_count - 1;
        if (open > 0 || (open == 0 && (takes_rest || !token_is(&next, ",")))) {
            hold(self, next);
            continue;
        }
        arguments[count++].end = self->held.count;
        arguments[count] = (run){self->held.count, self->held.count};
        if (open < 0 || count > MOST_PARAMETERS)
            break;
    }
    count -= used->parameter_count == 0 && arguments[0].end == arguments[0].start;
    if (count != used->parameter_count && count + used->is_variadic != used->parameter_count)
        reader_stop(self->reader, name,
                    "the macro '%.*s' takes %d arguments, not %d. Mend this use.", SPELLING(name),
                    used->parameter_count, count);
}

static int parameter_place(const macro *used, const token *name) {
    for (int i = 0; token_is_name(name) && i < used->parameter_count; i++) {
        const token *parameter = used->parameters + 2 * (ptrdiff_t)i;
        if (token_is(parameter, "...") ? token_is(name, "__VA_ARGS__")
                                       : tokens_match(parameter, name))
            return i;
    }
    return -1;
}

static char *take_spelling(expander *self, const token *at, size_t size) {
    spend(self, at, 1 + (long)(size / BYTES_PER_STEP));
    return reader_take(self->reader, size + 1);
}

static token quoted(expander *self, run argument, token made) {
    size_t size = 2;
    for (int i = argument.start; i < argument.end; i++)
        size += 2 * (size_t)self->held.items[i].length + 1;
    char *chars = take_spelling(self, &made, size);
    made.start = chars;
    *chars++ = '"';
    for (int i = argument.start; i < argument.end; i++) {
        const token *part = &self->held.items[i];
        if (i > argument.start && part->spaced)
            *chars++ = ' ';
        for (const char *at = part->start; at < part->start + part->length; at++) {
            if (*at == '"' || *at == '\\')
                *chars++ = '\\';
            *chars++ = *at;
        }
    }
    *chars++ = '"';
    made.length = (int)(chars - made.start);
    return made;
}

// Joins `right` to the last token that is held.
static void paste(expander *self, token right, const token *use) {
    token *left = &self->held.items[self->held.count - 1];
    const size_t size = (size_t)left->length + (size_t)right.length;
    char *chars = take_spelling(self, use, size);
    memcpy(chars, left->start, (size_t)left->length);
    memcpy(chars + left->length, right.start, (size_t)right.length);
    if ((size_t)scan_token(&(scanner){chars}).length != size)
        reader_stop(self->reader, use, "## makes '%.60s', which is not one token. Remove the ##.",
                    chars);
    *left = (token){chars, use->file, use->line, (int)size, .spaced = left->spaced};
}

static void hold_expanded(expander *self, run argument, const token *use) {
    self->depth++;
    spend(self, use, 1);
    reader_push(self->reader, &self->pending, (token){"", use->file, use->line});
    make_pending(self, argument);
    for (token next; (next = macros_next(self)).length > 0;)
        hold(self, next);
    self->depth--;
}

// Holds the macro's body, with the arguments in the place of its parameters.
static void substitute(expander *self, const macro *used, const run *arguments, const token *use) {
    int operand = self->held.count; // where the left side of a ## starts
    for (const token *at = used->body; at->length > 0; at++) {
        const bool pastes = at > used->body && token_is(at, "##") && at[1].length > 0;
        at += pastes;
        operand = pastes ? operand : self->held.count;
        const bool quotes = token_is(at, "#") && parameter_place(used, at + 1) >= 0;
        token single = *at;
        single.file = use->file;
        single.line = use->line;
        at += quotes;
        const int place = parameter_place(used, at);
        const int before = self->held.count;
        bool joins = pastes && before > operand;
        if (place < 0 || quotes) {
            single = quotes ? quoted(self, arguments[place], single) : single;
            joins ? paste(self, single, use) : hold(self, single);
            continue;
        }
        const run argument = arguments[place];
        if (joins && used->is_variadic && place == used->parameter_count - 1 &&
            token_is(at - 2, ",")) { // as in gcc and clang, the comma goes if nothing follows
            self->held.count -= argument.start == argument.end;
            joins = false;
        }
        if (!pastes && !token_is(at + 1, "##")) {
            hold_expanded(self, argument, use);
        } else {
            for (int i = argument.start; i < argument.end; i++, joins = false)
                joins ? paste(self, self->held.items[i], use) : hold(self, self->held.items[i]);
        }
        if (self->held.count > before)
            self->held.items[before].spaced = at->spaced;
    }
}

// Gives false if it needs arguments, and has none.
static bool expand(expander *self, int place, const token *name) {
    macro *used = self->macros[place];
    run arguments[MOST_PARAMETERS + 2];
    const int base = self->held.count;
    if (used->parameter_count >= 0) {
        const token next = next_unexpanded(self);
        if (!token_is(&next, "(")) {
            reader_push(self->reader, &self->pending, next);
            return false;
        }
        read_arguments(self, used, name, arguments);
    }
    const int start = self->held.count;
    substitute(self, used, arguments, name);
    if (self->held.count > start)
        self->held.items[start].spaced = name->spaced;
    reader_push(self->reader, &self->pending, (token){.length = MACRO_END, .span = place});
    make_pending(self, (run){start, self->held.count});
    self->held.count = base;
    used->is_expanding = true;
    self->depth++;
    spend(self, name, 1);
    return true;
}

static token expand_built_in(expander *self, token name) {
    if (!token_is_among(&name, "__LINE__ __COUNTER__ __FILE__"))
        return name;
    arena *pool = self->reader->pool;
    name.start = reader_need(
        self->reader,
        token_is(&name, "__FILE__")
            ? arena_format(pool, "\"%s\"", name.file)
            : arena_format(pool, "%d", token_is(&name, "__LINE__") ? name.line : self->counter++));
    name.length = (int)strlen(name.start);
    spend(self, &name, name.length / BYTES_PER_STEP);
    return name;
}

token macros_next(expander *self) {
    for (;;) {
        const token next = next_unexpanded(self);
        const int place = next.is_final ? -1 : place_of_macro(self, &next);
        if (place < 0 || !expand(self, place, &next))
            return expand_built_in(self, next);
    }
}

void macros_keep_arguments(expander *self) {
    const int base = self->held.count;
    for (bool more = true; more;) {
        token next = next_unexpanded(self);
        next.is_final = true;
        hold(self, next);
        more = next.length > 0 && !token_is(&next, ")");
    }
    make_pending(self, (run){base, self->held.count});
    self->held.count = base;
}

static token read_defined(expander *self, token word) {
    token name = next_unexpanded(self);
    token close = {")", .length = 1};
    if (token_is(&name, "(")) {
        name = next_unexpanded(self);
        close = token_is_name(&name) ? next_unexpanded(self) : name;
    }
    if (!token_is_name(&name) || !token_is(&close, ")"))
        reader_stop(self->reader, &word, "'defined' needs a name. Write defined(NAME).");
    word.start = macro_is_defined(self, &name) ? "1" : "0";
    word.length = 1;
    return word;
}

token_stack macros_expand_line(expander *self, const token *words) {
    const token *end = words;
    while (end->length > 0)
        end++;
    for (; end >= words; end--)
        reader_push(self->reader, &self->pending, *end);
    token_stack line = {0};
    for (bool more = true; more;) {
        const token next = macros_next(self);
        reader_push(self->reader, &line,
                    token_is(&next, "defined") ? read_defined(self, next) : next);
        more = next.length > 0;
    }
    return line;
}
