// Tables of named columns.
#include "host/formats/csv.h"
#include "tests/support.h"

static const csv_column columns[] = {
    {"distance_m"},
    {"time_s", .other_names = (const char *const[]){"seconds", NULL}},
    {"note", .optional = true},
};

static stampede_status read_text(const char *csv, arena *pool, csv_table *table) {
    write_file("t.csv", csv);
    return csv_read(pool, "t.csv", MEBIBYTES(1), columns, COUNT_OF(columns), table, &last_error);
}

// Reads a table of two rows into values[row][column].
static stampede_status read_values(const char *csv, double values[2][2]) {
    arena pool = {0};
    csv_table table;
    stampede_status status = read_text(csv, &pool, &table);
    if (status == STAMPEDE_OK)
        assert_int_equal(table.rows, 2);
    for (int i = 0; i < 4 && status == STAMPEDE_OK; i++)
        status = csv_number(&table, i / 2, i % 2, &values[i / 2][i % 2], &last_error);
    arena_destroy(&pool);
    return status;
}

static void every_usual_form_gives_the_same_numbers(void **state) {
    (void)state;
    static const char *const forms[] = {
        "distance_m,time_s\n100,12.5\n1500,-0.25\n",
        "\xef\xbb\xbf"
        "distance_m, time_s,\r\n\r\n100, 12.5,\r\n,,\r\n1.5e3, -.25,,,",
        "Seconds;Distance (m)\n12,5;100\n-0,25;1.500\n",
        "sep=;\nTIME_S;x;DISTANCE_M\n12,5;a,b;100\n\xe2\x88\x92"
        "0,25;;1\xc2\xa0"
        "500\n",
        "My races, 2024\n\ntime_s\n# by hand\ndistance_m\ttime_s\n100\t12.5\n# wet\n1,500\t-0.25\n",
        "\"distance_m\",\"time_s\"\n\"100\",\"12,5\"\n \"1 500\" ,\"-0,25\"\n",
        "day,distance_m,time_s\nMon,100,12.5\n# Tue,200,25\n# wet, and windy\nWed,1500,-0.25\n",
        "# distance_m|time_s\n100|+12.5\n# distance_m|time_s\n1'500|-0.25\n",
        "distance_m,seconds,time_s\n100,1,12.5\n1500,2,-0.25\n",
    };
    for (int i = 0; i < COUNT_OF(forms); i++) {
        double values[2][2];
        assert_ok(read_values(forms[i], values));
        assert_memory_equal(values, ((double[]){100, 12.5, 1500, -0.25}), sizeof values);
    }
}

static void three_digits_after_a_mark_follow_the_rest_of_the_file(void **state) {
    (void)state;
    double values[2][2] = {{0}};
    assert_ok(read_values("distance_m;time_s\n1,500;2\n3;4\n", values));
    assert_near(values[0][0], 1.5, 0);
    assert_ok(read_values("distance_m;time_s\n1.500;2\n3;0.5\n", values));
    assert_near(values[0][0], 1.5, 0);
    assert_ok(read_values("distance_m,time_s\n1.500,2\n3,4\n", values));
    assert_near(values[0][0], 1.5, 0);
    assert_refused(read_values("distance_m;time_s\n1.500;2\n3;4\n", values), "1.5 or 1500");
    assert_ok(read_values("distance_m,time_s\n\"1,500\",2\n\"1,234,567\",4\n", values));
    assert_near(values[0][0] + values[1][0], 1500 + 1234567, 0);
    assert_refused(read_values("distance_m,time_s\n\"1,500\",2\n3,4\n", values),
                   "t.csv:2: column 1 (distance_m)", "1500 or 1.5");
}

static void text_cells_are_read_as_they_were_written(void **state) {
    (void)state;
    static const char *const notes[] = {"plain", "a, b", "say \"go\"", "two\nlines", "", "a;b"};
    text out = {0};
    text_add(&out, "note,distance_m,time_s\n");
    for (int i = 0; i < COUNT_OF(notes); i++) {
        csv_add_cell(&out, notes[i]);
        text_add(&out, ",1,2\n");
    }
    assert_non_null(strstr(out.chars, "\nplain,1,2\n\"a, b\",1,2\n\"say \"\"go\"\"\",1"));
    arena pool = {0};
    csv_table table;
    assert_ok(read_text(out.chars, &pool, &table));
    assert_int_equal(table.rows, COUNT_OF(notes));
    for (int i = 0; i < COUNT_OF(notes); i++)
        assert_string_equal(csv_cell(&table, i, 2), notes[i]);
    assert_int_equal(table.lines[4], 7);
    assert_ok(read_text("distance_m,time_s\n", &pool, &table));
    assert_true(table.rows == 0 && table.places[1] == 2 && table.places[2] == 0);
    arena_destroy(&pool);
    text_destroy(&out);
}

static void names_that_differ_only_in_case_keep_their_own_columns(void **state) {
    (void)state;
    static const csv_column both[] = {{"x"}, {"X"}};
    arena pool = {0};
    csv_table table;
    write_file("t.csv", "X,x\n1,2\n");
    assert_ok(csv_read(&pool, "t.csv", MEBIBYTES(1), both, 2, &table, &last_error));
    assert_string_equal(csv_cell(&table, 0, 0), "2");
    write_file("t.csv", "x\n0,5\n");
    assert_refused(csv_read(&pool, "t.csv", MEBIBYTES(1), both, 2, &table, &last_error), "'X'");
    assert_ok(csv_read(&pool, "t.csv", MEBIBYTES(1), both, 1, &table, &last_error));
    assert_string_equal(csv_cell(&table, 0, 0), "0,5");
    assert_refused(csv_read(&pool, "t.csv", 4, both, 1, &table, &last_error), "limit");
    arena_destroy(&pool);
}

static void one_heading_never_serves_two_columns(void **state) {
    (void)state;
    static const csv_column both[] = {{"a_b"}, {"ab"}};
    arena pool = {0};
    csv_table table;
    write_file("t.csv", "AB\n1\n");
    assert_refused(csv_read(&pool, "t.csv", MEBIBYTES(1), both, 2, &table, &last_error),
                   "t.csv:1:", "'a_b' or 'ab'");
    arena_destroy(&pool);
}

static void text_is_never_written_as_a_formula(void **state) {
    (void)state;
    text out = {0};
    for (const char *const *cell = LIST("=1+1", "+a", "-a", "@a", " =a", "=a,b", "a=b"); *cell;
         cell++) {
        csv_add_cell(&out, *cell);
        text_add(&out, ",");
    }
    assert_string_equal(out.chars, "'=1+1,'+a,'-a,'@a,\"' =a\",\"'=a,b\",a=b,");
    text_destroy(&out);
}

static void a_table_that_is_too_large_is_refused(void **state) {
    (void)state;
    static csv_column many[1024];
    for (int i = 0; i < COUNT_OF(many); i++)
        many[i].name = "x";
    text csv = {0};
    text_add(&csv, "distance_m,time_s\n");
    for (int i = 0; i < 1 << 16; i++)
        text_add(&csv, "1,");
    text_add(&csv, "1\n");
    arena pool = {0};
    csv_table table;
    assert_refused(read_text(csv.chars, &pool, &table), "t.csv:2:", "65536 cells");
    memset(csv.chars, '\n', csv.length);
    write_file("t.csv", csv.chars);
    assert_refused(
        csv_read(&pool, "t.csv", MEBIBYTES(1), many, COUNT_OF(many), &table, &last_error),
        "33,554,432 cells");
    arena_destroy(&pool);
    text_destroy(&csv);
}

static void a_fault_is_named_with_its_line_and_column(void **state) {
    (void)state;
    double values[2][2];
    assert_refused(read_values("", values), "t.csv", "empty");
    assert_refused(read_values("1,2\n3,4\n", values), "t.csv:1:", "'distance_m'", "1, 2");
    assert_refused(read_values("\ndistance_m,tyme_s\n", values), "t.csv:2:", "'tyme_s'");
    assert_refused(read_values("day,distance_m,time_s\n1,1,2\nTotal:,1,2\n", values),
                   ":3:", "total");
    assert_refused(read_values("distance_m,time_s,time_s\n", values), "columns 2 and 3");
    assert_refused(read_values("distance_m,time_s,Time (s)\n", values), "columns 2 and 3");
    assert_refused(read_values("distance_m,time_s\n1,2\n3,4,5\n", values), "t.csv:3:", "quotes");
    assert_refused(read_values("distance_m,time_s\n1,\"2\n3,4\n", values), "t.csv:2:", "closed");
    assert_refused(read_values("distance_m,time_s\n1,2\n3\n", values), "t.csv:3: column 2",
                   "empty");
    assert_refused(read_values("distance_m,time_s\n#DIV/0!,2\n3,4\n", values), "'#DIV/0!'");
    assert_refused(read_values("distance_m,time_s\n1,2\n3,1.2.3\n", values), "'1.2.3'");
    assert_refused(read_values("distance_m,time_s\n1,2\n3,1 2\n", values), "'1 2'");
    assert_refused(read_values("distance_m,time_s\n1,2\n3,nan\n", values), "not a number");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_usual_form_gives_the_same_numbers),
        cmocka_unit_test(three_digits_after_a_mark_follow_the_rest_of_the_file),
        cmocka_unit_test(text_cells_are_read_as_they_were_written),
        cmocka_unit_test(names_that_differ_only_in_case_keep_their_own_columns),
        cmocka_unit_test(one_heading_never_serves_two_columns),
        cmocka_unit_test(text_is_never_written_as_a_formula),
        cmocka_unit_test(a_table_that_is_too_large_is_refused),
        cmocka_unit_test(a_fault_is_named_with_its_line_and_column),
    };
    return RUN_TESTS(tests);
}
