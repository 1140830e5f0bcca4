// The vocabulary of FLL and FCL.
#include <math.h>
#include <string.h>

#include "host/base/characters.h"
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

// ---- Cuts FLL and FCL into words, and reads the simplest things that words make.

#define BLANKS " \t\n\r\f\v"

enum {
    LOOK_AHEAD = 4
};

static size_t word_length(const char *word) {
    if (strncmp(word, ":=", 2) == 0 || strncmp(word, "..", 2) == 0 || strncmp(word, "**", 2) == 0)
        return 2;
    const bool number = is_digit(word[0]) || word[0] == '.';
    const char *at = word;
    while (is_letter(*at) || is_digit(*at) || (*at == '.' && at[1] != '.') ||
           (number && (*at == '-' || *at == '+') && (at[-1] | 0x20) == 'e' && is_digit(at[1])))
        at++;
    return (size_t)(at - word);
}

// Moves *content on to the next word, and gives its length: 0 at the end.
static size_t find_word(const char **content, bool by_blanks) {
    *content += strspn(*content, BLANKS);
    const size_t length = by_blanks ? strcspn(*content, BLANKS "()") : word_length(*content);
    return length == 0 && **content ? 1 : length;
}

stampede_status words_read(rule_reader *in, const char *content, int line, bool by_blanks) {
    size_t count = 0;
    const char *at = content;
    for (size_t length; (length = find_word(&at, by_blanks)) > 0; at += length)
        count++;
    char *words = arena_take(in->pool, strlen(content) + count, 1);
    rule_token *tokens = arena_take(in->pool, count + LOOK_AHEAD, sizeof *tokens);
    if (!words || !tokens)
        return NO_MEMORY(in->error);
    at = content;
    for (size_t i = 0, comma_until = 0; i < count; i++) {
        const char *blank = at;
        const size_t length = find_word(&at, by_blanks);
        const bool spaced = blank < at;
        for (; blank < at; blank++)
            line += *blank == '\n' ? 1 : 0;
        if (*at == ',' && at > content && is_digit(at[-1]) && is_digit(at[1]))
            comma_until = i + 3;
        tokens[i] = (rule_token){memcpy(words, at, length), line, spaced, i < comma_until};
        words += length + 1;
        at += length;
    }
    for (size_t i = count; i < count + LOOK_AHEAD; i++)
        tokens[i] = (rule_token){"", line};
    in->at = tokens;
    return STAMPEDE_OK;
}

bool word_is(const rule_token *token, const char *word) {
    return same_name(token->word, word);
}

bool word_accept(rule_reader *in, const char *word) {
    const bool found = word_is(in->at, word);
    in->at += found ? 1 : 0;
    return found;
}

stampede_status word_unexpected(const rule_reader *in, const char *wanted) {
    if (in->at->word[0])
        return BAD_INPUT(in->error, "expected %s, but found '%.60s'. Mend or remove it.", wanted,
                         in->at->word);
    return BAD_INPUT(in->error, "expected %s, but found the end of the %s. Complete it.", wanted,
                     in->base->is_fcl ? "file" : "line");
}

stampede_status word_expect(rule_reader *in, const char *word) {
    if (word_accept(in, word))
        return STAMPEDE_OK;
    char quoted[32];
    format_into(quoted, sizeof quoted, "'%s'", word);
    return word_unexpected(in, quoted);
}

// Gives how many tokens the number takes, or 0.
static int scan_number(const rule_token *token, double *number) {
    const bool signed_apart = word_is(token, "-") || word_is(token, "+");
    const char *word = token[signed_apart].word;
    const char *bare = word + (word[0] == '-' || word[0] == '+');
    if (same_name(bare, "nan"))
        *number = NAN;
    else if (same_name(bare, "inf") || same_name(bare, "infinity"))
        *number = word[0] == '-' ? -INFINITY : INFINITY;
    else if (!parse_real(word, number))
        return 0;
    *number = word_is(token, "-") ? -*number : *number;
    return signed_apart ? 2 : 1;
}

bool word_is_number(const rule_token *token) {
    double number;
    return scan_number(token, &number) > 0;
}

stampede_status word_number(rule_reader *in, double *number) {
    const int used = scan_number(in->at, number);
    if (used == 0 && !in->at->word[0])
        return word_unexpected(in, "a number");
    if (used == 0)
        return BAD_INPUT(in->error, "'%.60s' is not a number. Write numbers like -1.5.",
                         in->at->word);
    if (isfinite(*number) && fabs(*number) > 1e30)
        return BAD_INPUT(in->error, "%g is too large. Keep numbers within 1e30.", *number);
    if (fabs(*number) < 1e-30) // no result may rest on denormals
        *number = 0.0;
    in->at += used;
    return STAMPEDE_OK;
}

stampede_status word_name(rule_reader *in, const char **name) {
    *name = in->at->word;
    // After a rule's bracket, a '*' would start a comment.
    if (!is_letter(**name) && !is_digit(**name) && (in->base->is_fcl || strchr("()*", **name)))
        return word_unexpected(in, "a name");
    if (strlen(*name) > MAX_FUZZY_NAME)
        return BAD_INPUT(in->error, "the name '%.60s...' is too long. Use up to %d letters.", *name,
                         MAX_FUZZY_NAME);
    in->at++;
    return STAMPEDE_OK;
}

stampede_status word_choice(rule_reader *in, const spelling *table, const char *role, int *choice) {
    *choice = spelling_find(table, in->at->word);
    if (*choice >= 0) {
        in->at++;
        return STAMPEDE_OK;
    }
    suggestion hint = {.wanted = in->at->word};
    for (const spelling *row = table; row->fll; row++)
        suggestion_offer(&hint, spelling_for(in->base, row));
    return BAD_INPUT(in->error, "'%.60s' is not supported as %s. %s", in->at->word, role,
                     suggestion_remedy(&hint));
}

// A value ends with its line, or with a semicolon.
static bool same_values(const rule_token *a, const rule_token *b) {
    bool has_value = false;
    for (const int a_line = a->line, b_line = b->line;; a++, b++) {
        const bool a_ends = !a->word[0] || word_is(a, ";") || a->line != a_line;
        const bool b_ends = !b->word[0] || word_is(b, ";") || b->line != b_line;
        if (a_ends || b_ends || !word_is(a, b->word))
            return a_ends && b_ends && has_value;
        has_value |= !strchr(":=", a->word[0]);
    }
}

stampede_status setting_note(const rule_reader *in, setting_log *log, const char *key,
                             const rule_token *value) {
    for (int i = 0; i < log->count; i++) {
        if (!same_name(log->keys[i], key))
            continue;
        if (same_values(log->values[i], value))
            return STAMPEDE_OK;
        return BAD_INPUT(in->error, "'%s' is set twice, here and in line %d. Keep one.", key,
                         log->values[i]->line);
    }
    if (log->count < COUNT_OF(log->keys)) {
        log->keys[log->count] = key;
        log->values[log->count++] = value;
    }
    return STAMPEDE_OK;
}
