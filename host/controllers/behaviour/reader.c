// Checks on a behaviour's YAML that every part of its reader makes, and their messages.
#include "host/controllers/behaviour/reader.h"

#include "host/base/suggest.h"

stampede_status reader_at(behaviour_reader *in, int line, stampede_status status) {
    return error_at_line(status, in->error, in->own->files[in->file].name, line);
}

void reader_complain(behaviour_reader *in, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    format_list(in->error->message, sizeof in->error->message, format, arguments);
    va_end(arguments);
    reader_at(in, line, STAMPEDE_BAD_INPUT);
}

stampede_status reader_expect(behaviour_reader *in, const yaml_entry *entry, item_type type,
                              const char *example) {
    static const char *const names[] = {"empty", "a single value", "a list", "a set of keys"};
    const yaml_item *value = entry->value;
    const bool empty = value->type == ITEM_SCALAR ? !value->value[0] : value->count == 0;
    const int line = entry->key ? entry->key->line : value->line;
    in->value_bytes += value->inner.end - value->inner.start;
    if (in->value_bytes > MAX_VALUE_BYTES)
        return REFUSE(in, line,
                      "the formulas and other values take more than 1 MiB, counting each use of an "
                      "alias or a file. Name what repeats under 'let'.");
    if (value->type == type && !empty)
        return STAMPEDE_OK;
    return REFUSE(in, line, "'%.100s' is %s. Give it %s.", entry->key ? entry->key->value : "-",
                  names[empty ? ITEM_EMPTY : value->type], example);
}

stampede_status reader_check_keys(behaviour_reader *in, const yaml_item *map,
                                  const char *const *keys, const char *for_action) {
    for (int i = 0; i < map->count; i++) {
        const yaml_item *key = map->entries[i].key;
        const char *const *known = keys;
        while (*known && !same_name(*known, key->value))
            known++;
        if (*known)
            continue;
        suggestion hint = {.wanted = key->value};
        for (known = keys; *known; known++)
            suggestion_offer(&hint, *known);
        return REFUSE(in, key->line, "the key '%.100s' is not known here. %s", key->value,
                      for_action && port_find(&in->actions, key->value) >= 0
                          ? for_action
                          : suggestion_remedy(&hint));
    }
    return STAMPEDE_OK;
}

stampede_status reader_word(behaviour_reader *in, const yaml_item *map, const char *key,
                            const char *const *words, int *chosen) {
    const yaml_entry *entry = yaml_find(map, key);
    if (!entry)
        return STAMPEDE_OK;
    suggestion hint = {.wanted = entry->value->value};
    for (*chosen = 0; words[*chosen]; ++*chosen) {
        if (same_name(words[*chosen], hint.wanted))
            return STAMPEDE_OK;
        suggestion_offer(&hint, words[*chosen]);
    }
    return REFUSE(in, entry->key->line, "'%s' cannot be '%.100s'. %s", key, hint.wanted,
                  suggestion_remedy(&hint));
}

stampede_status reader_child(behaviour_reader *in, int parent, const yaml_item *name, int *child) {
    const behaviour *own = in->own;
    FOR_CHILDREN(each, own, parent) {
        *child = each;
        if (same_name(own->states[each].name, name->value))
            return STAMPEDE_OK;
    }
    suggestion hint = {.wanted = name->value};
    FOR_CHILDREN(each, own, parent)
    suggestion_offer(&hint, own->states[each].name);
    return REFUSE(in, name->line, "there is no state '%.100s' under these 'states'. %s",
                  name->value, suggestion_remedy(&hint));
}
