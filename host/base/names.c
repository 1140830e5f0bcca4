#include "host/base/names.h"

#include <stdint.h>

struct name_slot {
    const char *name; // null if the slot is free
    size_t length;
    int number;
};

static unsigned letter(const name_index *index, char c) {
    return (unsigned char)(index->ignores_case && c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

// The name's slot, or the free one where it belongs.
static struct name_slot *slot_of(const name_index *index, const char *name, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = (hash + letter(index, name[i])) * 0x9e3779b97f4a7c15U;
    for (size_t place = (size_t)(hash >> 32);; place++) {
        struct name_slot *slot = &index->slots[place & (index->capacity - 1)];
        size_t same = 0;
        while (slot->length == length && same < length &&
               letter(index, slot->name[same]) == letter(index, name[same]))
            same++;
        if (!slot->name || (slot->length == length && same == length))
            return slot;
    }
}

int name_find(const name_index *index, const char *name, size_t length) {
    const struct name_slot *slot = index->count > 0 ? slot_of(index, name, length) : NULL;
    return slot && slot->name ? slot->number : -1;
}

stampede_status name_put(arena *pool, name_index *index, const char *name, size_t length,
                         int number, stampede_error *error) {
    if (2 * index->count >= index->capacity) {
        const name_index old = *index;
        const size_t capacity = old.capacity > 0 ? 2 * old.capacity : 8;
        struct name_slot *slots = arena_take(pool, capacity, sizeof *slots);
        if (!slots)
            return NO_MEMORY(error);
        index->slots = slots;
        index->capacity = capacity;
        for (size_t i = 0; i < old.capacity; i++) {
            if (old.slots[i].name)
                *slot_of(index, old.slots[i].name, old.slots[i].length) = old.slots[i];
        }
    }
    struct name_slot *slot = slot_of(index, name, length);
    index->count += !slot->name;
    *slot = (struct name_slot){name, length, number};
    return STAMPEDE_OK;
}
