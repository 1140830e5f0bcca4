// Whether a sense's declared range suits the values that it takes in play.
#ifndef HOST_TRIAL_SENSES_H
#define HOST_TRIAL_SENSES_H

#include "host/controllers/ports.h"

// Starts as {0}.
typedef struct {
    float least, most;
    uint64_t count, outside;
} sense_tally;

void sense_tally_add(sense_tally *sum, sense_tally more);
// How far a value may lie beyond the range, for rounding, and still count as inside.
float sense_slack(const port *sense);

// Each gives false if all is well, and otherwise says what is wrong and how to mend it.
// `share` is how much of the time it may be outside.
bool sense_leaves_range(const port *sense, const sense_tally *seen, double share, char *out,
                        size_t size);
bool sense_uses_sliver(const port *sense, const sense_tally *seen, char *out, size_t size);

#endif
