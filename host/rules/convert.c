// Carries a rule base over to another language or dialect: what every direction needs.
#include "host/rules/convert.h"

#include <math.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME_CHARACTERS LETTERS "0123456789_"

stampede_status convert_refuse(const converter *self, int line, const char *format, ...) {
    char what[256];
    va_list arguments;
    va_start(arguments, format);
    format_list(what, sizeof what, format, arguments);
    va_end(arguments);
    const rule_base *base = self->base;
    const bool as_fll = base->dialect == DIALECT_FUZZYLITE && self->to_fcl;
    return rule_base_at(BAD_INPUT(self->error,
                                  "%s%s cannot express %s. Change that, or export as %s%s.",
                                  self->to_fcl ? "the dialect " : "FLL",
                                  self->to_fcl ? dialect_names[self->to] : "", what,
                                  as_fll ? ".fll" : ".fcl in the dialect ",
                                  as_fll ? "" : dialect_names[base->dialect]),
                        self->error, base, line);
}

void convert_warn(const converter *self, int line, const char *format, ...) {
    char what[512];
    va_list arguments;
    va_start(arguments, format);
    format_list(what, sizeof what, format, arguments);
    va_end(arguments);
    text_add(self->warnings, "warning: %s:%d: %s\n", self->base->file, line > 0 ? line : 1, what);
}

stampede_status convert_add_part(const converter *self, fuzzy_term *term, formula_part part,
                                 int *index) {
    formula_part *added;
    *index = term->part_count;
    ARENA_APPEND(self->pool, term->parts, term->part_count, added, self->error);
    *added = part;
    return STAMPEDE_OK;
}

// The words that open and close the parts of FCL, in any dialect.
static const char *const structure[] = {"FUNCTION_BLOCK", "END_FUNCTION_BLOCK",
                                        "VAR_INPUT",      "VAR_OUTPUT",
                                        "END_VAR",        "FUZZIFY",
                                        "END_FUZZIFY",    "DEFUZZIFY",
                                        "END_DEFUZZIFY",  "RULEBLOCK",
                                        "END_RULEBLOCK",  "RULE"};

static bool is_structure(const char *word) {
    bool found = false;
    for (int i = 0; i < COUNT_OF(structure); i++)
        found |= same_name(word, structure[i]);
    return found;
}

static bool is_reserved(const converter *self, const char *name) {
    static const char *const everywhere[] = {"if", "is", "then", "and", "or", "not", "with"};
    static const char *const in_fcl[] = {"ACCU",  "ACT",  "DEFAULT", "METHOD", "NC",
                                         "RANGE", "REAL", "TERM",    "PROBOR", "COGF"};
    const spelling *const tables[] = {shape_words, and_words, or_words, defuzzifier_words,
                                      formula_words};
    const bool fuzzylite = self->to == DIALECT_FUZZYLITE;
    bool reserved = self->to_fcl && is_structure(name);
    for (int i = 0; i < COUNT_OF(everywhere); i++)
        reserved |= fuzzylite ? strcmp(name, everywhere[i]) == 0 : same_name(name, everywhere[i]);
    for (int i = 0; !fuzzylite && i < COUNT_OF(in_fcl); i++)
        reserved |= same_name(name, in_fcl[i]);
    for (int i = 0; !fuzzylite && i < COUNT_OF(tables); i++) {
        for (const spelling *row = tables[i]; row->fll; row++)
            reserved |= row->jfuzzylogic && same_name(name, row->jfuzzylogic);
    }
    // fuzzylite reads a rule as it does a formula, and only in lower case.
    const bool is_word = spelling_find(formula_words, name) >= 0 ||
                         spelling_find(hedge_words, name) >= 0 || same_name(name, "any");
    return reserved || (fuzzylite && is_word && !strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"));
}

static bool is_taken(const converter *self, const fuzzy_variable *owner, const char *name) {
    return is_reserved(self, name) ||
           (owner ? term_find(owner, name) : variable_find(self->base, name)) >= 0;
}

// Changes a name that the target's library would not read. `owner` is a term's variable.
static stampede_status mend_name(const converter *self, const fuzzy_variable *owner, int line,
                                 const char **name) {
    const bool fuzzylite = self->to == DIALECT_FUZZYLITE;
    const char *const legal = fuzzylite ? NAME_CHARACTERS "." : NAME_CHARACTERS;
    const bool starts_well = fuzzylite || strspn(*name, LETTERS) > 0;
    if (starts_well && (*name)[strspn(*name, legal)] == '\0' && !strstr(*name, "..") &&
        !is_reserved(self, *name))
        return STAMPEDE_OK;
    char mended[MAX_FUZZY_NAME + 1];
    const size_t length =
        (size_t)format_into(mended, sizeof mended, "%s%.50s", starts_well ? "" : "n", *name);
    for (char *at = mended; *at; at++) {
        if (!strchr(legal, *at) || strncmp(at, "..", 2) == 0)
            *at = '_';
    }
    for (int copy = 1; is_taken(self, owner, mended); copy++)
        format_into(mended + length, sizeof mended - length, "_%d", copy);
    if (line > 0)
        convert_warn(self, line, "'%s' is no name to %s, so it is written as '%s'.", *name,
                     dialect_names[self->to], mended);
    *name = arena_format(self->pool, "%s", mended);
    return *name ? STAMPEDE_OK : NO_MEMORY(self->error);
}

// jFuzzyLogic needs one word, and so does a title that FCL's reader would take for more than that.
static stampede_status mend_title(const converter *self, const char *fallback, const char **title) {
    bool one_word = self->to != DIALECT_FUZZYLITE;
    *title = one_word && !**title ? fallback : *title;
    rule_reader words = {self->pool, .error = self->error};
    TRY(words_read(&words, *title, 1, false));
    for (; self->to_fcl && words.at->word[0]; words.at++)
        one_word |= strchr(":;", words.at->word[0]) || is_structure(words.at->word);
    return one_word ? mend_name(self, NULL, 0, title) : STAMPEDE_OK;
}

static stampede_status mend_titles(const converter *self) {
    rule_base *base = self->base;
    TRY(mend_title(self, "controller", &base->name));
    for (int i = 0; i < base->block_count; i++) {
        fuzzy_block *block = &base->blocks[i];
        TRY(mend_title(self, "rules", &block->name));
        for (int k = 0; block->name[0] && k < i; k++) {
            if (!same_name(base->blocks[k].name, block->name))
                continue;
            block->name = arena_format(self->pool, "%s_%d", block->name, i + 1);
            TRY(block->name ? STAMPEDE_OK : NO_MEMORY(self->error));
            k = -1; // the new name may be taken too
        }
    }
    return STAMPEDE_OK;
}

// Refuses a result that could not be read, as one that has grown past a limit; and has it name its
// dialect if it would be taken for another.
static stampede_status check_result(rule_base *base, stampede_error *error) {
    arena pool = {0};
    text written = {0};
    rule_base again;
    const char *name = base->is_fcl ? "the FCL" : "the FLL";
    rule_base_write(base, &written);
    stampede_status status = text_status(&written, error);
    if (status == STAMPEDE_OK && base->is_fcl)
        base->names_dialect |= rule_base_read(&pool, name, written.chars, DIALECT_DETECT, &again,
                                              error) != STAMPEDE_OK ||
                               again.dialect != base->dialect;
    if (status == STAMPEDE_OK && (!base->is_fcl || base->names_dialect))
        status = rule_base_read(&pool, name, written.chars, base->dialect, &again, error);
    text_destroy(&written);
    arena_destroy(&pool);
    return error_at(error_at(status, error, "its export could not be read back"), error,
                    base->file);
}

// Whether the second sigmoid of a difference rises clearly above the first, within the range.
static bool sigmoids_cross(const fuzzy_variable *variable, const fuzzy_number *at) {
    const double reach = 10.0 / fmin(fabs(at[1].value), fabs(at[2].value));
    const double low = fmax(variable->low, fmin(at[0].value, at[3].value) - reach);
    const double high = fmin(variable->high, fmax(at[0].value, at[3].value) + reach);
    bool crosses = false;
    for (int i = 0; i <= 1000; i++) {
        const double x = low + (high - low) * i / 1000;
        crosses |= 1 / (1 + exp(at[2].value * (at[3].value - x))) >
                   1 / (1 + exp(at[1].value * (at[0].value - x))) + 1e-4;
    }
    return crosses;
}

// Where they cross, fuzzylite takes the gap between them, and the others take 0.
static stampede_status check_differences(const converter *self) {
    const rule_base *base = self->base;
    for (const fuzzy_variable *owner = base->variables;
         owner < base->variables + base->variable_count; owner++) {
        for (const fuzzy_term *term = owner->terms; term < owner->terms + owner->term_count;
             term++) {
            if (term->shape == TERM_SIGMOID_DIFFERENCE && sigmoids_cross(owner, term->numbers))
                return convert_refuse(self, term->place.line,
                                      "'%s', whose second sigmoid rises above its first",
                                      term->name);
        }
    }
    return STAMPEDE_OK;
}

stampede_status rule_base_convert(arena *pool, rule_base *base, bool to_fcl, fuzzy_dialect dialect,
                                  text *warnings, stampede_error *error) {
    const converter self = {pool,     base, to_fcl, to_fcl ? dialect : DIALECT_FUZZYLITE,
                            warnings, error};
    const bool crosses = (self.to == DIALECT_FUZZYLITE) != (base->dialect == DIALECT_FUZZYLITE);
    if (crosses)
        TRY(check_differences(&self));
    if (self.to == DIALECT_FUZZYLITE)
        TRY(convert_to_fuzzylite(&self));
    else if (self.to != base->dialect)
        TRY(convert_to_jfuzzylogic(&self));
    for (int i = 0; (crosses || (to_fcl && !base->is_fcl)) && i < base->variable_count; i++) {
        fuzzy_variable *variable = &base->variables[i];
        TRY(mend_name(&self, NULL, variable->place.line, &variable->name));
        for (int k = 0; k < variable->term_count; k++)
            TRY(mend_name(&self, variable, variable->terms[k].place.line,
                          &variable->terms[k].name));
    }
    TRY(mend_titles(&self));
    base->is_fcl = to_fcl;
    base->dialect = self.to;
    TRY(check_result(base, error));
    return text_status(warnings, error);
}
