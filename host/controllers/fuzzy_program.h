// Turns a rule base into the straight-line program that kernels/controllers/fuzzy.h runs.
#ifndef HOST_CONTROLLERS_FUZZY_PROGRAM_H
#define HOST_CONTROLLERS_FUZZY_PROGRAM_H

#include "host/formats/rule_base.h"

typedef struct {
    int operation;
    int a, b, c;
    float p, q;
} fuzzy_instruction;

// Registers hold the inputs, then each conclusion's constant, then each instruction's result.
typedef struct {
    int input_count, value_count;
    fuzzy_instruction *instructions;
    int instruction_count;
    int outputs[MAX_FUZZY_VARIABLES]; // the register of each output variable in turn
} fuzzy_program;

stampede_status fuzzy_compile(arena *pool, const rule_base *base, fuzzy_program *program,
                              stampede_error *error);

#endif
