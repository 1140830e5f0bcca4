// A test task that draws: a puck slides along a line to a mark. Its labels look like markup.
#include <stampede/task.h>

struct stampede_parameters {
    STAMPEDE_PARAMETER(stride_m, 0.1f, 0, 1);
    STAMPEDE_PARAMETER(nan_beyond_m, 10, 0, 10);
};

STAMPEDE_MAX_TICKS(20);
STAMPEDE_TICK_SECONDS(0.1f);

struct stampede_senses {
    STAMPEDE_SENSE(left_m, -2, 2);
};

struct stampede_actions {
    STAMPEDE_CHOICE(push, -1, 0, 1);
};

struct stampede_state {
    float at_m, mark_m;
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->mark_m = stampede_random(episode, 0, 1, 2);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    senses->left_m = me->mark_m - me->at_m;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    me->at_m += episode->parameters->stride_m * actions->push;
    return me->mark_m > episode->parameters->nan_beyond_m ? STAMPEDE_NAN
                                                          : -stampede_abs(me->mark_m - me->at_m);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return stampede_abs(me->mark_m - me->at_m) < 0.15f;
}

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    (void)episode;
    stampede_draw_pane(canvas, 0, "<h1 id=\"injected\">pane</h1>");
    stampede_draw_view(canvas, stampede_vec2_of(-1, -0.5f), stampede_vec2_of(3, 0.5f));
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    const stampede_vec2 at = {me->at_m, 0};
    stampede_draw_circle(canvas, at, 0.2f, 0xff00ff);
    stampede_draw_label(canvas, stampede_vec2_of(at.x, 0.4f), "</script><!--", STAMPEDE_INK);
    stampede_plot(canvas, "<img id=injected> a name that is cut: \303\251", 1e6f * me->at_m);

    // Every other kind of shape, some with places that are not numbers.
    const stampede_vec2 lost = {episode->tick % 2 ? STAMPEDE_NAN : 1, STAMPEDE_INFINITY};
    const stampede_vec2 above = {at.x, 1};
    stampede_draw_pane(canvas, 2, "");
    stampede_draw_ring(canvas, at, -1, STAMPEDE_GREY);
    stampede_draw_line(canvas, at, lost, 0, STAMPEDE_RED);
    stampede_draw_arrow(canvas, at, episode->tick < 3 ? at : above, STAMPEDE_GREEN);
    stampede_draw_triangle(canvas, at, above, stampede_vec2_of(0, 0), STAMPEDE_YELLOW);
    stampede_draw_pointer(canvas, at, stampede_vec2_of(0, 0), 0, canvas->colour);
    stampede_draw_trail(canvas, above, 5, STAMPEDE_PURPLE);
    stampede_draw_gauge(canvas, above, 1, lost.x, STAMPEDE_ORANGE);
    stampede_draw_number(canvas, at, lost.x, " m", STAMPEDE_INK);
}
