// A game in small: it plays `stampede eval`'s episodes with the runtime and a task compiled in, and
// prints eval's digest. The tests build it with TASK as the task's file, beside the world.h that
// `export --world` wrote; and with FROM_HEADER, beside a controller exported as brain.h.
//
//   game EPISODES CONTROLLER [OPPONENT]
#include TASK // NOLINT(bugprone-suspicious-include): a task is included whole
#include "world.h"
#ifdef FROM_HEADER
#include "brain.h"
#endif

#include <stampede/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    SEATS = STAMPEDE_WORLD_SEATS,
    MOST_MEMORY = 64,
};

typedef struct {
    stampede_controller *controller;
    int first_seat, seats;
    float memory[SEATS * MOST_MEMORY];
    double clock;
} player;

static stampede_world world;
static stampede_parameters parameters;
static float senses[SEATS][STAMPEDE_WORLD_SENSES];
static float actions[SEATS][STAMPEDE_WORLD_ACTIONS];

static uint32_t digest_float(uint32_t digest, float value) {
    const uint32_t mixed = (digest ^ stampede_float_bits(value)) * 0x9E3779B1U;
    return mixed ^ (mixed >> 15);
}

static void decide(player *self) {
    if (!stampede_decision_due(self->controller, &self->clock, STAMPEDE_WORLD_TICK_SECONDS))
        return;
    for (int seat = self->first_seat; seat < self->first_seat + self->seats; seat++)
        stampede_world_observe(&world, &parameters, seat, senses[seat]);
#ifdef FROM_HEADER
    for (int seat = 0; self->first_seat == 0 && seat < self->seats; seat++) {
        // The header's rows are in the file's order.
        static const char *const names[] = {BRAIN_SENSE_NAMES};
        float row[BRAIN_SENSES];
        for (int i = 0; i < BRAIN_SENSES; i++)
            row[i] = senses[seat][stampede_find_sense(self->controller, names[i])];
        brain_act(row, self->memory + (size_t)seat * BRAIN_MEMORY, actions[seat]);
    }
    if (self->first_seat == 0)
        return;
#endif
    stampede_act_batch(self->controller, (size_t)self->seats, senses[self->first_seat],
                       self->memory, actions[self->first_seat]);
}

static uint32_t play(player *players, int player_count, uint32_t number) {
    parameters = stampede_episode_parameters(1, number);
    stampede_world_reset(&world, &parameters, 1, number);
    for (int i = 0; i < player_count; i++) {
        memset(players[i].memory, 0, sizeof players[i].memory);
        players[i].clock = 0;
    }
    uint32_t digest = 0x811c9dc5U;
    for (bool over = false; !over && world.tick < STAMPEDE_WORLD_MAX_TICKS;) {
        for (int i = 0; i < player_count; i++)
            decide(&players[i]);
        int before[SEATS];
        float rewards[SEATS];
        memcpy(before, world.statuses, sizeof before);
        stampede_world_step(&world, &parameters, actions[0], rewards);
        over = true;
        for (int seat = 0; seat < players[0].seats; seat++) {
            over = over && world.statuses[seat] == STAMPEDE_ENDED;
            for (int i = 0; before[seat] != STAMPEDE_ENDED && i < STAMPEDE_WORLD_ACTIONS; i++)
                digest = digest_float(digest,
                                      before[seat] == STAMPEDE_PLAYING ? actions[seat][i] : 0.0f);
            digest = before[seat] != STAMPEDE_ENDED ? digest_float(digest, rewards[seat]) : digest;
        }
    }
    return digest;
}

int main(int count, char **arguments) {
    static player players[2];
    stampede_load_options options = stampede_default_load_options();
    options.senses = stampede_world_senses;
    options.actions = stampede_world_actions;
    for (int i = 0; i < count - 2; i++) {
        stampede_error error;
        if (stampede_load(arguments[2 + i], &options, &players[i].controller, &error) !=
            STAMPEDE_OK)
            return fprintf(stderr, "%s\n", error.message), 1;
        players[i].first_seat = i;
        players[i].seats = count == 3 ? SEATS : i == 0 ? 1 : SEATS - 1;
    }
#ifdef FROM_HEADER
    if (!brain_check())
        return fprintf(stderr, "the header's known answers differ\n"), 1;
#endif
    uint64_t digest = 0;
    for (uint32_t number = 0; number < strtoul(arguments[1], NULL, 10); number++) {
        const uint32_t episode = play(players, count - 2, number);
        digest = XXH64(&episode, sizeof episode, digest);
    }
    printf("%016llx\n", (unsigned long long)digest);
    for (int i = 0; i < count - 2; i++)
        stampede_unload(players[i].controller);
    return 0;
}
