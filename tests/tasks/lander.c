// Land a rocket on a pad. Written as a newcomer would: plain static helpers, and names that OpenCL
// keeps for itself.
#include <stampede/task.h>

#define DT 0.05f

STAMPEDE_MAX_TICKS(400);
STAMPEDE_TICK_SECONDS(DT);

struct stampede_parameters {
    STAMPEDE_PARAMETER(gravity, 1.62f, 0.1f, 20);
    STAMPEDE_PARAMETER(engine, 4, 1, 50);
    STAMPEDE_PARAMETER(pad_width, 6, 1, 50);
};

struct stampede_senses {
    STAMPEDE_SENSE(x, -30, 30);
    STAMPEDE_SENSE(y, 0, 40);
    STAMPEDE_SENSE(vx, -15, 15);
    STAMPEDE_SENSE(vy, -15, 15);
    STAMPEDE_SENSE(angle, -1.5f, 1.5f);
    STAMPEDE_SENSE(spin, -3, 3);
    STAMPEDE_SENSE(fuel, 0, 1);
};

struct stampede_actions {
    STAMPEDE_ACTION(throttle, 0, 1);
    STAMPEDE_ACTION(torque, -1, 1);
};

struct stampede_metrics {
    STAMPEDE_METRIC(fuel_left);
    STAMPEDE_METRIC(impact);
};

typedef struct {
    float x, y;
} float2;

struct stampede_state {
    float2 position, velocity;
    float angle, spin, fuel;
    bool landed;
};

static float length(float2 v) {
    return stampede_sqrt(v.x * v.x + v.y * v.y);
}

static inline float cost(const stampede_state *ship) {
    return 0.1f * length(ship->position) + 0.3f * length(ship->velocity) +
           stampede_abs(ship->angle);
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->position =
        (float2){stampede_random(episode, 0, -8, 8), stampede_random(episode, 1, 15, 20)};
    me->velocity.x = stampede_random(episode, 2, -1, 1);
    me->angle = stampede_random(episode, 3, -0.2f, 0.2f);
    me->fuel = 1;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    *senses = (stampede_senses){me->position.x, me->position.y, me->velocity.x, me->velocity.y,
                                me->angle,      me->spin,       me->fuel};
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *global = episode->parameters;
    const float before = cost(me);
    const float thrust = me->fuel > 0 ? actions->throttle * global->engine : 0;
    me->fuel = stampede_max(0, me->fuel - 0.002f * actions->throttle);
    for (int substep = 0; substep < 4; substep++) {
        const float dt = DT / 4;
        me->spin += 2 * actions->torque * dt;
        me->angle += me->spin * dt;
        me->velocity.x -= stampede_sin(me->angle) * thrust * dt;
        me->velocity.y += (stampede_cos(me->angle) * thrust - global->gravity) * dt;
        me->position.x += me->velocity.x * dt;
        me->position.y += me->velocity.y * dt;
    }
    const float reward = before - cost(me) - 0.001f * actions->throttle;
    if (stampede_abs(me->position.x) > 30 || me->position.y > 40 ||
        stampede_abs(me->angle) > 1.5f) {
        stampede_end(episode);
        return reward - 2;
    }
    if (me->position.y > 0)
        return reward;
    const float half = global->pad_width / 2;
    me->landed = stampede_abs(me->position.x) < half && length(me->velocity) < 2 &&
                 stampede_abs(me->angle) < 0.3f;
    stampede_end(episode);
    return reward + (me->landed ? 5.0f : -1.0f);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    metrics->fuel_left = me->fuel;
    if (me->position.y <= 0)
        metrics->impact = length(me->velocity);
    return me->landed;
}
