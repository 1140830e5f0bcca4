#include "bench/cases/ceilings.h"

#include <math.h>

#include "host/base/file.h"
#include "host/base/os.h"
#include "host/task/source.h"

enum {
    // Independent sums: enough to keep every unit busy, and few enough for registers.
    CHAINS = 12,
    ROUNDS = 1 << 16,
    MIN_TURNS = 15,
    // A system can take this long to spread a CPU device's threads over its cores.
    MIN_SECONDS = 1,
    VECTOR_BYTES = 16, // that read_memory takes at once
};

typedef struct {
    backend *on;
    backend_program *program;
    growing_buffer results, memory;
} probe;

static stampede_status best_seconds(probe *self, const backend_launch *launch, double *seconds,
                                    stampede_error *error) {
    backend *on = self->on;
    *seconds = INFINITY;
    const double until = os_seconds() + MIN_SECONDS;
    for (int turn = 0; turn < MIN_TURNS || os_seconds() < until; turn++) {
        float first;
        const double start = os_seconds();
        TRY(on->call->launch(on, self->program, launch, error));
        TRY(buffer_fetch(on, self->results.buffer, 0, sizeof first, &first, error));
        *seconds = fmin(*seconds, os_seconds() - start);
    }
    return STAMPEDE_OK;
}

static stampede_status measure(probe *self, int lanes, device_ceilings *ceilings,
                               stampede_error *error) {
    const device_facts *facts = &self->on->facts;
    const uint32_t items = (uint32_t)facts->compute_units * (lanes == 1 ? 2048 : 64);
    const double wanted = (double)MEBIBYTES(facts->type == DEVICE_CPU ? 256 : 1024);
    const double room = fmin((double)facts->buffer_bytes, (double)facts->memory_bytes / 4);
    const uint32_t vectors = (uint32_t)(fmin(wanted, room) / items / VECTOR_BYTES) / 8 * 8;
    const size_t bytes = (size_t)items * vectors * VECTOR_BYTES;
    // Pages that were never written would all be one page, which a cache holds.
    TRY(buffer_clear(self->on, &self->results, items * (size_t)lanes * sizeof(float), error));
    TRY(buffer_clear(self->on, &self->memory, bytes, error));

    const size_t group = lanes == 1 ? 4 * GROUP_ITEMS : 1;
    const uint32_t rounds = ROUNDS;
    const backend_launch launch = {"stampede_multiply_add", items, group, ARGUMENTS(rounds),
                                   BUFFERS(self->results.buffer)};
    double seconds;
    TRY(best_seconds(self, &launch, &seconds, error));
    ceilings->multiply_adds = (double)items * ROUNDS * CHAINS * lanes / seconds;
    const backend_launch reading = {"stampede_read_memory", items, group, ARGUMENTS(vectors),
                                    BUFFERS(self->results.buffer, self->memory.buffer)};
    TRY(best_seconds(self, &reading, &seconds, error));
    ceilings->bytes = (double)bytes / seconds;
    return STAMPEDE_OK;
}

static stampede_status write_source(source_text *source, int lanes, stampede_error *error) {
    text_add(&source->joined, "#define LANES %d\n#define CHAINS %d\n", lanes, CHAINS);
    TRY(source_add_built_in(source, "kernels/base/lanes.h", error));
    TRY(source_add_built_in(source, "kernels/engine/kernel.h", error));
    return source_add_built_in(source, "kernels/engine/ceiling.cl", error);
}

stampede_status ceilings_measure(engine *device, device_ceilings *ceilings, stampede_error *error) {
    // A CPU's ceiling is that of its widest vectors, whatever --lanes says.
    const device_facts *facts = &device->on->facts;
    const int width = facts->vector_width;
    const int lanes = facts->type != DEVICE_CPU ? 1 : width >= 16 ? 16 : width >= 8 ? 8 : 4;
    probe self = {device->on};
    source_text source = {0};
    stampede_status status = write_source(&source, lanes, error);
    if (status == STAMPEDE_OK)
        status = engine_build(device, &source.joined, ".ceiling", &self.program, error);
    if (status == STAMPEDE_OK)
        status = measure(&self, lanes, ceilings, error);
    buffer_release(self.on, &self.memory);
    buffer_release(self.on, &self.results);
    if (self.program)
        self.on->call->release_program(self.program);
    source_destroy(&source);
    return status;
}
