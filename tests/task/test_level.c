// Paths, walls and routes in random levels, against searches that try everything.
#include "tests/support.h"

#include "host/task/path_finder.h"
#include "kernels/base/level.h"

enum {
    WIDTH = 31,
    HEIGHT = 23,
    CELLS = WIDTH * HEIGHT,
    LEVELS = 24,
};

static float cells[CELLS];
static const number_grid level = {cells, WIDTH, HEIGHT};

// From empty to so full that it falls apart.
static void scatter(int number) {
    for (int i = 0; i < CELLS; i++)
        cells[i] = test_uniform(0, 1) < 0.45 * pow((double)number / LEVELS, 2) ? 1.0f : 0.0f;
}

static grid_cell any_open_cell(void) {
    for (;;) {
        const grid_cell cell = {(int)test_uniform(0, WIDTH), (int)test_uniform(0, HEIGHT)};
        if (grid_is_open(&level, cell.x, cell.y))
            return cell;
    }
}

static double move_length(grid_cell from, grid_cell to) {
    const bool legal = abs(from.x - to.x) <= 1 && abs(from.y - to.y) <= 1 &&
                       grid_is_open(&level, to.x, to.y) && grid_is_open(&level, from.x, to.y) &&
                       grid_is_open(&level, to.x, from.y);
    return legal ? hypot(from.x - to.x, from.y - to.y) : INFINITY;
}

// Bellman and Ford's way: improve every move until none can be.
static void all_lengths(grid_cell start, double *lengths) {
    for (int i = 0; i < CELLS; i++)
        lengths[i] = i == start.y * WIDTH + start.x ? 0 : INFINITY;
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < 9 * CELLS; i++) {
            const grid_cell from = {i / 9 % WIDTH, i / 9 / WIDTH};
            const grid_cell to = {from.x + i % 3 - 1, from.y + i / 3 % 3 - 1};
            const double length = lengths[i / 9] + move_length(from, to);
            if (isfinite(length) && length < lengths[to.y * WIDTH + to.x] - 1e-9) {
                lengths[to.y * WIDTH + to.x] = length;
                changed = true;
            }
        }
    }
}

static void a_path_is_legal_and_the_shortest(void **state) {
    (void)state;
    int cut_off = 0;
    for (int number = 0; number < LEVELS; number++) {
        scatter(number);
        const grid_cell start = any_open_cell();
        double lengths[CELLS];
        all_lengths(start, lengths);
        path_finder finder = {&level};
        for (int trial = 0; trial < 50; trial++) {
            const grid_cell goal = trial == 0 ? start : any_open_cell();
            assert_ok(path_find(&finder, start, goal, &last_error));
            if (isinf(lengths[goal.y * WIDTH + goal.x])) {
                assert_true(isinf(finder.cost) && finder.cell_count == 0);
                cut_off++;
                continue;
            }
            double walked = 0;
            for (int i = 1; i < finder.cell_count; i++)
                walked += move_length(finder.cells[i - 1], finder.cells[i]);
            assert_near(finder.cost, lengths[goal.y * WIDTH + goal.x], 1e-8);
            assert_near(walked, finder.cost, 1e-8);
            assert_memory_equal(finder.cells, &start, sizeof start);
            assert_memory_equal(&finder.cells[finder.cell_count - 1], &goal, sizeof goal);
        }
        path_finder_destroy(&finder);
    }
    assert_true(cut_off > 20);
}

static double wall_distance(double x, double y) {
    double least = fmax(fmin(fmin(x, WIDTH - x), fmin(y, HEIGHT - y)), 0);
    for (int row = 0; row < HEIGHT; row++) {
        for (int column = 0; column < WIDTH; column++) {
            if (!grid_is_open(&level, column, row))
                least = fmin(least, hypot(fmax(fabs(x - column - 0.5) - 0.5, 0),
                                          fmax(fabs(y - row - 0.5) - 0.5, 0)));
        }
    }
    return least;
}

static void the_nearest_wall_is_exact_when_close(void **state) {
    (void)state;
    arena pool = {0};
    for (int number = 0; number < LEVELS; number++) {
        scatter(number);
        number_grid made;
        assert_ok(level_walls(&pool, &level, &made, &last_error));
        const stampede_grid walls = {made.cells, made.width, made.height};
        for (int trial = 0; trial < 500; trial++) {
            const stampede_vec2 at = {(float)test_uniform(-2, WIDTH + 2),
                                      (float)test_uniform(-2, HEIGHT + 2)};
            const stampede_vec2 wall = stampede_nearest_wall(&walls, at);
            const double wanted = wall_distance(at.x, at.y);
            assert_near(wall_distance(wall.x, wall.y), 0, 0);
            assert_near(stampede_vec2_distance(at, wall), wanted, wanted <= 0.5 ? 1e-5 : 1);
        }
    }
    arena_destroy(&pool);
}

// Gives the least distance from the route to a wall.
static double check_route(const number_grid *source, route_style style) {
    arena pool = {0};
    number_grid made;
    assert_ok(level_route(&pool, source, style, &made, &last_error));
    const stampede_grid route = {made.cells, made.width, made.height};
    double least = INFINITY;
    int destinations = 0;
    for (int i = 0; i < route.height; i++) {
        const stampede_waypoint from = stampede_waypoint_at(&route, i);
        const stampede_waypoint to = stampede_waypoint_at(&route, (i + 1) % route.height);
        const stampede_vec2 leg = stampede_vec2_sub(to.at, from.at);
        assert_true(stampede_vec2_length(leg) >= 1 && to.left < style.trip_length + 17);
        if (from.left > 0)
            assert_near(from.left - to.left, stampede_vec2_length(leg), 1e-4);
        destinations += from.left == 0;
        for (int step = 0; step < 10; step++)
            least = fmin(least, wall_distance(from.at.x + leg.x * (step / 10.0),
                                              from.at.y + leg.y * (step / 10.0)));
    }
    assert_true(destinations >= 47);
    arena_destroy(&pool);
    return least;
}

static void a_route_is_a_loop_of_clear_legs(void **state) {
    (void)state;
    for (int number = 0; number <= LEVELS; number += 4) {
        scatter(number);
        assert_true(check_route(&level, (route_style){number % 3, 8}) > 0.4);
    }
}

static void a_route_keeps_its_clearance_where_there_is_room(void **state) {
    (void)state;
    // A wall down the middle, with a gap of one cell and a wide way round its end.
    for (int i = 0; i < CELLS; i++)
        cells[i] = i % WIDTH == 15 && i / WIDTH < 15 && i / WIDTH != 12 ? 1.0f : 0.0f;
    assert_true(check_route(&level, (route_style){2, 1000}) > 1.3);
    assert_true(check_route(&level, (route_style){0, 1000}) < 0.6);
}

static void vectors_agree_with_the_maths_library(void **state) {
    (void)state;
    for (int trial = 0; trial < 1000; trial++) {
        const double from = test_uniform(-3, 3);
        const double turn = test_uniform(-3, 3);
        const stampede_vec2 a = {(float)(5 * cos(from)), (float)(5 * sin(from))};
        const stampede_vec2 b = stampede_vec2_unit(stampede_vec2_rotate(a, (float)turn));
        assert_near(b.x, cos(from + turn), 1e-6);
        assert_near(b.y, sin(from + turn), 1e-6);
        assert_near(stampede_vec2_angle(a, b), turn, 1e-6);
        assert_near(stampede_vec2_length(stampede_vec2_add(a, b)), sqrt(26 + 10 * cos(turn)), 1e-5);
    }
    assert_near(stampede_vec2_length(stampede_vec2_unit(stampede_vec2_of(0, 0))), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_is_legal_and_the_shortest),
        cmocka_unit_test(the_nearest_wall_is_exact_when_close),
        cmocka_unit_test(a_route_is_a_loop_of_clear_legs),
        cmocka_unit_test(a_route_keeps_its_clearance_where_there_is_room),
        cmocka_unit_test(vectors_agree_with_the_maths_library),
    };
    return RUN_TESTS(tests);
}
