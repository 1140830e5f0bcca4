// Controllers from the files that users name.
#ifndef HOST_CONTROLLERS_OPEN_H
#define HOST_CONTROLLERS_OPEN_H

#include "host/controllers/controller.h"

// From a rule base, an .h5 file or a run folder. `store` is left holding the .h5 file, if any.
stampede_status controller_open(controller *self, const char *path, const task_ports *task,
                                archive *store, stampede_error *error);
// From an FLL rule base. With a task, its actions are that task's.
stampede_status controller_from_fll(controller *self, const char *name, const char *fll,
                                    const task_ports *task, stampede_error *error);

#endif
