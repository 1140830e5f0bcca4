// And, or, hedges and comparisons, as instructions.
#include "host/controllers/fuzzy/compiler.h"

// a / b, or `otherwise` where b is 0.
static int ratio(machine_builder *out, int a, int b, int otherwise) {
    return OP3(CHOOSE, b, OP2(DIVIDE, a, b), otherwise);
}

int fuzzy_both(machine_builder *out, fuzzy_and how, int a, int b) {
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

int fuzzy_either(machine_builder *out, fuzzy_or how, int a, int b) {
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

int fuzzy_hedged(machine_builder *out, fuzzy_hedge hedge, int degree) {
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

int fuzzy_compared(machine_builder *out, formula_kind how, int a, int b) {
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

// ---- A Function term's formula, as instructions.

static int negative(machine_builder *out, int a) {
    return OP2(SUBTRACT, ZERO, a);
}

static int with_sign_of(machine_builder *out, int sign, int size) {
    return OP3(CHOOSE, negative(out, sign), negative(out, size), size);
}

static int power(machine_builder *out, int a, int b) {
    const int one = NUMBER(1);
    const float known = build_known(out, b);
    if (fabsf(known) <= 64.0f && known == floorf(known)) {
        int result = one;
        for (int bits = (int)fabsf(known); bits > 0; bits /= 2, a = OP2(MULTIPLY, a, a))
            result = bits % 2 ? OP2(MULTIPLY, a, result) : result;
        return known < 0.0f ? OP2(DIVIDE, one, result) : result;
    }
    const int size = OP1(EXP, OP2(MULTIPLY, b, OP1(LOG, OP1(ABS, a))));
    const int half = OP2(MULTIPLY, b, NUMBER(0.5));
    const int signed_size =
        OP3(CHOOSE, OP2(ABOVE, half, OP1(FLOOR, half)), negative(out, size), size);
    const int of_negative = OP3(CHOOSE, OP2(ABOVE, b, OP1(FLOOR, b)), NUMBER(NAN), signed_size);
    return OP3(CHOOSE, fuzzy_compared(out, FORMULA_EQ, b, ZERO), one,
               OP3(CHOOSE, negative(out, a), of_negative, size));
}

static int truth(machine_builder *out, int a) {
    return fuzzy_compared(out, FORMULA_NEQ, a, ZERO);
}

static int of_two(machine_builder *out, formula_kind kind, int a, int b) {
    switch (kind) {
    case FORMULA_POWER:
        return power(out, a, b);
    case FORMULA_TIMES:
        return OP2(MULTIPLY, a, b);
    case FORMULA_OVER:
        return OP2(DIVIDE, a, b);
    case FORMULA_REMAINDER: {
        const int times = OP2(DIVIDE, a, b);
        const int whole = with_sign_of(out, times, OP1(FLOOR, OP1(ABS, times)));
        return OP3(FMA, negative(out, whole), b, a);
    }
    case FORMULA_PLUS:
        return OP2(ADD, a, b);
    case FORMULA_MINUS:
        return OP2(SUBTRACT, a, b);
    case FORMULA_AND:
        return OP2(MIN, truth(out, a), truth(out, b));
    case FORMULA_OR:
        return OP2(MAX, truth(out, a), truth(out, b));
    case FORMULA_MIN:
        return OP2(MIN, a, b);
    case FORMULA_MAX:
        return OP2(MAX, a, b);
    case FORMULA_ATAN2:
        return OP2(ATAN2, a, b);
    default:
        return fuzzy_compared(out, kind, a, b);
    }
}

static int hyperbolic(machine_builder *out, formula_kind kind, int a) {
    const int one = NUMBER(1);
    const int half = NUMBER(0.5);
    const int size = OP1(ABS, a);
    const int grown = OP1(EXP, size);
    const int shrunk = OP2(DIVIDE, one, grown);
    const int small = OP2(MULTIPLY, shrunk, shrunk);
    switch (kind) {
    case FORMULA_SINH:
        return with_sign_of(out, a, OP3(SLOPE, grown, shrunk, half));
    case FORMULA_COSH:
        return OP2(MULTIPLY, OP2(ADD, grown, shrunk), half);
    case FORMULA_TANH:
        return with_sign_of(out, a, OP2(DIVIDE, OP2(SUBTRACT, one, small), OP2(ADD, one, small)));
    case FORMULA_ASINH:
        return with_sign_of(out, a, OP1(LOG, OP2(ADD, size, OP1(SQRT, OP3(FMA, a, a, one)))));
    case FORMULA_ACOSH:
        return OP1(LOG, OP2(ADD, a, OP1(SQRT, OP3(FMA, a, a, NUMBER(-1)))));
    default:
        return OP2(MULTIPLY, OP1(LOG, OP2(DIVIDE, OP2(ADD, one, a), OP2(SUBTRACT, one, a))), half);
    }
}

static int of_one(machine_builder *out, formula_kind kind, int a) {
    const int one = NUMBER(1);
    switch (kind) {
    case FORMULA_NEGATE:
        return negative(out, a);
    case FORMULA_NOT:
        return OP2(SUBTRACT, one, truth(out, a));
    case FORMULA_ABS:
        return OP1(ABS, a);
    case FORMULA_CEIL:
        return negative(out, OP1(FLOOR, negative(out, a)));
    case FORMULA_FLOOR:
        return OP1(FLOOR, a);
    case FORMULA_ROUND:
        return with_sign_of(out, a, OP1(FLOOR, OP2(ADD, OP1(ABS, a), NUMBER(0.5))));
    case FORMULA_SQRT:
        return OP1(SQRT, a);
    case FORMULA_EXP:
        return OP1(EXP, a);
    case FORMULA_LOG:
        return OP1(LOG, a);
    case FORMULA_LOG10:
        return OP2(MULTIPLY, OP1(LOG, a), NUMBER(M_LOG10E));
    case FORMULA_LOG1P:
        return OP1(LOG, OP2(ADD, one, a));
    case FORMULA_SIN:
        return OP1(SIN, a);
    case FORMULA_COS:
        return OP1(COS, a);
    case FORMULA_TAN:
        return OP2(DIVIDE, OP1(SIN, a), OP1(COS, a));
    case FORMULA_ATAN:
        return OP2(ATAN2, a, one);
    case FORMULA_ASIN:
    case FORMULA_ACOS: {
        const int other = OP1(SQRT, OP3(FMA, negative(out, a), a, one));
        return kind == FORMULA_ASIN ? OP2(ATAN2, a, other) : OP2(ATAN2, other, a);
    }
    default:
        return hyperbolic(out, kind, a);
    }
}

int fuzzy_formula(const fuzzy_compiler *self, const fuzzy_term *term, int x) {
    machine_builder *out = self->out;
    int values[MAX_FORMULA_PARTS];
    int value = ZERO;
    for (int i = 0; i < term->part_count; values[i++] = value) {
        const formula_part *part = &term->parts[i];
        if (part->kind == FORMULA_NUMBER)
            value = NUMBER(part->number);
        else if (part->kind <= FORMULA_X)
            value = part->kind == FORMULA_X ? x : self->values[part->variable];
        else if (part->kind >= FORMULA_POWER && part->kind < FORMULA_ABS)
            value = of_two(out, part->kind, values[part->left], values[part->right]);
        else
            value = of_one(out, part->kind, values[part->left]);
    }
    return value;
}
