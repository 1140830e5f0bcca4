// A chase in which both sides tire. Intruders hide in the dark round a guard's post, one after
// another. The guard, whom Stampede trains, must find each one and run it down. An intruder bolts
// when the guard comes near, but turns on a guard who is winded.
//
// A task is plain C with four functions: reset, observe, step and judge. Write floats as 0.5f,
// start each function with STAMPEDE_FUNCTION, and run `stampede check` after each change.
#include <stampede/task.h>

#define PI 3.14159265f
#define TICK_S 0.1f
#define GUARD_MPS 6.0f
#define INTRUDER_MPS 4.0f
#define TURN_RADPS 4.0f
#define WALK 0.4f        // the effort at which stamina holds; below it, stamina returns
#define SECOND_WIND 0.3f // a winded guard stays so until this much stamina is back
#define RECOVERY_S 5.0f
#define REACH_M 1.5f

STAMPEDE_MAX_TICKS(600);
STAMPEDE_TICK_SECONDS(TICK_S);

// What a config may set under `parameters`: the name, the default, the least and the most.
struct stampede_parameters {
    STAMPEDE_INTEGER(intruders, 2, 1, 100);  // to catch
    STAMPEDE_PARAMETER(yard_m, 16, 1, 1000); // they hide up to this far from the post
    STAMPEDE_PARAMETER(sight_m, 10, 2, 1000);
    STAMPEDE_PARAMETER(alarm_m, 4, 0, 1000); // an intruder bolts from a guard who is this near
    STAMPEDE_PARAMETER(guard_endurance_s, 6, 0.1f, 1000);
    STAMPEDE_PARAMETER(intruder_endurance_s, 2, 0.1f, 1000);
    STAMPEDE_PARAMETER(hint, 1, 0, 10); // the reward for gaining ground; 0 pays only for catches
};

// All that the controller knows, each with its range. A bearing is the turn that would face a
// thing.
struct stampede_senses {
    STAMPEDE_SENSE(seen, 0, 1);             // 1 while the intruder is in sight
    STAMPEDE_SENSE(intruder_m, 0, sight_m); // sight_m while it is not
    STAMPEDE_SENSE(intruder_rad, -PI, PI);  // its bearing, or 0
    STAMPEDE_SENSE(post_m, 0, 2 * yard_m);
    STAMPEDE_SENSE(post_rad, -PI, PI);
    STAMPEDE_SENSE(stamina, 0, 1);
    STAMPEDE_SENSE(winded, 0, 1);
};

// What the controller decides. An action is always within its range.
struct stampede_actions {
    STAMPEDE_ACTION(turn, -1, 1);
    STAMPEDE_ACTION(effort, 0, 1); // 0 rests, and 1 sprints
};

// `stampede eval` gives the mean of each.
struct stampede_metrics {
    STAMPEDE_METRIC(caught);
    STAMPEDE_METRIC(knocked_down);
    STAMPEDE_METRIC(time_s);
};

typedef struct {
    stampede_vec2 at; // the post is at (0, 0)
    float stamina;
} body;

// All that changes during an episode. It starts zeroed, and holds no pointers.
struct stampede_state {
    body guard, intruder;
    stampede_vec2 facing; // the guard's, of length 1
    stampede_vec2 hideout;
    int caught;
    bool winded, knocked_down;
};

// Moves either side for one tick. The less stamina it has, the slower it goes.
STAMPEDE_FUNCTION void run(body *who, stampede_vec2 direction, float effort, float sprint_mps,
                           float endurance_s) {
    const float speed_mps = sprint_mps * effort * (0.4f + 0.6f * who->stamina);
    who->at = stampede_vec2_add_scaled(who->at, direction, speed_mps * TICK_S);
    const float gain = (WALK - effort) * TICK_S / (effort > WALK ? endurance_s : RECOVERY_S);
    who->stamina = stampede_clamp(who->stamina + gain, 0, 1);
}

// Each random number in a call has an index of its own: here 0 and 1.
STAMPEDE_FUNCTION void hide_intruder(const stampede_episode *episode, stampede_state *me) {
    const float yard_m = episode->parameters->yard_m;
    const stampede_vec2 out = {stampede_random(episode, 0, 0.5f * yard_m, yard_m), 0};
    me->hideout = stampede_vec2_rotate(out, stampede_random(episode, 1, -PI, PI));
    me->intruder.at = me->hideout;
    me->intruder.stamina = 1;
}

// The intruder follows a script: attack, bolt, or creep back to the hideout and lie low.
STAMPEDE_FUNCTION void move_intruder(const stampede_parameters *rules, stampede_state *me) {
    const stampede_vec2 to_guard = stampede_vec2_sub(me->guard.at, me->intruder.at);
    const float gap_m = stampede_vec2_length(to_guard);
    stampede_vec2 way = stampede_vec2_sub(me->hideout, me->intruder.at);
    float effort = stampede_vec2_length(way) > 1 ? 0.2f : 0.0f;
    if (me->winded && gap_m < rules->sight_m) {
        way = to_guard;
        effort = 0.5f;
    } else if (gap_m < rules->alarm_m) {
        way = stampede_vec2_scale(to_guard, -1);
        effort = 1;
    }
    run(&me->intruder, stampede_vec2_unit(way), effort, INTRUDER_MPS, rules->intruder_endurance_s);
}

// Starts an episode. Vary the start, or the controller will learn just one by heart.
STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    hide_intruder(episode, me);
    me->facing = stampede_vec2_of(1, 0);
    me->guard.stamina = stampede_random(episode, 2, 0.1f, 1);
    me->winded = me->guard.stamina < SECOND_WIND;
}

// Fills in the senses. Those that are relative to the character are the easiest to learn from.
STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    const stampede_parameters *rules = episode->parameters;
    const stampede_vec2 to_intruder = stampede_vec2_sub(me->intruder.at, me->guard.at);
    const stampede_vec2 to_post = stampede_vec2_scale(me->guard.at, -1);
    const float gap_m = stampede_vec2_length(to_intruder);
    const bool seen = gap_m < rules->sight_m;
    senses->seen = seen;
    senses->intruder_m = seen ? gap_m : rules->sight_m;
    senses->intruder_rad = seen ? stampede_vec2_angle(me->facing, to_intruder) : 0;
    senses->post_m = stampede_min(stampede_vec2_length(to_post), 2 * rules->yard_m);
    senses->post_rad = stampede_vec2_angle(me->facing, to_post);
    senses->stamina = me->guard.stamina;
    senses->winded = me->winded;
}

// How far the intruder is from being caught. Rewarding each fall in this shows the learner the way,
// long before its first catch.
STAMPEDE_FUNCTION float lead(const stampede_state *me) {
    return 0.1f * stampede_vec2_distance(me->guard.at, me->intruder.at) + me->intruder.stamina;
}

// Plays one tick, and gives its reward. Training seeks the highest sum of rewards.
STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *rules = episode->parameters;
    const float old_lead = lead(me);
    me->facing = stampede_vec2_rotate(me->facing, actions->turn * TURN_RADPS * TICK_S);
    run(&me->guard, me->facing, actions->effort, GUARD_MPS, rules->guard_endurance_s);
    me->winded = me->winded ? me->guard.stamina < SECOND_WIND : me->guard.stamina <= 0;
    move_intruder(rules, me);

    // The sooner a reward is earned, the more it is worth.
    const float time_left = 1 - (float)episode->tick / (float)episode->max_ticks;
    if (stampede_vec2_distance(me->guard.at, me->intruder.at) > REACH_M)
        return rules->hint * time_left * (old_lead - lead(me));
    if (me->winded) {
        me->knocked_down = true;
        stampede_end(episode);
        return -1;
    }
    me->caught++;
    if (me->caught == rules->intruders)
        stampede_end(episode);
    else
        hide_intruder(episode, me);
    return 1 + time_left;
}

// Runs once, after the last tick. It sets the metrics, and says whether the guard succeeded.
STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    metrics->caught = (float)me->caught;
    metrics->knocked_down = me->knocked_down;
    metrics->time_s = (float)episode->tick * TICK_S;
    return me->caught == episode->parameters->intruders;
}

// Optional: the picture in the replays of `stampede report`.
STAMPEDE_FUNCTION void draw_stamina(stampede_canvas *canvas, const body *who, int colour) {
    const stampede_vec2 above = {who->at.x, who->at.y + 1.6f};
    stampede_draw_trail(canvas, who->at, 40, colour);
    stampede_draw_gauge(canvas, above, 2.5f, who->stamina, colour);
}

STAMPEDE_FUNCTION void stampede_draw(const stampede_episode *episode, const stampede_state *me,
                                     stampede_canvas *canvas) {
    const stampede_parameters *rules = episode->parameters;
    const stampede_vec2 post = {0, 0};
    const int colour = me->winded ? STAMPEDE_RED : canvas->colour;
    stampede_draw_circle(canvas, post, rules->yard_m, STAMPEDE_GROUND);
    stampede_draw_circle(canvas, post, 0.4f, STAMPEDE_GREY);
    stampede_draw_circle(canvas, me->guard.at, rules->sight_m,
                         stampede_fade(STAMPEDE_YELLOW, 0.15f));
    stampede_draw_pointer(canvas, me->guard.at, me->facing, 0.9f, colour);
    stampede_draw_circle(canvas, me->intruder.at, 0.6f, STAMPEDE_ORANGE);
    draw_stamina(canvas, &me->guard, colour);
    draw_stamina(canvas, &me->intruder, STAMPEDE_ORANGE);
    stampede_plot(canvas, "caught", (float)me->caught);
}
