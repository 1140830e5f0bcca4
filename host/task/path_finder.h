// A* on a level. Moves go eight ways; a diagonal costs the square root of 2, and cuts no corner.
#ifndef HOST_TASK_PATH_FINDER_H
#define HOST_TASK_PATH_FINDER_H

#include <stdint.h>

#include "host/formats/grid.h"

// Set `level`, and `weights` if wanted; the rest starts as 0. One finder serves many searches.
typedef struct {
    const number_grid *level;
    const float *weights; // null, or what a move into each cell is multiplied by: 1 or more

    // The last search's result. With no way through, the cost is infinite and there are no cells.
    double cost;
    grid_cell *cells; // from the start to the goal
    int cell_count;

    arena pool;
    struct path_node *nodes;
    struct path_entry *heap;
    int heap_count, heap_room;
    uint32_t search;
} path_finder;

// Both cells must be open ground or water. Water is entered only from water.
stampede_status path_find(path_finder *self, grid_cell start, grid_cell goal,
                          stampede_error *error);
void path_finder_destroy(path_finder *self);

#endif
