// Finds the state that each transition names, and checks that the states fit together.
#include "host/base/suggest.h"
#include "host/controllers/behaviour/reader.h"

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
