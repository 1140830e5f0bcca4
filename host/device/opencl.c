// The OpenCL backend. It keeps no cache of program binaries: drivers keep their own, and PoCL
// aborts on a binary that was cut short.
#include "host/device/opencl.h"

#include <CL/cl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/base/clock.h"
#include "host/base/text.h"
#include "host/device/signals.h"

typedef struct {
    backend base;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    bool has_launched; // since the last wait
} opencl_backend;

enum {
    MAX_KERNELS = 16,
    // A shorter transfer is not worth a wait of its own, and counts as part of the kernel before
    // it.
    LEAST_TIMED_BYTES = 1 << 16,
};

struct backend_program {
    cl_program program;
    struct {
        char name[64];
        cl_kernel kernel;
        size_t largest_group;
    } kernels[MAX_KERNELS];
    int kernel_count;
};

static stampede_status check(const backend *self, cl_int code, const char *doing,
                             stampede_error *error) {
    if (code == CL_SUCCESS)
        return STAMPEDE_OK;
    const bool memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES ||
                        code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE;
    return FAILED(error, "%s: OpenCL error %d while %s. %s", self->facts.name, code, doing,
                  memory ? "The device may be out of memory: close other programs that use it, "
                           "or pick another with --device."
                         : "Try another device (see 'stampede devices'), or --backend c.");
}

// Besides filling the log, PoCL's compiler counts its errors on stderr.
static cl_int build_quietly(cl_program program, cl_device_id device, const char *options) {
    const int saved = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    const bool quiet = saved >= 0 && nowhere >= 0 && dup2(nowhere, STDERR_FILENO) >= 0;
    signal_handlers handlers;
    signals_keep(&handlers);
    const cl_int code = clBuildProgram(program, 1, &device, options, NULL, NULL);
    signals_restore(&handlers);
    if (quiet)
        dup2(saved, STDERR_FILENO);
    if (saved >= 0)
        close(saved);
    if (nowhere >= 0)
        close(nowhere);
    return code;
}

static stampede_status explain_build(cl_program program, cl_device_id device,
                                     stampede_error *error) {
    TRY(cache_check_room(error));
    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return NO_MEMORY(error);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    const stampede_status status = backend_explain_log(log, error);
    free(log);
    return status;
}

static void release_program(backend_program *program) {
    for (int i = 0; i < program->kernel_count; i++)
        clReleaseKernel(program->kernels[i].kernel);
    if (program->program)
        clReleaseProgram(program->program);
    free(program);
}

static stampede_status build(backend *self, const char *source, backend_program **built,
                             stampede_error *error) {
    const opencl_backend *cl = (const opencl_backend *)self;
    backend_program *program = calloc(1, sizeof *program);
    if (!program)
        return NO_MEMORY(error);
    // Asking for exact division where it is not offered would fail the build.
    char options[256];
    const bool pocl = strstr(self->facts.platform, "Portable Computing Language") != NULL;
    format_into(options, sizeof options, "-cl-std=CL1.2%s%s",
                self->facts.exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
                pocl && self->facts.type == DEVICE_CPU ? " -DSTAMPEDE_CLANG_BUILTINS" : "");
    cl_int code;
    program->program = clCreateProgramWithSource(cl->context, 1, &source, NULL, &code);
    if (code == CL_SUCCESS)
        code = build_quietly(program->program, cl->device, options);
    const stampede_status status = code == CL_BUILD_PROGRAM_FAILURE
                                       ? explain_build(program->program, cl->device, error)
                                       : check(self, code, "compiling", error);
    if (status == STAMPEDE_OK)
        *built = program;
    else
        release_program(program);
    return status;
}

static stampede_status allocate(backend *self, size_t size, backend_buffer **buffer,
                                stampede_error *error) {
    cl_int code;
    *buffer = (backend_buffer *)clCreateBuffer(((opencl_backend *)self)->context, CL_MEM_READ_WRITE,
                                               size, NULL, &code);
    return check(self, code, "making a buffer", error);
}

static void release_buffer(backend_buffer *buffer) {
    clReleaseMemObject((cl_mem)buffer);
}

// A transfer first waits for the kernels before it. Gives the time when it can start.
static double await_kernels(opencl_backend *cl, size_t size, cl_int *code) {
    const double start = clock_seconds();
    *code = CL_SUCCESS;
    if (!cl->has_launched || size < LEAST_TIMED_BYTES)
        return start;
    *code = clFinish(cl->queue);
    cl->has_launched = false;
    const double end = clock_seconds();
    cl->base.kernel_seconds += end - start;
    return end;
}

static void count_wait(opencl_backend *cl, double start) {
    *(cl->has_launched ? &cl->base.kernel_seconds : &cl->base.transfer_seconds) +=
        clock_seconds() - start;
    cl->has_launched = false;
}

static stampede_status write_buffer(backend *self, backend_buffer *buffer, size_t offset,
                                    size_t size, const void *bytes, stampede_error *error) {
    opencl_backend *cl = (opencl_backend *)self;
    cl_int code;
    const double start = await_kernels(cl, size, &code);
    if (code == CL_SUCCESS)
        code = clEnqueueWriteBuffer(cl->queue, (cl_mem)buffer, CL_TRUE, offset, size, bytes, 0,
                                    NULL, NULL);
    count_wait(cl, start);
    return check(self, code, "writing a buffer", error);
}

static stampede_status read_buffer(backend *self, backend_buffer *buffer, size_t offset,
                                   size_t size, void *bytes, stampede_error *error) {
    opencl_backend *cl = (opencl_backend *)self;
    cl_int code;
    const double start = await_kernels(cl, size, &code);
    if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(cl->queue, (cl_mem)buffer, CL_TRUE, offset, size, bytes, 0, NULL,
                                   NULL);
    count_wait(cl, start);
    return check(self, code, "running a kernel or reading its results", error);
}

// Gives the kernel's place in program->kernels, making it on first use.
static cl_int find_kernel(const opencl_backend *cl, backend_program *program, const char *name,
                          int *place) {
    for (*place = 0; *place < program->kernel_count; ++*place) {
        if (strcmp(program->kernels[*place].name, name) == 0)
            return CL_SUCCESS;
    }
    if (*place == MAX_KERNELS)
        return CL_INVALID_KERNEL_NAME;
    cl_int code;
    program->kernels[*place].kernel = clCreateKernel(program->program, name, &code);
    if (code != CL_SUCCESS)
        return code;
    program->kernel_count++;
    format_into(program->kernels[*place].name, sizeof program->kernels[*place].name, "%s", name);
    return clGetKernelWorkGroupInfo(program->kernels[*place].kernel, cl->device,
                                    CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t),
                                    &program->kernels[*place].largest_group, NULL);
}

static stampede_status launch_kernel(backend *self, backend_program *program,
                                     const backend_launch *launch, stampede_error *error) {
    opencl_backend *cl = (opencl_backend *)self;
    int place;
    TRY(check(self, find_kernel(cl, program, launch->kernel, &place), "making a kernel", error));
    cl_kernel kernel = program->kernels[place].kernel;
    cl_int code = clSetKernelArg(kernel, 0, sizeof launch->arguments, &launch->arguments);
    for (cl_uint i = 0; code == CL_SUCCESS && i < KERNEL_BUFFERS; i++)
        code = clSetKernelArg(kernel, i + 1, sizeof(cl_mem), &launch->buffers[i]);

    // The size is always given: with a driver's own choice, large private arrays overflow a stack.
    const size_t largest = program->kernels[place].largest_group;
    const size_t group = launch->group_items < largest ? launch->group_items : largest;
    const size_t total = (launch->arguments.items + group - 1) / group * group;
    const double start = clock_seconds();
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &total, &group, 0, NULL, NULL);
    self->kernel_seconds += clock_seconds() - start;
    cl->has_launched = true;
    return check(self, code, "launching a kernel", error);
}

static void destroy(backend *self) {
    opencl_backend *cl = (opencl_backend *)self;
    if (cl->queue) {
        clFinish(cl->queue);
        clReleaseCommandQueue(cl->queue);
    }
    if (cl->context)
        clReleaseContext(cl->context);
    free(cl);
}

stampede_status opencl_open(const device_list *list, int device, backend **opened,
                            stampede_error *error) {
    static const backend_functions functions = {build,          release_program, allocate,
                                                release_buffer, write_buffer,    read_buffer,
                                                launch_kernel,  destroy};
    if (device < 0 || device >= list->count)
        return BAD_INPUT(error,
                         "--device %d: there is no such device; the last is %d. 'stampede devices' "
                         "lists them.",
                         device, list->count - 1);
    opencl_backend *cl = calloc(1, sizeof *cl);
    if (!cl)
        return NO_MEMORY(error);
    cl->base = (backend){&functions, list->facts[device]};
    cl->device = list->handles[device];
    cl_int code;
    cl->context = clCreateContext(NULL, 1, &cl->device, NULL, NULL, &code);
    if (code == CL_SUCCESS)
        cl->queue = clCreateCommandQueue(cl->context, cl->device, 0, &code);
    const stampede_status status = check(&cl->base, code, "opening the device", error);
    if (status == STAMPEDE_OK)
        *opened = &cl->base;
    else
        destroy(&cl->base);
    return status;
}
