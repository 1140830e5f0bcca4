#include "host/runtime/seal.h"

#include <stdbool.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Stampede's files are read in place, which needs a little-endian machine."
#endif

size_t stampede_type_size(array_type type) {
    return type == ARRAY_TEXT ? 1 : type == ARRAY_FLOAT32 ? 4 : 8;
}

// Eight bytes a step, with a table for each. Making the tables takes microseconds, and keeps the
// library small and free of global state.
uint32_t stampede_seal_checksum(uint32_t checksum, const void *bytes, size_t size) {
    uint32_t tables[8][256];
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 8; bit++)
            remainder = (remainder >> 1) ^ ((remainder & 1U) ? 0xEDB88320U : 0U);
        tables[0][byte] = remainder;
    }
    for (int table = 1; table < 8; table++) {
        for (int byte = 0; byte < 256; byte++) {
            const uint32_t shorter = tables[table - 1][byte];
            tables[table][byte] = (shorter >> 8) ^ tables[0][shorter & 0xFFU];
        }
    }

    const unsigned char *at = (const unsigned char *)bytes;
    uint32_t state = ~checksum;
    for (; size >= 8; size -= 8, at += 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word ^= state;
        state = 0;
        for (int byte = 0; byte < 8; byte++)
            state ^= tables[7 - byte][(word >> (8 * byte)) & 0xFFU];
    }
    for (; size > 0; size--, at++)
        state = (state >> 8) ^ tables[0][(state ^ *at) & 0xFFU];
    return ~state;
}

static seal_entry seal_entry_at(const void *file, size_t index) {
    seal_entry entry;
    memcpy(&entry, (const char *)file + sizeof(seal_header) + index * sizeof entry, sizeof entry);
    return entry;
}

named_array stampede_seal_array(const void *file, size_t index) {
    const seal_entry entry = seal_entry_at(file, index);
    const char *name = (const char *)file + sizeof(seal_header) + index * sizeof entry;
    return (named_array){name,
                         (array_type)entry.type,
                         (int)entry.rank,
                         {entry.shape[0], entry.shape[1]},
                         (const char *)file + entry.offset};
}

static bool entry_fits(const seal_entry *entry, size_t size) {
    if (entry->name[SEAL_NAME_SIZE - 1] != '\0' || entry->type >= ARRAY_TYPE_COUNT ||
        entry->rank > 2 || entry->offset > size || entry->offset % SEAL_ALIGNMENT != 0)
        return false;
    for (uint32_t axis = entry->rank; axis < 2; axis++) {
        if (entry->shape[axis] != 1)
            return false;
    }
    const uint64_t room = (size - entry->offset) / stampede_type_size((array_type)entry->type);
    return entry->shape[1] == 0 ? entry->shape[0] <= size
                                : entry->shape[0] <= room / entry->shape[1];
}

seal_verdict stampede_seal_check(const void *file, size_t size, seal_header *header) {
    memset(header, 0, sizeof *header);
    if (size == 0 || memcmp(file, SEAL_MAGIC, size < 8 ? size : 8) != 0)
        return size == 0 ? SEAL_CUT_SHORT : SEAL_ABSENT;
    if (size < sizeof *header)
        return SEAL_CUT_SHORT;
    memcpy(header, file, sizeof *header);
    if (size < header->file_size)
        return SEAL_CUT_SHORT;
    if (header->checksum !=
        stampede_seal_checksum(0, (const char *)file + SEAL_CHECKED_FROM, size - SEAL_CHECKED_FROM))
        return SEAL_BROKEN;
    if (header->format_version > FORMAT_VERSION)
        return SEAL_NEWER;
    if (header->entry_count > (size - sizeof *header) / sizeof(seal_entry))
        return SEAL_BROKEN;
    for (size_t index = 0; index < header->entry_count; index++) {
        const seal_entry entry = seal_entry_at(file, index);
        if (!entry_fits(&entry, size))
            return SEAL_BROKEN;
    }
    return SEAL_WHOLE;
}

bool stampede_is_mask_name(const char *name) {
    const size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return length > 0 && length <= 63 && name[length] == '\0';
}
