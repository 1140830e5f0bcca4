// Says in fuzzylite's terms what a rule base means.
#include <math.h>
#include <string.h>

#include "host/rules/convert.h"

// fuzzylite samples an output evenly. With this many samples it agrees to a thousandth of the
// range.
#define LEAST_RESOLUTION 10000

static stampede_status convert_term(const converter *self, fuzzy_term *term) {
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

int convert_first_alike(const fuzzy_variable *output, int term) {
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

stampede_status convert_to_fuzzylite(const converter *self) {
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
            TRY(convert_term(self, &variable->terms[term]));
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
