// A league's entrants and their round robin, and all that follows from its results: whom to train
// against, who leaves, and who is champion. An entrant is every role's controller at one moment.
#ifndef HOST_TRAIN_LEAGUE_LADDER_H
#define HOST_TRAIN_LEAGUE_LADDER_H

#include "host/train/league/roles.h"

typedef enum {
    ORIGIN_GUEST, // one of the config's opponents; these come first, and never leave
    ORIGIN_START,
    ORIGIN_LEARNER,
    ORIGIN_EXPLOITER,
    ORIGIN_VARIANT, // an earlier entrant, made to lean toward random actions
    ORIGINS,
} entrant_origin;

// Of one entrant in a role's seats, against another in the rest. All are NaN if they cannot meet.
// A win is a success; a loss is an episode in which only opponents succeed.
enum {
    RESULT_WINS,
    RESULT_LOSSES,
    RESULT_RETURNS, // the mean; minus infinity if any was not finite
    RESULT_PARTS,
};

// Starts as {0}.
typedef struct {
    arena pool;
    const league_rules *rules;
    int guests;
    int count, room; // it has room for a newcomer, before one leaves
    int64_t *origins, *iterations;
    float *genes[MAX_ROLES];                 // [room + 1][gene]; the last are the learner's latest
    float *results[MAX_ROLES][RESULT_PARTS]; // [room][room]
    float draw_costs[MAX_ROLES];
} ladder;

typedef struct {
    double mean_return, success_rate; // over all that it has met
    double worst;                     // its success against the quarter that it finds hardest
    double rating;                    // on Elo's scale, from its wins and half of its draws
} standing;

stampede_status ladder_create(ladder *self, const league_rules *rules, int guests,
                              stampede_error *error);
void ladder_destroy(ladder *self);

// With `entrant` as self->room, these are the latest.
float *ladder_genes(const ladder *self, int part, int entrant);
float *ladder_result(const ladder *self, int part, int kind, int entrant, int opponent);

// Gives the newcomer's number. Its genes and results are the caller's to fill.
int ladder_add(ladder *self, entrant_origin origin, int64_t iteration);
// If there are too many, removes one of the two that play most alike, and gives its number. Else
// gives self->count.
int ladder_thin(ladder *self);

// Guests and variants are only ever opponents, so they have no row of results.
static inline bool ladder_contends(const ladder *self, int entrant) {
    return self->origins[entrant] != ORIGIN_GUEST && self->origins[entrant] != ORIGIN_VARIANT;
}
// The last that the learner has entered, or the start.
int ladder_newest(const ladder *self);
standing ladder_standing(const ladder *self, int part, int entrant);
int ladder_champion(const ladder *self, int part);
// How often the role should meet the entrant in training, in no particular unit.
double ladder_weight(const ladder *self, int part, int entrant);

void ladder_save(const ladder *self, archive *store);
// The roles' controllers, for ladder_compare. A digest leaves them out.
void ladder_save_controllers(const ladder *self, archive *store);
// Adds to `changes`, after "; ", what makes the stored pool's genes mean something else now.
stampede_status ladder_compare(const league_rules *rules, const archive *store, text *changes,
                               stampede_error *error);
stampede_status ladder_load(ladder *self, const archive *store, stampede_error *error);

#endif
