// Checks a backend's arithmetic against known answers, and times its lane widths
// (kernels/engine/probe.cl).
#ifndef HOST_ENGINE_SELF_TEST_H
#define HOST_ENGINE_SELF_TEST_H

#include "host/device/backend.h"

typedef struct {
    unsigned wrong_answers; // a bit for each kind of arithmetic that differs
    int best_lanes;         // 0 unless timed
    bool soft_division;     // whether those answers are with division and square roots in software
} self_test_result;

// `prologue` goes in front of the probe's source; with it, a test can spoil the arithmetic.
stampede_status self_test_run(backend *on, const char *prologue, bool time_lanes,
                              self_test_result *result, stampede_error *error);
// The same, but a pass is remembered.
stampede_status self_test_cached(backend *on, bool time_lanes, self_test_result *result,
                                 stampede_error *error);

// Compiles a source for the arithmetic that the self-test has chosen.
stampede_status self_test_build(backend *on, bool soft_division, const char *source,
                                backend_program **program, stampede_error *error);

void self_test_name_wrong(unsigned wrong_answers, char *out, size_t size);

#endif
