// From a path as a config writes it to the file that it means.
#ifndef HOST_CONFIG_PATHS_H
#define HOST_CONFIG_PATHS_H

#include "host/config/config.h"

// These three give null when memory runs out.
// Where the config is a link, its files may lie beside the link or beside the config itself.
const char *config_path_locate(arena *pool, const config_entry *entry, const char *value);
// A link to a file is not followed: its own ending gives the format, and its folder the includes.
const char *config_path_from_root(arena *pool, const char *path);
// The way from a folder that exists to what config_path_from_root has given.
const char *config_path_from_folder(arena *pool, const char *folder, const char *absolute);

// Says why there is nothing at `path`, which is where `value` leads.
stampede_status config_path_refuse(arena *pool, const config_entry *entry, const char *value,
                                   const char *path, stampede_error *error);

#endif
