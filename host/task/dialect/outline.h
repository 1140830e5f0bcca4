// A task's functions and who calls whom, read from its tokens.
#ifndef HOST_TASK_DIALECT_OUTLINE_H
#define HOST_TASK_DIALECT_OUTLINE_H

#include "host/task/dialect/tokens.h"

typedef struct {
    const token *first; // of its declaration
    const token *name;
    const token *open, *close; // its body's braces; both null for a prototype
} task_function;

typedef struct {
    token_list list;
    task_function *functions; // in the order of the source
    int count;
    name_index names; // gives each function's first definition, or else its first prototype
} task_outline;

stampede_status outline_read(arena *pool, const char *joined, task_outline *outline,
                             stampede_error *error);

// The place in `functions` of one with this name, be it only a prototype; or -1.
int outline_place(const task_outline *outline, const token *name);
// Each gives the function's definition, or null if the task has none.
const task_function *outline_find(const task_outline *outline, const char *name);
const task_function *outline_called(const task_outline *outline, const token *at);

// Null-ended: the functions that run in every tick, inside the lane loop.
extern const char *const tick_functions[];
// Whether the index that this [ opens holds more than constants and the counters of loops.
bool outline_index_varies(const token_list *list, const task_function *function, const token *open);

#endif
