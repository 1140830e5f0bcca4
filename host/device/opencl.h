// Finding OpenCL devices and opening one. This folder is the only user of OpenCL.
#ifndef HOST_DEVICE_OPENCL_H
#define HOST_DEVICE_OPENCL_H

#include "host/device/backend.h"

enum {
    MAX_DEVICES = 64
};

// Every platform's devices, numbered as --device numbers them.
typedef struct {
    device_facts facts[MAX_DEVICES];
    void *handles[MAX_DEVICES];
    int count;
} device_list;

// Fails if there is no device. `threads`, unless 0, limits a CPU device's threads; drivers read
// that once, so only a process's first call counts.
stampede_status devices_find(device_list *list, int threads, stampede_error *error);

// The best GPU, or else a CPU device.
int devices_best(const device_list *list);

stampede_status opencl_open(const device_list *list, int number, backend **opened,
                            stampede_error *error);

// Gives a folder, private to this user, for what is costly to work out again; false if none can be
// written.
bool cache_folder(char *path, size_t size);
// Fails if that folder's disk is full, which compilers report as a fault in the source.
stampede_status cache_check_room(stampede_error *error);
// Makes the folder if it is missing, and tells whether this user alone can reach into it.
bool private_folder(const char *path);

#endif
