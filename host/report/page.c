#include "host/report/page.h"

#include <stdlib.h>

#include "host/base/embedded.h"
#include "host/base/file.h"

#define FOLDER "host/report/page/"
#define MAIN_SCRIPT FOLDER "main.js"
// page.html holds it, and so does every report.
#define GENERATOR "<meta name=\"generator\" content=\"stampede report\">"

// Reporting again is routine, so an earlier report is replaced. Nothing else is.
static stampede_status check_path(const char *path, const char *option, arena *pool, text *old,
                                  stampede_error *error) {
    if (!path_ends_with(path, ".html") && !path_ends_with(path, ".htm"))
        return BAD_INPUT(error, "%s: a report is a web page. Give %s a name that ends in .html.",
                         path, option);
    const char *folder = path_folder(pool, path);
    if (!folder)
        return NO_MEMORY(error);
    if (folder[0] && !path_is_folder(folder))
        return BAD_INPUT(error, "%s: there is no folder %s. Make it, or choose another.", path,
                         folder);
    if (path_exists(path) && (file_read(path, MEBIBYTES(1024), old, error) != STAMPEDE_OK ||
                              (old->length > 0 && !strstr(text_string(old), GENERATOR))))
        return BAD_INPUT(error,
                         "%s: this file exists, and is not a report. Remove it, or choose another "
                         "name with %s.",
                         path, option);
    return STAMPEDE_OK;
}

stampede_status page_check_path(const char *path, const char *option, stampede_error *error) {
    arena pool = {0};
    text old = {0};
    const stampede_status status = check_path(path, option, &pool, &old, error);
    text_destroy(&old);
    arena_destroy(&pool);
    return status;
}

static bool starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}

// The scripts are modules, so that a linter can follow their names. Here they share one scope,
// without their indentation and their lines of comment.
static void add_module(const char *source, text *out) {
    while (*source) {
        source += strspn(source, " ");
        const bool is_comment = starts_with(source, "//");
        const bool imports = starts_with(source, "import ");
        source += imports ? strcspn(source, ";") : 0;
        source += starts_with(source, "export ") ? strlen("export ") : 0;
        const char *end = strchr(source, '\n');
        const size_t length = end ? (size_t)(end - source) + 1 : strlen(source);
        text_add_bytes(out, source, imports || is_comment ? 0 : length);
        source += length;
    }
}

// Some scripts are called only for a key of the data, and a page without that key goes without
// them.
static bool is_needed(const char *path, const char *data) {
    static const char *const needs[][2] = {{FOLDER "diagram.js", "\"diagram\":"},
                                           {FOLDER "following.js", "\"followed_at\":"},
                                           {FOLDER "league.js", "\"league\":"},
                                           {FOLDER "rules.js", "\"rules\":"},
                                           {FOLDER "styles.js", "\"grid\":"}};
    for (int i = 0; i < COUNT_OF(needs); i++) {
        if (strcmp(path, needs[i][0]) == 0)
            return strstr(data, needs[i][1]) != NULL;
    }
    return true;
}

// Only main.js does anything when it loads, so only its place matters.
static void add_scripts(const char *data, text *out) {
    for (const embedded_file *file = embedded_files; file->path; file++) {
        if (starts_with(file->path, FOLDER) && path_ends_with(file->path, ".js") &&
            strcmp(file->path, MAIN_SCRIPT) != 0 && is_needed(file->path, data))
            add_module(file->content, out);
    }
    add_module(embedded_find(MAIN_SCRIPT), out);
}

// With no '<' left in the data, nothing in a user's name can end its element.
static void add_data(const char *data, text *out) {
    for (const char *at = data; *at;) {
        const size_t plain = strcspn(at, "<");
        text_add_bytes(out, at, plain);
        text_add(out, "%s", at[plain] ? "\\u003c" : "");
        at += plain + (at[plain] ? 1 : 0);
    }
}

stampede_status page_write(const char *path, const json_t *data, size_t *bytes,
                           stampede_error *error) {
    char *dumped = json_dumps(data, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10));
    if (!dumped)
        return NO_MEMORY(error);
    text out = {0};
    const char *rest = embedded_find(FOLDER "page.html");
    for (const char *slot; (slot = strstr(rest, "/*{")); rest = strstr(slot, "}*/") + 3) {
        text_add_bytes(&out, rest, (size_t)(slot - rest));
        if (starts_with(slot, "/*{style}"))
            text_add(&out, "%s", embedded_find(FOLDER "page.css"));
        else if (starts_with(slot, "/*{data}"))
            add_data(dumped, &out);
        else
            add_scripts(dumped, &out);
    }
    free(dumped);
    text_add(&out, "%s", rest);
    *bytes = out.length;
    const stampede_status status = file_replace_text(path, &out, error);
    text_destroy(&out);
    return status;
}
