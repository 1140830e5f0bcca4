// Gives each fuzz target its seeds and every kept finding, without libFuzzer.
#include "tests/support.h"

#include "tests/fuzz/harness.h"

static int accepted_seeds;

static void replay(const fuzz_target *target, const char *path, const text *seed) {
    print_message("%s\n", path); // a finding aborts
    const bool read = harness_run(target, text_string(seed), seed->length);
    // A kept input's name says which it should be.
    if (strstr(path, "/fuzz/inputs/") && read == (strncmp(path_name(path), "bad-", 4) == 0))
        fail_msg("%s was %s: %s", path, read ? "accepted" : "refused", fuzz_error.message);
    accepted_seeds += read;
}

static void seeds_pass_and_some_are_accepted(void **state) {
    accepted_seeds = 0;
    harness_each_seed(*state, replay);
    assert_true(accepted_seeds > 0);
}

int main(void) {
    harness_start();
    int failed = 0;
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        const struct CMUnitTest tests[] = {
            {target->name, seeds_pass_and_some_are_accepted, .initial_state = (void *)target}};
        failed += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failed;
}
