// Records the duel's scripts as a game would: game SEED EPISODES FILE.csv. They play inside the
// task's step, where `stampede record` does not see their actions. One more column, is_random, is 1
// where the script's dice could have made it act otherwise.
#include "bench/games/duel.c" // NOLINT(bugprone-suspicious-include): as a game would

#include "world.h"

#include <stampede/record.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROLLS = 256
};

static void script_actions(const stampede_episode *episode, stampede_state me, float *row) {
    const stampede_state it = stampede_seat_at(episode, 1 - episode->seat);
    stampede_actions taken;
    play_script(episode,
                episode->seat == 0 ? episode->parameters->script : episode->parameters->rival, &me,
                &it, &taken);
    row[0] = taken.advance;
    row[1] = taken.strafe;
    row[2] = taken.button;
}

static bool is_random(stampede_episode episode, stampede_state me, const float *taken) {
    bool differs = false;
    for (uint32_t roll = 0; roll < ROLLS; roll++) {
        float other[STAMPEDE_WORLD_ACTIONS];
        episode.key[0] = roll;
        me.alert = roll % 2; // an earlier roll, which no sense shows
        script_actions(&episode, me, other);
        for (int i = 0; i < STAMPEDE_WORLD_ACTIONS; i++)
            differs |= other[i] != taken[i];
    }
    return differs;
}

static void record_episode(stampede_recorder *out, uint64_t seed, int number) {
    const stampede_parameters parameters = stampede_episode_parameters(seed, (uint32_t)number);
    const float idle[STAMPEDE_WORLD_SEATS * STAMPEDE_WORLD_ACTIONS] = {0};
    stampede_world world;
    stampede_world_reset(&world, &parameters, seed, (uint32_t)number);
    for (; !stampede_world_is_over(&world); stampede_world_step(&world, &parameters, idle, NULL)) {
        for (int seat = 0; seat < STAMPEDE_WORLD_SEATS; seat++) {
            const stampede_episode episode =
                stampede_world_view(&world, &parameters, seat, STAMPEDE_PHASE_STEP);
            float senses[STAMPEDE_WORLD_SENSES], actions[STAMPEDE_WORLD_ACTIONS + 1];
            stampede_world_observe(&world, &parameters, seat, senses);
            script_actions(&episode, world.seats[seat], actions);
            actions[STAMPEDE_WORLD_ACTIONS] = is_random(episode, world.seats[seat], actions);
            stampede_recorder_add(out, number, world.tick, seat, senses, actions, NULL);
        }
    }
}

int main(int count, char **arguments) {
    static const char *const actions[] = {"advance", "strafe", "button", "is_random", NULL};
    stampede_error error = {"usage: game SEED EPISODES FILE.csv"};
    stampede_recorder *out;
    if (count == 4 && stampede_recorder_open(arguments[3], stampede_world_senses, actions, TICK_S,
                                             &out, &error) == STAMPEDE_OK) {
        for (int number = 0; number < strtol(arguments[2], NULL, 10); number++)
            record_episode(out, strtoull(arguments[1], NULL, 10), number);
        if (stampede_recorder_close(out, &error) == STAMPEDE_OK)
            return 0;
    }
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
