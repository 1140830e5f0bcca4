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

// A text file is its author's work, so it is kept unless it is an export that nobody has edited.
static stampede_status check_text_output(const char *path, stampede_error *error) {
    text old = {0};
    stampede_status status = file_read_text(path, MEBIBYTES(16), &old, error);
    if (status == STAMPEDE_OK && old.length > 0 && !stamp_holds(text_string(&old)))
        status = BAD_INPUT(error,
                           "%s: this file exists, and was written or edited by hand. Remove it, or "
                           "choose another name.",
                           path);
    text_destroy(&old);
    return status;
}

stampede_status export_may_replace(const char *path, stampede_error *error) {
    if (!path_exists(path))
        return STAMPEDE_OK;
    return path_ends_with(path, ".h5") ? check_stored_output(path, error)
                                       : check_text_output(path, error);
}
