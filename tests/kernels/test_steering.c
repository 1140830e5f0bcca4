// The steering task against a float64 model that is written from docs/tasks/steering.md and shares
// no code with it; and the kernel against the task as a game plays it.
#include "tests/support.h"

#include <complex.h>

#include "host/train/subject.h"
#include "kernels/engine/launch.h"
#include "kernels/tasks/steering.c" // NOLINT(bugprone-suspicious-include): as a game would

enum {
    MOST_SEATS = 40,
    PROPS = 30,
    TICKS = 600,
};

#define TOP_SPEED (30 / 3.6)

static const stampede_parameters defaults = {
    .tick_s = 0.2f,
    .top_speed_mps = (float)TOP_SPEED,
    .turn_drag = 0.15f,
    .give_m = 1,
    .sight_m = 40,
    .field_m = 320,
    .walls = 4,
    .wall_length_m = 50,
    .wall_width_m = 3,
    .rocks = 20,
    .rock_radius_m = 6,
    .movers = 6,
    .mover_radius_m = 1.5f,
    .mover_speed_mps = 2,
    .hill_height_m = 5,
    .hill_spacing_m = 100,
    .gravity_mps2 = 9.81f,
    .cell_m = 5,
    .arrival_m = 6,
    .passing_m = 15,
    .stuck_m = 2,
    .stuck_s = 15,
    .reversal_radps = 0.05f,
    .crash_cost = 1,
};

// ---- The task, as a game plays it

typedef struct {
    stampede_state seats[MOST_SEATS];
    stampede_prop props[PROPS];
} world;

typedef struct {
    stampede_parameters parameters;
    stampede_episode episode;
    world now, next;
    bool ended[MOST_SEATS];
    arena pool;
} game;

static stampede_episode *view(game *self, int seat, int phase) {
    self->episode.seat = seat;
    self->episode.phase = phase;
    self->episode.status = STAMPEDE_PLAYING;
    return &self->episode;
}

static stampede_grid shared_grid(number_grid grid) {
    return (stampede_grid){grid.cells, grid.width, grid.height};
}

static void load_level(game *self, const char *path) {
    number_grid level;
    number_grid walls;
    number_grid route;
    assert_ok(grid_read(&self->pool, path, &level, &last_error));
    assert_ok(level_walls(&self->pool, &level, &walls, &last_error));
    assert_ok(level_route(&self->pool, &level, (route_style){2, 24}, &route, &last_error));
    self->parameters.level = shared_grid(level);
    self->parameters.level_walls = shared_grid(walls);
    self->parameters.route = shared_grid(route);
}

static void begin(game *self, int seats, uint32_t number) {
    self->now = self->next = (world){0};
    memset(self->ended, 0, sizeof self->ended);
    self->episode = (stampede_episode){&self->parameters,
                                       .seats = seats,
                                       .props = PROPS,
                                       .max_ticks = TICKS,
                                       .seat_states = self->now.seats,
                                       .prop_states = self->now.props};
    stampede_derive_key(1, 0, STAMPEDE_STREAM_EVALUATION, 0, number, self->episode.key);
    for (int i = 0; i < PROPS; i++)
        stampede_reset_prop(view(self, i, STAMPEDE_PHASE_RESET_PROP), &self->next.props[i]);
    for (int seat = 0; seat < seats; seat++)
        stampede_reset(view(self, seat, STAMPEDE_PHASE_RESET), &self->next.seats[seat]);
    self->now = self->next;
}

static float step(game *self, int seat, stampede_actions actions) {
    if (self->ended[seat])
        return 0;
    const float reward =
        stampede_step(view(self, seat, STAMPEDE_PHASE_STEP), &self->next.seats[seat], &actions);
    self->ended[seat] = self->episode.status == STAMPEDE_ENDED;
    return reward;
}

static void end_tick(game *self) {
    for (int i = 0; i < PROPS; i++)
        stampede_step_prop(view(self, i, STAMPEDE_PHASE_STEP_PROP), &self->next.props[i]);
    self->now = self->next;
    self->episode.tick++;
}

// Gives the return.
static float play(game *self, stampede_actions actions) {
    float total = 0;
    for (; self->episode.tick < TICKS; end_tick(self)) {
        for (int seat = 0; seat < self->episode.seats; seat++)
            total += step(self, seat, actions);
    }
    return total / (float)self->episode.seats;
}

static stampede_metrics judge(game *self, int seat) {
    stampede_metrics metrics;
    stampede_judge(view(self, seat, STAMPEDE_PHASE_JUDGE), &self->now.seats[seat], &metrics);
    return metrics;
}

// ---- The model, in complex numbers

typedef double complex point;

static const struct {
    double radius, acceleration, braking, turn_rate, turn_radius;
} types[] = {{1.5, 3, 6, 1.5, 4}, {3, 1.5, 3, 0.8, 8}, {2.5, 2, 4, 1, 0.01}};

static point point_of(stampede_vec2 v) {
    return v.x + I * v.y;
}

static double within(double x, double low, double high) {
    return fmin(fmax(x, low), high);
}

typedef struct {
    point at, heading;
    double radius;
    point obstacle;
    double gap, least_gap;
    bool doubtful; // something lies so nearly abeam, or ties so nearly, that rounding decides
} lookout;

static void notice_disc(lookout *self, point middle, double radius) {
    const double gap = cabs(middle - self->at) - radius - self->radius;
    const double forward = creal((middle - self->at) / self->heading);
    self->doubtful |= gap < self->gap + 1e-3 && (fabs(forward) < 1e-3 || gap > self->gap - 1e-3);
    self->least_gap = fmin(self->least_gap, gap);
    if (forward > 0 && gap < self->gap) {
        self->obstacle = middle;
        self->gap = gap;
    }
}

static lookout model_look(const game *self, int seat) {
    const stampede_state *me = &self->now.seats[seat];
    const double radius = types[self->parameters.vehicle].radius;
    lookout seen = {point_of(me->at), point_of(me->heading), radius, point_of(me->at), 40, 40};
    for (int other = 0; other < self->episode.seats; other++) {
        if (other != seat)
            notice_disc(&seen, point_of(self->now.seats[other].at), radius);
    }
    if (self->parameters.level.cells) {
        // test_level.c holds this function against a search of its own.
        const stampede_vec2 cell = {me->at.x * 0.2f, me->at.y * 0.2f};
        const stampede_vec2 wall = stampede_nearest_wall(&self->parameters.level_walls, cell);
        notice_disc(&seen, 5 * point_of(wall), 0);
        return seen;
    }
    for (int i = 0; i < PROPS; i++) {
        const point end = point_of(self->now.props[i].low);
        const point line = point_of(self->now.props[i].high) - end;
        const double share = line == 0 ? 0 : within(creal((seen.at - end) / line), 0, 1);
        notice_disc(&seen, end + share * line, self->now.props[i].radius_m);
    }
    for (int side = 0; side <= 320; side += 320) {
        notice_disc(&seen, side + I * cimag(seen.at), 0);
        notice_disc(&seen, creal(seen.at) + I * (double)side, 0);
    }
    return seen;
}

static double height_at(const stampede_state *me, point at) {
    return 5.0 / 4 *
           (sin(me->hill_phase.x + 2 * M_PI * creal(at) / 100) +
            sin(me->hill_phase.y + 2 * M_PI * cimag(at) / 100));
}

static double bearing_of(const stampede_state *me, stampede_vec2 thing) {
    return carg((point_of(thing) - point_of(me->at)) / point_of(me->heading));
}

static bool model_is_open(const game *self, point at) {
    const stampede_grid *level = &self->parameters.level;
    if (!level->cells)
        return fabs(creal(at) - 160) < 160 && fabs(cimag(at) - 160) < 160;
    return grid_is_open(&(number_grid){level->cells, level->width, level->height},
                        (int)floor(creal(at) / 5), (int)floor(cimag(at) / 5));
}

typedef struct {
    point at, heading;
    double speed, reward;
} outcome;

static outcome model_step(const game *self, int seat, lookout seen, stampede_actions act) {
    const stampede_state *me = &self->now.seats[seat];
    const int kind = self->parameters.vehicle;
    const double avoid = me->obstacle_reach_m > 0 ? act.avoid_turn : 0;
    const double turn =
        types[kind].turn_rate * (copysign(act.seek_turn, bearing_of(me, me->target)) -
                                 copysign(avoid, bearing_of(me, me->obstacle_at)));
    const double slope =
        (height_at(me, seen.at + 1e-4 * seen.heading) - height_at(me, seen.at)) / 1e-4;
    double speed = me->speed_mps;
    double limit = fmin(types[kind].turn_rate, speed / types[kind].turn_radius);
    const double drag = 9.81 * slope + 0.15 * speed * fmin(fabs(turn), limit);
    const double wanted = TOP_SPEED * fminf(act.avoid_speed, act.seek_speed);
    speed = within(wanted, speed - 0.2 * (types[kind].braking + drag),
                   speed + 0.2 * (types[kind].acceleration - drag));
    speed = within(speed, 0, TOP_SPEED);
    limit = fmin(types[kind].turn_rate, speed / types[kind].turn_radius);
    const point heading = cexp(I * (carg(seen.heading) + 0.2 * within(turn, -limit, limit)));

    point stride = 0.2 * speed * heading;
    if (seen.gap < 40) {
        const point inward = cexp(I * carg(seen.obstacle - seen.at));
        stride = inward * (fmin(creal(stride / inward), seen.gap + 1) + I * cimag(stride / inward));
    }
    stride = model_is_open(self, seen.at + stride) ? stride : 0;
    const point target = point_of(me->target);
    const double progress = cabs(target - seen.at) - cabs(target - seen.at - stride);
    return (outcome){seen.at + stride, heading,
                     (speed + within(creal(stride / heading) / 0.2, 0, speed)) / 2,
                     (progress / 0.2 / TOP_SPEED - pow(fmin(seen.least_gap, 0), 2)) / TICKS};
}

static void check_senses(game *self, int seat, lookout seen) {
    const stampede_state *me = &self->next.seats[seat];
    stampede_senses senses;
    stampede_observe(view(self, seat, STAMPEDE_PHASE_OBSERVE), me, &senses);
    const point to_target = (point_of(me->target) - point_of(me->at)) / point_of(me->heading);
    assert_near(cabs(cexp(I * senses.target_bearing_rad) - to_target / cabs(to_target)), 0, 1e-4);
    assert_near(senses.target_angle_rad, fabs(carg(to_target)), 1e-4);
    assert_near(senses.target_distance_m, fmin(cabs(to_target), 40), 1e-3);
    const point to_obstacle = (seen.obstacle - point_of(me->at)) / point_of(me->heading);
    const double gap = seen.gap + cabs(to_obstacle) - cabs(seen.obstacle - seen.at);
    assert_near(senses.obstacle_distance_m, within(gap, 0, 40), 1e-3);
    assert_near(senses.obstacle_angle_rad, seen.gap < 40 ? fabs(carg(to_obstacle)) : M_PI, 2e-3);
}

// Then rounding decides which side it is on.
static bool is_in_line(const stampede_state *me, stampede_vec2 thing) {
    return fabs(sin(bearing_of(me, thing))) < 1e-5;
}

// Gives how many steps met something solid.
static int check_episode(game *self) {
    int solid = 0;
    for (; self->episode.tick < 200; end_tick(self)) {
        for (int seat = 0; seat < MOST_SEATS; seat++) {
            const stampede_state *me = &self->now.seats[seat];
            const stampede_actions actions = {(float)test_uniform(0, 0.3),
                                              (float)test_uniform(0.5, 1),
                                              (float)test_uniform(0, 1), seat % 8 ? 1 : 0.3f};
            const lookout seen = model_look(self, seat);
            const outcome wanted = model_step(self, seat, seen, actions);
            const float reward = step(self, seat, actions);
            if (self->ended[seat] || seen.doubtful || is_in_line(me, me->target) ||
                (me->obstacle_reach_m > 0 && is_in_line(me, me->obstacle_at)))
                continue;
            const stampede_state *got = &self->next.seats[seat];
            assert_near(cabs(point_of(got->at) - wanted.at), 0, 1e-3);
            assert_near(cabs(point_of(got->heading) - wanted.heading), 0, 1e-4);
            assert_near(got->speed_mps, wanted.speed, 2e-3);
            assert_near(reward * TICKS, wanted.reward * TICKS, 2e-3);
            assert_true(model_is_open(self, point_of(got->at)));
            check_senses(self, seat, seen);
            solid += seen.gap < -0.9;
        }
    }
    return solid;
}

static game *make_game(void) {
    game *self = calloc(1, sizeof *self);
    assert_non_null(self);
    self->parameters = defaults;
    return self;
}

static void close_game(game *self) {
    arena_destroy(&self->pool);
    free(self);
}

static void each_vehicle_moves_and_senses_as_the_model_does(void **state) {
    (void)state;
    game *self = make_game();
    for (uint32_t trial = 0; trial < 6; trial++) {
        if (trial == 3)
            load_level(self, PROJECT_ROOT "/configs/keep.map");
        self->parameters.vehicle = (int)trial % 3;
        begin(self, MOST_SEATS, trial);
        assert_true(check_episode(self) > 50);
    }
    close_game(self);
}

static void the_papers_example_scores_0_7333(void **state) {
    (void)state;
    game *self = make_game();
    begin(self, 1, 0);
    self->now.seats[0].crash_m2 = 0.4f * TICKS;
    self->now.seats[0].driven_m = 20000.0f / 30; // 20 km/h for two minutes
    assert_near(judge(self, 0).paper_fitness, 0.7333, 5e-5);
    close_game(self);
}

// An empty plain, with one car in the middle of it.
static game *make_plain(void) {
    game *self = make_game();
    self->parameters.hill_height_m = 0;
    begin(self, 1, 0);
    for (int i = 0; i < PROPS; i++)
        self->next.props[i] = (stampede_prop){0};
    self->next.seats[0].at = self->next.seats[0].rest_at = stampede_vec2_of(160, 160);
    self->next.seats[0].heading = stampede_vec2_of(1, 0);
    self->next.seats[0].target =
        waypoint_of(&self->parameters, self->next.seats[0].waypoint = 27).at;
    self->now = self->next;
    return self;
}

// With the obstacle seen at the target, seeking and avoiding turn opposite ways.
static float turn_by(game *self, float share) {
    stampede_state *me = &self->next.seats[0];
    me->obstacle_at = me->target;
    me->obstacle_reach_m = 1;
    const float toward = bearing_of(me, me->target) < 0 ? -share : share;
    return step(self, 0, (stampede_actions){fmaxf(-toward, 0), 1, fmaxf(toward, 0), 1});
}

static void circles_please_the_paper_but_not_the_reward(void **state) {
    (void)state;
    game *self = make_plain();
    float total = 0;
    for (; self->episode.tick < TICKS; end_tick(self))
        total += turn_by(self, 0.4f);
    const stampede_metrics metrics = judge(self, 0);
    assert_near(metrics.paper_fitness, 0, 0.02);
    assert_true(metrics.arrivals == 0 && metrics.reversals_per_s == 0 && metrics.stuck == 0);
    assert_near(total, 0, 0.02);
    close_game(self);
}

static void arrivals_collisions_and_reversals_are_counted_once(void **state) {
    (void)state;
    game *self = make_plain();
    // The target is 120 m ahead, and a rock stands 3 m to the side of the way there.
    self->next.props[5] = (stampede_prop){{200, 163}, {200, 163}, .radius_m = 2};
    const stampede_vec2 first = self->now.seats[0].target;
    for (; self->now.seats[0].arrivals == 0; end_tick(self)) {
        assert_true(self->episode.tick < 100);
        step(self, 0, (stampede_actions){0, 1, 0, 1});
    }
    assert_near(stampede_vec2_distance(self->now.seats[0].at, first), 5, 1);
    assert_true(stampede_vec2_distance(self->now.seats[0].target, first) >= 40);
    // The gentle turn has no side.
    static const float turns[] = {0.1f, -0.1f, 0.01f, -0.1f, 0.1f};
    for (int i = 0; i < COUNT_OF(turns); i++, end_tick(self))
        turn_by(self, turns[i]);
    const stampede_metrics metrics = judge(self, 0);
    assert_true(metrics.arrivals == 1 && metrics.arrived_share == 0.5f && metrics.collisions == 1);
    assert_near(metrics.reversals_per_s * 0.2 * self->episode.tick, 2, 1e-5);
    close_game(self);
}

static void a_waypoint_may_be_passed_but_a_destination_may_not(void **state) {
    (void)state;
    static const float ground[20 * 20] = {0};
    static const float route[] = {4, 10, 0, 10, 10, 6, 16, 10, 0};
    game *self = make_game();
    number_grid walls;
    assert_ok(level_walls(&self->pool, &(number_grid){ground, 20, 20}, &walls, &last_error));
    self->parameters.level = (stampede_grid){ground, 20, 20};
    self->parameters.level_walls = shared_grid(walls);
    self->parameters.route = (stampede_grid){route, 3, 3};
    // It drives straight along the route, this far to the side.
    static const int cases[][3] = {{5, 0, 1}, {10, 2, 0}, {20, 1, 0}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        begin(self, 1, 0);
        self->now.seats[0] =
            (stampede_state){{20, 50 + (float)cases[i][0]}, {1, 0}, {50, 50}, .waypoint = 1};
        for (self->next = self->now; self->now.seats[0].at.x < 90; end_tick(self))
            step(self, 0, (stampede_actions){0, 1, 0, 1});
        assert_int_equal(self->now.seats[0].waypoint, cases[i][1]);
        assert_int_equal(self->now.seats[0].arrivals, cases[i][2]);
    }
    close_game(self);
}

static void obstacles_leave_the_corners_clear_and_landscapes_repeat(void **state) {
    (void)state;
    game *self = make_game();
    self->parameters.vehicle = 1;
    for (uint32_t number = 0; number < 100; number++) {
        const world before = self->now;
        self->parameters.landscape = number < 50 ? 0 : 7;
        begin(self, MOST_SEATS, number);
        for (int seat = 0; seat < MOST_SEATS; seat++)
            assert_true(model_look(self, seat).least_gap > 5);
        assert_int_equal(before.props[9].radius_m == self->now.props[9].radius_m, number > 50);
        assert_true(before.seats[0].heading.x != self->now.seats[0].heading.x);
    }
    close_game(self);
}

// Plays a rule base whose outputs never change, and gives the first episode's ticks.
static uint32_t check_kernel(game *self, const char *config, stampede_actions actions, int lanes) {
    text rules = {0};
    const char *const names[] = {"avoid_turn", "avoid_speed", "seek_turn", "seek_speed"};
    const float values[] = {actions.avoid_turn, actions.avoid_speed, actions.seek_turn,
                            actions.seek_speed};
    text_add(&rules, "InputVariable: speed_mps\n term: all Rectangle -1 99\n");
    for (int i = 0; i < 4; i++)
        text_add(&rules,
                 "OutputVariable: %s\n defuzzifier: WeightedAverage\n term: it Constant %g\n",
                 names[i], values[i]);
    text_add(&rules, "RuleBlock:\n");
    for (int i = 0; i < 4; i++)
        text_add(&rules, " rule: if speed_mps is all then %s is it\n", names[i]);
    write_file("fixed.fll", text_string(&rules));
    text_destroy(&rules);
    write_file("c.yaml", config);
    experiment *plan = calloc(1, sizeof *plan);
    assert_ok(experiment_read(
        plan, "c.yaml",
        LIST("task=steering", "seats=9", "controller.kind=fuzzy", "controller.file=fixed.fll"),
        &last_error));
    enum {
        EPISODES = 11
    };
    uint32_t *records =
        record_episodes(&plan->world, &plan->trainee, compute_with(lanes), EPISODES);
    for (uint32_t number = 0; number < EPISODES; number++) {
        begin(self, 9, number);
        assert_int_equal(records[number * record_words_of(&plan->world) + RECORD_RETURN],
                         stampede_float_bits(play(self, actions)));
    }
    const uint32_t ticks = records[RECORD_TICKS];
    free(records);
    experiment_destroy(plan);
    free(plan);
    return ticks;
}

static void the_kernel_plays_as_a_game_does(void **state) {
    (void)state;
    game *self = make_game();
    const stampede_actions actions = {0.25f, 1, 0.5f, 0.75f};
    assert_int_equal(check_kernel(self, "seed: 1", actions, 0), TICKS);
    load_level(self, PROJECT_ROOT "/configs/town.map");
    self->parameters.vehicle = 2;
    check_kernel(self, "parameters: {vehicle: tank, level: '" PROJECT_ROOT "/configs/town.map'}",
                 actions, 0);
    close_game(self);
}

static void a_controller_that_stalls_is_dropped_after_15_s(void **state) {
    (void)state;
    game *self = make_game();
    const uint32_t ticks = check_kernel(self, "seed: 1", (stampede_actions){0, 0, 1, 1}, TWIN);
    assert_in_range(ticks, 75, 76);
    assert_true(judge(self, 0).stuck == 1 && judge(self, 0).paper_fitness == 1);
    close_game(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_vehicle_moves_and_senses_as_the_model_does),
        cmocka_unit_test(the_papers_example_scores_0_7333),
        cmocka_unit_test(circles_please_the_paper_but_not_the_reward),
        cmocka_unit_test(arrivals_collisions_and_reversals_are_counted_once),
        cmocka_unit_test(a_waypoint_may_be_passed_but_a_destination_may_not),
        cmocka_unit_test(obstacles_leave_the_corners_clear_and_landscapes_repeat),
        cmocka_unit_test(the_kernel_plays_as_a_game_does),
        cmocka_unit_test(a_controller_that_stalls_is_dropped_after_15_s),
    };
    return RUN_TESTS(tests);
}
