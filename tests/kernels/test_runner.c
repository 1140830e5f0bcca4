// The runner against a float64 model that is written from docs/tasks/runner.md and shares no code
// with it.
#include "tests/support.h"

#include <Random123/philox.h>

#include "host/train/subject.h"
#include "kernels/tasks/runner.c" // NOLINT(bugprone-suspicious-include): as a game would

typedef struct {
    double left, speed, adp, glycogen, efficiency;
    double time, demand, fat; // the last two are of the last tick
    bool out;
} athlete;

static void reference_tick(athlete *me, double a, int tick) {
    const double dt = 0.22;
    const double r = a - 0.09 * me->speed - 0.098;
    const double dx = fmax(me->speed * dt + r * dt * dt / 2, 0);
    me->demand = fabs(60 * a * dx / me->efficiency) * (a < 0 ? 0.2 : 1);
    me->fat = me->glycogen < 5000 ? 88 * dt : 0;
    const double oxygen = 177777 * 0.0132 * dt / pow(fmax(me->speed, 1), 2);
    const double glucose = fmin(600 * dt, me->glycogen) + me->fat;
    const double aerobic = fmin(fmin(oxygen, glucose), me->demand);
    const double adp = fmin(me->adp, me->demand - aerobic);
    const double anaerobic = me->demand - aerobic - adp;
    me->out = anaerobic > glucose - aerobic + 1e-9;
    me->adp -= adp;
    me->glycogen += me->fat - aerobic - anaerobic;
    me->efficiency = fmax(me->efficiency - 4e-5 * anaerobic, 0.05);
    me->speed = fmax(me->speed + r * dt, 0);
    if (dx >= me->left) {
        me->out |= me->adp + me->glycogen < 0.2 * 60 * pow(me->speed, 2) / (2 * me->efficiency);
        me->time = me->out ? INFINITY : (tick + me->left / dx) * dt;
    } else {
        me->out |= (tick + 1) * dt > 3 && me->speed < 2;
    }
    me->left -= dx;
}

static double reference_pacesetter(const athlete *me) {
    const double energy = me->adp + me->glycogen;
    const bool high = me->speed >= 7;
    const bool low = me->speed >= 3 && me->speed < 5;
    if (energy >= 8000 && me->speed < 8)
        return 2;
    if (energy >= 3000 && energy < 8000 && (high || low))
        return high ? -1 : 1;
    if (energy < 3000 && (high || low))
        return high ? -2 : -1;
    return me->speed < 3 ? 1 : 0;
}

// Draw `index` of a seat's reset (-1 for a shared one), in an evaluation episode of seed 1.
static double reference_draw(uint32_t episode, int seat, int index, double low, double high) {
    const philox4x32_ctr_t key =
        philox4x32_R(10, (philox4x32_ctr_t){{episode, 0, 2, 0}}, (philox4x32_key_t){{1, 0}});
    const philox4x32_ctr_t words = philox4x32_R(10, (philox4x32_ctr_t){{0, (uint32_t)seat, 0, 0}},
                                                (philox4x32_key_t){{key.v[0], key.v[1]}});
    return low + (high - low) * (words.v[index] >> 8) / 0x1p24;
}

// Runs three pace-setters, and gives seat 0's reward, margin included.
static double reference_race(uint32_t episode, athlete *field) {
    for (int seat = 0; seat < 3; seat++)
        field[seat] = (athlete){reference_draw(episode, -1, 0, 50, 300),
                                0,
                                reference_draw(episode, seat, 0, 5000, 10000),
                                reference_draw(episode, seat, 1, 3000, 5000),
                                0.75,
                                .time = INFINITY};
    double gap = NAN;
    for (int tick = 0; tick < 1000; tick++) {
        double rival_left = INFINITY;
        for (int seat = 0; seat < 3; seat++) {
            if (!field[seat].out && isinf(field[seat].time))
                reference_tick(&field[seat], reference_pacesetter(&field[seat]), tick);
            if (seat > 0 && !field[seat].out)
                rival_left = fmin(rival_left, field[seat].left);
        }
        if (isnan(gap) && isfinite(fmin(field[0].time, fmin(field[1].time, field[2].time))))
            gap = fabs(rival_left - field[0].left);
    }
    const double rival = fmin(field[1].time, field[2].time);
    const double margin = isinf(rival) ? 0 : fmax(rival / field[0].time - 1, -0.49);
    if (field[0].out)
        return -1;
    return margin + (field[0].time < rival ? (gap > 5 ? 1 : 0.5) : (gap > 5 ? -0.5 : -0.1));
}

static const stampede_parameters reference_parameters = {
    .tick_s = 0.22f,
    .mass_kg = 60,
    .min_efficiency = 0.05f,
    .drag_per_s = 0.09f,
    .friction_mps2 = 0.098f,
    .braking_cost = 0.2f,
    .oxygen_energy = 177777,
    .breathing_rate = 0.0132f,
    .glycogen_power_w = 600,
    .fat_power_w = 88,
    .fat_below_glycogen_j = 5000,
    .fatigue_per_j = 4e-5f,
    .min_speed_mps = 2,
    .grace_s = 3,
};

static float sometimes_zero(double most) {
    return (float)fmax(test_uniform(-0.4 * most, most), 0);
}

static void a_step_matches_the_reference_and_keeps_energy(void **state) {
    (void)state;
    int standings[COULD_NOT_STOP + 1] = {0};
    int anaerobic = 0;
    for (int trial = 0; trial < 100000; trial++) {
        const stampede_state before = {.left_m = (float)test_uniform(0.1, 20),
                                       .speed_mps = sometimes_zero(12),
                                       .adp_j = sometimes_zero(500),
                                       .glycogen_j = sometimes_zero(trial % 2 ? 300 : 6000),
                                       .efficiency = (float)test_uniform(0.05, 0.75),
                                       .time_s = NOT_YET,
                                       .deciding_lead_m = NOT_YET};
        const stampede_actions action = {(float)(trial % 5 - 2)};
        stampede_episode episode = {&reference_parameters, .seats = 1, .tick = trial % 31,
                                    .seat_states = &before};
        stampede_state me = before;
        const float reward = stampede_step(&episode, &me, &action);
        athlete wanted = {before.left_m,     before.speed_mps,  before.adp_j,
                          before.glycogen_j, before.efficiency, .time = INFINITY};
        reference_tick(&wanted, action.acceleration_mps2, episode.tick);

        standings[me.standing]++;
        assert_int_equal(me.standing > FINISHED, wanted.out);
        assert_near(reward, wanted.out ? -1 : 0, 0);
        if (me.standing == BLACKED_OUT)
            continue;
        anaerobic += me.efficiency < before.efficiency;
        assert_near(me.left_m, wanted.left, 1e-5);
        assert_near(me.speed_mps, wanted.speed, 1e-5);
        assert_near(me.adp_j, wanted.adp, 1e-3);
        assert_near(me.glycogen_j, wanted.glycogen, 2e-3);
        assert_near(me.efficiency, wanted.efficiency, 1e-6);
        assert_near(fmin(me.time_s, 99), fmin(wanted.time, 99), 1e-5);
        // What left the stores, and what fat gave, is the work that was done.
        const double spent = (double)before.adp_j + before.glycogen_j - me.adp_j - me.glycogen_j;
        assert_near(spent + wanted.fat, wanted.demand, 3e-3);
    }
    for (int standing = 0; standing <= COULD_NOT_STOP; standing++)
        assert_true(standings[standing] > 100);
    assert_true(anaerobic > 100);
}

static void races_on_the_device_match_the_reference(void **state) {
    (void)state;
    const size_t races = 4000;
    subject *pacesetter = calloc(1, sizeof *pacesetter);
    assert_ok(subject_open(pacesetter, PACESETTER, RUNNER_CONFIG, NULL, &last_error));
    uint32_t *records = record_episodes(&pacesetter->plan.world, &pacesetter->controller,
                                        compute_with(0), (uint32_t)races);
    // A rounding that lands on the other side of a rule's threshold changes the rest of that race.
    size_t differing = 0;
    for (uint32_t race = 0; race < races; race++) {
        athlete field[3];
        const double reward = reference_race(race, field);
        const uint32_t *record = records + race * record_words_of(&pacesetter->plan.world);
        const double time = stampede_bits_float(record[RECORD_METRICS + 2]);
        const double energy = stampede_bits_float(record[RECORD_METRICS + 4]);
        const bool won = field[0].time < fmin(field[1].time, field[2].time);
        const bool same = fabs(stampede_bits_float(record[RECORD_RETURN]) - reward) < 1e-4 &&
                          record[RECORD_SUCCESSES] == won &&
                          (field[0].out || (fabs(time - field[0].time) < 1e-3 &&
                                            fabs(energy - field[0].adp - field[0].glycogen) < 0.1));
        differing += same ? 0 : 1;
    }
    assert_in_range(differing, 0, races / 200);
    free(records);
    subject_close(pacesetter);
    free(pacesetter);
}

static stampede_eval_result judge(const char *rule_base, uint32_t episodes,
                                  const char *const *settings) {
    stampede_eval_options options = stampede_default_eval_options();
    options.controller = rule_base;
    options.config = RUNNER_CONFIG;
    options.settings = settings;
    options.episodes = episodes;
    // The plain race is compiled for the device anyway.
    options.compute = compute_with(settings ? lanes_or_twin(0) : 0);
    stampede_eval_result result;
    assert_ok(stampede_eval(&options, &result, &last_error));
    assert_string_equal(result.metrics[0].name, "finished");
    assert_string_equal(result.metrics[1].name, "time_s");
    return result;
}

static void the_pacesetter_has_its_known_record(void **state) {
    (void)state;
    const stampede_eval_result result = judge(PACESETTER, 200000, NULL);
    assert_near(result.success_rate, 0.329, 0.005);
    assert_near(result.metrics[0].mean, 0.990, 0.005);
    assert_near(result.metrics[1].mean, 34.9, 0.3);
    assert_near(result.success_ci95[1] - result.success_ci95[0],
                2 * 1.96 * sqrt(0.329 * 0.671 / 200000), 1e-5);
    // The same on every device, compiler and release.
    assert_int_equal(result.digest, 0x3b79aaf661beddf6);
}

static void always_pushing_has_its_known_record(void **state) {
    (void)state;
    write_file("push.fll", "InputVariable: speed_mps\nOutputVariable: acceleration_mps2\n"
                           "term: push Constant 1\nRuleBlock:\n"
                           "rule: if speed_mps is any then acceleration_mps2 is push\n");
    const stampede_eval_result result = judge("push.fll", 100000, NULL);
    assert_near(result.success_rate, 0.055, 0.005);
    assert_near(result.metrics[0].mean, 0.279, 0.01);
}

static void one_to_ten_runners_race_any_distance(void **state) {
    (void)state;
    const stampede_eval_result ten = judge(PACESETTER, 20000, LIST("seats=10"));
    assert_near(ten.success_rate, 0.097, 0.01);
    // With stores that never run low the pace-setter holds 8 m/s.
    const stampede_eval_result alone =
        judge(PACESETTER, 20,
              LIST("seats=1", "parameters={min_distance_m: 42195, max_distance_m: 42195, "
                              "min_adp_j: 1e7, max_adp_j: 1e7}"));
    assert_near(alone.success_rate, 1, 0);
    assert_near(42195 / alone.metrics[1].mean, 8, 0.1);
}

// Two runners on the oval at steady speeds, with stores that never run low.
typedef struct {
    stampede_parameters parameters;
    stampede_state runners[2];
} pair;

static pair start_pair(float speed_mps, float head_start_m, float chaser_mps) {
    pair race = {reference_parameters};
    race.parameters.oval = true;
    race.parameters.lap_m = 400;
    race.parameters.bend_radius_m = 36.8f;
    race.parameters.lane_width_m = 1.22f;
    race.parameters.passing_m = 3;
    race.parameters.drag_per_s = race.parameters.friction_mps2 = 0;
    for (int seat = 0; seat < 2; seat++)
        race.runners[seat] = (stampede_state){.left_m = 400 + (float)seat * head_start_m,
                                              .speed_mps = seat ? chaser_mps : speed_mps,
                                              .adp_j = 1e6f,
                                              .efficiency = 0.75f,
                                              .time_s = NOT_YET,
                                              .deciding_lead_m = NOT_YET};
    return race;
}

static void step_pair(pair *race, int tick) {
    const pair before = *race;
    for (int seat = 0; seat < 2; seat++) {
        stampede_episode episode = {&race->parameters, seat, 2, .tick = tick,
                                    .seat_states = before.runners};
        stampede_step(&episode, &race->runners[seat], &(stampede_actions){0});
    }
}

static void the_second_lane_pays_for_both_bends(void **state) {
    (void)state;
    // Just fast enough to stay alongside for the whole lap.
    pair race = start_pair(5, 0.01f, 5.096f);
    for (int tick = 0; tick < 400; tick++)
        step_pair(&race, tick);
    assert_near(race.runners[0].time_s, 400.0 / 5, 1e-2);
    assert_near(race.runners[0].extra_m, 0, 0);
    assert_near(race.runners[1].extra_m, 2 * M_PI * 1.22, 0.1);
    assert_near(race.runners[1].time_s, (400 + 2 * M_PI * 1.22) / 5.096, 0.03);
}

static void overtaking_is_on_the_outside_and_ends_on_the_inside(void **state) {
    (void)state;
    for (int trial = 0; trial < 200; trial++) {
        pair race = start_pair(4, (float)test_uniform(4, 40), (float)test_uniform(5, 10));
        const stampede_state *slow = &race.runners[0];
        const stampede_state *fast = &race.runners[1];
        int tick = 0;
        while (fast->left_m > slow->left_m)
            step_pair(&race, tick++);
        assert_true(fast->lane == 1 && slow->lane == 0);
        while (slow->left_m - fast->left_m < 6) {
            step_pair(&race, tick++);
            assert_int_equal(slow->lane, 0);
        }
        assert_int_equal(fast->lane, 0);
    }
}

static void no_seat_is_favoured_on_the_oval(void **state) {
    (void)state;
    const stampede_eval_result first = judge(PACESETTER, 100000, LIST("parameters.oval=true"));
    const stampede_eval_result last =
        judge(PACESETTER, 100000, LIST("parameters.oval=true", "learner_seats=2"));
    assert_near(first.success_rate, 1.0 / 3, 0.006);
    assert_near(last.success_rate, 1.0 / 3, 0.006);
    assert_string_equal(first.metrics[6].name, "extra_m");
    assert_true(first.metrics[6].mean > 0.2 && first.metrics[1].mean > 34.93);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_matches_the_reference_and_keeps_energy),
        cmocka_unit_test(races_on_the_device_match_the_reference),
        cmocka_unit_test(the_pacesetter_has_its_known_record),
        cmocka_unit_test(always_pushing_has_its_known_record),
        cmocka_unit_test(one_to_ten_runners_race_any_distance),
        cmocka_unit_test(the_second_lane_pays_for_both_bends),
        cmocka_unit_test(overtaking_is_on_the_outside_and_ends_on_the_inside),
        cmocka_unit_test(no_seat_is_favoured_on_the_oval),
    };
    return RUN_TESTS(tests);
}
