// Starting a controller from an earlier one, whose senses and actions are matched by name.
#ifndef HOST_CONTROLLERS_ADOPT_H
#define HOST_CONTROLLERS_ADOPT_H

#include "host/controllers/controller.h"

// Gives `self`, which a config has made, the genes that act most like the controller at `path`.
// Adds lines to `notes` that say what was carried over, and what was not.
stampede_status controller_adopt(controller *self, const char *path, const task_ports *task,
                                 text *notes, stampede_error *error);

#endif
