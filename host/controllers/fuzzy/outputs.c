// What the rules conclude about an output, and its value as a weighted average or sum.
#include "host/controllers/fuzzy/compiler.h"

int fuzzy_pick(fuzzy_builder *out, const fuzzy_firing *firing, const int *by_term, int count) {
    const float known = build_known(out, firing->term);
    if (builder_work(out) && !isnan(known))
        return by_term[(int)known];
    int picked = by_term[0];
    for (int term = 1; term < count && builder_work(out); term++) {
        if (by_term[term] != by_term[term - 1])
            picked = OP3(CHOOSE, OP2(AT_LEAST, firing->term, NUMBER(term)), by_term[term], picked);
    }
    return picked;
}

int fuzzy_commitment(const fuzzy_compiler *self, int output, int term) {
    fuzzy_builder *out = self->out;
    const firing_list *firings = &self->firings[output];
    running_commitment *so_far = &firings->commitments[term];
    for (; so_far->count < firings->count && !builder_failed(out); so_far->count++) {
        const fuzzy_firing *firing = &firings->items[so_far->count];
        const int concludes = fuzzy_compared(out, FORMULA_EQ, firing->term, NUMBER(term));
        const int degree = OP3(CHOOSE, concludes, firing->degree, ZERO);
        if (degree != ZERO)
            so_far->total =
                fuzzy_either(out, self->base->variables[output].aggregation, so_far->total, degree);
    }
    return so_far->total;
}

typedef struct {
    int weight, sum;
} weighing;

// A value that is NaN or infinite must not count where its rule does not fire.
static void weigh(fuzzy_builder *out, weighing *so_far, int degree, int value, bool is_finite) {
    const int sum = OP3(FMA, degree, value, so_far->sum);
    so_far->sum = is_finite ? sum : OP3(CHOOSE, degree, sum, so_far->sum);
    so_far->weight = OP2(ADD, so_far->weight, degree);
}

// Whether the term's value in a weighted average depends on its degree.
static bool reads_degree(const fuzzy_term *term) {
    bool reads = term->shape >= TERM_RAMP;
    for (int i = 0; i < term->part_count; i++)
        reads |= term->parts[i].kind == FORMULA_X;
    return reads;
}

// 1 less a term's commitment, which only a sigmoid's inverse needs so finely.
static int rest_of(const fuzzy_compiler *self, int output, int term) {
    fuzzy_builder *out = self->out;
    const fuzzy_variable *owner = &self->base->variables[output];
    const firing_list *firings = &self->firings[output];
    wide_degree total = fuzzy_widened(self, ZERO, ZERO);
    for (int i = 0; owner->terms[term].shape == TERM_SIGMOID && i < firings->count; i++) {
        const fuzzy_firing *each = &firings->items[i];
        const int concludes = fuzzy_compared(out, FORMULA_EQ, each->term, NUMBER(term));
        total = wide_either(
            self, owner->aggregation, total,
            wide_chosen(self, concludes, (wide_degree){each->degree, each->root, each->rest}));
    }
    return total.rest;
}

// In fuzzylite the rules that conclude one term are aggregated first. Where that is a plain sum,
// each rule can count for itself, which takes fewer steps while conclusions are tuned.
static weighing weigh_terms(const fuzzy_compiler *self, int index) {
    fuzzy_builder *out = self->out;
    const fuzzy_variable *output = &self->base->variables[index];
    bool constants = true;
    bool by_rule = output->aggregation == OR_SUM;
    for (const fuzzy_term *term = output->terms; term < output->terms + output->term_count;
         term++) {
        constants &= term->shape == TERM_CONSTANT && !term_moves(term);
        by_rule &= !reads_degree(term);
    }
    weighing total = {ZERO, ZERO};
    int values[MAX_FUZZY_TERMS] = {0};
    for (int term = 0; term < output->term_count; term++) {
        const int degree = by_rule ? ZERO : fuzzy_commitment(self, index, term);
        values[term] = fuzzy_stand_in(self, output, &output->terms[term],
                                      (wide_degree){degree, .rest = rest_of(self, index, term)});
        if (degree != ZERO)
            weigh(out, &total, degree, values[term], constants);
    }
    for (int i = 0; by_rule && i < self->firings[index].count && !builder_failed(out); i++) {
        const fuzzy_firing *firing = &self->firings[index].items[i];
        weigh(out, &total, firing->degree, fuzzy_pick(out, firing, values, output->term_count),
              constants);
    }
    return total;
}

// A term has one singleton or, as SINGLETONS, several.
static int singleton_count(const fuzzy_term *term) {
    return term->shape == TERM_SINGLETONS ? term->number_count / 2 : 1;
}

static int singleton_value(const fuzzy_compiler *self, const fuzzy_term *term, int which) {
    return term->shape == TERM_SINGLETONS ? fuzzy_number_of(self, term->numbers[2 * (size_t)which])
                                          : fuzzy_membership(self, term, ZERO);
}

// Fills in each term's degree at `value`. Gives false if a singleton before `which` of term `first`
// lies there too.
static bool find_heights(const fuzzy_compiler *self, const fuzzy_variable *output, int first,
                         int which, int value, int *heights) {
    for (int index = 0; index < output->term_count; index++) {
        const fuzzy_term *term = &output->terms[index];
        heights[index] = ZERO;
        for (int i = 0; i < singleton_count(term); i++) {
            if (singleton_value(self, term, i) != value)
                continue;
            if (index < first || (index == first && i < which))
                return false;
            heights[index] = term->shape == TERM_SINGLETONS
                                 ? fuzzy_number_of(self, term->numbers[2 * (size_t)i + 1])
                                 : build_constant(self->out, 1.0f);
        }
    }
    return true;
}

// In the other dialects the rules that conclude one value are accumulated first.
static weighing weigh_singletons(const fuzzy_compiler *self, int index) {
    fuzzy_builder *out = self->out;
    const fuzzy_variable *output = &self->base->variables[index];
    weighing total = {ZERO, ZERO};
    for (int term = 0; term < output->term_count; term++) {
        for (int which = 0; which < singleton_count(&output->terms[term]); which++) {
            if (builder_failed(out))
                return total;
            const int value = singleton_value(self, &output->terms[term], which);
            int heights[MAX_FUZZY_TERMS] = {0};
            if (!find_heights(self, output, term, which, value, heights))
                continue;
            int degree = ZERO;
            for (int i = 0; i < self->firings[index].count; i++) {
                const fuzzy_firing *firing = &self->firings[index].items[i];
                const int height = fuzzy_pick(out, firing, heights, output->term_count);
                if (height != ZERO)
                    degree =
                        fuzzy_either(out, output->aggregation, degree,
                                     fuzzy_both(out, firing->implication, firing->degree, height));
            }
            if (degree != ZERO)
                weigh(out, &total, degree, value, isfinite(build_known(out, value)));
        }
    }
    return total;
}

int fuzzy_weighted(const fuzzy_compiler *self, int output, int *fired) {
    fuzzy_builder *out = self->out;
    const weighing total = self->base->dialect == DIALECT_FUZZYLITE
                               ? weigh_terms(self, output)
                               : weigh_singletons(self, output);
    *fired = OP2(AT_LEAST, total.weight, NUMBER(self->gated ? 1e-30f : LEAST_DEGREE));
    return self->base->variables[output].defuzzifier == DEFUZZIFY_SUM
               ? total.sum
               : OP2(DIVIDE, total.sum, total.weight);
}
