// The benchmark's cases. Each times the device and its baseline in turns, on the same work, and
// fails unless both give the same result. docs/performance.md has the figures.
#ifndef BENCH_CASES_H
#define BENCH_CASES_H

#include "host/engine/engine.h"

typedef struct {
    engine device, twin;
} bench_engines;

typedef struct {
    double rate, baseline;
} bench_rates;

struct workload;

typedef struct {
    const char *name; // null ends the table
    const char *unit, *baseline;
    stampede_status (*prepare)(struct workload *work, stampede_error *error);
} bench_case;

extern const bench_case bench_cases[];

stampede_status bench_run(const bench_case *chosen, bench_engines *engines, bench_rates *rates,
                          stampede_error *error);

#endif
