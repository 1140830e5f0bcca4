// What behaviours do, in the runtime: machines after the game AI survey, and each kind of state.
#include "tests/controllers/character.h"

#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"
#include "host/runtime/model.h"

#define assert_state(got, wanted) assert_string_equal(got, wanted)

// The first action of so many decisions, with spaces between.
static void assert_plays(character *self, const char *wanted) {
    text got = {0};
    while (got.length < strlen(wanted)) {
        character_step(self);
        text_add(&got, "%s%g", got.length > 0 ? " " : "", self->actions[0] + 0.0);
    }
    assert_string_equal(got.chars, wanted);
    text_destroy(&got);
}

// It hunts, attacks within 10, flees below 10% of its health, and returns at 50%.
static void the_vicious_dog(void **state) {
    (void)state;
    character dog = character_of("states:\n"
                                 "  find player:\n"
                                 "    do: {speed: 1}\n"
                                 "    go_to: {attack: distance < 10}\n"
                                 "  attack:\n"
                                 "    loop: true\n"
                                 "    script: [{seconds: 1, bite: 1}, {seconds: 2, speed: 0.5}]\n"
                                 "    go_to: {flee: health < 10, find player: distance >= 10}\n"
                                 "  flee:\n"
                                 "    do: {speed: -1}\n"
                                 "    go_to: {find player: health >= 50}\n");
    assert_state(stampede_state_name(dog.model, dog.memory), "");
    character_sense(&dog, "health", 100);
    assert_state(character_meet(&dog, "distance", 30), "find player");
    assert_state(character_meet(&dog, "distance", 10), "find player");
    assert_state(character_meet(&dog, "distance", 9.9f), "attack");
    assert_true(character_action(&dog, "bite") == 1);
    assert_plays(&dog, "0.5 0.5 0 0.5 0.5 0");
    assert_state(character_meet(&dog, "health", 10), "attack");
    assert_state(character_meet(&dog, "health", 9), "flee");
    assert_true(character_action(&dog, "speed") == -1 && character_action(&dog, "bite") == 0);
    assert_state(character_meet(&dog, "health", 49), "flee");
    assert_state(character_meet(&dog, "health", 50), "find player");
    assert_state(character_step(&dog), "attack");
    stampede_unload(dog.model);
}

static const char pedestrian[] =
    "states:\n"
    "  walking:\n"
    "    do: {speed: 1}\n"
    "    go_to: {waiting: at_kerb, browsing: at_shop}\n"
    "  browsing:\n"
    "    go_to: {walking: seconds >= 3}\n"
    "  waiting:\n"
    "    ties: random\n"
    "    go_to: {crossing: green}\n"
    "    states:\n"
    "      glancing: {go_to: {talking: true, reading: true}}\n"
    "      talking: {min_seconds: 2, go_to: {glancing: true, reading: true}}\n"
    "      reading: {min_seconds: 9, go_to: {glancing: true, talking: true}}\n"
    "  crossing:\n"
    "    do: {speed: 1}\n"
    "    go_to: {walking: not on_road, run for the pavement: car}\n"
    "    states:\n"
    "      mingling:\n"
    "        go_to: {dodging: bossy_person}\n"
    "        states:\n"
    "          ahead: {go_to: {being polite: old_person}}\n"
    "          being polite: {do: {speed: 0.5}, go_to: {ahead: not old_person}}\n"
    "          dodging: {do: {side: 1}, min_seconds: 5, go_to: {ahead: true}}\n"
    "      run for the pavement: {do: {speed: 3}, go_to: {mingling: true}}\n";

// Whatever it does while it waits, it crosses on green; and a car outranks the people in its way.
static void the_pedestrian(void **state) {
    (void)state;
    character walker = character_of(pedestrian);
    assert_state(character_meet(&walker, "on_road", 1), "walking");
    assert_state(character_meet(&walker, "at_shop", 1), "browsing");
    character_sense(&walker, "at_shop", 0);
    assert_plays(&walker, "0 0 1");
    assert_state(character_meet(&walker, "at_kerb", 1), "waiting/glancing");
    bool left_while[3] = {false};
    for (int wait = 0; wait < 200; wait++) {
        const char *pastime = character_step(&walker);
        left_while[0] |= strcmp(pastime, "waiting/glancing") == 0;
        left_while[1] |= strcmp(pastime, "waiting/talking") == 0;
        left_while[2] |= strcmp(pastime, "waiting/reading") == 0;
        character twin = walker;
        assert_state(character_meet(&twin, "green", 1), "crossing/mingling/ahead");
    }
    assert_true(left_while[0] && left_while[1] && left_while[2]);
    character_meet(&walker, "green", 1);
    assert_state(character_meet(&walker, "old_person", 1), "crossing/mingling/being polite");
    assert_state(character_meet(&walker, "bossy_person", 1), "crossing/mingling/dodging");
    assert_true(character_action(&walker, "speed") == 1 && character_action(&walker, "side") == 1);
    assert_state(character_meet(&walker, "car", 1), "crossing/run for the pavement");
    assert_plays(&walker, "3 3 3 3");
    assert_state(character_meet(&walker, "car", 0), "crossing/mingling/ahead");
    assert_state(character_meet(&walker, "on_road", 0), "walking");
    stampede_unload(walker.model);
}

static const char three_ways[] = "ties: random\n"
                                 "states:\n"
                                 "  hub: {go_to: {a: true, shut: mood > 9, b: true, c: true}}\n"
                                 "  a: {do: {way: 1}, go_to: {hub: true}}\n"
                                 "  shut: {do: {way: 9}}\n"
                                 "  b: {do: {way: 2}, go_to: {hub: true}}\n"
                                 "  c: {do: {way: 3}, go_to: {hub: true}}\n";

static int next_way(character *self) {
    character_step(self);
    character_step(self);
    assert_in_range((int)self->actions[0], 1, 3);
    return (int)self->actions[0] - 1;
}

// Chi-squared over pairs of turns has 8 degrees of freedom, and passes 26 once in 1,000.
static void assert_even(int counts[3][3], int total) {
    double sum = 0.0;
    for (int first = 0; first < 3; first++) {
        for (int second = 0; second < 3; second++)
            sum += pow(counts[first][second] - total / 9.0, 2) / (total / 9.0);
    }
    assert_true(sum < 26);
}

static void random_ties_are_even_over_time_over_seeds_and_over_what_is_sensed(void **state) {
    (void)state;
    const character fresh = character_of(three_ways);
    for (int varied = 0; varied < 3; varied++) {
        int counts[3][3] = {{0}};
        character one = fresh;
        for (int trial = 0; trial < 9000; trial++) {
            if (varied > 0)
                one = fresh;
            if (varied == 1)
                one.memory[0] = (float)trial;
            if (varied == 2)
                one.senses[0] = (float)trial / 1000;
            const int first = next_way(&one);
            counts[first][next_way(&one)]++;
        }
        assert_even(counts, 9000);
    }
    stampede_unload(fresh.model);
}

static void a_script_keeps_time_in_seconds_and_holds_its_last_step(void **state) {
    (void)state;
#define SCRIPT                                                                                     \
    "script: [{seconds: 0.1, x: 1}, {seconds: 0.2, x: 2}, {seconds: 0, x: 7}, {seconds: 0.3}]"
    const char *const cases[][2] = {
        {"tick_seconds: 0.1\ndo: {x: 5}\n" SCRIPT, "1 2 2 5 5 5 5 5"},
        {"tick_seconds: 0.1\nloop: yes\n" SCRIPT, "1 2 2 0 0 0 1 2 2 0 0 0 1"},
        {"tick_seconds: 0.025\ndecision_ticks: 2\n" SCRIPT, "1 1 2 2 2 2 0 0"},
        {"tick_seconds: 0.1\nstates: {a: {" SCRIPT ", go_to: {b: done}}, b: {do: {x: 9}}}",
         "1 2 2 0 0 0 9"},
        {"tick_seconds: 0.1\nstates: {a: {" SCRIPT ", go_to: {a: seconds >= 0.2}}}", "1 2 1 2 1"},
        // In floats, 9 x 0.1 is above 0.9.
        {"tick_seconds: 0.1\ndo: {x: seconds > 0.9}", "0 0 0 0 0 0 0 0 0 0 1"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        character one = character_of(cases[i][0]);
        assert_plays(&one, cases[i][1]);
        stampede_unload(one.model);
    }
}

static void a_loop_goes_on_when_a_float_can_count_no_further(void **state) {
    (void)state;
    character one = character_of("loop: true\nscript: [{seconds: 1, x: 1}, {seconds: 2, x: 2}]");
    character_step(&one);
    one.memory[2] = 0x1p24f; // its age
    assert_plays(&one, "2 2 1 2 2 1");
    stampede_unload(one.model);
}

static void formulas_mean_what_they_do_in_c(void **state) {
    (void)state;
    const double a = 3;
    const double b = -0.5;
    const struct {
        const char *formula;
        double value;
    } cases[] = {
        {"a - b - 1", a - b - 1},
        {"a -1", 2},
        {"2 + a * b / 4", 2 + a * b / 4},
        {"-a * -(b + 1e1)", -a * -(b + 10)},
        {"a > 3 or a >= 3 and not b < -.5", 1},
        {"not a or b", 0},
        {"a and a", 1},
        {"(a == 3) + (a = b) + 2 * (a != b) + 4 * (a != 3) + 8 * (b <= a)", 11},
        {"min(a, b) + MAX(a, b) * abs(b) + clamp(a, 0, 2) + floor(b)", b + 1.5 + 2 - 1},
        {"sqrt(a) + sin(a) + cos(b) + atan2(b, a)", sqrt(a) + sin(a) + cos(b) + atan2(b, a)},
        {"if(b, 1, 2) + twice", 8},
        {"1..2 * a - -3 (-4..0)", 7.5},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char yaml[200];
        format_into(yaml, sizeof yaml, "let: {twice: 2 * a + 0 * b}\ndo:\n  x: %s",
                    cases[i].formula);
        character one = character_of(yaml);
        character_sense(&one, "a", (float)a);
        character_meet(&one, "b", (float)b);
        assert_near(one.actions[0], cases[i].value, 1e-6);
        stampede_unload(one.model);
    }
}

// The survey's nine rules. Our health is 0.2 near death and 0.8 good; theirs is 0.15 good and 0.45
// excellent.
static const char tactics[] =
    "Engine: tactics\n"
    "InputVariable: us\n term: near_death Discrete 0 1 0.4 0.2 0.5 0\n"
    " term: good Discrete 0 0 0.4 0.8 1 0\n term: excellent Ramp 0.5 1\n"
    "InputVariable: them\n term: near_death Ramp 0.5 0\n"
    " term: good Discrete 0 0 0.5 1 0.65 0.15 1 0\n term: excellent Discrete 0.5 0 0.65 0.45 1 1\n"
    "OutputVariable: tactic\n defuzzifier: WeightedAverage\n aggregation: UnboundedSum\n"
    " term: fight Constant 0\n term: hard Constant 1\n term: cover Constant 2\n"
    " term: defend Constant 3\n"
    "RuleBlock:\n conjunction: AlgebraicProduct\n"
    " rule: if us is excellent and them is excellent then tactic is hard\n"
    " rule: if us is excellent and them is good then tactic is hard\n"
    " rule: if us is excellent and them is near_death then tactic is fight\n"
    " rule: if us is good and them is excellent then tactic is hard\n"
    " rule: if us is good and them is good then tactic is hard\n"
    " rule: if us is good and them is near_death then tactic is fight\n"
    " rule: if us is near_death and them is excellent then tactic is cover\n"
    " rule: if us is near_death and them is good then tactic is defend\n"
    " rule: if us is near_death and them is near_death then tactic is fight\n";

static character fighter_with(const char *top, const char *cover) {
    char yaml[400];
    write_file("tactics.fll", tactics);
    format_into(yaml, sizeof yaml,
                "%s\nrules: tactics.fll\notherwise: stand\nstates:\n  fight:\n"
                "  cover: {do: {cover: 1}, %s}\n  defend: {do: {defend: 1}}\n"
                "  hard: {do: {hard: 1}}\n  stand: {do: {hard: -1}}\n",
                top, cover);
    character made = character_of(yaml);
    character_sense(&made, "us", 0.4f);
    character_sense(&made, "them", 0.65f);
    return made;
}

static void the_strongest_commitment_acts_or_all_blend(void **state) {
    (void)state;
    character all[] = {fighter_with("", ""), fighter_with("choose: blend", ""),
                       fighter_with("", "weight: 5.4, min_seconds: 3")};
    assert_state(character_step(&all[0]), "hard");
    assert_true(character_action(&all[0], "hard") == 1 && character_action(&all[0], "cover") == 0);
    assert_state(character_step(&all[1]), "hard");
    assert_near(character_action(&all[1], "cover"), 0.09 / 0.6, 1e-6);
    assert_near(character_action(&all[1], "defend"), 0.03 / 0.6, 1e-6);
    assert_near(character_action(&all[1], "hard"), 0.48 / 0.6, 1e-6);
    assert_state(character_step(&all[2]), "cover");
    character_sense(&all[2], "us", 1);
    assert_plays(&all[2], "1 1 0");
    for (int i = 0; i < COUNT_OF(all); i++) {
        assert_state(character_meet(&all[i], "us", NAN), "stand");
        assert_true(character_action(&all[i], "hard") == -1);
        stampede_unload(all[i].model);
    }
}

// Its output is the sense, or else the last that it had.
static const char echo[] = "Engine: echo\nInputVariable: heard\n term: loud Rectangle 1 100\n"
                           "OutputVariable: x\n range: -100 100\n defuzzifier: WeightedAverage\n"
                           " default: -1\n lock-previous: true\n term: same Linear 1 0\n"
                           "RuleBlock:\n rule: if heard is loud then x is same\n";

static void a_used_controller_starts_afresh_and_keeps_its_own_interval(void **state) {
    (void)state;
    controller slow = {0};
    archive store = {0};
    assert_ok(controller_from_text(&slow, &fuzzy_kind, "echo.fll", echo, NULL, &last_error));
    slow.decision_ticks = 3;
    controller_save(&slow, slow.genes, &store, "controller");
    assert_ok(ship_write(&store, "slow.h5", &last_error));
    archive_destroy(&store);
    controller_destroy(&slow);
    write_file("inner.yaml", "states:\n  listening: {use: slow.h5, do: {y: 4}}\n");
    character one = character_of("do: {x: 50, y: 2, z: 3}\n"
                                 "states:\n"
                                 "  on: {use: inner.yaml, do: {z: 6}, go_to: {off: stop}}\n"
                                 "  off: {go_to: {on: not stop}}\n");
    assert_state(character_meet(&one, "heard", 7), "on/listening");
    assert_true(character_action(&one, "y") == 4 && character_action(&one, "z") == 6);
    character_sense(&one, "heard", 8);
    assert_plays(&one, "7 7 8");
    character_sense(&one, "heard", 0);
    assert_plays(&one, "8 8 8 8");
    assert_state(character_meet(&one, "stop", 1), "off");
    assert_true(one.actions[0] == 50);
    character_meet(&one, "stop", 0);
    assert_true(one.actions[0] == -1);
    character_sense(&one, "heard", 9);
    assert_plays(&one, "-1 -1 9");
    stampede_unload(one.model);
}

static void open_racer(controller *control, experiment *plan) {
    assert_ok(experiment_read(plan, RUNNER_CONFIG, NULL, &last_error));
    assert_ok(controller_from_text(control, &behaviour_kind,
                                   PROJECT_ROOT "/tests/behaviours/racer.yaml", NULL,
                                   &plan->world.task.ports, &last_error));
}

static void any_memory_and_senses_give_a_legal_action_and_a_state(void **state) {
    (void)state;
    const float strange[] = {NAN, INFINITY, -INFINITY, -3, 0, 2.5f, 7, 1e30f, 1e-42f};
    controller control = {0};
    experiment plan = {0};
    character one = {0};
    open_racer(&control, &plan);
    assert_ok(ship_to_runtime(&control, NULL, &one.model, &last_error));
    for (int round = 0; round < 5000; round++) {
        for (int i = 0; i < CHARACTER_WORDS; i++) {
            one.memory[i] = strange[test_below(COUNT_OF(strange))];
            one.senses[i] = strange[test_below(COUNT_OF(strange))];
        }
        assert_true(character_step(&one)[0]);
        assert_true(fabsf(one.actions[0]) <= 2 && one.actions[0] == floorf(one.actions[0]));
    }
    float kept[CHARACTER_WORDS] = {0};
    stampede_act(one.model, one.senses, kept, &one.actions[0]);
    stampede_act(one.model, one.senses, NULL, &one.actions[1]);
    assert_true(one.actions[0] == one.actions[1]);
    stampede_unload(one.model);
    controller_destroy(&control);
    experiment_destroy(&plan);
}

// Changes a number, a letter or the length. `copy` has room for the data.
static void forge(named_array *array, char *copy) {
    const int64_t numbers[] = {-1, 0, 1, 2, 3, 40, 255, 256, 4000, 32767, INT64_MAX};
    const size_t bytes = array_bytes(array);
    array->data = memcpy(copy, array->data, bytes);
    if (array->rank > 0 && test_below(4) == 0)
        array->shape[0] = (uint64_t)test_below((int)array->shape[0]);
    else if (array->type == ARRAY_TEXT || bytes < 8)
        copy[test_below((int)bytes)] = "\n :{}-.0a*&"[test_below(12)];
    else
        memcpy(copy + (size_t)test_below((int)bytes / 8) * 8,
               &numbers[test_below(COUNT_OF(numbers))], 8);
}

// A forger can make the seal and the known answers afresh, so neither is counted on.
static void a_forged_file_is_refused_or_harmless(void **state) {
    (void)state;
    static char copy[1 << 16];
    static float senses[MOST_ROWS * 16], memory[MOST_ROWS * MOST_MEMORY], actions[MOST_ROWS];
    controller control = {0};
    experiment plan = {0};
    archive store = {.name = "forged"};
    open_racer(&control, &plan);
    controller_save(&control, control.genes, &store, "controller");
    assert_ok(ship_prepare(&store, &last_error));
    int refusals[2] = {0};
    for (int trial = 0; trial < 3000; trial++) {
        named_array *array = &store.arrays[test_below(store.count)];
        const named_array honest = *array;
        assert_in_range(array_bytes(array), 1, sizeof copy);
        forge(array, copy);
        reader in = {"forged", "controller", store.arrays, (size_t)store.count};
        stampede_controller *model = stampede_model_read(&in, (stampede_allocator){0});
        refusals[0] += !model;
        if (model) {
            stampede_act_batch(model, MOST_ROWS, senses, memory, actions);
            assert_true(isfinite(actions[MOST_ROWS - 1]));
            assert_non_null(stampede_state_name(model, memory));
        }
        stampede_unload(model);
        controller loaded = {0};
        refusals[1] += controller_load(&loaded, &store, "controller", &last_error) != STAMPEDE_OK;
        controller_destroy(&loaded);
        *array = honest;
    }
    assert_true(refusals[0] > 500 && refusals[1] > 500);
    archive_destroy(&store);
    controller_destroy(&control);
    experiment_destroy(&plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vicious_dog),
        cmocka_unit_test(the_pedestrian),
        cmocka_unit_test(random_ties_are_even_over_time_over_seeds_and_over_what_is_sensed),
        cmocka_unit_test(a_script_keeps_time_in_seconds_and_holds_its_last_step),
        cmocka_unit_test(a_loop_goes_on_when_a_float_can_count_no_further),
        cmocka_unit_test(formulas_mean_what_they_do_in_c),
        cmocka_unit_test(the_strongest_commitment_acts_or_all_blend),
        cmocka_unit_test(a_used_controller_starts_afresh_and_keeps_its_own_interval),
        cmocka_unit_test(any_memory_and_senses_give_a_legal_action_and_a_state),
        cmocka_unit_test(a_forged_file_is_refused_or_harmless),
    };
    return RUN_TESTS(tests);
}
