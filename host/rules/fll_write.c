// Writes FLL as fuzzylite reads it. It spells out every setting, since fuzzylite has no defaults.
#include "host/rules/syntax.h"

static void write_heading(const rule_base *base, const char *key, const char *name,
                          const char *description, const fuzzy_place *place, text *out) {
    comment_write(base, "", place->above, out);
    text_add(out, "%s:%s%s", key, name[0] ? " " : "", name);
    comment_end_line(base, place, out);
    if (description && description[0])
        text_add(out, "  description: %s\n", description);
}

static void write_output_settings(const fuzzy_variable *output, text *out) {
    const bool sweeps = output->defuzzifier >= DEFUZZIFY_CENTROID;
    text_add(out, "  aggregation: %s\n  defuzzifier: %s",
             !sweeps && output->aggregation == OR_SUM ? "none" : or_words[output->aggregation].fll,
             defuzzifier_words[output->defuzzifier].fll);
    if (!sweeps)
        text_add(out, " %s", weighted_words[output->weighted].fll);
    else if (output->resolution > 0)
        text_add(out, " %d", output->resolution);
    text_add(out, "\n  default: %s\n  lock-previous: %s\n", show_double(output->fallback).chars,
             switch_words[output->lock_previous].fll);
}

static void write_variable(const rule_base *base, const fuzzy_variable *variable, text *out) {
    text_add(out, "\n");
    comment_write(base, "", variable->body.above, out);
    comment_write(base, "", variable->body.beside, out);
    write_heading(base, variable->is_output ? "OutputVariable" : "InputVariable", variable->name,
                  variable->description, &variable->place, out);
    text_add(out, "%s  range: %s %s\n  lock-range: %s\n",
             variable->disabled ? "  enabled: false\n" : "", show_double(variable->low).chars,
             show_double(variable->high).chars, switch_words[variable->lock_range].fll);
    if (variable->is_output)
        write_output_settings(variable, out);
    for (int i = 0; i < variable->term_count; i++) {
        const fuzzy_term *term = &variable->terms[i];
        comment_write(base, "  ", term->place.above, out);
        text_add(out, "  term: %s ", term->name);
        term_write(base, term, out);
        comment_end_line(base, &term->place, out);
    }
}

static void write_block(const rule_base *base, const fuzzy_block *block, text *out) {
    text_add(out, "\n");
    write_heading(base, "RuleBlock", block->name, block->description, &block->place, out);
    text_add(out, "%s  conjunction: %s\n  disjunction: %s\n  implication: %s\n  activation: %s",
             block->disabled ? "  enabled: false\n" : "", and_words[block->conjunction].fll,
             or_words[block->disjunction].fll, and_words[block->implication].fll,
             activation_words[block->activation].fll);
    if (block->activation >= ACTIVATE_FIRST && block->activation <= ACTIVATE_LOWEST)
        text_add(out, " %d", block->count);
    if (block->activation == ACTIVATE_THRESHOLD)
        text_add(out, " %s", formula_words[block->comparison].other);
    if (block->activation == ACTIVATE_FIRST || block->activation == ACTIVATE_LAST ||
        block->activation == ACTIVATE_THRESHOLD)
        text_add(out, " %s", show_double(block->degree).chars);
    text_add(out, "\n");
    for (int i = 0; i < block->rule_count; i++) {
        comment_write(base, "  ", block->rules[i].place.above, out);
        text_add(out, "  rule: ");
        rule_write(base, &block->rules[i], out);
        comment_end_line(base, &block->rules[i].place, out);
    }
}

void fll_write(const rule_base *base, text *out) {
    write_heading(base, "Engine", base->name, base->description, &base->place, out);
    for (int i = 0; i < base->variable_count; i++)
        write_variable(base, &base->variables[i], out);
    for (int i = 0; i < base->block_count; i++)
        write_block(base, &base->blocks[i], out);
}
