// The jump's physics, against the laws of motion. Momentum and energy are worked out here in
// float64, from the state and the tables of the body alone.
#include "tests/support.h"

#include <complex.h>

#include "kernels/tasks/jump.c" // NOLINT(bugprone-suspicious-include): as a game would

#define GRAVITY 9.81

static const stampede_parameters defaults = {.target_m = 0.5f,
                                             .fall_cost = 1,
                                             .settle_s = 1,
                                             .arm_swing = 1,
                                             .strength = 1,
                                             .energy = 1,
                                             .damping = 1,
                                             .friction = 1,
                                             .variation = 1,
                                             .tick_s = 0.001f};

// Champions of configs/jump-ga.yaml, to three digits.
static const stampede_actions evolved[] = {
    {{1, 1, 0.922f, 0.885f, 1, 0.976f, 0.974f},
     {0.905f, 0.848f, 0.961f, 0.78f, 0.89f, 0.809f, 0.954f},
     {11.9f, 19.5f, 17, 11.7f, 18.9f, 12.2f, 16.8f},
     {235, 276, 95.5f, 231, 64.5f, 179, 196},
     {311, 215, 105, 150, 356, 278, 388},
     {0.599f, 0.264f, 0.585f, 0.207f, 0.15f, 0.138f, 0.1f},
     {0.0972f, 0.0963f, 0.137f, 0.243f, 0.0242f, 0.128f, 0.23f},
     1,
     1,
     1,
     1,
     1,
     1,
     1},
    {{1, 0.916f, 0.7f, 0.966f, 0.967f, 0.765f, 0.986f},
     {0.999f, 0.816f, 0.92f, 0.654f, 1, 0.897f, 0.885f},
     {6.78f, 19.1f, 12.5f, 10.1f, 13.6f, 12.2f, 11.8f},
     {259, 151, 164, 275, 244, 176, 222},
     {218, 274, 137, 289, 375, 159, 168},
     {0.504f, 0.336f, 0.6f, 0.108f, 0.186f, 0.236f, 0.129f},
     {0.193f, 0.127f, 0.3f, 0.249f, 0.0622f, 0.156f, 0.219f},
     1,
     1,
     1,
     1,
     1,
     1,
     1},
};

typedef struct {
    stampede_parameters parameters;
    stampede_episode episode;
    stampede_state me;
    float reward;
} game;

static void begin(game *self, stampede_parameters parameters, uint32_t number) {
    *self = (game){parameters, {&self->parameters, .max_ticks = 1000000, .key = {number, 7}}};
    stampede_reset(&self->episode, &self->me);
}

// Gives false once the attempt is over.
static bool tick(game *self, const stampede_actions *genes) {
    self->reward += stampede_step(&self->episode, &self->me, genes);
    self->episode.tick++;
    return self->episode.status == STAMPEDE_PLAYING;
}

static stampede_metrics play(game *self, const stampede_actions *genes) {
    while (tick(self, genes))
        continue;
    stampede_metrics metrics;
    stampede_judge(&self->episode, &self->me, &metrics);
    return metrics;
}

static stampede_actions random_genes(void) {
    stampede_actions genes = evolved[0];
    for (int i = 0; i < JOINTS; i++) {
        genes.force[i] = (float)test_uniform(0.4, 1);
        genes.position[i] = (float)test_uniform(0.5, 1);
        genes.velocity_radps[i] = (float)test_uniform(1, 20);
        genes.constraint[i] = (float)test_uniform(0.1, 0.6);
        genes.period_s[i] = (float)test_uniform(0, 0.3);
    }
    return genes;
}

// ---- The float64 model

typedef struct {
    double spin;     // about the centre of mass
    double energy_j; // of motion, height, the ligaments and the soles
    double ligaments_j;
    double lowest_m; // of the heels and toes
    double strain;   // the furthest that a joint is out of its range
} totals;

static double squared(double complex z) {
    return creal(z * conj(z));
}

static totals measure(const body_state *body) {
    double complex joints[SEGMENTS] = {0}, joint_speeds[SEGMENTS] = {0};
    double complex places[SEGMENTS], speeds[SEGMENTS], centre = 0, drift = 0;
    double mass = 0;
    for (int i = 0; i < SEGMENTS; i++) {
        const body_segment *part = &segments[i];
        const double complex link = I * part->joint_y * cexp(I * body->angle[part->parent]);
        const double complex arm = (part->centre_x + I * part->centre_y) * cexp(I * body->angle[i]);
        joints[i] = joints[part->parent] + link;
        joint_speeds[i] = joint_speeds[part->parent] + I * link * body->rate[part->parent];
        places[i] = joints[i] + arm;
        speeds[i] = joint_speeds[i] + I * arm * body->rate[i];
        mass += part->mass_kg;
        centre += part->mass_kg * places[i];
        drift += part->mass_kg * speeds[i];
    }
    assert_near(mass, 75, 1e-4);
    totals sum = {.lowest_m = INFINITY};
    sum.energy_j =
        mass * (GRAVITY * body->centre.y + squared(body->velocity.x + I * body->velocity.y) / 2);
    for (int i = 0; i < SEGMENTS; i++) {
        const double complex place = places[i] - centre / mass, speed = speeds[i] - drift / mass;
        const double own_spin = (double)segments[i].inertia_kgm2 * body->rate[i];
        const double angle = (double)body->angle[i] - body->angle[segments[i].parent];
        const double strain = fmax(fmax(anatomy[i].low - angle, angle - anatomy[i].high), 0);
        sum.spin += segments[i].mass_kg * cimag(conj(place) * speed) + own_spin;
        sum.energy_j += (segments[i].mass_kg * squared(speed) + own_spin * body->rate[i] +
                         LIGAMENT_NM_PER_RAD * strain * strain) /
                        2;
        sum.ligaments_j += LIGAMENT_NM_PER_RAD * strain * strain / 2;
        sum.strain = fmax(sum.strain, strain);
    }
    for (int contact = 0; contact < CONTACTS; contact++) {
        const int foot = FOOT + contact / 2 * LEG_PARTS;
        const double complex arm =
            ((contact % 2 ? TOE_M : HEEL_M) - I * ANKLE_M) * cexp(I * body->angle[foot]);
        const double height = body->centre.y + cimag(joints[foot] + arm - centre / mass);
        sum.energy_j += SOLE_N_PER_M * squared(fmin(height, 0) + I * body->shear_m[contact]) / 2;
        sum.lowest_m = fmin(sum.lowest_m, height);
    }
    return sum;
}

static double work_of(const stampede_state *me) {
    double work_j = 0;
    for (int i = 0; i < SEGMENTS - 1; i++)
        work_j += me->muscles[i].work_j;
    return work_j;
}

// ---- The tests

static void in_flight_the_centre_follows_a_parabola_and_spin_is_kept(void **state) {
    (void)state;
    for (int jump = 0; jump < COUNT_OF(evolved); jump++) {
        game it;
        begin(&it, defaults, 1);
        while (it.me.phase < FLYING || measure(&it.me.body).lowest_m < 0.02)
            assert_true(tick(&it, &evolved[jump]));
        const body_state first = it.me.body;
        const double spin = measure(&first).spin, work_j = work_of(&it.me);
        double seconds = 0;
        while (measure(&it.me.body).lowest_m > 0.01) {
            assert_true(tick(&it, &evolved[jump]));
            seconds += defaults.tick_s;
            assert_near(it.me.body.centre.x, first.centre.x + first.velocity.x * seconds, 2e-4);
            assert_near(it.me.body.centre.y,
                        first.centre.y + (first.velocity.y - GRAVITY * seconds / 2) * seconds,
                        1e-4);
            assert_near(measure(&it.me.body).spin, spin, 0.01);
        }
        // The limbs were busy all the while, and what the figure feels of its spin is true.
        assert_true(seconds > 0.5 && work_of(&it.me) > work_j + 100);
        assert_near(it.me.spin_nms, spin, 0.1);
        body_state upright = {0};
        const double peak_m = first.centre.y + first.velocity.y * first.velocity.y / (2 * GRAVITY);
        assert_near(play(&it, &evolved[jump]).rise_m, peak_m + measure(&upright).lowest_m, 1e-4);
    }
}

// Gives the most that the energy of a limp figure strays, as it is thrown from this height.
static double energy_error_j(float tick_s, float height_m, float flailing, double seconds,
                             totals *most) {
    stampede_parameters limp = defaults;
    limp.strength = limp.damping = limp.friction = 0;
    limp.tick_s = tick_s;
    game it;
    begin(&it, limp, 1);
    it.me.body.centre.y += height_m;
    for (int i = 0; i < SEGMENTS; i++)
        it.me.body.rate[i] = flailing * (float)(1 + 3 * sin(5.0 * i));
    const totals first = measure(&it.me.body);
    *most = (totals){.lowest_m = INFINITY};
    for (int count = 0; (double)count * tick_s < seconds; count++) {
        tick(&it, &evolved[0]);
        const totals now = measure(&it.me.body);
        most->spin = fmax(most->spin, fabs(now.spin - first.spin));
        most->energy_j = fmax(most->energy_j, fabs(now.energy_j - first.energy_j));
        most->lowest_m = fmin(most->lowest_m, now.lowest_m);
        most->strain = fmax(most->strain, now.strain);
    }
    assert_true(isfinite(measure(&it.me.body).energy_j));
    return most->energy_j;
}

static void without_muscles_and_damping_energy_is_kept(void **state) {
    (void)state;
    totals most;
    // It tumbles in the air with 34 J, and its joints soon start to bounce off their limits. Those
    // blows make the error, which is of the second order in the tick.
    assert_true(energy_error_j(0.001f, 6, 2, 0.1, &most) < 0.05);
    const double coarse = energy_error_j(0.001f, 6, 2, 1, &most);
    const double coarse_spin = most.spin;
    assert_true(coarse < 1.5 && coarse_spin < 0.15 && most.strain > 0.1 && most.lowest_m > 0);
    assert_true(energy_error_j(0.0005f, 6, 2, 1, &most) < 0.3 * coarse);
    assert_true(most.spin < 0.3 * coarse_spin);
    // It is dropped on its feet with 220 J.
    const double dropped = energy_error_j(0.001f, 0.3f, 0, 0.5, &most);
    assert_true(dropped < 3 && most.lowest_m < -0.02);
    assert_true(energy_error_j(0.0005f, 0.3f, 0, 0.5, &most) < 0.35 * dropped);
}

static void halving_the_tick_changes_the_height_by_under_2_percent(void **state) {
    (void)state;
    stampede_parameters fine = defaults;
    fine.tick_s /= 2;
    for (uint32_t number = 0; number < 24; number++) {
        const stampede_actions *genes = &evolved[number % COUNT_OF(evolved)];
        game it;
        begin(&it, defaults, number);
        const stampede_metrics coarse = play(&it, genes);
        assert_true(coarse.rise_m > 0.5 && coarse.balanced == 1 && coarse.run_up_mps > 2.5);
        assert_near(it.reward, coarse.rise_m / 0.5, 1e-6);
        begin(&it, fine, number);
        assert_near(play(&it, genes).rise_m / coarse.rise_m, 1, 0.02);
    }
}

static void work_never_exceeds_the_muscles_energy(void **state) {
    (void)state;
    int spent = 0;
    for (uint32_t number = 0; number < 12; number++) {
        stampede_parameters tired = defaults;
        tired.energy = number < 2 ? 1 : (float)test_uniform(0, 0.6);
        const stampede_actions genes = number < 6 ? evolved[number % 2] : random_genes();
        game it;
        begin(&it, tired, number);
        const double start_j = measure(&it.me.body).energy_j;
        while (tick(&it, &genes)) {
            // Nothing but the muscles puts energy in.
            assert_true(measure(&it.me.body).energy_j <= start_j + work_of(&it.me) + 0.05);
            for (int joint = 1; joint < SEGMENTS; joint++)
                assert_true(it.me.muscles[joint - 1].work_j <=
                            tired.energy * anatomy[joint].energy_j);
        }
        for (int joint = 1; joint < SEGMENTS; joint++)
            spent += it.me.muscles[joint - 1].work_j > tired.energy * anatomy[joint].energy_j - 1;
    }
    assert_true(spent > 10);
}

static void the_work_that_is_charged_is_the_energy_that_is_gained(void **state) {
    (void)state;
    for (int joint = 1; joint < SEGMENTS; joint++) {
        body_state body = {{0, 5}};
        muscle_pair pair = {0};
        const double start_j = measure(&body).energy_j;
        // One muscle pulls a falling figure toward the far end of the joint's range.
        const float effort = anatomy[joint].high > -anatomy[joint].low ? 1 : -1;
        for (int count = 0; count < 30; count++) {
            body_pose pose;
            body_hinge hinges[SEGMENTS] = {0};
            body_drift(&body, 0.0005f);
            body_place(&body, &pose);
            const float rate = joint_rate(&body, joint);
            hinges[joint] = muscle_pull(&pair, joint, effort, rate, 1, 1, 0.001f);
            body_kick(&body, &pose, &(body_footing){0}, hinges, 0.001f);
            muscle_charge(&pair, hinges[joint], rate, joint_rate(&body, joint), 0.001f);
            body_drift(&body, 0.0005f);
        }
        // The model counts ligaments, which do not act here.
        totals sum = measure(&body);
        assert_true(pair.work_j > 1);
        assert_near((sum.energy_j - sum.ligaments_j - start_j) / pair.work_j, 1, 0.01);
    }
}

static void a_muscle_weakens_with_speed_and_only_pulls(void **state) {
    (void)state;
    for (int way = -1; way <= 1; way += 2) {
        for (int rate = -60; rate <= 60; rate++) {
            muscle_pair pair = {(float)way, 0};
            const body_hinge pull =
                muscle_pull(&pair, SHANK, 9.0f * (float)way, (float)(way * rate), 1, 1, 0.001f);
            const double speed = rate / 28.0;
            const double hill =
                speed < 0 ? 1.5 - 0.5 / (1 - 8 * speed) : fmax((1 - speed) / (1 + 3 * speed), 0);
            assert_near(pull.torque, (way > 0 ? 280 : -140) * hill, 1e-3);
        }
    }
}

static void the_ground_only_pushes_and_grips_and_joints_keep_their_range(void **state) {
    (void)state;
    for (uint32_t number = 0; number < 20; number++) {
        stampede_parameters ground = defaults;
        ground.friction = number % 4 == 3 ? 0.05f * (float)(number - 3) : 1;
        const stampede_actions genes = number < 2 ? evolved[number] : random_genes();
        game it;
        begin(&it, ground, number);
        while (tick(&it, &genes)) {
            const stampede_vec2 change = it.me.body.centre_acceleration;
            assert_true(fabsf(change.x) <= ground.friction * (change.y + GRAVITY) + 1e-4);
            assert_true(change.y >= -GRAVITY - 1e-4);
            const totals now = measure(&it.me.body);
            assert_true(now.strain < 0.3 && now.lowest_m > -0.07);
        }
        // On ice no effort moves the centre along.
        assert_true(ground.friction > 0 || it.me.body.centre.x == 0);
    }
}

static void a_burst_spends_no_more_than_its_gene_allows(void **state) {
    (void)state;
    stampede_actions genes = evolved[0];
    game it;
    begin(&it, defaults, 1);
    const float rise = play(&it, &genes).rise_m;
    assert_true(it.me.burst_j[THIGH - 1] > 100);
    genes.energy_j[THIGH - 1] = 20;
    begin(&it, defaults, 1);
    assert_true(play(&it, &genes).rise_m < rise - 0.05);
    assert_near(it.me.burst_j[THIGH - 1], 20, 15); // a muscle takes time to relax
}

static void a_fall_or_a_time_limit_costs_and_never_succeeds(void **state) {
    (void)state;
    game it;
    stampede_parameters weak = defaults;
    weak.strength = 0;
    begin(&it, weak, 1);
    assert_true(play(&it, &evolved[0]).rise_m == 0 && it.reward == -1);
    begin(&it, defaults, 1);
    play(&it, &evolved[0]);
    const int ticks = it.episode.tick;
    begin(&it, defaults, 1);
    it.episode.max_ticks = ticks - 10;
    stampede_metrics metrics = play(&it, &evolved[0]);
    assert_true(metrics.rise_m > 0.5 && it.reward <= metrics.rise_m / 0.5 - 0.5);
    assert_false(stampede_judge(&it.episode, &it.me, &metrics));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_flight_the_centre_follows_a_parabola_and_spin_is_kept),
        cmocka_unit_test(without_muscles_and_damping_energy_is_kept),
        cmocka_unit_test(halving_the_tick_changes_the_height_by_under_2_percent),
        cmocka_unit_test(work_never_exceeds_the_muscles_energy),
        cmocka_unit_test(the_work_that_is_charged_is_the_energy_that_is_gained),
        cmocka_unit_test(a_muscle_weakens_with_speed_and_only_pulls),
        cmocka_unit_test(the_ground_only_pushes_and_grips_and_joints_keep_their_range),
        cmocka_unit_test(a_burst_spends_no_more_than_its_gene_allows),
        cmocka_unit_test(a_fall_or_a_time_limit_costs_and_never_succeeds),
    };
    return RUN_TESTS(tests);
}
