#include "host/engine/self_test.h"

#include <math.h>
#include <string.h>

#include "host/base/digest.h"
#include "host/base/os.h"
#include "host/engine/engine.h"
#include "host/engine/remembered.h"
#include "host/task/dialect/divide.h"
#include "host/task/source.h"

// What IEEE 754 arithmetic gives for each kind in probe.cl.
static const struct {
    const char *kind;
    uint32_t answer;
} known[] = {
    {"random numbers", 0x500e0404U},
    {"multiplying and adding", 0xf4fd8a4eU},
    {"division and square roots", 0xa230478cU},
    {"exp, log and tanh", 0x44efaee3U},
    {"sin, cos and atan2", 0xdca69bd0U},
};

enum {
    DIVISION_KIND = 2,
    SOFT_MARK = 100,
};

static stampede_status probe_source(source_text *source, stampede_error *error) {
    TRY(source_add_built_in(source, "kernels/base/random.h", error));
    TRY(source_add_built_in(source, "kernels/engine/launch.h", error));
    return source_add_built_in(source, "kernels/engine/probe.cl", error);
}

static stampede_status check_answers(backend *on, backend_program *program, growing_buffer *results,
                                     unsigned *wrong, stampede_error *error) {
    uint32_t answers[COUNT_OF(known)];
    TRY(buffer_reserve(on, results, sizeof answers, error));
    const backend_launch launch = {"stampede_self_test", COUNT_OF(known), 1, NO_ARGUMENTS,
                                   BUFFERS(results->buffer)};
    TRY(on->call->launch(on, program, &launch, error));
    TRY(buffer_fetch(on, results->buffer, 0, sizeof answers, answers, error));
    for (int kind = 0; kind < COUNT_OF(known); kind++)
        *wrong |= answers[kind] != known[kind].answer ? 1U << kind : 0U;
    return STAMPEDE_OK;
}

// Gives the least of a few timings, of the same work for each width.
static stampede_status time_width(backend *on, backend_program *program, growing_buffer *results,
                                  int lanes, double *seconds, stampede_error *error) {
    const uint32_t episodes = (uint32_t)on->facts.compute_units * GROUP_ITEMS * 4;
    char kernel[32];
    format_into(kernel, sizeof kernel, "stampede_pace_%d", lanes);
    TRY(buffer_reserve(on, results, episodes * sizeof(float), error));
    const uint32_t ticks = 8000;
    const backend_launch launch = {kernel, episodes / (uint32_t)lanes, lanes == 1 ? GROUP_ITEMS : 1,
                                   ARGUMENTS(ticks), BUFFERS(results->buffer)};
    *seconds = INFINITY;
    for (int trial = 0; trial < 5; trial++) {
        float first;
        const double start = os_seconds();
        TRY(on->call->launch(on, program, &launch, error));
        TRY(buffer_fetch(on, results->buffer, 0, sizeof first, &first, error));
        *seconds = fmin(*seconds, os_seconds() - start);
    }
    return STAMPEDE_OK;
}

static stampede_status choose_lanes(backend *on, backend_program *program, growing_buffer *results,
                                    int *lanes, stampede_error *error) {
    *lanes = 1;
    if (on->facts.type != DEVICE_CPU || on->facts.vector_width < 4)
        return STAMPEDE_OK;
    static const int widths[] = {16, 8, 1};
    double best = INFINITY;
    for (int i = 0; i < COUNT_OF(widths); i++) {
        // This small loop gains from two vectors at once, but a real task then runs out of
        // registers.
        if (widths[i] > 8 && widths[i] > on->facts.vector_width)
            continue;
        double seconds;
        TRY(time_width(on, program, results, widths[i], &seconds, error));
        // A narrower width must win by more than noise.
        if (seconds < 0.8 * best) {
            best = seconds;
            *lanes = widths[i];
        }
    }
    return STAMPEDE_OK;
}

stampede_status self_test_build(backend *on, bool soft_division, const char *source,
                                backend_program **program, stampede_error *error) {
    if (!soft_division)
        return on->call->build(on, source, program, error);
    text marked = {0};
    text softened = {0};
    text_add(&marked, "#define STAMPEDE_SOFT_DIVISION\n%s", source);
    stampede_status status = text_status(&marked, error);
    if (status == STAMPEDE_OK)
        status = source_soften_division(text_string(&marked), &softened, error);
    if (status == STAMPEDE_OK)
        status = on->call->build(on, text_string(&softened), program, error);
    text_destroy(&marked);
    text_destroy(&softened);
    return status;
}

// Fills the rest of a result whose `soft_division` is set.
static stampede_status try_arithmetic(backend *on, const char *prologue, bool time_lanes,
                                      self_test_result *result, stampede_error *error) {
    source_text source = {0};
    backend_program *program = NULL;
    growing_buffer results = {0};
    text_add(&source.joined, "%s\n", prologue);
    stampede_status status = probe_source(&source, error);
    if (status == STAMPEDE_OK)
        status = self_test_build(on, result->soft_division, text_string(&source.joined), &program,
                                 error);
    if (status == STAMPEDE_BAD_INPUT) {
        const stampede_error cause = *error;
        status = FAILED(error,
                        "%s cannot compile the self-test (%.*s). Mend its driver, or try "
                        "another device.",
                        on->facts.name, (int)strcspn(cause.message, "\n"), cause.message);
    }
    if (status == STAMPEDE_OK)
        status = check_answers(on, program, &results, &result->wrong_answers, error);
    if (status == STAMPEDE_OK && time_lanes)
        status = choose_lanes(on, program, &results, &result->best_lanes, error);
    buffer_release(on, &results);
    if (program)
        on->call->release_program(program);
    source_destroy(&source);
    return status;
}

// A sample cannot vouch for division that a device does not promise to round correctly. Nor is its
// promise enough.
stampede_status self_test_run(backend *on, const char *prologue, bool time_lanes,
                              self_test_result *result, stampede_error *error) {
    *result = (self_test_result){.soft_division = !on->facts.exact_division};
    TRY(try_arithmetic(on, prologue, time_lanes, result, error));
    if (result->soft_division || !(result->wrong_answers & 1U << DIVISION_KIND) ||
        !on->facts.identity)
        return STAMPEDE_OK;
    *result = (self_test_result){.soft_division = true};
    return try_arithmetic(on, prologue, time_lanes, result, error);
}

// What is remembered is the best lane width, plus SOFT_MARK with division in software.
stampede_status self_test_cached(backend *on, bool time_lanes, self_test_result *result,
                                 stampede_error *error) {
    source_text source = {0};
    const stampede_status status = probe_source(&source, error);
    const uint64_t key = digest_add(0, text_string(&source.joined), source.joined.length);
    source_destroy(&source);
    TRY(status);
    const int64_t kept = remembered_read(on, "passed", key);
    const int64_t lanes = kept % SOFT_MARK;
    if (lanes == 1 || lanes == 8 || lanes == 16 || (lanes == 0 && !time_lanes)) {
        *result = (self_test_result){0, (int)lanes, kept >= SOFT_MARK};
        return STAMPEDE_OK;
    }
    TRY(self_test_run(on, "", time_lanes, result, error));
    if (result->wrong_answers == 0)
        remembered_write(on, "passed", key, result->best_lanes + result->soft_division * SOFT_MARK);
    return STAMPEDE_OK;
}

void self_test_name_wrong(unsigned wrong_answers, char *out, size_t size) {
    out[0] = '\0';
    for (int kind = 0; kind < COUNT_OF(known); kind++) {
        const size_t used = strlen(out);
        if (wrong_answers & (1U << kind))
            format_into(out + used, size - used, "%s%s", used ? "; " : "", known[kind].kind);
    }
}
