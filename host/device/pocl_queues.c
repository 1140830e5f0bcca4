#include "host/device/pocl_queues.h"

#include "host/base/digest.h"
#include "host/base/os.h"

enum {
    SLOTS = 1024
};

typedef struct {
    uint64_t kernel; // with its group's size
    size_t items;
} widest_launch;

// PoCL's own table belongs to the process, so these must too.
static os_mutex mutex;
static pocl_queue *queues;
static widest_launch widest[SLOTS]; // one that has lost its slot merely runs alone again

static void finish_all(void) {
    for (const pocl_queue *each = queues; each; each = each->next)
        clFinish(each->queue); // its owner learns of a failure
}

void pocl_queue_enter(pocl_queue *self, cl_command_queue queue) {
    os_mutex_lock(&mutex);
    if (queues && !queues->next) // on its own, it has waited for nothing
        finish_all();
    *self = (pocl_queue){queues, queue};
    queues = self;
    os_mutex_unlock(&mutex);
}

void pocl_queue_leave(pocl_queue *self) {
    os_mutex_lock(&mutex);
    pocl_queue **link = &queues;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    os_mutex_unlock(&mutex);
}

cl_int pocl_queue_launch(const pocl_queue *self, cl_kernel kernel, uint64_t identity, size_t items,
                         size_t group_items) {
    const uint64_t key = digest_add(identity, &group_items, sizeof group_items);
    widest_launch *known = &widest[key % SLOTS];
    os_mutex_lock(&mutex);
    const bool is_wider = known->kernel != key || items > known->items;
    const bool runs_alone = is_wider && queues->next;
    if (runs_alone)
        finish_all();
    const cl_int code =
        clEnqueueNDRangeKernel(self->queue, kernel, 1, NULL, &items, &group_items, 0, NULL, NULL);
    if (runs_alone)
        clFinish(self->queue);
    if (is_wider && code == CL_SUCCESS)
        *known = (widest_launch){key, items};
    os_mutex_unlock(&mutex);
    return code;
}
