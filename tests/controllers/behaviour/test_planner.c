// Plans against an exhaustive search that shares nothing with the planner.
#include "tests/controllers/character.h"

#include "host/controllers/behaviour/planner.h"
#include "host/controllers/kinds.h"

// A fact is 0 or 1, or where it is not named, ANY.
enum {
    ANY = 2
};

typedef struct {
    char of[MAX_FACTS];
} facts;

typedef struct {
    int fact_count, operator_count;
    facts goal, needs[MAX_OPERATORS], gives[MAX_OPERATORS];
    double costs[MAX_OPERATORS]; // quarters, so that every sum is exact
} problem;

// Names at least `least` facts, which is 0 or 1.
static facts random_facts(int count, double chance, int least) {
    facts made = {{0}};
    for (int i = 0; i < count; i++)
        made.of[i] = (char)(test_uniform(0, 1) < chance ? test_below(2) : ANY);
    if (least > 0)
        made.of[test_below(count)] = (char)test_below(2);
    return made;
}

static problem random_problem(int fact_count, int operator_count) {
    problem made = {fact_count, operator_count, random_facts(fact_count, 0.6, 1)};
    for (int i = 0; i < operator_count; i++) {
        made.needs[i] = random_facts(fact_count, 1.5 / fact_count, 0);
        made.gives[i] = random_facts(fact_count, 1.0 / fact_count, 1);
        made.costs[i] = (1 + test_below(24)) / 4.0;
    }
    return made;
}

static bool meets(const problem *task, const facts *now, const facts *wanted) {
    for (int i = 0; i < task->fact_count; i++) {
        if (wanted->of[i] != ANY && wanted->of[i] != now->of[i])
            return false;
    }
    return true;
}

static facts after(const problem *task, facts now, int step) {
    for (int i = 0; i < task->fact_count; i++) {
        if (task->gives[step].of[i] != ANY)
            now.of[i] = task->gives[step].of[i];
    }
    return now;
}

static fact_set set_of(const problem *task, const facts *listed) {
    fact_set set = {0};
    for (int i = 0; i < task->fact_count; i++) {
        set.named |= listed->of[i] != ANY ? 1U << i : 0U;
        set.held |= listed->of[i] == 1 ? 1U << i : 0U;
    }
    return set;
}

static facts planned_facts(const problem *task, int situation) {
    facts now = {{0}};
    for (int i = 0; i < task->fact_count; i++)
        now.of[i] = (char)(situation >> i & 1);
    return now;
}

// Tries every operator after every sequence, until none comes anywhere more cheaply.
static double cheapest(const problem *task, facts start) {
    static double reached[1 << MAX_FACTS], tried[1 << MAX_FACTS];
    for (int i = 0; i < 1 << task->fact_count; i++)
        reached[i] = tried[i] = INFINITY;
    reached[set_of(task, &start).held] = 0.0;
    double best = INFINITY;
    for (bool any = true; any;) {
        any = false;
        for (int i = 0; i < 1 << task->fact_count; i++) {
            if (reached[i] == tried[i])
                continue;
            any = true;
            tried[i] = reached[i];
            const facts now = planned_facts(task, i);
            best = meets(task, &now, &task->goal) ? fmin(best, reached[i]) : best;
            for (int step = 0; step < task->operator_count; step++) {
                if (!meets(task, &now, &task->needs[step]))
                    continue;
                const facts next = after(task, now, step);
                double *cost = &reached[set_of(task, &next).held];
                *cost = fmin(*cost, reached[i] + task->costs[step]);
            }
        }
    }
    return best;
}

static void write_facts(const problem *task, const facts *listed, text *out) {
    text_add(out, "[");
    for (int i = 0; i < task->fact_count; i++) {
        if (listed->of[i] != ANY)
            text_add(out, "%sf%d, ", listed->of[i] ? "" : "not ", i);
    }
    text_add(out, "]");
}

// Each operator has a state of its own, whose action is its number.
static void write_problem(const problem *task, text *out) {
    text_add(out, "otherwise: idle\ngoal: ");
    write_facts(task, &task->goal, out);
    text_add(out, "\nfacts:\n");
    for (int i = 0; i < task->fact_count; i++)
        text_add(out, "  f%d: s%d\n", i, i);
    text_add(out, "operators:\n");
    for (int i = 0; i < task->operator_count; i++) {
        text_add(out, "  o%d: {cost: %g, needs: ", i, task->costs[i]);
        write_facts(task, &task->needs[i], out);
        text_add(out, ", gives: ");
        write_facts(task, &task->gives[i], out);
        text_add(out, "}\n");
    }
    text_add(out, "states:\n  idle: {do: {step: -1}}\n");
    for (int i = 0; i < task->operator_count; i++)
        text_add(out, "  o%d: {do: {step: %d}}\n", i, i);
}

// What the character spends, in a world that obeys the operators.
static double follow(const problem *task, character *agent, facts now, int *length) {
    double spent = 0.0;
    for (*length = 0; *length <= 1 << MAX_FACTS; ++*length) {
        for (int i = 0; i < task->fact_count; i++)
            agent->senses[i] = now.of[i];
        character_step(agent);
        const int step = (int)agent->actions[0];
        if (step < 0)
            break;
        assert_true(meets(task, &now, &task->needs[step]));
        now = after(task, now, step);
        spent += task->costs[step];
    }
    return meets(task, &now, &task->goal) ? spent : INFINITY;
}

// Any plan has a last step.
static bool is_ever_planned(const problem *task) {
    for (int i = 0; i < task->operator_count << task->fact_count; i++) {
        const facts now = planned_facts(task, i);
        const int step = i >> task->fact_count;
        const facts next = after(task, now, step);
        if (!meets(task, &now, &task->goal) && meets(task, &now, &task->needs[step]) &&
            meets(task, &next, &task->goal))
            return true;
    }
    return false;
}

static void characters_follow_plans_as_cheap_as_an_exhaustive_search_finds(void **state) {
    (void)state;
    int long_plans = 0;
    int dead_ends = 0;
    int refused = 0;
    for (int round = 0; round < 480; round++) {
        const int fact_count = 1 + round % MAX_FACTS;
        const problem task = random_problem(
            fact_count, round == 479 ? MAX_OPERATORS : 1 + test_below(3 * fact_count));
        text yaml = {0};
        write_problem(&task, &yaml);
        if (!is_ever_planned(&task)) {
            controller control = {0};
            assert_refused(
                controller_from_text(&control, &behaviour_kind, "p", yaml.chars, NULL, &last_error),
                "p:2: the goal cannot be reached");
            controller_destroy(&control);
            text_destroy(&yaml);
            refused++;
            continue;
        }
        character agent = character_of(yaml.chars);
        for (int trial = 0; trial < 16; trial++) {
            const facts start = random_facts(fact_count, 1.0, 0);
            const double wanted = cheapest(&task, start);
            int length;
            assert_true(follow(&task, &agent, start, &length) == wanted);
            long_plans += length >= 4;
            dead_ends += isinf(wanted) != 0;
        }
        stampede_unload(agent.model);
        text_destroy(&yaml);
    }
    assert_true(long_plans > 200 && dead_ends > 200 && refused > 10);
}

// A binary counter, whose one plan passes through every situation.
static void the_longest_plan_is_found(void **state) {
    (void)state;
    plan_problem counter = {MAX_FACTS, {4095, 4095}, .operator_count = MAX_FACTS};
    for (unsigned bit = 0; bit < MAX_FACTS; bit++) {
        const unsigned low = (2U << bit) - 1U;
        counter.operators[bit] = (plan_operator){{low, low >> 1}, {low, 1U << bit}, 0.5f};
    }
    static plan_solution solved;
    plan_solve(&counter, &solved);
    assert_true(solved.costs[0] == 4095 * 0.5);
    assert_int_equal(solved.first[7], 3);
    assert_int_equal(solved.first[4095], GOAL_MET);
}

static const char fighter[] = "facts: {armed: ammunition > 0, near: gap < 2, won: false}\n"
                              "goal: won\n"
                              "operators:\n"
                              "  shoot: {needs: armed, gives: won}\n"
                              "  reload: {gives: armed, cost: 2 (1..9)}\n"
                              "  close in: {gives: near, cost: 3}\n"
                              "  punch: {needs: near, gives: won, cost: 2}\n"
                              "states:\n"
                              "  shoot: {do: {move: 0}}\n"
                              "  reload: {do: {move: 1}}\n"
                              "  close in: {do: {move: 2}}\n"
                              "  punch: {do: {move: 3}}\n";

static void the_plan_is_made_again_when_the_facts_change(void **state) {
    (void)state;
    character agent = character_of(fighter);
    assert_string_equal(character_meet(&agent, "gap", 9), "reload");
    assert_string_equal(character_meet(&agent, "gap", 1), "punch");
    assert_string_equal(character_meet(&agent, "ammunition", 6), "shoot");
    assert_string_equal(character_meet(&agent, "ammunition", 0), "punch");
    stampede_unload(agent.model);
}

static void a_cost_that_is_tuned_changes_the_plan_in_the_kernel(void **state) {
    (void)state;
    controller control = {0};
    assert_ok(controller_from_text(&control, &behaviour_kind, "p", fighter, NULL, &last_error));
    assert_ok(behaviour_make_trainable(&control, &last_error));
    // Reloading and shooting costs 1 more than this; closing in and punching costs 5.
    const float senses[][2] = {{0, 9}, {0, 1}, {6, 9}};
    const float wanted[][3] = {{1, 3, 0}, {2, 3, 0}};
    for (int dear = 0; dear <= 1; dear++) {
        float moves[3];
        control.genes[0] = dear ? 4.1f : 3.9f;
        infer_rows(&control, TWIN, senses[0], 3, moves);
        assert_memory_equal(moves, wanted[dear], sizeof moves);
    }
    controller_destroy(&control);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(characters_follow_plans_as_cheap_as_an_exhaustive_search_finds),
        cmocka_unit_test(the_longest_plan_is_found),
        cmocka_unit_test(the_plan_is_made_again_when_the_facts_change),
        cmocka_unit_test(a_cost_that_is_tuned_changes_the_plan_in_the_kernel),
    };
    return RUN_TESTS(tests);
}
