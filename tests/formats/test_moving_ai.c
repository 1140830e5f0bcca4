// Moving AI's maps and scenarios.
#include "tests/support.h"

#include "host/formats/moving_ai.h"

#define HEADER "type octile\nheight 2\nwidth 4\nmap\n"

static arena pool;
static number_grid level;
static map_trip_list trips;

static int forget(void **state) {
    (void)state;
    arena_destroy(&pool);
    return 0;
}

static stampede_status read_map(const char *name, const char *content) {
    write_file(name, content);
    return grid_read(&pool, name, &level, &last_error);
}

static stampede_status read_trips(const char *content) {
    assert_ok(read_map("a.map", HEADER ".G@T\nS.OW\n"));
    write_file("a.scen", content);
    return map_read_trips(&pool, "a.scen", &level, &trips, &last_error);
}

static void every_usual_form_of_a_map_gives_the_same_cells(void **state) {
    (void)state;
    static const char *const forms[][2] = {
        {"a.map", HEADER ".G@T\nS.OW\n"},
        {"a.txt", HEADER ".G@T\nS.OW"},
        {"a.map", "The old keep\n\n" HEADER ".G@T\nS.OW\n"},
        {"A.MAP", "\xef\xbb\xbf# a level\r\nWidth: 4\r\nHEIGHT\t2\r\nMap\r\n.g@t \r\ns.ow\r\n\r\n"},
    };
    for (int i = 0; i < COUNT_OF(forms); i++) {
        assert_ok(read_map(forms[i][0], forms[i][1]));
        assert_true(level.width == 4 && level.height == 2);
        assert_memory_equal(level.cells, ((float[]){0, 0, 1, 1, 0, 0, 1, 1}), 8 * sizeof(float));
    }
}

static void a_bad_map_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"", "a.map:1:", "header"},
        {"....\n....\n", "a.map:1:", "header"},
        {"type octile\nheight 2\nmap\n..\n..\n", "a.map:3:", "'width COLUMNS'"},
        {"type hex\n", "a.map:1:", "'type hex'"},
        {"type octile\nheight -2\n", "a.map:2:", "'-2'"},
        {"height 9000\nwidth 9000\nmap\n", "a.map:3:", "more than"},
        {HEADER "....\n..#.\n", "a.map:6:", "column 3 holds '#'"},
        {HEADER "....\n.....\n", "a.map:6:", "5 cells"},
        {HEADER "...\n....\n", "a.map:5:", "3 cells"},
        {HEADER "....\n", "a.map:5:", "after 1 of its 2 rows"},
        {HEADER "....\n....\n....\n", "a.map:7:", "more rows"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_refused(read_map("a.map", cases[i][0]), cases[i][1], cases[i][2]);
}

static void every_usual_form_of_a_scenario_gives_the_same_trip(void **state) {
    (void)state;
    static const char *const forms[] = {
        "version 1\n0\tmaps/a.map\t4\t2\t1\t0\t0\t1\t1.5\n",
        "Version 1.0\r\n\r\n7  my 2 levels/a.map 4 2 1 0 0 1 1.50 \r\n",
        "0,\"a.map\",4,2,1,0,0,1,1.5,\n,,,\n",
        "version 1;;;\n0;a.map;4;2;1;0;0;1;1,5",
        "0 a.map 4 2 1 0 0 1 1,5",
        "My trips\nbucket,map,w,h,x,y,x,y,length\n0,level 2,4,2,1,0,0,1,\"1,5\"\n",
        "\"version 1\"\n0 a.map\t4\t\t2 1 0 0 1 1.500\n",
    };
    for (int i = 0; i < COUNT_OF(forms); i++) {
        assert_ok(read_trips(forms[i]));
        const map_trip *trip = trips.items;
        assert_true(trips.count == 1 && trip->listed_length == 1.5);
        assert_true(trip->start.x == 1 && trip->start.y == 0);
        assert_true(trip->goal.x == 0 && trip->goal.y == 1);
    }
    assert_ok(read_trips("0 a.map 4 2 1 0 0 1\n"));
    assert_true(trips.items[0].goal.y == 1 && isnan(trips.items[0].listed_length));
}

static void a_bad_scenario_is_refused_with_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"0 a.map 4 2 1 0\n", "not a scenario"},
        {"0,a.map,4,2,1,,0,1,1\n", "not a scenario"},
        {"0 a.map 4 2 1 x 0 1 1\n", "not a scenario"},
        {"0 a.map 4 2 1 0 0 1\n", "different numbers of fields"},
        {"0 a.map 8 2 1 0 0 1 1\n", "8 x 2"},
        {"0 a.map 4 2 1 0 0 2 1\n", "goal, (0, 2), is not a cell"},
        {"0 a.map 4 2 0.5 0 0 1 1\n", "start, (0.5, 0), is not a cell"},
        {"0 a.map 4 2 2 0 0 1 1\n", "start, (2, 0), is a blocked cell"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        char content[256];
        format_into(content, sizeof content, "0 a.map 4 2 1 0 0 1 1.4\n%s", cases[i][0]);
        assert_refused(read_trips(content), "a.scen:2:", cases[i][1]);
    }
    assert_refused(read_trips("version 1\n"), "a.scen:1:", "no scenarios");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_usual_form_of_a_map_gives_the_same_cells, forget),
        cmocka_unit_test_teardown(a_bad_map_is_refused_with_its_line, forget),
        cmocka_unit_test_teardown(every_usual_form_of_a_scenario_gives_the_same_trip, forget),
        cmocka_unit_test_teardown(a_bad_scenario_is_refused_with_its_line, forget),
    };
    return RUN_TESTS(tests);
}
