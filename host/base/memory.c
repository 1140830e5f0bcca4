#include "host/base/memory.h"

#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "host/base/text.h"

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t resource_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

// Past this the kernel kills the process, and no allocation fails first.
static uint64_t container_limit(void) {
    FILE *file = fopen("/sys/fs/cgroup/memory.max", "re");
    if (!file)
        return UINT64_MAX;
    char line[32];
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    const char *number = next_line(&rest);
    int64_t bytes;
    return number && parse_integer(number, &bytes) ? (uint64_t)bytes : UINT64_MAX;
}

uint64_t memory_bytes(void) {
    const uint64_t machine = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return least(least(machine, container_limit()),
                 least(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA)));
}

stampede_status memory_check(double bytes, const char *remedy, stampede_error *error,
                             const char *job_format, ...) {
    const double limit = (double)memory_bytes();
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
