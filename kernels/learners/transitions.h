// The layouts of a Q-network's traces and transition buffer. A row is the network's inputs, then
// these.
#ifndef STAMPEDE_TRANSITIONS_H
#define STAMPEDE_TRANSITIONS_H

#include "../base/dialect.h"

enum {
    ROW_CHOICE,   // NO_CHOICE in the last look of an episode that timed out
    ROW_REWARD,   // until the row that follows: in a trace the next, and in the buffer ROW_AHEAD on
    ROW_DISCOUNT, // of that row's value; in the buffer, 0 if the episode ends first
    ROW_AHEAD,
    ROW_EXTRAS,
};

#define ROW_FLOATS (INPUTS + ROW_EXTRAS) // in a kernel, whose glue defines INPUTS
#define NO_CHOICE (-1.0f)

// A trace is one seat's episode: the count of its rows, as an integer in a float's bits, then a
// ring that keeps the last so many.
#define TRACE_FLOATS(rows, row_floats) (1 + (size_t)(rows) * (row_floats))

// One place in a network's batch.
typedef struct {
    uint32_t row, next_row; // in the buffer
    int32_t next_choice;
    float next_value;
    float squared_errors; // summed over an iteration's updates
    uint32_t errors;
} drawn_transition;

// What a network's random numbers are for.
enum {
    DRAW_WEIGHT,
    DRAW_SAMPLE,
};

#endif
