// Balance a pole on a cart, with the constants of Gymnasium's CartPole-v1.
#include <stampede/task.h>

#define GRAVITY_MPS2 9.8f
#define POLE_KG 0.1f
#define TOTAL_KG 1.1f
#define HALF_POLE_M 0.5f
#define TICK_S 0.02f
#define TRACK_M 2.4f
#define FALLEN_RAD 0.20943951f

STAMPEDE_MAX_TICKS(500);
STAMPEDE_TICK_SECONDS(TICK_S);

struct stampede_senses {
    STAMPEDE_SENSE(position_m, -TRACK_M, TRACK_M);
    STAMPEDE_SENSE(speed_mps, -3, 3);
    STAMPEDE_SENSE(angle_rad, -FALLEN_RAD, FALLEN_RAD);
    STAMPEDE_SENSE(spin_radps, -3, 3);
};

struct stampede_actions {
    STAMPEDE_CHOICE(force_n, -10, 10);
};

struct stampede_state {
    stampede_senses now;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->now.position_m = stampede_random(episode, 0, -0.05f, 0.05f);
    me->now.speed_mps = stampede_random(episode, 1, -0.05f, 0.05f);
    me->now.angle_rad = stampede_random(episode, 2, -0.05f, 0.05f);
    me->now.spin_radps = stampede_random(episode, 3, -0.05f, 0.05f);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    *senses = me->now;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    stampede_senses *now = &me->now;
    const float sine = stampede_sin(now->angle_rad);
    const float cosine = stampede_cos(now->angle_rad);
    const float swing_n = POLE_KG * HALF_POLE_M * now->spin_radps * now->spin_radps * sine;
    const float push_mps2 = (actions->force_n + swing_n) / TOTAL_KG;
    const float length_m = HALF_POLE_M * (4.0f / 3.0f - POLE_KG * cosine * cosine / TOTAL_KG);
    const float turn_radps2 = (GRAVITY_MPS2 * sine - push_mps2 * cosine) / length_m;
    const float cart_mps2 = push_mps2 - POLE_KG * HALF_POLE_M * turn_radps2 * cosine / TOTAL_KG;
    now->position_m += TICK_S * now->speed_mps;
    now->speed_mps += TICK_S * cart_mps2;
    now->angle_rad += TICK_S * now->spin_radps;
    now->spin_radps += TICK_S * turn_radps2;
    if (stampede_abs(now->position_m) > TRACK_M || stampede_abs(now->angle_rad) > FALLEN_RAD)
        stampede_end(episode);
    return 1.0f;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)me;
    (void)metrics;
    return episode->tick == episode->max_ticks;
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    const stampede_vec2 cart = {me->now.position_m, 0}, half_cart = {0.25f, 0.12f};
    const stampede_vec2 pole = stampede_vec2_rotate(stampede_vec2_of(0, 1), -me->now.angle_rad);
    stampede_draw_line(canvas, stampede_vec2_of(-TRACK_M, -0.15f),
                       stampede_vec2_of(TRACK_M, -0.15f), 0.05f, STAMPEDE_GREY);
    stampede_draw_box(canvas, stampede_vec2_sub(cart, half_cart),
                      stampede_vec2_add(cart, half_cart), canvas->colour);
    stampede_draw_line(canvas, cart, stampede_vec2_add(cart, pole), 0.07f, STAMPEDE_ORANGE);
    (void)episode;
}
