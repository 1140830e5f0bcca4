// `stampede compare`: judges a config's task against recordings.
#ifndef HOST_FIT_COMPARE_H
#define HOST_FIT_COMPARE_H

#include "host/fit/drift.h"

// Starts as {0}, and is closed with playback_close.
typedef struct {
    recording_playback playback;
    doubted_values tried;
    drift found;
} comparison;

// Succeeds whether or not they match. It writes the plot, if one is asked for.
stampede_status compare_recordings(comparison *self, const match_options *options,
                                   stampede_error *error);

#endif
