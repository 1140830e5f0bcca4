// A character must cross a square room to a coin, untouched by three bouncing hazards.
#include <stampede/task.h>

#define DT 0.05f
#define PI 3.14159265f
#define HAZARDS 3
#define ROOM_M 6.0f // from the centre to a wall
#define RUN_MPS 4.0f
#define HAZARD_MPS 4.0f // at most
#define HURT_M 1.2f
#define PICK_UP_M 0.6f

struct stampede_senses {
    STAMPEDE_SENSE(x_m, -ROOM_M, ROOM_M);
    STAMPEDE_SENSE(y_m, -ROOM_M, ROOM_M);
    STAMPEDE_SENSE(coin_dx_m, -2 * ROOM_M, 2 * ROOM_M);
    STAMPEDE_SENSE(coin_dy_m, -2 * ROOM_M, 2 * ROOM_M);
    // The nearest hazard comes first.
    STAMPEDE_SENSE_ARRAY(hazard_dx_m, HAZARDS, -2 * ROOM_M, 2 * ROOM_M);
    STAMPEDE_SENSE_ARRAY(hazard_dy_m, HAZARDS, -2 * ROOM_M, 2 * ROOM_M);
    STAMPEDE_SENSE_ARRAY(hazard_vx_mps, HAZARDS, -HAZARD_MPS, HAZARD_MPS);
    STAMPEDE_SENSE_ARRAY(hazard_vy_mps, HAZARDS, -HAZARD_MPS, HAZARD_MPS);
};
struct stampede_actions {
    STAMPEDE_ACTION(move_x, -1, 1);
    STAMPEDE_ACTION(move_y, -1, 1);
};
struct stampede_metrics {
    STAMPEDE_METRIC(hurt);
    STAMPEDE_METRIC(time_s);
};
struct stampede_state {
    stampede_vec2 at, coin;
    int hurt, collected;
};
struct stampede_prop {
    stampede_vec2 at, velocity;
};
STAMPEDE_PROPS(HAZARDS);
STAMPEDE_MAX_TICKS(300);
STAMPEDE_TICK_SECONDS(DT);

STAMPEDE_FUNCTION stampede_vec2 polar(float length, float rad) {
    return stampede_vec2_rotate(stampede_vec2_of(length, 0), rad);
}

// Hazards start near the centre, and the character near a wall, so no start is lost already.
STAMPEDE_FUNCTION void stampede_reset_prop(const stampede_episode *episode, stampede_prop *me) {
    me->at = polar(stampede_random(episode, 0, 0, 2.5f), stampede_random(episode, 1, -PI, PI));
    me->velocity =
        polar(stampede_random(episode, 2, 2, HAZARD_MPS), stampede_random(episode, 3, -PI, PI));
}

STAMPEDE_FUNCTION void stampede_step_prop(const stampede_episode *episode, stampede_prop *me) {
    (void)episode;
    me->at = stampede_vec2_add_scaled(me->at, me->velocity, DT);
    if (stampede_abs(me->at.x) > ROOM_M - 0.8f && me->at.x * me->velocity.x > 0)
        me->velocity.x = -me->velocity.x;
    if (stampede_abs(me->at.y) > ROOM_M - 0.8f && me->at.y * me->velocity.y > 0)
        me->velocity.y = -me->velocity.y;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    const float side_rad = stampede_random(episode, 0, -PI, PI);
    me->at = polar(5.5f, side_rad);
    me->coin = polar(stampede_random(episode, 1, 2, 5),
                     side_rad + PI + stampede_random(episode, 2, -1, 1));
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->x_m = me->at.x;
    senses->y_m = me->at.y;
    senses->coin_dx_m = me->coin.x - me->at.x;
    senses->coin_dy_m = me->coin.y - me->at.y;
    stampede_neighbour near[HAZARDS];
    STAMPEDE_NEAREST_PROPS(near, HAZARDS, episode, at, me->at, 4 * ROOM_M);
    STAMPEDE_FOR(i, HAZARDS) {
        const stampede_prop hazard = stampede_prop_at(episode, near[i].index);
        senses->hazard_dx_m[i] = near[i].offset.x;
        senses->hazard_dy_m[i] = near[i].offset.y;
        senses->hazard_vx_mps[i] = hazard.velocity.x;
        senses->hazard_vy_mps[i] = hazard.velocity.y;
    }
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const float before_m = stampede_vec2_distance(me->at, me->coin);
    const stampede_vec2 stick = stampede_vec2_of(actions->move_x, actions->move_y);
    me->at = stampede_vec2_add_scaled(me->at, stick,
                                      DT * RUN_MPS / stampede_max(stampede_vec2_length(stick), 1));
    me->at.x = stampede_clamp(me->at.x, -ROOM_M, ROOM_M);
    me->at.y = stampede_clamp(me->at.y, -ROOM_M, ROOM_M);
    STAMPEDE_FOR(i, HAZARDS) {
        if (stampede_vec2_distance(me->at, stampede_prop_at(episode, i).at) < HURT_M)
            me->hurt = 1;
    }

    const float after_m = stampede_vec2_distance(me->at, me->coin);
    float reward = 0.1f * (before_m - after_m);
    if (me->hurt) {
        reward -= 5;
        stampede_end(episode);
    } else if (after_m < PICK_UP_M) {
        me->collected = 1;
        reward += 5;
        stampede_end(episode);
    }
    return reward;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    metrics->hurt = (float)me->hurt;
    metrics->time_s = DT * (float)episode->tick;
    return me->collected;
}
