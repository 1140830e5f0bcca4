#include "host/train/export.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/file.h"
#include "host/controllers/open.h"
#include "host/store/store.h"
#include "host/train/run_folder.h"
#include "host/train/subject.h"

// Exporting again is routine, so an earlier export is replaced. Nothing else is.
static stampede_status check_output(const export_options *options, stampede_error *error) {
    const char *path = options->output;
    if (!path_ends_with(path, ".h5"))
        return BAD_INPUT(error, "%s: there is no format with this ending. Use .h5.", path);
    if (!path_exists(path) || (options->reseal && path_same_file(path, options->controller)))
        return STAMPEDE_OK;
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

static void copy_group(const archive *from, const char *group, archive *to) {
    for (int i = 0; i < from->count; i++) {
        if (strncmp(from->arrays[i].name, group, strlen(group)) == 0)
            archive_add_array(to, "", from->arrays[i]);
    }
}

// NumPy makes float64 unless it is told otherwise, but only a run's history is stored so.
static stampede_status narrow_floats(archive *store, stampede_error *error) {
    for (int i = 0; i < store->count; i++) {
        named_array *array = &store->arrays[i];
        if (array->type != ARRAY_FLOAT64 || array->rank == 0 ||
            strncmp(array->name, "history/", 8) == 0)
            continue;
        const size_t count = array->shape[0] * array->shape[1];
        float *narrow = arena_take(&store->pool, count, sizeof *narrow);
        if (!narrow)
            return NO_MEMORY(error);
        for (size_t k = 0; k < count; k++)
            narrow[k] = (float)((const double *)array->data)[k];
        array->type = ARRAY_FLOAT32;
        array->data = narrow;
    }
    return STAMPEDE_OK;
}

// Keeps every dataset, so a checkpoint stays a checkpoint.
static stampede_status reseal(subject *source, const export_options *options,
                              stampede_error *error) {
    TRY(store_import(&source->file, options->controller, error));
    TRY(narrow_floats(&source->file, error));
    TRY(controller_load(&source->brain, &source->file, "controller", error));
    if (scenario_stored_is_built_in(&source->file)) {
        TRY(subject_take_stored_world(source, NULL, NULL, error));
        TRY(controller_check_fit(&source->brain, &source->plan.world.task.ports, error));
    }
    return store_write(&source->file, options->output, error);
}

static stampede_status write_controller(subject *source, archive *out,
                                        const export_options *options, stampede_error *error) {
    const bool new_world = options->config || (options->settings && options->settings[0]);
    if (new_world && options->reseal)
        return BAD_INPUT(error,
                         "--reseal changes nothing in a file. Leave out --config and --set.");
    TRY(check_output(options, error));
    if (options->reseal)
        return reseal(source, options, error);
    TRY(new_world
            ? subject_open(source, options->controller, options->config, options->settings, error)
            : controller_open(&source->brain, options->controller, NULL, &source->file, error));
    controller_save(&source->brain, source->brain.genes, out, "controller");
    if (new_world) {
        scenario_save(&source->plan.world, out);
    } else {
        copy_group(&source->file, "scenario/", out);
        copy_group(&source->file, "champion/", out);
    }
    return store_write(out, options->output, error);
}

stampede_status export_controller(const export_options *options, stampede_error *error) {
    subject *source = calloc(1, sizeof *source);
    if (!source)
        return NO_MEMORY(error);
    archive out = {0};
    const stampede_status status = write_controller(source, &out, options, error);
    archive_destroy(&out);
    subject_close(source);
    free(source);
    return status;
}
