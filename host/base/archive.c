#include "host/base/archive.h"

#include <inttypes.h>
#include <string.h>

#include "host/base/digest.h"

size_t array_bytes(const named_array *array) {
    return array->shape[0] * array->shape[1] * stampede_type_size(array->type);
}

const char *array_type_name(array_type type) {
    static const char *const names[] = {
        [ARRAY_TEXT] = "text",
        [ARRAY_FLOAT32] = "float32",
        [ARRAY_FLOAT64] = "float64",
        [ARRAY_INT64] = "int64",
    };
    return names[type];
}

void archive_add_array(archive *store, const char *group, named_array array) {
    named_array *arrays = arena_grow(&store->pool, store->arrays, store->count, sizeof *arrays);
    array.name = arena_format(&store->pool, "%s%s%s", group, group[0] ? "/" : "", array.name);
    if (!arrays || !array.name || (!array.data && array_bytes(&array) > 0)) {
        store->failed = true;
        return;
    }
    store->arrays = arrays;
    store->arrays[store->count++] = array;
}

void archive_add_vector(archive *store, const char *group, const char *name, array_type type,
                        const void *data, size_t length) {
    archive_add_array(store, group, (named_array){name, type, 1, {length, 1}, data});
}

void archive_add_matrix(archive *store, const char *group, const char *name, array_type type,
                        const void *data, size_t rows, size_t columns) {
    archive_add_array(store, group, (named_array){name, type, 2, {rows, columns}, data});
}

void archive_add_integer(archive *store, const char *group, const char *name, int64_t value) {
    const void *copy = arena_copy(&store->pool, (const char *)&value, sizeof value);
    archive_add_array(store, group, (named_array){name, ARRAY_INT64, 0, {1, 1}, copy});
}

void archive_add_real(archive *store, const char *group, const char *name, double value) {
    const void *copy = arena_copy(&store->pool, (const char *)&value, sizeof value);
    archive_add_array(store, group, (named_array){name, ARRAY_FLOAT64, 0, {1, 1}, copy});
}

void archive_add_text(archive *store, const char *group, const char *name, const char *string) {
    // HDF5 has no string of no bytes, so the empty one is a single NUL.
    const size_t length = strlen(string);
    archive_add_vector(store, group, name, ARRAY_TEXT, arena_copy(&store->pool, string, length),
                       length > 0 ? length : 1);
}

void archive_add_built_text(archive *store, const char *group, const char *name, text *built) {
    store->failed |= built->failed;
    archive_add_text(store, group, name, text_string(built));
    text_destroy(built);
}

void archive_copy_group(const archive *from, const char *group, archive *to) {
    for (int i = 0; i < from->count; i++) {
        if (strncmp(from->arrays[i].name, group, strlen(group)) == 0)
            archive_add_array(to, "", from->arrays[i]);
    }
}

const char *archive_group(archive *store, const char *format, ...) {
    char name[SEAL_NAME_SIZE];
    va_list arguments;
    va_start(arguments, format);
    format_list(name, sizeof name, format, arguments);
    va_end(arguments);
    const char *copy = arena_copy(&store->pool, name, strlen(name));
    store->failed |= !copy;
    return copy ? copy : "";
}

const named_array *archive_find(const archive *store, const char *group, const char *name) {
    char full[2 * SEAL_NAME_SIZE];
    format_into(full, sizeof full, "%s%s%s", group, group[0] ? "/" : "", name);
    for (int i = 0; i < store->count; i++) {
        if (strcmp(store->arrays[i].name, full) == 0)
            return &store->arrays[i];
    }
    return NULL;
}

stampede_status archive_refuse(const archive *store, const char *group, const char *name,
                               const char *problem, stampede_error *error) {
    return BAD_INPUT(error,
                     "%s: the dataset '%s%s%s' %s. Mend it, or use another copy of the file.",
                     store->name, group, group[0] ? "/" : "", name, problem);
}

stampede_status archive_get(const archive *store, const char *group, named_array *wanted,
                            stampede_error *error) {
    const named_array *found = archive_find(store, group, wanted->name);
    char problem[128] = "is missing";
    if (found && found->type != wanted->type) {
        format_into(problem, sizeof problem, "holds %s, not %s", array_type_name(found->type),
                    array_type_name(wanted->type));
    } else if (found) {
        bool fits = found->rank == wanted->rank;
        for (int axis = 0; fits && axis < wanted->rank; axis++)
            fits = wanted->shape[axis] == ANY_LENGTH || wanted->shape[axis] == found->shape[axis];
        if (fits) {
            *wanted = *found;
            return STAMPEDE_OK;
        }
        format_into(problem, sizeof problem, "has the wrong shape (%" PRIu64 " x %" PRIu64 ")",
                    found->shape[0], found->shape[1]);
    }
    archive_refuse(store, group, wanted->name, problem, error);
    return STAMPEDE_BAD_INPUT;
}

stampede_status archive_get_integer(const archive *store, const char *group, const char *name,
                                    int64_t low, int64_t high, int64_t *value,
                                    stampede_error *error) {
    named_array array = {.name = name, .type = ARRAY_INT64};
    TRY(archive_get(store, group, &array, error));
    memcpy(value, array.data, sizeof *value);
    if (*value < low || *value > high)
        return archive_refuse(store, group, name, "is out of range", error);
    return STAMPEDE_OK;
}

stampede_status archive_get_real(const archive *store, const char *group, const char *name,
                                 double *value, stampede_error *error) {
    named_array array = {.name = name, .type = ARRAY_FLOAT64};
    TRY(archive_get(store, group, &array, error));
    memcpy(value, array.data, sizeof *value);
    return STAMPEDE_OK;
}

stampede_status archive_get_text(const archive *store, const char *group, const char *name,
                                 arena *pool, char **string, stampede_error *error) {
    named_array array = {name, ARRAY_TEXT, 1, {ANY_LENGTH}, NULL};
    TRY(archive_get(store, group, &array, error));
    *string = arena_copy(pool, array.data, array.shape[0]);
    if (!*string)
        return NO_MEMORY(error);
    for (const char *at = *string; *at; at++) {
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
            return archive_refuse(store, group, name, "holds control characters", error);
    }
    return STAMPEDE_OK;
}

uint64_t archive_digest(const archive *store) {
    uint64_t digest = 0;
    for (int i = 0; i < store->count; i++) {
        const named_array *array = &store->arrays[i];
        digest = digest_add(digest, array->name, strlen(array->name));
        digest = digest_add(digest, array->shape, sizeof array->shape);
        digest = digest_add(digest, array->data, array_bytes(array));
    }
    return digest;
}

void archive_destroy(archive *store) {
    arena_destroy(&store->pool);
    text_destroy(&store->file);
    *store = (archive){0};
}
