// The two ends of the channel by which a helper process reports on a task.
#ifndef HOST_CHECK_ISOLATE_H
#define HOST_CHECK_ISOLATE_H

#include "host/check/checker.h"

// Starts this program again with these arguments, and fills the report from what it sends.
stampede_status isolate_start(const char *const *arguments, check_report *report,
                              stampede_error *error);

// Whether isolate_start began this process. The rest are for one that it did.
bool isolate_is_helper(void);
// From now on a crash or a hang is reported, and ends the process.
stampede_status isolate_watch(checker *self, stampede_error *error);
// Sends the report so far, in case this part ends the process without a word.
void isolate_begin_part(checker *self, check_part part);
_Noreturn void isolate_finish(checker *self, stampede_status status, const stampede_error *error);

#endif
