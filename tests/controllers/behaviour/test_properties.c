// Random behaviours with random tuned values: the YAML that is written acts as the tuned one does.
#include "tests/controllers/character.h"

#include "host/controllers/behaviour/model.h"
#include "host/controllers/kinds.h"

enum {
    ROUNDS = 300,
    STATES = 4,
    TICKS = 30,
};

static port senses[] = {{"a", -9, 9}, {"größe", -9, 9}};
static port actions[] = {{"turn", -1e30f, 1e30f}};
static const task_ports task = {{senses, COUNT_OF(senses)}, {actions, COUNT_OF(actions)}, 0.5f};

static void add_formula(text *out, int depth, const char *blank) {
    static const char *const atoms[] = {
        "a",     "größe",        "1_000",        "-2",         "-1..1",      "0 .. 1e2",
        "+1..3", "-.5(-3..+.5)", "2.50 (-9..9)", "1e-9..2e-9", "-7e8..-1e8", "0(-1..0)"};
    static const char *const joints[] = {"+", "-", "*", "-", " and ", " or "};
    if (depth == 0 || one_in(4)) {
        text_add(out, "%s%s", one_in(4) ? "-" : "", ONE_OF(atoms));
        return;
    }
    const int kind = test_below(4);
    text_add(out, "%s", kind == 0 ? "max(" : kind == 1 ? "(not " : "(");
    add_formula(out, depth - 1, blank);
    text_add(out, "%s%s",
             kind == 0   ? ","
             : kind == 1 ? "<"
                         : ONE_OF(joints),
             one_in(2) ? blank : "");
    add_formula(out, depth - 1, blank);
    text_add(out, ")");
}

// In each of YAML's styles, on one line or on several.
static void add_value(text *out, const char *key) {
    static const char *const styles[][3] = {{"", " ", " # 1..2"},
                                            {"'", " ", "'"},
                                            {"&x \"", "\n        ", "\" # é"},
                                            {"> # 0..1\n        ", "\n        ", ""},
                                            {"|-\n        ", "\n        ", "\n"}};
    const char *const *style = ONE_OF(styles);
    text_add(out, "      %s: %s", key, style[0]);
    add_formula(out, 3, style[1]);
    text_add(out, "%s\n", style[2]);
}

static void add_states(text *out) {
    static const char *const names[STATES] = {"süß", "'=\"a\", * ?\?'", "\"<b> \\\\\"",
                                              "two words"};
    text_add(out, "# Größe 0..1\nstates:\n");
    for (int i = 0; i < STATES; i++) {
        text_add(out, "  %s:\n    min_seconds: 0..2\n    do:\n", names[i]);
        add_value(out, "turn");
        text_add(out, "    go_to:\n");
        add_value(out, names[(i + 1 + test_below(STATES - 1)) % STATES]);
    }
}

// Runs the program that training runs, on the genes as they are.
static void decide(const controller *control, const float *sensed, float *memory, float *action) {
    static float registers[MAX_MACHINE_REGISTERS];
    const machine_program *program = &((const behaviour *)control->detail)->program;
    float *given = registers + program->decision.constant_count;
    float results[CHARACTER_WORDS] = {0};
    memcpy(given, sensed, (size_t)program->sense_count * sizeof *given);
    memcpy(given + program->sense_count, memory, (size_t)program->memory_count * sizeof *given);
    controller_express(control, control->genes,
                       given + program->sense_count + program->memory_count);
    machine_table_run(&program->decision, registers, results);
    memcpy(memory, results + 2, (size_t)program->memory_count * sizeof *memory);
    *action = results[0];
}

static void tuned_yaml_reads_back_as_the_same_text_and_the_same_bits(void **state) {
    (void)state;
    int changes = 0;
    for (int round = 0; round < ROUNDS; round++) {
        text yaml[3] = {0};
        controller tuned = {0};
        controller again = {0};
        add_states(&yaml[0]);
        assert_ok(
            controller_from_text(&tuned, &behaviour_kind, "a", yaml[0].chars, &task, &last_error));
        assert_ok(behaviour_make_trainable(&tuned, &last_error));
        for (int i = 0; i < tuned.gene_count; i++) {
            const gene_spec *spec = &tuned.gene_specs[i];
            if (!one_in(4))
                tuned.genes[i] = one_in(8) ? spec->low : (float)test_uniform(spec->low, spec->high);
        }
        behaviour_write_piece(&tuned, 0, NULL, &yaml[1]);
        if (controller_from_text(&again, &behaviour_kind, "b", yaml[1].chars, &task, &last_error))
            fail_msg("%s in:\n%s", last_error.message, yaml[1].chars);
        assert_int_equal(again.gene_count, tuned.gene_count);
        behaviour_write_piece(&again, 0, NULL, &yaml[2]);
        assert_string_equal(yaml[1].chars, yaml[2].chars);
        float memory[2][CHARACTER_WORDS] = {0};
        for (int tick = 0; tick < TICKS; tick++) {
            const float sensed[] = {(float)test_uniform(-9, 9), (float)test_uniform(-9, 9)};
            const float before = memory[0][0];
            float turn[2];
            decide(&tuned, sensed, memory[0], &turn[0]);
            decide(&again, sensed, memory[1], &turn[1]);
            if (stampede_float_bits(turn[0]) != stampede_float_bits(turn[1]))
                fail_msg("%a from:\n%s%a from:\n%s", turn[0], yaml[0].chars, turn[1],
                         yaml[1].chars);
            assert_memory_equal(memory[0], memory[1], sizeof memory[0]);
            changes += memory[0][0] != before;
        }
        for (int i = 0; i < COUNT_OF(yaml); i++)
            text_destroy(&yaml[i]);
        controller_destroy(&tuned);
        controller_destroy(&again);
    }
    assert_true(changes > 2 * ROUNDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuned_yaml_reads_back_as_the_same_text_and_the_same_bits),
    };
    return RUN_TESTS(tests);
}
