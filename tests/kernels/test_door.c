// The door, played as a game would, against float64 geometry that shares no code with it.
#include "tests/support.h"

#include "kernels/tasks/door.c" // NOLINT(bugprone-suspicious-include): as a game would

#define DEGREE (M_PI / 180)

typedef struct {
    stampede_parameters parameters;
    stampede_episode episode;
    stampede_state me;
    float reward;
} play;

static void place(play *self, int goal, float x, float y, double heading_degrees) {
    *self =
        (play){{goal, 1000, 120, 0.0002f, 0.002f, 0.2f}, {&self->parameters, .max_ticks = 1000}};
    stampede_reset(&self->episode, &self->me);
    door_pose *pose = &self->me.pose;
    pose->at = stampede_vec2_of(x, y);
    door_face(pose, (float)(heading_degrees * DEGREE));
    pose->hand = door_arm_point(pose, &pose->right, 1.0f, UPPER_ARM_M, FOREARM_M);
    self->me.nearest_m = door_reach_distance(pose);
}

static bool has_ended(const play *self) {
    return self->episode.status == STAMPEDE_ENDED;
}

static void act(play *self, int times, stampede_actions actions) {
    for (; times > 0 && !has_ended(self); times--, self->episode.tick++)
        self->reward = stampede_step(&self->episode, &self->me, &actions);
}

static stampede_senses senses_of(const play *self) {
    stampede_senses senses;
    stampede_observe(&self->episode, &self->me, &senses);
    return senses;
}

// Turns axis `from` of a point toward axis `to`. The axes are right, ahead and up.
static void rotate(double point[3], int from, int to, double angle) {
    const double old = point[from];
    point[from] = old * cos(angle) - point[to] * sin(angle);
    point[to] = old * sin(angle) + point[to] * cos(angle);
}

static void reference_hand(const door_pose *pose, double hand[3]) {
    hand[0] = hand[1] = 0;
    hand[2] = -0.35;
    rotate(hand, 1, 2, 7.5 * DEGREE * pose->right.elbow);
    hand[2] -= 0.3;
    rotate(hand, 1, 2, 7.5 * DEGREE * pose->right.swing);
    rotate(hand, 0, 2, 7.5 * DEGREE * pose->right.lift);
    hand[0] += 0.2;
    rotate(hand, 1, 0, pose->heading_rad);
    hand[0] += pose->at.x;
    hand[1] += pose->at.y;
    hand[2] += 1.4;
}

static float any_of(int low, int high) {
    return (float)floor(test_uniform(low, high + 1));
}

static void random_play_keeps_to_the_kinematics_and_the_walls(void **state) {
    (void)state;
    int blocked = 0;
    for (int trial = 0; trial < 300; trial++) {
        play game;
        place(&game, GOAL_PASS, (float)test_uniform(-2, 2), -1.0f, test_uniform(-180, 180));
        for (int tick = 0; tick < 150 && !has_ended(&game); tick++) {
            act(&game, 1,
                (stampede_actions){any_of(0, 1), any_of(-1, 1), any_of(-1, 1), any_of(-1, 1),
                                   any_of(-1, 1), 1});
            const door_pose *pose = &game.me.pose;
            double hand[3];
            reference_hand(pose, hand);
            assert_near(pose->hand.at.x, hand[0], 1e-5);
            assert_near(pose->hand.at.y, hand[1], 1e-5);
            assert_near(pose->hand.height_m, hand[2], 1e-5);
            double handle[3] = {0.35 - hand[0], -0.07 - hand[1], 1 - hand[2]};
            rotate(handle, 0, 1, pose->heading_rad);
            const stampede_senses senses = senses_of(&game);
            assert_near(senses.handle_right_m, handle[0], 1e-5);
            assert_near(senses.handle_ahead_m, handle[1], 1e-5);
            assert_near(senses.handle_above_m, handle[2], 1e-5);
            const double bearing =
                atan2(-(double)pose->at.x, -(double)pose->at.y) - pose->heading_rad;
            assert_near(remainder(senses.bearing_rad - bearing, 2 * M_PI), 0, 1e-4);
            assert_true(fabs(hand[0]) <= 2.5001 && fabsf(pose->at.x) <= 2.2801f);
            assert_true(senses.door_open == 1.0f || (hand[1] < 1e-5 && pose->at.y <= -0.2199f));
        }
        blocked += game.me.collisions > 0;
    }
    assert_true(blocked > 100);
}

static void a_latched_door_is_a_wall(void **state) {
    (void)state;
    play game;
    place(&game, GOAL_PASS, 0.0f, -1.0f, 0);
    act(&game, 20, (stampede_actions){.walk = 1});
    assert_near(game.me.pose.at.y, -0.3, 1e-5);
    assert_near(game.me.collisions, 13, 0);
    assert_near(game.reward, 0, 0);
    act(&game, 1, (stampede_actions){0});
    assert_true(has_ended(&game) && !game.me.succeeded);
    assert_near(game.reward, 1 / (sqrt(0.3 + 0.6 + 13 * 0.002) + 1), 1e-6);
}

// With a flexed elbow the hand is 0.35 m ahead, and 0.1 m above the handle.
static void reach_for_the_handle(play *game, int goal, bool right) {
    place(game, goal, right ? 0.15f : 0.55f, -1.01f, 0);
    act(game, 10, (stampede_actions){.right_elbow = right, .left_elbow = (float)!right});
    act(game, 6, (stampede_actions){.walk = 1});
}

static void the_right_hand_unlatches_and_the_body_pushes(void **state) {
    (void)state;
    play game;
    reach_for_the_handle(&game, GOAL_PASS, false);
    assert_near(senses_of(&game).door_open, 0, 0);
    reach_for_the_handle(&game, GOAL_REACH, true);
    assert_true(has_ended(&game) && game.me.succeeded);
    assert_near(game.reward, 1, 0);

    reach_for_the_handle(&game, GOAL_PASS, true);
    assert_near(senses_of(&game).door_open, 1, 0);
    while (!has_ended(&game)) {
        act(&game, 1, (stampede_actions){.walk = 1});
        // The leaf is never within the body.
        const double angle = acos((double)game.me.door_cosine);
        const double x = game.me.pose.at.x + 0.5;
        const double y = game.me.pose.at.y;
        const double along = fmin(fmax(x * cos(angle) + y * sin(angle), 0), 1);
        assert_true(hypot(x - along * cos(angle), y - along * sin(angle)) > 0.2199);
    }
    assert_true(game.me.succeeded && senses_of(&game).distance_m < -0.6f);
    assert_near(game.reward, 1, 0);
}

static void the_fitness_has_the_papers_distances_and_penalties(void **state) {
    (void)state;
    for (int goal = GOAL_PASS; goal <= GOAL_REACH; goal++) {
        play game;
        place(&game, goal, -1.0f, -2.0f, 180);
        act(&game, 100, (stampede_actions){.left_swing = 1, .left_elbow = -1});
        act(&game, 1, (stampede_actions){0});
        const double penalties = 0.0002 * (200 - 120) + 0.2 * (0.5 + 1);
        const double hand = sqrt(1.55 * 1.55 + 1.93 * 1.93 + 0.25 * 0.25) - 0.1;
        const double distance =
            goal == GOAL_PASS ? hypot(1, 2) + 0.6 : hand + 0.6 * (hypot(1.35, 1.93) - 0.7);
        assert_near(game.reward, 1 / (sqrt(distance + penalties) + 1), 1e-6);
    }
}

static void an_avatar_that_gets_no_nearer_gives_up(void **state) {
    (void)state;
    play game;
    place(&game, GOAL_PASS, 0.0f, -2.0f, 0);
    game.parameters.patience_ticks = 40;
    act(&game, 5, (stampede_actions){.walk = 1});
    act(&game, 500, (stampede_actions){.left_lift = 1});
    assert_int_equal(game.episode.tick, 45);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_play_keeps_to_the_kinematics_and_the_walls),
        cmocka_unit_test(a_latched_door_is_a_wall),
        cmocka_unit_test(the_right_hand_unlatches_and_the_body_pushes),
        cmocka_unit_test(the_fitness_has_the_papers_distances_and_penalties),
        cmocka_unit_test(an_avatar_that_gets_no_nearer_gives_up),
    };
    return RUN_TESTS(tests);
}
