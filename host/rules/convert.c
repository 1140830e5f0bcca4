// Carries a rule base over to another language or dialect.
#include <math.h>
#include <string.h>

#include "host/rules/syntax.h"

// `base` keeps its own language and dialect until the end.
typedef struct {
    arena *pool;
    rule_base *base;
    bool to_fcl;
    fuzzy_dialect to;
    text *warnings;
    stampede_error *error;
} converter;

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME_CHARACTERS LETTERS "0123456789_"

// The message for something at `line` that the target has no way to say.
PRINTF_LIKE(3, 4)
static stampede_status convert_refuse(const converter *self, int line, const char *format, ...) {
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

PRINTF_LIKE(3, 4)
static void convert_warn(const converter *self, int line, const char *format, ...) {
    char what[512];
    va_list arguments;
    va_start(arguments, format);
    format_list(what, sizeof what, format, arguments);
    va_end(arguments);
    text_add(self->warnings, "warning: %s:%d: %s\n", self->base->file, line > 0 ? line : 1, what);
}

// Adds a part to the term's formula, and gives its index in *index.
static stampede_status convert_add_part(const converter *self, fuzzy_term *term, formula_part part,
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

// ---- Says in fuzzylite's terms what a rule base means.

// fuzzylite samples an output evenly. With this many samples it agrees to a thousandth of the
// range.
#define LEAST_RESOLUTION 10000

static stampede_status term_for_fuzzylite(const converter *self, fuzzy_term *term) {
    const rule_base *base = self->base;
    if (term->shape == TERM_CONSTANT && term_moves(term)) {
        int unused;
        const formula_part part = {FORMULA_VARIABLE, .variable = term->numbers[0].variable - 1};
        TRY(convert_add_part(self, term, part, &unused));
        term->shape = TERM_FORMULA;
        term->number_count = 0;
    }
    if (term->shape == TERM_SINGLETONS || term_moves(term))
        return convert_refuse(self, term->place.line, "%s, as in '%s'",
                              term_moves(term) ? "a variable among a set's points" : "SINGLETONS",
                              term->name);
    for (int i = 0; i < term->part_count; i++) {
        if (term->parts[i].kind == FORMULA_VARIABLE &&
            strcmp(base->variables[term->parts[i].variable].name, "x") == 0)
            return convert_refuse(self, term->place.line, "a formula of a variable called x");
    }
    return STAMPEDE_OK;
}

static bool are_duals(const fuzzy_block *block) {
    static const fuzzy_or duals[] = {OR_MAXIMUM,   OR_ALGEBRAIC, OR_BOUNDED, OR_DRASTIC,
                                     OR_NILPOTENT, OR_HAMACHER,  OR_EINSTEIN};
    return duals[block->conjunction] == block->disjunction;
}

// Only a single condition can be negated, so De Morgan's laws carry each NOT inwards.
static stampede_status push_negations(const converter *self, const fuzzy_block *block,
                                      fuzzy_rule *rule) {
    for (int i = rule->condition_count - 1; i >= 0; i--) {
        fuzzy_condition *condition = &rule->conditions[i];
        if (!condition->negated)
            continue;
        condition->negated = false;
        if (condition->kind == CONDITION_IS) {
            TRY(rule_base_at(clause_negate(&condition->clause, self->error), self->error,
                             self->base, rule->place.line));
            continue;
        }
        if (!are_duals(block))
            return convert_refuse(self, rule->place.line,
                                  "NOT before brackets, with this AND and OR");
        condition->kind = condition->kind == CONDITION_AND ? CONDITION_OR : CONDITION_AND;
        rule->conditions[condition->left].negated ^= true;
        rule->conditions[condition->right].negated ^= true;
    }
    return STAMPEDE_OK;
}

// The first term with the same value as `term`.
static int convert_first_alike(const fuzzy_variable *output, int term) {
    for (int i = 0; output->terms[term].shape == TERM_CONSTANT && i < term; i++) {
        if (output->terms[i].shape == TERM_CONSTANT &&
            output->terms[i].numbers[0].value == output->terms[term].numbers[0].value)
            return i;
    }
    return term;
}

// Counts the rules that conclude each value. With `to`, they conclude that output instead.
static void visit_conclusions(const rule_base *base, int output, int to, int *counts) {
    for (int i = 0; i < base->block_count; i++) {
        for (int rule = 0; rule < base->blocks[i].rule_count; rule++) {
            const fuzzy_rule *each = &base->blocks[i].rules[rule];
            for (fuzzy_clause *clause = each->conclusions;
                 clause < each->conclusions + each->conclusion_count; clause++) {
                if (clause->variable != output)
                    continue;
                const int term = convert_first_alike(&base->variables[output], clause->term);
                counts[term]++;
                if (to >= 0)
                    *clause = (fuzzy_clause){to, term};
            }
        }
    }
}

// Games still ship fuzzylite 6, which adds up the rules that conclude one singleton. Every release
// accumulates them as asked where an output is a condition. So the rules conclude a helper, and a
// last block passes its degrees on.
static stampede_status accumulate_first(const converter *self, int index) {
    rule_base *base = self->base;
    int counts[MAX_FUZZY_TERMS] = {0};
    visit_conclusions(base, index, -1, counts);
    bool shared = false;
    for (int term = 0; term < MAX_FUZZY_TERMS; term++)
        shared |= counts[term] > 1;
    if (!shared || base->variables[index].aggregation == OR_SUM)
        return STAMPEDE_OK;
    const char *name = arena_format(self->pool, "%.55s_degrees", base->variables[index].name);
    TRY(name ? STAMPEDE_OK : NO_MEMORY(self->error));
    if (variable_find(base, name) >= 0 || base->variable_count == MAX_FUZZY_VARIABLES)
        return convert_refuse(self, base->variables[index].place.line,
                              "this ACCU without a further variable called '%s'", name);
    fuzzy_variable *helper;
    fuzzy_block *block;
    ARENA_APPEND(self->pool, base->variables, base->variable_count, helper, self->error);
    *helper = base->variables[index];
    helper->name = name;
    helper->lock_previous = false;
    helper->body = (fuzzy_place){0};
    helper->place =
        (fuzzy_place){.above = "Gathers the rules for each singleton, as FCL's ACCU does."};
    visit_conclusions(base, index, base->variable_count - 1, counts);
    ARENA_APPEND(self->pool, base->blocks, base->block_count, block, self->error);
    block->name = name;
    for (int term = 0; term < helper->term_count; term++) {
        if (counts[term] == 0)
            continue;
        fuzzy_rule *rule;
        fuzzy_condition *condition;
        fuzzy_clause *conclusion;
        ARENA_APPEND(self->pool, block->rules, block->rule_count, rule, self->error);
        ARENA_APPEND(self->pool, rule->conditions, rule->condition_count, condition, self->error);
        ARENA_APPEND(self->pool, rule->conclusions, rule->conclusion_count, conclusion,
                     self->error);
        condition->clause = (fuzzy_clause){base->variable_count - 1, term};
        *conclusion = (fuzzy_clause){index, term};
        rule->weight.value = 1.0;
    }
    convert_warn(
        self, base->variables[index].place.line,
        "fuzzylite 6 would add up the rules of '%s', so they go through a further output, '%s'.",
        base->variables[index].name, name);
    return STAMPEDE_OK;
}

static stampede_status fit_in_fcl(const converter *self, fuzzy_variable *variable) {
    if (variable->lock_range && !variable->is_output)
        convert_warn(self, variable->place.line,
                     "FCL cannot hold the input '%s' within its range. That is in a comment, which "
                     "only Stampede reads: elsewhere, clamp it.",
                     variable->name);
    if (variable->is_output && variable->defuzzifier >= DEFUZZIFY_CENTROID)
        convert_warn(self, variable->place.line,
                     "FCL states no resolution, so fuzzylite samples '%s' only 100 times.",
                     variable->name);
    for (int i = 0; variable->weighted == WEIGHTED_SUGENO && i < variable->term_count; i++) {
        if (variable->terms[i].shape >= TERM_RAMP)
            return convert_refuse(self, variable->place.line, "TakagiSugeno with sets");
    }
    return STAMPEDE_OK;
}

static stampede_status convert_to_fuzzylite(const converter *self) {
    rule_base *base = self->base;
    for (fuzzy_block *block = base->blocks; block < base->blocks + base->block_count; block++) {
        if (self->to_fcl && block->activation != ACTIVATE_ALL)
            return convert_refuse(self, block->place.line, "the activation %s",
                                  activation_words[block->activation].fll);
        for (int i = 0; i < block->rule_count; i++)
            TRY(push_negations(self, block, &block->rules[i]));
    }
    for (int i = 0, count = base->variable_count; i < count; i++) {
        fuzzy_variable *variable = &base->variables[i];
        for (int term = 0; term < variable->term_count; term++)
            TRY(term_for_fuzzylite(self, &variable->terms[term]));
        TRY(self->to_fcl ? fit_in_fcl(self, variable) : STAMPEDE_OK);
        if (variable->resolution < LEAST_RESOLUTION)
            variable->resolution = LEAST_RESOLUTION;
        if (variable->is_output && variable->defuzzifier < DEFUZZIFY_CENTROID &&
            base->dialect != DIALECT_FUZZYLITE) {
            TRY(accumulate_first(self, i));
            base->variables[i].aggregation = OR_SUM;
        }
    }
    return STAMPEDE_OK;
}

// ---- Says in jFuzzyLogic's terms what a rule base means, or in the fewer that the IEC has.

static stampede_status add_point(const converter *self, fuzzy_term *term, double value,
                                 double degree) {
    const rule_reader in = {self->pool, .error = self->error};
    TRY(term_add_number(&in, term, (fuzzy_number){value}));
    return term_add_number(&in, term, (fuzzy_number){degree});
}

// The set is 0 up to `at[0]`, at its height from `at[1]` to `at[2]`, and 0 from `at[3]`.
static stampede_status make_points(const converter *self, fuzzy_term *term, const double *at) {
    const double height = term->height;
    *term = (fuzzy_term){term->name, term->place, TERM_POINTS, .height = 1.0};
    if (isfinite(at[0])) {
        // Of two points on one value the first counts, so a sheer side needs its foot moved out.
        double foot = at[0];
        if (at[0] == at[1])
            parse_real(show_float((float)(foot - fmax(fabs(foot) * 1e-6, 1e-9))).chars, &foot);
        TRY(add_point(self, term, foot, 0.0));
        TRY(add_point(self, term, at[1], height));
    }
    if (isfinite(at[3]) && (at[2] != at[1] || isinf(at[0])))
        TRY(add_point(self, term, at[2], height));
    if (isfinite(at[3]))
        return add_point(self, term, at[3], 0.0);
    return term->number_count > 0 ? STAMPEDE_OK : add_point(self, term, 0.0, height);
}

static stampede_status convert_straight(const converter *self, fuzzy_term *term) {
    const int last = term->number_count - 1;
    const int inward = term->shape == TERM_RECTANGLE ? 0 : 1;
    const double a = term->numbers[0].value;
    const double b = term->numbers[last].value;
    if (term->shape == TERM_RAMP || term->shape == TERM_BINARY) {
        const double top = term->shape == TERM_RAMP ? b : a;
        return make_points(self, term,
                           a < b ? (double[]){a, top, INFINITY, INFINITY}
                                 : (double[]){-INFINITY, -INFINITY, top, a});
    }
    const bool plain = term->height == 1.0 && isfinite(b - a);
    if (plain && (term->shape == TERM_RECTANGLE ? a == b : self->to == DIALECT_JFUZZYLOGIC))
        return STAMPEDE_OK;
    return make_points(
        self, term,
        (double[]){a, term->numbers[inward].value, term->numbers[last - inward].value, b});
}

static stampede_status convert_linear(const converter *self, fuzzy_term *term) {
    int sum = -1;
    for (int i = 0, used = 0; used < term->number_count; i++) {
        const bool is_constant = i >= self->base->variable_count;
        if (!is_constant && self->base->variables[i].is_output)
            continue;
        const double factor = term->numbers[used++].value;
        if (factor == 0.0)
            continue;
        int part;
        int input;
        TRY(convert_add_part(self, term, (formula_part){FORMULA_NUMBER, factor}, &part));
        if (!is_constant) {
            TRY(convert_add_part(self, term, (formula_part){FORMULA_VARIABLE, .variable = i},
                                 &input));
            TRY(convert_add_part(
                self, term, (formula_part){FORMULA_TIMES, .left = part, .right = input}, &part));
        }
        if (sum >= 0)
            TRY(convert_add_part(self, term,
                                 (formula_part){FORMULA_PLUS, .left = sum, .right = part}, &part));
        sum = part;
    }
    const bool is_constant = term->part_count <= 1;
    term->numbers[0].value = term->part_count == 1 ? term->parts[0].number : 0.0;
    term->number_count = is_constant ? 1 : 0;
    term->shape = is_constant ? TERM_CONSTANT : TERM_FORMULA;
    return STAMPEDE_OK;
}

static stampede_status term_for_jfuzzylogic(const converter *self, const fuzzy_variable *variable,
                                            fuzzy_term *term) {
    const bool singletons = variable->is_output && variable->defuzzifier < DEFUZZIFY_CENTROID;
    const int line = term->place.line;
    if (term->shape == TERM_LINEAR && singletons)
        TRY(convert_linear(self, term));
    const char *shape = spelling_for(self->base, &shape_words[term->shape]);
    if (term->shape == TERM_CONSTANT && singletons)
        return STAMPEDE_OK;
    if (term->shape != TERM_SINGLETONS && singletons != (term->shape < TERM_RAMP))
        return convert_refuse(self, line, "a %s in a variable such as '%s'", shape, variable->name);
    if (term->shape == TERM_POINTS)
        return STAMPEDE_OK;
    if (term_is_straight(term) && !term_moves(term))
        return convert_straight(self, term);
    if (self->to == DIALECT_IEC || !shape_words[term->shape].jfuzzylogic || term->height != 1.0)
        return convert_refuse(self, line, "the %s '%s'", shape, term->name);
    for (const formula_part *part = term->parts; part < term->parts + term->part_count; part++) {
        if (!formula_words[part->kind].jfuzzylogic)
            return convert_refuse(self, line, "'%s' in a formula",
                                  part->kind == FORMULA_X ? "x" : formula_words[part->kind].fll);
        if (part->kind == FORMULA_VARIABLE && self->base->variables[part->variable].is_output)
            return convert_refuse(self, line, "an output in a formula");
    }
    return STAMPEDE_OK;
}

static stampede_status convert_output(const converter *self, fuzzy_variable *output) {
    const int line = output->place.line;
    const bool sweeps = output->defuzzifier >= DEFUZZIFY_CENTROID;
    const bool joins_terms = !sweeps && self->base->dialect == DIALECT_FUZZYLITE;
    for (int i = 0; joins_terms && output->aggregation != OR_SUM && i < output->term_count; i++) {
        if (convert_first_alike(output, i) != i)
            return convert_refuse(self, line, "two terms of one value that are aggregated apart");
    }
    if (output->aggregation == OR_NORMALIZED)
        output->aggregation = OR_BOUNDED;
    if (output->defuzzifier == DEFUZZIFY_SUM)
        return convert_refuse(self, line, "WeightedSum");
    if (sweeps && isinf(output->high - output->low))
        return convert_refuse(self, line, "an output with no range");
    if ((output->aggregation > OR_BOUNDED && output->aggregation != OR_SUM) ||
        (output->aggregation == OR_ALGEBRAIC && self->to == DIALECT_IEC))
        return convert_refuse(self, line, "the aggregation %s", or_words[output->aggregation].fll);
    if (output->lock_previous && !isnan(output->fallback) && self->to != DIALECT_IEC)
        convert_warn(self, line,
                     "jFuzzyLogic gives '%s' no value until a rule first fires. Its default is in "
                     "a comment, which only Stampede reads.",
                     output->name);
    if (isinf(output->fallback))
        return convert_refuse(self, line, "an infinite default");
    return STAMPEDE_OK;
}

static stampede_status convert_clause(const converter *self, int line, bool concludes,
                                      fuzzy_clause *clause) {
    for (int i = 0; i < clause->hedge_count; i++) {
        if (concludes || clause->hedges[i] != HEDGE_NOT)
            return convert_refuse(self, line, "the hedge '%s' here",
                                  hedge_words[clause->hedges[i]].fll);
    }
    clause->hedge_count %= 2;
    if (clause->term == ANY_TERM)
        return convert_refuse(self, line, "the hedge 'any'");
    if (!concludes && self->base->variables[clause->variable].is_output)
        return convert_refuse(self, line, "an output as a condition");
    return STAMPEDE_OK;
}

// An operator that no rule uses is free to be the other's pair.
static stampede_status convert_operators(const converter *self, fuzzy_block *block,
                                         const bool *uses) {
    const int most = self->to == DIALECT_IEC ? AND_BOUNDED : AND_HAMACHER;
    if (!uses[CONDITION_AND])
        block->conjunction = uses[CONDITION_OR] ? (fuzzy_and)block->disjunction : AND_MINIMUM;
    if (!uses[CONDITION_OR])
        block->disjunction = (fuzzy_or)block->conjunction;
    if (uses[CONDITION_OR] && (int)block->disjunction > most)
        return convert_refuse(self, block->place.line, "%s as OR",
                              or_words[block->disjunction].fll);
    if ((int)block->conjunction > most)
        return convert_refuse(self, block->place.line, "%s as AND",
                              and_words[block->conjunction].fll);
    if (self->to != DIALECT_IEC && (int)block->conjunction != (int)block->disjunction)
        return convert_refuse(self, block->place.line, "%s as AND together with %s as OR",
                              and_words[block->conjunction].fll, or_words[block->disjunction].fll);
    if (block->implication > AND_PRODUCT)
        return convert_refuse(self, block->place.line, "%s as ACT",
                              and_words[block->implication].fll);
    return STAMPEDE_OK;
}

static stampede_status convert_block(const converter *self, fuzzy_block *block) {
    const fuzzy_variable *variables = self->base->variables;
    if (block->disabled)
        return convert_refuse(self, block->place.line, "a block that is not enabled");
    if (block->activation != ACTIVATE_ALL)
        return convert_refuse(self, block->place.line, "the activation %s",
                              activation_words[block->activation].fll);
    bool uses[CONDITION_OR + 1] = {false};
    bool sweeps = false;
    for (fuzzy_rule *rule = block->rules; rule < block->rules + block->rule_count; rule++) {
        for (int i = 0; i < rule->condition_count; i++) {
            uses[rule->conditions[i].kind] = true;
            if (rule->conditions[i].kind == CONDITION_IS)
                TRY(convert_clause(self, rule->place.line, false, &rule->conditions[i].clause));
        }
        for (int i = 0; i < rule->conclusion_count; i++) {
            const fuzzy_variable *output = &variables[rule->conclusions[i].variable];
            TRY(convert_clause(self, rule->place.line, true, &rule->conclusions[i]));
            sweeps |= output->defuzzifier >= DEFUZZIFY_CENTROID;
            if (output->aggregation !=
                variables[block->rules[0].conclusions[0].variable].aggregation)
                return convert_refuse(self, rule->place.line,
                                      "one block for outputs that accumulate in different ways");
        }
    }
    if (!sweeps && self->base->dialect == DIALECT_FUZZYLITE)
        block->implication = AND_PRODUCT;
    return convert_operators(self, block, uses);
}

// Also to the IEC's form.
static stampede_status convert_to_jfuzzylogic(const converter *self) {
    rule_base *base = self->base;
    for (int i = 0; i < base->variable_count; i++) {
        fuzzy_variable *variable = &base->variables[i];
        if (variable->disabled)
            return convert_refuse(self, variable->place.line, "a variable that is not enabled");
        if (variable->lock_range)
            convert_warn(self, variable->place.line,
                         "this dialect cannot hold '%s' within its range. That is in a comment, "
                         "which only Stampede reads: elsewhere, clamp it.",
                         variable->name);
        for (int term = 0; term < variable->term_count; term++)
            TRY(term_for_jfuzzylogic(self, variable, &variable->terms[term]));
        TRY(variable->is_output ? convert_output(self, variable) : STAMPEDE_OK);
    }
    for (int i = 0; i < base->block_count; i++)
        TRY(convert_block(self, &base->blocks[i]));
    return STAMPEDE_OK;
}

// ---- The whole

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
