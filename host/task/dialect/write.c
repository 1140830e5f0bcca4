#include "host/task/dialect/write.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "host/device/twin.h"

enum {
    MOST_FORMATTED_MEBIBYTES = 64,
    MOST_BLANK_LINES = 8,
};

typedef struct piece {
    const char *words;
    struct piece *next;
} piece;

struct token_edit {
    piece *before, *after, *last_after;
    const char *instead;
    const token *through; // the last token that `instead` stands for, if not this one
};

static struct token_edit *edit_of(const task_writer *self, const token *at) {
    return &self->edits[at - self->code->tokens];
}

const char *edit_format(task_writer *self, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)format_list(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    self->formatted += size;
    if (self->formatted > (size_t)MOST_FORMATTED_MEBIBYTES << 20)
        reader_stop(self->reader, self->code->tokens,
                    "this task's expressions nest too deeply to compile. Split them up.");
    char *words = reader_take(self->reader, size);
    va_start(arguments, format);
    format_list(words, size, format, arguments);
    va_end(arguments);
    return words;
}

void edit_wrap(task_writer *self, const token *first, const token *last, const char *before,
               const char *after) {
    piece *pieces = reader_take(self->reader, 2 * sizeof *pieces);
    pieces[0] = (piece){before, edit_of(self, first)->before};
    pieces[1] = (piece){after};
    edit_of(self, first)->before = &pieces[0];
    struct token_edit *end = edit_of(self, last);
    *(end->after ? &end->last_after->next : &end->after) = &pieces[1];
    end->last_after = &pieces[1];
}

void edit_replace(task_writer *self, const token *first, const token *last, const char *words) {
    *edit_of(self, last) = (struct token_edit){0};
    *edit_of(self, first) = (struct token_edit){.instead = words, .through = last};
}

void edit_respell(task_writer *self, const token *at, const char *words) {
    edit_of(self, at)->instead = words;
}

// Brings the compiler to the token's line. A macro's use over several lines counts as one.
static void go_to_line(task_writer *self, const token *at) {
    const int ahead = at->line - self->line;
    if (at->file != self->file || ahead > MOST_BLANK_LINES ||
        (ahead < 0 && token_is_among(at - 1, "; { }"))) {
        text_add(self->out, "\n#line %d \"%s\"\n", at->line, at->file);
        self->file = at->file;
        self->line = at->line;
    }
    for (; self->line < at->line; self->line++)
        text_add_bytes(self->out, "\n", 1);
}

// OpenCL has trigraphs, which would change a label that ends in two question marks and a "!".
static void write_quoted(const token *at, text *out) {
    for (const char *next = at->start; next < at->start + at->length; next++) {
        if (next[0] == '\\' && next[1] == '\n')
            next++;
        else if (*next == '?' && next[-1] == '?')
            text_add_bytes(out, "\\?", 2);
        else
            text_add_bytes(out, next, 1);
    }
}

static void write_pieces(const piece *next, text *out) {
    for (; next; next = next->next)
        text_add_bytes(out, next->words, strlen(next->words));
}

static void write_range(task_writer *self, const token *at, const token *last, text *out) {
    for (; at <= last; at++) {
        const struct token_edit *edit = edit_of(self, at);
        if (out == self->out)
            go_to_line(self, at);
        write_pieces(edit->before, out);
        if (edit->instead)
            text_add_bytes(out, edit->instead, strlen(edit->instead));
        else if (token_is_string(at))
            write_quoted(at, out);
        else
            text_add_bytes(out, at->start, (size_t)at->length);
        at = edit->through ? edit->through : at;
        write_pieces(edit_of(self, at)->after, out);
        text_add_bytes(out, " ", 1);
    }
}

const char *edit_read(task_writer *self, const token *first, const token *last) {
    self->scratch.length = 0;
    write_range(self, first, last, &self->scratch);
    reader_try(self->reader, text_status(&self->scratch, self->reader->error));
    return edit_format(self, "%.*s", (int)self->scratch.length, text_string(&self->scratch));
}

const char *edit_literal(task_writer *self, c_constant value, const c_type *type) {
    if (type_is_integer(type))
        return edit_format(self, "((%s %s)0x%" PRIx64 "UL)",
                           type->is_unsigned && type->size >= 4 ? "unsigned" : "",
                           type->size == 8 ? "long" : "int", value.bits);
    const char *number = isnan(value.real)   ? "NAN"
                         : isinf(value.real) ? (value.real < 0 ? "-INFINITY" : "INFINITY")
                                             : edit_format(self, "%a%s", value.real,
                                                           type->kind == TYPE_FLOAT ? "f" : "");
    uint64_t bits;
    memcpy(&bits, &value.real, sizeof bits);
    return type->kind == TYPE_FLOAT
               ? edit_format(self, "(%s)", number)
               : edit_format(self, "STAMPEDE_DOUBLE(%s, 0x%" PRIx64 "UL)", number, bits);
}

bool opencl_reserves(const token *word) {
    token scalar = *word; // without the 2 of float2
    while (scalar.length > 0 && strchr("123468", scalar.start[scalar.length - 1]))
        scalar.length--;
    return token_is_among(word, "half local global constant private generic kernel pipe read_only "
                                "write_only read_write vec_step event_t sampler_t") ||
           (scalar.length < word->length &&
            token_is_among(&scalar,
                           "char uchar short ushort int uint long ulong half float double"));
}

static bool is_renamed(const c_symbol *symbol) {
    return !symbol->in_library && !is_entry_point(symbol->name);
}

// What may leave its function gets a number, to tell it from others of its name.
static const char *device_name(task_writer *self, const token *at, const c_symbol *symbol) {
    if (token_starts_with(symbol->name, "stampede_c_"))
        return edit_format(self, "%.*s", SPELLING(symbol->name));
    if (!is_renamed(symbol))
        return NULL;
    if (symbol->scope == 0 || symbol->kind == SYMBOL_VARIABLE)
        return edit_format(self, OWN_PREFIX "%.*s", SPELLING(at));
    return edit_format(self, OWN_PREFIX "%td%.*s", symbol->name - self->code->tokens, SPELLING(at));
}

static void edit_token(task_writer *self, const token *at) {
    const token_facts *facts = facts_of(self->code, at);
    const char *words = facts->instead           ? facts->instead
                        : facts->symbol          ? device_name(self, at, facts->symbol)
                        : token_is(at, "double") ? "stampede_double"
                        : token_is(at, "_Bool")  ? "bool"
                        : token_starts_with(at, "STAMPEDE_UNROLL") && self->options->checked ? ""
                        : opencl_reserves(at) ? edit_format(self, OWN_PREFIX "%.*s", SPELLING(at))
                                              : NULL;
    edit_respell(self, at, facts->names_copy ? edit_format(self, "%s_copy_", words) : words);
    if (facts->holds_table || facts->qualifier)
        edit_wrap(self, at, at, facts->holds_table ? "STAMPEDE_OWN_TABLE_ " : facts->qualifier, "");
    if (facts->needs_zeros)
        edit_wrap(self, at, at, "= {0}", "");
    if (facts->starts_function)
        edit_wrap(self, at, at, "STAMPEDE_FUNCTION ", "");
}

static bool is_addressed(const c_node *node) {
    const c_node *user = node_user(node);
    return user && user->kind == EXPR_UNARY && token_is(user->sign, "&");
}

// Compilers differ in what they take for a constant, and a device may have no doubles to fold.
static bool fold(task_writer *self, const c_node *node) {
    const c_type *type =
        node->wanted && type_is_arithmetic(node->wanted) ? node->wanted : node->type;
    const c_constant value = constant_convert(node->value, node->type, type);
    const bool folds = value.is_known && !is_addressed(node) &&
                       (node->has_double || type->kind == TYPE_DOUBLE ||
                        (node->must_be_constant && node->has_variable));
    if (folds)
        edit_replace(self, RANGE(node), edit_literal(self, value, type));
    return folds;
}

static void edit_node(task_writer *self, const c_node *node) {
    if (fold(self, node))
        return;
    edit_double_operation(self, node);
    const c_node *source = node->kind == EXPR_CALL && node->left ? node->left->next_argument : NULL;
    if (source && node->symbol->in_library && token_is_among(node->first, "memcpy memmove") &&
        source->wanted && source->wanted->kind == TYPE_POINTER) {
        const unsigned flags = space_flags(source->wanted->space);
        if (!(flags & SPACE_PRIVATE) && (flags & (SPACE_GLOBAL | SPACE_STRING | SPACE_TABLE)))
            edit_respell(self, node->first,
                         flags & SPACE_GLOBAL ? "stampede_copy_global_" : "stampede_copy_table_");
    }
    // So that no reader of the text need know which names are types.
    if (node->kind == EXPR_CAST)
        edit_wrap(self, RANGE(node), "(", ")");
    if (node->kind == EXPR_CAST && node->type->kind == TYPE_UNKNOWN)
        edit_replace(self, RANGE(node), "0");
    if (self->options->checked)
        edit_checked_node(self, node);
    if (self->options->edit_node)
        self->options->edit_node(self, node, self->options->context);
    edit_double_conversion(self, node);
    // OpenCL takes no float before a ?.
    if (node->parent && node->parent->kind == EXPR_CHOICE && node == node->parent->left &&
        node->type->kind == TYPE_FLOAT)
        edit_wrap(self, RANGE(node), "((", ") != 0.0f)");
}

// Declares a private copy of each table whose name stands for one in the function.
static void copy_tables(task_writer *self, const task_function *function) {
    name_index copied = {0};
    for (const token *at = function->open; at < function->close; at++) {
        const c_symbol *table = facts_of(self->code, at)->symbol;
        if (!facts_of(self->code, at)->names_copy)
            continue;
        const char *name = edit_format(self, "%s_copy_", device_name(self, at, table));
        if (name_index_find_exact(&copied, name, strlen(name)) >= 0)
            continue;
        reader_try(self->reader, name_index_set_exact(self->reader->pool, &copied, name,
                                                      strlen(name), 0, self->reader->error));
        const char *original = edit_of(self, table->name)->instead;
        edit_respell(self, table->name, name);
        char *words = (char *)edit_format(
            self, " %s %s;", edit_read(self, table->specifiers[0], table->specifiers[1] - 1),
            edit_read(self, table->declarator[0], table->declarator[1] - 1));
        edit_respell(self, table->name, original);
        char *space = strstr(words, "STAMPEDE_OWN_TABLE_");
        if (space)
            memset(space, ' ', strlen("STAMPEDE_OWN_TABLE_"));
        edit_wrap(self, function->open, function->open, "", words);
    }
}

// OpenCL has tables only at file scope. The function's types go too, since tables may use them.
static void hoist_tables(task_writer *self, const task_function *function) {
    for (const token *at = function->open; at < function->close; at++) {
        const token_facts *facts = facts_of(self->code, at);
        if (facts->can_leave) {
            write_range(self, at, facts->declares_to, self->out);
            edit_replace(self, at, facts->declares_to, ";");
            at = facts->declares_to;
        }
    }
}

static void write_all(reader *in, void *context) {
    task_writer *self = context;
    const task_code *code = self->code;
    self->reader = in;
    self->edits = reader_take(in, ((size_t)code->count + 1) * sizeof *self->edits);
    for (const token *at = code->tokens; at->length > 0; at++)
        edit_token(self, at);
    for (int i = 0; i < code->node_count; i++)
        edit_node(self, code->nodes[i]);
    for (const token *at = code->tokens; at->length > 0; at++) {
        const token_facts *facts = facts_of(code, at);
        if (facts->is_left_out && facts->declares_to)
            edit_replace(self, at, facts->declares_to, "");
    }
    if (self->options->checked)
        edit_checked_statements(self);
    if (self->options->edit_last)
        self->options->edit_last(self, self->options->context);
    for (int i = 0; i < code->function_count; i++)
        copy_tables(self, &code->functions[i]);
    const token *at = code->tokens;
    for (int i = 0; i < code->function_count; i++) {
        if (!code->functions[i].has_table)
            continue;
        write_range(self, at, code->functions[i].first - 1, self->out);
        hoist_tables(self, &code->functions[i]);
        at = code->functions[i].first;
    }
    write_range(self, at, code->tokens + code->count - 1, self->out);
    text_add(self->out, "\n%s", code->missing_structs);
}

stampede_status task_write(const task_code *code, const write_options *options, text *out,
                           stampede_error *error) {
    arena pool = {0};
    task_writer self = {.code = code, .options = options, .out = out};
    const stampede_status status = reader_run(&pool, write_all, &self, error);
    text_destroy(&self.scratch);
    arena_destroy(&pool);
    return status == STAMPEDE_OK ? text_status(out, error) : status;
}

// The engine follows in the same file, so macros give the task's functions names of their own.
// One that is only `inline` has no other definition, so it must be inlined.
void task_write_untouched(const task_code *code, text *out) {
    bool has_doubles = false;
    for (int i = 0; i < code->node_count; i++)
        has_doubles |= code->nodes[i]->type && code->nodes[i]->type->kind == TYPE_DOUBLE &&
                       code->nodes[i]->has_variable;
    text_add(out, "%s", has_doubles ? TWIN_DOUBLES_MARK : "");
    text_add(out, "%s#define inline inline __attribute__((always_inline))\n", code->array_lengths);
    for (int pass = 0; pass < 2; pass++) {
        for (const task_function *each = code->functions;
             each < code->functions + code->function_count; each++) {
            if (is_entry_point(each->name))
                continue;
            text_add(out, "#undef %.*s\n", SPELLING(each->name));
            if (pass == 0)
                text_add(out, "#define %.*s(...) " OWN_PREFIX "%.*s(__VA_ARGS__)\n",
                         SPELLING(each->name), SPELLING(each->name));
        }
        text_add(out, "%s", pass == 0 ? code->untouched : code->missing_structs);
    }
    text_add(out, "#undef inline\n");
}

void task_restore_names(char *message) {
    for (char *at = message; (at = strstr(at, OWN_PREFIX));) {
        const char *name = at + strlen(OWN_PREFIX);
        name += strspn(name, "0123456789");
        memmove(at, name, strlen(name) + 1);
    }
}
