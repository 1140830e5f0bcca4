// From a sealed file to a controller that has given its known answers.
#include "host/runtime/model.h"

stampede_load_options stampede_default_load_options(void) {
    return (stampede_load_options){{NULL, NULL, NULL}, NULL, NULL};
}

static const char *fault_of(seal_verdict verdict) {
    if (verdict == SEAL_ABSENT)
        return "this is not a sealed Stampede file. Load a run's best.h5, or what 'stampede export "
               "-o FILE.h5' writes.";
    if (verdict == SEAL_CUT_SHORT)
        return "the file is cut short. Copy it again.";
    return "the file is damaged, or was edited. Use another copy or, if you edited it, run "
           "'stampede export --reseal' on it.";
}

static bool same_floats(const float *a, const float *b, int count) {
    for (int i = 0; i < count; i++) {
        if (stampede_float_bits(a[i]) != stampede_float_bits(b[i]) &&
            !(stampede_is_nan(a[i]) && stampede_is_nan(b[i])))
            return false;
    }
    return true;
}

static const float *read_answers(reader *in, const char *name, int columns) {
    return stampede_reader_array(
        in, &(named_array){name, ARRAY_FLOAT32, 2, {KNOWN_ANSWERS, (uint64_t)columns}, NULL});
}

// Each block of rows is one decision of so many characters, who keep their memory. Those of a full
// block also decide one by one, which is other code.
static void check_answers(const stampede_controller *self, reader *in) {
    const float *senses = read_answers(in, "answers/senses", self->senses.row_count);
    const float *outputs = read_answers(in, "answers/outputs", self->output_count);
    const float *actions = read_answers(in, "answers/actions", self->actions.count);
    float *got_outputs =
        stampede_reader_take(in, BLOCK_ROWS * (size_t)self->output_count, sizeof(float));
    float *got_actions =
        stampede_reader_take(in, BLOCK_ROWS * (size_t)self->actions.count, sizeof(float));
    for (int step = 1; step <= BLOCK_ROWS; step *= BLOCK_ROWS) {
        float *memory =
            stampede_reader_take(in, BLOCK_ROWS * (size_t)self->memory_count, sizeof(float));
        for (ptrdiff_t row = 0; memory && row < KNOWN_ANSWERS; row += step) {
            stampede_model_act(self, (size_t)step, senses + row * self->senses.row_count,
                               memory + row % BLOCK_ROWS * self->memory_count, got_outputs,
                               got_actions);
            if (!same_floats(got_outputs, outputs + row * self->output_count,
                             step * self->output_count) ||
                !same_floats(got_actions, actions + row * self->actions.count,
                             step * self->actions.count))
                stampede_reader_fail(
                    in, STAMPEDE_FAILED,
                    "the controller does not give its known answers here. Leave the rounding mode "
                    "alone, and build the runtime without fast-math, which this compiler may not "
                    "undo.");
        }
    }
}

stampede_controller *stampede_model_load(reader *from, const void *bytes, size_t size,
                                         const stampede_load_options *options) {
    reader in = {from->file, "controller", NULL, 0, from->pool, from->status, from->error};
    seal_header header;
    const seal_verdict verdict = stampede_reader_index(&in, bytes, size, &header);
    if (verdict != SEAL_WHOLE)
        stampede_reader_fail(&in, STAMPEDE_BAD_INPUT, "%s", fault_of(verdict));
    stampede_controller *self = stampede_model_read(&in, options->allocator);
    if (self) {
        self->checksum = header.checksum;
        in.pool = from->pool;
        check_answers(self, &in);
        in.pool = &self->pool;
        if (options->senses)
            stampede_model_order(&self->senses, options->senses, "sense", &in);
        if (options->actions)
            stampede_model_order(&self->actions, options->actions, "action", &in);
    }
    from->status = in.status;
    if (in.status == STAMPEDE_OK)
        return self;
    stampede_unload(self);
    return NULL;
}

// From the file at `path`, or from `bytes` if that is null.
static stampede_status load_from(const char *path, const void *bytes, size_t size,
                                 const stampede_load_options *given, stampede_controller **loaded,
                                 stampede_error *error) {
    const stampede_load_options options = given ? *given : stampede_default_load_options();
    runtime_pool scratch = {options.allocator, NULL};
    reader in = {path ? path : IN_MEMORY, .pool = &scratch, .error = error};
    if (!loaded || (!path && !bytes) || !options.allocator.allocate != !options.allocator.release)
        stampede_reader_fail(&in, STAMPEDE_BAD_INPUT,
                             "loading needs a source, a place for the result, and both of an "
                             "allocator's functions or neither. Mend the call.");
    else if (path)
        bytes = stampede_reader_file(&in, "Name a run's best.h5, or an exported .h5 file.", &size);
    stampede_controller *self = bytes ? stampede_model_load(&in, bytes, size, &options) : NULL;
    if (loaded && self)
        *loaded = self;
    stampede_pool_release(scratch);
    return in.status;
}

stampede_status stampede_load(const char *path, const stampede_load_options *options,
                              stampede_controller **loaded, stampede_error *error) {
    return load_from(path, NULL, 0, options, loaded, error);
}

stampede_status stampede_load_memory(const void *bytes, size_t size,
                                     const stampede_load_options *options,
                                     stampede_controller **loaded, stampede_error *error) {
    return load_from(NULL, bytes, size, options, loaded, error);
}
