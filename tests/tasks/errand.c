// A test task for policy gradients, with a range, two choices, and every way to end. Each seat is
// paid for a push and a gear that follow its cue; odd seats want the opposite gear. A seat may by
// chance end, or wait two ticks for a parcel and then end.
#include <stampede/task.h>

STAMPEDE_MAX_TICKS(11);
STAMPEDE_SEATS(2, 1, 8);

struct stampede_parameters {
    STAMPEDE_PARAMETER(pay, 1, 0, 1e28f);
    STAMPEDE_PARAMETER(spoilt, 0, 0, 1); // the chance that a reward is NaN
};

struct stampede_senses {
    STAMPEDE_SENSE(tick, 0, 16);
    STAMPEDE_SENSE(cue, -1, 1);
    STAMPEDE_SENSE(side, -1, 1);
};

struct stampede_actions {
    STAMPEDE_CHOICE(gear, -1, 0, 1);
    STAMPEDE_ACTION(push, -2, 2);
    STAMPEDE_CHOICE(horn, 0, 5);
};

struct stampede_state {
    float cue, mistakes;
    int waited;
    bool waits;
};

STAMPEDE_FUNCTION float side_of(const stampede_episode *episode) {
    return episode->seat % 2 == 0 ? 1.0f : -1.0f;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->cue = stampede_random(episode, 0, 0.0f, 1.0f) < 0.5f ? -0.5f : 0.75f;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->tick = (float)episode->tick;
    senses->cue = me->cue;
    senses->side = side_of(episode);
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    if (me->waits) {
        if (++me->waited == 2)
            stampede_end(episode);
        return 0.25f;
    }
    const float luck = stampede_random(episode, 0, 0.0f, 1.0f);
    me->waits = luck < 0.05f;
    if (me->waits)
        stampede_wait(episode);
    if (luck > 0.95f)
        stampede_end(episode);
    const float wrong_gear = actions->gear * side_of(episode) * me->cue > 0.0f ? 0.0f : 1.0f;
    const float cost = stampede_abs(actions->push - me->cue) + wrong_gear + 0.1f * actions->horn;
    me->mistakes += cost > 0.25f ? 1.0f : 0.0f;
    if (stampede_random(episode, 1, 0.0f, 1.0f) < episode->parameters->spoilt)
        return stampede_sqrt(-1.0f - cost);
    return episode->parameters->pay * (1.0f - cost);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return me->mistakes == 0.0f;
}
