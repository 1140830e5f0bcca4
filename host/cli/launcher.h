// Joins the other processes that mpirun or srun has started. This is the only user of MPI.
#ifndef HOST_CLI_LAUNCHER_H
#define HOST_CLI_LAUNCHER_H

#include <stampede/compute.h>

#include "host/base/error.h"

// Leaves `ranks` as {0} unless a launcher has started several, since MPI is slow to start. Its rank
// is set even on failure.
stampede_status launcher_join(stampede_ranks *ranks, stampede_error *error);
// Gives every rank the first failure among their statuses. Without it, a rank that refuses its own
// options would leave the others waiting for ever.
stampede_status launcher_agree(const stampede_ranks *ranks, stampede_status status,
                               stampede_error *error);
// Waits for the others.
void launcher_leave(void);

#endif
