// The athlete against published figures, and against a float64 model that is written from the
// equations below and shares no code with it. Energy and power are metabolic, for each kg.
//
// Parameters: V leg_speed_mps, f leg_fatigue, tau leg_lag_s, C0 phosphocreatine_j_kg,
// L0 glycolytic_j_kg, G glycolytic_w_kg, A0 aerobic_w_kg, R resting_w_kg, c0 running_j_kg_m,
// k air_cost, eta efficiency. Variables: v speed, w tailwind, h altitude in km, O the power that
// oxygen gives, C the phosphocreatine left, L lactate, s = L / L0, u the share of glycogen used.
//
//   air              a = k exp(-h / 8.4) (v - w) |v - w|
//   cost of a metre  c = c0 surface_cost M(slope) / M(0) (1 + lactate_cost s) + a, at least 0.5,
//                    where M is Minetti's (2002) polynomial
//   demand           P = R + c v + v v' / eta, at least R
//   aerobic power    A = A0 (1 - 0.019 h - 0.0112 h^2), after Bassett (1999). Its most is
//                    X = A (1 - (1 - fat_share) u^2), and the threshold is T = threshold X
//   effort e         asks for P = A e / (1 - e)
//   glycolysis       takes the part D = (P - T)^2 / (4 (X - T)) above T, at most X - T
//   pathways' limit  P <= O + C / (2 seconds) + G (1 - s), and D <= G (1 - s)
//   paying           What O lacks comes from glycolysis up to D, then phosphocreatine up to
//                    C / (2 seconds), then glycolysis. Each joule of glycolysis adds one to L
//   recovery         With z = max(1 - P / T, 0), spare oxygen refills C at up to
//                    z (C0 - C) / oxygen_lag_s, then clears L at up to z L / recovery_s
//   breathing        O follows min(P - D, X) with oxygen_lag_s. Below T it follows P plus those
//                    two rates, up to T
//   glycogen         pays the share (O / A)^2 of what oxygen burns, and the rise in L
//   legs' limit      v' <= min((V (1 - f s^2) b - v) / tau, grip g cos n) - eta a - g sin n, on a
//                    slope of angle n. It builds up from the start with push_rise_s
//   bends            b = (1 + (v^2 / (g r))^2)^(-1/4) on a bend of radius r, else 1
//
// Of the defaults, C0 + L0 (1,658 J/kg), G (L0 over 20 s), A0 (83.5 ml of oxygen a minute), the
// threshold (its share in a marathon), R and oxygen_lag_s follow Peronnet and Thibault (1989);
// c0 and k di Prampero; recovery_s Skiba (2012); and tau Clark and Ryan (2022).
#include "tests/support.h"

#include "kernels/tasks/athlete.c" // NOLINT(bugprone-suspicious-include): as a game would

static stampede_parameters defaults;

static void read_defaults(void) {
    config_file empty = {.name = "defaults"};
    task_spec task = {0};
    assert_ok(task_read(&task, "athlete", &empty, &last_error));
    float values[sizeof defaults / sizeof(float)];
    assert_int_equal(task.parameter_count, COUNT_OF(values));
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = task.parameters[i].value.real;
    memcpy(&defaults, values, sizeof defaults);
    task_destroy(&task);
    config_destroy(&empty);
}

// The default athlete on a straight course, with a fixed tick.
static stampede_parameters race_of(float distance_m, float tick_s) {
    if (defaults.tick_s == 0)
        read_defaults();
    stampede_parameters p = defaults;
    p.distance_m = distance_m;
    p.tick_s = p.max_tick_s = tick_s;
    p.bend_radius_m = 0;
    return p;
}

typedef struct {
    stampede_parameters p;
    stampede_state me;
    int tick;
    float reward;
    bool ended;
} solo;

static solo start(stampede_parameters p) {
    solo race = {p};
    stampede_reset(&(stampede_episode){.parameters = &race.p, .seats = 1}, &race.me);
    return race;
}

static void run_for(solo *race, double seconds, float effort) {
    for (long left = lround(seconds / race->me.tick_s); left > 0 && !race->ended; left--) {
        const stampede_state before = race->me;
        stampede_episode episode = {&race->p, 0, 1, .tick = race->tick++, .seat_states = &before};
        race->reward += stampede_step(&episode, &race->me, &(stampede_actions){effort});
        race->ended = episode.status == STAMPEDE_ENDED;
    }
}

static double time_of(stampede_parameters p, float effort) {
    solo race = start(p);
    run_for(&race, 1e6, effort);
    return race.me.time_s;
}

// The effort that asks the default athlete for this power at sea level.
static float effort_for(double w_kg) {
    return (float)(w_kg / (w_kg + 29.1));
}

// The differential equations, in steps of a millisecond.
typedef struct {
    double clock, x, v, oxygen, pcr, lactate, burnt;
} body;

static void reference_step(const stampede_parameters *p, body *b, double effort) {
    const double dt = 0.001, i = p->slope, km = p->altitude_m / 1000, sour = b->lactate / 1258;
    const double aerobic = 29.1 * (1 - 0.019 * km - 0.0112 * km * km);
    const double minetti =
        155.4 * pow(i, 5) - 30.4 * pow(i, 4) - 43.3 * pow(i, 3) + 46.3 * i * i + 19.5 * i + 3.6;
    const double wind = b->v - p->tailwind_mps, air = 0.01 * exp(-km / 8.4) * wind * fabs(wind);
    const double cost = 3.86 * p->surface_cost * minetti / 3.6 * (1 + 0.05 * sour) + air;
    const double top = aerobic * (1 - 0.4 * pow(fmin(b->burnt / 150000, 1), 2)), low = 0.835 * top;
    const double glycolysis = 63 * (1 - sour);
    const double most =
        fmin(b->oxygen + b->pcr / 2 + glycolysis,
             glycolysis < top - low ? low + 2 * sqrt((top - low) * glycolysis) : INFINITY);
    const double offered = fmax(fmin(aerobic * effort / fmax(1 - effort, 0.001), most) - 1.2, 0);
    const double against = 0.25 * air + 9.81 * sin(atan(i));
    const bool bend = p->bend_radius_m > 0 && fmod(p->distance_m - b->x, 200) > 200 - M_PI * 36.8;
    const double turn = bend ? pow(1 + pow(b->v * b->v / (9.81 * 36.8), 2), -0.25) : 1;
    const double push =
        fmin(12 * (1 - 0.3 * sour * sour) * turn - b->v, p->grip * 9.81 * cos(atan(i)));
    const double a = fmin(0.25 * (offered / fmax(b->v, 1e-3) - cost),
                          (push - against) * (1 - exp(-b->clock / 0.1)));
    const double demand = 1.2 + fmax(b->v * (cost + a / 0.25), 0);

    const double lack = fmax(demand - b->oxygen, 0), spare = fmax(b->oxygen - demand, 0);
    const double ease = fmax(1 - demand / low, 0);
    const double owed[] = {ease * (400 - b->pcr) / 30, ease * b->lactate / 316};
    const double part = pow(fmin(fmax(demand - low, 0), 2 * (top - low)), 2) / (4 * (top - low));
    const double from_pcr = fmin(fmax(lack - part, 0), b->pcr / 2);
    const double to_pcr = fmin(spare, owed[0]) - from_pcr;
    const double to_lactate = lack - from_pcr - fmin(fmax(spare - owed[0], 0), owed[1]);
    const double target =
        demand < low ? fmin(demand + owed[0] + owed[1], low) : fmin(demand - part, top);
    b->burnt += dt * ((demand + to_pcr - to_lactate) * pow(b->oxygen / aerobic, 2) + to_lactate);
    b->pcr += dt * to_pcr;
    b->lactate += dt * to_lactate;
    b->oxygen += dt * (target - b->oxygen) / 30;
    b->x += dt * (b->v + 0.5 * a * dt);
    b->v = fmax(b->v + dt * a, 0);
    b->clock += dt;
}

static void changing_efforts_follow_the_reference_in_any_conditions(void **state) {
    (void)state;
    for (int trial = 0; trial < 24; trial++) {
        stampede_parameters p = race_of(10000, 0.01f);
        p.tailwind_mps = (float)test_uniform(-6, 4);
        p.slope = (float)test_uniform(-0.1, 0.2);
        p.altitude_m = (float)test_uniform(0, 4000);
        p.surface_cost = (float)test_uniform(1, 1.8);
        p.grip = (float)test_uniform(0.4, 1.4);
        p.bend_radius_m = trial % 2 ? 36.8f : 0;
        solo race = start(p);
        body wanted = {.oxygen = 1.2, .pcr = 400};
        for (int leg = 0; leg < 12; leg++) {
            const double seconds = leg % 3 ? 50 : 12;
            const float effort = leg % 3 ? (float)test_uniform(0.1, 0.6) : 1;
            run_for(&race, seconds, effort);
            for (int step = 0; step < 1000 * seconds; step++)
                reference_step(&p, &wanted, effort);
            assert_near(race.me.run_m.sum, wanted.x, 0.002 * wanted.x);
            assert_near(race.me.speed_mps, wanted.v, 0.02);
            assert_near(race.me.oxygen_w_kg, wanted.oxygen, 0.03);
            assert_near(race.me.phosphocreatine_j_kg, wanted.pcr, 1);
            assert_near(race.me.lactate_j_kg, wanted.lactate, 2);
            assert_near(race.me.burnt_j_kg.sum, wanted.burnt, 1 + 0.003 * wanted.burnt);
        }
    }
}

// With long ticks too, where a controller could otherwise learn to stop and start for free.
static void every_metre_is_paid_for(void **state) {
    (void)state;
    for (int trial = 0; trial < 40; trial++) {
        stampede_parameters p = race_of(100000, trial % 2 ? 5 : 0.05f);
        p.air_cost = p.lactate_cost = 0;
        p.surface_cost = (float)test_uniform(1, 4);
        solo race = start(p);
        double breathed = 0;
        for (int tick = 1; tick <= 600; tick++) {
            breathed += race.me.oxygen_w_kg * p.tick_s;
            run_for(&race, p.tick_s, stampede_clamp((float)test_uniform(-0.5, 1.2), 0, 1));
            const stampede_state *me = &race.me;
            const double work = 3.86 * p.surface_cost * me->run_m.sum + 1.2 * tick * p.tick_s +
                                0.5 * pow(me->speed_mps, 2) / 0.25;
            assert_true(work <=
                        breathed + (400 - me->phosphocreatine_j_kg) + me->lactate_j_kg + 0.1);
            assert_true(me->phosphocreatine_j_kg >= 0 && me->phosphocreatine_j_kg <= 400);
            assert_true(me->lactate_j_kg >= 0 && me->lactate_j_kg <= 1258);
        }
    }
    // While the demand stays above the oxygen, none of that is spare, and the two sides are equal.
    stampede_parameters p = race_of(1000, 0.05f);
    p.air_cost = p.lactate_cost = 0;
    solo race = start(p);
    double given = 0;
    for (int tick = 0; tick < 600; tick++) {
        given += race.me.oxygen_w_kg * 0.05;
        run_for(&race, 0.05, effort_for(40));
    }
    given += 400 - race.me.phosphocreatine_j_kg + race.me.lactate_j_kg;
    assert_near(given, 3.86 * race.me.run_m.sum + 1.2 * 30 + 2 * pow(race.me.speed_mps, 2), 0.05);
}

static void rest_restores_and_hard_running_does_not(void **state) {
    (void)state;
    solo spent = start(race_of(100000, 0.05f));
    run_for(&spent, 60, 1);
    assert_true(spent.me.lactate_j_kg > 0.9 * 1258 && spent.me.phosphocreatine_j_kg < 4);
    solo resting = spent, jogging = spent, running = spent;
    run_for(&resting, 30, 0);
    const double ease = 1 - 1.2 / (0.835 * 29.1); // resting is not quite free
    assert_near(resting.me.phosphocreatine_j_kg / 400, 1 - exp(-ease), 0.02);
    run_for(&resting, 286, 0);
    assert_near(resting.me.lactate_j_kg / spent.me.lactate_j_kg, exp(-ease), 0.01); // Skiba
    run_for(&jogging, 316, effort_for(12));
    run_for(&running, 316, effort_for(27));
    assert_true(jogging.me.lactate_j_kg > 1.3 * resting.me.lactate_j_kg);
    assert_true(jogging.me.lactate_j_kg < 0.8 * spent.me.lactate_j_kg);
    assert_true(running.me.lactate_j_kg >= spent.me.lactate_j_kg);
}

// What a metre costs at 12 W/kg above rest, once the speed is steady.
static double steady_cost(stampede_parameters p) {
    solo race = start(p);
    run_for(&race, 1500, effort_for(13.2));
    return 12 / race.me.speed_mps;
}

static void slopes_surfaces_and_air_cost_what_was_measured(void **state) {
    (void)state;
    stampede_parameters p = race_of(100000, 0.1f);
    const double level = steady_cost(p);
    assert_near(level, 3.86 + 0.01 * pow(12 / level, 2), 0.005); // di Prampero
    p.tailwind_mps = -8;
    assert_near(steady_cost(p), 3.86 + 0.01 * pow(12 / steady_cost(p) + 8, 2), 0.005);

    // Minetti's means and deviations, in J/kg/m; on the level, his polynomial gives 3.6.
    static const double measured[][3] = {
        {-0.45, 3.92, 0.81}, {-0.2, 1.73, 0.36}, {0, 3.4, 0.24}, {0.45, 18.93, 1.74}};
    p.air_cost = 0;
    p.running_j_kg_m = 3.6f;
    for (int i = 0; i < COUNT_OF(measured); i++) {
        p.slope = (float)measured[i][0];
        assert_near(steady_cost(p), measured[i][1], measured[i][2]);
    }
    p.slope = 0;
    p.surface_cost = 1.6f;
    assert_near(steady_cost(p), 1.6 * 3.6, 0.005);
}

static void wind_and_altitude_change_times_as_published(void **state) {
    (void)state;
    const stampede_parameters dash = race_of(100, 0.05f);
    const double still_s = time_of(dash, 1);
    stampede_parameters p = dash;
    p.tailwind_mps = 2;
    const double gain_s = still_s - time_of(p, 1);
    assert_near(gain_s, 0.10, 0.04); // Mureika
    p.tailwind_mps = -2;
    assert_true(time_of(p, 1) - still_s > gain_s);
    p = dash;
    p.altitude_m = 2250;
    assert_near(still_s - time_of(p, 1), 0.07, 0.025); // Linthorne, for Mexico City

    // There, a tenth of the aerobic power is gone, and the thin air gives a little back.
    p = race_of(10000, 1);
    const double low_s = time_of(p, 0.47f);
    p.altitude_m = 2250;
    assert_near(time_of(p, 0.47f) / low_s, 1.08, 0.015);

    p = dash;
    p.grip = 0.1f; // ice
    assert_near(time_of(p, 1), 0.25 + sqrt(2 * 100 / 0.981), 0.8);
}

static void pacing_matters(void **state) {
    (void)state;
    static const float distances_m[] = {800, 5000, 42195};
    for (int i = 0; i < COUNT_OF(distances_m); i++) {
        const stampede_parameters p = race_of(distances_m[i], distances_m[i] / 10000);
        double best_s = INFINITY;
        for (int effort = 80; effort < 130; effort++)
            best_s = fmin(best_s, time_of(p, (float)effort / 200));
        assert_true(time_of(p, 1) > 1.02 * best_s && time_of(p, 0.4f) > 1.1 * best_s);
    }
}

// Were recovery too cheap, controllers would learn to run marathons in bursts.
static void no_jogging_start_or_intervals_beat_an_even_effort(void **state) {
    (void)state;
    const stampede_parameters p = race_of(21097.5f, 5);
    double even_s = INFINITY;
    for (int effort = 440; effort < 500; effort++)
        even_s = fmin(even_s, time_of(p, (float)effort / 1000));
    for (int trial = 0; trial < 1500; trial++) {
        const double easy_s = test_uniform(5, 300), hard_s = trial % 2 ? 1e5 : test_uniform(5, 600);
        const float easy = (float)test_uniform(0.3, 0.46), hard = (float)test_uniform(0.46, 0.51);
        solo race = start(p);
        while (!race.ended) {
            run_for(&race, easy_s, easy);
            run_for(&race, hard_s, hard);
        }
        assert_true(race.me.time_s > 0.99 * even_s);
    }
}

static void a_marathon_takes_as_long_in_a_games_ticks(void **state) {
    (void)state;
    solo coarse = start(race_of(42195, 5)), fine = start(race_of(42195, 1.0f / 120));
    run_for(&coarse, 1e5, 0.45f);
    run_for(&fine, 1e5, 0.45f);
    assert_near(fine.me.time_s, coarse.me.time_s, 0.001 * coarse.me.time_s);
    assert_near(fine.me.burnt_j_kg.sum, coarse.me.burnt_j_kg.sum, 0.001 * fine.me.burnt_j_kg.sum);
    assert_near(fine.reward, log(42195.0 / fine.me.time_s), 1e-5);
    assert_true(fine.me.split_s[SPLITS - 1] == fine.me.time_s);
}

static void splits_stop_at_the_line_and_idlers_are_cut_off(void **state) {
    (void)state;
    stampede_parameters p = race_of(1500, 0.5f);
    p.split_m = 400;
    solo race = start(p), idle = start(p);
    run_for(&race, 1e4, 0.5f);
    assert_near(race.me.split_s[1], time_of(race_of(800, 0.5f), 0.5f), 1e-4);
    assert_true(race.me.split_s[2] < race.me.time_s && race.me.split_s[3] == 0);
    run_for(&idle, 1e4, 0);
    assert_true(idle.ended && idle.me.out && isfinite(idle.reward) && idle.reward < race.reward);
    assert_near(0.5 * idle.tick, 60 + 1500 / 0.5, 0.5);
}

static void a_follower_is_sheltered_and_only_the_first_wins(void **state) {
    (void)state;
    stampede_parameters p = race_of(1000, 0.05f);
    p.win_reward = 2;
    stampede_state field[] = {start(p).me, start(p).me};
    field[0].speed_mps = field[1].speed_mps = 7;
    field[0].run_m.sum = 1;
    const stampede_episode seats[] = {{&p, 0, 2, .seat_states = field},
                                      {&p, 1, 2, .seat_states = field}};
    assert_near(air_j_kg_m(&seats[0], &field[0]), 0.49, 1e-6);
    assert_near(air_j_kg_m(&seats[1], &field[1]), 0.6 * 0.49, 1e-6);
    field[0].time_s = 140.01f;
    field[1].time_s = 140.02f;
    for (int seat = 0; seat < 2; seat++) {
        stampede_episode episode = seats[seat];
        stampede_senses senses;
        stampede_metrics metrics;
        stampede_observe(&episode, &field[seat], &senses);
        assert_near(senses.gap_m, seat == 0 ? 1 : -1, 0);
        assert_near(stampede_step(&episode, &field[seat], &(stampede_actions){0}), seat ? 0 : 2, 0);
        assert_true(stampede_judge(&episode, &field[seat], &metrics) == (seat == 0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(changing_efforts_follow_the_reference_in_any_conditions),
        cmocka_unit_test(every_metre_is_paid_for),
        cmocka_unit_test(rest_restores_and_hard_running_does_not),
        cmocka_unit_test(slopes_surfaces_and_air_cost_what_was_measured),
        cmocka_unit_test(wind_and_altitude_change_times_as_published),
        cmocka_unit_test(pacing_matters),
        cmocka_unit_test(no_jogging_start_or_intervals_beat_an_even_effort),
        cmocka_unit_test(a_marathon_takes_as_long_in_a_games_ticks),
        cmocka_unit_test(splits_stop_at_the_line_and_idlers_are_cut_off),
        cmocka_unit_test(a_follower_is_sheltered_and_only_the_first_wins),
    };
    return RUN_TESTS(tests);
}
