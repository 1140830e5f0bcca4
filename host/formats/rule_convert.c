// Carries a rule base over to another language or dialect: what every direction needs.
#include "host/formats/rule_convert.h"

#include <math.h>
#include <string.h>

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

static bool is_reserved(const converter *self, const char *name) {
    static const char *const everywhere[] = {"if", "is", "then", "and", "or", "not", "with"};
    static const char *const in_fcl[] = {"ACCU",      "ACT",  "DEFAULT", "DEFUZZIFY", "FUZZIFY",
                                         "METHOD",    "NC",   "RANGE",   "REAL",      "RULE",
                                         "RULEBLOCK", "TERM", "PROBOR",  "COGF"};
    const spelling *const tables[] = {shape_words, and_words, or_words, defuzzifier_words,
                                      formula_words};
    const bool fuzzylite = self->to == DIALECT_FUZZYLITE;
    bool reserved = false;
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
    char mended[MAX_FUZZY_NAME + 1];
    const char first = (char)(**name | 0x20);
    size_t length =
        (size_t)format_into(mended, sizeof mended, "%s%.50s",
                            fuzzylite || (first >= 'a' && first <= 'z') ? "" : "n", *name);
    for (char *at = mended; *at; at++) {
        const char lower = (char)(*at | 0x20);
        if (!(lower >= 'a' && lower <= 'z') && !(*at >= '0' && *at <= '9') &&
            !(*at == '.' && fuzzylite))
            *at = '_';
    }
    if (strncmp(mended, *name, 50) == 0 && !is_reserved(self, *name))
        return STAMPEDE_OK;
    for (int copy = 1; is_taken(self, owner, mended); copy++)
        format_into(mended + length, sizeof mended - length, "_%d", copy);
    if (line > 0)
        convert_warn(self, line, "'%s' is no name to %s, so it is written as '%s'.", *name,
                     dialect_names[self->to], mended);
    *name = arena_format(self->pool, "%s", mended);
    return *name ? STAMPEDE_OK : NO_MEMORY(self->error);
}

// jFuzzyLogic needs every block to have a name of its own.
static stampede_status mend_titles(const converter *self) {
    rule_base *base = self->base;
    base->name = base->name[0] ? base->name : "controller";
    TRY(mend_name(self, NULL, 0, &base->name));
    for (int i = 0; i < base->block_count; i++) {
        fuzzy_block *block = &base->blocks[i];
        block->name = block->name[0] ? block->name : "rules";
        TRY(mend_name(self, NULL, 0, &block->name));
        for (int k = 0; k < i; k++) {
            if (strcmp(base->blocks[k].name, block->name) == 0)
                block->name = arena_format(self->pool, "%s_%d", block->name, i + 1);
            TRY(block->name ? STAMPEDE_OK : NO_MEMORY(self->error));
        }
    }
    return STAMPEDE_OK;
}

// What each library does in its own way, whatever the file says.
static stampede_status compare_libraries(const converter *self) {
    const rule_base *base = self->base;
    bool curved = false;
    for (int i = 0; i < base->variable_count; i++) {
        const fuzzy_variable *variable = &base->variables[i];
        if (variable->is_output && variable->defuzzifier == DEFUZZIFY_MEAN_MAXIMUM)
            convert_warn(self, variable->place.line,
                         "where '%s' has separate maxima, fuzzylite takes the middle of the first, "
                         "and the others the mean of all.",
                         variable->name);
        for (int k = 0; k < variable->term_count; k++) {
            const fuzzy_term *term = &variable->terms[k];
            const fuzzy_number *at = term->numbers;
            curved |= !variable->is_output && term->shape >= TERM_SPIKE;
            if (term->shape == TERM_SIGMOID_DIFFERENCE &&
                (at[1].value != at[2].value || at[1].value * (at[3].value - at[0].value) < 0.0))
                convert_warn(self, term->place.line,
                             "where the second sigmoid of '%s' is the higher, fuzzylite takes the "
                             "gap between them, and the others take 0.",
                             term->name);
        }
    }
    if (curved)
        convert_warn(self, base->place.line,
                     "fuzzylite drops rules fainter than 1e-6, and the others do not. That shows "
                     "only far from every set.");
    return STAMPEDE_OK;
}

stampede_status rule_base_convert(arena *pool, rule_base *base, bool to_fcl, fuzzy_dialect dialect,
                                  text *warnings, stampede_error *error) {
    const converter self = {pool,     base, to_fcl, to_fcl ? dialect : DIALECT_FUZZYLITE,
                            warnings, error};
    const bool crosses = (self.to == DIALECT_FUZZYLITE) != (base->dialect == DIALECT_FUZZYLITE);
    if (crosses)
        TRY(compare_libraries(&self));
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
    if (self.to != DIALECT_FUZZYLITE)
        TRY(mend_titles(&self));
    for (int i = -1; to_fcl && i < base->block_count; i++) {
        const char **title = i < 0 ? &base->name : &base->blocks[i].name;
        if (strpbrk(*title, ":;"))
            TRY(mend_name(&self, NULL, 0, title));
    }
    base->is_fcl = to_fcl;
    base->dialect = self.to;
    return text_status(warnings, error);
}
