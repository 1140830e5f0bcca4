#include "host/device/compiler.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/device/opencl.h"

extern char **environ;

enum {
    MAX_ARGUMENTS = 64,
    MOST_KEPT = 1024, // products in the cache, of some tens of KB each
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

// The predefined macros give the compiler's version, and the instructions that it may use: machines
// with different CPUs can share a home.
static bool digest_compiler(const char *compiler, uint64_t *digest) {
    static const char *const flags[] = {"-march=native", "-E", "-dM", NULL};
    compiler_job job = {0};
    text macros = {0};
    stampede_error ignored;
    const bool known = compiler_run(&job, compiler, "", (const char *const *const[]){flags, NULL},
                                    &ignored) == STAMPEDE_OK &&
                       job.succeeded &&
                       file_read(job.product, MEBIBYTES(1), &macros, &ignored) == STAMPEDE_OK;
    *digest = digest_add(digest_add(0, compiler, strlen(compiler)), macros.chars, macros.length);
    text_destroy(&macros);
    compiler_finish(&job);
    return known;
}

bool compiler_cache_path(const char *compiler, const char *source, const char *const *const *flags,
                         char path[PATH_MAX]) {
    char cache[PATH_MAX];
    uint64_t digest;
    if (!cache_folder(cache, sizeof cache) || !digest_compiler(compiler, &digest))
        return false;
    for (; *flags; flags++) {
        for (const char *const *flag = *flags; *flag; flag++)
            digest = digest_add(digest, *flag, strlen(*flag));
    }
    digest = digest_add(digest, source, strlen(source));
    format_into(path, PATH_MAX, "%s/compiled", cache);
    if (!private_folder(path))
        return false;
    format_into(path, PATH_MAX, "%s/compiled/%s", cache, show_digest(digest).chars);
    return true;
}

// Each edit of a task adds a product, so in a full cache each removes the oldest.
static void make_room(const char *path) {
    char name[PATH_MAX];
    format_into(name, sizeof name, "%.*s", (int)(path_name(path) - path), path);
    DIR *folder = opendir(name);
    if (!folder)
        return;
    int count = 0;
    time_t oldest = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat facts;
        if (entry->d_name[0] == '.' || fstatat(dirfd(folder), entry->d_name, &facts, 0) != 0)
            continue;
        if (count++ == 0 || facts.st_mtime < oldest) {
            oldest = facts.st_mtime;
            format_into(name, sizeof name, "%s", entry->d_name);
        }
    }
    if (count >= MOST_KEPT)
        unlinkat(dirfd(folder), name, 0);
    closedir(folder);
}

// The job's folder is in the cache too, so the product appears whole, whoever else is making it.
void compiler_keep(const compiler_job *job, const char *path) {
    const int file = open(job->product, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    make_room(path);
    if (fsync(file) == 0)
        rename(job->product, path);
    close(file);
}
