// Turns a rule base into a program of the register machine.
#ifndef HOST_CONTROLLERS_FUZZY_PROGRAM_H
#define HOST_CONTROLLERS_FUZZY_PROGRAM_H

#include "host/controllers/ports.h"
#include "host/controllers/program/builder.h"
#include "host/rules/rule_base.h"

// What an action takes: an output's value, or how committed the rules are to one of its terms.
typedef struct {
    int variable, term; // ANY_TERM for the value
} fuzzy_action;

// In place of a variable: how strongly the rule numbered `term` fires, counted through all blocks.
#define RULE_DEGREE (-1)

// With a `gene_count` of 0 every number and conclusion is taken as it stands.
stampede_status fuzzy_compile(arena *pool, const rule_base *base, int gene_count,
                              const fuzzy_action *actions, int action_count,
                              machine_program *program, stampede_error *error);

// stored.c: a controller file acts by the program that it holds, whatever its text would compile to
// today. If `group` holds another than `program`, which has no genes, this takes it and sets
// *differs.
stampede_status fuzzy_restore(arena *pool, const archive *store, const char *group,
                              const fuzzy_action *actions, machine_program *program, bool *differs,
                              stampede_error *error);

// ---- Looks inside a rule base on the host, with the arithmetic that its controller has.

// It lives in the pool that it was made in.
typedef struct {
    machine_table table;
    int input_count, result_count;
    float *registers, *results;
} fuzzy_probe;

// Takes the input variables in their order, and gives how strongly each rule fires, block by block.
stampede_status fuzzy_probe_rules(arena *pool, const rule_base *base, fuzzy_probe *probe,
                                  stampede_error *error);
// Takes a value, and gives its membership of the term, in which any variable counts as 0.
stampede_status fuzzy_probe_term(arena *pool, const rule_base *base, const fuzzy_term *term,
                                 fuzzy_probe *probe, stampede_error *error);

// The results last until the next call.
const float *fuzzy_probe_run(const fuzzy_probe *probe, const float *inputs);

#endif
