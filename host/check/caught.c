// Explains what the compiler's checks catch. gcc and clang describe each to the handlers of their
// sanitizer for undefined behaviour, in these same structs.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/check/watch.h"
#include "host/train/notice.h"

typedef struct {
    uint16_t is_float;
    uint16_t size; // a float's bits; or twice the logarithm of an integer's, and 1 if it has a sign
    char name[];   // in quotes
} type_facts;

typedef struct {
    const char *file;
    uint32_t line, column;
    const type_facts *first, *second; // not every check has the second
} check_facts;

// NaN for a type so wide that it comes by address.
static double value_of(const type_facts *type, uintptr_t word) {
    const int bits = type->is_float ? type->size : 1 << (type->size >> 1);
    if (bits > (int)(8 * sizeof word))
        return NAN;
    const uint64_t wide = word;
    if (type->is_float && bits == 32)
        return stampede_bits_float((uint32_t)wide);
    if (type->is_float) {
        double value;
        memcpy(&value, &wide, sizeof value);
        return value;
    }
    const uint64_t sign = (uint64_t)(type->size & 1) << (bits - 1);
    const uint64_t own = bits == 64 ? wide : wide & ((1ULL << bits) - 1);
    return sign ? (double)(int64_t)((own ^ sign) - sign) : (double)own;
}

static void explain_index(watcher *self, source_place place, const check_facts *facts,
                          uintptr_t word) {
    const char *bracket = strchr(facts->first->name, '[');
    const long count = bracket ? strtol(bracket + 1, NULL, 10) : 0;
    char size[64] = "";
    if (count > 0)
        format_into(size, sizeof size, " of %ld, whose last is %ld", count, count - 1);
    watch_fail(self, FOUND_INDEX, place,
               "index %.0f is outside an array%s. Clamp or test the index.",
               value_of(facts->second, word), size);
}

static void explain_division(watcher *self, source_place place, const type_facts *type,
                             uintptr_t left, uintptr_t right) {
    const bool of_zero = value_of(type, left) == 0.0;
    if (type->is_float && is_task_file(place.file))
        watch_suspect(self, place, of_zero ? "divides 0 by 0" : "divides by 0", of_zero);
    else if (!type->is_float)
        watch_fail(self, FOUND_DIVISION, place, "%s. Test the divisor first.",
                   value_of(type, right) == 0.0 ? "integer division by zero"
                                                : "the least integer is divided by -1");
}

static void explain_cast(watcher *self, source_place place, const check_facts *facts,
                         uintptr_t word) {
    const double value = value_of(facts->first, word);
    if (!isfinite(value) && self->origin.place.file)
        watch_fail(
            self, FOUND_NAN, self->origin.place,
            "line %d casts %s to an integer, most likely because this line %s. Guard against "
            "that.",
            watch_place(self, place).line, name_of_fault((float)value), self->origin.what);
    else
        watch_fail(self, FOUND_CAST, place,
                   "%s does not fit in %s, and devices differ on the result. Clamp it before the "
                   "cast.",
                   isfinite(value) ? show_float((float)value).chars : name_of_fault((float)value),
                   facts->second->name);
}

void watch_caught(void *context, int what, const void *facts, uintptr_t left, uintptr_t right) {
    watcher *self = context;
    const check_facts *about = facts;
    const source_place place = {about->file ? about->file : "", (int)about->line};
    if (!self->in_call)
        return; // the engine's own code, or a controller's, on numbers that were refused already
    if (what == STAMPEDE_CAUGHT_INDEX)
        explain_index(self, place, about, left);
    else if (what == STAMPEDE_CAUGHT_POINTER)
        watch_fail(self, FOUND_INDEX, place, "%s",
                   left ? "this reaches outside the variable that the pointer came from. Check the "
                          "index, and the length that was passed."
                        : "this follows a null pointer. Test it first.");
    else if (what == STAMPEDE_CAUGHT_DIVISION)
        explain_division(self, place, about->first, left, right);
    else if (what == STAMPEDE_CAUGHT_CAST)
        explain_cast(self, place, about, left);
    else if (what == STAMPEDE_CAUGHT_SHIFT)
        watch_fail(self, FOUND_SHIFT, place,
                   "%s cannot be shifted by %.0f, and devices differ on the result. Keep the count "
                   "below the type's bits, or use uint64_t.",
                   about->first->name, value_of(about->second, right));
    else
        report_add(self->check->report, FOUND_OVERFLOW, watch_place(self, place),
                   &self->check->progress.moment,
                   "this overflows %s, and compilers differ on the result. To wrap round, use "
                   "uint32_t.",
                   about->first->name);
}
