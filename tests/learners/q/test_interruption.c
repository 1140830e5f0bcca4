// A Q-network's updates hear the stop flag, and leave its state as it was.
#include "tests/support.h"

#include <unistd.h>

static volatile sig_atomic_t stop;

static void raise_stop(int number) {
    (void)number;
    stop = 1;
}

static void start(experiment *plan, engine *device, const char *updates) {
    // The transition buffer is so small that an iteration overwrites it.
    assert_ok(experiment_read(
        plan, PROJECT_ROOT "/tests/tasks/corridor-qnet.yaml",
        LIST("learner.replay=700", "learner.copies=2", "learner.batch=4096", updates),
        &last_error));
    assert_ok(learner_start(&plan->method, device, &plan->world, &last_error));
}

static stampede_status iterate(learner *method, uint32_t iteration) {
    learner_report report;
    return method->kind->iterate(method,
                                 &(learner_step){.seed = 1, .iteration = iteration, .stop = &stop},
                                 &report, &last_error);
}

static uint64_t save(learner *method, archive *state) {
    assert_ok(learner_fetch(method, &last_error));
    learner_save(method, state);
    return archive_digest(state);
}

static void stopped_updates_change_nothing(void **state) {
    (void)state;
    engine device = {0};
    experiment brief = {0}, endless = {0};
    archive before = {0}, after = {0};
    open_engine(&device, compute_with(lanes_or_twin(0)));
    start(&brief, &device, "learner.updates=1");
    start(&endless, &device, "learner.updates=1000000");
    assert_ok(iterate(&brief.method, 0));
    const uint64_t wanted = save(&brief.method, &before);
    assert_ok(learner_load(&endless.method, &before, &last_error));

    assert_true(signal(SIGALRM, raise_stop) != SIG_ERR);
    alarm(1);
    assert_int_equal(iterate(&endless.method, 1), STAMPEDE_INTERRUPTED);
    assert_int_equal(save(&endless.method, &after), wanted);

    archive_destroy(&before);
    archive_destroy(&after);
    experiment_destroy(&brief);
    experiment_destroy(&endless);
    engine_close(&device);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(stopped_updates_change_nothing)};
    return RUN_TESTS(tests);
}
