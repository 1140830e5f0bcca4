// The rocket of this Godot project, as a task. Its parameters are guesses, for `stampede fit` to
// mend.
#include <stampede/task.h>

#define TICK_S (1.0f / 30.0f)
#define DOCK_M 0.25f
#define HOLD_TICKS 30

STAMPEDE_MAX_TICKS(240);
STAMPEDE_TICK_SECONDS(TICK_S);

struct stampede_parameters {
    STAMPEDE_PARAMETER(gravity_mps2, 9.8f, 0, 50);
    STAMPEDE_PARAMETER(engine_mps2, 20, 0, 100);
    STAMPEDE_PARAMETER(turn_radps2, 8, 0, 100);
    STAMPEDE_PARAMETER(drag, 0.1f, 0, 10); // the share of its speed that it loses in a second
    STAMPEDE_PARAMETER(spin_drag, 1, 0, 10);
};
struct stampede_senses {
    STAMPEDE_SENSE(x_m, -10, 10); // from the dock
    STAMPEDE_SENSE(y_m, -10, 10);
    STAMPEDE_SENSE(x_mps, -10, 10);
    STAMPEDE_SENSE(y_mps, -10, 10);
    STAMPEDE_SENSE(tilt_rad, -1.5f, 1.5f);
    STAMPEDE_SENSE(spin_radps, -6, 6);
};
struct stampede_actions {
    STAMPEDE_ACTION(throttle, 0, 1);
    STAMPEDE_ACTION(turn, -1, 1);
};
struct stampede_state {
    stampede_vec2 at, velocity;
    float tilt, spin;
    int held_ticks; // at the dock, in a row
};

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->at = stampede_vec2_rotate(stampede_vec2_of(stampede_random(episode, 0, 3, 6), 0),
                                  stampede_random(episode, 1, 0, 2 * STAMPEDE_PI));
    me->velocity.x = stampede_random(episode, 2, -2, 2);
    me->velocity.y = stampede_random(episode, 3, -2, 2);
    me->tilt = stampede_random(episode, 4, -0.5f, 0.5f);
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    *senses =
        (stampede_senses){me->at.x, me->at.y, me->velocity.x, me->velocity.y, me->tilt, me->spin};
}

STAMPEDE_FUNCTION void stampede_restore(const stampede_episode *episode, stampede_state *me,
                                        const stampede_senses *senses) {
    (void)episode;
    me->at = stampede_vec2_of(senses->x_m, senses->y_m);
    me->velocity = stampede_vec2_of(senses->x_mps, senses->y_mps);
    me->tilt = senses->tilt_rad;
    me->spin = senses->spin_radps;
}

STAMPEDE_FUNCTION bool is_docked(const stampede_state *me) {
    return me->held_ticks >= HOLD_TICKS;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const stampede_parameters *p = episode->parameters;
    const float push = p->engine_mps2 * actions->throttle;
    me->velocity.x += TICK_S * (push * stampede_sin(me->tilt) - p->drag * me->velocity.x);
    me->velocity.y +=
        TICK_S * (push * stampede_cos(me->tilt) - p->drag * me->velocity.y - p->gravity_mps2);
    me->spin += TICK_S * (p->turn_radps2 * actions->turn - p->spin_drag * me->spin);
    me->at = stampede_vec2_add_scaled(me->at, me->velocity, TICK_S);
    me->tilt += TICK_S * me->spin;

    const float distance_m = stampede_vec2_length(me->at);
    me->held_ticks = distance_m < DOCK_M ? me->held_ticks + 1 : 0;
    const bool is_lost = distance_m > 10 || stampede_abs(me->tilt) > 1.5f;
    if (is_docked(me) || is_lost)
        stampede_end(episode);
    // Nearness is rewarded in every tick, and docking earns that of all the ticks to come.
    const float ticks_left = (float)(episode->max_ticks - episode->tick);
    return (is_docked(me) ? 1.5f * ticks_left : 1 / (1 + distance_m)) / (float)episode->max_ticks;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    (void)metrics;
    return is_docked(me);
}
