// The table of `eval --each`: a row for every episode, written as they are played.
#ifndef HOST_TRAIN_EVAL_EACH_H
#define HOST_TRAIN_EVAL_EACH_H

#include "host/base/os.h"
#include "host/engine/scenario.h"
#include "host/train/eval/ranged.h"

// Starts as {0}.
typedef struct {
    const char *path;
    const scenario *world;
    const ranged_set *ranged;
    char partial[OS_PATH_SIZE]; // holds the rows until each_finish
    text rows;                  // that are yet to be written
    uint64_t written;           // bytes
} each_table;

// Refuses a path that holds anything but an earlier table, or an empty file.
stampede_status each_open(each_table *self, const char *path, const scenario *world,
                          const ranged_set *ranged, stampede_error *error);
// `values` are those of ranged_draw.
stampede_status each_add(each_table *self, uint32_t episode, const uint32_t *record,
                         const double *values, stampede_error *error);
// Puts the whole table at its path.
stampede_status each_finish(each_table *self, stampede_error *error);
// Without each_finish, leaves the path as it was.
void each_close(each_table *self);

#endif
