// Controller files with a seal and arrays, but none of the HDF5 structure that no loader reads.
#include <string.h>

#include "tests/fuzz/harness.h"

static size_t padding(size_t size) {
    return (SEAL_ALIGNMENT - size % SEAL_ALIGNMENT) % SEAL_ALIGNMENT;
}

void sealed_pack(const archive *store, text *out) {
    seal_header header = {.format_version = FORMAT_VERSION, .entry_count = (uint64_t)store->count};
    memcpy(header.magic, SEAL_MAGIC, sizeof header.magic);
    text_add_bytes(out, &header, sizeof header);
    size_t offset = sizeof header + (size_t)store->count * sizeof(seal_entry);
    const named_array *end = store->arrays + store->count;
    for (const named_array *array = store->arrays; array < end; array++) {
        seal_entry entry = {
            "", array->type, (uint32_t)array->rank, {array->shape[0], array->shape[1]}, offset};
        format_into(entry.name, sizeof entry.name, "%s", array->name);
        text_add_bytes(out, &entry, sizeof entry);
        offset += array_bytes(array) + padding(array_bytes(array));
    }
    for (const named_array *array = store->arrays; array < end; array++) {
        if (array_bytes(array) > 0)
            text_add_bytes(out, array->data, array_bytes(array));
        text_add_bytes(out, (char[SEAL_ALIGNMENT]){0}, padding(array_bytes(array)));
    }
    sealed_mend(out->chars, out->length);
}

void sealed_mend(char *bytes, size_t size) {
    seal_header header;
    if (size < sizeof header)
        return;
    memcpy(&header, bytes, sizeof header);
    header.file_size = size;
    memcpy(bytes, &header, sizeof header);
    header.checksum =
        stampede_seal_checksum(0, bytes + SEAL_CHECKED_FROM, size - SEAL_CHECKED_FROM);
    memcpy(bytes, &header, sizeof header);
}
