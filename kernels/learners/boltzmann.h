// Exploration: a draw among choices, in which the better ones are likelier.
#ifndef STAMPEDE_BOLTZMANN_H
#define STAMPEDE_BOLTZMANN_H

#include "../base/random.h"

// Turns values, of which `most` is the highest, into e^(value / temperature) up to a factor, and
// gives their sum.
STAMPEDE_FUNCTION float boltzmann_weigh(float *values, int count, float most, float temperature) {
    const float coldness = 1.0f / temperature;
    float total = 0.0f;
    STAMPEDE_FOR(choice, count) {
        values[choice] =
            stampede_exp(stampede_clamp((values[choice] - most) * coldness, -60.0f, 0.0f));
        total += values[choice];
    }
    return total;
}

// Takes the weight from forbidden choices, and gives the new sum.
STAMPEDE_FUNCTION float weights_forbid(float *weights, const bool *forbidden, int count) {
    float total = 0.0f;
    STAMPEDE_FOR(choice, count) {
        weights[choice] = forbidden[choice] ? 0.0f : weights[choice];
        total += weights[choice];
    }
    return total;
}

// Draws a choice by its weight, with `uniform` in [0, 1). One with no weight is never drawn.
STAMPEDE_FUNCTION int draw_by_weight(const float *weights, int count, float total, float uniform) {
    const float mark = uniform * total;
    float below = 0.0f;
    int drawn = 0;
    STAMPEDE_FOR(choice, count) {
        drawn = (weights[choice] > 0.0f) & (below <= mark) ? choice : drawn;
        below += weights[choice];
    }
    return drawn;
}

// With the chance `random_share`, any allowed choice is as likely as another.
STAMPEDE_FUNCTION int draw_or_stray(float *weights, const bool *forbidden, int count, float total,
                                    float random_share, float uniform) {
    int allowed = 0;
    STAMPEDE_FOR(choice, count) {
        allowed += forbidden[choice] ? 0 : 1;
    }
    STAMPEDE_FOR(choice, count) {
        if (random_share > 0.0f && !forbidden[choice])
            weights[choice] = stampede_fma(weights[choice], 1.0f - random_share,
                                           total * (random_share / (float)allowed));
    }
    return draw_by_weight(weights, count, total, uniform);
}

// The thesis's rule, as weights: choices that were never tried come first, and then those whose
// probability exceeds their share of the visits, by how much it does. Gives the new sum.
STAMPEDE_FUNCTION float favour_neglected(float *weights, const float *visits, const bool *forbidden,
                                         int count, float total) {
    float all_visits = 0.0f;
    bool any_untried = false;
    STAMPEDE_FOR(choice, count) {
        all_visits += forbidden[choice] ? 0.0f : visits[choice];
        any_untried |= !forbidden[choice] & (visits[choice] == 0.0f);
    }
    bool any_neglected = false;
    STAMPEDE_FOR(choice, count) {
        any_neglected |= weights[choice] / total > visits[choice] / all_visits;
    }
    if (!any_untried && !any_neglected)
        return total;
    float sum = 0.0f;
    STAMPEDE_FOR(choice, count) {
        weights[choice] =
            any_untried ? (!forbidden[choice] & (visits[choice] == 0.0f) ? 1.0f : 0.0f)
                        : stampede_max(weights[choice] / total - visits[choice] / all_visits, 0.0f);
        sum += weights[choice];
    }
    return sum;
}

#endif
