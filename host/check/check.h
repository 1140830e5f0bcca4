// `stampede check`: looks for the faults of a config's task. That happens in a helper process,
// which is this program started again, so that a crash or a hang of the task becomes a finding.
#ifndef HOST_CHECK_CHECK_H
#define HOST_CHECK_CHECK_H

#include "host/check/checker.h"

// `arguments` is null-ended, and must lead this program to the same call. In the helper, that call
// does not return. A fault of the task is a finding, and no failure of this call.
stampede_status check_task(const check_options *options, const char *const *arguments,
                           check_report *report, stampede_error *error);

#endif
