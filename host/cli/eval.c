// `stampede eval`.
#include <math.h>
#include <stdio.h>

#include "host/base/digest.h"
#include "host/cli/commands.h"
#include "host/train/eval/eval.h"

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

static json_t *result_json(const stampede_eval_result *result, const contest *rivalry) {
    json_t *metrics = json_object();
    for (int i = 0; i < result->metric_count; i++)
        json_object_set_new(metrics, result->metrics[i].name, json_number(result->metrics[i].mean));
    return json_pack("{sI sI sf s[ff] so so ss so*}", "episodes", (json_int_t)result->episodes,
                     "steps", (json_int_t)result->steps, "success_rate", result->success_rate,
                     "success_ci95", result->success_ci95[0], result->success_ci95[1],
                     "mean_return", json_number(result->mean_return), "metrics", metrics, "digest",
                     show_digest(result->digest).chars, "seats", seats_json(rivalry));
}

stampede_status command_eval(cli_options *options, stampede_error *error) {
    stampede_eval_options eval = stampede_default_eval_options();
    eval.controller = options->operands[0];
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
    contest rivalry = {options->operands, options->operand_count};
    const stampede_status status =
        eval_contest(&eval, rivalry.count > 1 ? &rivalry : NULL, &result, error);
    arena_destroy(&rivalry.pool);
    TRY(status);
    if (options->json)
        return print_json(result_json(&result, &rivalry), error);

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
    if (rivalry.seats > 0)
        print_seats(&rivalry, (double)result.episodes);
    return STAMPEDE_OK;
}
