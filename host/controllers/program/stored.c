// A program as datasets, which the runtime (host/runtime/fuzzy.c) runs.
#include "host/controllers/program/program.h"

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
