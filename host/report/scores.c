#include "host/report/scores.h"

#include "host/base/digest.h"
#include "host/base/success_interval.h"
#include "host/learners/evolution/breed.h"
#include "host/task/place.h"
#include "host/train/eval/failures.h"
#include "kernels/base/random.h"

static stampede_status play_batches(arena *pool, rollout *episodes, rollout_request request,
                                    score_sheet *sheet, stampede_error *error) {
    const uint32_t most = rollout_batch_episodes(episodes);
    sheet->words = rollout_record_words(episodes);
    sheet->records = arena_take(pool, sheet->episodes * sheet->words, sizeof(uint32_t));
    if (!sheet->records)
        return NO_MEMORY(error);
    for (; request.first_episode < sheet->episodes; request.first_episode += request.episodes) {
        const uint32_t left = sheet->episodes - request.first_episode;
        request.episodes = left < most ? left : most;
        TRY(rollout_record(episodes, &request,
                           sheet->records + request.first_episode * sheet->words, error));
    }
    return STAMPEDE_OK;
}

stampede_status scores_play(arena *pool, engine *device, const scenario *world,
                            const controller *control, uint64_t seed, uint32_t episodes,
                            score_sheet *sheet, stampede_error *error) {
    rollout *player;
    TRY(rollout_create(device, world, control, &player, error));
    *sheet = (score_sheet){episodes};
    const rollout_request request = {.genes = control->genes,
                                     .individuals = 1,
                                     .seed = seed,
                                     .stream = STAMPEDE_STREAM_EVALUATION};
    const stampede_status status = play_batches(pool, player, request, sheet, error);
    rollout_destroy(player);
    return status;
}

static uint32_t word_of(const score_sheet *sheet, uint32_t episode, int word) {
    return sheet->records[episode * sheet->words + (size_t)word];
}

static stampede_status survey_sheet(failure_survey *survey, const ranged_set *ranged,
                                    const score_sheet *sheet, json_t **failures,
                                    stampede_error *error) {
    double values[MAX_PARAMETERS];
    for (uint32_t i = 0; i < sheet->episodes; i++) {
        ranged_draw(ranged, i, values);
        TRY(failures_add(survey, sheet->records + i * sheet->words, values, error));
    }
    return failures_describe(survey, failures, error);
}

stampede_status scores_failures(engine *device, const scenario *world, const controller *control,
                                uint64_t seed, const score_sheet *sheet, json_t **failures,
                                stampede_error *error) {
    arena pool = {0};
    scenario *located = arena_take(&pool, 1, sizeof *located);
    if (!located)
        return NO_MEMORY(error);
    *located = *world;
    for (uint32_t i = 0; i < sheet->episodes; i++)
        located->locates |=
            word_of(sheet, i, RECORD_SUCCESSES) < (uint32_t)world->learner_seat_count;
    located->locates &= task_place_origin(&world->task) != PLACE_FROM_NOWHERE;
    ranged_set ranged;
    ranged_find(&ranged, &world->task, seed);
    score_sheet placed = *sheet;
    failure_survey *survey = NULL;
    stampede_status status = failures_create(located, &ranged, &survey, error);
    if (status == STAMPEDE_OK && located->locates)
        status =
            scores_play(&pool, device, located, control, seed, sheet->episodes, &placed, error);
    if (status == STAMPEDE_OK)
        status = survey_sheet(survey, &ranged, &placed, failures, error);
    failures_destroy(survey);
    arena_destroy(&pool);
    return status;
}

static double return_of(const score_sheet *sheet, uint32_t episode) {
    return sheet ? stampede_bits_float(word_of(sheet, episode, RECORD_RETURN)) : 0.0;
}

typedef struct {
    double mean, margin;
} estimate;

// Of the return, less the baseline's unless that is null.
static estimate estimate_return(const score_sheet *sheet, const score_sheet *baseline) {
    const double count = sheet->episodes;
    double total = 0.0;
    double squares = 0.0;
    for (uint32_t i = 0; i < sheet->episodes; i++)
        total += return_of(sheet, i) - return_of(baseline, i);
    for (uint32_t i = 0; i < sheet->episodes; i++)
        squares += pow(return_of(sheet, i) - return_of(baseline, i) - total / count, 2.0);
    return (estimate){total / count, count > 1 ? Z_95 * sqrt(squares / (count - 1) / count) : NAN};
}

static json_t *metrics_json(const score_sheet *sheet, const name_list *names) {
    json_t *metrics = json_object();
    for (int metric = 0; metric < names->count; metric++) {
        double sum = 0.0;
        double count = 0.0;
        for (uint32_t i = 0; i < sheet->episodes; i++) {
            sum += stampede_bits_float(word_of(sheet, i, RECORD_METRICS + 2 * metric));
            count += word_of(sheet, i, RECORD_METRICS + 2 * metric + 1);
        }
        json_object_set_new(metrics, names->values[metric],
                            json_number(count > 0 ? sum / count : NAN));
    }
    return metrics;
}

json_t *scores_json(const score_sheet *sheet, const scenario *world) {
    double successes = 0.0;
    uint64_t digest = 0;
    int faulty = 0;
    for (uint32_t i = 0; i < sheet->episodes; i++) {
        const uint32_t word = word_of(sheet, i, RECORD_DIGEST);
        digest = digest_add(digest, &word, sizeof word);
        successes += word_of(sheet, i, RECORD_SUCCESSES);
        faulty += isfinite(return_of(sheet, i)) ? 0 : 1;
    }
    const double rate = successes / ((double)sheet->episodes * world->learner_seat_count);
    double interval[2];
    success_interval(rate, sheet->episodes, interval);
    const estimate earned = estimate_return(sheet, NULL);
    return json_pack("{sf s[ff] so so si so ss}", "success_rate", rate, "success_ci95", interval[0],
                     interval[1], "mean_return", json_number(earned.mean), "return_margin",
                     json_number(earned.margin), "faulty_episodes", faulty, "metrics",
                     metrics_json(sheet, &world->task.metrics), "digest",
                     show_digest(digest).chars);
}

json_t *scores_compare(const score_sheet *sheet, const score_sheet *baseline) {
    double better = 0.0;
    double worse = 0.0;
    for (uint32_t i = 0; i < sheet->episodes; i++) {
        better += return_of(sheet, i) > return_of(baseline, i);
        worse += return_of(sheet, i) < return_of(baseline, i);
    }
    const estimate gain = estimate_return(sheet, baseline);
    return json_pack("{so so sf sf}", "mean", json_number(gain.mean), "margin",
                     json_number(gain.margin), "better", better / sheet->episodes, "worse",
                     worse / sheet->episodes);
}

stampede_status scores_pick(arena *pool, const score_sheet *sheet, uint32_t picked[3],
                            stampede_error *error) {
    float *returns = arena_take(pool, sheet->episodes, sizeof *returns);
    ranked_individual *ranking = arena_take(pool, sheet->episodes, sizeof *ranking);
    if (!returns || !ranking)
        return NO_MEMORY(error);
    for (uint32_t i = 0; i < sheet->episodes; i++)
        returns[i] = (float)return_of(sheet, i);
    breed_rank(returns, sheet->episodes, ranking);
    picked[0] = ranking[0].individual;
    picked[1] = ranking[sheet->episodes / 2].individual;
    picked[2] = ranking[sheet->episodes - 1].individual;
    return STAMPEDE_OK;
}
