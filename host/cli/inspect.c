// `stampede inspect`: what a controller file or a checkpoint holds. It runs nothing.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "host/base/file.h"
#include "host/cli/commands.h"
#include "host/controllers/cells.h"
#include "host/controllers/kinds.h"

// The single values that a file may hold besides its controller.
static const struct {
    const char *dataset, *key;
} facts[] = {
    {"scenario/task", "task"},
    {"scenario/task_digest", "task_digest"},
    {"champion/learner", "learner"},
    {"champion/origin", "champion_origin"},
    {"champion/inexact_device", "inexact_device"},
    {"champion/seed", "seed"},
    {"champion/iteration", "champion_iteration"},
    {"champion/validation_return", "validation_return"},
    {"champion/validation_success_rate", "validation_success_rate"},
    {"run/iterations", "iterations"},
    {"run/steps", "steps"},
    {"run/stages_passed", "stages_passed"},
};

static stampede_status add_fact(json_t *object, archive *file, const char *dataset, const char *key,
                                stampede_error *error) {
    const named_array *array = archive_find(file, "", dataset);
    if (array && array->type == ARRAY_TEXT) {
        char *string;
        TRY(archive_get_text(file, "", dataset, &file->pool, &string, error));
        json_object_set_new(object, key, json_text(string));
    } else if (array && array->type == ARRAY_INT64) {
        int64_t value;
        TRY(archive_get_integer(file, "", dataset, 0, INT64_MAX, &value, error));
        json_object_set_new(object, key, json_integer(value));
    } else if (array) {
        double value;
        TRY(archive_get_real(file, "", dataset, &value, error));
        json_object_set_new(object, key, json_number(value));
    }
    return STAMPEDE_OK;
}

static stampede_status add_facts(json_t *object, const controller *control, archive *file,
                                 stampede_error *error) {
    if (file->count > 0) {
        seal_header header;
        memcpy(&header, file->file.chars, sizeof header);
        json_object_set_new(object, "format_version", json_integer(header.format_version));
    }
    json_object_set_new(object, "controller", json_string(control->kind->name));
    if (controller_dialect(control))
        json_object_set_new(object, "dialect", json_string(controller_dialect(control)));
    json_object_set_new(object, "genes", json_integer(control->gene_count));
    json_object_set_new(object, "decision_ticks", json_integer(control->decision_ticks));
    if (control->tick_seconds > 0.0f) {
        double seconds = 0.0;
        parse_real(show_float(control->tick_seconds).chars, &seconds); // 0.22, not 0.2199999988
        json_object_set_new(object, "tick_seconds", json_real(seconds));
    }
    for (int i = 0; i < COUNT_OF(facts); i++)
        TRY(add_fact(object, file, facts[i].dataset, facts[i].key, error));
    return STAMPEDE_OK;
}

static json_t *ports_json(const port_list *ports, const char *points_name) {
    json_t *list = json_array();
    for (const port *each = ports->items; each < ports->items + ports->count; each++) {
        json_t *points = json_array();
        for (int i = 0; i < each->point_count; i++)
            json_array_append_new(points, json_real(each->points[i]));
        json_t *shown =
            json_pack("{so sf sf so}", "name", json_text(each->name), "low", (double)each->low,
                      "high", (double)each->high, points_name, points);
        if (each->mask)
            json_object_set_new(shown, "mask", json_text(each->mask));
        json_array_append_new(list, shown);
    }
    return list;
}

static void add_details(json_t *object, const controller *control, const port_list *senses,
                        const archive *file, const text *body) {
    json_object_set_new(object, "senses", ports_json(senses, "edges"));
    json_object_set_new(object, "actions", ports_json(&control->actions, "choices"));
    if (control->resting.count > 0)
        json_object_set_new(object, "resting", ports_json(&control->resting, "choices"));
    json_object_set_new(object, "description", json_text(text_string(body)));
    json_t *datasets = json_array();
    for (int i = 0; i < file->count; i++) {
        const named_array *array = &file->arrays[i];
        json_t *shape = json_array();
        for (int axis = 0; array->type != ARRAY_TEXT && axis < array->rank; axis++)
            json_array_append_new(shape, json_integer((json_int_t)array->shape[axis]));
        json_array_append_new(datasets,
                              json_pack("{so ss so}", "name", json_text(array->name), "type",
                                        array_type_name(array->type), "shape", shape));
    }
    json_object_set_new(object, "datasets", datasets);
}

static void describe_ports(const port_list *ports, const char *title, const char *points_name,
                           text *out) {
    text_add(out, "\n%s\n", title);
    for (int i = 0; i < ports->count; i++) {
        text_add(out, "  ");
        port_describe(&ports->items[i], points_name, out);
        text_add(out, "\n");
    }
}

static void describe(json_t *object, const controller *control, const port_list *senses,
                     const archive *file, text *out) {
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const json_t *value = json_object_iter_value(at);
        text_add(out, "%-24s ", json_object_iter_key(at));
        if (json_is_string(value))
            text_add(out, "%s\n", json_string_value(value));
        else if (json_is_null(value))
            text_add(out, "not finite\n");
        else
            text_add(out, "%.*g\n", json_is_integer(value) ? 17 : 6, json_number_value(value));
    }
    for (int i = 0; i < file->count; i++) {
        const named_array *array = &file->arrays[i];
        if (strncmp(array->name, "learner/", 8) == 0)
            text_add(out, "%-24s %" PRIu64 " x %" PRIu64 " %s\n", array->name, array->shape[0],
                     array->shape[1], array_type_name(array->type));
    }
    describe_ports(senses, "senses", "bin edges", out);
    describe_ports(&control->actions, "actions", "choices", out);
    if (control->resting.count > 0)
        describe_ports(&control->resting, "actions at rest", "choices", out);
    text_add(out, "\n");
}

static stampede_status inspect(const cli_options *options, controller *control, archive *file,
                               json_t *object, text *out, stampede_error *error) {
    const char *path = options->operand;
    // A run's checkpoint says all that its best.h5 does, and how far the run has come.
    const char *checkpoint = path_join(&file->pool, path, "checkpoint.h5");
    if (checkpoint && path_exists(checkpoint))
        path = checkpoint;
    TRY(controller_open_as(control, path, options->dialect, NULL, file, error));
    json_object_set_new(object, "file", json_text(control->name));
    TRY(add_facts(object, control, file, error));
    task_ports own;
    TRY(controller_own_ports(control, &file->pool, &own, error));
    if (!options->json)
        describe(object, control, &own.senses, file, out);
    controller_describe(control, out);
    TRY(options->json ? cells_put_json(file, object, error)
                      : cells_describe(file, options->operand, out, error));
    TRY(text_status(out, error));
    if (!options->json) {
        printf("%s", text_string(out));
        return STAMPEDE_OK;
    }
    add_details(object, control, &own.senses, file, out);
    return print_json(json_incref(object), error);
}

stampede_status command_inspect(cli_options *options, stampede_error *error) {
    controller control = {0};
    archive file = {0};
    text out = {0};
    json_t *object = json_object();
    const stampede_status status =
        object ? inspect(options, &control, &file, object, &out, error) : NO_MEMORY(error);
    json_decref(object);
    text_destroy(&out);
    archive_destroy(&file);
    controller_destroy(&control);
    return status;
}
