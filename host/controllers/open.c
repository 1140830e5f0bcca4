#include "host/controllers/open.h"

#include "host/base/file.h"
#include "host/store/store.h"

stampede_status controller_open(controller *self, const char *path, const task_ports *task,
                                archive *store, stampede_error *error) {
    if (path_ends_with(path, ".fll")) {
        text fll = {0};
        stampede_status status = file_read_text(path, MEBIBYTES(16), &fll, error);
        if (status == STAMPEDE_OK)
            status = controller_from_fll(self, path, text_string(&fll), task, error);
        text_destroy(&fll);
        return status;
    }
    if (path_is_folder(path)) {
        const char *folder = path;
        path = path_join(&self->pool, folder, "best.h5");
        if (!path)
            return NO_MEMORY(error);
        if (!path_exists(path))
            return BAD_INPUT(error,
                             "%s: this folder holds no best.h5. Name a run folder, an .h5 "
                             "controller or an .fll rule base.",
                             folder);
    }
    TRY(store_read(store, path, error));
    return controller_load(self, store, "controller", error);
}
