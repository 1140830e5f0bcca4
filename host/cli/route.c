// `stampede route`: the shortest way for each scenario in a level.
#include <math.h>
#include <stdio.h>

#include "host/base/file.h"
#include "host/cli/commands.h"
#include "host/engine/path_finder.h"
#include "host/formats/moving_ai.h"

static void print_row(const map_trip *trip, const path_finder *found) {
    printf("%d,%d,%d,%d,", trip->start.x, trip->start.y, trip->goal.x, trip->goal.y);
    printf(isfinite(found->cost) ? "%.8f," : "inf,", found->cost);
    printf("%s\n", isnan(trip->listed_length) ? "" : show_double(trip->listed_length).chars);
}

static json_t *route_json(const map_trip *trip, const path_finder *found) {
    json_t *cells = json_array();
    for (int i = 0; i < found->cell_count; i++)
        json_array_append_new(cells, json_pack("[ii]", found->cells[i].x, found->cells[i].y));
    return json_pack("{s[ii] s[ii] so so so}", "start", trip->start.x, trip->start.y, "goal",
                     trip->goal.x, trip->goal.y, "length", json_number(found->cost),
                     "listed_length", json_number(trip->listed_length), "cells", cells);
}

// Adds to `routes` or, if that is null, prints rows.
static stampede_status find_all(const char *path, const map_trip_list *trips, path_finder *finder,
                                json_t *routes, stampede_error *error) {
    for (const map_trip *trip = trips->items; trip < trips->items + trips->count; trip++) {
        TRY(path_find(finder, trip->start, trip->goal, error));
        if (finder->cell_count == 0)
            fprintf(stderr, "warning: %s:%d: no way leads from the start to the goal.\n", path,
                    trip->line);
        if (!routes)
            print_row(trip, finder);
        else if (json_array_append_new(routes, route_json(trip, finder)) != 0)
            return NO_MEMORY(error);
    }
    return STAMPEDE_OK;
}

stampede_status command_route(cli_options *options, stampede_error *error) {
    if (path_ends_with(options->operand, ".scen"))
        return BAD_INPUT(error, "%s: the map comes first. Write: stampede route MAP SCEN",
                         options->operand);
    number_grid level;
    map_trip_list trips;
    TRY(grid_read(&options->pool, options->operand, &level, error));
    TRY(map_read_trips(&options->pool, options->second, &level, &trips, error));
    json_t *routes = options->json ? json_array() : NULL;
    if (options->json && !routes)
        return NO_MEMORY(error);
    if (!routes)
        printf("start_x,start_y,goal_x,goal_y,length,listed_length\n");
    path_finder finder = {&level};
    stampede_status status = find_all(options->second, &trips, &finder, routes, error);
    if (routes && status == STAMPEDE_OK)
        status = print_json(json_pack("{sO}", "routes", routes), error);
    json_decref(routes);
    path_finder_destroy(&finder);
    return status;
}
