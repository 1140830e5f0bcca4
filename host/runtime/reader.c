#include "host/runtime/reader.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Far more datasets than any file has, and few enough to search quickly.
#define MOST_DATASETS 65536U

struct pool_block {
    struct pool_block *previous;
    union {
        double real;
        int64_t integer;
        void *pointer;
    } bytes[];
};

void *stampede_pool_take(runtime_pool *pool, size_t count, size_t size) {
    if (size > 0 && count > (SIZE_MAX - sizeof(struct pool_block)) / size)
        return NULL;
    const size_t total = sizeof(struct pool_block) + count * size;
    const stampede_allocator *own = &pool->allocator;
    struct pool_block *block = own->allocate ? own->allocate(total, own->context) : malloc(total);
    if (!block)
        return NULL;
    memset(block, 0, total);
    block->previous = pool->last;
    pool->last = block;
    return block->bytes;
}

void stampede_pool_release(runtime_pool pool) {
    while (pool.last) {
        struct pool_block *block = pool.last;
        pool.last = block->previous;
        if (pool.allocator.allocate)
            pool.allocator.release(block, pool.allocator.context);
        else
            free(block);
    }
}

void stampede_reader_fail(reader *in, stampede_status status, const char *format, ...) {
    if (in->status != STAMPEDE_OK)
        return;
    in->status = status;
    if (!in->error)
        return;
    char *message = in->error->message;
    const size_t used = (size_t)snprintf(message, sizeof in->error->message, "%.1000s: ", in->file);
    va_list arguments;
    va_start(arguments, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it has just been started.
    vsnprintf(message + used, sizeof in->error->message - used, format, arguments);
    va_end(arguments);
}

void stampede_reader_refuse(reader *in, const char *name, const char *problem) {
    stampede_reader_fail(in, STAMPEDE_BAD_INPUT,
                         "the dataset '%s/%s' %s. Export the controller again, or use another copy "
                         "of the file.",
                         in->group, name, problem);
}

void *stampede_reader_take(reader *in, size_t count, size_t size) {
    void *memory = in->status == STAMPEDE_OK ? stampede_pool_take(in->pool, count, size) : NULL;
    if (!memory)
        stampede_reader_fail(in, STAMPEDE_FAILED, "out of memory. Free some, and load it again.");
    return memory;
}

const void *stampede_reader_file(reader *in, const char *remedy, size_t *size) {
    FILE *file = fopen(in->file, "rb");
    // A folder opens, and fails only when it is read.
    const bool readable = file && (fgetc(file) != EOF || !ferror(file));
    const long length = readable && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (length < 0 || fseek(file, 0, SEEK_SET) != 0)
        stampede_reader_fail(in, STAMPEDE_BAD_INPUT, "cannot read it (%s). %s", strerror(errno),
                             remedy);
    void *bytes = stampede_reader_take(in, (size_t)length, 1);
    *size = bytes ? fread(bytes, 1, (size_t)length, file) : 0;
    if (file)
        fclose(file);
    return bytes;
}

seal_verdict stampede_reader_index(reader *in, const void *file, size_t size, seal_header *header) {
    const seal_verdict verdict = stampede_seal_check(file, size, header);
    if (verdict == SEAL_NEWER)
        stampede_reader_fail(
            in, STAMPEDE_BAD_INPUT,
            "its format version is %lu, and this runtime reads up to %d. Use a newer runtime.",
            (unsigned long)header->format_version, FORMAT_VERSION);
    if (verdict != SEAL_WHOLE)
        return verdict;
    if (header->entry_count > MOST_DATASETS)
        return SEAL_BROKEN;
    named_array *arrays = stampede_reader_take(in, (size_t)header->entry_count, sizeof *arrays);
    for (size_t i = 0; arrays && i < header->entry_count; i++)
        arrays[in->array_count++] = stampede_seal_array(file, i);
    in->arrays = arrays;
    return SEAL_WHOLE;
}

static const named_array *find(const reader *in, const char *name) {
    char full[2 * SEAL_NAME_SIZE];
    snprintf(full, sizeof full, "%s/%s", in->group, name);
    for (size_t i = 0; i < in->array_count; i++) {
        if (strcmp(in->arrays[i].name, full) == 0)
            return &in->arrays[i];
    }
    return NULL;
}

bool stampede_reader_has(const reader *in, const char *name) {
    return in->status == STAMPEDE_OK && find(in, name) != NULL;
}

const void *stampede_reader_view(reader *in, named_array *wanted) {
    const named_array *found = find(in, wanted->name);
    bool fits = found && found->type == wanted->type && found->rank == wanted->rank;
    for (int axis = 0; fits && axis < wanted->rank; axis++)
        fits = wanted->shape[axis] == ANY_LENGTH || wanted->shape[axis] == found->shape[axis];
    if (!fits)
        stampede_reader_refuse(in, wanted->name,
                               found ? "has the wrong type or shape" : "is missing");
    fits = fits && in->status == STAMPEDE_OK;
    for (int axis = 0; axis < 2; axis++)
        wanted->shape[axis] = fits ? found->shape[axis] : 0;
    return fits ? found->data : NULL;
}

void *stampede_reader_array(reader *in, named_array *wanted) {
    const void *data = stampede_reader_view(in, wanted);
    const size_t size =
        (size_t)(wanted->shape[0] * wanted->shape[1]) * stampede_type_size(wanted->type);
    void *copy = stampede_reader_take(in, size + 1, 1);
    if (!copy)
        wanted->shape[0] = wanted->shape[1] = 0;
    return copy && data ? memcpy(copy, data, size) : copy;
}

char *stampede_reader_text(reader *in, const char *name) {
    char *chars =
        stampede_reader_array(in, &(named_array){name, ARRAY_TEXT, 1, {ANY_LENGTH}, NULL});
    for (const char *at = chars; at && *at; at++) {
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
            stampede_reader_refuse(in, name, "holds control characters");
    }
    return in->status == STAMPEDE_OK ? chars : NULL;
}

int stampede_reader_integer(reader *in, const char *name, int low, int high) {
    const int64_t *value =
        stampede_reader_array(in, &(named_array){name, ARRAY_INT64, 0, {1, 1}, NULL});
    if (value && *value >= low && *value <= high)
        return (int)*value;
    stampede_reader_refuse(in, name, "is out of range");
    return 0;
}

char *stampede_cut_line(char **rest) {
    char *line = *rest;
    if (!line || *line == '\0')
        return NULL;
    char *end = strchr(line, '\n');
    *rest = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return line;
}

static int folded(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool stampede_same_name(const char *a, const char *b) {
    while (*a && folded(*a) == folded(*b)) {
        a++;
        b++;
    }
    return folded(*a) == folded(*b);
}
