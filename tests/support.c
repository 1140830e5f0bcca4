#include "tests/support.h"

#include <fts.h>
#include <stdio.h>
#include <unistd.h>

#include "host/engine/infer.h"
#include "kernels/base/random.h"

stampede_error last_error;

static char scratch[] = "/tmp/stampede-test-XXXXXX";

void check_status(stampede_status got, stampede_status wanted, const char *const *parts,
                  const char *file, int line) {
    bool right = got == wanted;
    for (; right && parts && *parts; parts++)
        right = strstr(last_error.message, *parts) != NULL;
    if (!right) {
        print_error("status %d, wanted %d; message: %s\n", got, wanted,
                    got ? last_error.message : "");
        _fail(file, line);
    }
}

void check_near(double got, double wanted, double tolerance, const char *file, int line) {
    if (!(fabs(got - wanted) <= tolerance)) {
        print_error("%.10g is not within %g of %.10g\n", got, tolerance, wanted);
        _fail(file, line);
    }
}

int enter_scratch(void **state) {
    (void)state;
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

int leave_scratch(void **state) {
    (void)state;
    FTS *walk = fts_open((char *[]){scratch, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D)
            remove(entry->fts_path);
    }
    return walk ? fts_close(walk) : -1;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_file(const char *path, const char *content) {
    write_bytes(path, content, strlen(content));
}

double test_uniform(double low, double high) {
    static unsigned short stream[3] = {1, 2, 3};
    return low + (high - low) * erand48(stream);
}

stampede_compute compute_with(int lanes) {
    if (lanes == TWIN)
        return (stampede_compute){.backend = STAMPEDE_BACKEND_C};
    return (stampede_compute){.device = STAMPEDE_BEST_DEVICE, .lanes = lanes};
}

int lanes_or_twin(int lanes) {
    const char *full = getenv("STAMPEDE_FULL_TESTS");
    return full && strcmp(full, "1") == 0 ? lanes : TWIN;
}

// PoCL takes half a second to read its library, and keeps it only while some device is open.
void open_engine(engine *device, stampede_compute compute) {
    static engine held;
    if (!held.on && compute.backend == STAMPEDE_BACKEND_OPENCL)
        assert_ok(engine_open(&held, &compute, &last_error));
    assert_ok(engine_open(device, &compute, &last_error));
}

void infer_rows(const controller *control, int lanes, const float *senses, size_t rows,
                float *actions) {
    engine device = {0};
    inference run = {0};
    open_engine(&device, compute_with(lanes));
    assert_ok(inference_create(&run, &device, control, &last_error));
    assert_ok(inference_send(&run, senses, rows, &last_error));
    assert_ok(inference_run(&run, actions, rows, &last_error));
    inference_destroy(&run);
    engine_close(&device);
}

uint32_t *record_episodes(const scenario *world, const controller *control,
                          stampede_compute compute, uint32_t episodes) {
    engine device = {0};
    rollout *played = NULL;
    open_engine(&device, compute);
    assert_ok(rollout_create(&device, world, control, &played, &last_error));
    uint32_t *records = calloc(episodes, rollout_record_words(played) * sizeof *records);
    const rollout_request request = {control->genes, 1, episodes, 1,
                                     .stream = STAMPEDE_STREAM_EVALUATION};
    assert_ok(rollout_record(played, &request, records, &last_error));
    rollout_destroy(played);
    engine_close(&device);
    return records;
}
