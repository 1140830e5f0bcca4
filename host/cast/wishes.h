// What a designer asks of a cast: each level's success rate, and bounds on the task's metrics.
#ifndef HOST_CAST_WISHES_H
#define HOST_CAST_WISHES_H

#include "host/task/task.h"

enum {
    MOST_LEVELS = 16,
    MOST_BOUNDS = 2 * MAX_METRICS,
};

typedef struct {
    const char *name;
    double rate;
} level_wish;

// On a metric's mean.
typedef struct {
    int metric;
    bool is_floor; // else a ceiling
    double value;
} metric_bound;

// Starts as {0}.
typedef struct {
    level_wish levels[MOST_LEVELS]; // as they were listed
    int level_count;
    metric_bound bounds[MOST_BOUNDS];
    int bound_count;
} cast_wishes;

// Each of the null-ended `lists`, which may be null, is like "NAME=NUMBER,NAME=NUMBER".
stampede_status wishes_take_levels(cast_wishes *self, arena *pool, const char *const *lists,
                                   stampede_error *error);
stampede_status wishes_take_bounds(cast_wishes *self, arena *pool, const char *const *lists,
                                   bool are_floors, const name_list *metrics,
                                   stampede_error *error);

#endif
