#include "host/config/paths.h"

#include <string.h>

#include "host/base/file.h"
#include "host/config/keys.h"
#include "host/config/yaml_tree.h"

// Whether the folder holds the name in other letters, as will do on Windows. Gives it in `found`.
static bool find_other_case(const char *folder, const char *name, char *found, size_t size) {
    bool exists = false;
    for (os_listing each = {folder}; os_list_next(&each);) {
        if (same_name(each.name, name) && strcmp(each.name, name) != 0)
            exists = format_into(found, size, "%s", each.name) > 0;
    }
    return exists;
}

stampede_status config_path_refuse(arena *pool, const config_entry *entry, const char *value,
                                   const char *path, stampede_error *error) {
    // The first part of the path that is not there.
    char *missing = arena_format(pool, "%s", path);
    char *folder = missing;
    while (folder && (folder = path_folder(pool, missing)) && folder[0] && !path_exists(folder))
        missing[strlen(folder) - 1] = '\0';
    if (!folder)
        return NO_MEMORY(error);
    char remedy[400];
    char other[256];
    if (strncmp(value, STORED_PREFIX, strlen(STORED_PREFIX)) == 0)
        format_into(remedy, sizeof remedy,
                    "It stands for a copy in a checkpoint, which only --resume reads. Give the "
                    "file's own path.");
    else if (strpbrk(value, "\a\b\t\n\v\f\r\x1b"))
        format_into(remedy, sizeof remedy, YAML_ESCAPE_REMEDY);
    else if (find_other_case(folder, path_name(missing), other, sizeof other))
        format_into(remedy, sizeof remedy, "Letter case counts in a path: write '%s'.", other);
    else
        format_into(remedy, sizeof remedy, "Give a path from %s folder.",
                    entry->overrides ? "the current" : "the config's");
    return BAD_INPUT(error, "%s: '%s' names %s, which does not exist. %s", entry->where, entry->key,
                     path, remedy);
}

const char *config_path_locate(arena *pool, const config_entry *entry, const char *value) {
    const char *path = path_join(pool, entry->folder, value);
    if (!path || path_exists(path) || !entry->real_folder)
        return path;
    const char *real = path_join(pool, entry->real_folder, value);
    return !real || path_exists(real) ? real : path;
}

const char *config_path_from_root(arena *pool, const char *path) {
    const char *folder = path_is_folder(path) ? path : path_folder(pool, path);
    const char *absolute = folder ? path_absolute(pool, folder[0] ? folder : ".") : NULL;
    return !absolute || folder == path ? absolute : path_join(pool, absolute, path_name(path));
}

// It starts with a dot, so that it cannot pass for a built-in name.
const char *config_path_from_folder(arena *pool, const char *folder, const char *absolute) {
    const char *real = path_absolute(pool, folder);
    const char *from = real ? path_join(pool, real, "") : NULL; // ends with a '/'
    if (!from)
        return NULL;
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == absolute[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    if (shared == 0 || shared < os_root_length(absolute))
        return absolute; // on another drive
    const char *way = arena_format(pool, "%s%s", from[shared] ? "" : "./", absolute + shared);
    for (const char *at = from + shared; way && *at; at++)
        way = *at == '/' ? arena_format(pool, "../%s", way) : way;
    return way;
}
