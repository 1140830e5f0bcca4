// Recordings: CSV files with a row for each episode, tick and seat, which holds what that seat
// sensed and then did. Rows may come in any order.
#ifndef HOST_FORMATS_RECORDING_H
#define HOST_FORMATS_RECORDING_H

#include <stampede/runtime.h>

#include "host/base/arena.h"

enum {
    MAX_RECORDING_MIB = 8192, // of one file
};

// What a recording must hold.
typedef struct {
    const stampede_port *senses, *actions;
    int sense_count, action_count;
    int seats;
    float tick_seconds; // 0 if any will do
} recording_plan;

// One seat's ticks in one episode, with none missing.
typedef struct {
    int seat;
    int first_tick, ticks;
    const int *rows; // of each tick, among the file's
} recorded_track;

typedef struct {
    const char *path;
    const float *values; // of the file: [row][the senses, then the actions]
    const int *lines;    // of those rows
    int number;          // as its file gives it; two files may use the same
    int first_tick, ticks;
    const recorded_track *tracks; // by rising seat
    int track_count;
} recorded_episode;

// Starts as {0}.
typedef struct {
    arena pool;
    int sense_count, row_floats;
    recorded_episode *episodes; // file by file, and by rising number
    int episode_count;
    size_t row_count;
} recording;

// Adds a file's episodes. Every action is then a legal one, and every number finite.
stampede_status recording_add_file(recording *self, const char *path, const recording_plan *plan,
                                   stampede_error *error);
void recording_destroy(recording *self);

// `age` counts from the track's first tick.
static inline const float *recorded_row(const recording *self, const recorded_episode *episode,
                                        const recorded_track *track, int age) {
    return episode->values + (size_t)track->rows[age] * (size_t)self->row_floats;
}

#endif
