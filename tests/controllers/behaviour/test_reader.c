// Reading behaviours: mistakes, limits, and writing tuned values back.
#include "tests/controllers/character.h"
#include "tests/repeated.h"

#include "host/controllers/behaviour/model.h"
#include "host/controllers/kinds.h"

static port senses[] = {{"stamina", 0, 1}, {"seen", 0, 1}};
static port actions[] = {{"turn", -1, 1}, {"effort", 0, 1}};
static const task_ports task = {{senses, COUNT_OF(senses)}, {actions, COUNT_OF(actions)}, 0.1f};

static stampede_status read_file(const char *yaml) {
    controller control = {0};
    archive unused = {0};
    write_file("b.yaml", yaml);
    const stampede_status status = controller_open(&control, "b.yaml", &task, &unused, &last_error);
    controller_destroy(&control);
    return status;
}

#define PLAN(facts, operators)                                                                     \
    "states: {a: , b: }\nfacts: {" facts "}\ngoal: won\noperators:\n  " operators "\n"

static void each_mistake_has_its_file_line_and_remedy(void **state) {
    (void)state;
    write_file("moods.fll", "Engine: e\nInputVariable: seen\n term: yes Ramp 0 1\n"
                            "OutputVariable: mood\n defuzzifier: WeightedAverage\n"
                            " term: calm Constant 0\n term: angry Constant 1\n"
                            "RuleBlock:\n rule: if seen is yes then mood is angry\n");
    const char *const cases[][3] = {
        {"states:\n  patrol:\n    go_to:\n      chsae: seen\n  chase:\n",
         "b.yaml:4: there is no state 'chsae'", "Did you mean 'chase'?"},
        {"start: rset\nstates: {rest: }", "b.yaml:1: there is no state 'rset'", "'rest'?"},
        {"states:\n  a:\n    go_to:\n      a: seen and\n        stamnia > 1\n",
         "b.yaml:5: the task has no sense 'stamnia'", "Did you mean 'stamina'?"},
        {"\ndo:\n  trun: 1", "b.yaml:3: the task has no action 'trun'", "'turn'?"},
        {"states:\n  a:\n    goto: {a: seen}", "b.yaml:3: the key 'goto'", "'go_to'?"},
        {"states:\n  a:\n    turn: 1", "b.yaml:3:", "Put actions under 'do'"},
        {"states:\n  - a\n  - b", "b.yaml:1: 'states' is a list", "no '-'"},
        {"states:\n  a:\n  A:", "b.yaml:3: 'A' is set twice", "Keep one"},
        {"states: {a/b: }", "b.yaml:1: 'a/b' cannot name a state", "no '/'"},
        {"go_to: {x: seen}\nstates: {a: {states: {x: }}, b: {states: {x: }}}",
         "b.yaml:1:", "could be 'a/x' or 'b/x'"},
        {"task: chase.c", "b.yaml:1: this is a config", "run folder"},
        {"# nothing", "b.yaml:1:", "'states:'"},
        {"do: {turn: 1\nstates:", "b.yaml:1: this is not valid YAML", "close every bracket"},
        {"do: {turn: 1}\n---\ndo: {turn: 2}", "b.yaml:3: a second YAML document", "'---'"},
        {"do: &a {turn: *a}", "b.yaml:1: *a names no earlier value", "&a"},
        {"do:\n  <<: 1", "b.yaml:2: '<<' takes keys", "&name"},
        {"do: {turn: [0, 1]}", "b.yaml:1: 'turn' is a list", "(0.1..0.9)"},
        {"do:\n  turn: 0,5", "b.yaml:2:", "decimals as 0.5"},
        {"do: {turn: −1}", "b.yaml:1: '−1' is out of place", "Type signs as - *"},
        {"do: {turn: seen–1}", "b.yaml:1: '–1' is out of place", "Type signs as - *"},
        {"do: {turn: seen×2}", "b.yaml:1: '×2' is out of place", "Type signs as - *"},
        {"do: {turn: 1, Turn: 2}", "b.yaml:1: 'Turn' is set twice", "Keep one"},
        {"do: {turn: 2 (0..1)}", "b.yaml:1: 2 is outside its range", "widen"},
        {"do: {turn: 1..0}", "b.yaml:1: the range 1..0 is empty", "lower end first"},
        {"do: {turn: 0...5}", "b.yaml:1:", "two dots"},
        {"do: {turn: 1e99}", "b.yaml:1: 1e99 is out of range", "1e30"},
        {"do: {turn: 50%}", "b.yaml:1: '%' is out of place", "remove it"},
        {"do: {turn: seen && seen}", "b.yaml:1:", "'and' or 'or'"},
        {"do:\n  turn: ! seen", "b.yaml:2: YAML takes '!'", "Write 'not'"},
        {"do: {turn: 0 < stamina < 1}", "b.yaml:1:", "'and' or 'or'"},
        {"do: {turn: (seen}", "b.yaml:1: '(seen' ends too soon", "Close the bracket"},
        {"do: {turn: min(seen, 1)}", "b.yaml:1: 'min' takes 2 values", "quotes"},
        {"do: {turn: asb(seen)}", "b.yaml:1: there is no function 'asb'", "'abs'?"},
        {"let:\n  a: b\n  b: 1", "b.yaml:2: 'b' is used before", "Move it up"},
        {"let: {seen: 1}", "b.yaml:1: 'seen' is a sense already", "another name"},
        {"let: {a: seconds}", "b.yaml:1: 'seconds' is the time in a state", "'go_to'"},
        {"states: {a: {go_to: {a: done}}}", "b.yaml:1: 'done' says", "Use 'seconds'"},
        {"script:\n  - {turn: 1}", "b.yaml:2: this step has no length", "seconds: 1"},
        {"script:\n  - {seconds: -1..1}", "b.yaml:2: -1 seconds is below 0", "0 or more"},
        {"loop: true", "b.yaml:1: 'loop' needs 'script'", "Add one"},
        {"use: x.h5\nstates: {a: }", "b.yaml:1: 'use' cannot go with 'states'", "one of"},
        {"\nuse: gone.h5", "b.yaml:2: there is no file gone.h5", "this file's folder"},
        {"\nuse: moods.fll", "b.yaml:2: moods.fll:4: the task has no action 'mood'", "turn"},
        {"ties: rondom", "b.yaml:1: 'ties' cannot be 'rondom'", "'random'?"},
        {"rules: moods.fll\nstates: {calm: , angyr: }", "moods.fll:7: b.yaml:1:", "'angyr'?"},
        {"rules: moods.fll\nstates:\n  calm:\n  angry:\n  odd:", "b.yaml:5: no rule", "a term"},
        {"choose: blend\nstates:\n  a:\n  b:", "b.yaml:4: 'b' has no commitment", "'weight'"},
        {"states:\n  a: {weight: 1}", "b.yaml:2: 'a' has a weight", "choose"},
        {"choose: strongest\nstates:\n  a: {go_to: {b: seen}}\n  b: {weight: 1}",
         "b.yaml:3: only its commitment can choose 'b'", "Remove"},
        {"states:\n  m: {choose: blend, states: {a: {go_to: {z: seen}}}}\n  z:",
         "b.yaml:2: 'm/a' acts together", "the state that blends"},
        {PLAN("won: false, key: seen", "a: {gives: key}"), "b.yaml:3: the goal cannot be reached",
         "no operator gives 'won'"},
        {PLAN("won: false, key: false",
              "a: {needs: key, gives: won}\n  b: {needs: won, gives: key}"),
         "b.yaml:3: the goal cannot be reached", "no chain of operators"},
        {PLAN("won: false, fit: stamina, key: seen", "a: {needs: key, gives: won}"),
         "b.yaml:3: the goal cannot be reached when not key.", "'otherwise'"},
        {PLAN("won: false", "a: {gives: wno}"), "b.yaml:5: there is no fact 'wno'", "'won'?"},
        {PLAN("won: false", "c: {gives: won}"), "b.yaml:5: there is no state 'c'", "a"},
        {PLAN("won: false", "a: {gives: won, cost: 0}"), "b.yaml:5: a cost is", "0.001"},
        {PLAN("won: false", "a: {gives: won, cost: stamina}"), "b.yaml:5: a cost is", "two oper"},
        {PLAN("won: false", "a: {needs: won and not won}"), "b.yaml:5:", "named twice"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(read_file(cases[i][0]), cases[i][1], cases[i][2]);
}

static void a_file_cannot_include_itself(void **state) {
    (void)state;
    assert_refused(read_file("states:\n  a:\n    use: ./b.yaml"),
                   "b.yaml:3: b.yaml would include itself");
    assert_ok(folder_make("far", &last_error));
    write_file("far/c.yaml", "use: d.yml");
    write_file("far/d.yml", "states:\n  x:\n  y:\n    use: ../b.yaml");
    assert_refused(read_file("use: far/c.yaml"), "far/d.yml:4: b.yaml would include itself");
    write_file("far/d.yml", "do:\n  turn: sene");
    assert_refused(read_file("use: far/c.yaml"), "far/d.yml:2: the task has no sense 'sene'");
    write_file("far/d.yml", "do: {turn: seen}");
    assert_ok(read_file("states: {a: {use: far/c.yaml}, b: {use: far/c.yaml}}"));
}

static void it_knows_the_files_that_it_was_read_from(void **state) {
    (void)state;
    controller inner = {0};
    controller outer = {0};
    archive store = {0};
    assert_ok(controller_from_text(&inner, &behaviour_kind, "i.yaml", "do: {turn: seen}", &task,
                                   &last_error));
    controller_save(&inner, inner.genes, &store, "controller");
    assert_ok(folder_make("run é", &last_error));
    assert_ok(ship_write(&store, "run é/best.h5", &last_error));
    assert_ok(
        controller_from_text(&outer, &behaviour_kind, "o.yaml", "use: run é", &task, &last_error));
    assert_true(behaviour_kind.reads_file(&outer, "./run é/best.h5"));
    assert_false(behaviour_kind.reads_file(&inner, "./run é/best.h5"));
    controller_destroy(&inner);
    controller_destroy(&outer);
    archive_destroy(&store);
}

static stampede_status read_repeated(const char *const parts[4], int count) {
    text yaml = repeated(parts, count);
    const stampede_status status = read_file(yaml.chars);
    text_destroy(&yaml);
    return status;
}

static void each_limit_is_reached_and_not_passed(void **state) {
    (void)state;
    const struct {
        const char *parts[4];
        int most;
        const char *words;
    } limits[] = {
        {{"states:\n", "  s#:\n", "", ""}, 255, "b.yaml:257: there are more than 256 states"},
        {{"", "{states: {s: ", "", "}}"}, 16, "more than 16 deep"},
        {{"script:\n", "- {seconds: 1, turn: #}\n", "", ""}, 256, "at most 256 steps"},
        {{"do:\n  turn: 0", " + 0..1", "", ""}, 1024, "more than 1024 ranges"},
        {{"do:\n  turn: seen", "+seen", "", ""}, 8190, "more than 16384"},
        {{"let: {a: seen}\ndo:\n  turn: a", "+a", "", ""}, 8190, "more than 16384"},
        {{"states:\n  p: &p {facts: {f: seen}, goal: f, operators: {a: {gives: f}}, states: {a: "
          "}}\n",
          "  p#: *p\n", "", ""},
         31,
         "more than 32 states have a plan"},
        {{"do:\n  turn: ", "(", "1", ")"}, 31, "more than 32 deep"},
        {{"states: {a: }\ngoal: f0\noperators: {a: {gives: f0}}\nfacts:\n", "  f#: seen\n", "", ""},
         12,
         "b.yaml:17: a plan has at most 12 facts"},
        {{"states: {a: }\ngoal: f\nfacts: {f: seen}\noperators:\n", "  o#: {gives: f, state: a}\n",
          "", ""},
         64,
         "at most 64 operators"},
    };
    for (int i = 0; i < COUNT_OF(limits); i++) {
        assert_ok(read_repeated(limits[i].parts, limits[i].most));
        assert_refused(read_repeated(limits[i].parts, limits[i].most + 1), limits[i].words);
    }
    assert_refused(read_repeated(LIST("a0: &a0 [x]\n", "a@: &a@ [*a#, *a#]\n", "", ""), 60),
                   "b.yaml:15: there are more than 65536 values");
    text wide = repeated(LIST("let:\n  a: &a '", "not ", "seen'\n", ""), 25000);
    assert_refused(read_repeated(LIST(wide.chars, "  a#: *a\n", "", ""), 10),
                   "b.yaml:12: the formulas and other values take more than 1 MiB");
    text_destroy(&wide);
    assert_refused(read_repeated(LIST("do: ", "[", "", "]"), 100000), "more than 64 deep");
}

static void assert_written(const char *yaml, const float *genes, int count, const char *wanted) {
    controller control = {0};
    controller again = {0};
    text out = {0};
    assert_ok(controller_from_text(&control, &behaviour_kind, "b", yaml, &task, &last_error));
    assert_int_equal(control.gene_count, count);
    memcpy(control.genes, genes, (size_t)count * sizeof *genes);
    behaviour_write_piece(&control, 0, NULL, &out);
    assert_string_equal(out.chars, wanted);
    assert_ok(controller_from_text(&again, &behaviour_kind, "b", out.chars, &task, &last_error));
    assert_true(controller_digest(&control, control.genes) ==
                controller_digest(&again, again.genes));
    text_destroy(&out);
    controller_destroy(&control);
    controller_destroy(&again);
}

static void only_the_tuned_numbers_change_in_the_text(void **state) {
    (void)state;
    assert_written("# Größe 0..1\nstates: {süß: {do: {turn: 0.50 (0..1),  effort: '0 .. 100'}}}\n",
                   (const float[]){0.5f, 12.3456f}, 2,
                   "# Größe 0..1\nstates: {süß: {do: {turn: 0.50 (0..1),  effort: '12.3 (0 .. "
                   "100)'}}}\n");
    assert_written("do: {turn: 1_0e-1 (0..1_000)}\n", (const float[]){1}, 1,
                   "do: {turn: 1_0e-1 (0..1_000)}\n");
    // An alias shares its range.
    assert_written("do:\n  turn: &both !!str 0..1 # why\n  effort: *both\n", (const float[]){0.25f},
                   1, "do:\n  turn: &both !!str 0.25 (0..1) # why\n  effort: *both\n");
    assert_written("states:\n  a: {do: &d {turn: 0..1}}\n  b: {do: {<<: *d, effort: 1}}\n",
                   (const float[]){0.25f}, 1,
                   "states:\n  a: {do: &d {turn: 0.25 (0..1)}}\n  b: {do: {<<: *d, effort: 1}}\n");
    assert_written("do:\n  turn: > # 1..2\n    seen *\n    --1..1\n\n  effort: seen-1 (0..2)\n",
                   (const float[]){0.5f, 2}, 2,
                   "do:\n  turn: > # 1..2\n    seen *\n    -+0.5 (-1..1)\n\n  effort: seen-2 "
                   "(0..2)\n");
}

static void merged_transitions_take_the_place_of_the_merge_key(void **state) {
    (void)state;
    controller control = {0};
    assert_ok(controller_from_text(&control, &behaviour_kind, "b.yaml",
                                   "states:\n  a: {go_to: &g {b: seen, c: seen}}\n  b:\n  c:\n"
                                   "  d: {go_to: {a: seen, <<: *g, b: not seen}}\n",
                                   &task, &last_error));
    const behaviour *own = control.detail;
    const behaviour_state *last = &own->states[own->state_count - 1];
    const int lines[] = {5, 2, 5};
    assert_int_equal(last->transition_count, COUNT_OF(lines));
    for (int i = 0; i < COUNT_OF(lines); i++) {
        assert_int_equal(last->transitions[i].written.key->value[0], "acb"[i]);
        assert_int_equal(last->transitions[i].written.value->line, lines[i]);
    }
    controller_destroy(&control);
}

static void a_state_that_nothing_leads_to_gets_a_warning(void **state) {
    (void)state;
    controller control = {0};
    assert_ok(controller_from_text(
        &control, &behaviour_kind, "b.yaml",
        "states:\n  a: {go_to: {c: seen}}\n  b: {states: {c: }}\n  lost:\n", &task, &last_error));
    assert_string_equal(control.notice, "warning: b.yaml:4: no transition leads to 'lost'.");
    controller_destroy(&control);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_has_its_file_line_and_remedy),
        cmocka_unit_test(a_file_cannot_include_itself),
        cmocka_unit_test(it_knows_the_files_that_it_was_read_from),
        cmocka_unit_test(each_limit_is_reached_and_not_passed),
        cmocka_unit_test(only_the_tuned_numbers_change_in_the_text),
        cmocka_unit_test(merged_transitions_take_the_place_of_the_merge_key),
        cmocka_unit_test(a_state_that_nothing_leads_to_gets_a_warning),
    };
    return RUN_TESTS(tests);
}
