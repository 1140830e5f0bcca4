// Random numbers whose state is one word of a character's memory, so that a game has the same.
#ifndef STAMPEDE_DICE_H
#define STAMPEDE_DICE_H

#include "ports.h"

#define DICE_LARGEST 16777215.0f // a seed is a whole number

// MurmurHash3's finaliser.
STAMPEDE_FUNCTION uint32_t dice_scramble(uint32_t word) {
    word = (word ^ (word >> 16)) * 0x85ebca6bU;
    word = (word ^ (word >> 13)) * 0xc2b2ae35U;
    return word ^ (word >> 16);
}

// Gives the next seed. Memory starts as zeros for everyone, so it is what characters sense that
// sets them apart. For given senses this is a generator of full period, so two seeds that differ
// never meet. Devices differ in the bits of a NaN, and in denormals, so those count as 0.
STAMPEDE_FUNCTION lane_float dice_stir(lane_float seed, const lane_float *senses, int count) {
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
    lane_row row = {lane_clamp(seed, 0.0f, DICE_LARGEST)};
    FOR_LANES(lane) {
        const uint32_t next =
            (uint32_t)(int)row.of[lane] * 0xfd43fdU + (dice_scramble(hashes[lane]) | 1U);
        row.of[lane] = (float)(int)(next & 0xffffffU);
    }
    return row.all;
}

// Uniform in [0, 1). `seed` has been stirred.
STAMPEDE_FUNCTION lane_float dice_draw(lane_float seed, int index) {
    lane_row row = {seed};
    FOR_LANES(lane) {
        const uint32_t word = (uint32_t)(int)row.of[lane] + (uint32_t)(index + 1) * 0x9e3779b9U;
        row.of[lane] = (float)(int)(dice_scramble(word) >> 8) * 0x1p-24f;
    }
    return row.all;
}

#endif
