#include "host/base/name_index.h"

#include <stdint.h>
#include <string.h>

#include "host/base/text.h"

struct name_slot {
    const char *name; // null while it is free
    size_t length;
    int scope, number;
    bool is_exact;
};

static bool same_key(const struct name_slot *a, const struct name_slot *b) {
    return a->scope == b->scope && a->length == b->length &&
           (a->is_exact ? memcmp(a->name, b->name, a->length) == 0 : same_name(a->name, b->name));
}

// The key's slot, or the free one where it belongs.
static struct name_slot *slot_of(const name_index *self, const struct name_slot *key) {
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t hash = (uint64_t)key->scope * odd;
    for (size_t i = 0; i < key->length; i++)
        hash =
            (hash ^ (hash >> 29) ^ ((unsigned char)key->name[i] | (key->is_exact ? 0U : 0x20U))) *
            odd;
    for (size_t place = (size_t)(hash >> 32);; place++) {
        struct name_slot *slot = &self->slots[place & (self->size - 1)];
        if (!slot->name || same_key(slot, key))
            return slot;
    }
}

static int find(const name_index *self, struct name_slot key) {
    const struct name_slot *slot = self->size > 0 ? slot_of(self, &key) : NULL;
    return slot && slot->name ? slot->number : -1;
}

static stampede_status put(arena *pool, name_index *self, struct name_slot key,
                           stampede_error *error) {
    if (2 * self->count >= self->size) {
        name_index larger = {.size = self->size > 0 ? 2 * self->size : 8, .count = self->count};
        larger.slots = arena_take(pool, larger.size, sizeof *larger.slots);
        if (!larger.slots)
            return NO_MEMORY(error);
        for (size_t i = 0; i < self->size; i++) {
            if (self->slots[i].name)
                *slot_of(&larger, &self->slots[i]) = self->slots[i];
        }
        *self = larger;
    }
    struct name_slot *slot = slot_of(self, &key);
    self->count += !slot->name;
    *slot = key;
    return STAMPEDE_OK;
}

int name_index_find(const name_index *self, int scope, const char *name) {
    return find(self, (struct name_slot){name, strlen(name), scope});
}

stampede_status name_index_add(arena *pool, name_index *self, int scope, const char *name,
                               int number, stampede_error *error) {
    return name_index_find(self, scope, name) >= 0
               ? STAMPEDE_OK
               : put(pool, self, (struct name_slot){name, strlen(name), scope, number}, error);
}

int name_index_find_exact(const name_index *self, const char *chars, size_t length) {
    return find(self, (struct name_slot){chars, length, .is_exact = true});
}

stampede_status name_index_set_exact(arena *pool, name_index *self, const char *chars,
                                     size_t length, int number, stampede_error *error) {
    return put(pool, self, (struct name_slot){chars, length, 0, number, true}, error);
}
