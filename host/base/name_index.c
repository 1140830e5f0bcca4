#include "host/base/name_index.h"

#include "host/base/text.h"

struct name_slot {
    const char *name; // null while it is free
    int scope, number;
};

// The name's slot, or the free one where it belongs.
static struct name_slot *slot_of(const name_index *self, int scope, const char *name) {
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t hash = (uint64_t)scope * odd;
    for (const char *at = name; *at; at++)
        hash = (hash ^ (hash >> 29) ^ ((unsigned char)*at | 0x20U)) * odd;
    for (size_t place = (size_t)(hash >> 32);; place++) {
        struct name_slot *slot = &self->slots[place & (self->size - 1)];
        if (!slot->name || (slot->scope == scope && same_name(slot->name, name)))
            return slot;
    }
}

int name_index_find(const name_index *self, int scope, const char *name) {
    const struct name_slot *slot = self->size > 0 ? slot_of(self, scope, name) : NULL;
    return slot && slot->name ? slot->number : -1;
}

stampede_status name_index_add(arena *pool, name_index *self, int scope, const char *name,
                               int number, stampede_error *error) {
    if (2 * self->count >= self->size) {
        name_index larger = {.size = self->size > 0 ? 4 * self->size : 64, .count = self->count};
        larger.slots = arena_take(pool, larger.size, sizeof *larger.slots);
        if (!larger.slots)
            return NO_MEMORY(error);
        for (size_t i = 0; i < self->size; i++) {
            if (self->slots[i].name)
                *slot_of(&larger, self->slots[i].scope, self->slots[i].name) = self->slots[i];
        }
        *self = larger;
    }
    struct name_slot *slot = slot_of(self, scope, name);
    if (!slot->name) {
        *slot = (struct name_slot){name, scope, number};
        self->count++;
    }
    return STAMPEDE_OK;
}
