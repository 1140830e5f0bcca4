// A table of numbers, such as a level, from a CSV file with no header or from a Moving AI map.
#ifndef HOST_FORMATS_GRID_H
#define HOST_FORMATS_GRID_H

#include <stdbool.h>

#include "host/base/arena.h"

enum {
    MAX_GRID_CELLS = 1 << 24,
    MAX_LEVEL_MEBIBYTES = 64, // of a grid, a map or its scenarios
};

typedef struct {
    const float *cells; // row by row
    int width, height;
    const bool *water; // null, or which blocked cells are a map's water
} number_grid;

typedef struct {
    int x, y; // column and row
} grid_cell;

// In a level, 0 is open ground. Any other number blocks, as does all beyond the edges.
static inline bool grid_is_open(const number_grid *level, int x, int y) {
    return x >= 0 && x < level->width && y >= 0 && y < level->height &&
           level->cells[y * level->width + x] == 0.0f;
}

static inline bool grid_is_water(const number_grid *level, int x, int y) {
    return level->water && x >= 0 && x < level->width && y >= 0 && y < level->height &&
           level->water[y * level->width + x];
}

// A table may be in any of csv.h's forms, or have blanks between its cells. A map is known by its
// ending, .map, or by its first line. A tile that Tiled has flipped gives its plain number, and any
// other whole number that a float would round is refused.
stampede_status grid_read(arena *pool, const char *path, number_grid *grid, stampede_error *error);
// The same for a grid in which 0 is open ground. Tiled writes -1 for an empty cell and counts tiles
// from 0, so each cell of such a table is raised by 1.
stampede_status grid_read_level(arena *pool, const char *path, number_grid *level,
                                stampede_error *error);

#endif
