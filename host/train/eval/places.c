#include "host/train/eval/places.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CELLS = 1 << 17,
    SLOTS = 2 * MOST_CELLS,
    FINEST_CELLS = 2048,   // across the world's size, at most
    COARSEST_CELLS = 12,   // likewise, at least: anything wider is not one place
    TIGHTEST_GROUPS = 512, // across it: one that is tighter still weighs no more
    FARTHEST = 1 << 30,    // cell
    LEAST_FAILURES = 3,    // in a group
    SKIRT_SCALES = 2,      // a group takes in what gathers round it, up to so many scales coarser
    MOST_GROUPS = 1 << 12,
    NO_GROUP = -1,
};

// A group holds at least so many times the failures of any patch of its size beside it.
#define LEAST_CONTRAST 1.5
// Added to the log of the number of failures of its kind, so that chance seldom makes a group.
#define SURE_MARGIN 2.0

typedef struct {
    place_layer layer;
    int32_t x, y;
} cell_key;

typedef struct {
    uint32_t episode;
    float x, y;
} cell_example;

typedef struct {
    cell_key key;
    uint32_t count;
    double sums[3];
    cell_example examples[MOST_EXAMPLES]; // as many as it has failures
    int group;
} cell;

// A hash table of the numbers of items that each start with a cell_key.
typedef struct {
    uint32_t slots[SLOTS]; // 0, or 1 more than an item's number
    uint32_t mask;
} cell_index;

struct place_map {
    double side, size, near;
    uint32_t failures[UINT8_MAX + 1]; // of each kind
    int count;
    cell cells[MOST_CELLS];
    cell_index index;
};

static uint32_t *slot_of(cell_index *index, const void *items, size_t size, cell_key key) {
    uint32_t layer;
    memcpy(&layer, &key.layer, sizeof layer);
    uint64_t hash = ((uint64_t)(uint32_t)key.x << 32 | (uint32_t)key.y) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 32 ^ layer) * 0x9E3779B97F4A7C15U;
    for (uint32_t at = (uint32_t)(hash >> 40);; at++) {
        uint32_t *slot = &index->slots[at & index->mask];
        if (*slot == 0 || memcmp((const char *)items + (*slot - 1) * size, &key, sizeof key) == 0)
            return slot;
    }
}

static void clear_index(cell_index *index, int items) {
    for (index->mask = 1; index->mask < 2 * (uint32_t)items - 1;)
        index->mask = 2 * index->mask + 1;
    memset(index->slots, 0, (index->mask + 1) * sizeof *index->slots);
}

// Of the cell that holds this one, `scale` halvings coarser.
static cell_key coarser(cell_key key, int scale) {
    return (cell_key){key.layer, (int32_t)floor(ldexp(key.x, -scale)),
                      (int32_t)floor(ldexp(key.y, -scale))};
}

place_map *places_create(double size, double near) {
    place_map *self = calloc(1, sizeof *self);
    if (self) {
        self->size = size;
        self->near = near;
        self->side = ldexp(1.0, ilogb(size / FINEST_CELLS) + 1);
        self->index.mask = SLOTS - 1;
    }
    return self;
}

void places_destroy(place_map *self) {
    free(self);
}

static int example_count(const cell *own) {
    return own->count < MOST_EXAMPLES ? (int)own->count : MOST_EXAMPLES;
}

static double miss_of(const cell *own, const cell_example *example) {
    return fabs(example->x - own->sums[0] / own->count) +
           fabs(example->y - own->sums[1] / own->count);
}

// The examples are kept near the cell's mean, where a trap that is smaller than the cell lies.
static void merge_cell(cell *into, const cell *from) {
    int held = example_count(into);
    into->count += from->count;
    for (int axis = 0; axis < 3; axis++)
        into->sums[axis] += from->sums[axis];
    for (const cell_example *offered = from->examples;
         offered < from->examples + example_count(from); offered++) {
        if (held < MOST_EXAMPLES) {
            into->examples[held++] = *offered;
            continue;
        }
        cell_example *worst = into->examples;
        for (int i = 1; i < MOST_EXAMPLES; i++)
            worst = miss_of(into, &into->examples[i]) > miss_of(into, worst) ? &into->examples[i]
                                                                             : worst;
        if (2.0 * miss_of(into, offered) < miss_of(into, worst))
            *worst = *offered;
    }
}

static void put_cell(place_map *self, const cell *added) {
    uint32_t *slot = slot_of(&self->index, self->cells, sizeof(cell), added->key);
    if (*slot) {
        merge_cell(&self->cells[*slot - 1], added);
    } else {
        self->cells[self->count++] = *added;
        *slot = (uint32_t)self->count;
    }
}

static void coarsen(place_map *self) {
    const int count = self->count;
    self->side *= 2.0;
    self->count = 0;
    clear_index(&self->index, MOST_CELLS);
    for (int i = 0; i < count; i++) {
        cell moved = self->cells[i];
        moved.key = coarser(moved.key, 1);
        put_cell(self, &moved);
    }
}

static int32_t cell_along(const place_map *self, float at) {
    return (int32_t)fmin(fmax(floor(at / self->side), -FARTHEST), FARTHEST);
}

void places_add(place_map *self, place_layer layer, const float at[3], uint32_t episode) {
    while (self->count == MOST_CELLS) // the layers alone cannot fill it
        coarsen(self);
    self->failures[layer.kind]++;
    put_cell(self, &(cell){{layer, cell_along(self, at[0]), cell_along(self, at[1])},
                           1,
                           {at[0], at[1], at[2]},
                           {{episode, at[0], at[1]}},
                           NO_GROUP});
}

// ---- Groups
//
// The search goes from the finest scale to the coarsest, and a failure that has joined a group
// counts no further. So a small, tight group is found before any wide one that lies round it. At
// each scale a window is 2 by 2 patches, so that no group is lost by lying on an edge.

typedef struct {
    cell_key key;
    uint32_t count; // of the failures that are in no group
    int group;
} patch;

typedef struct {
    cell_key corner;
    uint32_t count;
} window;

typedef struct {
    place_map *map;
    int scale;
    patch *patches;
    window *peaks;
    int patch_count, peak_count;
    place_group *groups;
    int *scales; // at which each was found
    int group_count;
} group_search;

static patch *patch_at(const group_search *self, cell_key key, int dx, int dy) {
    const uint32_t slot = *slot_of(&self->map->index, self->patches, sizeof(patch),
                                   (cell_key){key.layer, key.x + dx, key.y + dy});
    return slot ? &self->patches[slot - 1] : NULL;
}

static void make_patches(group_search *self) {
    place_map *map = self->map;
    clear_index(&map->index, map->count);
    self->patch_count = 0;
    for (const cell *own = map->cells; own < map->cells + map->count; own++) {
        if (own->group != NO_GROUP)
            continue;
        const cell_key key = coarser(own->key, self->scale);
        uint32_t *slot = slot_of(&map->index, self->patches, sizeof(patch), key);
        if (!*slot) {
            self->patches[self->patch_count++] = (patch){key, 0, NO_GROUP};
            *slot = (uint32_t)self->patch_count;
        }
        self->patches[*slot - 1].count += own->count;
    }
}

static uint32_t count_window(const group_search *self, cell_key key, int dx, int dy) {
    uint32_t count = 0;
    for (int i = 0; i < 4; i++) {
        const patch *own = patch_at(self, key, dx + i % 2, dy + i / 2);
        count += own ? own->count : 0;
    }
    return count;
}

// Failures often lie along a line, such as a wall. So a window is tested as one of three in a row,
// with the other two as full as its fullest neighbour.
static bool is_peak(const group_search *self, window own) {
    const double inside = own.count;
    const double needed = log((double)self->map->failures[own.corner.layer.kind]) + SURE_MARGIN;
    if (own.count < LEAST_FAILURES || inside * log(3.0) < needed)
        return false;
    double beside = 0.0;
    for (int i = 0; i < 9 && inside >= LEAST_CONTRAST * beside; i++) {
        if (i != 4)
            beside = fmax(beside, count_window(self, own.corner, i % 3 * 2 - 2, i / 3 * 2 - 2));
    }
    const double mean = (inside + 2.0 * beside) / 3.0;
    return inside >= LEAST_CONTRAST * beside &&
           inside * log(inside / mean) + (beside > 0.0 ? 2.0 * beside * log(beside / mean) : 0.0) >=
               needed;
}

static int compare_windows(const void *a, const void *b) {
    const window *first = a, *second = b;
    return first->count != second->count
               ? (first->count > second->count ? -1 : 1)
               : memcmp(&first->corner, &second->corner, sizeof(cell_key));
}

// Each patch offers the fullest peak that it is part of.
static void find_peaks(group_search *self) {
    self->peak_count = 0;
    for (const patch *own = self->patches; own < self->patches + self->patch_count; own++) {
        window best = {0};
        for (int i = 0; i < 4; i++) {
            const cell_key corner = {own->key.layer, own->key.x - i % 2, own->key.y - i / 2};
            const window each = {corner, count_window(self, corner, 0, 0)};
            best = each.count > best.count && is_peak(self, each) ? each : best;
        }
        if (best.count > 0)
            self->peaks[self->peak_count++] = best;
    }
    qsort(self->peaks, (size_t)self->peak_count, sizeof(window), compare_windows);
}

// The group that lies at the same place, or of which this peak is only the skirt; or a new one.
static int group_for(group_search *self, window peak) {
    const double side = ldexp(self->map->side, self->scale);
    const double x = (peak.corner.x + 1.0) * side, y = (peak.corner.y + 1.0) * side;
    if (self->group_count == MOST_GROUPS)
        return NO_GROUP;
    for (int i = 0; i < self->group_count; i++) {
        const place_group *own = &self->groups[i];
        const double apart = fmax(fabs(own->centre[0] - x), fabs(own->centre[1] - y));
        const int coarser_by = self->scale - self->scales[i];
        if (memcmp(&own->layer, &peak.corner.layer, sizeof own->layer) == 0 &&
            (fmax(apart, side) <= self->map->near ||
             (apart <= side && coarser_by > 0 && coarser_by <= SKIRT_SCALES)))
            return i;
    }
    self->groups[self->group_count] = (place_group){peak.corner.layer, .centre = {x, y}};
    self->scales[self->group_count] = self->scale;
    return self->group_count++;
}

static void take_peaks(group_search *self) {
    for (const window *peak = self->peaks; peak < self->peaks + self->peak_count; peak++) {
        if (count_window(self, peak->corner, 0, 0) < peak->count) // a fuller one overlaps it
            continue;
        const int group = group_for(self, *peak);
        for (int i = 0; i < 4; i++) {
            patch *own = patch_at(self, peak->corner, i % 2, i / 2);
            if (own && own->count > 0)
                *own = (patch){own->key, 0, group};
        }
    }
    for (cell *own = self->map->cells; own < self->map->cells + self->map->count; own++) {
        if (own->group == NO_GROUP && self->peak_count > 0)
            own->group = patch_at(self, coarser(own->key, self->scale), 0, 0)->group;
    }
}

static int compare_cells(const void *a, const void *b) {
    const cell *first = a, *second = b;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return first->examples[0].episode < second->examples[0].episode ? -1 : 1;
}

static int compare_groups(const void *a, const void *b) {
    const place_group *first = a, *second = b;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return first->examples.episodes[0] < second->examples.episodes[0] ? -1 : 1;
}

static void offer_examples(const cell *own, example_list *examples) {
    for (int i = 0; i < example_count(own); i++)
        examples_offer(examples, own->examples[i].episode);
}

// A group's examples come from its fullest cells.
static void measure_groups(group_search *self) {
    place_map *map = self->map;
    qsort(map->cells, (size_t)map->count, sizeof(cell), compare_cells);
    for (const cell *own = map->cells; own < map->cells + map->count; own++) {
        if (own->group == NO_GROUP)
            continue;
        place_group *group = &self->groups[own->group];
        const double before = group->count;
        group->count += own->count;
        for (int axis = 0; axis < 3; axis++)
            group->centre[axis] = (group->centre[axis] * before + own->sums[axis]) / group->count;
        offer_examples(own, &group->examples);
    }
    for (const cell *own = map->cells; own < map->cells + map->count; own++) {
        for (int i = 0; own->group != NO_GROUP && i < example_count(own); i++) {
            place_group *group = &self->groups[own->group];
            const double dx = own->examples[i].x - group->centre[0];
            const double dy = own->examples[i].y - group->centre[1];
            group->radius = fmax(group->radius, sqrt(dx * dx + dy * dy));
        }
    }
    for (place_group *group = self->groups; group < self->groups + self->group_count; group++)
        group->weight = group->count / fmax(group->radius, map->size / TIGHTEST_GROUPS);
    qsort(self->groups, (size_t)self->group_count, sizeof(place_group), compare_groups);
}

stampede_status places_group(place_map *self, arena *pool, place_group **groups, int *count,
                             stampede_error *error) {
    group_search search = {self,
                           .patches = arena_take(pool, (size_t)self->count + 1, sizeof(patch)),
                           .peaks = arena_take(pool, (size_t)self->count + 1, sizeof(window)),
                           .groups = arena_take(pool, MOST_GROUPS, sizeof(place_group)),
                           .scales = arena_take(pool, MOST_GROUPS, sizeof(int))};
    if (!search.patches || !search.peaks || !search.groups || !search.scales)
        return NO_MEMORY(error);
    for (; self->count > 0 &&
           (search.scale == 0 || ldexp(self->side, search.scale) <= self->size / COARSEST_CELLS);
         search.scale++) {
        make_patches(&search);
        find_peaks(&search);
        take_peaks(&search);
    }
    measure_groups(&search);
    *groups = search.groups;
    *count = search.group_count;
    return STAMPEDE_OK;
}

void places_offer_others(const place_map *self, int kind, example_list *examples) {
    for (const cell *own = self->cells; own < self->cells + self->count; own++) {
        if (own->group == NO_GROUP && own->key.layer.kind == kind)
            examples_offer(examples, own->examples[0].episode);
    }
}

int places_line_of_others(const place_map *self, int kind, double *at) {
    for (int axis = 0; axis < 2; axis++) {
        double low = INFINITY, high = -INFINITY, count = 0.0;
        for (const cell *own = self->cells; own < self->cells + self->count; own++) {
            if (own->group != NO_GROUP || own->key.layer.kind != kind)
                continue;
            low = fmin(low, own->sums[axis] / own->count);
            high = fmax(high, own->sums[axis] / own->count);
            count += own->count;
        }
        *at = 0.5 * (low + high);
        if (count >= LEAST_FAILURES && high - low <= self->near)
            return axis;
    }
    return -1;
}

json_t *places_dots(place_map *self, int most) {
    while (self->count > most && self->side < self->size)
        coarsen(self);
    json_t *dots = json_array();
    for (const cell *own = self->cells; own < self->cells + self->count && own < self->cells + most;
         own++) {
        const double step = self->side / 8.0; // for few digits
        json_array_append_new(dots, json_pack("[iiiffI]", own->key.layer.level, own->key.layer.pane,
                                              own->key.layer.kind,
                                              step * round(own->sums[0] / own->count / step),
                                              step * round(own->sums[1] / own->count / step),
                                              (json_int_t)own->count));
    }
    return dots;
}
