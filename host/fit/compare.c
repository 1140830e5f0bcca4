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
    if (!playback->has_restore && playback->same_names.length == 0)
        return STAMPEDE_OK;
    if (playback->has_restore)
        return playback_start_from(playback, START_RESTORE, error);
    TRY(drift_measure(playback, &self->tried, false, &self->found, error));
    if (drift_first_unset(&self->found, playback) == NO_SENSE)
        return STAMPEDE_OK;
    return playback_start_from(playback, START_NAMES, error);
}

// If whole episodes match from the task's own reset, what drifted was only the doing of a
// stampede_restore that leaves something out.
static stampede_status try_from_reset(comparison *self, stampede_error *error) {
    recording_playback *playback = &self->playback;
    const drift restored = self->found;
    TRY(playback_start_from(playback, START_RESET, error));
    TRY(drift_measure(playback, &self->tried, true, &self->found, error));
    if (drift_matches(&self->found, playback) &&
        (double)self->found.ticks > 0.9 * (double)playback->play.row_count)
        return STAMPEDE_OK;
    self->found = restored;
    return playback_start_from(playback, START_RESTORE, error);
}

stampede_status compare_recordings(comparison *self, const match_options *options,
                                   stampede_error *error) {
    if (options->output)
        TRY(plot_check_path(options->output, error));
    TRY(playback_open(&self->playback, options, error));
    TRY(choose_start(self, error));
    TRY(drift_measure(&self->playback, &self->tried, true, &self->found, error));
    if (self->playback.has_restore && !drift_matches(&self->found, &self->playback))
        TRY(try_from_reset(self, error));
    return options->output ? plot_write(&self->playback, self->tried.values, &self->found, error)
                           : STAMPEDE_OK;
}
