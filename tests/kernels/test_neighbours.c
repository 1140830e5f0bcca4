// The nearest seats and props, against a full sort in float64.
#include "tests/support.h"

#include <stampede/task.h>

enum {
    MANY = 64,
    MOST_WANTED = 9,
};

struct stampede_state {
    int unrelated;
    stampede_vec2 at;
};

struct stampede_prop {
    stampede_vec2 centre;
};

typedef struct {
    int index;
    double distance;
} ranked;

static int nearer(const void *first, const void *second) {
    const ranked *a = first;
    const ranked *b = second;
    return a->distance < b->distance ? -1 : a->distance > b->distance ? 1 : a->index - b->index;
}

static void check_found(const stampede_neighbour *found, int wanted, const stampede_prop *all,
                        int count, int own, stampede_vec2 from, double reach) {
    ranked order[MANY];
    int within = 0;
    for (int i = 0; i < count; i++) {
        const double x = (double)all[i].centre.x - from.x;
        const double y = (double)all[i].centre.y - from.y;
        if (i != own && sqrt(x * x + y * y) < reach)
            order[within++] = (ranked){i, sqrt(x * x + y * y)};
    }
    qsort(order, (size_t)within, sizeof *order, nearer);
    for (int place = 0; place < wanted; place++) {
        const ranked right = place < within ? order[place] : (ranked){-1, reach};
        const stampede_vec2 at = place < within ? all[right.index].centre : from;
        assert_int_equal(found[place].index, right.index);
        assert_near(found[place].distance, right.distance, 1e-6);
        assert_near(found[place].offset.x, at.x - from.x, 0);
        assert_near(found[place].offset.y, at.y - from.y, 0);
    }
}

// On a small lattice, so that many are equally near, in one place, or just at the reach.
static void the_nearest_come_in_order_and_ties_by_number(void **state) {
    (void)state;
    for (int trial = 0; trial < 4000; trial++) {
        stampede_state seats[MANY];
        stampede_prop props[MANY];
        const int count = 1 + trial % MANY;
        for (int i = 0; i < count; i++) {
            props[i].centre.x = floorf((float)test_uniform(-4, 4));
            props[i].centre.y = floorf((float)test_uniform(-4, 4));
            seats[i].at = props[i].centre;
        }
        const bool as_prop = test_uniform(0, 1) < 0.5;
        const int own = (int)test_uniform(0, count);
        const stampede_episode episode = {.seat = own,
                                          .seats = count,
                                          .props = count,
                                          .phase = as_prop ? STAMPEDE_PHASE_STEP_PROP
                                                           : STAMPEDE_PHASE_STEP,
                                          .seat_states = seats,
                                          .prop_states = props};
        const int wanted = 1 + trial % MOST_WANTED;
        const float reach = floorf((float)test_uniform(0, 12));
        const stampede_vec2 from = props[own].centre;
        stampede_neighbour found[MOST_WANTED];
        STAMPEDE_NEAREST_SEATS(found, wanted, &episode, at, from, reach);
        check_found(found, wanted, props, count, as_prop ? -1 : own, from, reach);
        STAMPEDE_NEAREST_PROPS(found, wanted, &episode, centre, from, reach);
        check_found(found, wanted, props, count, as_prop ? own : -1, from, reach);
    }
}

static void what_is_nowhere_is_no_neighbour(void **state) {
    (void)state;
    stampede_neighbour found[2];
    stampede_neighbours_clear(found, 2, INFINITY);
    stampede_neighbours_offer(found, 2, 0, stampede_vec2_of(NAN, 0));
    stampede_neighbours_offer(found, 2, 1, stampede_vec2_of(INFINITY, 0));
    stampede_neighbours_offer(found, 2, -1, stampede_vec2_of(1, 0));
    stampede_neighbours_offer(found, 2, 3, stampede_vec2_of(3, 4));
    assert_true(found[0].index == 3 && found[0].distance == 5);
    assert_int_equal(found[1].index, -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_come_in_order_and_ties_by_number),
        cmocka_unit_test(what_is_nowhere_is_no_neighbour),
    };
    return RUN_TESTS(tests);
}
