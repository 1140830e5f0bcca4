// Grids, and the walls and routes that the trainer works out from a level (host/task/level.c).
// Positions are in cells: cell (x, y) reaches from x to x + 1, and from y to y + 1.
#ifndef STAMPEDE_LEVEL_H
#define STAMPEDE_LEVEL_H

#include "vec2.h"

// A read-only table of numbers that a config supplies, such as a level. It may be empty.
typedef struct {
    STAMPEDE_GLOBAL const float *cells; // row by row
    int width, height;
#ifdef STAMPEDE_RAY_FANS
    // The grid whose fans follow its cells. A copy that a task has changed no longer matches it.
    STAMPEDE_GLOBAL const float *fanned_cells;
    int fanned_width, fanned_height;
#endif
} stampede_grid;

// A look-up in all lanes is slow to compile and to run, so the lane loop casts rays through fans.
// A cell has one for each quadrant (1 if x falls, plus 2 if y does): a word in which a bit is set
// for each blocked cell of those that a ray from there may meet as its first seven. The cell that
// lies `depth` edges on, of which `columns` are between columns, has this bit.
#define STAMPEDE_FAN_CELLS 7
#define STAMPEDE_FAN_BIT(depth, columns) ((depth) * ((depth) + 1) / 2 + (columns))

// The cell in column x and row y, or `outside` beyond the grid's edges.
STAMPEDE_FUNCTION float stampede_cell(const stampede_grid *grid, int x, int y, float outside) {
    const bool inside = x >= 0 && x < grid->width && y >= 0 && y < grid->height;
    return inside ? grid->cells[y * grid->width + x] : outside;
}

// The cell that holds a point, which may be anywhere.
STAMPEDE_FUNCTION float stampede_cell_at(const stampede_grid *grid, stampede_vec2 at,
                                         float outside) {
    const float x = stampede_clamp(stampede_floor(at.x), -1.0f, (float)grid->width);
    const float y = stampede_clamp(stampede_floor(at.y), -1.0f, (float)grid->height);
    return stampede_cell(grid, (int)x, (int)y, outside);
}

// A cell of STAMPEDE_WALLS holds the way to the nearest wall's cell, as rows * this + columns.
#define STAMPEDE_WALL_ROW 8192.0f

// The nearest point of any wall, or `at` itself inside one. All beyond the level's edges is wall.
// It is exact within half a cell of a wall; farther off, it may give a wall that is up to a cell
// farther than the nearest.
STAMPEDE_FUNCTION stampede_vec2 stampede_nearest_wall(const stampede_grid *walls,
                                                      stampede_vec2 at) {
    stampede_vec2 nearest = at;
    float least = STAMPEDE_INFINITY;
    // Each of the four cells round the nearest corner offers its own nearest wall.
    STAMPEDE_FOR(i, 4) {
        const stampede_vec2 cell = {stampede_floor(at.x - 0.5f) + (float)(i & 1),
                                    stampede_floor(at.y - 0.5f) + (float)(i >> 1)};
        const float way = stampede_cell_at(walls, cell, 0.0f);
        const float rows = stampede_floor(way * (1.0f / STAMPEDE_WALL_ROW) + 0.5f);
        const stampede_vec2 low = {cell.x + (way - rows * STAMPEDE_WALL_ROW), cell.y + rows};
        const stampede_vec2 point =
            stampede_vec2_clamp(at, low, stampede_vec2_of(low.x + 1.0f, low.y + 1.0f));
        const stampede_vec2 offset = stampede_vec2_sub(point, at);
        const float square = stampede_vec2_dot(offset, offset);
        nearest.x = square < least ? point.x : nearest.x;
        nearest.y = square < least ? point.y : nearest.y;
        least = stampede_min(square, least);
    }
    return nearest;
}

// A STAMPEDE_ROUTE has a row for each waypoint, with these columns.
enum {
    STAMPEDE_ROUTE_X,
    STAMPEDE_ROUTE_Y,
    STAMPEDE_ROUTE_LEFT,
    STAMPEDE_ROUTE_COLUMNS,
};

typedef struct {
    stampede_vec2 at;
    float left; // along the route to the end of its trip, so 0 at a destination
} stampede_waypoint;

// Waypoint 0 to route->height - 1. The route is a loop: the first waypoint follows the last.
STAMPEDE_FUNCTION stampede_waypoint stampede_waypoint_at(const stampede_grid *route, int index) {
    const stampede_waypoint found = {{stampede_cell(route, STAMPEDE_ROUTE_X, index, 0.0f),
                                      stampede_cell(route, STAMPEDE_ROUTE_Y, index, 0.0f)},
                                     stampede_cell(route, STAMPEDE_ROUTE_LEFT, index, 0.0f)};
    return found;
}

#endif
