#include "host/controllers/masks.h"

static int flag_count(const port *action) {
    return action->mask ? action->point_count : 0;
}

flag_name mask_flag_name(const port *action, int choice) {
    flag_name name;
    format_into(name.chars, sizeof name.chars, "%s_%d", action->mask, choice);
    return name;
}

int masks_first_flag(const port_list *actions, int place) {
    int first = 0;
    for (int i = 0; i < place; i++)
        first += flag_count(&actions->items[i]);
    return first;
}

stampede_status masks_add_flags(arena *pool, const port_list *actions, port_list *senses,
                                stampede_error *error) {
    for (const port *action = actions->items; action < actions->items + actions->count; action++) {
        for (int choice = 0; choice < flag_count(action); choice++) {
            const flag_name name = mask_flag_name(action, choice);
            if (port_find(senses, name.chars) >= 0)
                continue;
            if (senses->count == MAX_PORTS)
                return BAD_INPUT(
                    error, "with the flags of '%s', there are more than %d senses. Use fewer.",
                    action->mask, MAX_PORTS);
            TRY(port_add(pool, senses, &(port){name.chars, 0.0f, 1.0f, .is_flag = true}, error));
        }
    }
    return STAMPEDE_OK;
}

void masks_emit_flags(const port_list *actions, const port_list *senses, flag_copy copy,
                      text *out) {
    for (const port *action = actions->items; action < actions->items + actions->count; action++) {
        for (int choice = 0; choice < flag_count(action); choice++)
            text_add(out, "    %s[%d] = %s[%d]%s;\n", copy.target, copy.first++, copy.source,
                     port_find(senses, mask_flag_name(action, choice).chars), copy.suffix);
    }
}

void mask_emit_nearest(const port *action, const char *variable, const char *flags, int first,
                       const char *suffix, text *out) {
    text_add(out, "    {\n        action_search search = action_search_start(%s);\n", variable);
    for (int i = 0; i < action->point_count; i++) {
        const number_text value = show_literal(action->points[i]);
        text_add(out,
                 "        action_search_offer(&search, %s, action_nearness(%s, %s), %s[%d]%s);\n",
                 value.chars, variable, value.chars, flags, first + i, suffix);
    }
    text_add(out, "        %s = search.choice;\n    }\n", variable);
}
