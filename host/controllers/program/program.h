// A program of the register machine (kernels/controllers/machine.h), which rule bases and
// behaviours compile to.
#ifndef HOST_CONTROLLERS_PROGRAM_PROGRAM_H
#define HOST_CONTROLLERS_PROGRAM_PROGRAM_H

#include "host/base/archive.h"
#include "kernels/controllers/machine.h"

// Registers hold the constants, then what the program is given, then its own results.
typedef struct {
    machine_instruction *instructions;
    int instruction_count;
    float *constants;
    int constant_count, given_count, register_count;
    int *results; // registers
    int result_count;
} machine_table;

// The caller has put what the table is given in `registers`, from table->constant_count on.
static inline void machine_table_run(const machine_table *table, float *registers, float *results) {
    memcpy(registers, table->constants, (size_t)table->constant_count * sizeof *registers);
    machine_run(table->instructions, table->instruction_count, registers);
    for (int i = 0; i < table->result_count; i++)
        results[i] = registers[table->results[i]];
}

// `setup` runs once for an individual, on its genes; with no genes it has nothing to do. `decision`
// is given the senses, the memory, and the results of `setup`. Its own results are each action with
// a NaN replaced, each action as it was computed, and the next memory.
typedef struct {
    machine_table setup, decision;
    int sense_count, memory_count, action_count;
} machine_program;

// For controller_kind's `save_program`, `emit_tables` and `emit`.
void machine_save(const machine_program *program, archive *store, const char *group);
void machine_emit_tables(const machine_program *program, int number, text *out);
void machine_emit(const machine_program *program, bool raw, text *out);

#endif
