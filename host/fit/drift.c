#include "host/fit/drift.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NOISE_DEVIATIONS 5.0
#define MOST_NOISE 0.03 // of a sense's range; what is rougher than this is no longer excused
#define STIR_SHARE 0.1  // of the tolerance
#define VAGUE_SHARE 0.1 // of a sense's scale
#define JUMP_SHARE 0.5  // of a sense's scale: no noise grows so far, but for an event that it moves
#define TREND_RATE 0.125f
#define TREND_NOISE 0.2582 // the share of a noise's deviation that is left at that rate
#define MEAN_TO_DEVIATION 1.2533
#define MEDIAN_BEND 1.6522 // the median size of white noise's second difference, in deviations

enum {
    VAGUE_TICKS = 3, // in a row; fewer may be one event that comes a tick sooner or later
};

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static float error_at_row(const recording_playback *playback, size_t row, int sense) {
    return playback_traced(playback, 0, row)[sense] - playback_recorded(playback, row)[sense];
}

// Drift is smooth and noise is not, so the errors' second differences are mostly noise.
stampede_status drift_find_noise(const recording_playback *playback, double *noise,
                                 stampede_error *error) {
    float *bends = malloc(playback->row_count * sizeof *bends);
    if (!bends)
        return NO_MEMORY(error);
    for (int sense = 0; sense < playback->sense_count; sense++) {
        size_t count = 0;
        for (const stretch *part = playback->stretches;
             part < playback->stretches + playback->stretch_count; part++) {
            for (size_t row = part->first_row + 2; row < part->first_row + (size_t)part->rows;
                 row++) {
                bends[count] = fabsf(error_at_row(playback, row, sense) -
                                     2.0f * error_at_row(playback, row - 1, sense) +
                                     error_at_row(playback, row - 2, sense));
                count += isfinite(bends[count]) ? 1 : 0;
            }
        }
        qsort(bends, count, sizeof *bends, compare_floats);
        const port *declared = &playback->plan.world.task.ports.senses.items[sense];
        noise[sense] = fmin(count > 0 ? bends[count / 2] / MEDIAN_BEND : 0.0,
                            MOST_NOISE * (declared->high - declared->low));
    }
    free(bends);
    return STAMPEDE_OK;
}

typedef struct {
    recording_playback *playback;
    drift *out;
    // The values themselves, and then each doubted knob at its two ends.
    float candidates[(1 + 2 * MAX_KNOBS) * MAX_KNOBS];
    int count;
    float carried[AGE_BANDS][MAX_PORTS]; // the deviation that a start's noise grows to
} survey;

static int band_of(int age) {
    int band = 0;
    while (band + 1 < AGE_BANDS && age > band_end(band))
        band++;
    return band;
}

static void add_candidate(survey *self, const doubted_values *doubted, int knob, float value) {
    const size_t knobs = (size_t)self->playback->knob_count;
    float *added = self->candidates + (size_t)self->count++ * knobs;
    memcpy(added, doubted->values, knobs * sizeof *added);
    if (knob >= 0)
        added[knob] = value;
}

// How far the doubt could move the sense.
static double doubt_at(const survey *self, size_t row, int sense) {
    const double middle = playback_traced(self->playback, 0, row)[sense];
    double sum = 0.0;
    for (int end = 1; end < self->count; end += 2)
        sum += fmax(fabs(playback_traced(self->playback, end, row)[sense] - middle),
                    fabs(playback_traced(self->playback, end + 1, row)[sense] - middle));
    return isfinite(sum) ? sum : 0.0;
}

static void note_place(drift_place *first, const survey *self, const stretch *part, int age,
                       int sense) {
    const size_t row = part->first_row + (size_t)age;
    if (!first->within.episode || age < first->age)
        *first = (drift_place){*part->within,
                               part->track,
                               part->first_age + age,
                               age,
                               playback_recorded(self->playback, row)[sense],
                               playback_traced(self->playback, 0, row)[sense]};
}

// What has happened in a stretch so far.
typedef struct {
    int stirred; // the first sense to show any error, or NO_SENSE
    bool is_off;
    int vague_ticks;         // the latest, in a row
    float trends[MAX_PORTS]; // each sense's error, smoothed so that it shows through noise sooner
} stretch_story;

static void judge_row(survey *self, const stretch *part, int age, stretch_story *story) {
    const recording_playback *playback = self->playback;
    const size_t row = part->first_row + (size_t)age;
    const double tolerance = playback->options->tolerance;
    const int band = band_of(age);
    self->out->ticks++;
    self->out->ticks_at[band]++;
    const bool had_stirred = story->stirred != NO_SENSE;
    double most = STIR_SHARE * tolerance;
    bool is_vague = false;
    for (int sense = 0; sense < playback->sense_count; sense++) {
        if (!playback->judged[sense])
            continue;
        sense_drift *own = &self->out->senses[sense];
        const double scale = playback->scales[sense], doubt = doubt_at(self, row, sense);
        const double size = fabsf(error_at_row(playback, row, sense));
        const double carried = self->carried[band][sense];
        const double noise = sqrt(own->noise * own->noise + carried * carried);
        const double share = (size - doubt - NOISE_DEVIATIONS * noise) / scale;
        own->errors[band] += isfinite(size) ? size : scale;
        is_vague |= doubt > VAGUE_SHARE * scale;
        float *trend = &story->trends[sense];
        *trend += TREND_RATE * (error_at_row(playback, row, sense) - *trend);
        const double trend_noise = TREND_NOISE * own->noise + carried;
        const double stir =
            fmax(share, (fabsf(*trend) - doubt - NOISE_DEVIATIONS * trend_noise) / scale);
        if (!had_stirred && stir > most) {
            most = stir;
            story->stirred = sense;
        }
        if (share > tolerance) {
            story->is_off = true;
            own->off_ticks++;
            own->off_starts += age == 0;
            note_place(&own->first, self, part, age, sense);
        }
    }
    story->vague_ticks = is_vague ? story->vague_ticks + 1 : 0;
}

static void judge_stretch(survey *self, const stretch *part) {
    drift *out = self->out;
    stretch_story story = {NO_SENSE};
    out->stretches++;
    for (int age = 0; age < part->rows; age++) {
        int ended = 0;
        for (int i = 0; i < self->count; i++)
            ended +=
                isnan(*playback_traced(self->playback, i, part->first_row + (size_t)age)) ? 1 : 0;
        if (ended == self->count) {
            out->lost_ticks += part->rows - age;
            note_place(&out->first_lost, self, part, age, 0);
            story.is_off = true;
            break;
        }
        if (ended > 0 || story.vague_ticks == VAGUE_TICKS) {
            out->vague_ticks += part->rows - age;
            break;
        }
        judge_row(self, part, age, &story);
    }
    if (story.is_off && story.stirred != NO_SENSE)
        out->senses[story.stirred].leads++;
}

static stampede_status judge_loaded(survey *self, stampede_error *error) {
    recording_playback *playback = self->playback;
    TRY(playback_trace(playback, self->candidates, self->count, playback_usual_ticks(playback),
                       error));
    for (int i = 0; i < playback->stretch_count; i++)
        judge_stretch(self, &playback->stretches[i]);
    return STAMPEDE_OK;
}

// Adds how far the last trace is from `calm`, at each age.
static void add_carried(survey *self, const float *calm) {
    const recording_playback *playback = self->playback;
    double counts[AGE_BANDS] = {0.0};
    for (const stretch *part = playback->stretches;
         part < playback->stretches + playback->stretch_count; part++) {
        for (int age = 0; age < part->rows; age++) {
            const size_t row = part->first_row + (size_t)age;
            counts[band_of(age)]++;
            for (int sense = 0; sense < playback->sense_count; sense++) {
                const float moved =
                    fabsf(playback_traced(playback, 0, row)[sense] -
                          calm[row * (size_t)playback->sense_count + (size_t)sense]);
                if (moved < JUMP_SHARE * playback->scales[sense])
                    self->carried[band_of(age)][sense] += moved;
            }
        }
    }
    for (int band = 0; band < AGE_BANDS; band++) {
        for (int sense = 0; sense < playback->sense_count; sense++)
            self->carried[band][sense] *= (float)(MEAN_TO_DEVIATION / fmax(counts[band], 1.0));
    }
}

// A start from senses has their noise, which play may magnify. More of it shows by how much.
static stampede_status carry_noise(survey *self, const double *noise, stampede_error *error) {
    recording_playback *playback = self->playback;
    const size_t size = playback->row_count * (size_t)playback->sense_count * sizeof(float);
    float *calm = malloc(size);
    if (!calm)
        return NO_MEMORY(error);
    memcpy(calm, playback->traces, size);
    stampede_status status = playback_shake(playback, noise, error);
    if (status == STAMPEDE_OK)
        status =
            playback_trace(playback, self->candidates, 1, playback_usual_ticks(playback), error);
    if (status == STAMPEDE_OK)
        add_carried(self, calm);
    free(calm);
    TRY(status);
    return playback_load_sample(playback, error);
}

stampede_status drift_measure(recording_playback *playback, const doubted_values *doubted,
                              bool is_whole, drift *out, stampede_error *error) {
    survey self = {playback, memset(out, 0, sizeof *out)};
    add_candidate(&self, doubted, -1, 0.0f);
    for (int knob = 0; knob < playback->knob_count; knob++) {
        if (doubted->lows[knob] < doubted->highs[knob]) {
            add_candidate(&self, doubted, knob, doubted->lows[knob]);
            add_candidate(&self, doubted, knob, doubted->highs[knob]);
        }
    }
    double noise[MAX_PORTS];
    TRY(playback_trace(playback, self.candidates, 1, playback_usual_ticks(playback), error));
    TRY(drift_find_noise(playback, noise, error));
    for (int sense = 0; sense < playback->sense_count; sense++)
        out->senses[sense].noise = noise[sense];
    if (playback->start != START_RESET)
        TRY(carry_noise(&self, noise, error));
    if (!is_whole)
        return judge_loaded(&self, error);
    for (int done = 0; done < playback->passage_count; done += playback->loaded_count) {
        TRY(playback_load(playback, playback->passages + done, playback->passage_count - done,
                          error));
        TRY(judge_loaded(&self, error));
    }
    return playback_load_sample(playback, error);
}

// ---- The verdict

bool drift_starts_off(const drift *self, int sense) {
    return 4 * self->senses[sense].off_starts > self->stretches;
}

bool drift_is_off(const drift *self, int sense) {
    return (double)self->senses[sense].off_ticks > MOST_OFF_SHARE * (double)self->ticks ||
           drift_starts_off(self, sense);
}

int drift_first_unset(const drift *self, const recording_playback *playback) {
    int found = NO_SENSE;
    for (int sense = 0; sense < playback->sense_count; sense++) {
        if (drift_starts_off(self, sense) &&
            (found == NO_SENSE || self->senses[sense].off_starts > self->senses[found].off_starts))
            found = sense;
    }
    return found;
}

// The cause may itself stay within the tolerance, while what follows from it does not.
int drift_first_sense(const drift *self, const recording_playback *playback) {
    int found = drift_first_unset(self, playback);
    if (found != NO_SENSE)
        return found;
    bool any = drift_ends_early(self);
    for (int sense = 0; sense < playback->sense_count; sense++) {
        any |= drift_is_off(self, sense);
        if (self->senses[sense].leads > (found == NO_SENSE ? 0 : self->senses[found].leads))
            found = sense;
    }
    return any ? found : NO_SENSE;
}

bool drift_ends_early(const drift *self) {
    return (double)self->lost_ticks > MOST_OFF_SHARE * (double)(self->ticks + self->lost_ticks);
}

// Whether too little was left to judge.
static bool is_too_vague(const drift *self) {
    return self->vague_ticks > self->ticks && self->ticks < (VAGUE_TICKS + 1) * self->stretches;
}

bool drift_matches(const drift *self, const recording_playback *playback) {
    return drift_first_sense(self, playback) == NO_SENSE && !drift_ends_early(self) &&
           !is_too_vague(self) && self->ticks > self->stretches;
}

int drift_place_line(const drift_place *place) {
    return place->within.episode->lines[place->track->rows[place->track_age]];
}

static void add_place(const drift_place *place, text *out) {
    text_add(out, "%s:%d: in tick %d of episode %d, ", place->within.episode->path,
             drift_place_line(place), place->track->first_tick + place->track_age,
             place->within.episode->number);
}

static void explain_start(const recording_playback *playback, text *out) {
    if (playback->start == START_RESTORE) {
        text_add(out, " before the task has taken a step. Make stampede_restore set what it rests "
                      "on, or leave it out with --senses.");
        return;
    }
    text_add(out,
             " before the task has taken a step: the task does not start as the recording does. "
             "Add this function to %s, to set the state from the senses:\n"
             "  STAMPEDE_FUNCTION void stampede_restore(const stampede_episode *episode, "
             "stampede_state *me, const stampede_senses *senses)\n"
             "If 'stampede record' made the file, give the --seed and the ranges that it had.",
             playback->plan.world.task.name);
}

void drift_explain(const drift *self, const recording_playback *playback, const char *remedy,
                   text *out) {
    const port *senses = playback->plan.world.task.ports.senses.items;
    const int first = drift_first_sense(self, playback);
    int shown = first;
    for (int sense = 0; first != NO_SENSE && sense < playback->sense_count; sense++) {
        if (!self->senses[shown].first.within.episode && drift_is_off(self, sense))
            shown = sense;
    }
    if (first != NO_SENSE && self->senses[shown].first.within.episode) {
        const drift_place *place = &self->senses[shown].first;
        add_place(place, out);
        text_add(out, "'%s' is %.4g, and in the task %.4g,", senses[shown].name, place->recorded,
                 place->played);
        if (drift_starts_off(self, shown) ||
            (place->age == 0 && playback->start == START_RESTORE)) {
            explain_start(playback, out);
            return;
        }
        text_add(out, " %d tick%s into a stretch. ", place->age, place->age == 1 ? "" : "s");
    } else if (drift_ends_early(self)) {
        add_place(&self->first_lost, out);
        text_add(out, "the task has ended this seat, and the recording goes on. ");
    } else {
        text_add(out,
                 is_too_vague(self)
                     ? "%s: the parameters' ranges are so wide that they leave nothing to compare. "
                       "Give single values, with --set."
                     : "%s: no episode has a second tick to compare. Record longer ones.",
                 is_too_vague(self) ? playback->options->config : playback->play.episodes->path);
        return;
    }
    if (first != NO_SENSE)
        text_add(out, "The first sense to drift is '%s'. ", senses[first].name);
    text_add(out, "%s", remedy);
}
