// The engine against a game's own plain loop over the same task file, and against itself however
// the work is divided.
#include "tests/support.h"

#include "host/engine/infer.h"
#include "host/engine/self_test.h"
#include "tests/tasks/herd.c" // NOLINT(bugprone-suspicious-include): as a game would

enum {
    EPISODES = 40,
    MOST_SEATS = 40,
    DECISION_TICKS = 3
};

static const float roughness[] = {0, 0.5f, 0, 0.25f, 0, 1};
static const stampede_parameters parameters = {12, 20, true, {roughness, 3, 2}};

typedef struct {
    stampede_state seats[MOST_SEATS];
    stampede_prop rocks[ROCKS];
} world;

static stampede_episode *view(stampede_episode *episode, int seat, int phase) {
    episode->seat = seat;
    episode->phase = phase;
    episode->status = STAMPEDE_PLAYING;
    return episode;
}

static void decide(inference *control, stampede_episode *episode, const world *now,
                   stampede_actions *actions) {
    stampede_senses senses[MOST_SEATS] = {0};
    for (int seat = 0; seat < episode->seats; seat++)
        stampede_observe(view(episode, seat, STAMPEDE_PHASE_OBSERVE), &now->seats[seat],
                         &senses[seat]);
    assert_ok(inference_send(control, (const float *)senses, (size_t)episode->seats, &last_error));
    assert_ok(inference_run(control, (float *)actions, (size_t)episode->seats, &last_error));
}

// Plays one episode as docs/guide/tasks.md tells a game to, and fills the first four words of its
// record.
static void play_by_hand(inference *control, int seats, uint32_t number, uint32_t *record) {
    world now = {0};
    world next = {0};
    stampede_episode episode = {
        &parameters,     .seats = seats,           .props = ROCKS,
        .max_ticks = 60, .seat_states = now.seats, .prop_states = now.rocks};
    stampede_derive_key(1, 0, STAMPEDE_STREAM_EVALUATION, 0, number, episode.key);
    for (int rock = 0; rock < ROCKS; rock++)
        stampede_reset_prop(view(&episode, rock, STAMPEDE_PHASE_RESET_PROP), &next.rocks[rock]);
    now = next;
    for (int seat = 0; seat < seats; seat++)
        stampede_reset(view(&episode, seat, STAMPEDE_PHASE_RESET), &next.seats[seat]);
    now = next;

    stampede_actions actions[MOST_SEATS] = {0};
    bool ended[MOST_SEATS] = {false};
    float total = 0;
    uint32_t digest = DIGEST_START;
    for (int playing = seats; playing > 0 && episode.tick < episode.max_ticks;
         episode.tick++, now = next) {
        if (episode.tick % DECISION_TICKS == 0)
            decide(control, &episode, &now, actions);
        for (int seat = 0; seat < seats; seat++) {
            if (ended[seat])
                continue;
            const float reward = stampede_step(view(&episode, seat, STAMPEDE_PHASE_STEP),
                                               &next.seats[seat], &actions[seat]);
            const float hashed[] = {actions[seat].stride_m[0], actions[seat].stride_m[1],
                                    actions[seat].gait, reward};
            for (int i = 0; i < COUNT_OF(hashed); i++)
                digest = digest_float(digest, hashed[i]);
            total += reward;
            ended[seat] = episode.status == STAMPEDE_ENDED;
            playing -= ended[seat];
        }
        for (int rock = 0; rock < ROCKS; rock++)
            stampede_step_prop(view(&episode, rock, STAMPEDE_PHASE_STEP_PROP), &next.rocks[rock]);
    }
    record[RECORD_RETURN] = stampede_float_bits(total / (float)seats);
    record[RECORD_TICKS] = (uint32_t)episode.tick;
    record[RECORD_DIGEST] = digest;
    record[RECORD_SUCCESSES] = 0;
    for (int seat = 0; seat < seats; seat++) {
        stampede_metrics metrics;
        record[RECORD_SUCCESSES] +=
            stampede_judge(view(&episode, seat, STAMPEDE_PHASE_JUDGE), &now.seats[seat], &metrics);
    }
}

// The herd, with a random network that leans east.
static experiment *read_herd(const char *const *settings) {
    experiment *plan = calloc(1, sizeof *plan);
    assert_ok(experiment_read(plan, PROJECT_ROOT "/tests/tasks/herd.yaml", settings, &last_error));
    for (int i = 0; i < plan->trainee.gene_count; i++)
        plan->trainee.genes[i] = (float)test_uniform(-0.3, 0.3);
    plan->trainee.genes[plan->trainee.gene_count - 5] = 0.8f;
    return plan;
}

static void close_plan(experiment *plan) {
    experiment_destroy(plan);
    free(plan);
}

static void check_against_a_game(const char *seats, const int *lane_counts) {
    experiment *plan = read_herd(LIST(seats));
    const stampede_compute plain = {STAMPEDE_BACKEND_C, .threads = 1};
    engine twin = {0};
    inference control = {0};
    open_engine(&twin, plain);
    assert_ok(inference_create(&control, &twin, &plan->trainee, &last_error));
    uint32_t wanted[EPISODES][RECORD_METRICS];
    int ended_early = 0;
    for (uint32_t episode = 0; episode < EPISODES; episode++) {
        play_by_hand(&control, (int)plan->world.seats, episode, wanted[episode]);
        ended_early += wanted[episode][RECORD_TICKS] < 60;
    }
    assert_true(ended_early > 0);
    for (; *lane_counts; lane_counts++) {
        stampede_compute compute = compute_with(*lane_counts);
        compute.launch_ticks = 7;
        uint32_t *records = record_episodes(&plan->world, &plan->trainee, compute, EPISODES);
        for (size_t episode = 0; episode < EPISODES; episode++)
            assert_memory_equal(records + episode * record_words_of(&plan->world), wanted[episode],
                                sizeof wanted[0]);
        free(records);
    }
    inference_destroy(&control);
    engine_close(&twin);
    close_plan(plan);
}

static void a_few_seats_play_as_in_a_game(void **state) {
    (void)state;
    check_against_a_game("seats=3", (const int[]){1, 8, TWIN, 0});
}

static void forty_seats_play_as_in_a_game(void **state) {
    (void)state;
    check_against_a_game("seats=40", (const int[]){lanes_or_twin(1), 16, 0});
}

enum {
    INDIVIDUALS = 37
};

static rollout_totals score(const experiment *plan, const float *genes, stampede_compute compute,
                            uint64_t memory_bytes, rollout_score *scores, stampede_status wanted) {
    engine device = {0};
    rollout *played = NULL;
    open_engine(&device, compute);
    if (memory_bytes > 0)
        device.on->facts.memory_bytes = memory_bytes;
    assert_ok(rollout_create(&device, &plan->world, &plan->trainee, &played, &last_error));
    const rollout_request request = {genes, INDIVIDUALS, 21, 5, .iteration = 3};
    assert_int_equal(rollout_score_all(played, &request, scores, &last_error), wanted);
    const rollout_totals totals = rollout_get_totals(played);
    rollout_destroy(played);
    engine_close(&device);
    return totals;
}

// The first network is copied into each lane, and the second is too large for that. Its second
// layer is summed in tiles, a block and a remainder.
static void batches_and_launches_are_split_without_a_trace(void **state) {
    (void)state;
    static const char *const sizes[] = {"controller.hidden=9", "controller.hidden=[30, 45]"};
    for (int size = 0; size < COUNT_OF(sizes); size++) {
        experiment *plan = read_herd(LIST("seats=3", sizes[size]));
        const size_t count = (size_t)plan->trainee.gene_count;
        float *genes = calloc(INDIVIDUALS, count * sizeof *genes);
        for (size_t i = 0; i < INDIVIDUALS * count; i++)
            genes[i] = i < 2 * count ? plan->trainee.genes[i % count] : (float)test_uniform(-1, 1);
        rollout_score whole[INDIVIDUALS];
        rollout_score split[INDIVIDUALS];
        const rollout_totals one = score(plan, genes, compute_with(TWIN), 0, whole, STAMPEDE_OK);
        assert_int_equal(one.batches, 1);
        // Equal individuals meet the same episodes.
        assert_memory_equal(&whole[0], &whole[1], sizeof whole[0]);
        assert_memory_not_equal(&whole[1], &whole[2], sizeof whole[0]);

        stampede_compute compute = compute_with(8 + 8 * size);
        compute.launch_ticks = 5;
        compute.threads = 2;
        const rollout_totals many = score(plan, genes, compute, 50000U << size, split, STAMPEDE_OK);
        assert_true(many.batches > 1 && many.launches >= many.batches * 60 / 5);
        assert_int_equal(many.steps, one.steps);
        assert_memory_equal(split, whole, sizeof whole);

        score(plan, genes, compute, 2000, split, STAMPEDE_BAD_INPUT);
        assert_non_null(strstr(last_error.message, "Use fewer episodes"));
        free(genes);
        close_plan(plan);
    }
}

static void the_self_test_passes_and_can_fail(void **state) {
    (void)state;
    static const int backends[] = {1, TWIN};
    for (int i = 0; i < COUNT_OF(backends); i++) {
        const stampede_compute compute = compute_with(backends[i]);
        engine device = {0};
        self_test_result result;
        char warning[512];
        open_engine(&device, compute);
        assert_ok(self_test_run(device.on, "", false, &result, &last_error));
        assert_int_equal(result.wrong_answers, 0);
        assert_false(engine_warning(&device, warning, sizeof warning));
        if (backends[i] == TWIN) {
            // A square root that is off in its last bit, as a GPU's may be.
            assert_ok(self_test_run(device.on,
                                    "#include <math.h>\n#define sqrtf(x) nextafterf(sqrtf(x), 9)",
                                    false, &result, &last_error));
            device.wrong_answers = result.wrong_answers;
            assert_true(engine_warning(&device, warning, sizeof warning));
            assert_non_null(strstr(warning, "in division and square roots. It still works"));
        }
        engine_close(&device);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_seats_play_as_in_a_game),
        cmocka_unit_test(forty_seats_play_as_in_a_game),
        cmocka_unit_test(batches_and_launches_are_split_without_a_trace),
        cmocka_unit_test(the_self_test_passes_and_can_fail),
    };
    return RUN_TESTS(tests);
}
