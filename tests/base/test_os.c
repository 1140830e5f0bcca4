#include <errno.h>

#include "host/base/file.h"
#include "tests/support.h"

static void a_process_answers_until_its_channel_closes(void **state) {
    (void)state;
    os_process cat;
    char echo[4] = "";
    assert_true(os_process_start(&cat, (const char *[]){"cat", NULL}, true, NULL));
    assert_true(os_process_send(&cat, "abc", 3));
    assert_true(os_process_receive(&cat, echo, 3));
    assert_string_equal(echo, "abc");
    os_process_wait(&cat);
    assert_int_equal(cat.exit_status, 0);
}

static void a_process_that_has_ended_says_how(void **state) {
    (void)state;
    os_process shell;
    char byte;
    assert_false(os_process_start(&shell, (const char *[]){"./absent", NULL}, true, NULL));
    assert_int_equal(errno, ENOENT);
    assert_true(os_process_start(&shell, (const char *[]){"sh", "-c", "exit 3", NULL}, true, NULL));
    assert_false(os_process_receive(&shell, &byte, 1));
    os_process_wait(&shell);
    assert_int_equal(shell.exit_status, 3);
    assert_null(shell.crash);
}

static void a_folder_has_one_holder_until_it_is_replaced(void **state) {
    (void)state;
    os_lock first = {0}, second = {0};
    assert_true(os_make_folder("held") && os_lock_folder(&first, "held"));
    assert_false(os_lock_folder(&second, "held"));
    assert_int_equal(errno, EBUSY);
    assert_true(os_lock_is_on(&first, "held"));
    assert_true(rename("held", "moved") == 0 && os_make_folder("held"));
    assert_false(os_lock_is_on(&first, "held"));
    os_unlock(&first);
    assert_true(os_lock_folder(&second, "moved"));
    os_unlock(&second);
}

typedef struct {
    os_mutex mutex;
    bool is_set;
} flag;

static void set_flag(void *context) {
    flag *self = context;
    os_mutex_lock(&self->mutex);
    self->is_set = true;
    os_mutex_wake(&self->mutex);
    os_mutex_unlock(&self->mutex);
}

static void a_wait_ends_with_its_time_or_when_woken(void **state) {
    (void)state;
    flag shared = {0};
    os_mutex_lock(&shared.mutex);
    assert_false(os_mutex_wait(&shared.mutex, 0.01));
    os_thread *thread = os_thread_start(set_flag, &shared, 0);
    assert_non_null(thread);
    while (!shared.is_set)
        assert_true(os_mutex_wait(&shared.mutex, 600));
    os_mutex_unlock(&shared.mutex);
    os_thread_join(thread);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_process_answers_until_its_channel_closes),
        cmocka_unit_test(a_process_that_has_ended_says_how),
        cmocka_unit_test(a_folder_has_one_holder_until_it_is_replaced),
        cmocka_unit_test(a_wait_ends_with_its_time_or_when_woken),
    };
    return RUN_TESTS(tests);
}
