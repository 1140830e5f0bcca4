// The flock against a float64 model that is written from docs/tasks/flock.md and shares no code
// with it. Flocking is chaotic, so each tick of the model starts from the task's last state.
#include "tests/support.h"

#include <complex.h>

#include "kernels/tasks/flock.c" // NOLINT(bugprone-suspicious-include): as a game would

#define STAMPEDE_WORLD_SEATS 24
#define STAMPEDE_WORLD_PROPS 12
#define STAMPEDE_WORLD_PROPS_MOVE 1
#define STAMPEDE_WORLD_MAX_TICKS 400
#define STAMPEDE_WORLD_ACTIONS 10

static void stampede_senses_to_row(const stampede_senses *senses, float *row) {
    memcpy(row, senses, sizeof *senses);
}

static void stampede_actions_from_row(const float *row, stampede_actions *actions) {
    memcpy(actions, row, sizeof *actions);
}

#include <stampede/world.h>

enum {
    BIRDS = STAMPEDE_WORLD_SEATS,
    TREES = 10,
    PROPS = STAMPEDE_WORLD_PROPS,
    TICKS = STAMPEDE_WORLD_MAX_TICKS,
};

// The defaults, but with two hawks.
static const stampede_parameters usual = {
    .tick_s = 0.1f,
    .radius_m = 0.4f,
    .cruise_mps = 10,
    .speed_spread = 0.5f,
    .recovery_s = 1,
    .agility_mps2 = 20,
    .view_rad = 2.5f,
    .sight_m = 30,
    .gust_mps2 = 4,
    .home_m = 50,
    .homing_per_m = 0.05f,
    .perch_m = 4,
    .trees = TREES,
    .tree_radius_m = 4,
    .berth_m = 1,
    .hawks = PROPS - TREES,
    .hawk_speed_mps = 16,
    .hawk_turn_radps = 1.2f,
    .hawk_reach_m = 1.2f,
    .hawk_rest_s = 6,
    .hawk_chase_s = 5,
    .wanted_alignment = 1,
    .wanted_spacing_m = 2.5f,
    .alignment_cost = 1,
    .spacing_cost = 0.2f,
    .collision_cost = 0.1f,
    .caught_cost = 1,
};

static const stampede_actions start = {1.5f, 4, 1, 10, 1, 15, 3, 15, 3, 15};

static void step_all(stampede_world *world, const stampede_parameters *p, stampede_actions rules,
                     float *rewards) {
    float rows[BIRDS][STAMPEDE_WORLD_ACTIONS];
    for (int seat = 0; seat < BIRDS; seat++)
        memcpy(rows[seat], &rules, sizeof rules);
    stampede_world_step(world, p, rows[0], rewards);
}

// ---- The model, in complex numbers

typedef double complex point;

static point point_of(stampede_vec2 v) {
    return v.x + I * v.y;
}

typedef struct {
    point at, heading;
    double speed, nearest, agreement, tree, hawk, alignment;
    bool touching;
    double margin; // the least by which any comparison was decided
} bird;

static bool below(bird *self, double value, double limit) {
    self->margin = fmin(self->margin, fabs(value - limit));
    return value < limit;
}

static point three_rules(bird *self, const stampede_world *world, int seat,
                         const stampede_actions *rules) {
    point separation = 0;
    point headings = 0;
    point offsets = 0;
    point all = self->heading;
    int aligning = 0;
    int cohering = 0;
    int flying = 1;
    for (int other = 0; other < BIRDS; other++) {
        if (other == seat || world->statuses[other] == STAMPEDE_ENDED)
            continue;
        const point offset = point_of(world->seats[other].at) - self->at;
        const double distance = cabs(offset);
        const bool seen = below(self, fabs(carg(offset / self->heading)), 2.5);
        const bool aligns = seen && below(self, distance, rules->alignment_m);
        const bool coheres = seen && below(self, distance, rules->cohesion_m);
        if (distance < rules->separation_m)
            separation -= offset * (pow(distance, -2) - pow(rules->separation_m, -2));
        headings += aligns ? point_of(world->seats[other].heading) : 0;
        offsets += coheres ? offset : 0;
        aligning += aligns;
        cohering += coheres;
        all += point_of(world->seats[other].heading);
        flying++;
        self->nearest = fmin(self->nearest, distance);
    }
    self->alignment = cabs(all) / flying;
    self->agreement = aligning ? creal(headings / self->heading) / aligning : 0;
    return rules->separation_weight * separation +
           (aligning ? rules->alignment_weight * (headings / aligning - self->heading) : 0) +
           (cohering ? rules->cohesion_weight * offsets / cohering / rules->cohesion_m : 0);
}

static point dangers(bird *self, const stampede_world *world, const stampede_actions *rules) {
    point swerve = 0;
    point flight = 0;
    for (int i = 0; i < PROPS; i++) {
        const stampede_prop *prop = &world->props[i];
        const point offset = point_of(prop->at) - self->at;
        const point local = offset / self->heading;
        const double radius = prop->radius_m + 0.4 + 1;
        if (i >= TREES && prop->hunger_s >= 6) {
            flight -= offset / cabs(offset) * fmax(1 - cabs(offset) / rules->flee_m, 0);
            self->hawk = fmin(self->hawk, cabs(offset));
        } else if (i < TREES && below(self, fabs(cimag(local)), radius) &&
                   below(self, 0, creal(local))) {
            const double hit = fmax(creal(local) - sqrt(pow(radius, 2) - pow(cimag(local), 2)), 0);
            if (hit < self->tree) {
                swerve = self->heading * (below(self, 0, cimag(local)) ? -I : I) *
                         fmax(1 - hit / rules->avoid_m, 0);
                self->tree = hit;
            }
        }
    }
    return rules->avoid_weight * swerve + rules->flee_weight * flight;
}

static bird model_bird(const stampede_world *world, int seat, const stampede_actions *rules) {
    const stampede_state *before = &world->seats[seat];
    bird self = {point_of(before->at), point_of(before->heading),
                 before->speed_mps,    .nearest = 30,
                 .tree = 30,           .hawk = 30,
                 .margin = 1};
    point urge = three_rules(&self, world, seat, rules);
    urge +=
        dangers(&self, world, rules) - 0.05 * fmax(cabs(self.at) - 50, 0) * self.at / cabs(self.at);
    const stampede_episode episode = stampede_world_view(world, &usual, seat, STAMPEDE_PHASE_STEP);
    const point gust =
        stampede_random(&episode, 0, -4, 4) + I * stampede_random(&episode, 1, -4, 4);
    const point velocity = self.heading * (self.speed + 0.1 * (10 - self.speed)) +
                           0.1 * (20 * urge / fmax(cabs(urge), 1) + gust);
    self.heading = velocity / cabs(velocity);
    self.speed = fmin(fmax(cabs(velocity), 5), 15);
    self.at += 0.1 * self.speed * self.heading;
    point shift = 0;
    for (int i = 0; i < TREES; i++) {
        const point away = self.at - point_of(world->props[i].at);
        const double depth = world->props[i].radius_m + 0.4 - cabs(away);
        shift = below(&self, cabs(shift), depth) ? depth * away / cabs(away) : shift;
    }
    self.at += shift;
    self.touching = below(&self, self.nearest, 0.8) || shift != 0;
    return self;
}

typedef struct {
    int compared, too_close, collisions, catches;
} coverage;

static void check_bird(const stampede_world *before, const stampede_world *after, int seat,
                       const stampede_actions *rules, float reward, coverage *seen) {
    const bird wanted = model_bird(before, seat, rules);
    const stampede_state *got = &after->seats[seat];
    const bool caught = before->props[TREES].prey == seat || before->props[TREES + 1].prey == seat;
    assert_int_equal(after->statuses[seat] == STAMPEDE_ENDED, caught);
    seen->too_close += wanted.margin < 1e-3;
    if (wanted.margin < 1e-3)
        return;
    const bool collided = wanted.touching && !before->seats[seat].touching;
    assert_int_equal(got->collisions, before->seats[seat].collisions + collided);
    assert_near(reward,
                (wanted.alignment - 0.2 * fabs(wanted.nearest / 2.5 - 1)) / TICKS - 0.1 * collided -
                    caught,
                1e-6);
    if (!caught) {
        assert_near(cabs(point_of(got->at) - wanted.at), 0, 1e-4);
        assert_near(cabs(point_of(got->heading) - wanted.heading), 0, 1e-4);
        assert_near(got->speed_mps, wanted.speed, 1e-3);
        float senses[4];
        stampede_world_observe(after, &usual, seat, senses);
        const double right[] = {wanted.nearest, wanted.agreement, wanted.tree, wanted.hawk};
        for (int i = 0; i < 4; i++)
            assert_near(senses[i], right[i], 1e-3);
    }
    seen->compared++;
    seen->collisions += collided;
    seen->catches += caught;
}

static void check_hawk(const stampede_world *before, const stampede_prop *was,
                       const stampede_prop *got) {
    int nearest = -1;
    point offset = INFINITY;
    for (int seat = 0; seat < BIRDS; seat++) {
        const point to_bird = point_of(before->seats[seat].at) - point_of(was->at);
        if (before->statuses[seat] != STAMPEDE_ENDED && cabs(to_bird) < cabs(offset)) {
            nearest = seat;
            offset = to_bird;
        }
    }
    const bool chasing = was->hunger_s >= 6;
    const double seconds = chasing ? 0.1 : 0.05;
    const double off = carg((chasing ? offset : -point_of(was->at)) / point_of(was->heading));
    const point heading =
        point_of(was->heading) * cexp(I * fmin(fmax(off, -1.2 * seconds), 1.2 * seconds));
    if (fabs(off) < M_PI - 1e-4) // else it may turn either way
        assert_near(cabs(point_of(got->at) - point_of(was->at) - 16 * seconds * heading), 0, 1e-4);
    const bool catches = chasing && cabs(offset) < 1.2;
    assert_int_equal(got->prey, catches ? nearest : -1);
    assert_near(got->hunger_s, catches || was->hunger_s >= 11 ? 0 : was->hunger_s + 0.1, 1e-5);
}

static void birds_and_hawks_move_as_the_model_does(void **state) {
    (void)state;
    const stampede_actions rule_sets[] = {
        start, {4, 3, 4, 19, 0.8f, 25, 5, 10, 4, 21}, {0.3f, 2, 0.2f, 3, 4, 30, 0.5f, 2, 0, 1}};
    coverage seen = {0};
    for (uint32_t number = 0; number < 9; number++) {
        stampede_world world;
        for (stampede_world_reset(&world, &usual, 1, number); !stampede_world_is_over(&world);) {
            const stampede_world before = world;
            float rewards[BIRDS];
            step_all(&world, &usual, rule_sets[number % 3], rewards);
            for (int seat = 0; seat < BIRDS; seat++) {
                if (before.statuses[seat] != STAMPEDE_ENDED)
                    check_bird(&before, &world, seat, &rule_sets[number % 3], rewards[seat], &seen);
            }
            for (int hawk = TREES; hawk < PROPS; hawk++)
                check_hawk(&before, &before.props[hawk], &world.props[hawk]);
            assert_memory_equal(world.props, before.props, TREES * sizeof *world.props);
        }
    }
    assert_true(seen.compared > 20 * seen.too_close && seen.collisions > 100 && seen.catches > 5);
}

// ---- What the rules are for

// Gives the birds' means over four episodes.
static stampede_metrics play(const stampede_parameters *p, stampede_actions rules) {
    stampede_metrics mean = {0};
    for (uint32_t number = 0; number < 4; number++) {
        stampede_world world;
        for (stampede_world_reset(&world, p, 1, number); !stampede_world_is_over(&world);)
            step_all(&world, p, rules, NULL);
        for (int seat = 0; seat < BIRDS; seat++) {
            stampede_metrics own;
            const bool succeeded = stampede_world_judge(&world, p, seat, &own);
            assert_int_equal(succeeded, own.collisions == 0 && own.caught == 0);
            mean.alignment += own.alignment / (4 * BIRDS);
            mean.spacing_m += own.spacing_m / (4 * BIRDS);
            mean.collisions += own.collisions / (4 * BIRDS);
            mean.caught += own.caught / (4 * BIRDS);
        }
    }
    return mean;
}

static void each_rule_is_missed_when_it_is_off(void **state) {
    (void)state;
    const stampede_metrics whole = play(&usual, start);
    stampede_actions without[5] = {start, start, start, start, start};
    without[0].separation_weight = without[1].alignment_weight = without[2].cohesion_weight = 0;
    without[3].avoid_weight = without[4].flee_weight = 0;
    assert_true(play(&usual, without[0]).collisions > 2 * whole.collisions);
    assert_true(play(&usual, without[1]).alignment < whole.alignment - 0.2f);
    assert_true(play(&usual, without[2]).spacing_m > 1.3f * whole.spacing_m);
    assert_true(play(&usual, without[3]).collisions > 1.3f * whole.collisions);
    assert_true(play(&usual, without[4]).caught > 2 * whole.caught);
    // Nothing but the rules lines them up: 24 random headings have a mean of about 0.18.
    assert_near(play(&usual, (stampede_actions){0}).alignment, 0.18, 0.07);
}

static void birds_in_one_place_and_a_flock_that_is_eaten_stay_finite(void **state) {
    (void)state;
    stampede_parameters p = usual;
    p.hawk_reach_m = 100;
    p.hawk_rest_s = 0;
    stampede_world world;
    stampede_world_reset(&world, &p, 1, 0);
    for (int seat = 0; seat < BIRDS; seat++)
        world.seats[seat].at = seat % 2 ? world.props[0].at : stampede_vec2_of(0, 0);
    while (world.tick < 2 * BIRDS + 2) {
        float rewards[BIRDS];
        step_all(&world, &p, start, rewards);
        for (int seat = 0; seat < BIRDS; seat++)
            assert_true(isfinite(rewards[seat]) && isfinite(world.seats[seat].at.y));
    }
    assert_true(stampede_world_is_over(&world) && isfinite(world.props[TREES].at.x));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(birds_and_hawks_move_as_the_model_does),
        cmocka_unit_test(each_rule_is_missed_when_it_is_off),
        cmocka_unit_test(birds_in_one_place_and_a_flock_that_is_eaten_stay_finite),
    };
    return RUN_TESTS(tests);
}
