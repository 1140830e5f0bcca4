// The runtime's `vector`: the same actions, whatever the senses.
#include "host/runtime/model.h"

// NOLINTNEXTLINE(readability-non-const-parameter): a decide_block may write its memory.
static void decide(const stampede_controller *self, size_t rows, const float *senses, float *memory,
                   float *outputs) {
    (void)senses;
    (void)memory;
    for (size_t row = 0; row < rows; row++, outputs += self->output_count)
        memcpy(outputs, self->detail, (size_t)self->output_count * sizeof *outputs);
}

static void load(stampede_controller *self, reader *in) {
    self->detail = stampede_reader_array(
        in, &(named_array){"values", ARRAY_FLOAT32, 1, {(uint64_t)self->actions.count}, NULL});
    self->output_count = self->actions.count;
    self->decide = decide;
}

const runtime_kind stampede_vector_kind = {"vector", load, false};
