// Which edits of a written controller leave its experience of use.
#include "tests/support.h"

#include "host/learners/experience.h"

#define STATES(note, first, seconds)                                                               \
    note "states:\n  " first ":\n    do: {acceleration_mps2: 1 (0..2)}\n"                          \
         "    go_to: {rest: seconds > " seconds "}\n  rest: {do: {acceleration_mps2: 0}}\n"
#define RULES(note, peak)                                                                          \
    note "InputVariable: speed_mps " note "\n range: 0 9\n term: slow Triangle 0 " peak " 9\n"     \
         "OutputVariable: acceleration_mps2\n range: -2 2\n term: push Constant 1\n"               \
         "RuleBlock:\n rule: if speed_mps is slow then acceleration_mps2 is push\n"

// Recalls what the file holds, and then adds one attempt.
static stampede_status recall(const char *file, const char *content, size_t *count) {
    static experiment plan;
    text config = {0};
    text_add(&config, "task: runner\ncontroller: {file: %s, kind: %s}\n", file,
             path_ends_with(file, ".fll") ? "fuzzy, tune: sets" : "behaviour");
    write_file(file, content);
    write_file("config.yaml", config.chars);
    assert_ok(experiment_read(&plan, "config.yaml", NULL, &last_error));
    experience memory;
    float genes[16];
    const char *path = path_ends_with(file, ".fll") ? "rules.h5" : "states.h5";
    assert_ok(experience_open(&memory, path, &plan.trainee, &plan.world, &last_error));
    const stampede_status status = experience_recall(&memory, 1, genes, count, &last_error);
    if (status == STAMPEDE_OK)
        assert_ok(experience_add(&memory, &(attempt){plan.trainee.genes, 1, memory.world}, 1,
                                 &last_error));
    experiment_destroy(&plan);
    memset(&plan, 0, sizeof plan);
    text_destroy(&config);
    return status;
}

static void a_behaviour_keeps_it_while_its_ranges_keep_their_places(void **state) {
    (void)state;
    size_t count;
    assert_ok(recall("a.yaml", STATES("", "run", "3"), &count));
    assert_int_equal(count, 0);
    assert_ok(recall("a.yaml", STATES("# a comment\n", "run", "4 and gap_m > 0"), &count));
    assert_int_equal(count, 1);
    assert_refused(recall("a.yaml", STATES("", "walk", "3"), &count), "in run'", "in walk'");
}

static void a_rule_base_keeps_it_through_comments(void **state) {
    (void)state;
    size_t count;
    assert_ok(recall("a.fll", RULES("", "4"), &count));
    assert_ok(recall("a.fll", RULES("# a comment\n\n", "4"), &count));
    assert_int_equal(count, 1);
    assert_refused(recall("a.fll", RULES("", "2"), &count), "start differs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_behaviour_keeps_it_while_its_ranges_keep_their_places),
        cmocka_unit_test(a_rule_base_keeps_it_through_comments),
    };
    return RUN_TESTS(tests);
}
