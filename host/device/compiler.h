// Runs one of the system's compilers on a source, in a folder of its own, and keeps what it makes.
#ifndef HOST_DEVICE_COMPILER_H
#define HOST_DEVICE_COMPILER_H

#include "host/base/os.h"
#include "host/base/text.h"

// Starts as {0}.
typedef struct {
    const char *ending; // of the source's file; null for ".c"
    int start_errno;    // not 0 if the compiler could not be started
    bool succeeded;
    text log;                   // what it wrote to stderr
    char product[OS_PATH_SIZE]; // the file that it made, until compiler_finish
    char folder[OS_PATH_SIZE], source[OS_PATH_SIZE], log_file[OS_PATH_SIZE];
} compiler_job;

// `flags` is a null-ended list of null-ended lists. They follow the source's name.
stampede_status compiler_run(compiler_job *job, const char *compiler, const char *source,
                             const char *const *const *flags, stampede_error *error);
// Removes the files, and leaves the job as {0}.
void compiler_finish(compiler_job *job);

// Where the user's cache keeps the product of this source, compiler, flags and CPU. It may not be
// there yet. Gives false if nothing can be kept.
bool compiler_cache_path(const char *compiler, const char *source, const char *const *const *flags,
                         char path[OS_PATH_SIZE]);
// Moves the job's product there. The cache only saves time, so a failure has no message.
bool compiler_keep(const compiler_job *job, const char *path);

#endif
