#include "host/fit/compare.h"

#include <math.h>

#include "host/fit/plot.h"

static void take_ranges(comparison *self, bool draws) {
    const recording_playback *playback = &self->playback;
    for (int i = 0; i < playback->knob_count; i++) {
        self->tried.values[i] = draws ? KNOB_DRAWN : playback->given[i];
        self->tried.lows[i] = draws ? 0.0f : (float)playback->knobs[i]->range[0];
        self->tried.highs[i] = draws ? 0.0f : (float)playback->knobs[i]->range[1];
    }
}

// A range is a doubt about one true value, unless `stampede record` has drawn from it.
static stampede_status choose_start(comparison *self, stampede_error *error) {
    recording_playback *playback = &self->playback;
    if (playback->knob_count > 0) {
        double costs[2], numbers;
        for (int draws = 0; draws < 2; draws++) {
            take_ranges(self, draws);
            TRY(playback_score(playback, self->tried.values, 1, playback_usual_ticks(playback), 0,
                               &costs[draws], &numbers, error));
        }
        take_ranges(self, costs[1] < 0.5 * costs[0]);
    }
    if (playback->same_names.count == 0)
        return STAMPEDE_OK;
    TRY(drift_measure(playback, &self->tried, false, &self->found, error));
    if (drift_first_unset(&self->found, playback) == NO_SENSE)
        return STAMPEDE_OK;
    return playback_start_from(playback, START_NAMES, error);
}

stampede_status compare_recordings(comparison *self, const match_options *options,
                                   stampede_error *error) {
    if (options->output)
        TRY(plot_check_path(options->output, error));
    TRY(playback_open(&self->playback, options, error));
    TRY(choose_start(self, error));
    TRY(drift_measure(&self->playback, &self->tried, true, &self->found, error));
    return options->output ? plot_write(&self->playback, self->tried.values, &self->found, error)
                           : STAMPEDE_OK;
}
