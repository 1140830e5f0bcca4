// The OpenCL backend's queue.
#include "host/device/opencl.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/busy.h"
#include "host/base/digest.h"
#include "host/device/opencl_device.h"
#include "host/device/pocl_queues.h"

enum {
    LEAST_TIMED_BYTES = 1 << 16 // of a shorter transfer, only the time to queue it is counted
};

// A transfer in the queue, with the copy of its bytes if it has one.
typedef struct transfer {
    struct transfer *next;
    cl_event event;
    bool is_timed;
    unsigned char bytes[];
} transfer;

typedef struct {
    backend base;
    opencl_device *device;
    cl_command_queue queue;
    pocl_queue on_pocl; // {0} on another platform
    transfer *transfers;
    bool may_compile; // a kernel's first launch is queued, in which PoCL compiles it
} opencl_backend;

typedef struct named_kernel {
    struct named_kernel *next;
    cl_kernel kernel;
    size_t largest_group;
    char name[64];
} named_kernel;

// A kernel holds its arguments, so each queue has its own.
struct backend_program {
    cl_program program;
    named_kernel *kernels;
    uint64_t digest; // of the device and the source
};

static cl_ulong event_time(cl_event event, cl_profiling_info moment) {
    cl_ulong nanoseconds = 0;
    clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL);
    return nanoseconds;
}

// Frees the transfers that have ended, and gives the seconds that the long ones took.
static double reap_transfers(opencl_backend *cl, bool all_ended) {
    double seconds = 0.0;
    for (transfer **link = &cl->transfers, *each; (each = *link);) {
        cl_int state = CL_QUEUED;
        clGetEventInfo(each->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (state > CL_COMPLETE && !all_ended) {
            link = &each->next;
            continue;
        }
        if (each->is_timed && state == CL_COMPLETE)
            seconds += 1e-9 * (double)(event_time(each->event, CL_PROFILING_COMMAND_END) -
                                       event_time(each->event, CL_PROFILING_COMMAND_START));
        clReleaseEvent(each->event);
        *link = each->next;
        free(each);
    }
    return seconds;
}

static stampede_status check(backend *self, cl_int code, const char *doing, stampede_error *error) {
    opencl_backend *cl = (opencl_backend *)self;
    if (code != CL_SUCCESS && cl->queue) {
        clFinish(cl->queue);
        reap_transfers(cl, true);
    }
    return opencl_check(&self->facts, code, doing, error);
}

static void release_program(backend_program *program) {
    for (named_kernel *each = program->kernels, *next; each; each = next) {
        next = each->next;
        clReleaseKernel(each->kernel);
        free(each);
    }
    clReleaseProgram(program->program);
    free(program);
}

static stampede_status build(backend *self, const char *source, backend_program **built,
                             stampede_error *error) {
    backend_program *program = calloc(1, sizeof *program);
    if (!program)
        return NO_MEMORY(error);
    program->digest = digest_add(digest_add(0, self->facts.name, strlen(self->facts.name)), source,
                                 strlen(source));
    const stampede_status status = opencl_build(((opencl_backend *)self)->device, &self->facts,
                                                source, &program->program, error);
    if (status == STAMPEDE_OK)
        *built = program;
    else
        free(program);
    return status;
}

static stampede_status allocate(backend *self, size_t size, backend_buffer **buffer,
                                stampede_error *error) {
    cl_int code;
    *buffer = (backend_buffer *)clCreateBuffer(((opencl_backend *)self)->device->context,
                                               CL_MEM_READ_WRITE, size, NULL, &code);
    return check(self, code, "making a buffer", error);
}

static void release_buffer(backend_buffer *buffer) {
    clReleaseMemObject((cl_mem)buffer);
}

// Keeps a transfer that `code` says was queued. Some drivers copy before they return.
static stampede_status keep_transfer(backend *self, transfer *queued, size_t size, cl_int code,
                                     double start, stampede_error *error) {
    opencl_backend *cl = (opencl_backend *)self;
    self->transfer_seconds += os_seconds() - start;
    if (code == CL_SUCCESS) {
        queued->is_timed = size >= LEAST_TIMED_BYTES;
        queued->next = cl->transfers;
        cl->transfers = queued;
    } else {
        free(queued);
    }
    return check(self, code, "moving data to or from the device", error);
}

static stampede_status write_buffer(backend *self, backend_buffer *buffer, size_t offset,
                                    size_t size, const void *bytes, bool lent,
                                    stampede_error *error) {
    const double start = os_seconds();
    transfer *queued = malloc(sizeof *queued + (lent ? 0 : size));
    if (!queued)
        return check(self, CL_OUT_OF_HOST_MEMORY, "writing a buffer", error);
    const cl_int code = clEnqueueWriteBuffer(
        ((opencl_backend *)self)->queue, (cl_mem)buffer, CL_FALSE, offset, size,
        lent ? bytes : memcpy(queued->bytes, bytes, size), 0, NULL, &queued->event);
    return keep_transfer(self, queued, size, code, start, error);
}

static stampede_status read_buffer(backend *self, backend_buffer *buffer, size_t offset,
                                   size_t size, void *bytes, stampede_error *error) {
    transfer *queued = malloc(sizeof *queued);
    if (!queued)
        return check(self, CL_OUT_OF_HOST_MEMORY, "reading a buffer", error);
    // A driver that reads before it returns has waited for the kernels, which is most of the time.
    const double start = os_seconds();
    const cl_int code = clEnqueueReadBuffer(((opencl_backend *)self)->queue, (cl_mem)buffer,
                                            CL_FALSE, offset, size, bytes, 0, NULL, &queued->event);
    const double end = os_seconds();
    self->kernel_seconds += end - start;
    return keep_transfer(self, queued, size, code, end, error);
}

static stampede_status copy_buffer(backend *self, backend_buffer *to, size_t to_offset,
                                   backend_buffer *from, size_t from_offset, size_t size,
                                   stampede_error *error) {
    return check(self,
                 clEnqueueCopyBuffer(((opencl_backend *)self)->queue, (cl_mem)from, (cl_mem)to,
                                     from_offset, to_offset, size, 0, NULL, NULL),
                 "copying a buffer", error);
}

static stampede_status fill_buffer(backend *self, backend_buffer *buffer, size_t offset,
                                   size_t size, uint32_t word, stampede_error *error) {
    return check(self,
                 clEnqueueFillBuffer(((opencl_backend *)self)->queue, (cl_mem)buffer, &word,
                                     sizeof word, offset, size, 0, NULL, NULL),
                 "filling a buffer", error);
}

// Makes the kernel on its first use.
static cl_int find_kernel(const opencl_backend *cl, backend_program *program, const char *name,
                          const named_kernel **found) {
    for (*found = program->kernels; *found; *found = (*found)->next) {
        if (strcmp((*found)->name, name) == 0)
            return CL_SUCCESS;
    }
    named_kernel *made = calloc(1, sizeof *made);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (made)
        made->kernel = clCreateKernel(program->program, name, &code);
    if (!made || code != CL_SUCCESS) {
        free(made);
        return code;
    }
    format_into(made->name, sizeof made->name, "%s", name);
    made->next = program->kernels;
    *found = program->kernels = made;
    return clGetKernelWorkGroupInfo(made->kernel, cl->device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                    sizeof(size_t), &made->largest_group, NULL);
}

static cl_int set_arguments(cl_kernel kernel, const backend_launch *launch) {
    const uint32_t items = (uint32_t)launch->items;
    cl_int code = clSetKernelArg(kernel, 0, sizeof items, &items);
    if (code == CL_SUCCESS)
        code = launch->arguments
                   ? clSetKernelArg(kernel, 1, launch->argument_bytes, launch->arguments)
                   : clSetKernelArg(kernel, 1, sizeof items, &items);
    for (cl_uint i = 0; code == CL_SUCCESS && i < launch->buffer_count; i++)
        code = clSetKernelArg(kernel, i + 2, sizeof(cl_mem), &launch->buffers[i]);
    return code;
}

static stampede_status launch_kernel(backend *self, backend_program *program,
                                     const backend_launch *launch, stampede_error *error) {
    opencl_backend *cl = (opencl_backend *)self;
    const named_kernel *found;
    const named_kernel *newest = program->kernels;
    TRY(check(self, find_kernel(cl, program, launch->kernel, &found), "making a kernel", error));
    cl->may_compile |= program->kernels != newest;
    // The size is always given: with a driver's own choice, large private arrays overflow a stack.
    const size_t largest = found->largest_group;
    if (launch->needs_whole_group && launch->group_items > largest) {
        TRY(self->call->wait(self, NULL, error));
        return BAD_INPUT(error,
                         "%s runs this kernel in work-groups of at most %zu items, and its form "
                         "needs %zu. Leave out --form.",
                         self->facts.name, largest, launch->group_items);
    }
    const size_t group = launch->group_items < largest ? launch->group_items : largest;
    const size_t total = (launch->items + group - 1) / group * group;
    const double start = os_seconds();
    cl_int code = set_arguments(found->kernel, launch);
    if (code == CL_SUCCESS && cl->on_pocl.queue)
        code = pocl_queue_launch(&cl->on_pocl, found->kernel,
                                 digest_add(program->digest, found->name, strlen(found->name)),
                                 total, group);
    else if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(cl->queue, found->kernel, 1, NULL, &total, &group, 0, NULL,
                                      NULL);
    self->kernel_seconds += os_seconds() - start;
    return check(self, code, "launching a kernel", error);
}

static stampede_status make_fence(backend *self, backend_fence **fence, stampede_error *error) {
    cl_command_queue queue = ((opencl_backend *)self)->queue;
    cl_event event = NULL;
    const cl_int code = clEnqueueMarkerWithWaitList(queue, 0, NULL, &event);
    *fence = (backend_fence *)event;
    return check(self, code == CL_SUCCESS ? clFlush(queue) : code, "starting its work", error);
}

static void release_fence(backend_fence *fence) {
    if (fence)
        clReleaseEvent((cl_event)fence);
}

static stampede_status wait_for(backend *self, backend_fence *fence, stampede_error *error) {
    opencl_backend *cl = (opencl_backend *)self;
    const double start = os_seconds();
    cl_event event = (cl_event)fence;
    if (cl->may_compile)
        busy_begin(BUSY_COMPILING);
    const cl_int code = fence ? clWaitForEvents(1, &event) : clFinish(cl->queue);
    if (cl->may_compile)
        busy_end(BUSY_COMPILING);
    cl->may_compile = false;
    release_fence(fence);
    TRY(check(self, code, "running a kernel or reading its results", error));
    const double waited = os_seconds() - start;
    const double moving = fmin(reap_transfers(cl, !fence), waited);
    self->transfer_seconds += moving;
    self->kernel_seconds += waited - moving;
    return STAMPEDE_OK;
}

static void destroy(backend *self) {
    opencl_backend *cl = (opencl_backend *)self;
    if (cl->queue) {
        clFinish(cl->queue);
        reap_transfers(cl, true);
        if (cl->on_pocl.queue)
            pocl_queue_leave(&cl->on_pocl);
        clReleaseCommandQueue(cl->queue);
    }
    opencl_device *device = cl->device;
    free(cl);
    // NOLINTBEGIN(clang-analyzer-unix.Malloc): `queues` counts those who hold it.
    os_mutex_lock(&device->mutex);
    const bool was_last = --device->queues == 0;
    os_mutex_unlock(&device->mutex);
    // NOLINTEND(clang-analyzer-unix.Malloc)
    if (!was_last)
        return;
    for (int i = 0; i < KEPT_PROGRAMS && device->kept[i].program; i++)
        clReleaseProgram(device->kept[i].program);
    clReleaseContext(device->context);
    free(device);
}

static stampede_status open_beside(backend *self, backend **opened, stampede_error *error) {
    opencl_device *device = ((opencl_backend *)self)->device;
    opencl_backend *cl = calloc(1, sizeof *cl);
    if (!cl)
        return NO_MEMORY(error);
    *cl = (opencl_backend){{self->call, self->facts}, device};
    os_mutex_lock(&device->mutex);
    device->queues++;
    os_mutex_unlock(&device->mutex);
    cl_int code;
    cl->queue = clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    const stampede_status status = check(&cl->base, code, "opening the device", error);
    if (status == STAMPEDE_OK && strstr(self->facts.platform, "Portable Computing Language"))
        pocl_queue_enter(&cl->on_pocl, cl->queue);
    if (status == STAMPEDE_OK)
        *opened = &cl->base;
    else
        destroy(&cl->base);
    return status;
}

stampede_status opencl_open(const device_list *list, int number, backend **opened,
                            stampede_error *error) {
    static const backend_functions functions = {
        build,         release_program, allocate,    release_buffer, write_buffer,
        read_buffer,   copy_buffer,     fill_buffer, launch_kernel,  make_fence,
        release_fence, wait_for,        open_beside, destroy};
    if (number < 0 || number >= list->count)
        return BAD_INPUT(error,
                         "--device %d: there is no such device; the last is %d. 'stampede devices' "
                         "lists them.",
                         number, list->count - 1);
    cl_device_id id = list->handles[number];
    cl_int code;
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, &code);
    TRY(opencl_check(&list->facts[number], code, "opening the device", error));
    opencl_backend *holder = calloc(1, sizeof *holder);
    opencl_device *device = calloc(1, sizeof *device);
    if (!holder || !device) {
        clReleaseContext(context);
        free(holder);
        free(device);
        return NO_MEMORY(error);
    }
    // A backend with no queue holds the device until the first queue does.
    *device = (opencl_device){id, context, .queues = 1};
    *holder = (opencl_backend){{&functions, list->facts[number]}, device};
    const stampede_status status = open_beside(&holder->base, opened, error);
    destroy(&holder->base);
    return status;
}
