// What the parts of fuzzy_compile share. An int that is not a count or an index is a builder's
// value.
#ifndef HOST_CONTROLLERS_FUZZY_COMPILER_H
#define HOST_CONTROLLERS_FUZZY_COMPILER_H

#include "host/controllers/fuzzy/program.h"

// One conclusion of one rule.
typedef struct {
    int degree;
    int term; // the value that is its index
    fuzzy_and implication;
} fuzzy_firing;

// A term's commitment, over the first `count` firings of its output.
typedef struct {
    int total, count;
} running_commitment;

typedef struct {
    fuzzy_firing *items;
    int count;
    running_commitment *commitments; // by term
} firing_list;

typedef struct {
    fuzzy_builder *out;
    const rule_base *base;
    bool use_genes;
    float least; // a fainter rule does not fire
    bool gated;  // whether each degree is held to that, or only their sum
    int values[MAX_FUZZY_VARIABLES];
    firing_list firings[MAX_FUZZY_VARIABLES];
} fuzzy_compiler;

// logic.c
int fuzzy_both(fuzzy_builder *out, fuzzy_and how, int a, int b);
int fuzzy_either(fuzzy_builder *out, fuzzy_or how, int a, int b);
int fuzzy_hedged(fuzzy_builder *out, fuzzy_hedge hedge, int degree);
// 1 or 0. Values within a millionth count as equal, as in fuzzylite.
int fuzzy_compared(fuzzy_builder *out, formula_kind how, int a, int b);
// formula.c
int fuzzy_formula(const fuzzy_compiler *self, const fuzzy_term *term, int x);

// sets.c
int fuzzy_number_of(const fuzzy_compiler *self, fuzzy_number number);
int fuzzy_membership(const fuzzy_compiler *self, const fuzzy_term *term, int x);
// The value that a term stands for in a weighted average, given its rule's degree.
int fuzzy_stand_in(const fuzzy_compiler *self, const fuzzy_variable *output, const fuzzy_term *term,
                   int degree);

// outputs.c
// Gives the one of `by_term` that the firing concludes.
int fuzzy_pick(fuzzy_builder *out, const fuzzy_firing *firing, const int *by_term, int count);
// The degrees of the rules so far that conclude the term, put together.
int fuzzy_commitment(const fuzzy_compiler *self, int output, int term);
// Each gives the output's value, which counts only where *fired is 1.
int fuzzy_weighted(const fuzzy_compiler *self, int output, int *fired);
// sweep.c
int fuzzy_swept(fuzzy_compiler *self, int output, int *fired);

#endif
