// A bird must pass ten random pipes without touching one, the ground or the ceiling.
#include <stampede/task.h>

#define DT 0.05f
#define PIPES 10
#define SKY_M 10.0f
#define SPACING_M 6.0f
#define HALF_GAP_M 1.4f
#define HALF_PIPE_M 0.5f
#define BIRD_M 0.25f // half the side of its box

struct stampede_senses {
    STAMPEDE_SENSE(pipe_ahead_m, -1, SPACING_M);
    STAMPEDE_SENSE(gap_above_m, -8, 8);
    STAMPEDE_SENSE(climb_mps, -10, 6);
    STAMPEDE_SENSE(height_m, 0, SKY_M);
};
struct stampede_actions {
    STAMPEDE_CHOICE(flap, 0, 1);
};
struct stampede_metrics {
    STAMPEDE_METRIC(pipes);
};
struct stampede_state {
    float height_m, climb_mps, pipe_ahead_m, gap_m;
    int passed;
};
STAMPEDE_MAX_TICKS(350);
STAMPEDE_TICK_SECONDS(DT);

STAMPEDE_FUNCTION void stampede_reset(const stampede_episode *episode, stampede_state *me) {
    me->height_m = stampede_random(episode, 0, 4, 6);
    me->gap_m = stampede_random(episode, 1, 3, 7);
    me->pipe_ahead_m = SPACING_M;
}

STAMPEDE_FUNCTION void stampede_observe(const stampede_episode *episode, const stampede_state *me,
                                        stampede_senses *senses) {
    (void)episode;
    senses->pipe_ahead_m = me->pipe_ahead_m;
    senses->gap_above_m = me->gap_m - me->height_m;
    senses->climb_mps = me->climb_mps;
    senses->height_m = me->height_m;
}

STAMPEDE_FUNCTION float stampede_step(stampede_episode *episode, stampede_state *me,
                                      const stampede_actions *actions) {
    me->climb_mps = actions->flap > 0.5f ? 6 : stampede_max(me->climb_mps - 18 * DT, -10);
    me->height_m += DT * me->climb_mps;
    me->pipe_ahead_m -= DT * 4;

    const bool in_pipe = stampede_abs(me->pipe_ahead_m) < HALF_PIPE_M + BIRD_M;
    const bool in_gap = stampede_abs(me->height_m - me->gap_m) < HALF_GAP_M - BIRD_M;
    if ((in_pipe && !in_gap) || me->height_m < BIRD_M || me->height_m > SKY_M - BIRD_M) {
        stampede_end(episode);
        return -1;
    }
    float reward = 0.01f; // for staying alive
    if (me->pipe_ahead_m <= -(HALF_PIPE_M + BIRD_M)) {
        reward += 1;
        me->passed++;
        me->pipe_ahead_m += SPACING_M;
        me->gap_m = stampede_random(episode, 0, 2.5f, 7.5f);
        if (me->passed == PIPES)
            stampede_end(episode);
    }
    return reward;
}

STAMPEDE_FUNCTION bool stampede_judge(const stampede_episode *episode, const stampede_state *me,
                                      stampede_metrics *metrics) {
    (void)episode;
    metrics->pipes = (float)me->passed;
    return me->passed == PIPES;
}
