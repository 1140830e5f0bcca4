// Which existing files an export may replace.
#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/export/formats.h"
#include "host/store/store.h"
#include "host/train/run_folder.h"

static stampede_status check_stored_output(const char *path, stampede_error *error) {
    archive old = {0};
    const bool is_controller = !run_folder_owns_champion(path) &&
                               store_read(&old, path, error) == STAMPEDE_OK &&
                               !archive_find(&old, "run", "iterations");
    archive_destroy(&old);
    if (!is_controller)
        return BAD_INPUT(error,
                         "%s: this file exists, and is not an exported controller. Remove it, "
                         "or choose another name.",
                         path);
    return STAMPEDE_OK;
}

stampede_status export_may_replace(const char *path, stampede_error *error) {
    if (!path_exists(path))
        return STAMPEDE_OK;
    return path_ends_with(path, ".h5") ? check_stored_output(path, error)
                                       : stamp_allows_replacing(path, error);
}
