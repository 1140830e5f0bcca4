// A rule base's program as datasets, which the runtime (host/runtime/fuzzy.c) runs.
#include "host/controllers/fuzzy/program.h"
#include "host/runtime/model.h"

void fuzzy_program_save(const fuzzy_program *program, archive *store, const char *group) {
    const fuzzy_table *table = &program->decision;
    const size_t count = (size_t)table->instruction_count;
    const size_t result_count = (size_t)program->action_count + (size_t)program->memory_count;
    int64_t(*fields)[5] = arena_take(&store->pool, count, sizeof *fields);
    int64_t *results = arena_take(&store->pool, result_count, sizeof *results);
    const void *constants = arena_copy(&store->pool, (const char *)table->constants,
                                       (size_t)table->constant_count * sizeof(float));
    for (size_t i = 0; fields && i < count; i++) {
        const fuzzy_instruction *step = &table->instructions[i];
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

static bool is_stored(const fuzzy_program *program, const archive *store, const char *group) {
    archive made = {0};
    fuzzy_program_save(program, &made, group);
    bool same = !made.failed;
    for (const named_array *own = made.arrays; same && own < made.arrays + made.count; own++) {
        const named_array *stored = archive_find(store, group, own->name + strlen(group) + 1);
        same = stored && array_bytes(stored) == array_bytes(own) &&
               memcmp(stored->data, own->data, array_bytes(own)) == 0;
    }
    archive_destroy(&made);
    return same;
}

// An output's action is chosen last of all, from its value and what stands in for a NaN.
static int register_of_value(const fuzzy_table *table, int action) {
    for (int i = table->instruction_count - 1; i >= 0; i--) {
        const fuzzy_instruction *step = &table->instructions[i];
        if (step->to == action)
            return step->operation == FUZZY_CHOOSE ? step->b : action;
    }
    return action;
}

// The runtime has accepted these datasets.
static stampede_status take_table(arena *pool, const archive *store, const char *group,
                                  const fuzzy_action *actions, fuzzy_program *program,
                                  stampede_error *error) {
    const named_array *steps = archive_find(store, group, "instructions");
    const named_array *constants = archive_find(store, group, "constants");
    const int64_t *results = archive_find(store, group, "results")->data;
    int64_t memory_count, register_count;
    TRY(archive_get_integer(store, group, "memory", program->memory_count, program->memory_count,
                            &memory_count, error));
    TRY(archive_get_integer(store, group, "registers", 1, MAX_FUZZY_REGISTERS, &register_count,
                            error));
    fuzzy_table *table = &program->decision;
    table->instruction_count = (int)steps->shape[0];
    table->constant_count = (int)constants->shape[0];
    table->register_count = (int)register_count;
    table->instructions = arena_take(pool, steps->shape[0], sizeof *table->instructions);
    table->constants = arena_take(pool, constants->shape[0], sizeof *table->constants);
    if (!table->instructions || !table->constants)
        return NO_MEMORY(error);
    memcpy(table->constants, constants->data, array_bytes(constants));
    const int64_t *at = steps->data;
    const int first_own = table->constant_count + table->given_count;
    for (int i = 0; i < table->instruction_count; i++, at += 5) {
        if (at[1] < first_own || (at[0] >= FUZZY_SCAN && at[4] < first_own))
            return archive_refuse(store, group, "instructions", "writes to a constant or a sense",
                                  error);
        table->instructions[i] = (fuzzy_instruction){
            (uint16_t)at[0], (uint16_t)at[1], (uint16_t)at[2], (uint16_t)at[3], (uint16_t)at[4]};
    }
    const int count = program->action_count;
    for (int i = 0; i < count + program->memory_count; i++) {
        const bool is_value = i < count && actions[i].term == ANY_TERM;
        table->results[count + i] =
            is_value ? register_of_value(table, (int)results[i]) : (int)results[i];
        if (i < count)
            table->results[i] = (int)results[i];
    }
    return STAMPEDE_OK;
}

stampede_status fuzzy_program_restore(arena *pool, const archive *store, const char *group,
                                      const fuzzy_action *actions, fuzzy_program *program,
                                      bool *differs, stampede_error *error) {
    const char *inner = arena_format(pool, "%s/program", group);
    if (!inner)
        return NO_MEMORY(error);
    *differs = archive_find(store, inner, "instructions") && !is_stored(program, store, inner);
    if (!*differs)
        return STAMPEDE_OK;
    reader in = {store->name, group, store->arrays, (size_t)store->count, .error = error};
    stampede_controller *model = stampede_model_read(&in, (stampede_allocator){0});
    const bool fits = model && model->senses.count == program->sense_count &&
                      model->actions.count == program->action_count;
    stampede_unload(model);
    TRY(in.status);
    if (!fits)
        return archive_refuse(store, inner, "results", "does not suit the rule base", error);
    return take_table(pool, store, inner, actions, program, error);
}
