// The plain-C twin: a backend that compiles the kernels' own source with the system's C compiler,
// and runs work-items on OpenMP threads, one episode at a time. It is the benchmark's baseline and
// a second opinion on every digest.
#ifndef HOST_DEVICE_TWIN_H
#define HOST_DEVICE_TWIN_H

#include "host/device/backend.h"
#include "host/device/compiler.h"

// A line in the source of a task that computes in doubles.
#define TWIN_DOUBLES_MARK "#define STAMPEDE_HAS_DOUBLES\n"

// `threads` is 0 for one on each core.
stampede_status twin_open(int threads, backend **opened, stampede_error *error);

// $CC, or else "cc".
const char *twin_compiler(void);
// What the backend's `build` does, but with these null-ended flags in place of its optimisation.
// The job is left with the compiler's log.
stampede_status twin_build(const char *source, const char *const *flags, compiler_job *job,
                           backend_program **program, stampede_error *error);

#endif
