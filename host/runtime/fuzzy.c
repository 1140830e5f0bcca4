// The runtime's `fuzzy`. It has no parser: a file holds the rule base's program beside its text.
// Many characters share each instruction, which spreads the cost of decoding it.
#include "host/runtime/model.h"

#include "kernels/controllers/machine.h"

enum {
    MOST_REGISTERS = 1 << 15,
    FEW_REGISTERS = 1 << 10, // a block of these takes 32 KB of stack
    MOST_STEPS = 1 << 26,    // instructions in one decision, with every round of every sweep
    INSTRUCTION_FIELDS = 5,
};

// Registers hold the constants, the senses, the memory, and then what the program works out.
typedef struct {
    const float *constants;
    int constant_count, register_count;
    machine_instruction *instructions;
    int instruction_count;
    const int64_t *results; // the register of each action, then of each word of memory
} program;

// Gives false unless every field is in range.
static bool read_instruction(const program *own, const int64_t *fields, int left, bool in_sweep,
                             machine_instruction *read) {
    const bool sweeps = fields[0] >= MACHINE_SCAN;
    for (int i = 0; i < INSTRUCTION_FIELDS; i++) {
        const bool counts = sweeps && (i == 2 || i == 3);
        if (fields[i] < (counts ? 1 : 0) || fields[i] > (i == 0   ? MACHINE_INTEGRATE
                                                         : counts ? UINT16_MAX
                                                                  : own->register_count - 1))
            return false;
    }
    *read = (machine_instruction){(uint16_t)fields[0], (uint16_t)fields[1], (uint16_t)fields[2],
                                  (uint16_t)fields[3], (uint16_t)fields[4]};
    return !sweeps || (!in_sweep && read->b <= left);
}

// Whether every register is written before it is read, so that no result comes from the stack.
static bool reads_only_known(const stampede_controller *self, const program *own, bool *known) {
    for (int i = 0; i < own->constant_count + self->senses.count + self->memory_count; i++)
        known[i] = true;
    for (const machine_instruction *step = own->instructions;
         step < own->instructions + own->instruction_count; step++) {
        if (step->operation >= MACHINE_SCAN)
            known[step->c] = true;
        else if (!known[step->a] || !known[step->b] || !known[step->c])
            return false;
        known[step->to] = true;
    }
    for (int i = 0; i < self->actions.count + self->memory_count; i++) {
        if (own->results[i] < 0 || own->results[i] >= own->register_count ||
            !known[own->results[i]])
            return false;
    }
    return true;
}

static void read_instructions(program *own, reader *in) {
    named_array shape = {
        "program/instructions", ARRAY_INT64, 2, {ANY_LENGTH, INSTRUCTION_FIELDS}, NULL};
    const int64_t *fields = stampede_reader_array(in, &shape);
    own->instruction_count = shape.shape[0] <= MOST_STEPS ? (int)shape.shape[0] : 0;
    own->instructions =
        stampede_reader_take(in, (size_t)own->instruction_count, sizeof *own->instructions);
    uint64_t steps = shape.shape[0];
    for (int i = 0, sweep_end = 0; own->instructions && i < own->instruction_count;
         i++, fields += INSTRUCTION_FIELDS) {
        machine_instruction *step = &own->instructions[i];
        if (!read_instruction(own, fields, own->instruction_count - i - 1, i < sweep_end, step)) {
            stampede_reader_refuse(in, shape.name, "holds an instruction that is out of range");
            return;
        }
        if (step->operation >= MACHINE_SCAN) {
            sweep_end = i + 1 + step->b;
            steps += (uint64_t)(step->a - 1) * step->b;
        }
    }
    if (steps > MOST_STEPS)
        stampede_reader_refuse(in, shape.name, "would take more than 2^26 steps for one decision");
}

// Registers lie as [register][lanes]. A lane beyond the rows repeats the first.
STAMPEDE_FUNCTION void registers_fill(const stampede_controller *self, size_t rows,
                                      const float *senses, const float *memory, float *registers,
                                      size_t lanes) {
    const program *own = self->detail;
    for (int i = 0; i < own->constant_count; i++) {
        const float constant = own->constants[i];
        for (size_t lane = 0; lane < lanes; lane++)
            *registers++ = constant;
    }
    for (int i = 0; i < self->senses.count; i++) {
        for (size_t lane = 0; lane < lanes; lane++)
            *registers++ = sense_of(self, senses, lane < rows ? lane : 0, i);
    }
    for (size_t i = 0; i < (size_t)self->memory_count; i++) {
        for (size_t lane = 0; lane < lanes; lane++)
            *registers++ =
                memory && lane < rows ? memory[lane * (size_t)self->memory_count + i] : 0.0f;
    }
}

STAMPEDE_FUNCTION void registers_drain(const stampede_controller *self, size_t rows,
                                       const float *registers, size_t lanes, float *memory,
                                       float *outputs) {
    const int64_t *results = ((const program *)self->detail)->results;
    for (size_t row = 0; row < rows; row++) {
        for (int i = 0; i < self->actions.count; i++)
            *outputs++ = registers[(size_t)results[i] * lanes + row];
        for (int i = 0; memory && i < self->memory_count; i++)
            *memory++ = registers[(size_t)results[self->actions.count + i] * lanes + row];
    }
}

#define BLOCK_CASE(name, formula)                                                                  \
    case MACHINE_##name:                                                                           \
        for (size_t i = 0; i < blocks; i++) {                                                      \
            block made;                                                                            \
            FOR_BLOCK(lane)                                                                        \
                made.of[lane] = machine_##name(a[i].of[lane], b[i].of[lane], c[i].of[lane]);       \
            FOR_BLOCK(lane)                                                                        \
                to[i].of[lane] = made.of[lane];                                                    \
        }                                                                                          \
        break;

STAMPEDE_FUNCTION void blocks_execute(const machine_instruction *step, block *registers,
                                      size_t blocks) {
    const block *a = registers + step->a * blocks;
    const block *b = registers + step->b * blocks;
    const block *c = registers + step->c * blocks;
    block *to = registers + step->to * blocks;
    switch (step->operation) {
        MACHINE_OPERATIONS(BLOCK_CASE)
    default:
        break;
    }
}

STAMPEDE_FUNCTION void blocks_set(block *to, size_t blocks, float value) {
    for (size_t i = 0; i < blocks; i++)
        FOR_BLOCK(lane)
            to[i].of[lane] = value;
}

// As machine_run, with each register so many blocks long.
STAMPEDE_FUNCTION void blocks_run(const program *own, block *registers, size_t blocks) {
    const machine_instruction *end = own->instructions + own->instruction_count;
    for (const machine_instruction *step = own->instructions; step < end;) {
        const machine_instruction *sweep = step->operation >= MACHINE_SCAN ? step++ : NULL;
        const machine_instruction *first = step;
        const machine_instruction *stop = sweep ? first + sweep->b : end;
        for (uint32_t round = 0U; round < (sweep ? sweep->a : 1U); round++) {
            if (sweep) {
                blocks_set(registers + sweep->to * blocks, blocks,
                           machine_position(sweep->operation, round));
                blocks_set(registers + sweep->c * blocks, blocks, machine_weight(round));
            }
            for (step = first; step < stop && step->operation < MACHINE_SCAN; step++)
                blocks_execute(step, registers, blocks);
        }
    }
}

STAMPEDE_FUNCTION void decide_each(const stampede_controller *self, size_t rows,
                                   const float *senses, float *memory, float *outputs,
                                   float *registers) {
    const program *own = self->detail;
    for (size_t row = 0; row < rows; row++) {
        float *own_memory = memory ? memory + row * (size_t)self->memory_count : NULL;
        registers_fill(self, 1, senses + row * (size_t)self->senses.row_count, own_memory,
                       registers, 1);
        machine_run(own->instructions, own->instruction_count, registers);
        registers_drain(self, 1, registers, 1, own_memory,
                        outputs + row * (size_t)self->output_count);
    }
}

STAMPEDE_FUNCTION void decide_small(const stampede_controller *self, size_t rows,
                                    const float *senses, float *memory, float *outputs) {
    union {
        block blocks[FEW_REGISTERS];
        float floats[FEW_REGISTERS * BLOCK_ROWS];
    } registers;
    if (rows == 1) {
        decide_each(self, 1, senses, memory, outputs, registers.floats);
        return;
    }
    const program *own = self->detail;
    const size_t most = FEW_REGISTERS / (size_t)own->register_count * BLOCK_ROWS;
    for (size_t row = 0; row < rows; row += most) {
        const size_t count = rows - row < most ? rows - row : most;
        const size_t blocks = (count + BLOCK_ROWS - 1) / BLOCK_ROWS;
        float *own_memory = memory ? memory + row * (size_t)self->memory_count : NULL;
        registers_fill(self, count, senses + row * (size_t)self->senses.row_count, own_memory,
                       registers.floats, blocks * BLOCK_ROWS);
        blocks_run(own, registers.blocks, blocks);
        registers_drain(self, count, registers.floats, blocks * BLOCK_ROWS, own_memory,
                        outputs + row * (size_t)self->output_count);
    }
}
DEFINE_DECIDE(decide_small)

// A function of its own, so that only such a rule base needs its 128 KB of stack.
STAMPEDE_FUNCTION void decide_large(const stampede_controller *self, size_t rows,
                                    const float *senses, float *memory, float *outputs) {
    float registers[MOST_REGISTERS];
    decide_each(self, rows, senses, memory, outputs, registers);
}
DEFINE_DECIDE(decide_large)

static void load(stampede_controller *self, reader *in) {
    program *own = self->detail = stampede_reader_take(in, 1, sizeof *own);
    if (!own)
        return;
    self->output_count = self->actions.count;
    self->memory_count = stampede_reader_integer(in, "program/memory", 0, MOST_MEMORY);
    own->register_count = stampede_reader_integer(in, "program/registers", 1, MOST_REGISTERS);
    named_array constants = {"program/constants", ARRAY_FLOAT32, 1, {ANY_LENGTH}, NULL};
    own->constants = stampede_reader_array(in, &constants);
    if (constants.shape[0] + (uint64_t)(self->senses.count + self->memory_count) >
        (uint64_t)own->register_count)
        stampede_reader_refuse(in, "program/registers", "is too small");
    own->constant_count = (int)constants.shape[0];
    named_array results = {"program/results",
                           ARRAY_INT64,
                           1,
                           {(uint64_t)(self->actions.count + self->memory_count)},
                           NULL};
    own->results = stampede_reader_array(in, &results);
    read_instructions(own, in);
    bool *known = stampede_reader_take(in, (size_t)own->register_count, sizeof *known);
    if (known && !reads_only_known(self, own, known))
        stampede_reader_refuse(in, "program/instructions",
                               "reads a register that nothing has written");
    self->decide =
        own->register_count > FEW_REGISTERS ? BEST_DECIDE(decide_large) : BEST_DECIDE(decide_small);
}

const runtime_kind stampede_fuzzy_kind = {"fuzzy", load, false};
