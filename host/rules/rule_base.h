// A fuzzy rule base in memory, whatever file it came from.
#ifndef HOST_RULES_RULE_BASE_H
#define HOST_RULES_RULE_BASE_H

#include "host/base/arena.h"
#include "host/base/text.h"

#define RULES_PI 3.14159265358979323846

enum {
    MAX_RULE_FILE_MIB = 4,
    MAX_FUZZY_VARIABLES = 256,
    MAX_FUZZY_TERMS = 256,       // in one variable
    MAX_TERM_NUMBERS = 2048,     // in one term
    MAX_FORMULA_PARTS = 2048,    // likewise
    MAX_FUZZY_NUMBERS = 1 << 17, // both of those, in all terms
    MAX_FUZZY_BLOCKS = 256,
    MAX_FUZZY_RULES = 4096,      // in all
    MAX_RULE_CLAUSES = 512,      // conditions and conclusions of one rule
    MAX_FUZZY_CLAUSES = 1 << 17, // of all rules
    MAX_RULE_DEPTH = 64,         // of brackets
    MAX_HEDGES = 8,              // in a row
    MAX_FUZZY_NAME = 63,
    MAX_RULE_TICKS = 1000000, // between decisions
};

// Whose meaning a file has. FLL's is fuzzylite's.
typedef enum {
    DIALECT_DETECT,
    DIALECT_FUZZYLITE,
    DIALECT_JFUZZYLOGIC,
    DIALECT_IEC,
} fuzzy_dialect;

// Where something stands in its file, and the comments that go with it, without their marks.
typedef struct {
    int line;
    const char *above, *beside; // each may be null; `above` may have several lines
} fuzzy_place;

// Indices that may be absent count from 1, so that a zeroed struct has none.
typedef struct {
    double value;
    int variable; // whose value it is instead
    int gene;     // that tunes it
} fuzzy_number;

// Each takes the numbers that FLL gives it, in that order.
typedef enum {
    TERM_CONSTANT,
    TERM_LINEAR,
    TERM_FORMULA,
    TERM_SINGLETONS, // pairs of value and degree
    TERM_RAMP,       // from here...
    TERM_RECTANGLE,
    TERM_TRIANGLE,
    TERM_TRAPEZOID,
    TERM_BINARY,
    TERM_POINTS, // ...to here, sets have straight sides
    TERM_S,
    TERM_Z,
    TERM_PI,
    TERM_CONCAVE,
    TERM_ARC,
    TERM_SEMI_ELLIPSE,
    TERM_COSINE,
    TERM_SPIKE, // from here on, sets have tails that fall exponentially and never end
    TERM_BELL,
    TERM_GAUSSIAN,
    TERM_GAUSSIAN_PRODUCT,
    TERM_SIGMOID,
    TERM_SIGMOID_DIFFERENCE,
    TERM_SIGMOID_PRODUCT,
} term_shape;

typedef enum {
    FORMULA_NUMBER,
    FORMULA_VARIABLE,
    FORMULA_X, // the value whose membership is asked for
    FORMULA_NEGATE,
    FORMULA_NOT,
    FORMULA_POWER, // from here...
    FORMULA_TIMES,
    FORMULA_OVER,
    FORMULA_REMAINDER,
    FORMULA_PLUS,
    FORMULA_MINUS,
    FORMULA_AND,
    FORMULA_OR, // ...to here they stand between their operands
    FORMULA_GT,
    FORMULA_GE,
    FORMULA_EQ,
    FORMULA_NEQ,
    FORMULA_LE,
    FORMULA_LT,
    FORMULA_MIN,
    FORMULA_MAX,
    FORMULA_ATAN2,
    FORMULA_ABS, // from here on they take one operand
    FORMULA_CEIL,
    FORMULA_FLOOR,
    FORMULA_ROUND,
    FORMULA_SQRT,
    FORMULA_EXP,
    FORMULA_LOG,
    FORMULA_LOG10,
    FORMULA_LOG1P,
    FORMULA_SIN,
    FORMULA_COS,
    FORMULA_TAN,
    FORMULA_ASIN,
    FORMULA_ACOS,
    FORMULA_ATAN,
    FORMULA_SINH,
    FORMULA_COSH,
    FORMULA_TANH,
    FORMULA_ASINH,
    FORMULA_ACOSH,
    FORMULA_ATANH,
} formula_kind;

typedef struct {
    formula_kind kind;
    double number;
    int variable;
    int left, right; // earlier parts of the same formula
} formula_part;

typedef struct {
    const char *name;
    fuzzy_place place;
    term_shape shape;
    fuzzy_number *numbers;
    int number_count;
    double height;
    formula_part *parts; // the last is the whole formula
    int part_count;
} fuzzy_term;

// Ways to say "and".
typedef enum {
    AND_MINIMUM,
    AND_PRODUCT,
    AND_BOUNDED,
    AND_DRASTIC,
    AND_NILPOTENT,
    AND_HAMACHER,
    AND_EINSTEIN,
} fuzzy_and;

// Ways to say "or". The first six are those that jFuzzyLogic pairs with the first six above.
typedef enum {
    OR_MAXIMUM,
    OR_ALGEBRAIC,
    OR_BOUNDED,
    OR_DRASTIC,
    OR_NILPOTENT,
    OR_EINSTEIN,
    OR_HAMACHER,
    OR_NORMALIZED,
    OR_SUM,
} fuzzy_or;

typedef enum {
    DEFUZZIFY_AVERAGE,
    DEFUZZIFY_SUM,
    DEFUZZIFY_CENTROID, // from here on they sweep the range
    DEFUZZIFY_BISECTOR,
    DEFUZZIFY_FIRST_MAXIMUM,
    DEFUZZIFY_LAST_MAXIMUM,
    DEFUZZIFY_MEAN_MAXIMUM,
} fuzzy_defuzzifier;

// What value a set stands for in a weighted average or sum.
typedef enum {
    WEIGHTED_AUTOMATIC,
    WEIGHTED_SUGENO,
    WEIGHTED_TSUKAMOTO,
} weighted_kind;

typedef struct {
    const char *name, *description;
    fuzzy_place place, body; // FCL declares a variable, and gives its terms later
    bool is_output, disabled;
    double low, high;     // infinite if it has no range
    bool has_empty_range; // which counts as none
    bool lock_range;
    fuzzy_term *terms;
    int term_count;
    // The rest is an output's.
    fuzzy_or aggregation;
    fuzzy_defuzzifier defuzzifier;
    weighted_kind weighted;
    int resolution;  // as the file states it, or 0; only other programs use it
    double fallback; // its value when no rule fires
    bool lock_previous;
    bool has_aggregation, has_defuzzifier; // whether the file says
} fuzzy_variable;

typedef enum {
    HEDGE_NOT,
    HEDGE_VERY,
    HEDGE_SOMEWHAT,
    HEDGE_EXTREMELY,
    HEDGE_SELDOM,
} fuzzy_hedge;

#define ANY_TERM (-1)

// "VARIABLE is HEDGES TERM".
typedef struct {
    int variable, term;
    unsigned char hedges[MAX_HEDGES]; // as written, so the last acts first
    int hedge_count;
    int gene; // that chooses a conclusion's term
} fuzzy_clause;

typedef enum {
    CONDITION_IS,
    CONDITION_AND,
    CONDITION_OR,
} condition_kind;

typedef struct {
    condition_kind kind;
    fuzzy_clause clause; // of CONDITION_IS
    int left, right;     // of the others: earlier conditions of the same rule
    bool negated;        // likewise
} fuzzy_condition;

typedef struct {
    const char *label; // after FCL's RULE; else null
    fuzzy_place place;
    fuzzy_condition *conditions; // the last is the whole "if"
    int condition_count;
    fuzzy_clause *conclusions;
    int conclusion_count;
    fuzzy_number weight;
} fuzzy_rule;

// Which of a block's rules fire.
typedef enum {
    ACTIVATE_ALL,
    ACTIVATE_FIRST, // `count` of those with at least `degree`
    ACTIVATE_LAST,
    ACTIVATE_HIGHEST, // `count`
    ACTIVATE_LOWEST,
    ACTIVATE_THRESHOLD, // those that stand in `comparison` to `degree`
    ACTIVATE_PROPORTIONAL,
} fuzzy_activation;

typedef struct {
    const char *name, *description;
    fuzzy_place place;
    bool disabled;
    fuzzy_and conjunction, implication;
    fuzzy_or disjunction;
    fuzzy_activation activation;
    int count;
    double degree;
    formula_kind comparison;
    fuzzy_rule *rules;
    int rule_count;
} fuzzy_block;

typedef struct {
    const char *file, *name, *description;
    fuzzy_place place, end;
    bool is_fcl;
    fuzzy_dialect dialect;
    bool names_dialect; // in a comment
    int decision_ticks; // likewise, or 0. Only rule_base_export writes it.
    fuzzy_variable *variables;
    int variable_count;
    fuzzy_block *blocks;
    int block_count;
} rule_base;

// By fuzzy_dialect, and null-ended.
extern const char *const dialect_names[];
// A null name gives DIALECT_DETECT.
stampede_status dialect_find(const char *name, fuzzy_dialect *dialect, stampede_error *error);

// Reads FLL or FCL, whichever `content` is. What it cannot run it refuses, by name and line.
// `dialect` concerns only FCL. `file` must outlive the rule base.
stampede_status rule_base_read(arena *pool, const char *file, const char *content,
                               fuzzy_dialect dialect, rule_base *base, stampede_error *error);
// The copy shares only strings and formulas with the original.
stampede_status rule_base_copy(arena *pool, const rule_base *original, rule_base *copy,
                               stampede_error *error);
// Rewrites a rule base so that it means the same in another language or dialect, or refuses by name
// and line. Adds a line to `warnings` for each small thing that cannot be carried over.
stampede_status rule_base_convert(arena *pool, rule_base *base, bool to_fcl, fuzzy_dialect dialect,
                                  text *warnings, stampede_error *error);
// In its own language and dialect, with its comments.
void rule_base_write(const rule_base *base, text *out);
// The same, with a last line by which stamp_holds knows that nobody has edited it.
void rule_base_export(const rule_base *base, text *out);

// As error_at, with the rule base's file and a line of it.
static inline stampede_status rule_base_at(stampede_status status, stampede_error *error,
                                           const rule_base *base, int line) {
    return error_at_line(status, error, base->file, line > 0 ? line : 1);
}

// Each gives an index, or -1. Letter case counts only between names that differ in nothing else.
int variable_find(const rule_base *base, const char *name);
int term_find(const fuzzy_variable *variable, const char *name);

bool term_is_straight(const fuzzy_term *term);
// Whether one of its numbers is a variable's value.
bool term_moves(const fuzzy_term *term);
// Whether the term's number `index` is a place on its variable's axis.
bool term_number_is_corner(const fuzzy_term *term, int index);

// These write in the rule base's language, without a line's end.
void term_write(const rule_base *base, const fuzzy_term *term, text *out);
void rule_write(const rule_base *base, const fuzzy_rule *rule, text *out);
// "if ...", without "then".
void rule_write_conditions(const rule_base *base, const fuzzy_rule *rule, text *out);

#endif
