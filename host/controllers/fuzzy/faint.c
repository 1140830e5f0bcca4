// Far from every bell-shaped set all rules are faint, yet the libraries still answer, from the
// rules' ratios: a double goes down to 1e-323, and a float only to 1e-38. So each degree is also
// worked out as its 16th root, from which the ratios follow.
#include "host/controllers/fuzzy/compiler.h"

#define FAINT 1.0e-18f
#define LEAST_ROOT 6.2e-21f // that of the least double
#define LEAST_RATIO 0.3f    // of roots. Its 16th power is 4e-9.

static int root_of(machine_builder *out, int value) {
    return OP1(SQRT, OP1(SQRT, OP1(SQRT, OP1(SQRT, value))));
}

// root^16, or 0 for a root below `least`.
static int power_of(machine_builder *out, int root, float least) {
    int power = OP3(CHOOSE, OP2(ABOVE, root, NUMBER(least)), root, ZERO);
    for (int i = 0; i < 4; i++)
        power = OP2(MULTIPLY, power, power);
    return power;
}

static int ratio_of(machine_builder *out, int root, int over_highest) {
    return power_of(out, OP2(MULTIPLY, root, over_highest), LEAST_RATIO);
}

static int one_over(machine_builder *out, int root) {
    return OP3(CHOOSE, OP2(AT_LEAST, root, NUMBER(LEAST_ROOT)), OP2(DIVIDE, NUMBER(1), root), ZERO);
}

wide_degree fuzzy_widened(const fuzzy_compiler *self, int degree, int faint) {
    machine_builder *out = self->out;
    if (!self->has_tails)
        return (wide_degree){degree};
    const int is_plain = OP2(AT_LEAST, degree, NUMBER(LEAST_DEGREE));
    const int root = OP3(CHOOSE, is_plain, root_of(out, degree), faint);
    return (wide_degree){degree, root, OP2(SUBTRACT, NUMBER(1), degree)};
}

wide_degree wide_both(const fuzzy_compiler *self, fuzzy_and how, wide_degree a, wide_degree b) {
    machine_builder *out = self->out;
    const int degree = fuzzy_both(out, how, a.degree, b.degree);
    if (!self->has_tails)
        return (wide_degree){degree};
    if (how == AND_MINIMUM || how == AND_PRODUCT) {
        const int root = fuzzy_both(out, how, a.root, b.root);
        const fuzzy_or dual = how == AND_MINIMUM ? OR_MAXIMUM : OR_ALGEBRAIC;
        return (wide_degree){degree, root, fuzzy_either(out, dual, a.rest, b.rest)};
    }
    // Of faint degrees, these two are within a factor of 2 of the minimum and the product.
    const int faint = how == AND_HAMACHER   ? OP2(MIN, a.root, b.root)
                      : how == AND_EINSTEIN ? OP2(MULTIPLY, a.root, b.root)
                                            : ZERO;
    return fuzzy_widened(self, degree, faint);
}

wide_degree wide_either(const fuzzy_compiler *self, fuzzy_or how, wide_degree a, wide_degree b) {
    machine_builder *out = self->out;
    const int degree = fuzzy_either(out, how, a.degree, b.degree);
    if (!self->has_tails)
        return (wide_degree){degree};
    const int higher = OP2(MAX, a.root, b.root);
    const int rest = OP2(MIN, a.rest, b.rest);
    if (how == OR_MAXIMUM)
        return (wide_degree){degree, higher, rest};
    if (how == OR_DRASTIC || how == OR_NILPOTENT)
        return fuzzy_widened(self, degree, higher);
    // Of faint degrees, all the others are the sum.
    const int ratio = ratio_of(out, OP2(MIN, a.root, b.root), one_over(out, higher));
    wide_degree sum = fuzzy_widened(
        self, degree, OP2(MULTIPLY, higher, root_of(out, OP2(ADD, ratio, NUMBER(1)))));
    if (how == OR_SUM)
        sum.rest = OP2(SUBTRACT, rest, OP2(MIN, a.degree, b.degree));
    return sum;
}

wide_degree wide_hedged(const fuzzy_compiler *self, fuzzy_hedge hedge, wide_degree a) {
    machine_builder *out = self->out;
    if (self->has_tails && hedge == HEDGE_NOT)
        return (wide_degree){a.rest, fuzzy_widened(self, a.rest, ZERO).root, a.degree};
    const int degree = fuzzy_hedged(out, hedge, a.degree);
    if (!self->has_tails)
        return (wide_degree){degree};
    const bool doubles = hedge == HEDGE_EXTREMELY || hedge == HEDGE_SELDOM;
    const int factor = root_of(out, NUMBER(doubles ? 2 : 1));
    if (hedge == HEDGE_VERY || hedge == HEDGE_EXTREMELY)
        return fuzzy_widened(self, degree, OP2(MULTIPLY, OP2(MULTIPLY, a.root, a.root), factor));
    // A square root can bring a faint degree back into a float's reach.
    const int faint = OP1(SQRT, OP2(DIVIDE, a.root, factor));
    const int is_plain = OP2(AT_LEAST, a.degree, NUMBER(LEAST_DEGREE));
    return fuzzy_widened(self, OP3(CHOOSE, is_plain, degree, power_of(out, faint, 0.02f)), faint);
}

wide_degree wide_chosen(const fuzzy_compiler *self, int chosen, wide_degree a) {
    machine_builder *out = self->out;
    const int degree = OP3(CHOOSE, chosen, a.degree, ZERO);
    if (!self->has_tails)
        return (wide_degree){degree};
    const int root = OP3(CHOOSE, chosen, a.root, ZERO);
    return (wide_degree){degree, root, OP3(CHOOSE, chosen, a.rest, NUMBER(1))};
}

int wide_rank(const fuzzy_compiler *self, wide_degree a) {
    machine_builder *out = self->out;
    const int is_plain = OP2(AT_LEAST, a.degree, NUMBER(LEAST_DEGREE));
    const int is_faint = OP2(AT_LEAST, a.root, NUMBER(LEAST_ROOT));
    const int faint = OP3(CHOOSE, is_faint, OP2(MULTIPLY, a.root, NUMBER(1e-15)), ZERO);
    // A faint root is below 0.03, so these never overlap.
    return OP3(CHOOSE, is_plain, OP2(MULTIPLY, a.degree, NUMBER(0x1p40)), faint);
}

int wide_lifted(const fuzzy_compiler *self, wide_degree a, wide_degree strongest) {
    machine_builder *out = self->out;
    if (!self->has_tails)
        return a.degree;
    const int lifted =
        OP2(MULTIPLY, ratio_of(out, a.root, one_over(out, strongest.root)), NUMBER(FAINT));
    return OP3(CHOOSE, OP2(ABOVE, NUMBER(FAINT), strongest.degree), lifted, a.degree);
}

void fuzzy_lift(fuzzy_compiler *self, int output) {
    firing_list *firings = &self->firings[output];
    wide_degree strongest = {ZERO};
    for (const fuzzy_firing *each = firings->items; each < firings->items + firings->count; each++)
        strongest =
            wide_either(self, OR_MAXIMUM, strongest, (wide_degree){each->degree, each->root});
    for (fuzzy_firing *each = firings->items; each < firings->items + firings->count; each++)
        each->degree = wide_lifted(self, (wide_degree){each->degree, each->root}, strongest);
    memset(firings->commitments, 0, MAX_FUZZY_TERMS * sizeof *firings->commitments);
}
