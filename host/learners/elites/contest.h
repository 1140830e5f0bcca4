// How one generation of children contests the cells.
//
// A task counts as deterministic until an individual is seen to do differently in two episodes.
// Until then a child plays once, and takes its cell if it has the higher return. A few holders play
// along in turn, to find chance that the first generation did not meet.
//
// With chance, a child's first episodes only make it a challenger. It then has to beat the holder
// in each rematch, on new episodes that both play. A holder's record is the running mean of the
// last rematch that it won and of all that it has played since.
#ifndef HOST_LEARNERS_ELITES_CONTEST_H
#define HOST_LEARNERS_ELITES_CONTEST_H

#include "host/learners/elites/referee.h"
#include "host/learners/evolution/breed.h"

typedef struct {
    int64_t population, episodes;
    integer_list rematches;

    holders cells;
    referee judge;
    // These two outlast an iteration, with the holders.
    int64_t has_chance;
    int64_t stages_passed; // in the world that the records are of

    // The children, and after them the holders that play along.
    float *genes;
    entrant *children;
    entrant *challengers, *defenders;
    rollout_score *scores;
    float *leads;
    ranked_individual *ranking;
    // For each cell, and all 0 between uses: 1 more than a place in one of the lists above.
    uint32_t *places;
    // The holders that have played in this iteration, and for each cell the record that would give.
    uint32_t *replayed;
    size_t replayed_count;
    record *updated;
} contest;

// The bytes that it needs, besides genes.
double contest_bytes(size_t population, size_t cells);
// The first three fields, the grid's axes and counts, and the referee's metrics must be set.
stampede_status contest_create(contest *self, arena *pool, stampede_error *error);

// As a learner's `iterate`, once `genes` holds the children.
stampede_status contest_hold(contest *self, const learner_step *step, learner_report *report,
                             stampede_error *error);

#endif
