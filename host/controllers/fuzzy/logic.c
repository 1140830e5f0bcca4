// And, or, hedges and comparisons, as instructions.
#include "host/controllers/fuzzy/compiler.h"

// a / b, or `otherwise` where b is 0.
static int ratio(fuzzy_builder *out, int a, int b, int otherwise) {
    return OP3(CHOOSE, b, OP2(DIVIDE, a, b), otherwise);
}

int fuzzy_both(fuzzy_builder *out, fuzzy_and how, int a, int b) {
    if (how == AND_MINIMUM)
        return OP2(MIN, a, b);
    if (how == AND_PRODUCT)
        return OP2(MULTIPLY, a, b);
    const int one = NUMBER(1);
    const int sum = OP2(ADD, a, b);
    const int product = OP2(MULTIPLY, a, b);
    switch (how) {
    case AND_BOUNDED:
        return OP2(MAX, OP2(SUBTRACT, sum, one), ZERO);
    case AND_DRASTIC:
        return OP3(CHOOSE, fuzzy_compared(out, FORMULA_GE, OP2(MAX, a, b), one), OP2(MIN, a, b),
                   ZERO);
    case AND_NILPOTENT:
        return OP3(CHOOSE, fuzzy_compared(out, FORMULA_GT, sum, one), OP2(MIN, a, b), ZERO);
    case AND_HAMACHER:
        return ratio(out, product, OP2(SUBTRACT, sum, product), ZERO);
    default:
        return OP2(DIVIDE, product, OP2(SUBTRACT, NUMBER(2), OP2(SUBTRACT, sum, product)));
    }
}

int fuzzy_either(fuzzy_builder *out, fuzzy_or how, int a, int b) {
    if (how == OR_MAXIMUM)
        return OP2(MAX, a, b);
    const int one = NUMBER(1);
    const int sum = OP2(ADD, a, b);
    switch (how) {
    case OR_ALGEBRAIC:
        return OP2(SUBTRACT, sum, OP2(MULTIPLY, a, b));
    case OR_BOUNDED:
    case OR_NORMALIZED: // both libraries normalise point by point
        return OP2(MIN, sum, one);
    case OR_DRASTIC:
        return OP3(CHOOSE, OP2(ABOVE, OP2(MIN, a, b), NUMBER(LEAST_DEGREE)), one, OP2(MAX, a, b));
    case OR_NILPOTENT:
        return OP3(CHOOSE,
                   OP3(CHOOSE, OP2(MIN, a, b), fuzzy_compared(out, FORMULA_GE, sum, one), ZERO),
                   one, OP2(MAX, a, b));
    case OR_EINSTEIN:
        return OP2(DIVIDE, sum, OP3(FMA, a, b, one));
    case OR_HAMACHER: {
        // (a + b - 2ab) / (1 - ab), in a form that keeps its digits where both are near 1.
        const int not_a = OP2(SUBTRACT, one, a);
        const int not_b = OP2(SUBTRACT, one, b);
        const int only_b = OP2(MULTIPLY, b, not_a);
        const int either = OP3(FMA, a, not_b, only_b);
        return OP3(CHOOSE, b, ratio(out, either, OP3(FMA, not_a, not_b, either), one), a);
    }
    default:
        return sum;
    }
}

int fuzzy_hedged(fuzzy_builder *out, fuzzy_hedge hedge, int degree) {
    const int one = NUMBER(1);
    if (hedge == HEDGE_NOT)
        return OP2(SUBTRACT, one, degree);
    if (hedge == HEDGE_VERY)
        return OP2(MULTIPLY, degree, degree);
    if (hedge == HEDGE_SOMEWHAT)
        return OP1(SQRT, degree);
    // The other two are symmetrical about a half.
    const int near = OP2(MIN, degree, OP2(SUBTRACT, one, degree));
    const int bent = hedge == HEDGE_EXTREMELY ? OP2(MULTIPLY, OP2(ADD, near, near), near)
                                              : OP1(SQRT, OP2(MULTIPLY, near, NUMBER(0.5)));
    return OP3(CHOOSE, OP2(ABOVE, degree, NUMBER(0.5)), OP2(SUBTRACT, one, bent), bent);
}

int fuzzy_compared(fuzzy_builder *out, formula_kind how, int a, int b) {
    const int lead =
        how == FORMULA_LE || how == FORMULA_LT ? OP2(SUBTRACT, b, a) : OP2(SUBTRACT, a, b);
    const int tolerance = OP2(MULTIPLY, OP2(MIN, OP1(ABS, b), NUMBER(1)), NUMBER(1e-6));
    switch (how) {
    case FORMULA_EQ:
        return OP2(AT_LEAST, tolerance, OP1(ABS, lead));
    case FORMULA_NEQ:
        return OP2(ABOVE, OP1(ABS, lead), tolerance);
    case FORMULA_GE:
    case FORMULA_LE:
        return OP2(AT_LEAST, lead, OP2(SUBTRACT, ZERO, tolerance));
    default:
        return OP2(ABOVE, lead, tolerance);
    }
}
