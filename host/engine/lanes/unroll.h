// Finds the functions of a task that can become straight code in the lane loop.
#ifndef HOST_ENGINE_LANES_UNROLL_H
#define HOST_ENGINE_LANES_UNROLL_H

#include "host/engine/scenario.h"
#include "host/task/dialect/outline.h"

// Gives a flag for each of the outline's functions. It is set in a tick's function, and in all that
// it calls, unless they hold a `while`, or `for` loops that would take too long to compile
// unrolled.
stampede_status task_find_straight(const task_outline *outline, const scenario *world,
                                   const bool **straight, stampede_error *error);

#endif
