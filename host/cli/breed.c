// `stampede breed`: publishes a generation whenever games have scored the last one.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "host/base/os.h"
#include "host/breeder/breeder.h"
#include "host/cli/commands.h"
#include "host/cli/stop.h"
#include "host/train/notice.h"

static void warn(const breeder_report *report) {
    if (report->torn_lines > 0)
        fprintf(stderr, "warning: torn lines in the log were left out: %" PRId64 ".\n",
                report->torn_lines);
    if (report->outcome == BREEDER_BRED && report->faulty_candidates > 0)
        fprintf(stderr,
                "warning: candidates whose score is not finite were ranked last: %d. One is %s. "
                "Check the game's rewards.\n",
                report->faulty_candidates, name_of_fault(report->fault));
}

static void print_report(const breeder *self, const breeder_report *report, FILE *to) {
    fprintf(to, "generation %" PRId64, report->generation);
    if (report->outcome == BREEDER_WAITED)
        fprintf(to, " is being played: each candidate has %" PRId64 " of %" PRId64 " segments\n",
                report->min_segments, self->rules.segments);
    else if (report->outcome == BREEDER_STARTED)
        fprintf(to, " starts from the shipped controller\n");
    else
        fprintf(to, " is bred from rewards per second of: champion %.4g, mean %.4g, shipped %.4g\n",
                report->champion_score, report->mean_score, report->shipped_score);
    fflush(to);
}

static json_t *report_json(const breeder_report *report) {
    const bool bred = report->outcome == BREEDER_BRED;
    return json_pack("{sI sb sI sI so so so}", "generation", (json_int_t)report->generation,
                     "published", report->outcome != BREEDER_WAITED, "min_segments",
                     (json_int_t)report->min_segments, "torn_lines", (json_int_t)report->torn_lines,
                     "champion_score", json_number(bred ? report->champion_score : NAN),
                     "mean_score", json_number(bred ? report->mean_score : NAN), "shipped_score",
                     json_number(bred ? report->shipped_score : NAN));
}

static stampede_status breed_once(breeder *self, bool json, stampede_error *error) {
    breeder_report report;
    TRY(breeder_round(self, &report, error));
    if (report.outcome == BREEDER_NO_GAME)
        return STAMPEDE_BAD_INPUT;
    warn(&report);
    if (json)
        return print_json(report_json(&report), error);
    print_report(self, &report, stdout);
    return STAMPEDE_OK;
}

static stampede_status keep_breeding(breeder *self, stampede_error *error) {
    const volatile sig_atomic_t *stop = stop_politely();
    bool warned = false;
    breeder_outcome last = BREEDER_STARTED;
    for (bool first = true; !*stop; first = false) {
        breeder_report report;
        TRY(breeder_round(self, &report, error));
        // While it waits, a log that it cannot read is mentioned once.
        if (report.outcome == BREEDER_BRED || !warned)
            warn(&report);
        warned = report.outcome == BREEDER_WAITED && report.torn_lines > 0;
        if (report.outcome == BREEDER_NO_GAME && last != BREEDER_NO_GAME)
            fprintf(stderr, "waiting: %s\n", error->message);
        if (report.outcome > BREEDER_WAITED || (report.outcome == BREEDER_WAITED && first))
            print_report(self, &report, stdout);
        last = report.outcome;
        os_sleep(0.5);
    }
    error_write(error, "stopped. Run the same command to continue.");
    return STAMPEDE_INTERRUPTED;
}

stampede_status command_breed(cli_options *options, stampede_error *error) {
    if (options->json && !options->once)
        return BAD_INPUT(error, "--json gives the result of one round. Add --once.");
    breeder self = {0};
    stampede_status status =
        breeder_open(&self, options->operand, options->settings,
                     options->seed == NOT_GIVEN ? 1 : (uint64_t)options->seed, error);
    if (status == STAMPEDE_OK)
        status =
            options->once ? breed_once(&self, options->json, error) : keep_breeding(&self, error);
    breeder_close(&self);
    return status;
}
