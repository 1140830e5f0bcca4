// Fuzzy inference on the device against float64 formulas worked out from each rule base by hand.
#include "host/controllers/open.h"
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
    controller brain = {0};
    assert_ok(controller_from_fll(&brain, "test.fll", fll, NULL, &last_error));
    infer_rows(&brain, lanes, rows, count, got);
    controller_destroy(&brain);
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

static void a_grid_has_each_combination_once(void **state) {
    (void)state;
    experiment *plan = calloc(1, sizeof *plan);
    assert_ok(experiment_read(plan, PROJECT_ROOT "/configs/runner-fuzzy.yaml", NULL, &last_error));
    assert_int_equal(plan->brain.gene_count, 5 * 6 * 4);
    assert_true(plan->brain.gene_specs[7].is_integer && plan->brain.gene_specs[7].high == 4);
    text rules = {0};
    plan->brain.kind->describe(&plan->brain, &rules);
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
        cmocka_unit_test(a_grid_has_each_combination_once),
    };
    return RUN_TESTS(tests);
}
