// A whole training run of configs/runner-ga.yaml at any population, in a temporary folder.
#ifndef BENCH_CASES_SCALE_H
#define BENCH_CASES_SCALE_H

#include <stampede/train.h>

// The folder is removed, also if `stop` ends the run.
stampede_status scale_train(const stampede_compute *compute, int population, int generations,
                            const volatile sig_atomic_t *stop, stampede_train_result *result,
                            stampede_error *error);

#endif
