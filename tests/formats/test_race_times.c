// Distances and times as runners write them.
#include "host/formats/race_times.h"
#include "tests/support.h"

static race_time rows[8];
static race_times times;

static stampede_status read_text(const char *csv) {
    arena pool = {0};
    write_file("t.csv", csv);
    const stampede_status status = race_times_read(&pool, "t.csv", &times, &last_error);
    if (status == STAMPEDE_OK)
        times.rows = memcpy(rows, times.rows, (size_t)times.count * sizeof *rows);
    arena_destroy(&pool);
    return status;
}

static void units_and_clock_times_are_understood(void **state) {
    (void)state;
    static const struct {
        const char *csv;
        double distance_m, time_s;
    } cases[] = {
        {"distance_m,time_s\n100,9.58", 100, 9.58},
        {"Time;Distance\n3:26,5;1.500 m", 1500, 206.5},
        {"distance,time\n\"1,500m\",03:26.50", 1500, 206.5},
        {"distance,time\n5K,0:21:30", 5000, 1290},
        {"distance,time\nMile,370 s", 1609.344, 370},
        {"distance,time\n10 miles,75:00", 16093.44, 4500},
        {"distance,time\nHalf-Marathon,1:40:20", 21097.5, 6020},
        {"distance,time\nmarathon,3h 45m 10s", 42195, 13510},
        {"distance,time\n5 km,21'30\"", 5000, 1290},
        {"Distance (km),Time (min)\n10,44.5", 10000, 2670},
        {"distance,time\n5_000,1.29e3", 5000, 1290},
        {"distance,time\n5e3,1_290", 5000, 1290},
        {"km,minutes\n800 m,2:30", 800, 150},
        {"event,distance_m,seconds\n1500m,1500,206", 1500, 206},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(read_text(cases[i].csv));
        assert_near(rows[0].distance_m, cases[i].distance_m, 1e-9);
        assert_near(rows[0].at_m, cases[i].distance_m, 1e-9);
        assert_near(rows[0].time_s, cases[i].time_s, 1e-9);
    }
}

static void too_many_different_races_are_refused(void **state) {
    (void)state;
    text csv = {0};
    text_add(&csv, "distance,at_m,time\n");
    for (int i = 0; i <= MAX_RACE_TIMES; i++) {
        const double at_m = 10 * pow(1.05, i % 25);
        text_add(&csv, "%.0f,%.1f,%.1f\n", 1000 * pow(1.05, floor(i / 25.0)), at_m, at_m / 4);
    }
    assert_refused(read_text(csv.chars), "t.csv", "more than 500");
    text_destroy(&csv);
}

static void the_best_time_at_each_distance_and_mark_is_kept(void **state) {
    (void)state;
    assert_ok(
        read_text("distance,time,at_m\n5000,1300\n400,70\n5020,1290\n400,33,200\n400,72,400"));
    assert_true(times.count == 3 && times.bettered == 2);
    assert_true(rows[0].at_m == 200 && rows[1].time_s == 70 && rows[2].line == 4);
}

static void slips_are_refused_with_their_place(void **state) {
    (void)state;
    assert_refused(read_text("distance,time\n"), "no times");
    assert_refused(read_text("distance,time\nmarathon,3:45"), "t.csv:2: column 2", "3:45:00");
    assert_refused(read_text("distance,time\n5000,21:30:00"), "too slow");
    assert_refused(read_text("distance,time\n10,44:50"), "too slow", "5 km");
    assert_refused(read_text("distance,time\n3,12:00"), "t.csv:2: column 1", "5 km");
    assert_refused(read_text("distance,time\n200 km,20:00:00"), "100000 m");
    assert_refused(read_text("distance,time\nfar,20:00"), "'far' is not a distance");
    assert_refused(read_text("distance,time\n,20:00"), "column 1", "empty");
    assert_refused(read_text("distance,time\n5000,"), "column 2", "empty");
    assert_refused(read_text("distance,time\n5000,DNF"), "'DNF' is not a time");
    assert_refused(read_text("distance,time\n5000,20:75"), "not a time");
    assert_refused(read_text("distance,time\n5000,20m 5h"), "not a time");
    assert_refused(read_text("distance,time\n400,-60"), "column 2");
    assert_refused(read_text("distance,time,at_m\n400,60,500"), "column 3", "400 m");
}

static void times_are_shown_as_on_a_stopwatch(void **state) {
    (void)state;
    assert_string_equal(show_race_time(9.58).chars, "9.58");
    assert_string_equal(show_race_time(59.999).chars, "1:00.00");
    assert_string_equal(show_race_time(755.36).chars, "12:35.36");
    assert_string_equal(show_race_time(7199.7).chars, "2:00:00");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_and_clock_times_are_understood),
        cmocka_unit_test(too_many_different_races_are_refused),
        cmocka_unit_test(the_best_time_at_each_distance_and_mark_is_kept),
        cmocka_unit_test(slips_are_refused_with_their_place),
        cmocka_unit_test(times_are_shown_as_on_a_stopwatch),
    };
    return RUN_TESTS(tests);
}
