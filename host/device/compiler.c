#include "host/device/compiler.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/base/file.h"
#include "host/device/opencl.h"

enum {
    MAX_ARGUMENTS = 64,
    MOST_KEPT = 1024, // products in the cache, of some tens of KB each
};

#define JOB_PREFIX "twin-"
#define ABANDONED_NS 3600e9

// A killed job leaves its folder, and on Windows so does one whose product is still loaded.
static void remove_abandoned(const char *cache, const char *newest) {
    const int64_t now_ns = os_facts(newest).written_ns;
    for (os_listing each = {cache}; os_list_next(&each);) {
        if (strncmp(each.name, JOB_PREFIX, strlen(JOB_PREFIX)) == 0 &&
            (double)(now_ns - os_facts(each.path).written_ns) > ABANDONED_NS)
            os_remove_folder(each.path);
    }
}

static stampede_status make_folder(compiler_job *job, stampede_error *error) {
    char cache[OS_PATH_SIZE];
    const bool cached = cache_folder(cache, sizeof cache);
    format_into(job->folder, sizeof job->folder, "%s/" JOB_PREFIX "XXXXXX", cached ? cache : ".");
    if (!os_make_unique_folder(job->folder))
        return FAILED(error,
                      "%s: cannot make a folder to compile in (%s). Point %s at one that "
                      "you can write.",
                      job->folder, strerror(errno), os_custom.temporary_variable);
    if (cached)
        remove_abandoned(cache, job->folder);
    format_into(job->source, sizeof job->source, "%s/twin%s", job->folder,
                job->ending ? job->ending : ".c");
    format_into(job->product, sizeof job->product, "%s/twin.out", job->folder);
    format_into(job->log_file, sizeof job->log_file, "%s/log", job->folder);
    return STAMPEDE_OK;
}

// As in make, a compiler may be several words, such as "ccache gcc -m64". A file's path is one.
static int split_command(char *command, const char **words) {
    const char *blanks = path_exists(command) ? "" : " \t";
    int count = 0;
    for (char *at = command + strspn(command, blanks); *at && count < MAX_ARGUMENTS / 2;) {
        words[count++] = at;
        at += strcspn(at, blanks);
        if (*at)
            *at++ = '\0';
        at += strspn(at, blanks);
    }
    return count;
}

stampede_status compiler_run(compiler_job *job, const char *compiler, const char *source,
                             const char *const *const *flags, stampede_error *error) {
    TRY(make_folder(job, error));
    TRY(file_replace(job->source, &(byte_span){source, strlen(source)}, 1, error));
    char command[OS_PATH_SIZE];
    format_into(command, sizeof command, "%s", compiler);
    const char *arguments[MAX_ARGUMENTS + 1] = {0};
    int count = split_command(command, arguments);
    arguments[count++] = "-o";
    arguments[count++] = job->product;
    arguments[count++] = job->source;
    for (; *flags; flags++) {
        for (const char *const *flag = *flags; *flag && count < MAX_ARGUMENTS; flag++)
            arguments[count++] = *flag;
    }
    os_process child;
    job->start_errno = os_process_start(&child, arguments, false, job->log_file) ? 0 : errno;
    if (job->start_errno != 0)
        return STAMPEDE_OK;
    os_process_wait(&child);
    if (child.crash)
        return FAILED(error,
                      "%s: the compiler was stopped by a signal (%s). Run the command again.",
                      compiler, child.crash);
    job->succeeded = child.exit_status == 0;
    return file_read(job->log_file, MEBIBYTES(256), &job->log, error);
}

void compiler_finish(compiler_job *job) {
    if (job->source[0])
        os_remove_folder(job->folder);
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
                         char path[OS_PATH_SIZE]) {
    char cache[OS_PATH_SIZE];
    uint64_t digest;
    if (!cache_folder(cache, sizeof cache) || !digest_compiler(compiler, &digest))
        return false;
    for (; *flags; flags++) {
        for (const char *const *flag = *flags; *flag; flag++)
            digest = digest_add(digest, *flag, strlen(*flag));
    }
    digest = digest_add(digest, source, strlen(source));
    format_into(path, OS_PATH_SIZE, "%s/compiled", cache);
    if (!os_make_private_folder(path))
        return false;
    format_into(path, OS_PATH_SIZE, "%s/compiled/%s.out", cache, show_digest(digest).chars);
    return true;
}

// Each edit of a task adds a product, so in a full cache each removes the oldest.
static void make_room(const char *path) {
    char folder[OS_PATH_SIZE], oldest[OS_PATH_SIZE];
    format_into(folder, sizeof folder, "%.*s", (int)(path_name(path) - path), path);
    int count = 0;
    int64_t oldest_ns = 0;
    for (os_listing each = {folder}; os_list_next(&each);) {
        const int64_t written_ns = os_facts(each.path).written_ns;
        if (count++ == 0 || written_ns < oldest_ns) {
            oldest_ns = written_ns;
            format_into(oldest, sizeof oldest, "%s", each.path);
        }
    }
    if (count >= MOST_KEPT)
        os_remove_file(oldest);
}

// The job's folder is in the cache too, so the product appears whole, whoever else is making it.
bool compiler_keep(const compiler_job *job, const char *path) {
    make_room(path);
    return os_replace_file(job->product, path);
}
