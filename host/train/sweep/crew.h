// The threads that work through a list of runs. Each thread keeps to one device, and takes the next
// run when its last has ended, so a faster device takes more.
#ifndef HOST_TRAIN_SWEEP_CREW_H
#define HOST_TRAIN_SWEEP_CREW_H

#include "host/engine/engine.h"

typedef struct {
    engine *devices;
    int counts[STAMPEDE_MAX_DEVICES]; // runs at once on each
    int threads;                      // of the host, for each run
} sweep_crew;

// Divides the host's cores and the devices' memory. `at_once` is for each device, or 0 to choose.
// A run may need `run_bytes`, besides a batch of episodes.
sweep_crew crew_plan(engine *devices, int runs, int at_once, double run_bytes);

typedef void crew_job(void *context, int number, engine *device);

// Does the jobs from 0 to count - 1, and returns when all have ended.
void crew_work(const sweep_crew *crew, int count, crew_job *job, void *context);

#endif
