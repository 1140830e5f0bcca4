// Draws the jumper from the side, with the path of its centre of mass. A part of jump.c.

// A limb is as red as the muscles at its joint are active.
STAMPEDE_FUNCTION void draw_limb(stampede_canvas *canvas, stampede_vec2 from, stampede_vec2 to,
                                 float width, int colour, float activation) {
    stampede_draw_line(canvas, from, to, width, colour);
    stampede_draw_line(canvas, from, to, 0.4f * width,
                       stampede_fade(STAMPEDE_RED, stampede_abs(activation)));
}

STAMPEDE_FUNCTION void draw_side(stampede_canvas *canvas, const stampede_state *me,
                                 const body_pose *pose, int side, int colour) {
    const int thigh = THIGH + side * LEG_PARTS;
    const int arm = UPPER_ARM + side * ARM_PARTS;
    const stampede_vec2 *at = pose->joint;
    const stampede_vec2 ankle = at[thigh + 2];
    draw_limb(canvas, at[thigh], at[thigh + 1], 0.14f, colour, me->muscles[thigh - 1].activation);
    draw_limb(canvas, at[thigh + 1], ankle, 0.1f, colour, me->muscles[thigh].activation);
    stampede_draw_triangle(canvas, ankle, stampede_vec2_add(ankle, contact_arm(pose, 2 * side)),
                           stampede_vec2_add(ankle, contact_arm(pose, 2 * side + 1)), colour);
    stampede_draw_line(canvas, at[arm], at[arm + 1], 0.08f, colour);
    stampede_draw_line(canvas, at[arm + 1], body_hand(pose, side), 0.06f, colour);
}

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    const float target_m = body_standing_m() + episode->parameters->target_m;
    stampede_draw_view(canvas, stampede_vec2_of(-0.8f, -0.2f), stampede_vec2_of(5.8f, 3.1f));
    stampede_draw_box(canvas, stampede_vec2_of(-3.0f, -0.2f), stampede_vec2_of(9.0f, 0.0f),
                      STAMPEDE_GROUND);
    stampede_draw_line(canvas, stampede_vec2_of(-3.0f, body_standing_m()),
                       stampede_vec2_of(9.0f, body_standing_m()), 0.0f, STAMPEDE_GREY);
    stampede_draw_line(canvas, stampede_vec2_of(-3.0f, target_m), stampede_vec2_of(9.0f, target_m),
                       0.0f, STAMPEDE_GREEN);
    stampede_draw_label(canvas, stampede_vec2_of(5.5f, body_standing_m() + 0.08f), "standing",
                        STAMPEDE_GREY);
    stampede_draw_label(canvas, stampede_vec2_of(5.5f, target_m + 0.08f), "target", STAMPEDE_GREEN);
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    body_pose pose;
    body_place(&me->body, &pose);
    const stampede_vec2 up = quarter_turn(pose.axis[TRUNK]);
    const stampede_vec2 shoulders = pose.joint[UPPER_ARM];
    draw_side(canvas, me, &pose, 0, STAMPEDE_GREY);
    stampede_draw_line(canvas, pose.joint[PELVIS], pose.joint[TRUNK], 0.19f, STAMPEDE_INK);
    draw_limb(canvas, pose.joint[TRUNK], shoulders, 0.19f, STAMPEDE_INK,
              me->muscles[TRUNK - 1].activation);
    stampede_draw_circle(canvas, stampede_vec2_add_scaled(shoulders, up, 0.22f), 0.11f,
                         STAMPEDE_INK);
    draw_side(canvas, me, &pose, 1, canvas->colour);
    stampede_draw_trail(canvas, me->body.centre, episode->max_ticks, STAMPEDE_ORANGE);
    stampede_draw_circle(canvas, me->body.centre, 0.035f, STAMPEDE_ORANGE);
    if (me->phase >= FLYING)
        stampede_draw_number(canvas, stampede_vec2_of(me->body.centre.x + 0.9f, me->peak_m + 0.2f),
                             rise_m(me), " m", STAMPEDE_ORANGE);
    stampede_plot(canvas, "ground force, body weights",
                  1.0f + me->body.centre_acceleration.y / GRAVITY_MPS2);
}
