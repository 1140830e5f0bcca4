// Guide-Paths against the paper's worked examples, and gp's operators with and without them.
#include "tests/support.h"

#include "host/learners/gp/breed.h"
#include "host/mine/mine.h"

// Figure 3.1. Operations 1 and 2 are actions, and 3 is a test, whose branches are 3.1 to 3.3.
static const char *const figure[] = {"first.tree", "second.tree"};

static void check_mined(const char *const *settings, const char *wanted) {
    write_file(figure[0], "if three < 1\nelif three < 2\n  two = 1\nelse\n  one = 1\n  two = 1\n");
    write_file(figure[1], "one = 1\ntwo = 1\n");
    mine_result result = {0};
    assert_ok(mine_paths(&(mine_options){figure, 2, settings}, &result, &last_error));
    assert_string_equal(strstr(result.paths.chars, "\n  ") + 1, wanted);
    mine_result_destroy(&result);
}

static void the_worked_example_gives_its_five_paths(void **state) {
    (void)state;
    check_mined(NULL, "  three < 1 (0.125), end (1)\n"
                      "  1 <= three < 2 (0.125), two = 1 (1), end (1)\n"
                      "  three >= 2 (0.125), one = 1 (1), two = 1 (1)\n"
                      "  two = 1 (0.375), end (1)\n"
                      "  one = 1 (0.25), two = 1 (1), end (1)\n");
}

static void check_formula(const char *const *settings, const char *wanted) {
    // Four paths start with `a`, and two of them go on with x < 1; l is 4 + 4 + 2.
    write_file("one.tree", "a = 1\nif x < 1\n  if y < 1\nelif x < 2\n");
    mine_result result = {0};
    assert_ok(mine_paths(&(mine_options){LIST("one.tree"), 1, settings}, &result, &last_error));
    if (!strstr(result.paths.chars, wanted))
        fail_msg("%s lacks %s", result.paths.chars, wanted);
    mine_result_destroy(&result);
}

static void each_formula_and_threshold_is_the_papers(void **state) {
    (void)state;
    check_formula(NULL, "  a = 1 (0.4), x < 1 (0.5), y < 1 (0.5)\n");
    check_formula(LIST("next_formula=first"), "  a = 1 (0.4), x < 1 (0.5), y < 1 (0.25)\n");
    check_formula(LIST("next_formula=all"), "  a = 1 (0.4), x < 1 (0.2), y < 1 (0.1)\n");
    check_formula(LIST("first_formula=uniform"), "  a = 1 (0.333333), x < 1 (0.5), y < 1 (0.5)\n");
    check_formula(LIST("length=4"), "  a = 1 (0.4), x < 1 (0.5), y < 1 (0.5), end (1)\n");
    // Pruning has formulas of its own, and leaves the other steps' probabilities as they were.
    check_formula(LIST("min_next=0.5", "min_next_formula=first"),
                  "\n  a = 1 (0.4), x < 1 (0.5)\n  x < 1 (0.2), y < 1 (0.5), end (1)\n");
    check_mined(LIST("min_first=0.25"),
                "  two = 1 (0.375), end (1)\n  one = 1 (0.25), two = 1 (1), end (1)\n");
    check_mined(LIST("min_first=0.3", "min_first_formula=uniform", "min_next=0.2",
                     "min_next_formula=all", "length=2"),
                "  three < 1 (0.125)\n  1 <= three < 2 (0.125)\n  three >= 2 (0.125)\n"
                "  two = 1 (0.375), end (1)\n  one = 1 (0.25), two = 1 (1)\n");
}

enum {
    CHILDREN = 4000,
    GENES = 64,
};

// The door's operations, with a tree `reach` that the main one may call.
typedef struct {
    experiment plan;
    guide_paths guides;
    gp_rules rules;
    gp_breeding how;
    float parents[CHILDREN][GENES], children[CHILDREN][GENES];
} nursery;

static int open_nursery(void **state) {
    nursery *self = *state = calloc(1, sizeof *self);
    write_file("door.yaml", "task: door\ncontroller: {kind: tree, max_nodes: 64}\n"
                            "learner: {kind: gp, layers: {reach: }}\n");
    assert_ok(experiment_read(&self->plan, "door.yaml", NULL, &last_error));
    self->rules = (gp_rules){CHILDREN, 0, 1, 6, 8, .removal_below = 0.1f};
    self->how =
        (gp_breeding){&self->rules, &self->plan.trainee, NULL, 1, self->plan.trainee.genes, 1, 40};
    return 0;
}

static int close_nursery(void **state) {
    nursery *self = *state;
    arena_destroy(&self->guides.pool);
    experiment_destroy(&self->plan);
    free(self);
    return 0;
}

static stampede_status follow(nursery *self, const char *paths) {
    arena_destroy(&self->guides.pool);
    self->guides = (guide_paths){0};
    write_file("my.paths", paths);
    TRY(guides_read(&self->guides, "my.paths", &self->plan.trainee, &last_error));
    self->how.guides = guides_of(&self->guides, "main");
    return STAMPEDE_OK;
}

static void the_door_has_the_papers_22_operations(void **state) {
    const tree_language *language = language_of(&((nursery *)*state)->plan.trainee);
    int of_degree[5] = {0};
    for (int i = 0; i < language->operation_count; i++)
        of_degree[tree_degree(language, FIRST_OPERATION + i)]++;
    assert_memory_equal(of_degree, ((const int[]){0, 15, 1, 4, 2}), sizeof of_degree);
}

static void a_malformed_file_is_refused_with_its_line(void **state) {
    static const char *const cases[][3] = {
        {"# none\n", "my.paths:1:", "no paths"},
        {"\nwalk = 1\n", "my.paths:2:", "its probability"},
        {"walk = 1 (1.5)\n", "my.paths:1:", "from 0 to 1"},
        {"walk = 1 (0,5)\n", "my.paths:1:", "from 0 to 1"},
        {"walk = 1 (nan)\n", "my.paths:1:", "from 0 to 1"},
        {"walk = 1 (1), (1)\n", "my.paths:1:", "its probability"},
        {"walk = 1 (0.5\n", "my.paths:1:", "in brackets"},
        {"walk = 1 (1)\nwolk = 1 (1)\n", "my.paths:2:", "'walk = 1'"},
        {"side_m < -0.26 (1)\n", "my.paths:1:", "'side_m < -0.25'"},
        {"do main (1)\n", "my.paths:1:", "'do main' is not"},
        {"end (1), walk = 1 (1)\n", "my.paths:1:", "nothing follows"},
        {"walk = 1 (1)\n\ntree reech\n", "my.paths:3:", "'reach'"},
        {"tree main\nwalk = 1 (1)\ntree Main\n", "my.paths:3:", "line 1 already starts"},
        {"walk = 1 (0.5), end (1)\nwalk = 1 (0.4)\n", "my.paths:2:", "in line 1"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(follow(*state, cases[i][0]), cases[i][1], cases[i][2]);
    text longest = {0};
    for (int i = 0; i <= MAX_PATH_STEPS; i++)
        text_add(&longest, "walk = 1 (1), ");
    assert_refused(follow(*state, longest.chars), "my.paths:1:", "at most 16");
    text_destroy(&longest);
}

// A run's digest holds this text.
static void paths_are_the_same_however_they_are_typed(void **state) {
    assert_ok(follow(*state, "Tree MAIN:\r\n\t-.25<=SIDE_M<0.250(1e-1) do reach(1),\r\n"
                             "Bearing_Rad<.150 (1) WALK=1_0e-1 (1)"));
    text written = {0};
    guides_write(&((nursery *)*state)->guides, &written);
    assert_string_equal(written.chars, "\ntree main\n  -0.25 <= side_m < 0.25 (0.1), do reach (1)\n"
                                       "  bearing_rad < 0.15 (1), walk = 1 (1)\n");
    text_destroy(&written);
}

// The share of the children whose main tree starts with these lines.
static double share_of(const nursery *self, const char *start) {
    int count = 0;
    for (int i = 0; i < CHILDREN; i++) {
        text shown = {0};
        tree_write(&self->plan.trainee, self->children[i], &shown);
        text_add(&shown, ".");
        count += strncmp(strstr(shown.chars, "tree main\n") + 10, start, strlen(start)) == 0;
        text_destroy(&shown);
    }
    return (double)count / CHILDREN;
}

// Figure 3.3: 0.45 to end, 0.2 and 0.15 for two operations, and the rest at random. The paths of
// three steps count before those of two.
static void a_new_node_has_the_paths_probabilities(void **state) {
    nursery *self = *state;
    self->rules.start_depth = self->rules.max_depth = 200;
    self->rules.trust[GP_START] = 1.0f;
    assert_ok(follow(self, "walk = 1 (1), turn = 1 (1), end (0.45)\n"
                           "walk = 1 (1), turn = 1 (1), right_lift = 1 (0.2)\n"
                           "walk = 1 (1), turn = 1 (1), door_open < 0.5 (0.05)\n"
                           "walk = 1 (1), turn = 1 (1), door_open >= 0.5 (0.1)\n"
                           "turn = 1 (0), left_lift = 1 (1)\n"
                           "right_lift = 1 (0), turn = -1 (1)\n"));
    gp_breed_first(&self->how, (const float[]){END_NODE}, self->children[0]);
    const double at_random = 0.2 * 0.875 / 23;
#define START "  walk = 1\n  turn = 1\n"
    assert_near(share_of(self, START), 1, 0);
    assert_near(share_of(self, START "."), 0.45 + 0.2 * 0.125, 0.025);
    assert_near(share_of(self, START "  right_lift = 1\n  turn = -1"), 0.2 + at_random, 0.025);
    assert_near(share_of(self, START "  if door_open"), 0.15 + at_random, 0.02);
    assert_near(share_of(self, START "  left_lift = 1"), at_random, 0.005);
    self->rules.trust[GP_START] = 0.6f;
    gp_breed_first(&self->how, (const float[]){END_NODE}, self->children[0]);
    assert_near(share_of(self, START), 0.6, 0.025);
}

static void a_step_may_cover_several_bins(void **state) {
    nursery *self = *state;
    self->rules.trust[GP_START] = 1.0f;
    assert_ok(follow(self, "distance_m < 0.3 (1), end (1)\n"
                           "distance_m >= 0.3 (1), walk = 1 (1), end (1)\n"));
    gp_breed_first(&self->how, (const float[]){END_NODE}, self->children[0]);
    assert_near(share_of(self,
                         "  if distance_m < 0.3\n    end\n  elif distance_m < 0.7\n    walk = 1\n"
                         "  elif distance_m < 1.5\n    walk = 1\n  else\n    walk = 1\n."),
                1, 0);
    assert_refused(follow(self, "1.5 <= distance_m < 0.3 (1)"), "my.paths:1:");
}

static void breed_again(nursery *self) {
    static ranked_individual ranking[CHILDREN];
    for (uint32_t i = 0; i < CHILDREN; i++)
        ranking[i].individual = i;
    memcpy(self->parents, self->children, sizeof self->parents);
    self->how.iteration++;
    gp_breed_next(&self->how, self->parents[0], ranking, CHILDREN, 0, self->children[0]);
}

// Every parent is "walk = 1, turn = -1, turn = 1", which are the first three operations.
static double share_after(nursery *self, int kind, float trust, const char *start) {
    const float parent[GENES] = {END_NODE, 2, 3, 4, END_NODE};
    for (int i = 0; i < CHILDREN; i++)
        memcpy(self->children[i], parent, sizeof parent);
    for (int other = 0; other < GP_OPERATORS; other++) {
        self->rules.rates[other] = (float)(other == kind);
        self->rules.trust[other] = other == kind ? trust : 1.0f - trust;
    }
    breed_again(self);
    return share_of(self, start);
}

static void each_operator_follows_the_paths_as_far_as_it_trusts_them(void **state) {
    nursery *self = *state;
    assert_ok(follow(self, "walk = 1 (1), turn = 1 (1), end (1)\n"
                           "turn = -1 (0), turn = 1 (1)\n"));
    const char *const mended = "  walk = 1\n  turn = 1\n.";
    // Of the four places, a cut at the second mends it; and a new tree does too, unless it is cut
    // short.
    assert_near(share_after(self, GP_CROSSOVER, 1, mended), 0.25, 0.025);
    assert_near(share_after(self, GP_CROSSOVER, 0, mended), 0.25 / 4, 0.015);
    assert_near(share_after(self, GP_STANDARD, 1, mended), 0.25 + 0.25 * 0.75, 0.025);
    assert_near(share_after(self, GP_STANDARD, 0, mended), 0, 0.02);
    const char *const swapped = "  walk = 1\n  turn = 1\n  turn = 1\n.";
    assert_near(share_after(self, GP_SWAP, 1, swapped), 1.0 / 3, 0.025);
    assert_near(share_after(self, GP_SWAP, 0, swapped), 1.0 / 3 / 15, 0.01);
    assert_near(share_after(self, GP_SHRINK, 1, mended), 1, 0.02);
    assert_near(share_after(self, GP_SHRINK, 0, mended), 1.0 / 3, 0.025);
}

static int depth_of(const tree_language *language, const float **genes) {
    int deepest = 0;
    for (int left = tree_degree(language, (int)*(*genes)++); left > 0; left--) {
        const int depth = 1 + depth_of(language, genes);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static void children_are_whole_and_within_the_limits_on_any_threads(void **state) {
    nursery *self = *state;
    const tree_language *language = language_of(&self->plan.trainee);
    assert_ok(follow(self, "door_open < 0.5 (0.7), do reach (0.5), bearing_rad < -0.15 (1)\n"));
    for (int kind = 0; kind < GP_OPERATORS; kind++)
        self->rules.rates[kind] = self->rules.trust[kind] = 0.5f;
    static float kept[CHILDREN][GENES];
    for (int threads = 1; threads <= 3; threads += 2) {
        self->how.threads = threads;
        self->how.iteration = 0;
        gp_breed_first(&self->how, (const float[]){END_NODE}, self->children[0]);
        int largest = 0;
        int deepest = 0;
        for (int generation = 0; generation < 10; generation++, breed_again(self)) {
            for (int i = 0; i < CHILDREN; i++) {
                int starts[TREE_MOST_TREES + 1];
                assert_int_equal(tree_split(language, self->children[i], GENES, starts), 2);
                const int depth = depth_of(language, &(const float *){self->children[i] + 1});
                largest = starts[2] - starts[1] > largest ? starts[2] - starts[1] : largest;
                deepest = depth > deepest ? depth : deepest;
            }
        }
        assert_int_equal(largest, 40);
        assert_int_equal(deepest, 8);
        if (threads == 1)
            memcpy(kept, self->children, sizeof kept);
    }
    assert_memory_equal(kept, self->children, sizeof kept);
}

#define IN_NURSERY(test) cmocka_unit_test_setup_teardown(test, open_nursery, close_nursery)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_worked_example_gives_its_five_paths),
        cmocka_unit_test(each_formula_and_threshold_is_the_papers),
        IN_NURSERY(the_door_has_the_papers_22_operations),
        IN_NURSERY(a_malformed_file_is_refused_with_its_line),
        IN_NURSERY(paths_are_the_same_however_they_are_typed),
        IN_NURSERY(a_new_node_has_the_paths_probabilities),
        IN_NURSERY(a_step_may_cover_several_bins),
        IN_NURSERY(each_operator_follows_the_paths_as_far_as_it_trusts_them),
        IN_NURSERY(children_are_whole_and_within_the_limits_on_any_threads),
    };
    return RUN_TESTS(tests);
}
