// The program's signal handlers outlast a driver's start and its compiler.
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "host/engine/engine.h"
#include "tests/support.h"

static void ignore(int number) {
    (void)number;
}

static void a_cold_compilation_leaves_the_handlers_alone(void **state) {
    (void)state;
    assert_int_equal(sigaction(SIGTERM, &(struct sigaction){.sa_handler = ignore}, NULL), 0);
    engine device = {0};
    const stampede_compute compute = {.device = STAMPEDE_BEST_DEVICE};
    assert_int_equal(engine_open(&device, &compute, &last_error), STAMPEDE_OK);
    text source = {0}; // that no cache has
    text_add(&source, "__kernel void fresh(__global long *out) { *out = %ldL + %d; }",
             (long)time(NULL), (int)getpid());
    backend_program *program;
    assert_int_equal(engine_build(&device, &source, "", &program, &last_error), STAMPEDE_OK);

    struct sigaction present;
    assert_int_equal(sigaction(SIGTERM, NULL, &present), 0);
    assert_true(present.sa_handler == ignore);
    device.on->call->release_program(program);
    text_destroy(&source);
    engine_close(&device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cold_compilation_leaves_the_handlers_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
