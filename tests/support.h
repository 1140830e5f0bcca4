// What the C tests share. Each test program works in a scratch folder of its own.
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <stampede/train.h>

#include "host/base/file.h"
#include "host/train/experiment.h"

#define RUNNER_CONFIG PROJECT_ROOT "/configs/runner-ga.yaml"
#define PACESETTER PROJECT_ROOT "/configs/pacesetter.fll"
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

// Tests pass this to whatever wants an error.
extern stampede_error last_error;

void check_status(stampede_status got, stampede_status wanted, const char *const *parts,
                  const char *file, int line);
void check_near(double got, double wanted, double tolerance, const char *file, int line);

#define assert_ok(call) check_status(call, STAMPEDE_OK, NULL, __FILE__, __LINE__)
// The call is refused as bad input, with each of the strings in its message.
#define assert_refused(call, ...)                                                                  \
    check_status(call, STAMPEDE_BAD_INPUT, LIST(__VA_ARGS__), __FILE__, __LINE__)
// Fails on NaN.
#define assert_near(got, wanted, tolerance) check_near(got, wanted, tolerance, __FILE__, __LINE__)

int enter_scratch(void **state);
int leave_scratch(void **state);
#define RUN_TESTS(tests) cmocka_run_group_tests(tests, enter_scratch, leave_scratch)

void write_file(const char *path, const char *content);
void write_bytes(const char *path, const void *bytes, size_t size);

// A repeatable stream of numbers from low to high, unrelated to the product's.
double test_uniform(double low, double high);

// The default device, with `lanes` lanes (0 for its best); or the plain-C twin.
#define TWIN (-1)
stampede_compute compute_with(int lanes);
// For what is the same on every backend: the device's lanes under `./run test --full`, and
// otherwise TWIN, which compiles several times sooner.
int lanes_or_twin(int lanes);
void open_engine(engine *device, stampede_compute compute);

// Runs the controller on rows of senses.
void infer_rows(const controller *control, int lanes, const float *senses, size_t rows,
                float *actions);

// Gives records[episode][word] of the first evaluation episodes of seed 1. The caller frees them.
uint32_t *record_episodes(const scenario *world, const controller *control,
                          stampede_compute compute, uint32_t episodes);

#endif
