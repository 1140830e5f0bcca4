// Reads the fuzzylite language (FLL): lines of "key: value", in sections for variables and rule
// blocks.
#include <math.h>
#include <string.h>

#include "host/base/suggest.h"
#include "host/rules/syntax.h"

// Rules and formulas may come before the variables that they name, so they are read last.
typedef struct {
    const char *words;
    int line;
    int owner; // a rule's block, or a formula's variable
    int term;  // -1 for a rule
} pending_text;

typedef struct {
    rule_reader *in;
    fuzzy_variable *variable; // the open section is one of these two, or the engine's
    fuzzy_block *block;
    pending_text *pending;
    int pending_count;
    const char *key, *value;
    setting_log of_file, of_section;
} fll_reader;

static void skip_line(rule_reader *in) {
    while (in->at->word[0])
        in->at++;
}

static stampede_status put_off(fll_reader *self, const char *words, int owner, int term) {
    rule_reader *in = self->in;
    ARENA_ADD(in->pool, self->pending, self->pending_count, in->error,
              (pending_text){words, in->at->line, owner, term});
    skip_line(in);
    return STAMPEDE_OK;
}

static stampede_status read_term(fll_reader *self) {
    rule_reader *in = self->in;
    fuzzy_term *term;
    int shape;
    TRY(term_start(in, self->variable, &term));
    const char *word = in->at->word;
    TRY(word_choice(in, shape_words, "a term", &shape));
    term->shape = (term_shape)shape;
    if (shape_words[shape].jfuzzylogic && !same_name(word, shape_words[shape].fll))
        return BAD_INPUT(in->error, "'%s' is not FLL. Use %s, with its numbers in that order.",
                         word, shape_words[shape].fll);
    if (shape == TERM_FORMULA)
        return put_off(self, strstr(self->value + strlen(term->name), word) + strlen(word),
                       in->base->variable_count - 1, self->variable->term_count - 1);
    TRY(term_read_numbers(in, term));
    return term_end(in, term);
}

static stampede_status read_range(fll_reader *self) {
    double low;
    double high;
    TRY(word_number(self->in, &low));
    TRY(word_number(self->in, &high));
    return range_set(self->in, self->variable, low, high);
}

static stampede_status read_switch(const fll_reader *self, bool *on) {
    int choice;
    TRY(word_choice(self->in, switch_words, self->key, &choice));
    *on = choice == 1;
    return STAMPEDE_OK;
}

static stampede_status read_enabled(fll_reader *self) {
    bool on;
    TRY(read_switch(self, &on));
    *(self->block ? &self->block->disabled : &self->variable->disabled) = !on;
    return STAMPEDE_OK;
}

static stampede_status read_lock_range(fll_reader *self) {
    return read_switch(self, &self->variable->lock_range);
}

static stampede_status read_lock_previous(fll_reader *self) {
    return read_switch(self, &self->variable->lock_previous);
}

static stampede_status read_default(fll_reader *self) {
    return word_number(self->in, &self->variable->fallback);
}

// Leaves *choice as it is for "none", or for nothing at all.
static stampede_status read_optional(const fll_reader *self, const spelling *table, int *choice) {
    if (word_accept(self->in, "none") || !self->in->at->word[0])
        return STAMPEDE_OK;
    return word_choice(self->in, table, self->key, choice);
}

static stampede_status read_count(rule_reader *in, const char *what, double least, double most,
                                  int *count) {
    double number;
    TRY(word_number(in, &number));
    if (!(number >= least && number <= most && number == floor(number)))
        return BAD_INPUT(in->error, "%g is not %s. Give a whole number from %.0f to %.0f.", number,
                         what, least, most);
    *count = (int)number;
    return STAMPEDE_OK;
}

static stampede_status read_defuzzifier(fll_reader *self) {
    fuzzy_variable *output = self->variable;
    int choice = -1;
    TRY(read_optional(self, defuzzifier_words, &choice));
    output->has_defuzzifier = choice >= 0;
    output->defuzzifier = choice < 0 ? DEFUZZIFY_AVERAGE : (fuzzy_defuzzifier)choice;
    if (word_is_number(self->in->at))
        return read_count(self->in, "a resolution", 1, 1e9, &output->resolution);
    if (choice >= DEFUZZIFY_CENTROID)
        return STAMPEDE_OK;
    choice = WEIGHTED_AUTOMATIC;
    TRY(read_optional(self, weighted_words, &choice));
    output->weighted = (weighted_kind)choice;
    return STAMPEDE_OK;
}

static stampede_status read_aggregation(fll_reader *self) {
    int choice = -1;
    TRY(read_optional(self, or_words, &choice));
    self->variable->has_aggregation = choice >= 0;
    self->variable->aggregation = choice < 0 ? OR_SUM : (fuzzy_or)choice;
    return STAMPEDE_OK;
}

static stampede_status read_and(const fll_reader *self, fuzzy_and *norm) {
    int choice = AND_MINIMUM;
    TRY(read_optional(self, and_words, &choice));
    *norm = (fuzzy_and)choice;
    return STAMPEDE_OK;
}

static stampede_status read_conjunction(fll_reader *self) {
    return read_and(self, &self->block->conjunction);
}

static stampede_status read_implication(fll_reader *self) {
    return read_and(self, &self->block->implication);
}

static stampede_status read_disjunction(fll_reader *self) {
    int choice = OR_MAXIMUM;
    TRY(read_optional(self, or_words, &choice));
    self->block->disjunction = (fuzzy_or)choice;
    return STAMPEDE_OK;
}

static stampede_status read_activation(fll_reader *self) {
    rule_reader *in = self->in;
    fuzzy_block *block = self->block;
    int choice = ACTIVATE_ALL;
    TRY(read_optional(self, activation_words, &choice));
    block->activation = (fuzzy_activation)choice;
    block->count = 1;
    block->comparison = FORMULA_GT;
    if (choice == ACTIVATE_ALL || choice == ACTIVATE_PROPORTIONAL || !in->at->word[0])
        return STAMPEDE_OK;
    if (choice == ACTIVATE_THRESHOLD) {
        const int comparison = spelling_find(formula_words, in->at->word);
        if (comparison < FORMULA_GT || comparison > FORMULA_LT)
            return word_unexpected(in, "one of < <= == != >= >");
        block->comparison = (formula_kind)comparison;
        in->at++;
    } else {
        TRY(read_count(in, "a count of rules", 1, MAX_FUZZY_RULES, &block->count));
    }
    if (choice == ACTIVATE_HIGHEST || choice == ACTIVATE_LOWEST)
        return STAMPEDE_OK;
    TRY(word_number(in, &block->degree));
    if (!isfinite(block->degree))
        return BAD_INPUT(in->error, "the degree is not finite. Give one from 0 to 1.");
    return STAMPEDE_OK;
}

static stampede_status read_rule(fll_reader *self) {
    if (!self->value[0]) // "rule: # if ..." is how a rule is switched off
        return STAMPEDE_OK;
    return put_off(self, self->value, self->in->base->block_count - 1, -1);
}

static stampede_status take_text(fll_reader *self, const char **kept) {
    *kept = self->value;
    skip_line(self->in);
    return STAMPEDE_OK;
}

static stampede_status read_engine(fll_reader *self) {
    TRY(setting_note(self->in, &self->of_file, "Engine", self->in->at));
    self->in->base->place.line = self->in->at->line;
    return take_text(self, &self->in->base->name);
}

static stampede_status read_description(fll_reader *self) {
    return take_text(self, self->block      ? &self->block->description
                           : self->variable ? &self->variable->description
                                            : &self->in->base->description);
}

static stampede_status read_variable(fll_reader *self) {
    self->block = NULL;
    self->of_section.count = 0;
    return variable_read(self->in, same_name(self->key, "OutputVariable"), &self->variable);
}

static stampede_status read_block(fll_reader *self) {
    self->variable = NULL;
    self->of_section.count = 0;
    skip_line(self->in);
    return block_add(self->in, self->value, self->in->at->line, &self->block);
}

enum {
    IN_ENGINE = 1,
    IN_INPUT = 2,
    IN_OUTPUT = 4,
    IN_BLOCK = 8,
    ANYWHERE = 15,
    OFTEN = 16, // any other key stands once in a section
};

static const struct {
    const char *name;
    unsigned sections;
    stampede_status (*read)(fll_reader *self);
    const char *old_name;
} fll_keys[] = {
    {"Engine", ANYWHERE | OFTEN, read_engine},
    {"InputVariable", ANYWHERE | OFTEN, read_variable},
    {"OutputVariable", ANYWHERE | OFTEN, read_variable},
    {"RuleBlock", ANYWHERE | OFTEN, read_block},
    {"description", ANYWHERE, read_description},
    {"enabled", IN_INPUT | IN_OUTPUT | IN_BLOCK, read_enabled},
    {"range", IN_INPUT | IN_OUTPUT, read_range},
    {"lock-range", IN_INPUT | IN_OUTPUT, read_lock_range},
    {"term", IN_INPUT | IN_OUTPUT | OFTEN, read_term},
    {"aggregation", IN_OUTPUT, read_aggregation, "accumulation"},
    {"defuzzifier", IN_OUTPUT, read_defuzzifier},
    {"default", IN_OUTPUT, read_default},
    {"lock-previous", IN_OUTPUT, read_lock_previous, "lock-valid"},
    {"conjunction", IN_BLOCK, read_conjunction},
    {"disjunction", IN_BLOCK, read_disjunction},
    {"implication", IN_BLOCK, read_implication},
    {"activation", IN_BLOCK, read_activation},
    {"rule", IN_BLOCK | OFTEN, read_rule},
};

static stampede_status expect_end(const rule_reader *in) {
    return in->at->word[0] ? word_unexpected(in, "the end of the line") : STAMPEDE_OK;
}

static stampede_status read_line(fll_reader *self, char *line, int number) {
    rule_reader *in = self->in;
    char *colon = strchr(line, ':');
    TRY(words_read(in, colon ? colon + 1 : line, number, true));
    if (!colon)
        return BAD_INPUT(in->error,
                         "'%.60s' is not FLL. Write each line as 'key: value', and start a title "
                         "or a comment with '#'.",
                         line);
    *colon = '\0';
    self->key = trim(line);
    self->value = trim(colon + 1);
    if (same_name(self->key, "activation") && spelling_find(and_words, in->at->word) >= 0)
        self->key = "implication"; // its meaning before fuzzylite 6
    const unsigned section = self->block                 ? IN_BLOCK
                             : !self->variable           ? IN_ENGINE
                             : self->variable->is_output ? IN_OUTPUT
                                                         : IN_INPUT;
    for (int i = 0; i < COUNT_OF(fll_keys); i++) {
        if ((fll_keys[i].sections & section) &&
            (same_name(fll_keys[i].name, self->key) ||
             (fll_keys[i].old_name && same_name(fll_keys[i].old_name, self->key)))) {
            if (!(fll_keys[i].sections & OFTEN))
                TRY(setting_note(in, &self->of_section, fll_keys[i].name, in->at));
            TRY(fll_keys[i].read(self));
            return expect_end(in);
        }
    }
    suggestion hint = {.wanted = self->key};
    for (int i = 0; i < COUNT_OF(fll_keys); i++) {
        if (fll_keys[i].sections & section)
            suggestion_offer(&hint, fll_keys[i].name);
    }
    return BAD_INPUT(in->error, "the key '%.60s' is not supported here. %s", self->key,
                     suggestion_remedy(&hint));
}

static stampede_status read_pending(const fll_reader *self, bool rules) {
    rule_reader *in = self->in;
    for (int i = 0; i < self->pending_count; i++) {
        const pending_text *each = &self->pending[i];
        if (rules != (each->term < 0))
            continue;
        TRY(words_read(in, each->words, each->line, rules));
        if (rules) {
            TRY(rule_read(in, &in->base->blocks[each->owner], NULL, each->line));
        } else {
            fuzzy_term *term = &in->base->variables[each->owner].terms[each->term];
            TRY(formula_read(in, term));
            TRY(term_end(in, term));
        }
        TRY(expect_end(in));
    }
    return STAMPEDE_OK;
}

stampede_status fll_read(rule_reader *in, char *content) {
    fll_reader self = {in};
    int number = 1;
    for (char *line; (line = next_line(&content)); number++) {
        line = trim(line);
        TRY(line[0] ? read_line(&self, line, number) : STAMPEDE_OK);
    }
    TRY(read_pending(&self, false));
    TRY(terms_drop_repeats(in));
    return read_pending(&self, true);
}

// ---- Writes FLL as fuzzylite reads it. It spells out every setting, since fuzzylite has no
// defaults.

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
