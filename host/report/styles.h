// A run's grid of styles on the page, and the cells whose holders are replayed there.
#ifndef HOST_REPORT_STYLES_H
#define HOST_REPORT_STYLES_H

#include <stampede/train.h>

#include "host/controllers/cells.h"

enum {
    MAX_REPLAYED_CELLS = 9
};

// Starts as {0}.
typedef struct {
    archive checkpoint;
    cell_grid grid;
    controller player;
    size_t replayed[MAX_REPLAYED_CELLS];
    int replayed_count;
} style_sheet;

// Puts "grid" in `run`, if `folder` is a run that has one. `champion` is its best.h5. A checkpoint
// that cannot be read gives only a warning.
stampede_status styles_open(style_sheet *self, const char *folder, const archive *champion,
                            const stampede_listener *listener, json_t *run, stampede_error *error);
void styles_close(style_sheet *self);

// Gives self->player the genes of a replayed cell, and gives that cell's name.
number_text styles_seat(style_sheet *self, int replayed);

#endif
