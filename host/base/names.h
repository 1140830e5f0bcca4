// Finds a name among many in constant time, which keeps a reader's time in step with its file.
#ifndef HOST_BASE_NAMES_H
#define HOST_BASE_NAMES_H

#include <stdbool.h>

#include "host/base/arena.h"

// Starts as {0}, or {.ignores_case = true}.
typedef struct {
    bool ignores_case; // of ASCII letters
    struct name_slot *slots;
    size_t count, capacity;
} name_index;

// Gives the name's number, or -1.
int name_find(const name_index *index, const char *name, size_t length);
// Gives the name this number, in place of any that it had. The characters must outlive the index.
stampede_status name_put(arena *pool, name_index *index, const char *name, size_t length,
                         int number, stampede_error *error);

#endif
