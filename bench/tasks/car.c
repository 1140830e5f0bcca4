// A top-down car must drive to a random spot and stop there.
#include <stampede/task.h>

#define DT 0.1f
#define PI 3.14159265f
#define WHEELBASE_M 2.5f
#define SPOT_M 1.5f
#define STOPPED_MPS 0.3f

struct stampede_senses {
    STAMPEDE_SENSE(distance_m, 0, 50);
    STAMPEDE_SENSE(bearing_rad, -PI, PI);
    STAMPEDE_SENSE(speed_mps, -4, 10);
};
struct stampede_actions {
    STAMPEDE_ACTION(steer, -1, 1);
    STAMPEDE_ACTION(throttle, -1, 1); // below 0 it brakes, then reverses
};
struct stampede_metrics {
    STAMPEDE_METRIC(miss_m);
    STAMPEDE_METRIC(time_s);
};
struct stampede_state {
    stampede_vec2 at, spot;
    float heading_rad, speed_mps;
    int still_ticks;
};
STAMPEDE_MAX_TICKS(300);
STAMPEDE_TICK_SECONDS(DT);

STAMPEDE_FUNCTION stampede_vec2 direction(float rad) {
    return stampede_vec2_of(stampede_cos(rad), stampede_sin(rad));
}

STAMPEDE_FUNCTION bool parked(const stampede_state *me) {
    return me->still_ticks >= 5;
}

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->heading_rad = stampede_random(episode, 0, -PI, PI);
    me->spot = stampede_vec2_scale(direction(stampede_random(episode, 1, -PI, PI)),
                                   stampede_random(episode, 2, 10, 30));
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    const stampede_vec2 to_spot = stampede_vec2_sub(me->spot, me->at);
    senses->distance_m = stampede_min(stampede_vec2_length(to_spot), 50);
    senses->bearing_rad = stampede_vec2_angle(direction(me->heading_rad), to_spot);
    senses->speed_mps = me->speed_mps;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    const float before_m = stampede_vec2_distance(me->at, me->spot);
    const float wheel_rad = 0.6f * actions->steer;
    me->speed_mps =
        stampede_clamp(me->speed_mps + DT * (4 * actions->throttle - 0.1f * me->speed_mps), -4, 10);
    me->heading_rad +=
        DT * me->speed_mps / WHEELBASE_M * stampede_sin(wheel_rad) / stampede_cos(wheel_rad);
    me->at = stampede_vec2_add_scaled(me->at, direction(me->heading_rad), DT * me->speed_mps);

    const float after_m = stampede_vec2_distance(me->at, me->spot);
    const bool still = after_m < SPOT_M && stampede_abs(me->speed_mps) < STOPPED_MPS;
    me->still_ticks = still ? me->still_ticks + 1 : 0;
    float reward = 0.1f * (before_m - after_m) - 0.01f;
    if (parked(me)) {
        reward += 10;
        stampede_end(episode);
    }
    return reward;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    metrics->miss_m = stampede_vec2_distance(me->at, me->spot);
    metrics->time_s = DT * (float)episode->tick;
    return parked(me); // it stood on the spot for half a second
}
