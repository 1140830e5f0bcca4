// An avatar with jointed arms walks to a door, unlatches it with its right hand, pushes it open and
// passes through (Lach, 2007). See docs/tasks/door.md.
//
// The door's wall lies along y = 0, and the room is at negative y. A heading of 0 faces that wall,
// and a positive turn is to the right.
#include <stampede/task.h>

#define ROOM_HALF_WIDTH_M 2.5f
#define ROOM_DEPTH_M 4.0f
#define JAMB_M 0.5f // from the doorway's middle; the hinge is at the left one
#define HANDLE_X_M 0.35f
#define HANDLE_Y_M (-0.07f)
#define HANDLE_HEIGHT_M 1.0f
#define TOUCH_M 0.1f
#define LEVEL_M 0.055f // a hand that is within this on all three axes touches
#define REACH_M 0.7f   // from the body's axis to the handle
#define BEHIND_M 0.6f  // the place behind the door starts this far from the wall
#define AJAR_COSINE 0.996f

#define BODY_M 0.22f // its radius
#define SHOULDER_M 0.2f
#define SHOULDER_HEIGHT_M 1.4f
#define UPPER_ARM_M 0.3f
#define FOREARM_M 0.35f // with the hand

// What one operation does.
#define STRIDE_M 0.1f
#define TURN_RAD 0.261799388f  // 15 degrees
#define JOINT_RAD 0.130899694f // 7.5 degrees

STAMPEDE_MAX_TICKS(200);
STAMPEDE_TICK_SECONDS(0.1);

enum {
    GOAL_PASS,
    GOAL_REACH,
    GOAL_LEAVE,
};

struct stampede_parameters {
    STAMPEDE_OPTION(goal, pass, reach, leave);
    STAMPEDE_INTEGER(patience_ticks, 40, 1, 1000000);
    STAMPEDE_INTEGER(free_operations, 120, 0, 1000000);
    STAMPEDE_PARAMETER(operation_penalty, 0.0002, 0, 1000);
    STAMPEDE_PARAMETER(collision_penalty, 0.002, 0, 1000);
    STAMPEDE_PARAMETER(facing_penalty, 0.2, 0, 1000);
};

// Table 4.1's seven tests.
struct stampede_senses {
    STAMPEDE_BINNED_SENSE(side_m, -ROOM_HALF_WIDTH_M, ROOM_HALF_WIDTH_M, -0.25, 0.25);
    // The handle from the right hand, along the avatar's own axes.
    STAMPEDE_BINNED_SENSE(handle_right_m, -5, 5, -LEVEL_M, LEVEL_M);
    STAMPEDE_BINNED_SENSE(handle_ahead_m, -5, 5, -LEVEL_M, LEVEL_M);
    STAMPEDE_BINNED_SENSE(handle_above_m, -1.1, 0.3, -LEVEL_M, LEVEL_M);
    // To the doorway's middle. The distance is negative beyond the wall.
    STAMPEDE_BINNED_SENSE(distance_m, -3, 5, 0.3, REACH_M, 1.5);
    // Its bins are left, ahead, right and behind.
    STAMPEDE_BINNED_SENSE(bearing_rad, -2.36, 3.93, -0.15, 0.15, 2.36);
    STAMPEDE_BINNED_SENSE(door_open, 0, 1, 0.5);
};

// Its fifteen movements are the choices other than 0.
struct stampede_actions {
    STAMPEDE_CHOICE(walk, 0, 1);
    STAMPEDE_CHOICE(turn, -1, 0, 1);
    STAMPEDE_CHOICE(right_swing, -1, 0, 1); // 1 is forward
    STAMPEDE_CHOICE(right_lift, -1, 0, 1);  // 1 is up, out to the side
    STAMPEDE_CHOICE(right_elbow, -1, 0, 1); // 1 flexes
    STAMPEDE_CHOICE(left_swing, -1, 0, 1);
    STAMPEDE_CHOICE(left_lift, -1, 0, 1);
    STAMPEDE_CHOICE(left_elbow, -1, 0, 1);
};

struct stampede_metrics {
    STAMPEDE_METRIC(unlatched);
    STAMPEDE_METRIC(operations);
    STAMPEDE_METRIC(collisions);
    STAMPEDE_METRIC(ticks_to_goal); // where it succeeded
};

// In steps of JOINT_RAD from hanging straight down.
typedef struct {
    float swing, lift, elbow;
} door_arm;

typedef struct {
    stampede_vec2 at;
    float height_m;
} door_point;

typedef struct {
    stampede_vec2 at;
    float heading_rad;
    door_arm right, left;
    stampede_vec2 ahead; // these two follow from the rest
    door_point hand;
} door_pose;

struct stampede_state {
    door_pose pose;
    float door_cosine; // of the angle by which it is open; 1 while it is latched
    float operations, collisions;
    float nearest_m; // to its present aim so far
    int nearest_tick;
    int succeeded;
};

STAMPEDE_FUNCTION stampede_vec2 door_rightward(stampede_vec2 ahead) {
    return stampede_vec2_of(ahead.y, -ahead.x);
}

// Forward kinematics: the point that lies so far along the upper arm and then the forearm. `side`
// is 1 for the right arm and -1 for the left.
STAMPEDE_FUNCTION door_point door_arm_point(const door_pose *pose, const door_arm *arm, float side,
                                            float upper_m, float fore_m) {
    const float upper_rad = JOINT_RAD * arm->swing;
    const float fore_rad = JOINT_RAD * (arm->swing + arm->elbow);
    const float lift_rad = JOINT_RAD * arm->lift;
    const float ahead_m = upper_m * stampede_sin(upper_rad) + fore_m * stampede_sin(fore_rad);
    const float drop_m = upper_m * stampede_cos(upper_rad) + fore_m * stampede_cos(fore_rad);
    const float right_m = side * (SHOULDER_M + drop_m * stampede_sin(lift_rad));
    door_point point;
    point.at = stampede_vec2_add_scaled(stampede_vec2_add_scaled(pose->at, pose->ahead, ahead_m),
                                        door_rightward(pose->ahead), right_m);
    point.height_m = SHOULDER_HEIGHT_M - drop_m * stampede_cos(lift_rad);
    return point;
}

STAMPEDE_FUNCTION void door_face(door_pose *pose, float heading_rad) {
    pose->heading_rad = heading_rad;
    pose->ahead = stampede_vec2_of(stampede_sin(heading_rad), stampede_cos(heading_rad));
}

STAMPEDE_FUNCTION void door_bend(door_arm *arm, float swing, float lift, float elbow) {
    arm->swing = stampede_clamp(arm->swing + swing, -6.0f, 18.0f);
    arm->lift = stampede_clamp(arm->lift + lift, -6.0f, 12.0f);
    arm->elbow = stampede_clamp(arm->elbow + elbow, 0.0f, 18.0f);
}

STAMPEDE_FUNCTION bool door_outside_room(stampede_vec2 at, float radius_m) {
    return (stampede_abs(at.x) > ROOM_HALF_WIDTH_M - radius_m) | (at.y < radius_m - ROOM_DEPTH_M);
}

// `gap_m` is half the width of what is open in the door's wall.
STAMPEDE_FUNCTION bool door_body_collides(stampede_vec2 at, float gap_m) {
    const float clear_m = stampede_max(gap_m - stampede_abs(at.x), 0.0f);
    return door_outside_room(at, BODY_M) | (clear_m * clear_m + at.y * at.y < BODY_M * BODY_M);
}

// Whether the line from the body to the hand passes through a wall.
STAMPEDE_FUNCTION bool door_arm_collides(stampede_vec2 body, stampede_vec2 hand, float gap_m) {
    const bool crosses = (body.y < 0.0f) != (hand.y < 0.0f);
    const bool beside =
        stampede_abs(stampede_vec2_cross(body, hand)) >= gap_m * stampede_abs(hand.y - body.y);
    return door_outside_room(hand, 0.0f) | (crosses & beside);
}

// An unlatched door gives way to a disc, as far as the tangent from its hinge, and stays there.
STAMPEDE_FUNCTION float door_pushed(float cosine, stampede_vec2 at, float radius_m) {
    const stampede_vec2 from_hinge = stampede_vec2_of(at.x + JAMB_M, at.y);
    const float square = stampede_max(stampede_vec2_dot(from_hinge, from_hinge), 1e-6f);
    const float tangent_m = stampede_sqrt(stampede_max(square - radius_m * radius_m, 0.0f));
    const bool presses =
        (from_hinge.y * tangent_m + from_hinge.x * radius_m > 0.0f) & (tangent_m < 2.0f * JAMB_M);
    const float needed = (from_hinge.x * tangent_m - from_hinge.y * radius_m) / square;
    return presses ? stampede_clamp(needed, -0.95f, cosine) : cosine;
}

STAMPEDE_FUNCTION stampede_vec2 door_handle_from(stampede_vec2 at) {
    return stampede_vec2_of(HANDLE_X_M - at.x, HANDLE_Y_M - at.y);
}

// The paper's d_K, which is 0 once the hand touches.
STAMPEDE_FUNCTION float door_hand_distance(const door_pose *pose) {
    const stampede_vec2 level = door_handle_from(pose->hand.at);
    const float rise_m = HANDLE_HEIGHT_M - pose->hand.height_m;
    const float apart_m = stampede_sqrt(stampede_vec2_dot(level, level) + rise_m * rise_m);
    return stampede_max(apart_m - TOUCH_M, 0.0f);
}

// d_K + 0.6 d_D.
STAMPEDE_FUNCTION float door_reach_distance(const door_pose *pose) {
    const float body_m = stampede_vec2_length(door_handle_from(pose->at));
    return door_hand_distance(pose) + 0.6f * stampede_max(body_m - REACH_M, 0.0f);
}

// d_B: to the place behind the door, by way of the doorway.
STAMPEDE_FUNCTION float door_pass_distance(stampede_vec2 at) {
    return stampede_max(BEHIND_M + (at.y < 0.0f ? stampede_vec2_length(at) : -at.y), 0.0f);
}

// Equations 4.1 and 4.2, whose distance is `distance_m`.
STAMPEDE_FUNCTION float door_fitness(const stampede_parameters *parameters,
                                     const stampede_state *me, float distance_m) {
    const float excess = stampede_max(me->operations - (float)parameters->free_operations, 0.0f);
    const float effort =
        parameters->operation_penalty * excess + parameters->collision_penalty * me->collisions;
    const float facing = parameters->facing_penalty * stampede_max(0.5f - me->pose.ahead.y, 0.0f);
    return 1.0f / (stampede_sqrt(distance_m + effort + facing) + 1.0f);
}

// The goal `leave` starts where `reach` ends: the hand is at the handle, and the door is ajar.
STAMPEDE_FUNCTION void door_start_at_handle(const stampede_episode *episode, stampede_state *me) {
    door_pose *pose = &me->pose;
    door_face(pose, stampede_random(episode, 3, -1.3f, 1.0f));
    door_bend(&pose->right, stampede_floor(stampede_random(episode, 4, 0.0f, 8.0f)),
              stampede_floor(stampede_random(episode, 5, -4.0f, 4.0f)),
              stampede_floor(stampede_random(episode, 6, 0.0f, 8.0f)));
    pose->at = stampede_vec2_of(0.0f, 0.0f);
    pose->at =
        door_handle_from(door_arm_point(pose, &pose->right, 1.0f, UPPER_ARM_M, FOREARM_M).at);
    pose->at.y = stampede_min(pose->at.y, -BODY_M - 0.02f);
    pose->hand = door_arm_point(pose, &pose->right, 1.0f, UPPER_ARM_M, FOREARM_M);
    me->door_cosine = AJAR_COSINE;
    me->nearest_m = door_pass_distance(pose->at);
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    door_pose *pose = &me->pose;
    pose->at.x = stampede_random(episode, 0, -2.0f, 2.0f);
    pose->at.y = stampede_random(episode, 1, -3.5f, -1.0f);
    door_face(pose, stampede_random(episode, 2, -STAMPEDE_PI, STAMPEDE_PI));
    pose->hand = door_arm_point(pose, &pose->right, 1.0f, UPPER_ARM_M, FOREARM_M);
    me->door_cosine = 1.0f;
    me->nearest_m = door_reach_distance(pose);
    if (episode->parameters->goal == GOAL_LEAVE)
        door_start_at_handle(episode, me);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    const door_pose *pose = &me->pose;
    const stampede_vec2 right = door_rightward(pose->ahead);
    const stampede_vec2 handle = door_handle_from(pose->hand.at);
    const float distance_m = stampede_vec2_length(pose->at);
    const float bearing_rad = stampede_atan2(-stampede_vec2_dot(pose->at, right),
                                             -stampede_vec2_dot(pose->at, pose->ahead));
    senses->side_m = pose->at.x;
    senses->handle_right_m = stampede_vec2_dot(handle, right);
    senses->handle_ahead_m = stampede_vec2_dot(handle, pose->ahead);
    senses->handle_above_m = HANDLE_HEIGHT_M - pose->hand.height_m;
    senses->distance_m = pose->at.y < 0.0f ? distance_m : -distance_m;
    senses->bearing_rad = bearing_rad < -2.36f ? bearing_rad + 2.0f * STAMPEDE_PI : bearing_rad;
    senses->door_open = me->door_cosine < 1.0f ? 1.0f : 0.0f;
}

// A tick's movements are made together or, if they would collide, not at all.
STAMPEDE_FUNCTION void door_move(stampede_state *me, const stampede_actions *actions) {
    door_pose moved = me->pose;
    door_face(&moved, moved.heading_rad + TURN_RAD * actions->turn);
    moved.at = stampede_vec2_add_scaled(moved.at, moved.ahead, STRIDE_M * actions->walk);
    door_bend(&moved.right, actions->right_swing, actions->right_lift, actions->right_elbow);
    door_bend(&moved.left, actions->left_swing, actions->left_lift, actions->left_elbow);
    moved.hand = door_arm_point(&moved, &moved.right, 1.0f, UPPER_ARM_M, FOREARM_M);
    const stampede_vec2 left_hand =
        door_arm_point(&moved, &moved.left, -1.0f, UPPER_ARM_M, FOREARM_M).at;
    const bool open = me->door_cosine < 1.0f;
    const float gap_m = open ? JAMB_M : 0.0f;
    const bool body_hits = door_body_collides(moved.at, gap_m);
    const bool right_hits = door_arm_collides(moved.at, moved.hand.at, gap_m);
    const bool left_hits = door_arm_collides(moved.at, left_hand, gap_m);
    if (body_hits | right_hits | left_hits) {
        me->collisions += 1.0f;
        return;
    }
    me->pose = moved;
    if (open) {
        me->door_cosine = door_pushed(me->door_cosine, moved.at, BODY_M);
        me->door_cosine = door_pushed(me->door_cosine, moved.hand.at, 0.0f);
        me->door_cosine = door_pushed(me->door_cosine, left_hand, 0.0f);
    }
}

// The only reward is the fitness, in the last tick.
STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *parameters = episode->parameters;
    const float operations =
        actions->walk + stampede_abs(actions->turn) + stampede_abs(actions->right_swing) +
        stampede_abs(actions->right_lift) + stampede_abs(actions->right_elbow) +
        stampede_abs(actions->left_swing) + stampede_abs(actions->left_lift) +
        stampede_abs(actions->left_elbow);
    me->operations += operations;
    door_move(me, actions);

    const bool unlatches = (me->door_cosine == 1.0f) & (door_hand_distance(&me->pose) == 0.0f);
    me->door_cosine = unlatches ? AJAR_COSINE : me->door_cosine;
    const float reach_m = door_reach_distance(&me->pose);
    const float pass_m = door_pass_distance(me->pose.at);
    const float aim_m = me->door_cosine < 1.0f ? pass_m : reach_m;
    if (unlatches | (aim_m < me->nearest_m - 0.01f)) {
        me->nearest_m = aim_m;
        me->nearest_tick = episode->tick;
    }

    const bool reaching = parameters->goal == GOAL_REACH;
    me->succeeded = reaching ? unlatches : pass_m == 0.0f;
    const bool gives_up =
        (operations == 0.0f) | (episode->tick - me->nearest_tick >= parameters->patience_ticks);
    if (!(me->succeeded | gives_up | (episode->tick + 1 >= episode->max_ticks)))
        return 0.0f;
    stampede_end(episode);
    return door_fitness(parameters, me, reaching ? reach_m : pass_m);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    metrics->unlatched = me->door_cosine < 1.0f ? 1.0f : 0.0f;
    metrics->operations = me->operations;
    metrics->collisions = me->collisions;
    if (me->succeeded)
        metrics->ticks_to_goal = (float)episode->tick;
    return me->succeeded != 0;
}

// ---- Drawing: pane 0 is from above, and pane 1 from the avatar's right as it faces the door.

STAMPEDE_FUNCTION void door_draw_line(stampede_canvas *canvas, float x, float y, float to_x,
                                      float to_y, float width_m, int colour) {
    stampede_draw_line(canvas, stampede_vec2_of(x, y), stampede_vec2_of(to_x, to_y), width_m,
                       colour);
}

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    (void)episode;
    const float side = ROOM_HALF_WIDTH_M + 0.04f;
    const float back = -ROOM_DEPTH_M - 0.04f;
    stampede_draw_pane(canvas, 0, "from above");
    stampede_draw_view(canvas, stampede_vec2_of(-2.7f, -4.2f), stampede_vec2_of(2.7f, 1.3f));
    stampede_draw_box(canvas, stampede_vec2_of(-side, back), stampede_vec2_of(side, 0.0f),
                      STAMPEDE_GROUND);
    stampede_draw_box(canvas, stampede_vec2_of(-side, BEHIND_M), stampede_vec2_of(side, 1.2f),
                      stampede_fade(STAMPEDE_GREEN, 0.2f));
    door_draw_line(canvas, -side, back, side, back, 0.08f, STAMPEDE_GREY);
    for (int i = 0; i < 2; i++) {
        const float sign = i == 0 ? -1.0f : 1.0f;
        door_draw_line(canvas, sign * side, back, sign * side, 1.2f, 0.08f, STAMPEDE_GREY);
        door_draw_line(canvas, sign * (JAMB_M + 0.03f), 0.03f, sign * side, 0.03f, 0.06f,
                       STAMPEDE_GREY);
    }
    stampede_draw_pane(canvas, 1, "from the side");
    door_draw_line(canvas, back, -0.03f, 1.2f, -0.03f, 0.06f, STAMPEDE_GREY);
    door_draw_line(canvas, 0.03f, 2.05f, 0.03f, 2.5f, 0.06f, STAMPEDE_GREY);
}

STAMPEDE_FUNCTION stampede_vec2 door_seen_in(int pane, door_point point) {
    return pane == 0 ? point.at : stampede_vec2_of(point.at.y, point.height_m);
}

STAMPEDE_FUNCTION void door_draw_arm(stampede_canvas *canvas, const door_pose *pose, float side,
                                     int pane, int colour) {
    const door_arm arm = side > 0.0f ? pose->right : pose->left;
    stampede_vec2 joints[3];
    for (int i = 0; i < 3; i++)
        joints[i] = door_seen_in(pane, door_arm_point(pose, &arm, side, i > 0 ? UPPER_ARM_M : 0.0f,
                                                      i > 1 ? FOREARM_M : 0.0f));
    stampede_draw_line(canvas, joints[0], joints[1], 0.09f, colour);
    stampede_draw_line(canvas, joints[1], joints[2], 0.07f, colour);
    stampede_draw_circle(canvas, joints[2], 0.05f, colour);
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    (void)episode;
    const door_pose *pose = &me->pose;
    const float cosine = me->door_cosine;
    const float sine = stampede_sqrt(1.0f - cosine * cosine);
    const float along_m = JAMB_M + HANDLE_X_M;
    const door_point handle = {
        {along_m * cosine - HANDLE_Y_M * sine - JAMB_M, along_m * sine + HANDLE_Y_M * cosine},
        HANDLE_HEIGHT_M};
    const int handle_colour = cosine < 1.0f ? STAMPEDE_GREEN : STAMPEDE_RED;
    const stampede_vec2 across = stampede_vec2_scale(door_rightward(pose->ahead), 0.11f);

    door_draw_line(canvas, -JAMB_M, 0.0f, (2.0f * cosine - 1.0f) * JAMB_M, 2.0f * JAMB_M * sine,
                   0.05f, STAMPEDE_YELLOW);
    stampede_draw_circle(canvas, handle.at, 0.05f, handle_colour);
    stampede_draw_trail(canvas, pose->at, 200, canvas->colour);
    door_draw_arm(canvas, pose, -1.0f, 0, STAMPEDE_PURPLE);
    door_draw_arm(canvas, pose, 1.0f, 0, STAMPEDE_ORANGE);
    stampede_draw_line(canvas, stampede_vec2_sub(pose->at, across),
                       stampede_vec2_add(pose->at, across), 0.22f, canvas->colour);
    stampede_draw_pointer(canvas, pose->at, pose->ahead, 0.13f, STAMPEDE_INK);

    const float y = pose->at.y;
    const float left_m = stampede_min(y - 1.0f, -1.6f); // it follows the avatar to the door
    stampede_draw_pane(canvas, 1, "");
    stampede_draw_view(canvas, stampede_vec2_of(left_m, -0.2f),
                       stampede_vec2_of(left_m + 2.8f, 2.6f));
    stampede_draw_box(canvas, stampede_vec2_of(0.0f, 0.0f),
                      stampede_vec2_of(0.05f + 2.0f * JAMB_M * sine, 2.0f),
                      stampede_fade(STAMPEDE_YELLOW, 0.6f));
    stampede_draw_circle(canvas, door_seen_in(1, handle), 0.05f, handle_colour);
    door_draw_arm(canvas, pose, -1.0f, 1, STAMPEDE_PURPLE);
    door_draw_line(canvas, y - across.y, 0.06f, y - across.y, 0.85f, 0.12f, canvas->colour);
    door_draw_line(canvas, y + across.y, 0.06f, y + across.y, 0.85f, 0.12f, canvas->colour);
    door_draw_line(canvas, y, 0.92f, y, 1.34f, 0.28f, canvas->colour);
    stampede_draw_circle(canvas, stampede_vec2_of(y, 1.62f), 0.12f, canvas->colour);
    stampede_draw_circle(canvas, stampede_vec2_of(y + 0.12f * pose->ahead.y, 1.62f), 0.03f,
                         STAMPEDE_INK);
    door_draw_arm(canvas, pose, 1.0f, 1, STAMPEDE_ORANGE);
    stampede_plot(canvas, "door_rad", stampede_atan2(sine, cosine));
}
