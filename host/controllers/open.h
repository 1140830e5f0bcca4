// Controllers from the files that users name.
#ifndef HOST_CONTROLLERS_OPEN_H
#define HOST_CONTROLLERS_OPEN_H

#include "host/controllers/fuzzy/fuzzy.h"

// From a rule base, a tree, a behaviour, an .h5 file or a run folder. `store` is left holding the
// .h5 file, if any.
stampede_status controller_open(controller *self, const char *path, const task_ports *task,
                                archive *store, stampede_error *error);
// The same, with the name of an FCL file's dialect; null detects it.
stampede_status controller_open_as(controller *self, const char *path, const char *dialect,
                                   const task_ports *task, archive *store, stampede_error *error);
// Whether controller_open takes the file for a rule base, for a behaviour, or for an .h5 file or a
// run folder.
bool path_names_rules(const char *path);
bool path_names_behaviour(const char *path);
bool path_names_stored(const char *path);
// Reads an .h5 file, or a run folder's champion.
stampede_status controller_read_stored(archive *store, const char *path, stampede_error *error);
// From a rule base's text. With a task, its actions are that task's.
stampede_status controller_from_fll(controller *self, const char *name, const char *fll,
                                    const task_ports *task, stampede_error *error);

#endif
