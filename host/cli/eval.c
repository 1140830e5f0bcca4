// `stampede eval`.
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "host/base/digest.h"
#include "host/cli/commands.h"
#include "host/cli/stop.h"
#include "host/report/page.h"
#include "host/report/report.h"
#include "host/train/eval/eval.h"
#include "host/train/eval/summary.h"

// The exit status of a success rate below --min-success.
#define BELOW_MIN_SUCCESS ((stampede_status)3)

typedef struct {
    const cli_options *options;
    stampede_eval_options eval;
    contest rivalry;
    stampede_eval_result result;
    json_t *failures;
    text replay; // the command that replays an episode, up to its number
} eval_command;

// Null without a contest.
static json_t *seats_json(const contest *rivalry) {
    json_t *seats = rivalry->seats > 0 ? json_array() : NULL;
    for (const seat_record *own = rivalry->records; own < rivalry->records + rivalry->seats; own++)
        json_array_append_new(seats,
                              json_pack("{so sI sI sI}", "controller", json_text(own->controller),
                                        "wins", (json_int_t)own->wins, "draws",
                                        (json_int_t)own->draws, "losses", (json_int_t)own->losses));
    return seats;
}

static void print_seats(const contest *rivalry, double episodes) {
    printf("\nseat    wins   draws  losses  controller\n");
    for (int seat = 0; seat < rivalry->seats; seat++) {
        const seat_record *own = &rivalry->records[seat];
        printf("%4d  %.4f  %.4f  %.4f  %s\n", seat, (double)own->wins / episodes,
               (double)own->draws / episodes, (double)own->losses / episodes, own->controller);
    }
}

static json_t *result_json(const eval_command *self) {
    const stampede_eval_result *result = &self->result;
    json_t *metrics = json_object();
    for (int i = 0; i < result->metric_count; i++)
        json_object_set_new(metrics, result->metrics[i].name, json_number(result->metrics[i].mean));
    return json_pack("{sI sI sf s[ff] so so ss so* so}", "episodes", (json_int_t)result->episodes,
                     "steps", (json_int_t)result->steps, "success_rate", result->success_rate,
                     "success_ci95", result->success_ci95[0], result->success_ci95[1],
                     "mean_return", json_number(result->mean_return), "metrics", metrics, "digest",
                     show_digest(result->digest).chars, "seats", seats_json(&self->rivalry),
                     "failures", failures_json(self->failures));
}

static void print_result(const eval_command *self) {
    const stampede_eval_result *result = &self->result;
    printf("%-18s %s\n", "episodes", show_count(result->episodes).chars);
    printf("%-18s %.4f (95%% interval %.4f to %.4f)\n", "success rate", result->success_rate,
           result->success_ci95[0], result->success_ci95[1]);
    printf("%-18s %.6g\n", "mean return", result->mean_return);
    for (int i = 0; i < result->metric_count; i++) {
        if (isnan(result->metrics[i].mean))
            printf("%-18s no value\n", result->metrics[i].name);
        else
            printf("%-18s %.6g\n", result->metrics[i].name, result->metrics[i].mean);
    }
    printf("%-18s %s\n", "digest", show_digest(result->digest).chars);
    if (self->rivalry.seats > 0)
        print_seats(&self->rivalry, (double)result->episodes);
}

// Beside JSON, the command that replays them is only advice.
static stampede_status print_failures(const eval_command *self, stampede_error *error) {
    text lines = {0};
    if (!self->options->json)
        failures_write(self->failures, &lines);
    failures_write_replay(self->failures, text_string(&self->replay), &lines);
    if (!self->options->json && !self->options->report &&
        json_array_size(json_object_get(self->failures, "dots")) > 0)
        text_add(&lines, "To see them on the level, add --report FILE.html.\n");
    fputs(text_string(&lines), self->options->json ? stderr : stdout);
    const stampede_status status = text_status(&lines, error);
    text_destroy(&lines);
    return status;
}

static const char *const *world_settings(const eval_command *self) {
    return self->rivalry.settings ? self->rivalry.settings : self->eval.settings;
}

static void add_option(text *out, const char *name, const char *value) {
    if (!value)
        return;
    text_add(out, " %s ", name);
    add_shell_word(out, value);
}

// It has every option that chooses the episodes, and the backend, which may be the only one there.
static stampede_status write_replay(eval_command *self, stampede_error *error) {
    text *out = &self->replay;
    text_add(out, "stampede");
    add_option(out, "report", self->eval.controller);
    add_option(out, "--config", self->eval.config);
    add_option(out, "--dialect", self->eval.dialect);
    for (const char *const *setting = world_settings(self); setting && *setting; setting++)
        add_option(out, "--set", *setting);
    if (self->options->seed != NOT_GIVEN)
        text_add(out, " --seed %" PRIu64, self->eval.seed);
    add_option(out, "--backend", self->options->backend);
    text_add(out, " --episode ");
    return text_status(out, error);
}

static stampede_status write_report(const eval_command *self, stampede_error *error) {
    const stampede_eval_options *eval = &self->eval;
    report_options report = {.runs = &eval->controller,
                             .run_count = 1,
                             .output = self->options->report,
                             .config = eval->config,
                             .settings = world_settings(self),
                             .dialect = eval->dialect,
                             .episodes = eval->episodes < REPORT_EPISODES ? eval->episodes
                                                                          : REPORT_EPISODES,
                             .seed = eval->seed,
                             .compute = eval->compute,
                             .failures = self->failures};
    report.compute.more_device_count = 0;
    json_t *data;
    size_t bytes;
    const stampede_status status = report_write(&report, &data, &bytes, error);
    json_decref(data);
    if (status == STAMPEDE_OK)
        fprintf(stderr, "wrote %s (%s kB)\n", report.output,
                show_count((bytes + 500) / 1000).chars);
    return status;
}

static stampede_status check_options(const cli_options *options, double *least,
                                     stampede_error *error) {
    if (options->min_success &&
        (!parse_real(options->min_success, least) || *least < 0.0 || *least > 1.0))
        return BAD_INPUT(error,
                         "--min-success %s: this is not a success rate. Give a number from 0 to 1, "
                         "such as 0.95.",
                         options->min_success);
    if (options->places && options->no_places)
        return BAD_INPUT(error, "--places and --no-places contradict each other. Pass one.");
    return options->report ? page_check_path(options->report, "--report", error) : STAMPEDE_OK;
}

static stampede_status run(eval_command *self, stampede_error *error) {
    const cli_options *options = self->options;
    double least = 0.0;
    TRY(check_options(options, &least, error));
    const eval_extras extras = {
        .rivalry = self->rivalry.count > 1 ? &self->rivalry : NULL,
        .each = options->each,
        .locates = !options->no_places && (options->places || options->report ||
                                           self->eval.episodes >= LEAST_EPISODES_FOR_PLACES),
        .stop = options->each ? stop_politely() : NULL, // to remove the unfinished table
        .failures = &self->failures};
    const stampede_status status = eval_with(&self->eval, &extras, &self->result, error);
    if (status == STAMPEDE_INTERRUPTED)
        error_write(error, STOPPED);
    TRY(status);
    TRY(write_replay(self, error));
    if (options->json)
        TRY(print_json(result_json(self), error));
    else
        print_result(self);
    TRY(print_failures(self, error));
    fflush(stdout);
    if (options->report)
        TRY(write_report(self, error));
    if (self->result.success_rate >= least)
        return STAMPEDE_OK;
    error_write(error, "the success rate, %s, is below --min-success %s.",
                show_double(self->result.success_rate).chars, options->min_success);
    return BELOW_MIN_SUCCESS;
}

stampede_status command_eval(cli_options *options, stampede_error *error) {
    eval_command self = {options, options_play(options, stampede_default_eval_options().episodes),
                         .rivalry = {options->operands, options->operand_count}};
    self.eval.controller = options->operands[0];
    const stampede_status status = run(&self, error);
    json_decref(self.failures);
    text_destroy(&self.replay);
    arena_destroy(&self.rivalry.pool);
    return status;
}
