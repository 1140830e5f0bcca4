#include "host/report/sweeps.h"

#include <string.h>

#include "host/base/file.h"
#include "host/train/sweep/plan.h"
#include "host/train/sweep/table.h"

enum {
    MOST_PLAYED = 8 // the page has so many colours
};

typedef struct {
    arena *pool;
    const char **paths;
    int count;
} path_list;

static stampede_status add_path(path_list *list, const char *path, stampede_error *error) {
    ARENA_ADD(list->pool, list->paths, list->count, error, path);
    return path ? STAMPEDE_OK : NO_MEMORY(error);
}

// Each setting's best seed, then each one's second best, and so on.
static stampede_status add_best(path_list *list, const char *folder, const json_t *settings,
                                stampede_error *error) {
    const int before = list->count;
    for (size_t turn = 0; turn < MOST_PLAYED; turn++) {
        for (size_t i = 0; i < json_array_size(settings) && list->count < before + MOST_PLAYED;
             i++) {
            const json_t *row = json_array_get(settings, i);
            const char *name =
                json_string_value(json_array_get(json_object_get(row, "runs"), turn));
            if ((json_int_t)turn < json_integer_value(json_object_get(row, "scored")))
                TRY(add_path(list, path_join(list->pool, folder, name), error));
        }
    }
    if (list->count == before)
        return BAD_INPUT(
            error, "%s: no run of this sweep has a champion yet. Let it train for longer.", folder);
    return STAMPEDE_OK;
}

// A page gets passed on, so of a path it keeps only the file's name.
static stampede_status shorten_paths(json_t *settings, stampede_error *error) {
    const char *key;
    json_t *value;
    json_object_foreach(settings, key, value) {
        const char *name = path_name(json_string_value(value));
        if (json_string_set(value, name) != 0)
            return NO_MEMORY(error);
    }
    return STAMPEDE_OK;
}

static stampede_status add_sweep(path_list *list, const char *folder, json_t *entries,
                                 json_t *sweeps, stampede_error *error) {
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *run =
            path_join(list->pool, folder, json_string_value(json_object_get(entry, "name")));
        TRY(run ? sweep_entry_score_saved(entry, run, error) : NO_MEMORY(error));
    }
    json_t *table;
    const stampede_status ranked = sweep_table(entries, &table, error);
    TRY(json_add(sweeps, table, error));
    TRY(ranked);
    for (size_t i = 0; i < json_array_size(entries); i++) // the table shares these
        TRY(shorten_paths(json_object_get(json_array_get(entries, i), "settings"), error));
    const char *whole = path_absolute(list->pool, folder);
    TRY(json_put(table, "name", whole ? json_text(path_name(whole)) : NULL, error));
    return add_best(list, folder, json_object_get(table, "settings"), error);
}

stampede_status sweeps_expand(arena *pool, report_options *options, json_t *sweeps,
                              stampede_error *error) {
    path_list list = {pool};
    for (int i = 0; i < options->run_count; i++) {
        // A pattern such as sweep/* takes in the list itself.
        const char *path = options->runs[i];
        const bool is_list = strcmp(path_name(path), SWEEP_LIST) == 0;
        const char *file = is_list ? path : path_join(pool, path, SWEEP_LIST);
        const char *folder = !is_list                  ? path
                             : path == path_name(path) ? "."
                                                       : path_folder(pool, path);
        if (!file || !folder)
            return NO_MEMORY(error);
        if (!path_exists(file)) {
            TRY(add_path(&list, path, error));
            continue;
        }
        json_t *entries;
        TRY(sweep_list_read(file, &entries, error));
        const stampede_status status = add_sweep(&list, folder, entries, sweeps, error);
        json_decref(entries);
        TRY(status);
    }
    options->runs = list.paths;
    options->run_count = list.count;
    return STAMPEDE_OK;
}
