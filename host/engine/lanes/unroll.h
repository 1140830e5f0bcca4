// Finds the functions of a task that can become straight code in the lane loop.
#ifndef HOST_ENGINE_LANES_UNROLL_H
#define HOST_ENGINE_LANES_UNROLL_H

#include "host/engine/scenario.h"

// Gives a flag for each of the task's functions. It is set in a tick's function, and in all that
// it calls, unless they hold a `while`, or `for` loops that would take too long to compile
// unrolled.
stampede_status task_find_straight(arena *pool, const scenario *world, const bool **straight,
                                   stampede_error *error);
// How many elements the lane forms choose among for this a[i] or a[i][j]; or 0 if it stays as it
// is.
int lanes_count_choices(const c_node *element);

#endif
