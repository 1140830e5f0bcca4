#include "host/train/eval/eval.h"

#include <math.h>
#include <stdlib.h>

#include "host/base/digest.h"
#include "host/base/success_interval.h"
#include "host/controllers/human.h"
#include "host/task/place.h"
#include "host/train/checks.h"
#include "host/train/eval/each.h"
#include "host/train/eval/failures.h"
#include "host/train/notice.h"
#include "host/train/subject.h"
#include "kernels/base/random.h"

_Static_assert(MAX_METRICS == STAMPEDE_MAX_METRICS, "a result has room for every metric");

enum {
    CPU_BATCH_EPISODES = 1 << 16 // enough to keep its lanes full
};

typedef struct {
    const stampede_listener *listener;
    const eval_extras *extras;
    subject judged;
    engine device;
    rollout *episodes;
    uint32_t *records;
    ranged_set ranged;
    each_table table;
    failure_survey *survey;
    uint64_t successes;
    double total_return;
    double metric_sums[MAX_METRICS];
    uint64_t metric_counts[MAX_METRICS];
} evaluation;

stampede_eval_options stampede_default_eval_options(void) {
    return (stampede_eval_options){
        .episodes = 10000, .seed = 1, .compute.device = STAMPEDE_BEST_DEVICE};
}

static stampede_status pass_on(evaluation *self, uint32_t episode, const uint32_t *record,
                               stampede_error *error) {
    double values[MAX_PARAMETERS];
    ranged_draw(&self->ranged, episode, values);
    if (self->extras->each)
        TRY(each_add(&self->table, episode, record, values, error));
    return self->survey ? failures_add(self->survey, record, values, error) : STAMPEDE_OK;
}

// Episode by episode, so that the size of a batch cannot show in the sums or the digest.
static stampede_status add_records(evaluation *self, const rollout_request *request,
                                   stampede_eval_result *result, stampede_error *error) {
    const size_t words = rollout_record_words(self->episodes);
    for (uint32_t episode = 0; episode < request->episodes; episode++) {
        const uint32_t *record = self->records + episode * words;
        const float value = stampede_bits_float(record[RECORD_RETURN]);
        if (!isfinite(value))
            return BAD_INPUT(error,
                             "%s: the return was %s in episode %u. Look for a division by "
                             "zero or a negative square root in the task's reward.",
                             self->judged.plan.world.task_name, name_of_fault(value),
                             request->first_episode + episode);
        self->total_return += value;
        self->successes += record[RECORD_SUCCESSES];
        if (self->extras->rivalry)
            contest_add(self->extras->rivalry, record_successes(&self->judged.plan.world, record));
        result->digest = digest_add(result->digest, &record[RECORD_DIGEST], sizeof *record);
        for (size_t metric = 0; metric < (size_t)result->metric_count; metric++) {
            const float sum = stampede_bits_float(record[RECORD_METRICS + 2 * metric]);
            if (!isfinite(sum) && isfinite(self->metric_sums[metric]))
                notice(self->listener, "warning: the metric '%s' was %s in episode %u",
                       self->judged.plan.world.task.metrics.values[metric], name_of_fault(sum),
                       request->first_episode + episode);
            self->metric_sums[metric] += sum;
            self->metric_counts[metric] += record[RECORD_METRICS + 2 * metric + 1];
        }
        TRY(pass_on(self, request->first_episode + episode, record, error));
    }
    return STAMPEDE_OK;
}

static void conclude(const evaluation *self, stampede_eval_result *result) {
    const scenario *world = &self->judged.plan.world;
    const double episodes = (double)result->episodes;
    const double rate = (double)self->successes / (episodes * world->learner_seat_count);
    result->steps = rollout_get_totals(self->episodes).steps;
    result->mean_return = self->total_return / episodes;
    result->success_rate = rate;
    success_interval(rate, episodes, result->success_ci95);
    for (int i = 0; i < result->metric_count; i++) {
        stampede_metric_mean *metric = &result->metrics[i];
        format_into(metric->name, sizeof metric->name, "%s", world->task.metrics.values[i]);
        metric->mean =
            self->metric_counts[i] ? self->metric_sums[i] / (double)self->metric_counts[i] : NAN;
    }
}

// Whether "KEY=VALUE" sets one of the keys, or something within it.
static bool sets_any(const char *setting, const config_key *keys) {
    char name[64];
    format_into(name, sizeof name, "%.*s", (int)strcspn(setting, ".="), setting);
    while (keys->name && !same_name(keys->name, trim(name)))
        keys++;
    return keys->name;
}

static void note_idle_settings(const stampede_eval_options *options) {
    for (const char *const *setting = options->settings; setting && *setting; setting++) {
        const char *own = config_key_within(*setting, "controller");
        if (!(own ? sets_any(own, human_keys) : sets_any(*setting, scenario_keys)))
            notice(&options->listener,
                   "note: --set %s is about training, so it changes nothing here", *setting);
    }
}

static stampede_status play(evaluation *self, const stampede_eval_options *options,
                            stampede_eval_result *result, stampede_error *error) {
    uint32_t batch = rollout_batch_episodes(self->episodes);
    if (self->device.on->facts.type == DEVICE_CPU && self->device.device_count == 1)
        batch = batch < CPU_BATCH_EPISODES ? batch : CPU_BATCH_EPISODES;
    batch = batch < options->episodes ? batch : options->episodes;
    self->records = malloc(batch * rollout_record_words(self->episodes) * sizeof *self->records);
    if (!self->records)
        return NO_MEMORY(error);
    *result = (stampede_eval_result){.metric_count = self->judged.plan.world.task.metrics.count};
    while (result->episodes < options->episodes) {
        const uint32_t left = options->episodes - (uint32_t)result->episodes;
        const rollout_request request = {.genes = self->judged.controller.genes,
                                         .individuals = 1,
                                         .episodes = left < batch ? left : batch,
                                         .seed = options->seed,
                                         .stream = STAMPEDE_STREAM_EVALUATION,
                                         .first_episode = (uint32_t)result->episodes,
                                         .stop = self->extras->stop};
        TRY(rollout_record(self->episodes, &request, self->records, error));
        TRY(add_records(self, &request, result, error));
        result->episodes += request.episodes;
    }
    conclude(self, result);
    return STAMPEDE_OK;
}

static stampede_status evaluate(evaluation *self, const stampede_eval_options *options,
                                stampede_eval_result *result, stampede_error *error) {
    subject *judged = &self->judged;
    scenario *world = &judged->plan.world;
    const eval_extras *extras = self->extras;
    if (!options->controller || options->episodes == 0)
        return BAD_INPUT(error,
                         "evaluation needs a controller and at least one episode. Give both.");
    judged->dialect = options->dialect;
    const char *const *settings = options->settings;
    if (extras->rivalry)
        TRY(contest_settings(extras->rivalry, &settings, error));
    TRY(subject_open(judged, options->controller, options->config, settings, error));
    if (extras->rivalry)
        TRY(contest_seat(extras->rivalry, world, error));
    ranged_find(&self->ranged, &world->task, options->seed);
    if (extras->each)
        TRY(each_open(&self->table, extras->each, world, &self->ranged, error));
    TRY(engine_open(&self->device, &options->compute, error));
    TRY(checks_of_seats(&self->device, &judged->plan, &judged->controller, error));
    world->locates = extras->locates && task_place_origin(&world->task) != PLACE_FROM_NOWHERE;
    if (extras->failures)
        TRY(failures_create(world, &self->ranged, &self->survey, error));
    TRY(rollout_create(&self->device, world, &judged->controller, &self->episodes, error));
    notice_engine(&options->listener, &self->device);
    notice_controller(&options->listener, &judged->controller);
    notice_seating(&options->listener, world);
    note_idle_settings(options);
    TRY(play(self, options, result, error));
    if (extras->each)
        TRY(each_finish(&self->table, error));
    return self->survey ? failures_describe(self->survey, extras->failures, error) : STAMPEDE_OK;
}

stampede_status eval_with(const stampede_eval_options *options, const eval_extras *extras,
                          stampede_eval_result *result, stampede_error *error) {
    evaluation *self = calloc(1, sizeof *self);
    if (!self)
        return NO_MEMORY(error);
    self->listener = &options->listener;
    self->extras = extras;
    const stampede_status status = evaluate(self, options, result, error);
    each_close(&self->table);
    failures_destroy(self->survey);
    free(self->records);
    rollout_destroy(self->episodes);
    engine_close(&self->device);
    subject_close(&self->judged);
    free(self);
    return status;
}

stampede_status stampede_eval(const stampede_eval_options *options, stampede_eval_result *result,
                              stampede_error *error) {
    return eval_with(options, &(eval_extras){0}, result, error);
}
