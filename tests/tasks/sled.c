// A test task for recordings: sleds on a windy slope, each on a rope to the next. Its parameters
// are of every sort that a fit must tell apart. RESTORES gives it a stampede_restore.
#include <stampede/task.h>

#define TICK_S 0.1f

STAMPEDE_MAX_TICKS(60);
STAMPEDE_SEATS(2, 1, 4);
STAMPEDE_TICK_SECONDS(TICK_S);

struct stampede_parameters {
    STAMPEDE_PARAMETER(drag, 0.4f, 0, 5);
    STAMPEDE_PARAMETER(push_n, 60, 0, 1000); // it counts only over the mass
    STAMPEDE_PARAMETER(mass_kg, 20, 1, 200);
    STAMPEDE_PARAMETER(rope, 0.2f, 0, 2);
    STAMPEDE_PARAMETER(top_mps, 15, 0, 50); // never reached
    STAMPEDE_INTEGER(gust_ticks, 5, 1, 40);
    STAMPEDE_SWITCH(is_icy, false); // another equation
};
struct stampede_senses {
    STAMPEDE_SENSE(at_m, -30, 30);
    STAMPEDE_SENSE(speed_mps, -8, 8);
    STAMPEDE_SENSE(flag_m, -40, 40);
};
struct stampede_actions {
    STAMPEDE_ACTION(push, -1, 1);
};
struct stampede_state {
    float at_m, speed_mps, flag;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->speed_mps = episode->seat == 0 ? 3.0f : -2.0f;
    me->flag = stampede_random(episode, 0, -10, 10);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    senses->at_m = me->at_m;
    senses->speed_mps = me->speed_mps;
    senses->flag_m = me->flag - me->at_m;
}

#ifdef RESTORES
STAMPEDE_FUNCTION void stampede_restore(const stampede_episode *episode, stampede_state *me,
                                        const stampede_senses *senses) {
    (void)episode;
    *me = (stampede_state){senses->at_m, senses->speed_mps, senses->flag_m + senses->at_m};
}
#endif

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    const stampede_state next = stampede_seat_at(episode, (episode->seat + 1) % episode->seats);
    const float slowing =
        p->drag * (p->is_icy ? (me->speed_mps > 0 ? 4.0f : -4.0f) : me->speed_mps);
    const float gust = episode->tick / p->gust_ticks % 2 == 0 ? 2.0f : -2.0f;
    me->speed_mps += TICK_S * (actions->push * p->push_n / p->mass_kg - slowing + gust +
                               p->rope * (next.at_m - me->at_m));
    me->speed_mps = stampede_clamp(me->speed_mps, -p->top_mps, p->top_mps);
    me->at_m += TICK_S * me->speed_mps;
    return -stampede_abs(me->flag - me->at_m);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return stampede_abs(me->flag - me->at_m) < 1;
}
