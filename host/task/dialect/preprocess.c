#include "host/task/dialect/preprocess.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/embedded.h"
#include "host/base/encoding.h"
#include "host/base/file.h"
#include "host/task/dialect/macros.h"
#include "host/task/dialect/parser.h"
#include "host/task/source.h"

#define STANDARD_HEADERS                                                                           \
    "assert.h ctype.h errno.h float.h inttypes.h limits.h math.h stdarg.h stdbool.h stddef.h "     \
    "stdint.h stdio.h stdlib.h string.h time.h"

enum {
    MAX_FILES = 256,
    MAX_INCLUDES = 1024,
    MAX_OPEN_FILES = 64,
    MAX_OPEN_IFS = 64,
    MAX_TASK_MEBIBYTES = 4,
    MOST_BYTES = 4 * (MAX_TASK_MEBIBYTES << 20), // read with every #include, and in all tokens
    PADDING = 4, // empty tokens at the end, so that a reader can look beyond any token
};

typedef struct {
    const char *path, *shown, *content;
    bool built_in, once;
} source_file;

typedef struct {
    source_file *file;
    scanner scan;
    const char *copied; // how much of it is in `untouched`; null if it does not go there
    int open_ifs;       // when it was opened
    bool starts_line;
} open_file;

typedef struct {
    reader *reader;
    expander macros;
    source_file files[MAX_FILES];
    int file_count;
    open_file open[MAX_OPEN_FILES];
    int open_count;
    bool is_taken[MAX_OPEN_IFS]; // one of its branches has been
    int open_ifs, active_ifs;    // lines count while the two are equal
    bool in_task, has_header;
    int includes;
    size_t file_bytes, read_bytes;
    task_code *code;
    token end;
    text *untouched;
} preprocessor;

static bool is_skipping(const preprocessor *self) {
    return self->active_ifs < self->open_ifs;
}

static const char *read_content(preprocessor *self, const char *path) {
    reader *in = self->reader;
    text content = {0};
    const stampede_status status =
        file_read_text(path, MEBIBYTES(MAX_TASK_MEBIBYTES), &content, in->error);
    char *copy = arena_copy(in->pool, text_string(&content), content.length);
    self->file_bytes += content.length;
    text_destroy(&content);
    reader_try(in, status);
    if (self->file_bytes > MEBIBYTES(MAX_TASK_MEBIBYTES))
        reader_try(in, BAD_INPUT(in->error,
                                 "%s: with this file, the task is larger than %d MiB, the limit. "
                                 "Put large tables in a STAMPEDE_GRID.",
                                 path, MAX_TASK_MEBIBYTES));
    return reader_need(in, copy);
}

static source_file *find_file(preprocessor *self, const char *path, bool built_in) {
    for (source_file *file = self->files; file < self->files + self->file_count; file++) {
        if (file->built_in == built_in &&
            (built_in ? strcmp(file->path, path) == 0 : path_same_file(file->path, path)))
            return file;
    }
    return NULL;
}

static source_file *load_file(preprocessor *self, const char *path, bool built_in) {
    reader *in = self->reader;
    if (self->file_count == MAX_FILES)
        reader_try(in, BAD_INPUT(in->error, "%s: a task may include at most %d files. Merge some.",
                                 path, MAX_FILES));
    // Only the name in messages is at stake, so what C would need escaped is simply replaced.
    char *shown = reader_need(in, arena_copy(in->pool, path, strlen(path)));
    for (char *at = shown; *at; at++)
        *at = (char)(strchr("\"\\?", *at) || (unsigned char)*at < ' ' ? '_' : *at);
    const char *content = built_in ? embedded_find(path) : read_content(self, path);
    if (!content) {
        in->status =
            FAILED(in->error, "%s: this file is missing from the program. Rebuild it.", path);
        longjmp(in->stop, 1);
    }
    source_file *file = &self->files[self->file_count++];
    *file = (source_file){path, shown, content, built_in};
    return file;
}

static void open_source(preprocessor *self, source_file *file) {
    const bool copies = self->in_task && !is_skipping(self);
    self->open[self->open_count++] = (open_file){
        file, {file->content, file->shown, 1}, copies ? file->content : NULL, self->open_ifs, true};
    if (copies)
        text_add(self->untouched, "#line 1 \"%s\"\n", file->shown);
}

static void open_task_file(preprocessor *self, const char *path, bool built_in) {
    source_file *file = find_file(self, path, built_in);
    // A file that only a game includes is read once too, since a run records it.
    if (file && (file->once || is_skipping(self)))
        return;
    if (!file) {
        file = load_file(self, path, built_in);
        if (self->in_task)
            *READER_APPEND(self->reader, self->code->files, self->code->file_count) =
                (task_file){path, file->content};
    }
    self->read_bytes += strlen(file->content);
    open_source(self, file);
}

static void close_source(preprocessor *self) {
    const open_file *closed = &self->open[--self->open_count];
    self->end = (token){"", closed->scan.file, closed->scan.line};
    if (self->open_ifs > closed->open_ifs)
        reader_stop(self->reader, &self->end, "the file ends inside an #if. Add its #endif.");
    if (!closed->copied)
        return;
    text_add(self->untouched, "%s\n\n", closed->copied);
    if (self->open_count > 0)
        text_add(self->untouched, "#line %d \"%s\"", closed[-1].scan.line + 1,
                 closed[-1].scan.file);
}

// Leaves the directive that starts at `line` and has just been read out of the untouched text.
static void leave_out(preprocessor *self, const char *line) {
    open_file *file = &self->open[self->open_count - 1];
    if (!file->copied || is_skipping(self))
        return;
    text_add_bytes(self->untouched, file->copied, (size_t)(line - file->copied));
    for (; line < file->scan.at; line++)
        text_add(self->untouched, "%s", *line == '\n' ? "\n" : "");
    file->copied = file->scan.at;
}

// Gives the name between the quotes or the angle brackets, or null.
static const char *included_name(preprocessor *self, const token *words) {
    reader *in = self->reader;
    if (token_is_string(words))
        return reader_need(in, arena_copy(in->pool, words->start + 1, (size_t)words->length - 2));
    char name[256] = "";
    for (const token *at = words + 1; token_is(words, "<") && at->length > 0; at++) {
        if (token_is(at, ">"))
            return reader_need(in, arena_copy(in->pool, name, strlen(name)));
        format_into(name + strlen(name), sizeof name - strlen(name), "%.*s", SPELLING(at));
    }
    return NULL;
}

static void include(preprocessor *self, const token *words, const char *line) {
    reader *in = self->reader;
    const source_file *from = self->open[self->open_count - 1].file;
    const bool skips = is_skipping(self);
    const token *target = token_is_name(words + 1) && !skips
                              ? macros_expand_line(&self->macros, words + 1).items
                              : words + 1;
    const char *name = included_name(self, target);
    if (!name && !skips)
        reader_stop(in, words, "this #include names no file. Write #include \"file.h\".");
    if (!name || (skips && !self->in_task))
        return;
    if (self->in_task && (++self->includes > MAX_INCLUDES || self->read_bytes > MOST_BYTES ||
                          self->open_count == MAX_OPEN_FILES))
        reader_stop(in, words,
                    "a task has at most %d #include lines, %d deep, which read %d MiB. Give each "
                    "header a guard, or #pragma once.",
                    MAX_INCLUDES, MAX_OPEN_FILES, MOST_BYTES >> 20);
    if (same_name(name, "stampede/task.h") || same_name(name, "stampede\\task.h")) {
        self->has_header |= !skips;
        leave_out(self, line);
        return;
    }
    const char *folder = reader_need(in, path_folder(in->pool, from->path));
    const char *path = reader_need(in, from->built_in ? built_in_beside(in->pool, from->path, name)
                                                      : path_join(in->pool, folder, name));
    if (token_is_string(target) && (from->built_in ? !!embedded_find(path) : path_exists(path))) {
        leave_out(self, line);
        open_task_file(self, path, from->built_in);
    } else if (skips) {
        return;
    } else if (strcmp(name, "assert.h") == 0) {
        leave_out(self, line);
        open_source(self, load_file(self, "kernels/base/c_assert.h", true));
    } else if (!token_is_among(&(token){name, .length = (int)strlen(name)}, STANDARD_HEADERS)) {
        if (token_is_string(target))
            reader_stop(in, words, "there is no file %s. Give its path from the including file.",
                        path);
        reader_note(in, words,
                    "a task cannot include <%s>. Put it, and the code that needs it, inside "
                    "#ifndef STAMPEDE_ENGINE.",
                    name);
    }
}

static bool holds(preprocessor *self, const token *words) {
    if (token_is_among(words, "ifdef ifndef"))
        return macro_is_defined(&self->macros, words + 1) == token_is(words, "ifdef");
    return token_is(words, "else") ||
           parse_condition(self->reader, macros_expand_line(&self->macros, words + 1).items);
}

static void branch(preprocessor *self, const token *words) {
    if (token_is_among(words, "if ifdef ifndef")) {
        if (self->open_ifs == MAX_OPEN_IFS)
            reader_stop(self->reader, words, "#if nests more than %d deep. Add the missing #endif.",
                        MAX_OPEN_IFS);
        self->is_taken[self->open_ifs] = is_skipping(self);
        self->open_ifs++;
    } else if (self->open_ifs == self->open[self->open_count - 1].open_ifs) {
        reader_stop(self->reader, words, "this #%.*s has no #if. Remove it.", SPELLING(words));
    }
    self->active_ifs -= self->active_ifs == self->open_ifs;
    if (token_is(words, "endif")) {
        self->open_ifs--;
    } else if (!self->is_taken[self->open_ifs - 1] && holds(self, words)) {
        self->is_taken[self->open_ifs - 1] = true;
        self->active_ifs++;
    }
}

static void obey(preprocessor *self, const token *words, const char *line) {
    open_file *file = &self->open[self->open_count - 1];
    if (token_is(words, "define")) {
        macro_define(&self->macros, words + 1);
    } else if (token_is(words, "undef")) {
        macro_undefine(&self->macros, words + 1);
    } else if (token_is(words, "pragma") && token_is(words + 1, "once")) {
        file->file->once = true;
        leave_out(self, line);
    } else if (token_is(words, "pragma") && token_is_among(words + 1, "pack push_macro")) {
        reader_note(self->reader, words, "a task cannot use #pragma %.*s. Remove it.",
                    SPELLING(words + 1));
    } else if (token_is(words, "line") && token_is_number(words + 1)) {
        file->scan.line = (int)(strtol(words[1].start, NULL, 10) & 0xFFFFFFF) - 1;
    } else if (token_is(words, "error")) {
        reader_stop(self->reader, words, "#%.*s", (int)(file->scan.at - words->start),
                    words->start);
    } else if (words->length > 0 && !token_is_among(words, "pragma warning")) {
        reader_stop(self->reader, words, "C has no directive #%.*s. Mend it.", SPELLING(words));
    }
}

static void read_directive(preprocessor *self, const char *line) {
    token_stack words = {0};
    for (int ends = 0; ends < PADDING;) {
        const token next = scan_token(&self->open[self->open_count - 1].scan);
        reader_push(self->reader, &words, next);
        ends += next.length == 0;
    }
    if (token_is_among(words.items, "if ifdef ifndef elif else endif"))
        branch(self, words.items);
    else if (token_is(words.items, "include"))
        include(self, words.items, line);
    else if (!is_skipping(self))
        obey(self, words.items, line);
}

static token next_in_file(void *context) {
    preprocessor *self = context;
    while (self->open_count > 0) {
        open_file *file = &self->open[self->open_count - 1];
        const char *before = file->scan.at;
        const bool starts_line = file->starts_line;
        token next = scan_token(&file->scan);
        next.spaced |= starts_line;
        file->starts_line = next.length == 0;
        if (file->scan.swallowing_line && !is_skipping(self))
            reader_note(self->reader, &(token){"", next.file, file->scan.swallowing_line},
                        "this comment ends in a backslash, so it swallows the next line of code. "
                        "Remove the backslash, or start that line with // too.");
        if (file->scan.unclosed_line && !is_skipping(self))
            reader_stop(self->reader, &(token){"", next.file, file->scan.unclosed_line},
                        "this comment lacks its end, so it swallows the code below. Add its */.");
        file->scan.swallowing_line = file->scan.unclosed_line = 0;
        if (next.length == 0 && !scan_next_line(&file->scan))
            close_source(self);
        else if (starts_line && token_is(&next, "#"))
            read_directive(self, before);
        else if (next.length > 0 && !is_skipping(self))
            return next;
    }
    return self->end;
}

static void check_spelling(reader *in, const token *at) {
    const char *word = reader_need(in, arena_copy(in->pool, at->start, (size_t)at->length));
    reader_try(in, error_at_line(check_utf8(word, in->error), in->error, at->file, at->line));
}

static void expand_all(preprocessor *self, token_stack *out) {
    size_t bytes = 0;
    int depth = 0;
    for (const int first = out->count;;) {
        token next = macros_next(&self->macros);
        if (next.length == 0)
            return;
        // An option's words are the config's, even if macros have the same names.
        if (token_is(&next, "STAMPEDE_OPTION"))
            macros_keep_arguments(&self->macros);
        if (memchr(next.start, NOT_UTF8[0], (size_t)next.length))
            check_spelling(self->reader, &next);
        next.before_header = !self->has_header;
        bytes += (size_t)next.length;
        depth += token_is_among(&next, "( [ {") - (depth > 0 && token_is_among(&next, ") ] }"));
        if (depth > MAX_TASK_NESTING)
            reader_stop(self->reader, &next, "brackets nest more than %d deep. Close some.",
                        MAX_TASK_NESTING);
        if (out->count - first == MAX_TASK_TOKENS || bytes > MOST_BYTES)
            reader_stop(self->reader, &next,
                        "a task has at most %d tokens, and %d MiB, after its macros expand. Use "
                        "functions and loops, and put large tables in a STAMPEDE_GRID.",
                        MAX_TASK_TOKENS, MOST_BYTES >> 20);
        reader_push(self->reader, out, next);
    }
}

const token *preprocess(reader *in, const char *path, bool built_in, task_code *code,
                        text *untouched) {
    preprocessor *self = reader_take(in, sizeof *self);
    self->reader = in;
    self->macros = (expander){in, next_in_file, self};
    self->untouched = untouched;
    self->code = code;
    token_stack out = {0};
    open_task_file(self, "kernels/base/c_headers.h", true);
    expand_all(self, &out);
    const int library_tokens = out.count;
    const int library_macros = self->macros.count;

    self->in_task = true;
    open_task_file(self, path, built_in);
    expand_all(self, &out);
    code->count = out.count - library_tokens;
    for (int i = 0; i < PADDING; i++)
        reader_push(in, &out, self->end);
    tokens_link_brackets(out.items);
    for (int i = library_macros; i < self->macros.count; i++)
        text_add(untouched, "#undef %.*s\n", SPELLING(&self->macros.macros[i]->name));
    code->tokens = out.items + library_tokens;
    return out.items;
}
