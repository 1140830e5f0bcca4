// Fits the athlete's profile to race times, by running the task itself on the host.
//
// The fit is least squares on the logarithms of the times. Few times cannot settle nine values, so
// each is also drawn, gently, towards its default as scaled for the runner's level.
//
// It gives the same bits everywhere because it uses only + - * /, in a fixed order, and the
// project's own exp and log.
#include <math.h>
#include <string.h>

#include "host/base/file.h"
#include "host/formats/race_times.h"
#include "host/task/calibration/calibration.h"
#include "host/task/calibration/least_squares.h"
#include "kernels/tasks/athlete.c" // NOLINT(bugprone-suspicious-include): as a game would

// `spread` is how far people of one level differ, and `with_level` how much a value follows the
// level. Both are in logarithms.
#define TRAIT(name, spread, with_level)                                                            \
    { #name, offsetof(stampede_parameters, name) / sizeof(float), spread, with_level }

static const struct {
    const char *name;
    size_t place;
    double spread, with_level;
} traits[] = {
    TRAIT(leg_speed_mps, 0.15, 0.7),  TRAIT(leg_lag_s, 0.15, 0),
    TRAIT(leg_fatigue, 0.3, 0),       TRAIT(phosphocreatine_j_kg, 0.2, 1),
    TRAIT(glycolytic_j_kg, 0.4, 0.7), TRAIT(glycolytic_w_kg, 0.4, 1),
    TRAIT(aerobic_w_kg, 0.15, 1),     TRAIT(threshold, 0.05, 0),
    TRAIT(glycogen_j_kg, 0.4, 0.5),
};

enum {
    TRAITS = COUNT_OF(traits),
    LEVEL = TRAITS,
    UNKNOWNS,
    PARAMETERS = sizeof(stampede_parameters) / sizeof(float),
};

typedef union {
    stampede_parameters named;
    float of[PARAMETERS];
} parameter_set;

typedef struct {
    race_times times;
    parameter_set start; // the config's body, in standard conditions
    bool held[TRAITS];
    const config_key *keys[TRAITS];
} problem;

// A candidate profile, and how it runs each of the races.
typedef struct {
    double x[UNKNOWNS]; // logarithms of factors on the defaults
    float pace_mps[MAX_RACE_TIMES], time_s[MAX_RACE_TIMES];
    double misfit;
} candidate;

// The time at `at_m` of an athlete who gets to `pace_mps` as soon as it can, and then holds it for
// as long as it can. Trained pacing is within 1% of the best such race.
static float time_at_pace(stampede_parameters p, double distance_m, double at_m, float pace_mps) {
    p.distance_m = (float)distance_m;
    stampede_state me = {0};
    stampede_episode episode = {.parameters = &p, .seats = 1, .seat_states = &me};
    stampede_reset(&episode, &me);
    for (;; episode.tick++) {
        const float cost = cost_j_kg_m(&p, &me, air_j_kg_m(&episode, &me));
        const float power = work_j_kg(&p, &me, cost, pace_mps) / me.tick_s + p.resting_w_kg;
        const float stride_m = run(&episode, &me, power / (power + aerobic_w_kg(&p, &me)));
        const float clock_s = (float)(episode.tick + 1) * me.tick_s;
        if (me.run_m.sum >= (float)at_m)
            return passing_s(&episode, &me, stride_m, (float)at_m);
        if (clock_s > 60.0f + 5.0f * (float)at_m) // a hopeless profile still needs a slope
            return clock_s * (float)at_m / stampede_max(me.run_m.sum, 1.0f);
    }
}

// A golden-section search. Too fast a pace costs little, so a coarse scan brackets the best first.
static float best_pace(const stampede_parameters *p, double distance_m) {
    const float all_out_mps = 50.0f, step = 0.85f, golden = 0.618034f;
    const float all_out_s = time_at_pace(*p, distance_m, distance_m, all_out_mps);
    float best_mps = all_out_mps, best_s = all_out_s;
    float pace = p->leg_speed_mps;
    while ((float)distance_m / pace < best_s) {
        const float time_s = time_at_pace(*p, distance_m, distance_m, pace);
        best_mps = time_s <= best_s ? pace : best_mps;
        best_s = stampede_min(time_s, best_s);
        pace *= step;
    }
    best_mps = stampede_min(best_mps, p->leg_speed_mps);
    float far = best_mps / step, near = best_mps * step;
    best_mps = near + (1.0f - golden) * (far - near);
    best_s = time_at_pace(*p, distance_m, distance_m, best_mps);
    for (int i = 0; i < 14; i++) {
        pace = near + golden * (far - near);
        const float time_s = time_at_pace(*p, distance_m, distance_m, pace);
        if (time_s < best_s) {
            near = best_mps;
            best_mps = pace;
            best_s = time_s;
        } else {
            far = near;
            near = pace;
        }
    }
    return best_s < all_out_s ? best_mps : all_out_mps;
}

static parameter_set profile_of(const problem *fit, const double *x) {
    parameter_set p = fit->start;
    for (int i = 0; i < TRAITS; i++) {
        float *value = &p.of[traits[i].place];
        if (!fit->held[i])
            *value = stampede_clamp(
                *value * stampede_exp((float)(x[i] + traits[i].with_level * x[LEVEL])),
                (float)fit->keys[i]->low, (float)fit->keys[i]->high);
    }
    return p;
}

static double spread_of(int unknown) {
    return unknown == LEVEL ? 0.5 : traits[unknown].spread;
}

// Beyond a sprint, a split says more about the runner's plan than about the runner.
static bool is_tactics(const race_time *row) {
    return row->at_m < row->distance_m && row->distance_m > 250;
}

// A row's error in logarithms, as a multiple of what is to be expected.
static double residual(const race_time *row, float time_s) {
    const double expected = row->at_m < row->distance_m ? 0.015 : 0.005;
    return is_tactics(row) ? 0 : stampede_log(time_s / (float)row->time_s) / expected;
}

// A small change of profile moves the best pace, but a finishing time does not feel that, since it
// is at its least there. So with `nudged`, only sprints with splits are paced afresh.
static void run_races(const problem *fit, candidate *trial, bool nudged) {
    const parameter_set p = profile_of(fit, trial->x);
    trial->misfit = 0;
    for (int i = 0; i < UNKNOWNS; i++)
        trial->misfit += trial->x[i] * trial->x[i] / (spread_of(i) * spread_of(i));
    for (int i = 0; i < fit->times.count; i++) {
        const race_time *row = &fit->times.rows[i];
        if (i > 0 && row->distance_m == row[-1].distance_m)
            trial->pace_mps[i] = trial->pace_mps[i - 1];
        else if (!nudged || (row->at_m < row->distance_m && !is_tactics(row)))
            trial->pace_mps[i] = best_pace(&p.named, row->distance_m);
        trial->time_s[i] = time_at_pace(p.named, row->distance_m, row->at_m, trial->pace_mps[i]);
        trial->misfit += residual(row, trial->time_s[i]) * residual(row, trial->time_s[i]);
    }
}

static normal_equations linearise(const problem *fit, const candidate *at) {
    const double nudge = 0.002;
    double slopes[MAX_RACE_TIMES][UNKNOWNS] = {{0}};
    for (int i = 0; i < TRAITS; i++) {
        candidate more = *at, less = *at;
        more.x[i] += nudge;
        less.x[i] -= nudge;
        run_races(fit, &more, true);
        run_races(fit, &less, true);
        for (int r = 0; r < fit->times.count; r++) {
            const race_time *row = &fit->times.rows[r];
            slopes[r][i] =
                (residual(row, more.time_s[r]) - residual(row, less.time_s[r])) / (2 * nudge);
            slopes[r][LEVEL] += traits[i].with_level * slopes[r][i];
        }
    }
    normal_equations normal = {UNKNOWNS};
    for (int r = 0; r < fit->times.count; r++)
        equations_add(&normal, slopes[r], residual(&fit->times.rows[r], at->time_s[r]), 1);
    for (int i = 0; i < UNKNOWNS; i++) {
        normal.of[i][i] += 1 / (spread_of(i) * spread_of(i));
        normal.of[i][UNKNOWNS] -= at->x[i] / (spread_of(i) * spread_of(i));
    }
    return normal;
}

static void take_step(const normal_equations *normal, double damping, double *x) {
    double dampings[UNKNOWNS], step[UNKNOWNS];
    for (int i = 0; i < UNKNOWNS; i++)
        dampings[i] = damping / (spread_of(i) * spread_of(i));
    equations_solve(normal, dampings, step);
    for (int i = 0; i < UNKNOWNS; i++)
        x[i] += step[i];
}

// Levenberg and Marquardt's method.
static candidate solve(const problem *fit) {
    candidate best = {0};
    run_races(fit, &best, false);
    double damping = 10;
    for (int round = 0; round < 40; round++) {
        const normal_equations normal = linearise(fit, &best);
        const double before = best.misfit;
        while (best.misfit == before && damping < 1e7) {
            candidate trial = best;
            take_step(&normal, damping, trial.x);
            run_races(fit, &trial, false);
            damping *= trial.misfit < before ? 0.2 : 8;
            if (trial.misfit < before)
                best = trial;
        }
        if (before - best.misfit < 0.002 * before + 0.002)
            break;
    }
    return best;
}

// Times are taken to be from a flat track at sea level, in still air, whatever race the config
// goes on to train for.
static void pose(problem *fit, const config_file *config, const task_spec *task,
                 const task_spec *defaults) {
    for (size_t i = 0; i < PARAMETERS; i++)
        fit->start.of[i] = (i < traits[0].place ? defaults : task)->parameters[i].value.real;
    for (int i = 0; i < TRAITS; i++) {
        fit->held[i] = config_find(config, "parameters", traits[i].name) != NULL;
        fit->keys[i] = &task->parameters[traits[i].place].key;
    }
}

static void report(const problem *fit, const candidate *best, const char *path, text *out) {
    text_add(out, "%s: %d time%s", path_name(path), fit->times.count,
             fit->times.count == 1 ? "" : "s");
    if (fit->times.bettered > 0)
        text_add(out, ", and %d slower at the same distances, left out", fit->times.bettered);
    text_add(out, "\n  %22s %10s %10s %8s\n", "distance", "given", "fitted", "error");
    const race_time *worst = NULL;
    double worst_error = 0.03;
    for (int i = 0; i < fit->times.count; i++) {
        const race_time *row = &fit->times.rows[i];
        const double error = best->time_s[i] / row->time_s - 1;
        char where[64];
        if (row->at_m < row->distance_m)
            format_into(where, sizeof where, "%.6g m of %.6g m", row->at_m, row->distance_m);
        else
            format_into(where, sizeof where, "%.6g m", row->distance_m);
        text_add(out, "  %22s %10s %10s %+7.2f%%%s\n", where, show_race_time(row->time_s).chars,
                 show_race_time(best->time_s[i]).chars, 100 * error,
                 is_tactics(row) ? "  tactics, so not in the fit" : "");
        if (!is_tactics(row) && fabs(error) > worst_error) {
            worst = row;
            worst_error = fabs(error);
        }
    }
    if (worst)
        text_add(out,
                 "warning: the profile misses the time on line %d by %.1f%%. Look for a slip, and "
                 "leave out runs that were not all-out, or not on the flat.\n",
                 worst->line, 100 * worst_error);
}

static stampede_status set_profile(const problem *fit, const candidate *best, config_file *config,
                                   text *out, stampede_error *error) {
    const parameter_set p = profile_of(fit, best->x);
    for (int i = 0; i < TRAITS; i++) {
        const float value = p.of[traits[i].place];
        text_add(out, "  %22s %10.6g%s\n", traits[i].name, value,
                 fit->held[i] ? "  as the config sets it" : "");
        if (fit->held[i])
            continue; // it may be a range, of which the fit took the middle
        char setting[128];
        format_into(setting, sizeof setting, "parameters.%s=%s", traits[i].name,
                    show_float(value).chars);
        TRY(config_override(config, (const char *const[]){setting, NULL}, error));
    }
    TRY(text_status(out, error));
    config->notes = arena_copy(&config->pool, out->chars, out->length);
    return config->notes ? STAMPEDE_OK : NO_MEMORY(error);
}

stampede_status athlete_calibration(config_file *config, const task_spec *task,
                                    const char *times_path, stampede_error *error) {
    problem fit = {0};
    TRY(race_times_read(&config->pool, times_path, &fit.times, error));
    int fitted = 0;
    for (int i = 0; i < fit.times.count; i++)
        fitted += !is_tactics(&fit.times.rows[i]);
    if (fitted == 0)
        return BAD_INPUT(error, "%s: it has only splits of long races. Add their finishing times.",
                         times_path);
    config_file empty = {.name = config->name};
    task_spec defaults = {0};
    text notes = {0};
    stampede_status status = task_read(&defaults, task->name, &empty, error);
    if (status == STAMPEDE_OK) {
        pose(&fit, config, task, &defaults);
        const candidate best = solve(&fit);
        report(&fit, &best, times_path, &notes);
        status = set_profile(&fit, &best, config, &notes, error);
    }
    text_destroy(&notes);
    task_destroy(&defaults);
    config_destroy(&empty);
    return status;
}
