// Joins built-in files into one source with no #include left. Drivers cannot be given include paths
// (one with a space fails), and #line keeps each file's name and lines in the compiler's errors.
#ifndef HOST_TASK_SOURCE_H
#define HOST_TASK_SOURCE_H

#include "host/base/arena.h"
#include "host/base/text.h"

#define TASK_HEADER "include/stampede/task.h"

// Starts as {0}. Each file is added once, however often it is included.
typedef struct {
    text joined;
    arena pool;
    const char **added;
    int added_count;
} source_text;

// Adds a file that is built into the program, by its path in the project.
stampede_status source_add_built_in(source_text *source, const char *path, stampede_error *error);
// The path of the built-in file that `from` includes: beside it, or else from the project's root.
// Gives null when memory runs out.
const char *built_in_beside(arena *pool, const char *from, const char *name);
// Says that the lines which follow are the host's own.
void source_mark_generated(source_text *source);
void source_destroy(source_text *source);

#endif
