// The degrees of rules and sets that a report shows, against values worked out by hand.
#include "host/controllers/fuzzy/program.h"
#include "tests/support.h"

#define BLOCK(settings)                                                                            \
    "RuleBlock:\n conjunction: Minimum\n" settings " rule: if x is low then z is a\n"              \
    " rule: if x is high and y is very up then z is b\n rule: if x is high then z is b with 0.5\n"

static const char rules[] =
    "Engine:\nInputVariable: x\n range: 0 10\n term: low Ramp 10 0\n term: high Ramp 0 10\n"
    "OutputVariable: z\n range: 0 1\n defuzzifier: WeightedAverage\n lock-previous: true\n"
    " term: a Constant 0\n term: b Constant 1\n"
    "InputVariable: y\n range: 0 1\n term: up Ramp 0 1\n term: bump Gaussian 0.5 0.25\n" //
    BLOCK(" activation: General\n") BLOCK(" enabled: false\n") BLOCK(" activation: Highest 1\n")
        BLOCK(" activation: Last 1 0\n") BLOCK(" activation: Proportional\n");

static void each_rule_has_the_degree_with_which_its_block_fires_it(void **state) {
    (void)state;
    arena pool = {0};
    rule_base base;
    fuzzy_probe probe;
    assert_ok(rule_base_read(&pool, "rules.fll", rules, DIALECT_DETECT, &base, &last_error));
    assert_ok(fuzzy_probe_rules(&pool, &base, &probe, &last_error));
    const double wanted[][3] = {{0.2, 0.25, 0.4},
                                {0, 0, 0},
                                {0, 0, 0.4},
                                {0, 0, 0.4},
                                {0.2 / 0.85, 0.25 / 0.85, 0.4 / 0.85}};
    assert_int_equal(probe.result_count, 3 * COUNT_OF(wanted));
    const float *degrees = fuzzy_probe_run(&probe, (const float[]){8, 0.5f});
    for (int i = 0; i < probe.result_count; i++)
        assert_near(degrees[i], wanted[i / 3][i % 3], 1e-6);

    assert_ok(fuzzy_probe_term(&pool, &base, &base.variables[2].terms[1], &probe, &last_error));
    assert_near(*fuzzy_probe_run(&probe, &(float){0.75f}), exp(-0.5), 1e-6);
    arena_destroy(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_has_the_degree_with_which_its_block_fires_it),
    };
    return RUN_TESTS(tests);
}
