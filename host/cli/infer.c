// `stampede infer`: a controller's actions for each row of senses in a CSV file.
#include "host/engine/infer.h"

#include <math.h>
#include <stdio.h>

#include "host/base/file.h"
#include "host/cli/commands.h"
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"
#include "host/formats/csv.h"
#include "host/train/notice.h"

// Rows in one launch. A controller with memory takes them one after another, so it gets fewer.
enum {
    BATCH_ROWS = 1 << 16,
    BATCH_ROWS_IN_ORDER = 1 << 10,
};

typedef struct {
    arena pool;
    archive file;
    controller controller;
    engine device;
    inference run;
    float *senses, *actions;
    size_t rows;
} infer_job;

static stampede_status read_sense(const csv_table *table, int row, int column, float *sense,
                                  stampede_error *error) {
    const char *cell = csv_cell(table, row, column);
    const char *bare = cell + (cell[0] == '-' || cell[0] == '+');
    double value = NAN;
    if (same_name(bare, "inf") || same_name(bare, "infinity"))
        value = cell[0] == '-' ? -INFINITY : INFINITY;
    else if (!same_name(bare, "nan"))
        TRY(csv_number(table, row, column, &value, error));
    *sense = (float)value;
    return STAMPEDE_OK;
}

static stampede_status read_senses(infer_job *self, const char *path, stampede_error *error) {
    task_ports own;
    TRY(controller_own_ports(&self->controller, &self->pool, &own, error));
    const port_list *senses = &own.senses;
    csv_column *wanted = arena_take(&self->pool, (size_t)senses->count, sizeof *wanted);
    if (!wanted)
        return NO_MEMORY(error);
    for (int i = 0; i < senses->count; i++)
        wanted[i].name = senses->items[i].name;
    csv_table table;
    TRY(csv_read(&self->pool, path, MEBIBYTES(128), wanted, senses->count, &table, error));
    self->rows = (size_t)table.rows;
    if (self->rows * (size_t)self->controller.actions.count > MAX_TABLE_CELLS)
        return BAD_INPUT(
            error, "%s: its %s rows would give more than %s actions, the limit. Split the file.",
            path, show_count(self->rows).chars, show_count(MAX_TABLE_CELLS).chars);
    self->senses = arena_take(&self->pool, self->rows, (size_t)senses->count * sizeof(float));
    self->actions =
        arena_take(&self->pool, self->rows, (size_t)self->controller.actions.count * sizeof(float));
    if (!self->senses || !self->actions)
        return NO_MEMORY(error);
    float *next = self->senses;
    for (int row = 0; row < table.rows; row++) {
        for (int column = 0; column < senses->count; column++)
            TRY(read_sense(&table, row, column, next++, error));
    }
    return STAMPEDE_OK;
}

static stampede_status run_rows(infer_job *self, const stampede_compute *compute,
                                stampede_error *error) {
    const controller *control = &self->controller;
    TRY(engine_open(&self->device, compute, error));
    notice_engine(&(stampede_listener){.notice = print_notice}, &self->device);
    TRY(inference_create(&self->run, &self->device, control, error));
    const size_t batch = controller_memory(control) > 0 ? BATCH_ROWS_IN_ORDER : BATCH_ROWS;
    for (size_t row = 0; row < self->rows; row += batch) {
        const size_t rows = self->rows - row < batch ? self->rows - row : batch;
        TRY(inference_send(&self->run, self->senses + row * self->run.sense_count, rows, error));
        TRY(inference_run(&self->run, self->actions + row * (size_t)control->actions.count, rows,
                          error));
    }
    return STAMPEDE_OK;
}

static stampede_status print_table(const infer_job *self, stampede_error *error) {
    const port_list *actions = &self->controller.actions;
    text header = {0};
    for (int i = 0; i < actions->count; i++) {
        csv_add_cell(&header, actions->items[i].name);
        text_add(&header, "%s", i + 1 < actions->count ? "," : "\n");
    }
    const stampede_status status = text_status(&header, error);
    printf("%s", text_string(&header));
    text_destroy(&header);
    for (size_t i = 0; status == STAMPEDE_OK && i < self->rows * (size_t)actions->count; i++)
        printf("%s%c", isnan(self->actions[i]) ? "nan" : show_float(self->actions[i] + 0.0f).chars,
               (i + 1) % (size_t)actions->count ? ',' : '\n');
    return status;
}

static stampede_status fill_columns(const infer_job *self, json_t *columns, stampede_error *error) {
    const port_list *actions = &self->controller.actions;
    for (int i = 0; i < actions->count; i++) {
        json_t *name = json_text(actions->items[i].name);
        json_t *column = json_array();
        const stampede_status status = json_put(columns, json_string_value(name), column, error);
        json_decref(name);
        TRY(status);
        for (size_t row = 0; row < self->rows; row++)
            TRY(json_add(column,
                         json_number(self->actions[row * (size_t)actions->count + (size_t)i]),
                         error));
    }
    return STAMPEDE_OK;
}

static stampede_status print_columns(const infer_job *self, stampede_error *error) {
    json_t *columns = json_object();
    stampede_status status = fill_columns(self, columns, error);
    if (status == STAMPEDE_OK)
        status = print_json(json_pack("{sI ss? sO}", "rows", (json_int_t)self->rows, "dialect",
                                      controller_dialect(&self->controller), "actions", columns),
                            error);
    json_decref(columns);
    return status;
}

static stampede_status infer(infer_job *self, const cli_options *options, stampede_error *error) {
    controller *control = &self->controller;
    if (path_ends_with(options->operand, ".csv"))
        return BAD_INPUT(
            error, "%s: the controller comes first. Write: stampede infer CONTROLLER INPUTS.csv",
            options->operand);
    TRY(controller_open_as(control, options->operand, options->dialect, NULL, &self->file, error));
    notice_controller(&(stampede_listener){.notice = print_notice}, control);
    // One that was made for a task gives what the task would get.
    control->raw = control->kind->dialect && !archive_find(&self->file, "scenario", "config");
    if (options->commitments)
        TRY(fuzzy_add_commitments(control, error));
    TRY(read_senses(self, options->second, error));
    TRY(run_rows(self, &options->compute, error));
    return options->json ? print_columns(self, error) : print_table(self, error);
}

stampede_status command_infer(cli_options *options, stampede_error *error) {
    infer_job job = {0};
    const stampede_status status = infer(&job, options, error);
    inference_destroy(&job.run);
    engine_close(&job.device);
    controller_destroy(&job.controller);
    archive_destroy(&job.file);
    arena_destroy(&job.pool);
    return status;
}
