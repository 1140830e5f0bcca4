// A test task that only a curriculum can teach: one putt in six dimensions, which pays only if it
// drops. Its other parameters pay a little, so that a digest shows their values.
#include <stampede/task.h>

struct stampede_parameters {
    STAMPEDE_PARAMETER(hole_m, 0.1f, 0.01f, 4);
    STAMPEDE_INTEGER(spectators, 2, -5, 9);
    STAMPEDE_OPTION(grass, dry, damp, wet);
    STAMPEDE_SWITCH(windy, false);
    STAMPEDE_GRID(green);
    STAMPEDE_WALLS(walls, green);
};

STAMPEDE_MAX_TICKS(1);

struct stampede_senses {
    STAMPEDE_SENSE(noise, -spectators - 9, grass == 1 ? 50 : 10);
};

struct stampede_actions {
    STAMPEDE_ACTION_ARRAY(aim_m, 6, -1, 1);
};

struct stampede_metrics {
    STAMPEDE_METRIC(spectators);
    STAMPEDE_METRIC(grass);
    STAMPEDE_METRIC(windy);
    STAMPEDE_METRIC(width);
    STAMPEDE_METRIC(walls_differ);
    STAMPEDE_METRIC(hole_m);
};

struct stampede_state {
    bool dropped;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    (void)episode;
    (void)me;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)me;
    senses->noise = (float)episode->parameters->spectators;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    float square = 0;
    for (int i = 0; i < 6; i++) {
        const float miss_m = actions->aim_m[i] - 0.5f + 0.2f * (float)i;
        square += miss_m * miss_m;
    }
    me->dropped = stampede_sqrt(square) < p->hole_m * stampede_random(episode, 0, 0.5f, 1.5f);
    const stampede_vec2 tee = {1.5f, 0.5f};
    float extra = (float)(p->grass + 3 * p->windy) + stampede_nearest_wall(&p->walls, tee).x +
                  stampede_ray_grid(tee, stampede_vec2_of(1, 0), 4, &p->green);
    for (int i = 0; i < p->spectators; i++)
        extra += 0.25f;
    return (float)me->dropped + 0.001f * extra;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    const stampede_parameters *p = episode->parameters;
    metrics->spectators = (float)p->spectators;
    metrics->grass = (float)p->grass;
    metrics->windy = (float)p->windy;
    metrics->width = (float)p->green.width;
    metrics->walls_differ = (float)(p->walls.width != p->green.width);
    metrics->hole_m = p->hole_m;
    return me->dropped;
}
