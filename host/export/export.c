#include "host/export/export.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/file.h"
#include "host/base/stamp.h"
#include "host/controllers/open.h"
#include "host/controllers/ship.h"
#include "host/export/formats.h"
#include "host/store/store.h"
#include "host/train/notice.h"
#include "host/train/run_folder.h"
#include "host/train/subject.h"

static bool gives_world(const export_options *options) {
    return options->config || (options->settings && options->settings[0]);
}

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

static stampede_status check_output(const export_options *options, stampede_error *error) {
    const char *path = options->output;
    if (!path_ends_with(path, ".h5"))
        return BAD_INPUT(
            error,
            "%s: there is no format with this ending. Use .h5, .h, .onnx, .fll, .fcl, .yaml, "
            ".tree or .dot.",
            path);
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
    TRY(narrow_floats(&source->file, error));
    TRY(controller_load(&source->brain, &source->file, "controller", error));
    if (scenario_stored_is_built_in(&source->file)) {
        TRY(subject_take_stored_world(source, NULL, NULL, error));
        TRY(controller_check_fit(&source->brain, &source->plan.world.task.ports, error));
    }
    return ship_write(&source->file, options->output, error);
}

static stampede_status open_source(subject *source, const export_options *options,
                                   stampede_error *error) {
    source->dialect = options->from_dialect || path_ends_with(options->output, ".fcl")
                          ? options->from_dialect
                          : options->dialect;
    TRY(options->world || gives_world(options)
            ? subject_open(source, options->controller, options->config, options->settings, error)
            : controller_open_as(&source->brain, options->controller, source->dialect, NULL,
                                 &source->file, error));
    notice_controller(&options->listener, &source->brain);
    return STAMPEDE_OK;
}

static stampede_status write_rules(subject *source, const export_options *options, text *content,
                                   text *warnings, stampede_error *error) {
    const bool to_fcl = path_ends_with(options->output, ".fcl");
    fuzzy_dialect dialect;
    TRY(dialect_find(options->dialect, &dialect, error));
    if (options->reseal || gives_world(options))
        return BAD_INPUT(error,
                         "%s: a rule base holds no world and no seal. Leave out --config, "
                         "--set and --reseal.",
                         options->output);
    TRY(export_may_replace(options->output, error));
    TRY(open_source(source, options, error));
    const controller *brain = &source->brain;
    if (brain->kind != &fuzzy_kind)
        return BAD_INPUT(error, "%s: this controller is of the kind %s, and has no rules. Use .h5.",
                         options->controller, brain->kind->name);
    subject_take_source(source, options->controller);
    rule_base base;
    TRY(fuzzy_rule_base(brain, &source->file.pool, &base, error));
    TRY(rule_base_convert(&source->file.pool, &base, to_fcl,
                          dialect == DIALECT_DETECT ? base.dialect : dialect, warnings, error));
    rule_base_export(&base, content);
    TRY(text_status(content, error));
    TRY(file_replace_text(options->output, content, error));
    char *rest = warnings->chars;
    for (const char *line; rest && (line = next_line(&rest));)
        notice(&options->listener, "%s", line);
    if (to_fcl)
        notice(&options->listener, "%s is written in the dialect %s", options->output,
               dialect_names[base.dialect]);
    return STAMPEDE_OK;
}

static stampede_status check_unsealed(const export_options *options, stampede_error *error) {
    if (options->reseal)
        return BAD_INPUT(error, "%s: only an .h5 file has a seal. Leave out --reseal.",
                         options->output);
    return STAMPEDE_OK;
}

// A config gives the task, against which the names in a behaviour's own YAML are checked.
static stampede_status write_states(subject *source, const export_options *options,
                                    stampede_error *error) {
    TRY(check_unsealed(options, error));
    TRY(open_source(source, options, error));
    subject_take_source(source, options->controller);
    return export_behaviour(&source->brain, options, error);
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

static stampede_status write_generated(subject *source, const export_format *format,
                                       const export_options *options, text *content,
                                       stampede_error *error) {
    const char *path = options->output;
    TRY(check_unsealed(options, error));
    TRY(format->mark ? check_marked_output(path, format->mark, error)
                     : export_may_replace(path, error));
    TRY(open_source(source, options, error));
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
    TRY(open_source(source, options, error));
    controller_save(&source->brain, source->brain.genes, out, "controller");
    if (new_world) {
        scenario_save(&source->plan.world, out);
    } else {
        TRY(ship_copy_world(&source->file, out, error));
        archive_copy_group(&source->file, "champion/", out);
    }
    return ship_write(out, options->output, error);
}

stampede_status export_controller(const export_options *options, stampede_error *error) {
    subject *source = calloc(1, sizeof *source);
    if (!source)
        return NO_MEMORY(error);
    archive out = {0};
    text content = {0}, warnings = {0};
    const char *path = options->output;
    stampede_status status;
    if (path_ends_with(path, ".h"))
        status = write_generated(source, options->world ? &world_format : &header_format, options,
                                 &content, error);
    else if (options->world)
        status = BAD_INPUT(error, "%s: --world writes a C header. End the name with .h.", path);
    else if (path_ends_with(path, ".onnx"))
        status = write_generated(source, &onnx_format, options, &content, error);
    else if (path_ends_with(path, ".dot"))
        status = write_generated(source, &dot_format, options, &content, error);
    else if (path_ends_with(path, ".tree"))
        status = write_generated(source, &tree_format, options, &content, error);
    else if (path_ends_with(path, ".fll") || path_ends_with(path, ".fcl"))
        status = write_rules(source, options, &content, &warnings, error);
    else if (path_names_behaviour(path))
        status = write_states(source, options, error);
    else
        status = write_controller(source, &out, options, error);
    text_destroy(&content);
    text_destroy(&warnings);
    archive_destroy(&out);
    subject_close(source);
    free(source);
    return status;
}
