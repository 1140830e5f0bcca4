// `stampede fit`: finds a task's parameters from recordings, and judges the task with them.
#ifndef HOST_FIT_FIT_H
#define HOST_FIT_FIT_H

#include "host/fit/drift.h"
#include "host/fit/search.h"

// Starts as {0}, and is closed with playback_close.
typedef struct {
    recording_playback playback;
    fit_estimate found; // its ranges are rounded outward
    drift left;         // that the values found leave
    bool fits;
} parameter_fit;

// Succeeds whether or not any values fit, but writes the config only if some do.
stampede_status fit_recordings(parameter_fit *self, const match_options *options,
                               stampede_error *error);

// Says why the recording cannot settle the parameter.
void fit_explain_unsettled(const parameter_fit *self, int knob, text *out);

#endif
