// A lunar lander with a limited tank. The pad is at (0, 0).
#include <stampede/task.h>

static const float DT = 0.05f;
static const float GRAVITY = 1.62f;
static const float MAIN_ACCEL = 4.0f;
static const float RCS_ACCEL = 2.0f;
static const float PAD_HALF_WIDTH = 4.0f;

typedef enum {
    FLYING,
    LANDED,
    MISSED_PAD,
    CRASHED
} Status;

STAMPEDE_MAX_TICKS(800);
STAMPEDE_TICK_SECONDS(DT);

struct stampede_parameters {
    STAMPEDE_PARAMETER(tank, 15, 1, 100); // seconds at full throttle
};
struct stampede_senses {
    STAMPEDE_SENSE(x, -50, 50);
    STAMPEDE_SENSE(y, 0, 80);
    STAMPEDE_SENSE(vx, -15, 15);
    STAMPEDE_SENSE(vy, -15, 15);
    STAMPEDE_SENSE(angle, -1.6f, 1.6f);
    STAMPEDE_SENSE(spin, -3, 3);
    STAMPEDE_SENSE(fuel, 0, tank);
};
struct stampede_actions {
    STAMPEDE_ACTION(throttle, 0, 1);
    STAMPEDE_ACTION(rotate, -1, 1);
};
struct stampede_metrics {
    STAMPEDE_METRIC(fuel_left);
    STAMPEDE_METRIC(crashed);
    STAMPEDE_METRIC(missed_pad);
    STAMPEDE_METRIC(timed_out);
};
struct stampede_state {
    float x, y, vx, vy, angle, spin, fuel;
    Status status;
};

static inline float length(float x, float y) {
    return stampede_sqrt(x * x + y * y);
}

// Higher when near the pad, slow and upright, as in Gym's LunarLander.
static float potential(const stampede_state *me) {
    return -length(me->x, me->y) - 3.0f * length(me->vx, me->vy) - 20.0f * stampede_abs(me->angle);
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *ep, stampede_state *me) {
    me->x = stampede_random(ep, 0, -25, 25);
    me->y = stampede_random(ep, 1, 40, 50);
    me->vx = stampede_random(ep, 2, -3, 3);
    me->vy = stampede_random(ep, 3, -3, 0);
    me->angle = stampede_random(ep, 4, -0.2f, 0.2f);
    me->fuel = ep->parameters->tank;
    me->status = FLYING;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *ep, const stampede_state *me,
                                        stampede_senses *s) {
    (void)ep;
    *s = (stampede_senses){me->x, me->y, me->vx, me->vy, me->angle, me->spin, me->fuel};
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *ep, stampede_state *me,
                                      const stampede_actions *a) {
    float before = potential(me);
    float throttle = me->fuel > 0 ? a->throttle : 0;
    float rcs = me->fuel > 0 ? a->rotate : 0;
    float burn = (throttle + 0.1f * stampede_abs(rcs)) * DT;
    me->fuel = stampede_max(me->fuel - burn, 0);
    me->spin += rcs * RCS_ACCEL * DT;
    me->angle += me->spin * DT;
    me->vx -= stampede_sin(me->angle) * throttle * MAIN_ACCEL * DT;
    me->vy += (stampede_cos(me->angle) * throttle * MAIN_ACCEL - GRAVITY) * DT;
    me->x += me->vx * DT;
    me->y += me->vy * DT;

    if (me->y <= 0) {
        bool gentle =
            me->vy > -2.0f && stampede_abs(me->vx) < 1.0f && stampede_abs(me->angle) < 0.2f;
        me->status = !gentle ? CRASHED : stampede_abs(me->x) < PAD_HALF_WIDTH ? LANDED : MISSED_PAD;
    } else if (stampede_abs(me->x) > 50 || me->y > 80 || stampede_abs(me->angle) > 1.6f) {
        me->status = CRASHED;
    }
    float reward = potential(me) - before - burn;
    switch (me->status) {
    case FLYING:
        return reward;
    case LANDED:
        reward += 100;
        break;
    case MISSED_PAD:
        reward += 10;
        break;
    case CRASHED:
        reward -= 100;
        break;
    }
    stampede_end(ep);
    return reward;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *ep, const stampede_state *me,
                                      stampede_metrics *m) {
    (void)ep;
    m->fuel_left = me->fuel;
    m->crashed = (float)(me->status == CRASHED);
    m->missed_pad = (float)(me->status == MISSED_PAD);
    m->timed_out = (float)(me->status == FLYING);
    return me->status == LANDED;
}
