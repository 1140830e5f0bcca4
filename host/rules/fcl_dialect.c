// Tells the dialects of FCL apart. Each library refuses most of what marks the others.
#include <string.h>

#include "host/rules/syntax.h"

typedef struct {
    const char *section;
    bool in_rule, concluding;
    int fuzzylite, jfuzzylogic; // how many marks of each there are
    bool iec;                   // something that only the standard has
    bool range_in_fuzzify;      // which fuzzylite has too
    bool rules_end;             // with a semicolon
} evidence;

static void weigh_rule(const rule_token *at, evidence *seen) {
    const int hedge = spelling_find(hedge_words, at->word);
    if (word_is(at, ";")) {
        seen->rules_end = true;
        seen->in_rule = false;
    } else if (word_is(at, "then")) {
        seen->concluding = true;
        seen->jfuzzylogic += strcmp(at->word, "then") != 0 ? 1 : 0;
    } else if (seen->concluding) {
        seen->jfuzzylogic += word_is(at, ",") ? 1 : 0;
        seen->fuzzylite += word_is(at, "and") ? 1 : 0;
        seen->iec |= word_is(at, "with") && word_is(at + 2, ",");
    } else if (hedge > HEDGE_NOT && word_is(at - 1, "is") && !word_is(at + 1, "then") &&
               !word_is(at + 1, "and") && !word_is(at + 1, "or") && !word_is(at + 1, ")")) {
        seen->fuzzylite++;
    }
}

static void weigh_setting(const rule_token *at, evidence *seen) {
    const bool in_rules = same_name(seen->section, "RULEBLOCK");
    if (word_is(at, "ACCU") && !word_is(at - 1, "TERM"))
        *(in_rules ? &seen->jfuzzylogic : &seen->fuzzylite) += 1;
    if (word_is(at, "RANGE") && !word_is(at - 1, "TERM")) {
        seen->range_in_fuzzify |= same_name(seen->section, "FUZZIFY");
        seen->iec |= word_is(at + 1, "(");
    }
    if (word_is(at, ":=") || word_is(at, "=")) {
        const int shape = spelling_find(shape_words, at[1].word);
        seen->iec |= word_is(at - 1, "REAL");
        seen->fuzzylite += word_is(at + 1, "nan") || word_is(at + 2, "|") ? 1 : 0;
        if (shape >= 0 && shape != TERM_FORMULA && shape != TERM_COSINE)
            *(shape != TERM_SINGLETONS && word_is(at + 1, shape_words[shape].fll)
                  ? &seen->fuzzylite
                  : &seen->jfuzzylogic) += 1;
    }
}

fuzzy_dialect fcl_detect(const rule_token *tokens) {
    static const char *const sections[] = {"FUZZIFY", "DEFUZZIFY", "RULEBLOCK", "END_RULEBLOCK"};
    evidence seen = {.section = ""};
    bool has_rules = false;
    for (const rule_token *at = tokens + 1; at->word[0]; at++) {
        for (int i = 0; i < COUNT_OF(sections); i++) {
            if (word_is(at, sections[i])) {
                seen.section = sections[i];
                seen.in_rule = false;
            }
        }
        if (word_is(at, "if") && same_name(seen.section, "RULEBLOCK")) {
            seen.in_rule = has_rules = true;
            seen.concluding = false;
        }
        if (seen.in_rule)
            weigh_rule(at, &seen);
        else
            weigh_setting(at, &seen);
    }
    if (has_rules && !seen.rules_end)
        return DIALECT_FUZZYLITE;
    if (seen.fuzzylite + (seen.range_in_fuzzify && !seen.iec ? 1 : 0) > seen.jfuzzylogic)
        return DIALECT_FUZZYLITE;
    return seen.iec || seen.range_in_fuzzify ? DIALECT_IEC : DIALECT_JFUZZYLOGIC;
}
