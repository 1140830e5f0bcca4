#include "host/report/series.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/text.h"

// Changes in slope then still fit the 53 bits of JavaScript's numbers.
#define MOST_STEPS 0x1p48
#define GAP INT64_MAX

static int compare_doubles(const void *a, const void *b) {
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

// A power of ten. A few wild values must not cost the rest their detail.
static double fitting_step(const double *values, int count) {
    double *sorted = malloc(((size_t)count + 1) * sizeof *sorted);
    size_t kept = 0;
    for (int i = 0; sorted && i < count; i++) {
        if (isfinite(values[i]))
            sorted[kept++] = values[i];
    }
    double step = sorted ? 1.0 : NAN;
    if (kept > 0) {
        qsort(sorted, kept, sizeof *sorted, compare_doubles);
        const double largest = fmax(fabs(sorted[0]), fabs(sorted[kept - 1]));
        const double middle = sorted[kept * 3 / 4] - sorted[kept / 4];
        double spread = sorted[kept - 1] - sorted[0];
        spread = spread == 0.0 ? largest : middle > 0.0 ? fmin(spread, 50.0 * middle) : spread;
        if (largest > 0.0)
            step = pow(10.0, floor(log10(fmax(spread / 1000.0, 1e-12 * largest))));
    }
    free(sorted);
    return step;
}

static void add_token(text *out, int64_t token) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    if (token == GAP) {
        text_add_bytes(out, ".", 1);
        return;
    }
    uint64_t rest = token < 0 ? (uint64_t)(-2 * token - 1) : (uint64_t)(2 * token);
    do {
        text_add_bytes(out, &digits[(rest & 31U) | (rest > 31U ? 32U : 0U)], 1);
        rest >>= 5;
    } while (rest > 0);
}

static void add_repeats(text *out, int64_t token, int repeats) {
    if (repeats > 2) {
        text_add_bytes(out, "*", 1);
        add_token(out, repeats);
    }
    for (int i = 0; repeats <= 2 && i < repeats; i++)
        add_token(out, token);
}

json_t *series_json(const double *values, int count, double step) {
    step = step == FITTING_STEP ? fitting_step(values, count) : step;
    if (isnan(step))
        return NULL;
    text out = {0};
    int64_t level = 0;
    int64_t slope = 0;
    int64_t last = 0;
    int repeats = 0;
    bool started = false;
    for (int i = 0; i < count; i++) {
        int64_t token = GAP;
        if (isfinite(values[i])) {
            const int64_t steps = llround(fmax(fmin(values[i] / step, MOST_STEPS), -MOST_STEPS));
            token = steps - level - slope;
            slope = started ? steps - level : 0;
            level = steps;
            started = true;
        }
        if (i > 0 && token == last) {
            repeats++;
            continue;
        }
        add_repeats(&out, last, repeats);
        add_token(&out, token);
        last = token;
        repeats = 0;
    }
    add_repeats(&out, last, repeats);
    json_t *packed = out.failed ? NULL : json_pack("[f s]", step, text_string(&out));
    text_destroy(&out);
    return packed;
}
