// Makes a saved controller ready for games: adds its program, if its kind has one, and the known
// answers that the runtime checks when it loads.
#ifndef HOST_CONTROLLERS_SHIP_H
#define HOST_CONTROLLERS_SHIP_H

#include "host/base/archive.h"

// `store` holds the group "controller". A program or answers that it has already are replaced.
stampede_status ship_prepare(archive *store, stampede_error *error);
// The same, and then writes the file.
stampede_status ship_write(archive *store, const char *path, stampede_error *error);

#endif
