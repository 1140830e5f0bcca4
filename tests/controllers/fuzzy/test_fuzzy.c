// Fuzzy inference on the device against float64 formulas worked out from each rule base by hand.
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"
#include "tests/support.h"

enum {
    ROWS = 2000
};

#define VARIABLES                                                                                  \
    "InputVariable: x\n range: 0 10\n"                                                             \
    " term: small Ramp 6 1\n term: middle Triangle 2 5 7\n term: large Trapezoid 4 8 9 9\n"        \
    "InputVariable: y\n range: -1 1\n lock-range: true\n"                                          \
    " term: up Ramp -0.5 2\n term: level Rectangle -0.25 0.25\n term: down Trapezoid -inf -1 "     \
    "-0.5 0\n"                                                                                     \
    "OutputVariable: z\n range: -100 100\n default: 42\n"                                          \
    " term: a Constant -3\n term: b Constant 1\n term: c Constant 10\n"

#define RULES                                                                                      \
    " rule: if x is small and y is not up then z is a\n"                                           \
    " rule: if x is middle or x is large and y is down then z is b with 0.5\n"                     \
    " rule: if (x is middle or x is large) and y is level then z is c\n"                           \
    " rule: if x is large and y is any then z is a\n"

static double unit(double value) {
    return fmin(fmax(value, 0), 1);
}

static double reference(double x, double y, bool algebraic, int first, double threshold) {
    y = fmin(fmax(y, -1), 1);
    const double small = unit((6 - x) / 5);
    const double middle = unit(fmin((x - 2) / 3, (7 - x) / 2));
    const double large = x > 9 ? 0 : unit((x - 4) / 4);
    const double up = unit((y + 0.5) / 2.5);
    const double level = fabs(y) <= 0.25;
    const double down = unit(-2 * y);
    const double sinking = algebraic ? large * down : fmin(large, down);
    const double degrees[] = {
        algebraic ? small * (1 - up) : fmin(small, 1 - up),
        0.5 * (algebraic ? 1 - (1 - middle) * (1 - sinking) : fmax(middle, sinking)),
        level * (algebraic ? 1 - (1 - middle) * (1 - large) : fmax(middle, large)), large};
    const double conclusions[] = {-3, 1, 10, -3};
    double weight = 0;
    double sum = 0;
    for (int rule = 0; rule < 4 && first > 0; rule++) {
        if (degrees[rule] > 0 && degrees[rule] >= threshold) {
            weight += degrees[rule];
            sum += degrees[rule] * conclusions[rule];
            first--;
        }
    }
    return weight > 0 ? sum / weight : 42;
}

static void run_rules(const char *fll, int lanes, const float *rows, size_t count, float *got) {
    controller control = {0};
    assert_ok(controller_from_text(&control, &fuzzy_kind, "test.fll", fll, NULL, &last_error));
    infer_rows(&control, lanes, rows, count, got);
    controller_destroy(&control);
}

static void check_block(const char *fll, bool algebraic, int first, double threshold) {
    float rows[ROWS][2];
    float got[ROWS];
    float twin[ROWS];
    for (int row = 0; row < ROWS; row++) {
        rows[row][0] = (float)test_uniform(-1, 11);
        rows[row][1] = (float)test_uniform(-1.5, 1.5);
    }
    run_rules(fll, 16, rows[0], ROWS, got);
    run_rules(fll, TWIN, rows[0], ROWS, twin);
    assert_memory_equal(got, twin, sizeof got);
    for (int row = 0; row < ROWS; row++)
        assert_near(got[row], reference(rows[row][0], rows[row][1], algebraic, first, threshold),
                    2e-5);
}

static void every_set_and_operator_matches_the_reference(void **state) {
    (void)state;
    check_block(VARIABLES "RuleBlock:\n conjunction: Minimum\n disjunction: Maximum\n" RULES, false,
                4, 0);
    check_block(VARIABLES
                "RuleBlock:\n conjunction: AlgebraicProduct\n disjunction: AlgebraicSum\n" RULES,
                true, 4, 0);
    check_block(VARIABLES "RuleBlock:\n activation: First 2 0.3\n" RULES, false, 2, 0.3);
}

static void no_nan_comes_out(void **state) {
    (void)state;
    const char *fll = "InputVariable: x\n term: on Triangle 0 1 2\n"
                      "OutputVariable: z\n range: 2 8\n default: nan\n term: a Constant 20\n"
                      "RuleBlock:\n rule: if x is on then z is a\n";
    float got[4];
    run_rules(fll, 16, (float[]){NAN, INFINITY, 5, 1}, 4, got);
    // No rule fires for the first three, and the last is held within the range.
    assert_memory_equal(got, ((float[]){5, 5, 5, 8}), sizeof got);
}

static void the_order_of_rules_with_one_conclusion_does_not_matter(void **state) {
    (void)state;
    float got[2];
    run_rules(VARIABLES
              "RuleBlock:\n rule: if x is small then z is c\n rule: if x is middle then z is c\n"
              " rule: if y is level then z is b\n",
              TWIN, (float[]){3.5f, 0}, 1, &got[0]);
    run_rules(VARIABLES
              "RuleBlock:\n rule: if y is level then z is b\n rule: if x is middle then z is c\n"
              " rule: if x is small then z is c\n",
              TWIN, (float[]){3.5f, 0}, 1, &got[1]);
    assert_near(got[0], (0.5 * 10 + 0.5 * 10 + 1) / 2, 1e-6);
    assert_near(got[1], got[0], 1e-6);
}

// The sets are those that give the survey's degrees at its healths of 0.4 and 0.65.
static void the_surveys_state_machine_gives_its_commitments(void **state) {
    (void)state;
    static const char *const healths[] = {"near_death", "good", "excellent"};
    static const char *const tactics[3][3] = {{"fight", "fight_defensively", "run_for_cover"},
                                              {"fight", "fight_hard", "fight_hard"},
                                              {"fight", "fight_hard", "fight_hard"}};
    text fll = {0};
    for (int i = 0; i < 2; i++)
        text_add(
            &fll,
            "InputVariable: %s\n term: near_death Ramp 0.5 0\n"
            " term: good Discrete 0 0 0.5 1 0.65 0.15 0.7 0\n term: excellent Ramp 0.56 0.76\n",
            i == 0 ? "us" : "them");
    text_add(&fll, "OutputVariable: tactic\n term: run_for_cover Constant 0\n"
                   " term: fight_defensively Constant 1\n term: fight Constant 2\n"
                   " term: fight_hard Constant 3\nRuleBlock:\n conjunction: AlgebraicProduct\n");
    for (int i = 0; i < 9; i++)
        text_add(&fll, " rule: if us is %s and them is %s then tactic is %s\n", healths[i / 3],
                 healths[i % 3], tactics[i / 3][i % 3]);
    port senses[] = {{"us", 0, 1}, {"them", 0, 1}};
    port actions[] = {{"tactic_run_for_cover", 0, 1},
                      {"tactic_fight_defensively", 0, 1},
                      {"tactic_fight", 0, 1},
                      {"tactic_fight_hard", 0, 1}};
    controller control = {0};
    assert_ok(controller_from_text(&control, &fuzzy_kind, "survey.fll", fll.chars,
                                   &(task_ports){{senses, 2}, {actions, 4}}, &last_error));
    float got[4];
    infer_rows(&control, 0, (float[]){0.4f, 0.65f}, 1, got);
    const double wanted[] = {0.09, 0.03, 0, 0.48};
    for (int i = 0; i < 4; i++)
        assert_near(got[i], wanted[i], 1e-6);
    controller_destroy(&control);
    text_destroy(&fll);
}

#define FCL_OUTPUT(name, method)                                                                   \
    "DEFUZZIFY " name " TERM a := TRIAN 0 1 3; TERM b := (2, 0) (6, 1) (7, 1) (9, 0);\n"           \
    "TERM c := GAUSS 8 0.5; METHOD : " method "; END_DEFUZZIFY\n"
#define ALL(term) "g IS " term ", h IS " term ", l IS " term ", r IS " term ", m IS " term

// Centroid, bisector, first, last and mean of the maxima, of three sets that are clipped at `tops`.
static void defuzzify_finely(const double *tops, double *values) {
    enum {
        STEPS = 100000
    };
    static double heights[STEPS];
    double area = 0;
    double moment = 0;
    double top = 0;
    for (int i = 0; i < STEPS; i++) {
        const double z = (i + 0.5) * 10 / STEPS;
        heights[i] = fmax(fmax(fmin(tops[0], unit(fmin(z, (3 - z) / 2))),
                               fmin(tops[1], unit(fmin((z - 2) / 4, (9 - z) / 2)))),
                          fmin(tops[2], exp(-2 * (z - 8) * (z - 8))));
        area += heights[i];
        moment += heights[i] * z;
        top = fmax(top, heights[i]);
    }
    double gathered = 0;
    double maxima = 0;
    values[0] = moment / area;
    values[4] = 0;
    for (int i = 0; i < STEPS; i++) {
        const double z = (i + 0.5) * 10 / STEPS;
        values[1] = gathered < area / 2 ? z : values[1];
        gathered += heights[i];
        if (heights[i] < top)
            continue;
        values[2] = maxima++ == 0 ? z : values[2];
        values[3] = z;
        values[4] += (z - values[4]) / maxima;
    }
}

// Some degrees are very faint, and some are equal, so that there are separate maxima.
static void each_defuzzifier_is_within_a_thousandth_of_the_range(void **state) {
    (void)state;
    const char *fcl =
        "FUNCTION_BLOCK FUZZIFY x TERM on := (0, 0) (1, 1); END_FUZZIFY\n"
        "FUZZIFY y TERM on := (0, 0) (1, 1); END_FUZZIFY\n" FCL_OUTPUT("g", "COG") FCL_OUTPUT(
            "h", "COA") FCL_OUTPUT("l", "LM") FCL_OUTPUT("r", "RM")
            FCL_OUTPUT("m", "MM") "RULEBLOCK one ACCU : MAX; RULE 1 : IF x IS on THEN " ALL(
                "a") ";\n"
                     "RULE 2 : IF y IS on THEN " ALL(
                         "b") " WITH 0.5;\n"
                              "RULE 3 : IF y IS on AND x IS on THEN " ALL("c") "; END_RULEBLOCK";
    enum {
        COUNT = 48
    };
    float rows[COUNT][2];
    float got[COUNT][5];
    float twin[COUNT][5];
    for (int row = 0; row < COUNT; row++) {
        const double scale = pow(0.03, row % 4);
        rows[row][0] = (float)(scale * test_uniform(0.1, 0.9));
        rows[row][1] = (float)(scale * test_uniform(0.1, 0.9));
    }
    run_rules(fcl, 16, rows[0], COUNT, got[0]);
    run_rules(fcl, TWIN, rows[0], COUNT, twin[0]);
    assert_memory_equal(got, twin, sizeof got);
    for (int row = 0; row < COUNT; row++) {
        const double x = rows[row][0];
        const double y = rows[row][1];
        double wanted[5] = {0};
        defuzzify_finely((double[]){x, 0.5 * y, fmin(x, y)}, wanted);
        for (int i = 0; i < 5; i++)
            assert_near(got[row][i], wanted[i], 0.01);
    }
}

// So many rules that the kernel runs them from a table. They never fire, and change no bit.
static void a_table_gives_the_same_bits_as_code(void **state) {
    (void)state;
    const char *few = VARIABLES "OutputVariable: w\n range: 0 9\n term: p Triangle 0 1 5\n"
                                " term: q Sigmoid 6 2\nRuleBlock:\n" RULES
                                " rule: if x is small then w is p\n rule: if y is up then w is q\n";
    text many = {0};
    text_add(&many, "%s", few);
    for (int i = 1; i < 1400; i++)
        text_add(&many, " rule: if y is level and y is not level then z is c with %d\n", i);
    float rows[100][2];
    float code[100][2];
    float table[100][2];
    for (int row = 0; row < 100; row++) {
        rows[row][0] = (float)test_uniform(-1, 11);
        rows[row][1] = (float)test_uniform(-1.5, 1.5);
    }
    run_rules(few, TWIN, rows[0], 100, code[0]);
    for (int lanes = TWIN; lanes <= 16; lanes += 17) {
        run_rules(many.chars, lanes, rows[0], 100, table[0]);
        assert_memory_equal(code, table, sizeof code);
    }
    controller control = {0};
    text source = {0};
    assert_ok(
        controller_from_text(&control, &fuzzy_kind, "many.fll", many.chars, NULL, &last_error));
    control.kind->emit(&control, NULL, &source);
    assert_non_null(strstr(source.chars, "machine_run("));
    controller_destroy(&control);
    text_destroy(&source);
    text_destroy(&many);
}

#define SINGLETONS(rules)                                                                          \
    "FUNCTION_BLOCK FUZZIFY x TERM up := (0, 0) (41, 1); TERM down := (0, 1) (41, 0);\n"           \
    "END_FUZZIFY DEFUZZIFY z TERM a := 0; TERM b := 10; TERM c := 10; DEFAULT := 7; "              \
    "END_DEFUZZIFY\n"                                                                              \
    "RULEBLOCK one ACCU : MAX; " rules " END_RULEBLOCK"

static void jfuzzylogic_accumulates_the_rules_of_one_value_in_any_order(void **state) {
    (void)state;
    float got[2];
    run_rules(SINGLETONS("RULE 1 : IF x IS up THEN z IS b; RULE 2 : IF x IS down THEN z IS c;"
                         "RULE 3 : IF x IS up THEN z IS a;"),
              TWIN, (float[]){10.25f}, 1, &got[0]);
    run_rules(SINGLETONS("RULE 1 : IF x IS down THEN z IS b; RULE 2 : IF x IS up THEN z IS a;"
                         "RULE 3 : IF x IS up THEN z IS b;"),
              TWIN, (float[]){10.25f}, 1, &got[1]);
    assert_near(got[0], 7.5, 1e-6);
    assert_near(got[1], 7.5, 1e-6);
}

// In float32, 41 times its reciprocal falls short of 1.
static void not_is_exactly_false_at_the_top_of_a_set(void **state) {
    (void)state;
    float got;
    run_rules(SINGLETONS("RULE 1 : IF x IS NOT up THEN z IS b;"), TWIN, (float[]){41}, 1, &got);
    assert_true(got == 7.0f);
}

static void a_nan_from_a_formula_or_from_no_range_never_reaches_a_task(void **state) {
    (void)state;
    float got[2];
    run_rules(
        "InputVariable: a\n term: on Ramp -2 -1\nOutputVariable: z\n range: 0 8\n default: 3\n"
        " term: root Function sqrt(a)\nRuleBlock:\n rule: if a is on then z is root\n",
        TWIN, (float[]){-1, 4}, 2, got);
    assert_memory_equal(got, ((float[]){3, 2}), sizeof got);
    port ports[] = {{"a", 0, 1}, {"z", 0, 1}};
    controller control = {0};
    assert_refused(
        controller_from_text(&control, &fuzzy_kind, "a.fll",
                             "InputVariable: a\n term: on Ramp 0 1\nOutputVariable: z\n"
                             " term: b Ramp 0 1\nRuleBlock:\n rule: if a is on then z is b",
                             &(task_ports){{ports, 1}, {ports + 1, 1}}, &last_error),
        "a.fll:3: 'z' has no range");
    controller_destroy(&control);
}

static void a_grid_has_each_combination_once(void **state) {
    (void)state;
    experiment *plan = calloc(1, sizeof *plan);
    assert_ok(experiment_read(plan, PROJECT_ROOT "/configs/runner-fuzzy.yaml", NULL, &last_error));
    assert_int_equal(plan->trainee.gene_count, 5 * 6 * 4);
    assert_true(plan->trainee.gene_specs[7].is_integer && plan->trainee.gene_specs[7].high == 4);
    text rules = {0};
    plan->trainee.kind->describe(&plan->trainee, &rules);
    assert_non_null(
        strstr(rules.chars,
               "if energy_j is full and speed_mps is jogging and distance_left_m is far then"));
    char *rest = strstr(rules.chars, "  rule:");
    int count = 0;
    for (const char *line; (line = next_line(&rest)); count++)
        assert_null(strstr(rest, line));
    assert_int_equal(count, 120);
    text_destroy(&rules);
    experiment_destroy(plan);
    free(plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_set_and_operator_matches_the_reference),
        cmocka_unit_test(no_nan_comes_out),
        cmocka_unit_test(the_order_of_rules_with_one_conclusion_does_not_matter),
        cmocka_unit_test(the_surveys_state_machine_gives_its_commitments),
        cmocka_unit_test(each_defuzzifier_is_within_a_thousandth_of_the_range),
        cmocka_unit_test(a_table_gives_the_same_bits_as_code),
        cmocka_unit_test(jfuzzylogic_accumulates_the_rules_of_one_value_in_any_order),
        cmocka_unit_test(not_is_exactly_false_at_the_top_of_a_set),
        cmocka_unit_test(a_nan_from_a_formula_or_from_no_range_never_reaches_a_task),
        cmocka_unit_test(a_grid_has_each_combination_once),
    };
    return RUN_TESTS(tests);
}
