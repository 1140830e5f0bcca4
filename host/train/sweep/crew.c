#include "host/train/sweep/crew.h"

#include <math.h>
#include <stdatomic.h>

#include "host/base/file.h"
#include "host/base/threads.h"

enum {
    GPU_RUNS = 32,     // queues that a large GPU can serve side by side
    RUNS_FOR_CORE = 2, // of a CPU: one plays while the other waits for the disk
    MOST_THREADS = 1024,
    STACK_BYTES = 16 << 20, // a driver compiles on it, and the twin keeps an episode there
};

#define LEAST_BATCH_BYTES ((double)MEBIBYTES(64))
#define MOST_BATCH_BYTES ((double)MEBIBYTES(1024))

static int runs_that_suit(const engine *device, int devices, double run_bytes) {
    const device_facts *facts = &device->on->facts;
    const double wanted =
        facts->type == DEVICE_CPU ? RUNS_FOR_CORE * facts->compute_units : GPU_RUNS;
    const double room = fmin((double)facts->memory_bytes, (double)os_memory_bytes() / devices) / 2;
    return (int)fmax(fmin(wanted, room / (run_bytes + LEAST_BATCH_BYTES)), 1.0);
}

sweep_crew crew_plan(engine *devices, int runs, int at_once, double run_bytes) {
    sweep_crew crew = {devices};
    int total = 0;
    for (int turn = 0; turn < runs; turn++) {
        for (int i = 0; i < devices->device_count && total < runs && total < MOST_THREADS; i++) {
            const int most = at_once > 0 ? at_once
                                         : runs_that_suit(engine_device(devices, i),
                                                          devices->device_count, run_bytes);
            total += turn < most;
            crew.counts[i] += turn < most;
        }
    }
    crew.threads = (int)ceil(threads_count(devices->compute.threads) / fmax(total, 1.0));
    for (int i = 0; i < devices->device_count; i++) {
        engine *device = engine_device(devices, i);
        const device_facts *facts = &device->on->facts;
        const double share = (double)facts->memory_bytes / 4 / fmax(crew.counts[i], 1.0);
        device->compute.threads = crew.threads;
        if (device->compute.batch_bytes == 0 && !facts->shares_memory && share < MOST_BATCH_BYTES)
            device->compute.batch_bytes = (size_t)fmax(share, LEAST_BATCH_BYTES);
    }
    return crew;
}

typedef struct {
    crew_job *job;
    void *context;
    int count;
    atomic_int next;
} job_list;

typedef struct {
    job_list *jobs;
    engine *device;
    os_thread *thread;
} worker;

static void take_jobs(void *context) {
    const worker *self = context;
    job_list *jobs = self->jobs;
    for (int number; (number = atomic_fetch_add(&jobs->next, 1)) < jobs->count;)
        jobs->job(jobs->context, number, self->device);
}

void crew_work(const sweep_crew *crew, int count, crew_job *job, void *context) {
    job_list jobs = {job, context, count};
    worker workers[MOST_THREADS];
    int started = 0;
    for (int turn = 0; turn < count; turn++) {
        for (int i = 0; i < crew->devices->device_count && started < count; i++) {
            if (turn >= crew->counts[i])
                continue;
            workers[started] = (worker){&jobs, engine_device(crew->devices, i)};
            workers[started].thread = os_thread_start(take_jobs, &workers[started], STACK_BYTES);
            started += workers[started].thread != NULL;
        }
    }
    for (int i = 0; i < started; i++)
        os_thread_join(workers[i].thread);
    take_jobs(&(worker){&jobs, crew->devices}); // none is left, unless no thread could start
}
