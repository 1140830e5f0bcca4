// What every controller does at its edges: scaling senses on the way in, and turning numbers into
// legal actions on the way out. No NaN passes either edge.
#ifndef STAMPEDE_PORTS_H
#define STAMPEDE_PORTS_H

#include "precise.h"

#include "../base/lanes.h"

// Maps [low, high] to [-1, 1], clamped. NaN counts as low.
STAMPEDE_FUNCTION lane_float sense_scaled(lane_float sense, float low, float high) {
    const lane_float above_low = lane_clamp(sense, low, high) - low;
    return lane_fma(above_low, lane_all(2.0f / (high - low)), lane_all(-1.0f));
}

// 1 if the sense has reached a bin's edge, else 0. Their sum over the edges is its bin's number.
STAMPEDE_FUNCTION lane_float sense_reaches(lane_float sense, float edge) {
    return sense >= lane_all(edge) ? lane_all(1.0f) : lane_all(0.0f);
}

// Maps [-1, 1] to [low, high], clamped.
STAMPEDE_FUNCTION lane_float action_scaled(lane_float output, float low, float high) {
    const lane_float action = lane_fma(output + 1.0f, lane_all(0.5f * (high - low)), lane_all(low));
    return lane_clamp(action, low, high);
}

// Takes `choice` where its score beats the best so far, so a tie goes to the choice offered first.
STAMPEDE_FUNCTION void action_offer(lane_float *action, lane_float *best_score, float choice,
                                    lane_float score) {
    *action = score > *best_score ? lane_all(choice) : *action;
    *best_score = lane_max(score, *best_score);
}

// A mask has a flag for each of an action's choices, and forbids those whose flag is above this.
// Scaled as a network's input, such a flag is above 0.
#define ACTION_FORBIDDEN 0.5f

// The search for the best choice that a mask allows.
typedef struct {
    lane_float choice, score;
    lane_float found; // 1 once a choice has been allowed
} action_search;

// `otherwise` stands if every choice is forbidden.
STAMPEDE_FUNCTION action_search action_search_start(lane_float otherwise) {
    const action_search search = {otherwise, lane_all(0.0f), lane_all(0.0f)};
    return search;
}

// As action_offer, unless the flag forbids the choice.
STAMPEDE_FUNCTION void action_search_offer(action_search *search, float choice, lane_float score,
                                           lane_float flag) {
    const lane_float better = score > search->score ? lane_all(1.0f) : 1.0f - search->found;
    const lane_float takes = flag > lane_all(ACTION_FORBIDDEN) ? lane_all(0.0f) : better;
    search->choice = takes > lane_all(0.0f) ? lane_all(choice) : search->choice;
    search->score = takes > lane_all(0.0f) ? score : search->score;
    search->found = lane_max(search->found, takes);
}

// The score that makes a search find the allowed choice nearest to `wanted`.
STAMPEDE_FUNCTION lane_float action_nearness(lane_float wanted, float choice) {
    return lane_min(wanted - choice, choice - wanted);
}

// Takes `choice` where `wanted` is nearer to it than to the choice below. Offered in rising order,
// this finds the nearest choice; a tie goes to the lower.
STAMPEDE_FUNCTION lane_float action_nearest(lane_float action, lane_float wanted, float below,
                                            float choice) {
    return wanted > lane_all(0.5f * below + 0.5f * choice) ? lane_all(choice) : action;
}

#endif
