// Levels (.map) and lists of trips through them (.scen), in the Moving AI Lab's formats.
#ifndef HOST_FORMATS_MOVING_AI_H
#define HOST_FORMATS_MOVING_AI_H

#include <stdbool.h>

#include "host/formats/grid.h"

// Whether the text starts as a map does.
bool map_is_recognised(const char *content);
// Gives 0 for ground ('.', 'G', 'S') and 1 for the rest ('@', 'O', 'T', 'W'). Changes `content`.
stampede_status map_parse(arena *pool, const char *path, char *content, number_grid *level,
                          stampede_error *error);

// One row of a .scen file.
typedef struct {
    grid_cell start, goal;
    double listed_length; // NaN if the row gives none
    int line;
} map_trip;

typedef struct {
    map_trip *items;
    int count;
} map_trip_list;

// Refuses a trip that does not start and end on the level's ground or water.
stampede_status map_read_trips(arena *pool, const char *path, const number_grid *level,
                               map_trip_list *trips, stampede_error *error);

#endif
