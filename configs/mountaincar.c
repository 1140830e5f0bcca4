// Rock a weak car out of a valley, with the constants of Gymnasium's MountainCar-v0.
#include <stampede/task.h>

#define LEFT_WALL (-1.2f)
#define RIGHT_WALL 0.6f
#define GOAL 0.5f
#define TOP_SPEED 0.07f

STAMPEDE_MAX_TICKS(200);

struct stampede_senses {
    STAMPEDE_SENSE(position, LEFT_WALL, RIGHT_WALL);
    STAMPEDE_SENSE(speed, -TOP_SPEED, TOP_SPEED);
};

struct stampede_actions {
    STAMPEDE_CHOICE(push, -1, 0, 1);
};

struct stampede_state {
    float position, speed;
};

STAMPEDE_FUNCTION bool has_arrived(const stampede_state *me) {
    return me->position >= GOAL && me->speed >= 0.0f;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->position = stampede_random(episode, 0, -0.6f, -0.4f);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    senses->position = me->position;
    senses->speed = me->speed;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const float gain = 0.001f * actions->push - 0.0025f * stampede_cos(3.0f * me->position);
    me->speed = stampede_clamp(me->speed + gain, -TOP_SPEED, TOP_SPEED);
    me->position = stampede_clamp(me->position + me->speed, LEFT_WALL, RIGHT_WALL);
    if (me->position == LEFT_WALL && me->speed < 0.0f)
        me->speed = 0.0f;
    if (has_arrived(me))
        stampede_end(episode);
    return -1.0f;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return has_arrived(me);
}

STAMPEDE_FUNCTION stampede_vec2 hillside(float position, float above) {
    return stampede_vec2_of(position, 0.3f * stampede_sin(3.0f * position) + above);
}

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    (void)episode;
    for (int i = 0; i < 60; i++) {
        const float x = LEFT_WALL + 0.03f * (float)i;
        stampede_draw_line(canvas, hillside(x, 0), hillside(x + 0.03f, 0), 0.015f, STAMPEDE_GREY);
    }
    stampede_draw_arrow(canvas, hillside(GOAL, 0.2f), hillside(GOAL, 0.02f), STAMPEDE_GREEN);
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    (void)episode;
    stampede_draw_trail(canvas, hillside(me->position, 0.05f), 15, canvas->colour);
    stampede_draw_circle(canvas, hillside(me->position, 0.05f), 0.035f, canvas->colour);
}
