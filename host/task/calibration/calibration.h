// A calibration fits a built-in task's parameters to a file of measurements, before training. A new
// one is a file that defines its function, and a row in kinds.c.
#ifndef HOST_TASK_CALIBRATION_CALIBRATION_H
#define HOST_TASK_CALIBRATION_CALIBRATION_H

#include "host/task/task.h"

// Sets parameters in `config`, except those that it already sets, and puts a table of the values
// and residuals in config->notes. `task` is as read from that config.
typedef stampede_status calibration(config_file *config, const task_spec *task, const char *path,
                                    stampede_error *error);

// One for each calibration: the path of its measurements.
extern const config_key calibration_keys[];

// Runs those that the config names, and says in *ran whether there was any.
stampede_status calibrate(config_file *config, const task_spec *task, bool *ran,
                          stampede_error *error);

#endif
