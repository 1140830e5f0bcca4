// A rule base may reach each of its limits, and none may pass one.
#include "tests/repeated.h"
#include "tests/support.h"

#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"

// Lines 1 to 5.
#define VARIABLES "InputVariable: x\nterm: a Ramp 0 1\nOutputVariable: z\nterm: b Constant 1\n"
#define START VARIABLES "RuleBlock:\n"
#define RULE "rule: if x is a then z is b\n"
#define FCL                                                                                        \
    "FUNCTION_BLOCK\nFUZZIFY x TERM a := (0, 0) (1, 1); END_FUZZIFY\n"                             \
    "DEFUZZIFY z TERM b := 1; END_DEFUZZIFY\nRULEBLOCK r\n"

// What is read must also read back as it is written, since that is what a controller file holds.
static stampede_status read_repeated(const char *const parts[4], int count) {
    text content = repeated(parts, count);
    text written = {0};
    arena pool = {0};
    rule_base base;
    const stampede_status status =
        rule_base_read(&pool, "a", content.chars, DIALECT_DETECT, &base, &last_error);
    if (status == STAMPEDE_OK) {
        rule_base_write(&base, &written);
        assert_ok(rule_base_read(&pool, "b", written.chars, base.dialect, &base, &last_error));
    }
    arena_destroy(&pool);
    text_destroy(&content);
    text_destroy(&written);
    return status;
}

static void each_limit_is_reached_and_not_passed(void **state) {
    (void)state;
    text wide = repeated(LIST("rule: if x is a", " or x is a", " then z is b\n", ""), 510);
    text points = repeated(LIST("term: t# Discrete", " 0 1", "\n", ""), 1024);
    const struct {
        const char *parts[4];
        int most;
        const char *words;
    } limits[] = {
        {{START, "InputVariable: v#\n", "", ""}, 254, "a:260: there are more than 256 variables"},
        {{VARIABLES, "term: t# Constant #\n", "", ""}, 255, "a:260: 'z' has more than 256 terms"},
        {{VARIABLES, "RuleBlock: b#\n", "", ""}, 256, "a:261: there are more than 256 rule blocks"},
        {{START, RULE, "", ""}, 4096, "a:4102: there are more than 4096 rules"},
        {{START "rule: if x is a", " and x is a", " then z is b", ""}, 510, "more than 512 cond"},
        {{START, wide.chars, "", ""}, 256, "a:262: the rules have more than 131072 conditions"},
        {{START "rule: if x is ", "very ", "a then z is b", ""}, 8, "more than 8 hedges"},
        {{FCL "RULE 1 : IF x IS a", " OR x IS a AND x IS a", " THEN z IS b; END_RULEBLOCK", ""},
         32,
         "a:5: with brackets wherever AND meets OR, this nests more than 64 deep"},
        {{START "InputVariable: v\nterm: t Discrete", " # 1", "", ""}, 1024, "than 2048 numbers"},
        {{START "InputVariable: v\n", points.chars, "", ""}, 63, "more than 131072 numbers"},
        {{VARIABLES "term: t Function x", "+x", "", ""}, 1023, "more than 2048 parts"},
        {{VARIABLES "term: t Function x", "+ -1", "", ""}, 682, "more than 2048 parts"},
        {{VARIABLES "term: t Function ", "(", "x", ")"}, 63, "more than 64 deep"},
        {{VARIABLES "term: t Function x", "%x", "", ""}, 64, "more than 64 deep"},
        {{VARIABLES "term: t Function x", "^x", "", ""}, 32, "more than 64 deep"},
        {{VARIABLES "term: ", "n", " Constant 0", ""}, 63, "Use up to 63 letters"},
    };
    for (int i = 0; i < COUNT_OF(limits); i++) {
        assert_ok(read_repeated(limits[i].parts, limits[i].most));
        assert_refused(read_repeated(limits[i].parts, limits[i].most + 1), limits[i].words);
    }
    assert_refused(read_repeated(LIST((START "rule: if "), "(", "", ""), 100000),
                   "a:6:", "64 deep");
    text_destroy(&wide);
    text_destroy(&points);
}

// Were each joined to a copy of those before it, these would take 30 GB.
static void comments_are_not_limited(void **state) {
    (void)state;
    assert_ok(read_repeated(LIST((START), "rule: // off\n", "", ""), 120000));
}

static stampede_status compile_repeated(const char *const parts[4], int count) {
    text content = repeated(parts, count);
    controller control = {0};
    const stampede_status status =
        controller_from_text(&control, &fuzzy_kind, "a", content.chars, NULL, &last_error);
    controller_destroy(&control);
    text_destroy(&content);
    return status;
}

static void a_program_that_multiplies_is_refused_by_its_limit(void **state) {
    (void)state;
    assert_ok(compile_repeated(LIST((START RULE), "rule: if z is b then z is b\n", "", ""), 4095));
    assert_refused(compile_repeated(LIST((START "activation: Highest 4000\n"),
                                         "rule: if x is a then z is b with @\n", "", ""),
                                    4096),
                   "a: it is too large to run", "1,048,576 operations");
}

static void an_export_that_would_pass_a_limit_is_refused(void **state) {
    (void)state;
    text content = repeated(
        LIST((FCL "ACCU : MAX;"), "RULE # : IF x IS a THEN z IS b;", "END_RULEBLOCK", ""), 4096);
    text warnings = {0};
    arena pool = {0};
    rule_base base;
    assert_ok(rule_base_read(&pool, "a", content.chars, DIALECT_DETECT, &base, &last_error));
    assert_refused(rule_base_convert(&pool, &base, false, DIALECT_DETECT, &warnings, &last_error),
                   "a: its export could not be read back", "more than 4096 rules");
    arena_destroy(&pool);
    text_destroy(&content);
    text_destroy(&warnings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_limit_is_reached_and_not_passed),
        cmocka_unit_test(comments_are_not_limited),
        cmocka_unit_test(a_program_that_multiplies_is_refused_by_its_limit),
        cmocka_unit_test(an_export_that_would_pass_a_limit_is_refused),
    };
    return RUN_TESTS(tests);
}
