// Keeps a report up to date while its runs train. It only ever reads their folders.
#ifndef HOST_REPORT_FOLLOW_H
#define HOST_REPORT_FOLLOW_H

#include <signal.h>

#include "host/report/report.h"

// As report_write, again and again until no trainer holds any of the runs. Gives the last page's
// data. Once `stop` is set, it leaves a page that no longer refreshes itself.
stampede_status report_follow(const report_options *options, const volatile sig_atomic_t *stop,
                              json_t **data, size_t *bytes, stampede_error *error);

#endif
