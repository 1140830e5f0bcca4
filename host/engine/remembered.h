// Numbers that were found out about a device, kept in the cache. They are forgotten when the
// device's identity changes. The cache only saves time, so its faults are not reported.
#ifndef HOST_ENGINE_REMEMBERED_H
#define HOST_ENGINE_REMEMBERED_H

#include "host/device/backend.h"

// Gives -1 if none is kept.
int64_t remembered_read(const backend *on, const char *topic, uint64_t key);
void remembered_write(const backend *on, const char *topic, uint64_t key, int64_t number);

#endif
