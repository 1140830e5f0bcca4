#include "host/controllers/choices.h"

#include <math.h>

stampede_status choices_check(const port_list *actions, const char *user, int most,
                              stampede_error *error) {
    double count = 1.0;
    for (const port *action = actions->items; action < actions->items + actions->count; action++) {
        if (action->point_count == 0)
            return BAD_INPUT(error,
                             "%s needs actions that are choices, and '%s' is a range. Declare it "
                             "with STAMPEDE_CHOICE, or train an mlp with the learner ga.",
                             user, action->name);
        count *= action->point_count;
    }
    if (count > most)
        return BAD_INPUT(error,
                         "the actions' choices make %.0f combinations, and %s takes at most %d. "
                         "Offer fewer, or train an mlp with the learner ga.",
                         count, user, most);
    return STAMPEDE_OK;
}

int nearest_choice(const port *action, float wanted) {
    int nearest = 0;
    for (int k = 1; k < action->point_count; k++) {
        if (fabsf(action->points[k] - wanted) < fabsf(action->points[nearest] - wanted))
            nearest = k;
    }
    return nearest;
}

int choices_count(const port_list *actions) {
    int count = 1;
    for (int i = 0; i < actions->count; i++)
        count *= actions->items[i].point_count;
    return count;
}

void choices_emit_values(const port_list *actions, const char *target, const char *suffix,
                         text *out) {
    for (int i = actions->count - 1; i >= 0; i--) {
        const port *action = &actions->items[i];
        text_add(out, "    {\n        const int digit = choice %% %d;\n        float value = %s;\n",
                 action->point_count, show_literal(action->points[0]).chars);
        for (int digit = 1; digit < action->point_count; digit++)
            text_add(out, "        value = digit == %d ? %s : value;\n", digit,
                     show_literal(action->points[digit]).chars);
        text_add(out, "        %s[%d]%s = value;\n        choice /= %d;\n    }\n", target, i,
                 suffix, action->point_count);
    }
}
