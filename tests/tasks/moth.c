// A moth flies to a lamp, between drifting balloons and over a shed. It uses every function of
// stampede_vec3, every cast in space and every shape with height.
#include <stampede/task.h>

#define SIGHT_M 12.0f
#define UP stampede_vec3_of(0, 0, 1)
#define SHED_LOW stampede_vec3_of(4, 2, 0)
#define SHED_HIGH stampede_vec3_of(7, 6, 3)
#define LAMP stampede_vec3_of(10, 8, 5)

STAMPEDE_MAX_TICKS(40);
STAMPEDE_PROPS(2);

struct stampede_senses {
    STAMPEDE_SENSE(lamp_rad, 0, 4);
    STAMPEDE_SENSE_ARRAY(ray_m, 3, 0, SIGHT_M);
};
struct stampede_actions {
    STAMPEDE_ACTION(yaw_rad, -0.3f, 0.3f);
    STAMPEDE_ACTION(pitch_rad, -0.3f, 0.3f);
};
struct stampede_prop {
    stampede_vec3 at;
};
struct stampede_state {
    stampede_vec3 at, heading;
};

STAMPEDE_FUNCTION void stampede_reset_prop(const stampede_episode *episode, stampede_prop *me) {
    me->at =
        stampede_vec3_of(stampede_random(episode, 0, 2, 10), stampede_random(episode, 1, 0, 8), 4);
}

STAMPEDE_FUNCTION void stampede_step_prop(const stampede_episode *episode, stampede_prop *me) {
    (void)episode;
    me->at = stampede_vec3_add(me->at, stampede_vec3_scale(UP, 0.02f));
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    (void)episode;
    me->at = stampede_vec3_of(1, 1, 6);
    me->heading = stampede_vec3_of(1, 0, 0);
}

STAMPEDE_FUNCTION float clear_m(const stampede_episode *episode, stampede_vec3 from,
                                stampede_vec3 way) {
    float clear = stampede_ray_plane(from, way, SIGHT_M, stampede_vec3_of(0, 0, 0), UP);
    clear = stampede_ray_box3(from, way, clear, SHED_LOW, SHED_HIGH);
    for (int i = 0; i < 2; i++)
        clear = stampede_ray_sphere(from, way, clear, stampede_prop_at(episode, i).at, 1);
    return clear;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    senses->lamp_rad = stampede_vec3_angle(me->heading, stampede_vec3_sub(LAMP, me->at));
    senses->ray_m[0] = clear_m(episode, me->at, me->heading);
    senses->ray_m[1] = clear_m(episode, me->at, stampede_vec3_of(0, 0, -1));
    senses->ray_m[2] = clear_m(episode, me->at, stampede_vec3_of(0, 0, 0));
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_vec3 right = stampede_vec3_unit(stampede_vec3_cross(me->heading, UP));
    me->heading = stampede_vec3_rotate(me->heading, right, actions->pitch_rad);
    me->heading = stampede_vec3_unit(stampede_vec3_rotate(me->heading, UP, actions->yaw_rad));
    me->at = stampede_vec3_clamp(stampede_vec3_add_scaled(me->at, me->heading, 0.4f),
                                 stampede_vec3_of(0, 0, -0.5f), stampede_vec3_of(12, 10, 8));
    return 0.1f * clear_m(episode, me->at, me->heading) - stampede_vec3_distance(me->at, LAMP);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return stampede_vec3_distance(me->at, LAMP) < 2;
}

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    (void)episode;
    stampede_draw_view3(canvas, stampede_vec3_of(0, 0, 0), stampede_vec3_of(12, 10, 8));
    stampede_draw_box(canvas, stampede_vec2_of(0, 0), stampede_vec2_of(12, 10), STAMPEDE_GROUND);
    stampede_draw_circle(canvas, stampede_vec2_of(10, 2), 1.5f, STAMPEDE_BLUE);
    stampede_draw_box3(canvas, SHED_HIGH, SHED_LOW, STAMPEDE_ORANGE);
    stampede_draw_triangle3(canvas, stampede_vec3_of(1, 8, 0), stampede_vec3_of(3, 9, 0),
                            stampede_vec3_of(2, 8, 3), STAMPEDE_GREEN);
    stampede_draw_line3(canvas, stampede_vec3_of(10, 8, 0), LAMP, 0.2f, STAMPEDE_GREY);
    stampede_draw_ring3(canvas, LAMP, UP, 1, STAMPEDE_YELLOW);
    stampede_draw_label3(canvas, stampede_vec3_add(LAMP, UP), "lamp", STAMPEDE_INK);
}

STAMPEDE_FUNCTION void stampede_draw_prop(const stampede_episode *episode, const stampede_prop *me,
                                          stampede_canvas *canvas) {
    (void)episode;
    stampede_draw_sphere(canvas, me->at, 1, STAMPEDE_RED);
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    (void)episode;
    stampede_draw_trail3(canvas, me->at, 40, canvas->colour);
    stampede_draw_pointer3(canvas, me->at, me->heading, 0.6f, canvas->colour);
    stampede_draw_arrow3(canvas, me->at, stampede_vec3_add_scaled(me->at, me->heading, 2),
                         canvas->colour);
    stampede_draw_number3(canvas, stampede_vec3_add(me->at, UP), me->at.z, " m", STAMPEDE_INK);
    stampede_draw_sphere(canvas, me->at, 0.25f, 0xff00ff); // the page's test finds this colour
    stampede_plot(canvas, "z", me->at.z);
}
