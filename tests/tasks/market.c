// A test task with action masks, whose Q-values can be worked out by hand. In each tick a buyer
// takes one of the goods that are on sale, from a seller who is free. A forbidden choice pays NaN.
#include <assert.h>
#include <stampede/task.h>

struct stampede_parameters {
    STAMPEDE_PARAMETER(closing_chance, 0, 0, 1); // that nothing at all is on sale in a tick
};

STAMPEDE_SEATS(2, 1, 4);
STAMPEDE_MAX_TICKS(16);

struct stampede_senses {
    STAMPEDE_SENSE(crowd, 0, 1);
    STAMPEDE_FORBIDDEN(sold_out, goods, 3);
    STAMPEDE_SENSE_ARRAY(gossip, 2, 0, 1);
    STAMPEDE_FORBIDDEN(busy, seller, 2);
};

struct stampede_actions {
    STAMPEDE_ACTION(tip, 0.5f, 1);
    STAMPEDE_CHOICE(goods, 0, 1, 4);
    STAMPEDE_CHOICE(seller, 0, 1);
};

struct stampede_state {
    float luck, queue, crowd;
};

STAMPEDE_FUNCTION void open_stalls(const stampede_episode *episode, stampede_state *me) {
    me->luck = stampede_random(episode, 0, 0, 1);
    me->queue = stampede_random(episode, 1, 0, 1);
    me->crowd = stampede_random(episode, 2, 0, 1);
}

STAMPEDE_FUNCTION bool is_sold_out(const stampede_state *me, float goods) {
    return goods == 4 ? me->luck >= 0.25f : goods == 0 && me->luck >= 0.75f;
}

STAMPEDE_FUNCTION bool is_busy(const stampede_state *me, float seller) {
    return seller == 0 ? me->queue < 0.5f : me->queue >= 0.75f;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    open_stalls(episode, me);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    const bool closed = me->crowd < episode->parameters->closing_chance;
    senses->crowd = me->crowd;
    for (int i = 0; i < 3; i++)
        senses->sold_out[i] = (float)(closed || is_sold_out(me, (float)(i * i)));
    for (int i = 0; i < 2; i++) {
        senses->gossip[i] = stampede_random(episode, i, 0, 1);
        senses->busy[i] = (float)is_busy(me, (float)i);
    }
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const bool allowed = !is_sold_out(me, actions->goods) && !is_busy(me, actions->seller);
    assert(allowed);
    open_stalls(episode, me);
    return allowed ? actions->goods - 0.5f * actions->seller - actions->tip + 0.5f : STAMPEDE_NAN;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)me;
    (void)metrics;
    return true;
}
