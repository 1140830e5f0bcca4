// Plays a recording's actions through a task on the device (kernels/engine/stretch.cl), for many
// candidates at once. A candidate has a value for each knob: a parameter that is left open when the
// kernel is compiled.
#ifndef HOST_FIT_PLAYBACK_H
#define HOST_FIT_PLAYBACK_H

#include <stampede/train.h>

#include "host/task/recorded.h"
#include "host/train/experiment.h"
#include "kernels/engine/stretch.h"

enum {
    MAX_KNOBS = 64,
    MAX_FREE = 24,
};

// What `compare` and `fit` are asked.
typedef struct {
    const char *config;
    const char *const *settings;
    name_list recordings;
    name_list free_names; // of parameters
    name_list senses;     // that are judged; all if it is empty
    double tolerance;
    int ticks; // in a stretch; 0 for the default
    uint64_t seed;
    const char *output; // or null
    stampede_compute compute;
    stampede_listener listener;
} match_options;

// Where a stretch's state comes from.
typedef enum {
    START_RESET,   // the task's own, with the random numbers of the episode of that number
    START_RESTORE, // the task's stampede_restore
    START_NAMES,   // each member of the state that has a sense's name takes its value
} start_kind;

// In a candidate: each episode draws the knob from the config's range, as in training.
#define KNOB_DRAWN NAN

typedef struct {
    const recorded_episode *episode;
    int offset, ticks; // from the episode's first tick
} passage;

// One seat's part of a stretch. Its rows follow one another, in `rows` and in a trace.
typedef struct {
    const passage *within;
    const recorded_track *track;
    int first_age; // on that track
    int rows;
    size_t first_row;
} stretch;

// Starts as {0}, and must not move once it is open.
typedef struct {
    arena pool;
    const match_options *options;
    experiment plan;
    recording play;
    int sense_count, row_words;
    const task_parameter *knobs[MAX_KNOBS]; // the free ones, then others that have a range
    int knob_count, free_count;
    float given[MAX_KNOBS];    // by the config; of a range, its middle
    float scales[MAX_PORTS];   // of each sense: its span in the recording
    bool judged[MAX_PORTS];    // may change between calls
    text same_names;           // the statements of START_NAMES; empty if it can set nothing
    int seat_ranks[MAX_SEATS]; // among the recorded seats
    int recorded_seats;
    bool has_restore;

    start_kind start;
    passage *passages; // of the whole recording, as that start cuts it
    int passage_count;

    // What is on the device.
    arena loaded_pool;
    passage *loaded;
    int loaded_count;
    float *rows; // [row][row_words]
    size_t row_count;
    stretch *stretches; // as the last trace cut them
    int stretch_count;
    float *traces; // [candidate][row][sense]
    size_t trace_room;

    engine device;
    backend_program *program;
    growing_buffer buffers[7];
    double launch_rows;
} recording_playback;

// Reads the config and the recordings, and compiles the kernel. It starts with START_RESET.
stampede_status playback_open(recording_playback *self, const match_options *options,
                              stampede_error *error);
void playback_close(recording_playback *self);

// Cuts the recording into passages for this start, and loads a sample of them.
stampede_status playback_start_from(recording_playback *self, start_kind start,
                                    stampede_error *error);
// Loads as many passages as a fit needs, from all over the recording.
stampede_status playback_load_sample(recording_playback *self, stampede_error *error);
// Loads as many of the passages as fit at once, and at least one.
stampede_status playback_load(recording_playback *self, const passage *passages, int count,
                              stampede_error *error);
// Makes the device's copy of the loaded senses noisy, with these deviations, until the next load.
stampede_status playback_shake(recording_playback *self, const double *noise,
                               stampede_error *error);
// The ticks in a stretch, unless the options say otherwise.
int playback_usual_ticks(const recording_playback *self);

// These play stretches of so many ticks. candidates[candidate][knob].
// Gives each candidate's mean error, as a share of the senses' scales, and how many errors that is
// the mean of. With `most_rows` above 0, it plays only about so many rows.
stampede_status playback_score(recording_playback *self, const float *candidates, int count,
                               int ticks, int most_rows, double *costs, double *numbers,
                               stampede_error *error);
// Fills `stretches` and `traces`.
stampede_status playback_trace(recording_playback *self, const float *candidates, int count,
                               int ticks, stampede_error *error);

static inline const float *playback_recorded(const recording_playback *self, size_t row) {
    return self->rows + row * (size_t)self->row_words + STRETCH_SENSES;
}

static inline const float *playback_traced(const recording_playback *self, int candidate,
                                           size_t row) {
    return self->traces + ((size_t)candidate * self->row_count + row) * (size_t)self->sense_count;
}

#endif
