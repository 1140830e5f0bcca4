#include "host/controllers/cells.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/file.h"
#include "host/store/store.h"

#define GRID "grid"
#define TEMPLATE GRID "/template"

enum {
    MOST_CELLS_LISTED = 200
};

int64_t cell_place(const cell_grid *grid, size_t cell, int axis) {
    for (int later = grid->axis_count - 1; later > axis; later--)
        cell /= (size_t)grid->axes[later].cells;
    return (int64_t)cell % grid->axes[axis].cells;
}

number_text cell_name(const cell_grid *grid, size_t cell) {
    number_text name;
    for (int axis = 0, length = 0; axis == 0 || axis < grid->axis_count; axis++)
        length += format_into(name.chars + length, sizeof name.chars - (size_t)length, "%c%" PRId64,
                              axis == 0 ? PATH_CELL_MARK : '-', cell_place(grid, cell, axis));
    return name;
}

// ---- In a checkpoint

void cells_expose(const cell_grid *grid, archive *store, const char *group) {
    const size_t rows = grid->count + 1;
    archive_add_matrix(store, group, "genes", ARRAY_FLOAT32, grid->genes, rows, grid->gene_count);
    archive_add_vector(store, group, "returns", ARRAY_FLOAT32, grid->returns, rows);
    archive_add_vector(store, group, "success_rates", ARRAY_FLOAT32, grid->success_rates, rows);
    archive_add_matrix(store, group, "metrics", ARRAY_FLOAT32, grid->metrics, rows,
                       (size_t)grid->axis_count);
    archive_add_vector(store, group, "episodes", ARRAY_INT64, grid->episodes, rows);
    archive_add_vector(store, group, "iterations", ARRAY_INT64, grid->iterations, rows);
}

// The champion cannot serve as the template, since a network is saved without its unused units.
void cells_explain(const cell_grid *grid, const controller *trainee, archive *store) {
    const size_t axes = (size_t)grid->axis_count;
    int64_t *cells = arena_take(&store->pool, axes, sizeof *cells);
    float *ranges = arena_take(&store->pool, 2 * axes, sizeof *ranges);
    float *genes = arena_take(&store->pool, grid->gene_count, sizeof *genes);
    store->failed |= !cells || !ranges || !genes;
    if (!cells || !ranges || !genes)
        return;
    text names = {0};
    for (size_t axis = 0; axis < axes; axis++) {
        text_add(&names, "%s%s", axis > 0 ? "\n" : "", grid->axes[axis].metric);
        cells[axis] = grid->axes[axis].cells;
        ranges[2 * axis] = grid->axes[axis].low;
        ranges[2 * axis + 1] = grid->axes[axis].high;
    }
    archive_add_built_text(store, GRID, "metrics", &names);
    archive_add_vector(store, GRID, "cells", ARRAY_INT64, cells, axes);
    archive_add_matrix(store, GRID, "ranges", ARRAY_FLOAT32, ranges, axes, 2);
    for (size_t gene = 0; gene < grid->gene_count; gene++)
        genes[gene] = trainee->gene_specs[gene].high;
    controller_save(trainee, genes, store, TEMPLATE);
}

bool cells_are_stored(const archive *store) {
    return archive_find(store, GRID, "cells") != NULL;
}

static stampede_status load_axes(cell_grid *grid, archive *store, stampede_error *error) {
    named_array cells = {"cells", ARRAY_INT64, 1, {ANY_LENGTH}, NULL};
    TRY(archive_get(store, GRID, &cells, error));
    if (cells.shape[0] < 1 || cells.shape[0] > MAX_AXES)
        return archive_refuse(store, GRID, "cells", "needs one to three numbers", error);
    named_array ranges = {"ranges", ARRAY_FLOAT32, 2, {cells.shape[0], 2}, NULL};
    TRY(archive_get(store, GRID, &ranges, error));
    char *names;
    TRY(archive_get_text(store, GRID, "metrics", &store->pool, &names, error));
    *grid = (cell_grid){.axis_count = (int)cells.shape[0], .count = 1};
    for (size_t i = 0; i < cells.shape[0]; i++) {
        const float *range = (const float *)ranges.data + 2 * i;
        const cell_axis axis = {next_line(&names), ((const int64_t *)cells.data)[i], range[0],
                                range[1]};
        if (!axis.metric || axis.cells < 1 || axis.cells > MAX_CELLS / (int64_t)grid->count ||
            !(axis.low < axis.high) || !isfinite(axis.high - axis.low))
            return archive_refuse(store, GRID, "*", "describes no grid", error);
        grid->axes[i] = axis;
        grid->count *= (size_t)axis.cells;
    }
    return STAMPEDE_OK;
}

stampede_status cells_load(cell_grid *grid, archive *checkpoint, stampede_error *error) {
    *grid = (cell_grid){0};
    TRY(load_axes(grid, checkpoint, error));
    const uint64_t rows = grid->count + 1;
    named_array arrays[] = {
        {"genes", ARRAY_FLOAT32, 2, {rows, ANY_LENGTH}},
        {"returns", ARRAY_FLOAT32, 1, {rows}},
        {"success_rates", ARRAY_FLOAT32, 1, {rows}},
        {"metrics", ARRAY_FLOAT32, 2, {rows, (uint64_t)grid->axis_count}},
        {"episodes", ARRAY_INT64, 1, {rows}},
        {"iterations", ARRAY_INT64, 1, {rows}},
    };
    for (int i = 0; i < COUNT_OF(arrays); i++)
        TRY(archive_get(checkpoint, "learner", &arrays[i], error));
    grid->gene_count = arrays[0].shape[1];
    grid->genes = (float *)arrays[0].data;
    grid->returns = (float *)arrays[1].data;
    grid->success_rates = (float *)arrays[2].data;
    grid->metrics = (float *)arrays[3].data;
    grid->episodes = (int64_t *)arrays[4].data;
    grid->iterations = (int64_t *)arrays[5].data;
    return STAMPEDE_OK;
}

stampede_status cells_load_template(controller *out, const cell_grid *grid,
                                    const archive *checkpoint, controller_loader *load,
                                    stampede_error *error) {
    TRY(load(out, checkpoint, TEMPLATE, error));
    bool fits = !out->kind->length && (size_t)out->gene_count == grid->gene_count;
    for (size_t cell = 0; fits && cell < grid->count; cell++)
        fits = grid->episodes[cell] <= 0 ||
               controller_genes_are_legal(out, grid->genes + cell * grid->gene_count);
    return fits ? STAMPEDE_OK
                : archive_refuse(checkpoint, "learner", "genes", "does not fit " TEMPLATE, error);
}

// ---- One cell as a file

static bool read_places(const cell_grid *grid, const char *name, int64_t places[MAX_AXES]) {
    for (int axis = 0; axis < grid->axis_count; axis++) {
        char *end;
        if (name[1] < '0' || name[1] > '9')
            return false;
        places[axis] = strtoll(name + 1, &end, 10);
        if (places[axis] >= grid->axes[axis].cells ||
            *end != (axis + 1 < grid->axis_count ? '-' : '\0'))
            return false;
        name = end;
    }
    return true;
}

// Gives grid->count if no cell is filled.
static size_t nearest_filled(const cell_grid *grid, const int64_t places[MAX_AXES]) {
    size_t nearest = grid->count;
    int64_t least = INT64_MAX;
    for (size_t cell = 0; cell < grid->count; cell++) {
        int64_t distance = 0;
        for (int axis = 0; axis < grid->axis_count; axis++) {
            const int64_t gap = cell_place(grid, cell, axis) - places[axis];
            distance += gap * gap;
        }
        if (grid->episodes[cell] > 0 && distance < least) {
            least = distance;
            nearest = cell;
        }
    }
    return nearest;
}

static stampede_status find_cell(const cell_grid *grid, const char *path, const char *run,
                                 size_t *cell, stampede_error *error) {
    int64_t places[MAX_AXES] = {0};
    if (!read_places(grid, path + strlen(run), places))
        return BAD_INPUT(error,
                         "%s: the grid has no such cell. Its cells go from %s to %s, and "
                         "'stampede inspect %s' lists those that are filled.",
                         path, cell_name(grid, 0).chars, cell_name(grid, grid->count - 1).chars,
                         run);
    *cell = nearest_filled(grid, places);
    if (*cell == grid->count)
        return BAD_INPUT(error, "%s: no cell is filled yet. Train on, with --resume.", path);
    for (int axis = 0; axis < grid->axis_count; axis++) {
        if (cell_place(grid, *cell, axis) != places[axis])
            return BAD_INPUT(error, "%s: this cell is empty. The nearest that is filled is %s%s.",
                             path, run, cell_name(grid, *cell).chars);
    }
    return STAMPEDE_OK;
}

static bool is_true_of_every_cell(const char *name) {
    return strstr(name, "scenario/") == name || strcmp(name, "champion/learner") == 0 ||
           strcmp(name, "champion/seed") == 0 || strcmp(name, "champion/inexact_device") == 0;
}

static stampede_status keep_one(archive *store, const char *path, const char *run,
                                controller_loader *load, controller *template,
                                stampede_error *error) {
    if (!cells_are_stored(store))
        return BAD_INPUT(error,
                         "%s: %s holds no grid of cells. Name a run of the learner elites or its "
                         "checkpoint.h5, or leave out '%s'.",
                         path, store->name, path + strlen(run));
    cell_grid grid;
    size_t cell;
    TRY(cells_load(&grid, store, error));
    TRY(find_cell(&grid, path, run, &cell, error));
    TRY(cells_load_template(template, &grid, store, load, error));
    int kept = 0;
    for (int i = 0; i < store->count; i++) {
        if (is_true_of_every_cell(store->arrays[i].name))
            store->arrays[kept++] = store->arrays[i];
    }
    store->count = kept;
    controller_save_copy(template, grid.genes + cell * grid.gene_count, store, "controller");
    archive_add_text(store, "champion", "origin",
                     archive_group(store, "cell %s", cell_name(&grid, cell).chars));
    archive_add_integer(store, "champion", "iteration", grid.iterations[cell]);
    store->name = archive_group(store, "%s", path);
    return store->failed ? NO_MEMORY(error) : STAMPEDE_OK;
}

stampede_status cells_read_stored(archive *store, const char *path, controller_loader *load,
                                  stampede_error *error) {
    const char *run = path_without_cell(&store->pool, path);
    if (run == path)
        return controller_read_stored(store, path, error);
    const char *file = path_is_folder(run) ? path_join(&store->pool, run, "checkpoint.h5") : run;
    if (!file)
        return NO_MEMORY(error);
    if (!path_exists(file))
        return BAD_INPUT(error,
                         "%s: %s holds no checkpoint.h5, where a run keeps its cells. Restore it, "
                         "or name another run.",
                         path, run);
    TRY(store_read(store, file, error));
    controller template = {0};
    const stampede_status status = keep_one(store, path, run, load, &template, error);
    controller_destroy(&template);
    return status;
}

// ---- Listing

static json_t *cell_json(const cell_grid *grid, size_t cell) {
    json_t *metrics = json_array();
    for (int axis = 0; axis < grid->axis_count; axis++)
        json_array_append_new(
            metrics, json_number(grid->metrics[cell * (size_t)grid->axis_count + (size_t)axis]));
    return json_pack("{ss so so so sI}", "name", cell_name(grid, cell).chars, "metrics", metrics,
                     "mean_return", json_number(grid->returns[cell]), "success_rate",
                     json_number(grid->success_rates[cell]), "episodes",
                     (json_int_t)grid->episodes[cell]);
}

stampede_status cells_put_json(archive *file, json_t *object, stampede_error *error) {
    if (!cells_are_stored(file))
        return STAMPEDE_OK;
    cell_grid grid;
    TRY(cells_load(&grid, file, error));
    json_t *axes = json_array(), *cells = json_array();
    TRY(json_put(object, "grid", json_pack("{so so}", "axes", axes, "cells", cells), error));
    for (const cell_axis *axis = grid.axes; axis < grid.axes + grid.axis_count; axis++)
        TRY(json_add(axes,
                     json_pack("{so sI sf sf}", "metric", json_text(axis->metric), "cells",
                               (json_int_t)axis->cells, "low", (double)axis->low, "high",
                               (double)axis->high),
                     error));
    for (size_t cell = 0; cell < grid.count; cell++) {
        if (grid.episodes[cell] > 0)
            TRY(json_add(cells, cell_json(&grid, cell), error));
    }
    return STAMPEDE_OK;
}

stampede_status cells_describe(archive *file, const char *path, text *out, stampede_error *error) {
    if (!cells_are_stored(file))
        return STAMPEDE_OK;
    cell_grid grid;
    TRY(cells_load(&grid, file, error));
    text_add(out, "\n%-12s", "cell");
    for (int axis = 0; axis < grid.axis_count; axis++)
        text_add(out, " %14s", grid.axes[axis].metric);
    text_add(out, " %10s %8s %9s\n", "return", "success", "episodes");
    size_t filled = 0, last = 0;
    for (size_t cell = 0; cell < grid.count; cell++) {
        if (grid.episodes[cell] <= 0 || filled++ >= MOST_CELLS_LISTED)
            continue;
        last = cell;
        text_add(out, "%-12s", cell_name(&grid, cell).chars);
        for (int axis = 0; axis < grid.axis_count; axis++) {
            const int width = (int)strlen(grid.axes[axis].metric);
            text_add(out, " %*.4g", width > 14 ? width : 14,
                     (double)grid.metrics[cell * (size_t)grid.axis_count + (size_t)axis]);
        }
        text_add(out, " %10.4g %8.3f %9" PRId64 "\n", (double)grid.returns[cell],
                 (double)grid.success_rates[cell], grid.episodes[cell]);
    }
    text_add(out, "%s of %s cells are filled%s.", show_count(filled).chars,
             show_count(grid.count).chars,
             filled > MOST_CELLS_LISTED ? ", and --json lists them all" : "");
    size_t length = strlen(path);
    length -= length > 1 && path[length - 1] == '/' ? 1 : 0;
    if (filled > 0)
        text_add(out, " Name one as a controller like this: %.*s%s", (int)length, path,
                 cell_name(&grid, last).chars);
    text_add(out, "\n");
    return STAMPEDE_OK;
}
