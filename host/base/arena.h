// Many small allocations with one lifetime.
#ifndef HOST_BASE_ARENA_H
#define HOST_BASE_ARENA_H

#include <stddef.h>

#include "host/base/error.h"

// Starts as {0}.
typedef struct {
    struct arena_block *last;
    size_t bytes; // that it has handed out
} arena;

// Each gives null when memory runs out. New memory is zeroed.
void *arena_take(arena *pool, size_t count, size_t size);
char *arena_copy(arena *pool, const char *chars, size_t length);
char *arena_format(arena *pool, const char *format, ...) PRINTF_LIKE(2, 3);
// Gives `items`, or a larger copy of them, with room for one more. `items` must come from here.
void *arena_grow(arena *pool, void *items, int count, size_t size);
void arena_destroy(arena *pool);

// Adds a zeroed item to an array in the arena and points `added` at it, or returns NO_MEMORY.
#define ARENA_APPEND(pool, items, count, added, error)                                             \
    do {                                                                                           \
        void *grown = arena_grow(pool, items, count, sizeof *(items));                             \
        if (!grown)                                                                                \
            return NO_MEMORY(error);                                                               \
        (items) = grown;                                                                           \
        (added) = &(items)[(count)++];                                                             \
    } while (0)

// The same for an item with a value, which may hold commas.
#define ARENA_ADD(pool, items, count, error, ...)                                                  \
    do {                                                                                           \
        void *grown = arena_grow(pool, items, count, sizeof *(items));                             \
        if (!grown)                                                                                \
            return NO_MEMORY(error);                                                               \
        (items) = grown;                                                                           \
        (items)[count] = (__VA_ARGS__);                                                            \
        (count)++;                                                                                 \
    } while (0)

// Refuses a job that needs more than os_memory_bytes. `remedy` is a sentence. The message does not
// say where.
stampede_status memory_check(double bytes, const char *remedy, stampede_error *error,
                             const char *job_format, ...) PRINTF_LIKE(4, 5);

#endif
