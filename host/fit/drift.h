// How far a task's senses drift from a recording's, and whether that is too far.
//
// A sense is off in a tick where its error passes the tolerance, the recording's noise, and what
// the doubt in the parameters could explain. It drifts if it is off in over MOST_OFF_SHARE of them.
#ifndef HOST_FIT_DRIFT_H
#define HOST_FIT_DRIFT_H

#include "host/fit/playback.h"

#define MOST_OFF_SHARE 0.01

enum {
    AGE_BANDS = 20, // of the ticks since a stretch's start: 0, 1, 2, 3 to 4, 5 to 8 and so on
    NO_SENSE = -1,
};

// Parameters' values, and how far each may be out. One whose ends equal its value has no doubt.
typedef struct {
    float values[MAX_KNOBS], lows[MAX_KNOBS], highs[MAX_KNOBS];
} doubted_values;

typedef struct {
    passage within; // its episode is null if there is no such place
    const recorded_track *track;
    int track_age, age; // the second counts from the stretch's start
    float recorded, played;
} drift_place;

typedef struct {
    double noise; // the deviation of the recording's
    int64_t off_ticks, off_starts;
    int64_t leads;            // stretches that went off, in which it was the first to stir
    double errors[AGE_BANDS]; // summed over drift.ticks_at
    drift_place first;        // the soonest after a start that it was off
} sense_drift;

typedef struct {
    sense_drift senses[MAX_PORTS];
    int64_t stretches, ticks, ticks_at[AGE_BANDS];
    int64_t lost_ticks;  // recorded after the task had ended the seat
    int64_t vague_ticks; // left out, since the doubt alone had made them unforeseeable
    drift_place first_lost;
} drift;

// Gives each sense's noise, from the first candidate of the playback's last trace.
stampede_status drift_find_noise(const recording_playback *playback, double *noise,
                                 stampede_error *error);
// Over the loaded sample or, with `is_whole`, the whole recording. It leaves that sample loaded.
stampede_status drift_measure(recording_playback *playback, const doubted_values *doubted,
                              bool is_whole, drift *out, stampede_error *error);

bool drift_is_off(const drift *self, int sense);
// Whether it is off before any tick has been played.
bool drift_starts_off(const drift *self, int sense);
// Each gives NO_SENSE if there is none.
int drift_first_unset(const drift *self, const recording_playback *playback);
int drift_first_sense(const drift *self, const recording_playback *playback);
bool drift_ends_early(const drift *self);
bool drift_matches(const drift *self, const recording_playback *playback);
// Says where the task and the recording part, what differs, and how to mend it.
void drift_explain(const drift *self, const recording_playback *playback, const char *remedy,
                   text *out);

int drift_place_line(const drift_place *place);
// The last age in a band.
static inline int band_end(int band) {
    return band == 0 ? 0 : 1 << (band - 1);
}

#endif
