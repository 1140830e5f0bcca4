// `stampede check`.
#include "host/check/check.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/base/file.h"
#include "host/cli/commands.h"

static const char *const part_names[PART_COUNT] = {"episodes", "device", "vectors"};

static const char *severity_of(const finding *found) {
    return found->kind <= LAST_ERROR ? "error" : "warning";
}

static double share_outside(const sense_tally *tally) {
    return (double)tally->outside / (double)tally->count;
}

static json_t *json_moment(int number) {
    return number == NOT_IN_PLAY ? json_null() : json_integer(number);
}

static json_t *finding_json(const finding *found) {
    const play_moment *moment = &found->moment;
    return json_pack("{ss ss so si so ss? so so so so}", "severity", severity_of(found), "kind",
                     finding_kind_names[found->kind], "file", json_text(found->file), "line",
                     found->line, "message", json_text(found->message), "function",
                     moment->function == NOT_IN_PLAY ? NULL : watched_names[moment->function],
                     "episode", json_moment(moment->episode), "tick", json_moment(moment->tick),
                     "seat", json_moment(moment->seat), "prop", json_moment(moment->prop));
}

static json_t *trace_json(const trace_table *trace) {
    json_t *columns = json_array();
    json_t *rows = json_array();
    for (int column = 0; column < trace->columns; column++)
        json_array_append_new(columns, json_text(trace->names[column]));
    const float *cell = trace->cells;
    for (int row = 0; row < trace->rows; row++) {
        json_t *cells = json_array();
        for (int column = 0; column < trace->columns; column++, cell++)
            json_array_append_new(cells,
                                  column < 2 ? json_integer((int)*cell) : json_number(*cell));
        json_array_append_new(rows, cells);
    }
    return json_pack("{si so so}", "episode", trace->episode, "columns", columns, "rows", rows);
}

static json_t *report_json(const check_report *report) {
    json_t *findings = json_array();
    json_t *parts = json_object();
    json_t *senses = json_array();
    for (int i = 0; i < report->finding_count; i++)
        json_array_append_new(findings, finding_json(&report->findings[i]));
    for (int i = 0; i < PART_COUNT; i++)
        json_object_set_new(parts, part_names[i],
                            json_pack("{sb so}", "checked", report->parts[i].checked, "outcome",
                                      json_text(report->parts[i].outcome)));
    for (int i = 0; i < report->sense_count && report->senses[i].seen.count > 0; i++) {
        const sense_tally *tally = &report->senses[i].seen;
        json_array_append_new(
            senses, json_pack("{ss sf sf sf sf sf}", "name", report->senses[i].name, "low",
                              (double)report->senses[i].low, "high", (double)report->senses[i].high,
                              "min", (double)tally->least, "max", (double)tally->most,
                              "share_outside", share_outside(tally)));
    }
    return json_pack("{si si so so si sI so so}", "errors", report->errors, "warnings",
                     report->warnings, "findings", findings, "parts", parts, "episodes",
                     report->episodes, "steps", (json_int_t)report->ticks, "senses", senses,
                     "trace", report->trace.columns > 0 ? trace_json(&report->trace) : json_null());
}

static int column_width(const trace_table *trace, int column) {
    const int least = column < 2 ? 4 : 10;
    return (int)strlen(trace->names[column]) > least ? (int)strlen(trace->names[column]) : least;
}

static void print_trace(const trace_table *trace) {
    printf("episode %d\n", trace->episode);
    for (int column = 0; column < trace->columns; column++)
        printf("%s%*s", column > 0 ? " " : "", column_width(trace, column), trace->names[column]);
    for (int cell = 0; cell < trace->rows * trace->columns; cell++) {
        const int column = cell % trace->columns;
        const double value = trace->cells[cell];
        printf(column < 2 ? "%c%*.0f" : "%c%*.4g", column > 0 ? ' ' : '\n',
               column_width(trace, column), isnan(value) ? fabs(value) : value);
    }
    printf("\n\n");
}

// A built-in task has no file, and then nothing is printed.
static void print_source_line(const finding *found) {
    text source = {0};
    stampede_error ignored;
    char *line = NULL;
    if (file_read_text(found->file, MEBIBYTES(4), &source, &ignored) == STAMPEDE_OK) {
        char *rest = source.chars;
        for (int number = 1; number <= found->line && (line = next_line(&rest));)
            number++;
    }
    if (line && found->line > 1)
        printf("%5d | %.200s\n", found->line, trim(line));
    text_destroy(&source);
}

static void print_finding(const finding *found) {
    const play_moment *moment = &found->moment;
    printf("%s:%d: %s: %s [%s]\n", found->file, found->line, severity_of(found), found->message,
           finding_kind_names[found->kind]);
    print_source_line(found);
    if (moment->episode != NOT_IN_PLAY)
        printf("      first in episode %d", moment->episode);
    if (moment->function != NOT_IN_PLAY)
        printf("%s tick %d, %s %d, in %s", moment->episode == NOT_IN_PLAY ? "      in" : ",",
               moment->tick, moment->prop == NOT_IN_PLAY ? "seat" : "prop",
               moment->prop == NOT_IN_PLAY ? moment->seat : moment->prop,
               watched_names[moment->function]);
    printf(moment->episode != NOT_IN_PLAY || moment->function != NOT_IN_PLAY ? "\n\n" : "\n");
}

static void print_senses(const check_report *report) {
    if (report->senses->seen.count == 0 || report->errors > 0)
        return;
    printf("%-24s %-22s %s\n", "sense", "range", "seen");
    for (int i = 0; i < report->sense_count; i++) {
        const sense_tally *tally = &report->senses[i].seen;
        char range[64];
        format_into(range, sizeof range, "%.4g to %.4g", (double)report->senses[i].low,
                    (double)report->senses[i].high);
        printf("%-24s %-22s %.4g to %.4g", report->senses[i].name, range, (double)tally->least,
               (double)tally->most);
        if (tally->outside > 0)
            printf(", outside %.3g%% of the time", 100.0 * share_outside(tally));
        printf("\n");
    }
    printf("\n");
}

static void print_report(const check_report *report) {
    if (report->trace.columns > 0)
        print_trace(&report->trace);
    else
        print_senses(report);
    for (int i = 0; i < report->finding_count; i++)
        print_finding(&report->findings[i]);
    for (int i = 0; i < PART_COUNT; i++)
        printf("%-9s %s%s\n", part_names[i],
               report->parts[i].checked ? "" : "not checked: ", report->parts[i].outcome);
    printf("%d error%s, %d warning%s%s\n", report->errors, report->errors == 1 ? "" : "s",
           report->warnings, report->warnings == 1 ? "" : "s",
           report->errors + report->warnings > report->finding_count ? " (not all are shown)" : "");
}

static stampede_status conclude(const cli_options *options, const check_report *report,
                                stampede_error *error) {
    if (options->json)
        TRY(print_json(report_json(report), error));
    else
        print_report(report);
    if (report->errors > 0 || (options->strict && report->warnings > 0)) {
        const finding *first = report->findings;
        while (report->errors > 0 && first->kind > LAST_ERROR &&
               first + 1 < report->findings + report->finding_count)
            first++;
        return BAD_INPUT(error, "the task fails the check. Start with %s:%d.", first->file,
                         first->line);
    }
    if (!report->parts[PART_EPISODES].checked)
        return FAILED(error, "no episode was checked: %s.", report->parts[PART_EPISODES].outcome);
    return STAMPEDE_OK;
}

stampede_status command_check(cli_options *options, stampede_error *error) {
    const bool one = options->episode != NOT_GIVEN;
    if (options->episodes != NOT_GIVEN && one)
        return BAD_INPUT(error, "--episode plays just one. Leave out --episodes.");
    const check_options wanted = {
        .config = options->operand,
        .settings = options->settings,
        .controller = options->controller,
        .compute = options->compute,
        .seed = options->seed == NOT_GIVEN ? 1 : (uint64_t)options->seed,
        .first_episode = one ? (int)options->episode : 0,
        .episodes = one                              ? 1
                    : options->episodes == NOT_GIVEN ? 0
                                                     : (int)options->episodes,
        .traces = options->trace,
    };
    check_report *report = calloc(1, sizeof *report);
    if (!report)
        return NO_MEMORY(error);
    stampede_status status = check_task(&wanted, options->arguments, report, error);
    if (status == STAMPEDE_OK)
        status = conclude(options, report, error);
    report_destroy(report);
    free(report);
    return status;
}
