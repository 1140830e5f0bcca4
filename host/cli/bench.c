// `stampede bench`: runs the cases in bench/cases/cases.c and prints their rates.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "bench/cases/cases.h"
#include "bench/cases/ceilings.h"
#include "bench/cases/scale.h"
#include "host/base/file.h"
#include "host/base/suggest.h"
#include "host/cli/commands.h"
#include "host/cli/stop.h"
#include "host/train/notice.h"

static stampede_status check_case(const char *name, stampede_error *error) {
    suggestion hint = {.wanted = name};
    for (const bench_case *each = bench_cases; each->name; each++) {
        if (strcmp(each->name, name) == 0)
            return STAMPEDE_OK;
        suggestion_offer(&hint, each->name);
    }
    return BAD_INPUT(error, "--case %s: there is no such case. %s", name, suggestion_remedy(&hint));
}

// A name also chooses the cases that add "-something" to it.
static bool is_chosen(const char *name, const char *chosen) {
    return !chosen ||
           (strncmp(name, chosen, strlen(chosen)) == 0 && strchr("-", name[strlen(chosen)]));
}

// The cases of an earlier `bench --json`.
static stampede_status read_earlier(const char *path, json_t **earlier, stampede_error *error) {
    text content = {0};
    stampede_status status = file_read_text(path, MEBIBYTES(1), &content, error);
    json_error_t fault = {0};
    json_t *whole = status == STAMPEDE_OK ? json_loads(text_string(&content), 0, &fault) : NULL;
    *earlier = json_incref(json_object_get(whole, "cases"));
    if (status == STAMPEDE_OK && !json_is_array(*earlier))
        status = BAD_INPUT(error, "%s:%d: %s. Give what 'stampede bench --json' printed.", path,
                           whole ? 1 : fault.line, whole ? "it has no list of cases" : fault.text);
    json_decref(whole);
    text_destroy(&content);
    return status;
}

// NaN if the case was not run then.
static double earlier_number(const json_t *earlier, const char *name, const char *key) {
    for (size_t i = 0; i < json_array_size(earlier); i++) {
        const json_t *each = json_array_get(earlier, i);
        const char *its_name = json_string_value(json_object_get(each, "name"));
        if (its_name && strcmp(its_name, name) == 0 && json_is_number(json_object_get(each, key)))
            return json_number_value(json_object_get(each, key));
    }
    return NAN;
}

typedef struct {
    const cli_options *options;
    engine engines[SIDES];
    device_ceilings ceilings;
    json_t *cases, *scale, *earlier;
} benchmark;

static double share_of(double ceiling, double rate, double cost) {
    return cost > 0.0 ? rate * cost / ceiling : NAN;
}

static number_text show_percent(const char *sign, double fraction) {
    number_text shown = {"-"};
    if (isfinite(fraction))
        format_into(shown.chars, sizeof shown.chars, "%s%.0f%%", fraction >= 0.0 ? sign : "",
                    100.0 * fraction);
    return shown;
}

static void print_heading(const benchmark *self) {
    printf("ceilings: %s multiply-adds/s, %s bytes/s\n",
           show_rate(self->ceilings.multiply_adds).chars, show_rate(self->ceilings.bytes).chars);
    printf("%-18s %-14s %8s %8s %7s %7s %6s  %sbaseline is\n", "case", "unit", "rate", "baseline",
           "ratio", "mul-add", "memory", self->earlier ? " rate  ratio  " : "");
}

static stampede_status run_case(benchmark *self, const bench_case *chosen, stampede_error *error) {
    bench_result result;
    TRY(bench_run(chosen, self->engines, &result, error));
    const double ratio = result.rate / result.baseline_rate;
    const double adds =
        share_of(self->ceilings.multiply_adds, result.rate, result.cost.multiply_adds);
    const double memory = share_of(self->ceilings.bytes, result.rate, result.cost.bytes);
    const double rate_change =
        result.rate / earlier_number(self->earlier, chosen->name, "rate") - 1;
    const double ratio_change = ratio / earlier_number(self->earlier, chosen->name, "ratio") - 1;
    json_t *row =
        json_pack("{ss ss so so so ss so so}", "name", chosen->name, "unit", chosen->unit, "rate",
                  json_number(result.rate), "baseline_rate", json_number(result.baseline_rate),
                  "ratio", json_number(ratio), "baseline", result.baseline, "multiply_add_share",
                  json_number(adds), "memory_share", json_number(memory));
    if (self->earlier) {
        json_object_set_new(row, "rate_change", json_number(rate_change));
        json_object_set_new(row, "ratio_change", json_number(ratio_change));
    }
    json_t *forms = json_object();
    for (int i = 0; i < result.form_count; i++)
        json_object_set_new(forms, result.forms[i].name, json_number(result.forms[i].seconds));
    json_object_set_new(row, "form_seconds", forms);
    if (json_array_append_new(self->cases, row) != 0)
        return NO_MEMORY(error);
    if (self->options->json)
        return STAMPEDE_OK;
    printf("%-18s %-14s %8s %8s %7.2f %7s %6s  ", chosen->name, chosen->unit,
           show_rate(result.rate).chars, show_rate(result.baseline_rate).chars, ratio,
           show_percent("", adds).chars, show_percent("", memory).chars);
    if (self->earlier)
        printf("%5s  %5s  ", show_percent("+", rate_change).chars,
               show_percent("+", ratio_change).chars);
    printf("%s\n", result.baseline);
    for (int i = 0; i < result.form_count; i++)
        printf("    %-22s %9.3f ms\n", result.forms[i].name, 1e3 * result.forms[i].seconds);
    fflush(stdout);
    return STAMPEDE_OK;
}

static void print_scale_row(int population, const stampede_train_result *result, double seconds) {
    const stampede_time_split *split = &result->time_split;
    printf("%10s %8s %8.2f %7.1f%% %7.1f%% %7.1f%% %9.1f%%\n",
           show_count((uint64_t)population).chars,
           show_rate((double)result->progress.steps / seconds).chars, seconds,
           100 * split->kernel_seconds / seconds, 100 * split->transfer_seconds / seconds,
           100 * split->breeding_seconds / seconds, 100 * split->checkpoint_seconds / seconds);
    fflush(stdout);
}

static stampede_status run_scale(benchmark *self, stampede_error *error) {
    const cli_options *options = self->options;
    stampede_train_result result;
    const volatile sig_atomic_t *stop = stop_politely();
    // Drivers compile in a first launch.
    TRY(scale_train(&options->compute, 100, 1, stop, &result, error));
    if (!options->json)
        printf("\npopulation  steps/s  seconds   kernel transfer breeding checkpoint\n");
    for (int population = 100; population <= 100000; population *= 10) {
        TRY(scale_train(&options->compute, population, 10, stop, &result, error));
        const stampede_time_split *split = &result.time_split;
        const double seconds = split->kernel_seconds + split->transfer_seconds +
                               split->breeding_seconds + split->checkpoint_seconds;
        json_t *row = json_pack("{si so so so}", "population", population, "rate",
                                json_number((double)result.progress.steps / seconds), "seconds",
                                json_number(seconds), "time_split", json_time_split(split));
        if (json_array_append_new(self->scale, row) != 0)
            return NO_MEMORY(error);
        if (!options->json)
            print_scale_row(population, &result, seconds);
    }
    return STAMPEDE_OK;
}

// A machine with no C compiler has no twin, yet its device's rates are still worth having.
static stampede_status open_baseline(engine *baseline, const stampede_compute *compute,
                                     stampede_error *error) {
    const stampede_compute twin = {STAMPEDE_BACKEND_C, .threads = compute->threads};
    TRY(engine_open(baseline, &twin, error));
    backend_program *program;
    if (baseline->on->call->build(baseline->on, "int probe;", &program, error) == STAMPEDE_OK) {
        baseline->on->call->release_program(program);
        return STAMPEDE_OK;
    }
    error_write(error,
                "warning: no C compiler works here, so the device stands in for the plain-C twin. "
                "Install one (%s), or name it in CC.",
                os_custom.get_compiler);
    print_notice(error->message, NULL);
    engine_close(baseline);
    return engine_open(baseline, compute, error);
}

static stampede_status run(benchmark *self, stampede_error *error) {
    const cli_options *options = self->options;
    if (options->bench_case)
        TRY(check_case(options->bench_case, error));
    if (options->compare)
        TRY(read_earlier(options->compare, &self->earlier, error));
    engine *device = &self->engines[DEVICE];
    TRY(engine_open(device, &options->compute, error));
    TRY(open_baseline(&self->engines[BASELINE], &options->compute, error));
    notice_engine(&(stampede_listener){.notice = print_notice}, device);
    TRY(ceilings_measure(device, &self->ceilings, error));
    if (!options->json)
        print_heading(self);
    for (const bench_case *each = bench_cases; each->name; each++) {
        if (is_chosen(each->name, options->bench_case))
            TRY(run_case(self, each, error));
    }
    if (options->scale)
        TRY(run_scale(self, error));
    if (!options->json)
        return STAMPEDE_OK;
    return print_json(
        json_pack("{so si si s{so so} sO sO}", "device", json_text(device->on->facts.name), "lanes",
                  device->lanes, "threads", self->engines[BASELINE].on->facts.compute_units,
                  "ceilings", "multiply_adds_per_s", json_number(self->ceilings.multiply_adds),
                  "bytes_per_s", json_number(self->ceilings.bytes), "cases", self->cases, "sweep",
                  self->scale),
        error);
}

stampede_status command_bench(cli_options *options, stampede_error *error) {
    benchmark self = {options, .cases = json_array(), .scale = json_array()};
    const stampede_status status = run(&self, error);
    json_decref(self.cases);
    json_decref(self.scale);
    json_decref(self.earlier);
    engine_close(&self.engines[BASELINE]);
    engine_close(&self.engines[DEVICE]);
    return status;
}
