// Reads a controller's datasets, which are a stranger's, into memory that lasts as long as it does.
#ifndef HOST_RUNTIME_READER_H
#define HOST_RUNTIME_READER_H

#include <stampede/runtime.h>

#include "host/runtime/seal.h"

// Blocks from a game's allocator, with one lifetime. Starts as {allocator}.
typedef struct {
    stampede_allocator allocator;
    struct pool_block *last;
} runtime_pool;

// Gives zeroed memory, or null.
void *stampede_pool_take(runtime_pool *pool, size_t count, size_t size);
void stampede_pool_release(runtime_pool pool);

// In messages, for bytes that come from no file.
#define IN_MEMORY "the controller in memory"

// After a failure every function does nothing, and gives null or 0, so a loader checks `status`
// only before it uses what it has read.
typedef struct {
    const char *file;  // for messages
    const char *group; // that names start from, such as "controller"
    const named_array *arrays;
    size_t array_count;
    runtime_pool *pool;
    stampede_status status;
    stampede_error *error; // may be null
} reader;

#ifdef __GNUC__
__attribute__((format(printf, 3, 4)))
#endif
// Writes "file: message".
void stampede_reader_fail(reader *in, stampede_status status, const char *format, ...);
// For a dataset whose content is wrong.
void stampede_reader_refuse(reader *in, const char *name, const char *problem);
void *stampede_reader_take(reader *in, size_t count, size_t size);

// Gives the bytes of in->file. `remedy` ends the message if it cannot be read.
const void *stampede_reader_file(reader *in, const char *remedy, size_t *size);
// Sets in->arrays if the file's seal is whole. It fails for a newer version; the message for any
// other verdict is the caller's.
seal_verdict stampede_reader_index(reader *in, const void *file, size_t size, seal_header *header);

bool stampede_reader_has(const reader *in, const char *name);
// Gives an array where it lies, which may not be aligned. An axis of wanted->shape is checked
// unless it is ANY_LENGTH, and is then set.
const void *stampede_reader_view(reader *in, named_array *wanted);
// The same, but gives a copy, followed by a zero byte.
void *stampede_reader_array(reader *in, named_array *wanted);
char *stampede_reader_text(reader *in, const char *name);
int stampede_reader_integer(reader *in, const char *name, int low, int high);

// Cuts the next line off *rest, in place. Gives null when none is left.
char *stampede_cut_line(char **rest);
// Whether two names are equal but for the case of ASCII letters.
bool stampede_same_name(const char *a, const char *b);

#endif
