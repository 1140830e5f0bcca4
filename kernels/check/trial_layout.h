// What host/trial and the task that it wraps round the user's (trial_*.h) agree on.
#ifndef STAMPEDE_TRIAL_LAYOUT_H
#define STAMPEDE_TRIAL_LAYOUT_H

// What went wrong. Each has a site, which is a token of the task unless it says otherwise.
enum {
    STAMPEDE_FAULT_NONE,
    STAMPEDE_FAULT_INDEX, // with the index and the count
    STAMPEDE_FAULT_SEAT,  // likewise, but the site is a line
    STAMPEDE_FAULT_PROP,  // likewise
    STAMPEDE_FAULT_POINTER,
    STAMPEDE_FAULT_BYTES, // with their number, and how many there is room for
    STAMPEDE_FAULT_DIVISOR,
    STAMPEDE_FAULT_ASSERT,
    STAMPEDE_FAULT_LOOP,
    STAMPEDE_FAULT_NAN, // the site is a sense's number
};

// The turns that the loops of one call may take.
#define STAMPEDE_MOST_TURNS 10000000

// The wrapping task's metrics: the episode's earliest fault, three for each sense, and then a
// STAMPEDE_SIGHT_ for each seat.
enum {
    STAMPEDE_TOLD_FAULT,
    STAMPEDE_TOLD_SITE,
    STAMPEDE_TOLD_INDEX,
    STAMPEDE_TOLD_COUNT,
    STAMPEDE_TOLD_TICK,
    STAMPEDE_TOLD_PHASE,
    STAMPEDE_TOLD_OWNER,     // a seat or, in a prop's phases, a prop
    STAMPEDE_TOLD_IS_RANDOM, // whether random actions took the controllers' place
    STAMPEDE_TOLD_LOOKS,     // how often the learner's seats sensed
    STAMPEDE_TOLD_STAKES,    // the sizes of their rewards, summed
    STAMPEDE_TOLD_SENSES,    // [sense][least, most, times outside its range]
};

// Where any of the senses that a seat's controller reads was not 0.
enum {
    STAMPEDE_SIGHT_NOWHERE,
    STAMPEDE_SIGHT_ELSEWHERE,
    STAMPEDE_SIGHT_OWN,
};

#endif
