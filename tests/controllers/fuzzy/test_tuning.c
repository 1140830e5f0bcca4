// Which parts of a rule base are genes, and what any genes make of it.
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/fuzzy/genes.h"
#include "host/controllers/kinds.h"
#include "tests/support.h"

#define RULES                                                                                      \
    "InputVariable: speed_mps\n range: 0 20\n"                                                     \
    " term: slow Trapezoid -1 0 2 4\n term: fair Triangle 2 4 7\n term: quick Triangle 4 7 7.05\n" \
    " term: fast Discrete 7 0 7.05 0.5 12.3456 1\n"                                                \
    "InputVariable: energy_j\n range: 0 15000\n"                                                   \
    " term: low Ramp 9000 3000\n term: high Gaussian 10000 3000\n"                                 \
    "OutputVariable: acceleration_mps2\n range: -2 2\n%s"                                          \
    "RuleBlock: one\n rule: if speed_mps is slow then acceleration_mps2 is push # Locked: start\n" \
    " rule: if speed_mps is fair and energy_j is low then acceleration_mps2 is coast # locked "    \
    "doors\n"                                                                                      \
    "RuleBlock: two\n rule: if speed_mps is quick then acceleration_mps2 is coast with 0.5\n"      \
    " rule: if speed_mps is fast or energy_j is high then acceleration_mps2 is brake\n"
#define CONSTANTS " term: brake Constant -2\n term: coast Constant 0\n term: push Constant 1\n"
#define SETS " term: brake Ramp 0 -2\n term: coast Triangle -1 0 1.5\n term: push Ramp 0 1.5\n"
#define EVERYTHING "tune: [conclusions, sets, outputs, weights]"

static controller control;
static config_file config;
static arena pool;

static int forget(void **state) {
    (void)state;
    controller_destroy(&control);
    config_destroy(&config);
    config = (config_file){0};
    arena_destroy(&pool);
    return 0;
}

static stampede_status create(const char *file, const char *keys) {
    static port senses[] = {{"speed_mps", 0, 20}, {"energy_j", 0, 15000}};
    static port actions[] = {{"acceleration_mps2", -2, 2}};
    static const task_ports task = {{senses, 2}, {actions, 1}};
    char yaml[512];
    forget(NULL);
    format_into(yaml, sizeof yaml, "controller: {kind: fuzzy, file: %s,\n  %s}", file, keys);
    write_file("c.yaml", yaml);
    TRY(config_read(&config, "c.yaml", &last_error));
    return controller_create(&control, &config, &task, &last_error);
}

static stampede_status start(const char *output, const char *keys) {
    char fll[2048];
    format_into(fll, sizeof fll, RULES, output);
    write_file("start.fll", fll);
    return create("start.fll", keys);
}

// Now and then a gene is at one of its limits.
static void scramble(void) {
    for (int i = 0; i < control.gene_count; i++) {
        const gene_spec *spec = &control.gene_specs[i];
        const double width = spec->high - spec->low;
        const double gene = test_uniform(spec->low - 0.2 * width, spec->high + 0.2 * width);
        control.genes[i] =
            (float)fmin(fmax(spec->is_integer ? round(gene) : gene, spec->low), spec->high);
    }
}

static rule_base current(void) {
    rule_base base;
    assert_ok(fuzzy_rule_base(&control, &pool, &base, &last_error));
    return base;
}

static int list_corners(const fuzzy_variable *variable, double *corners) {
    int count = 0;
    corners[count++] = variable->low;
    corners[count++] = variable->high;
    for (const fuzzy_term *term = variable->terms; term < variable->terms + variable->term_count;
         term++) {
        for (int i = 0; i < term->number_count; i++) {
            if (term_number_is_corner(term, i))
                corners[count++] = term->numbers[i].value;
        }
    }
    return count;
}

// If every two corners, and the ends of the range, compare as they did, the sets cover what they
// did.
static void sets_keep_their_order_whatever_the_genes(void **state) {
    (void)state;
    assert_ok(start(SETS, EVERYTHING));
    const rule_base before = current();
    assert_true(before.variables[0].terms[3].numbers[4].value == 12.3456);
    int moved = 0;
    for (int trial = 0; trial < 2000; trial++) {
        scramble();
        const rule_base after = current();
        for (int variable = 0; variable < 3; variable++) {
            double was[32];
            double now[32] = {0};
            const int count = list_corners(&before.variables[variable], was);
            list_corners(&after.variables[variable], now);
            for (int a = 0; a < count; a++) {
                moved += was[a] != now[a] ? 1 : 0;
                for (int b = 0; b < count; b++)
                    assert_int_equal(was[a] < was[b], (float)now[a] < (float)now[b]);
            }
        }
    }
    assert_true(moved > 2000 * 15);
}

static void what_is_locked_has_no_gene_and_never_changes(void **state) {
    (void)state;
    assert_ok(start(CONSTANTS, "lock_rules: []"));
    assert_int_equal(control.gene_count, 3);
    assert_ok(start(CONSTANTS,
                    EVERYTHING ", lock_rules: [2, two.2],\n"
                               "lock_sets: [speed_mps.FAIR, energy_j, acceleration_mps2.push]"));
    assert_int_equal(control.gene_count, 1 + 2 + 2 + 1);
    text was = {0};
    control.kind->describe(&control, &was);
    for (int trial = 0; trial < 50; trial++) {
        text now = {0};
        scramble();
        control.kind->describe(&control, &now);
        char *rest = arena_copy(&pool, was.chars, was.length);
        for (const char *line; (line = next_line(&rest));) {
            if (!strstr(line, "quick") && !strstr(line, "term: fast") &&
                !strstr(line, "term: brake") && !strstr(line, "term: coast"))
                assert_non_null(strstr(now.chars, arena_format(&pool, "%s\n", line)));
        }
        text_destroy(&now);
    }
    text_destroy(&was);
}

static void mistakes_in_the_choices_are_refused(void **state) {
    (void)state;
    assert_refused(start(CONSTANTS, "tune: set"), "c.yaml:2:", "Did you mean 'sets'?");
    assert_refused(start(CONSTANTS, "lock_rules: two.3"), "c.yaml:2:", "the last rule is two.2");
    assert_refused(start(CONSTANTS, "lock_sets: energy_j.lwo"), "Did you mean 'energy_j.low'?");
    assert_refused(start(CONSTANTS, "lock_rules: [one, two]"), "nothing is left to tune");
    assert_refused(start(CONSTANTS, "grid: true, combs: true"), "only one");
    assert_refused(start(CONSTANTS, "grid: true, lock_rules: 1"), "none can be locked");
    assert_refused(start(CONSTANTS, "combs: true, tune: sets"), "no conclusions yet");
    assert_refused(start(" defuzzifier: MeanOfMaximum\n" SETS, "tune: outputs"), "lock_sets");
}

static void combs_method_has_one_rule_for_each_input_term(void **state) {
    (void)state;
    assert_ok(start(CONSTANTS, "combs: true"));
    assert_false(control.genes_are_set);
    const fuzzy_block *block = current().blocks;
    assert_int_equal(block->rule_count, 4 + 2);
    for (int i = 0; i < block->rule_count; i++) {
        assert_int_equal(block->rules[i].condition_count, 1);
        assert_int_equal(block->rules[i].conditions[0].clause.variable, i / 4);
        assert_int_equal(block->rules[i].conditions[0].clause.term, i % 4);
    }
}

static void check_same_bits(void) {
    enum {
        ROWS = 500
    };
    float rows[ROWS][2];
    float training[ROWS];
    float shipped[ROWS];
    for (int row = 0; row < ROWS; row++) {
        rows[row][0] = (float)test_uniform(-1, 21);
        rows[row][1] = (float)test_uniform(0, 15000);
    }
    scramble();
    text file = {0};
    controller read = {0};
    control.kind->describe(&control, &file);
    assert_ok(controller_from_text(&read, &fuzzy_kind, "tuned", file.chars, NULL, &last_error));
    infer_rows(&control, TWIN, rows[0], ROWS, training);
    infer_rows(&read, TWIN, rows[0], ROWS, shipped);
    assert_memory_equal(training, shipped, sizeof shipped);
    controller_destroy(&read);
    text_destroy(&file);
}

static void the_written_file_gives_the_bits_that_training_saw(void **state) {
    (void)state;
    const char *const outputs[] = {CONSTANTS, SETS,
                                   (" defuzzifier: Bisector\n aggregation: AlgebraicSum\n" SETS)};
    for (int i = 0; i < COUNT_OF(outputs); i++) {
        assert_ok(start(outputs[i], EVERYTHING));
        check_same_bits();
    }
    assert_ok(start(CONSTANTS, "tune: conclusions"));
    rule_base base = current();
    text fcl = {0};
    text warnings = {0};
    assert_ok(rule_base_convert(&pool, &base, true, DIALECT_JFUZZYLOGIC, &warnings, &last_error));
    base.variables[2].aggregation = OR_MAXIMUM;
    rule_base_write(&base, &fcl);
    write_file("start.fcl", fcl.chars);
    assert_ok(create("start.fcl", EVERYTHING));
    check_same_bits();
    text_destroy(&fcl);
    text_destroy(&warnings);
}

static void changes_are_told_in_words(void **state) {
    (void)state;
    assert_ok(start(CONSTANTS, "tune: [conclusions, sets], lock_sets: speed_mps"));
    const rule_base before = current();
    memcpy(control.genes, (float[]){1, 2, 0, 0.1f, 0, 0}, 6 * sizeof(float));
    const rule_base after = current();
    text words = {0};
    fuzzy_describe_changes(&before, &after, false, &words);
    assert_string_equal(
        words.chars,
        "\n# Tuning changed 1 of the 4 rules; 1 could not change:\n"
        "#   rule two.1, if speed_mps is quick: acceleration_mps2 is now push (was coast)\n"
        "# Tuning changed 1 of the 9 sets; 7 could not change:\n"
        "#   energy_j.low lies higher and is steeper: Ramp 9000 4500 (was Ramp 9000 3000)\n");
    text_destroy(&words);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(sets_keep_their_order_whatever_the_genes, forget),
        cmocka_unit_test_teardown(what_is_locked_has_no_gene_and_never_changes, forget),
        cmocka_unit_test_teardown(mistakes_in_the_choices_are_refused, forget),
        cmocka_unit_test_teardown(combs_method_has_one_rule_for_each_input_term, forget),
        cmocka_unit_test_teardown(the_written_file_gives_the_bits_that_training_saw, forget),
        cmocka_unit_test_teardown(changes_are_told_in_words, forget),
    };
    return RUN_TESTS(tests);
}
