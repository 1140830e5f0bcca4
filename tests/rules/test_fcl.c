// Reading FCL in its three dialects, and carrying rule bases from one language to another.
#include "tests/support.h"

#include "host/rules/rule_base.h"

// Lines 1 to 5, with more for the terms of x and z.
#define START_WITH(x, z)                                                                           \
    "FUNCTION_BLOCK test\nVAR_INPUT x : REAL; END_VAR\nVAR_OUTPUT z : REAL; END_VAR\n"             \
    "FUZZIFY x TERM low := (0, 1) (1, 0); TERM high := (0, 0) (1, 1); " x " END_FUZZIFY\n"         \
    "DEFUZZIFY z TERM stop := 0; TERM go := 1; METHOD : COGS; " z " END_DEFUZZIFY\n"
#define START START_WITH("", "")
#define RULE "RULE 1 : IF x IS low THEN z IS go; "
#define BLOCK(content) "RULEBLOCK main " content " END_RULEBLOCK\n"

static arena pool;
static rule_base base;
static text written, warnings;

static int forget(void **state) {
    (void)state;
    arena_destroy(&pool);
    text_destroy(&written);
    text_destroy(&warnings);
    return 0;
}

static stampede_status read_as(const char *content, fuzzy_dialect dialect) {
    return rule_base_read(&pool, "a.fcl", content, dialect, &base, &last_error);
}

static void assert_writes(const char *part) {
    text_destroy(&written);
    rule_base_write(&base, &written);
    if (!strstr(text_string(&written), part))
        fail_msg("no '%s' in:\n%s", part, text_string(&written));
}

static stampede_status convert(bool to_fcl, fuzzy_dialect dialect) {
    return rule_base_convert(&pool, &base, to_fcl, dialect, &warnings, &last_error);
}

static void the_dialect_is_detected(void **state) {
    (void)state;
    static const struct {
        const char *content;
        fuzzy_dialect dialect;
    } cases[] = {
        {START BLOCK(RULE), DIALECT_JFUZZYLOGIC},
        {START BLOCK("\nRULE 1 : if x is low then z is go\n"), DIALECT_FUZZYLITE},
        {START_WITH("TERM mid := Triangle 0 1 2;", "")
             BLOCK("RULE 1 : if x is very mid then z is go;"),
         DIALECT_FUZZYLITE},
        {START_WITH("", "ACCU : MAX;") BLOCK(RULE), DIALECT_JFUZZYLOGIC},
        {START_WITH("", "RANGE (0 .. 1);") BLOCK(RULE), DIALECT_IEC},
        {START BLOCK("RULE 1 : IF x IS low THEN z IS go WITH 0.5, z IS stop;"), DIALECT_IEC},
        {"(* Dialect: IEC *)" START BLOCK(RULE), DIALECT_IEC},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(read_as(cases[i].content, DIALECT_DETECT));
        assert_int_equal(base.dialect, cases[i].dialect);
    }
}

static void each_dialect_has_its_own_meaning(void **state) {
    (void)state;
    const char *content =
        START "VAR_OUTPUT w : REAL; END_VAR DEFUZZIFY w TERM a := GAUSS 1 2; END_DEFUZZIFY " BLOCK(
            "OR : BSUM; AND : PROD; RULE 1 : IF x IS low OR x IS high AND x IS low THEN w IS a;");
    assert_ok(read_as(content, DIALECT_JFUZZYLOGIC));
    assert_writes("IF (x IS low OR x IS high) AND x IS low THEN");
    assert_writes("AND : PROD;\n  OR : ASUM;\n  ACT : MIN;\n  ACCU : SUM;");
    assert_writes("METHOD : COG;\n  RANGE := (-7 .. 9);");
    assert_ok(read_as(content, DIALECT_IEC));
    assert_writes("IF x IS low OR (x IS high AND x IS low) THEN");
    assert_writes("AND : PROD;\n  OR : BSUM;\n  ACT : MIN;\n  ACCU : MAX;");
    assert_ok(read_as(content, DIALECT_FUZZYLITE));
    assert_writes("if x is low or (x is high and x is low) then");
    assert_true(isinf(base.variables[2].high));
}

static void files_read_as_people_write_them(void **state) {
    (void)state;
    assert_ok(read_as("/* One\n   two */\nfunction_block\nvar_input X, y, z : Real; end_var\n"
                      "ruleblock\n  and := prod\n  (* three *)\n"
                      "  rule 07 : If ((x Is (Low))) and not(y is ON)  // four\n"
                      "    then ((z is go), z is Go) with .5;;\nend_ruleblock\n"
                      "fuzzify x term low := ((0,1),(1.E+1,0)); end_fuzzify\n"
                      "fuzzify\ty term on := - 2; end_fuzzify\n"
                      "defuzzify z term go := (1); term Go := 2 # five\n range := ((0..3)) "
                      "end_defuzzify\n// six",
                      DIALECT_DETECT));
    assert_writes("// One\n// two\nFUNCTION_BLOCK\n");
    assert_writes("  // three\n  RULE 07 : IF X IS low AND y IS NOT on THEN z IS go, z IS Go WITH "
                  "0.5;  // four\n");
    assert_writes("TERM low := (0, 1) (10, 0);");
    assert_writes("TERM on := -2;");
    assert_writes("TERM Go := 2;  // five\n");
    assert_writes("END_FUNCTION_BLOCK\n// six\n");

    assert_ok(read_as(START "RULEBLOCK spare END_RULEBLOCK\nRULEBLOCK rule\n" RULE "END_RULEBLOCK",
                      DIALECT_DETECT));
    assert_string_equal(base.blocks[0].name, "spare");
    assert_string_equal(base.blocks[1].name, "rule");

    assert_ok(read_as(START BLOCK("RULE 1 : IF x IS low THEN z IS go WITH 0.5, z IS stop;"),
                      DIALECT_DETECT));
    assert_writes("THEN z IS go WITH 0.5;\n  RULE 1 : IF x IS low THEN z IS stop;");
}

static void what_cannot_run_is_refused_by_name_and_line(void **state) {
    (void)state;
    static const struct {
        const char *ending, *line, *words;
    } cases[] = {
        {"OPTION END_OPTION", ":6:", "'OPTION' is not supported"},
        {"VAR_INPUT\nw : BOOL; END_VAR", ":7:", "'BOOL'"},
        {"VAR_OUTPUT\nw : REAL; END_VAR", ":7:", "no terms"},
        {"END_FUNCTION_BLOCK\nFUNCTION_BLOCK next", ":7:", "a second FUNCTION_BLOCK"},
        {"FUZZIFY z END_FUZZIFY", ":6:", "as an output"},
        {"FUZZIFY w\nTERM a := TRIAN 0 1;", ":7:", "takes 3 numbers"},
        {"FUZZIFY w\nTERM a := PARABOLA 0 1;", ":7:", "'PARABOLA' is not supported"},
        {"FUZZIFY w\nTERM a := (0, 0,5) (1, 1);", ":7:", "value and degree"},
        {"FUZZIFY w\nTERM a := (1, 0) (0, 1); END_FUZZIFY", ":7:", "in order"},
        {"FUZZIFY w\nTERM a := 1;", ":7:", "the end of the file"},
        {"DEFUZZIFY w\nMETHOD : HEIGHT;", ":7:", "'HEIGHT' is not supported"},
        {"DEFUZZIFY w TERM stop := 0;\nMETHOD : COG; END_DEFUZZIFY", ":6:", "'stop' has no width"},
        {"DEFUZZIFY w METHOD : COGS;\nTERM a := TRIAN 0 1 2; END_DEFUZZIFY",
         ":7:", "takes singletons"},
        {"DEFUZZIFY w\nTERM a := (1, 0) (1, 1) (1, 0); END_DEFUZZIFY", ":7:", "no width"},
        {"DEFUZZIFY w\nTERM a := TRIAN 0 x 2; END_DEFUZZIFY", ":7:", "a variable among"},
        {BLOCK("\nAND : YAGER;"), ":7:", "'YAGER' is not supported"},
        {BLOCK("RULE 1 : IF x IS low\nTHEN z IS og;"), ":7:", "no term 'og'"},
        {BLOCK("\nRULE 1 : IF x THEN z IS go;"), ":7:", "expected 'is'"},
        {BLOCK("\nRULE 1 : IF z IS go THEN z IS go;"), ":7:", "as a condition"},
        {BLOCK("\nRULE 1 : IF x IS low THEN z IS NOT go;"), ":7:", "in a conclusion"},
        {BLOCK("\nRULE 1 : IF x IS low THEN z IS go WITH x;"), ":7:", "a weight"},
        {"VAR_INPUT X : REAL; END_VAR", ":6:", "line 2 already declares"},
        {"FUZZIFY x END_FUZZIFY", ":6:", "line 4 already gives the terms of 'x'"},
        {"FUZZIFY w TERM a := 1;\nTERM a := 2; END_FUZZIFY", ":7:", "two terms called 'a'"},
        {"DEFUZZIFY w DEFAULT := 0;\ndefault := 1;", ":7:", "set twice, here and in line 6"},
        {"DEFUZZIFY w METHOD : COG;\nMETHOD : COA;", ":7:", "'METHOD' is set twice"},
        {"FUZZIFY w RANGE := (0..1);\nRANGE := (0..2);", ":7:", "'RANGE' is set twice"},
        {"VAR_INPUT w : REAL; RANGE (0..1); END_VAR FUZZIFY w\nRANGE (0..2);",
         ":7:", "line 6 gives 'w' another range"},
        {BLOCK("AND : MIN; " RULE "\nAND : PROD;"), ":7:", "'AND' is set twice"},
        {"DEFUZZIFY w\nTERM a := 0,5;", ":7:", "Decimals take a point"},
        {"DEFUZZIFY w\nDEFAULT := 0,5;", ":7:", "Decimals take a point"},
        {"FUZZIFY w\nRANGE := (0,5 .. 1);", ":7:", "Decimals take a point"},
        {"FUZZIFY w\nTERM a := TRIAN 0,5 1 2;", ":7:", "Decimals take a point"},
        {"FUZZIFY w\nTERM a := (0,5, 1);", ":7:", "Decimals take a point"},
        {BLOCK("\nRULE 1 : IF x IS low THEN z IS go WITH 0,5;"), ":7:", "Decimals take a point"},
        {BLOCK("ACCU : MAX; " RULE) "RULEBLOCK b " RULE "END_RULEBLOCK", ":7:", "same ACCU"},
        {"RULEBLOCK main " RULE, ":6:", "the end of the file"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char content[1024];
        format_into(content, sizeof content, START "%s\n", cases[i].ending);
        assert_refused(read_as(content, DIALECT_JFUZZYLOGIC), "a.fcl", cases[i].line,
                       cases[i].words);
    }
    assert_refused(read_as("", DIALECT_DETECT), "a.fcl:1:", "no VAR_OUTPUT");
}

// Lines 1 to 7.
#define FLL                                                                                        \
    "InputVariable: x1\n term: 1st Ramp 1 0\n term: max Trapezoid 2 2 3 inf 0.5\n"                 \
    "OutputVariable: z\n term: go Linear -2 0.5\n term: stop Function ~x1 % 2 ^ log10(x1)\n"       \
    "RuleBlock:\n"

static void fll_becomes_jfuzzylogic_with_the_same_meaning(void **state) {
    (void)state;
    assert_ok(read_as(FLL "disjunction: BoundedSum\n"
                          "rule: if x1 is 1st or x1 is not max then z is go with 0.5 # why\n",
                      DIALECT_DETECT));
    assert_ok(convert(true, DIALECT_JFUZZYLOGIC));
    assert_non_null(strstr(text_string(&warnings), "a.fcl:3: 'max' is no name to jfuzzylogic"));
    assert_writes("TERM n1st := (0, 1) (1, 0);\n  TERM max_1 := (1.999998, 0) (2, 0.5);");
    assert_writes("TERM go := FUNCTION -2 * x1 + 0.5;");
    assert_writes("TERM stop := FUNCTION (0 - x1) % (2 ^ LOG(x1));\n  METHOD : COGF;");
    assert_writes("AND : BDIF;\n  OR : BSUM;\n  ACT : PROD;\n  ACCU : SUM;\n"
                  "  RULE 1 : IF x1 IS n1st OR x1 IS NOT max_1 THEN z IS go WITH 0.5;  // why\n");
    assert_ok(read_as(arena_copy(&pool, written.chars, written.length), DIALECT_DETECT));
    assert_int_equal(base.dialect, DIALECT_JFUZZYLOGIC);
}

static void what_the_target_cannot_express_is_refused(void **state) {
    (void)state;
    static const struct {
        const char *ending, *line, *words;
    } cases[] = {
        {"rule: if x1 is very max then z is go", ":8:", "the hedge 'very'"},
        {"rule: if z is go then z is stop", ":8:", "an output as a condition"},
        {"activation: Highest 1", ":7:", "the activation Highest"},
        {"conjunction: AlgebraicProduct\nrule: if x1 is max and x1 is 1st or x1 is max then z is "
         "go",
         ":7:", "together with Maximum"},
        {"OutputVariable: v\nrange: 0 1\nterm: a Spike 0 1", ":10:", "the Spike 'a'"},
        {"OutputVariable: v\nterm: a Function max(x1, 1)", ":9:", "'max' in a formula"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char content[1024];
        format_into(content, sizeof content, "%s%s\n", FLL, cases[i].ending);
        assert_ok(read_as(content, DIALECT_DETECT));
        assert_refused(convert(true, DIALECT_JFUZZYLOGIC), cases[i].line, cases[i].words);
    }
    assert_ok(read_as(START "FUZZIFY w\nTERM a := SINGLETONS (0, 1) (1, 1); END_FUZZIFY",
                      DIALECT_DETECT));
    assert_refused(convert(false, DIALECT_DETECT), "a.fcl:7: FLL cannot express SINGLETONS");
}

// Converts, and reads what that writes with no hint of its dialect.
static void cross(const char *content, bool to_fcl, fuzzy_dialect dialect) {
    assert_ok(read_as(content, DIALECT_DETECT));
    assert_ok(convert(to_fcl, dialect));
    assert_writes("");
    assert_ok(read_as(text_string(&written), DIALECT_DETECT));
    assert_int_equal(base.dialect, dialect);
}

#define AWKWARD "=\"é\", a\\ */ *) (* // ?\?/ </script> 100%s\\"

static void words_of_the_users_stay_words_in_each_language(void **state) {
    (void)state;
    static const char fll[] =
        "Engine: Fuzzify demo\ndescription: dialect: iec\n"
        "InputVariable: end_var # " AWKWARD "\n description: " AWKWARD "\n range: 0 1\n"
        " term: a..b Ramp 0 1\n term: \"b\",=c Ramp 1 0\n"
        "OutputVariable: größe\n term: RuleBlock Constant 1\n"
        "RuleBlock: rule set one\n rule: if end_var is a..b then größe is RuleBlock\n"
        "RuleBlock: rule_set_one\n rule: if end_var is \"b\",=c then größe is RuleBlock\n";
    for (fuzzy_dialect to = DIALECT_FUZZYLITE; to <= DIALECT_IEC; to++) {
        cross(fll, true, to);
        assert_string_equal(base.name, "Fuzzify_demo");
        assert_string_equal(base.blocks[0].name, "rule_set_one");
        assert_string_equal(base.blocks[1].name, "rule_set_one_2");
        assert_string_equal(base.variables[0].name, "end_var_1");
        assert_string_equal(base.variables[0].place.beside, AWKWARD);
        assert_string_equal(base.variables[0].body.above, AWKWARD);
        assert_int_equal(base.blocks[1].rules[0].conditions[0].clause.term, 1);
    }
    cross(fll, false, DIALECT_FUZZYLITE);
    assert_string_equal(base.variables[0].description, AWKWARD);
    assert_string_equal(base.variables[0].terms[1].name, "\"b\",=c");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_dialect_is_detected, forget),
        cmocka_unit_test_teardown(each_dialect_has_its_own_meaning, forget),
        cmocka_unit_test_teardown(files_read_as_people_write_them, forget),
        cmocka_unit_test_teardown(what_cannot_run_is_refused_by_name_and_line, forget),
        cmocka_unit_test_teardown(fll_becomes_jfuzzylogic_with_the_same_meaning, forget),
        cmocka_unit_test_teardown(what_the_target_cannot_express_is_refused, forget),
        cmocka_unit_test_teardown(words_of_the_users_stay_words_in_each_language, forget),
    };
    return RUN_TESTS(tests);
}
