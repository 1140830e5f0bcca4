// The benchmark of scale trains in a folder of its own, under the user's cache.
#include <glob.h>

#include "bench/cases/scale.c" // NOLINT(bugprone-suspicious-include): it is in no library
#include "tests/support.h"

static void a_scale_run_leaves_no_folder_even_if_it_is_stopped(void **state) {
    (void)state;
    char here[OS_PATH_SIZE];
    assert_true(os_real_path(".", here));
    setenv("XDG_CACHE_HOME", here, 1);
    const stampede_compute twin = compute_with(TWIN);
    for (sig_atomic_t stop = 0; stop <= 1; stop++) {
        stampede_train_result result;
        assert_int_equal(scale_train(&twin, 4, 1, &stop, &result, &last_error),
                         stop ? STAMPEDE_INTERRUPTED : STAMPEDE_OK);
        glob_t left;
        assert_true(path_is_folder("stampede"));
        assert_int_equal(glob("stampede/scale-*", 0, NULL, &left), GLOB_NOMATCH);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scale_run_leaves_no_folder_even_if_it_is_stopped),
    };
    return RUN_TESTS(tests);
}
