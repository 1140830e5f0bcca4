// Reading and writing FLL.
#include "tests/support.h"

#include "host/rules/rule_base.h"

// Lines 1 to 7.
#define START                                                                                      \
    "InputVariable: x\n term: low Ramp 1 0\n term: high Ramp 0 1\n"                                \
    "OutputVariable: z\n term: stop Constant 0\n term: go Constant 0.1\nRuleBlock: main\n"

// Reads, and writes back to `out` unless that is null.
static stampede_status rewrite(const char *fll, text *out) {
    arena pool = {0};
    rule_base base;
    const stampede_status status =
        rule_base_read(&pool, "a.fll", fll, DIALECT_DETECT, &base, &last_error);
    if (status == STAMPEDE_OK && out)
        rule_base_write(&base, out);
    arena_destroy(&pool);
    return status;
}

static void what_is_written_reads_back_the_same(void **state) {
    (void)state;
    text once = {0};
    text twice = {0};
    assert_ok(rewrite(
        START "activation: first 2 0.25 # comment\n"
              "RULE: IF ((X is Low)) AND (x is high or x is not not low) Then z is GO with 0.5\n"
              "rule: # if x is high then z is stop\n"
              "rule: if x is low or (x is high and x is not any) then z is stop\n",
        &once));
    assert_non_null(
        strstr(text_string(&once),
               "if x is low and (x is high or x is not not low) then z is go with 0.5\n"));
    assert_non_null(
        strstr(text_string(&once), "if x is low or (x is high and x is not any) then z is stop\n"));
    assert_non_null(strstr(text_string(&once), "\n  # if x is high then z is stop\n  rule:"));
    assert_non_null(strstr(text_string(&once), "First 2 0.25\n"));
    assert_non_null(strstr(text_string(&once), "go Constant 0.1\n"));
    assert_ok(rewrite(text_string(&once), &twice));
    assert_string_equal(text_string(&once), text_string(&twice));
    text_destroy(&once);
    text_destroy(&twice);
}

static void what_cannot_run_is_refused_by_name_and_line(void **state) {
    (void)state;
    static const struct {
        const char *ending, *line, *words;
    } cases[] = {
        {"rule: if x is lwo then z is go", ":8:", "Did you mean 'low'?"},
        {"rule: if y is low then z is go", ":8:", "'y' is not an input"},
        {"rule: if x is quite low then z is go", ":8:", "no term 'quite'"},
        {"rule: if (x is low then z is go", ":8:", "expected ')'"},
        {"rule: if x is low then z is go with", ":8:", "a weight"},
        {"rule: if x is low", ":8:", "the end of the line"},
        {"conjunction: YagerProduct", ":8:", "'YagerProduct' is not supported"},
        {"activation: Loudest 1", ":8:", "'Loudest'"},
        {"activation: Threshold about 1", ":8:", "one of < <="},
        {"activation: General 1", ":8:", "found '1'"},
        {"rule: if x is low then z is any", ":8:", "no term 'any'"},
        {"rule: if x is low then x is high", ":8:", "'x' is not an output"},
        {"rule: if x is low then z is go with -1", ":8:", "from 0 to"},
        {"/* never\nclosed", ":8:", "Close it with */"},
        {"activation: First 0 0.5", ":8:", "a count of rules"},
        {"enabled: maybe", ":8:", "'maybe' is not supported"},
        {"rul: if x is low then z is go", ":8:", "Did you mean 'rule'?"},
        {"nonsense", ":8:", "key: value"},
        {"InputVariable: w\nrange: 0 0\nlock-range: true", ":8:", "a range that is empty"},
        {"# decision_ticks: 0", ":8:", "a whole number from 1"},
        {"conjunction: none\nConjunction: Minimum", ":9:", "set twice, here and in line 8"},
        {"activation: Minimum\nimplication: DrasticProduct", ":9:", "'implication' is set twice"},
        {"InputVariable: w\nrange: 0 1\nrange: 0 2", ":10:", "'range' is set twice"},
        {"OutputVariable: w\nlock-valid: true\nlock-previous: false", ":10:", "set twice"},
        {"Engine: a\nInputVariable: w\nEngine: b", ":10:", "'Engine' is set twice"},
        {"InputVariable: *w", ":8:", "expected a name"},
        {"InputVariable: w\nterm: a Function 0,5 * x", ":9:", "Decimals take a point"},
        {"InputVariable: w\nterm: a Ramp \"0\" 1", ":9:", "'\"0\"' is not a number"},
        {"InputVariable: X", ":8:", "line 1 already declares"},
        {"InputVariable: w\nterm: a Gausian 0 1", ":9:", "Did you mean 'Gaussian'?"},
        {"InputVariable: w\nterm: a GBELL 1 2 3", ":9:", "Use Bell"},
        {"InputVariable: w\nterm: a Gaussian 0 0", ":9:", "no width"},
        {"InputVariable: w\nterm: a Discrete 1 0 0 1", ":9:", "in order"},
        {"InputVariable: w\nterm: a Ramp 0 1\nterm: a Ramp 1 0", ":10:", "two terms"},
        {"InputVariable: w\nterm: a Function erf(x)", ":9:", "'erf' is not supported"},
        {"InputVariable: w\nterm: a Function 2 * q", ":9:", "'q', which is no variable"},
        {"InputVariable: w\nterm: a Function 2 *", ":9:", "the end of the line"},
        {"InputVariable: w\nterm: a Function z", ":9:", "before that has a value"},
        {"InputVariable: w\nterm: a Triangle 0 2 1", ":9:", "in order"},
        {"InputVariable: w\nterm: a Triangle 0 1", ":9:", "takes 3 numbers"},
        {"InputVariable: w\nterm: a Ramp 1 1", ":9:", "no width"},
        {"InputVariable: w\nterm: a Ramp 0 1e-40", ":9:", "no width"},
        {"InputVariable: w\nterm: a Ramp 0,5 1", ":9:", "'0,5' is not a number"},
        {"InputVariable: w\nrange: 1 0", ":9:", "empty"},
        {"OutputVariable: w\nterm: a Triangle 1 1 1", ":9:", "'a' has no width"},
        {"OutputVariable: w\ndefuzzifier: Centroid\nterm: a Constant 1", ":10:", "WeightedAverage"},
        {"OutputVariable: w\ndefuzzifier: Median 100", ":9:", "'Median'"},
        {"OutputVariable: w\nterm: a Linear 1 2 3", ":9:", "Give Linear 2"},
        {"OutputVariable: w", ":8:", "no terms"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char fll[512];
        format_into(fll, sizeof fll, START "%s\n", cases[i].ending);
        assert_refused(rewrite(fll, NULL), "a.fll", cases[i].line, cases[i].words);
    }
    assert_refused(rewrite("", NULL), "a.fll:1:", "no OutputVariable");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_the_same),
        cmocka_unit_test(what_cannot_run_is_refused_by_name_and_line),
    };
    return RUN_TESTS(tests);
}
