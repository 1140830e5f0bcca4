// The vocabulary of FLL and FCL.
#include "host/base/suggest.h"
#include "host/rules/syntax.h"

const char *const dialect_names[] = {"auto", "fuzzylite", "jfuzzylogic", "iec", NULL};

const spelling shape_words[] = {
    [TERM_CONSTANT] = {"Constant"},
    [TERM_LINEAR] = {"Linear"},
    [TERM_FORMULA] = {"Function", NULL, "FUNCTION"},
    [TERM_SINGLETONS] = {"SINGLETONS", NULL, "SINGLETONS"},
    [TERM_RAMP] = {"Ramp"},
    [TERM_RECTANGLE] = {"Rectangle"},
    [TERM_TRIANGLE] = {"Triangle", NULL, "TRIAN"},
    [TERM_TRAPEZOID] = {"Trapezoid", NULL, "TRAPE"},
    [TERM_BINARY] = {"Binary"},
    [TERM_POINTS] = {"Discrete"},
    [TERM_S] = {"SShape"},
    [TERM_Z] = {"ZShape"},
    [TERM_PI] = {"PiShape"},
    [TERM_CONCAVE] = {"Concave"},
    [TERM_ARC] = {"Arc"},
    [TERM_SEMI_ELLIPSE] = {"SemiEllipse"},
    [TERM_COSINE] = {"Cosine", NULL, "COSINE"},
    [TERM_SPIKE] = {"Spike"},
    [TERM_BELL] = {"Bell", NULL, "GBELL"},
    [TERM_GAUSSIAN] = {"Gaussian", NULL, "GAUSS"},
    [TERM_GAUSSIAN_PRODUCT] = {"GaussianProduct", NULL, "GAUSS2"},
    [TERM_SIGMOID] = {"Sigmoid", NULL, "SIGM"},
    [TERM_SIGMOID_DIFFERENCE] = {"SigmoidDifference", NULL, "DSIGM"},
    [TERM_SIGMOID_PRODUCT] = {"SigmoidProduct"},
    {0},
};

const spelling and_words[] = {
    [AND_MINIMUM] = {"Minimum", "MIN", "MIN"},
    [AND_PRODUCT] = {"AlgebraicProduct", "PROD", "PROD"},
    [AND_BOUNDED] = {"BoundedDifference", "BDIF", "BDIF"},
    [AND_DRASTIC] = {"DrasticProduct", "DPROD", "DMIN"},
    [AND_NILPOTENT] = {"NilpotentMinimum", "NMIN", "NIPMIN"},
    [AND_HAMACHER] = {"HamacherProduct", "HPROD", "HAMACHER"},
    [AND_EINSTEIN] = {"EinsteinProduct", "EPROD"},
    {0},
};

const spelling or_words[] = {
    [OR_MAXIMUM] = {"Maximum", "MAX", "MAX"},
    [OR_ALGEBRAIC] = {"AlgebraicSum", "ASUM", "ASUM", "PROBOR"},
    [OR_BOUNDED] = {"BoundedSum", "BSUM", "BSUM"},
    [OR_DRASTIC] = {"DrasticSum", "DSUM", "DMAX"},
    [OR_NILPOTENT] = {"NilpotentMaximum", "NMAX", "NIPMAX"},
    [OR_EINSTEIN] = {"EinsteinSum", "ESUM", "EINSTEIN"},
    [OR_HAMACHER] = {"HamacherSum", "HSUM"},
    [OR_NORMALIZED] = {"NormalizedSum", "NSUM", "NSUM"},
    [OR_SUM] = {"UnboundedSum", NULL, "SUM"},
    {0},
};

const spelling defuzzifier_words[] = {
    [DEFUZZIFY_AVERAGE] = {"WeightedAverage", "COGS", "COGS", "COGF"},
    [DEFUZZIFY_SUM] = {"WeightedSum", "COGSS"},
    [DEFUZZIFY_CENTROID] = {"Centroid", "COG", "COG"},
    [DEFUZZIFY_BISECTOR] = {"Bisector", "COA", "COA"},
    [DEFUZZIFY_FIRST_MAXIMUM] = {"SmallestOfMaximum", "LM", "LM"},
    [DEFUZZIFY_LAST_MAXIMUM] = {"LargestOfMaximum", "RM", "RM"},
    [DEFUZZIFY_MEAN_MAXIMUM] = {"MeanOfMaximum", "MM", "MM", "MOM"},
    {0},
};

const spelling weighted_words[] = {{"Automatic"}, {"TakagiSugeno"}, {"Tsukamoto"}, {0}};

const spelling activation_words[] = {
    {"General", .other = "none"},
    {"First"},
    {"Last"},
    {"Highest"},
    {"Lowest"},
    {"Threshold"},
    {"Proportional"},
    {0},
};

const spelling hedge_words[] = {{"not", NULL, "NOT"}, {"very"},   {"somewhat"},
                                {"extremely"},        {"seldom"}, {0}};

const spelling switch_words[] = {{"false"}, {"true"}, {0}};

// A comparison's `other` is its sign in FLL's Threshold. No token is a blank.
const spelling formula_words[] = {
    [FORMULA_NUMBER] = {" ", NULL, " "},
    [FORMULA_VARIABLE] = {" ", NULL, " "},
    [FORMULA_X] = {" "},
    [FORMULA_NEGATE] = {"~", NULL, "0 - "},
    [FORMULA_NOT] = {"!"},
    [FORMULA_POWER] = {"^", NULL, "^", "pow"},
    [FORMULA_TIMES] = {"*", NULL, "*"},
    [FORMULA_OVER] = {"/", NULL, "/"},
    [FORMULA_REMAINDER] = {"%", NULL, "%", "fmod"},
    [FORMULA_PLUS] = {"+", NULL, "+"},
    [FORMULA_MINUS] = {"-", NULL, "-"},
    [FORMULA_AND] = {"and"},
    [FORMULA_OR] = {"or"},
    [FORMULA_GT] = {"gt", .other = ">"},
    [FORMULA_GE] = {"ge", .other = ">="},
    [FORMULA_EQ] = {"eq", .other = "=="},
    [FORMULA_NEQ] = {"neq", .other = "!="},
    [FORMULA_LE] = {"le", .other = "<="},
    [FORMULA_LT] = {"lt", .other = "<"},
    [FORMULA_MIN] = {"min"},
    [FORMULA_MAX] = {"max"},
    [FORMULA_ATAN2] = {"atan2"},
    [FORMULA_ABS] = {"fabs", NULL, "ABS"},
    [FORMULA_CEIL] = {"ceil"},
    [FORMULA_FLOOR] = {"floor"},
    [FORMULA_ROUND] = {"round"},
    [FORMULA_SQRT] = {"sqrt"},
    [FORMULA_EXP] = {"exp", NULL, "EXP"},
    [FORMULA_LOG] = {"log", NULL, "LN"},
    [FORMULA_LOG10] = {"log10", NULL, "LOG"},
    [FORMULA_LOG1P] = {"log1p"},
    [FORMULA_SIN] = {"sin", NULL, "SIN"},
    [FORMULA_COS] = {"cos", NULL, "COS"},
    [FORMULA_TAN] = {"tan", NULL, "TAN"},
    [FORMULA_ASIN] = {"asin"},
    [FORMULA_ACOS] = {"acos"},
    [FORMULA_ATAN] = {"atan"},
    [FORMULA_SINH] = {"sinh"},
    [FORMULA_COSH] = {"cosh"},
    [FORMULA_TANH] = {"tanh"},
    [FORMULA_ASINH] = {"asinh"},
    [FORMULA_ACOSH] = {"acosh"},
    [FORMULA_ATANH] = {"atanh"},
    {0},
};

int spelling_find(const spelling *table, const char *word) {
    for (int row = 0; table[row].fll; row++) {
        const char *const names[] = {table[row].fll, table[row].fuzzylite, table[row].jfuzzylogic,
                                     table[row].other};
        for (int i = 0; i < COUNT_OF(names); i++) {
            if (names[i] && same_name(names[i], word))
                return row;
        }
    }
    return -1;
}

const char *spelling_for(const rule_base *base, const spelling *row) {
    const char *in_fcl = base->dialect == DIALECT_FUZZYLITE ? row->fuzzylite : row->jfuzzylogic;
    return base->is_fcl && in_fcl ? in_fcl : row->fll;
}

int shape_number_count(term_shape shape) {
    switch (shape) {
    case TERM_LINEAR:
    case TERM_FORMULA:
    case TERM_SINGLETONS:
    case TERM_POINTS:
        return 0;
    case TERM_CONSTANT:
        return 1;
    case TERM_TRIANGLE:
    case TERM_BELL:
        return 3;
    case TERM_TRAPEZOID:
    case TERM_PI:
    case TERM_GAUSSIAN_PRODUCT:
    case TERM_SIGMOID_DIFFERENCE:
    case TERM_SIGMOID_PRODUCT:
        return 4;
    default:
        return 2;
    }
}

int shape_number_place(term_shape shape, int index) {
    if (shape == TERM_BELL)
        return (index + 2) % 3;
    const bool swapped =
        shape == TERM_COSINE || shape == TERM_SIGMOID || shape == TERM_SIGMOID_DIFFERENCE;
    return swapped && index < 2 ? 1 - index : index;
}

stampede_status dialect_find(const char *name, fuzzy_dialect *dialect, stampede_error *error) {
    suggestion hint = {.wanted = name};
    for (int i = 0; dialect_names[i]; i++) {
        *dialect = (fuzzy_dialect)i;
        if (!name || same_name(name, dialect_names[i]))
            return STAMPEDE_OK;
        suggestion_offer(&hint, dialect_names[i]);
    }
    return BAD_INPUT(error, "there is no dialect '%.60s'. %s", name, suggestion_remedy(&hint));
}
