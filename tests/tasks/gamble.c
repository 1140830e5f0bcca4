// A test task of one tick, whose styles are three of its actions. The mean return is highest, at 1,
// with full skill, the third gear and no risk. Risk lowers the mean, and adds far more luck.
#include <stampede/task.h>

struct stampede_parameters {
    STAMPEDE_PARAMETER(luck, 0, 0, 100);
    STAMPEDE_PARAMETER(luck_above, -1, -1, 1); // with less skill than this, there is none
    STAMPEDE_PARAMETER(blur, 0, 0, 1);         // noise on the metric `across`
    STAMPEDE_PARAMETER(bonus, 0, 0, 100);
    STAMPEDE_PARAMETER(nan_above, 2, 0, 2); // of risk
};

STAMPEDE_MAX_TICKS(1);

struct stampede_senses {
    STAMPEDE_SENSE(nothing, -1, 1);
};

struct stampede_actions {
    STAMPEDE_ACTION(x, 0, 1);
    STAMPEDE_ACTION(y, 0, 1);
    STAMPEDE_ACTION(skill, 0, 1);
    STAMPEDE_ACTION(risk, 0, 1);
    STAMPEDE_CHOICE(gear, 10, 20, 30, 40);
};

struct stampede_metrics {
    STAMPEDE_METRIC(across);
    STAMPEDE_METRIC(up);
    STAMPEDE_METRIC(daring);
    STAMPEDE_METRIC(masters_x); // only with nearly full skill
};

struct stampede_state {
    float x, y, skill, risk, blurred_x;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    (void)episode;
    me->skill = 0;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    (void)me;
    senses->nothing = 0;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    me->x = actions->x;
    me->y = actions->y;
    me->skill = actions->skill;
    me->risk = actions->risk;
    me->blurred_x = me->x + p->blur * stampede_random(episode, 0, -1, 1);
    // The phase gives each individual luck of its own, though all play the same episodes.
    const float turn = stampede_random(episode, 1, 0, 2 * STAMPEDE_PI) + 1000 * (me->x + me->y);
    const float luck = me->skill > p->luck_above ? p->luck * stampede_cos(turn) : 0;
    const float mean = me->skill - 0.5f * me->risk - 0.01f * stampede_abs(actions->gear - 30);
    return me->risk > p->nan_above ? stampede_sqrt(-me->risk) : p->bonus + mean + me->risk * luck;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    metrics->across = me->blurred_x;
    metrics->up = me->y;
    metrics->daring = me->risk;
    if (me->skill > 0.95f)
        metrics->masters_x = me->x;
    return me->skill > 0.5f;
}
