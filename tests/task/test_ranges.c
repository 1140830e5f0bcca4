// The values that episodes give to parameters that have ranges.
#include "tests/support.h"

enum {
    EPISODES = 4000,
    BINS = 10,
};

// Each metric is a parameter as one of the task's functions saw it.
static const char source[] =
    "struct stampede_parameters { STAMPEDE_PARAMETER(a, 0, -9, 9); STAMPEDE_PARAMETER(b, 0, -9, "
    "9); };"
    "struct stampede_senses { STAMPEDE_SENSE(x, 0, 1); };"
    "struct stampede_actions { STAMPEDE_ACTION(y, 0, 1); };"
    "struct stampede_metrics { STAMPEDE_METRIC(a); STAMPEDE_METRIC(b); STAMPEDE_METRIC(spread); };"
    "struct stampede_state { float b; }; struct stampede_prop { float b; };"
    "STAMPEDE_SEATS(2, 2, 2); STAMPEDE_PROPS(1); STAMPEDE_MAX_TICKS(3);\n"
    "#define B e->parameters->b\n#define FUNCTION STAMPEDE_FUNCTION\n"
    "FUNCTION void stampede_reset_prop(const stampede_episode *e, stampede_prop *me) { me->b = B; }"
    "FUNCTION void stampede_step_prop(const stampede_episode *e, stampede_prop *me) {"
    "    me->b += me->b - B; }"
    "FUNCTION void stampede_reset(const stampede_episode *e, stampede_state *me) { me->b = B; }"
    "FUNCTION void stampede_observe(const stampede_episode *e, const stampede_state *me,"
    "    stampede_senses *senses) {}"
    "FUNCTION float stampede_step(stampede_episode *e, stampede_state *me,"
    "    const stampede_actions *actions) { me->b += me->b - B; return 0; }"
    "FUNCTION bool stampede_judge(const stampede_episode *e, const stampede_state *me,"
    "    stampede_metrics *m) { m->a = e->parameters->a; m->b = B;"
    "    m->spread = stampede_abs(stampede_seat_at(e, 0).b - me->b) + stampede_abs(me->b - B) +"
    "                stampede_abs(stampede_prop_at(e, 0).b - B); return true; }";

static uint32_t *play(const char *parameters) {
    write_file("task.c", source);
    write_file("c.yaml", "task: task.c");
    experiment *plan = calloc(1, sizeof *plan);
    assert_ok(experiment_read(plan, "c.yaml", LIST(parameters), &last_error));
    uint32_t *records = record_episodes(&plan->world, &plan->trainee, compute_with(TWIN), EPISODES);
    experiment_destroy(plan);
    free(plan);
    return records;
}

static double metric(const uint32_t *records, int which, int episode) {
    const int words = RECORD_METRICS + 2 * 3;
    return stampede_bits_float(records[episode * words + RECORD_METRICS + 2 * which]) / 2.0;
}

static void an_episode_has_one_uniform_and_independent_value_of_each(void **state) {
    (void)state;
    uint32_t *both = play("parameters={a: [-1, 0], b: [2, 7]}");
    uint32_t *one = play("parameters={a: 0.25, b: [2, 7]}");
    int counts[BINS * BINS] = {0};
    for (int episode = 0; episode < EPISODES; episode++) {
        const double a = metric(both, 0, episode);
        const double b = metric(both, 1, episode);
        assert_true(a >= -1 && a < 0 && b >= 2 && b < 7);
        counts[(int)((a + 1) * BINS) * BINS + (int)((b - 2) / 5 * BINS)]++;
        assert_near(metric(both, 2, episode), 0, 0);
        assert_near(metric(one, 0, episode), 0.25, 0);
        assert_near(metric(one, 1, episode), b, 0);
    }
    const double expected = (double)EPISODES / (BINS * BINS);
    double chi_squared = 0;
    for (int i = 0; i < BINS * BINS; i++)
        chi_squared += pow(counts[i] - expected, 2) / expected;
    assert_near(chi_squared, 99, 45); // its mean, and about three deviations
    free(both);
    free(one);
}

// The metrics of tests/tasks/putt.c.
enum {
    SPECTATORS,
    GRASS,
    WINDY,
    WIDTH,
    WALLS_DIFFER,
    HOLE,
    PUTT_WORDS = RECORD_METRICS + 2 * (HOLE + 1),
};

// Whether the metric takes just these values, each about as often.
static void assert_uniform(const uint32_t *records, int which, const float *values, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) {
        int seen = 0;
        for (const uint32_t *at = records; at < records + (size_t)EPISODES * PUTT_WORDS;
             at += PUTT_WORDS)
            seen += stampede_bits_float(at[RECORD_METRICS + 2 * which]) == values[i];
        const double expected = (double)EPISODES / count;
        assert_near(seen, expected, 4 * sqrt(expected));
        total += seen;
    }
    assert_int_equal(total, EPISODES);
}

#define ASSERT_UNIFORM(which, ...)                                                                 \
    assert_uniform(records, which, (const float[]){__VA_ARGS__},                                   \
                   COUNT_OF(((const float[]){__VA_ARGS__})))

static void lists_and_integers_vary_and_a_curriculum_moves_their_ends(void **state) {
    (void)state;
    write_file("a.csv", "0,0");
    write_file("b.csv", "0,0,0");
    write_file("c.csv", "0,0,0,0,0");
    experiment *plan = calloc(1, sizeof *plan);
    assert_ok(experiment_read(
        plan, PROJECT_ROOT "/tests/tasks/putt.yaml",
        LIST("parameters={spectators: [-2, 1], grass: wet, windy: [true, false], hole_m: 0.5}",
             "parameters.green=[a.csv, b.csv, c.csv]",
             "curriculum.start={spectators: [4, 5], grass: dry, green: a.csv, hole_m: 1.5}"),
        &last_error));
    // Its range covers the start, and an option on the way.
    const port *noise = plan->world.task.ports.senses.items;
    assert_true(noise->low == -14 && noise->high == 50);

    engine device = {0};
    rollout *episodes;
    open_engine(&device, compute_with(TWIN));
    assert_ok(rollout_create(&device, &plan->world, &plan->trainee, &episodes, &last_error));
    uint32_t *records = calloc(EPISODES, PUTT_WORDS * sizeof *records);
    rollout_request request = {plan->trainee.genes, 1, EPISODES, 1};
    assert_ok(rollout_record(episodes, &request, records, &last_error));
    ASSERT_UNIFORM(SPECTATORS, -2, -1, 0, 1);
    ASSERT_UNIFORM(GRASS, 2);
    ASSERT_UNIFORM(WINDY, 0, 1);
    ASSERT_UNIFORM(WIDTH, 2, 3, 5);
    ASSERT_UNIFORM(WALLS_DIFFER, 0);
    ASSERT_UNIFORM(HOLE, 0.5f);

    request.ease = 0.5f;
    assert_ok(rollout_record(episodes, &request, records, &last_error));
    ASSERT_UNIFORM(SPECTATORS, 1, 2, 3);
    ASSERT_UNIFORM(GRASS, 1);
    ASSERT_UNIFORM(WIDTH, 2, 3);
    ASSERT_UNIFORM(HOLE, 1);

    request.ease = 1;
    assert_ok(rollout_record(episodes, &request, records, &last_error));
    ASSERT_UNIFORM(SPECTATORS, 4, 5);
    ASSERT_UNIFORM(GRASS, 0);
    ASSERT_UNIFORM(WINDY, 0, 1);
    ASSERT_UNIFORM(WIDTH, 2);
    ASSERT_UNIFORM(HOLE, 1.5f);
    free(records);
    rollout_destroy(episodes);
    engine_close(&device);
    experiment_destroy(plan);
    free(plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_episode_has_one_uniform_and_independent_value_of_each),
        cmocka_unit_test(lists_and_integers_vary_and_a_curriculum_moves_their_ends),
    };
    return RUN_TESTS(tests);
}
