// Writes FCL in the rule base's dialect.
#include <math.h>

#include "host/rules/syntax.h"

static void write_heading(const rule_base *base, const char *key, const char *name,
                          const char *description, const fuzzy_place *place, text *out) {
    comment_write(base, "", place->above, out);
    comment_write(base, "", description, out);
    text_add(out, "%s%s%s", key, name[0] ? " " : "", name);
    comment_end_line(base, place, out);
}

static void write_declarations(const rule_base *base, bool outputs, text *out) {
    text_add(out, "\n%s\n", outputs ? "VAR_OUTPUT" : "VAR_INPUT");
    for (int i = 0; i < base->variable_count; i++) {
        const fuzzy_variable *variable = &base->variables[i];
        if (variable->is_output != outputs)
            continue;
        comment_write(base, "  ", variable->place.above, out);
        text_add(out, "  %s : REAL", variable->name);
        if (base->dialect == DIALECT_IEC && variable->lock_previous && !isnan(variable->fallback))
            text_add(out, " := %s", show_double(variable->fallback).chars);
        text_add(out, ";");
        comment_end_line(base, &variable->place, out);
    }
    text_add(out, "END_VAR\n");
}

static void write_output_settings(const rule_base *base, const fuzzy_variable *output, text *out) {
    const bool fuzzylite = base->dialect == DIALECT_FUZZYLITE;
    bool formulas = false;
    for (int i = 0; i < output->term_count; i++)
        formulas |= output->terms[i].shape == TERM_FORMULA;
    // jFuzzyLogic's COGS would keep the values that formulas had in earlier decisions.
    const spelling *method = &defuzzifier_words[output->defuzzifier];
    text_add(out, "  METHOD : %s;\n",
             formulas && !fuzzylite && output->defuzzifier == DEFUZZIFY_AVERAGE
                 ? method->other
                 : spelling_for(base, method));
    if (fuzzylite && (output->defuzzifier >= DEFUZZIFY_CENTROID || output->aggregation != OR_SUM))
        text_add(out, "  ACCU : %s;\n", spelling_for(base, &or_words[output->aggregation]));
    if (output->lock_previous && !fuzzylite)
        text_add(out, "  DEFAULT := NC;\n");
    else if (fuzzylite || !isnan(output->fallback))
        text_add(out, "  DEFAULT := %s%s;\n", show_double(output->fallback).chars,
                 output->lock_previous ? " | NC" : "");
    if (output->lock_range && fuzzylite)
        text_add(out, "  LOCK : RANGE;\n");
}

static void write_terms(const rule_base *base, const fuzzy_variable *variable, text *out) {
    const char *section = variable->is_output ? "DEFUZZIFY" : "FUZZIFY";
    text_add(out, "\n");
    write_heading(base, section, variable->name, variable->description, &variable->body, out);
    for (int i = 0; i < variable->term_count; i++) {
        const fuzzy_term *term = &variable->terms[i];
        comment_write(base, "  ", term->place.above, out);
        text_add(out, "  TERM %s := ", term->name);
        term_write(base, term, out);
        text_add(out, ";");
        comment_end_line(base, &term->place, out);
    }
    if (variable->is_output)
        write_output_settings(base, variable, out);
    notes_write_variable(base, variable, out);
    if (base->dialect == DIALECT_FUZZYLITE ||
        (variable->is_output && isfinite(variable->high - variable->low)))
        text_add(out, "  RANGE := (%s .. %s);\n", show_double(variable->low).chars,
                 show_double(variable->high).chars);
    text_add(out, "%sEND_%s\n", variable->disabled ? "  ENABLED : FALSE;\n" : "", section);
}

static void write_operators(const rule_base *base, const fuzzy_block *block, text *out) {
    text_add(out, "  AND : %s;\n  OR : %s;\n  ACT : %s;\n%s",
             spelling_for(base, &and_words[block->conjunction]),
             spelling_for(base, &or_words[block->disjunction]),
             spelling_for(base, &and_words[block->implication]),
             block->disabled ? "  ENABLED : FALSE;\n" : "");
    if (base->dialect == DIALECT_FUZZYLITE || block->rule_count == 0)
        return;
    const fuzzy_or used = base->variables[block->rules[0].conclusions[0].variable].aggregation;
    text_add(out, "  ACCU : %s;\n",
             used == OR_ALGEBRAIC ? or_words[used].other
             : used == OR_SUM && base->dialect == DIALECT_IEC
                 ? "NSUM"
                 : spelling_for(base, &or_words[used]));
}

static void write_block(const rule_base *base, const fuzzy_block *block, text *out) {
    text_add(out, "\n");
    write_heading(base, "RULEBLOCK", block->name, block->description, &block->place, out);
    write_operators(base, block, out);
    for (int i = 0; i < block->rule_count; i++) {
        const fuzzy_rule *rule = &block->rules[i];
        comment_write(base, "  ", rule->place.above, out);
        text_add(out, "  RULE %s : ", rule->label ? rule->label : show_double(i + 1).chars);
        rule_write(base, rule, out);
        text_add(out, "%s", base->dialect == DIALECT_FUZZYLITE ? "" : ";");
        comment_end_line(base, &rule->place, out);
    }
    text_add(out, "END_RULEBLOCK\n");
}

void fcl_write(const rule_base *base, text *out) {
    // Nothing else would tell the IEC's form from jFuzzyLogic's.
    if (base->names_dialect || base->dialect == DIALECT_IEC) {
        char words[32];
        format_into(words, sizeof words, "dialect: %s", dialect_names[base->dialect]);
        comment_write(base, "", words, out);
    }
    write_heading(base, "FUNCTION_BLOCK", base->name, base->description, &base->place, out);
    write_declarations(base, false, out);
    write_declarations(base, true, out);
    for (int outputs = 0; outputs < 2; outputs++) {
        for (int i = 0; i < base->variable_count; i++) {
            if (base->variables[i].is_output == outputs)
                write_terms(base, &base->variables[i], out);
        }
    }
    for (int i = 0; i < base->block_count; i++)
        write_block(base, &base->blocks[i], out);
    text_add(out, "\nEND_FUNCTION_BLOCK\n");
}
