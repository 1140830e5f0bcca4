#include "host/check/check.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/file.h"
#include "host/check/isolate.h"
#include "host/check/parts.h"

// A message that starts with a place in the task is a finding. One about the config is not.
static stampede_status read_config(checker *self, stampede_error *error) {
    const stampede_status status =
        experiment_read(&self->plan, self->options.config, self->options.settings, error);
    if (status != STAMPEDE_BAD_INPUT)
        return status;
    source_place place;
    stampede_error copy = *error;
    char *rest = copy.message;
    for (char *line; (line = next_line(&rest));) {
        const char *message = cut_place(line, &place);
        if (message && (path_ends_with(place.file, ".c") || path_ends_with(place.file, ".h")))
            report_add(self->report, FOUND_COMPILE, place, NULL, "%s", message);
    }
    return self->report->errors > 0 ? STAMPEDE_OK : status;
}

static stampede_status check_all(checker *self, stampede_error *error) {
    check_report *report = self->report;
    for (check_part part = 0; part < PART_COUNT; part++)
        report_part(report, part, false, "the errors come first");
    TRY(isolate_watch(self, error));
    TRY(read_config(self, error));
    if (report->errors > 0)
        return STAMPEDE_OK;
    report_name_senses(report, &self->plan.world.task.ports.senses);
    self->code = &self->plan.world.task.code;
    TRY(player_open(self, error));
    check_text(self);
    isolate_begin_part(self, PART_EPISODES);
    if (report->errors == 0)
        TRY(check_episodes(self, error));
    if (report->errors == 0)
        TRY(check_trial(self, error));
    isolate_begin_part(self, PART_DEVICE);
    if (report->errors == 0 && self->options.compute.backend == STAMPEDE_BACKEND_C)
        report_part(report, PART_DEVICE, false, "--backend c leaves the device out");
    else if (report->errors == 0)
        TRY(check_device(self, error));
    isolate_begin_part(self, PART_VECTORS);
    return report->errors == 0 ? check_vectors(self, error) : STAMPEDE_OK;
}

stampede_status check_task(const check_options *options, const char *const *arguments,
                           check_report *report, stampede_error *error) {
    if (strcmp(options->config, "/dev/stdin") == 0) // the helper's is its channel
        return BAD_INPUT(error, "check cannot read a config from stdin. Name a file.");
    if (!isolate_is_helper())
        return isolate_start(arguments, report, error);
    checker *self = calloc(1, sizeof *self); // it lasts until the process ends
    if (!self)
        return NO_MEMORY(error);
    self->report = report;
    self->options = *options;
    isolate_finish(self, check_all(self, error), error);
}
