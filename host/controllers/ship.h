// Makes a saved controller ready for games: adds its program, if its kind has one, and the known
// answers that the runtime checks when it loads.
#ifndef HOST_CONTROLLERS_SHIP_H
#define HOST_CONTROLLERS_SHIP_H

#include <stampede/runtime.h>

#include "host/controllers/controller.h"

// `store` holds the group "controller". A program or answers that it has already are replaced.
stampede_status ship_prepare(archive *store, stampede_error *error);
// The same, and then writes the file.
stampede_status ship_write(archive *store, const char *path, stampede_error *error);
// Adds the world of a controller file, which must outlive `to`. Opponents are saved afresh, since
// older files hold their comments and paths.
stampede_status ship_copy_world(const archive *from, archive *to, stampede_error *error);

// Gives the controller as a game has it, with no file. `senses` is as in stampede_load_options.
stampede_status ship_to_runtime(const controller *control, const char *const *senses,
                                stampede_controller **loaded, stampede_error *error);

#endif
