// Finds the free parameters with which a task best matches the playback's sample of a recording.
//
// Short stretches have one broad best fit, and long ones a sharp one among many false ones. So the
// stretches grow, stage by stage, and the stage that leaves the least doubt gives the answer. In a
// stage, clouds of candidates find the neighbourhood, and slopes (slopes.h) the point.
#ifndef HOST_FIT_SEARCH_H
#define HOST_FIT_SEARCH_H

#include "host/fit/slopes.h"

typedef struct {
    fit_point best;
    slope_finding findings[MAX_FREE];
    double lows[MAX_FREE], highs[MAX_FREE]; // the range that the recording leaves open
    double cost;                            // as playback_score gives it
    int64_t candidates;                     // that were tried
} fit_estimate;

// `start` has a value for every knob.
stampede_status search_parameters(recording_playback *playback, const float *start,
                                  fit_estimate *found, stampede_error *error);

// Whether its range is narrow, and no other parameter could take its place.
bool estimate_is_settled(const fit_estimate *self, int knob);

#endif
