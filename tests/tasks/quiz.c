// A zero-sum test task of a few ticks. Each seat answers a cue, and wins by beating the other side.
// Odd seats have to answer the opposite, which a controller learns only by sitting in one.
#include <stampede/task.h>

STAMPEDE_SEATS(2, 1, 5);
STAMPEDE_MAX_TICKS(4);

struct stampede_senses {
    STAMPEDE_SENSE(cue, -1, 1);
    STAMPEDE_SENSE(sign, -1, 1);
    STAMPEDE_SENSE(even_cue, -1, 1); // these two are set only for such seats
    STAMPEDE_SENSE(odd_cue, -1, 1);
};

struct stampede_actions {
    STAMPEDE_CHOICE(answer, -1, 1);
};

struct stampede_state {
    float cue, score;
};

STAMPEDE_FUNCTION float sign_of(const stampede_episode *episode) {
    return episode->seat % 2 == 0 ? 1.0f : -1.0f;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->cue = stampede_random(episode, 0, 0, 1) < 0.5f ? -1.0f : 1.0f;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->cue = me->cue;
    senses->sign = sign_of(episode);
    senses->even_cue = senses->sign > 0 ? me->cue : 0;
    senses->odd_cue = senses->sign < 0 ? me->cue : 0;
}

// The last tick only pays out.
STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    if (episode->tick + 1 < episode->max_ticks) {
        me->score += (float)(actions->answer == sign_of(episode) * me->cue);
        stampede_reset(episode, me);
        return 0;
    }
    float lead = 0;
    for (int seat = 0; seat < episode->seats; seat++)
        lead += me->score - stampede_seat_at(episode, seat).score;
    stampede_end(episode);
    return lead;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)metrics;
    bool wins = true;
    for (int seat = 0; seat < episode->seats; seat++)
        wins &= seat % 2 == episode->seat % 2 || me->score > stampede_seat_at(episode, seat).score;
    return wins;
}
