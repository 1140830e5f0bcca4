#include "host/fit/slopes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/fit/drift.h"
#include "host/task/calibration/least_squares.h"

_Static_assert((int)MAX_FREE <= (int)MAX_UNKNOWNS, "every free parameter is an unknown");

#define NUDGE 0.004      // of a parameter's size
#define ROUNDING 2e-5    // of a sense's scale: less may be the arithmetic's own doing
#define LEAST_PIVOT 3e-5 // the share of a parameter's effect that no others can have
#define LEAST_DOUBT 1e-5 // of a parameter's size, for what floats can tell apart
#define STANDARD_ERRORS 4.0

enum {
    MOST_ROUNDS = 10,
    DAMPINGS = 5,      // that a round tries at once
    BLOCK_ROWS = 32,   // whose errors are taken to go together
    FEWEST_GROUPS = 4, // that a variance is taken from
};

// Unknowns count in nudges. A number is one sense in one row.
typedef struct {
    fit_point *at;
    recording_playback *playback;
    int count;
    double nudges[MAX_FREE];
    int traced[MAX_FREE][3]; // the candidates with the parameter a nudge apart, rising
    bool is_flat[MAX_FREE];
    bool *is_used;             // [row][sense]
    double spreads[MAX_PORTS]; // beyond which a sense's error counts as an outlier
    // Whether no sense may weigh far more than another. One that happens to match already would
    // otherwise confine the steps to a narrow, curved valley.
    bool is_even;
    normal_equations normal;
    normal_equations directions; // the same, but each number counts alike, however steep it is
    float candidates[(1 + 2 * MAX_FREE + DAMPINGS) * MAX_KNOBS];
} descent;

#define FOR_STRETCHES(part, playback)                                                              \
    for (const stretch *part = (playback)->stretches; /* NOLINT(bugprone-macro-parentheses) */     \
         (part) < (playback)->stretches + (playback)->stretch_count; (part)++)
// A start from senses has no error to learn from.
#define FOR_ROWS(row, part, playback)                                                              \
    for (size_t row = (part)->first_row + ((playback)->start != START_RESET);                      \
         (row) < (part)->first_row + (size_t)(part)->rows; (row)++)

double point_size(const fit_point *at, int knob) {
    const config_key *key = &at->playback->knobs[knob]->key;
    const double given = fabsf(at->playback->given[knob]);
    return fmax(fabsf(at->values[knob]),
                0.1 * (given > 0.0 ? given : fmin(key->high - key->low, 1)));
}

static float *add_candidate(descent *self, int number) {
    const size_t knobs = (size_t)self->playback->knob_count;
    return memcpy(self->candidates + (size_t)number * knobs, self->at->values,
                  knobs * sizeof(float));
}

// At a limit, both nudges go the other way.
static stampede_status trace_nudges(descent *self, stampede_error *error) {
    int count = 0;
    add_candidate(self, count++);
    for (int i = 0; i < self->count; i++) {
        const config_key *key = &self->playback->knobs[i]->key;
        const double value = self->at->values[i];
        const double nudge = self->nudges[i] =
            fmin(NUDGE * point_size(self->at, i), (key->high - key->low) / 4.0);
        const int own = value - nudge < key->low ? 0 : value + nudge > key->high ? 2 : 1;
        for (int k = 0; k < 3; k++) {
            const bool moves = k != own && key->type == KEY_REAL && !self->at->is_held[i];
            self->traced[i][k] = moves ? count : 0;
            if (moves)
                add_candidate(self, count++)[i] = (float)(value + (k - own) * nudge);
        }
    }
    return playback_trace(self->playback, self->candidates, count, self->at->ticks, error);
}

static double error_of(const descent *self, int candidate, size_t row, int sense) {
    return (double)playback_traced(self->playback, candidate, row)[sense] -
           playback_recorded(self->playback, row)[sense];
}

// Gives false where a nudge meets a jump, the end of a seat, or chaos: no slope holds there.
static bool slopes_at(const descent *self, size_t row, int sense, double *slopes) {
    const double scale = self->playback->scales[sense];
    bool holds = isfinite(playback_traced(self->playback, 0, row)[sense]);
    for (int i = 0; i < self->count; i++) {
        double values[3];
        for (int k = 0; k < 3; k++)
            values[k] = playback_traced(self->playback, self->traced[i][k], row)[sense];
        const double rise = values[2] - values[0], bend = values[2] - 2.0 * values[1] + values[0];
        holds &= fabs(bend) <= 0.25 * fabs(rise) + ROUNDING * scale && fabs(rise) < 0.2 * scale;
        slopes[i] = self->is_flat[i] ? 0.0 : 0.5 * rise;
    }
    return holds;
}

static bool *used_at(const descent *self, size_t row, int sense) {
    return &self->is_used[row * (size_t)self->playback->sense_count + (size_t)sense];
}

static void choose_numbers(descent *self) {
    const recording_playback *playback = self->playback;
    bool moves[MAX_FREE] = {false};
    memset(self->is_flat, 0, sizeof self->is_flat);
    FOR_STRETCHES(part, playback) {
        FOR_ROWS(row, part, playback) {
            for (int sense = 0; sense < playback->sense_count; sense++) {
                double slopes[MAX_FREE] = {0.0};
                const bool used = playback->judged[sense] && slopes_at(self, row, sense, slopes);
                *used_at(self, row, sense) = used;
                for (int i = 0; used && i < self->count; i++)
                    moves[i] |= fabs(slopes[i]) > ROUNDING * playback->scales[sense];
            }
        }
    }
    for (int i = 0; i < self->count; i++)
        self->is_flat[i] = !moves[i];
}

// Three times the mean error, in which outliers count for less with each pass.
static void measure_spreads(descent *self) {
    const recording_playback *playback = self->playback;
    for (int sense = 0; sense < playback->sense_count; sense++)
        self->spreads[sense] = playback->scales[sense] / 8.0;
    for (int pass = 0; pass < 3; pass++) {
        double sums[MAX_PORTS] = {0.0}, counts[MAX_PORTS] = {0.0};
        FOR_STRETCHES(part, playback) {
            FOR_ROWS(row, part, playback) {
                for (int sense = 0; sense < playback->sense_count; sense++) {
                    if (!*used_at(self, row, sense))
                        continue;
                    const double size = fabs(error_of(self, 0, row, sense));
                    sums[sense] +=
                        size < 2.0 * self->spreads[sense] ? size : 2.0 * self->spreads[sense];
                    counts[sense]++;
                }
            }
        }
        for (int sense = 0; sense < playback->sense_count; sense++)
            self->spreads[sense] = 3.0 * sums[sense] / fmax(counts[sense], 1.0) +
                                   0.05 * ROUNDING * playback->scales[sense];
    }
    double widest = 0.0;
    for (int sense = 0; self->is_even && sense < playback->sense_count; sense++)
        widest = fmax(widest, self->spreads[sense] / playback->scales[sense]);
    for (int sense = 0; sense < playback->sense_count; sense++)
        self->spreads[sense] = fmax(self->spreads[sense], 0.3 * widest * playback->scales[sense]);
}

// The weights with which least squares makes Cauchy's loss least.
static double weight_of(const descent *self, int sense, double error) {
    return 1.0 / (self->spreads[sense] * self->spreads[sense] + error * error);
}

static stampede_status linearise(descent *self, stampede_error *error) {
    const recording_playback *playback = self->playback;
    TRY(trace_nudges(self, error));
    choose_numbers(self);
    measure_spreads(self);
    self->normal = self->directions = (normal_equations){self->count};
    FOR_STRETCHES(part, playback) {
        FOR_ROWS(row, part, playback) {
            for (int sense = 0; sense < playback->sense_count; sense++) {
                double slopes[MAX_FREE] = {0.0};
                const double off = error_of(self, 0, row, sense);
                if (!*used_at(self, row, sense) || !slopes_at(self, row, sense, slopes))
                    continue;
                equations_add(&self->normal, slopes, off, weight_of(self, sense, off));
                double steepness = 0.0;
                for (int i = 0; i < self->count; i++)
                    steepness += slopes[i] * slopes[i];
                const double gentle = 50.0 * ROUNDING * playback->scales[sense];
                equations_add(&self->directions, slopes, 0.0, 1.0 / (steepness + gentle * gentle));
            }
        }
    }
    return STAMPEDE_OK;
}

static double loss_of(const descent *self, int candidate) {
    const recording_playback *playback = self->playback;
    double sum = 0.0;
    FOR_STRETCHES(part, playback) {
        FOR_ROWS(row, part, playback) {
            for (int sense = 0; sense < playback->sense_count; sense++) {
                if (!*used_at(self, row, sense))
                    continue;
                const double size = fabs(error_of(self, candidate, row, sense));
                const double times =
                    (size < playback->scales[sense] ? size : playback->scales[sense]) /
                    self->spreads[sense];
                sum += stampede_log((float)(1.0 + times * times));
            }
        }
    }
    return sum;
}

// Solves for the unknowns that have a bit in `among`, with `right` as the right-hand side if given.
static void solve_among(const normal_equations *all, uint32_t among, const double *right,
                        double damping, double *step) {
    normal_equations normal = *all;
    double added[MAX_FREE];
    for (int i = 0; i < all->count; i++) {
        const bool is_in = among >> i & 1U;
        for (int j = 0; j < all->count; j++)
            normal.of[i][j] = is_in && (among >> j & 1U) ? normal.of[i][j] : i == j;
        normal.of[i][all->count] = !is_in ? 0.0 : right ? right[i] : normal.of[i][all->count];
        added[i] = damping * normal.of[i][i];
    }
    equations_solve(&normal, added, step);
}

// Leaves out a parameter that presses against its limit.
static uint32_t able_to_move(const descent *self) {
    uint32_t among = 0;
    for (int i = 0; i < self->count; i++) {
        const config_key *key = &self->playback->knobs[i]->key;
        const bool rises = self->normal.of[i][self->count] > 0.0;
        if (!self->is_flat[i] && self->at->values[i] != (float)(rises ? key->high : key->low))
            among |= 1U << i;
    }
    return among;
}

// Tries several dampings at once, and says whether the best has gained anything worth another
// round.
static stampede_status take_step(descent *self, bool *gains, stampede_error *error) {
    static const double dampings[DAMPINGS] = {1e-7, 1e-4, 1e-2, 1.0, 30.0};
    add_candidate(self, 0);
    for (int k = 0; k < DAMPINGS; k++) {
        double step[MAX_FREE];
        solve_among(&self->normal, able_to_move(self), NULL, dampings[k], step);
        float *values = add_candidate(self, 1 + k);
        for (int i = 0; i < self->count; i++) {
            const config_key *key = &self->playback->knobs[i]->key;
            values[i] =
                (float)fmin(fmax(values[i] + step[i] * self->nudges[i], key->low), key->high);
        }
    }
    TRY(playback_trace(self->playback, self->candidates, 1 + DAMPINGS, self->at->ticks, error));
    const double before = loss_of(self, 0);
    double least = before;
    for (int k = 1; k <= DAMPINGS; k++) {
        const double loss = loss_of(self, k);
        if (loss < least)
            memcpy(self->at->values,
                   self->candidates + (size_t)k * (size_t)self->playback->knob_count,
                   (size_t)self->count * sizeof(float));
        least = fmin(loss, least);
    }
    *gains = before - least > 0.02 + 1e-5 * before;
    return STAMPEDE_OK;
}

// ---- Doubt

// Gives a bit for each parameter that the slopes can tell from the earlier ones.
static uint32_t find_tangles(const descent *self, slope_finding *findings) {
    uint32_t among = 0;
    for (int i = 0; i < self->count; i++) {
        findings[i] = (slope_finding){self->is_flat[i]};
        if (self->is_flat[i])
            continue;
        const double *own = self->directions.of[i];
        double shares[MAX_FREE], pivot = own[i];
        solve_among(&self->directions, among, own, 0.0, shares);
        for (int j = 0; j < i; j++)
            pivot -= shares[j] * own[j];
        findings[i].is_tangled = pivot < LEAST_PIVOT * own[i];
        for (int j = 0; findings[i].is_tangled && j < i; j++) {
            if (shares[j] * shares[j] * self->directions.of[j][j] > 0.001 * own[i])
                findings[i].partners |= 1U << j;
        }
        among |= findings[i].is_tangled ? 0U : 1U << i;
    }
    return among;
}

// A variance that holds even if the errors within each group go together: the sandwich estimator.
typedef struct {
    double open[MAX_FREE], squares[MAX_FREE];
    double groups;
} grouped_variance;

static void close_group(grouped_variance *self) {
    for (int i = 0; i < MAX_FREE; i++) {
        self->squares[i] += self->open[i] * self->open[i];
        self->open[i] = 0.0;
    }
    self->groups++;
}

static double variance_of(const grouped_variance *self, int i) {
    return self->groups < FEWEST_GROUPS ? 0.0
                                        : self->squares[i] * self->groups / (self->groups - 2);
}

typedef struct {
    double inverse[MAX_FREE][MAX_FREE];
    double noise[MAX_PORTS];
    double of_noise[MAX_FREE], of_numbers[MAX_FREE];
    grouped_variance of_blocks, of_passages;
} variances;

static void add_number(const descent *self, size_t row, int sense, variances *sums) {
    double slopes[MAX_FREE] = {0.0};
    if (!*used_at(self, row, sense) || !slopes_at(self, row, sense, slopes))
        return;
    const double off = error_of(self, 0, row, sense), weight = weight_of(self, sense, off);
    for (int i = 0; i < self->count; i++) {
        double pull = 0.0; // on the parameter, of each unit of error here
        for (int j = 0; j < self->count; j++)
            pull += sums->inverse[i][j] * weight * slopes[j];
        sums->of_noise[i] += pull * pull * sums->noise[sense] * sums->noise[sense];
        sums->of_numbers[i] += pull * pull * off * off;
        sums->of_blocks.open[i] += pull * off;
        sums->of_passages.open[i] += pull * off;
    }
}

static stampede_status find_doubts(const descent *self, slope_finding *findings,
                                   stampede_error *error) {
    const recording_playback *playback = self->playback;
    const uint32_t among = find_tangles(self, findings);
    variances sums = {0};
    TRY(drift_find_noise(playback, sums.noise, error));
    for (int i = 0; i < self->count; i++) {
        double unit[MAX_FREE] = {0.0};
        unit[i] = 1.0;
        solve_among(&self->normal, among, unit, 0.0, sums.inverse[i]);
    }
    FOR_STRETCHES(part, playback) {
        FOR_ROWS(row, part, playback) {
            for (int sense = 0; sense < playback->sense_count; sense++)
                add_number(self, row, sense, &sums);
            if (playback->start == START_RESET && (row - part->first_row + 1) % BLOCK_ROWS == 0)
                close_group(&sums.of_blocks);
        }
        close_group(&sums.of_blocks);
        if (part + 1 == playback->stretches + playback->stretch_count ||
            part[1].within != part->within)
            close_group(&sums.of_passages);
    }
    double untaken[MAX_FREE]; // the step that the descent could not take
    solve_among(&self->normal, among & able_to_move(self), NULL, 0.0, untaken);
    for (int i = 0; i < self->count; i++) {
        const double least = LEAST_DOUBT * point_size(self->at, i);
        const double variance =
            fmax(fmax(sums.of_noise[i], sums.of_numbers[i]),
                 fmax(variance_of(&sums.of_blocks, i), variance_of(&sums.of_passages, i)));
        findings[i].doubt =
            (STANDARD_ERRORS * sqrt(variance) + fabs(untaken[i])) * self->nudges[i] + least;
        findings[i].noise_doubt =
            STANDARD_ERRORS * sqrt(sums.of_noise[i]) * self->nudges[i] + least;
    }
    return STAMPEDE_OK;
}

static stampede_status descend(descent *self, slope_finding *findings, stampede_error *error) {
    for (int pass = 0; pass < 2; pass++) {
        self->is_even = pass == 0;
        bool gains = true;
        for (int round = 0; gains && round < MOST_ROUNDS; round++) {
            TRY(linearise(self, error));
            TRY(take_step(self, &gains, error));
        }
    }
    TRY(linearise(self, error));
    return find_doubts(self, findings, error);
}

stampede_status slopes_descend(fit_point *at, slope_finding findings[MAX_FREE],
                               stampede_error *error) {
    recording_playback *playback = at->playback;
    descent self = {at, playback, playback->free_count,
                    .is_used =
                        calloc(playback->row_count, (size_t)playback->sense_count * sizeof(bool))};
    const stampede_status status =
        self.is_used ? descend(&self, findings, error) : NO_MEMORY(error);
    free(self.is_used);
    return status;
}
