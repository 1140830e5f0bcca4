// The plain-C twin: a backend that compiles the kernels' own source with the system's C compiler,
// and runs work-items on OpenMP threads, one episode at a time. It is the benchmark's baseline and
// a second opinion on every digest.
#ifndef HOST_ENGINE_TWIN_H
#define HOST_ENGINE_TWIN_H

#include "host/device/backend.h"

// `threads` is 0 for one on each core.
stampede_status twin_open(int threads, backend **opened, stampede_error *error);

#endif
