// A device's own limits, against which a kernel's rate can be judged.
#ifndef BENCH_CASES_CEILINGS_H
#define BENCH_CASES_CEILINGS_H

#include "host/engine/engine.h"

// Each is the best of several turns, in a second.
typedef struct {
    double multiply_adds; // of float32
    double bytes;         // read from a buffer that no cache holds
} device_ceilings;

stampede_status ceilings_measure(engine *device, device_ceilings *ceilings, stampede_error *error);

#endif
