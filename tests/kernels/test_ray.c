// Ray casts against float64 references that use other methods, and the cases at their edges.
#include "tests/support.h"

#include <complex.h>

#define STAMPEDE_RAY_FANS // so that both ways through a grid are here
#include "kernels/base/ray.h"

enum {
    RAYS = 20000,
    WIDTH = 41,
    HEIGHT = 29,
    CELLS = WIDTH * HEIGHT,
};

#define V stampede_vec2_of
#define EAST V(1, 0)
#define WEST V(-1, 0)
#define NORTH V(0, 1)
#define DIAGONAL 0.70710678f
// A ray that grazes a shape may round to either side of it. So each result must lie between those
// of a shape that is this much fatter and one that is this much thinner.
#define SKIN 2e-5

typedef double complex point;

static point point_of(stampede_vec2 v) {
    return v.x + I * v.y;
}

static stampede_vec2 any_point(double reach) {
    const float x = (float)test_uniform(-reach, reach);
    return V(x, (float)test_uniform(-reach, reach));
}

// One in four runs along an axis or a diagonal.
static stampede_vec2 any_direction(void) {
    const double turns = test_uniform(0, 8);
    const point way = cexp(I * M_PI / 4 * (test_uniform(0, 1) < 0.25 ? floor(turns) : turns));
    return V(fabs(creal(way)) < 1e-9 ? 0 : (float)creal(way),
             fabs(cimag(way)) < 1e-9 ? 0 : (float)cimag(way));
}

static void assert_between(double got, double low, double high) {
    assert_near(got, (low + high) / 2, (high - low) / 2 + SKIN);
}

// By the quadratic formula.
static double circle_reference(point from, point way, double reach, point centre, double radius) {
    const double a = creal(way * conj(way));
    const double b = 2 * creal((from - centre) * conj(way));
    const double c = pow(cabs(from - centre), 2) - radius * radius;
    const double root = (-b - sqrt(b * b - 4 * a * c)) / (2 * a);
    return c < 0 ? 0 : root >= 0 ? fmin(root, reach) : reach;
}

// By Cramer's rule, with both ends moved out by `extra`.
static double segment_reference(point from, point way, double reach, point a, point b,
                                double extra) {
    const double determinant = cimag(conj(way) * (b - a));
    const double along_ray = cimag(conj(a - from) * (b - a)) / determinant;
    const double share = cimag(conj(a - from) * way) / determinant;
    const bool within = fabs(share - 0.5) <= 0.5 + extra / cabs(b - a);
    return along_ray >= 0 && within ? fmin(along_ray, reach) : reach;
}

// As its four sides.
static double box_reference(point from, point way, double reach, point low, point high,
                            double extra) {
    low -= extra * (1 + I);
    high += extra * (1 + I);
    const point corners[] = {low, creal(high) + I * cimag(low), high, creal(low) + I * cimag(high)};
    for (int side = 0; side < 4; side++)
        reach = segment_reference(from, way, reach, corners[side], corners[(side + 1) % 4], 1e-12);
    const bool inside = creal(from) > creal(low) && creal(from) < creal(high) &&
                        cimag(from) > cimag(low) && cimag(from) < cimag(high);
    return inside ? 0 : reach;
}

static void shapes_are_hit_where_the_references_say(void **state) {
    (void)state;
    int hits[3] = {0};
    for (int i = 0; i < RAYS; i++) {
        const stampede_vec2 from = any_point(10);
        const stampede_vec2 way = any_direction();
        const stampede_vec2 a = any_point(10);
        const stampede_vec2 b = any_point(10);
        const float reach = (float)test_uniform(0, 30);
        const float radius = (float)test_uniform(0.1, 6);
        const point f = point_of(from);
        const point w = point_of(way);

        const float circle = stampede_ray_circle(from, way, reach, a, radius);
        assert_between(circle, circle_reference(f, w, reach, point_of(a), radius + SKIN),
                       circle_reference(f, w, reach, point_of(a), radius - SKIN));
        const float segment = stampede_ray_segment(from, way, reach, a, b);
        const double slant = fabs(sin(carg((point_of(b) - point_of(a)) / w)));
        assert_between(
            segment, segment_reference(f, w, reach, point_of(a), point_of(b), SKIN) - SKIN / slant,
            segment_reference(f, w, reach, point_of(a), point_of(b), -SKIN) + SKIN / slant);
        const stampede_vec2 low = V(fminf(a.x, b.x), fminf(a.y, b.y));
        const stampede_vec2 high = V(fmaxf(a.x, b.x), fmaxf(a.y, b.y));
        const float box = stampede_ray_box(from, way, reach, low, high);
        assert_between(box, box_reference(f, w, reach, point_of(low), point_of(high), SKIN),
                       box_reference(f, w, reach, point_of(low), point_of(high), -SKIN));
        hits[0] += circle > 0 && circle < reach;
        hits[1] += segment > 0 && segment < reach;
        hits[2] += box > 0 && box < reach;
    }
    for (int shape = 0; shape < 3; shape++)
        assert_true(hits[shape] > RAYS / 20);
}

static void a_circles_edge_cases(void **state) {
    (void)state;
    assert_near(stampede_ray_circle(V(0, 0), EAST, 9, V(5, 0), 1), 4, 0);
    assert_near(stampede_ray_circle(V(0, 0), EAST, 3, V(5, 0), 1), 3, 0);
    assert_near(stampede_ray_circle(V(0, 0), WEST, 9, V(5, 0), 1), 9, 0);
    assert_near(stampede_ray_circle(V(0, 1), EAST, 9, V(5, 0), 1), 5, 0);    // a tangent
    assert_near(stampede_ray_circle(V(5.5f, 0), EAST, 9, V(5, 0), 1), 0, 0); // from inside
    assert_near(stampede_ray_circle(V(6, 0), WEST, 9, V(5, 0), 1), 0, 0);    // from the rim, in
    assert_near(stampede_ray_circle(V(6, 0), EAST, 9, V(5, 0), 1), 9, 0);    // and out
    assert_near(stampede_ray_circle(V(0, 0), EAST, INFINITY, V(1e5f, 0.3f), 0.5f), 1e5 - 0.4, 0.01);
    assert_near(stampede_ray_circle(V(NAN, 0), EAST, 9, V(5, 0), 1), 9, 0);
}

static void a_segments_edge_cases(void **state) {
    (void)state;
    assert_near(stampede_ray_segment(V(0, 0), EAST, 9, V(2, 0), V(2, 1)), 2, 0); // at its end
    assert_near(stampede_ray_segment(V(2, 0), EAST, 9, V(2, -1), V(2, 1)), 0, 0);
    assert_near(stampede_ray_segment(V(0, 0), EAST, 9, V(2, 1), V(5, 1)), 9, 0); // beside it
    assert_near(stampede_ray_segment(V(0, 0), EAST, 9, V(5, 0), V(2, 0)), 2, 0); // along it
    assert_near(stampede_ray_segment(V(3, 0), EAST, 9, V(5, 0), V(2, 0)), 0, 0);
    assert_near(stampede_ray_segment(V(6, 0), EAST, 9, V(5, 0), V(2, 0)), 9, 0);
    assert_near(stampede_ray_segment(V(0, 0), EAST, 9, V(4, 0), V(4, 0)), 4, 0); // a point
    for (int i = 0; i < RAYS; i++) {
        const stampede_vec2 joint = any_point(10);
        const stampede_vec2 way = stampede_vec2_unit(joint);
        const stampede_vec2 side = V(-way.y, way.x);
        float reach = stampede_ray_segment(V(0, 0), way, 99, stampede_vec2_add(joint, side), joint);
        reach = stampede_ray_segment(V(0, 0), way, reach, joint, stampede_vec2_sub(joint, side));
        assert_near(reach, cabs(point_of(joint)), 1e-4);
    }
}

static void a_boxs_edge_cases(void **state) {
    (void)state;
    const stampede_vec2 low = {2, 2};
    const stampede_vec2 high = {4, 3};
    assert_near(stampede_ray_box(V(0, 2), EAST, 9, low, high), 2, 0); // along a side
    assert_near(stampede_ray_box(V(0, 3), V(1, -0.0f), 9, low, high), 2, 0);
    assert_near(stampede_ray_box(V(0, 3), V(1, 1e-40f), 9, low, high), 2, 0);
    assert_near(stampede_ray_box(V(0, 3.5f), EAST, 9, low, high), 9, 0);
    assert_near(stampede_ray_box(V(3, 2.5f), NORTH, 9, low, high), 0, 0);
    assert_near(stampede_ray_box(V(4, 2.5f), WEST, 9, low, high), 0, 0);
    assert_near(stampede_ray_box(V(4, 2.5f), EAST, 9, low, high), 9, 0);
    assert_near(stampede_ray_box(V(0, 0), V(DIAGONAL, DIAGONAL), 9, low, high), sqrt(8), 1e-6);
    assert_near(stampede_ray_box(V(0, 1), V(DIAGONAL, DIAGONAL), 9, low, high), sqrt(8), 1e-6);
}

// ---- Grids

static float *cells; // then their fans

static int make_cells(void **state) {
    (void)state;
    cells = calloc((size_t)5 * CELLS, sizeof *cells);
    return cells ? 0 : -1;
}

static int free_cells(void **state) {
    (void)state;
    free(cells);
    return 0;
}

static void make_fans(void) {
    level_fans(&(number_grid){cells, WIDTH, HEIGHT}, cells + CELLS);
}

static stampede_grid grid_with_fans(void) {
    return (stampede_grid){cells, WIDTH, HEIGHT, cells, WIDTH, HEIGHT};
}

// Both ways must give the same bits.
static float cast(stampede_vec2 from, stampede_vec2 way, float reach) {
    const float plain = stampede_ray_grid(from, way, reach, &(stampede_grid){cells, WIDTH, HEIGHT});
    const stampede_grid grid = grid_with_fans();
    const float fanned = stampede_ray_grid(from, way, reach, &grid);
    assert_int_equal(stampede_float_bits(fanned), stampede_float_bits(plain));
    return plain;
}

// Every blocked cell as a box, with a ring of them for all that lies beyond.
static double grid_reference(point from, point way, double reach, double extra) {
    for (int y = -1; y <= HEIGHT; y++) {
        for (int x = -1; x <= WIDTH; x++) {
            const bool beyond = x < 0 || y < 0 || x == WIDTH || y == HEIGHT;
            const point corner = (double)x + I * (double)y;
            if ((beyond || cells[y * WIDTH + x] != 0) &&
                fabs(cimag((corner - from) * conj(way))) < 2)
                reach = box_reference(from, way, reach, corner, corner + 1 + I, extra);
        }
    }
    return reach;
}

static void a_grid_is_hit_where_its_cells_are_as_boxes(void **state) {
    (void)state;
    for (int level = 0; level < 4; level++) {
        for (int cell = 0; cell < CELLS; cell++)
            cells[cell] =
                test_uniform(0, 1) < 0.02 * level * level ? (float)test_uniform(-1, 1) : 0;
        make_fans();
        for (int i = 0; i < RAYS / 8; i++) {
            const float x = (float)test_uniform(0, WIDTH);
            const stampede_vec2 from = V(x, (float)test_uniform(0, HEIGHT));
            const stampede_vec2 way = any_direction();
            const float reach = (float)test_uniform(0, 1.25 * STAMPEDE_QUICK_REACH);
            assert_between(cast(from, way, reach),
                           grid_reference(point_of(from), point_of(way), reach, SKIN),
                           grid_reference(point_of(from), point_of(way), reach, -SKIN));
        }
    }
}

static void a_grids_edge_cases(void **state) {
    (void)state;
    cells[5 * WIDTH + 10] = 1;
    make_fans();
    assert_near(cast(V(10.5f, 5.5f), EAST, 9), 0, 0); // from inside
    assert_near(cast(V(3.5f, 5.5f), EAST, 9), 6.5, 0);
    assert_near(cast(V(3.5f, 5.5f), EAST, 6), 6, 0);
    assert_near(cast(V(3.5f, 5.5f), EAST, 0), 0, 0);
    assert_near(cast(V(11, 5.5f), WEST, 9), 0, 0); // from its side
    assert_near(cast(V(11, 5.5f), EAST, 9), 9, 0);
    // A line between rows belongs to the higher, as for stampede_cell_at.
    assert_near(cast(V(3, 5), EAST, 9), 7, 0);
    assert_near(cast(V(3, 5), V(1, -0.0f), 9), 7, 0);
    assert_near(cast(V(3, 5), V(1, -1e-40f), 9), 7, 0);
    assert_near(cast(V(3, 6), EAST, 9), 9, 0);
    assert_near(cast(V(7, 2), V(DIAGONAL, DIAGONAL), 9), sqrt(18), 1e-6); // at its corner

    assert_near(cast(V(3.5f, 9), WEST, 9), 3.5, 0); // out of the grid
    assert_near(cast(V(3.5f, 9), NORTH, 30), HEIGHT - 9, 0);
    assert_near(cast(V(3.5f, 9), EAST, INFINITY), WIDTH - 3.5, 0);
    assert_near(cast(V(-2, 9), EAST, 9), 0, 0); // from beyond it
    assert_near(cast(V(WIDTH, 9), WEST, 9), 0, 0);
    assert_near(cast(V(3, 1e30f), WEST, 9), 0, 0);
    assert_near(cast(V(NAN, 3), WEST, 9), 0, 0);
    assert_near(cast(V(3, 3), V(0, 0), 9), 9, 0);
    assert_near(stampede_ray_grid(V(0, 0), EAST, 9, &(stampede_grid){0}), 0, 0);
}

static void a_changed_copy_of_a_grid_is_cast_through_as_it_now_is(void **state) {
    (void)state;
    cells[5 * WIDTH + 10] = 1;
    make_fans();
    stampede_grid copy = grid_with_fans();
    copy.height = 4;
    assert_near(stampede_ray_grid(V(10.5f, 1), NORTH, 9, &copy), 3, 0);
    copy = grid_with_fans();
    copy.cells += 2 * (size_t)WIDTH;
    copy.height -= 2;
    assert_near(stampede_ray_grid(V(10.5f, 1), NORTH, 9, &copy), 2, 0);
}

// The wall's cells touch only at their corners, and each ray is aimed at one of those.
static void no_ray_slips_through_a_diagonal_wall(void **state) {
    (void)state;
    for (int i = 0; i < HEIGHT; i++)
        cells[i * WIDTH + i] = 1;
    make_fans();
    for (int i = 0; i < RAYS; i++) {
        const float corner = floorf((float)test_uniform(10, 20));
        const stampede_vec2 back = V((float)(1 + i % 7), (float)-(1 + i / 7 % 7));
        const stampede_vec2 offset = stampede_vec2_scale(back, i % 2 ? 1.0f : -0.5f);
        const stampede_vec2 way = stampede_vec2_unit(stampede_vec2_scale(offset, -1));
        assert_near(cast(stampede_vec2_add(V(corner, corner), offset), way, 12),
                    cabs(point_of(offset)), 1e-5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_hit_where_the_references_say),
        cmocka_unit_test(a_circles_edge_cases),
        cmocka_unit_test(a_segments_edge_cases),
        cmocka_unit_test(a_boxs_edge_cases),
        cmocka_unit_test_setup_teardown(a_grid_is_hit_where_its_cells_are_as_boxes, make_cells,
                                        free_cells),
        cmocka_unit_test_setup_teardown(a_grids_edge_cases, make_cells, free_cells),
        cmocka_unit_test_setup_teardown(a_changed_copy_of_a_grid_is_cast_through_as_it_now_is,
                                        make_cells, free_cells),
        cmocka_unit_test_setup_teardown(no_ray_slips_through_a_diagonal_wall, make_cells,
                                        free_cells),
    };
    return RUN_TESTS(tests);
}
