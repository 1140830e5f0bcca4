// Turns a rule base into the programs that kernels/controllers/fuzzy.h runs.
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

// `setup` runs once for an individual, on its settled genes; with no genes it has nothing to do.
// `decision` is given the senses, the memory, and the results of `setup`. Its own results are each
// action with a NaN replaced, each action as the file's library gives it, and the next memory.
typedef struct {
    fuzzy_table setup, decision;
    int sense_count, memory_count, action_count;
} fuzzy_program;

// With a `gene_count` of 0 every number and conclusion is taken as it stands.
stampede_status fuzzy_compile(arena *pool, const rule_base *base, int gene_count,
                              const fuzzy_action *actions, int action_count, fuzzy_program *program,
                              stampede_error *error);

// controllers/program/stored.c: for controller_kind's `save_program`.
void fuzzy_program_save(const fuzzy_program *program, archive *store, const char *group);
// A controller file acts by the program that it holds, whatever its text would compile to today. If
// `group` holds another than `program`, which has no genes, this takes it and sets *differs.
stampede_status fuzzy_program_restore(arena *pool, const archive *store, const char *group,
                                      const fuzzy_action *actions, fuzzy_program *program,
                                      bool *differs, stampede_error *error);

// controllers/program/source.c: for controller_kind's `emit_tables` and `emit`.
void fuzzy_emit_tables(const fuzzy_program *program, int number, text *out);
void fuzzy_emit(const fuzzy_program *program, bool raw, text *out);

// ---- Looks inside a rule base on the host, with the arithmetic that its controller has.

// It lives in the pool that it was made in.
typedef struct {
    fuzzy_table table;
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
