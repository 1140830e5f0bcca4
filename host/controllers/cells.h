// A grid of controllers over a task's metrics, as a checkpoint holds it. RUN@3-7 names one cell,
// which then reads as a controller file would.
#ifndef HOST_CONTROLLERS_CELLS_H
#define HOST_CONTROLLERS_CELLS_H

#include "host/base/json.h"
#include "host/controllers/controller.h"

enum {
    MAX_AXES = 3,
    MAX_CELLS = 1 << 20,
};

typedef struct {
    const char *metric;
    int64_t cells;
    float low, high;
} cell_axis;

// Cells are numbered with the last axis changing fastest. Each array has one more row than there
// are cells, for the best individual that left a metric unset.
typedef struct {
    cell_axis axes[MAX_AXES];
    int axis_count;
    size_t count, gene_count;
    float *genes;                   // [cell][gene]
    float *returns, *success_rates; // means over the holder's episodes
    float *metrics;                 // [cell][axis], likewise
    int64_t *episodes;              // 0 for an empty cell
    int64_t *iterations;            // in which its holder was bred, from 1
} cell_grid;

// The cell's place along an axis, from 0.
int64_t cell_place(const cell_grid *grid, size_t cell, int axis);
// As it follows a run's path: "@3-7".
number_text cell_name(const cell_grid *grid, size_t cell);

// Adds the arrays, without copying them.
void cells_expose(const cell_grid *grid, archive *store, const char *group);
// Adds what tells a reader their meaning: the axes, and a controller that the genes fit.
void cells_explain(const cell_grid *grid, const controller *trainee, archive *store);

bool cells_are_stored(const archive *store);
// The grid borrows from the checkpoint, and must not be changed.
stampede_status cells_load(cell_grid *grid, archive *checkpoint, stampede_error *error);
// controller_load, which lies above this file.
typedef stampede_status controller_loader(controller *self, const archive *store, const char *group,
                                          stampede_error *error);
// The controller that a stored grid's genes fit. Its own genes mean nothing.
stampede_status cells_load_template(controller *out, const cell_grid *grid,
                                    const archive *checkpoint, controller_loader *load,
                                    stampede_error *error);
// As controller_read_stored, but if `path` names a cell, fills `store` as if that were a file.
stampede_status cells_read_stored(archive *store, const char *path, controller_loader *load,
                                  stampede_error *error);

// For `inspect`: the axes and the filled cells. Each adds nothing unless the file has a grid.
stampede_status cells_put_json(archive *file, json_t *object, stampede_error *error);
stampede_status cells_describe(archive *file, const char *path, text *out, stampede_error *error);

#endif
