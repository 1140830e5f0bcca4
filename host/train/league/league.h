// A league in training (docs/guide/leagues.md). The trainer runs the first role's learner, as in
// any run. This gives that learner its opponents, runs the other learners, and plays the round
// robin.
#ifndef HOST_TRAIN_LEAGUE_LEAGUE_H
#define HOST_TRAIN_LEAGUE_LEAGUE_H

#include "host/train/league/seating.h"

typedef struct league league;

// `rules` and `world` must outlive it.
stampede_status league_create(league_rules *rules, const scenario *world, league **created,
                              stampede_error *error);
void league_destroy(league *self);

// Where the first role trains.
const scenario *league_world(const league *self);
const ladder *league_ladder(const league *self);

// Compiles what the other learners need. `episodes` is the first role's rollout.
stampede_status league_start(league *self, engine *device, rollout *episodes,
                             stampede_error *error);

// Call before the first role's step.
stampede_status league_prepare(league *self, const learner_step *step, stampede_error *error);
// Call after it. The other learners take theirs, and any newcomers play the round robin. That
// cannot be interrupted, since the first learner cannot be turned back. Adds to *steps those that
// the first role's rollout has not counted.
stampede_status league_follow(league *self, const learner_step *step, uint64_t *steps,
                              stampede_error *error);

// As learner_save and learner_save_worlds, for the pool and the other learners.
void league_save(const league *self, archive *store);
void league_save_worlds(const league *self, archive *store);
stampede_status league_load(league *self, const archive *store, stampede_error *error);

#endif
