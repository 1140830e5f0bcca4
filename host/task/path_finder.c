#include "host/task/path_finder.h"

#include <math.h>
#include <stdlib.h>

struct path_node {
    double cost;
    int from;
    uint32_t search; // that last reached it, which saves clearing the level for each
};

struct path_entry {
    double estimate, cost;
    int cell;
};

// Of equal estimates the one that has come farther goes first, so open ground is not flooded.
static bool goes_first(struct path_entry a, struct path_entry b) {
    return a.estimate < b.estimate || (a.estimate == b.estimate && a.cost > b.cost);
}

static stampede_status heap_push(path_finder *self, struct path_entry entry,
                                 stampede_error *error) {
    if (self->heap_count == self->heap_room) {
        const int room = 2 * self->heap_room + 256;
        struct path_entry *grown = realloc(self->heap, (size_t)room * sizeof *grown);
        if (!grown)
            return NO_MEMORY(error);
        self->heap = grown;
        self->heap_room = room;
    }
    int place = self->heap_count++;
    for (; place > 0 && goes_first(entry, self->heap[(place - 1) / 2]); place = (place - 1) / 2)
        self->heap[place] = self->heap[(place - 1) / 2];
    self->heap[place] = entry;
    return STAMPEDE_OK;
}

static struct path_entry heap_pop(path_finder *self) {
    struct path_entry *heap = self->heap;
    const struct path_entry first = heap[0];
    const struct path_entry last = heap[--self->heap_count];
    int place = 0;
    for (int child = 1; child < self->heap_count; place = child, child = 2 * child + 1) {
        child += child + 1 < self->heap_count && goes_first(heap[child + 1], heap[child]) ? 1 : 0;
        if (!goes_first(heap[child], last))
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

// The length of the way if nothing were in it.
static double octile_distance(grid_cell a, grid_cell b) {
    const int across = abs(a.x - b.x);
    const int down = abs(a.y - b.y);
    return abs(across - down) + M_SQRT2 * (across < down ? across : down);
}

static stampede_status reach(path_finder *self, grid_cell at, int from, double cost, grid_cell goal,
                             stampede_error *error) {
    const int cell = at.y * self->level->width + at.x;
    struct path_node *node = &self->nodes[cell];
    // The same moves in another order differ by rounding, which is no reason to search again.
    if (node->search == self->search && node->cost <= cost + 1e-9)
        return STAMPEDE_OK;
    *node = (struct path_node){cost, from, self->search};
    return heap_push(self, (struct path_entry){cost + octile_distance(at, goal), cost, cell},
                     error);
}

static grid_cell cell_at(const number_grid *level, int index) {
    return (grid_cell){index % level->width, index / level->width};
}

static bool may_step(const number_grid *level, grid_cell from, grid_cell to) {
    return grid_is_open(level, to.x, to.y) ||
           (grid_is_water(level, to.x, to.y) && grid_is_water(level, from.x, from.y));
}

// A diagonal must be possible as two steps, either way round.
static bool may_move(const number_grid *level, grid_cell from, grid_cell to) {
    const grid_cell across = {to.x, from.y}, down = {from.x, to.y};
    return may_step(level, from, across) && may_step(level, across, to) &&
           may_step(level, from, down) && may_step(level, down, to);
}

static stampede_status expand(path_finder *self, struct path_entry entry, grid_cell goal,
                              stampede_error *error) {
    const number_grid *level = self->level;
    const grid_cell at = cell_at(level, entry.cell);
    for (int y = at.y - 1; y <= at.y + 1; y++) {
        for (int x = at.x - 1; x <= at.x + 1; x++) {
            const grid_cell next = {x, y};
            if (!may_move(level, at, next))
                continue;
            const double weight = self->weights ? self->weights[y * level->width + x] : 1.0;
            TRY(reach(self, next, entry.cell, entry.cost + weight * octile_distance(at, next), goal,
                      error));
        }
    }
    return STAMPEDE_OK;
}

static void trace_back(path_finder *self, int goal) {
    self->cost = self->nodes[goal].cost;
    for (int cell = goal; cell >= 0; cell = self->nodes[cell].from)
        self->cell_count++;
    int place = self->cell_count;
    for (int cell = goal; cell >= 0; cell = self->nodes[cell].from)
        self->cells[--place] = cell_at(self->level, cell);
}

stampede_status path_find(path_finder *self, grid_cell start, grid_cell goal,
                          stampede_error *error) {
    if (self->search == 0) {
        const size_t count = (size_t)self->level->width * (size_t)self->level->height;
        self->nodes = arena_take(&self->pool, count, sizeof *self->nodes);
        self->cells = arena_take(&self->pool, count, sizeof *self->cells);
        if (!self->nodes || !self->cells)
            return NO_MEMORY(error);
    }
    self->search++;
    self->cost = INFINITY;
    self->heap_count = self->cell_count = 0;
    TRY(reach(self, start, -1, 0.0, goal, error));
    while (self->heap_count > 0) {
        const struct path_entry entry = heap_pop(self);
        if (entry.cell == goal.y * self->level->width + goal.x) {
            trace_back(self, entry.cell);
            break;
        }
        if (entry.cost == self->nodes[entry.cell].cost)
            TRY(expand(self, entry, goal, error));
    }
    return STAMPEDE_OK;
}

void path_finder_destroy(path_finder *self) {
    free(self->heap);
    arena_destroy(&self->pool);
    *self = (path_finder){0};
}
