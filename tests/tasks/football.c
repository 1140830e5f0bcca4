// Three players take a ball into a goal. Written as a newcomer would: several seats, a prop, nested
// structs, a history in the state, and ordinary loops.
#include <stampede/task.h>

#define DT 0.1f
#define HALF_LENGTH 15.0f
#define HALF_WIDTH 10.0f
#define HISTORY 4

STAMPEDE_SEATS(3, 1, 6);
STAMPEDE_PROPS(1);
STAMPEDE_MAX_TICKS(200);

enum role {
    STRIKER,
    WINGER,
    DEFENDER
};

static const float top_speed[] = {6.0f, 5.5f, 5.0f};

struct stampede_senses {
    STAMPEDE_SENSE(ball_dx, -2 * HALF_LENGTH, 2 * HALF_LENGTH);
    STAMPEDE_SENSE(ball_dy, -2 * HALF_WIDTH, 2 * HALF_WIDTH);
    STAMPEDE_SENSE(goal_angle, -STAMPEDE_PI, STAMPEDE_PI);
    STAMPEDE_SENSE(nearest, 0, 1);
    STAMPEDE_SENSE(pace, 0, 6);
};

struct stampede_actions {
    STAMPEDE_ACTION_ARRAY(run, 2, -1, 1);
    STAMPEDE_ACTION(aim, -STAMPEDE_PI, STAMPEDE_PI);
};

typedef struct {
    stampede_vec2 position, velocity;
} body;

struct stampede_state {
    body body;
    enum role role;
    stampede_vec2 kick;
    float recent_speed[HISTORY];
};

struct stampede_prop {
    body body;
};

STAMPEDE_FUNCTION float wrap(float angle) {
    if (angle > STAMPEDE_PI)
        angle -= 2 * STAMPEDE_PI;
    if (angle < -STAMPEDE_PI)
        angle += 2 * STAMPEDE_PI;
    return angle;
}

STAMPEDE_FUNCTION float mean(const float *values, int count) {
    float sum = 0;
    for (int i = 0; i < count; ++i)
        sum += values[i];
    return sum / (float)count;
}

STAMPEDE_FUNCTION void move(body *it) {
    const stampede_vec2 corner = {HALF_LENGTH, HALF_WIDTH};
    it->position = stampede_vec2_clamp(stampede_vec2_add_scaled(it->position, it->velocity, DT),
                                       stampede_vec2_scale(corner, -1), corner);
}

STAMPEDE_FUNCTION stampede_vec2 to_goal(stampede_vec2 from) {
    return stampede_vec2_of(HALF_LENGTH - from.x, -from.y);
}

STAMPEDE_FUNCTION bool scored(const stampede_episode *episode) {
    const stampede_vec2 ball = stampede_prop_at(episode, 0).body.position;
    return ball.x >= HALF_LENGTH && stampede_abs(ball.y) < 3;
}

STAMPEDE_FUNCTION void stampede_reset_prop(const stampede_episode *episode, stampede_prop *me) {
    me->body.position.x = stampede_random(episode, 0, -8, 5);
    me->body.position.y = stampede_random(episode, 1, -7, 7);
}

STAMPEDE_FUNCTION void stampede_step_prop(const stampede_episode *episode, stampede_prop *me) {
    me->body.velocity = stampede_vec2_scale(me->body.velocity, 0.93f);
    for (int seat = 0; seat < episode->seats; seat++) {
        const stampede_state player = stampede_seat_at(episode, seat);
        if (stampede_vec2_length(player.kick) > 0) {
            me->body.velocity = player.kick;
            break;
        }
    }
    move(&me->body);
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->role = (enum role)(episode->seat % 3);
    me->body.position.x = stampede_random(episode, 0, -12, 0);
    me->body.position.y = stampede_random(episode, 1, -8, 8);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    const stampede_vec2 ball = stampede_prop_at(episode, 0).body.position;
    const float mine = stampede_vec2_distance(ball, me->body.position);
    senses->ball_dx = ball.x - me->body.position.x;
    senses->ball_dy = ball.y - me->body.position.y;
    senses->goal_angle = wrap(stampede_atan2(to_goal(ball).y, to_goal(ball).x));
    senses->nearest = 1;
    for (int seat = 0; seat < episode->seats; seat++) {
        if (seat == episode->seat)
            continue;
        if (stampede_vec2_distance(ball, stampede_seat_at(episode, seat).body.position) < mine)
            senses->nearest = 0;
    }
    senses->pace = mean(me->recent_speed, HISTORY);
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const body ball = stampede_prop_at(episode, 0).body;
    const float before = stampede_vec2_distance(ball.position, me->body.position);
    stampede_vec2 run = {actions->run[0], actions->run[1]};
    if (stampede_vec2_length(run) > 1)
        run = stampede_vec2_unit(run);
    me->body.velocity = stampede_vec2_scale(run, 0.99f * top_speed[me->role]);
    move(&me->body);
    me->recent_speed[episode->tick % HISTORY] = stampede_vec2_length(me->body.velocity);

    float power = 0;
    switch (me->role) {
    case STRIKER:
        power = 10;
        break;
    case WINGER:
        power = 8 + 0.2f * mean(me->recent_speed, HISTORY);
        break;
    case DEFENDER:
        power = 6;
        break;
    }
    const float after = stampede_vec2_distance(ball.position, me->body.position);
    me->kick = stampede_vec2_rotate(stampede_vec2_of(after < 1 ? power : 0, 0), actions->aim);
    if (scored(episode)) {
        stampede_end(episode);
        return 5;
    }
    const float progress =
        stampede_vec2_dot(ball.velocity, stampede_vec2_unit(to_goal(ball.position)));
    return 0.02f * (before - after) + 0.01f * progress - 0.005f;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)me;
    (void)metrics;
    return episode->tick < episode->max_ticks;
}
