// A test task that uses all of the interface: many seats that see each other, moving props, a grid,
// a table, arrays of senses and actions, random numbers in every phase, and a state of mixed types.
// Animals graze their way east across rough ground, and are bumped by each other and by rocks.
#include <stampede/task.h>

#define ROCKS 6
enum {
    AXES = 2
};

struct stampede_parameters {
    STAMPEDE_PARAMETER(goal_m, 12, 1, 100);
    STAMPEDE_INTEGER(most_bumps, 20, 1, 100);
    STAMPEDE_SWITCH(windy, true);
    STAMPEDE_GRID(roughness);
};

STAMPEDE_SEATS(5, 1, 40);
STAMPEDE_PROPS(ROCKS);
STAMPEDE_MAX_TICKS(60);
STAMPEDE_TICK_SECONDS(1.0f / 4);

struct stampede_senses {
    STAMPEDE_SENSE(left_m, 0, goal_m);
    STAMPEDE_SENSE_ARRAY(nearest_m, AXES, -5, 5);
    STAMPEDE_SENSE(bearing, -STAMPEDE_PI, STAMPEDE_PI);
};

struct stampede_actions {
    STAMPEDE_ACTION_ARRAY(stride_m, AXES, -0.2f, 0.6f);
    STAMPEDE_CHOICE(gait, 0, 1, 2);
};

struct stampede_metrics {
    STAMPEDE_METRIC(bumps);
    STAMPEDE_METRIC(arrival_tick);
};

typedef struct {
    float x, y;
} point;

struct stampede_state {
    point at;
    int bumps, arrival_tick;
    bool arrived;
};

struct stampede_prop {
    point at;
};

STAMPEDE_TABLE float gait_speeds[] = {0.5f, 1.0f, 1.25f};

STAMPEDE_FUNCTION void stampede_reset_prop(const stampede_episode *episode, stampede_prop *me) {
    me->at.x = stampede_random(episode, 0, 2, episode->parameters->goal_m);
    me->at.y = stampede_random(episode, 1, 0, 8);
}

STAMPEDE_FUNCTION void stampede_step_prop(const stampede_episode *episode, stampede_prop *me) {
    me->at.y += 0.1f * stampede_sin(stampede_prop_at(episode, (episode->seat + 1) % ROCKS).at.y);
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->at.y = stampede_prop_at(episode, 0).at.y + stampede_random(episode, 0, -4, 4);
}

STAMPEDE_FUNCTION point offset(point from, point to) {
    return (point){to.x - from.x, to.y - from.y};
}

// The offset to the nearest rock or other animal.
STAMPEDE_FUNCTION float nearest(const stampede_episode *episode, const stampede_state *me,
                                float *dx, float *dy) {
    float least = 1.0e6f;
    STAMPEDE_FOR(i, ROCKS + episode->seats) {
        const point other =
            i < ROCKS ? stampede_prop_at(episode, i).at : stampede_seat_at(episode, i - ROCKS).at;
        const float x = offset(me->at, other).x;
        const float y = offset(me->at, other).y;
        if (i - ROCKS != episode->seat && x * x + y * y < least) {
            least = x * x + y * y;
            *dx = x;
            *dy = y;
        }
    }
    return stampede_sqrt(least);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    nearest(episode, me, &senses->nearest_m[0], &senses->nearest_m[1]);
    senses->left_m = episode->parameters->goal_m - me->at.x + stampede_random(episode, 0, -1, 1);
    senses->bearing = stampede_atan2(senses->nearest_m[1], senses->nearest_m[0]);
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    float dx = 0;
    float dy = 0;
    const bool bumped = nearest(episode, me, &dx, &dy) < 0.3f;
    const float rough = stampede_cell(&p->roughness, (int)(me->at.x / 4), (int)(me->at.y / 4), 0);
    const float speed = gait_speeds[(int)actions->gait] / (1 + rough);
    me->at.x += speed * actions->stride_m[0];
    me->at.y += speed * actions->stride_m[1];
    if (p->windy)
        me->at.y += stampede_shared_random(episode, 0, -0.1f, 0.1f);
    me->bumps += bumped ? 1 : 0;
    me->arrived = me->at.x >= p->goal_m;
    me->arrival_tick = episode->tick;
    if (me->arrived || me->bumps == p->most_bumps)
        stampede_end(episode);
    return speed * actions->stride_m[0] - (bumped ? 0.5f : 0.0f) - 0.05f;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    metrics->bumps = (float)me->bumps;
    if (me->arrived)
        metrics->arrival_tick = (float)me->arrival_tick;
    return me->arrived;
}
