// Counts failures by where they end, in a grid that gets coarser when it has too many cells, and
// finds the places where they gather.
#ifndef HOST_TRAIN_EVAL_PLACES_H
#define HOST_TRAIN_EVAL_PLACES_H

#include "host/base/arena.h"
#include "host/train/eval/examples.h"

// Failures gather only with those of their own layer.
typedef struct {
    uint16_t level;
    uint8_t pane, kind;
} place_layer;

typedef struct {
    place_layer layer;
    uint32_t count;
    double centre[3], radius;
    double weight; // its count over its radius, so that a small, tight group can come first
    example_list examples;
} place_group;

typedef struct place_map place_map;

// `size` is a length that is typical of the world, and points within `near` of each other are one
// place. Gives null when memory runs out.
place_map *places_create(double size, double near);
void places_destroy(place_map *self);
void places_add(place_map *self, place_layer layer, const float at[3], uint32_t episode);

// Gives the groups, by their weights. They live in `pool`. Call it once.
stampede_status places_group(place_map *self, arena *pool, place_group **groups, int *count,
                             stampede_error *error);
// After that, offers failures of this kind that are in none of the groups.
void places_offer_others(const place_map *self, int kind, example_list *examples);
// Likewise, gives the axis on which all of those lie near one value, as along a seam or below a
// hole, and that value; or -1.
int places_line_of_others(const place_map *self, int kind, double *at);
// After those, thins the map to at most `most` dots, each [level, pane, kind, x, y, count].
json_t *places_dots(place_map *self, int most);

#endif
