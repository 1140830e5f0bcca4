#include "host/fit/plot.h"

#include <math.h>
#include <string.h>

#include "host/base/file.h"

#define OPENING "<svg class=\"stampede-compare\" xmlns=\"http://www.w3.org/2000/svg\""

// In pixels.
enum {
    WIDTH = 960,
    TOP = 112,
    ROW_HEIGHT = 116,
    FIELD_HEIGHT = 72,
    EPISODE_LEFT = 72,
    EPISODE_WIDTH = 560,
    DRIFT_LEFT = 716,
    DRIFT_WIDTH = 220,
};

static const char style[] =
    "<style>text{font:12px sans-serif;fill:#52514e}.title{font-size:17px;fill:#111}"
    ".name{font-weight:bold;font-size:13px;fill:#111}.bad{fill:#b3261e;font-weight:bold}"
    ".end{text-anchor:end}.field{fill:#f6f6f4}path{fill:none;stroke-linejoin:round}"
    ".recorded{stroke:#2a78d6;stroke-width:2.5}.played{stroke:#eb6834;stroke-width:1.5}"
    ".error{stroke:#111;stroke-width:1.5}.limit{stroke:#898781;stroke-dasharray:4 3}</style>\n";

stampede_status plot_check_path(const char *path, stampede_error *error) {
    if (!path_ends_with(path, ".svg"))
        return BAD_INPUT(error, "%s: the plot is an SVG file. Give -o a name that ends in .svg.",
                         path);
    text old = {0};
    const bool is_other = path_exists(path) &&
                          (file_read(path, MEBIBYTES(256), &old, error) != STAMPEDE_OK ||
                           (old.length > 0 && strncmp(old.chars, OPENING, strlen(OPENING)) != 0));
    text_destroy(&old);
    return is_other ? BAD_INPUT(error,
                                "%s: this file exists, and is not a plot of compare's. Remove it, "
                                "or choose another name with -o.",
                                path)
                    : STAMPEDE_OK;
}

typedef struct {
    const recording_playback *playback;
    const drift *found;
    const recorded_track *track; // that is shown
    text out;
} plot;

typedef struct {
    int left, top, width;
    double first, last; // of what runs across
    double low, high;
} field;

static void add_field(plot *self, const field *box, const char *unit) {
    const int bottom = box->top + FIELD_HEIGHT;
    text_add(&self->out,
             "<rect class=\"field\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>"
             "<text class=\"end\" x=\"%d\" y=\"%d\">%.3g</text>"
             "<text class=\"end\" x=\"%d\" y=\"%d\">%.3g</text>"
             "<text x=\"%d\" y=\"%d\">%.0f</text>"
             "<text class=\"end\" x=\"%d\" y=\"%d\">%s %.0f</text>\n",
             box->left, box->top, box->width, FIELD_HEIGHT, box->left - 5, box->top + 10, box->high,
             box->left - 5, bottom, box->low, box->left, bottom + 14, box->first,
             box->left + box->width, bottom + 14, unit, box->last);
}

static void add_point(plot *self, const field *box, bool starts, double across, double value) {
    const double x = (across - box->first) / fmax(box->last - box->first, 1.0);
    const double y = box->high > box->low ? (value - box->low) / (box->high - box->low) : 0.5;
    text_add(&self->out, "%c%.1f %.1f", starts ? 'M' : 'L', box->left + x * box->width,
             box->top + (FIELD_HEIGHT - 2) - fmin(fmax(y, 0.0), 1.0) * (FIELD_HEIGHT - 4));
}

// Widens the field to hold the line or, with `draws`, draws it. The task's breaks at each start.
static void follow_line(plot *self, field *box, int sense, bool is_played, bool draws) {
    const recording_playback *playback = self->playback;
    const int stride = 1 + playback->loaded->ticks / (2 * EPISODE_WIDTH);
    bool starts = true;
    for (const stretch *part = playback->stretches;
         part < playback->stretches + playback->stretch_count; part++) {
        starts |= is_played;
        for (int age = 0; part->track == self->track && age < part->rows; age += stride) {
            const size_t row = part->first_row + (size_t)age;
            const double value = (is_played ? playback_traced(playback, 0, row)
                                            : playback_recorded(playback, row))[sense];
            if (isfinite(value) && draws)
                add_point(self, box, starts, self->track->first_tick + part->first_age + age,
                          value);
            box->low = isfinite(value) ? fmin(box->low, value) : box->low;
            box->high = isfinite(value) ? fmax(box->high, value) : box->high;
            starts = !isfinite(value);
        }
    }
}

static void add_episode(plot *self, int sense, int top) {
    const passage *shown = self->playback->loaded;
    const int first = shown->episode->first_tick + shown->offset;
    field box = {EPISODE_LEFT, top,      EPISODE_WIDTH, first, first + shown->ticks - 1,
                 INFINITY,     -INFINITY};
    for (int is_played = 0; is_played < 2; is_played++)
        follow_line(self, &box, sense, is_played, false);
    add_field(self, &box, "tick");
    for (int is_played = 0; is_played < 2; is_played++) {
        text_add(&self->out, "<path class=\"%s\" d=\"", is_played ? "played" : "recorded");
        follow_line(self, &box, sense, is_played, true);
        text_add(&self->out, "\"/>\n");
    }
}

static void add_drift(plot *self, int sense, int top) {
    const drift *found = self->found;
    const double limit = self->playback->options->tolerance * self->playback->scales[sense];
    double means[AGE_BANDS] = {0.0};
    field box = {DRIFT_LEFT, top, DRIFT_WIDTH, 0.0, 0.0, 0.0, 1.25 * limit};
    int bands = 0;
    for (; bands < AGE_BANDS && found->ticks_at[bands] > 0; bands++) {
        means[bands] = found->senses[sense].errors[bands] / (double)found->ticks_at[bands];
        box.high = fmax(box.high, means[bands]);
        box.last = band_end(bands);
    }
    add_field(self, &box, "up to");
    box.last = bands - 1; // each band has the same width
    text_add(&self->out, "<path class=\"limit\" d=\"");
    add_point(self, &box, true, 0.0, limit);
    add_point(self, &box, false, fmax(box.last, 1.0), limit);
    text_add(&self->out, "\"/><path class=\"error\" d=\"");
    for (int band = 0; band < bands; band++)
        add_point(self, &box, band == 0, band, means[band]);
    text_add(&self->out, "\"/>\n");
}

// A sense's name has only letters, digits and '_', so it needs no escaping.
static void add_sense(plot *self, int sense, int row) {
    const int top = TOP + row * ROW_HEIGHT;
    text_add(&self->out, "<text x=\"%d\" y=\"%d\"><tspan class=\"name\">%s</tspan>", EPISODE_LEFT,
             top - 6, self->playback->plan.world.task.ports.senses.items[sense].name);
    if (drift_is_off(self->found, sense))
        text_add(&self->out, "<tspan class=\"bad\" dx=\"12\">off in %.0f%% of the ticks</tspan>",
                 100.0 * (double)self->found->senses[sense].off_ticks / (double)self->found->ticks);
    text_add(&self->out, "</text>\n");
    add_episode(self, sense, top);
    add_drift(self, sense, top);
}

static void add_heading(plot *self, int first) {
    const recording_playback *playback = self->playback;
    int rows = 0;
    for (int sense = 0; sense < playback->sense_count; sense++)
        rows += playback->judged[sense];
    const int height = TOP + rows * ROW_HEIGHT;
    text_add(&self->out,
             OPENING " width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n%s"
                     "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
                     "<text class=\"title\" x=\"%d\" y=\"30\">The task %s%s</text>\n",
             WIDTH, height, WIDTH, height, style, EPISODE_LEFT,
             first != NO_SENSE                      ? "drifts from the recording, first in "
             : drift_matches(self->found, playback) ? "matches the recording"
                                                    : "does not match the recording",
             first != NO_SENSE ? playback->plan.world.task.ports.senses.items[first].name : "");
    text_add(&self->out,
             "<text x=\"%d\" y=\"58\">Episode %d, seat %d</text>"
             "<text x=\"%d\" y=\"58\">Ticks since a start (log scale)</text>\n",
             EPISODE_LEFT, playback->loaded->episode->number, self->track->seat, DRIFT_LEFT);
    static const struct {
        const char *kind, *words;
        int left;
    } keys[] = {{"recorded", "recorded", EPISODE_LEFT},
                {"played", "the task, with the recorded actions", EPISODE_LEFT + 110},
                {"error", "mean error", DRIFT_LEFT},
                {"limit", "tolerance", DRIFT_LEFT + 120}};
    for (int i = 0; i < COUNT_OF(keys); i++)
        text_add(&self->out,
                 "<path class=\"%s\" d=\"M%d 74h22\"/><text x=\"%d\" y=\"78\">%s</text>\n",
                 keys[i].kind, keys[i].left, keys[i].left + 28, keys[i].words);
}

stampede_status plot_write(recording_playback *playback, const float *values, const drift *found,
                           stampede_error *error) {
    const int first = drift_first_sense(found, playback);
    const drift_place *place = first != NO_SENSE ? &found->senses[first].first : &found->first_lost;
    TRY(playback_load(playback, place->within.episode ? &place->within : playback->passages, 1,
                      error));
    TRY(playback_trace(playback, values, 1, playback_usual_ticks(playback), error));
    plot self = {playback, found,
                 place->within.episode ? place->track : playback->loaded->episode->tracks};
    add_heading(&self, first);
    int row = 0;
    if (first != NO_SENSE)
        add_sense(&self, first, row++);
    for (int is_off = 1; is_off >= 0; is_off--) {
        for (int sense = 0; sense < playback->sense_count; sense++) {
            if (playback->judged[sense] && sense != first && drift_is_off(found, sense) == is_off)
                add_sense(&self, sense, row++);
        }
    }
    text_add(&self.out, "</svg>\n");
    const stampede_status status = file_replace_text(playback->options->output, &self.out, error);
    text_destroy(&self.out);
    return status;
}
