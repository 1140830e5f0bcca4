#include "host/cast/stage.h"

#include <math.h>
#include <string.h>

#include "host/controllers/human.h"
#include "host/runtime/model.h"
#include "host/train/notice.h"

enum {
    QUEUE_WORDS = 256, // of all actions; more would slow every tick down
    BATCH_EPISODES = 1 << 16,
};

#define LONGEST_DELAY_SECONDS 1.5
#define LONGEST_DELAY 16.0 // in decisions, if the task does not say how long a tick is

double tally_mean(const tally *self) {
    return self->count > 0.0 ? self->sum / self->count : NAN;
}

double tally_error(const tally *self) {
    const double mean = tally_mean(self);
    return sqrt(fmax(self->squares / self->count - mean * mean, 0.0) / self->count);
}

// Adds `count` numbers, of which only the sum is known.
static void tally_add(tally *self, double sum, double count) {
    self->count += count;
    self->sum += sum;
    self->squares += count > 0.0 ? sum * sum / count : 0.0;
}

static size_t whole_length(const controller *self, const float *genes) {
    (void)genes;
    return (size_t)self->gene_count;
}

static float longest_delay(const controller *original) {
    const double interval = controller_interval(original);
    const double wanted = interval > 0.0 ? ceil(LONGEST_DELAY_SECONDS / interval) : LONGEST_DELAY;
    const double room = floor((double)QUEUE_WORDS / original->actions.count);
    return (float)fmax(fmin(wanted, room), original->limits ? original->limits[HUMAN_DELAY] : 0.0);
}

stampede_status stage_open(stage *self, stampede_error *error) {
    controller *own = &self->stand_in;
    actor most = {0};
    human_copy(self->original, most.limits);
    most.limits[HUMAN_DELAY] = self->longest_delay = longest_delay(self->original);
    most.limits[HUMAN_SENSE_NOISE] = most.limits[HUMAN_ACTION_NOISE] = 1.0f;
    TRY(stage_dress(self, &most, own, error));
    self->kind = *own->kind;
    self->kind.express = NULL;
    self->kind.length = self->kind.length ? whole_length : NULL;
    own->kind = &self->kind;
    own->limits_are_values = true;
    own->gene_count = own->value_count += human_setting_count(own);
    own->genes = arena_take(&own->pool, (size_t)own->gene_count, sizeof *own->genes);
    TRY(own->genes ? rollout_create(self->device, self->world, own, &self->episodes, error)
                   : NO_MEMORY(error));
    self->batch = rollout_batch_episodes(self->episodes);
    self->batch = self->batch < BATCH_EPISODES ? self->batch : BATCH_EPISODES;
    self->records = arena_take(&own->pool, self->batch * rollout_record_words(self->episodes),
                               sizeof *self->records);
    return self->records ? STAMPEDE_OK : NO_MEMORY(error);
}

void stage_close(stage *self) {
    rollout_destroy(self->episodes);
    arena_destroy(&self->stand_in.pool);
}

static stampede_status add_record(const stage *self, const uint32_t *record, showing *shown,
                                  stampede_error *error) {
    const float reward = stampede_bits_float(record[RECORD_RETURN]);
    if (!isfinite(reward))
        return BAD_INPUT(error,
                         "%s: a weakened controller's return was %s. Look for a division by zero "
                         "or a negative square root in the task's reward.",
                         self->world->task_name, name_of_fault(reward));
    shown->episodes++;
    tally_add(&shown->reward, reward, 1.0);
    tally_add(&shown->success, (double)record[RECORD_SUCCESSES] / self->world->learner_seat_count,
              1.0);
    for (int i = 0; i < self->world->task.metrics.count; i++)
        tally_add(&shown->metrics[i], stampede_bits_float(record[RECORD_METRICS + 2 * i]),
                  record[RECORD_METRICS + 2 * i + 1]);
    return STAMPEDE_OK;
}

stampede_status stage_play(stage *self, const actor *player, uint32_t stream, uint32_t episodes,
                           showing *shown, stampede_error *error) {
    float *values = self->stand_in.genes;
    controller_express(self->original, player->genes, values);
    memcpy(values + self->original->value_count, player->limits,
           (size_t)human_setting_count(self->original) * sizeof *values);
    const size_t words = rollout_record_words(self->episodes);
    while (shown->episodes < episodes) {
        const uint32_t left = episodes - shown->episodes;
        const rollout_request request = {
            values,     1,      left < self->batch ? left : self->batch,
            self->seed, stream, .first_episode = shown->episodes};
        TRY(rollout_record(self->episodes, &request, self->records, error));
        for (uint32_t i = 0; i < request.episodes; i++)
            TRY(add_record(self, self->records + i * words, shown, error));
    }
    return STAMPEDE_OK;
}

stampede_status stage_dress(const stage *self, const actor *player, controller *made,
                            stampede_error *error) {
    *made = *self->original;
    made->pool = (arena){0};
    made->genes = (float *)player->genes;
    return error_at(human_give(made, player->limits, error), error, made->name);
}
