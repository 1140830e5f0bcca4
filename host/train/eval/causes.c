#include "host/train/eval/causes.h"

#include <math.h>
#include <stdlib.h>

enum {
    NUMBER_BINS = 256,
    SEARCHES = 6, // of each parameter
    MOST_CAUSES = 12,
};

// A group's odds of failing are at least so many times the other values'.
#define LEAST_ODDS_RATIO 1.5
// Added to the log of the number of groups that were tried, so that chance seldom makes one.
#define SURE_MARGIN 3.0

typedef struct value_bin {
    uint32_t episodes, failures;
    double least, most; // of the values that failed
    example_list examples;
    bool is_taken;
} value_bin;

typedef struct {
    double episodes, failures;
} tally;

typedef struct {
    int parameter, first, last; // those two are bins
    tally inside, all;
    double evidence;
} cause;

static int bin_count(const task_parameter *parameter) {
    int64_t most = parameter->paths.count - 1;
    for (int i = 0; i < parameter->listed.count; i++)
        most = parameter->listed.values[i] > most ? parameter->listed.values[i] : most;
    if (ranged_is_listed(parameter))
        return (int)most + 1;
    return parameter->key.type == KEY_REAL
               ? NUMBER_BINS
               : (int)fmin(parameter->range[1] - parameter->range[0] + 1.0, NUMBER_BINS);
}

static int bin_of(const task_parameter *parameter, double value) {
    if (ranged_is_listed(parameter))
        return (int)value;
    const double *range = parameter->range;
    const double bins = bin_count(parameter);
    const double span = range[1] - range[0] + (parameter->key.type == KEY_REAL ? 0.0 : 1.0);
    return (int)fmin(fmax((value - range[0]) * bins / span, 0.0), bins - 1.0);
}

stampede_status causes_open(cause_finder *self, arena *pool, const ranged_set *ranged,
                            stampede_error *error) {
    *self =
        (cause_finder){ranged, arena_take(pool, (size_t)ranged->count + 1, sizeof(value_bin *))};
    if (!self->bins)
        return NO_MEMORY(error);
    for (int i = 0; i < ranged->count; i++) {
        self->bins[i] =
            arena_take(pool, (size_t)bin_count(ranged_at(ranged, i)), sizeof(value_bin));
        if (!self->bins[i])
            return NO_MEMORY(error);
    }
    return STAMPEDE_OK;
}

void causes_add(cause_finder *self, uint32_t episode, bool failed, const double *values) {
    for (int i = 0; i < self->ranged->count; i++) {
        value_bin *bin = &self->bins[i][bin_of(ranged_at(self->ranged, i), values[i])];
        bin->episodes++;
        if (!failed)
            continue;
        bin->least = bin->failures == 0 ? values[i] : fmin(bin->least, values[i]);
        bin->most = bin->failures == 0 ? values[i] : fmax(bin->most, values[i]);
        bin->failures++;
        examples_offer(&bin->examples, episode);
    }
}

static tally without(tally whole, tally part) {
    return (tally){whole.episodes - part.episodes, whole.failures - part.failures};
}

static double log_likelihood(tally some) {
    const double rate = some.failures / some.episodes;
    return rate > 0.0 && rate < 1.0
               ? some.failures * log(rate) + (some.episodes - some.failures) * log(1.0 - rate)
               : 0.0;
}

static bool fails_more(tally inside, tally outside) {
    return inside.failures * (outside.episodes - outside.failures) >
           LEAST_ODDS_RATIO * outside.failures * (inside.episodes - inside.failures);
}

static tally sum_bins(const value_bin *bins, int count, bool with_taken) {
    tally sum = {0};
    for (const value_bin *bin = bins; bin < bins + count; bin++) {
        sum.episodes += with_taken || !bin->is_taken ? bin->episodes : 0;
        sum.failures += with_taken || !bin->is_taken ? bin->failures : 0;
    }
    return sum;
}

// Among the bins that are left, the run whose own rate of failure explains most (Kulldorff's scan
// statistic). Words have no order, so their runs are one bin long.
static cause scan(const cause_finder *self, int number) {
    const task_parameter *parameter = ranged_at(self->ranged, number);
    const value_bin *bins = self->bins[number];
    const int count = bin_count(parameter);
    const tally left = sum_bins(bins, count, false);
    const double together = log_likelihood(left);
    cause best = {number, .all = sum_bins(bins, count, true)};
    for (int first = 0; first < count; first++) {
        const int end = bins[first].failures == 0     ? first
                        : ranged_is_listed(parameter) ? first + 1
                                                      : count;
        tally inside = {0};
        for (int last = first; last < end && !bins[last].is_taken; last++) {
            inside.episodes += bins[last].episodes;
            inside.failures += bins[last].failures;
            const tally outside = without(left, inside);
            if (bins[last].failures == 0 || !fails_more(inside, outside))
                continue;
            const double evidence = log_likelihood(inside) + log_likelihood(outside) - together;
            if (evidence > best.evidence)
                best = (cause){number, first, last, inside, best.all, evidence};
        }
    }
    return best;
}

// A run that goes on from an earlier one is only the foot of the same slope.
static bool adjoins_taken(const value_bin *bins, int count, const cause *found) {
    const int room = 1 + (found->last - found->first) / 4;
    bool adjoins = false;
    for (int i = found->first - room; i <= found->last + room; i++)
        adjoins |= i >= 0 && i < count && bins[i].is_taken;
    return adjoins;
}

static int compare_causes(const void *a, const void *b) {
    const cause *first = a, *second = b;
    if (first->evidence != second->evidence)
        return first->evidence > second->evidence ? -1 : 1;
    return first->parameter != second->parameter ? first->parameter - second->parameter
                                                 : first->first - second->first;
}

static json_t *cause_json(const cause_finder *self, const cause *found) {
    const task_parameter *parameter = ranged_at(self->ranged, found->parameter);
    const value_bin *bins = self->bins[found->parameter];
    // The middle of a range is the likeliest to fail for the range's own reason.
    example_list examples = {0};
    for (int step = 0; step <= 2 * (found->last - found->first); step++) {
        const int at = (found->first + found->last) / 2 + (step % 2 ? (step + 1) / 2 : -step / 2);
        for (int i = 0; at >= found->first && at <= found->last && i < bins[at].examples.count; i++)
            examples_offer(&examples, bins[at].examples.episodes[i]);
    }
    const tally outside = without(found->all, found->inside);
    json_t *group = json_pack(
        "{so sI sf sf so}", "name", json_text(parameter->key.name), "count",
        (json_int_t)found->inside.failures, "rate", found->inside.failures / found->inside.episodes,
        "other_rate", outside.failures / outside.episodes, "episodes", examples_json(&examples));
    if (!ranged_is_listed(parameter)) {
        json_object_set_new(group, "low", json_real(bins[found->first].least));
        json_object_set_new(group, "high", json_real(bins[found->last].most));
        return group;
    }
    const bool is_grid = parameter->key.type == KEY_PATH;
    number_text room;
    json_object_set_new(group, is_grid ? "level_name" : "value",
                        json_text(ranged_name(parameter, found->first, &room)));
    if (is_grid)
        json_object_set_new(group, "value", json_integer(found->first));
    return group;
}

stampede_status causes_describe(cause_finder *self, arena *pool, json_t *out,
                                stampede_error *error) {
    cause *causes = arena_take(pool, (size_t)self->ranged->count * SEARCHES + 1, sizeof *causes);
    if (!causes)
        return NO_MEMORY(error);
    int count = 0;
    for (int i = 0; i < self->ranged->count; i++) {
        const bool is_listed = ranged_is_listed(ranged_at(self->ranged, i));
        const int bins = bin_count(ranged_at(self->ranged, i));
        const double tried = (is_listed ? bins : 0.5 * bins * (bins + 1)) * self->ranged->count;
        for (int search = 0; search < SEARCHES; search++) {
            const cause found = scan(self, i);
            if (found.evidence < log(tried) + SURE_MARGIN)
                break;
            const bool stands_out = fails_more(found.inside, without(found.all, found.inside));
            if (is_listed ? stands_out : !adjoins_taken(self->bins[i], bins, &found))
                causes[count++] = found;
            for (int bin = found.first; bin <= found.last; bin++)
                self->bins[i][bin].is_taken = true;
        }
    }
    qsort(causes, (size_t)count, sizeof *causes, compare_causes);
    for (int i = 0; i < count && i < MOST_CAUSES; i++)
        TRY(json_add(out, cause_json(self, &causes[i]), error));
    return STAMPEDE_OK;
}
