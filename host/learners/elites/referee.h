// Plays individuals on the same episodes, and gives each a record with the grid's metrics.
#ifndef HOST_LEARNERS_ELITES_REFEREE_H
#define HOST_LEARNERS_ELITES_REFEREE_H

#include "host/learners/elites/holders.h"
#include "host/learners/learner.h"

typedef struct {
    const float *genes;
    size_t cell; // for its owner's use
    record played;
    uint32_t faulty_episode; // as in a rollout_score
    float faulty_return;
    bool varied; // whether its episodes differed in anything that a record holds
} entrant;

typedef struct {
    int metrics[MAX_AXES]; // their places among the task's
    int axis_count, seats;
    size_t gene_count;
    size_t room; // for so many individuals' genes
    float *genes;
} referee;

// Plays `episodes` of the iteration's, from `first` on, and fills in each entrant's results.
stampede_status referee_play(const referee *self, const learner_step *step, uint32_t first,
                             uint32_t episodes, entrant *entrants, size_t count,
                             stampede_error *error);

#endif
