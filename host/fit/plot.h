// The plot of `stampede compare`, as one SVG file. For each sense it has the recording and the task
// through one episode, and their mean distance by the ticks since a stretch's start.
#ifndef HOST_FIT_PLOT_H
#define HOST_FIT_PLOT_H

#include "host/fit/drift.h"

// Refuses a path that is not for an SVG file, or that holds anything but an earlier plot.
stampede_status plot_check_path(const char *path, stampede_error *error);
// Plays the episode of the first drift again, with `values` for the knobs.
stampede_status plot_write(recording_playback *playback, const float *values, const drift *found,
                           stampede_error *error);

#endif
