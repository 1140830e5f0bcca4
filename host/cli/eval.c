// `stampede eval`.
#include <math.h>
#include <stdio.h>

#include "host/base/digest.h"
#include "host/cli/commands.h"

static json_t *result_json(const stampede_eval_result *result) {
    json_t *metrics = json_object();
    for (int i = 0; i < result->metric_count; i++)
        json_object_set_new(metrics, result->metrics[i].name, json_number(result->metrics[i].mean));
    return json_pack("{sI sI sf s[ff] so so ss}", "episodes", (json_int_t)result->episodes, "steps",
                     (json_int_t)result->steps, "success_rate", result->success_rate,
                     "success_ci95", result->success_ci95[0], result->success_ci95[1],
                     "mean_return", json_number(result->mean_return), "metrics", metrics, "digest",
                     show_digest(result->digest).chars);
}

stampede_status command_eval(cli_options *options, stampede_error *error) {
    stampede_eval_options eval = stampede_default_eval_options();
    eval.controller = options->operand;
    eval.dialect = options->dialect;
    eval.config = options->config;
    eval.settings = options->settings;
    eval.compute = options->compute;
    eval.listener.notice = print_notice;
    if (options->episodes != NOT_GIVEN)
        eval.episodes = (uint32_t)options->episodes;
    if (options->seed != NOT_GIVEN)
        eval.seed = (uint64_t)options->seed;
    stampede_eval_result result;
    TRY(stampede_eval(&eval, &result, error));
    if (options->json)
        return print_json(result_json(&result), error);

    printf("%-18s %s\n", "episodes", show_count(result.episodes).chars);
    printf("%-18s %.4f (95%% interval %.4f to %.4f)\n", "success rate", result.success_rate,
           result.success_ci95[0], result.success_ci95[1]);
    printf("%-18s %.6g\n", "mean return", result.mean_return);
    for (int i = 0; i < result.metric_count; i++) {
        if (isnan(result.metrics[i].mean))
            printf("%-18s no value\n", result.metrics[i].name);
        else
            printf("%-18s %.6g\n", result.metrics[i].name, result.metrics[i].mean);
    }
    printf("%-18s %s\n", "digest", show_digest(result.digest).chars);
    return STAMPEDE_OK;
}
