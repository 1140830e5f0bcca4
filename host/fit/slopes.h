// The part of a fit that follows slopes: robust least squares on the errors of all senses, by
// Levenberg and Marquardt's method, and the doubt that those errors leave.
#ifndef HOST_FIT_SLOPES_H
#define HOST_FIT_SLOPES_H

#include "host/fit/playback.h"

// Where a search stands.
typedef struct {
    recording_playback *playback;
    int ticks; // in a stretch
    float values[MAX_KNOBS];
    bool is_held[MAX_FREE];
} fit_point;

// What the slopes tell of one free parameter.
typedef struct {
    bool is_flat;       // a small change moves no sense, so they tell nothing
    bool is_tangled;    // earlier parameters can do all that it does
    uint32_t partners;  // a bit for each of those
    double doubt;       // half of the range that holds the truth
    double noise_doubt; // the part of that which the recording's noise alone would leave
} slope_finding;

// The size against which a change of the parameter is large or small.
double point_size(const fit_point *at, int knob);

// Moves the values to the nearest best fit.
stampede_status slopes_descend(fit_point *at, slope_finding findings[MAX_FREE],
                               stampede_error *error);

#endif
