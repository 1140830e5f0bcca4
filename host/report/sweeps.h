// A sweep in a report: its ranked table, and the few of its runs that are played.
#ifndef HOST_REPORT_SWEEPS_H
#define HOST_REPORT_SWEEPS_H

#include "host/base/arena.h"
#include "host/report/report.h"

// Replaces each sweep among options->runs with its best runs, and adds its table to `sweeps`.
stampede_status sweeps_expand(arena *pool, report_options *options, json_t *sweeps,
                              stampede_error *error);

#endif
