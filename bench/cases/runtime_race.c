#include "bench/cases/runtime_race.h"

#include <stdlib.h>

#include "host/base/digest.h"
#include "kernels/tasks/runner.c" // NOLINT(bugprone-suspicious-include): a task is included whole

// What `stampede export --world` would write, for the senses that the pace-setter reads.
#define STAMPEDE_WORLD_SEATS 3
#define STAMPEDE_WORLD_MAX_TICKS 10000000
#define STAMPEDE_WORLD_PROPS 0
#define STAMPEDE_WORLD_PROPS_MOVE 0
#define STAMPEDE_WORLD_SENSES 2
#define STAMPEDE_WORLD_ACTIONS 1

const char *const runtime_race_senses[] = {"energy_j", "speed_mps", NULL};

STAMPEDE_FUNCTION void stampede_senses_to_row(const stampede_senses *senses, float *row) {
    row[0] = senses->energy_j;
    row[1] = senses->speed_mps;
}

STAMPEDE_FUNCTION void stampede_actions_from_row(const float *row, stampede_actions *actions) {
    actions->acceleration_mps2 = row[0];
}

#include <stampede/world.h>

enum {
    RACES = 50000,
    RACES_AT_ONCE = 200, // whose rows stay in the cache
    SEATS = STAMPEDE_WORLD_SEATS,
};

struct runtime_races {
    stampede_parameters parameters;
    uint32_t started;
    stampede_world worlds[RACES];
};

void act_for_all(const stampede_controller *control, bool in_batches, size_t count,
                 const float *senses, float *actions) {
    const size_t sense_count = (size_t)stampede_sense_count(control);
    const size_t action_count = (size_t)stampede_action_count(control);
    if (in_batches)
        stampede_act_batch(control, count, senses, NULL, actions);
    for (size_t row = 0; !in_batches && row < count; row++)
        stampede_act(control, senses + row * sense_count, NULL, actions + row * action_count);
}

_Static_assert(sizeof(stampede_parameters) % sizeof(float) == 0 &&
                   offsetof(stampede_parameters, lap_m) ==
                       offsetof(stampede_parameters, oval) + sizeof(float),
               "each parameter takes a float's room");

runtime_races *runtime_races_create(const task_spec *runner) {
    runtime_races *self = calloc(1, sizeof *self);
    // The struct's fields are the parameters in their order: floats, and switches that are off.
    char *field = self ? (char *)&self->parameters : NULL;
    for (int i = 0; field && i < runner->parameter_count; i++, field += sizeof(float)) {
        if (runner->parameters[i].key.type == KEY_REAL)
            memcpy(field, &runner->parameters[i].value.real, sizeof(float));
    }
    for (; self && self->started < RACES; self->started++)
        stampede_world_reset(&self->worlds[self->started], &self->parameters, 1, self->started);
    return self;
}

double runtime_races_step(runtime_races *self, const stampede_controller *control,
                          bool in_batches) {
    float senses[RACES_AT_ONCE][SEATS][STAMPEDE_WORLD_SENSES];
    float actions[RACES_AT_ONCE][SEATS];
    int moved = 0;
    for (stampede_world *worlds = self->worlds; worlds < self->worlds + RACES;
         worlds += RACES_AT_ONCE) {
        for (int i = 0; i < RACES_AT_ONCE * SEATS; i++)
            stampede_world_observe(&worlds[i / SEATS], &self->parameters, i % SEATS,
                                   senses[i / SEATS][i % SEATS]);
        act_for_all(control, in_batches, (size_t)RACES_AT_ONCE * SEATS, senses[0][0], actions[0]);
        for (int race = 0; race < RACES_AT_ONCE; race++) {
            int playing = 0;
            for (int seat = 0; seat < SEATS; seat++)
                playing += worlds[race].statuses[seat] == STAMPEDE_PLAYING;
            moved += playing;
            if (playing > 0)
                stampede_world_step(&worlds[race], &self->parameters, actions[race], NULL);
            else
                stampede_world_reset(&worlds[race], &self->parameters, 1, self->started++);
        }
    }
    return moved;
}

uint64_t runtime_races_digest(const runtime_races *self) {
    return digest_add(0, self->worlds, sizeof self->worlds);
}
