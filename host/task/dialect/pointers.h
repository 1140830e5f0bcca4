// Finds a task's pointers into constant tables and strings, which OpenCL keeps in an address space
// of their own.
#ifndef HOST_TASK_DIALECT_POINTERS_H
#define HOST_TASK_DIALECT_POINTERS_H

#include "host/task/dialect/outline.h"

// Gives a flag for each token outside preprocessor lines, set where the address space belongs
// before it. It follows assignments, arguments and returns. The compiler checks the result, so a
// pointer that is missed, or that also points elsewhere, is an error and never another meaning.
stampede_status task_find_table_pointers(const task_outline *outline, const bool **qualified,
                                         stampede_error *error);

#endif
