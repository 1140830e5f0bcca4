// Finds numbers by name in constant time, for lists that may be long. It is a hash table in an
// arena, and ignores the case of ASCII letters unless it is used as exact.
#ifndef HOST_BASE_NAME_INDEX_H
#define HOST_BASE_NAME_INDEX_H

#include "host/base/arena.h"

// Starts as {0}.
typedef struct {
    struct name_slot *slots;
    size_t size, count;
} name_index;

// One name in two scopes is two names. Gives -1 for one that is absent.
int name_index_find(const name_index *self, int scope, const char *name);
// `name` must outlive the index. One that is there already keeps its number.
stampede_status name_index_add(arena *pool, name_index *self, int scope, const char *name,
                               int number, stampede_error *error);

// For an index in which letter case counts, and a name need not end with a null. This one replaces
// a name's number.
stampede_status name_index_set_exact(arena *pool, name_index *self, const char *chars,
                                     size_t length, int number, stampede_error *error);
int name_index_find_exact(const name_index *self, const char *chars, size_t length);

#endif
