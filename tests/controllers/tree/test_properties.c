// Random trees, and the guiding paths that are mined from them: what is written reads back the
// same.
#include "tests/draws.h"

#include "host/controllers/tree/tree.h"
#include "host/learners/gp/guides.h"

enum {
    ROUNDS = 200
};

// The same trees as the product writes them, and as a person might type them.
typedef struct {
    text plain, typed;
    int trees; // above the one that is being made
} two_texts;

static float random_number(int place) {
    static const float sizes[] = {1.0f, 0.1f, 1.0f / 3.0f, 1e-12f, 1e20f};
    return (float)(place - 2) * sizes[place % COUNT_OF(sizes)];
}

static void add_line(two_texts *out, int depth, const char *line) {
    static const char *const endings[] = {"", "", " ", ":", " # if a < 1", "\n", "\n\t# é"};
    text_add(&out->plain, "%*s%s\n", 2 * depth, "", line);
    for (int i = 0; i < depth; i++)
        text_add(&out->typed, "%s", one_in(2) ? "\t" : "    ");
    const size_t first = strcspn(line, " ");
    const bool shouts = !strchr(line, '=') && one_in(3);
    for (size_t i = 0; line[i]; i++) {
        const bool by_sign = line[i] == ' ' && (strchr("<=", line[i - 1]) || line[i + 1] == '<');
        if (!by_sign || one_in(2))
            text_add(&out->typed, "%c", shouts && i < first ? line[i] - 'a' + 'A' : line[i]);
    }
    text_add(&out->typed, "%s\n", ONE_OF(endings));
}

static void add_block(two_texts *out, int depth) {
    static const char *const senses[] = {"gap_m", "größe", "if", "end"};
    static const char *const actions[] = {"walk", "tree", "do", "\"é\\"};
    char line[100];
    const int steps = test_below(4);
    for (int i = 0; i < steps; i++) {
        if (out->trees > 0 && one_in(4))
            format_into(line, sizeof line, "do t%d", test_below(out->trees));
        else
            format_into(line, sizeof line, "%s = %s", ONE_OF(actions),
                        show_float(random_number(test_below(6))).chars);
        add_line(out, depth, line);
    }
    if (depth > 4 || (depth > 1 && one_in(2))) {
        if (steps == 0)
            add_line(out, depth, "end");
        return;
    }
    const char *sense = ONE_OF(senses);
    for (int edge = test_below(3), count = 0; edge < 5; edge += 1 + test_below(4)) {
        format_into(line, sizeof line, "%s %s < %s", count++ > 0 ? "elif" : "if", sense,
                    show_float(random_number(edge)).chars);
        add_line(out, depth, line);
        add_block(out, depth + 1);
    }
    add_line(out, depth, "else");
    add_block(out, depth + 1);
}

static two_texts random_trees(void) {
    two_texts out = {0};
    for (const int count = 1 + test_below(3); out.trees < count; out.trees++) {
        char line[32];
        format_into(line, sizeof line, "tree t%d", out.trees);
        text_add(&out.plain, "%s", out.trees > 0 ? "\n" : "");
        add_line(&out, 0, line);
        add_block(&out, 1);
    }
    return out;
}

// Frees the texts.
static void read_trees(two_texts *texts, controller *control) {
    text written = {0};
    assert_ok(controller_start(control, &tree_kind, "t", &last_error));
    assert_ok(tree_read(control, "t", texts->typed.chars, NULL, 0, &last_error));
    tree_write(control, control->genes, &written);
    assert_string_equal(written.chars, texts->plain.chars);
    text_destroy(&written);
    text_destroy(&texts->plain);
    text_destroy(&texts->typed);
}

static void trees_read_back_the_same_however_they_are_typed(void **state) {
    (void)state;
    for (int round = 0; round < ROUNDS; round++) {
        two_texts texts = random_trees();
        controller control = {0};
        controller again = {0};
        read_trees(&texts, &control);
        tree_write(&control, control.genes, &texts.plain);
        tree_write(&control, control.genes, &texts.typed);
        read_trees(&texts, &again);
        assert_int_equal(again.gene_count, control.gene_count);
        assert_memory_equal(again.genes, control.genes, (size_t)control.gene_count * sizeof(float));
        controller_destroy(&control);
        controller_destroy(&again);
    }
}

static void mined_paths_read_back_the_same(void **state) {
    (void)state;
    int paths = 0;
    for (int round = 0; round < ROUNDS / 2; round++) {
        two_texts texts = random_trees();
        controller control = {0};
        read_trees(&texts, &control);
        const mining_rules rules = {1 + test_below(5), test_below(2), test_below(3)};
        miner counts = {&rules};
        int starts[TREE_MOST_TREES + 1];
        const tree_language *language = language_of(&control);
        for (int i = tree_split(language, control.genes, control.gene_count, starts) - 1; i >= 0;
             i--)
            assert_ok(miner_add(&counts, one_in(3) ? NULL : language->names[i], &control,
                                control.genes + starts[i], &last_error));
        miner_finish(&counts);
        text once = {0};
        text twice = {0};
        guide_paths again = {0};
        paths += guides_write(&counts.paths, &once);
        write_file("a.paths", once.chars);
        assert_ok(guides_read(&again, "a.paths", &control, &last_error));
        guides_write(&again, &twice);
        assert_string_equal(once.chars, twice.chars);
        text_destroy(&once);
        text_destroy(&twice);
        arena_destroy(&again.pool);
        miner_destroy(&counts);
        controller_destroy(&control);
    }
    assert_true(paths > 10 * ROUNDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trees_read_back_the_same_however_they_are_typed),
        cmocka_unit_test(mined_paths_read_back_the_same),
    };
    return RUN_TESTS(tests);
}
