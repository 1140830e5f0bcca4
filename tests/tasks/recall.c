// A test task that needs memory. Two lamps light for one tick each, and after a wait of random
// length the seat is asked about one of them. With no memory, it is right half of the time.
#include <stampede/task.h>

STAMPEDE_MAX_TICKS(32);

struct stampede_senses {
    STAMPEDE_SENSE(first_lamp, -1, 1); // 0 while it is dark
    STAMPEDE_SENSE(second_lamp, -1, 1);
    STAMPEDE_SENSE(question, -1, 1); // -1 about the first lamp, 1 about the second, or 0
};

struct stampede_actions {
    STAMPEDE_CHOICE(answer, -1, 1);
};

struct stampede_state {
    float first, second, question;
    int asked_at;
    bool right;
};

STAMPEDE_FUNCTION float coin(const stampede_episode *episode, int index) {
    return stampede_random(episode, index, 0.0f, 1.0f) < 0.5f ? -1.0f : 1.0f;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->first = coin(episode, 0);
    me->second = coin(episode, 1);
    me->question = coin(episode, 2);
    me->asked_at = (int)stampede_random(episode, 3, 10.0f, 30.0f);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->first_lamp = episode->tick == 0 ? me->first : 0.0f;
    senses->second_lamp = episode->tick == 3 ? me->second : 0.0f;
    senses->question = episode->tick == me->asked_at ? me->question : 0.0f;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    if (episode->tick < me->asked_at)
        return 0.0f;
    stampede_end(episode);
    me->right = actions->answer == (me->question < 0.0f ? me->first : me->second);
    return me->right ? 1.0f : 0.0f;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return me->right;
}
