#include "host/device/twin.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/clock.h"
#include "host/base/memory.h"
#include "host/base/threads.h"
#include "host/device/opencl.h"

// KERNEL in kernels/engine/launch.h defines these.
typedef void twin_kernel(uint32_t item, launch_arguments launch, void *b0, void *b1, void *b2,
                         void *b3, void *b4, void *b5, void *b6, void *b7);

const char *twin_compiler(void) {
    const char *name = getenv("CC");
    return name && name[0] ? name : "cc";
}

static const char *const always[] = {"-std=gnu11",
                                     "-march=native",
                                     "-ffp-contract=off",
                                     "-DSTAMPEDE_CONTRACTION_IS_OFF",
                                     "-fno-math-errno",
                                     "-shared",
                                     "-fPIC",
                                     "-lm",
                                     NULL};

stampede_status twin_build(const char *source, const char *const *flags, compiler_job *job,
                           backend_program **program, stampede_error *error) {
    TRY(compiler_run(job, twin_compiler(), source,
                     (const char *const *const[]){always, flags, NULL}, error));
    if (job->start_errno != 0)
        return FAILED(error,
                      "%s: cannot run this C compiler (%s). Install one (apt install gcc), name it "
                      "in CC, or use --backend opencl.",
                      twin_compiler(), strerror(job->start_errno));
    if (!job->succeeded) {
        TRY(cache_check_room(error));
        return backend_explain_log(text_string(&job->log), error);
    }
    *program = dlopen(job->product, RTLD_NOW | RTLD_LOCAL);
    return *program ? STAMPEDE_OK : backend_explain_log(dlerror(), error);
}

static stampede_status build(backend *self, const char *source, backend_program **program,
                             stampede_error *error) {
    (void)self;
    // The fastest that keep the bits. Nothing reads the exception flags.
    static const char *const fast[] = {"-O3", "-fno-trapping-math", NULL};
    char kept[PATH_MAX];
    const bool keeps = compiler_cache_path(twin_compiler(), source,
                                           (const char *const *const[]){always, fast, NULL}, kept);
    *program = keeps ? dlopen(kept, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (*program)
        return STAMPEDE_OK;
    compiler_job job = {0};
    const stampede_status status = twin_build(source, fast, &job, program, error);
    if (status == STAMPEDE_OK && keeps)
        compiler_keep(&job, kept);
    compiler_finish(&job);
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
    const double start = clock_seconds();
#pragma omp parallel for num_threads(self->facts.compute_units) schedule(dynamic, 1 + items / 4096)
    for (uint32_t item = 0; item < items; item++)
        kernel(item, launch->arguments, b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]);
    self->kernel_seconds += clock_seconds() - start;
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
    format_into(self->facts.name, sizeof self->facts.name, "plain C (%s)", twin_compiler());
    *opened = self;
    return STAMPEDE_OK;
}
