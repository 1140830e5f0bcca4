// Loaded into the program with LD_PRELOAD, this makes the machine fail as the environment says:
//   FULL_FILE=NAME    the disk fills up in a write to a file whose path holds NAME
//   DEVICE_ERROR=1    one OpenCL transfer or launch fails; with 2, all from then on
//   KILL=1            the process is killed as it is about to rename a file in the folder "run"
//   ROUGH_DIVISION=1  devices do not promise correctly rounded division
//   AS_GPU=1          they claim to be GPUs, of 132 units with 48 KiB of local memory
//   BUILD_LOG=TEXT    the devices' compiler fails, with this log
//   AFTER=N           so many such calls succeed first
#define _GNU_SOURCE // NOLINT: the C library's own switch, for RTLD_NEXT
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static int refuses_program;

// Counts a call: negative before the one that is to fail, 0 for it, and positive after it.
static long count_call(void) {
    static long calls;
    const char *after = getenv("AFTER");
    return calls++ - (after ? strtol(after, NULL, 10) : 0);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t write(int file, const void *bytes, size_t size) {
    char link[64];
    char path[PATH_MAX] = "";
    const char *name = getenv("FULL_FILE");
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    const long call =
        name && readlink(link, path, sizeof path - 1) > 0 && strstr(path, name) ? count_call() : -1;
    if (call <= 0)
        return REAL(write)(file, bytes, call == 0 ? size / 2 : size);
    errno = ENOSPC;
    return -1;
}

int rename(const char *from, const char *to) {
    if (getenv("KILL") && strncmp(to, "run/", 4) == 0 && count_call() == 0)
        raise(SIGKILL);
    return REAL(rename)(from, to);
}

static int device_fails(void) {
    const char *how = getenv("DEVICE_ERROR");
    const long call = how ? count_call() : -1;
    return call == 0 || (call > 0 && how[0] == '2');
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t *offset, const size_t *total, const size_t *group,
                              cl_uint count, const cl_event *waits, cl_event *event) {
    return device_fails() ? CL_OUT_OF_RESOURCES
                          : REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, total, group,
                                                         count, waits, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *bytes, cl_uint count, const cl_event *waits,
                           cl_event *event) {
    if (!device_fails())
        return REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, size, bytes, count, waits,
                                         event);
    memset(bytes, 0x3f, size); // a read that fails may leave anything
    return CL_OUT_OF_RESOURCES;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *bytes, cl_uint count, const cl_event *waits,
                            cl_event *event) {
    return device_fails() ? CL_OUT_OF_RESOURCES
                          : REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, bytes,
                                                       count, waits, event);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info fact, size_t size, void *value,
                       size_t *given) {
    const cl_int code = REAL(clGetDeviceInfo)(device, fact, size, value, given);
    if (value && getenv("ROUGH_DIVISION") && fact == CL_DEVICE_SINGLE_FP_CONFIG)
        *(cl_device_fp_config *)value &= ~(cl_device_fp_config)CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (value && getenv("AS_GPU") && fact == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (value && getenv("AS_GPU") && fact == CL_DEVICE_MAX_COMPUTE_UNITS)
        *(cl_uint *)value = 132;
    if (value && getenv("AS_GPU") && fact == CL_DEVICE_LOCAL_MEM_SIZE)
        *(cl_ulong *)value = 48 << 10;
    return code;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *context) {
    refuses_program = getenv("BUILD_LOG") && count_call() >= 0;
    return refuses_program
               ? CL_BUILD_PROGRAM_FAILURE
               : REAL(clBuildProgram)(program, count, devices, options, notify, context);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info fact,
                             size_t size, void *value, size_t *given) {
    const char *log = getenv("BUILD_LOG");
    if (!refuses_program || !log || fact != CL_PROGRAM_BUILD_LOG)
        return REAL(clGetProgramBuildInfo)(program, device, fact, size, value, given);
    if (given)
        *given = strlen(log) + 1;
    if (value)
        snprintf(value, size, "%s", log);
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
