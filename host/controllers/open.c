#include "host/controllers/open.h"

#include "host/base/file.h"
#include "host/controllers/tree.h"
#include "host/store/store.h"

bool path_names_rules(const char *path) {
    return !path_is_folder(path) && (path_ends_with(path, ".fll") || path_ends_with(path, ".fcl") ||
                                     path_ends_with(path, ".txt"));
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
        stampede_status status = file_read_text(path, MEBIBYTES(16), &content, error);
        if (status == STAMPEDE_OK)
            status = controller_from_rules(self, path, text_string(&content), chosen, task, error);
        text_destroy(&content);
        return status;
    }
    if (chosen != DIALECT_DETECT)
        return BAD_INPUT(error, "%s: only an FCL file is read in a dialect. Leave that option out.",
                         path);
    if (!path_is_folder(path) && path_ends_with(path, ".tree"))
        return controller_from_tree(self, path, task, error);
    if (path_is_folder(path)) {
        const char *folder = path;
        path = path_join(&self->pool, folder, "best.h5");
        if (!path)
            return NO_MEMORY(error);
        if (!path_exists(path))
            return BAD_INPUT(error,
                             "%s: this folder holds no best.h5. Name a run folder, an .h5 "
                             "controller or an .fll or .fcl rule base.",
                             folder);
    }
    TRY(store_read(store, path, error));
    return controller_load(self, store, "controller", error);
}
