#include "host/report/styles.h"

#include <math.h>
#include <string.h>

#include "host/base/file.h"
#include "host/controllers/kinds.h"
#include "host/learners/kinds.h"
#include "host/report/series.h"
#include "host/store/store.h"
#include "host/train/notice.h"

// Other learners' checkpoints can be large, and are not read.
static bool may_have_grid(const archive *champion, arena *pool) {
    stampede_error ignored;
    char *name;
    if (archive_get_text(champion, "champion", "learner", pool, &name, &ignored) != STAMPEDE_OK)
        return false;
    const learner_kind *const *kind = learner_kinds;
    while (*kind && strcmp((*kind)->name, name) != 0)
        kind++;
    return *kind && (*kind)->explain;
}

// Cuts the box around the filled cells into regions, and takes the cell nearest the middle of each.
// Their best cells would huddle around the best of all.
static void choose_replayed(style_sheet *self) {
    const cell_grid *grid = &self->grid;
    const int axes = grid->axis_count < MAX_AXES ? grid->axis_count : MAX_AXES;
    const int cuts = axes == 1 ? 9 : axes == 2 ? 3 : 2;
    int64_t least[MAX_AXES] = {MAX_CELLS, MAX_CELLS, MAX_CELLS}, most[MAX_AXES] = {0};
    for (size_t cell = 0; cell < grid->count; cell++) {
        for (int axis = 0; grid->episodes[cell] > 0 && axis < axes; axis++) {
            const int64_t place = cell_place(grid, cell, axis);
            least[axis] = place < least[axis] ? place : least[axis];
            most[axis] = place > most[axis] ? place : most[axis];
        }
    }
    size_t chosen[MAX_REPLAYED_CELLS] = {0}; // 1 more than the cell
    double distances[MAX_REPLAYED_CELLS] = {0};
    for (size_t cell = 0; cell < grid->count; cell++) {
        if (grid->episodes[cell] <= 0)
            continue;
        int region = 0;
        double distance = 0.0;
        for (int axis = 0; axis < axes; axis++) {
            const double at = ((double)(cell_place(grid, cell, axis) - least[axis]) + 0.5) * cuts /
                              (double)(most[axis] - least[axis] + 1);
            region = region * cuts + (int)at;
            distance += pow(at - floor(at) - 0.5, 2.0);
        }
        if (chosen[region] == 0 || distance < distances[region]) {
            chosen[region] = cell + 1;
            distances[region] = distance;
        }
    }
    for (int region = 0; region < MAX_REPLAYED_CELLS; region++) {
        if (chosen[region] > 0)
            self->replayed[self->replayed_count++] = chosen[region] - 1;
    }
}

// A value for each cell, with a gap for an empty one.
static json_t *column_json(const cell_grid *grid, const float *values, size_t stride, double step,
                           double *room) {
    for (size_t cell = 0; cell < grid->count; cell++)
        room[cell] = grid->episodes[cell] > 0 ? values[cell * stride] : NAN;
    return series_json(room, (int)grid->count, step);
}

static stampede_status describe(style_sheet *self, json_t *run, stampede_error *error) {
    const cell_grid *grid = &self->grid;
    double *room = arena_take(&self->checkpoint.pool, grid->count, sizeof *room);
    if (!room)
        return NO_MEMORY(error);
    json_t *axes = json_array(), *out = json_object();
    TRY(json_put(run, "grid", out, error));
    TRY(json_put(out, "axes", axes, error));
    for (int i = 0; i < grid->axis_count; i++) {
        const cell_axis *axis = &grid->axes[i];
        json_t *values =
            column_json(grid, grid->metrics + i, (size_t)grid->axis_count, FITTING_STEP, room);
        TRY(json_add(axes,
                     json_pack("{so sI sf sf so}", "metric", json_text(axis->metric), "cells",
                               (json_int_t)axis->cells, "low", (double)axis->low, "high",
                               (double)axis->high, "values", values),
                     error));
    }
    TRY(json_put(out, "returns", column_json(grid, grid->returns, 1, FITTING_STEP, room), error));
    TRY(json_put(out, "success_rates", column_json(grid, grid->success_rates, 1, 0.001, room),
                 error));
    for (size_t cell = 0; cell < grid->count; cell++)
        room[cell] = (double)grid->episodes[cell];
    return json_put(out, "episodes", series_json(room, (int)grid->count, 1.0), error);
}

static stampede_status read_grid(style_sheet *self, const char *path, stampede_error *error) {
    TRY(store_read(&self->checkpoint, path, error));
    TRY(cells_load(&self->grid, &self->checkpoint, error));
    return cells_load_template(&self->player, &self->grid, &self->checkpoint, controller_load,
                               error);
}

stampede_status styles_open(style_sheet *self, const char *folder, const archive *champion,
                            const stampede_listener *listener, json_t *run, stampede_error *error) {
    const char *path = path_join(&self->checkpoint.pool, folder, "checkpoint.h5");
    if (!path)
        return NO_MEMORY(error);
    if (!path_exists(path) || !may_have_grid(champion, &self->checkpoint.pool))
        return STAMPEDE_OK;
    stampede_error unread;
    if (read_grid(self, path, &unread) != STAMPEDE_OK) {
        notice(listener, "warning: the grid is left out. %s", unread.message);
        return STAMPEDE_OK;
    }
    choose_replayed(self);
    return describe(self, run, error);
}

void styles_close(style_sheet *self) {
    controller_destroy(&self->player);
    archive_destroy(&self->checkpoint);
}

number_text styles_seat(style_sheet *self, int replayed) {
    const cell_grid *grid = &self->grid;
    const size_t cell = self->replayed[replayed];
    memcpy(self->player.genes, grid->genes + cell * grid->gene_count,
           grid->gene_count * sizeof *grid->genes);
    return cell_name(grid, cell);
}
