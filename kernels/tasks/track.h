// Draws a foot race, for the runner and the athlete: pane 0 follows the watched runner from the
// side, and pane 1 has the whole course from above.
#ifndef STAMPEDE_TRACK_H
#define STAMPEDE_TRACK_H

#include <stampede/task.h>

#define TRACK_VIEW_M 10.0f // ahead of the watched runner, and behind
#define TRACK_LANE_M 2.9f  // between lanes in the side view, which leaves room for the gauges

typedef struct {
    float distance_m;
    int lanes;
    float lap_m, bend_radius_m; // a radius of 0 makes it straight
} race_course;

typedef struct {
    float run_m, speed_mps, tick_s;
    int lane;
    bool is_out;
    float quick_energy, slow_energy; // shares of the most that there can be
} race_figure;

// From above. A straight course is 100 long, whatever its distance. An oval ends with a straight.
STAMPEDE_FUNCTION stampede_vec2 course_point(const race_course *course, float run_m, float lane) {
    if (course->bend_radius_m == 0)
        return stampede_vec2_of(100 * stampede_min(run_m / course->distance_m, 1), -1.6f * lane);
    const float half_lap_m = 0.5f * course->lap_m;
    const float straight_m = half_lap_m - STAMPEDE_PI * course->bend_radius_m;
    const float halves = stampede_floor((course->distance_m - run_m) / half_lap_m);
    const float back_m = course->distance_m - run_m - halves * half_lap_m;
    const float angle = stampede_max(back_m - straight_m, 0) / course->bend_radius_m;
    const float radius_m = course->bend_radius_m + 0.008f * course->lap_m * lane;
    const stampede_vec2 at = {0.5f * straight_m - stampede_min(back_m, straight_m) -
                                  radius_m * stampede_sin(angle),
                              -radius_m * stampede_cos(angle)};
    return stampede_vec2_scale(at, halves == 2 * stampede_floor(0.5f * halves) ? 1.0f : -1.0f);
}

STAMPEDE_FUNCTION void draw_whole_course(stampede_canvas *canvas, const race_course *course) {
    const float outside = (float)course->lanes - 0.25f;
    const stampede_vec2 inner = course_point(course, course->distance_m, -0.75f);
    const stampede_vec2 outer = course_point(course, course->distance_m, outside);
    stampede_draw_pane(canvas, 1, "");
    if (course->bend_radius_m == 0) {
        stampede_draw_box(canvas, course_point(course, 0, -0.75f), outer, STAMPEDE_GROUND);
        stampede_draw_view(canvas, stampede_vec2_of(-3, outer.y - 2), stampede_vec2_of(103, 3));
    } else {
        const stampede_vec2 left = {-inner.x, 0};
        const stampede_vec2 right = {inner.x, 0};
        const stampede_vec2 corner = {1.5f * (inner.x - outer.y), -1.1f * outer.y};
        stampede_draw_line(canvas, left, right, -2 * outer.y, STAMPEDE_GROUND);
        stampede_draw_line(canvas, left, right, -2 * inner.y, STAMPEDE_PAPER);
        stampede_draw_view(canvas, stampede_vec2_scale(corner, -1), corner);
        stampede_draw_number(canvas, stampede_vec2_of(0, 0), course->distance_m, " m",
                             STAMPEDE_GREY);
    }
    stampede_draw_line(canvas, inner, outer, 0, STAMPEDE_INK);
}

STAMPEDE_FUNCTION void draw_course(stampede_canvas *canvas, const race_course *course,
                                   stampede_text title) {
    const float top = TRACK_LANE_M - 0.3f;
    const float bottom = top - TRACK_LANE_M * (float)course->lanes;
    const float end_m = course->distance_m;
    stampede_draw_pane(canvas, 0, title);
    stampede_draw_box(canvas, stampede_vec2_of(-100, bottom), stampede_vec2_of(end_m + 100, top),
                      STAMPEDE_GROUND);
    for (int lane = 1; lane < course->lanes; lane++) {
        const float y = top - TRACK_LANE_M * (float)lane;
        stampede_draw_line(canvas, stampede_vec2_of(-100, y), stampede_vec2_of(end_m + 100, y),
                           0.08f, STAMPEDE_PAPER);
    }
    for (int mark_m = 0; (float)mark_m < end_m; mark_m += 10)
        stampede_draw_line(canvas, stampede_vec2_of((float)mark_m, bottom),
                           stampede_vec2_of((float)mark_m, top), 0.08f, STAMPEDE_PAPER);
    for (int mark_m = 0; (float)mark_m < end_m; mark_m += 10)
        stampede_draw_number(canvas, stampede_vec2_of((float)mark_m, bottom - 0.5f), (float)mark_m,
                             " m", STAMPEDE_GREY);
    for (int square = 0; square < 6 * course->lanes; square++) {
        const float side = TRACK_LANE_M / 6;
        const stampede_vec2 low = {end_m + side * (float)(square % 2),
                                   bottom + side * (float)square};
        stampede_draw_box(canvas, low, stampede_vec2_of(low.x + side, low.y + side), STAMPEDE_GREY);
    }
    stampede_draw_number(canvas, stampede_vec2_of(end_m, bottom - 0.5f), end_m, " m", STAMPEDE_INK);
    draw_whole_course(canvas, course);
}

// Two bones from a joint. Angles are forward from straight down.
STAMPEDE_FUNCTION void draw_limb(stampede_canvas *canvas, stampede_vec2 joint, float bone_m,
                                 float angle, float bend, int colour) {
    const stampede_vec2 down = {0, -bone_m};
    const stampede_vec2 middle = stampede_vec2_add(joint, stampede_vec2_rotate(down, angle));
    const stampede_vec2 end = stampede_vec2_add(middle, stampede_vec2_rotate(down, angle + bend));
    stampede_draw_line(canvas, joint, middle, 0.15f, colour);
    stampede_draw_line(canvas, middle, end, 0.12f, colour);
}

STAMPEDE_FUNCTION void draw_racer(const stampede_episode *episode, stampede_canvas *canvas,
                                  const race_course *course, const race_figure *racer) {
    const int colour = racer->is_out ? STAMPEDE_GREY : canvas->colour;
    const float vigour = racer->is_out ? 0 : stampede_min(racer->speed_mps / 6, 1);
    // A stride takes over 4 ticks, or the legs would seem to stand still.
    const float phase =
        (float)(episode->tick % 10000 + episode->seat) * stampede_min(9 * racer->tick_s, 1.4f);
    const stampede_vec2 hip = {racer->run_m, 0.86f - TRACK_LANE_M * (float)racer->lane};
    const stampede_vec2 neck = {hip.x + 0.16f * vigour, hip.y + 0.55f};
    for (int side = -1; side <= 1; side += 2) {
        const float swing = (float)side * vigour * stampede_sin(phase);
        const float lift = vigour * (0.9f + 0.7f * (float)side * stampede_cos(phase));
        draw_limb(canvas, hip, 0.45f, 0.25f * vigour + 0.7f * swing, -lift, colour);
        draw_limb(canvas, neck, 0.3f, -0.9f * swing - 0.2f * vigour, 1.6f * vigour, colour);
    }
    stampede_draw_line(canvas, hip, neck, 0.22f, colour);
    stampede_draw_circle(canvas, stampede_vec2_of(neck.x + 0.06f * vigour, neck.y + 0.28f), 0.17f,
                         colour);
    stampede_draw_gauge(canvas, stampede_vec2_of(hip.x, hip.y + 1.46f), 1.4f, racer->quick_energy,
                        STAMPEDE_YELLOW);
    stampede_draw_gauge(canvas, stampede_vec2_of(hip.x, hip.y + 1.23f), 1.4f, racer->slow_energy,
                        STAMPEDE_GREEN);
    if (canvas->watched)
        stampede_draw_view(
            canvas,
            stampede_vec2_of(hip.x - TRACK_VIEW_M, 1.6f - TRACK_LANE_M * (float)course->lanes),
            stampede_vec2_of(hip.x + TRACK_VIEW_M, TRACK_LANE_M - 0.3f));
    stampede_draw_pane(canvas, 1, "");
    stampede_draw_circle(canvas, course_point(course, racer->run_m, (float)racer->lane),
                         course->bend_radius_m == 0 ? 0.7f : 0.005f * course->lap_m, colour);
    stampede_draw_pane(canvas, 0, "");
}

// Points from the edge of the picture to a rival who is beyond it.
STAMPEDE_FUNCTION void draw_gap(stampede_canvas *canvas, const race_figure *watched,
                                const race_figure *rival) {
    const float gap_m = stampede_abs(rival->run_m - watched->run_m);
    const stampede_vec2 side = {rival->run_m > watched->run_m ? 1.0f : -1.0f, 0};
    const stampede_vec2 level = {watched->run_m, 1 - TRACK_LANE_M * (float)rival->lane};
    if (gap_m < TRACK_VIEW_M || rival->is_out)
        return;
    stampede_draw_pointer(canvas, stampede_vec2_add_scaled(level, side, TRACK_VIEW_M - 0.5f), side,
                          0.3f, STAMPEDE_GREY);
    stampede_draw_number(canvas, stampede_vec2_add_scaled(level, side, TRACK_VIEW_M - 1.7f),
                         stampede_floor(gap_m), " m", STAMPEDE_INK);
}

// Words in front of the racer, after a number unless that is 0.
STAMPEDE_FUNCTION void draw_verdict(stampede_canvas *canvas, const race_figure *racer, float number,
                                    stampede_text words) {
    const stampede_vec2 at = {racer->run_m + 3, 1 - TRACK_LANE_M * (float)racer->lane};
    if (number > 0)
        stampede_draw_number(canvas, at, number, words, STAMPEDE_INK);
    else
        stampede_draw_label(canvas, at, words, STAMPEDE_RED);
}

#endif
