#include "host/fit/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/random.h"

#define EXACT_COST 1e-6   // what rounding leaves
#define CLEARLY_WORSE 8.0 // in log-likelihood, where errors have Laplace's distribution
#define SETTLED_SHARE 0.5 // of a parameter's size, for the width of its range

enum {
    FIRST_CLOUD = 4096,
    CLOUD = 1024,
    CLOUD_ROWS = 2048, // that a cloud is tried on
    MOST_CLOUDS = 8,   // in a stage
    FIRST_TICKS = 4,
    RUNGS = 32, // of a ladder, each way
};

typedef struct {
    recording_playback *playback;
    const float *start;
    uint32_t clouds;
    int64_t tried;
    float candidates[FIRST_CLOUD * MAX_KNOBS];
    double costs[FIRST_CLOUD];
    double numbers; // that the last costs are means of
} search;

static float *set_candidate(search *self, int number, const float *values) {
    const size_t knobs = (size_t)self->playback->knob_count;
    return memmove(self->candidates + (size_t)number * knobs, values, knobs * sizeof *values);
}

static stampede_status score(search *self, const fit_point *at, int count, int most_rows,
                             stampede_error *error) {
    self->tried += count;
    return playback_score(self->playback, self->candidates, count, at->ticks, most_rows,
                          self->costs, &self->numbers, error);
}

static float legal_value(const config_key *key, double value) {
    const double within = fmin(fmax(value, key->low), key->high);
    return (float)(key->type == KEY_REAL ? within : floor(within + 0.5));
}

// Anywhere within the limits, a factor away, or a step of any size away; or else the same.
static float draw_value(const fit_point *at, int knob, const uint32_t words[4], bool must_move) {
    const config_key *key = &at->playback->knobs[knob]->key;
    const double value = at->values[knob], span = key->high - key->low;
    const float even = 2.0f * stampede_word_uniform(words[1]) - 1.0f;
    switch (stampede_word_below(words[0], must_move ? 4U : 8U)) {
    case 0:
        return legal_value(key, key->low + span * stampede_word_uniform(words[1]));
    case 1:
        return legal_value(key,
                           value * stampede_exp(3.0f * even * stampede_word_uniform(words[2])));
    case 2:
        return legal_value(key, value + span * even *
                                            stampede_exp(-9.0f * stampede_word_uniform(words[2])));
    case 3:
        return legal_value(key, value + point_size(at, knob) * even *
                                            stampede_exp(-5.0f * stampede_word_uniform(words[2])));
    default:
        return (float)value;
    }
}

// The first is the point itself, which so wins any tie. In half of the others, every value moves.
static void draw_cloud(search *self, const fit_point *at, int count) {
    const uint64_t seed = self->playback->options->seed;
    for (int number = 0; number < count; number++) {
        float *values = set_candidate(self, number, at->values);
        for (int knob = 0; number > 0 && knob < self->playback->free_count; knob++) {
            uint32_t words[4] = {(uint32_t)number, (uint32_t)knob, STAMPEDE_STREAM_LEARNER,
                                 self->clouds};
            stampede_philox((uint32_t)seed, (uint32_t)(seed >> 32), words);
            if (!at->is_held[knob])
                values[knob] =
                    number == 1 ? self->start[knob] : draw_value(at, knob, words, number % 2);
        }
    }
    self->clouds++;
}

// A cloud's best takes the point's place only if it is better on the whole sample too.
static stampede_status follow_clouds(search *self, fit_point *at, stampede_error *error) {
    const size_t knobs = (size_t)self->playback->knob_count;
    set_candidate(self, 0, at->values);
    TRY(score(self, at, 1, 0, error));
    double cost = self->costs[0];
    for (int round = 0; round < MOST_CLOUDS && cost > EXACT_COST; round++) {
        const int count = self->clouds == 0 ? FIRST_CLOUD : CLOUD;
        draw_cloud(self, at, count);
        TRY(score(self, at, count, CLOUD_ROWS, error));
        int best = 0;
        for (int i = 1; i < count; i++)
            best = self->costs[i] < self->costs[best] ? i : best;
        set_candidate(self, 0, self->candidates + (size_t)best * knobs);
        TRY(score(self, at, 1, 0, error));
        if (self->costs[0] < cost)
            memcpy(at->values, self->candidates, knobs * sizeof(float));
        if (self->costs[0] > 0.8 * cost)
            break;
        cost = self->costs[0];
    }
    return STAMPEDE_OK;
}

// Than the first candidate.
static bool is_clearly_worse(const search *self, int number) {
    return (self->costs[number] - self->costs[0]) * self->numbers >
           CLEARLY_WORSE * self->costs[0] + 0.1 * EXACT_COST * self->numbers;
}

// Moves one end of the range outward, in ever longer steps, until the match is clearly worse there.
// That finds the range of a parameter with no slope, such as a whole number or a limit that play
// never reached; and mends that of one whose slope is a flight of small jumps.
static stampede_status widen_end(search *self, fit_estimate *stage, int knob, int way,
                                 stampede_error *error) {
    const fit_point *at = &stage->best;
    const config_key *key = &self->playback->knobs[knob]->key;
    double *end = &(way < 0 ? stage->lows : stage->highs)[knob];
    const double value = at->values[knob], room = way < 0 ? value - key->low : key->high - value;
    const double first =
        key->type == KEY_REAL ? fmax(fabs(*end - value), 1e-6 * point_size(at, knob)) : 1.0;
    const float growth = stampede_log((float)fmax(room / first, 1.0)) / (RUNGS - 1);
    float rungs[1 + RUNGS] = {(float)value};
    set_candidate(self, 0, at->values);
    for (int k = 1; k <= RUNGS; k++) {
        const double step = k == RUNGS ? room : first * stampede_exp(growth * (float)(k - 1));
        set_candidate(self, k, at->values)[knob] = rungs[k] = legal_value(key, value + way * step);
    }
    TRY(score(self, at, 2, 0, error));
    if (!is_clearly_worse(self, 1))
        TRY(score(self, at, 1 + RUNGS, 0, error));
    int last = 1;
    while (last < RUNGS && !is_clearly_worse(self, last))
        last++;
    const bool is_ruled_out = key->type != KEY_REAL && is_clearly_worse(self, last);
    *end = rungs[last] - (is_ruled_out ? (float)way : 0.0f);
    return STAMPEDE_OK;
}

// A parameter with no slope keeps the config's value, if that is as good.
static stampede_status prefer_given(search *self, fit_point *at, int knob, stampede_error *error) {
    set_candidate(self, 0, at->values);
    set_candidate(self, 1, at->values)[knob] = self->start[knob];
    TRY(score(self, at, 2, 0, error));
    if (!is_clearly_worse(self, 1))
        at->values[knob] = self->start[knob];
    return STAMPEDE_OK;
}

// Noise in the senses that a stretch starts from biases a fit, and less so the longer the stretch.
// What the last doubling has changed is about what is left of that.
static stampede_status run_stage(search *self, fit_estimate *stage, stampede_error *error) {
    fit_point *at = &stage->best;
    const fit_point before = *at;
    TRY(follow_clouds(self, at, error));
    TRY(slopes_descend(at, stage->findings, error));
    for (int knob = 0; knob < self->playback->free_count; knob++) {
        const config_key *key = &self->playback->knobs[knob]->key;
        const slope_finding *own = &stage->findings[knob];
        if (own->is_flat)
            TRY(prefer_given(self, at, knob, error));
        const double value = at->values[knob];
        const bool is_biased = self->playback->start != START_RESET && !own->is_flat;
        const double doubt = own->doubt + (is_biased ? fabs(value - before.values[knob]) : 0.0);
        stage->lows[knob] = fmax(value - doubt, key->low);
        stage->highs[knob] = fmin(value + doubt, key->high);
        for (int way = -1; way <= 1 && !at->is_held[knob]; way += 2)
            TRY(widen_end(self, stage, knob, way, error));
    }
    set_candidate(self, 0, at->values);
    TRY(score(self, at, 1, 0, error));
    stage->cost = self->costs[0];
    return STAMPEDE_OK;
}

// The logarithm of the volume that is left open.
static double openness(const fit_estimate *stage) {
    const recording_playback *playback = stage->best.playback;
    double sum = 0.0;
    for (int knob = 0; knob < playback->free_count; knob++) {
        const config_key *key = &playback->knobs[knob]->key;
        const double span = key->high - key->low;
        const double width =
            stage->findings[knob].is_tangled ? span : stage->highs[knob] - stage->lows[knob];
        sum += stampede_log((float)(width / span + 1e-12));
    }
    return sum;
}

static stampede_status run_stages(search *self, const fit_point *from, fit_estimate *found,
                                  stampede_error *error) {
    const recording_playback *playback = self->playback;
    const bool restores = playback->start != START_RESET;
    int last = 1;
    for (int i = 0; i < playback->loaded_count; i++)
        last = playback->loaded[i].ticks - 1 > last ? playback->loaded[i].ticks - 1 : last;
    last = (int)fmin(last, (restores ? 4.0 : 1.0) * playback_usual_ticks(playback));
    fit_estimate stage = {*from};
    double least = INFINITY;
    for (int ticks = FIRST_TICKS; stage.best.ticks < last; ticks *= restores ? 2 : 4) {
        stage.best.ticks = ticks < last ? ticks : last;
        TRY(run_stage(self, &stage, error));
        // A longer stretch has seen more, so it wins unless it is clearly the vaguer.
        const double open = openness(&stage);
        if (open < least + 0.1 * playback->free_count)
            *found = stage;
        least = fmin(open, least);
    }
    return STAMPEDE_OK;
}

// Of parameters that only count together, the last keeps the config's value if it can, and the
// others are fitted to that.
static stampede_status untangle(search *self, fit_estimate *found, stampede_error *error) {
    fit_point from = {self->playback};
    memcpy(from.values, found->best.values, sizeof from.values);
    bool any = false;
    for (int knob = 0; knob < self->playback->free_count; knob++) {
        any |= from.is_held[knob] = found->findings[knob].is_tangled;
        from.values[knob] = from.is_held[knob] ? self->start[knob] : from.values[knob];
    }
    if (!any)
        return STAMPEDE_OK;
    fit_estimate held = *found;
    TRY(run_stages(self, &from, &held, error));
    set_candidate(self, 0, held.best.values);
    TRY(score(self, &found->best, 1, 0, error));
    if (self->costs[0] > 1.1 * found->cost + 10.0 * EXACT_COST)
        return STAMPEDE_OK;
    for (int knob = 0; knob < self->playback->free_count; knob++) {
        if (from.is_held[knob])
            held.findings[knob] = found->findings[knob];
    }
    *found = held;
    return STAMPEDE_OK;
}

stampede_status search_parameters(recording_playback *playback, const float *start,
                                  fit_estimate *found, stampede_error *error) {
    search *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    self->playback = playback;
    self->start = start;
    fit_point from = {playback};
    memcpy(from.values, start, (size_t)playback->knob_count * sizeof *start);
    *found = (fit_estimate){from};
    stampede_status status = run_stages(self, &from, found, error);
    if (status == STAMPEDE_OK)
        status = untangle(self, found, error);
    found->candidates = self->tried;
    free(self);
    return status;
}

bool estimate_is_settled(const fit_estimate *self, int knob) {
    const recording_playback *playback = self->best.playback;
    const config_key *key = &playback->knobs[knob]->key;
    const double size = fmax(10.0 * point_size(&(fit_point){self->best.playback}, knob),
                             fabsf(self->best.values[knob]));
    bool settled =
        !self->findings[knob].is_tangled &&
        self->highs[knob] - self->lows[knob] <= SETTLED_SHARE * fmin(size, key->high - key->low);
    for (int other = 0; other < playback->free_count; other++)
        settled &= !(self->findings[other].partners >> knob & 1U);
    return settled;
}
