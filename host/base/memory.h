// How much memory this process may use, so that a job which needs more is refused before it starts.
#ifndef HOST_BASE_MEMORY_H
#define HOST_BASE_MEMORY_H

#include <stdint.h>

#include "host/base/error.h"
#include "host/base/os.h"

static inline uint64_t memory_bytes(void) {
    return os_memory_bytes();
}

// Refuses a job that needs more than that. `remedy` is a sentence. The message does not say where.
stampede_status memory_check(double bytes, const char *remedy, stampede_error *error,
                             const char *job_format, ...) PRINTF_LIKE(4, 5);

#endif
