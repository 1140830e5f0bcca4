// Named arrays in memory: what controllers and learners save and load. Only host/store knows that
// they become HDF5 datasets.
#ifndef HOST_BASE_ARCHIVE_H
#define HOST_BASE_ARCHIVE_H

#include "host/base/arena.h"
#include "host/base/text.h"
#include "host/runtime/seal.h"

// Starts as {0}. As with `text`, running out of memory sets `failed`, for a check at the end.
typedef struct {
    arena pool;
    text file;        // the bytes that the arrays point into, if they were read
    const char *name; // of that file, for messages
    bool is_newer;    // whether it was refused for its format version, which the message names
    named_array *arrays;
    int count;
    bool failed;
} archive;

size_t array_bytes(const named_array *array);
const char *array_type_name(array_type type);

// An array is named "group/name". These add it without a copy, so `data` must outlive the archive.
void archive_add_array(archive *store, const char *group, named_array array);
void archive_add_vector(archive *store, const char *group, const char *name, array_type type,
                        const void *data, size_t length);
void archive_add_matrix(archive *store, const char *group, const char *name, array_type type,
                        const void *data, size_t rows, size_t columns);
// These copy.
void archive_add_integer(archive *store, const char *group, const char *name, int64_t value);
void archive_add_real(archive *store, const char *group, const char *name, double value);
void archive_add_text(archive *store, const char *group, const char *name, const char *string);
// Takes the text over.
void archive_add_built_text(archive *store, const char *group, const char *name, text *built);

// Adds the arrays whose names start with `group`, such as "scenario/". `from` must outlive `to`.
void archive_copy_group(const archive *from, const char *group, archive *to);

// A group's name, kept in the archive; "" if memory runs out.
const char *archive_group(archive *store, const char *format, ...) PRINTF_LIKE(2, 3);

// Gives null if there is none.
const named_array *archive_find(const archive *store, const char *group, const char *name);

// A file's arrays are a stranger's: these check type, shape and range before handing one out.
stampede_status archive_get(const archive *store, const char *group, named_array *wanted,
                            stampede_error *error);
stampede_status archive_get_integer(const archive *store, const char *group, const char *name,
                                    int64_t low, int64_t high, int64_t *value,
                                    stampede_error *error);
stampede_status archive_get_real(const archive *store, const char *group, const char *name,
                                 double *value, stampede_error *error);
// The copy lives in `pool`.
stampede_status archive_get_text(const archive *store, const char *group, const char *name,
                                 arena *pool, char **string, stampede_error *error);
// The message for an array whose content is wrong.
stampede_status archive_refuse(const archive *store, const char *group, const char *name,
                               const char *problem, stampede_error *error);

// A hash of every array's name, shape and content, in order.
uint64_t archive_digest(const archive *store);

void archive_destroy(archive *store);

#endif
