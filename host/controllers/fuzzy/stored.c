// Takes over the program that a controller file holds.
#include "host/controllers/fuzzy/program.h"
#include "host/runtime/model.h"

static bool is_stored(const machine_program *program, const archive *store, const char *group) {
    archive made = {0};
    machine_save(program, &made, group);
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
static int register_of_value(const machine_table *table, int action) {
    for (int i = table->instruction_count - 1; i >= 0; i--) {
        const machine_instruction *step = &table->instructions[i];
        if (step->to == action)
            return step->operation == MACHINE_CHOOSE ? step->b : action;
    }
    return action;
}

// The runtime has accepted these datasets.
static stampede_status take_table(arena *pool, const archive *store, const char *group,
                                  const fuzzy_action *actions, machine_program *program,
                                  stampede_error *error) {
    const named_array *steps = archive_find(store, group, "instructions");
    const named_array *constants = archive_find(store, group, "constants");
    const int64_t *results = archive_find(store, group, "results")->data;
    int64_t memory_count, register_count;
    TRY(archive_get_integer(store, group, "memory", program->memory_count, program->memory_count,
                            &memory_count, error));
    TRY(archive_get_integer(store, group, "registers", 1, MAX_MACHINE_REGISTERS, &register_count,
                            error));
    machine_table *table = &program->decision;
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
        if (at[1] < first_own || (at[0] >= MACHINE_SCAN && at[4] < first_own))
            return archive_refuse(store, group, "instructions", "writes to a constant or a sense",
                                  error);
        table->instructions[i] = (machine_instruction){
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

stampede_status fuzzy_restore(arena *pool, const archive *store, const char *group,
                              const fuzzy_action *actions, machine_program *program, bool *differs,
                              stampede_error *error) {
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
