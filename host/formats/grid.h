// A table of numbers, such as a level, from a CSV file with no header.
#ifndef HOST_FORMATS_GRID_H
#define HOST_FORMATS_GRID_H

#include "host/base/arena.h"

enum {
    MAX_GRID_CELLS = 1 << 24
};

typedef struct {
    const float *cells; // row by row
    int width, height;
} number_grid;

// Cells are separated by commas or blanks; or by semicolons or tabs, and then a comma is a decimal
// point. Blank lines, "# comments" and Excel's "sep=" line are skipped.
stampede_status grid_read(arena *pool, const char *path, number_grid *grid, stampede_error *error);

#endif
