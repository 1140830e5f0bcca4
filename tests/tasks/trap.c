// A test task with a trap. A walker crosses a hall from west to east, and each step may be its
// last. A crack in the floor takes a few of the starts: it holds the walker, or swallows it.
#include <stampede/task.h>

#define STRIDE 0.25f
#define CRACK_X 9.0f
#define CRACK_Y 7.25f

STAMPEDE_MAX_TICKS(100);
STAMPEDE_SEATS(1, 1, 4);

struct stampede_parameters {
    STAMPEDE_GRID(level);
    STAMPEDE_OPTION(crack, holds, swallows);
    STAMPEDE_PARAMETER(crack_share, 0.0001f, 0, 1); // of the starts
    STAMPEDE_PARAMETER(risk, 0.005f, 0, 1);         // of each step
    STAMPEDE_PARAMETER(load_kg, 0, 0, 100);         // nobody can walk with more than 99
    STAMPEDE_INTEGER(hat, 0, -9, 9);                // makes no difference
};

struct stampede_senses {
    STAMPEDE_SENSE(x, 0, 16);
};

struct stampede_actions {
    STAMPEDE_ACTION(pace, 0, 1);
};

struct stampede_metrics {
    STAMPEDE_METRIC(in_crack);
    STAMPEDE_METRIC(load_kg);
    STAMPEDE_METRIC(hat_seen);
    STAMPEDE_METRIC(arrived_y); // only for those who arrive
};

struct stampede_state {
    bool in_crack, arrived;
    stampede_vec2 at;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->at =
        stampede_vec2_of(stampede_random(episode, 0, 1, 3), stampede_random(episode, 1, 1, 11));
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    senses->x = me->at.x;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    const float stride = me->in_crack || p->load_kg > 99 ? 0 : STRIDE * actions->pace;
    me->at.x += stride;
    me->in_crack |= me->at.x >= CRACK_X && stampede_abs(me->at.y - CRACK_Y) < 5 * p->crack_share;
    if (me->in_crack) // it struggles
        me->at = stampede_vec2_of(CRACK_X + stampede_random(episode, 0, -0.02f, 0.02f), CRACK_Y);
    me->arrived = me->at.x >= 14.5f;
    if (me->arrived || (me->in_crack && p->crack == 1) ||
        (stride > 0 && !me->in_crack && stampede_random(episode, 1, 0, 1) < p->risk))
        stampede_end(episode);
    return stride;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    metrics->in_crack = me->in_crack;
    metrics->load_kg = episode->parameters->load_kg;
    metrics->hat_seen = (float)episode->parameters->hat;
    if (me->arrived)
        metrics->arrived_y = me->at.y;
    return me->arrived;
}

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    stampede_draw_view(canvas, stampede_vec2_of(0, 12), stampede_vec2_of(16, 0));
    stampede_draw_grid(canvas, &episode->parameters->level, 1, STAMPEDE_GREY);
}

// The walker is neither the first shape nor the last, and changes its colour in the crack.
STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    (void)episode;
    stampede_draw_circle(canvas, stampede_vec2_of(14.5f, 6), 0.4f, STAMPEDE_GREEN);
    stampede_draw_circle(canvas, me->at, 0.3f, me->in_crack ? STAMPEDE_INK : canvas->colour);
    stampede_draw_circle(canvas, stampede_vec2_of(1.5f, 6), 0.2f, STAMPEDE_YELLOW);
}
