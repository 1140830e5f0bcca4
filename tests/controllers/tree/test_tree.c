// Strategy trees: their text, what the runtime's interpreter does with them, and files made to
// harm.
#include "tests/support.h"

#include "host/controllers/kinds.h"
#include "host/controllers/ship.h"
#include "host/controllers/tree/tree.h"
#include "host/runtime/model.h"

static const char guard[] = "tree flee\n"
                            "  if gap < 2\n"
                            "    run = 1\n"
                            "    run = 2\n"
                            "  else\n"
                            "    end\n"
                            "\n"
                            "tree main\n"
                            "  if health < 0.25\n"
                            "    do flee\n"
                            "    shout = 3\n"
                            "  elif health < 0.5\n"
                            "    end\n"
                            "  else\n"
                            "    run = -1\n"
                            "    shout = 1\n"
                            "    if gap < 5\n"
                            "      shout = 2\n"
                            "    else\n"
                            "      end\n";

static stampede_status open_text(controller *control, const char *content, const task_ports *task) {
    write_file("my.tree", content);
    archive none = {0};
    return controller_open(control, "my.tree", task, &none, &last_error);
}

static void check_reads_as(const char *content, const char *wanted) {
    controller control = {0};
    text shown = {0};
    assert_ok(open_text(&control, content, NULL));
    control.kind->describe(&control, &shown);
    assert_string_equal(text_string(&shown), wanted);
    text_destroy(&shown);
    controller_destroy(&control);
}

static void text_reads_back_however_it_is_typed(void **state) {
    (void)state;
    check_reads_as(guard, guard);
    check_reads_as(
        "\xef\xbb\xbf# mine\r\nIF a<1.0:\r\n\tgo=+1e0 # on\r\n\r\nelse if b < \xe2\x88\x92"
        "2:\r\n    Go = .5\r\n",
        "tree main\n  if a < 1\n    go = 1\n  else\n    if b < -2\n      go = 0.5\n"
        "    else\n      end\n");
    check_reads_as("tree = 1\nend = 2\nif tree < 1", "tree main\n  tree = 1\n  end = 2\n"
                                                     "  if tree < 1\n    end\n  else\n    end\n");
}

static void a_malformed_file_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"# nothing\n", "my.tree:1:", "no tree"},
        {"\n\ngo 1\n", "my.tree:3:", "starts no operation"},
        {"go = fast\n", "my.tree:1:", "one number"},
        {"go = 0,5\n", "my.tree:1:", "one number"},
        {"go = nan\n", "my.tree:1:", "one number"},
        {"go = 1\nif gap >= 1\n", "my.tree:2:", "if SENSE < NUMBER"},
        {"if\n", "my.tree:1:", "if SENSE < NUMBER"},
        {"if gap < 1 and gap < 2\n", "my.tree:1:", "one comparison"},
        {"if gap < 2\nelif gap < 2\n", "my.tree:2:", "rising order"},
        {"if gap < 2\n  go = 1\ngo = 1\n", "my.tree:3:", "never join"},
        {"end\ngo = 1\n", "my.tree:2:", "nothing follows"},
        {"go = 1\n  go = 1\n", "my.tree:2:", "like line 1"},
        {"if gap < 2\n    go = 1\n  go = 1\n", "my.tree:3:", "like line 2"},
        {"go = 1\nelse\n", "my.tree:2:", "follows no 'if'"},
        {"if gap < 2\nelse\nelse\n", "my.tree:3:", "never join"},
        {"if gap < 2\nelse go = 1\n", "my.tree:2:", "stands alone"},
        {"tree a\n  do a\n", "my.tree:2:", "no tree 'a' above"},
        {"tree flee\ntree b\n  do flea\n", "my.tree:3:", "'flee'"},
        {"tree a\ntree A\n", "my.tree:2:", "already"},
        {"tree\n", "my.tree:1:", "one name"},
        {"go = 1\ntree b\n", "my.tree:1:", "belong to no tree"},
        {"go = 1\nif gaps < 1\n", "my.tree:2:", "'gap'"},
        {"go = 1\ngoo = 1\n", "my.tree:2:", "'go'"},
        {"go = 1\ngo = 0.5\n", "my.tree:2:", "choices 0, 1"},
    };
    port gap = {"gap", 0, 9};
    port go = {"go", 0, 1, (const float[]){0, 1}, 2};
    const task_ports task = {{&gap, 1}, {&go, 1}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        controller control = {0};
        assert_refused(open_text(&control, cases[i][0], &task), cases[i][1], cases[i][2]);
        controller_destroy(&control);
    }
}

static void each_limit_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const wanted[][2] = {{":4097:", "4096 nodes"}, {":257:", "256 deep"},
                                            {":65:", "limit is 64"},  {":64:", "63 values"},
                                            {":64:", "at most 63"},   {":1025:", "1024 different"}};
    for (int limit = 0; limit < COUNT_OF(wanted); limit++) {
        text content = {0};
        for (int i = 0; i < 5000; i++) {
            const char *opening = i > 0 ? "elif" : "if";
            if (limit == 0 || limit == 3 || limit == 5)
                text_add(&content, "go%d = %d\n", limit == 5 ? i : 0, limit == 3 ? i : 1);
            else if (limit == 2)
                text_add(&content, "tree t%d\n", i);
            else
                text_add(&content, "%s s%d < %d\n", opening, limit == 1 ? i % 2 : 0, i);
        }
        controller control = {0};
        assert_refused(open_text(&control, content.chars, NULL), wanted[limit][0],
                       wanted[limit][1]);
        controller_destroy(&control);
        text_destroy(&content);
    }
    char name[202] = {0};
    controller control = {0};
    assert_refused(open_text(&control, memset(name, 'a', 201), NULL), ":1:", "up to 200 letters");
    assert_ok(port_add(&control.pool, &control.actions, &(port){name, 0, 1}, &last_error));
    const tree_operation action = {.numbers = &(const float){1}, .count = 1};
    assert_refused(tree_add_operation(&control, action, &(int){0}, &last_error),
                   "up to 200 letters");
    controller_destroy(&control);
}

static stampede_controller *ship_text(const char *content, controller *control) {
    stampede_controller *shipped = NULL;
    assert_ok(open_text(control, content, NULL));
    assert_ok(ship_to_runtime(control, NULL, &shipped, &last_error));
    return shipped;
}

static void decisions_go_on_from_where_the_last_one_stopped(void **state) {
    (void)state;
    static const struct {
        float senses[2], actions[2]; // gap and health; run and shout
        const char *doing;
    } steps[] = {
        {{1, 0.1f}, {1, 0}, "flee: run = 1"},    // an action's second value waits
        {{9, 0.9f}, {2, 0}, "flee: run = 2"},    // and no test is made again
        {{9, 0.9f}, {0, 3}, "main: shout = 3"},  // the call returns
        {{9, 0.5f}, {-1, 1}, "main: shout = 1"}, // different actions go together
        {{4, 0.1f}, {0, 2}, "main: shout = 2"},  // a test sees the new senses
        {{4, 0.3f}, {0, 0}, "at rest"},          // no action on the way from the root
        {{2, NAN}, {0, 3}, "main: shout = 3"},   // NaN is below every edge; `flee` does nothing
        {{9, 1}, {-1, 1}, "main: shout = 1"},
        {{9, 1}, {-1, 1}, "main: shout = 1"}, // an end costs no decision
    };
    controller control = {0};
    diagram drawn = {0};
    stampede_controller *shipped = ship_text(guard, &control);
    assert_ok(control.kind->draw(&control, control.genes, &drawn, &last_error));
    assert_int_equal(stampede_memory_count(shipped), 2);
    float memory[2] = {0};
    float senses[COUNT_OF(steps)][2], actions[COUNT_OF(steps)][2];
    for (int i = 0; i < COUNT_OF(steps); i++) {
        memcpy(senses[i], steps[i].senses, sizeof senses[i]);
        stampede_act(shipped, senses[i], memory, actions[i]);
        assert_memory_equal(actions[i], steps[i].actions, sizeof actions[i]);
        text doing = {0};
        const int node = control.kind->name_state(&control, memory, &doing);
        assert_string_equal(doing.chars, steps[i].doing);
        if (node != NO_NODE)
            assert_string_equal(drawn.nodes[node].label, doing.chars + strlen("main: "));
        text_destroy(&doing);
    }
    float inferred[COUNT_OF(steps)][2];
    infer_rows(&control, 1, senses[0], COUNT_OF(steps), inferred[0]);
    assert_memory_equal(inferred, actions, sizeof actions);
    arena_destroy(&drawn.pool);
    stampede_unload(shipped);
    controller_destroy(&control);
}

// Its last tree makes 3^63 calls before its first action.
static void a_decision_is_short_whatever_the_tree_and_the_memory(void **state) {
    (void)state;
    text content = {0};
    text_add(&content, "tree t0\nif gap < 1\n");
    for (int i = 1; i < TREE_MOST_TREES; i++)
        text_add(&content, "tree t%d\ndo t%d\ndo t%d\ndo t%d\n", i, i - 1, i - 1, i - 1);
    text_add(&content, "go = 1\n");
    controller control = {0};
    stampede_controller *shipped = ship_text(content.chars, &control);
    const float odd[] = {NAN, INFINITY, -5, 3e38f, 0.5f};
    float memory[TREE_MOST_TREES] = {0};
    for (int trial = 0; trial < 500; trial++) {
        float action = NAN;
        stampede_act(shipped, &(float){0}, memory, &action);
        assert_true(action == 0.0f || (trial > 0 && action == 1.0f));
        for (int i = 0; i < TREE_MOST_TREES; i++)
            memory[i] = i % 3 ? (float)(int)test_uniform(0, 300) : odd[(i + trial) % COUNT_OF(odd)];
    }
    stampede_unload(shipped);
    controller_destroy(&control);
    text_destroy(&content);
}

// Gives whether the runtime takes the archive; if so, it acts.
static bool runtime_takes(const archive *store) {
    reader in = {"evil.h5", "controller", store->arrays, (size_t)store->count,
                 .error = &last_error};
    stampede_controller *model = stampede_model_read(&in, (stampede_allocator){0});
    float memory[TREE_MOST_TREES] = {0};
    for (int i = 0; model && i < 50; i++) {
        float actions[2];
        stampede_act(model, (const float[]){(float)(i % 7), (float)(i % 5) / 5}, memory, actions);
        assert_true(actions[0] >= -1 && actions[0] <= 2 && actions[1] >= 0 && actions[1] <= 3);
    }
    assert_true(model || strstr(last_error.message, "program/"));
    stampede_unload(model);
    return model != NULL;
}

static void the_runtime_checks_every_word(void **state) {
    (void)state;
    controller control = {0};
    archive store = {0};
    assert_ok(open_text(&control, guard, NULL));
    controller_save(&control, control.genes, &store, "controller");
    assert_ok(ship_prepare(&store, &last_error));
    int64_t *code = (int64_t *)archive_find(&store, "controller/program", "code")->data;
    const int64_t root = code[0];
    const uint32_t last = (uint32_t)control.gene_count - 1;
    const int64_t harmful[] = {
        tree_word(TREE_TEST, 0, 0, 0),   tree_word(TREE_TEST, last, 0, 0),
        tree_word(TREE_TEST, 2, 3, 0),   tree_word(TREE_CALL, 2, 0, 0),
        tree_word(TREE_CALL, 2, 2, 0),   tree_word(TREE_CALL, last + 1, 1, 0),
        tree_word(TREE_END, 0, 2, 0),    tree_word(TREE_ACTION, 2, 2, 1),
        tree_word(TREE_ACTION, 2, 0, 0), tree_word(TREE_ACTION, 2, 0, 4),
        tree_word(TREE_ACTION, 0, 0, 1), -1,
        root + ((int64_t)1 << 32)};
    for (int i = 0; i < COUNT_OF(harmful); i++) {
        code[0] = harmful[i];
        assert_false(runtime_takes(&store));
    }
    code[0] = root;
    int taken = 0;
    for (int flip = 0; flip < 32 * control.gene_count; flip++) {
        code[flip / 32] ^= (int64_t)1 << flip % 32;
        taken += runtime_takes(&store);
        code[flip / 32] ^= (int64_t)1 << flip % 32;
    }
    assert_in_range(taken, 1, 32 * control.gene_count - 1);

    const named_array *table = archive_find(&store, "controller/program", "operations");
    float *cells = (float *)table->data;
    const float odd[] = {NAN, -1, 0, 1, 2, 1e9f};
    for (size_t i = 0; i < table->shape[0] * table->shape[1] * COUNT_OF(odd); i++) {
        const float kept = cells[i / COUNT_OF(odd)];
        cells[i / COUNT_OF(odd)] = odd[i % COUNT_OF(odd)];
        runtime_takes(&store);
        cells[i / COUNT_OF(odd)] = kept;
    }
    assert_true(runtime_takes(&store));
    archive_destroy(&store);
    controller_destroy(&control);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_reads_back_however_it_is_typed),
        cmocka_unit_test(a_malformed_file_is_refused_with_its_line),
        cmocka_unit_test(each_limit_is_refused_with_its_line),
        cmocka_unit_test(decisions_go_on_from_where_the_last_one_stopped),
        cmocka_unit_test(a_decision_is_short_whatever_the_tree_and_the_memory),
        cmocka_unit_test(the_runtime_checks_every_word),
    };
    return RUN_TESTS(tests);
}
