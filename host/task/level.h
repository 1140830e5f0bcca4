// What a task can ask to have worked out from a level: STAMPEDE_WALLS and STAMPEDE_ROUTE. Both
// depend on nothing but their arguments. kernels/base/level.h reads them.
#ifndef HOST_TASK_LEVEL_H
#define HOST_TASK_LEVEL_H

#include "host/formats/grid.h"

// In cells.
typedef struct {
    double clearance;   // that the route keeps from walls, where there is room
    double trip_length; // the first waypoint this far from a destination is the next one
} route_style;

// For each cell, the way to the nearest blocked one.
stampede_status level_walls(arena *pool, const number_grid *level, number_grid *walls,
                            stampede_error *error);

// A loop through the level's largest open region, with a straight, clear way from each waypoint to
// the next. Messages do not say where.
stampede_status level_route(arena *pool, const number_grid *level, route_style style,
                            number_grid *route, stampede_error *error);

// Writes four 32-bit words for each cell: its fans (STAMPEDE_FAN_CELLS).
void level_fans(const number_grid *level, void *words);

#endif
