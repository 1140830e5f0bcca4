// Adds up the tallies (kernels/learners/tally.h) that several workers have made for one table.
#ifndef HOST_LEARNERS_Q_TALLIES_H
#define HOST_LEARNERS_Q_TALLIES_H

#include "host/base/text.h"
#include "host/learners/q/rows.h"

// Adds one worker's to `packed`: only the values that were updated.
void tallies_pack(const q_rows *table, const tally_header *tallied, text *packed);

// Replaces *sum, which is from malloc, with the tallies that one worker would have made of all the
// episodes, but for the places of the newcomers.
stampede_status tallies_sum(const q_rows *table, const text *packed, tally_header **sum,
                            stampede_error *error);

#endif
