// Builds programs for the register machine. Each value is worked out once, and as
// early as it can be: while building, once for an individual, once for a decision, or in a sweep.
#ifndef HOST_CONTROLLERS_PROGRAM_BUILDER_H
#define HOST_CONTROLLERS_PROGRAM_BUILDER_H

#include "host/controllers/program/program.h"

enum {
    MAX_MACHINE_REGISTERS = 1 << 15,
    MAX_MACHINE_VALUES = 1 << 20, // while building
    MAX_BUILD_WORK = 1 << 23,     // values that are asked for, new or not
};

typedef enum {
    WHILE_BUILDING,
    FOR_INDIVIDUAL,
    FOR_DECISION,
    IN_SWEEP,
} build_stage;

// A value is the index of the node that makes it.
typedef struct {
    int operation; // or NODE_GIVEN
    int operands[3];
    float constant;
    build_stage stage;
} build_node;

#define NODE_GIVEN (-1) // a constant, or a register that something else fills
#define ZERO 0          // the value that every builder starts with

// An instruction whose registers are still values.
typedef struct {
    int operation, to, operands[3];
} build_step;

typedef struct {
    build_step *items;
    int count;
} step_list;

// After a failure every function still gives a value, and builder_finish reports it. A loop that
// may be long stops once builder_failed.
typedef struct {
    arena pool;
    build_node *nodes;
    int node_count;
    int *index; // a hash table of nodes, counted from 1
    size_t index_size;
    step_list steps[IN_SWEEP + 1];
    build_step sweep; // the open one
    int gene_count, input_count;
    int work;
    bool no_memory;
    const char *passed_limit; // such as "32,768 registers", or null
} machine_builder;

static inline bool builder_failed(const machine_builder *out) {
    return out->no_memory || out->passed_limit;
}

// Counts one more towards MAX_BUILD_WORK, and gives whether to go on.
static inline bool builder_work(machine_builder *out) {
    if (!builder_failed(out) && ++out->work > MAX_BUILD_WORK)
        out->passed_limit = "8,388,608 steps to compile";
    return !builder_failed(out);
}

// A decision is given `input_count` inputs, and an individual `gene_count` genes.
void builder_start(machine_builder *out, int input_count, int gene_count);
// `decision` is given the inputs, and then the results of `setup`, which is given the genes.
// `remedy` ends the message for a program that is too large.
stampede_status builder_finish(machine_builder *out, const int *results, int result_count,
                               arena *pool, machine_table *setup, machine_table *decision,
                               const char *remedy, stampede_error *error);
// Gives zeroed memory that lasts as long as the builder, or null after noting the failure.
void *builder_take(machine_builder *out, size_t count, size_t size);

int build_input(int index);
int build_gene(const machine_builder *out, int index);
int build_constant(machine_builder *out, float constant);
int build_operation(machine_builder *out, int operation, int a, int b, int c);
// Gives NaN unless the value is known already.
float build_known(const machine_builder *out, int value);

// These use the builder `out`.
#define NUMBER(constant) build_constant(out, (float)(constant))
#define OP1(name, a) build_operation(out, MACHINE_##name, a, ZERO, ZERO)
#define OP2(name, a, b) build_operation(out, MACHINE_##name, a, b, ZERO)
#define OP3(name, a, b, c) build_operation(out, MACHINE_##name, a, b, c)

// Gives the sweep's position, and its weight.
int sweep_start(machine_builder *out, int operation, int rounds, int *weight);
// A value that a sweep hands from round to round.
int sweep_carry(machine_builder *out, int initial);
// Ends the sweep. Each of `carried` takes its `next` after a round, and is left as the final value.
void sweep_end(machine_builder *out, int *carried, const int *next, int count);

#endif
