#include "host/task/source.h"

#include <string.h>

#include "host/base/embedded.h"
#include "host/base/file.h"

#define INCLUDE "#include \""

static void mark_line(source_text *source, const char *path, int line) {
    text_add(&source->joined, "#line %d \"%s\"\n", line, path);
}

const char *built_in_beside(arena *pool, const char *from, const char *name) {
    int folder = (int)(path_name(from) - from);
    for (; folder > 0 && strncmp(name, "../", 3) == 0; name += 3) {
        do
            folder--;
        while (folder > 0 && from[folder - 1] != '/');
    }
    const char *beside = arena_format(pool, "%.*s%s", folder, from, name);
    return !beside || embedded_find(beside) ? beside : name;
}

stampede_status source_add_built_in(source_text *source, const char *path, stampede_error *error) {
    for (int i = 0; i < source->added_count; i++) {
        if (strcmp(source->added[i], path) == 0)
            return STAMPEDE_OK;
    }
    ARENA_ADD(&source->pool, source->added, source->added_count, error, path);
    const char *line = embedded_find(path);
    if (!line)
        return FAILED(error, "%s: this file is missing from the program. Rebuild it.", path);
    mark_line(source, path, 1);
    for (int number = 1; *line; number++) {
        const size_t length = strcspn(line, "\n");
        if (strncmp(line, INCLUDE, strlen(INCLUDE)) == 0) {
            const char *name = line + strlen(INCLUDE);
            name = arena_copy(&source->pool, name, strcspn(name, "\""));
            name = name ? built_in_beside(&source->pool, path, name) : NULL;
            TRY(name ? source_add_built_in(source, name, error) : NO_MEMORY(error));
            mark_line(source, path, number + 1);
        } else {
            text_add_bytes(&source->joined, line, length);
            text_add_bytes(&source->joined, "\n", 1);
        }
        line += length + (line[length] == '\n');
    }
    return text_status(&source->joined, error);
}

void source_mark_generated(source_text *source) {
    mark_line(source, "generated", 1);
}

void source_destroy(source_text *source) {
    text_destroy(&source->joined);
    arena_destroy(&source->pool);
    *source = (source_text){0};
}
