// `stampede report`.
#include "host/report/report.h"

#include <stdio.h>
#include <string.h>

#include "host/cli/commands.h"
#include "host/cli/stop.h"
#include "host/report/follow.h"

// A copy of one of the page's objects, with only these keys.
static json_t *only(const json_t *object, const char *const *keys) {
    json_t *copy = json_object();
    for (; *keys; keys++)
        json_object_set(copy, *keys, json_object_get(object, *keys));
    return copy;
}

static json_t *figures_of(const json_t *judged) {
    json_t *figures =
        only(json_object_get(judged, "score"),
             (const char *const[]){"success_rate", "success_ci95", "mean_return", "digest", NULL});
    json_object_set(figures, "name", json_object_get(judged, "name"));
    return figures;
}

static json_t *result_json(const json_t *data, const char *file, size_t bytes) {
    json_t *runs = json_array();
    for (size_t i = 0; i < json_array_size(json_object_get(data, "runs")); i++) {
        const json_t *run = json_array_get(json_object_get(data, "runs"), i);
        json_t *figures = figures_of(run);
        json_t *replays = json_object();
        for (size_t k = 0; k < json_array_size(json_object_get(run, "replays")); k++) {
            const json_t *played = json_array_get(json_object_get(run, "replays"), k);
            if (json_is_true(json_object_get(played, "is_example")))
                continue;
            json_object_set_new(
                replays, json_string_value(json_object_get(played, "role")),
                only(played, (const char *const[]){"episode", "return", "ticks", NULL}));
        }
        json_object_set_new(figures, "baseline", figures_of(json_object_get(run, "baseline")));
        json_object_set_new(figures, "replays", replays);
        json_array_append_new(runs, figures);
    }
    return json_pack("{so sI sO so}", "file", json_text(file), "bytes", (json_int_t)bytes,
                     "episodes", json_object_get(data, "episodes"), "runs", runs);
}

static double success_of(const json_t *judged) {
    return json_number_value(json_object_get(json_object_get(judged, "score"), "success_rate"));
}

static const char *name_of(const json_t *judged) {
    return json_string_value(json_object_get(judged, "name"));
}

static void print_result(const json_t *data, const char *file, size_t bytes) {
    for (size_t i = 0; i < json_array_size(json_object_get(data, "runs")); i++) {
        const json_t *run = json_array_get(json_object_get(data, "runs"), i);
        const json_t *beside = json_object_get(run, "baseline");
        printf("%s: success rate %.4f, against %.4f for %s\n", name_of(run), success_of(run),
               success_of(beside), name_of(beside));
    }
    printf("wrote %s (%s kB)\n", file, show_count((bytes + 500) / 1000).chars);
}

static stampede_status take_episodes(const char *list, report_options *report,
                                     stampede_error *error) {
    const int64_t last = 3999999999; // eval's
    for (const char *rest = list; rest; rest = strchr(rest, ',') ? strchr(rest, ',') + 1 : NULL) {
        const size_t length = strcspn(rest, ",");
        char word[32];
        int64_t number;
        format_into(word, sizeof word, "%.*s", (int)length, rest);
        const char *digits = trim(word);
        // 12,045 is one number with a separator.
        if (length >= sizeof word || !parse_integer(digits, &number) || number < 0 ||
            number > last || (digits[0] == '0' && digits[1]))
            return BAD_INPUT(error,
                             "--episode %s: '%s' is not an episode's number. Give whole numbers "
                             "from 0 to %lld, as eval prints them, with commas only between them.",
                             list, digits, (long long)last);
        if (report->replayed_count == MAX_REPLAYED)
            return BAD_INPUT(error, "--episode: a report replays at most %d. Name fewer.",
                             MAX_REPLAYED);
        report->replayed[report->replayed_count++] = (uint32_t)number;
    }
    return STAMPEDE_OK;
}

stampede_status command_report(cli_options *options, stampede_error *error) {
    report_options report = {
        .runs = options->operands,
        .run_count = options->operand_count,
        .output = options->output ? options->output : "report.html",
        .config = options->config,
        .settings = options->settings,
        .dialect = options->dialect,
        .baseline = options->baseline,
        .pairings = options->pairings.items,
        .episodes = options->episodes == NOT_GIVEN ? REPORT_EPISODES : (uint32_t)options->episodes,
        .seed = options_seed(options),
        .compute = options->compute,
        .listener.notice = print_notice};
    for (int i = 0; i < options->replayed.count; i++)
        TRY(take_episodes(options->replayed.items[i], &report, error));
    json_t *data;
    size_t bytes;
    stampede_status status = options->follow
                                 ? report_follow(&report, stop_politely(), &data, &bytes, error)
                                 : report_write(&report, &data, &bytes, error);
    if (status == STAMPEDE_OK && options->json)
        status = print_json(result_json(data, report.output, bytes), error);
    else if (status == STAMPEDE_OK)
        print_result(data, report.output, bytes);
    json_decref(data);
    return status;
}
