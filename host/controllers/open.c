#include "host/controllers/open.h"

#include "host/base/file.h"
#include "host/controllers/behaviour/behaviour.h"
#include "host/controllers/tree/tree.h"
#include "host/store/store.h"

bool path_names_rules(const char *path) {
    return !path_is_folder(path) && (path_ends_with(path, ".fll") || path_ends_with(path, ".fcl") ||
                                     path_ends_with(path, ".txt"));
}

bool path_names_behaviour(const char *path) {
    return !path_is_folder(path) && (path_ends_with(path, ".yaml") || path_ends_with(path, ".yml"));
}

static bool path_names_tree(const char *path) {
    return !path_is_folder(path) && path_ends_with(path, ".tree");
}

bool path_names_stored(const char *path) {
    return !path_names_rules(path) && !path_names_behaviour(path) && !path_names_tree(path);
}

stampede_status controller_read_stored(archive *store, const char *path, stampede_error *error) {
    if (!path_is_folder(path))
        return store_read(store, path, error);
    const char *champion = path_join(&store->pool, path, "best.h5");
    if (!champion)
        return NO_MEMORY(error);
    if (!path_exists(champion))
        return BAD_INPUT(error,
                         "%s: this folder holds no best.h5. Name a run folder, an .h5 "
                         "controller or an .fll or .fcl rule base.",
                         path);
    return store_read(store, champion, error);
}

stampede_status controller_from_fll(controller *self, const char *name, const char *fll,
                                    const task_ports *task, stampede_error *error) {
    return controller_from_rules(self, name, fll, DIALECT_DETECT, task, error);
}

stampede_status controller_open(controller *self, const char *path, const task_ports *task,
                                archive *store, stampede_error *error) {
    return controller_open_as(self, path, NULL, task, store, error);
}

stampede_status controller_open_as(controller *self, const char *path, const char *dialect,
                                   const task_ports *task, archive *store, stampede_error *error) {
    fuzzy_dialect chosen;
    TRY(dialect_find(dialect, &chosen, error));
    if (path_names_rules(path)) {
        text content = {0};
        stampede_status status =
            file_read_text(path, MEBIBYTES(MAX_RULE_FILE_MIB), &content, error);
        if (status == STAMPEDE_OK)
            status = controller_from_rules(self, path, text_string(&content), chosen, task, error);
        text_destroy(&content);
        return status;
    }
    if (chosen != DIALECT_DETECT)
        return BAD_INPUT(error, "%s: only an FCL file is read in a dialect. Leave that option out.",
                         path);
    if (path_names_tree(path))
        return controller_from_tree(self, path, task, error);
    if (path_names_behaviour(path))
        return controller_from_behaviour(self, path, NULL, task, error);
    TRY(controller_read_stored(store, path, error));
    return controller_load(self, store, "controller", error);
}
