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

// ---- Finds the state that each transition names, and checks that the states fit together.

// Whether `name`, such as "patrol" or "duty/patrol", is how the state's path ends.
static bool answers_to(const behaviour_state *state, const char *name) {
    const size_t length = strlen(state->path);
    if (!state->name[0] || strlen(name) > length)
        return false;
    const char *tail = state->path + length - strlen(name);
    return same_name(tail, name) && (tail == state->path || tail[-1] == '/');
}

// Looks inside the state, then inside each around it. A state directly inside hides deeper ones.
static stampede_status find_target(behaviour_reader *in, int from, const yaml_item *name,
                                   int *found) {
    const behaviour *own = in->own;
    const int top = own->states[from].top;
    for (int scope = from;; scope = own->states[scope].parent) {
        int second = NO_STATE;
        *found = NO_STATE;
        for (int each = own->states[scope].end - 1; each > scope; each--) {
            if (own->states[each].top != top || !answers_to(&own->states[each], name->value))
                continue;
            second = *found;
            *found = each;
            if (own->states[each].parent == scope)
                return STAMPEDE_OK;
        }
        if (second != NO_STATE)
            return REFUSE(in, name->line,
                          "'%s' could be '%s' or '%s'. Write the one that you mean.", name->value,
                          own->states[*found].path, own->states[second].path);
        if (*found != NO_STATE)
            return STAMPEDE_OK;
        if (scope == top)
            break;
    }
    suggestion hint = {.wanted = name->value};
    for (int each = top + 1; each < own->states[top].end; each++) {
        if (own->states[each].top == top)
            suggestion_offer(&hint, own->states[each].name);
    }
    return REFUSE(in, name->line, "there is no state '%.100s'. %s", name->value,
                  suggestion_remedy(&hint));
}

static stampede_status check_route(behaviour_reader *in, int from, const transition *way) {
    const behaviour *own = in->own;
    const int line = way->written.key->line;
    for (int inner = way->to; !state_within(own, from, inner); inner = own->states[inner].parent) {
        const state_choice choice = own->states[own->states[inner].parent].choice;
        if (choice != BY_TRANSITIONS)
            return REFUSE(
                in, line, "only %s can choose '%s', so no transition may lead there. Remove this.",
                choice == BY_PLAN ? "the plan" : "its commitment", own->states[inner].path);
    }
    for (int inner = from; !state_within(own, way->to, inner); inner = own->states[inner].parent) {
        if (own->states[own->states[inner].parent].choice == BY_BLEND)
            return REFUSE(in, line,
                          "'%s' acts together with other states, so it cannot leave alone. Give "
                          "this transition to the state that blends them.",
                          own->states[inner].path);
    }
    return STAMPEDE_OK;
}

static stampede_status check_state(behaviour_reader *in, int index, const bool *led_to) {
    const behaviour_state *state = &in->own->states[index];
    const behaviour_state *parent = &in->own->states[state->parent];
    if (state->weight != NO_EXPRESSION && parent->choice > BY_BLEND)
        return REFUSE(in, state->line,
                      "'%s' has a weight, which nothing reads. Add 'choose: strongest' or 'choose: "
                      "blend' to the state around it.",
                      state->name);
    if (state->min_seconds != NO_EXPRESSION && parent->choice == BY_BLEND)
        return REFUSE(in, state->line,
                      "'%s' is blended, so it has no least time. Remove its 'min_seconds'.",
                      state->name);
    if (parent->choice == BY_TRANSITIONS && parent->first != index && !led_to[index])
        text_add(&in->notice, "%swarning: %s:%d: no transition leads to '%s'.",
                 in->notice.length > 0 ? "\n" : "", in->own->files[state->file].name, state->line,
                 state->name);
    return STAMPEDE_OK;
}

stampede_status behaviour_link(behaviour_reader *in) {
    behaviour *own = in->own;
    bool led_to[MAX_STATES] = {false};
    for (int from = 0; from < own->state_count; from++) {
        in->file = own->states[from].file;
        for (int i = 0; i < own->states[from].transition_count; i++) {
            transition *way = &own->states[from].transitions[i];
            TRY(find_target(in, from, way->written.key, &way->to));
            TRY(check_route(in, from, way));
            for (int to = way->to; !state_within(own, from, to); to = own->states[to].parent)
                led_to[to] = true;
        }
    }
    for (int index = 1; index < own->state_count; index++) {
        in->file = own->states[index].file;
        TRY(check_state(in, index, led_to));
    }
    in->file = 0;
    return STAMPEDE_OK;
}
