#include "host/task/level.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/task/path_finder.h"
#include "kernels/base/level.h"
#include "kernels/base/random.h"

enum {
    ROUTE_STOPS = 48,
    DRAWS_FOR_A_STOP = 8,
    LONGEST_LEG = 12, // in moves; a character that is pushed aside soon has a new waypoint
};

// A move with no clearance at all costs this much more, as a share of its length.
#define TIGHTNESS_COST 4.0

static size_t cell_count(const number_grid *level) {
    return (size_t)level->width * (size_t)level->height;
}

static int64_t squared(grid_cell way) {
    return (int64_t)way.x * way.x + (int64_t)way.y * way.y;
}

// Takes the way to a neighbour's nearest wall, if that is shorter.
static void borrow_way(const number_grid *level, grid_cell *ways, int x, int y, int dx, int dy) {
    grid_cell offered = {dx, dy};
    if (grid_is_open(level, x + dx, y + dy)) {
        const grid_cell beyond = ways[(y + dy) * level->width + x + dx];
        offered = (grid_cell){dx + beyond.x, dy + beyond.y};
    }
    grid_cell *way = &ways[y * level->width + x];
    if (squared(offered) < squared(*way))
        *way = offered;
}

// Danielsson's distance transform: one sweep down and one up, each going both ways along a row.
static void find_ways(const number_grid *level, grid_cell *ways) {
    for (size_t i = 0; i < cell_count(level); i++)
        ways[i] = (grid_cell){level->cells[i] == 0.0f ? 2 * MAX_GRID_CELLS : 0, 0};
    for (int step = 1; step >= -1; step -= 2) {
        for (int y = step > 0 ? 0 : level->height - 1; y >= 0 && y < level->height; y += step) {
            for (int x = 0; x < level->width; x++) {
                borrow_way(level, ways, x, y, -1, 0);
                for (int dx = -1; dx <= 1; dx++)
                    borrow_way(level, ways, x, y, dx, -step);
            }
            for (int x = level->width - 1; x >= 0; x--)
                borrow_way(level, ways, x, y, 1, 0);
        }
    }
}

stampede_status level_walls(arena *pool, const number_grid *level, number_grid *walls,
                            stampede_error *error) {
    float *cells = arena_take(pool, cell_count(level), sizeof *cells);
    grid_cell *ways = cells ? calloc(cell_count(level), sizeof *ways) : NULL;
    if (!ways)
        return NO_MEMORY(error);
    find_ways(level, ways);
    for (size_t i = 0; i < cell_count(level); i++)
        cells[i] = (float)ways[i].y * STAMPEDE_WALL_ROW + (float)ways[i].x;
    free(ways);
    *walls = (number_grid){cells, level->width, level->height};
    return STAMPEDE_OK;
}

typedef struct {
    arena scratch;
    const number_grid *level;
    route_style style;
    stampede_grid walls;
    path_finder finder;
    grid_cell *region;
    int region_size;
    stampede_waypoint *waypoints;
    int waypoint_count;
} route_maker;

static stampede_vec2 middle_of(grid_cell cell) {
    return stampede_vec2_of((float)cell.x + 0.5f, (float)cell.y + 0.5f);
}

// How far the point is from a wall, but no more than the route wants.
static double room_at(const route_maker *self, stampede_vec2 at) {
    return fmin(stampede_vec2_distance(at, stampede_nearest_wall(&self->walls, at)),
                fmax(self->style.clearance, 0.5));
}

// Adds the cells that can be reached from found[0] after it, and gives the count of all.
static int flood(const number_grid *level, bool *seen, grid_cell *found) {
    static const grid_cell sides[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    int count = 1;
    seen[found->y * level->width + found->x] = true;
    for (int i = 0; i < count; i++) {
        for (int side = 0; side < COUNT_OF(sides); side++) {
            const grid_cell next = {found[i].x + sides[side].x, found[i].y + sides[side].y};
            if (!grid_is_open(level, next.x, next.y) || seen[next.y * level->width + next.x])
                continue;
            seen[next.y * level->width + next.x] = true;
            found[count++] = next;
        }
    }
    return count;
}

// Finds the largest region, and weighs its cells so that a path avoids the tight ones.
static stampede_status survey(route_maker *self, stampede_error *error) {
    const number_grid *level = self->level;
    bool *seen = arena_take(&self->scratch, cell_count(level), sizeof *seen);
    grid_cell *found = arena_take(&self->scratch, cell_count(level), sizeof *found);
    float *weights = arena_take(&self->scratch, cell_count(level), sizeof *weights);
    if (!seen || !found || !weights)
        return NO_MEMORY(error);
    for (int i = 0; i < (int)cell_count(level); i++) {
        if (seen[i] || level->cells[i] != 0.0f)
            continue;
        *found = (grid_cell){i % level->width, i / level->width};
        const int size = flood(level, seen, found);
        if (size > self->region_size) {
            self->region = found;
            self->region_size = size;
        }
        found += size;
    }
    if (self->region_size < 2)
        return BAD_INPUT(error,
                         "this level has no room for a route. Give it open cells that touch: "
                         "'.' in a map, or 0 in a table.");
    for (int i = 0; i < self->region_size; i++) {
        const grid_cell cell = self->region[i];
        const double share = room_at(self, middle_of(cell)) / fmax(self->style.clearance, 0.5);
        weights[cell.y * level->width + cell.x] = (float)(1.0 + TIGHTNESS_COST * (1.0 - share));
    }
    self->finder = (path_finder){level, weights};
    return STAMPEDE_OK;
}

// The roomiest of a few of the region's cells, other than the last stop.
static int draw_stop(const route_maker *self, int number, int last) {
    int best = 0;
    double most = -1.0;
    for (uint32_t draw = 0; draw < DRAWS_FOR_A_STOP; draw++) {
        uint32_t words[4] = {(uint32_t)number, draw, 0, 0};
        stampede_philox(0, 0, words);
        const int skip = 1 + (int)stampede_word_below(words[0], (uint32_t)self->region_size - 1);
        const int drawn = (last + skip) % self->region_size;
        const double room = room_at(self, middle_of(self->region[drawn]));
        if (room > most) {
            most = room;
            best = drawn;
        }
    }
    return best;
}

// Whether the straight way between two of the path's cells is about as roomy as the path is.
static bool is_short_cut(const route_maker *self, const grid_cell *cells, int moves) {
    double needed = INFINITY;
    for (int i = 0; i <= moves; i++)
        needed = fmin(needed, 0.9 * room_at(self, middle_of(cells[i])));
    const stampede_vec2 from = middle_of(cells[0]);
    const stampede_vec2 way = stampede_vec2_sub(middle_of(cells[moves]), from);
    for (int i = 1; i < 4 * moves; i++) {
        const float share = (float)i / (float)(4 * moves);
        if (room_at(self, stampede_vec2_add_scaled(from, way, share)) < needed)
            return false;
    }
    return true;
}

// Adds the path's turning points and its end, whose `left` stays 0. The others' is 1 for now.
static stampede_status add_path(route_maker *self, grid_cell from, grid_cell to,
                                stampede_error *error) {
    TRY(path_find(&self->finder, from, to, error));
    const grid_cell *cells = self->finder.cells;
    for (int left = self->finder.cell_count - 1; left > 0;) {
        int moves = 1;
        while (moves < left && moves < LONGEST_LEG && is_short_cut(self, cells, moves + 1))
            moves++;
        cells += moves;
        left -= moves;
        if (self->waypoint_count == MAX_GRID_CELLS / STAMPEDE_ROUTE_COLUMNS)
            return BAD_INPUT(
                error, "a route through it needs more than %d waypoints. Use a coarser level.",
                self->waypoint_count);
        ARENA_ADD(&self->scratch, self->waypoints, self->waypoint_count, error,
                  (stampede_waypoint){middle_of(*cells), left > 0 ? 1.0f : 0.0f});
    }
    return STAMPEDE_OK;
}

// Cuts long paths into trips, and measures what is left of each.
static void measure_trips(route_maker *self) {
    stampede_waypoint *points = self->waypoints;
    const int last = self->waypoint_count - 1;
    double covered = 0.0;
    for (int i = 0; i <= last; i++) {
        covered += stampede_vec2_distance(points[i > 0 ? i - 1 : last].at, points[i].at);
        if (covered >= self->style.trip_length || points[i].left == 0.0f) {
            points[i].left = 0.0f;
            covered = 0.0;
        }
    }
    for (int i = last - 1; i >= 0; i--) {
        if (points[i].left > 0.0f)
            points[i].left =
                points[i + 1].left + stampede_vec2_distance(points[i].at, points[i + 1].at);
    }
}

static stampede_status make_route(route_maker *self, arena *pool, number_grid *route,
                                  stampede_error *error) {
    number_grid walls;
    TRY(level_walls(&self->scratch, self->level, &walls, error));
    self->walls = (stampede_grid){walls.cells, walls.width, walls.height};
    TRY(survey(self, error));
    const int first = draw_stop(self, 0, 0);
    for (int number = 1, stop = first; number <= ROUTE_STOPS; number++) {
        const int next = number < ROUTE_STOPS ? draw_stop(self, number, stop) : first;
        TRY(add_path(self, self->region[stop], self->region[next], error));
        stop = next;
    }
    measure_trips(self);
    float *row =
        arena_take(pool, (size_t)self->waypoint_count, STAMPEDE_ROUTE_COLUMNS * sizeof *row);
    if (!row)
        return NO_MEMORY(error);
    *route = (number_grid){row, STAMPEDE_ROUTE_COLUMNS, self->waypoint_count};
    for (int i = 0; i < self->waypoint_count; i++, row += STAMPEDE_ROUTE_COLUMNS) {
        row[STAMPEDE_ROUTE_X] = self->waypoints[i].at.x;
        row[STAMPEDE_ROUTE_Y] = self->waypoints[i].at.y;
        row[STAMPEDE_ROUTE_LEFT] = self->waypoints[i].left;
    }
    return STAMPEDE_OK;
}

stampede_status level_route(arena *pool, const number_grid *level, route_style style,
                            number_grid *route, stampede_error *error) {
    route_maker maker = {.level = level, .style = style};
    const stampede_status status = make_route(&maker, pool, route, error);
    path_finder_destroy(&maker.finder);
    arena_destroy(&maker.scratch);
    return status;
}

static uint32_t fan_of(const stampede_grid *level, int x, int y, int quadrant) {
    const int step_x = quadrant & 1 ? -1 : 1;
    const int step_y = quadrant & 2 ? -1 : 1;
    uint32_t fan = 0;
    for (int depth = 0; depth < STAMPEDE_FAN_CELLS; depth++) {
        for (int columns = 0; columns <= depth; columns++) {
            if (stampede_cell(level, x + step_x * columns, y + step_y * (depth - columns), 1.0f) !=
                0.0f)
                fan |= 1U << STAMPEDE_FAN_BIT(depth, columns);
        }
    }
    return fan;
}

void level_fans(const number_grid *level, void *words) {
    const stampede_grid grid = {level->cells, level->width, level->height};
    for (int i = 0; i < 4 * level->width * level->height; i++) {
        const uint32_t fan = fan_of(&grid, i / 4 % level->width, i / 4 / level->width, i % 4);
        memcpy((uint32_t *)words + i, &fan, sizeof fan);
    }
}
