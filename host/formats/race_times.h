// A runner's race times, from a CSV file: docs/tasks/athlete.md.
#ifndef HOST_FORMATS_RACE_TIMES_H
#define HOST_FORMATS_RACE_TIMES_H

#include "host/base/arena.h"
#include "host/base/text.h"

enum {
    MAX_RACE_TIMES = 500 // that are kept
};

typedef struct {
    double distance_m; // of the race
    double at_m;       // where the time was taken: less than the distance for a split
    double time_s;
    int line;
} race_time;

typedef struct {
    race_time *rows; // by distance, then by mark
    int count;
    int bettered; // rows that were dropped for a faster one at the same distance and mark
} race_times;

// Gives at least one row, in `pool`.
stampede_status race_times_read(arena *pool, const char *path, race_times *times,
                                stampede_error *error);

// As a stopwatch shows it: 9.58, 3:26.00 or 2:00:35.
number_text show_race_time(double seconds);

#endif
