// FCL, in the dialects of the IEC, of jFuzzyLogic and of fuzzylite.
#include <math.h>
#include <string.h>

#include "host/rules/syntax.h"

// ---- Tells the dialects of FCL apart. Each library refuses most of what marks the others.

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

static fuzzy_dialect fcl_detect(const rule_token *tokens) {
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

// ---- Reads the Fuzzy Control Language (FCL). One grammar takes the forms of the IEC, jFuzzyLogic
// and fuzzylite alike, and the dialect decides only what they mean.

static bool in_fuzzylite(const rule_reader *in) {
    return in->base->dialect == DIALECT_FUZZYLITE;
}

static void skip_semicolons(rule_reader *in) {
    while (word_is(in->at, ";"))
        in->at++;
}

// People write "METHOD := COG", "DEFAULT : 0" and "DEFAULT = 0" too.
static bool is_assignment(const rule_token *at) {
    return word_is(at, ":=") || word_is(at, ":") || word_is(at, "=");
}

static bool accept_assignment(rule_reader *in) {
    const rule_token *first = in->at;
    while (is_assignment(in->at))
        in->at++;
    return in->at > first;
}

static bool accept_setting(rule_reader *in, const char *key) {
    if (!word_accept(in, key))
        return false;
    accept_assignment(in);
    return true;
}

// Reads the rest of the line of a FUNCTION_BLOCK or a RULEBLOCK, up to where its content starts.
static stampede_status read_title(rule_reader *in, bool (*is_content)(const rule_token *),
                                  const char **title) {
    text joined = {0};
    const int line = is_content(in->at) ? in->at[-1].line : in->at->line;
    for (; in->at->word[0] && in->at->line == line && !word_is(in->at, ";"); in->at++) {
        const bool called_rule = word_is(in->at, "RULE") && in->at[1].line != line;
        if (is_content(in->at) && !called_rule)
            break;
        text_add_bytes(&joined, " ", joined.length > 0 && in->at->spaced ? 1 : 0);
        text_add_bytes(&joined, in->at->word, strlen(in->at->word));
    }
    *title = joined.failed ? NULL : arena_copy(in->pool, text_string(&joined), joined.length);
    text_destroy(&joined);
    return *title ? STAMPEDE_OK : NO_MEMORY(in->error);
}

// After the word RANGE.
static stampede_status read_range(rule_reader *in, fuzzy_variable *variable) {
    double low;
    double high;
    int brackets = 0;
    accept_assignment(in);
    while (word_accept(in, "("))
        brackets++;
    TRY(word_number(in, &low));
    TRY(word_expect(in, ".."));
    TRY(word_number(in, &high));
    TRY(range_set(in, variable, low, high));
    for (; brackets > 0; brackets--)
        TRY(word_expect(in, ")"));
    return STAMPEDE_OK;
}

static stampede_status read_declarations(rule_reader *in, bool outputs) {
    while (!word_accept(in, "END_VAR")) {
        const int first = in->base->variable_count;
        fuzzy_variable *variable;
        do
            TRY(variable_read(in, outputs, &variable));
        while (word_accept(in, ","));
        in->at += word_is(in->at, ":") ? 1 : 0;
        if (!word_accept(in, "REAL") && !word_accept(in, "LREAL"))
            return word_unexpected(in, "the type REAL");
        double initial = NAN; // what DEFAULT := NC holds at first
        TRY(word_accept(in, ":=") ? word_number(in, &initial) : STAMPEDE_OK);
        for (int i = first; i < in->base->variable_count; i++)
            in->base->variables[i].fallback = initial;
        skip_semicolons(in);
        if (!word_is(in->at + 1, ":") && word_accept(in, "RANGE"))
            TRY(read_range(in, variable));
        skip_semicolons(in);
    }
    return STAMPEDE_OK;
}

// A number, or an input that stands for one.
static stampede_status read_atom(rule_reader *in, fuzzy_number *number) {
    *number = (fuzzy_number){0};
    if (!word_is_number(in->at))
        number->variable = variable_find(in->base, in->at->word) + 1;
    if (number->variable == 0)
        return word_number(in, &number->value);
    in->at++;
    return STAMPEDE_OK;
}

// Reads pairs; or, from "(5)", one number.
static stampede_status read_points(rule_reader *in, fuzzy_term *term) {
    int brackets = 0;
    do {
        fuzzy_number number;
        while (word_accept(in, "("))
            brackets++;
        TRY(read_atom(in, &number));
        TRY(term_add_number(in, term, number));
        if (term->number_count == 1 && term->shape == TERM_POINTS && !word_is(in->at, ",")) {
            term->shape = TERM_CONSTANT;
        } else {
            TRY(word_expect(in, ","));
            TRY(read_atom(in, &number));
            TRY(term_add_number(in, term, number));
            if (!word_is(in->at, ")"))
                return word_unexpected(in, "')' after a point's value and degree");
        }
        while (brackets > 0 && word_accept(in, ")"))
            brackets--;
        in->at += word_is(in->at, ",") && word_is(in->at + 1, "(") ? 1 : 0;
    } while (term->shape != TERM_CONSTANT && word_is(in->at, "("));
    return brackets > 0 ? word_unexpected(in, "')'") : STAMPEDE_OK;
}

// Reads the numbers after a name such as GBELL, and puts them in FLL's order.
static stampede_status read_jfuzzylogic_shape(rule_reader *in, fuzzy_term *term) {
    const int count = shape_number_count(term->shape);
    fuzzy_number written[4] = {0};
    const bool bracketed = word_accept(in, "(");
    for (int i = 0; i < count; i++) {
        if (word_is(in->at, ";"))
            return BAD_INPUT(in->error, "%s takes %d numbers, but '%s' has %d. Add the rest.",
                             shape_words[term->shape].jfuzzylogic, count, term->name, i);
        TRY(read_atom(in, &written[i]));
        in->at += bracketed && word_is(in->at, ",") ? 1 : 0;
    }
    if (term->shape == TERM_COSINE && written[0].variable)
        return BAD_INPUT(in->error, "a variable is not supported as the width of a COSINE. Use a "
                                    "number.");
    written[0].value *= term->shape == TERM_COSINE ? 2.0 : 1.0;
    for (int i = 0; i < count; i++)
        TRY(term_add_number(in, term, written[shape_number_place(term->shape, i)]));
    return bracketed ? word_expect(in, ")") : STAMPEDE_OK;
}

static stampede_status read_shape(rule_reader *in, fuzzy_term *term) {
    const rule_token *word = in->at;
    const bool is_variable = variable_find(in->base, word->word) >= 0;
    if (word_is(word, "(") || word_is_number(word) ||
        (is_variable && (word_is(word + 1, ";") || spelling_find(shape_words, word->word) < 0))) {
        term->shape = TERM_POINTS;
        return read_points(in, term);
    }
    int shape;
    TRY(word_choice(in, shape_words, "a term", &shape));
    term->shape = (term_shape)shape;
    if (shape == TERM_FORMULA)
        return formula_read(in, term);
    if (shape == TERM_SINGLETONS || (shape == TERM_POINTS && word_is(in->at, "(")))
        return read_points(in, term);
    if (shape == TERM_COSINE ? in_fuzzylite(in) : word_is(word, shape_words[shape].fll))
        return term_read_numbers(in, term);
    return read_jfuzzylogic_shape(in, term);
}

static stampede_status read_term(rule_reader *in, fuzzy_variable *variable) {
    fuzzy_term *term;
    TRY(term_start(in, variable, &term));
    TRY(accept_assignment(in) ? STAMPEDE_OK : word_unexpected(in, "':='"));
    TRY(read_shape(in, term));
    // An input's singleton is true at one value. To fuzzylite it is a degree that never changes.
    if (term->shape == TERM_CONSTANT && !variable->is_output && !in_fuzzylite(in)) {
        term->shape = TERM_RECTANGLE;
        TRY(term_add_number(in, term, term->numbers[0]));
    }
    return term_end(in, term);
}

static stampede_status read_default(rule_reader *in, fuzzy_variable *output) {
    if (!word_is(in->at, "NC")) {
        TRY(word_number(in, &output->fallback));
        if (!word_accept(in, "|"))
            return STAMPEDE_OK;
    }
    output->lock_previous = true;
    return word_expect(in, "NC");
}

static stampede_status read_locks(rule_reader *in, fuzzy_variable *output) {
    do {
        if (word_accept(in, "RANGE"))
            output->lock_range = true;
        else if (word_accept(in, "PREVIOUS") || word_accept(in, "VALID"))
            output->lock_previous = true;
        else
            return word_unexpected(in, "RANGE or PREVIOUS");
    } while (word_accept(in, "|"));
    return STAMPEDE_OK;
}

static stampede_status read_enabled(rule_reader *in, bool *disabled) {
    int choice;
    TRY(word_choice(in, switch_words, "ENABLED", &choice));
    *disabled = choice == 0;
    return STAMPEDE_OK;
}

// The IEC's NSUM divides the whole sum by its peak, which no defuzzifier notices.
static stampede_status read_accumulation(rule_reader *in, int *choice) {
    TRY(word_choice(in, or_words, "ACCU", choice));
    if (*choice == OR_NORMALIZED && in->base->dialect == DIALECT_IEC)
        *choice = OR_SUM;
    return STAMPEDE_OK;
}

static stampede_status read_output_setting(rule_reader *in, fuzzy_variable *output) {
    int choice;
    if (accept_setting(in, "DEFAULT"))
        return read_default(in, output);
    if (accept_setting(in, "LOCK"))
        return read_locks(in, output);
    if (accept_setting(in, "METHOD")) {
        TRY(word_choice(in, defuzzifier_words, "METHOD", &choice));
        output->defuzzifier = (fuzzy_defuzzifier)choice;
        output->has_defuzzifier = true;
        return STAMPEDE_OK;
    }
    if (!accept_setting(in, "ACCU"))
        return word_unexpected(in, "TERM, METHOD, DEFAULT, RANGE, ACCU or END_DEFUZZIFY");
    if (word_is(in->at, ";") || word_accept(in, "NONE"))
        return STAMPEDE_OK;
    TRY(read_accumulation(in, &choice));
    output->aggregation = (fuzzy_or)choice;
    output->has_aggregation = true;
    return STAMPEDE_OK;
}

// To jFuzzyLogic it is FUZZIFY or DEFUZZIFY that makes an input or an output, declared or not.
static stampede_status read_terms(rule_reader *in, bool is_output) {
    const int found = variable_find(in->base, in->at->word);
    const int line = in->at->line;
    fuzzy_variable *variable = found >= 0 ? &in->base->variables[found] : NULL;
    if (variable && variable->body.line == 0 && in->base->dialect == DIALECT_JFUZZYLOGIC)
        variable->is_output = is_output;
    if (variable && variable->is_output != is_output)
        return BAD_INPUT(in->error, "line %d declares '%s' as an %s. Give its terms in %s.",
                         variable->place.line, variable->name, is_output ? "input" : "output",
                         is_output ? "FUZZIFY" : "DEFUZZIFY");
    if (variable && variable->body.line > 0)
        return BAD_INPUT(in->error, "line %d already gives the terms of '%s'. Join the two blocks.",
                         variable->body.line, variable->name);
    if (variable)
        in->at++;
    else
        TRY(variable_read(in, is_output, &variable));
    variable->body.line = line;
    setting_log settings = {0};
    for (skip_semicolons(in); !word_accept(in, is_output ? "END_DEFUZZIFY" : "END_FUZZIFY");
         skip_semicolons(in)) {
        TRY(word_is(in->at, "TERM") ? STAMPEDE_OK
                                    : setting_note(in, &settings, in->at->word, in->at + 1));
        if (word_accept(in, "TERM"))
            TRY(read_term(in, variable));
        else if (word_accept(in, "RANGE"))
            TRY(read_range(in, variable));
        else if (accept_setting(in, "ENABLED"))
            TRY(read_enabled(in, &variable->disabled));
        else if (is_output)
            TRY(read_output_setting(in, variable));
        else
            return word_unexpected(in, "TERM, RANGE or END_FUZZIFY");
    }
    return STAMPEDE_OK;
}

typedef struct {
    fuzzy_block *block;
    bool has_and, has_or;
    int accumulation; // -1 if the block does not say
    setting_log settings;
} block_reader;

// In jFuzzyLogic each of AND and OR sets the other too. The IEC does so only if one is left out.
static stampede_status read_operator(rule_reader *in, block_reader *self, bool is_and) {
    const bool pairs = in->base->dialect == DIALECT_JFUZZYLOGIC ||
                       (!in_fuzzylite(in) && !(is_and ? self->has_or : self->has_and));
    int choice;
    TRY(word_choice(in, is_and ? and_words : or_words, is_and ? "AND" : "OR", &choice));
    if (is_and || (pairs && choice <= OR_EINSTEIN))
        self->block->conjunction = (fuzzy_and)choice;
    if (!is_and || (pairs && choice <= AND_HAMACHER))
        self->block->disjunction = (fuzzy_or)choice;
    *(is_and ? &self->has_and : &self->has_or) = true;
    return STAMPEDE_OK;
}

static bool is_block_content(const rule_token *at) {
    return word_is(at, "RULE") || word_is(at, "END_RULEBLOCK") || is_assignment(at + 1);
}

static stampede_status read_block_item(rule_reader *in, block_reader *self) {
    const int line = in->at->line;
    if (word_accept(in, "RULE")) {
        const char *label = NULL;
        if (!word_is(in->at, ":") && !word_is(in->at, "if"))
            TRY(word_name(in, &label));
        in->at += word_is(in->at, ":") ? 1 : 0;
        return rule_read(in, self->block, label, line);
    }
    TRY(setting_note(in, &self->settings, in->at->word, in->at + 1));
    if (accept_setting(in, "ENABLED"))
        return read_enabled(in, &self->block->disabled);
    const rule_token *key = in->at;
    if (!accept_setting(in, "AND") && !accept_setting(in, "OR") && !accept_setting(in, "ACT") &&
        !accept_setting(in, "ACCU"))
        return word_unexpected(in, "RULE, AND, OR, ACT, ACCU or END_RULEBLOCK");
    if (word_is(in->at, ";") || word_accept(in, "NONE"))
        return STAMPEDE_OK;
    if (word_is(key, "ACCU"))
        return read_accumulation(in, &self->accumulation);
    if (!word_is(key, "ACT"))
        return read_operator(in, self, word_is(key, "AND"));
    int choice;
    TRY(word_choice(in, and_words, "ACT", &choice));
    self->block->implication = (fuzzy_and)choice;
    return STAMPEDE_OK;
}

// A block's ACCU is that of the outputs that it concludes. `by` holds the line of the block that
// last spoke for each.
static stampede_status share_accumulation(rule_reader *in, const block_reader *self, int *by) {
    const fuzzy_block *block = self->block;
    for (int i = 0; i < block->rule_count; i++) {
        for (int k = 0; k < block->rules[i].conclusion_count; k++) {
            const int index = block->rules[i].conclusions[k].variable;
            fuzzy_variable *output = &in->base->variables[index];
            if (self->accumulation < 0 && (in->base->dialect != DIALECT_JFUZZYLOGIC ||
                                           (output->has_aggregation && by[index] == 0)))
                continue;
            const fuzzy_or wanted = self->accumulation < 0 ? OR_SUM : (fuzzy_or)self->accumulation;
            if (output->has_aggregation && output->aggregation != wanted)
                return BAD_INPUT(in->error,
                                 "this block gives '%s' the ACCU %s, but the one at line %d gives "
                                 "it %s. Set the same ACCU in both.",
                                 output->name, spelling_for(in->base, &or_words[wanted]),
                                 by[index] > 0 ? by[index] : output->body.line,
                                 spelling_for(in->base, &or_words[output->aggregation]));
            output->aggregation = wanted;
            output->has_aggregation = true;
            by[index] = block->place.line;
        }
    }
    return STAMPEDE_OK;
}

static stampede_status read_block(rule_reader *in, int *accumulated_by) {
    const rule_token *heading = in->at - 1;
    block_reader self = {.accumulation = -1};
    const char *name;
    TRY(read_title(in, is_block_content, &name));
    const rule_token *content = in->at;
    in->at = heading;
    TRY(block_add(in, name, heading->line, &self.block));
    in->at = content;
    for (skip_semicolons(in); !word_accept(in, "END_RULEBLOCK"); skip_semicolons(in))
        TRY(read_block_item(in, &self));
    in->at = heading;
    return share_accumulation(in, &self, accumulated_by);
}

static bool is_section(const rule_token *at) {
    static const char *const sections[] = {"VAR_INPUT", "VAR_OUTPUT", "FUZZIFY",
                                           "DEFUZZIFY", "RULEBLOCK",  "END_FUNCTION_BLOCK"};
    for (int i = 0; i < COUNT_OF(sections); i++) {
        if (word_is(at, sections[i]))
            return true;
    }
    return false;
}

// Rules may come before the terms that they name, so they are read last.
typedef struct {
    const rule_token *at;
} block_start;

typedef struct {
    block_start *items;
    int count;
} block_starts;

// After the word RULEBLOCK.
static stampede_status put_off_block(rule_reader *in, block_starts *blocks) {
    block_start *added;
    ARENA_APPEND(in->pool, blocks->items, blocks->count, added, in->error);
    added->at = in->at;
    while (in->at->word[0] && !word_accept(in, "END_RULEBLOCK"))
        in->at++;
    return STAMPEDE_OK;
}

static stampede_status read_sections(rule_reader *in, block_starts *blocks) {
    for (skip_semicolons(in); in->at->word[0] && !word_accept(in, "END_FUNCTION_BLOCK");
         skip_semicolons(in)) {
        if (word_accept(in, "VAR_INPUT") || word_accept(in, "VAR_OUTPUT"))
            TRY(read_declarations(in, word_is(in->at - 1, "VAR_OUTPUT")));
        else if (word_accept(in, "FUZZIFY") || word_accept(in, "DEFUZZIFY"))
            TRY(read_terms(in, word_is(in->at - 1, "DEFUZZIFY")));
        else if (word_accept(in, "RULEBLOCK"))
            TRY(put_off_block(in, blocks));
        else
            return BAD_INPUT(in->error,
                             "'%.60s' is not supported here. Use VAR_INPUT, VAR_OUTPUT, FUZZIFY, "
                             "DEFUZZIFY or RULEBLOCK.",
                             in->at->word);
    }
    skip_semicolons(in);
    if (word_is(in->at, "FUNCTION_BLOCK"))
        return BAD_INPUT(in->error,
                         "a second FUNCTION_BLOCK is not supported. Give each a file of its own.");
    return in->at->word[0] ? word_unexpected(in, "the end of the file") : STAMPEDE_OK;
}

stampede_status fcl_read(rule_reader *in, const char *content) {
    TRY(words_read(in, content, 1, false));
    if (in->base->dialect == DIALECT_DETECT)
        in->base->dialect = fcl_detect(in->at);
    in->base->place.line = in->at->line;
    if (word_accept(in, "FUNCTION_BLOCK"))
        TRY(read_title(in, is_section, &in->base->name));
    block_starts blocks = {0};
    TRY(read_sections(in, &blocks));
    TRY(terms_drop_repeats(in));
    const rule_token *end = in->at;
    int accumulated_by[MAX_FUZZY_VARIABLES] = {0};
    for (int i = 0; i < blocks.count; i++) {
        in->at = blocks.items[i].at;
        TRY(read_block(in, accumulated_by));
    }
    in->at = end;
    return STAMPEDE_OK;
}

// ---- Writes FCL in the rule base's dialect.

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
