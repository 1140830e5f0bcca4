#include "host/base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/os.h"
#include "host/base/text.h"

// A block for each allocation, so that sanitizers still see their edges.
struct arena_block {
    struct arena_block *previous;
    max_align_t bytes[];
};

void *arena_take(arena *pool, size_t count, size_t size) {
    if (size > 0 && count > (SIZE_MAX - sizeof(struct arena_block)) / size)
        return NULL;
    struct arena_block *block = calloc(1, sizeof *block + count * size);
    if (!block)
        return NULL;
    block->previous = pool->last;
    pool->last = block;
    pool->bytes += count * size;
    return block->bytes;
}

char *arena_copy(arena *pool, const char *chars, size_t length) {
    char *copy = arena_take(pool, length + 1, 1);
    if (copy && length > 0)
        memcpy(copy, chars, length);
    return copy;
}

char *arena_format(arena *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = format_list(NULL, 0, format, arguments);
    va_end(arguments);
    char *out = length < 0 ? NULL : arena_take(pool, (size_t)length + 1, 1);
    if (out) {
        va_start(arguments, format);
        format_list(out, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return out;
}

void *arena_grow(arena *pool, void *items, int count, size_t size) {
    const bool full = (count & (count - 1)) == 0; // capacities are the powers of two
    if (!full)
        return items;
    void *larger = arena_take(pool, count > 0 ? 2 * (size_t)count : 1, size);
    if (larger && count > 0)
        memcpy(larger, items, (size_t)count * size);
    return larger;
}

void arena_destroy(arena *pool) {
    while (pool->last) {
        struct arena_block *block = pool->last;
        pool->last = block->previous;
        free(block);
    }
    pool->bytes = 0;
}

stampede_status memory_check(double bytes, const char *remedy, stampede_error *error,
                             const char *job_format, ...) {
    const double limit = (double)os_memory_bytes();
    if (bytes <= limit)
        return STAMPEDE_OK;
    char job[256];
    va_list arguments;
    va_start(arguments, job_format);
    format_list(job, sizeof job, job_format, arguments);
    va_end(arguments);
    return BAD_INPUT(error, "%s would need %.1f GB of memory, and the limit here is %.1f GB. %s",
                     job, bytes / 1e9, limit / 1e9, remedy);
}
