// `eval` with several controllers, which meet seat by seat.
#ifndef HOST_TRAIN_EVAL_CONTEST_H
#define HOST_TRAIN_EVAL_CONTEST_H

#include <stampede/train.h>

#include "host/engine/scenario.h"

// A seat wins if it succeeds and some other does not, and loses if it is the other way round.
typedef struct {
    const char *controller;
    uint64_t wins, draws, losses;
} seat_record;

// Starts as {0}, but for the first two.
typedef struct {
    const char *const *controllers; // the first is the one that is judged
    int count;
    arena pool;
    const char **settings; // null-ended: with these, another command seats them the same way
    size_t setting_count;
    int seats;
    seat_record records[MAX_SEATS];
} contest;

// Gives the settings with one more, which makes the other controllers the opponents.
stampede_status contest_settings(contest *self, const char *const **settings,
                                 stampede_error *error);
// With a controller for each seat, they sit in order. Otherwise the first keeps its own seats.
stampede_status contest_seat(contest *self, scenario *world, stampede_error *error);
// `successes` has a bit for each seat.
void contest_add(contest *self, uint64_t successes);

#endif
