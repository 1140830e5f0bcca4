// Turns a builder's steps into tables: drops what no result needs, and shares out the registers.
#include <limits.h>

#include "host/controllers/program/builder.h"

#define UNUSED (-1)
#define KEPT INT_MAX

typedef struct {
    machine_builder *from;
    build_stage stage;
    arena *pool;
    machine_table *table;
    int *last_use;  // by value: the step after which its register is free
    int *registers; // by value
    int *ends;      // by step: the last step of the sweep that it is part of, or 0
    int *spare, spare_count;
} lowering;

static bool is_sweep(const build_step *step) {
    return step->operation >= MACHINE_SCAN;
}

static void use(lowering *self, int value, int until) {
    self->last_use[value] = until > self->last_use[value] ? until : self->last_use[value];
}

// What a sweep reads from outside, or carries, has to last through all its rounds.
static void find_uses(lowering *self) {
    const step_list *steps = &self->from->steps[self->stage];
    for (int i = 0; i < steps->count; i++) {
        for (int k = 0; is_sweep(&steps->items[i]) && k <= steps->items[i].operands[1]; k++)
            self->ends[i + k] = i + steps->items[i].operands[1];
    }
    for (int i = steps->count - 1; i >= 0; i--) {
        const build_step *step = &steps->items[i];
        if (self->ends[i] == 0 && self->last_use[step->to] == UNUSED)
            continue;
        if (is_sweep(step)) {
            use(self, step->to, self->ends[i]);
            use(self, step->operands[2], self->ends[i]);
            continue;
        }
        use(self, step->to, i);
        for (int k = 0; k < 3; k++) {
            const build_node *node = &self->from->nodes[step->operands[k]];
            const bool passing = node->stage == IN_SWEEP && node->operation != NODE_GIVEN;
            use(self, step->operands[k], passing || self->ends[i] == 0 ? i : self->ends[i]);
        }
    }
}

static void pin(lowering *self, int value) {
    self->last_use[value] = KEPT;
    self->registers[value] = self->table->register_count++;
}

// Lists in `wanted` the values that an earlier stage has to hand over.
static void pin_given(lowering *self, int *wanted, int *wanted_count) {
    const machine_builder *from = self->from;
    machine_table *table = self->table;
    for (int value = 0; value < from->node_count; value++) {
        if (from->nodes[value].stage == WHILE_BUILDING && self->last_use[value] != UNUSED) {
            table->constants[table->constant_count++] = from->nodes[value].constant;
            pin(self, value);
        }
    }
    const bool deciding = self->stage == FOR_DECISION;
    for (int i = 0; i < (deciding ? from->input_count : from->gene_count); i++)
        pin(self, deciding ? build_input(i) : build_gene(from, i));
    for (int value = 0; deciding && value < from->node_count; value++) {
        if (from->nodes[value].stage == FOR_INDIVIDUAL && self->last_use[value] != UNUSED) {
            wanted[(*wanted_count)++] = value;
            pin(self, value);
        }
    }
    table->given_count = table->register_count - table->constant_count;
}

static uint16_t define(lowering *self, int value) {
    if (self->registers[value] == UNUSED)
        self->registers[value] = self->spare_count > 0 ? self->spare[--self->spare_count]
                                                       : self->table->register_count++;
    return (uint16_t)self->registers[value];
}

static void release(lowering *self, int value, int step) {
    if (self->last_use[value] <= step && self->registers[value] != UNUSED) {
        self->spare[self->spare_count++] = self->registers[value];
        self->registers[value] = UNUSED;
    }
}

static void write_instructions(lowering *self) {
    const step_list *steps = &self->from->steps[self->stage];
    for (int i = 0, sweep = 0; i < steps->count; i++) {
        const build_step *step = &steps->items[i];
        if (self->last_use[step->to] == UNUSED)
            continue;
        uint16_t operands[3];
        for (int k = 0; k < 3; k++)
            operands[k] = is_sweep(step) && k < 2 ? (uint16_t)step->operands[k]
                                                  : define(self, step->operands[k]);
        self->table->instructions[self->table->instruction_count++] =
            (machine_instruction){(uint16_t)step->operation, define(self, step->to), operands[0],
                                  operands[1], operands[2]};
        sweep = is_sweep(step) ? i : sweep;
        for (int done = self->ends[i] == i && i > 0 ? sweep : i; done <= i; done++) {
            for (int k = is_sweep(&steps->items[done]) ? 2 : 0; k < 3; k++)
                release(self, steps->items[done].operands[k], i);
            release(self, steps->items[done].to, i);
        }
    }
}

static bool lower(lowering self, const int *results, int result_count, int *wanted,
                  int *wanted_count) {
    const size_t values = (size_t)self.from->node_count;
    const size_t steps = (size_t)self.from->steps[self.stage].count;
    self.last_use = builder_take(self.from, values, sizeof(int));
    self.registers = builder_take(self.from, values, sizeof(int));
    self.spare = builder_take(self.from, values, sizeof(int));
    self.ends = builder_take(self.from, steps, sizeof(int));
    machine_table *table = self.table;
    *table =
        (machine_table){.instructions = arena_take(self.pool, steps, sizeof(machine_instruction)),
                        .constants = arena_take(self.pool, values, sizeof(float)),
                        .results = arena_take(self.pool, (size_t)result_count, sizeof(int)),
                        .result_count = result_count};
    if (!self.last_use || !self.registers || !self.spare || !self.ends || !table->instructions ||
        !table->constants || !table->results)
        return false;
    for (size_t value = 0; value < values; value++)
        self.last_use[value] = self.registers[value] = UNUSED;
    use(&self, ZERO, KEPT);
    for (int i = 0; i < result_count; i++)
        use(&self, results[i], KEPT);
    find_uses(&self);
    pin_given(&self, wanted, wanted_count);
    write_instructions(&self);
    for (int i = 0; i < result_count; i++)
        table->results[i] = self.registers[results[i]];
    if (table->register_count > MAX_MACHINE_REGISTERS)
        self.from->passed_limit = "32,768 constants, genes and results at one time";
    return true;
}

stampede_status builder_finish(machine_builder *out, const int *results, int result_count,
                               arena *pool, machine_table *setup, machine_table *decision,
                               const char *remedy, stampede_error *error) {
    int *handed = builder_take(out, (size_t)out->node_count + 1, sizeof *handed);
    int count = 0;
    bool whole = handed && !out->no_memory;
    if (whole && !out->passed_limit) {
        whole = lower((lowering){out, FOR_DECISION, pool, decision}, results, result_count, handed,
                      &count);
        // An individual has at least one value, so that no buffer or array is empty.
        whole = whole && lower((lowering){out, FOR_INDIVIDUAL, pool, setup}, handed,
                               count > 0 ? count : 1, handed, &count);
    }
    arena_destroy(&out->pool);
    if (!whole)
        return NO_MEMORY(error);
    if (out->passed_limit)
        return BAD_INPUT(error, "it is too large to run, since it takes more than %s. %s",
                         out->passed_limit, remedy);
    return STAMPEDE_OK;
}
