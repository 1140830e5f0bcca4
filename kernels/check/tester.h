// The player with which `stampede check` tries a task: it holds random actions for a while, and
// favours zero and the limits, where faults lie. Its one value is the episode's number.
#ifndef STAMPEDE_TESTER_H
#define STAMPEDE_TESTER_H

#include "../base/lanes.h"
#include "../controllers/ports.h"
#include "../engine/launch.h"

// Its memory.
enum {
    TESTER_WAIT, // decisions until it draws again
    TESTER_DRAW, // a whole number, from which all its actions follow
    TESTER_MEMORY,
};

// The senses stir each draw, so seats differ, and so would a device whose senses did.
STAMPEDE_FUNCTION void tester_advance(lane_float episode, lane_float senses, lane_row *memory) {
    lane_row number, stir, waits, draws;
    number.all = episode;
    stir.all = senses;
    FOR_LANES(lane) {
        const float wait = memory[TESTER_WAIT].of[lane];
        const float old = memory[TESTER_DRAW].of[lane];
        const uint32_t draw = digest_float(
            digest_float(digest_float(DIGEST_START, number.of[lane]), old), stir.of[lane]);
        const float longest = (float)(1 << ((int)number.of[lane] * 3 + 4) % 8);
        waits.of[lane] = wait >= 1.0f ? wait - 1.0f : longest * (float)(draw & 255U) / 256.0f;
        draws.of[lane] = wait >= 1.0f ? old : (float)(draw >> 8);
    }
    memory[TESTER_WAIT] = waits;
    memory[TESTER_DRAW] = draws;
}

// Episodes 1, 2 and 3 keep every action at zero, at its most and at its least.
STAMPEDE_FUNCTION lane_float tester_action(lane_float episode, const lane_row *memory, int action,
                                           float low, float high) {
    lane_row number, chosen;
    number.all = episode;
    FOR_LANES(lane) {
        const uint32_t word = digest_float(digest_float(DIGEST_START, memory[TESTER_DRAW].of[lane]),
                                           (float)action + 0.37f);
        const float n = number.of[lane];
        const float way = n >= 1.0f && n <= 3.0f ? n : (float)(word & 7U);
        const float any = low + (high - low) * (float)(word >> 8) * 0x1p-24f;
        chosen.of[lane] = way == 1.0f ? 0.0f : way == 2.0f ? high : way == 3.0f ? low : any;
    }
    return chosen.all;
}

#endif
