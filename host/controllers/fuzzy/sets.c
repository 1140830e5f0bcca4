// Each shape of set, as instructions. Which instructions depends only on the order of a set's
// corners, which tuning keeps.
#include "host/controllers/fuzzy/compiler.h"

int fuzzy_number_of(const fuzzy_compiler *self, fuzzy_number number) {
    if (number.variable)
        return self->values[number.variable - 1];
    if (number.gene && self->use_genes)
        return build_gene(self->out, number.gene - 1);
    return build_constant(self->out, (float)number.value);
}

#define AT(index) fuzzy_number_of(self, term->numbers[index])

static int unit(machine_builder *out, int degree) {
    return OP3(CLAMP, degree, ZERO, NUMBER(1));
}

static bool is_sheer(fuzzy_number foot, fuzzy_number top) {
    return !foot.variable && !top.variable &&
           !isfinite(1.0f / ((float)top.value - (float)foot.value));
}

// One side of a set: 0 at number `foot` and 1 at number `top`, and not held within those.
static int side(const fuzzy_compiler *self, const fuzzy_term *term, int foot, int top, bool rises,
                int x) {
    machine_builder *out = self->out;
    if (isinf(term->numbers[foot].value) || is_sheer(term->numbers[foot], term->numbers[top]))
        return rises ? OP2(AT_LEAST, x, AT(foot)) : OP2(AT_LEAST, AT(foot), x);
    // The slope is rounded up where need be: a top that fell short of 1 would leave "not" firing.
    const int width = OP2(SUBTRACT, AT(top), AT(foot));
    const int slope = OP2(DIVIDE, NUMBER(1), width);
    const int reaches = OP2(AT_LEAST, OP2(MULTIPLY, width, slope), NUMBER(1));
    return OP3(SLOPE, x, AT(foot),
               OP3(CHOOSE, reaches, slope, OP2(MULTIPLY, slope, NUMBER(1.0 + 0x1p-23))));
}

static int hill(const fuzzy_compiler *self, const fuzzy_term *term, int x) {
    machine_builder *out = self->out;
    const int last = term->number_count - 1;
    const int inward = term->shape == TERM_RECTANGLE ? 0 : 1;
    const int left = side(self, term, 0, inward, true, x);
    const int right = side(self, term, last, last - inward, false, x);
    // A side that is NaN, from an infinite x or a width that a variable has closed, must count as
    // 0.
    return unit(out, OP2(MIN, left, right));
}

// Where two points share a value the first counts, but for fuzzylite at the very end.
static int through_points(const fuzzy_compiler *self, const fuzzy_term *term, int x) {
    machine_builder *out = self->out;
    int degree = OP3(CHOOSE, OP2(AT_LEAST, x, NUMBER(-INFINITY)), AT(1), ZERO);
    for (int i = 2; i < term->number_count; i += 2) {
        if (AT(i + 1) == AT(i - 1))
            continue;
        if (is_sheer(term->numbers[i - 2], term->numbers[i])) {
            const bool closed =
                i + 2 == term->number_count && self->base->dialect == DIALECT_FUZZYLITE;
            degree = OP3(CHOOSE, closed ? OP2(AT_LEAST, x, AT(i)) : OP2(ABOVE, x, AT(i)), AT(i + 1),
                         degree);
            continue;
        }
        const int along = unit(out, side(self, term, i - 2, i, true, x));
        degree = OP3(CHOOSE, along, OP3(FMA, along, OP2(SUBTRACT, AT(i + 1), AT(i - 1)), AT(i - 1)),
                     degree);
    }
    return degree;
}

// As in jFuzzyLogic, the first and the last go on to the ends of the axis.
static int at_points(const fuzzy_compiler *self, const fuzzy_term *term, int x) {
    machine_builder *out = self->out;
    int degree = ZERO;
    for (int i = term->number_count - 2; i >= 0; i -= 2) {
        const int reached = OP2(AT_LEAST, x, i == 0 ? NUMBER(-INFINITY) : AT(i));
        const int within = OP2(AT_LEAST, i + 2 == term->number_count ? NUMBER(INFINITY) : AT(i), x);
        degree = OP3(CHOOSE, OP2(MIN, reached, within), AT(i + 1), degree);
    }
    return degree;
}

static int eased(const fuzzy_compiler *self, const fuzzy_term *term, int foot, int top, int x) {
    return fuzzy_hedged(self->out, HEDGE_EXTREMELY,
                        unit(self->out, side(self, term, foot, top, foot < top, x)));
}

// 1 / (1 + e^power), which stays clear of denormals.
static int logistic(machine_builder *out, int power) {
    return OP2(DIVIDE, NUMBER(1), OP2(ADD, NUMBER(1), OP1(EXP, OP2(MIN, power, NUMBER(80)))));
}

static int sigmoid(machine_builder *out, int middle, int slope, int x) {
    return logistic(out, OP3(SLOPE, middle, x, slope));
}

// (x - centre) * scale / width.
static int scaled(machine_builder *out, int x, int centre, double scale, int width) {
    return OP3(SLOPE, x, centre, OP2(DIVIDE, NUMBER(scale), width));
}

static int log_gaussian(machine_builder *out, int mean, int deviation, int x) {
    const int away = scaled(out, x, mean, M_SQRT1_2, deviation);
    return OP3(SLOPE, ZERO, away, away);
}

static int gaussian(machine_builder *out, int mean, int deviation, int x) {
    return OP1(EXP, log_gaussian(out, mean, deviation, x));
}

static int bell_power(const fuzzy_compiler *self, const fuzzy_term *term, int x) {
    machine_builder *out = self->out;
    const int away = OP1(LOG, OP1(ABS, scaled(out, x, AT(0), 1.0, AT(1))));
    return OP2(MULTIPLY, away, OP2(ADD, AT(2), AT(2)));
}

static int curved(const fuzzy_compiler *self, const fuzzy_term *term, int x) {
    machine_builder *out = self->out;
    switch (term->shape) {
    case TERM_CONCAVE: {
        const int short_by = OP2(DIVIDE, OP2(SUBTRACT, AT(1), x), OP2(SUBTRACT, AT(1), AT(0)));
        return OP2(DIVIDE, NUMBER(1), OP2(ADD, NUMBER(1), OP2(MAX, ZERO, short_by)));
    }
    case TERM_ARC:
    case TERM_SEMI_ELLIPSE: {
        const bool rises = term->numbers[0].value < term->numbers[1].value;
        const int along = unit(out, side(self, term, 0, 1, rises, x));
        const int radii = OP2(MULTIPLY, along, NUMBER(term->shape == TERM_ARC ? 1 : 2));
        return OP1(SQRT, OP2(MULTIPLY, radii, OP2(SUBTRACT, NUMBER(2), radii)));
    }
    case TERM_COSINE: {
        const int angle = OP1(ABS, scaled(out, x, AT(0), RULES_PI, AT(1)));
        const int root = OP1(COS, angle);
        return OP3(CHOOSE, OP2(ABOVE, NUMBER(RULES_PI / 2 - 1e-6), angle),
                   OP2(MULTIPLY, root, root), ZERO);
    }
    case TERM_SPIKE:
        return OP1(EXP, OP2(SUBTRACT, ZERO, OP1(ABS, scaled(out, x, AT(0), 10.0, AT(1)))));
    case TERM_BELL:
        return logistic(out, bell_power(self, term, x));
    case TERM_GAUSSIAN:
        return gaussian(out, AT(0), AT(1), x);
    case TERM_GAUSSIAN_PRODUCT:
        return OP2(MULTIPLY, gaussian(out, AT(0), AT(1), OP2(MIN, AT(0), x)),
                   gaussian(out, AT(2), AT(3), OP2(MAX, AT(2), x)));
    case TERM_SIGMOID:
        return sigmoid(out, AT(0), AT(1), x);
    case TERM_SIGMOID_DIFFERENCE: {
        // Where both are near 1, their complements keep the digits of the gap.
        const int first = OP3(SLOPE, AT(0), x, AT(1));
        const int sign = OP3(CHOOSE, first, NUMBER(1), NUMBER(-1));
        const int second = logistic(out, OP2(MULTIPLY, OP3(SLOPE, AT(3), x, AT(2)), sign));
        const int gap = OP3(SLOPE, logistic(out, OP1(ABS, first)), second, sign);
        return self->base->dialect == DIALECT_FUZZYLITE ? OP1(ABS, gap) : gap;
    }
    default:
        return OP2(MULTIPLY, sigmoid(out, AT(0), AT(1), x), sigmoid(out, AT(3), AT(2), x));
    }
}

static int linear(const fuzzy_compiler *self, const fuzzy_term *term) {
    machine_builder *out = self->out;
    int sum = ZERO;
    int used = 0;
    for (int i = 0; i < self->base->variable_count; i++) {
        if (self->base->variables[i].is_output)
            continue;
        if (term->numbers[used].value != 0.0)
            sum = OP3(FMA, self->values[i], AT(used), sum);
        used++;
    }
    return used < term->number_count ? OP2(ADD, sum, AT(used)) : sum;
}

static int full_membership(const fuzzy_compiler *self, const fuzzy_term *term, int x) {
    machine_builder *out = self->out;
    const bool rises = term->number_count > 1 && term->numbers[0].value < term->numbers[1].value;
    switch (term->shape) {
    case TERM_CONSTANT:
        return AT(0);
    case TERM_LINEAR:
        return linear(self, term);
    case TERM_FORMULA:
        return fuzzy_formula(self, term, x);
    case TERM_SINGLETONS:
        return at_points(self, term, x);
    case TERM_RAMP:
        return unit(out, side(self, term, 0, 1, rises, x));
    case TERM_RECTANGLE:
    case TERM_TRIANGLE:
    case TERM_TRAPEZOID:
        return hill(self, term, x);
    case TERM_BINARY:
        return side(self, term, 0, 0, rises, x);
    case TERM_POINTS:
        return through_points(self, term, x);
    case TERM_S:
        return eased(self, term, 0, 1, x);
    case TERM_Z:
        return eased(self, term, 1, 0, x);
    case TERM_PI:
        return OP2(MULTIPLY, eased(self, term, 0, 1, x), eased(self, term, 3, 2, x));
    default:
        return unit(out, curved(self, term, x));
    }
}

int fuzzy_membership(const fuzzy_compiler *self, const fuzzy_term *term, int x) {
    machine_builder *out = self->out;
    return OP2(MULTIPLY, full_membership(self, term, x), NUMBER(term->height));
}

// The logarithm of `logistic`.
static int log_logistic(machine_builder *out, int power) {
    const int near = OP1(LOG, logistic(out, OP2(SUBTRACT, ZERO, OP1(ABS, power))));
    return OP2(SUBTRACT, near, OP2(MAX, ZERO, power));
}

// The logarithm of a membership, where that is faint.
static int log_tail(const fuzzy_compiler *self, const fuzzy_term *term, int x) {
    machine_builder *out = self->out;
    switch (term->shape) {
    case TERM_SPIKE:
        return OP2(SUBTRACT, ZERO, OP1(ABS, scaled(out, x, AT(0), 10.0, AT(1))));
    case TERM_BELL:
        return OP2(SUBTRACT, ZERO, bell_power(self, term, x));
    case TERM_GAUSSIAN:
        return log_gaussian(out, AT(0), AT(1), x);
    case TERM_GAUSSIAN_PRODUCT:
        return OP2(ADD, log_gaussian(out, AT(0), AT(1), OP2(MIN, AT(0), x)),
                   log_gaussian(out, AT(2), AT(3), OP2(MAX, AT(2), x)));
    case TERM_SIGMOID:
        return OP3(SLOPE, x, AT(0), AT(1));
    case TERM_SIGMOID_PRODUCT:
        return OP2(ADD, log_logistic(out, OP3(SLOPE, AT(0), x, AT(1))),
                   log_logistic(out, OP3(SLOPE, AT(3), x, AT(2))));
    default: { // the greater of a difference's two sigmoids, where both are faint
        const int first = OP3(SLOPE, x, AT(0), AT(1));
        const int greater = self->base->dialect == DIALECT_FUZZYLITE
                                ? OP2(MAX, first, OP3(SLOPE, x, AT(3), AT(2)))
                                : first;
        return OP3(CHOOSE, OP2(ABOVE, NUMBER(-50), greater), greater, NUMBER(-INFINITY));
    }
    }
}

// 1 less a membership of full height, with its digits where that is near 1.
static int shortfall(const fuzzy_compiler *self, const fuzzy_term *term, int x, int plain) {
    machine_builder *out = self->out;
    if (term->shape == TERM_BELL || term->shape == TERM_SIGMOID)
        return logistic(out, log_tail(self, term, x));
    if (term->shape > TERM_GAUSSIAN_PRODUCT)
        return plain;
    const int power = OP2(SUBTRACT, ZERO, log_tail(self, term, x));
    return OP3(CHOOSE, OP2(ABOVE, NUMBER(3e-4), power), power, plain);
}

wide_degree fuzzy_wide_membership(const fuzzy_compiler *self, const fuzzy_term *term, int x) {
    machine_builder *out = self->out;
    const int degree = fuzzy_membership(self, term, x);
    if (term->shape < TERM_SPIKE)
        return fuzzy_widened(self, degree, ZERO);
    const int logarithm = OP2(ADD, log_tail(self, term, x), OP1(LOG, NUMBER(term->height)));
    wide_degree wide = fuzzy_widened(
        self, degree, unit(out, OP1(EXP, OP2(MULTIPLY, logarithm, NUMBER(1.0 / 16)))));
    if (term->height == 1.0)
        wide.rest = OP3(CHOOSE, OP2(ABOVE, degree, NUMBER(0.999)),
                        shortfall(self, term, x, wide.rest), wide.rest);
    return wide;
}

// A set that only rises or only falls stands for the value at which it has the degree (Tsukamoto).
int fuzzy_stand_in(const fuzzy_compiler *self, const fuzzy_variable *output, const fuzzy_term *term,
                   wide_degree wide) {
    machine_builder *out = self->out;
    const int degree = wide.degree;
    if (output->weighted == WEIGHTED_SUGENO || term->shape < TERM_RAMP)
        return fuzzy_membership(self, term, degree);
    const int one = NUMBER(1);
    const int share = OP2(MULTIPLY, degree, NUMBER(1.0 / term->height));
    const int span = OP2(SUBTRACT, AT(1), AT(0));
    switch (term->shape) {
    case TERM_RAMP:
        return OP3(FMA, share, span, AT(0));
    case TERM_S:
        return OP3(FMA, fuzzy_hedged(out, HEDGE_SELDOM, share), span, AT(0));
    case TERM_Z:
        return OP2(SUBTRACT, AT(1), OP2(MULTIPLY, fuzzy_hedged(out, HEDGE_SELDOM, share), span));
    case TERM_ARC: {
        const int short_by =
            OP1(SQRT, OP2(MULTIPLY, OP2(SUBTRACT, one, share), OP2(ADD, one, share)));
        return OP2(SUBTRACT, AT(1), OP2(MULTIPLY, short_by, span));
    }
    case TERM_CONCAVE:
        return OP2(SUBTRACT, OP2(ADD, AT(1), span), OP2(DIVIDE, span, share));
    case TERM_SIGMOID: { // it never reaches its height, for which the range's end stands
        const int rest =
            self->has_tails && term->height == 1.0 ? wide.rest : OP2(SUBTRACT, one, share);
        const int odds = OP2(DIVIDE, share, rest);
        return OP3(CHOOSE, OP2(ABOVE, NUMBER(1e-30), OP1(ABS, rest)),
                   NUMBER(term->numbers[1].value >= 0.0 ? output->high : output->low),
                   OP2(ADD, AT(0), OP2(DIVIDE, OP1(LOG, odds), AT(1))));
    }
    default:
        return fuzzy_membership(self, term, degree);
    }
}
