// Slime Volleyball, by the rules of David Ha's slimevolleygym. A slime loses a life whenever the
// ball lands on its side. Each seat keeps the game in its own frame, with its half at positive x.
#include <stampede/task.h>

#define TICK_S (1.0f / 30)
#define GRAVITY (-29.4f)
#define HALF_WIDTH 24.0f
#define FLOOR 1.5f
#define NET_TOP 3.5f
#define NET_RADIUS 0.5f // half of its width, and the radius of its round top
#define BALL_RADIUS 0.5f
#define SLIME_RADIUS 1.5f
#define RUN_SPEED 17.5f
#define JUMP_SPEED 13.5f
#define MOST_BALL_SPEED 22.5f
#define NUDGE 0.1f // the ball leaves what it has hit in steps of this length
#define SERVE_TICKS 30

STAMPEDE_SEATS(2, 2, 2);
STAMPEDE_MAX_TICKS(3000);
STAMPEDE_TICK_SECONDS(TICK_S);

struct stampede_parameters {
    STAMPEDE_INTEGER(lives, 5, 1, 100);
};

// The rival's are in its own frame.
struct stampede_senses {
    STAMPEDE_SENSE(x, 0, HALF_WIDTH);
    STAMPEDE_SENSE(y, 0, 6);
    STAMPEDE_SENSE(vx, -20, 20);
    STAMPEDE_SENSE(vy, -20, 20);
    STAMPEDE_SENSE(ball_x, -HALF_WIDTH, HALF_WIDTH);
    STAMPEDE_SENSE(ball_y, 0, 28);
    STAMPEDE_SENSE(ball_vx, -70, 70);
    STAMPEDE_SENSE(ball_vy, -70, 70);
    STAMPEDE_SENSE(rival_x, 0, HALF_WIDTH);
    STAMPEDE_SENSE(rival_y, 0, 6);
    STAMPEDE_SENSE(rival_vx, -20, 20);
    STAMPEDE_SENSE(rival_vy, -20, 20);
};

struct stampede_actions {
    STAMPEDE_CHOICE(forward, 0, 1);
    STAMPEDE_CHOICE(backward, 0, 1);
    STAMPEDE_CHOICE(jump, 0, 1);
};

struct stampede_metrics {
    STAMPEDE_METRIC(score); // points won, less points lost
};

typedef struct {
    stampede_vec2 at, velocity;
} body;

typedef struct {
    body ball;
    int pause; // ticks until the serve
    int won, lost;
} rally;

struct stampede_state {
    // A slime's steps land right on the ends of its half, where rounding decides whether it is
    // stopped. With a float, a controller learns shots from there that fail in the real game.
    // So x is a double, kept as the sum of three floats, which lanes can hold. The two small ones
    // lie apart, since gcc 12 would put neighbours in one vector, and then wrongly make both 0.
    float x_rest;
    body slime;
    float x_last;
    // The ball moves after both slimes, and a seat sees the other only as the last tick left it. So
    // this is a tick behind, and rally_now catches up.
    rally before;
};

STAMPEDE_FUNCTION body served(const stampede_episode *episode) {
    const float side = episode->seat == 0 ? 1.0f : -1.0f;
    const body ball = {{0, HALF_WIDTH / 2},
                       {side * stampede_shared_random(episode, 0, -20, 20),
                        stampede_shared_random(episode, 1, 10, 25)}};
    return ball;
}

STAMPEDE_FUNCTION body bounced(body ball, body other, float radius) {
    const stampede_vec2 apart = stampede_vec2_sub(ball.at, other.at);
    const float depth = radius + BALL_RADIUS - stampede_vec2_length(apart);
    if (depth <= 0)
        return ball;
    const stampede_vec2 normal = stampede_vec2_unit(apart);
    const float closing =
        stampede_vec2_dot(stampede_vec2_sub(ball.velocity, other.velocity), normal);
    ball.at = stampede_vec2_add_scaled(ball.at, normal, -NUDGE * stampede_floor(-depth / NUDGE));
    ball.velocity = stampede_vec2_add_scaled(ball.velocity, normal, -2 * closing);
    return ball;
}

// Off the side walls and the net's sides. The speed limit keeps it from the ceiling.
STAMPEDE_FUNCTION body kept_in_court(body ball, float old_x) {
    const float wall = HALF_WIDTH - BALL_RADIUS, net = NET_RADIUS + BALL_RADIUS;
    const float side = old_x < 0 ? -1.0f : 1.0f, out = side * ball.at.x;
    const bool hits_net = out <= net && side * old_x > net && ball.at.y <= NET_TOP;
    if (out >= wall || hits_net) {
        ball.at.x = side * (hits_net ? net + NUDGE * TICK_S : wall - NUDGE * TICK_S);
        ball.velocity.x = -ball.velocity.x;
    }
    return ball;
}

STAMPEDE_FUNCTION rally rally_now(const stampede_episode *episode, const stampede_state *me) {
    rally now = me->before;
    if (now.pause > 0) {
        now.pause--;
        return now;
    }
    body ball = now.ball, rival = stampede_seat_at(episode, 1 - episode->seat).slime;
    rival.at.x = -rival.at.x;
    rival.velocity.x = -rival.velocity.x;
    ball.velocity.y += GRAVITY * TICK_S;
    ball.velocity = stampede_vec2_scale(
        ball.velocity, stampede_min(1, MOST_BALL_SPEED / stampede_vec2_length(ball.velocity)));
    ball.at = stampede_vec2_add_scaled(ball.at, ball.velocity, TICK_S);
    const body net_top = {{0, NET_TOP}, {0, 0}};
    // One slime can knock it into the other, so both seats must try seat 1's first. Otherwise their
    // games part, and a learner finds that out.
    const float later = (float)episode->seat * (SLIME_RADIUS + BALL_RADIUS); // 0 for no reach
    ball = bounced(ball, rival, SLIME_RADIUS - later);
    ball = bounced(ball, me->slime, SLIME_RADIUS);
    ball = bounced(ball, rival, later - BALL_RADIUS);
    now.ball = kept_in_court(bounced(ball, net_top, NET_RADIUS), now.ball.at.x);
    return now;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->slime.at = stampede_vec2_of(HALF_WIDTH / 2, FLOOR);
    me->before.ball = served(episode);
    me->before.pause = SERVE_TICKS + 1;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    const body ball = rally_now(episode, me).ball;
    const body rival = stampede_seat_at(episode, 1 - episode->seat).slime;
    senses->x = me->slime.at.x;
    senses->y = me->slime.at.y;
    senses->vx = me->slime.velocity.x;
    senses->vy = me->slime.velocity.y;
    senses->ball_x = ball.at.x;
    senses->ball_y = ball.at.y;
    senses->ball_vx = ball.velocity.x;
    senses->ball_vy = ball.velocity.y;
    senses->rival_x = rival.at.x;
    senses->rival_y = rival.at.y;
    senses->rival_vx = rival.velocity.x;
    senses->rival_vy = rival.velocity.y;
}

STAMPEDE_FUNCTION void move(stampede_state *me, const stampede_actions *actions) {
    const double nearest = NET_RADIUS + SLIME_RADIUS, furthest = HALF_WIDTH - SLIME_RADIUS;
    const float run = RUN_SPEED * (actions->backward - actions->forward);
    const double x = (double)me->slime.at.x + me->x_rest + me->x_last + run * (1.0 / 30);
    const double kept = x <= nearest ? nearest : x >= furthest ? furthest : x;
    const bool stands = me->slime.at.y <= FLOOR + NUDGE * TICK_S;
    const float rise =
        stands ? JUMP_SPEED * actions->jump : me->slime.velocity.y + GRAVITY * TICK_S;
    const float y = me->slime.at.y + rise * TICK_S;
    me->slime.at = stampede_vec2_of((float)kept, stampede_max(y, FLOOR));
    me->x_rest = (float)(kept - me->slime.at.x);
    me->x_last = (float)(kept - me->slime.at.x - me->x_rest);
    me->slime.velocity =
        stampede_vec2_of(x > nearest && x < furthest ? run : 0, y > FLOOR ? rise : 0);
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    rally now = rally_now(episode, me);
    float point = 0;
    if (now.ball.at.y <= FLOOR + BALL_RADIUS) {
        point = now.ball.at.x > 0 ? -1.0f : 1.0f;
        now.won += point > 0;
        now.lost += point < 0;
        now.ball = served(episode);
        now.pause = SERVE_TICKS;
    }
    if (now.won == episode->parameters->lives || now.lost == episode->parameters->lives)
        stampede_end(episode);
    me->before = now;
    move(me, actions);
    return point;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    metrics->score = (float)(me->before.won - me->before.lost);
    return me->before.won > me->before.lost;
}

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    (void)episode;
    stampede_draw_view(canvas, stampede_vec2_of(-HALF_WIDTH, 0), stampede_vec2_of(HALF_WIDTH, 22));
    stampede_draw_line(canvas, stampede_vec2_of(0, FLOOR), stampede_vec2_of(0, NET_TOP),
                       2 * NET_RADIUS, STAMPEDE_GREY);
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    const float side = episode->seat == 0 ? 1.0f : -1.0f;
    stampede_draw_circle(canvas, stampede_vec2_of(side * me->slime.at.x, me->slime.at.y),
                         SLIME_RADIUS, canvas->colour);
    stampede_draw_box(canvas, stampede_vec2_of(0, 0), stampede_vec2_of(side * HALF_WIDTH, FLOOR),
                      STAMPEDE_GROUND);
    stampede_draw_number(canvas, stampede_vec2_of(side * 20, 20), (float)me->before.won, "",
                         canvas->colour);
    if (canvas->watched) {
        stampede_vec2 ball = rally_now(episode, me).ball.at;
        ball.x *= side;
        stampede_draw_trail(canvas, ball, 12, STAMPEDE_RED);
        stampede_draw_circle(canvas, ball, BALL_RADIUS, STAMPEDE_RED);
    }
}
