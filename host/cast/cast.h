// `stampede cast`: a controller for each difficulty level, from one champion.
#ifndef HOST_CAST_CAST_H
#define HOST_CAST_CAST_H

#include <stampede/train.h>

#include "host/base/json.h"

enum {
    CAST_ITERATIONS = 64
};

typedef struct {
    // The champion, and the world that it is judged in. Each level plays so many unseen episodes,
    // and the search nearly as many others.
    stampede_eval_options play;
    // Null-ended, or null. Each is like "NAME=NUMBER,NAME=NUMBER".
    const char *const *levels, *const *at_most, *const *at_least;
    const char *out;
    int iterations; // of each spell of training; 0 for none
} cast_options;

// Writes nothing unless every level is reached. *levels is the caller's to free, and has an object
// for each.
stampede_status cast_levels(const cast_options *options, json_t **levels, stampede_error *error);

#endif
