// Finds the human limits under which a controller has a wanted success rate.
#ifndef HOST_CAST_SEARCH_H
#define HOST_CAST_SEARCH_H

#include "host/cast/stage.h"
#include "host/cast/wishes.h"

// How far a level's success rate may be from the wanted one.
#define CAST_TOLERANCE 0.05

// Whose reach a manner shortens, if not that of the action at a place.
enum {
    SLOW_STICKS = -1, // the continuous actions that go both ways from 0
    SLOW_ALL = -2,
};

// A way to be weak: clumsiness takes at most so much off the champion's success rate, and if it is
// slow, a short reach does the rest.
typedef struct {
    double clumsy_loss;
    bool is_slow;
    int slowed;
} manner;

typedef struct {
    actor player;
    showing shown; // on the validation episodes
} audition;

// Starts as {0}, with the first three fields set.
typedef struct {
    stage *boards;
    const cast_wishes *wishes;
    uint32_t episodes; // the most that one actor plays
    double top_rate;   // the champion's
    // The success rates of all who have played and kept the bounds, once there are any.
    bool has_rates;
    double lowest_rate, highest_rate;
} search;

// Plays all of the episodes.
stampede_status search_judge(search *self, audition *judged, stampede_error *error);
// Gives the nearest that the manner comes to the rate, by adding to the limits of `start`.
stampede_status search_level(search *self, const audition *start, manner way, double rate,
                             audition *found, stampede_error *error);
// Gives the manner that does best at this rate.
stampede_status search_manner(search *self, const audition *start, double rate, manner *best,
                              stampede_error *error);
// The one to train in: slow in all that can be, or else clumsy.
manner search_usual_manner(const search *self);

// By how much a showing passes the bounds, as shares of their values; 0 if it keeps them all by so
// many standard errors.
double search_excess(const cast_wishes *wishes, const showing *shown, double errors);
// Whether it is near the rate and clearly within the bounds.
bool search_suits(const search *self, const showing *shown, double rate);
// Whether `challenger` misses the wishes by less than `holder` or, if neither misses them, has
// clearly the higher return: it fails more narrowly.
bool search_prefers(const search *self, const showing *challenger, const showing *holder,
                    double rate);

#endif
