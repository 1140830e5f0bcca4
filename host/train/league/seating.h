// The worlds of a league's roles. Each is a copy of the config's world that borrows all but who
// sits where, and is never destroyed.
#ifndef HOST_TRAIN_LEAGUE_SEATING_H
#define HOST_TRAIN_LEAGUE_SEATING_H

#include "host/train/league/ladder.h"

typedef struct {
    scenario world;
    int64_t own_seats[MAX_SEATS];
    // These are for a role that trains.
    lineup drawn;
    int turns[MAX_SEATS]; // one for each side that the role can take
    int turn_count;
} role_seating;

// Where a role's values lie in a slot of the pool; for the role after the last, the slot's size.
size_t seating_offset(const league_rules *rules, int part);

// The role against opponents from the pool. `self` must not move.
void seating_draw_from(role_seating *self, const scenario *world, const league_rules *rules,
                       int part, const value_pool *pool);
// The role against fixed opponents: for each role, the entrant that `entrants` names.
void seating_fix(role_seating *self, const scenario *world, const ladder *table, int part,
                 const int *entrants);

#endif
