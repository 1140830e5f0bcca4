// Random rule bases: what is written reads back the same, and those that mean the same act alike.
#include "tests/draws.h"

#include "host/controllers/fuzzy/program.h"
#include "host/rules/syntax.h"

enum {
    ROUNDS = 90,
    ROWS = 8,
    MOST_INPUTS = 3,
    MOST_OUTPUTS = 2,
    WIDTH = 8, // each range is from -WIDTH / 2 to WIDTH / 2
};

// How much of the language a random rule base uses.
typedef enum {
    PORTABLE,  // what every dialect can say
    UNORDERED, // what FCL can say, and in which neither order nor rounding counts for much
    ANYTHING,
} vocabulary;

static arena pool;
static vocabulary words;

static int forget(void **state) {
    (void)state;
    arena_destroy(&pool);
    return 0;
}

// `count` is a power of two, as ARENA_APPEND expects when a conversion adds to the items.
#define TAKE(items, count) ((items) = arena_take(&pool, count, sizeof *(items)))

static const char *random_name(int number) {
    static const char *const stems[] = {"low", "High", "_n", "größe", "range", "max", "a.b", "1st"};
    return arena_format(&pool, "%s%d", ONE_OF(stems), number);
}

static fuzzy_place random_place(void) {
    static const char *const notes[] = {"why", "a *) b */", "(* # //", "é \"\\", "rule: if"};
    return (fuzzy_place){0, one_in(4) ? ONE_OF(notes) : NULL, one_in(4) ? ONE_OF(notes) : NULL};
}

static int add_part(fuzzy_term *term, int inputs, int depth) {
    formula_part part = {(formula_kind)test_below(depth > 0 ? FORMULA_ATANH + 1 : FORMULA_X)};
    part.number = part.kind == FORMULA_NUMBER ? test_below(1000) / 8.0 : 0.0;
    part.variable = part.kind == FORMULA_VARIABLE ? test_below(inputs) : 0;
    if (part.kind > FORMULA_X && depth > 1 && !one_in(3))
        part.kind = (formula_kind)(FORMULA_NEGATE + test_below(FORMULA_GT - FORMULA_NEGATE));
    if (part.kind > FORMULA_X)
        part.left = add_part(term, inputs, depth - 1);
    if (part.kind >= FORMULA_POWER && part.kind < FORMULA_ABS)
        part.right = add_part(term, inputs, depth - 1);
    term->parts[term->part_count] = part;
    return term->part_count++;
}

static term_shape random_shape(bool is_set) {
    static const term_shape portable[] = {TERM_RAMP, TERM_TRIANGLE, TERM_TRAPEZOID, TERM_POINTS};
    if (!is_set)
        return words == PORTABLE ? TERM_CONSTANT : (term_shape)test_below(2 + (words == ANYTHING));
    return words == PORTABLE
               ? ONE_OF(portable)
               : (term_shape)(TERM_RAMP + test_below(TERM_SIGMOID_PRODUCT + 1 - TERM_RAMP));
}

static fuzzy_term random_term(int number, bool is_set, int inputs) {
    fuzzy_term term = {random_name(number), random_place(), random_shape(is_set), .height = 1.0};
    term.number_count = term.shape == TERM_POINTS   ? 6
                        : term.shape == TERM_LINEAR ? inputs + 1
                                                    : shape_number_count(term.shape);
    TAKE(term.numbers, 8);
    double corner = -0.6 * WIDTH + test_uniform(0, 3);
    for (int i = 0; i < term.number_count; i++)
        term.numbers[i].value =
            term_number_is_corner(&term, i) ? corner += test_uniform(0.3, 2) : test_uniform(0.3, 1);
    if (term.shape == TERM_FORMULA) {
        TAKE(term.parts, 32);
        add_part(&term, inputs, 4);
    }
    if (is_set && one_in(4))
        term.height = 0.75;
    return term;
}

static fuzzy_variable random_variable(int number, int inputs) {
    fuzzy_variable made = {random_name(number), one_in(3) ? "its use: (* any *)" : NULL,
                           random_place(),      .is_output = number >= inputs,
                           .low = -0.5 * WIDTH, .high = 0.5 * WIDTH,
                           .fallback = NAN,     .aggregation = OR_SUM};
    made.disabled = words == ANYTHING && one_in(10);
    made.lock_range = words == ANYTHING && one_in(3);
    if (made.is_output) {
        made.defuzzifier = words == ANYTHING ? (fuzzy_defuzzifier)test_below(7)
                           : one_in(2)       ? DEFUZZIFY_CENTROID
                                             : DEFUZZIFY_AVERAGE;
        made.fallback = one_in(2) ? NAN : (double)test_below(3);
        made.lock_previous = words == ANYTHING && one_in(3);
    }
    const bool sweeps = made.defuzzifier >= DEFUZZIFY_CENTROID;
    if (sweeps)
        made.aggregation = words == ANYTHING    ? (fuzzy_or)test_below(OR_SUM + 1)
                           : words == UNORDERED ? (fuzzy_or)test_below(OR_DRASTIC)
                                                : OR_MAXIMUM;
    made.term_count = 2 + test_below(3);
    TAKE(made.terms, 4);
    for (int i = 0; i < made.term_count; i++)
        made.terms[i] = random_term(i, sweeps || !made.is_output, inputs);
    return made;
}

static fuzzy_clause random_clause(const rule_base *base, int variable, bool concludes) {
    fuzzy_clause clause = {variable, test_below(base->variables[variable].term_count)};
    while ((!concludes || words == ANYTHING) && clause.hedge_count < 2 && one_in(4))
        clause.hedges[clause.hedge_count++] =
            (unsigned char)(words == PORTABLE ? HEDGE_NOT : test_below(HEDGE_SELDOM + 1));
    if (!concludes && words != PORTABLE && one_in(20))
        clause.term = ANY_TERM;
    return clause;
}

static int add_condition(const rule_base *base, fuzzy_rule *rule, int subjects, int depth) {
    fuzzy_condition made = {depth > 0 ? (condition_kind)test_below(3) : CONDITION_IS};
    if (made.kind == CONDITION_IS) {
        made.clause = random_clause(base, test_below(subjects), false);
    } else {
        made.left = add_condition(base, rule, subjects, depth - 1);
        made.right = add_condition(base, rule, subjects, depth - 1);
    }
    rule->conditions[rule->condition_count] = made;
    return rule->condition_count++;
}

static fuzzy_block random_block(const rule_base *base, int number, int inputs) {
    fuzzy_block block = {random_name(number), .place = random_place(), .count = 1,
                         .comparison = FORMULA_GT};
    const int operators = words == ANYTHING ? AND_EINSTEIN + 1 : AND_BOUNDED;
    block.conjunction = (fuzzy_and)test_below(operators);
    block.disjunction =
        (fuzzy_or)(words == PORTABLE ? (int)block.conjunction : test_below(operators));
    block.implication = (fuzzy_and)test_below(operators);
    block.activation = (fuzzy_activation)(words == ANYTHING ? test_below(7) : ACTIVATE_ALL);
    if (block.activation >= ACTIVATE_FIRST && block.activation <= ACTIVATE_LOWEST)
        block.count += test_below(3);
    if (block.activation == ACTIVATE_FIRST || block.activation == ACTIVATE_THRESHOLD)
        block.degree = test_uniform(0, 0.5);
    block.rule_count = 1 + test_below(8);
    TAKE(block.rules, 8);
    for (fuzzy_rule *rule = block.rules; rule < block.rules + block.rule_count; rule++) {
        *rule = (fuzzy_rule){.place = random_place(), .conclusion_count = 1 + test_below(2)};
        rule->weight.value = one_in(3) ? test_uniform(0.1, 1) : 1.0;
        TAKE(rule->conditions, 16);
        TAKE(rule->conclusions, 2);
        add_condition(base, rule, words == ANYTHING ? base->variable_count : inputs, 3);
        // Other dialects have one way to accumulate in a block, so each has an output of its own.
        for (int i = 0; i < rule->conclusion_count; i++)
            rule->conclusions[i] = random_clause(
                base,
                inputs + (words == PORTABLE ? number : test_below(base->variable_count - inputs)),
                true);
    }
    return block;
}

static rule_base random_rule_base(vocabulary allowed) {
    words = allowed;
    const int inputs = 1 + test_below(MOST_INPUTS);
    rule_base base = {"made.fll", "a test", .place = random_place(), .dialect = DIALECT_FUZZYLITE};
    base.block_count = 1 + test_below(MOST_OUTPUTS);
    base.variable_count = inputs + base.block_count;
    TAKE(base.variables, 8);
    TAKE(base.blocks, MOST_OUTPUTS);
    for (int i = 0; i < base.variable_count; i++)
        base.variables[i] = random_variable(i, inputs);
    for (int i = 0; i < base.block_count; i++)
        base.blocks[i] = random_block(&base, i, inputs);
    return base;
}

// ---- Comparing

static const char *text_of(const rule_base *base) {
    text written = {0};
    rule_base_write(base, &written);
    const char *copy = arena_copy(&pool, written.chars, written.length);
    text_destroy(&written);
    return copy;
}

static rule_base read_back(const rule_base *base) {
    rule_base again;
    if (rule_base_read(&pool, "back", text_of(base), DIALECT_DETECT, &again, &last_error))
        fail_msg("%s in:\n%s", last_error.message, text_of(base));
    assert_int_equal(again.dialect, base->dialect);
    return again;
}

static void run(const rule_base *base, const float *inputs, float got[ROWS][MOST_OUTPUTS]) {
    fuzzy_action actions[MOST_OUTPUTS];
    int count = 0;
    for (int i = 0; i < base->variable_count; i++) {
        if (base->variables[i].is_output && !strstr(base->variables[i].name, "_degrees"))
            actions[count++] = (fuzzy_action){i, ANY_TERM};
    }
    machine_program program;
    assert_ok(fuzzy_compile(&pool, base, 0, actions, count, &program, &last_error));
    const machine_table *table = &program.decision;
    float *registers = arena_take(&pool, (size_t)table->register_count, sizeof *registers);
    float *given = registers + table->constant_count;
    float results[4 * MOST_OUTPUTS];
    for (size_t row = 0; row < ROWS; row++) {
        memcpy(given, inputs + row * MOST_INPUTS, (size_t)program.sense_count * sizeof *given);
        machine_table_run(table, registers, results);
        memcpy(got[row], results + count, (size_t)count * sizeof *results);
        memcpy(given + program.sense_count, results + 2 * (size_t)count,
               (size_t)program.memory_count * sizeof *given);
    }
}

// Gives the number of outputs that a rule decided.
static int assert_agree(const rule_base *a, const rule_base *b, double tolerance) {
    float inputs[ROWS * MOST_INPUTS];
    float got[2][ROWS][MOST_OUTPUTS] = {0};
    for (int i = 0; i < COUNT_OF(inputs); i++)
        inputs[i] = (float)test_uniform(-0.6 * WIDTH, 0.6 * WIDTH);
    run(a, inputs, got[0]);
    run(b, inputs, got[1]);
    int decided = 0;
    for (int i = 0; i < ROWS * MOST_OUTPUTS; i++) {
        const float first = got[0][i / MOST_OUTPUTS][i % MOST_OUTPUTS];
        const float second = got[1][i / MOST_OUTPUTS][i % MOST_OUTPUTS];
        if (first != second && !(isnan(first) && isnan(second)) &&
            !(fabsf(first - second) <= tolerance))
            fail_msg("%.9g from:\n%s\n%.9g from:\n%s", first, text_of(a), second, text_of(b));
        decided += isfinite(first) && first != floorf(first);
    }
    return decided;
}

static rule_base converted(const rule_base *base, bool to_fcl, fuzzy_dialect dialect) {
    rule_base copy;
    text warnings = {0};
    assert_ok(rule_base_copy(&pool, base, &copy, &last_error));
    assert_ok(rule_base_convert(&pool, &copy, to_fcl, dialect, &warnings, &last_error));
    text_destroy(&warnings);
    return read_back(&copy);
}

// ---- The properties

static void fll_reads_back_as_the_same_text_and_the_same_bits(void **state) {
    int decided = 0;
    for (int round = 0; round < ROUNDS; round++, forget(state)) {
        const rule_base base = random_rule_base(ANYTHING);
        const rule_base again = read_back(&base);
        assert_string_equal(text_of(&base), text_of(&again));
        decided += assert_agree(&base, &again, 0.0);
    }
    assert_true(decided > ROUNDS * ROWS / 2);
}

// The other dialects cut the sets of an output at further points, and round otherwise.
static void fcl_in_each_dialect_reads_back_the_same_and_agrees_with_fll(void **state) {
    int decided = 0;
    for (int round = 0; round < ROUNDS; round++, forget(state)) {
        const fuzzy_dialect dialect = (fuzzy_dialect)(DIALECT_FUZZYLITE + round % 3);
        const rule_base base =
            random_rule_base(dialect == DIALECT_FUZZYLITE ? UNORDERED : PORTABLE);
        const rule_base fcl = converted(&base, true, dialect);
        const rule_base again = read_back(&fcl);
        const rule_base fll = converted(&fcl, false, DIALECT_FUZZYLITE);
        assert_string_equal(text_of(&fcl), text_of(&again));
        assert_agree(&fcl, &again, 0.0);
        assert_agree(&fcl, &fll, 1e-4 * WIDTH);
        decided += assert_agree(&base, &fcl, 1e-4 * WIDTH);
    }
    assert_true(decided > ROUNDS * ROWS / 2);
}

#define SWAP(type, a, b)                                                                           \
    do {                                                                                           \
        const type held = (a);                                                                     \
        (a) = (b);                                                                                 \
        (b) = held;                                                                                \
    } while (0)

static void mirror_term(const rule_base *base, fuzzy_clause *clause) {
    if (clause->term != ANY_TERM)
        clause->term = base->variables[clause->variable].term_count - 1 - clause->term;
}

// Renames the terms and lists them backwards, shuffles the rules, and swaps operands.
static void rearrange(rule_base *base) {
    for (fuzzy_variable *each = base->variables; each < base->variables + base->variable_count;
         each++) {
        for (int i = 0; i < each->term_count; i++)
            each->terms[i].name = random_name(i + 10);
        for (int i = 0, k = each->term_count - 1; i < k; i++, k--)
            SWAP(fuzzy_term, each->terms[i], each->terms[k]);
    }
    for (fuzzy_block *block = base->blocks; block < base->blocks + base->block_count; block++) {
        for (int i = 0; i < block->rule_count; i++) {
            fuzzy_rule *rule = &block->rules[i];
            for (int k = 0; k < rule->conclusion_count; k++)
                mirror_term(base, &rule->conclusions[k]);
            for (int k = 0; k < rule->condition_count; k++) {
                if (rule->conditions[k].kind == CONDITION_IS)
                    mirror_term(base, &rule->conditions[k].clause);
                else if (one_in(2))
                    SWAP(int, rule->conditions[k].left, rule->conditions[k].right);
            }
            const int other = test_below(i + 1);
            SWAP(fuzzy_rule, *rule, block->rules[other]);
        }
    }
}

static void order_and_names_do_not_matter(void **state) {
    int decided = 0;
    for (int round = 0; round < ROUNDS; round++, forget(state)) {
        rule_base base = random_rule_base(round % 2 ? UNORDERED : PORTABLE);
        if (round % 2 == 0)
            base = converted(&base, true, DIALECT_JFUZZYLOGIC);
        rule_base other = read_back(&base);
        rearrange(&other);
        other = read_back(&other);
        decided += assert_agree(&base, &other, 1e-5 * WIDTH);
    }
    assert_true(decided > ROUNDS * ROWS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fll_reads_back_as_the_same_text_and_the_same_bits),
        cmocka_unit_test(fcl_in_each_dialect_reads_back_the_same_and_agrees_with_fll),
        cmocka_unit_test(order_and_names_do_not_matter),
    };
    return RUN_TESTS(tests);
}
