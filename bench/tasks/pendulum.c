// Gymnasium's Pendulum-v1.
#include <stampede/task.h>

#define PI 3.14159265f
const float g = 10.0f, mass = 1.0f, len = 1.0f, dt = 0.05f;

STAMPEDE_MAX_TICKS(200);

struct stampede_senses {
    STAMPEDE_SENSE(cos_theta, -1, 1);
    STAMPEDE_SENSE(sin_theta, -1, 1);
    STAMPEDE_SENSE(theta_dot, -8, 8);
};
struct stampede_actions {
    STAMPEDE_ACTION(torque, -2, 2);
};
struct stampede_state {
    float theta, theta_dot;
    int upright_ticks;
};

static float wrap_angle(float a) {
    return a - 2 * PI * stampede_floor((a + PI) / (2 * PI));
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *ep, stampede_state *me) {
    me->theta = stampede_random(ep, 0, -PI, PI);
    me->theta_dot = stampede_random(ep, 1, -1, 1);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *ep, const stampede_state *me,
                                        stampede_senses *s) {
    (void)ep;
    s->cos_theta = stampede_cos(me->theta);
    s->sin_theta = stampede_sin(me->theta);
    s->theta_dot = me->theta_dot;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *ep, stampede_state *me,
                                      const stampede_actions *a) {
    (void)ep;
    float u = a->torque, th = wrap_angle(me->theta);
    float cost = th * th + 0.1f * me->theta_dot * me->theta_dot + 0.001f * u * u;
    me->theta_dot +=
        (3 * g / (2 * len) * stampede_sin(me->theta) + 3 / (mass * len * len) * u) * dt;
    me->theta_dot = stampede_clamp(me->theta_dot, -8, 8);
    me->theta += me->theta_dot * dt;
    me->upright_ticks = stampede_abs(wrap_angle(me->theta)) < 0.2f ? me->upright_ticks + 1 : 0;
    return -cost;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *ep, const stampede_state *me,
                                      stampede_metrics *m) {
    (void)ep;
    (void)m;
    return me->upright_ticks >= 40; // upright for the last two seconds
}
