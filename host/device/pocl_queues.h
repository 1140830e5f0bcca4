// Lets queues run side by side on PoCL. It loads a kernel again for a launch that is wider than any
// before, and PoCL 3.1 aborts if a narrower launch is then still running, in any queue of the
// process. So such a launch runs alone.
#ifndef HOST_DEVICE_POCL_QUEUES_H
#define HOST_DEVICE_POCL_QUEUES_H

#include <CL/cl.h>
#include <stdint.h>

typedef struct pocl_queue {
    struct pocl_queue *next;
    cl_command_queue queue;
} pocl_queue;

// `self` must not move between these.
void pocl_queue_enter(pocl_queue *self, cl_command_queue queue);
void pocl_queue_leave(pocl_queue *self);

// As clEnqueueNDRangeKernel. `identity` is a digest of the device, the source and the kernel's
// name.
cl_int pocl_queue_launch(const pocl_queue *self, cl_kernel kernel, uint64_t identity, size_t items,
                         size_t group_items);

#endif
