// What a behaviour needs around its program. The host turns its states, scripts and plans into one
// program of machine.h (host/controllers/behaviour/program.c). A decision then goes:
//
//   1. Draw the random numbers, and ask the rule bases for their commitments.
//   2. Run the program, which changes state, and gives what the scripts and formulas add to each
//      action, and some signals for each other controller.
//   3. Run those controllers that are due, and add in their shares.
#ifndef STAMPEDE_BEHAVIOUR_H
#define STAMPEDE_BEHAVIOUR_H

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

// MurmurHash3's finaliser.
STAMPEDE_FUNCTION uint32_t behaviour_scramble(uint32_t word) {
    word = (word ^ (word >> 16)) * 0x85ebca6bU;
    word = (word ^ (word >> 13)) * 0xc2b2ae35U;
    return word ^ (word >> 16);
}

// Gives the next seed. Memory starts as zeros for everyone, so it is what characters sense that
// sets them apart. For given senses this is a generator of full period, so two seeds that differ
// never meet. Devices differ in the bits of a NaN, and in denormals, so those count as 0.
STAMPEDE_FUNCTION lane_float behaviour_stir(lane_float seed, const lane_float *senses, int count) {
    uint32_t hashes[LANES] = {0U};
    for (int sense = 0; sense < count; sense++) {
        const lane_row row = {senses[sense]};
        FOR_LANES(lane) {
            const uint32_t bits = stampede_float_bits(row.of[lane]);
            const bool plain = (bits & 0x7fffffffU) - 0x00800000U < 0x7f000000U;
            hashes[lane] =
                (hashes[lane] ^ (hashes[lane] >> 15) ^ (plain ? bits : 0U)) * 0x9e3779b1U;
        }
    }
    lane_row row = {lane_clamp(seed, 0.0f, 16777215.0f)};
    FOR_LANES(lane) {
        const uint32_t next =
            (uint32_t)(int)row.of[lane] * 0xfd43fdU + (behaviour_scramble(hashes[lane]) | 1U);
        row.of[lane] = (float)(int)(next & 0xffffffU);
    }
    return row.all;
}

// Uniform in [0, 1). `seed` has been stirred.
STAMPEDE_FUNCTION lane_float behaviour_draw_at(lane_float seed, int index) {
    lane_row row = {seed};
    FOR_LANES(lane) {
        const uint32_t word = (uint32_t)(int)row.of[lane] + (uint32_t)(index + 1) * 0x9e3779b9U;
        row.of[lane] = (float)(int)(behaviour_scramble(word) >> 8) * 0x1p-24f;
    }
    return row.all;
}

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
