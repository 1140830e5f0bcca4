#include "host/check/report.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/embedded.h"
#include "host/task/dialect/write.h"

const char *const finding_kind_names[FINDING_KINDS] = {
    "compile", "index",  "division", "cast",    "shift",    "endless-loop",
    "crash",   "nan",    "mask",     "bits",    "overflow", "range",
    "random",  "unused", "reward",   "suspect", "scalar"};

const char *const watched_names[STAMPEDE_WATCH_FUNCTIONS] = {
    "stampede_reset", "stampede_observe",    "stampede_step",
    "stampede_judge", "stampede_reset_prop", "stampede_step_prop",
    "stampede_draw",  "stampede_draw_prop",  "stampede_draw_scene"};

void report_add(check_report *report, finding_kind kind, source_place place,
                const play_moment *moment, const char *format, ...) {
    finding added = {kind, .line = place.line};
    format_into(added.file, sizeof added.file, "%s", place.file);
    added.moment =
        moment ? *moment
               : (play_moment){NOT_IN_PLAY, NOT_IN_PLAY, NOT_IN_PLAY, NOT_IN_PLAY, NOT_IN_PLAY};
    va_list arguments;
    va_start(arguments, format);
    format_list(added.message, sizeof added.message, format, arguments);
    va_end(arguments);
    task_restore_names(added.message);

    int alike = 0;
    for (const finding *old = report->findings; old < report->findings + report->finding_count;
         old++) {
        if (old->kind == kind && old->line == added.line && strcmp(old->file, added.file) == 0)
            return;
        alike += old->kind == kind;
    }
    ++*(kind <= LAST_ERROR ? &report->errors : &report->warnings);
    if (alike < MAX_OF_A_KIND && report->finding_count < MAX_FINDINGS)
        report->findings[report->finding_count++] = added;
}

void report_part(check_report *report, check_part part, bool checked, const char *format, ...) {
    report->parts[part].checked = checked;
    va_list arguments;
    va_start(arguments, format);
    format_list(report->parts[part].outcome, sizeof report->parts[part].outcome, format, arguments);
    va_end(arguments);
}

void report_name_senses(check_report *report, const port_list *senses) {
    for (int i = 0; i < senses->count; i++) {
        sense_report *sense = &report->senses[i];
        format_into(sense->name, sizeof sense->name, "%s", senses->items[i].name);
        sense->low = senses->items[i].low;
        sense->high = senses->items[i].high;
    }
    report->sense_count = senses->count;
}

void report_destroy(check_report *report) {
    free(report->trace.cells);
    report->trace.cells = NULL;
}

bool is_task_file(const char *file) {
    const bool library = strncmp(file, "include/", 8) == 0 ||
                         (strncmp(file, "kernels/", 8) == 0 && !strstr(file, "/tasks/"));
    return file[0] && file[0] != '<' && strcmp(file, "generated") != 0 &&
           !(library && embedded_find(file));
}
