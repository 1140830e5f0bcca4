// What the two halves of the OpenCL backend share: opencl_build.c compiles, and opencl.c queues.
#ifndef HOST_DEVICE_OPENCL_DEVICE_H
#define HOST_DEVICE_OPENCL_DEVICE_H

#include <CL/cl.h>

#include "host/base/os.h"
#include "host/device/backend.h"

enum {
    KEPT_PROGRAMS = 64
};

// A device, as all of its queues see it.
typedef struct {
    cl_device_id id;
    cl_context context;
    os_mutex mutex; // for the rest
    int queues;
    // The latest that were built, in a ring. No binary goes to disk: drivers keep their own, and
    // PoCL aborts on one that was cut short.
    struct {
        uint64_t digest; // of the source
        cl_program program;
    } kept[KEPT_PROGRAMS];
    size_t built;
} opencl_device;

stampede_status opencl_check(const device_facts *facts, cl_int code, const char *doing,
                             stampede_error *error);

typedef struct {
    char chars[160];
} opencl_options;

// Those of the device's compiler.
opencl_options opencl_options_for(const device_facts *facts);
// The caller releases the program.
stampede_status opencl_build(opencl_device *device, const device_facts *facts, const char *source,
                             cl_program *program, stampede_error *error);

#endif
