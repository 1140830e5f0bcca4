// The table of kinds, and controllers of whatever kind a config or a file names. No kind includes
// this.
#ifndef HOST_CONTROLLERS_KINDS_H
#define HOST_CONTROLLERS_KINDS_H

#include "host/controllers/controller.h"

// Null-ended.
extern const controller_kind *const controller_kinds[];

// From the config's `controller` section.
stampede_status controller_create(controller *self, config_file *config, const task_ports *task,
                                  stampede_error *error);
stampede_status controller_load(controller *self, const archive *store, const char *group,
                                stampede_error *error);
// From a kind's text form, an .h5 file or a run folder. `store` is left holding the .h5 file, if
// any. `task` may be null.
stampede_status controller_open(controller *self, const char *path, const task_ports *task,
                                archive *store, stampede_error *error);
// The same, with the name of the text's dialect; null detects it.
stampede_status controller_open_as(controller *self, const char *path, const char *dialect,
                                   const task_ports *task, archive *store, stampede_error *error);
// From a text form that is in memory; if `content` is null, from the file `name`.
stampede_status controller_from_text(controller *self, const controller_kind *kind,
                                     const char *name, const char *content, const task_ports *task,
                                     stampede_error *error);

#endif
