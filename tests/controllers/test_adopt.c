// A controller that starts from an earlier one acts like it, whatever has changed around it.
#include "tests/support.h"

#include "host/controllers/adopt.h"
#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"
#include "host/controllers/qtable/qtable.h"
#include "host/controllers/ship.h"

enum {
    ROWS = 400,
    MOST = 8, // senses, actions or words
};

static const float edges[] = {6, 8}, finer_edges[] = {5.5f, 6, 7, 8};
static const float gears[] = {-1, 0.5f, 7}, more_gears[] = {-1, 0, 0.5f, 7, 9};
static const float steers[] = {-25, -12, -8, 5}, horns[] = {-2, 1, 3};
static const port tiny = {"tiny", 0, 0.07f}, huge = {"huge", -1000, 1000};
static const port offset = {"offset", 5, 9, edges, 2}, wind = {"wind", -3, 3};
static const port steer = {"steer", -30, 10}, gear = {"gear", -1, 7, gears, 3};
static const port horn = {"horn", -2, 3, horns, 3};

#define PORTS(...)                                                                                 \
    { (port[]){__VA_ARGS__}, COUNT_OF(((port[]){__VA_ARGS__})) }
#define OLD_SENSES PORTS(tiny, huge, offset)
#define OLD_ACTIONS PORTS(steer, gear)

static controller earlier, later;
static config_file configs[2]; // which theirs borrow from
static text notes;

static int forget(void **state) {
    (void)state;
    controller_destroy(&earlier);
    controller_destroy(&later);
    config_destroy(&configs[0]);
    config_destroy(&configs[1]);
    text_destroy(&notes);
    return 0;
}

static void make(controller *control, const char *yaml, task_ports task) {
    config_file *config = &configs[control == &later];
    controller_destroy(control);
    config_destroy(config);
    write_file("test.yaml", yaml);
    assert_ok(config_read(config, "test.yaml", &last_error));
    assert_ok(controller_create(control, config, &task, &last_error));
}

static void store_earlier(void) {
    archive store = {0};
    controller_save(&earlier, earlier.genes, &store, "controller");
    assert_ok(ship_write(&store, "earlier.h5", &last_error));
    archive_destroy(&store);
}

static void make_earlier(const char *yaml) {
    make(&earlier, yaml, (task_ports){OLD_SENSES, OLD_ACTIONS});
    for (int i = 0; i < earlier.gene_count; i++) {
        const gene_spec *spec = &earlier.gene_specs[i];
        earlier.genes[i] = (float)(spec->is_integer ? floor(test_uniform(spec->low, spec->high + 1))
                                   : spec->spread > 0 ? test_uniform(-1.5, 1.5) * spec->spread
                                                      : 0.3 * test_uniform(spec->low, spec->high));
    }
    store_earlier();
}

static stampede_status adopt(const char *yaml, task_ports task) {
    make(&later, yaml, task);
    text_destroy(&notes);
    return controller_adopt(&later, "earlier.h5", &task, &notes, &last_error);
}

// Both decide in turn on the same senses, within the old ranges. One that is gone stays at the
// middle of its range. The new one may be anywhere in the old one's clamped ends.
static void assert_acts_alike(double tolerance) {
    const port senses[] = {tiny, huge, offset, wind};
    stampede_controller *minds[2];
    const char *const *names = LIST("tiny", "huge", "offset", "wind");
    assert_ok(ship_to_runtime(&earlier, names, &minds[0], &last_error));
    assert_ok(ship_to_runtime(&later, names, &minds[1], &last_error));
    float memory[2][MOST] = {{0}}, actions[2][MOST], first = NAN;
    bool varies = false;
    for (int row = 0; row < ROWS; row++) {
        float values[MOST];
        for (int i = 0; i < COUNT_OF(senses); i++)
            values[i] = port_find(&later.senses, names[i]) < 0
                            ? 0.5f * (senses[i].low + senses[i].high)
                            : (float)test_uniform(senses[i].low, senses[i].high);
        for (int i = 0; i < 2; i++)
            stampede_act(minds[i], values, memory[i], actions[i]);
        first = row == 0 ? actions[0][0] : first;
        varies |= actions[0][0] != first;
        for (int i = 0; i < later.actions.count; i++) {
            const port *action = &later.actions.items[i];
            const int old = port_find(&earlier.actions, action->name);
            const port *limits = old < 0 ? action : &earlier.actions.items[old];
            const float wanted = old < 0 ? 0 : actions[0][old];
            float legal = action->point_count > 0 ? action->points[0] : wanted;
            for (int k = 1; k < action->point_count; k++)
                legal = fabsf(action->points[k] - wanted) < fabsf(legal - wanted)
                            ? action->points[k]
                            : legal;
            assert_near(fminf(fmaxf(actions[1][i], limits->low), limits->high), legal, tolerance);
        }
    }
    assert_true(varies);
    stampede_unload(minds[0]);
    stampede_unload(minds[1]);
}

#define assert_noted(words) assert_non_null(strstr(text_string(&notes), words))

static void a_network_acts_exactly_as_before_with_more_of_anything(void **state) {
    (void)state;
    make_earlier("controller: {hidden: [7, 5], memory: 2, one_hot: offset}");
    assert_ok(adopt(
        "controller: {hidden: [9, 6, 8], memory: 5, one_hot: offset}",
        (task_ports){PORTS(tiny, wind, huge, offset), PORTS(horn, gear, steer, {"lean", -1, 3})}));
    assert_acts_alike(0);
    assert_noted("3 of 4 senses and 2 of 4 actions carry over");
    assert_noted("senses that are new: wind\n");
    assert_noted("actions that are new: horn, lean\n");
    assert_noted("from [7, 5] to [9, 6, 8]");
    assert_noted("memory grows from 2 to 5");
}

static void a_network_acts_as_before_with_other_orders_and_limits(void **state) {
    (void)state;
    make_earlier("controller: {hidden: 8, activation: tanh, binned: offset}");
    assert_ok(adopt("controller: {hidden: 8, activation: tanh, one_hot: offset}",
                    (task_ports){PORTS({"Offset", 5, 9, finer_edges, 4}, {"huge", -1500, 4000}),
                                 PORTS({"gear", -1, 9, more_gears, 5}, {"steer", -40, 90})}));
    assert_acts_alike(1e-4);
    assert_noted("senses that are gone: tiny\n");
    assert_noted("act otherwise: gear, steer\n");

    make_earlier("controller: {hidden: []}");
    assert_ok(adopt("controller: {hidden: []}",
                    (task_ports){OLD_SENSES, PORTS({"steer", -25, 5, steers, 4})}));
    assert_acts_alike(0);
    assert_noted("actions that are gone: gear\n");
}

static void what_cannot_carry_over_is_refused_with_a_remedy(void **state) {
    (void)state;
    const task_ports same = {OLD_SENSES, OLD_ACTIONS};
    make_earlier("controller: {hidden: [7, 5], memory: 2, activation: tanh}");
    assert_refused(adopt("controller: {hidden: [7, 5], memory: 2}", same),
                   "earlier.h5: ", "activation to tanh");
    assert_refused(adopt("controller: {hidden: [7, 5], activation: tanh}", same),
                   "memory to at least 2");
    assert_refused(adopt("controller: {hidden: [9, 4], memory: 2, activation: tanh}", same),
                   "hidden to [7, 5]");
    assert_refused(adopt("controller: {hidden: [9, 9, 9], memory: 2, activation: tanh}", same),
                   "hidden to [7, 5]");
    assert_refused(adopt("controller: qtable", (task_ports){OLD_SENSES, PORTS(gear)}), "kind mlp",
                   "kind qtable");
    assert_refused(adopt("controller: mlp", (task_ports){PORTS(wind), OLD_ACTIONS}),
                   "senses, such as 'tiny'");
    assert_refused(adopt("controller: mlp", (task_ports){OLD_SENSES, PORTS(horn)}),
                   "actions, such as 'steer'");
}

static void a_table_acts_as_before_with_more_senses_bins_and_choices(void **state) {
    (void)state;
    make(&earlier, "controller: {kind: qtable, senses: [huge, offset], bins: [4, 0]}",
         (task_ports){OLD_SENSES, PORTS(gear)});
    const int64_t states[] = {0, 1, 3, 4, 5, 7, 8, 11};
    float values[8 * 3], genes[1 + 8 * 4];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = i % 5 == 0 ? NAN : (float)test_uniform(-1, 1);
    qtable_pack(&earlier, &(qtable_content){8, states, values}, earlier.genes = genes);
    store_earlier();
    assert_ok(adopt("controller: {kind: qtable, senses: [offset, wind, huge], bins: [0, 3, 8], "
                    "fallback: [1, 0.5]}",
                    (task_ports){PORTS(huge, wind, {"offset", 5, 9, finer_edges, 4}),
                                 PORTS(horn, {"gear", -1, 9, more_gears, 5})}));
    assert_acts_alike(0);
    assert_noted("8 visited states become 78");

    // States 0 and 3 differ only in `huge`, as do 1, 4 and 7.
    assert_ok(
        adopt("controller: {kind: qtable, senses: offset}", (task_ports){OLD_SENSES, PORTS(gear)}));
    assert_near(later.genes[4], values[6], 0);
    assert_near(later.genes[5], (values[1] + values[7]) / 2, 1e-6);
    assert_near(later.genes[7], (values[3] + values[9]) / 2, 1e-6);
}

#define HUGE_SETS                                                                                  \
    "InputVariable: huge\nrange: -1000 1000\nterm: low Ramp 300 -500\nterm: high Ramp -400 600\n"
#define STEER(first, second)                                                                       \
    "OutputVariable: steer\nrange: -30 10\ndefuzzifier: WeightedAverage\n" first second            \
    "OutputVariable: gear\nrange: -1 7\ndefuzzifier: WeightedAverage\nterm: top Constant "         \
    "7\nRuleBlock:\n"
#define LEFT "term: left Constant -20\n"
#define RIGHT "term: right Constant 5\n"
#define LOW_RULE "rule: if huge is low then steer is left and gear is top with 0.5\n"
#define HIGH_RULE "rule: if huge is high then steer is left with 0.5\n"

static void a_rule_base_keeps_its_tuning_through_an_edit(void **state) {
    (void)state;
    const task_ports task = {PORTS(tiny, huge, offset, wind), OLD_ACTIONS};
    write_file("old.fll", "Engine: e\n" HUGE_SETS STEER(LEFT, RIGHT) LOW_RULE HIGH_RULE);
    write_file("new.fll",
               "Engine: e\nInputVariable: wind\nrange: -3 3\nterm: gale Ramp 4 5\n" HUGE_SETS STEER(
                   RIGHT, LEFT) "rule: if wind is gale then steer is right\n" HIGH_RULE LOW_RULE);
    make_earlier("controller: {kind: fuzzy, file: old.fll, tune: [conclusions, sets, outputs, "
                 "weights]}");
    earlier.genes[0] = 1;
    earlier.genes[2] = 0;
    store_earlier();
    assert_ok(adopt("controller: {kind: fuzzy, file: new.fll, tune: [conclusions, sets, "
                    "outputs, weights]}",
                    task));
    assert_acts_alike(1e-5);
    assert_noted("rules that are new: 1\n");
    assert_null(strstr(text_string(&notes), "stay as in"));
    assert_ok(
        adopt("controller: {kind: fuzzy, file: old.fll, tune: [sets, outputs, weights]}", task));
    assert_noted("1 of its conclusions, corners and weights stay as in");
}

static void a_vector_keeps_each_value_that_it_still_may_have(void **state) {
    (void)state;
    make(&earlier, "controller: {kind: vector, start: {steer: -20, gear: 7}}",
         (task_ports){OLD_SENSES, OLD_ACTIONS});
    store_earlier();
    assert_ok(adopt("controller: {kind: vector, start: {horn: 3}, ranges: {steer: [-15, 0]}}",
                    (task_ports){PORTS(wind), PORTS(horn, {"gear", -1, 9, more_gears, 5}, steer)}));
    float values[3];
    controller_express(&later, later.genes, values);
    assert_memory_equal(values, ((float[]){3, 7, -15}), sizeof values);
    assert_noted("'steer' was -20 and starts as -15");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_network_acts_exactly_as_before_with_more_of_anything, forget),
        cmocka_unit_test_teardown(a_network_acts_as_before_with_other_orders_and_limits, forget),
        cmocka_unit_test_teardown(what_cannot_carry_over_is_refused_with_a_remedy, forget),
        cmocka_unit_test_teardown(a_table_acts_as_before_with_more_senses_bins_and_choices, forget),
        cmocka_unit_test_teardown(a_rule_base_keeps_its_tuning_through_an_edit, forget),
        cmocka_unit_test_teardown(a_vector_keeps_each_value_that_it_still_may_have, forget),
    };
    return RUN_TESTS(tests);
}
