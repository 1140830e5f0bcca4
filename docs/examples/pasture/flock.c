#include "flock.h"

#include <stdio.h>

// In the order of world.h. A controller may use any of the senses, in any order of its own.
static const char *const sense_names[] = {"target_distance_m",
                                          "target_angle_rad",
                                          "rock_distance_m",
                                          "rock_angle_rad",
                                          "wolf_distance_m",
                                          "wolf_angle_rad",
                                          NULL};
static const char *const action_names[] = {"seek_turn",   "seek_speed", "avoid_turn",
                                           "avoid_speed", "flee_turn",  NULL};

static bool succeeds(stampede_status status, const stampede_error *error) {
    if (status != STAMPEDE_OK)
        fprintf(stderr, "pasture: %s\n", error->message);
    return status == STAMPEDE_OK;
}

bool flock_load(flock *self) {
    stampede_play_options options = stampede_default_play_options();
    options.load.senses = sense_names;
    options.load.actions = action_names;
    flock loaded = {.path = self->path, .folder = self->folder};
    stampede_error error;
    const stampede_status status =
        self->folder ? stampede_play_open(self->path, self->folder, &options, &loaded.play, &error)
                     : stampede_load(self->path, &options.load, &loaded.shipped, &error);
    if (!succeeds(status, &error))
        return false;
    flock_unload(self);
    *self = loaded;
    return true;
}

void flock_unload(flock *self) {
    stampede_play_close(self->play);
    stampede_unload(self->shipped);
}

float flock_tick(flock *self, world *field) {
    float senses[SHEEP][SENSES];
    float actions[SHEEP][ACTIONS];
    for (int i = 0; i < SHEEP; i++)
        world_look(field, &field->sheep[i], senses[i]);

    if (self->play) {
        stampede_error error; // if updating fails, the sheep only stop learning
        succeeds(stampede_play_update(self->play, TICK_S, &error), &error);
        stampede_play_act(self->play, SHEEP, self->segments, senses[0], NULL, actions[0]);
    } else {
        stampede_act_batch(self->shipped, SHEEP, senses[0], NULL, actions[0]);
    }

    float total = 0;
    for (int i = 0; i < SHEEP; i++) {
        const float reward = world_move_sheep(field, &field->sheep[i], actions[i]);
        if (self->play)
            stampede_play_reward(self->play, &self->segments[i], reward, TICK_S);
        total += reward;
    }
    world_move_wolves(field);
    return total / (SHEEP * TICK_S);
}

void flock_forget(flock *self) {
    stampede_error error;
    if (self->play)
        succeeds(stampede_play_reset(self->play, &error), &error);
}

int flock_generation(const flock *self) {
    return self->play ? stampede_play_generation(self->play) : 0;
}
