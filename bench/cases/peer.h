// A baseline that runs as a program of its own, beside `stampede`.
#ifndef BENCH_CASES_PEER_H
#define BENCH_CASES_PEER_H

#include <stdbool.h>

#include "host/base/error.h"
#include "host/base/os.h"

// Starts as {0}.
typedef struct {
    const char *name;
    os_process process;
} peer;

// Gives false if there is no such program.
bool peer_start(peer *self, const char *name);
stampede_status peer_send(const peer *self, const void *bytes, size_t size, stampede_error *error);
stampede_status peer_receive(const peer *self, void *bytes, size_t size, stampede_error *error);
void peer_stop(peer *self);

#endif
