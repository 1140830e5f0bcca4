// The sheep's minds: all that this game asks of Stampede.
#ifndef FLOCK_H
#define FLOCK_H

#include <stampede/play.h>

#include "world.h"

// Starts as {path, folder}.
typedef struct {
    const char *path;   // of the shipped controller
    const char *folder; // for what is learned; null for a flock that does not learn
    stampede_controller *shipped;
    stampede_play *play;
    stampede_segment segments[SHEEP];
} flock;

// Call it again to reload. On failure it says why, and the flock keeps what it has.
bool flock_load(flock *self);
void flock_unload(flock *self);
// Plays one tick, and gives a sheep's mean reward per second.
float flock_tick(flock *self, world *field);
void flock_forget(flock *self);
int flock_generation(const flock *self);

#endif
