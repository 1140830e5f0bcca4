#include "host/export/export.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/controllers/kinds.h"
#include "host/controllers/ship.h"
#include "host/export/formats.h"
#include "host/store/store.h"
#include "host/train/notice.h"
#include "host/train/subject.h"

static const struct {
    const char *ending;
    const export_format *format; // null for a controller file
} endings[] = {
    {".h5", NULL},
    {".h", &header_format},
    {".cs", &csharp_format},
    {".onnx", &onnx_format},
    {".fll", &fll_format},
    {".fcl", &fcl_format},
    {".yaml", &behaviour_format},
    {".yml", &behaviour_format},
    {".tree", &tree_format},
    {".dot", &dot_format},
};

static stampede_status find_format(const export_options *options, const export_format **format,
                                   stampede_error *error) {
    const char *path = options->output;
    *format = &world_format;
    if (options->world)
        return path_ends_with(path, ".h")
                   ? STAMPEDE_OK
                   : BAD_INPUT(error, "%s: --world writes a C header. End the name with .h.", path);
    char known[128];
    for (int i = 0, length = 0; i < COUNT_OF(endings); i++) {
        *format = endings[i].format;
        if (path_ends_with(path, endings[i].ending))
            return STAMPEDE_OK;
        length += format_into(known + length, sizeof known - (size_t)length, "%s%s",
                              i == 0                      ? ""
                              : i + 1 < COUNT_OF(endings) ? ", "
                                                          : " or ",
                              endings[i].ending);
    }
    return BAD_INPUT(error, "%s: there is no format with this ending. Use %s.", path, known);
}

static bool gives_world(const export_options *options) {
    return options->config || (options->settings && options->settings[0]);
}

static stampede_status check_output(const export_options *options, stampede_error *error) {
    const char *path = options->output;
    if (options->reseal && path_same_file(path, options->controller))
        return STAMPEDE_OK;
    return export_may_replace(path, error);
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
    controller_drop_derived(&source->file);
    TRY(narrow_floats(&source->file, error));
    TRY(controller_load(&source->controller, &source->file, "controller", error));
    if (scenario_stored_is_built_in(&source->file)) {
        TRY(subject_take_stored_world(source, NULL, NULL, error));
        TRY(controller_check_fit(&source->controller, &source->plan.world.task.ports, error));
    }
    return ship_write(&source->file, options->output, error);
}

static stampede_status open_source(subject *source, bool has_dialects,
                                   const export_options *options, stampede_error *error) {
    source->dialect =
        options->from_dialect || has_dialects ? options->from_dialect : options->dialect;
    TRY(options->world || gives_world(options)
            ? subject_open(source, options->controller, options->config, options->settings, error)
            : controller_open_as(&source->controller, options->controller, source->dialect, NULL,
                                 &source->file, error));
    notice_controller(&options->listener, &source->controller);
    return STAMPEDE_OK;
}

// Only an earlier export of the same format is replaced.
static stampede_status check_marked_output(const char *path, const char *mark,
                                           stampede_error *error) {
    text old = {0};
    stampede_status status =
        path_exists(path) ? file_read(path, MEBIBYTES(1 << 14), &old, error) : STAMPEDE_OK;
    if (status == STAMPEDE_OK && old.length > 0 && strncmp(old.chars, mark, strlen(mark)) != 0)
        status = BAD_INPUT(error,
                           "%s: this file exists, and is not an export of this kind. Remove it, or "
                           "choose another name.",
                           path);
    text_destroy(&old);
    return status;
}

static stampede_status write_format(subject *source, const export_format *format,
                                    const export_options *options, text *content,
                                    stampede_error *error) {
    const char *path = options->output;
    if (options->reseal)
        return BAD_INPUT(error, "%s: only an .h5 file has a seal. Leave out --reseal.", path);
    TRY(format->mark ? check_marked_output(path, format->mark, error)
                     : export_may_replace(path, error));
    TRY(open_source(source, format->has_dialects, options, error));
    if (format->kind && source->controller.kind != format->kind)
        return BAD_INPUT(error,
                         "%s: this controller is of the kind %s, and has no %s. Use .h5 or .h.",
                         options->controller, source->controller.kind->name, format->holds);
    if (format->kind && !format->mark && masks_flag_count(&source->controller.actions) > 0)
        notice(&options->listener,
               "warning: %s cannot hold action masks. Stampede applies them when it reads the file "
               "with the task's config; any other reader may take a forbidden choice. For a game, "
               "export .h5 or .h.",
               path);
    if (format->kind && !format->mark && source->controller.limits)
        notice(&options->listener,
               "warning: %s cannot hold human limits, so it has them only with a config that sets "
               "them. For a game, export .h5 or .h.",
               path);
    if (format->write_files)
        return format->write_files(source, options, error);
    text_add(content, "%s", format->mark ? format->mark : "");
    TRY(format->write(source, path, content, error));
    if (!format->mark)
        text_add(content, "# %s\n", stamp_for(content).chars);
    return file_replace_text(path, content, error);
}

static stampede_status write_controller(subject *source, archive *out,
                                        const export_options *options, stampede_error *error) {
    const bool new_world = gives_world(options);
    if (new_world && options->reseal)
        return BAD_INPUT(error,
                         "--reseal changes nothing in a file. Leave out --config and --set.");
    TRY(check_output(options, error));
    if (options->reseal)
        return reseal(source, options, error);
    TRY(open_source(source, false, options, error));
    controller_save(&source->controller, source->controller.genes, out, "controller");
    if (new_world) {
        subject_save_world(source, out);
    } else {
        TRY(ship_copy_world(&source->file, out, error));
        archive_copy_group(&source->file, "champion/", out);
    }
    return ship_write(out, options->output, error);
}

stampede_status export_controller(const export_options *options, stampede_error *error) {
    const export_format *format;
    TRY(find_format(options, &format, error));
    subject *source = calloc(1, sizeof *source);
    if (!source)
        return NO_MEMORY(error);
    archive out = {0};
    text content = {0};
    const stampede_status status = format ? write_format(source, format, options, &content, error)
                                          : write_controller(source, &out, options, error);
    text_destroy(&content);
    archive_destroy(&out);
    subject_close(source);
    free(source);
    return status;
}
