// Archives as sealed HDF5 files. This folder is the only user of the HDF5 library.
#ifndef HOST_STORE_STORE_H
#define HOST_STORE_STORE_H

#include "host/base/archive.h"

// Replaces the file atomically. Equal archives give equal bytes.
stampede_status store_write(const archive *store, const char *path, stampede_error *error);

// Checks the seal and reads through its index, so a damaged file never reaches the HDF5 library.
stampede_status store_read(archive *store, const char *path, stampede_error *error);

// Ignores the seal, and reads through the HDF5 library a file that another program has changed.
stampede_status store_import(archive *store, const char *path, stampede_error *error);

#endif
