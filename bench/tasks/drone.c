// A 2-D drone with two rotors flies to a random waypoint and hovers there.
#include <stampede/task.h>

#define DT 0.02f
#define GRAVITY 9.81f
#define MASS 1.0f
#define ARM 0.25f
#define INERTIA 0.05f
#define MAX_THRUST 10.0f
#define AREA 10.0f
#define PI 3.14159265f

STAMPEDE_MAX_TICKS(500);
STAMPEDE_TICK_SECONDS(DT);

struct stampede_senses {
    STAMPEDE_SENSE(dx, -2 * AREA, 2 * AREA);
    STAMPEDE_SENSE(dy, -2 * AREA, 2 * AREA);
    STAMPEDE_SENSE(vx, -15, 15);
    STAMPEDE_SENSE(vy, -15, 15);
    STAMPEDE_SENSE(angle, -PI / 2, PI / 2);
    STAMPEDE_SENSE(spin, -10, 10);
};
struct stampede_actions {
    STAMPEDE_ACTION(left, 0, 1);
    STAMPEDE_ACTION(right, 0, 1);
};
struct stampede_metrics {
    STAMPEDE_METRIC(distance);
    STAMPEDE_METRIC(crashed);
};
struct stampede_state {
    stampede_vec2 pos, vel, target;
    float angle, spin;
    int hover_ticks;
    bool crashed;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *ep, stampede_state *me) {
    me->pos = (stampede_vec2){stampede_random(ep, 0, -5, 5), stampede_random(ep, 1, -5, 5)};
    me->target = (stampede_vec2){stampede_random(ep, 2, -7, 7), stampede_random(ep, 3, -7, 7)};
    me->angle = stampede_random(ep, 4, -0.2f, 0.2f);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *ep, const stampede_state *me,
                                        stampede_senses *s) {
    (void)ep;
    s->dx = me->target.x - me->pos.x;
    s->dy = me->target.y - me->pos.y;
    s->vx = me->vel.x;
    s->vy = me->vel.y;
    s->angle = me->angle;
    s->spin = me->spin;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *ep, stampede_state *me,
                                      const stampede_actions *a) {
    float before = stampede_vec2_distance(me->pos, me->target);
    float thrust = (a->left + a->right) * MAX_THRUST;
    float torque = (a->right - a->left) * MAX_THRUST * ARM;
    stampede_vec2 accel = {.x = -stampede_sin(me->angle) * thrust / MASS,
                           .y = stampede_cos(me->angle) * thrust / MASS - GRAVITY};
    me->vel = stampede_vec2_add_scaled(me->vel, accel, DT);
    me->pos = stampede_vec2_add_scaled(me->pos, me->vel, DT);
    me->spin += torque / INERTIA * DT;
    me->angle += me->spin * DT;

    if (stampede_abs(me->angle) > PI / 2 || stampede_abs(me->pos.x) > AREA ||
        stampede_abs(me->pos.y) > AREA) {
        me->crashed = true;
        stampede_end(ep);
        return -10.0f;
    }
    float dist = stampede_vec2_distance(me->pos, me->target);
    bool hovering = dist < 0.5f && stampede_vec2_length(me->vel) < 0.5f;
    me->hover_ticks = hovering ? me->hover_ticks + 1 : 0;
    return (before - dist) + (hovering ? 0.1f : 0.0f);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *ep, const stampede_state *me,
                                      stampede_metrics *m) {
    (void)ep;
    m->distance = stampede_vec2_distance(me->pos, me->target);
    m->crashed = me->crashed;
    return !me->crashed && me->hover_ticks >= 50; // hovering for the last second
}
