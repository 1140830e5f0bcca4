// Finds what keeps a lane loop scalar, in the LLVM IR that clang writes with line tables. Its
// remarks name only the engine's loop, while the IR shows what is left of the task, and from which
// line.
#ifndef HOST_CHECK_OBSTACLES_H
#define HOST_CHECK_OBSTACLES_H

#include "host/check/report.h"

typedef enum {
    OBSTACLE_LOOP,
    OBSTACLE_CALL,
    OBSTACLE_SWITCH,
    OBSTACLE_INDEX, // of a local array, or one in a state, by a variable
} obstacle_kind;

typedef struct {
    obstacle_kind kind;
    source_place place; // in the task
} obstacle;

typedef struct {
    obstacle *items;
    int count;
} obstacle_list;

// Lists those within the functions that run in every tick. It cuts `source` up, and borrows from
// it.
stampede_status obstacles_find(arena *pool, char *source, obstacle_list *found,
                               stampede_error *error);

#endif
