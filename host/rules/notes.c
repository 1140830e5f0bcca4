// Settings that a language has no words for stand in comments, which only Stampede reads:
//
//     decision_ticks: 2
//     lock-range: NAME LOW HIGH    in FCL
//     default: NAME VALUE          in FCL, beside DEFAULT := NC
#include <math.h>

#include "host/rules/syntax.h"

static bool take_number(rule_reader *in, double *number) {
    return word_number(in, number) == STAMPEDE_OK;
}

static stampede_status take_ticks(rule_reader *in, bool *taken) {
    double ticks;
    *taken = take_number(in, &ticks) && !in->at->word[0];
    if (!*taken)
        return STAMPEDE_OK;
    if (!(ticks >= 1 && ticks <= MAX_RULE_TICKS && ticks == floor(ticks)))
        return BAD_INPUT(in->error,
                         "decision_ticks cannot be %g. Give a whole number from 1 to %d.", ticks,
                         MAX_RULE_TICKS);
    in->base->decision_ticks = (int)ticks;
    return STAMPEDE_OK;
}

// A comment that is not wholly in one of the forms is an ordinary one.
static stampede_status take_note(rule_reader *in, const rule_comment *comment, bool *taken) {
    TRY(words_read(in, comment->words, comment->line, true));
    if (word_accept(in, "decision_ticks:"))
        return take_ticks(in, taken);
    const bool locks = word_accept(in, "lock-range:");
    const int found =
        locks || word_accept(in, "default:") ? variable_find(in->base, in->at->word) : -1;
    if (!in->base->is_fcl || found < 0)
        return STAMPEDE_OK;
    fuzzy_variable *variable = &in->base->variables[found];
    double numbers[2];
    in->at++;
    *taken = take_number(in, &numbers[0]) &&
             (locks ? take_number(in, &numbers[1]) : variable->lock_previous) && !in->at->word[0];
    if (!*taken)
        return STAMPEDE_OK;
    if (!locks) {
        variable->fallback = numbers[0];
        return STAMPEDE_OK;
    }
    variable->lock_range = true;
    return range_set(in, variable, numbers[0], numbers[1]);
}

stampede_status notes_take(rule_reader *in, comment_list *comments) {
    int kept = 0;
    for (int i = 0; i < comments->count; i++) {
        bool taken = false;
        TRY(take_note(in, &comments->items[i], &taken));
        if (!taken)
            comments->items[kept++] = comments->items[i];
    }
    comments->count = kept;
    return STAMPEDE_OK;
}

void notes_write_ticks(const rule_base *base, text *out) {
    char words[32];
    format_into(words, sizeof words, "decision_ticks: %d", base->decision_ticks);
    comment_write(base, "", base->decision_ticks > 1 ? words : NULL, out);
}

void notes_write_variable(const rule_base *base, const fuzzy_variable *variable, text *out) {
    char words[2 * MAX_FUZZY_NAME + 64];
    if (variable->lock_range && !(variable->is_output && base->dialect == DIALECT_FUZZYLITE)) {
        format_into(words, sizeof words, "lock-range: %s %s %s", variable->name,
                    show_double(variable->low).chars, show_double(variable->high).chars);
        comment_write(base, "  ", words, out);
    }
    if (variable->lock_previous && !isnan(variable->fallback) &&
        base->dialect == DIALECT_JFUZZYLOGIC) {
        format_into(words, sizeof words, "default: %s %s", variable->name,
                    show_double(variable->fallback).chars);
        comment_write(base, "  ", words, out);
    }
}
