#include "host/base/memory.h"

#include "host/base/text.h"

stampede_status memory_check(double bytes, const char *remedy, stampede_error *error,
                             const char *job_format, ...) {
    const double limit = (double)os_memory_bytes();
    if (bytes <= limit)
        return STAMPEDE_OK;
    char job[256];
    va_list arguments;
    va_start(arguments, job_format);
    format_list(job, sizeof job, job_format, arguments);
    va_end(arguments);
    return BAD_INPUT(error, "%s would need %.1f GB of memory, and the limit here is %.1f GB. %s",
                     job, bytes / 1e9, limit / 1e9, remedy);
}
