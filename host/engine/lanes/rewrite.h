// Lets ordinary game code vectorise. The lane loop must hold no loop, no switch, and no array that
// is indexed by a variable. So for a CPU device, in the functions that run in every tick:
// - a `for` loop is unrolled;
// - a `switch` becomes tests, and tests of an integer are kept from becoming a switch again;
// - an array in a struct or a function is read and written by choosing among its elements.
// The results and the lines stay the same.
#ifndef HOST_ENGINE_LANES_REWRITE_H
#define HOST_ENGINE_LANES_REWRITE_H

#include "host/engine/scenario.h"
#include "host/task/source.h"

// Adds the task's source: untouched for a C compiler, and as host/task/dialect/write.h says for
// OpenCL, where with several lanes it also has the forms above.
stampede_status task_add_for_lanes(source_text *source, const scenario *world, int lanes,
                                   stampede_error *error);

#endif
