// Comparing names.
#include "host/base/text.h"
#include "tests/support.h"

static void a_name_differs_by_any_letter_but_not_by_its_case(void **state) {
    (void)state;
    const char *const name = "abcdefghijklmnopqrstuvwx";
    for (size_t i = 0; name[i]; i++) {
        char other[] = "abcdefghijklmnopqrstuvwx";
        other[i] = (char)('A' + i);
        assert_true(same_name(name, other));
        other[i] = '_';
        assert_false(same_name(name, other));
        other[i] = '\0';
        assert_false(same_name(name, other));
        assert_false(same_name(other, name));
        assert_true(same_name(other, other));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_differs_by_any_letter_but_not_by_its_case),
    };
    return RUN_TESTS(tests);
}
