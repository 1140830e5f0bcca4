// A fuzzy rule base in memory, whatever file it came from.
#ifndef HOST_FORMATS_RULE_BASE_H
#define HOST_FORMATS_RULE_BASE_H

#include "host/base/arena.h"
#include "host/base/text.h"

enum {
    MAX_FUZZY_VARIABLES = 256,
    MAX_FUZZY_TERMS = 256,  // in one variable
    MAX_FUZZY_RULES = 4096, // in all
    MAX_RULE_WORDS = 2048,
    MAX_RULE_DEPTH = 64, // of brackets
};

typedef enum {
    TERM_CONSTANT,
    TERM_RAMP,
    TERM_RECTANGLE,
    TERM_TRIANGLE,
    TERM_TRAPEZOID,
} term_shape;

typedef struct {
    const char *name;
    term_shape shape;
    float points[4];
} fuzzy_term;

typedef struct {
    const char *name;
    int line;
    bool is_output;
    float low, high; // infinite if the file gives no range
    bool lock_range;
    float fallback; // an output's value when no rule fires
    fuzzy_term *terms;
    int term_count;
} fuzzy_variable;

typedef enum {
    CONDITION_IS,
    CONDITION_AND,
    CONDITION_OR,
} condition_kind;

#define ANY_TERM (-1)

typedef struct {
    condition_kind kind;
    int variable, term; // of CONDITION_IS
    bool negated;
    int left, right; // of the others: earlier conditions of the same rule
} fuzzy_condition;

typedef struct {
    int variable, term;
} fuzzy_conclusion;

typedef struct {
    fuzzy_condition *conditions; // the last is the whole "if"
    int condition_count;
    fuzzy_conclusion *conclusions;
    int conclusion_count;
    float weight;
} fuzzy_rule;

typedef struct {
    const char *name;
    bool product_and;   // a b, not the minimum
    bool algebraic_or;  // a + b - a b, not the maximum
    int first_count;    // if above 0, only so many rules fire: the first with at least...
    float first_degree; // ...this degree
    fuzzy_rule *rules;
    int rule_count;
} fuzzy_block;

// Outputs are weighted averages of constants (zero-order Takagi-Sugeno).
typedef struct {
    const char *name;
    fuzzy_variable *variables;
    int variable_count;
    fuzzy_block *blocks;
    int block_count;
} rule_base;

// Reads fuzzylite's FLL, cutting `content` up. What it cannot run it refuses, by name and line.
stampede_status fll_read(arena *pool, const char *file, char *content, rule_base *base,
                         stampede_error *error);

// `conclusions`, unless null, gives a term for each conclusion in turn, in place of the rules' own.
void fll_write(const rule_base *base, const float *conclusions, text *out);

// Reads "if ... then ...". Messages do not say where.
stampede_status rule_read(arena *pool, const rule_base *base, const char *sentence,
                          fuzzy_rule *rule, stampede_error *error);
void rule_write(const rule_base *base, const fuzzy_rule *rule, const float *conclusions, text *out);

#endif
