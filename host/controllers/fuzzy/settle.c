// From genes to the numbers in a rule base.
#include <math.h>

#include "host/controllers/fuzzy/genes.h"

// A corner that moves lands on a multiple of a power of ten, with 1,000 to 10,000 in the range.
static double steps_in_a_unit(double range) {
    double steps = 1.0;
    while (range * steps >= 10000.0)
        steps /= 10.0;
    while (range * steps < 1000.0)
        steps *= 10.0;
    return steps;
}

// How near corner `index` may come to the one before it: a hundredth of the range, or as near as it
// started. The run's ends count as corners -1 and `count`.
static double least_gap(const corner_run *run, const float *starts, int index) {
    const double left = index > 0 ? starts[index - 1] : run->low;
    const double right = index < run->count ? starts[index] : run->high;
    return fmin(right - left, 0.01 * run->range);
}

// Whether the corners are apart as floats, and apart from the ends unless they started there.
static bool in_order(const corner_run *run, const float *starts, const float *corners) {
    for (int i = 0; i <= run->count; i++) {
        const float left = i > 0 ? corners[i - 1] : (float)run->low;
        const float right = i < run->count ? corners[i] : (float)run->high;
        if (left > right || (left == right && least_gap(run, starts, i) > 0.0))
            return false;
    }
    return true;
}

static void settle_run(const corner_run *run, const float *starts, const float *genes,
                       float *corners) {
    const double steps = steps_in_a_unit(run->range);
    for (int i = 0; i < run->count; i++) {
        const double shift = genes[i] * run->range;
        const float wanted = fabs(shift * steps) < 0.5
                                 ? starts[i]
                                 : (float)(round((starts[i] + shift) * steps) / steps + 0.0);
        int place = i;
        for (; place > 0 && corners[place - 1] > wanted; place--)
            corners[place] = corners[place - 1];
        corners[place] = wanted;
    }
    // Each is pushed clear of the one on its left, and then of the one on its right.
    const double slack = 0.01 / steps;
    for (int i = 0; i < run->count; i++) {
        const double least =
            (i > 0 ? corners[i - 1] : run->low) + least_gap(run, starts, i) - slack;
        if (corners[i] < least)
            corners[i] = (float)(ceil(least * steps) / steps + 0.0);
    }
    for (int i = run->count - 1; i >= 0; i--) {
        const double right = i + 1 < run->count ? corners[i + 1] : run->high;
        const double most = right - least_gap(run, starts, i + 1) + slack;
        if (corners[i] > most)
            corners[i] = (float)(floor(most * steps) / steps + 0.0);
    }
    // Corners that started closer than a step may leave no room for that.
    if (in_order(run, starts, corners))
        return;
    for (int i = 0; i < run->count; i++)
        corners[i] = starts[i];
}

void fuzzy_settle(const fuzzy_genes *self, const float *genes, float *settled) {
    for (int i = 0; i < self->count; i++) {
        const float start = self->starts[i];
        settled[i] = self->specs[i].is_integer ? genes[i]
                     : fabsf(genes[i]) < 0.005f
                         ? start
                         : (float)(round(100.0 * (start + genes[i])) / 100.0);
    }
    for (const corner_run *run = self->runs; run < self->runs + self->run_count; run++)
        settle_run(run, self->starts + run->first, genes + run->first, settled + run->first);
}

// The number becomes the shortest decimal that reads back as the float.
static void take(fuzzy_number *number, const float *settled) {
    if (number->gene && settled[number->gene - 1] != (float)number->value)
        parse_real(show_float(settled[number->gene - 1]).chars, &number->value);
}

stampede_status fuzzy_apply(arena *pool, const rule_base *start, const fuzzy_genes *self,
                            const float *genes, rule_base *tuned, stampede_error *error) {
    float *settled = arena_take(pool, (size_t)self->count, sizeof *settled);
    TRY(settled ? rule_base_copy(pool, start, tuned, error) : NO_MEMORY(error));
    fuzzy_settle(self, genes, settled);
    for (int i = 0; i < tuned->variable_count; i++) {
        for (int term = 0; term < tuned->variables[i].term_count; term++) {
            const fuzzy_term *each = &tuned->variables[i].terms[term];
            for (int k = 0; k < each->number_count; k++)
                take(&each->numbers[k], settled);
        }
    }
    for (int i = 0; i < tuned->block_count; i++) {
        for (int rule = 0; rule < tuned->blocks[i].rule_count; rule++) {
            fuzzy_rule *each = &tuned->blocks[i].rules[rule];
            take(&each->weight, settled);
            for (int k = 0; k < each->conclusion_count; k++) {
                if (each->conclusions[k].gene)
                    each->conclusions[k].term = (int)settled[each->conclusions[k].gene - 1];
            }
        }
    }
    return STAMPEDE_OK;
}
