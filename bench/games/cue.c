// A lamp shows a cue in the first tick, and 50 ticks later the seat is asked what it was. Without
// memory it is right half of the time.
#include <stampede/task.h>

#define ASKED_AT 50

STAMPEDE_MAX_TICKS(ASKED_AT + 1);

struct stampede_senses {
    STAMPEDE_SENSE(lamp, -1, 1); // 0 while it is dark
    STAMPEDE_SENSE(asked, 0, 1);
    STAMPEDE_SENSE(noise, -1, 1);
};
struct stampede_actions {
    STAMPEDE_CHOICE(answer, -1, 1);
};
struct stampede_state {
    float cue;
    bool right;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->cue = stampede_random(episode, 0, 0, 1) < 0.5f ? -1.0f : 1.0f;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->lamp = episode->tick == 0 ? me->cue : 0.0f;
    senses->asked = episode->tick == ASKED_AT ? 1.0f : 0.0f;
    senses->noise = stampede_random(episode, 0, -1, 1);
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    if (episode->tick < ASKED_AT)
        return 0;
    stampede_end(episode);
    me->right = actions->answer == me->cue;
    return me->right ? 1.0f : 0.0f;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return me->right;
}
