// Plays a league's newcomer against every entrant, and every entrant against it.
#ifndef HOST_TRAIN_LEAGUE_ROUND_ROBIN_H
#define HOST_TRAIN_LEAGUE_ROUND_ROBIN_H

#include "host/train/league/seating.h"

// The match with this place in the table, in which the role meets the entrant. A place always has
// the same side, since the worlds of `ppo` play on from one table to the next.
match match_against(const ladder *table, const role_seating *seating, int entrant, uint32_t place);

// Fills the last entrant's row and column of the role's results, in a launch each, and measures
// what a draw should cost. It uses up the seating's matches.
stampede_status round_robin_play(ladder *table, int part, role_seating *seating, rollout *episodes,
                                 uint64_t seed, stampede_error *error);

#endif
