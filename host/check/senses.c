// Judges what the senses did in the episodes that were played.
#include "host/check/parts.h"

// A sense may be outside its range so often before that is worth a warning.
#define USUAL_SHARE_OUTSIDE 0.05

// Whether stampede_observe writes `senses->member`, by whatever name it knows the senses.
static bool sets_sense(const checker *check, const port *sense) {
    const task_function *observe = code_find(check->code, "stampede_observe");
    if (!observe)
        return true;
    task_function rest = *observe;
    for (const token *use; (use = find_member_use(&rest, sense->field)); rest.open = use + 1) {
        if (tokens_match(use - 2, observe->open - 2))
            return true;
    }
    // If it hands the senses on, or fills them all at once, there is no telling.
    for (const token *at = observe->open; at < observe->close; at++) {
        if (tokens_match(at, observe->open - 2) && !token_is(at + 1, "->"))
            return true;
    }
    return false;
}

void check_senses(checker *check, const play_moment *first_outside) {
    // Few episodes, or a good controller's, may well keep to a sliver of a range.
    const bool is_wide_sample = !check->options.controller && check->report->errors == 0 &&
                                check->report->episodes >= FEWEST_EPISODES;
    const port_list *senses = &check->plan.world.task.ports.senses;
    for (int i = 0; i < senses->count; i++) {
        const port *sense = &senses->items[i];
        const sense_tally *tally = &check->report->senses[i].seen;
        const source_place place = place_of_member(check->code, "stampede_senses", sense->field);
        char message[768];
        const float width = sense->high - sense->low;
        const bool far = tally->least < sense->low - width || tally->most > sense->high + width;
        if (tally->count > 0 && tally->least == 0.0f && tally->most == 0.0f &&
            !sets_sense(check, sense))
            report_add(check->report, FOUND_UNUSED, place, NULL,
                       "the sense '%s' is always 0. Set it in stampede_observe, or remove it.",
                       sense->name);
        else if (sense_leaves_range(sense, tally, far ? 0.0 : USUAL_SHARE_OUTSIDE, message,
                                    sizeof message))
            report_add(check->report, FOUND_RANGE, place, first_outside ? &first_outside[i] : NULL,
                       "%s", message);
        else if (is_wide_sample && sense_uses_sliver(sense, tally, message, sizeof message))
            report_add(check->report, FOUND_RANGE, place, NULL, "%s", message);
    }
}
