// `stampede route`: the shortest way for each scenario in a level.
#include <math.h>
#include <stdio.h>

#include "host/base/file.h"
#include "host/cli/commands.h"
#include "host/formats/moving_ai.h"
#include "host/task/path_finder.h"

// A search may visit every cell.
#define MAX_CELLS_SEARCHED 1e11

static void print_row(const map_trip *trip, const path_finder *found) {
    printf("%d,%d,%d,%d,", trip->start.x, trip->start.y, trip->goal.x, trip->goal.y);
    printf(isfinite(found->cost) ? "%.8f," : "inf,", found->cost);
    printf("%s\n", isnan(trip->listed_length) ? "" : show_double(trip->listed_length).chars);
}

// Route by route, since a benchmark's cells would take gigabytes as one JSON tree.
static stampede_status print_route(const map_trip *trip, const path_finder *found,
                                   stampede_error *error) {
    json_t *cells = json_array();
    stampede_status status = STAMPEDE_OK;
    for (int i = 0; i < found->cell_count && status == STAMPEDE_OK; i++)
        status = json_add(cells, json_pack("[ii]", found->cells[i].x, found->cells[i].y), error);
    json_t *route =
        json_pack("{s[ii] s[ii] so so so}", "start", trip->start.x, trip->start.y, "goal",
                  trip->goal.x, trip->goal.y, "length", json_number(found->cost), "listed_length",
                  json_number(trip->listed_length), "cells", cells);
    if (!route)
        return NO_MEMORY(error);
    if (json_dumpf(route, stdout, JSON_REAL_PRECISION(10)) != 0 && !ferror(stdout))
        status = NO_MEMORY(error);
    json_decref(route);
    return status;
}

static stampede_status find_all(const cli_options *options, const map_trip_list *trips,
                                path_finder *finder, stampede_error *error) {
    printf(options->json ? "{\n  \"routes\": ["
                         : "start_x,start_y,goal_x,goal_y,length,listed_length\n");
    for (const map_trip *trip = trips->items; trip < trips->items + trips->count; trip++) {
        TRY(path_find(finder, trip->start, trip->goal, error));
        if (finder->cell_count == 0)
            fprintf(stderr, "warning: %s:%d: no way leads from the start to the goal.\n",
                    options->second, trip->line);
        if (options->json) {
            printf("%s\n    ", trip > trips->items ? "," : "");
            TRY(print_route(trip, finder, error));
        } else {
            print_row(trip, finder);
        }
    }
    printf("%s", options->json ? "\n  ]\n}\n" : "");
    return STAMPEDE_OK;
}

stampede_status command_route(cli_options *options, stampede_error *error) {
    if (path_ends_with(options->operand, ".scen"))
        return BAD_INPUT(error, "%s: the map comes first. Write: stampede route MAP SCEN",
                         options->operand);
    number_grid level;
    map_trip_list trips;
    TRY(grid_read_level(&options->pool, options->operand, &level, error));
    TRY(map_read_trips(&options->pool, options->second, &level, &trips, error));
    if ((double)level.width * level.height * trips.count > MAX_CELLS_SEARCHED)
        return BAD_INPUT(error,
                         "%s: its %s scenarios times the map's cells are more than %s, the limit. "
                         "Split the file.",
                         options->second, show_count((uint64_t)trips.count).chars,
                         show_count((uint64_t)MAX_CELLS_SEARCHED).chars);
    path_finder finder = {&level};
    const stampede_status status = find_all(options, &trips, &finder, error);
    path_finder_destroy(&finder);
    return status;
}
