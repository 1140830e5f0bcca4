// A program that embeds the trainer may use a decimal comma. Files must not.
#include "tests/support.h"

#include <locale.h>
#include <stdio.h>

static uint64_t train_dial(const char *folder) {
    stampede_train_options options = stampede_default_train_options();
    options.config = PROJECT_ROOT "/tests/tasks/dial.yaml";
    options.settings = LIST("learner.mutation_size=0.5", "iterations=2");
    options.out = folder;
    stampede_train_result result;
    assert_ok(stampede_train(&options, &result, &last_error));
    return result.digest;
}

static void numbers_keep_their_point_under_a_decimal_comma(void **state) {
    (void)state;
    const uint64_t plain = train_dial("plain");
    // NOLINTNEXTLINE(cert-env33-c): a fixed command, which builds the locale in the scratch folder.
    assert_int_equal(system("localedef -i de_DE -f ISO-8859-1 ./de_DE"), 0);
    setenv("LOCPATH", ".", 1);
    assert_non_null(setlocale(LC_ALL, "de_DE"));
    unsetenv("LOCPATH");
    assert_string_equal(localeconv()->decimal_point, ",");

    assert_int_equal(train_dial("comma"), plain);
    text files = {0};
    assert_ok(file_read("comma/config.yaml", MEBIBYTES(1), &files, &last_error));
    assert_ok(file_read("comma/metrics.csv", MEBIBYTES(1), &files, &last_error));
    assert_non_null(strstr(files.chars, "mutation_size: 0.5\n"));
    assert_non_null(strstr(files.chars, ",-0."));
    assert_string_equal(localeconv()->decimal_point, ",");
    text_destroy(&files);
    setlocale(LC_ALL, "C");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_their_point_under_a_decimal_comma),
    };
    return RUN_TESTS(tests);
}
