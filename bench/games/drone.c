// A quadcopter in angle mode flies through five gates at different heights, past floating mines.
// z is up. Senses are in the drone's yaw frame: forward, left, up.
#include <stampede/task.h>

#define TICK_S 0.05f
#define GATES 5
#define GATE_M 1.2f
#define MINE_M 1.0f
#define SIGHT_M 8.0f
#define RAYS 9
#define G 9.81f
#define SCRIPT_MPS 4.5f

STAMPEDE_MAX_TICKS(500);
STAMPEDE_TICK_SECONDS(TICK_S);
STAMPEDE_PROPS(GATES);

struct stampede_parameters {
    STAMPEDE_SWITCH(script, false);
    STAMPEDE_SWITCH(mines, true);
    STAMPEDE_PARAMETER(drag, 0.4f, 0, 2);
};
struct stampede_senses {
    STAMPEDE_SENSE_ARRAY(gate_m, 3, -10, 10);
    STAMPEDE_SENSE_ARRAY(gate_facing, 2, -1, 1);
    STAMPEDE_SENSE_ARRAY(next_gate_m, 3, -20, 20);
    STAMPEDE_SENSE_ARRAY(velocity_mps, 3, -10, 10);
    STAMPEDE_SENSE(pitch_rad, -0.6f, 0.6f);
    STAMPEDE_SENSE(roll_rad, -0.6f, 0.6f);
    STAMPEDE_SENSE(height_m, 0, 10);
    STAMPEDE_SENSE_ARRAY(ray_m, RAYS, 0, SIGHT_M); // a 3 x 3 fan of fat rays ahead
};
struct stampede_actions {
    STAMPEDE_ACTION(thrust_g, 0, 2);
    STAMPEDE_ACTION(pitch, -0.6f, 0.6f);
    STAMPEDE_ACTION(roll, -0.6f, 0.6f);
    STAMPEDE_ACTION(yaw_radps, -2, 2);
};
struct stampede_metrics {
    STAMPEDE_METRIC(gates);
    STAMPEDE_METRIC(crashed);
    STAMPEDE_METRIC(time_s);
    STAMPEDE_METRIC(stick_travel_per_s);
};
struct stampede_prop { // a gate, and the mine on the way to it
    stampede_vec3 at, normal, mine;
};
struct stampede_state {
    stampede_vec3 at, velocity;
    stampede_vec2 facing;
    float pitch, roll, last_stick, travel;
    int gate;
    bool crashed;
};

STAMPEDE_FUNCTION stampede_vec3 to_body(stampede_vec3 a, stampede_vec2 facing) {
    return stampede_vec3_of(a.x * facing.x + a.y * facing.y, a.y * facing.x - a.x * facing.y, a.z);
}

STAMPEDE_FUNCTION stampede_vec3 to_world(stampede_vec3 a, stampede_vec2 facing) {
    return stampede_vec3_of(a.x * facing.x - a.y * facing.y, a.y * facing.x + a.x * facing.y, a.z);
}

STAMPEDE_FUNCTION void stampede_reset_prop(const stampede_episode *episode, stampede_prop *me) {
    stampede_vec3 from = stampede_vec3_of(0, 0, 3), at = from;
    float yaw = 0;
    for (int i = 0; i < GATES; i++) { // every gate walks the same course, up to itself
        if (i > episode->seat)
            break;
        from = at;
        yaw += stampede_shared_random(episode, 2 * i, -0.8f, 0.8f);
        at = stampede_vec3_of(at.x + 12 * stampede_cos(yaw), at.y + 12 * stampede_sin(yaw),
                              stampede_shared_random(episode, 2 * i + 1, 2, 7));
    }
    me->at = at;
    me->normal = stampede_vec3_of(stampede_cos(yaw), stampede_sin(yaw), 0);
    const stampede_vec3 halfway = stampede_vec3_add_scaled(from, stampede_vec3_sub(at, from), 0.5f);
    const stampede_vec3 left = stampede_vec3_of(-me->normal.y, me->normal.x, 0);
    me->mine = stampede_vec3_add_scaled(halfway, left, stampede_random(episode, 20, -2.5f, 2.5f));
    me->mine.z += episode->parameters->mines ? stampede_random(episode, 21, -1.5f, 1.5f) : 1000;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    (void)episode;
    me->at = stampede_vec3_of(0, 0, 3);
    me->facing = stampede_vec2_of(1, 0);
}

STAMPEDE_FUNCTION stampede_vec3 ray_way(const stampede_state *me, int ray) {
    const int column = ray % 3 - 1, row = ray / 3 - 1;
    const stampede_vec3 fan = stampede_vec3_of(1, 0.35f * (float)column, 0.35f * (float)row);
    return to_world(stampede_vec3_unit(fan), me->facing);
}

// To the ground, or to the mine before the next gate.
STAMPEDE_FUNCTION float ray_m(const stampede_state *me, stampede_vec3 way, stampede_vec3 mine) {
    const float ground_m = stampede_ray_plane(me->at, way, SIGHT_M, stampede_vec3_of(0, 0, 0),
                                              stampede_vec3_of(0, 0, 1));
    return stampede_ray_sphere(me->at, way, ground_m, mine, MINE_M + 0.3f);
}

STAMPEDE_FUNCTION void sense_vector(const stampede_state *me, stampede_vec3 vector, float most,
                                    float *senses) {
    const stampede_vec3 seen = to_body(vector, me->facing);
    senses[0] = stampede_clamp(seen.x, -most, most);
    senses[1] = stampede_clamp(seen.y, -most, most);
    senses[2] = stampede_clamp(seen.z, -most, most);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *s) {
    const stampede_prop gate = stampede_prop_at(episode, me->gate);
    const stampede_prop next =
        stampede_prop_at(episode, me->gate + 1 < GATES ? me->gate + 1 : me->gate);
    sense_vector(me, stampede_vec3_sub(gate.at, me->at), 10, s->gate_m);
    sense_vector(me, stampede_vec3_sub(next.at, me->at), 20, s->next_gate_m);
    sense_vector(me, me->velocity, 10, s->velocity_mps);
    const stampede_vec3 normal = to_body(gate.normal, me->facing);
    s->gate_facing[0] = normal.x;
    s->gate_facing[1] = normal.y;
    s->pitch_rad = me->pitch;
    s->roll_rad = me->roll;
    s->height_m = stampede_clamp(me->at.z, 0, 10);
    STAMPEDE_FOR(i, RAYS) {
        s->ray_m[i] = ray_m(me, ray_way(me, i), gate.mine);
    }
}

// Flies toward the gate, and is pushed aside by the mine.
STAMPEDE_FUNCTION void follow_script(const stampede_state *me, const stampede_prop *gate,
                                     float drag, stampede_actions *a) {
    const stampede_vec3 to =
        stampede_vec3_sub(stampede_vec3_add_scaled(gate->at, gate->normal, 0.3f), me->at);
    const stampede_vec3 off = stampede_vec3_sub(me->at, gate->mine);
    stampede_vec3 want =
        stampede_vec3_scale(to, SCRIPT_MPS / stampede_max(stampede_vec3_length(to), 0.01f));
    const float past = stampede_vec3_dot(off, want);
    const stampede_vec3 aside =
        stampede_vec3_add_scaled(off, want, -past / (SCRIPT_MPS * SCRIPT_MPS));
    const float aside_m = stampede_vec3_length(aside);
    if (past < 0 && stampede_vec3_length(off) < 5 && aside_m < 1.8f)
        want = stampede_vec3_add_scaled(want, aside, 2.5f / stampede_max(aside_m, 0.01f));
    const stampede_vec3 change = stampede_vec3_scale(stampede_vec3_sub(want, me->velocity), 3);
    const stampede_vec3 push =
        to_body(stampede_vec3_add_scaled(change, me->velocity, drag), me->facing);
    a->pitch = stampede_clamp(push.x / G, -0.6f, 0.6f);
    a->roll = stampede_clamp(push.y / G, -0.6f, 0.6f);
    a->thrust_g =
        stampede_clamp((1 + push.z / G) / (stampede_cos(me->pitch) * stampede_cos(me->roll)), 0, 2);
    a->yaw_radps = stampede_clamp(3 * stampede_vec2_angle(me->facing, stampede_vec3_xy(to)), -2, 2);
}

STAMPEDE_FUNCTION void fly(stampede_state *me, const stampede_actions *a, float drag) {
    me->travel += stampede_abs(a->roll - me->last_stick);
    me->last_stick = a->roll;
    me->pitch += 0.3f * (a->pitch - me->pitch);
    me->roll += 0.3f * (a->roll - me->roll);
    me->facing = stampede_vec2_rotate(me->facing, a->yaw_radps * TICK_S);
    const float level = stampede_cos(me->roll);
    const stampede_vec3 up = stampede_vec3_of(
        stampede_sin(me->pitch) * level, stampede_sin(me->roll), stampede_cos(me->pitch) * level);
    stampede_vec3 pull = stampede_vec3_of(0, 0, -G);
    pull = stampede_vec3_add_scaled(pull, to_world(up, me->facing), a->thrust_g * G);
    pull = stampede_vec3_add_scaled(pull, me->velocity, -drag);
    me->velocity = stampede_vec3_add_scaled(me->velocity, pull, TICK_S);
    me->at = stampede_vec3_add_scaled(me->at, me->velocity, TICK_S);
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    const stampede_prop gate = stampede_prop_at(episode, me->gate);
    stampede_actions a = *actions;
    if (p->script)
        follow_script(me, &gate, p->drag, &a);
    const float old_m = stampede_vec3_distance(gate.at, me->at);
    fly(me, &a, p->drag);
    const stampede_vec3 off = stampede_vec3_sub(me->at, gate.at);
    const float off_m = stampede_vec3_length(off);
    float reward = 0.1f * (old_m - off_m);
    const bool crossed = stampede_vec3_dot(off, gate.normal) > 0;
    me->crashed = me->at.z < 0 || me->at.z > 15 || off_m > 25 ||
                  stampede_vec3_distance(me->at, gate.mine) < MINE_M || (crossed && off_m > GATE_M);
    if (me->crashed) {
        stampede_end(episode);
        return reward - 1;
    }
    if (crossed && me->gate == GATES - 1) {
        stampede_end(episode);
        reward += 2 - (float)episode->tick / (float)episode->max_ticks;
    }
    me->gate += crossed;
    return reward + (crossed ? 1.0f : 0.0f);
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *m) {
    m->gates = (float)me->gate;
    m->crashed = me->crashed;
    m->time_s = (float)episode->tick * TICK_S;
    m->stick_travel_per_s = me->travel / ((float)(episode->tick + 1) * TICK_S);
    return me->gate == GATES;
}

STAMPEDE_FUNCTION void stampede_draw_scene(const stampede_episode *episode,
                                           stampede_canvas *canvas) {
    stampede_vec2 low = {0, 0}, high = {0, 0};
    for (int i = 0; i < GATES; i++) {
        const stampede_prop gate = stampede_prop_at(episode, i);
        stampede_draw_ring3(canvas, gate.at, gate.normal, GATE_M, STAMPEDE_GREEN);
        if (episode->parameters->mines)
            stampede_draw_sphere(canvas, gate.mine, MINE_M, STAMPEDE_RED);
        low = stampede_vec2_of(stampede_min(low.x, gate.at.x), stampede_min(low.y, gate.at.y));
        high = stampede_vec2_of(stampede_max(high.x, gate.at.x), stampede_max(high.y, gate.at.y));
    }
    stampede_draw_view(canvas, stampede_vec2_of(low.x - 6, low.y - 6),
                       stampede_vec2_of(high.x + 6, high.y + 6));
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    const stampede_vec3 at = me->at;
    stampede_draw_view3(canvas, stampede_vec3_of(at.x - 12, at.y - 8, 0),
                        stampede_vec3_of(at.x + 14, at.y + 8, 9));
    stampede_draw_trail3(canvas, at, 100, canvas->colour);
    stampede_draw_pointer3(canvas, at, to_world(stampede_vec3_of(1, 0, 0), me->facing), 0.8f,
                           canvas->colour);
    for (int i = 0; i < RAYS && me->gate < GATES; i++) { // the rays that hit something
        const stampede_vec3 way = ray_way(me, i);
        const float hit_m = ray_m(me, way, stampede_prop_at(episode, me->gate).mine);
        const int colour = stampede_fade(STAMPEDE_ORANGE, hit_m < SIGHT_M ? 0.7f : 0.0f);
        stampede_draw_line3(canvas, at, stampede_vec3_add_scaled(at, way, hit_m), 0, colour);
    }
}
