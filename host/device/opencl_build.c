// Compiles OpenCL programs, once for all of a device's queues, and explains what is refused.
#include <stdlib.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/device/opencl.h"
#include "host/device/opencl_device.h"

stampede_status opencl_check(const device_facts *facts, cl_int code, const char *doing,
                             stampede_error *error) {
    if (code == CL_SUCCESS)
        return STAMPEDE_OK;
    const bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
                        code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE;
    return FAILED(error, "%s: OpenCL error %d while %s. %s", facts->name, code, doing,
                  memory ? "The device may be out of memory: close other programs that use it, "
                           "or pick another with --device."
                         : "Try another device (see 'stampede devices'), or --backend c.");
}

// A compiler's back end says these, in NVIDIA's, AMD's and Intel's words, of sound source that is
// too much for the device.
static stampede_status explain_limit(const device_facts *facts, const char *log,
                                     stampede_error *error) {
    if (strstr(log, "too much global constant data") || strstr(log, "constant memory"))
        return BAD_INPUT(error,
                         "%s has %zu KiB of constant memory for a whole program, and the task's "
                         "constant tables need more. Make the largest table a grid parameter "
                         "(STAMPEDE_GRID), which has no such limit.",
                         facts->name, (size_t)facts->constant_bytes >> 10);
    if (strstr(log, "too much shared data") || strstr(log, "local memory"))
        return BAD_INPUT(error,
                         "%s has %zu KiB of local memory for a work-group, and this kernel needs "
                         "more. Leave out --form, or use a smaller controller.",
                         facts->name, (size_t)facts->local_bytes >> 10);
    if (strstr(log, "stack frame size") || strstr(log, "stack size") ||
        strstr(log, "scratch space"))
        return BAD_INPUT(
            error,
            "%s has too little stack for a work-item of this task. Make the state and "
            "the functions' own arrays smaller: what never changes can go into a grid.",
            facts->name);
    return STAMPEDE_OK;
}

static stampede_status explain_build(const opencl_device *device, const device_facts *facts,
                                     cl_program program, stampede_error *error) {
    TRY(cache_check_room(error));
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return NO_MEMORY(error);
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    stampede_status status = explain_limit(facts, log, error);
    if (status == STAMPEDE_OK)
        status = backend_explain_log(log, error);
    free(log);
    return status;
}

static stampede_status compile(const opencl_device *device, const device_facts *facts,
                               const char *source, cl_program *program, stampede_error *error) {
    cl_int code;
    *program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    TRY(opencl_check(facts, code, "compiling", error));
    // Besides filling the log, PoCL's compiler counts its errors on stderr.
    os_enter_driver(true);
    code = clBuildProgram(*program, 1, &device->id, opencl_options_for(facts).chars, NULL, NULL);
    os_leave_driver();
    // NVIDIA gives the second code for what its assembler refuses.
    const stampede_status status = code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BINARY
                                       ? explain_build(device, facts, *program, error)
                                       : opencl_check(facts, code, "compiling", error);
    if (status != STAMPEDE_OK)
        clReleaseProgram(*program);
    return status;
}

static stampede_status find_or_compile(opencl_device *device, const device_facts *facts,
                                       const char *source, cl_program *program,
                                       stampede_error *error) {
    const uint64_t digest = digest_add(0, source, strlen(source));
    for (size_t i = 0; i < KEPT_PROGRAMS; i++) {
        *program = device->kept[i].program;
        if (*program && device->kept[i].digest == digest)
            return STAMPEDE_OK;
    }
    TRY(compile(device, facts, source, program, error));
    const size_t place = device->built++ % KEPT_PROGRAMS;
    if (device->kept[place].program)
        clReleaseProgram(device->kept[place].program);
    device->kept[place].program = *program;
    device->kept[place].digest = digest;
    return STAMPEDE_OK;
}

stampede_status opencl_build(opencl_device *device, const device_facts *facts, const char *source,
                             cl_program *program, stampede_error *error) {
    os_mutex_lock(&device->mutex);
    const stampede_status status = find_or_compile(device, facts, source, program, error);
    if (status == STAMPEDE_OK)
        clRetainProgram(*program);
    os_mutex_unlock(&device->mutex);
    return status;
}
