// A replay as a table.
#ifndef HOST_CHECK_TRACE_H
#define HOST_CHECK_TRACE_H

#include "host/check/report.h"
#include "host/engine/replay.h"

// The columns are the tick, the seat, the senses, the actions, the reward, and what the task plots.
// A seat that has ended has no row, and rows beyond MAX_TRACE_CELLS are left out.
stampede_status trace_fill(trace_table *table, const replay *played, const task_ports *ports,
                           int episode, stampede_error *error);

#endif
