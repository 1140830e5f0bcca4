// What a behaviour needs around its program. The host turns its states, scripts and plans into one
// program of machine.h (host/controllers/behaviour/program.c). A decision then goes:
//
//   1. Draw the random numbers, and ask the rule bases for their commitments.
//   2. Run the program, which changes state, and gives what the scripts and formulas add to each
//      action, and some signals for each other controller.
//   3. Run those controllers that are due, and add in their shares.
#ifndef STAMPEDE_BEHAVIOUR_H
#define STAMPEDE_BEHAVIOUR_H

#include "dice.h"
#include "machine.h"

// A character's memory. The other controllers' follows the program's.
enum {
    BEHAVIOUR_SEED,  // a whole number below 2^24
    BEHAVIOUR_STATE, // the innermost that acts, counted from 1; the first word of the program's
};

// What another controller is for.
enum {
    BEHAVIOUR_COMMITS, // its actions are inputs of the program
    BEHAVIOUR_ACTS,
    BEHAVIOUR_HOLDS, // it acts, and its last actions follow its memory
};

// The signals to one that acts.
enum {
    BEHAVIOUR_DUE,    // it decides now
    BEHAVIOUR_FRESH,  // its state has just been entered, so its memory starts again
    BEHAVIOUR_SHARES, // from here on, how much of each of its actions counts
};

enum {
    BEHAVIOUR_MOST_PARTS = 64,
    BEHAVIOUR_MOST_SIGNALS = 2048, // inputs of the program, and outputs
};

// Whether the signal is on in any lane.
STAMPEDE_FUNCTION bool behaviour_any(lane_float signal) {
    const lane_row row = {signal};
    uint32_t bits = 0U;
    STAMPEDE_FOR(lane, LANES) {
        bits |= stampede_float_bits(row.of[lane]);
    }
    return bits != 0U;
}

// A sum starts from -0, so a share of 1 gives the action's very bits.
STAMPEDE_FUNCTION lane_float behaviour_mix(lane_float sum, lane_float share, lane_float action) {
    return share > lane_all(0.0f) ? lane_fma(share, action, sum) : sum;
}

#endif
