// The runtime as a game calls it, and against files that are damaged or made to do harm.
#include "tests/support.h"

#include <fenv.h>
#include <stampede/runtime.h>

#include "host/controllers/fuzzy/fuzzy.h"
#include "host/controllers/kinds.h"
#include "host/controllers/ship.h"
#include "host/store/store.h"
#include "kernels/base/exact_math.h"

static const char *const files[] = {"mlp/best.h5", "qtable/best.h5", "moody.h5"};

// It holds its last output when no rule fires.
static const char moody[] =
    "Engine: moody\n"
    "InputVariable: heat\n range: 0 1\n term: hot Ramp 0.5 1\n"
    "OutputVariable: fan\n range: 0 4\n aggregation: Maximum\n"
    " defuzzifier: Centroid 100\n default: 1\n lock-previous: true\n"
    " term: on Gaussian 3 0.2\n"
    "RuleBlock: rules\n implication: Minimum\n rule: if heat is hot then fan is on\n";

static void train(const char *config, const char *out, const char *const *settings) {
    stampede_train_options options = stampede_default_train_options();
    stampede_train_result result;
    options.config = config;
    options.out = out;
    options.settings = settings;
    options.compute = compute_with(TWIN);
    assert_ok(stampede_train(&options, &result, &last_error));
}

static int make_files(void **state) {
    assert_int_equal(enter_scratch(state), 0);
    train(RUNNER_CONFIG, "mlp",
          LIST("iterations=1", "learner.population=2", "controller.hidden=[3]",
               "controller.one_hot=gap_m", "controller.decision_ticks=2"));
    train(PROJECT_ROOT "/tests/tasks/corridor-qtable.yaml", "qtable", LIST("iterations=2"));
    controller control = {0};
    archive store = {0};
    assert_ok(controller_from_text(&control, &fuzzy_kind, "moody.fll", moody, NULL, &last_error));
    controller_save(&control, control.genes, &store, "controller");
    assert_ok(ship_write(&store, "moody.h5", &last_error));
    archive_destroy(&store);
    controller_destroy(&control);
    return 0;
}

static stampede_controller *load(const char *path, const stampede_load_options *options) {
    stampede_controller *loaded = NULL;
    assert_ok(stampede_load(path, options, &loaded, &last_error));
    return loaded;
}

static void check_legal(const stampede_controller *control, const float *actions) {
    for (int i = 0; i < stampede_action_count(control); i++) {
        const stampede_port *action = stampede_action_at(control, i);
        bool legal =
            action->point_count == 0 && actions[i] >= action->low && actions[i] <= action->high;
        for (int k = 0; k < action->point_count; k++)
            legal |= actions[i] == action->points[k];
        assert_true(legal);
    }
}

static void any_senses_give_legal_actions(void **state) {
    (void)state;
    const float odd[] = {NAN, INFINITY, -INFINITY, 3e38f, 0.0f};
    for (int i = 0; i < COUNT_OF(files); i++) {
        stampede_controller *control = load(files[i], NULL);
        for (int trial = 0; trial < 200; trial++) {
            float senses[6], actions[2] = {NAN, NAN};
            for (int k = 0; k < 6; k++)
                senses[k] = odd[(int)test_uniform(0, COUNT_OF(odd))];
            stampede_act(control, senses, NULL, actions);
            check_legal(control, actions);
        }
        stampede_unload(control);
    }
}

static void rows_follow_the_games_order(void **state) {
    (void)state;
    stampede_load_options options = stampede_default_load_options();
    stampede_controller *plain = load(files[1], NULL);
    options.senses = LIST("mana", "CELL");
    options.actions = LIST("call", "stride");
    stampede_controller *ordered = load(files[1], &options);
    assert_int_equal(stampede_sense_count(ordered), 2);
    assert_int_equal(stampede_find_sense(ordered, "cell"), 1);
    assert_int_equal(stampede_find_action(ordered, "stride"), 1);
    assert_int_equal(stampede_find_action(ordered, "jump"), -1);
    assert_string_equal(stampede_sense_at(ordered, 0)->name, "mana");
    assert_null(stampede_sense_at(ordered, 2));
    assert_string_equal(stampede_kind(ordered), "qtable");
    float wanted[2][2], got[2][2];
    stampede_act_batch(plain, 2, (const float[]){5, 3}, NULL, wanted[0]);
    stampede_act_batch(ordered, 2, (const float[]){99, 5, 99, 3}, NULL, got[0]);
    assert_true(wanted[0][0] == 1 && wanted[0][1] == 2);
    for (int row = 0; row < 2; row++)
        assert_true(got[row][0] == wanted[row][1] && got[row][1] == wanted[row][0]);

    stampede_controller *kept = ordered;
    options.actions = LIST("call", "stride", "jump");
    assert_refused(stampede_load(files[1], &options, &kept, &last_error),
                   "does not set the action 'jump'");
    options.senses = LIST("mana");
    assert_refused(stampede_load(files[1], &options, &kept, &last_error), "the sense 'cell'",
                   "Add it");
    options.senses = LIST("cell", "Cell");
    assert_refused(stampede_load(files[1], &options, &kept, &last_error), "twice");
    assert_ptr_equal(kept, ordered);
    stampede_unload(plain);
    stampede_unload(ordered);
}

static void memory_is_each_characters_own_on_any_thread(void **state) {
    (void)state;
    enum {
        CHARACTERS = 1003
    };
    stampede_controller *control = load("moody.h5", NULL);
    const size_t words = (size_t)stampede_memory_count(control);
    float *memory = calloc(CHARACTERS, words * sizeof *memory);
    float heat[CHARACTERS], fans[CHARACTERS], held[CHARACTERS];
    for (int i = 0; i < CHARACTERS; i++)
        heat[i] = i % 3 == 0 ? 0.0f : (float)test_uniform(0.6, 1);
    stampede_act_batch(control, CHARACTERS, heat, memory, fans);
    stampede_unload(control);
    control = load("moody.h5", NULL); // as after a saved game
#pragma omp parallel for num_threads(4)
    for (size_t i = 0; i < CHARACTERS; i++)
        stampede_act(control, &(float){0.0f}, memory + i * words, &held[i]);
    for (int i = 0; i < CHARACTERS; i++) {
        assert_near(fans[i], i % 3 == 0 ? 1 : 3, 0.01);
        assert_true(held[i] == fans[i]);
    }
    free(memory);
    stampede_unload(control);
}

static void decisions_keep_their_interval_at_any_frame_rate(void **state) {
    (void)state;
    stampede_controller *control = load(files[0], NULL); // 2 ticks of 0.22 s
    const double rates[] = {1, 3, 24, 59.94, 144, 1000};
    for (int i = 0; i < COUNT_OF(rates); i++) {
        double clock = 0, seconds = 0;
        int decisions = 0, frames = 0;
        for (; seconds < 440; frames++) {
            const double frame = test_uniform(0.8, 1.2) / rates[i];
            const bool due = stampede_decision_due(control, &clock, frame);
            assert_true(due || frames > 0);
            decisions += due;
            seconds += frame;
        }
        assert_near(decisions, fmin(1000, frames), 1);
    }
    // A pause makes no decisions, and a stall leaves none owing.
    double clock = 0;
    assert_true(stampede_decision_due(control, &clock, 0.0));
    assert_false(stampede_decision_due(control, &clock, 0.0));
    assert_false(stampede_decision_due(control, &clock, NAN));
    assert_true(stampede_decision_due(control, &clock, 60));
    assert_true(stampede_decision_due(control, &clock, 0.01));
    assert_false(stampede_decision_due(control, &clock, 0.01));
    clock = NAN;
    assert_true(stampede_decision_due(control, &clock, 0.01));
    assert_false(stampede_decision_due(control, &clock, 0.01));
    stampede_unload(control);
}

typedef struct {
    int calls, failing_call, held;
} heap;

static void *counted_allocate(size_t size, void *context) {
    heap *own = context;
    if (++own->calls == own->failing_call)
        return NULL;
    own->held++;
    return malloc(size);
}

static void counted_release(void *memory, void *context) {
    ((heap *)context)->held--;
    free(memory);
}

static void all_memory_is_the_allocators_and_any_call_may_fail(void **state) {
    (void)state;
    for (int i = 0; i < COUNT_OF(files); i++) {
        stampede_controller *control = NULL;
        for (int failing = 1; !control; failing++) {
            heap own = {.failing_call = failing};
            const stampede_load_options options = {{counted_allocate, counted_release, &own}};
            const stampede_status status = stampede_load(files[i], &options, &control, &last_error);
            const int calls = own.calls;
            assert_int_equal(status, calls < failing ? STAMPEDE_OK : STAMPEDE_FAILED);
            if (control)
                stampede_act(control, (const float[6]){0}, NULL, (float[2]){0});
            assert_int_equal(own.calls, calls);
            stampede_unload(control);
            assert_int_equal(own.held, 0);
        }
    }
}

static void reseal(text *file) {
    const uint32_t checksum = stampede_seal_checksum(0, file->chars + SEAL_CHECKED_FROM,
                                                     file->length - SEAL_CHECKED_FROM);
    memcpy(file->chars + offsetof(seal_header, checksum), &checksum, sizeof checksum);
}

static void each_fault_of_a_file_is_named(void **state) {
    (void)state;
    text file = {0};
    stampede_controller *control = NULL;
    assert_ok(file_read(files[0], MEBIBYTES(1), &file, &last_error));
    assert_refused(stampede_load("gone.h5", NULL, &control, &last_error),
                   "gone.h5: cannot read it");
    assert_refused(stampede_load("mlp", NULL, &control, &last_error), "mlp: cannot read it");
    assert_refused(stampede_load("mlp/config.yaml", NULL, &control, &last_error), "not a sealed");
    assert_refused(stampede_load(NULL, NULL, &control, &last_error), "Mend the call");
    assert_int_equal(stampede_load("gone.h5", NULL, &control, NULL), STAMPEDE_BAD_INPUT);
    assert_refused(stampede_load_memory(file.chars, file.length - 1, NULL, &control, &last_error),
                   "cut short");

    char *unaligned = malloc(file.length + 1);
    memcpy(unaligned + 1, file.chars, file.length);
    assert_ok(stampede_load_memory(unaligned + 1, file.length, NULL, &control, &last_error));
    free(unaligned);
    stampede_unload(control);

    fesetround(FE_UPWARD);
    const stampede_status rounded = stampede_load(files[0], NULL, &control, &last_error);
    fesetround(FE_TONEAREST);
    check_status(rounded, STAMPEDE_FAILED, LIST("known answers"), __FILE__, __LINE__);

    file.chars[offsetof(seal_header, format_version)] = 9;
    assert_refused(stampede_load_memory(file.chars, file.length, NULL, &control, &last_error),
                   "damaged");
    reseal(&file);
    assert_refused(stampede_load_memory(file.chars, file.length, NULL, &control, &last_error),
                   "version is 9", "newer runtime");
    text_destroy(&file);
}

// A stranger can mend the checksum. Under the sanitizers, this shows that no index is trusted.
static void a_forged_file_is_refused_or_harmless(void **state) {
    (void)state;
    const int64_t numbers[] = {-1,    0,     1,         2,         21,
                               22,    23,    255,       4097,      32767,
                               65535, 65536, INT32_MAX, INT64_MAX, 0x7fc000007fc00000};
    for (int i = 0; i < COUNT_OF(files); i++) {
        text file = {0};
        seal_header header;
        assert_ok(file_read(files[i], MEBIBYTES(1), &file, &last_error));
        assert_int_equal(stampede_seal_check(file.chars, file.length, &header), SEAL_WHOLE);
        int refusals = 0;
        for (int trial = 0; trial < 3000; trial++) {
            const size_t index = (size_t)test_uniform(0, (double)header.entry_count);
            const named_array array = stampede_seal_array(file.chars, index);
            // Either a word of the dataset, or one of its entry after the name.
            char *word = trial % 3 > 0
                             ? (char *)array.data +
                                   (size_t)(test_uniform(0, (double)array_bytes(&array)) / 8) * 8
                             : (char *)array.name + SEAL_NAME_SIZE + (size_t)test_uniform(0, 4) * 8;
            char old[8];
            const size_t size = word + 8 <= file.chars + file.length ? 8 : 0;
            memcpy(old, word, size);
            memcpy(word, &numbers[(int)test_uniform(0, COUNT_OF(numbers))], size);
            reseal(&file);
            stampede_controller *control = NULL;
            refusals +=
                stampede_load_memory(file.chars, file.length, NULL, &control, NULL) != STAMPEDE_OK;
            float actions[2];
            if (control) {
                stampede_act(control, (const float[6]){0.7f}, NULL, actions);
                check_legal(control, actions);
            }
            stampede_unload(control);
            memcpy(word, old, size);
        }
        assert_true(refusals > 500);
        text_destroy(&file);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_senses_give_legal_actions),
        cmocka_unit_test(rows_follow_the_games_order),
        cmocka_unit_test(memory_is_each_characters_own_on_any_thread),
        cmocka_unit_test(decisions_keep_their_interval_at_any_frame_rate),
        cmocka_unit_test(all_memory_is_the_allocators_and_any_call_may_fail),
        cmocka_unit_test(each_fault_of_a_file_is_named),
        cmocka_unit_test(a_forged_file_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, make_files, leave_scratch);
}
