// Human limits, which any kind of controller may have. A decision then goes:
//
//   1. human_roll moves the noise on, and human_sense blurs each sense.
//   2. The kind decides.
//   3. Each action waits in a queue (human_delay), and then passes human_range or human_hold.
//   4. human_end.
//
// A game's saved words may be anything, so none is trusted. host/export/human.cs repeats this file.
#ifndef STAMPEDE_HUMAN_H
#define STAMPEDE_HUMAN_H

#include "dice.h"

// The settings, as a file holds them. Times are counted in decisions.
enum {
    HUMAN_DELAY,
    HUMAN_HOLD,
    HUMAN_SENSE_NOISE, // these two are deviations, as shares of a range
    HUMAN_ACTION_NOISE,
    HUMAN_STRIDE, // the share of its range that an action may cross in a decision
    HUMAN_DRIFT,  // the share of the way from one draw of the noise to the next, likewise
    HUMAN_REACH,  // from here on, the share of each action's range that is used
};

// The state follows the kind's own memory. It is these words and a queue for each action,
enum {
    HUMAN_GOAL, // what it is holding
    HUMAN_WAIT, // decisions until that may change
    HUMAN_HAND, // how far a continuous action has come toward its goal
    HUMAN_QUEUE,
};

// and then these, its mind.
enum {
    HUMAN_BEGUN, // 1 after the first decision
    HUMAN_PHASE, // of the noise, between the two seeds
    HUMAN_LAST_SEED,
    HUMAN_SEED,
    HUMAN_MIND_WORDS,
};

#define HUMAN_MOST_DECISIONS 1000000.0f // of a delay or a hold
#define HUMAN_FREE_STRIDE 2.0f          // no rounding makes this a limit

STAMPEDE_FUNCTION void human_roll(lane_row *mind, const lane_float *senses, int count,
                                  lane_float drift) {
    const lane_float begun = mind[HUMAN_BEGUN].all, seed = mind[HUMAN_SEED].all;
    const lane_float fresh = dice_stir(seed, senses, count);
    const lane_float phase = begun > lane_all(0.0f)
                                 ? lane_clamp(mind[HUMAN_PHASE].all, 0.0f, 1.0f) + drift
                                 : lane_all(1.0f);
    const lane_float older = begun > lane_all(0.0f) ? seed : DICE_LARGEST - fresh;
    mind[HUMAN_LAST_SEED].all =
        lane_clamp(phase < lane_all(1.0f) ? mind[HUMAN_LAST_SEED].all : older, 0.0f, DICE_LARGEST);
    mind[HUMAN_SEED].all = phase < lane_all(1.0f) ? lane_clamp(seed, 0.0f, DICE_LARGEST) : fresh;
    mind[HUMAN_PHASE].all = phase < lane_all(1.0f) ? phase : lane_all(0.0f);
}

// Adds noise, whose deviation is about `size`. It fades from one uniform draw to the next, so a
// character misjudges for a while, and does not tremble. Senses are numbered before actions.
STAMPEDE_FUNCTION lane_float human_blur(const lane_row *mind, int number, lane_float value,
                                        lane_float size) {
    const lane_float come = mind[HUMAN_PHASE].all, left = 1.0f - come;
    const lane_float last = dice_draw(mind[HUMAN_LAST_SEED].all, number) - 0.5f;
    const lane_float next = dice_draw(mind[HUMAN_SEED].all, number) - 0.5f;
    const lane_float faded = lane_fma(last, 1.0f - come * come, next * (1.0f - left * left));
    return lane_fma(faded, 3.35f * size, value);
}

STAMPEDE_FUNCTION lane_float human_rounded(lane_float value) {
    return (value + STAMPEDE_ROUNDER_) - STAMPEDE_ROUNDER_;
}

// A whole number stays whole, since it may be a count or a flag that a rule compares exactly. A
// sense outside its range is left alone.
STAMPEDE_FUNCTION lane_float human_sense(const lane_row *mind, int number, lane_float sense,
                                         float low, float high, lane_float noise) {
    const lane_float blurred = human_blur(mind, number, sense, noise * (high - low));
    const lane_float part = human_rounded(sense) - sense;
    const lane_float seen =
        lane_max(part, -part) < lane_all(1.0e-30f) ? human_rounded(blurred) : blurred;
    return lane_clamp(sense, low, high) == sense ? lane_clamp(seen, low, high) : sense;
}

// Gives what was wanted `delay` decisions ago, which is at most `room`. The first decision fills
// the queue, as if the character had looked at the start for a while.
STAMPEDE_FUNCTION lane_float human_delay(const lane_row *mind, lane_row *words, int room,
                                         lane_float delay, lane_float wanted) {
    lane_float late = wanted, newer = wanted;
    for (int age = 0; age < room; age++) {
        const lane_float older =
            mind[HUMAN_BEGUN].all > lane_all(0.0f) ? words[HUMAN_QUEUE + age].all : wanted;
        words[HUMAN_QUEUE + age].all = newer;
        late = delay > lane_all((float)age) ? older : late;
        newer = older;
    }
    return late;
}

// Gives the goal, which changes at most once in `hold` decisions.
STAMPEDE_FUNCTION lane_float human_hold(const lane_row *mind, lane_row *words, lane_float hold,
                                        lane_float wanted) {
    const lane_float begun = mind[HUMAN_BEGUN].all, old = words[HUMAN_GOAL].all;
    const lane_float wait = lane_max(lane_min(words[HUMAN_WAIT].all, hold) - 1.0f, lane_all(0.0f));
    const lane_float next = wait > lane_all(0.0f) ? old : wanted;
    words[HUMAN_GOAL].all = begun > lane_all(0.0f) ? next : wanted;
    words[HUMAN_WAIT].all = begun > lane_all(0.0f) ? (next == old ? wait : hold) : hold;
    return words[HUMAN_GOAL].all;
}

// A choice stands only if it is one of the action's, and its mask allows it now. So each is offered
// in turn, to an action that starts as the kind's present choice.
STAMPEDE_FUNCTION lane_float human_offer(lane_float action, lane_float goal, float choice,
                                         lane_float flag) {
    const lane_float allowed = flag > lane_all(ACTION_FORBIDDEN) ? action : lane_all(choice);
    return goal == lane_all(choice) ? allowed : action;
}

// The way of a continuous action, from the end of its queue. `number` is that of its noise.
STAMPEDE_FUNCTION lane_float human_range(const lane_row *mind, lane_row *words,
                                         const lane_float *settings, lane_float reach, int number,
                                         lane_float late, float low, float high) {
    const float rest = stampede_clamp(0.0f, low, high);
    const lane_float shaken =
        human_blur(mind, number, late, settings[HUMAN_ACTION_NOISE] * (high - low));
    const lane_float wanted =
        lane_min(lane_max(shaken, lane_fma(1.0f - reach, lane_all(rest - low), lane_all(low))),
                 lane_fma(1.0f - reach, lane_all(rest - high), lane_all(high)));
    const lane_float goal =
        lane_clamp(human_hold(mind, words, settings[HUMAN_HOLD], wanted), low, high);
    const lane_float hand = mind[HUMAN_BEGUN].all > lane_all(0.0f)
                                ? lane_clamp(words[HUMAN_HAND].all, low, high)
                                : goal;
    const lane_float stride = settings[HUMAN_STRIDE] * (high - low);
    words[HUMAN_HAND].all = lane_min(lane_max(goal, hand - stride), hand + stride);
    return words[HUMAN_HAND].all;
}

STAMPEDE_FUNCTION void human_end(lane_row *mind) {
    mind[HUMAN_BEGUN].all = lane_all(1.0f);
}

// Whether a file's settings, for so many actions, are in their ranges.
#ifndef __OPENCL_VERSION__
STAMPEDE_FUNCTION bool human_is_sound(const float *settings, int actions) {
    bool sound = true;
    for (int i = 0; sound && i < HUMAN_REACH + actions; i++) {
        const float most = i <= HUMAN_HOLD     ? HUMAN_MOST_DECISIONS
                           : i == HUMAN_STRIDE ? HUMAN_FREE_STRIDE
                                               : 1.0f;
        sound = settings[i] >= 0.0f && settings[i] <= most &&
                (i > HUMAN_HOLD || settings[i] == (float)(int)settings[i]);
    }
    return sound;
}

// The words of its state.
STAMPEDE_FUNCTION int human_words(const float *settings, int actions) {
    return actions * (HUMAN_QUEUE + (int)settings[HUMAN_DELAY]) + HUMAN_MIND_WORDS;
}
#endif

#endif
