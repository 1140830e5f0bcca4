#include "host/engine/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/base/file.h"
#include "host/device/opencl.h"

extern char **environ;

enum {
    MAX_ARGUMENTS = 64
};

bool compiler_exists(const char *compiler) {
    if (strchr(compiler, '/'))
        return access(compiler, X_OK) == 0;
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        char path[PATH_MAX];
        const int length = (int)strcspn(rest, ":");
        format_into(path, sizeof path, "%.*s/%s", length, rest, compiler);
        if (access(path, X_OK) == 0)
            return true;
        rest += length;
    }
    return false;
}

static stampede_status make_folder(compiler_job *job, stampede_error *error) {
    char cache[PATH_MAX];
    const bool cached = cache_folder(cache, sizeof cache);
    format_into(job->folder, sizeof job->folder, "%s/twin-XXXXXX", cached ? cache : ".");
    if (!mkdtemp(job->folder))
        return FAILED(error,
                      "%s: cannot make a folder to compile in (%s). Point TMPDIR at one that "
                      "you can write.",
                      job->folder, strerror(errno));
    format_into(job->source, sizeof job->source, "%s/twin%s", job->folder,
                job->ending ? job->ending : ".c");
    format_into(job->product, sizeof job->product, "%s/twin.out", job->folder);
    format_into(job->log_file, sizeof job->log_file, "%s/log", job->folder);
    return STAMPEDE_OK;
}

stampede_status compiler_run(compiler_job *job, const char *compiler, const char *source,
                             const char *const *const *flags, stampede_error *error) {
    TRY(make_folder(job, error));
    TRY(file_replace(job->source, &(byte_span){source, strlen(source)}, 1, error));
    const char *arguments[MAX_ARGUMENTS + 1] = {compiler, "-o", job->product, job->source};
    for (int count = 4; *flags; flags++) {
        for (const char *const *flag = *flags; *flag && count < MAX_ARGUMENTS; flag++)
            arguments[count++] = *flag;
    }
    posix_spawn_file_actions_t redirection;
    posix_spawn_file_actions_init(&redirection);
    posix_spawn_file_actions_addopen(&redirection, STDERR_FILENO, job->log_file,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    job->start_errno =
        posix_spawnp(&child, compiler, &redirection, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&redirection);
    if (job->start_errno != 0)
        return STAMPEDE_OK;
    int result = 0;
    while (waitpid(child, &result, 0) < 0 && errno == EINTR)
        ;
    if (!WIFEXITED(result))
        return FAILED(error, "%s: the compiler was stopped by signal %d. Run the command again.",
                      compiler, WTERMSIG(result));
    job->succeeded = WEXITSTATUS(result) == 0;
    return file_read(job->log_file, MEBIBYTES(256), &job->log, error);
}

void compiler_finish(compiler_job *job) {
    if (job->source[0]) {
        unlink(job->source);
        unlink(job->product);
        unlink(job->log_file);
        rmdir(job->folder);
    }
    text_destroy(&job->log);
    memset(job, 0, sizeof *job);
}
