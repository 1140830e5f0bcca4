#include "host/controllers/fuzzy/probe.h"

#include "host/controllers/fuzzy/compiler.h"

static stampede_status make_room(arena *pool, fuzzy_probe *probe, stampede_error *error) {
    const fuzzy_table *table = &probe->table;
    probe->registers = arena_take(pool, (size_t)table->register_count + 1, sizeof(float));
    probe->results = arena_take(pool, (size_t)table->result_count + 1, sizeof(float));
    return probe->registers && probe->results ? STAMPEDE_OK : NO_MEMORY(error);
}

stampede_status fuzzy_probe_rules(arena *pool, const rule_base *base, fuzzy_probe *probe,
                                  stampede_error *error) {
    int count = 0;
    for (int block = 0; block < base->block_count; block++)
        count += base->blocks[block].rule_count;
    fuzzy_action *rules = arena_take(pool, (size_t)count + 1, sizeof *rules);
    if (!rules)
        return NO_MEMORY(error);
    for (int i = 0; i < count; i++)
        rules[i] = (fuzzy_action){RULE_DEGREE, i};
    fuzzy_program program;
    TRY(fuzzy_compile(pool, base, 0, rules, count, &program, error));
    *probe = (fuzzy_probe){program.decision, program.sense_count, count};
    return make_room(pool, probe, error);
}

stampede_status fuzzy_probe_term(arena *pool, const rule_base *base, const fuzzy_term *term,
                                 fuzzy_probe *probe, stampede_error *error) {
    fuzzy_builder out;
    builder_start(&out, 1, 0);
    const fuzzy_compiler compiler = {&out, base};
    const int degree = fuzzy_membership(&compiler, term, build_input(0));
    fuzzy_table setup;
    *probe = (fuzzy_probe){.input_count = 1, .result_count = 1};
    TRY(builder_finish(&out, &degree, 1, pool, &setup, &probe->table, "Simplify the term.", error));
    return make_room(pool, probe, error);
}

const float *fuzzy_probe_run(const fuzzy_probe *probe, const float *inputs) {
    const fuzzy_table *table = &probe->table;
    memcpy(probe->registers + table->constant_count, inputs,
           (size_t)probe->input_count * sizeof(float));
    fuzzy_table_run(table, probe->registers, probe->results);
    return probe->results;
}
