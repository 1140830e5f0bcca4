// Fits the athlete's profile to race times, by running the task itself on the host.
#ifndef HOST_FIT_ATHLETE_H
#define HOST_FIT_ATHLETE_H

#include "host/task/task.h"

// Sets the profile's parameters in `config`, except those that it already sets, and adds a table of
// the values and residuals to config->notes. `task` is the athlete, as read from that config.
stampede_status athlete_fit(config_file *config, const task_spec *task, const char *times_path,
                            stampede_error *error);

#endif
