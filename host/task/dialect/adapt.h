// Makes ordinary C mean the same to an OpenCL compiler as it does in a game.
#ifndef HOST_TASK_DIALECT_ADAPT_H
#define HOST_TASK_DIALECT_ADAPT_H

#include "host/task/dialect/tokens.h"

// Writes the joined source again, on the same lines:
// - The task's own functions get a prefix, so that `clamp` or `step` meets no name of OpenCL's, the
//   C library's or the engine's. So do words that only OpenCL reserves, such as `half`.
// - A function that lacks STAMPEDE_FUNCTION gets it.
// - A constant at file scope gets the address space that OpenCL demands, and one inside a function
//   loses its `static`. A pointer into such a constant, or to a string, gets that address space
//   too.
// It refuses a call to a maths library, whose results differ between devices.
stampede_status task_adapt(arena *pool, const char *joined, text *out, stampede_error *error);

// Takes the prefix out of a compiler's message.
void task_restore_names(char *message);

#endif
