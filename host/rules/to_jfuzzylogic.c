// Says in jFuzzyLogic's terms what a rule base means, or in the fewer that the IEC has.
#include <math.h>

#include "host/rules/convert.h"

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

static stampede_status convert_term(const converter *self, const fuzzy_variable *variable,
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

stampede_status convert_to_jfuzzylogic(const converter *self) {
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
            TRY(convert_term(self, variable, &variable->terms[term]));
        TRY(variable->is_output ? convert_output(self, variable) : STAMPEDE_OK);
    }
    for (int i = 0; i < base->block_count; i++)
        TRY(convert_block(self, &base->blocks[i]));
    return STAMPEDE_OK;
}
