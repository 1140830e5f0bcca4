// Reading a config: what it accepts, what it says when it does not, and the resolved copy.
#include "tests/support.h"

#include <unistd.h>

// Reads c.yaml, and writes the resolved config to `out` unless that is null.
static stampede_status resolve_file(const char *const *settings, text *out) {
    experiment *plan = calloc(1, sizeof *plan);
    const stampede_status status = experiment_read(plan, "c.yaml", settings, &last_error);
    if (out)
        config_write_settings(&plan->config, NULL, out);
    experiment_destroy(plan);
    free(plan);
    return status;
}

static stampede_status resolve(const char *yaml, const char *const *settings, text *out) {
    write_file("c.yaml", yaml);
    return resolve_file(settings, out);
}

static void each_mistake_gets_its_line_and_a_remedy(void **state) {
    (void)state;
    static const struct {
        const char *yaml, *line, *words;
    } cases[] = {
        {"iteratoins: 5", "c.yaml:2:", "Did you mean 'iterations'?"},
        {"learner:\n  populaton: 5", "c.yaml:3:", "Did you mean 'population'?"},
        {"parameters:\n  mass: 5", "c.yaml:3:", "Did you mean 'mass_kg'?"},
        {"controller: {kind: fuzzy, hidden: 3}",
         "c.yaml:2:", "Choose from: kind, decision_ticks, actions, file"},
        {"controller: mpl", "c.yaml:2:", "Did you mean 'mlp'?"},
        {"controller: fuzzy", "c.yaml", "Set controller.file"},
        {"controller:\n  senses: [speed]", "c.yaml:3:", "Did you mean 'speed_mps'?"},
        {"controller:\n  senses: [gap_m, gap_m]", "c.yaml:3:", "twice"},
        {"controller:\n  one_hot: energy_j", "c.yaml:3:", "has no bins"},
        {"controller:\n  senses: gap_m\n  binned: adp_j",
         "c.yaml:4:", "Add it to controller.senses"},
        {"controller:\n  binned: gap_m\n  one_hot: gap_m", "c.yaml:4:", "already listed as binned"},
        {"critic:\n  success: 0.9", "c.yaml:3:", "Did you mean 'success_rate'?"},
        {"controller:\n  hidden: [4, 0]", "c.yaml:3:", "from 1 to 4096"},
        {"controller:\n  hidden: [4096, 4096, 4096]", "c.yaml:3:", "Make it smaller"},
        {"learner:\n  selection: rulette", "c.yaml:3:", "Did you mean 'roulette'?"},
        {"learner:\n  population: many", "c.yaml:3:", "not a whole number"},
        {"learner:\n  population: 2.5", "c.yaml:3:", "not a whole number"},
        {"learner:\n  population: [3]", "c.yaml:3:", "Give one value"},
        {"learner:\n  population:\n    size: 3", "c.yaml:4:", "takes a value"},
        {"learner:\n  mutation_rate: 1.5", "c.yaml:3:", "from 0 to 1"},
        {"learner:\n  mutation_rate: 0,5", "c.yaml:3:", "no comma"},
        {"learner:\n  mutation_rate: .nan", "c.yaml:3:", "not a number"},
        {"learner:\n  population: 4\n  elites: 4", "c.yaml:4:", "less than the population"},
        {"controller: {hidden: [2000, 2000]}\nlearner:\n  population: 1e8", "c.yaml:4:", "GB"},
        {"validation: 100", "c.yaml:2:", "holds keys"},
        {"parameters:\n  margin_reward: maybe", "c.yaml:3:", "true or false"},
        {"parameters:\n  min_distance_m: 90\n  max_distance_m: 80", "c.yaml:4:", "from 90 to"},
        {"parameters:\n  min_distance_m: 400", "runner.c:", "Set parameters.max_distance_m"},
        {"seats: 11", "c.yaml:2:", "from 1 to 10"},
        {"learner_seats: [3]", "c.yaml:2:", "from 0 to 2"},
        {"learner_seats: [1]", "c.yaml:2:", "nobody sits in seat 0"},
        {"opponents: gone.fll", "c.yaml:2:", "gone.fll, which does not exist"},
        {"seed: 1\nseed: 2", "c.yaml:3:", "set twice"},
        {"learner: {elites: 1}\nLearner.Elites: 2", "c.yaml:3:", "set twice"},
        {"critic.episodes: 2\nvalidation: &v {episodes: 1}\ncritic: *v", "c.yaml:3:", "set twice"},
        {"learner: ga\nlearner.kind: es", "c.yaml:3:", "set twice"},
        {"seed: &v 1\ncritic: {<<: *v}", "c.yaml:3:", "'<<' takes keys"},
        {"critc: {}", "c.yaml:2:", "Did you mean 'critic'?"},
        {"iterations: 1.000", "c.yaml:2:", "no point"},
        {"iterations: 1,000", "c.yaml:2:", "no comma"},
        {"opponents: \"maps\\keep.fll\"", "c.yaml:2:", "single quotes"},
        {"opponents: \"maps\\town.fll\"", "c.yaml:2:", "single quotes"},
        {"opponents: \".\\01.fll\"", "c.yaml:2:", "single quotes"},
        {"opponents: C.YAML", "c.yaml:2:", "write 'c.yaml'"},
        {"opponents: ''", "c.yaml:2:", "names no file"},
        {"\n# \x01", "c.yaml:3:", "control character"},
        {"seed: 99999999999999999999", "c.yaml:2:", "whole number from 0"},
        {"seats: [1, 2\nseed: 3", "c.yaml:2:", "not valid YAML"},
        {"seed: *other", "c.yaml:2:", "no earlier value"},
        {"---\nseed: 3", "c.yaml:3:", "second YAML document"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char yaml[256];
        format_into(yaml, sizeof yaml, "task: runner\n%s\n", cases[i].yaml);
        assert_refused(resolve(yaml, NULL, NULL), cases[i].line, cases[i].words);
    }
    assert_refused(resolve("", NULL, NULL), "c.yaml:1:", "no task");
    assert_refused(resolve("tsak: runner", NULL, NULL), "c.yaml:1:", "Did you mean 'task'?");
    assert_refused(resolve("task: runer", NULL, NULL), "c.yaml:1:", "Did you mean 'runner'?");
    assert_refused(resolve("task: gone.c", NULL, NULL), "c.yaml:1:", "does not exist");
    assert_refused(resolve("task: runner", LIST("learner.elite=1"), NULL),
                   "--set learner.elite=1:", "'elites'");
    assert_refused(resolve("task: runner", LIST("seed"), NULL), "key.path=value");
    write_bytes("c.yaml", "\x7f\x45\x4c\x46\0\0\1", 7);
    assert_refused(resolve_file(NULL, NULL), "not a text file");
}

static void configs_work_as_people_save_them(void **state) {
    (void)state;
    static const char *const forms[] = {
        "\xef\xbb\xbftask: runner\r\nlearner:\r\n  population: 1000\r\n  episodes: 1000\r\n",
        "# caf\xe9\ntask: runner\nlearner:\n\tpopulation: 1_000\n\tepisodes: 1e3",
        "---\nTask: Runner\nLEARNER:\n  Kind: GA\n  Population: \"1000\"\n  episodes: "
        "'1000.0'\n...\n",
        "task: runner\rcontroller: mlp\rlearner: {population: &n 1000, episodes: "
        "*n}\rparameters:\r",
        "task:\xc2\xa0runner\nlearner.population: 1000\nlearner.episodes: +1000\n",
    };
    const char *clean = "task: runner\nlearner:\n  population: 1000\n  episodes: 1000\n";
    text wanted = {0};
    assert_ok(resolve(clean, NULL, &wanted));
    assert_non_null(strstr(wanted.chars, "\n  population: 1000\n  episodes: 1000\n"));
    char utf16[256] = "\xff\xfe";
    for (size_t i = 0; clean[i]; i++)
        utf16[2 + 2 * i] = clean[i];
    for (int i = 0; i <= COUNT_OF(forms); i++) {
        text got = {0};
        if (i < COUNT_OF(forms))
            write_file("c.yaml", forms[i]);
        else
            write_bytes("c.yaml", utf16, 2 + 2 * strlen(clean));
        assert_ok(resolve_file(NULL, &got));
        assert_string_equal(got.chars, wanted.chars);
        text_destroy(&got);
    }
    text_destroy(&wanted);
}

static void the_resolved_config_reads_back_as_itself(void **state) {
    (void)state;
    text once = {0};
    text twice = {0};
    text rules = {0};
    assert_ok(file_read(PACESETTER, MEBIBYTES(1), &rules, &last_error));
    assert_ok(folder_make("r\xc3\xa8gles \"et\" co", &last_error));
    write_file("r\xc3\xa8gles \"et\" co/a.fll", rules.chars);
    assert_ok(resolve(
        "task: runner\nopponents: 'r\xc3\xa8gles \"et\" co\\a.fll'\ncontroller: {hidden: 3}",
        LIST("controller.hidden=[8, 4]", "parameters.drag_per_s=0.123456789"), &once));
    assert_non_null(strstr(once.chars, "hidden: [8, 4]\n"));
    assert_non_null(strstr(once.chars, "mass_kg: 60\n"));
    assert_ok(resolve(once.chars, NULL, &twice));
    assert_string_equal(once.chars, twice.chars);
    text_destroy(&once);
    text_destroy(&twice);
    text_destroy(&rules);
}

static void paths_lead_from_the_config_wherever_it_is_named(void **state) {
    (void)state;
    assert_ok(folder_make("mes jeux/r\xc3\xa8gles", &last_error));
    assert_ok(folder_make("elsewhere", &last_error));
    assert_int_equal(symlink(PACESETTER, "mes jeux/r\xc3\xa8gles/a #2.fll"), 0);
    write_file("mes jeux/c.yaml", "task: runner\nopponents: '.\\r\xc3\xa8gles\\a #2.fll'");
    assert_int_equal(symlink("../mes jeux/c.yaml", "elsewhere/link.yaml"), 0);
    assert_int_equal(symlink("../mes jeux", "elsewhere/folder"), 0);
    const char *const *option = LIST("opponents=mes jeux/r\xc3\xa8gles/a #2.fll");
    for (const char *const *path =
             LIST("mes jeux/c.yaml", "elsewhere/link.yaml", "elsewhere/folder/c.yaml");
         *path; path++) {
        for (int overridden = 0; overridden < 2; overridden++) {
            experiment *plan = calloc(1, sizeof *plan);
            text resolved = {0};
            assert_ok(experiment_read(plan, *path, overridden ? option : NULL, &last_error));
            config_write_settings(&plan->config, NULL, &resolved);
            assert_non_null(strstr(resolved.chars, "/mes jeux/r\xc3\xa8gles/a #2.fll\"]"));
            text_destroy(&resolved);
            experiment_destroy(plan);
            free(plan);
        }
    }
}

static void a_merge_key_gives_the_keys_that_are_not_set(void **state) {
    (void)state;
    config_file config = {0};
    assert_ok(config_parse(&config, "c.yaml",
                           "a: &a {x: 1, y: 1, inner: {p: 1}}\n"
                           "b: &b {<<: *a, y: 2}\n"
                           "c: {X: 3, <<: [*b, {y: 4, z: 4}], inner: {q: 3}}\n",
                           &last_error));
    assert_string_equal(config_find(&config, "b", "inner.p")->values[0], "1");
    assert_string_equal(config_find(&config, "c", "x")->values[0], "3");
    assert_string_equal(config_find(&config, "c", "y")->values[0], "2");
    assert_string_equal(config_find(&config, "c", "z")->values[0], "4");
    assert_null(config_find(&config, "c", "inner.p"));
    assert_int_equal(config.entry_count, 10);
    config_destroy(&config);
}

static void nesting_and_aliases_are_bounded(void **state) {
    (void)state;
    text yaml = {0};
    for (int i = 0; i < 100000; i++)
        text_add(&yaml, "{a: ");
    assert_refused(resolve(yaml.chars, NULL, NULL), "c.yaml:1:", "nest");
    text_destroy(&yaml);
    text_add(&yaml, "k0: &k0 {a: 1, b: 2}\n");
    for (int i = 1; i < 40; i++)
        text_add(&yaml, "k%d: &k%d {a: *k%d, b: *k%d}\n", i, i, i - 1, i - 1);
    assert_refused(resolve(yaml.chars, NULL, NULL), "more than 65536 values");
    text_destroy(&yaml);
    for (int i = 0; i <= 4096; i++)
        text_add(&yaml, "k%d: 1\n", i);
    assert_refused(resolve(yaml.chars, NULL, NULL), "c.yaml:4097:", "at most 4096 keys");
    text_destroy(&yaml);
    text_add(&yaml, "a: [&a %04097d, *a]", 0);
    assert_refused(resolve(yaml.chars, NULL, NULL), "more than 4096 characters");
    text_destroy(&yaml);
}

static void the_reference_page_is_current(void **state) {
    (void)state;
    text page = {0};
    text wanted = {0};
    assert_ok(
        file_read_text(PROJECT_ROOT "/docs/reference/config.md", MEBIBYTES(1), &page, &last_error));
    experiment_describe_keys(&wanted);
    if (strcmp(page.chars, wanted.chars) != 0)
        fail_msg("run: ./run help config > docs/reference/config.md");
    text_destroy(&page);
    text_destroy(&wanted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mistake_gets_its_line_and_a_remedy),
        cmocka_unit_test(configs_work_as_people_save_them),
        cmocka_unit_test(the_resolved_config_reads_back_as_itself),
        cmocka_unit_test(paths_lead_from_the_config_wherever_it_is_named),
        cmocka_unit_test(a_merge_key_gives_the_keys_that_are_not_set),
        cmocka_unit_test(nesting_and_aliases_are_bounded),
        cmocka_unit_test(the_reference_page_is_current),
    };
    return RUN_TESTS(tests);
}
