#include "host/task/source.h"

#include <string.h>

#include "host/base/digest.h"
#include "host/base/embedded.h"
#include "host/base/file.h"

enum {
    MAX_FILES = 256,
    MAX_INCLUDES = 1024,
    MAX_TASK_MEBIBYTES = 4,
};

typedef struct {
    const char *path;
    bool built_in;
    bool in_task;
} source_file;

static stampede_status add_file(source_text *source, source_file file, stampede_error *error);

static void mark_line(source_text *source, const char *path, int line) {
    text_add(&source->joined, "#line %d \"", line);
    // Only the name in messages is at stake, so what C would need escaped is simply replaced.
    for (const char *at = path; *at; at++)
        text_add_bytes(&source->joined, strchr("\"\\?", *at) || (unsigned char)*at < ' ' ? "_" : at,
                       1);
    text_add(&source->joined, "\"\n");
}

// Gives what follows "#word" if the line is that directive.
static const char *directive(const char *line, const char *word) {
    line += strspn(line, " \t");
    if (*line != '#')
        return NULL;
    line += 1 + strspn(line + 1, " \t");
    if (strncmp(line, word, strlen(word)) != 0)
        return NULL;
    line += strlen(word);
    return line + strspn(line, " \t");
}

// Finds a built-in file beside the one that includes it, or from the project's root.
static const char *find_built_in(source_text *source, const char *from, const char *name) {
    int folder = (int)(path_name(from) - from);
    for (; folder > 0 && strncmp(name, "../", 3) == 0; name += 3) {
        do
            folder--;
        while (folder > 0 && from[folder - 1] != '/');
    }
    const char *beside = arena_format(&source->pool, "%.*s%s", folder, from, name);
    return beside && embedded_find(beside) ? beside : name;
}

// Handles the text after "#include". Messages do not say where.
static stampede_status resolve(source_text *source, source_file from, const char *target,
                               const char **path, stampede_error *error) {
    const char *name = arena_copy(&source->pool, target + 1, strcspn(target + 1, "\">"));
    const char *folder = path_folder(&source->pool, from.path);
    if (!name || !folder)
        return NO_MEMORY(error);
    *path = NULL;
    if (from.in_task && ++source->task_includes > MAX_INCLUDES)
        return BAD_INPUT(error, "a task has at most %d #include lines. Remove some.", MAX_INCLUDES);
    if (same_name(name, "stampede/task.h") || same_name(name, "stampede\\task.h") ||
        strcmp(name, "stdbool.h") == 0 || strcmp(name, "stdint.h") == 0)
        return STAMPEDE_OK;
    if (target[0] != '"') {
        // Left to the compiler, which knows whether an #if skips the line.
        text_add(&source->joined,
                 "#error a task cannot include <%s>, since devices have no C library. Use "
                 "stampede_sqrt and the like, or put it inside #ifndef STAMPEDE_ENGINE.\n",
                 name);
        return STAMPEDE_OK;
    }
    *path = from.built_in ? find_built_in(source, from.path, name)
                          : path_join(&source->pool, folder, name);
    if (!*path)
        return NO_MEMORY(error);
    if (!from.built_in && !path_exists(*path))
        return BAD_INPUT(error, "there is no file %s. Give its path from the including file.",
                         *path);
    return STAMPEDE_OK;
}

// Whether a /* comment is open at the end of the line.
static bool ends_in_comment(const char *line, bool open) {
    for (char quote = 0; *line; line++) {
        if (quote) {
            quote = (char)(*line == quote ? 0 : quote);
            line += line[0] == '\\' && line[1];
        } else if (!open && (*line == '"' || *line == '\'')) {
            quote = *line;
        } else if (!open && strncmp(line, "//", 2) == 0) {
            break;
        } else if (strncmp(line, open ? "*/" : "/*", 2) == 0) {
            open = !open;
            line++;
        }
    }
    return open;
}

// OpenCL C has trigraphs, which would change a label that ends in two question marks and a "!", or
// join a comment to the next line. An escape between the marks keeps the text.
static void add_line(source_text *source, const char *line) {
    for (const char *at = line; (at = strstr(at, "??")); at++) {
        if (at[2] && strchr("=/'()!<>-", at[2])) {
            text_add(&source->joined, "%.*s\\", (int)(at + 1 - line), line);
            line = at + 1;
        }
    }
    text_add_bytes(&source->joined, line, strlen(line));
    text_add_bytes(&source->joined, "\n", 1);
}

static stampede_status add_lines(source_text *source, source_file file, char *content,
                                 stampede_error *error) {
    mark_line(source, file.path, 1);
    bool in_comment = false;
    const char *line;
    for (int number = 1; (line = next_line(&content)); number++) {
        const char *target = in_comment ? NULL : directive(line, "include");
        const char *pragma = in_comment ? NULL : directive(line, "pragma");
        in_comment = ends_in_comment(line, in_comment);
        // The engine's own system headers are for the plain-C twin, and stay.
        if (!target || !target[0] || (target[0] == '<' && !file.in_task)) {
            add_line(source, pragma && strncmp(pragma, "once", 4) == 0 ? "" : line);
            continue;
        }
        source_file included = file;
        TRY(error_at_line(resolve(source, file, target, &included.path, error), error, file.path,
                          number));
        if (included.path)
            TRY(add_file(source, included, error));
        mark_line(source, file.path, in_comment ? number : number + 1);
        text_add(&source->joined, "%s", in_comment ? "/*\n" : "");
    }
    return text_status(&source->joined, error);
}

static stampede_status add_file(source_text *source, source_file file, stampede_error *error) {
    for (int i = 0; i < source->added_count; i++) {
        if (file.built_in ? strcmp(source->added[i], file.path) == 0
                          : path_same_file(source->added[i], file.path))
            return STAMPEDE_OK;
    }
    if (source->added_count == MAX_FILES)
        return BAD_INPUT(error, "%s: a task may include at most %d files. Merge some.", file.path,
                         MAX_FILES);
    const char **added;
    ARENA_APPEND(&source->pool, source->added, source->added_count, added, error);
    *added = file.path;

    text content = {0};
    stampede_status status = STAMPEDE_OK;
    if (!file.built_in)
        status = file_read_text(file.path, MEBIBYTES(MAX_TASK_MEBIBYTES), &content, error);
    else if (embedded_find(file.path))
        text_add(&content, "%s", embedded_find(file.path));
    else
        status = FAILED(error, "%s: this file is missing from the program. Rebuild it.", file.path);
    if (status == STAMPEDE_OK)
        status = text_status(&content, error);
    source->task_bytes += file.built_in ? 0 : content.length;
    if (status == STAMPEDE_OK && source->task_bytes > MEBIBYTES(MAX_TASK_MEBIBYTES))
        status = BAD_INPUT(error,
                           "%s: with this file, the task is larger than %d MiB, the limit. Put "
                           "large tables in a STAMPEDE_GRID.",
                           file.path, MAX_TASK_MEBIBYTES);
    if (status == STAMPEDE_OK) {
        source->digest = digest_add(source->digest, content.chars, content.length);
        status = add_lines(source, file, content.chars, error);
    }
    text_destroy(&content);
    return status;
}

stampede_status source_add_built_in(source_text *source, const char *path, stampede_error *error) {
    return add_file(source, (source_file){path, true, false}, error);
}

stampede_status source_add_task(source_text *source, const char *path, bool built_in,
                                stampede_error *error) {
    return add_file(source, (source_file){path, built_in, true}, error);
}

void source_mark_generated(source_text *source) {
    mark_line(source, "generated", 1);
}

void source_destroy(source_text *source) {
    text_destroy(&source->joined);
    arena_destroy(&source->pool);
    *source = (source_text){0};
}
