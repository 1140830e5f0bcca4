// `stampede bench`: runs the cases in bench/cases.c and prints their rates.
#include <stdio.h>
#include <string.h>

#include "bench/cases.h"
#include "host/base/suggest.h"
#include "host/cli/commands.h"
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

static stampede_status run_cases(const cli_options *options, engine engines[SIDES], json_t *cases,
                                 stampede_error *error) {
    TRY(engine_open(&engines[DEVICE], &options->compute, error));
    const stampede_compute twin = {STAMPEDE_BACKEND_C, .threads = options->compute.threads};
    TRY(engine_open(&engines[BASELINE], &twin, error));
    notice_engine(&(stampede_listener){.notice = print_notice}, &engines[DEVICE]);
    if (!options->json)
        printf("%-18s %-14s %9s %9s %6s  %s\n", "case", "unit", "rate", "baseline", "ratio",
               "baseline is");
    for (const bench_case *each = bench_cases; each->name; each++) {
        if (!is_chosen(each->name, options->bench_case))
            continue;
        bench_result result;
        TRY(bench_run(each, engines, &result, error));
        json_array_append_new(cases,
                              json_pack("{ss ss so so so ss}", "name", each->name, "unit",
                                        each->unit, "rate", json_number(result.rate),
                                        "baseline_rate", json_number(result.baseline_rate), "ratio",
                                        json_number(result.rate / result.baseline_rate), "baseline",
                                        result.baseline));
        if (!options->json)
            printf("%-18s %-14s %9s %9s %6.2f  %s\n", each->name, each->unit,
                   show_rate(result.rate).chars, show_rate(result.baseline_rate).chars,
                   result.rate / result.baseline_rate, result.baseline);
        fflush(stdout);
    }
    if (!options->json)
        return STAMPEDE_OK;
    return print_json(json_pack("{so si si sO}", "device",
                                json_text(engines[DEVICE].on->facts.name), "lanes",
                                engines[DEVICE].lanes, "threads",
                                engines[BASELINE].on->facts.compute_units, "cases", cases),
                      error);
}

stampede_status command_bench(cli_options *options, stampede_error *error) {
    if (options->bench_case)
        TRY(check_case(options->bench_case, error));
    engine engines[SIDES] = {0};
    json_t *cases = json_array();
    const stampede_status status = run_cases(options, engines, cases, error);
    json_decref(cases);
    engine_close(&engines[BASELINE]);
    engine_close(&engines[DEVICE]);
    return status;
}
