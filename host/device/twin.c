#include "host/device/twin.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/os.h"
#include "host/base/threads.h"
#include "host/device/opencl.h"

// KERNEL in kernels/engine/kernel.h defines these.
typedef void twin_kernel(uint32_t item, uint32_t items, const void *arguments,
                         backend_buffer *const *buffers);

const char *twin_compiler(void) {
    const char *name = getenv("CC");
    return name && name[0] ? name : os_custom.compiler;
}

static const char *const always[] = {"-std=gnu11",
                                     "-march=native",
                                     "-ffp-contract=off",
                                     "-DSTAMPEDE_CONTRACTION_IS_OFF",
                                     "-fno-math-errno",
                                     "-shared",
                                     "-lm",
                                     NULL};

static stampede_status compile(const char *source, const char *const *flags, compiler_job *job,
                               stampede_error *error) {
    const char *const of_system[] = {os_custom.library_flag, NULL};
    TRY(compiler_run(
        job, twin_compiler(), source,
        (const char *const *const[]){always, of_system, flags, os_custom.c_libraries, NULL},
        error));
    if (job->start_errno != 0)
        return FAILED(error,
                      "%s: cannot run this C compiler (%s). Install one (%s), name it in CC, or "
                      "use --backend opencl.",
                      twin_compiler(), strerror(job->start_errno), os_custom.get_compiler);
    if (job->succeeded)
        return STAMPEDE_OK;
    TRY(cache_check_room(error));
    return backend_explain_log(text_string(&job->log), error);
}

static stampede_status load(const char *path, backend_program **program, stampede_error *error) {
    *program = os_library_open(path);
    return *program ? STAMPEDE_OK : backend_explain_log(os_library_error(), error);
}

stampede_status twin_build(const char *source, const char *const *flags, compiler_job *job,
                           backend_program **program, stampede_error *error) {
    TRY(compile(source, flags, job, error));
    return load(job->product, program, error);
}

static stampede_status build(backend *self, const char *source, backend_program **program,
                             stampede_error *error) {
    (void)self;
    // The fastest that keep the bits: with -fno-trapping-math, gcc 12 makes (float)(int)-0.5f -0.
    // It also drops the rounding of (double)(float)x where it pairs up neighbouring statements.
    const char *const fast[] = {
        "-O3", strstr(source, TWIN_DOUBLES_MARK) ? "-fno-tree-slp-vectorize" : NULL, NULL};
    char kept[OS_PATH_SIZE];
    const bool keeps = compiler_cache_path(twin_compiler(), source,
                                           (const char *const *const[]){always, fast, NULL}, kept);
    *program = keeps ? os_library_open(kept) : NULL;
    if (*program)
        return STAMPEDE_OK;
    compiler_job job = {0};
    stampede_status status = compile(source, fast, &job, error);
    // It is moved first, since Windows lets nobody flush a library that is loaded.
    if (status == STAMPEDE_OK)
        status = load(keeps && compiler_keep(&job, kept) ? kept : job.product, program, error);
    compiler_finish(&job);
    return status;
}

static void release_program(backend_program *program) {
    os_library_close(program);
}

static stampede_status allocate(backend *self, size_t size, backend_buffer **buffer,
                                stampede_error *error) {
    (void)self;
    *buffer = os_allocate_aligned(64, (size + 63) / 64 * 64);
    return *buffer ? STAMPEDE_OK : NO_MEMORY(error);
}

static void release_buffer(backend_buffer *buffer) {
    os_free_aligned(buffer);
}

static stampede_status write_buffer(backend *self, backend_buffer *buffer, size_t offset,
                                    size_t size, const void *bytes, bool lent,
                                    stampede_error *error) {
    (void)self;
    (void)lent;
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

static stampede_status copy_buffer(backend *self, backend_buffer *to, size_t to_offset,
                                   backend_buffer *from, size_t from_offset, size_t size,
                                   stampede_error *error) {
    return read_buffer(self, from, from_offset, size, (char *)to + to_offset, error);
}

static stampede_status fill_buffer(backend *self, backend_buffer *buffer, size_t offset,
                                   size_t size, uint32_t word, stampede_error *error) {
    (void)self;
    (void)error;
    uint32_t *words = (uint32_t *)buffer + offset / sizeof word;
    for (size_t i = 0; i < size / sizeof word; i++)
        words[i] = word;
    return STAMPEDE_OK;
}

static stampede_status launch_kernel(backend *self, backend_program *program,
                                     const backend_launch *launch, stampede_error *error) {
    twin_kernel *kernel;
    const void *symbol = os_library_find(program, launch->kernel);
    if (!symbol)
        return FAILED(error, "the twin has no kernel %s. Rebuild the program.", launch->kernel);
    memcpy(&kernel, &symbol, sizeof kernel);
    const uint32_t items = (uint32_t)launch->items;
    const void *arguments = launch->arguments ? launch->arguments : &items;
    const double start = os_seconds();
#pragma omp parallel for num_threads(self->facts.compute_units) schedule(dynamic, 1 + items / 4096)
    for (uint32_t item = 0; item < items; item++)
        kernel(item, items, arguments, launch->buffers);
    self->kernel_seconds += os_seconds() - start;
    return STAMPEDE_OK;
}

// Every command has ended by the time that its call returns.
static stampede_status make_fence(backend *self, backend_fence **fence, stampede_error *error) {
    (void)self;
    (void)error;
    *fence = NULL;
    return STAMPEDE_OK;
}

static void release_fence(backend_fence *fence) {
    (void)fence;
}

static stampede_status wait_for(backend *self, backend_fence *fence, stampede_error *error) {
    return make_fence(self, &fence, error);
}

static stampede_status open_beside(backend *self, backend **opened, stampede_error *error) {
    return twin_open(self->facts.compute_units, opened, error);
}

static void destroy(backend *self) {
    threads_rest();
    free(self);
}

stampede_status twin_open(int threads, backend **opened, stampede_error *error) {
    static const backend_functions functions = {
        build,         release_program, allocate,    release_buffer, write_buffer,
        read_buffer,   copy_buffer,     fill_buffer, launch_kernel,  make_fence,
        release_fence, wait_for,        open_beside, destroy};
    backend *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    const uint64_t memory = os_memory_bytes();
    self->call = &functions;
    self->facts = (device_facts){.type = DEVICE_CPU,
                                 .compute_units = threads_count(threads),
                                 .shares_memory = true,
                                 .exact_division = true,
                                 .memory_bytes = memory,
                                 .buffer_bytes = memory,
                                 .constant_bytes = memory,
                                 .group_items = 1};
    format_into(self->facts.name, sizeof self->facts.name, "plain C (%s)", twin_compiler());
    *opened = self;
    return STAMPEDE_OK;
}
