// What the parts of fuzzy_compile share. An int that is not a count or an index is a builder's
// value.
#ifndef HOST_CONTROLLERS_FUZZY_COMPILER_H
#define HOST_CONTROLLERS_FUZZY_COMPILER_H

#include "host/controllers/fuzzy/program.h"

// A fainter degree counts as 0, so that no result rests on denormals. See faint.c.
#define LEAST_DEGREE 1.0e-25f

// A degree, with what a float loses of it near 0 and near 1. The other two are ZERO unless the
// compiler `has_tails`.
typedef struct {
    int degree;
    int root; // its 16th root
    int rest; // 1 less the degree
} wide_degree;

// One conclusion of one rule.
typedef struct {
    int degree;
    int term; // the value that is its index
    fuzzy_and implication;
    int root, rest; // of the degree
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
    machine_builder *out;
    const rule_base *base;
    bool use_genes;
    bool gated;     // whether each degree is held to LEAST_DEGREE, or only their sum
    bool has_tails; // on its inputs' sets.
    int values[MAX_FUZZY_VARIABLES];
    firing_list firings[MAX_FUZZY_VARIABLES];
} fuzzy_compiler;

// logic.c
int fuzzy_both(machine_builder *out, fuzzy_and how, int a, int b);
int fuzzy_either(machine_builder *out, fuzzy_or how, int a, int b);
int fuzzy_hedged(machine_builder *out, fuzzy_hedge hedge, int degree);
// 1 or 0. Values that differ only by rounding count as equal.
int fuzzy_compared(machine_builder *out, formula_kind how, int a, int b);
int fuzzy_formula(const fuzzy_compiler *self, const fuzzy_term *term, int x);

// sets.c
int fuzzy_number_of(const fuzzy_compiler *self, fuzzy_number number);
int fuzzy_membership(const fuzzy_compiler *self, const fuzzy_term *term, int x);
// The value that a term stands for in a weighted average, given its rule's degree.
int fuzzy_stand_in(const fuzzy_compiler *self, const fuzzy_variable *output, const fuzzy_term *term,
                   wide_degree wide);
wide_degree fuzzy_wide_membership(const fuzzy_compiler *self, const fuzzy_term *term, int x);

// faint.c
// `faint` is the root for a degree that is too faint to give it.
wide_degree fuzzy_widened(const fuzzy_compiler *self, int degree, int faint);
wide_degree wide_both(const fuzzy_compiler *self, fuzzy_and how, wide_degree a, wide_degree b);
wide_degree wide_either(const fuzzy_compiler *self, fuzzy_or how, wide_degree a, wide_degree b);
wide_degree wide_hedged(const fuzzy_compiler *self, fuzzy_hedge hedge, wide_degree a);
// The degree where `chosen` is 1, and else 0.
wide_degree wide_chosen(const fuzzy_compiler *self, int chosen, wide_degree a);
// A value that is in the order of the degrees, and above 0 if the degree is.
int wide_rank(const fuzzy_compiler *self, wide_degree a);
// If the strongest of some degrees is faint, raises each by the same factor.
int wide_lifted(const fuzzy_compiler *self, wide_degree a, wide_degree strongest);
// Does so for the rules of an output.
void fuzzy_lift(fuzzy_compiler *self, int output);

// outputs.c
// Gives the one of `by_term` that the firing concludes.
int fuzzy_pick(machine_builder *out, const fuzzy_firing *firing, const int *by_term, int count);
// The degrees of the rules so far that conclude the term, put together.
int fuzzy_commitment(const fuzzy_compiler *self, int output, int term);
// Each gives the output's value, which counts only where *fired is 1.
int fuzzy_weighted(const fuzzy_compiler *self, int output, int *fired);
int fuzzy_swept(fuzzy_compiler *self, int output, int *fired);

#endif
