#include "host/engine/twin.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/base/file.h"
#include "host/base/memory.h"
#include "host/base/threads.h"
#include "host/device/opencl.h"

extern char **environ;

// KERNEL in kernels/engine/launch.h defines these.
typedef void twin_kernel(uint32_t item, launch_arguments launch, void *b0, void *b1, void *b2,
                         void *b3, void *b4, void *b5, void *b6, void *b7);

// The files of one compilation, in a folder of their own.
typedef struct {
    char folder[PATH_MAX], source[PATH_MAX], library[PATH_MAX], log[PATH_MAX];
} twin_files;

static const char *compiler_name(void) {
    const char *name = getenv("CC");
    return name && name[0] ? name : "cc";
}

// The flags are the fastest that keep the bits. The last two only stop the compiler from tracking
// errno and exception flags, which nothing reads.
static stampede_status run_compiler(const twin_files *files, bool *compiled,
                                    stampede_error *error) {
    const char *const arguments[] = {compiler_name(),
                                     "-std=gnu11",
                                     "-O3",
                                     "-march=native",
                                     "-ffp-contract=off",
                                     "-DSTAMPEDE_CONTRACTION_IS_OFF",
                                     "-fno-math-errno",
                                     "-fno-trapping-math",
                                     "-shared",
                                     "-fPIC",
                                     "-o",
                                     files->library,
                                     files->source,
                                     "-lm",
                                     NULL};
    posix_spawn_file_actions_t redirection;
    posix_spawn_file_actions_init(&redirection);
    posix_spawn_file_actions_addopen(&redirection, STDERR_FILENO, files->log,
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    const int cause =
        posix_spawnp(&child, arguments[0], &redirection, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&redirection);
    if (cause != 0)
        return FAILED(error,
                      "%s: cannot run this C compiler (%s). Install one (apt install gcc), name it "
                      "in CC, or use --backend opencl.",
                      arguments[0], strerror(cause));
    int result = 0;
    while (waitpid(child, &result, 0) < 0 && errno == EINTR)
        ;
    if (!WIFEXITED(result))
        return FAILED(error, "%s: the compiler was stopped by signal %d. Run the command again.",
                      arguments[0], WTERMSIG(result));
    *compiled = WEXITSTATUS(result) == 0;
    return STAMPEDE_OK;
}

static stampede_status compile(const twin_files *files, const char *source, text *log,
                               backend_program **program, stampede_error *error) {
    bool compiled = false;
    TRY(file_replace(files->source, &(byte_span){source, strlen(source)}, 1, error));
    TRY(run_compiler(files, &compiled, error));
    if (!compiled) {
        TRY(file_read(files->log, MEBIBYTES(256), log, error));
        return backend_explain_log(text_string(log), error);
    }
    *program = dlopen(files->library, RTLD_NOW | RTLD_LOCAL);
    return *program ? STAMPEDE_OK : backend_explain_log(dlerror(), error);
}

static stampede_status build(backend *self, const char *source, backend_program **program,
                             stampede_error *error) {
    (void)self;
    twin_files files;
    char cache[PATH_MAX];
    const bool cached = cache_folder(cache, sizeof cache);
    format_into(files.folder, sizeof files.folder, "%s/twin-XXXXXX", cached ? cache : ".");
    if (!mkdtemp(files.folder))
        return FAILED(error,
                      "%s: cannot make a folder to compile in (%s). Point TMPDIR at one that "
                      "you can write.",
                      files.folder, strerror(errno));
    format_into(files.source, sizeof files.source, "%s/twin.c", files.folder);
    format_into(files.library, sizeof files.library, "%s/twin.so", files.folder);
    format_into(files.log, sizeof files.log, "%s/log", files.folder);
    text log = {0};
    const stampede_status status = compile(&files, source, &log, program, error);
    text_destroy(&log);
    unlink(files.source);
    unlink(files.library);
    unlink(files.log);
    rmdir(files.folder);
    return status;
}

static void release_program(backend_program *program) {
    dlclose(program);
}

static stampede_status allocate(backend *self, size_t size, backend_buffer **buffer,
                                stampede_error *error) {
    (void)self;
    *buffer = aligned_alloc(64, (size + 63) / 64 * 64);
    return *buffer ? STAMPEDE_OK : NO_MEMORY(error);
}

static void release_buffer(backend_buffer *buffer) {
    free(buffer);
}

static stampede_status write_buffer(backend *self, backend_buffer *buffer, size_t offset,
                                    size_t size, const void *bytes, stampede_error *error) {
    (void)self;
    (void)error;
    memcpy((char *)buffer + offset, bytes, size);
    return STAMPEDE_OK;
}

static stampede_status read_buffer(backend *self, backend_buffer *buffer, size_t offset,
                                   size_t size, void *bytes, stampede_error *error) {
    (void)self;
    (void)error;
    memcpy(bytes, (const char *)buffer + offset, size);
    return STAMPEDE_OK;
}

static stampede_status launch_kernel(backend *self, backend_program *program,
                                     const backend_launch *launch, stampede_error *error) {
    twin_kernel *kernel;
    const void *symbol = dlsym(program, launch->kernel);
    if (!symbol)
        return FAILED(error, "the twin has no kernel %s. Rebuild the program.", launch->kernel);
    memcpy(&kernel, &symbol, sizeof kernel);
    backend_buffer *const *b = launch->buffers;
    const uint32_t items = launch->arguments.items;
#pragma omp parallel for num_threads(self->facts.compute_units) schedule(dynamic, 1 + items / 4096)
    for (uint32_t item = 0; item < items; item++)
        kernel(item, launch->arguments, b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]);
    return STAMPEDE_OK;
}

static void destroy(backend *self) {
    threads_rest();
    free(self);
}

stampede_status twin_open(int threads, backend **opened, stampede_error *error) {
    static const backend_functions functions = {build,          release_program, allocate,
                                                release_buffer, write_buffer,    read_buffer,
                                                launch_kernel,  destroy};
    backend *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    const uint64_t memory = memory_bytes();
    self->call = &functions;
    self->facts = (device_facts){.type = DEVICE_CPU,
                                 .compute_units = threads_count(threads),
                                 .shares_memory = true,
                                 .memory_bytes = memory,
                                 .buffer_bytes = memory};
    format_into(self->facts.name, sizeof self->facts.name, "plain C (%s)", compiler_name());
    *opened = self;
    return STAMPEDE_OK;
}
