// Fitting the athlete's profile. The tests read what the user reads: the config's notes.
#include "tests/support.h"

static experiment plan;

static void fit(const char *csv, const char *const *settings) {
    experiment_destroy(&plan);
    memset(&plan, 0, sizeof plan);
    write_file("times.csv", csv);
    write_file("me.yaml", "task: athlete\nrace_times: times.csv\n");
    assert_ok(experiment_read(&plan, "me.yaml", settings, &last_error));
}

static double value_of(const char *name) {
    const task_spec *task = &plan.world.task;
    for (int i = 0; i < task->parameter_count; i++) {
        if (strcmp(task->parameters[i].key.name, name) == 0)
            return task->parameters[i].value.real;
    }
    return NAN;
}

// The largest error in the table, in percent.
static double worst_error(int rows) {
    double worst = 0;
    for (const char *at = plan.config.notes; (at = strstr(at, "%\n")); at++, rows--) {
        const char *end;
        worst = fmax(worst, fabs(scan_real(at - 7, &end)));
    }
    assert_int_equal(rows, 0);
    return worst;
}

static void any_runner_is_fitted_from_one_time_or_many(void **state) {
    (void)state;
    static const struct {
        const char *csv;
        int rows;
    } runners[] = {
        {"distance,time\n5 km,38:00\n", 1},
        {"distance,time\nmarathon,6:30:00\n", 1},
        {"distance,time\n60,6.9\n100,10.7\n200,21.6\n1500,5:20\n", 4},
        {"distance,time\n100,19.5\n800,4:05\n10 km,1:08:00\nmarathon,5:35:00\n", 4},
        {"distance,time\n10 km,36:00\nmarathon,2:50:00\n100 km,8:10:00\n", 3},
    };
    for (int i = 0; i < COUNT_OF(runners); i++) {
        fit(runners[i].csv, NULL);
        assert_near(worst_error(runners[i].rows), 0, 1.5);
    }
    text log = {0};
    text_add(&log, "distance,time\n");
    for (int run = 0; run < 2000; run++) { // Riegel's law, and easier days
        const double km = 1.5 * pow(1.25, run % 12), ease = run < 12 ? 1 : test_uniform(1, 1.4);
        text_add(&log, "%.3f km,%.0f\n", km, ease * 1400 * pow(km / 5, 1.06));
    }
    fit(log.chars, NULL);
    assert_near(worst_error(12), 0, 1.5);
    assert_non_null(strstr(plan.config.notes, "1988 slower"));
    text_destroy(&log);
}

static void splits_show_how_fast_the_start_is(void **state) {
    (void)state;
    // Closing on 9 m/s with a time constant of 1.5 s, from 0.25 s after the gun.
    fit("distance,at_m,time\n60,10,2.53\n60,20,3.83\n60,30,5.02\n60,40,6.16\n60,,8.41\n", NULL);
    assert_near(worst_error(5), 0, 1.5);
    assert_near(value_of("leg_lag_s"), 1.5, 0.15);

    fit("distance,at_m,time\n800,,2:30\n", NULL);
    const double alone = value_of("leg_speed_mps");
    fit("distance,at_m,time\n800,400,1:25\n800,,2:30\n", NULL);
    assert_near(value_of("leg_speed_mps"), alone, 0);
    assert_true(strstr(plan.config.notes, "tactics") && !strstr(plan.config.notes, "warning"));
}

static void the_race_does_not_enter_the_fit_but_the_body_does(void **state) {
    (void)state;
    const char *csv = "distance,time\n3000,12:00\n";
    fit(csv, NULL);
    const double aerobic = value_of("aerobic_w_kg");
    fit(csv, LIST("parameters={slope: 0.1, altitude_m: 3000, tick_s: 0.01, distance_m: 50}"));
    assert_near(value_of("aerobic_w_kg"), aerobic, 0);
    assert_near(value_of("altitude_m"), 3000, 0);
    fit(csv, LIST("parameters={running_j_kg_m: 4.5, threshold: 0.7}"));
    assert_true(value_of("aerobic_w_kg") > 1.1 * aerobic && value_of("threshold") == 0.7f);
    assert_near(worst_error(1), 0, 0.1);
}

static void a_time_that_no_profile_explains_is_pointed_out(void **state) {
    (void)state;
    fit("distance,time\n1500,5:30\n3000,11:40\n4000,22:00\n5000,20:00\n", NULL);
    assert_non_null(strstr(plan.config.notes, "warning: the profile misses the time on line 4"));
}

// A change to the task or the fit may change these. A change of compiler or machine may not.
static void the_fit_has_the_same_bits_everywhere(void **state) {
    (void)state;
    fit("distance,time\n200,28.5\n1500,5:30\nmarathon,3:20:00\n", NULL);
    assert_string_equal(show_float((float)value_of("aerobic_w_kg")).chars, "19.67252");
    assert_string_equal(show_float((float)value_of("leg_speed_mps")).chars, "8.904633");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_runner_is_fitted_from_one_time_or_many),
        cmocka_unit_test(splits_show_how_fast_the_start_is),
        cmocka_unit_test(the_race_does_not_enter_the_fit_but_the_body_does),
        cmocka_unit_test(a_time_that_no_profile_explains_is_pointed_out),
        cmocka_unit_test(the_fit_has_the_same_bits_everywhere),
    };
    const int failed = RUN_TESTS(tests);
    experiment_destroy(&plan);
    return failed;
}
