#include "host/engine/workers/share.h"

#include <stdlib.h>

#include "host/base/os.h"

// How much of a speed is its latest measurement.
#define NEWEST_SHARE 0.3

enum {
    // Some drivers run kernels on the calling thread, and some systems give a thread little stack.
    THREAD_STACK_BYTES = 16 << 20
};

stampede_status share_join(engine *device, rank_group *ranks, stampede_error *error) {
    const int count = ranks->link.count;
    if (count == 1)
        return STAMPEDE_OK;
    device->first_workers = calloc((size_t)count + 1, sizeof *device->first_workers);
    if (!device->first_workers)
        return NO_MEMORY(error);
    TRY(ranks_meet(ranks, (uint64_t)device->device_count, error));
    for (int rank = 0; rank < count; rank++)
        device->first_workers[rank + 1] =
            device->first_workers[rank] + (int)ranks->words[rank].value;
    device->ranks = ranks;
    device->worker_count = device->first_workers[count];
    return STAMPEDE_OK;
}

stampede_status deal_create(deal *self, engine *device, stampede_error *error) {
    const size_t workers = (size_t)device->worker_count;
    *self = (deal){device, calloc(workers + 1, sizeof(size_t)), calloc(workers, sizeof(double)),
                   calloc(workers, sizeof(double)), calloc(workers, sizeof(bool))};
    return self->starts && self->speeds && self->seconds && self->warm ? STAMPEDE_OK
                                                                       : NO_MEMORY(error);
}

void deal_destroy(deal *self) {
    free(self->starts);
    free(self->speeds);
    free(self->seconds);
    free(self->warm);
    *self = (deal){0};
}

// A worker that has not been measured counts as an average one.
bool deal_items(deal *self, size_t items) {
    const int workers = self->device->worker_count;
    double known = 0.0, measured = 0.0;
    for (int worker = 0; worker < workers; worker++) {
        known += self->speeds[worker];
        measured += self->speeds[worker] > 0.0 ? 1.0 : 0.0;
    }
    const double average = measured > 0.0 ? known / measured : 1.0;
    double passed = 0.0;
    bool changed = false;
    for (int worker = 0; worker < workers; worker++) {
        passed += (self->speeds[worker] > 0.0 ? self->speeds[worker] : average) / average;
        // A tie goes to the earlier worker, whatever the rounding.
        const size_t end = (size_t)((double)items * passed / workers + 0.501);
        const size_t start = worker + 1 == workers || end > items ? items : end;
        changed |= self->starts[worker + 1] != start;
        self->starts[worker + 1] = start;
    }
    return changed;
}

static int first_own_worker(const engine *device) {
    return device->ranks ? device->first_workers[device->ranks->link.rank] : 0;
}

deal_part deal_part_of(const deal *self, int device) {
    const size_t *starts = self->starts + first_own_worker(self->device) + device;
    return (deal_part){device, starts[0], starts[1] - starts[0]};
}

typedef struct {
    deal_work *work;
    void *context;
    deal_part part;
    double *seconds;
    os_thread *thread;
    stampede_status status;
    stampede_error error;
} errand;

static void run_errand(void *given) {
    errand *self = given;
    const double start = os_seconds();
    self->status = self->work(self->context, self->part, &self->error);
    *self->seconds = os_seconds() - start;
}

stampede_status deal_run_untimed(deal *self, deal_work *work, void *context,
                                 stampede_error *error) {
    const engine *device = self->device;
    errand errands[STAMPEDE_MAX_DEVICES];
    for (int i = 0; i < device->device_count; i++) {
        errand *each = &errands[i];
        *each = (errand){work, context, deal_part_of(self, i),
                         self->seconds + first_own_worker(device) + i};
        if (i > 0 && each->part.count > 0)
            each->thread = os_thread_start(run_errand, each, THREAD_STACK_BYTES);
    }
    stampede_status status = STAMPEDE_OK;
    for (errand *each = errands; each < errands + device->device_count; each++) {
        if (each->thread)
            os_thread_join(each->thread);
        else if (each->part.count > 0)
            run_errand(each);
        if (each->status != STAMPEDE_OK &&
            (status == STAMPEDE_OK || status == STAMPEDE_INTERRUPTED)) {
            status = each->status;
            *error = each->error;
        }
    }
    return status == STAMPEDE_OK && device->ranks ? ranks_meet(device->ranks, 0, error) : status;
}

stampede_status deal_run(deal *self, deal_work *work, void *context, stampede_error *error) {
    TRY(deal_run_untimed(self, work, context, error));
    const engine *device = self->device;
    for (int rank = 0; device->ranks && rank < device->ranks->link.count; rank++)
        device->ranks->sizes[rank] =
            (size_t)(device->first_workers[rank + 1] - device->first_workers[rank]) *
            sizeof *self->seconds;
    if (device->ranks)
        ranks_gather(device->ranks, self->seconds);
    for (int worker = 0; worker < device->worker_count; worker++) {
        const size_t items = self->starts[worker + 1] - self->starts[worker];
        double *speed = &self->speeds[worker];
        const double latest = (double)items / (self->seconds[worker] + 1e-6);
        if (items > 0 && self->warm[worker])
            *speed += (*speed > 0.0 ? NEWEST_SHARE : 1.0) * (latest - *speed);
        self->warm[worker] |= items > 0;
    }
    return STAMPEDE_OK;
}

void deal_gather(const deal *self, void *items, size_t item_bytes) {
    rank_group *ranks = self->device->ranks;
    if (!ranks)
        return;
    const int *firsts = self->device->first_workers;
    for (int rank = 0; rank < ranks->link.count; rank++)
        ranks->sizes[rank] =
            (self->starts[firsts[rank + 1]] - self->starts[firsts[rank]]) * item_bytes;
    ranks_gather(ranks, items);
}
