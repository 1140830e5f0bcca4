// Completes a rule base that has been read, and refuses what could not run or would mislead.
#include <math.h>

#include "host/rules/syntax.h"

static bool is_set(const fuzzy_term *term) {
    return term->shape >= TERM_RAMP;
}

static bool may_be_infinite(const fuzzy_term *term, int index) {
    if (term->shape == TERM_BINARY)
        return index == 1;
    const int last = term->number_count - 1;
    if (term->shape == TERM_TRAPEZOID && (index == 1 || index == 2))
        return term->numbers[index].value == term->numbers[index == 1 ? 0 : last].value;
    return term->shape >= TERM_RECTANGLE && term->shape <= TERM_TRAPEZOID &&
           (index == 0 || index == last);
}

static stampede_status check_numbers(const fuzzy_term *term, stampede_error *error) {
    const fuzzy_number *at = term->numbers;
    const bool pairs = term->shape == TERM_POINTS || term->shape == TERM_SINGLETONS;
    const bool rising = pairs || (term->shape >= TERM_RECTANGLE && term->shape <= TERM_PI &&
                                  term->shape != TERM_BINARY);
    const int step = pairs ? 2 : 1;
    for (int i = 0; i < term->number_count; i++) {
        const bool falls = rising && i >= step && i % step == 0 && !at[i].variable &&
                           !at[i - step].variable && at[i].value < at[i - step].value;
        if (isnan(at[i].value) || (isinf(at[i].value) && !may_be_infinite(term, i)) || falls)
            return BAD_INPUT(error,
                             "the points of '%s' are not finite and in order. List them from "
                             "left to right.",
                             term->name);
    }
    if (!(term->height >= 0.0 && term->height <= 1e6))
        return BAD_INPUT(error, "the height of '%s' is out of range. Give one from 0 to 1.",
                         term->name);
    if (term_moves(term))
        return STAMPEDE_OK;
    const bool two_ends = term->shape == TERM_RAMP || term->shape == TERM_CONCAVE ||
                          term->shape == TERM_ARC || term->shape == TERM_BINARY;
    const bool has_width = term->shape >= TERM_COSINE && term->shape <= TERM_GAUSSIAN_PRODUCT;
    if ((two_ends && (float)at[0].value == (float)at[1].value) ||
        (has_width && fabs(at[1].value) < 1e-30) ||
        (term->shape == TERM_GAUSSIAN_PRODUCT && fabs(at[3].value) < 1e-30))
        return BAD_INPUT(error, "the %s '%s' has no width. Widen it.", shape_words[term->shape].fll,
                         term->name);
    return STAMPEDE_OK;
}

// Outputs are worked out in their order, so one may use only those before it.
static stampede_status check_reads(const rule_base *base, int owner, const fuzzy_term *term,
                                   stampede_error *error) {
    for (int i = 0; i < term->part_count + term->number_count; i++) {
        const int read = i >= term->part_count ? term->numbers[i - term->part_count].variable - 1
                         : term->parts[i].kind == FORMULA_VARIABLE ? term->parts[i].variable
                                                                   : -1;
        if (read >= 0 && base->variables[read].is_output &&
            (!base->variables[owner].is_output || read >= owner ||
             base->dialect != DIALECT_FUZZYLITE))
            return BAD_INPUT(error,
                             "'%s' reads the output '%s' before that has a value. Use an input%s.",
                             term->name, base->variables[read].name,
                             base->dialect == DIALECT_FUZZYLITE ? ", or an earlier output" : "");
    }
    return STAMPEDE_OK;
}

static bool is_a_line(const fuzzy_term *term) {
    const fuzzy_number *at = term->numbers;
    const int last = term->number_count - 1;
    if (term->shape == TERM_POINTS)
        return last > 3 && (float)at[0].value == (float)at[last - 1].value && at[1].value == 0.0 &&
               at[last].value == 0.0;
    return ((term->shape >= TERM_RECTANGLE && term->shape <= TERM_TRAPEZOID) ||
            term->shape == TERM_PI || term->shape == TERM_SEMI_ELLIPSE) &&
           (float)at[0].value == (float)at[last].value;
}

// A set with no width counts for nothing, as in the libraries. Only if all are so is it a mistake.
static bool has_only_lines(const fuzzy_variable *output) {
    for (const fuzzy_term *term = output->terms; term < output->terms + output->term_count;
         term++) {
        if (term->shape == TERM_FORMULA || (is_set(term) && (!is_a_line(term) || term_moves(term))))
            return false;
    }
    return true;
}

static stampede_status check_output_term(const rule_base *base, const fuzzy_variable *output,
                                         const fuzzy_term *term, stampede_error *error) {
    const char *method = spelling_for(base, &defuzzifier_words[output->defuzzifier]);
    const bool fuzzylite = base->dialect == DIALECT_FUZZYLITE;
    if (output->defuzzifier < DEFUZZIFY_CENTROID) {
        if (!fuzzylite && is_set(term))
            return BAD_INPUT(error, "'%s' is a set, but %s takes singletons. Use COG.", term->name,
                             method);
        return STAMPEDE_OK;
    }
    if (is_set(term) ? term == output->terms && has_only_lines(output)
                     : !fuzzylite || term->shape != TERM_FORMULA)
        return BAD_INPUT(error,
                         "'%s' has no width, so %s would never see it. Widen it, or make each term "
                         "of '%s' one value and use %s.",
                         term->name, method, output->name,
                         spelling_for(base, &defuzzifier_words[DEFUZZIFY_AVERAGE]));
    if (term_moves(term))
        return BAD_INPUT(error,
                         "a variable among the points of an output's set ('%s') is not supported. "
                         "Use numbers, or singletons.",
                         term->name);
    return STAMPEDE_OK;
}

static stampede_status check_term(const rule_base *base, int owner, const fuzzy_term *term,
                                  stampede_error *error) {
    const fuzzy_variable *variable = &base->variables[owner];
    int inputs = 0;
    for (int i = 0; i < base->variable_count; i++)
        inputs += base->variables[i].is_output ? 0 : 1;
    if (term->shape == TERM_LINEAR && term->number_count != inputs &&
        term->number_count != inputs + 1)
        return BAD_INPUT(error,
                         "'%s' has %d numbers. Give Linear %d: one for each input, and a constant.",
                         term->name, term->number_count, inputs + 1);
    if (term->shape == TERM_SINGLETONS && base->dialect == DIALECT_FUZZYLITE)
        return BAD_INPUT(error, "fuzzylite has no SINGLETONS. Give each value a term of its own.");
    TRY(check_numbers(term, error));
    TRY(check_reads(base, owner, term, error));
    return variable->is_output ? check_output_term(base, variable, term, error) : STAMPEDE_OK;
}

// How far beyond its corner `index` jFuzzyLogic takes a set to reach.
static double reach(const fuzzy_term *term, int index) {
    const fuzzy_number *at = term->numbers;
    switch (term->shape) {
    case TERM_COSINE:
    case TERM_SPIKE:
        return 0.5 * fabs(at[1].value);
    case TERM_BELL: // a float, so that no library's rounding of pow shows
        return fabs(at[1].value) * (double)(float)pow(999.0, 0.5 / at[2].value);
    case TERM_GAUSSIAN:
    case TERM_GAUSSIAN_PRODUCT:
        return 4.0 * fabs(at[index + 1].value);
    case TERM_SIGMOID:
    case TERM_SIGMOID_DIFFERENCE:
    case TERM_SIGMOID_PRODUCT:
        return 9.0 / fabs(at[index == 0 ? 1 : 2].value);
    default:
        return 0.0;
    }
}

static void take_extent(fuzzy_variable *variable) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i < variable->term_count; i++) {
        const fuzzy_term *term = &variable->terms[i];
        if (term->shape == TERM_FORMULA || term->shape == TERM_LINEAR || term_moves(term))
            return;
        for (int k = 0; k < term->number_count; k++) {
            const bool one_sided = term->shape == TERM_GAUSSIAN_PRODUCT;
            if (!term_number_is_corner(term, k))
                continue;
            low = fmin(low, term->numbers[k].value - (one_sided && k > 0 ? 0.0 : reach(term, k)));
            high =
                fmax(high, term->numbers[k].value + (one_sided && k == 0 ? 0.0 : reach(term, k)));
        }
    }
    if (fabs(low) <= 1e30 && fabs(high) <= 1e30 && (float)low < (float)high) {
        variable->low = low;
        variable->high = high;
    }
}

static stampede_status finish_variable(rule_base *base, int index, stampede_error *error) {
    fuzzy_variable *variable = &base->variables[index];
    const bool fuzzylite = base->dialect == DIALECT_FUZZYLITE;
    if (variable->is_output && variable->term_count == 0)
        return rule_base_at(BAD_INPUT(error, "'%s' has no terms. Add %s.", variable->name,
                                      base->is_fcl ? "a DEFUZZIFY block with some"
                                                   : "lines like 'term: stop Constant 0'"),
                            error, base, variable->place.line);
    if (variable->has_empty_range && variable->lock_range)
        return rule_base_at(
            BAD_INPUT(error, "'%s' is locked to a range that is empty. Widen it, or unlock it.",
                      variable->name),
            error, base, variable->place.line);
    for (int i = 0; !variable->has_defuzzifier && i < variable->term_count; i++)
        variable->defuzzifier =
            is_set(&variable->terms[i]) ? DEFUZZIFY_CENTROID : variable->defuzzifier;
    const bool sweeps = variable->is_output && variable->defuzzifier >= DEFUZZIFY_CENTROID;
    if (!variable->has_aggregation)
        variable->aggregation =
            sweeps && base->dialect != DIALECT_JFUZZYLOGIC ? OR_MAXIMUM : OR_SUM;
    for (int i = 0; i < variable->term_count; i++)
        TRY(rule_base_at(check_term(base, index, &variable->terms[i], error), error, base,
                         variable->terms[i].place.line));
    if (!fuzzylite && isinf(variable->low) && isinf(variable->high))
        take_extent(variable);
    if (!fuzzylite && sweeps && isinf(variable->high - variable->low))
        return rule_base_at(
            BAD_INPUT(error, "the sets of '%s' give it no range. Add a RANGE.", variable->name),
            error, base, variable->place.line);
    return STAMPEDE_OK;
}

stampede_status rule_base_finish(rule_base *base, stampede_error *error) {
    for (int i = 0; i < base->variable_count; i++)
        TRY(finish_variable(base, i, error));
    return STAMPEDE_OK;
}
