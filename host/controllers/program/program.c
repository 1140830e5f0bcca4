// Writes a program into a kernel. A short one is spelt out, so that the compiler keeps
// only the arithmetic. A long one would take too long to compile, so it is run from its table.
#include "host/controllers/program/program.h"

enum {
    MOST_SPELT_OUT = 4000, // instructions, which take about 2 s to compile
    SERIES_COST = 25,      // what one of EXP to ATAN2 counts as
};

#define NAME_OF(name, formula) #name,
static const char *const operation_names[] = {MACHINE_OPERATIONS(NAME_OF)};

static bool has_table(const machine_table *table) {
    int cost = 0;
    for (int i = 0; i < table->instruction_count; i++) {
        const int operation = table->instructions[i].operation;
        cost += operation >= MACHINE_EXP && operation <= MACHINE_ATAN2 ? SERIES_COST : 1;
    }
    return cost > MOST_SPELT_OUT;
}

// A GPU has little constant memory, so a table beyond its share of that is spelt out after all.
static void write_table_condition(const machine_table *table, text *out) {
    text_add(out, "#if !defined(__OPENCL_VERSION__) || LANES > 1 || %zu <= TABLE_ROOM\n",
             (size_t)table->instruction_count * sizeof(machine_instruction) +
                 (size_t)table->constant_count * sizeof(float));
}

void machine_emit_tables(const machine_program *program, int number, text *out) {
    const machine_table *table = &program->decision;
    if (!has_table(table))
        return;
    write_table_condition(table, out);
    text_add(out, "#undef MACHINE_OWN\n#define MACHINE_OWN(name) machine_##name##_%d\n", number);
    text_add(out, "STAMPEDE_TABLE machine_instruction MACHINE_OWN(table)[] = {\n");
    for (int i = 0; i < table->instruction_count; i++) {
        const machine_instruction *step = &table->instructions[i];
        text_add(out, "{%d, %d, %d, %d, %d},\n", step->operation, step->to, step->a, step->b,
                 step->c);
    }
    // As bits, since an infinity is no constant expression.
    text_add(out, "};\nSTAMPEDE_TABLE uint32_t MACHINE_OWN(constants)[] = {\n");
    for (int i = 0; i < table->constant_count; i++)
        text_add(out, "%#xU,\n", stampede_float_bits(table->constants[i]));
    text_add(out, "};\n#endif\n");
}

typedef struct {
    char chars[80];
} operand_text;

// Values are loaded where they are used, and are not all held in registers.
static operand_text operand(const machine_program *program, int index) {
    const machine_table *table = &program->decision;
    const int given = index - table->constant_count;
    const int value = given - program->sense_count - program->memory_count;
    operand_text shown;
    if (given < 0)
        format_into(shown.chars, sizeof shown.chars, "lane_all(%s)",
                    show_literal(table->constants[index]).chars);
    else if (given < program->sense_count)
        format_into(shown.chars, sizeof shown.chars, "in[%d]", given);
    else if (value < 0)
        format_into(shown.chars, sizeof shown.chars, "memory[%d].all",
                    given - program->sense_count);
    else if (given < table->given_count)
        format_into(shown.chars, sizeof shown.chars, "lane_value(values, per_lane, %d)", value);
    else
        format_into(shown.chars, sizeof shown.chars, "r%d", index);
    return shown;
}

static void write_results(const machine_program *program, bool raw, bool in_array, text *out) {
    const int actions = program->action_count;
    for (int i = 0; i < actions + program->memory_count; i++) {
        const int result = program->decision.results[i < actions && !raw ? i : actions + i];
        text_add(out, i < actions ? "    out[%d] = " : "    memory[%d].all = ",
                 i < actions ? i : i - actions);
        if (in_array)
            text_add(out, "r[%d];\n", result);
        else
            text_add(out, "%s;\n", operand(program, result).chars);
    }
}

static void spell_out(const machine_program *program, bool raw, text *out) {
    const machine_table *table = &program->decision;
    for (int i = table->constant_count + table->given_count; i < table->register_count; i++)
        text_add(out, "    lane_float r%d;\n", i);
    for (int i = 0, end = -1; i < table->instruction_count; i++) {
        const machine_instruction *step = &table->instructions[i];
        if (step->operation >= MACHINE_SCAN) {
            text_add(out,
                     "    MACHINE_KEEP_LOOP for (uint32_t step = 0U; step < %dU; step++) {\n"
                     "    r%d = machine_position(%d, step);\n    r%d = machine_weight(step);\n",
                     step->a, step->to, step->operation, step->c);
            end = i + step->b;
            continue;
        }
        text_add(out, "    r%d = machine_%s(%s, %s, %s);\n%s", step->to,
                 operation_names[step->operation], operand(program, step->a).chars,
                 operand(program, step->b).chars, operand(program, step->c).chars,
                 i == end ? "    }\n" : "");
    }
    write_results(program, raw, false, out);
}

static void run_table(const machine_program *program, bool raw, text *out) {
    const machine_table *table = &program->decision;
    const int inputs = program->sense_count + program->memory_count;
    text_add(out,
             "    lane_float r[%d];\n    MACHINE_KEEP_LOOP for (int i = 0; i < %d; i++)\n"
             "        r[i] = lane_all(stampede_bits_float(MACHINE_OWN(constants)[i]));\n",
             table->register_count, table->constant_count);
    for (int i = table->constant_count; i < table->constant_count + inputs; i++)
        text_add(out, "    r[%d] = %s;\n", i, operand(program, i).chars);
    text_add(out,
             "    MACHINE_KEEP_LOOP for (int i = 0; i < %d; i++)\n"
             "        r[%d + i] = lane_value(values, per_lane, i);\n"
             "    machine_run(MACHINE_OWN(table), %d, r);\n",
             table->given_count - inputs, table->constant_count + inputs, table->instruction_count);
    write_results(program, raw, true, out);
}

void machine_emit(const machine_program *program, bool raw, text *out) {
    const bool is_long = has_table(&program->decision);
    if (is_long) {
        write_table_condition(&program->decision, out);
        run_table(program, raw, out);
        text_add(out, "#else\n");
    }
    spell_out(program, raw, out);
    text_add(out, "%s", is_long ? "#endif\n" : "");
}

// ---- A program as datasets, which the runtime (host/runtime/fuzzy.c) runs.

void machine_save(const machine_program *program, archive *store, const char *group) {
    const machine_table *table = &program->decision;
    const size_t count = (size_t)table->instruction_count;
    const size_t result_count = (size_t)program->action_count + (size_t)program->memory_count;
    int64_t(*fields)[5] = arena_take(&store->pool, count, sizeof *fields);
    int64_t *results = arena_take(&store->pool, result_count, sizeof *results);
    const void *constants = arena_copy(&store->pool, (const char *)table->constants,
                                       (size_t)table->constant_count * sizeof(float));
    for (size_t i = 0; fields && i < count; i++) {
        const machine_instruction *step = &table->instructions[i];
        memcpy(fields[i], (int64_t[]){step->operation, step->to, step->a, step->b, step->c},
               sizeof *fields);
    }
    // The results that may be NaN lie between the actions and the memory, and are left out.
    for (int i = 0; results && i < (int)result_count; i++)
        results[i] = table->results[i < program->action_count ? i : program->action_count + i];
    archive_add_matrix(store, group, "instructions", ARRAY_INT64, fields, count, 5);
    archive_add_vector(store, group, "constants", ARRAY_FLOAT32, constants,
                       (size_t)table->constant_count);
    archive_add_vector(store, group, "results", ARRAY_INT64, results, result_count);
    archive_add_integer(store, group, "registers", table->register_count);
    archive_add_integer(store, group, "memory", program->memory_count);
}
