// Vectors, casts and shapes in space, against float64 references, and the cases at their edges.
#include "tests/support.h"

#include <stampede/task.h>

enum {
    TRIALS = 20000
};

#define V stampede_vec3_of
#define ZERO V(0, 0, 0)
#define EAST V(1, 0, 0)
#define WEST V(-1, 0, 0)
#define NORTH V(0, 1, 0)
#define UP V(0, 0, 1)
#define DOWN V(0, 0, -1)
// A ray that grazes a shape may round to either side of it. So each result must lie between those
// of a shape that is this much fatter and one that is this much thinner.
#define SKIN 2e-5

typedef struct {
    double of[3];
} point;

static point point_of(stampede_vec3 v) {
    return (point){{v.x, v.y, v.z}};
}

static point mix(point a, double a_share, point b, double b_share) {
    for (int i = 0; i < 3; i++)
        a.of[i] = a.of[i] * a_share + b.of[i] * b_share;
    return a;
}

static double dot(point a, point b) {
    return a.of[0] * b.of[0] + a.of[1] * b.of[1] + a.of[2] * b.of[2];
}

static point cross(point a, point b) {
    point made;
    for (int i = 0; i < 3; i++)
        made.of[i] = a.of[(i + 1) % 3] * b.of[(i + 2) % 3] - a.of[(i + 2) % 3] * b.of[(i + 1) % 3];
    return made;
}

static stampede_vec3 any_point(double reach) {
    const float x = (float)test_uniform(-reach, reach);
    const float y = (float)test_uniform(-reach, reach);
    return V(x, y, (float)test_uniform(-reach, reach));
}

// Many run along an axis, or in the plane of two.
static stampede_vec3 any_direction(void) {
    point way;
    do {
        for (int i = 0; i < 3; i++)
            way.of[i] = test_uniform(0, 1) < 0.25 ? 0 : test_uniform(-1, 1);
    } while (dot(way, way) < 0.01);
    way = mix(way, 1 / sqrt(dot(way, way)), way, 0);
    return V((float)way.of[0], (float)way.of[1], (float)way.of[2]);
}

static void assert_point(stampede_vec3 got, point wanted, double tolerance) {
    for (int i = 0; i < 3; i++)
        assert_near(point_of(got).of[i], wanted.of[i], tolerance);
}

static void assert_between(double got, double low, double high) {
    assert_near(got, (low + high) / 2, (high - low) / 2 + SKIN);
}

// By a quaternion.
static point rotate_reference(point a, point axis, double angle) {
    const point part = mix(axis, sin(angle / 2), axis, 0);
    return mix(a, 1, cross(part, mix(cross(part, a), 1, a, cos(angle / 2))), 2);
}

static void vectors_agree_with_the_references(void **state) {
    (void)state;
    for (int i = 0; i < TRIALS; i++) {
        const stampede_vec3 a = any_point(1), b = any_point(1), axis = any_direction();
        const point p = point_of(a), q = point_of(b), gap = mix(p, 1, q, -1);
        const float factor = (float)test_uniform(-7, 7);
        const double length = sqrt(dot(p, p));
        assert_point(stampede_vec3_add(a, b), mix(p, 1, q, 1), 2e-7);
        assert_point(stampede_vec3_sub(a, b), gap, 2e-7);
        assert_point(stampede_vec3_scale(a, factor), mix(p, factor, q, 0), 5e-7);
        assert_point(stampede_vec3_add_scaled(a, b, factor), mix(p, 1, q, factor), 5e-7);
        assert_point(stampede_vec3_cross(a, b), cross(p, q), 2e-7);
        assert_point(stampede_vec3_cross(a, a), point_of(ZERO), 0);
        assert_point(stampede_vec3_unit(a), mix(p, 1 / length, q, 0), 3e-7);
        assert_point(stampede_vec3_rotate(a, axis, factor),
                     rotate_reference(p, point_of(axis), factor), 1e-6);
        assert_near(stampede_vec3_dot(a, b), dot(p, q), 3e-7);
        assert_near(stampede_vec3_length(a), length, 3e-7);
        assert_near(stampede_vec3_distance(a, b), sqrt(dot(gap, gap)), 5e-7);
        // By half the chord between the two directions, since acos magnifies errors near 0 and pi.
        const point chord = mix(p, 1 / length, q, -1 / sqrt(dot(q, q)));
        const point middle = mix(p, 1 / length, q, 1 / sqrt(dot(q, q)));
        assert_near(stampede_vec3_angle(a, b),
                    2 * atan2(sqrt(dot(chord, chord)), sqrt(dot(middle, middle))), 1e-6);
    }
}

static void a_vectors_edge_cases(void **state) {
    (void)state;
    assert_point(stampede_vec3_unit(ZERO), point_of(ZERO), 0);
    assert_point(stampede_vec3_cross(EAST, NORTH), point_of(UP), 0);
    assert_point(stampede_vec3_rotate(EAST, UP, STAMPEDE_PI / 2), point_of(NORTH), 1e-7);
    assert_point(stampede_vec3_clamp(V(-5, 2, 9), V(0, 1, 2), V(3, 4, 5)), point_of(V(0, 2, 5)), 0);
    assert_near(stampede_vec3_angle(EAST, WEST), M_PI, 3e-7);
    assert_near(stampede_vec3_angle(EAST, V(1, 0, 1e-6f)), 1e-6, 1e-12);
    assert_near(stampede_vec3_angle(ZERO, V(-1, -1, -1)), 0, 0);
    const stampede_vec2 xy = stampede_vec3_xy(V(1, 2, 3));
    assert_true(xy.x == 1 && xy.y == 2);
}

// By the quadratic formula.
static double sphere_reference(point from, point way, double reach, point centre, double radius) {
    const point off = mix(from, 1, centre, -1);
    const double a = dot(way, way), b = 2 * dot(off, way), c = dot(off, off) - radius * radius;
    const double root = (-b - sqrt(b * b - 4 * a * c)) / (2 * a);
    return c < 0 ? 0 : root >= 0 ? fmin(root, reach) : reach;
}

static bool is_within(point at, point low, point high, double extra) {
    bool within = true;
    for (int i = 0; i < 3; i++)
        within = within && at.of[i] >= low.of[i] - extra && at.of[i] <= high.of[i] + extra;
    return within;
}

// As its six faces.
static double box_reference(point from, point way, double reach, point low, point high,
                            double extra) {
    for (int face = 0; face < 6; face++) {
        const int i = face / 2;
        const double along =
            ((face % 2 ? high.of[i] + extra : low.of[i] - extra) - from.of[i]) / way.of[i];
        if (along >= 0 && along < reach &&
            is_within(mix(from, 1, way, along), low, high, extra + 1e-12))
            reach = along;
    }
    return is_within(from, low, high, extra) ? 0 : reach;
}

// By halving the stretch in which the ray goes under.
static double plane_reference(point from, point way, double reach, point on, point normal,
                              double extra) {
    const double level = dot(on, normal) + extra * sqrt(dot(normal, normal));
    if (dot(from, normal) < level)
        return 0;
    double clear = 0;
    for (int i = 0; i < 40; i++) {
        const double middle = (clear + reach) / 2;
        *(dot(mix(from, 1, way, middle), normal) < level ? &reach : &clear) = middle;
    }
    return reach;
}

static void shapes_are_hit_where_the_references_say(void **state) {
    (void)state;
    int hits[3] = {0}, insides[3] = {0};
    for (int i = 0; i < TRIALS; i++) {
        const stampede_vec3 from = any_point(8), way = any_direction();
        const stampede_vec3 a = any_point(10), b = any_point(10);
        const stampede_vec3 low = V(fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z));
        const stampede_vec3 high = V(fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z));
        const float reach = (float)test_uniform(0, 30), radius = (float)test_uniform(0.1, 8);
        const point f = point_of(from), w = point_of(way);
        const float got[3] = {stampede_ray_sphere(from, way, reach, a, radius),
                              stampede_ray_box3(from, way, reach, low, high),
                              stampede_ray_plane(from, way, reach, a, b)};
        assert_between(got[0], sphere_reference(f, w, reach, point_of(a), radius + SKIN),
                       sphere_reference(f, w, reach, point_of(a), radius - SKIN));
        assert_between(got[1], box_reference(f, w, reach, point_of(low), point_of(high), SKIN),
                       box_reference(f, w, reach, point_of(low), point_of(high), -SKIN));
        assert_between(got[2], plane_reference(f, w, reach, point_of(a), point_of(b), SKIN),
                       plane_reference(f, w, reach, point_of(a), point_of(b), -SKIN));
        for (int shape = 0; shape < 3; shape++) {
            hits[shape] += got[shape] > 0 && got[shape] < reach;
            insides[shape] += got[shape] == 0;
        }
    }
    for (int shape = 0; shape < 3; shape++)
        assert_true(hits[shape] > TRIALS / 50 && insides[shape] > TRIALS / 50);
}

typedef struct {
    stampede_vec3 from, way;
    float wanted; // with a reach of 9
} edge_case;

static void a_spheres_edge_cases(void **state) {
    (void)state;
    const edge_case cases[] = {
        {ZERO, EAST, 4},
        {ZERO, WEST, 9},
        {V(-6, 0, 0), EAST, 9},   // beyond the reach
        {UP, EAST, 5},            // a tangent
        {V(5.5f, 0, 0), EAST, 0}, // from inside
        {V(5, 0, 1), DOWN, 0},    // from the surface, in
        {V(5, 0, 1), UP, 9},      // and out
        {V(5.5f, 0, 0), ZERO, 0},
        {V(7, 0, 0), ZERO, 9},
        {V(5, NAN, 0), EAST, 9},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_near(stampede_ray_sphere(cases[i].from, cases[i].way, 9, V(5, 0, 0), 1),
                    cases[i].wanted, 0);
    assert_near(stampede_ray_sphere(ZERO, EAST, INFINITY, V(1e5f, 0, 0.3f), 0.5f), 1e5 - 0.4, 0.01);
}

static void a_boxs_edge_cases(void **state) {
    (void)state;
    const edge_case cases[] = {
        {V(0, 2.5f, 2), EAST, 2},             // along a face
        {V(0, 3, 1), V(1, -0.0f, 1e-40f), 2}, // along an edge
        {V(0, 2.5f, 2.5f), EAST, 9},          // parallel, and above
        {V(3, 2.5f, 1.5f), NORTH, 0},         // from inside
        {V(3, 2.5f, 2), DOWN, 0},             // from a face, in
        {V(3, 2.5f, 2), UP, 9},               // and out
        {V(3, 2.5f, 1.5f), ZERO, 0},
        {V(3, 2.5f, 3), ZERO, 9},
        {V(NAN, 2.5f, 1.5f), EAST, 9},
        {V(3, NAN, 1.5f), NORTH, 9},
        {V(3, 2.5f, NAN), UP, 9},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_near(stampede_ray_box3(cases[i].from, cases[i].way, 9, V(2, 2, 1), V(4, 3, 2)),
                    cases[i].wanted, 0);
    assert_near(stampede_ray_box3(UP, DOWN, 9, V(-1, -1, 0), V(1, 1, 0)), 1, 0); // of no thickness
}

static void a_planes_edge_cases(void **state) {
    (void)state;
    const edge_case cases[] = {
        {V(0, 0, 5), DOWN, 4},
        {V(0, 0, 5), UP, 9},
        {V(0, 0, 5), EAST, 9}, // parallel
        {V(0, 0, 5), V(1, 0, -1e-40f), 9},
        {ZERO, UP, 0}, // from behind
        {ZERO, EAST, 0},
        {UP, DOWN, 0}, // from the plane, in
        {UP, UP, 9},   // out
        {UP, EAST, 9}, // and along
        {ZERO, ZERO, 0},
        {V(0, 0, 5), ZERO, 9},
        {V(0, 0, NAN), DOWN, 9},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_near(stampede_ray_plane(cases[i].from, cases[i].way, 9, V(7, 7, 1), V(0, 0, 3)),
                    cases[i].wanted, 0);
    assert_near(stampede_ray_plane(UP, DOWN, 9, ZERO, ZERO), 9, 0); // no normal, no plane
}

static void a_height_goes_to_its_own_shape_only(void **state) {
    (void)state;
    stampede_shape shapes[3];
    memset(shapes, 0x55, sizeof shapes);
    stampede_canvas canvas = stampede_canvas_of(shapes, 2);
    stampede_draw_ring3(&canvas, V(1, 2, 3), V(0, 0, -5), 2, STAMPEDE_RED);
    stampede_draw_ring(&canvas, stampede_vec2_of(1, 2), 2, STAMPEDE_RED);
    stampede_draw_sphere(&canvas, UP, 1, STAMPEDE_RED); // beyond the capacity
    assert_true(shapes[0].spatial == 1 && shapes[0].a_z == 3 && shapes[0].c_z == -2);
    assert_true(shapes[1].spatial == 0 && shapes[1].a_z == 0 && shapes[1].c_z == 0);
    assert_int_equal(shapes[2].spatial, 0x55555555);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vectors_agree_with_the_references),
        cmocka_unit_test(a_vectors_edge_cases),
        cmocka_unit_test(shapes_are_hit_where_the_references_say),
        cmocka_unit_test(a_spheres_edge_cases),
        cmocka_unit_test(a_boxs_edge_cases),
        cmocka_unit_test(a_planes_edge_cases),
        cmocka_unit_test(a_height_goes_to_its_own_shape_only),
    };
    return RUN_TESTS(tests);
}
