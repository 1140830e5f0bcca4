// Grids from CSV files.
#include "tests/support.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static stampede_status read_text(const char *csv, arena *pool, number_grid *grid) {
    write_file("level.csv", csv);
    return grid_read(pool, "level.csv", grid, &last_error);
}

static void every_usual_form_gives_the_same_cells(void **state) {
    (void)state;
    static const char *const forms[] = {
        "1,0.5,-2\n3,4,1e3\n",
        "\xef\xbb\xbf# a level\r\n\r\n1, 0.5, -2,\r\n,,,\r\n3, 4, 1000,",
        "sep=;\n1;0,5;-2\n3;4;1000\n",
        "1\t0,5\t-2\n3\t4\t1000\n",
        "  1  0.5 -2\n  3  4   1000 \n",
        "\"1\",\"0.5\",\"-2\"\n\"3\",\"4\",\"1000\"\n",
        "My level, 2024\n,,\nLevel 1,,\n1,0.5,-2\n3,4,\"1,000\"\n",
        "Niveau 1\n1;0,5;-2\n3;4;1.000\n",
        "# by me, today\n1,\t0.5,\t-2\t\n3,\t4,\t1 000\n",
        "\"1\",\"0,5\",\"-2\"\n3,4,1_000\n",
    };
    arena pool = {0};
    for (int i = 0; i < COUNT_OF(forms); i++) {
        number_grid grid;
        assert_ok(read_text(forms[i], &pool, &grid));
        assert_true(grid.width == 3 && grid.height == 2);
        assert_memory_equal(grid.cells, ((float[]){1, 0.5f, -2, 3, 4, 1000}), 6 * sizeof(float));
    }
    arena_destroy(&pool);
}

static void tiles_lose_their_flips_and_no_whole_number_is_rounded(void **state) {
    (void)state;
    arena pool = {0};
    number_grid grid;
    assert_ok(read_text("-1,0,2147483653,-1073741817\n", &pool, &grid));
    assert_memory_equal(grid.cells, ((float[]){-1, 0, 5, 7}), 4 * sizeof(float));
    assert_ok(grid_read_level(&pool, "level.csv", &grid, &last_error));
    assert_memory_equal(grid.cells, ((float[]){0, 1, 6, 8}), 4 * sizeof(float));
    assert_ok(read_text("1,0,1073741824,16777216\n", &pool, &grid));
    assert_memory_equal(grid.cells, ((float[]){1, 0, 0x1p30f, 0x1p24f}), 4 * sizeof(float));
    assert_refused(read_text("1,2\n3,16777217\n", &pool, &grid), "level.csv:2:", "column 2",
                   "rounded to 16777216");
    assert_refused(read_text("0.5,2147483653\n", &pool, &grid), "level.csv:1:", "rounded");
    arena_destroy(&pool);
}

static void a_bad_cell_or_row_is_named(void **state) {
    (void)state;
    arena pool = {0};
    number_grid grid;
    assert_refused(read_text("1,2\n3,x\n", &pool, &grid), "level.csv:2:", "column 2", "'x'");
    assert_refused(read_text("1,2,3\n4,,5\n", &pool, &grid), "level.csv:2:", "column 2");
    assert_refused(read_text("1,2\n\n3\n", &pool, &grid), "level.csv:3:", "same length");
    assert_refused(read_text("#DIV/0!,2\n3,4\n", &pool, &grid), "level.csv:1:", "#DIV/0!");
    assert_refused(read_text("a,b\n3,4\n", &pool, &grid), "level.csv:1:", "no header");
    assert_refused(read_text("nan 2\n3 4\n", &pool, &grid), "level.csv:1:", "'nan'");
    assert_refused(read_text("1,000\t2\n3\t4\n", &pool, &grid), "level.csv:1:", "1000 or 1");
    assert_refused(read_text("1,2\n3,1e39\n", &pool, &grid), "level.csv:2:", "too large");
    assert_refused(read_text("1,2\n3,\"4\n", &pool, &grid), "level.csv:2:", "never closed");
    assert_refused(read_text("", &pool, &grid), "no numbers");
    arena_destroy(&pool);
}

static void a_pipe_needs_a_writer_and_a_device_an_end(void **state) {
    (void)state;
    arena pool = {0};
    number_grid grid;
    assert_refused(grid_read(&pool, "/dev/zero", &grid, &last_error), "64 MiB");
    assert_int_equal(mkfifo("unused", 0600), 0);
    assert_refused(grid_read(&pool, "unused", &grid, &last_error), "nothing writes");

    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t slow_writer = fork();
    if (slow_writer == 0) {
        sleep(1);
        _exit(write(ends[1], "3,4", 3) != 3);
    }
    close(ends[1]);
    assert_ok(grid_read(&pool, arena_format(&pool, "/dev/fd/%d", ends[0]), &grid, &last_error));
    assert_true(grid.width == 2 && grid.cells[0] == 3);
    close(ends[0]);
    waitpid(slow_writer, NULL, 0);
    arena_destroy(&pool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_usual_form_gives_the_same_cells),
        cmocka_unit_test(tiles_lose_their_flips_and_no_whole_number_is_rounded),
        cmocka_unit_test(a_bad_cell_or_row_is_named),
        cmocka_unit_test(a_pipe_needs_a_writer_and_a_device_an_end),
    };
    return RUN_TESTS(tests);
}
